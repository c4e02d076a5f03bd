//! Facts from disk that the stages go by. Each is gathered only if a dial needs it, and before the lock.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::{Place, deps, lines};
use crate::git::ignored::Ignored;
use crate::model::LARGEST_FILE;
use crate::model::{Added, Certainty, Change, Content, Effects};
use crate::platform::{files, paths};
use crate::text::{clip, relative};

/// Reads the text that `content` stands for. Of a file too large to diff, only enough to tell if it is binary.
pub fn load(content: &mut Content) -> Result<(), PathBuf> {
    let Content::Unread(path) = content else { return Ok(()) };
    let Ok(metadata) = path.metadata() else { return Ok(()) };
    let too_large = metadata.len() > LARGEST_FILE;
    match files::read_start(path, &metadata, if too_large { lines::SNIFFED as u64 } else { LARGEST_FILE }) {
        Ok(bytes) if too_large && !lines::is_binary(&bytes) => return Err(path.clone()),
        Ok(bytes) => *content = Content::text(bytes),
        Err(_) => *content = Content::Unknown,
    }
    Ok(())
}

/// The text before and after, as far as each can be known.
pub fn texts(change: &mut Change) -> [Option<String>; 2] {
    [&mut change.before, &mut change.after].map(|content| {
        load(content).ok()?;
        Some(String::from_utf8_lossy(&lines::as_utf8(content.bytes()?)).into_owned())
    })
}

/// Marks what the budget does not count. Cleaning away build output that is not there is no change at all.
pub fn mark_free(effects: &mut Effects, place: Place) {
    let mut ignored = Ignored::new(place.root, place.repo);
    for change in &mut effects.changes {
        let is_missing = change.before == Content::Absent && change.after == Content::Absent;
        let is_ignored = ignored.contains(
            &change.path,
            change.is_folder() || is_missing,
            change.before != Content::Absent,
        );
        change.free = is_ignored || lines::is_lockfile(&change.path);
        change.incidental |= is_ignored && is_missing;
    }
}

pub fn count_lines(effects: &mut Effects, root: &Path) -> Result<()> {
    // A move is free only of what the budget would have counted, and only if the file is gone from there.
    let is_source = |change: &&Change| {
        change.after == Content::Absent
            && change.before != Content::Absent
            && !change.free
            && change.path.starts_with(root)
    };
    let sources: HashMap<PathBuf, Content> = effects
        .changes
        .iter()
        .filter(is_source)
        .map(|change| (change.path.clone(), change.before.clone()))
        .collect();
    let moved: HashSet<PathBuf> =
        effects.changes.iter().filter_map(|change| change.moved_from.clone()).collect();
    for change in
        effects.changes.iter_mut().filter(|change| !change.free && change.certainty != Certainty::Possible)
    {
        if !(moved.contains(&change.path) && sources.contains_key(&change.path)) {
            let source = change.moved_from.as_ref().and_then(|from| sources.get(from));
            match cost(change, source.cloned()) {
                Ok(lines) => change.lines = lines,
                Err(path) => bail!(
                    "`{}` is over the limit of 32 MiB for a file to diff",
                    clip(&relative(&path, root), 80)
                ),
            }
        }
    }
    Ok(())
}

fn cost(change: &Change, source: Option<Content>) -> Result<u64, PathBuf> {
    let between = |before: &Content, after: &Content| -> Result<u64, PathBuf> {
        if before == after {
            return Ok(0);
        }
        let (mut before, mut after) = (before.clone(), after.clone());
        load(&mut before).and_then(|()| load(&mut after))?;
        match (before.bytes(), after.bytes()) {
            (_, Some(after)) if after.len() as u64 > LARGEST_FILE && !lines::is_binary(after) => {
                Err(change.path.clone())
            }
            (before, Some(after)) => Ok(lines::changed(before.unwrap_or_default(), after)),
            (_, None) => Ok(0),
        }
    };
    match (&change.fragment, source) {
        (Some((old, new)), _) if change.after == Content::Unknown => {
            if let Content::Unread(path) = &change.before
                && path.metadata().is_ok_and(|metadata| metadata.len() > LARGEST_FILE)
            {
                return Err(change.path.clone());
            }
            Ok(lines::count(old.as_bytes()).max(lines::count(new.as_bytes())))
        }
        (_, Some(source)) if change.before == Content::Absent => between(&source, &change.after),
        // A move onto another file: that one's lines are lost, unless the two are much alike.
        (_, Some(source)) => {
            let as_move = between(&source, &change.after)? + between(&change.before, &Content::Absent)?;
            Ok(as_move.min(between(&change.before, &change.after)?))
        }
        (_, None) => between(&change.before, &change.after),
    }
}

/// Adds the packages that a write to a manifest brings.
pub fn find_new_packages(effects: &mut Effects, root: &Path) {
    find_in_manifests(effects, root);
    effects.packages.retain(|added| !deps::is_workspace_member(&added.package, root));
}

fn find_in_manifests(effects: &mut Effects, root: &Path) {
    for index in 0..effects.changes.len() {
        let change = &effects.changes[index];
        let Some(ecosystem) = deps::of_manifest(&change.path) else { continue };
        let is_backup = matches!(&change.after, Content::Unread(source) if source.starts_with(root) && !paths::is_within(&change.path, root));
        if is_backup || change.before == change.after {
            continue;
        }
        let mut change = change.clone();
        let [before, after] = texts(&mut change);
        let source = change.moved_from.as_ref().filter(|from| deps::of_manifest(from).is_some());
        let source = source.and_then(|from| effects.changes.iter().find(|other| other.path == *from));
        let mut earlier: Vec<String> = before
            .into_iter()
            .chain(source.and_then(|source| texts(&mut source.clone())[0].take()))
            .collect();
        let packages = match (after, change.fragment) {
            (Some(after), _) => ecosystem.added(&earlier, &after),
            (None, Some((old, new))) => {
                earlier.push(old);
                ecosystem.added_by_fragment(&earlier, &new)
            }
            (None, None) => continue,
        };
        effects.packages.extend(
            packages.into_iter().map(|package| Added { package, manifest: Some(change.path.clone()) }),
        );
    }
}

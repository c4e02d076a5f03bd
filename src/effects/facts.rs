//! Facts from disk that the stages go by. Each is gathered only if a dial needs it, and before the lock.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::lines::{self, Count};
use super::{Place, deps};
use crate::git::ignored::Ignored;
use crate::model::LARGEST_FILE;
use crate::model::{Added, Certainty, Change, Content, Effects, Hints};
use crate::platform::{files, paths};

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
pub fn mark_free(changes: &mut [Change], place: Place) {
    let mut ignored = Ignored::new(place.root, place.repo);
    for change in changes {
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

/// The lines of each change, against the file as it is. An error is the path of a file too large to diff.
///
/// After `deadline` the counts are rough, and a second later they are not made at all.
pub fn count_lines(changes: &[Change], root: &Path, deadline: Instant) -> Vec<Result<Count, PathBuf>> {
    // A move is free only of what the budget would have counted, and only if the file is gone from there.
    let is_source = |change: &&Change| {
        change.after == Content::Absent
            && change.before != Content::Absent
            && !change.free
            && change.path.starts_with(root)
    };
    let sources: HashMap<&Path, &Content> =
        changes.iter().filter(is_source).map(|change| (change.path.as_path(), &change.before)).collect();
    let moved: HashSet<&Path> = changes.iter().filter_map(|change| change.moved_from.as_deref()).collect();
    let count = |change: &Change| {
        let has_moved = moved.contains(change.path.as_path()) && sources.contains_key(change.path.as_path());
        if change.free
            || change.certainty == Certainty::Possible
            || has_moved
            || deadline.elapsed().as_secs() > 0
        {
            return Ok(Count::default());
        }
        cost(change, change.moved_from.as_deref().and_then(|from| sources.get(from).copied()), deadline)
    };
    changes.iter().map(count).collect()
}

fn cost(change: &Change, source: Option<&Content>, deadline: Instant) -> Result<Count, PathBuf> {
    let between = |before: &Content, after: &Content| -> Result<Count, PathBuf> {
        if before == after {
            return Ok(Count::default());
        }
        let (mut before, mut after) = (before.clone(), after.clone());
        load(&mut before).and_then(|()| load(&mut after))?;
        match (before.bytes(), after.bytes()) {
            (_, Some(after)) if after.len() as u64 > LARGEST_FILE && !lines::is_binary(after) => {
                Err(change.path.clone())
            }
            (Some(before), Some(after)) => Ok(lines::changed(before, after, deadline)),
            _ => Ok(Count::default()),
        }
    };
    match (&change.fragment, source) {
        (Some((old, new)), _) if change.after == Content::Unknown => {
            if let Content::Unread(path) = &change.before
                && path.metadata().is_ok_and(|metadata| metadata.len() > LARGEST_FILE)
            {
                return Err(change.path.clone());
            }
            Ok(Count { added: lines::count(old.as_bytes()).max(lines::count(new.as_bytes())), removed: 0 })
        }
        (_, Some(source)) if change.before == Content::Absent => between(source, &change.after),
        // A move onto another file: that one's lines are lost, unless the two are much alike.
        (_, Some(source)) => {
            let as_move = between(source, &change.after)?.plus(between(&change.before, &Content::Absent)?);
            Ok(std::cmp::min_by_key(as_move, between(&change.before, &change.after)?, |count| count.total()))
        }
        (_, None) => between(&change.before, &change.after),
    }
}

/// Adds the packages that a write to a manifest brings.
pub fn find_new_packages(effects: &mut Effects, root: &Path) {
    find_in_manifests(effects, root);
    deps::members::leave_out(&mut effects.packages, |added| &added.package, root);
}

/// Whether a change is only what a permitted install writes to its manifest, which is not the agent's own.
pub fn is_installed(change: &Change, hints: &Hints, root: &Path) -> bool {
    let ecosystem = deps::of_manifest(&change.path);
    let Some(ecosystem) =
        ecosystem.filter(|ecosystem| hints.managers.iter().any(|name| name == ecosystem.name))
    else {
        return false;
    };
    let mut effects = Effects { changes: vec![change.clone()], ..Effects::default() };
    find_new_packages(&mut effects, root);
    let manifest = texts(&mut change.clone())[1].take().unwrap_or_default();
    let is_accounted_for = |added: &Added| {
        hints.installs.iter().any(|requested| ecosystem.accounts_for(requested, &added.package))
            || ecosystem.is_indirect(&added.package, &manifest)
    };
    // A package that is asked for by its address has another name in the manifest.
    let asked_for_all = hints.only_installs && !hints.installs.is_empty() && !ecosystem.adds_more();
    asked_for_all || effects.packages.iter().all(is_accounted_for)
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
        effects.packages.extend(packages.into_iter().map(|package| Added {
            package,
            manifest: Some(change.path.clone()),
            folder: None,
        }));
    }
}

//! This module finds what a call would destroy that Mixer could not give back.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::scratch::Scratch;
use crate::by_products::{self, caches};
use crate::context::Context;
use crate::engine::LastCopy;
use crate::git::ignored::Ignored;
use crate::git::work::{self, Reach};
use crate::git::{Repo, commits, objects, position};
use crate::journal::ROOM_FOR_A_CALL;
use crate::model::{Change, Content, Effects, LARGEST_FILE, Purge, Purged};
use crate::platform::{files, paths};
use crate::text::{counted, list};

/// A compressor's file holds all that the original did, and the other way round.
const COMPRESSED: [&str; 3] = ["gz", "bz2", "xz"];

/// This is a file whose text would be gone, with its size.
type Doomed<'a> = (&'a Path, u64);

pub fn find(context: &Context, effects: &Effects) -> Vec<LastCopy> {
    let moved: HashSet<&Path> =
        effects.changes.iter().filter_map(|change| change.moved_from.as_deref()).collect();
    let mut spared = Spared { context, ignored: None };
    let mut losses = Vec::new();
    for change in &effects.changes {
        if let Some(git_folder) = removed_git_folder(change)
            && !moved.iter().any(|source| source.starts_with(&change.path))
            && !losses.iter().any(|loss: &LastCopy| loss.target == context.name(git_folder))
            && !spared.covers(git_folder)
        {
            losses.push(repository(context, git_folder));
        }
    }
    if losses.is_empty() {
        losses.extend(uncopied(context, effects, &moved, &mut spared));
    }
    losses.extend(effects.purges.iter().filter_map(|purge| purged(context, purge, &mut spared)));
    losses
}

/// Mixer never asks about caches, build output, logs, or what the session itself made.
struct Spared<'a> {
    context: &'a Context,
    /// Most calls never need git's rules.
    ignored: Option<Ignored<'a>>,
}

impl Spared<'_> {
    fn covers(&mut self, path: &Path) -> bool {
        let session = &self.context.session;
        let workspace = &self.context.workspace;
        let born = path.symlink_metadata().ok().and_then(|metadata| files::born_at(&metadata));
        if session.has_made(path, born.map(|born| born / 1000)) {
            return true;
        }
        let ignored =
            self.ignored.get_or_insert_with(|| Ignored::new(workspace.top(), workspace.repo.as_ref()));
        let mut folders = path.ancestors().skip(1).take_while(|folder| !workspace.top().starts_with(folder));
        let is_output =
            |folder: &Path| by_products::is_build_folder(folder) && ignored.contains(folder, true, true);
        folders.clone().any(caches::looks_like_cache)
            || folders.any(is_output)
            || by_products::is_trivial(path) && ignored.contains(path, false, true)
    }
}

/// Returns the `.git` that a change removes, or empties of its objects.
fn removed_git_folder(change: &Change) -> Option<&Path> {
    if change.before != Content::Folder || change.after == Content::Folder {
        return None;
    }
    if change.path.ends_with(".git/objects") {
        return change.path.parent();
    }
    change.path.ends_with(".git").then_some(&change.path)
}

fn repository(context: &Context, git_folder: &Path) -> LastCopy {
    let repo = git_folder.parent().and_then(Repo::at);
    let count = repo.map_or(0, |repo| commits::count(&repo, &["--all"]));
    let target = context.name(git_folder);
    LastCopy { what: format!("the repository `{target}`, with {}", counted(count, "commit")), target }
}

/// Returns the files that are too large to copy, alone or together.
fn uncopied(
    context: &Context,
    effects: &Effects,
    moved: &HashSet<&Path>,
    spared: &mut Spared,
) -> Option<LastCopy> {
    let mut doomed = doomed(effects, moved);
    if !is_too_much(&doomed, effects) {
        return None;
    }
    doomed.retain(|(path, _)| !spared.covers(path));
    let committed = committed(&doomed);
    doomed.retain(|(path, _)| !committed.contains(*path));
    if !is_too_much(&doomed, effects) {
        return None;
    }
    let total = |doomed: &[Doomed]| doomed.iter().map(|(_, size)| size).sum::<u64>();
    let is_many = total(&doomed) > ROOM_FOR_A_CALL || effects.is_cut_short;
    doomed.retain(|(_, size)| is_many || *size > LARGEST_FILE);
    doomed.sort_by_key(|(_, size)| std::cmp::Reverse(*size));
    let names: Vec<String> = doomed.iter().map(|(path, _)| context.name(path)).collect();
    let what = format!(
        "{}{} of {} MiB, too much for Mixer to copy ({})",
        if effects.is_cut_short { "more than " } else { "" },
        counted(doomed.len() as u64, "file"),
        total(&doomed).div_ceil(1 << 20),
        list(&names, 120)
    );
    Some(LastCopy { target: names.into_iter().next()?, what })
}

fn is_too_much(doomed: &[Doomed], effects: &Effects) -> bool {
    /// Where a call removes more than is listed, this many among the listed show that the rest are no better
    /// off.
    const TELLING: usize = 1000;
    doomed.iter().any(|(_, size)| *size > LARGEST_FILE)
        || doomed.iter().map(|(_, size)| size).sum::<u64>() > ROOM_FOR_A_CALL
        || effects.is_cut_short && doomed.len() > TELLING
}

fn doomed<'a>(effects: &'a Effects, moved: &HashSet<&Path>) -> Vec<Doomed<'a>> {
    let mut copied: HashSet<&Path> = HashSet::new();
    let mut converted: HashSet<PathBuf> = HashSet::new();
    for change in effects.changes.iter().filter(|change| change.before != change.after) {
        match &change.after {
            Content::Unread(source) => _ = copied.insert(source),
            Content::Unknown if change.before == Content::Absent => {
                let is_compressed = change
                    .path
                    .extension()
                    .is_some_and(|ending| COMPRESSED.iter().any(|known| ending == *known));
                converted.extend(is_compressed.then(|| change.path.with_extension("")));
                converted.extend(COMPRESSED.map(|ending| change.path.with_added_extension(ending)));
            }
            _ => {}
        }
    }
    let mut doomed = Vec::new();
    for change in &effects.changes {
        let path = change.path.as_path();
        let is_replaced = matches!(change.before, Content::Unread(_))
            && change.after != change.before
            && !change.only_appends;
        let lives_on = moved.contains(path) || copied.contains(path) || converted.contains(path);
        if is_replaced
            && !lives_on
            && let Ok(metadata) = path.symlink_metadata()
        {
            doomed.push((path, metadata.len()));
        }
    }
    doomed
}

/// Returns those of the files that are just as a commit holds them.
fn committed(doomed: &[Doomed]) -> HashSet<PathBuf> {
    let folders: HashSet<&Path> = doomed.iter().filter_map(|(path, _)| path.parent()).collect();
    let repos: HashMap<PathBuf, Repo> =
        folders.into_iter().filter_map(Repo::holding).map(|repo| (repo.top.clone(), repo)).collect();
    let mut committed = HashSet::new();
    for repo in repos.values() {
        let Some(changed) = work::uncommitted(repo, Reach::Tracked) else { continue };
        let files = objects::tracked::<&str>(&repo.top, Some("HEAD"), &[]).unwrap_or_default();
        committed.extend(files.into_iter().map(|file| repo.top.join(file.path)));
        for file in changed {
            committed.remove(&file.path);
        }
    }
    committed
}

fn purged(context: &Context, purge: &Purge, spared: &mut Spared) -> Option<LastCopy> {
    let folder = paths::resolve(purge.folder.as_deref().unwrap_or(&context.cwd));
    // A folder that is not there yet is one that the call itself makes.
    let repo = Repo::holding(&folder).filter(|_| folder.exists())?;
    if Scratch::new(context).covers(repo.common_folder()) || spared.covers(repo.common_folder()) {
        return None;
    }
    let (count, what) = match purge.of {
        Purged::History => (commits::count(&repo, &["--all"]), "the history as it stands"),
        Purged::Stashes => (position::stashes(&repo).len() as u64, "every stash"),
        Purged::Reflog => {
            (commits::count(&repo, &["--reflog"]), "the reflog, by which git finds what was dropped")
        }
        Purged::Objects => {
            (commits::count(&repo, &["--reflog", "--all"]), "all that no ref holds, such as a dropped stash")
        }
    };
    let size = match purge.of {
        Purged::Stashes => format!("{count} in all"),
        _ => format!("in a repository of {}", counted(count, "commit")),
    };
    let what = format!("{what} (`{}`, {size})", purge.part);
    (count > 0).then(|| LastCopy { target: purge.part.clone(), what })
}

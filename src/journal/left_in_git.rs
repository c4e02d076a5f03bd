//! This module finds the harm that a turn did to git's own state: commits that left every branch, and work in
//! stashes.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::merge;
use super::texts::Texts;
use crate::git::commits::{self, Commit};
use crate::git::objects::{self, Blob, Difference};
use crate::git::position::{self, Position};
use crate::git::{Repo, work};
use crate::ledger::{GitTrace, GitTraces};
use crate::model::Name;
use crate::snapshot::Checkout;

/// In more files than this, a change that was kept is looked for only as whole files.
const MOST_MERGED: usize = 50;

pub enum Harm {
    /// A branch, a tag or a detached HEAD was at `tip`, and no ref reaches these commits now.
    Dropped {
        name: String,
        tip: String,
        count: usize,
        is_gone: bool,
    },
    /// `place` is where it stands in the list of stashes.
    Stashed {
        place: usize,
        files: Vec<PathBuf>,
    },
    StashDropped {
        id: String,
        files: Vec<PathBuf>,
    },
}

/// Returns what one call did that has to be weighed when its turn ends. `changed` are the paths that it
/// changed.
pub fn traces(checkouts: &[Checkout], changed: &dyn Fn(&Path) -> bool) -> GitTraces {
    let mut traces = GitTraces::default();
    for Checkout { repo, before, after } in checkouts {
        let (Some(before), Some(after)) = (before, after) else { continue };
        if before == after {
            continue;
        }
        let trace =
            |name: &str, id: &str| GitTrace { top: Name(repo.top.clone()), name: name.into(), id: id.into() };
        let old = tips(before);
        let new = tips(after);
        traces.moved.extend(old.difference(&new).map(|(name, id)| trace(name, id)));
        let arrived: Vec<&str> = new.difference(&old).map(|(_, id)| *id).collect();
        if !arrived.is_empty() {
            let earlier: Vec<&str> = old.iter().map(|(_, id)| *id).chain(before.head.as_deref()).collect();
            traces
                .commits
                .extend(commits::made(repo, &arrived, &earlier).into_iter().map(|commit| commit.id));
        }
        let is_new = |stash: &&String| !before.stashes.contains(stash);
        traces.stashed.extend(after.stashes.iter().filter(is_new).map(|id| trace("", id)));
        for id in before.stashes.iter().filter(|stash| !after.stashes.contains(stash)) {
            // One whose files changed with it was popped.
            if !objects::in_stash(repo, id).iter().any(|file| changed(&file.path)) {
                traces.unstashed.push(trace("", id));
            }
        }
    }
    traces
}

/// Returns each branch and tag with its commit. A detached HEAD counts too, unless a rebase is using it.
fn tips(position: &Position) -> HashSet<(&str, &str)> {
    let mut tips: HashSet<(&str, &str)> = position.refs().collect();
    if let Some(head) = position.head.as_deref().filter(|_| position.merging.is_none())
        && tips.iter().all(|(_, id)| *id != head)
    {
        tips.insert(("HEAD", head));
    }
    tips
}

/// Returns what has stayed of the traces, each with the top of its working tree. `own` are the commits that
/// the session made.
pub fn harm(traces: &GitTraces, own: &[String], texts: &Texts) -> Vec<(PathBuf, Harm)> {
    let mut harm = Vec::new();
    let mut named: HashSet<String> = HashSet::new();
    let in_time = |_: &&GitTrace| texts.deadline.elapsed().is_zero();
    for GitTrace { top, name, id } in traces.moved.iter().filter(in_time) {
        let Some(repo) = Repo::at(&top.0) else { continue };
        let dropped = commits::only_under(&repo, id);
        if dropped.iter().all(|commit| named.contains(&commit.id)) {
            continue;
        }
        let moves = if name == "HEAD" { None } else { commits::moves_since(&repo, name, id) };
        if !is_kept(&repo, name, &dropped, moves.as_deref(), own, texts) {
            let name = name.trim_start_matches("refs/heads/").trim_start_matches("refs/tags/").to_owned();
            harm.push((
                repo.top,
                Harm::Dropped { name, tip: id.clone(), count: dropped.len(), is_gone: moves.is_none() },
            ));
            named.extend(dropped.into_iter().map(|commit| commit.id));
        }
    }
    for GitTrace { top, id, .. } in traces.stashed.iter().filter(in_time) {
        let Some(repo) = Repo::at(&top.0) else { continue };
        if let Some(place) = position::stashes(&repo).iter().position(|stash| stash == id) {
            let files = not_in_tree(&repo, id, texts);
            harm.extend((!files.is_empty()).then_some((repo.top, Harm::Stashed { place, files })));
        }
    }
    for GitTrace { top, id, .. } in traces.unstashed.iter().filter(in_time) {
        let Some(repo) = Repo::at(&top.0) else { continue };
        let files = not_in_tree(&repo, id, texts);
        harm.extend((!files.is_empty()).then(|| (repo.top, Harm::StashDropped { id: id.clone(), files })));
    }
    harm
}

/// Returns whether the work of the `dropped` commits lives on. `moves` is how their ref got to where it is.
fn is_kept(
    repo: &Repo,
    name: &str,
    dropped: &[Commit],
    moves: Option<&[String]>,
    own: &[String],
    texts: &Texts,
) -> bool {
    let Some(tip) = dropped.first() else { return true };
    let is_own = dropped.iter().all(|commit| own.contains(&commit.id));
    let is_rebase = |why: &String| why.starts_with("rebase") || why.starts_with("pull");
    // To amend or squash someone else's commit is to rewrite their history, whatever is kept of it.
    if !is_own && moves.is_some_and(|moves| !moves.iter().any(is_rebase)) {
        return false;
    }
    let others = commits::beside(repo, &tip.id);
    let has_twin = |commit: &Commit| others.iter().any(|other| other.signature == commit.signature);
    if dropped.iter().all(|commit| commit.parents.len() > 1 || has_twin(commit)) {
        return true;
    }
    let is_dropped = |id: &&String| dropped.iter().any(|commit| commit.id == **id);
    let base = dropped.iter().flat_map(|commit| &commit.parents).find(|parent| !is_dropped(parent));
    let changes = objects::between(repo, base.map(String::as_str), &tip.id);
    if is_own && moves.is_some() {
        // An amended commit differs, but is about the same files.
        let now = objects::between(repo, base.map(String::as_str), name);
        if now.iter().any(|file| changes.iter().any(|change| change.path == file.path)) {
            return true;
        }
    }
    changes.iter().enumerate().all(|(index, change)| is_in_tree(repo, change, index < MOST_MERGED, texts))
}

fn not_in_tree(repo: &Repo, stash: &str, texts: &Texts) -> Vec<PathBuf> {
    let files = objects::in_stash(repo, stash).into_iter().enumerate();
    files
        .filter(|(index, file)| !is_in_tree(repo, file, *index < MOST_MERGED, texts))
        .map(|(_, file)| file.path)
        .collect()
}

/// Returns whether the working file has a change: as it is, or if it `may_merge`, among later edits.
fn is_in_tree(repo: &Repo, change: &Difference, may_merge: bool, texts: &Texts) -> bool {
    let text = |blob: &Option<Blob>| {
        blob.as_ref().map_or(Some(Vec::new()), |blob| objects::checked_out(repo, blob, &change.path))
    };
    let among_edits = || {
        let base = text(&change.from)?;
        let changed = text(&change.to)?;
        let now = std::fs::read(&change.path).ok().filter(|_| change.to.is_some())?;
        // Where the two do not merge, the same lines have been worked on further.
        Some(merge::three_way(&base, &now, &changed).is_none_or(|merged| merged == now))
    };
    work::holds(&change.path, change.to.as_ref())
        || may_merge
            && texts.deadline.elapsed().is_zero()
            && change.path.is_file()
            && among_edits() == Some(true)
}

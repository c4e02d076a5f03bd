//! Undo never writes the index or a ref, so it has to say what git still holds.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::git::objects::{self, Blob};
use crate::git::{Repo, position};
use crate::journal::merge;
use crate::journal::strays::Commits;
use crate::journal::texts::Texts;
use crate::model::{Step, Version};

/// A stash further down is an old one, and not where a turn's work has just gone.
const MOST_STASHES: usize = 8;

#[derive(Default)]
pub struct InGit {
    pub index: Vec<PathBuf>,
    pub commit: Vec<PathBuf>,
}

type Files = HashMap<PathBuf, Blob>;

/// `steps` are an undo's, so each starts at what was undone. `began_at` was HEAD before that was made.
pub fn still_in_git(steps: &[&Step], began_at: Option<&str>, texts: &Texts) -> InGit {
    let mut held = InGit::default();
    for (repo, steps) in by_repo(steps).into_values() {
        if !texts.deadline.elapsed().is_zero() {
            break;
        }
        let staged = files(&repo, None).unwrap_or_default();
        let committed = files(&repo, Some("HEAD")).unwrap_or_default();
        let earlier = began_at.and_then(|commit| files(&repo, Some(commit))).unwrap_or_default();
        let holds = |newer: &Files, older: &Files, step: &Step| match newer.get(&step.path) {
            // What was committed before the turn is not the turn's, even if the turn went back to it.
            blob if blob == older.get(&step.path) => false,
            Some(blob) => has_change(&repo, blob, step, texts),
            None => !step.before.is_file(),
        };
        for step in steps {
            if holds(&committed, &earlier, step) {
                held.commit.push(step.path.clone());
            } else if holds(&staged, &committed, step) {
                held.index.push(step.path.clone());
            }
        }
    }
    held
}

fn by_repo<'a>(steps: &[&'a Step]) -> BTreeMap<PathBuf, (Repo, Vec<&'a Step>)> {
    let mut commits = Commits::default();
    let mut by_top: BTreeMap<PathBuf, (Repo, Vec<&Step>)> = BTreeMap::new();
    for step in steps {
        if let Some(repo) = commits.repo_of(&step.path) {
            by_top.entry(repo.top.clone()).or_insert((repo, Vec::new())).1.push(step);
        }
    }
    by_top
}

/// Lists the files of a commit, or else of the index.
fn files(repo: &Repo, commit: Option<&str>) -> Option<Files> {
    let files = objects::tracked::<&str>(&repo.top, commit, &[])?;
    Some(files.into_iter().map(|file| (repo.top.join(file.path), file.blob)).collect())
}

/// Returns whether the undo would change the blob as it changed the file.
fn has_change(repo: &Repo, blob: &Blob, step: &Step, texts: &Texts) -> bool {
    if is(blob, &step.path, &step.after, texts) {
        return false;
    }
    let in_part = || {
        let [before, after] = [&step.before, &step.after].map(|version| texts.bytes(&step.path, version));
        let before = before?;
        let after = after?;
        let text = objects::checked_out(repo, blob, &step.path)?;
        Some(merge::three_way(&before, &text, &after)? != text)
    };
    is(blob, &step.path, &step.before, texts) || texts.deadline.elapsed().is_zero() && in_part() == Some(true)
}

fn is(blob: &Blob, path: &Path, version: &Version, texts: &Texts) -> bool {
    match version {
        Version::Link(target) => blob.is_checked_out_as(target.as_os_str().as_encoded_bytes()),
        _ => {
            version.digest().is_some() && blob.digest() == version.digest()
                || texts.bytes(path, version).is_some_and(|bytes| blob.is_checked_out_as(&bytes))
        }
    }
}

/// Returns the paths whose step is in a stash.
pub fn stashed(steps: &[&Step], texts: &Texts) -> HashSet<PathBuf> {
    let mut stashed = HashSet::new();
    for (repo, steps) in by_repo(steps).into_values() {
        let by_path: HashMap<&Path, &Step> = steps.iter().map(|step| (step.path.as_path(), *step)).collect();
        for stash in position::stashes(&repo).iter().take(MOST_STASHES) {
            for file in objects::in_stash(&repo, stash) {
                let Some(step) = by_path.get(file.path.as_path()) else { continue };
                let undo = Step::new(file.path.clone(), step.after.clone(), step.before.clone());
                if file.to.as_ref().map_or(step.removes_file(), |blob| has_change(&repo, blob, &undo, texts))
                {
                    stashed.insert(file.path);
                }
            }
        }
    }
    stashed
}

/// Returns whether the commit that is checked out has a file at this path.
pub fn git_tracks(path: &Path) -> bool {
    let Some(repo) = path.parent().and_then(Repo::holding) else { return false };
    let inside = path.strip_prefix(&repo.top).unwrap_or(path);
    objects::tracked(&repo.top, Some("HEAD"), &[inside]).is_some_and(|files| !files.is_empty())
}

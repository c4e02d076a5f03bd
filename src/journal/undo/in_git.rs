//! Undo never writes the index or a ref, so it has to say when one of them still holds what it took back.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use crate::git::objects::{self, Blob};
use crate::journal::strays::Commits;
use crate::journal::texts::Texts;
use crate::model::{Step, Version};

#[derive(Default)]
pub struct InGit {
    pub index: Vec<PathBuf>,
    pub commit: Vec<PathBuf>,
}

/// `steps` are an undo's, so each starts at what was undone.
pub fn still_in_git(steps: &[&Step], texts: &Texts) -> InGit {
    let (mut commits, mut by_top): (Commits, BTreeMap<PathBuf, Vec<&Step>>) = Default::default();
    for step in steps {
        if let Some(repo) = commits.repo_of(&step.path) {
            by_top.entry(repo.top).or_default().push(step);
        }
    }
    let mut held = InGit::default();
    for (top, steps) in by_top {
        if !texts.deadline.elapsed().is_zero() {
            break;
        }
        let [index, head] = [None, Some("HEAD")].map(|commit| {
            let files = objects::tracked::<&str>(&top, commit, &[]).unwrap_or_default();
            files.into_iter().map(|file| (top.join(file.path), file.blob)).collect::<HashMap<PathBuf, Blob>>()
        });
        for step in steps {
            let (staged, committed) = (index.get(&step.path), head.get(&step.path));
            let holds_it = |blob: Option<&Blob>| {
                is(blob, &step.path, &step.before, texts) && !is(blob, &step.path, &step.after, texts)
            };
            // That git lacks a file says something only if it is known to have had it.
            let is_staged_removal = staged.is_none() && committed.is_some() && !step.before.is_file();
            if holds_it(committed) {
                held.commit.push(step.path.clone());
            } else if holds_it(staged) || is_staged_removal {
                held.index.push(step.path.clone());
            }
        }
    }
    held
}

fn is(blob: Option<&Blob>, path: &Path, version: &Version, texts: &Texts) -> bool {
    let Some(blob) = blob else { return false };
    match version {
        Version::Link(target) => blob.is_checked_out_as(target.as_os_str().as_encoded_bytes()),
        _ => {
            version.digest().is_some() && blob.digest() == version.digest()
                || texts.bytes(path, version).is_some_and(|bytes| blob.is_checked_out_as(&bytes))
        }
    }
}

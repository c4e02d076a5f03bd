//! Taking a plan's steps on the disk.
//!
//! Files come back before others go, and each is swapped in one step. So at any moment a file that
//! was moved is in at least one of its two places.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::plan::{Plan, Skip, current};
use crate::journal::texts::Texts;
use crate::model::{Step, Version};
use crate::platform::{files, paths};

/// Returns the paths that now hold what they should, and why others do not. The rest there was no time for.
pub fn take(plan: &Plan, texts: &Texts, deadline: Instant) -> (HashSet<PathBuf>, BTreeMap<PathBuf, Skip>) {
    let steps: Vec<&Step> = plan.steps.iter().map(|(step, _)| step).collect();
    let mut work =
        Work { texts, deadline, taken: HashSet::new(), failed: BTreeMap::new(), cleared: HashSet::new() };
    work.taken.extend(steps.iter().filter(|step| step.before == step.after).map(|step| step.path.clone()));
    for (from, to) in &plan.renames {
        work.rename(from, to, &steps);
    }
    let in_the_way: HashSet<&Path> =
        steps.iter().filter(|step| step.changes_kind()).map(|step| step.path.as_path()).collect();
    let must_go_first = |step: &Step| {
        step.before != Version::Absent && step.path.ancestors().any(|path| in_the_way.contains(path))
    };
    for step in steps.iter().rev().filter(|step| must_go_first(step)) {
        work.attempt(step, Work::clear);
    }
    for step in steps.iter().filter(|step| step.after != Version::Absent) {
        work.attempt(step, Work::bring_back);
    }
    for tie in &plan.ties {
        if let Some(cause) = tie.needs.iter().find(|path| work.failed.contains_key(*path)).cloned() {
            for path in tie.holds.iter().filter(|path| !work.taken.contains(*path)) {
                work.failed.entry(path.clone()).or_insert(Skip::TiedTo(cause.clone()));
            }
        }
    }
    for step in steps.iter().rev() {
        match step.after {
            Version::Absent => work.attempt(step, Work::clear),
            // Last, since its mode may shut out the files that come back into it.
            Version::Folder { mode } => {
                work.attempt(step, |_, step, _| Ok(files::set_mode(&step.path, mode)?))
            }
            _ => {}
        }
    }
    (work.taken, work.failed)
}

/// An undo that was killed may have left a half-written file beside its target.
pub fn remove_drafts<'a>(paths: impl Iterator<Item = &'a Path>) {
    let folders: BTreeSet<&Path> = paths.filter_map(Path::parent).collect();
    for entry in folders.into_iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(files::DRAFT_PREFIX.as_bytes()) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

impl From<io::Error> for Skip {
    fn from(error: io::Error) -> Self {
        Skip::Failed(error.to_string())
    }
}

struct Work<'a> {
    texts: &'a Texts,
    deadline: Instant,
    taken: HashSet<PathBuf>,
    failed: BTreeMap<PathBuf, Skip>,
    /// Paths that have been emptied to make way.
    cleared: HashSet<PathBuf>,
}

impl Work<'_> {
    /// Does one part of a step, given what its path holds, and checks whether that was all of it.
    fn attempt(&mut self, step: &Step, part: impl FnOnce(&mut Self, &Step, &Version) -> Result<(), Skip>) {
        if self.taken.contains(&step.path)
            || self.failed.contains_key(&step.path)
            || Instant::now() > self.deadline
        {
            return;
        }
        let found = current(&step.path, &[step]);
        if found == step.after && found.is_file() {
            // Another name of the same file has been restored.
            self.taken.insert(step.path.clone());
            return;
        }
        let why = match part(self, step, &found) {
            Ok(()) if reads_back(step) => {
                self.taken.insert(step.path.clone());
                return;
            }
            Ok(()) if step.after.is_folder() || self.cleared.contains(&step.path) => return,
            Ok(()) => Skip::Failed("it does not read back as written".into()),
            Err(why) => why,
        };
        self.failed.insert(step.path.clone(), why);
    }

    /// The plan has a copy of what it saw, and of nothing newer.
    fn check(&self, step: &Step, found: &Version) -> Result<(), Skip> {
        let expected = if self.cleared.contains(&step.path) { &Version::Absent } else { &step.before };
        if found == expected || found.is_folder() && step.after.is_folder() {
            Ok(())
        } else {
            Err(Skip::ChangedSince)
        }
    }

    fn clear(&mut self, step: &Step, found: &Version) -> Result<(), Skip> {
        self.check(step, found)?;
        if step.before != Version::Absent && self.cleared.insert(step.path.clone()) {
            if step.before.is_folder() { fs::remove_dir(&step.path)? } else { fs::remove_file(&step.path)? }
        }
        Ok(())
    }

    fn rename(&mut self, from: &Path, to: &Path, steps: &[&Step]) {
        let step_of = |path: &Path| {
            steps.binary_search_by(|step| step.path.as_path().cmp(path)).ok().map(|at| steps[at])
        };
        let (Some(leaving), Some(coming)) = (step_of(from), step_of(to)) else { return };
        self.attempt(coming, |work, coming, found| {
            work.check(leaving, &current(from, &[leaving]))?;
            work.check(coming, found)?;
            make_parent(to)?;
            fs::rename(from, to)?;
            work.cleared.insert(from.to_owned());
            Ok(())
        });
        if !self.cleared.contains(from) {
            self.failed.insert(from.to_owned(), Skip::TiedTo(to.to_owned()));
        }
    }

    fn bring_back(&mut self, step: &Step, found: &Version) -> Result<(), Skip> {
        self.check(step, found)?;
        let path = &step.path;
        // What comes back gets the owner of what it replaces, or else of its folder.
        let model = if *found == Version::Absent { make_parent(path)? } else { path.symlink_metadata()? };
        let mode = match &step.after {
            Version::File { mode, .. } => *mode,
            Version::Link(target) => {
                return Ok(files::replace_through_draft(path, |draft| files::symlink(target, draft))?);
            }
            Version::Folder { mode } => {
                fs::create_dir_all(path)?;
                files::copy_owner(&model, path);
                return Ok(files::set_mode(path, mode | 0o700)?);
            }
            _ => return Err(Skip::NoEarlierCopy),
        };
        let bytes = self.texts.bytes(path, &step.after).ok_or(Skip::NoEarlierCopy)?;
        if step.shared_inode.is_some() && step.shared_inode == files::shared_inode(&model) {
            // The call wrote through to the file's other names, so this has to as well.
            File::create(path)?.write_all(&bytes)?;
            return Ok(files::set_mode(path, mode)?);
        }
        Ok(files::replace_through_draft(path, |draft| {
            files::private().truncate(true).open(draft)?.write_all(&bytes)?;
            files::copy_owner(&model, draft);
            files::set_mode(draft, mode)
        })?)
    }
}

fn reads_back(step: &Step) -> bool {
    match step.after {
        // It has just been written, so the folders on the way are real.
        Version::File { .. } => Version::read(&step.path).0 == step.after,
        _ => current(&step.path, &[step]) == step.after,
    }
}

/// Returns the folder's metadata.
fn make_parent(path: &Path) -> Result<fs::Metadata, Skip> {
    let folder =
        path.parent().filter(|folder| paths::resolve(folder) == *folder).ok_or(Skip::ChangedSince)?;
    Ok(folder.metadata().or_else(|_| fs::create_dir_all(folder).and_then(|()| folder.metadata()))?)
}

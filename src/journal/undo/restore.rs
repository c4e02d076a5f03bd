//! This module takes a plan's steps on the disk.
//!
//! Files come back before others go, and each is swapped in one step. So at any moment a file that
//! was moved is in at least one of its two places.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};

use super::plan::{Plan, PlannedStep, current};
use super::skip::Skip;
use crate::journal::texts::Texts;
use crate::model::{Blame, Step, Version};
use crate::platform::{files, paths};

/// This says what came of each step. For one that is in neither list there was no time.
#[derive(Default)]
pub struct Progress {
    /// These paths now hold what they should.
    pub taken: HashSet<PathBuf>,
    pub failed: BTreeMap<PathBuf, Skip>,
    /// These of the failed paths were left between their two texts.
    half_written: HashSet<PathBuf>,
}

impl Progress {
    /// Returns whether a step was taken, or `None` if it was taken only in part.
    pub fn outcome_of(&self, step: &Step) -> Option<bool> {
        (!self.half_written.contains(&step.path)).then(|| self.taken.contains(&step.path))
    }
}

pub fn take(plan: &Plan, texts: &Texts, deadline: Instant) -> Progress {
    let steps: Vec<&Step> = plan.steps.iter().map(|planned| &planned.step).collect();
    let mut work = Work { texts, deadline, done: Progress::default(), cleared: HashSet::new() };
    let unchanged = steps.iter().filter(|step| step.before == step.after);
    work.done.taken.extend(unchanged.map(|step| step.path.clone()));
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
    // Text that moved is put back where it came from before it is taken out of where it went.
    let held: HashSet<&PathBuf> = plan.ties.iter().flat_map(|tie| &tie.holds).collect();
    for is_held in [false, true] {
        let is_due = |step: &&&Step| step.after != Version::Absent && held.contains(&step.path) == is_held;
        for step in steps.iter().filter(is_due) {
            work.attempt(step, Work::bring_back);
        }
        work.follow_ties(plan);
    }
    for step in steps.iter().rev() {
        match step.after {
            Version::Absent => work.attempt(step, Work::clear),
            // A folder's mode is set last, since it may shut out the files that come back into it.
            Version::Folder { mode } => {
                work.attempt(step, |_, step, _| Ok(files::set_mode(&step.path, mode)?))
            }
            _ => {}
        }
    }
    work.done
}

/// Finishes those steps of a killed undo that cannot be taken at once, and removes its drafts.
pub fn finish_halves(steps: &[&Step], texts: &Texts, deadline: Instant) -> Result<()> {
    let mut halves = Plan::default();
    for step in steps.iter().filter(|step| step.changes_kind() || step.shared_inode.is_some()) {
        let found = current(&step.path, &[step]);
        // A file and a folder cannot be swapped in one step, nor can a file with two names be rewritten in
        // one.
        if step.changes_kind() && found == Version::Absent || is_half_written(step, texts) {
            let step = Step { before: found, ..Step::clone(step) };
            halves.steps.push(PlannedStep { step, blame: Blame::Undo(Vec::new()) });
        }
    }
    let done = take(&halves, texts, deadline);
    if let Some((path, Skip::Failed(why))) = done.failed.into_iter().next() {
        let half =
            format!("an earlier undo left {} half written, and it still cannot be written", path.display());
        return Err(io::Error::other(why)).context(half);
    }
    let folders: BTreeSet<&Path> = steps.iter().filter_map(|step| step.path.parent()).collect();
    for entry in folders.into_iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(files::DRAFT_PREFIX.as_bytes()) {
            let _ = fs::remove_file(entry.path());
        }
    }
    Ok(())
}

/// Returns whether a file starts as the step would leave it, and goes on as the step found it.
fn is_half_written(step: &Step, texts: &Texts) -> bool {
    let (found, bytes) = Version::read(&step.path);
    let old = texts.bytes(&step.path, &step.before);
    let (Some(old), Some(new)) = (old, texts.bytes(&step.path, &step.after)) else { return false };
    let written = common_start(&bytes, &new);
    found.digest().is_some()
        && found != step.before
        && found != step.after
        && bytes.len() >= old.len().min(new.len())
        && bytes[written..] == *old.get(written..).filter(|_| bytes.len() > written).unwrap_or_default()
}

fn common_start(one: &[u8], other: &[u8]) -> usize {
    one.iter().zip(other).take_while(|(a, b)| a == b).count()
}

/// Nothing is cut off before the new text is in, so a failure leaves what `is_half_written` knows.
fn write_in_place(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let start = common_start(&fs::read(path)?, bytes);
    let mut file = File::options().write(true).open(path)?;
    file.seek(SeekFrom::Start(start as u64))?;
    file.write_all(&bytes[start..])?;
    file.set_len(bytes.len() as u64)
}

impl From<io::Error> for Skip {
    fn from(error: io::Error) -> Self {
        Skip::Failed(error.to_string())
    }
}

struct Work<'a> {
    texts: &'a Texts,
    deadline: Instant,
    done: Progress,
    /// These paths have been emptied to make way.
    cleared: HashSet<PathBuf>,
}

impl Work<'_> {
    /// Does one part of a step, given what its path holds, and checks whether that was all of it.
    fn attempt(&mut self, step: &Step, part: impl FnOnce(&mut Self, &Step, &Version) -> Result<(), Skip>) {
        if self.done.taken.contains(&step.path)
            || self.done.failed.contains_key(&step.path)
            || Instant::now() > self.deadline
        {
            return;
        }
        let found = current(&step.path, &[step]);
        if found == step.after && found.is_file() {
            // Another name of the same file has been restored.
            self.done.taken.insert(step.path.clone());
            return;
        }
        let why = match part(self, step, &found) {
            Ok(()) if reads_back(step) => {
                self.done.taken.insert(step.path.clone());
                return;
            }
            Ok(()) if step.after.is_folder() || self.cleared.contains(&step.path) => return,
            Ok(()) => Skip::Failed("it does not read back as written".into()),
            Err(why) => why,
        };
        self.done.failed.insert(step.path.clone(), why);
    }

    fn follow_ties(&mut self, plan: &Plan) {
        for tie in &plan.ties {
            let Some(cause) = tie.needs.iter().find(|path| self.done.failed.contains_key(*path)) else {
                continue;
            };
            for path in tie.holds.iter().filter(|path| !self.done.taken.contains(*path)) {
                self.done.failed.entry(path.clone()).or_insert(Skip::TiedTo(cause.clone()));
            }
        }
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
            self.done.failed.insert(from.to_owned(), Skip::TiedTo(to.to_owned()));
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
            let written = write_in_place(path, &bytes).and_then(|()| files::set_mode(path, mode));
            if written.is_err() && Version::read(path).0 != *found {
                self.done.half_written.insert(path.clone());
                return Err(Skip::Failed(
                    "it is half written, as there was no room. Run the same again".into(),
                ));
            }
            return Ok(written?);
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

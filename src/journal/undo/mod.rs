//! Taking entries back. It never loses work, whenever it is killed.
//!
//! An undo is one more call in its turn. First it makes sure of a copy of all that it will replace,
//! and writes its steps into the journal. Then it takes them, and last it marks those that it took.
//! So `redo` is an undo of those entries, and an undo that was cut short can be finished from the disk.

mod in_git;
mod plan;
mod restore;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;

pub use in_git::still_in_git;
pub use plan::{Plan, Skip};

use super::net;
use super::texts::Texts;
use super::turn_log::TurnLog;
use crate::model::{Blame, Entry, Mark, Record, Step, Version};
use crate::store::micros;

/// Where an undo works.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub session: &'a str,
    pub root: &'a Path,
    pub texts: &'a Texts,
    /// No further step is taken after this.
    pub deadline: Instant,
}

#[derive(Default)]
pub struct Undone {
    /// Each has been checked on the disk. One that ends where it starts found nothing to do.
    pub taken: Vec<Step>,
    pub skipped: BTreeMap<PathBuf, Skip>,
    /// The files that there was no time for.
    pub left: usize,
}

pub fn carry_out(scene: Scene, log: &TurnLog, plan: Plan, blame: fn(Vec<usize>) -> Blame) -> Result<Undone> {
    let (store, now) = (&scene.texts.store, micros());
    let call = unfinished(log, &plan).unwrap_or(now);
    let mut entries = Vec::new();
    for (step, reverts) in plan.steps.iter().cloned() {
        let blame = blame(reverts);
        entries.push(Record::Entry(Entry { id: 0, step, call, since: now, until: now, blame, free: false }));
    }
    store.update(scene.session, |session, lock| {
        session.begin_undo(log.turn);
        store.append(scene.session, log.turn, &entries, lock)
    })?;

    let (taken, failed) = restore::take(&plan, scene.texts, scene.deadline);
    let mut undone = Undone { skipped: plan.skipped, ..Undone::default() };
    for (step, _) in plan.steps {
        match failed.get(&step.path) {
            Some(why) => {
                undone.skipped.insert(step.path, why.clone());
            }
            None if taken.contains(&step.path) => undone.taken.push(step),
            None => undone.left += usize::from(step.is_of_file()),
        }
    }
    let written = TurnLog::load(store, scene.session, log.turn)?;
    let mut marks = outcomes(&written, |step| taken.contains(&step.path));
    marks.push(Record::Mark(Mark::Skipped, plan.passed_over));
    mark(scene, &written, &marks)?;
    Ok(undone)
}

/// The undo that this plan goes on with, so that one `redo` takes back both parts.
fn unfinished(log: &TurnLog, plan: &Plan) -> Option<u64> {
    let latest = log.entries.iter().rfind(|entry| entry.blame.reverts().is_some())?.call;
    let wanted: HashSet<&usize> = plan.steps.iter().flat_map(|(_, reverts)| reverts).collect();
    let mut not_taken =
        log.entries.iter().filter(|entry| entry.call == latest && log.has(Mark::NotTaken, entry));
    not_taken
        .any(|entry| entry.blame.reverts().unwrap_or_default().iter().any(|id| wanted.contains(id)))
        .then_some(latest)
}

/// Finishes the books of an undo that was killed: the disk tells which of its steps it took.
pub fn recover(scene: Scene, turn: u64) -> Result<()> {
    let log = TurnLog::load(&scene.texts.store, scene.session, turn)?;
    if unmarked(&log).next().is_none() {
        return Ok(());
    }
    // A file and a folder cannot be swapped in one step, so the kill may have come between the two.
    let mut halfway = Plan::default();
    for Entry { step, .. } in unmarked(&log).filter(|entry| entry.step.changes_kind()) {
        if plan::current(&step.path, &[step]) == Version::Absent {
            halfway.steps.push((Step { before: Version::Absent, ..step.clone() }, Vec::new()));
        }
    }
    restore::take(&halfway, scene.texts, scene.deadline);
    restore::remove_drafts(unmarked(&log).map(|entry| entry.step.path.as_path()));
    mark(scene, &log, &outcomes(&log, |step| plan::current(&step.path, &[step]) == step.after))
}

/// An undo's entries of which it is not yet known whether their steps were taken.
fn unmarked(log: &TurnLog) -> impl Iterator<Item = &Entry> {
    let has_outcome = |entry: &Entry| log.has(Mark::Taken, entry) || log.has(Mark::NotTaken, entry);
    log.entries.iter().filter(move |entry| entry.blame.reverts().is_some() && !has_outcome(entry))
}

fn outcomes(log: &TurnLog, is_taken: impl Fn(&Step) -> bool) -> Vec<Record> {
    let (taken, not_taken): (Vec<&Entry>, Vec<&Entry>) =
        unmarked(log).partition(|entry| is_taken(&entry.step));
    let marks = [(Mark::Taken, taken), (Mark::NotTaken, not_taken)];
    marks.map(|(mark, entries)| Record::Mark(mark, entries.iter().map(|entry| entry.id).collect())).into()
}

/// Adds marks to a turn, and corrects the budget by what that does to its net diff.
pub fn mark(scene: Scene, log: &TurnLog, marks: &[Record]) -> Result<()> {
    let store = &scene.texts.store;
    let marked = log.with(marks);
    let [before, after] = [log, &marked].map(TurnLog::own);
    let ids = |entries: &[&Entry]| entries.iter().map(|entry| entry.id).collect::<HashSet<usize>>();
    let differing: HashSet<usize> = &ids(&before) ^ &ids(&after);
    let changed = log.entries.iter().filter(|entry| differing.contains(&entry.id));
    let related = log.related(changed.map(|entry| entry.step.path.as_path()));
    let has_strays = after
        .iter()
        .any(|entry| matches!(entry.blame, Blame::Stray { .. }) && !marked.has(Mark::Closed, entry));
    let [before, after] = [before, after].map(|mut entries| {
        entries.retain(|entry| related.contains(&entry.step.path));
        entries
    });
    let lines = net::growth(&before, &after, scene.root, scene.texts).values().sum();
    store.update(scene.session, |session, lock| {
        session.recount(log.turn, lines);
        session.set_strayed(log.turn, has_strays);
        store.append(scene.session, log.turn, marks, lock)
    })
}

//! Undo takes entries back. It never loses work, whenever it is killed.
//!
//! An undo is a turn of its own. First it makes sure of a copy of all that it will replace, and writes
//! its steps into the journal. Then it takes them, and last it marks those that it took. So `redo` is an
//! undo of that turn, and an undo that was cut short can be finished from the disk.

mod in_git;
pub mod later;
mod plan;
mod restore;
mod rewind;
mod sessions;
mod skip;
pub mod ties;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;

pub use in_git::{git_tracks, stashed, still_in_git};
pub use plan::{Plan, PlannedStep, current};
pub use sessions::mark;
pub use skip::Skip;

use super::texts::Texts;
use super::turn_log::TurnLog;
use super::turns::Turns;
use super::{merge, secrets};
use crate::model::{Author, Entry, EntryId, Mark, Record, RecordedCall, Step, Turn, Version};
use crate::store::Timeline;
use sessions::EarlierTurns;

/// This says where an undo works.
#[derive(Clone, Copy)]
pub struct UndoContext<'a> {
    pub timeline: &'a Timeline,
    pub root: &'a Path,
    pub texts: &'a Texts,
    /// No further step is taken after this.
    pub deadline: Instant,
}

#[derive(Default)]
pub struct Undone {
    /// This is the number of the undo's own turn. It has none if it had nothing to change.
    pub number: Option<u64>,
    /// Each has been checked on the disk. One that ends where it starts found nothing to do.
    pub taken: Vec<Step>,
    pub skipped: BTreeMap<PathBuf, Skip>,
    /// There was no time for this many files.
    pub left: usize,
    /// The files have changed, but the journal could not be told. The next undo finds out from the disk.
    pub unmarked: Option<anyhow::Error>,
}

impl Undone {
    /// Returns what a plan would come to if nothing failed.
    pub fn foreseen(plan: Plan) -> Undone {
        let taken = plan.steps.into_iter().map(|planned| planned.step).collect();
        Undone { taken, skipped: plan.skipped, ..Undone::default() }
    }
}

/// `turn` describes the undo, which is made on this `branch`.
pub fn carry_out(context: UndoContext, plan: Plan, turn: Turn, branch: Option<String>) -> Result<Undone> {
    if !plan.changes_anything() {
        let unchanged = plan.steps.iter().flat_map(|planned| planned.blame.reverts().unwrap_or_default());
        mark(context, Mark::Skipped, &[plan.passed_over.clone(), unchanged.copied().collect()].concat())?;
        return Ok(Undone::foreseen(plan));
    }
    let reverted: BTreeSet<u64> = plan.reverted().map(|id| id.turn).collect();
    let earlier_turns = EarlierTurns::before_change_to(context, &reverted)?;
    let number = announce(context, &plan, turn, branch, &reverted)?;

    let progress = restore::take(&plan, context.texts, context.deadline);
    let close = || {
        let log = Turns::of(context.timeline.clone()).log(number)?;
        mark_outcomes(context, &log, |step| progress.outcome_of(step))?;
        earlier_turns.correct()?;
        for planned in plan.steps.iter().filter(|planned| progress.taken.contains(&planned.step.path)) {
            secrets::follow(&planned.step, context.texts)?;
        }
        mark(context, Mark::Skipped, &plan.passed_over)
    };
    let unmarked = close().err();
    let mut undone = Undone { number: Some(number), skipped: plan.skipped, unmarked, ..Undone::default() };
    for PlannedStep { step, .. } in plan.steps {
        match progress.failed.get(&step.path) {
            Some(why) => {
                undone.skipped.insert(step.path, why.clone());
            }
            None if progress.taken.contains(&step.path) => undone.taken.push(step),
            None => undone.left += usize::from(step.is_of_file()),
        }
    }
    Ok(undone)
}

/// Writes the steps into the journal before any is taken, and returns the undo's number.
fn announce(
    context: UndoContext,
    plan: &Plan,
    turn: Turn,
    branch: Option<String>,
    reverted: &BTreeSet<u64>,
) -> Result<u64> {
    let timeline = context.timeline;
    let store = &context.texts.store;
    let unfinished = unfinished(timeline, plan)?;
    let lock = store.lock()?;
    let tick = store.clock()?.tick()?;
    let call = RecordedCall {
        id: 0,
        tool: "undo".to_owned(),
        command: turn.prompt.clone(),
        ..RecordedCall::default()
    };
    let number = match unfinished {
        Some(number) => number,
        None => timeline.begin(Turn { tick, ..turn }, &lock)?,
    };
    let mut records = vec![Record::Call(call)];
    for PlannedStep { step, blame } in plan.steps.iter().cloned() {
        records.push(Record::Entry(Entry::new(step, 0, tick, tick, blame)));
    }
    records.extend(branch.map(Record::Branch));
    timeline.append(number, records, &lock)?;
    for earlier in reverted.iter().filter(|earlier| timeline.has(**earlier)) {
        timeline.append(*earlier, vec![Record::UndoneIn(number)], &lock)?;
    }
    Ok(number)
}

fn latest_undo(timeline: &Timeline) -> Result<Option<u64>> {
    let mut latest = None;
    timeline.each_turn(|turn| {
        latest = (turn.by != Author::Agent).then_some(turn.number);
        latest.is_none()
    })?;
    Ok(latest)
}

/// Returns the undo that this plan goes on with, so that one `redo` takes back both parts.
fn unfinished(timeline: &Timeline, plan: &Plan) -> Result<Option<u64>> {
    let number = timeline.last_number()?;
    let log = Turns::of(timeline.clone()).log(number)?;
    let wanted: HashSet<&EntryId> = plan.reverted().collect();
    let not_taken = log.entries.iter().filter(|entry| log.has(Mark::NotTaken, entry));
    let goes_on =
        not_taken.flat_map(|entry| entry.blame.reverts().unwrap_or_default()).any(|id| wanted.contains(id));
    Ok(goes_on.then_some(number))
}

/// Completes the record of an undo that was killed. The disk tells which of its steps it took.
pub fn recover(context: UndoContext) -> Result<()> {
    let Some(number) = latest_undo(context.timeline)? else { return Ok(()) };
    let log = Turns::of(context.timeline.clone()).log(number)?;
    let steps: Vec<&Step> = unmarked(&log).map(|entry| &entry.step).collect();
    if steps.is_empty() {
        return Ok(());
    }
    let reverted = unmarked(&log).flat_map(|entry| entry.blame.reverts().unwrap_or_default());
    let earlier_turns = EarlierTurns::before_change_to(context, &reverted.map(|id| id.turn).collect())?;
    restore::finish_halves(&steps, context.texts, context.deadline)?;
    mark_outcomes(context, &log, |step| Some(was_taken(step, context.texts)))?;
    earlier_turns.correct()
}

/// Someone may have edited the file since the kill. Then it was taken if its change is in there.
fn was_taken(step: &Step, texts: &Texts) -> bool {
    let found = current(&step.path, &[step]);
    let holds_it = || merge::without(step, &found, texts).is_some_and(|without| without != found);
    found == step.after || matches!(found, Version::File { .. }) && found != step.before && holds_it()
}

/// Returns an undo's entries of which it is not yet known whether their steps were taken.
fn unmarked(log: &TurnLog) -> impl Iterator<Item = &Entry> {
    log.entries.iter().filter(|entry| !log.has(Mark::Taken, entry) && !log.has(Mark::NotTaken, entry))
}

/// A step that is neither taken nor not taken stays unmarked, for `recover` to finish.
fn mark_outcomes(
    context: UndoContext,
    log: &TurnLog,
    is_taken: impl Fn(&Step) -> Option<bool>,
) -> Result<()> {
    let mut taken = Vec::new();
    let mut not_taken = Vec::new();
    for entry in unmarked(log) {
        match is_taken(&entry.step) {
            Some(true) => taken.push(entry.id.offset),
            Some(false) => not_taken.push(entry.id.offset),
            None => {}
        }
    }
    let marks = vec![Record::Mark(Mark::Taken, taken), Record::Mark(Mark::NotTaken, not_taken)];
    context.timeline.append(log.number(), marks, &context.texts.store.lock()?)
}

//! After a call has run, this module records what it changed and replaces the lines that it reserved with
//! what it cost.

use anyhow::Result;

use super::attribute::{self, Share};
use super::audit::{self, Observation};
use super::gaps;
use crate::commands::keep;
use crate::context::Context;
use crate::git::position;
use crate::journal::numbering::{Place, begin_turn, place_of};
use crate::ledger::{Due, Gap, GapCause, OpenCall, Session, Settlement};
use crate::model::{
    Blame, Entry, Event, EventKind, Finding, Manner, Name, Outcome, Record, RecordedCall, Reply, Tick,
    Version,
};
use crate::store::{log, micros};
use crate::text::{list, program_of};

/// A call's share is worked out again at most this often, when a parallel hook has recorded the same files
/// first.
const MOST_TRIES: usize = 4;

/// Settles every open call that this event ends, or gives a chance to look at.
pub fn settle(context: &mut Context, event: &Event) -> Reply {
    let mut reply = Reply::default();
    for due in context.session.due(event, context.host(), context.dials.need_audit(), micros()) {
        let told =
            settle_one(context, event, &due).unwrap_or_else(|error| put_off(context, event, &due, error));
        reply = reply.then(told);
    }
    reply
}

/// While the turn lasts the call stays open, since there may be room for its record at the next event.
fn put_off(context: &mut Context, event: &Event, due: &Due, error: anyhow::Error) -> Reply {
    let is_last_chance = due.late || matches!(event.kind, EventKind::TurnEnded { .. });
    if !is_last_chance {
        let is_news =
            !due.closes || context.change(|session| session.postpone(due.call.number)).unwrap_or(true);
        let message = format!("Agent Mixer: a call could not be recorded yet: {error:#}.");
        return Reply { for_person: (is_news && due.closes).then_some(message), ..Reply::default() };
    }
    // It keeps what it reserved.
    let settlement = Settlement { lines: due.call.reserved() as i64, at: micros(), ..Settlement::default() };
    // If this fails, so does the next write, which says so.
    let _ = context.change(|session| session.settle(due, settlement));
    gaps::tell_of_state(context, &error)
}

fn settle_one(context: &mut Context, event: &Event, due: &Due) -> Result<Reply> {
    if due.outcome == Outcome::NeverRan {
        context.change(|session| session.settle(due, Settlement::default()))?;
        return Ok(Reply::default());
    }
    if due.reported && due.call.keeps_strays {
        keep::all_strays(context)?;
        context.session = context.store.session(context.session.id())?;
    }
    let texts = context.texts();
    let clock = context.store.clock()?;
    let began = if due.closes { 0 } else { clock.tick()? };
    let mut observed = audit::look(context, &due.call, &texts)?;
    let is_as_it_was =
        observed.steps.is_empty() && observed.audit == due.call.audit && observed.gaps.is_empty();
    if is_as_it_was && !due.closes && !due.reported {
        return Ok(Reply::default());
    }
    observed.gaps.extend(written_elsewhere(context, due, &observed));
    let timeline = context.store.timeline(&due.call.top.0);

    let mut tries = 0;
    loop {
        tries += 1;
        let tick = clock.tick()?;
        let place = place_of(&timeline, &context.session, due.call.looked.0)?;
        let number = place.map(|place| place.number);
        let share = attribute::share(context, event, due, &observed, number, tick, &texts)?;
        let mut settlement = settlement(due, &observed, &share, (began, tick));
        if !share.recorded_before.is_empty() {
            settlement.recorded = number.map(|number| timeline.id_of(number));
        }
        let worked_out = WorkedOut {
            place,
            records: records(context, &due.call, share.entries),
            settlement,
            report: share.report,
        };
        if let Some(reply) = commit(context, event, due, worked_out, tries < MOST_TRIES)? {
            return Ok(reply);
        }
        context.session = context.store.session(context.session.id())?;
    }
}

/// All of this is worked out before the lock is taken.
struct WorkedOut {
    /// The running turn's file stood here meanwhile.
    place: Option<Place>,
    records: Vec<Record>,
    settlement: Settlement,
    /// It tells of the strays, if there are any.
    report: Option<Finding>,
}

/// Returns what the session has to remember of the call. The files were compared between the two `ticks`.
fn settlement(due: &Due, observed: &Observation, share: &Share, ticks: (Tick, Tick)) -> Settlement {
    let is_stray = |entry: &Entry| matches!(entry.blame, Blame::Stray { .. });
    Settlement {
        lines: share.lines + unseen_lines(due, observed),
        recorded: None,
        strayed: share.entries.iter().chain(&share.recorded_before).any(is_stray),
        git: if due.late { Default::default() } else { observed.git.clone() },
        gaps: observed.gaps.clone(),
        made: made(&share.entries, observed),
        continued: (!due.closes).then(|| continuation(&due.call, observed, ticks)),
        at: micros(),
        tick: ticks.1,
    }
}

/// Appends the records and updates the session, under the lock. If another hook has appended meanwhile and
/// there is a try left, it does neither and returns `None`.
fn commit(
    context: &mut Context,
    event: &Event,
    due: &Due,
    worked_out: WorkedOut,
    may_try_again: bool,
) -> Result<Option<Reply>> {
    let WorkedOut { place: expected_place, records, mut settlement, report } = worked_out;
    let store = context.store.clone();
    let timeline = store.timeline(&due.call.top.0);
    let dial_needs_audit = context.dials.need_audit();
    context.update(|session, lock| {
        if !session.is_due(due) {
            return Ok(Some(Reply::default()));
        }
        if !records.is_empty() {
            let place = place_of(&timeline, session, due.call.looked.0)?;
            if place != expected_place && may_try_again {
                return Ok(None);
            }
            let number = match place {
                Some(place) => place.number,
                None => begin_turn(&timeline, session, due.call.head.clone(), store.clock()?.tick()?, lock)?,
            };
            timeline.append(number, records, lock)?;
            settlement.recorded = Some(timeline.id_of(number));
        }
        session.settle(due, settlement);

        let mut reply = Reply::default();
        if let Some(report) = report {
            store.log(log::LogEntry::of_finding(session.id(), "stray", &due.call.tool, &report));
            reply = tell_of_strays(session, event, report);
        }
        let warning = gaps::tell_at_once(session, dial_needs_audit);
        Ok(Some(reply.then(Reply { for_person: warning, ..Reply::default() })))
    })
}

fn tell_of_strays(session: &mut Session, event: &Event, report: Finding) -> Reply {
    let is_command = matches!(&event.kind, EventKind::Prompt(prompt) if prompt.command.is_some());
    let model_hears_now = event.model_hears && !is_command;
    // A subagent's context never reaches the agent that has to report to the person.
    if !model_hears_now || event.from_subagent {
        session.tell_later(report.reason.clone());
    }
    Reply { for_model: model_hears_now.then_some(report.reason), ..Reply::to_person(report.notice) }
}

/// Returns one call's part of the turn's file. A call that changed nothing has none.
fn records(context: &Context, call: &OpenCall, entries: Vec<Entry>) -> Vec<Record> {
    if entries.is_empty() {
        return Vec::new();
    }
    let is_secret =
        !call.command.is_empty() && entries.iter().any(|entry| context.credentials.include(&entry.step.path));
    let command = if is_secret { program_of(&call.command) } else { call.command.clone() };
    let mut records = vec![Record::Call(RecordedCall {
        id: call.number,
        tool: call.tool.clone(),
        command,
        manner: call.manner,
        head: call.head.clone(),
    })];
    records.extend(entries.into_iter().map(Record::Entry));
    let repo = context.workspace.repo.as_ref().filter(|_| context.workspace.top() == call.top.0);
    records.extend(repo.and_then(position::branch).map(Record::Branch));
    records
}

/// Returns what the call made that no copy will tell of, or that git ignores. The session may remove it
/// without a word.
fn made(entries: &[Entry], observed: &Observation) -> Vec<Name> {
    let mut made = observed.new_repositories.clone();
    for Entry { step, ignored, .. } in entries.iter().filter(|entry| entry.blame.is_agent()) {
        let is_new = step.makes_file() && step.moved_from.is_none() && !step.moved_in;
        if is_new && (*ignored || matches!(step.after, Version::Unread { .. })) {
            made.push(Name(step.path.clone()));
        }
    }
    made
}

/// A file tool that succeeded, and left its file as it was, has written to a place that Mixer does not know.
fn written_elsewhere(context: &Context, due: &Due, observed: &Observation) -> Option<Gap> {
    let is_file_tool = matches!(due.call.manner, Manner::Edit | Manner::Write);
    if !is_file_tool || !due.reported || due.outcome != Outcome::Succeeded || !observed.steps.is_empty() {
        return None;
    }
    let missed = due
        .call
        .files
        .iter()
        .filter(|file| file.is_exact() && file.step.is_of_file() && !file.expects(&file.step.before));
    let names: Vec<String> = missed.map(|file| context.name(&file.step.path)).collect();
    let text = format!(
        "{} left {} as it was. If it wrote elsewhere, that was not recorded",
        due.call.tool,
        list(&names, 120)
    );
    (!names.is_empty()).then_some(Gap { cause: GapCause::Elsewhere, text })
}

/// A call that stays open starts again from what was seen.
fn continuation(call: &OpenCall, observed: &Observation, looked: (Tick, Tick)) -> OpenCall {
    let mut call = OpenCall { looked, audit: observed.audit.clone(), ..call.clone() };
    for file in &mut call.files {
        if let Some(step) = observed.steps.get(&file.step.path) {
            file.step.before = step.after.clone();
            file.lines = 0;
        }
    }
    call
}

/// A write that succeeded and is not on this disk, as with a remote backend, costs what was foreseen.
fn unseen_lines(due: &Due, observed: &Observation) -> i64 {
    if due.outcome != Outcome::Succeeded || due.call.audit.is_some() {
        return 0;
    }
    let unseen =
        due.call.files.iter().filter(|file| file.is_exact() && !observed.steps.contains_key(&file.step.path));
    unseen.map(|file| file.lines as i64).sum()
}

//! After a call: record what it changed, and replace what it reserved with what it cost.

use anyhow::Result;

use super::attribute::{self, Share};
use super::audit::{self, Sighting, Unaudited};
use crate::commands::keep;
use crate::context::Context;
use crate::git::{Repo, position};
use crate::ledger::{Due, OpenCall, Session, Settlement};
use crate::model::{
    Author, Blame, Entry, Event, EventKind, Outcome, Record, RecordedCall, Reply, Tick, Turn,
};
use crate::store::{Lock, Timeline, log, micros};
use crate::text::program_of;

/// How often a call's share is worked out again because a parallel hook recorded the same files first.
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
    let tells_once = context.is_at_defaults();
    let plain = format!("Agent Mixer: a call was not recorded: {error:#}.");
    let told = context.change(|session| {
        // It keeps what it reserved.
        session.settle(
            due,
            Settlement { lines: due.call.reserved() as i64, at: micros(), ..Settlement::default() },
        );
        Unaudited::Failed(error).record(session, tells_once)
    });
    Reply { for_person: told.unwrap_or(Some(plain)), ..Reply::default() }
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
    let mut sighting = audit::look(context, &due.call, &texts)?;
    let is_as_it_was =
        sighting.steps.is_empty() && sighting.watch == due.call.watch && sighting.unaudited.is_none();
    if is_as_it_was && !due.closes && !due.reported {
        return Ok(Reply::default());
    }
    let mut unaudited = sighting.unaudited.take();
    let store = context.store.clone();
    let timeline = store.timeline(&due.call.top.0);
    let tells_once = context.is_at_defaults();
    let is_command = matches!(&event.kind, EventKind::Prompt(prompt) if prompt.command.is_some());
    let model_hears_now = event.model_hears && !is_command;

    for tries in 1.. {
        let tick = clock.tick()?;
        let known = place_of(&timeline, &context.session, &due.call)?;
        let Share { entries, recorded_before, lines, report } =
            attribute::share(context, event, due, &sighting, known.map(|place| place.number), tick, &texts)?;
        let is_stray = |entry: &Entry| matches!(entry.blame, Blame::Stray { .. });
        let mut settlement = Settlement {
            lines: lines + unseen_lines(due, &sighting),
            recorded: known.filter(|_| !recorded_before.is_empty()).map(|place| timeline.id_of(place.number)),
            strayed: entries.iter().chain(&recorded_before).any(is_stray),
            dropped_stashes: sighting.history.dropped_stashes.clone(),
            continued: (!due.closes).then(|| continuation(&due.call, &sighting, (began, tick))),
            at: micros(),
            tick,
        };
        let records = records(context, &due.call, entries);
        let reply = context.update(|session, lock| {
            if !session.is_due(due) {
                return Ok(Some(Reply::default()));
            }
            if !records.is_empty() {
                let place = place_of(&timeline, session, &due.call)?;
                if place != known && tries < MOST_TRIES {
                    return Ok(None);
                }
                let number = match place {
                    Some(place) => place.number,
                    None => begin_turn(&timeline, session, &due.call, clock.tick()?, lock)?,
                };
                timeline.append(number, records, lock)?;
                settlement.recorded = Some(timeline.id_of(number));
            }
            session.settle(due, settlement);
            let for_person = unaudited.take().and_then(|why| why.record(session, tells_once));
            let warning = Reply { for_person, ..Reply::default() };
            let Some(report) = report else { return Ok(Some(warning)) };
            store.log(log::LogEntry::of_finding(session.id(), "stray", &due.call.tool, &report));
            // A subagent's context never reaches the agent that has to report to the person.
            if !model_hears_now || event.from_subagent {
                session.tell_later(report.reason.clone());
            }
            let for_model = model_hears_now.then_some(report.reason);
            Ok(Some(Reply { for_model, ..Reply::to_person(report.notice) }.then(warning)))
        })?;
        if let Some(reply) = reply {
            return Ok(reply);
        }
        context.session = store.session(context.session.id())?;
    }
    Ok(Reply::default())
}

/// The running turn's number in a timeline, and how long its file is.
#[derive(Clone, Copy, PartialEq)]
struct Place {
    number: u64,
    length: u64,
}

fn place_of(timeline: &Timeline, session: &Session, call: &OpenCall) -> Result<Option<Place>> {
    let place = |number| Place { number, length: timeline.length_of(number) };
    // After `forget all`, a turn starts again under a new number.
    if let Some(known) = session.turn_in(&timeline.top).map(place).filter(|place| place.length > 0) {
        return Ok(Some(known));
    }
    // A hook may have been killed after it numbered the turn, and before it could tell the session.
    let is_this = |turn: &Turn| {
        turn.by == Author::Agent
            && turn.session.as_deref() == Some(session.id())
            && turn.session_turn == session.turn().number
    };
    Ok(timeline.turns_since(call.looked.0)?.into_iter().find(is_this).map(|turn| place(turn.number)))
}

fn begin_turn(
    timeline: &Timeline,
    session: &Session,
    call: &OpenCall,
    tick: Tick,
    lock: &Lock,
) -> Result<u64> {
    let turn = Turn {
        session: Some(session.id().to_owned()),
        session_turn: session.turn().number,
        harness: session.harness().unwrap_or_default().to_owned(),
        prompt: session.turn().prompt.clone(),
        at: micros() / 1_000_000,
        tick,
        head: call.head.clone().or_else(|| Repo::at(&timeline.top).as_ref().and_then(position::head)),
        ..Turn::default()
    };
    timeline.begin(turn, lock)
}

/// One call's part of the turn's file. A call that changed nothing has none.
fn records(context: &Context, call: &OpenCall, entries: Vec<Entry>) -> Vec<Record> {
    if entries.is_empty() {
        return Vec::new();
    }
    let is_secret =
        !call.command.is_empty() && entries.iter().any(|entry| context.credentials.include(&entry.step.path));
    let command = if is_secret { program_of(&call.command) } else { call.command.clone() };
    let mut records = vec![Record::Call(RecordedCall { id: call.number, tool: call.tool.clone(), command })];
    records.extend(entries.into_iter().map(Record::Entry));
    let repo = context.workspace.repo.as_ref().filter(|_| context.workspace.top() == call.top.0);
    records.extend(repo.and_then(position::branch).map(Record::Branch));
    records
}

/// A call that stays open starts again from what was seen.
fn continuation(call: &OpenCall, sighting: &Sighting, looked: (Tick, Tick)) -> OpenCall {
    let mut call = OpenCall { looked, watch: sighting.watch.clone(), ..call.clone() };
    for file in &mut call.files {
        if let Some(step) = sighting.steps.get(&file.step.path) {
            file.step.before = step.after.clone();
            file.lines = 0;
        }
    }
    call
}

/// A write that succeeded and is not on this disk, as with a remote backend, costs what was foreseen.
fn unseen_lines(due: &Due, sighting: &Sighting) -> i64 {
    if due.outcome != Outcome::Succeeded || due.call.watch.is_some() {
        return 0;
    }
    let unseen =
        due.call.files.iter().filter(|file| file.is_exact() && !sighting.steps.contains_key(&file.step.path));
    unseen.map(|file| file.lines as i64).sum()
}

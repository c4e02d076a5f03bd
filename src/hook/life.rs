//! This module follows a session from its start to its end, and on to the session that continues it.

use anyhow::Result;

use crate::context::Context;
use crate::engine::rules;
use crate::harness::Harness;
use crate::ledger::Session;
use crate::model::{Event, EventKind, Predecessor};
use crate::platform::process::Process;
use crate::store::micros;
use crate::text::listed;

/// Returns the harness's process, where it can be told.
fn process(harness: &Harness, event: &Event) -> Option<Process> {
    match event.process {
        Some(id) => Process::with_id(id),
        None => Process::ancestor(|name| listed(harness.programs, name)),
    }
}

/// Notes the process that a session runs in, so that it ends with that. No tool call pays for this.
pub fn note_process(context: &mut Context, harness: &Harness, event: &Event) {
    if !matches!(event.kind, EventKind::Prompt(_) | EventKind::SessionStarted | EventKind::Continued(_)) {
        return;
    }
    let process = process(harness, event);
    if !event.from_subagent && process.as_ref() != context.session.process() {
        // Without it the session ends when the harness says so, or has long been idle.
        let _ = context.change(|session| session.run_in(process));
    }
}

/// Where no hook hears of a new chat or a resume, the first event in a process stands for it.
/// Returns whether the dials may have changed.
pub fn join_late(context: &mut Context, harness: &Harness, event: &Event) -> bool {
    if !harness.is_commanded_by_shell()
        || event.from_subagent
        || context.session.turn().is_running && !context.session.has_ended(micros())
    {
        return false;
    }
    let process = process(harness, event);
    if process.as_ref() == context.session.process() && context.session.harness().is_some() {
        return false;
    }
    if context.change(|session| session.run_in(process)).is_err() {
        return false;
    }
    if context.session.turn().number == 0 {
        return take_over(context, &Predecessor::SameProcess).is_ok();
    }
    // A resumed chat keeps its own dials, but for those that were turned for it before it was known.
    let earlier = latest_of_process(context).and_then(|id| context.store.session(&id).ok());
    match earlier.filter(|earlier| earlier.turn().number == 0) {
        Some(earlier) => {
            context.change(|session| session.set_dials(earlier.dials().clone())).is_ok()
                && follow(context, earlier.id()).is_ok()
        }
        None => start(context).is_ok(),
    }
}

/// The rules then come with the first result that the model hears.
pub fn start_unprompted_turn(context: &mut Context, event: &Event) {
    if !event.may_start_turn || event.from_subagent || context.session.turn().is_running {
        return;
    }
    let rules = rules::line(&context.dials, context.session.extra_lines());
    // If this fails, so does opening the call.
    let _ = context.change(|session| {
        if !session.turn().is_running {
            session.wake(micros());
            session.start_turn(event, Some(micros() / 1000));
            if let Some(rules) = rules {
                session.tell_later(rules);
            }
        }
    });
}

pub fn start(context: &mut Context) -> Result<()> {
    context.change(|session| session.wake(micros()))
}

pub fn end(context: &mut Context) -> Result<()> {
    if context.session.harness().is_some() { context.change(|session| session.end()) } else { Ok(()) }
}

/// Session dials and comments survive a `/clear`. The budget and the approvals start afresh.
pub fn take_over(context: &mut Context, predecessor: &Predecessor) -> Result<()> {
    // One that has had a turn is being resumed, and comes back as it was left.
    if context.session.turn().number > 0 {
        return Ok(());
    }
    let id = match predecessor {
        Predecessor::Session(id) => Some(id.clone()),
        Predecessor::Link(link) => context.store.take_link(link),
        Predecessor::SameProcess => latest_of_process(context),
    };
    match id {
        Some(id) => follow(context, &id),
        None => start(context),
    }
}

fn follow(context: &mut Context, id: &str) -> Result<()> {
    let earlier = context.store.session(id)?;
    let mut comments = Vec::new();
    if earlier.harness().is_some() && id != context.session.id() {
        comments = context.store.update(id, |earlier, _| {
            earlier.hand_over(context.session.id());
            Ok(earlier.drop_comments(&[]))
        })?;
    } else if earlier.harness().is_none() && context.store.has_session(id) && id != context.session.id() {
        // It only held dials for a chat to come, and the chat after that starts without them.
        context.store.update(id, |earlier, _| {
            earlier.reset();
            Ok(())
        })?;
    }
    context.change(|session| {
        session.inherit_dials(earlier.dials().clone());
        for comment in comments {
            session.add_comment(comment);
        }
        session.wake(micros());
    })
}

/// Returns the chat that this process last had in this folder. With several still open, that would be a
/// guess.
fn latest_of_process(context: &Context) -> Option<String> {
    let new = &context.session;
    let now = micros();
    let process = new.process()?;
    let is_earlier = |session: &Session| {
        session.process() == Some(process)
            && session.root() == new.root()
            && session.id() != new.id()
            && session.successor().is_none()
    };
    let earlier: Vec<Session> =
        context.store.sessions().map(|(session, _)| session).filter(is_earlier).collect();
    if earlier.iter().filter(|session| !session.has_ended(now)).count() > 1 {
        return None;
    }
    let latest = earlier.iter().max_by_key(|session| (!session.has_ended(now), session.active_at()))?;
    Some(latest.id().to_owned())
}

//! A session's start, its end, and the one that follows it.

use anyhow::Result;

use crate::context::Context;
use crate::harness::Harness;
use crate::ledger::Session;
use crate::model::{Event, EventKind, Predecessor};
use crate::platform::process::Process;
use crate::store::micros;
use crate::text::listed;

/// The harness's process, where it can be told.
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
    let Some(id) = id else { return start(context) };
    let earlier = context.store.session(&id)?;
    let mut comments = Vec::new();
    if earlier.harness().is_some() && id != context.session.id() {
        comments = context.store.update(&id, |earlier, _| {
            earlier.hand_over(context.session.id());
            Ok(earlier.drop_comments(&[]))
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

/// The chat that this process last had in this folder. With several still open, that would be a guess.
fn latest_of_process(context: &Context) -> Option<String> {
    let (new, now) = (&context.session, micros());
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

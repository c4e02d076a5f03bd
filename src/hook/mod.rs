//! What Mixer does with a harness's event.

mod after;
mod assess;
mod attribute;
mod audit;
mod before;
pub mod check;
mod comments;
mod exempt;
mod life;
mod prompt;
mod shown;
pub mod verify;

use std::time::Instant;

use anyhow::Result;

pub use prompt::answer_without_session;

use crate::commands::{self, keep};
use crate::context::Context;
use crate::engine::{failure, rules};
use crate::git::position;
use crate::harness::Harness;
use crate::journal::{Turns, sweep};
use crate::model::{Event, EventKind, Record, Reply, Verdict};
use crate::store::{Store, micros};

/// Answers an event. It cannot fail: an error denies a call that may write, and lets all else go on.
///
/// `nothing_at_stake` is called once every dial is known to be at its default.
pub fn handle(
    harness: &'static Harness,
    event: &Event,
    started: Instant,
    nothing_at_stake: &dyn Fn(),
) -> Reply {
    let mut context = match Store::locate() {
        Ok(store) => Context::of_event(store, harness, event, started),
        Err(error) => return unable(event, &error),
    };
    if life::join_late(&mut context, harness, event) {
        context = Context::of_event(context.store, harness, event, started);
    }
    if context.is_at_defaults() {
        nothing_at_stake();
    }
    life::note_process(&mut context, harness, event);
    let settled = after::settle(&mut context, event);
    life::start_unprompted_turn(&mut context, event);
    if matches!(event.kind, EventKind::TurnEnded { .. }) {
        // Without it, undo goes by the branch of the turn's last change.
        let _ = record_branch(&context);
    }
    if let Some(message) = comments::keep_going(&mut context, event) {
        return Reply { go_on: Some(message), ..settled };
    }
    let receipt = receipt(&mut context, event);
    let own = match respond(&mut context, event) {
        Ok(reply) => reply,
        Err(_) if context.is_at_defaults() => Reply::default(),
        Err(error) => unable(event, &error),
    };
    let reply = comments::deliver(&mut context, event, settled.then(receipt).then(own));
    // A subagent's context never reaches the agent that has to report to the person.
    if context.session.has_untold() && event.model_hears && !event.from_subagent && reply.answer.is_none() {
        let for_model = context.change(|session| session.take_untold()).unwrap_or_default();
        return Reply { for_model, ..Reply::default() }.then(reply);
    }
    reply
}

fn respond(context: &mut Context, event: &Event) -> Result<Reply> {
    match &event.kind {
        EventKind::Before(call) => return Ok(before::answer(context, event, call)),
        EventKind::Prompt(prompt) => return Ok(prompt::hear(context, event, prompt)),
        EventKind::SubagentStarted => {
            return Ok(Reply {
                for_model: rules::line(&context.dials, context.session.extra_lines()),
                ..Reply::default()
            });
        }
        EventKind::AllowedAlways { call } => context.change(|session| session.allow_always(call))?,
        EventKind::Planning(planning) => context.change(|session| session.set_planning(*planning))?,
        EventKind::Cleared { link } => {
            context.store.leave_link(link, &event.session)?;
            life::end(context)?
        }
        EventKind::SessionStarted => life::start(context)?,
        EventKind::SessionEnded => life::end(context)?,
        EventKind::TurnEnded { .. } if context.session.turn().is_running => {
            context.change(|session| session.end_turn(micros()))?
        }
        EventKind::Continued(predecessor) => life::take_over(context, predecessor)?,
        EventKind::After { .. } => before::release_presumed_failures(context, event, &[])?,
        EventKind::BatchEnded(_) | EventKind::TurnEnded { .. } => {}
    }
    Ok(Reply::default())
}

/// The agent may have made a branch for its work after it last changed a file.
fn record_branch(context: &Context) -> Result<()> {
    let top = context.workspace.top();
    let Some(number) = context.session.turn_in(top).filter(|_| context.session.turn().is_running) else {
        return Ok(());
    };
    let turns = Turns::of(context.store.timeline(top));
    match context.workspace.repo.as_ref().and_then(position::branch) {
        Some(branch) if turns.log(number)?.branch.as_ref().is_some_and(|known| *known != branch) => {
            turns.timeline.append(number, vec![Record::Branch(branch)], &context.store.lock()?)
        }
        _ => Ok(()),
    }
}

/// A turn's receipt comes when it ends. Where that shows nothing, it comes with the next prompt.
fn receipt(context: &mut Context, event: &Event) -> Reply {
    let is_time = match &event.kind {
        EventKind::TurnEnded { .. } => event.person_hears,
        EventKind::Prompt(prompt) => {
            context.session.starts_turn(event, prompt) || prompt::sends_comments(context, event, prompt)
        }
        _ => false,
    };
    if !is_time
        || !context.session.turn().owes_receipt
        || !context.change(|session| session.give_receipt()).unwrap_or(false)
    {
        return Reply::default();
    }
    // This only saves later work, so a failure changes nothing.
    let _ = keep::close_committed(context);
    let receipt = commands::receipt::receipt(context)
        .unwrap_or_else(|error| Some(failure(&format!("{error:#}")).notice));
    sweep::after_turn(&context.store);
    Reply { for_person: receipt, ..Reply::default() }
}

fn unable(event: &Event, error: &anyhow::Error) -> Reply {
    let finding = failure(&format!("{error:#}"));
    match &event.kind {
        EventKind::Before(call) if !call.action.only_looks() => {
            Reply { verdict: Verdict::Deny(finding), ..Reply::default() }
        }
        EventKind::Prompt(_) => Reply::to_person(finding.notice),
        _ => Reply::default(),
    }
}

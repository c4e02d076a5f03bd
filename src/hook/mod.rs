//! This module is what Mixer does with a harness's event. `handle` is the way in.

mod after;
mod attribute;
mod audit;
mod authorship;
mod before;
mod comments;
mod ending;
mod gaps;
mod held_diff;
mod ignored;
mod life;
mod opening;
mod prompt;

use std::time::Instant;

use anyhow::Result;

pub use gaps::unrecorded;
pub use prompt::answer_without_session;

use crate::context::Context;
use crate::engine::{failure, rules};
use crate::git;
use crate::harness::Harness;
use crate::model::{Event, EventKind, Reply, Verdict};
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
    let store = match Store::locate() {
        Ok(store) => store,
        Err(error) => return unable(event, &error),
    };
    git::remember_system_files_in(store.state_folder.join("git-system-config"));
    let mut context = Context::of_event(store, harness, event, started);
    if life::join_late(&mut context, harness, event) {
        context = Context::of_event(context.store, harness, event, started);
    }
    if context.is_at_defaults() {
        nothing_at_stake();
    }
    life::note_process(&mut context, harness, event);
    let settled = after::settle(&mut context, event);
    life::start_unprompted_turn(&mut context, event);
    if let Some(message) = comments::keep_going(&mut context, event) {
        return Reply { go_on: Some(message), ..settled };
    }
    let receipt = ending::close(&mut context, event);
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

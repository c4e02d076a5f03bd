//! What Mixer does with a harness's event.

mod after;
mod before;
pub mod check;
mod gather;
mod prompt;

use anyhow::Result;

pub use before::failure;
pub use prompt::answer_without_session;

use crate::context::Context;
use crate::engine::{ledger, rules};
use crate::harness::Harness;
use crate::model::{Event, EventKind, Predecessor, Reply, Verdict};
use crate::store::Store;

/// Answers an event. It cannot fail: an error denies a call that may write, and lets all else go on.
///
/// `nothing_at_stake` is called once every dial is known to be at its default.
pub fn handle(harness: &'static Harness, event: &Event, nothing_at_stake: &dyn Fn()) -> Reply {
    let mut context = match Store::locate() {
        Ok(store) => Context::of_event(store, harness, event),
        Err(error) => return unable(event, &error),
    };
    if context.is_at_defaults() {
        nothing_at_stake();
    }
    let mut reply = Reply::default();
    if let Err(error) = after::settle(&mut context, event, &mut reply) {
        reply.for_person = Some(after::unaudited(&context, &error));
    }
    let result = match &event.kind {
        EventKind::Before(call) => {
            reply.verdict = before::judge(&mut context, event, call, &mut reply.for_person);
            Ok(())
        }
        EventKind::Prompt(prompt) => prompt::hear(&mut context, event, prompt, &mut reply),
        EventKind::SubagentStarted => {
            reply.for_model = rules::line(&context.dials);
            Ok(())
        }
        EventKind::Planning(planning) => context.change(|session| session.turn.planning = *planning),
        EventKind::Cleared { link } => context.store.leave_link(link, &event.session),
        EventKind::Continued(predecessor) => take_over(&mut context, predecessor),
        EventKind::After { .. } | EventKind::BatchEnded(_) | EventKind::TurnEnded { .. } => Ok(()),
    };
    if let Err(error) = result {
        reply.for_person = unable(event, &error).for_person.filter(|_| !context.is_at_defaults());
    }
    // A subagent's context never reaches the agent that has to report to the person.
    if context.session.untold.is_some() && event.model_hears && !event.from_subagent && reply.answer.is_none()
    {
        let untold = context.change(|session| session.untold.take()).unwrap_or_default();
        reply.for_model = [reply.for_model.take(), untold]
            .into_iter()
            .flatten()
            .reduce(|first, second| format!("{first}\n{second}"));
    }
    reply
}

fn unable(event: &Event, error: &anyhow::Error) -> Reply {
    match &event.kind {
        EventKind::Before(call) if !call.action.only_looks() => {
            Reply { verdict: Verdict::Deny(failure(&format!("{error:#}"))), ..Reply::default() }
        }
        EventKind::Prompt(_) => {
            Reply { for_person: Some(failure(&format!("{error:#}")).reason), ..Reply::default() }
        }
        _ => Reply::default(),
    }
}

/// Session dials survive a `/clear`. The budget and the approvals start afresh.
fn take_over(context: &mut Context, predecessor: &Predecessor) -> Result<()> {
    // One that has had a turn is being resumed, and comes back as it was left.
    if context.session.turn.number > 0 {
        return Ok(());
    }
    let id = match predecessor {
        Predecessor::Session(id) => Some(id.clone()),
        Predecessor::Link(link) => context.store.take_link(link),
    };
    let Some(id) = id else { return Ok(()) };
    let dials = context.store.session(&id)?.dials;
    context.change(|session| session.dials = std::mem::take(&mut session.dials).over(dials))
}

//! This module hands the comments that were sent to the first event that can carry them to the model.

use crate::commands::comments;
use crate::context::Context;
use crate::model::{Event, EventKind, Reply};

/// Adds the waiting comments to a reply. They are taken under the lock, so only one of several parallel hooks
/// has them.
pub fn deliver(context: &mut Context, event: &Event, reply: Reply) -> Reply {
    let is_of_the_turn = matches!(
        event.kind,
        EventKind::Prompt(_) | EventKind::Before(_) | EventKind::After { .. } | EventKind::BatchEnded(_)
    );
    // Context that comes with a refusal or a command's answer may never reach the model.
    let is_heard = event.model_hears && reply.answer.is_none() && reply.verdict.finding().is_none();
    if !context.session.has_sent_comments() || event.from_subagent || !(is_of_the_turn && is_heard) {
        return reply;
    }
    let sent = context.change(|session| session.take_sent_comments()).unwrap_or_default();
    Reply { for_model: comments::message(context, &sent), ..Reply::default() }.then(reply)
}

/// Returns the message that keeps a turn from ending, if comments wait and the harness allows that.
pub fn keep_going(context: &mut Context, event: &Event) -> Option<String> {
    if matches!(event.kind, EventKind::Prompt(_)) { None } else { as_message(context, event) }
}

/// Returns the comments that wait, for a harness to send to the model as a message of their own.
pub fn as_message(context: &mut Context, event: &Event) -> Option<String> {
    if !event.may_go_on || !context.session.has_sent_comments() {
        return None;
    }
    let sent = context.change(|session| session.take_sent_comments()).ok()?;
    let message = comments::message(context, &sent)?;
    // Without this the message still arrives, though a harness that repeats it as a prompt starts a new turn.
    let _ = context.change(|session| session.go_on_with(&message));
    Some(message)
}

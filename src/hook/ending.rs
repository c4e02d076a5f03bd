//! When a turn ends, this module writes down the harm that it did and gives the person a receipt.

use anyhow::Result;

use super::prompt;
use crate::commands::{harm, keep, receipt};
use crate::context::Context;
use crate::engine::failure;
use crate::git::position;
use crate::journal::{Turns, sweep};
use crate::model::{Event, EventKind, Record, Reply};

/// Where the end of a turn shows nothing, or is never reported, the receipt comes with the next prompt.
pub fn close(context: &mut Context, event: &Event) -> Reply {
    let (has_ended, is_heard) = match &event.kind {
        EventKind::TurnEnded { .. } => (true, event.person_hears),
        EventKind::Prompt(prompt) => {
            let starts_turn =
                context.session.starts_turn(event, prompt) || prompt::sends_comments(context, event, prompt);
            (starts_turn || prompt.command.is_some(), starts_turn)
        }
        EventKind::Before(_) => (context.session.starts_turn_by_id(event), false),
        EventKind::SessionEnded | EventKind::Cleared { .. } => (true, false),
        _ => (false, false),
    };
    if !has_ended {
        return Reply::default();
    }
    let unweighed = harm::write_down(context).err();
    let warning =
        unweighed.map(|error| format!("Agent Mixer: this turn's alerts were not recorded: {error:#}."));
    if matches!(event.kind, EventKind::TurnEnded { .. }) {
        // Without it, undo goes by the branch of the turn's last change.
        let _ = record_branch(context);
    }
    let for_person = if is_heard { give_receipt(context) } else { None };
    Reply { for_person, ..Reply::default() }.then(Reply { for_person: warning, ..Reply::default() })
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

fn give_receipt(context: &mut Context) -> Option<String> {
    if !context.session.turn().owes_receipt {
        return None;
    }
    let gaps =
        context.change(|session| session.give_receipt().then(|| session.take_untold_gaps())).ok()??;
    // This only saves later work, so a failure changes nothing.
    let _ = keep::close_committed(context);
    let receipt =
        receipt::receipt(context, &gaps).unwrap_or_else(|error| Some(failure(&format!("{error:#}")).notice));
    sweep::after_turn(&context.store);
    receipt
}

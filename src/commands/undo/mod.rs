//! These are the `undo` and `redo` commands. `choose` selects, `prepare` plans, the journal acts, and
//! `report` words it.

mod choose;
mod prepare;
mod pressed;
mod report;

use std::collections::BTreeSet;

use anyhow::{Result, bail};

pub use choose::{latest_undo, strayed_turns};
pub use pressed::Press;

use super::harm;
use super::history::History;
use super::record::record;
use super::select::{self, Selection};
use crate::context::Caller;
use crate::dials::grammar::UndoOptions;
use crate::dials::selector::{Selector, Which};
use crate::git::position;
use crate::journal::undo::{self, Undone};
use crate::model::{Author, Turn};
use crate::store::{Lock, now};
use crate::text::{list, masked};
use choose::Choice;
use prepare::Reversal;

pub fn undo(caller: &Caller, selector: &Selector, options: UndoOptions) -> Result<String> {
    if caller.session_id().is_some() && !options.dry_run {
        // A turn that was cut off and only moved something in git has no number yet, and would be passed
        // over. If this cannot be written, nor can the undo.
        let _ = harm::write_down(&mut caller.context());
    }
    let (mut history, selector) = select::open(caller, selector)?;
    let _lock = begin(&mut history, options)?;
    let choice = match selector.turns {
        Which::Unnamed if selector.paths.is_empty() => choose::strays(&history, options)?,
        _ => choose::selected(&history, &selector, options)?,
    };
    finish(caller, &history, choice, options)
}

pub fn redo(caller: &Caller, options: UndoOptions) -> Result<String> {
    let mut history = History::of_session(caller)?;
    let _lock = begin(&mut history, options)?;
    let choice = choose::redo(&history, options)?;
    finish(caller, &history, choice, options)
}

fn begin(history: &mut History, options: UndoOptions) -> Result<Option<Lock>> {
    history.texts = history.context.texts().without_limit().on_trial(options.dry_run);
    if options.dry_run || !history.timeline().exists() {
        return Ok(None);
    }
    let lock = history.timeline().lock_for_undo()?;
    undo::recover(history.undo_context())?;
    history.read_again();
    Ok(Some(lock))
}

fn finish(caller: &Caller, history: &History, choice: Choice, options: UndoOptions) -> Result<String> {
    let Reversal { selection, plan, doubtful, in_the_way } = match choice {
        Choice::Ready(reversal) => *reversal,
        Choice::Nothing(why) => return Ok(format!("Agent Mixer: {why}")),
    };
    let turn = own_turn(caller, history, &selection);
    let is_redo = turn.by == Author::Redo;
    let undone = match options.dry_run {
        true => Undone::foreseen(plan),
        false => {
            let branch = history.context.workspace.repo.as_ref().and_then(position::branch);
            undo::carry_out(history.undo_context(), plan, turn, branch)?
        }
    };
    let outcome = report::Outcome { selection, undone, doubtful, in_the_way, is_redo, options };
    let (headline, text) = report::of(history, &outcome)?;
    let names = outcome.changed_names(history);
    if !options.dry_run {
        record(
            caller,
            if is_redo { "redo" } else { "undo" },
            &list(&names, 380),
            &format!("Agent Mixer: {headline}"),
        );
        tell_the_model(history, &outcome, &names);
    }
    if outcome.undone.unmarked.is_some() || outcome.undone.skipped.values().any(undo::Skip::is_failure) {
        bail!("{text}");
    }
    Ok(format!("Agent Mixer: {text}"))
}

/// Returns the undo as a turn of the timeline.
fn own_turn(caller: &Caller, history: &History, selection: &Selection) -> Turn {
    let is_redo = selection.turns.iter().all(|(turn, _)| turn.by == Author::Undo);
    let span = selection.span.as_deref().unwrap_or_default();
    let words = match is_redo {
        true => format!("redo, taking back turn {span}"),
        false => format!("undo turn {span} {}", selection.names.join(" ")),
    };
    let context = &history.context;
    Turn {
        by: if is_redo { Author::Redo } else { Author::Undo },
        session: caller.session_id().map(str::to_owned),
        harness: context.session.harness().unwrap_or(context.host().name).to_owned(),
        prompt: masked(&words),
        at: now() / 1000,
        head: context.workspace.repo.as_ref().and_then(position::head),
        ..Turn::default()
    }
}

/// The target session hears of it, and so does each one that still carries on the work that went back.
fn tell_the_model(history: &History, outcome: &report::Outcome, names: &[String]) {
    if names.is_empty() {
        return;
    }
    let store = &history.context.store;
    let target = history.context.session.id();
    let owners = outcome.selection.turns.iter().filter_map(|(turn, _)| turn.session.as_deref());
    let sessions: BTreeSet<String> = owners.chain([target]).map(|id| history.heir_of(id).id).collect();
    let deed = if outcome.is_redo { "brought back" } else { "undid" };
    for id in sessions.iter().filter(|id| store.has_session(id)) {
        let is_own =
            |turn: &Turn| turn.session.as_deref().is_some_and(|owner| history.heir_of(owner).id == *id);
        let whose =
            if outcome.selection.turns.iter().any(|(turn, _)| is_own(turn)) { "your" } else { "earlier" };
        let message = format!(
            "Agent Mixer: the person {deed} {whose} changes to {}. Read them again before you build on them.",
            list(names, 600)
        );
        // The files have gone back, and the answer has to say so even if this cannot be written.
        let _ = store.update(id, |session, _| {
            session.tell_later(message);
            Ok(())
        });
    }
}

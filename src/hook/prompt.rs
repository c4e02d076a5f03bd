//! A prompt: either a command for Mixer, or perhaps the start of a turn.

use anyhow::{Result, anyhow};

use super::{ledger, rules};
use crate::audit::watches;
use crate::commands::execute;
use crate::context::Context;
use crate::context::{Seat, Target};
use crate::dials::grammar::Command;
use crate::model::{Event, Host, Prompt, Reply};
use crate::store::{Store, now};
use crate::text::list;

pub fn hear(context: &mut Context, event: &Event, prompt: &Prompt, reply: &mut Reply) -> Result<()> {
    if let Some(words) = prompt.command.as_ref().filter(|_| ledger::is_typed(&context.session, event, prompt))
    {
        obey(context, event, words, reply);
        return Ok(());
    }
    reply.for_model = rules::line(&context.dials);
    let store = context.store.clone();
    context.update(|session, lock| {
        let turn = session.turn.number;
        ledger::hear_prompt(session, event, prompt, now());
        // What is first seen after a turn has ended may be the person's own work.
        if session.turn.number == turn { Ok(()) } else { watches::abandon(&store, lock, &session.id, None) }
    })?;
    context.fault.as_ref().map_or(Ok(()), |fault| Err(anyhow!("{fault:#}")))
}

/// Runs a command in place of the prompt. Only `approve` goes on to the model, in the same turn.
fn obey(context: &mut Context, event: &Event, words: &str, reply: &mut Reply) {
    let spelling = context.host().spelling;
    let command = Command::from_line(words);
    let delivery = event.turn.clone().or_else(|| event.stamp.clone());
    let approves = matches!(command, Ok(Command::Approve { .. }));
    if approves
        && delivery.is_some()
        && delivery == context.session.approvals.given_by
        && context.session.approvals.held.is_empty()
    {
        return;
    }
    let held: Vec<String> =
        context.session.approvals.held.iter().filter(|_| approves).map(|held| held.target.clone()).collect();
    // A damaged session cannot be updated, but `reset` still has to reach it.
    let _ = context.update(|session, _| {
        session.hears_prompts = true;
        if !held.is_empty() {
            ledger::follow_turn_id(session, event);
            session.approvals.given_by = delivery;
        }
        Ok(())
    });
    let seat = Seat {
        store: context.store.clone(),
        target: Target::Session(event.session.clone()),
        folder: context.workspace.project.clone(),
        spelling,
    };
    match run(&seat, command) {
        Ok(text) if !held.is_empty() => {
            reply.for_model = Some(format!(
                "Agent Mixer: the person approved {}. Retry the held call now, and carry on.",
                list(&held, 200)
            ));
            reply.for_person = Some(text);
        }
        Ok(text) | Err(text) => reply.answer = Some(text),
    }
}

/// Answers a command from a chat that the harness could not name. A guess might turn another chat's dials.
pub fn answer_without_session(host: Host, event: &Event, words: &str) -> String {
    let spelling = host.spelling;
    let command = Command::from_line(words);
    if !matches!(command, Ok(Command::SaveOne(_) | Command::ShowPresets | Command::Help) | Err(_)) {
        return format!(
            "Agent Mixer: it is not known which chat this is, so nothing changed. \
             `{spelling} save DIAL VALUE` sets a default for every chat, as in `{spelling} save edits plan`."
        );
    }
    match Store::locate() {
        Ok(store) => {
            let seat = Seat { store, target: Target::Defaults, folder: event.cwd.clone(), spelling };
            run(&seat, command).unwrap_or_else(|complaint| complaint)
        }
        Err(error) => format!("Agent Mixer: {error:#}"),
    }
}

/// What to show the person, whether the command worked or not.
fn run(seat: &Seat, command: Result<Command, String>) -> Result<String, String> {
    let spelling = seat.spelling;
    let command = command.map_err(|mistake| {
        format!("Agent Mixer: {mistake} Nothing changed. `{spelling} help` lists the commands.")
    })?;
    execute(seat, &command).map_err(|error| format!("Agent Mixer: {error:#}"))
}

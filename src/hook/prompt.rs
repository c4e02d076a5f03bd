//! A prompt is either a command for Mixer or may start a turn. This module handles both.

use crate::commands::{self, Shown};
use crate::context::{Caller, Context, Target};
use crate::dials::grammar::Command;
use crate::engine::{failure, rules, syntax};
use crate::ledger::Held;
use crate::model::{Event, Host, Prompt, Reply};
use crate::store::{Store, micros};
use crate::text::{counted, list, printable};

pub fn hear(context: &mut Context, event: &Event, prompt: &Prompt) -> Reply {
    if let Some(words) = prompt.command.as_ref().filter(|_| sends_comments(context, event, prompt)) {
        return send(context, event, words);
    }
    if let Some(words) = &prompt.command
        && context.session.is_typed(event, prompt)
    {
        return obey(context, event, words);
    }
    let mut mistakes = context.dials.mistakes.clone();
    mistakes.extend(context.dials.contracts.iter().flat_map(syntax::bad_expressions));
    let heard = context.change(|session| {
        session.hear_prompt(event, prompt, micros());
        !event.from_subagent && session.tell_mistakes(&mistakes)
    });
    let for_person = match heard.as_ref().err().or(context.fault.as_ref()) {
        Some(error) if !context.is_at_defaults() => Some(failure(&format!("{error:#}")).notice),
        _ => heard.unwrap_or(true).then(|| about_mistakes(&mistakes)).flatten(),
    };
    Reply {
        for_model: rules::line(&context.dials, context.session.extra_lines()),
        for_person,
        ..Reply::default()
    }
}

/// A setting that does not apply leaves a dial weaker than the person believes.
fn about_mistakes(mistakes: &[String]) -> Option<String> {
    let (first, others) = mistakes.split_first()?;
    let more = match others.len() {
        0 => String::new(),
        count => format!(" `agent-mixer doctor` names {}.", counted(count as u64, "more mistake")),
    };
    Some(format!("Agent Mixer: {}{more}", printable(first)))
}

/// Returns whether this is a `send` that has something to hand over, and can take it to the model.
pub fn sends_comments(context: &Context, event: &Event, prompt: &Prompt) -> bool {
    !context.session.comments().is_empty()
        && (event.model_hears || event.may_go_on)
        && context.session.is_typed(event, prompt)
        && prompt.command.as_deref().is_some_and(|words| Command::from_line(words) == Ok(Command::Send))
}

/// Starts a turn, whose first event this is. The comments then go with its reply.
fn send(context: &mut Context, event: &Event, words: &str) -> Reply {
    let texts: Vec<&str> = context.session.comments().iter().map(|comment| comment.text.as_str()).collect();
    let prompt = Prompt { text: texts.join(" "), from_person: true, command: None };
    let sent = context.change(|session| {
        session.hear_command(event, words, micros());
        session.hear_prompt(event, &prompt, micros());
        session.send_comments()
    });
    match sent {
        Ok(count) => Reply {
            go_on: super::comments::as_message(context, event),
            for_model: rules::line(&context.dials, context.session.extra_lines()),
            for_person: Some(format!("Agent Mixer: sent {}.", counted(count as u64, "comment"))),
            ..Reply::default()
        },
        Err(error) => Reply { answer: Some(format!("Agent Mixer: {error:#}")), ..Reply::default() },
    }
}

/// Runs a command in place of the prompt. Only `approve` goes on to the model, in the same turn.
fn obey(context: &mut Context, event: &Event, words: &str) -> Reply {
    let command = Command::from_line(words);
    let goes_on = matches!(command, Ok(Command::Approve { .. } | Command::Send));
    let is_approved = |request: &&Held| matches!(&command, Ok(Command::Approve { numbers, .. }) if numbers.is_empty() || numbers.contains(&request.id));
    let held: Vec<String> =
        context.held().into_iter().filter(is_approved).map(|request| request.target.clone()).collect();
    let heard = context.change(|session| {
        if !held.is_empty() {
            session.follow_turn_id(event);
        }
        session.hear_command(event, words, micros())
    });
    // A damaged session cannot be updated, but `reset` still has to reach it.
    if heard.is_ok_and(|is_new| !is_new)
        && held.is_empty()
        && command.as_ref().is_ok_and(Command::must_not_repeat)
    {
        let answer = (!goes_on).then(|| Reply::ALREADY_ANSWERED.to_owned());
        return Reply { answer, ..Reply::default() };
    }
    let caller = Caller {
        store: context.store.clone(),
        target: Target::Session(event.session.clone()),
        folder: context.workspace.root.clone(),
        spelling: context.host().spelling,
        started: context.started,
    };
    match run(&caller, command) {
        Ok(reply) if !held.is_empty() => {
            let retry = format!(
                "Agent Mixer: the person approved {}. That replaces any earlier refusal of it. Retry the held call now, and carry on.",
                list(&held, 200)
            );
            Reply { for_model: Some(retry), for_person: reply.answer, ..Reply::default() }
        }
        Ok(reply) => reply,
        Err(complaint) => Reply { answer: Some(complaint), ..Reply::default() },
    }
}

/// Answers a command from a chat that the harness could not name. A guess might turn another chat's dials.
pub fn answer_without_session(host: Host, event: &Event, words: &str) -> String {
    let spelling = host.spelling;
    let command = Command::from_line(words);
    if !matches!(command, Ok(Command::SaveOne(_) | Command::ShowPresets | Command::Help(_)) | Err(_)) {
        return format!(
            "Agent Mixer: it is not known which chat this is, so nothing changed. \
             `{spelling} save DIAL VALUE` sets a default for every chat, as in `{spelling} save edits plan`."
        );
    }
    match Store::locate() {
        Ok(store) => {
            let caller = Caller {
                store,
                target: Target::Defaults,
                folder: event.cwd.clone(),
                spelling,
                started: None,
            };
            run(&caller, command).map_or_else(|complaint| complaint, |reply| reply.answer.unwrap_or_default())
        }
        Err(error) => format!("Agent Mixer: {error:#}"),
    }
}

/// Returns the answer to a command, or else what was wrong.
fn run(caller: &Caller, command: Result<Command, String>) -> Result<Reply, String> {
    let spelling = caller.spelling;
    let command = command.map_err(|mistake| {
        format!("Agent Mixer: {mistake} Nothing changed. `{spelling} help` lists the commands.")
    })?;
    let outcome = commands::carry_out(caller, &command).map_err(|error| format!("Agent Mixer: {error:#}"))?;
    Ok(match outcome {
        Shown::Listing(shown) => {
            Reply { listing: shown.for_screen(), answer: Some(shown.summary), ..Reply::default() }
        }
        other => Reply { answer: Some(other.to_string()), ..Reply::default() },
    })
}

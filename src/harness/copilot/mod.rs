//! GitHub Copilot CLI. A payload comes in its own spelling, or in Claude Code's if it runs those hooks.

mod tools;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Conversation, Fields, Harness, hook_entries, markdown};
use crate::dials::grammar;
use crate::model::{Control, Event, EventKind, Gist, Host, Outcome, Predecessor, Prompt, Reply, Verdict};
use crate::platform;

pub static HARNESS: Harness = Harness {
    host: Host {
        name: "copilot",
        spelling: "/mixer",
        can_ask: true,
        reports_refusals: false,
        reports_background: true,
        can_go_on: true,
    },
    title: "Copilot CLI",
    session_variable: "COPILOT_AGENT_SESSION_ID",
    programs: "copilot",
    variables: "COPILOT_PROJECT_DIR",
    loses_environment: |_| None,
    credentials: ".copilot/config.json",
    read,
    write,
    config_folder,
    own_files,
    volatile: |_| Vec::new(),
    controls,
};

/// The events that `read` acts on.
pub const EVENTS: [&str; 7] = [
    "preToolUse",
    "postToolUse",
    "postToolUseFailure",
    "userPromptSubmitted",
    "agentStop",
    "sessionStart",
    "sessionEnd",
];
pub const HOOKS_FILE: &str = "hooks/agent-mixer.json";
/// Without it the screen rejects `/mixer`.
pub const SKILL_FILE: &str = "skills/mixer/SKILL.md";

fn config_folder() -> Option<PathBuf> {
    super::folder_from("COPILOT_HOME", ".copilot")
}

/// The event by Claude Code's name. In Copilot's own spelling only its fields tell.
fn event_name(payload: &Fields) -> Option<String> {
    const SIGNS: [(&str, &str); 9] = [
        ("toolResult", "PostToolUse"),
        ("error", "PostToolUseFailure"),
        ("hookName", "PermissionRequest"),
        ("toolName", "PreToolUse"),
        ("prompt", "UserPromptSubmit"),
        ("agentName", "SubagentStart"),
        ("stopReason", "Stop"),
        ("reason", "SessionEnd"),
        ("source", "SessionStart"),
    ];
    let by_sign =
        || SIGNS.iter().find(|(key, _)| payload.raw(key).is_some()).map(|(_, name)| name.to_string());
    payload.word("hook_event_name").or_else(by_sign)
}

fn read(payload: &Fields) -> Result<Option<Event>, String> {
    let either = |own: &str, borrowed: &str| payload.word(own).or_else(|| payload.word(borrowed));
    let session = either("sessionId", "session_id");
    let parent = either("parentAgentId", "parent_agent_id");
    let cwd = super::working_folder(payload);
    let after = |outcome| EventKind::After { call: tools::call_id(payload), outcome };
    let kind = match event_name(payload).as_deref() {
        Some("PreToolUse") => EventKind::Before(tools::call(payload, &cwd)?),
        Some("PostToolUse") => after(tools::outcome(payload)),
        Some("PostToolUseFailure") => after(Outcome::Unclear),
        Some("UserPromptSubmit") => {
            let text = payload.text("prompt").unwrap_or_default();
            let command = grammar::slash_command(&text).or_else(|| skill_words(&text)).map(str::to_owned);
            EventKind::Prompt(Prompt { text, command, from_person: parent.is_none() })
        }
        Some("Stop") if parent.is_none() => EventKind::TurnEnded { refused: false },
        Some("SessionStart") if parent.is_none() => match payload.text("source").as_deref() {
            Some("new") => EventKind::Continued(Predecessor::SameProcess),
            _ => EventKind::SessionStarted,
        },
        Some("SessionEnd") if parent.is_none() => EventKind::SessionEnded,
        None if session.is_none() => return Err("`sessionId` is missing or is not a string".to_owned()),
        _ => return Ok(None),
    };
    let stamp = time_of_day(payload);
    Ok(Some(Event {
        project: if parent.is_none() { platform::path_variable("COPILOT_PROJECT_DIR") } else { None },
        // So that a second install's delivery of a prompt starts no second turn.
        turn: if matches!(kind, EventKind::Prompt(_)) { stamp.clone() } else { None },
        stamp,
        from_subagent: parent.is_some(),
        process: platform::variable("COPILOT_LOADER_PID").and_then(|id| id.parse().ok()),
        parent,
        may_go_on: matches!(kind, EventKind::TurnEnded { .. }),
        model_hears: matches!(kind, EventKind::Prompt(_) | EventKind::After { .. }),
        ..Event::new(session.unwrap_or_default(), cwd, kind)
    }))
}

/// What the two spellings of a timestamp have in common: one counts milliseconds, the other is ISO 8601.
fn time_of_day(payload: &Fields) -> Option<String> {
    if let Some(text) = payload.word("timestamp") {
        return Some(text.rsplit('T').next()?.trim_end_matches('Z').to_owned());
    }
    let millis: u64 = payload.raw("timestamp")?.parse().ok()?;
    let seconds = millis / 1000;
    Some(format!(
        "{:02}:{:02}:{:02}.{:03}",
        seconds / 3600 % 24,
        seconds / 60 % 60,
        seconds % 60,
        millis % 1000
    ))
}

/// The words of a `/mixer` that the screen has expanded into the skill, or into Claude Code's command file.
fn skill_words(prompt: &str) -> Option<&str> {
    let body = prompt.strip_prefix("The user explicitly invoked the \"/mixer\" skill.")?;
    let body = body.trim_end().strip_suffix("</skill-context>")?;
    if let Some((_, words)) = body.split_once("\nARGUMENTS:") {
        return Some(words.trim());
    }
    let quoted = body.split_once("`/mixer ").and_then(|(_, rest)| rest.split_once("`.\n"));
    Some(quoted.map_or("", |(words, _)| words.trim()))
}

/// A message for the person is a line of its own, before the reply.
fn write(_: &str, reply: &Reply) -> Value {
    let mut output = json!({});
    // A later hook's answer would take the place of the first.
    if let Some(answer) = reply.whole_answer().filter(|answer| answer != Reply::ALREADY_ANSWERED) {
        output = json!({"handled": true, "responseContent": markdown::fenced(&answer)});
    }
    if let Some(message) = &reply.go_on {
        output = json!({"decision": "block", "reason": message});
    }
    if let Some(finding) = reply.verdict.finding() {
        output["permissionDecision"] = reply.verdict.word().into();
        output["permissionDecisionReason"] = finding.reason.as_str().into();
    }
    if let Some(context) = &reply.for_model {
        output["additionalContext"] = context.as_str().into();
    }
    // The screen cuts a denial's reason off at the end of one line.
    let denial = match &reply.verdict {
        Verdict::Deny(finding) => Some(&finding.notice),
        _ => None,
    };
    let mut lines = Vec::new();
    if output == json!({}) || takes_several_lines() {
        for notice in reply.for_person.iter().chain(denial) {
            lines.push(json!({"type": "progress", "message": markdown::shielded(notice)}));
        }
    }
    lines.push(output);
    Value::Array(lines)
}

/// An older version could take two lines for nonsense, and run the call.
fn takes_several_lines() -> bool {
    let version = platform::variable("COPILOT_CLI_BINARY_VERSION").unwrap_or_default();
    let numbers: Vec<u32> = version.split(['.', '-']).map_while(|number| number.parse().ok()).collect();
    numbers >= vec![1, 0, 55]
}

fn own_files(conversation: Conversation) -> Vec<String> {
    let is_plain = conversation.id.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-');
    match config_folder() {
        Some(config) if is_plain && !conversation.id.is_empty() => {
            vec![format!("{}/session-state/{}", config.display(), conversation.id)]
        }
        _ => Vec::new(),
    }
}

/// The files in which `disableAllHooks` counts, besides Claude Code's.
pub fn settings_files(root: &Path) -> Vec<PathBuf> {
    let user = config_folder().map(|folder| folder.join("settings.json"));
    let project =
        ["settings.json", "settings.local.json"].map(|name| root.join(".github/copilot").join(name));
    user.into_iter().chain(project).collect()
}

fn controls(root: &Path) -> Vec<Control> {
    let files = [(HOOKS_FILE, Gist::Whole), (SKILL_FILE, Gist::Whole)];
    let mut controls = super::controls_in(config_folder(), root.join(".github"), &files);
    let settings =
        settings_files(root).into_iter().chain(config_folder().map(|folder| folder.join("config.json")));
    controls.extend(settings.map(|path| Control { path, gist: Gist::Part(gist) }));
    controls
}

fn gist(text: &str) -> Option<String> {
    let settings = hook_entries::parse(text)?;
    Some(format!("{} {}", settings["disableAllHooks"] == true, settings["disabledHooks"]))
}

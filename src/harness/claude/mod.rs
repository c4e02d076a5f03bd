//! Claude Code.

pub(super) mod tools;

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

use super::{Conversation, Fields, Harness, hook_entries};
use crate::dials::grammar;
use crate::model::{Call, Control, Event, EventKind, Gist, Host, Outcome, Predecessor, Prompt, Reply};
use crate::platform::{self, files};
use crate::text::{decode, split_bom};

pub static HARNESS: Harness = Harness {
    host: Host {
        name: "claude",
        spelling: "/mixer",
        can_ask: true,
        reports_refusals: true,
        reports_background: true,
        can_go_on: true,
    },
    title: "Claude Code",
    session_variable: "CLAUDE_CODE_SESSION_ID",
    programs: "claude",
    variables: "CLAUDE_PROJECT_DIR",
    credentials: ".claude/.credentials.json",
    loses_environment: |_| None,
    read,
    write,
    config_folder,
    own_files,
    volatile,
    controls,
};

/// The events that `read` acts on. Those that old versions know come first.
pub const EVENTS: [&str; 11] = [
    "PreToolUse",
    "PostToolUse",
    "UserPromptSubmit",
    "SessionStart",
    "SessionEnd",
    "Stop",
    "PostToolUseFailure",
    "SubagentStart",
    "PostToolBatch",
    "UserPromptExpansion",
    "Interrupt",
];

fn config_folder() -> Option<PathBuf> {
    super::folder_from("CLAUDE_CONFIG_DIR", ".claude")
}

fn read(payload: &Fields) -> Result<Option<Event>, String> {
    let name = payload.required("hook_event_name")?;
    let said = |key: &str, value: &str| payload.text(key).as_deref() == Some(value);
    let after = |outcome| EventKind::After { call: call_id(payload), outcome };
    let kind = match name.as_str() {
        "PreToolUse" => {
            let tool = payload.required("tool_name")?;
            let action = tools::action(&tool, &payload.object("tool_input"))?;
            EventKind::Before(Call::new(call_id(payload), tool, action))
        }
        "PostToolUse" if goes_on(payload) => after(Outcome::StillRunning),
        "PostToolUse" => after(Outcome::Succeeded),
        "PostToolUseFailure" => after(Outcome::Unclear),
        "PostToolBatch" => EventKind::BatchEnded(payload.objects("tool_calls").iter().map(ending).collect()),
        "UserPromptSubmit" => EventKind::Prompt(prompt(payload)),
        "UserPromptExpansion" if said("command_name", "mixer") => {
            let command = Some(payload.text("command_args").unwrap_or_default());
            EventKind::Prompt(Prompt { command, ..prompt(payload) })
        }
        "SubagentStart" => EventKind::SubagentStarted,
        "Stop" | "Interrupt" => EventKind::TurnEnded { refused: said("reason", "permission_denied") },
        "SessionEnd" if said("reason", "clear") => EventKind::Cleared { link: process_link() },
        "SessionEnd" => EventKind::SessionEnded,
        "SessionStart" if said("source", "clear") => EventKind::Continued(Predecessor::Link(process_link())),
        "SessionStart" if !said("source", "compact") => EventKind::SessionStarted,
        _ => return Ok(None),
    };
    Ok(Some(Event {
        project: platform::path_variable("CLAUDE_PROJECT_DIR").map(platform::paths::with_drive),
        transcript: payload.path("transcript_path"),
        turn: payload.word("prompt_id"),
        from_subagent: payload.word("agent_id").is_some(),
        process: platform::variable("CLAUDE_PID").and_then(|id| id.parse().ok()),
        model_hears: !matches!(
            kind,
            EventKind::TurnEnded { .. }
                | EventKind::Cleared { .. }
                | EventKind::SessionStarted
                | EventKind::SessionEnded
        ),
        may_go_on: name == "Stop",
        person_hears: name != "Interrupt",
        ran_for: payload.raw("duration_ms").and_then(|count| count.parse().ok()).map(Duration::from_millis),
        ..Event::new(payload.text("session_id").unwrap_or_default(), super::working_folder(payload), kind)
    }))
}

/// Only the words of its result tell a call that was refused from one that ran.
fn ending(call: &Fields) -> (String, Outcome) {
    const REFUSALS: [&str; 4] = ["doesn't want to", "has been denied", "requested permissions", "PreToolUse"];
    let result = call.raw("tool_response").map(|raw| raw.chars().take(1000).collect::<String>());
    let has_run = result.is_some_and(|result| !REFUSALS.iter().any(|words| result.contains(words)));
    (call_id(call), if has_run { Outcome::Unclear } else { Outcome::NeverRan })
}

fn call_id(call: &Fields) -> String {
    call.text("tool_use_id").unwrap_or_default()
}

fn goes_on(payload: &Fields) -> bool {
    payload.text("tool_name").as_deref() == Some("Monitor")
        || payload.object("tool_response").raw("backgroundTaskId").is_some()
}

/// Both halves of a `/clear` come from one Claude Code process.
fn process_link() -> String {
    let process = platform::variable("CLAUDE_PID").or_else(|| Some(platform::parent_process()?.to_string()));
    format!("claude {}", process.unwrap_or_default())
}

fn prompt(payload: &Fields) -> Prompt {
    let text = payload.text("prompt").unwrap_or_default();
    let relayed =
        ["<task-notification", "<agent-message"].iter().any(|tag| text.trim_start().starts_with(tag));
    let typed = payload.word("source").is_none_or(|source| source == "user" || source == "sdk");
    Prompt { command: grammar::slash_command(&text).map(str::to_owned), from_person: typed && !relayed, text }
}

fn write(event: &str, reply: &Reply) -> Value {
    let mut output = super::write_hook_specific(event, reply);
    if reply.answer.is_some() {
        output["hookSpecificOutput"] = json!({"hookEventName": event, "suppressOriginalPrompt": true});
    }
    output
}

fn own_files(Conversation { id, transcript, root }: Conversation) -> Vec<String> {
    let config = config_folder().unwrap_or_default();
    let mut globs = vec![format!("{}/plans/*.md", config.display())];
    if let Some(folder) = transcript.and_then(Path::parent) {
        globs.push(format!("{}/memory", folder.display()));
    }
    if id.chars().all(|character| character.is_ascii_alphanumeric() || "-_".contains(character)) {
        let temps =
            [platform::path_variable("CLAUDE_CODE_TMPDIR").unwrap_or_else(std::env::temp_dir), "/tmp".into()];
        globs.extend(temps.map(|temp| format!("{}/claude*/*/{}/scratchpad", temp.display(), id)));
    }
    // A cloned project's settings are not trusted to exempt more than Markdown files in one folder.
    for file in [
        config.join("settings.json"),
        root.join(".claude/settings.json"),
        root.join(".claude/settings.local.json"),
    ] {
        let Ok(bytes) = files::read_regular(&file, 1 << 20) else { continue };
        let text = decode(&bytes);
        let settings = Fields::salvage(&text);
        let plain = |folder: &String| {
            !folder.contains(['*', '?', '{']) && !folder.trim_matches(['.', '/']).is_empty()
        };
        let folders =
            ["plansDirectory", "autoMemoryDirectory"].into_iter().filter_map(|key| settings.word(key));
        globs.extend(folders.filter(plain).map(|folder| format!("{folder}/*.md")));
    }
    globs
}

/// It stores "always allow" in the local settings, between the two hooks of a call.
fn volatile(root: &Path) -> Vec<PathBuf> {
    let state = platform::home()
        .into_iter()
        .flat_map(|home| [".claude.json", ".claude.json.backup"].map(|name| home.join(name)));
    state.chain([root.join(".claude/settings.local.json")]).collect()
}

fn controls(root: &Path) -> Vec<Control> {
    let mut controls = Vec::new();
    for folder in config_folder().into_iter().chain([root.join(".claude")]) {
        let settings = ["settings.json", "settings.local.json"].map(|name| folder.join(name));
        controls.extend(settings.map(|path| Control { path, gist: Gist::Part(gist) }));
        controls.push(Control { path: folder.join("commands/mixer.md"), gist: Gist::Whole });
    }
    controls
}

fn gist(text: &str) -> Option<String> {
    let settings = hook_entries::parse_strictly(split_bom(text).1)?;
    let hooks = hook_entries::gist(&settings, &["/plansDirectory", "/autoMemoryDirectory"]);
    let is_void = malformed_hook(&settings, is_gate).is_some();
    Some(format!("{hooks} {} {is_void}", settings["disableAllHooks"] == true))
}

/// The events at which a malformed hook voids the whole file in every version. In old ones, all do.
pub fn is_gate(event: &str) -> bool {
    ["PreToolUse", "PermissionRequest"].contains(&event)
}

/// What is wrong with the first malformed hook of the events that count.
pub fn malformed_hook(settings: &Value, counts: fn(&str) -> bool) -> Option<String> {
    for (event, groups) in settings["hooks"].as_object()?.iter().filter(|(event, _)| counts(event)) {
        for (index, group) in groups.as_array().into_iter().flatten().enumerate() {
            if let Some(flaw) = flaw_in(group) {
                return Some(format!("entry {} of hooks.{event} has {flaw}", index + 1));
            }
        }
    }
    None
}

fn flaw_in(group: &Value) -> Option<&'static str> {
    if group.get("matcher").is_some_and(|matcher| !matcher.is_string()) {
        return Some("a `matcher` that is not a string");
    }
    let Some(handlers) = group["hooks"].as_array() else { return Some("no list of `hooks`") };
    for handler in handlers {
        if !handler["type"].is_string() {
            return Some("a hook without a `type`");
        } else if handler["type"] == "command" && !handler["command"].is_string() {
            return Some("a hook without a `command`");
        } else if handler.get("timeout").is_some_and(|timeout| !timeout.is_number()) {
            return Some("a `timeout` that is not a number");
        }
    }
    None
}

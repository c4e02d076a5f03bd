//! Codex CLI.

use std::path::{Path, PathBuf};

use serde_json::Value;
use toml_edit::{DocumentMut, Item};

use super::foreign::{fetch, foreign, mcp_verb};
use super::{Conversation, Fields, Harness, hook_entries};
use crate::dials::grammar;
use crate::model::{
    Action, Call, Control, Event, EventKind, Gist, Host, Outcome, Predecessor, Prompt, Reply,
};
use crate::platform::process::Process;
use crate::text::listed;

pub static HARNESS: Harness = Harness {
    // Codex's screen rejects a slash command that it does not know.
    host: Host {
        name: "codex",
        spelling: "mixer",
        can_ask: false,
        reports_refusals: false,
        reports_background: false,
        can_go_on: true,
    },
    title: "Codex",
    session_variable: "CODEX_SESSION_ID",
    programs: "codex",
    variables: "",
    credentials: ".codex/auth.json",
    loses_environment,
    read,
    write,
    config_folder,
    own_files,
    volatile: |_| Vec::new(),
    controls,
};

/// The events that `read` acts on.
pub const EVENTS: [&str; 8] = [
    "PreToolUse",
    "PostToolUse",
    "UserPromptSubmit",
    "SubagentStart",
    "Interrupt",
    "Stop",
    "SessionStart",
    "SessionEnd",
];

/// Tools that touch no file. The calls inside `exec` are judged one by one.
const QUIET: &str = "exec wait sleep update_plan request_user_input request_user_input_async send_message_to_user_async \
    spawn_agent wait_agent interrupt_agent list_agents list_agent_models followup_task send_message";

fn config_folder() -> Option<PathBuf> {
    super::folder_from("CODEX_HOME", ".codex")
}

fn loses_environment(arguments: &[String]) -> Option<&'static str> {
    let stays_here = arguments.iter().any(|word| listed("exec e review --no-daemon", word));
    (!stays_here)
        .then_some("Codex's screen runs its hooks in a shared server. Add --no-daemon, or use `codex exec`")
}

fn read(payload: &Fields) -> Result<Option<Event>, String> {
    let id = payload.text("tool_use_id").unwrap_or_default();
    let tool = payload.required("tool_name");
    let from_subagent = payload.word("agent_id").is_some();
    let kind = match payload.required("hook_event_name")?.as_str() {
        "PreToolUse" if payload.flag("review_only") => return Ok(None),
        "PreToolUse" => {
            let tool = tool?;
            let action = action(&tool, &payload.object("tool_input"))?;
            // Only the patch inside a shell call is that call over again. Code mode's calls are their own.
            let part_of = if tool == "apply_patch" { payload.word("parent_tool_use_id") } else { None };
            EventKind::Before(Call { part_of, ..Call::new(id, tool, action) })
        }
        // A shell call is reported alike whatever its exit status.
        "PostToolUse" if tool.as_deref() == Ok("Bash") => {
            EventKind::After { call: id, outcome: Outcome::Unclear }
        }
        "PostToolUse" => EventKind::After { call: id, outcome: Outcome::Succeeded },
        "UserPromptSubmit" => {
            let text = payload.text("prompt").unwrap_or_default();
            let command =
                grammar::slash_command(&text).or_else(|| grammar::bare_command(&text)).map(str::to_owned);
            EventKind::Prompt(Prompt { text, command, from_person: !from_subagent })
        }
        "SubagentStart" => EventKind::SubagentStarted,
        "Stop" | "Interrupt" if !from_subagent => EventKind::TurnEnded { refused: false },
        "SessionStart" if !from_subagent => match payload.text("source").unwrap_or_default().as_str() {
            "compact" => return Ok(None),
            "clear" => EventKind::Continued(Predecessor::SameProcess),
            // `/new` looks like a first start, which in the shared server may be another terminal's.
            "startup" | "fork" if serves_one_screen() => EventKind::Continued(Predecessor::SameProcess),
            _ => EventKind::SessionStarted,
        },
        "SessionEnd" if !from_subagent => EventKind::SessionEnded,
        _ => return Ok(None),
    };
    // In a tool event `cwd` is the shell's folder. Only the person's prompt names the project.
    let cwd = super::working_folder(payload);
    Ok(Some(Event {
        project: matches!(kind, EventKind::Prompt(Prompt { from_person: true, .. })).then(|| cwd.clone()),
        start_folder: payload.path("workspace_cwd").unwrap_or_else(super::own_folder),
        turn: payload.word("turn_id"),
        from_subagent,
        may_go_on: payload.text("hook_event_name").as_deref() == Some("Stop"),
        model_hears: matches!(
            kind,
            EventKind::Prompt(_)
                | EventKind::Before(_)
                | EventKind::After { .. }
                | EventKind::SubagentStarted
        ),
        ..Event::new(payload.text("session_id").unwrap_or_default(), cwd, kind)
    }))
}

fn serves_one_screen() -> bool {
    let arguments = Process::ancestor(|name| name == HARNESS.programs).and_then(|codex| codex.arguments());
    arguments.is_some_and(|words| !words.iter().any(|word| word.contains("-server")))
}

fn action(tool: &str, input: &Fields) -> Result<Action, String> {
    Ok(match tool {
        "Bash" => super::native_shell(input.required("command")?),
        "apply_patch" => Action::Patch(input.required("command")?),
        "web_search" | "web_fetch" => fetch(input),
        "view_image" => Action::Read(input.path("path").into_iter().collect()),
        _ if listed(QUIET, tool) => Action::Nothing,
        _ => foreign(mcp_verb(tool), input),
    })
}

fn write(event: &str, reply: &Reply) -> Value {
    super::write_hook_specific(event, reply)
}

fn own_files(_: Conversation) -> Vec<String> {
    config_folder().map(|folder| format!("{}/memories", folder.display())).into_iter().collect()
}

fn controls(root: &Path) -> Vec<Control> {
    let files = [
        ("hooks.json", Gist::Part(hooks_gist)),
        ("config.toml", Gist::Part(config_gist)),
        (".env", Gist::Variables(super::relocates_store)),
    ];
    super::controls_in(config_folder(), root.join(".codex"), &files)
}

/// Trust goes by a handler's index, and an unknown top-level key voids the file.
fn hooks_gist(text: &str) -> Option<String> {
    let settings = hook_entries::parse_strictly(text)?;
    let places: Vec<_> = hook_entries::ours(&settings).iter().map(|entry| entry.place).collect();
    let voided = settings
        .as_object()
        .is_some_and(|keys| keys.keys().any(|key| key != "hooks" && key != "description"));
    Some(format!("{} {places:?} {}", hook_entries::gist(&settings, &[]), voided && !places.is_empty()))
}

/// The hooks feature wherever it is set, profiles included, and the trust in hooks and folders.
fn config_gist(text: &str) -> Option<String> {
    fn collect(path: &str, item: &Item, gist: &mut Vec<String>) {
        match (item.as_table_like(), item.as_value()) {
            (Some(table), _) => {
                for (key, item) in table.iter() {
                    collect(&format!("{path}.{key}"), item, gist);
                }
            }
            (_, Some(value)) => {
                let switched_off =
                    path.contains(".features.") && path.ends_with("hooks") && value.as_bool() != Some(true);
                if switched_off || path.starts_with(".hooks.state.") || path.ends_with(".trust_level") {
                    gist.push(format!("{path} {:?} {:?}", value.as_str(), value.as_bool()));
                }
            }
            _ => {}
        }
    }
    let mut gist = Vec::new();
    collect("", text.parse::<DocumentMut>().ok()?.as_item(), &mut gist);
    gist.sort();
    Some(gist.concat())
}

//! Kimi Code. It has Claude Code's events, but heeds a reply only before a prompt or a call.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::foreign::{fetch, foreign, mcp_verb};
use super::toml_hooks::{self, Hook};
use super::{Conversation, Fields, Harness, claude, markdown, node_paths};
use crate::dials::grammar;
use crate::model::{
    Action, Call, Control, Event, EventKind, FileAction, Gist, Host, Matching, Outcome, Predecessor, Prompt,
    Replacement, Reply,
};
use crate::platform::{self, files, paths};
use crate::text::listed;

pub static HARNESS: Harness = Harness {
    // A subagent's stop looks like the agent's, so a message at the stop might go to the wrong one.
    host: Host {
        name: "kimi",
        spelling: "/mixer",
        can_ask: false,
        reports_refusals: true,
        reports_background: true,
        can_go_on: false,
    },
    title: "Kimi Code",
    session_variable: "",
    programs: "kimi kimi-code",
    variables: "KIMI_CODE_HOME",
    credentials: ".kimi-code/credentials/kimi-code.json",
    loses_environment: |_| None,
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
    "PostToolUseFailure",
    "UserPromptSubmit",
    "Stop",
    "Interrupt",
    "SessionStart",
    "SessionEnd",
];
pub const CONFIG_FILE: &str = "config.toml";
/// Tools that touch no file of the person's.
const QUIET: &str = "Agent AgentSwarm AskUserQuestion CreateGoal GetGoal UpdateGoal SetGoalBudget CronDelete CronList \
    EnterPlanMode ExitPlanMode Glob Skill TaskList TaskOutput TaskStop TodoList WaitFor";
const LARGEST_APPENDED_TO: u64 = 4 << 20;

fn config_folder() -> Option<PathBuf> {
    super::folder_from("KIMI_CODE_HOME", ".kimi-code")
}

fn read(payload: &Fields) -> Result<Option<Event>, String> {
    let input = payload.object("tool_input");
    let start_folder = super::working_folder(payload);
    let id = payload.text("tool_call_id").unwrap_or_default();
    let is_shell = payload.text("tool_name").as_deref() == Some("Bash");
    let kind = match payload.required("hook_event_name")?.as_str() {
        "PreToolUse" => {
            let tool = payload.required("tool_name")?;
            let action = action(&tool, &input, &start_folder)?;
            EventKind::Before(Call::new(id, tool, action))
        }
        "PostToolUse" if is_shell && goes_on(payload) => {
            EventKind::After { call: id, outcome: Outcome::StillRunning }
        }
        "PostToolUse" => EventKind::After { call: id, outcome: Outcome::Succeeded },
        "PostToolUseFailure" => EventKind::After { call: id, outcome: Outcome::Unclear },
        "UserPromptSubmit" => {
            let parts: Vec<String> =
                payload.objects("prompt").iter().filter_map(|part| part.text("text")).collect();
            let text = parts.join("\n");
            let command = grammar::slash_command(&text).map(str::to_owned);
            // A message that steers the running turn starts no new one.
            let from_person = command.is_some() || !payload.flag("is_steer");
            EventKind::Prompt(Prompt { text, command, from_person })
        }
        "Stop" | "Interrupt" => EventKind::TurnEnded { refused: false },
        "SessionStart" if payload.text("source").as_deref() == Some("startup") && is_terminal(payload) => {
            EventKind::Continued(Predecessor::SameProcess)
        }
        "SessionStart" => EventKind::SessionStarted,
        "SessionEnd" => EventKind::SessionEnded,
        _ => return Ok(None),
    };
    let shell_folder = input.word("cwd").filter(|_| is_shell);
    let cwd = shell_folder.map_or_else(|| start_folder.clone(), |folder| located(&folder, &start_folder));
    let is_prompt = matches!(kind, EventKind::Prompt(_));
    Ok(Some(Event {
        start_folder,
        // Any call may be a subagent's. As such it stays open when another agent stops.
        from_subagent: matches!(kind, EventKind::Before(_)),
        model_hears: is_prompt,
        person_hears: is_prompt,
        ..Event::new(payload.text("session_id").unwrap_or_default(), cwd, kind)
    }))
}

/// A server has many chats side by side, so there one does not follow another.
fn is_terminal(payload: &Fields) -> bool {
    payload.text("client_type").as_deref() == Some("kimi_code_cli")
}

/// A command that outlasts its timeout is moved to the background too, and gets a task id.
fn goes_on(payload: &Fields) -> bool {
    payload.object("tool_input").flag("run_in_background")
        || payload.raw("tool_output").is_some_and(|output| output.contains("task_id: "))
}

fn located(name: &str, cwd: &Path) -> PathBuf {
    node_paths::resolve(cwd, &paths::expand_home(Path::new(name), platform::home().as_deref()))
}

fn action(tool: &str, input: &Fields, cwd: &Path) -> Result<Action, String> {
    let path = || input.required("path").map(|name| located(&name, cwd));
    Ok(match tool {
        "Write" if input.text("mode").as_deref() == Some("append") => {
            Action::Files(vec![appended(path()?, &input.required("content")?)])
        }
        "Write" => Action::Files(vec![FileAction::Write {
            path: path()?,
            content: input.required("content")?,
            keep_crlf: false,
        }]),
        "Edit" => {
            let old = input.required("old_string")?;
            let new = input.required("new_string")?;
            let replacement = Replacement { old, new, everywhere: input.flag("replace_all") };
            Action::Files(vec![FileAction::Edit { path: path()?, replacement, matching: Matching::Quotes }])
        }
        // It runs bash on Windows too.
        "Bash" => Action::Bash(input.required("command")?),
        "Read" | "ReadMediaFile" => Action::Read(path().into_iter().collect()),
        "Grep" | "CronCreate" => claude::tools::action(tool, input)?,
        "FetchURL" | "WebSearch" => fetch(input),
        _ if listed(QUIET, tool) => Action::Nothing,
        _ => foreign(mcp_verb(tool), input),
    })
}

fn appended(path: PathBuf, more: &str) -> FileAction {
    let bytes =
        if path.exists() { files::read_regular(&path, LARGEST_APPENDED_TO).ok() } else { Some(Vec::new()) };
    match bytes.and_then(|bytes| String::from_utf8(bytes).ok()) {
        Some(text) => FileAction::Write { path, content: text + more, keep_crlf: false },
        None => FileAction::Overwrite(path),
    }
}

/// A prompt's `message` goes to the person and the model alike.
fn write(event: &str, reply: &Reply) -> Value {
    if let Some(finding) = reply.verdict.finding() {
        let denial = json!({"permissionDecision": "deny", "permissionDecisionReason": finding.reason});
        return json!({"hookSpecificOutput": denial});
    }
    // After a prompt that a hook has blocked, the screen takes no other. So a command goes on to the model.
    if let Some(answer) = reply.whole_answer() {
        let rest = "This command has been answered. Call no tool, and reply only with \"OK\".";
        return json!({"message": format!("{}\n{rest}", markdown::fenced(&answer))});
    }
    let lines: Vec<&str> = reply.for_person.iter().chain(&reply.for_model).map(String::as_str).collect();
    if event != "UserPromptSubmit" || lines.is_empty() {
        return json!({});
    }
    json!({"message": markdown::fenced(&lines.join("\n"))})
}

fn own_files(_: Conversation) -> Vec<String> {
    config_folder().map(|folder| format!("{}/sessions/**/plans/*.md", folder.display())).into_iter().collect()
}

fn controls(_: &Path) -> Vec<Control> {
    let control = |folder: PathBuf| Control { path: folder.join(CONFIG_FILE), gist: Gist::Part(gist) };
    config_folder().map(control).into_iter().collect()
}

fn gist(text: &str) -> Option<String> {
    let is_void = toml_hooks::parse(text).ok()?.hooks.iter().any(is_malformed);
    Some(format!("{} {is_void}", toml_hooks::gist(text)?))
}

/// For one such entry, Kimi Code runs no hook at all.
pub fn is_malformed(hook: &Hook) -> bool {
    const OTHER_EVENTS: &str = "PermissionRequest PermissionResult UserPromptQueued TurnStarted StopFailure SessionHeartbeat \
        SubagentStart SubagentStop TaskStarted PreCompact PostCompact Notification";
    let event = hook.text("event");
    let has_sound_timeout = hook
        .fields
        .get("timeout")
        .is_none_or(|seconds| seconds.as_u64().is_some_and(|seconds| (1..=600).contains(&seconds)));
    let is_sound = (EVENTS.contains(&event) || listed(OTHER_EVENTS, event))
        && !hook.text("command").is_empty()
        && has_sound_timeout
        && hook.fields.get("matcher").is_none_or(Value::is_string)
        && hook.fields.keys().all(|key| listed("event matcher command timeout", key));
    !is_sound
}

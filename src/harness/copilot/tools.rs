//! Copilot CLI's tools as actions. In Claude Code's spelling they have its names, but their own arguments.

use std::path::Path;

use crate::harness::foreign::{fetch, foreign};
use crate::harness::{Fields, native_shell, server_last};
use crate::model::{Action, Call, Digest, FileAction, Matching, Outcome, Replacement};

fn arguments_key(payload: &Fields) -> &'static str {
    if payload.raw("toolArgs").is_some() { "toolArgs" } else { "tool_input" }
}

/// No payload has a call id, so a call is known by its arguments, which both spellings share.
pub fn call_id(payload: &Fields) -> String {
    let key = arguments_key(payload);
    payload.text(key).map_or_else(|| payload.object(key).digest(), Digest::of).to_string()
}

pub fn call(payload: &Fields, cwd: &Path) -> Result<Call, String> {
    let tool = payload.word("toolName").map_or_else(|| payload.required("tool_name"), Ok)?;
    let key = arguments_key(payload);
    let action = match payload.text(key) {
        // Older versions send the arguments as a text that holds JSON.
        Some(text) => match Fields::parse(&text) {
            Ok(input) => action(&tool, &input, cwd),
            Err(_) => Action::Patch(text.clone()),
        },
        None => action(&tool, &payload.object(key), cwd),
    };
    Ok(Call::new(call_id(payload), tool, action))
}

fn action(tool: &str, input: &Fields, cwd: &Path) -> Action {
    let text = |key| input.text(key).unwrap_or_default();
    // `~` is a plain name.
    let path = input.path("path").map(|path| cwd.join(path));
    let verb = if tool == "str_replace_editor" { text("command") } else { tool.to_owned() };
    match (verb.as_str(), path) {
        ("create" | "Write" | "Edit", Some(path)) if input.raw("file_text").is_some() => {
            Action::Files(vec![FileAction::Write { path, content: text("file_text"), keep_crlf: false }])
        }
        ("edit" | "str_replace" | "Edit", Some(path)) if input.raw("old_str").is_some() => {
            let replacement = Replacement { old: text("old_str"), new: text("new_str"), everywhere: false };
            Action::Files(vec![FileAction::Edit { path, replacement, matching: Matching::Indentation }])
        }
        ("create" | "edit" | "str_replace" | "insert" | "Write" | "Edit", Some(path)) => {
            Action::Files(vec![FileAction::Overwrite(path)])
        }
        ("apply_patch" | "Edit", None) => {
            input.word("input").or_else(|| input.word("patch")).map_or(Action::Nothing, Action::Patch)
        }
        // Copilot shows hooks a call before it checks the arguments, and then tells the model what is missing.
        ("create" | "edit" | "Write", None) => Action::Nothing,
        ("bash", _) => Action::Bash(text("command")),
        ("powershell", _) => Action::PowerShell(text("command")),
        ("Bash", _) => native_shell(text("command")),
        ("view" | "Read", path) => Action::Read(path.into_iter().collect()),
        ("grep" | "rg" | "Grep", path) => {
            // Of several places, the folder that they all start from stands for them.
            let path = match (path, &input.texts("paths")[..]) {
                (Some(path), _) => path,
                (None, [only]) => cwd.join(only),
                (None, _) => cwd.to_owned(),
            };
            Action::Search { path, glob: input.word("glob") }
        }
        ("manage_schedule", _) => Action::Schedule { text: text("prompt"), repeats: true },
        ("web_fetch" | "web_search" | "WebFetch" | "WebSearch", _) => fetch(input),
        (
            "glob"
            | "Glob"
            | "task"
            | "Task"
            | "Agent"
            | "skill"
            | "sql"
            | "session_store_sql"
            | "ask_user"
            | "AskUserQuestion"
            | "report_intent"
            | "update_todo"
            | "TodoWrite"
            | "task_complete"
            | "read_bash"
            | "stop_bash"
            | "list_bash"
            | "read_agent"
            | "write_agent"
            | "list_agents"
            | "exit_plan_mode"
            | "list_powershell"
            | "read_powershell"
            | "stop_powershell"
            | "fetch_copilot_cli_documentation",
            _,
        ) => Action::Nothing,
        _ if tool.contains('-') => foreign(Some(&server_last(tool, '-')), input),
        _ => foreign(None, input),
    }
}

pub fn outcome(payload: &Fields) -> Outcome {
    let result = payload.raw("toolResult").or(payload.raw("tool_result")).unwrap_or_default();
    let is_shell = payload.object(arguments_key(payload)).raw("command").is_some();
    if !is_shell || result.contains("completed with exit code 0>") {
        Outcome::Succeeded
    } else if result.contains("completed with exit code ") {
        Outcome::Unclear
    } else {
        // It was started in the background, or outlasted its first wait.
        Outcome::StillRunning
    }
}

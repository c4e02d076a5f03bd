//! VS Code's Local agent, which loads Claude Code's hooks and Copilot CLI's.

use serde_json::{Value, json};

use crate::dials::grammar;
use crate::harness::foreign::{fetch, foreign};
use crate::harness::{self, Fields, Harness};
use crate::model::{
    Action, Call, Event, EventKind, FileAction, Host, Matching, Outcome, Prompt, Replacement, Reply,
};

pub static HARNESS: Harness = Harness {
    host: Host {
        name: "vscode",
        spelling: "mixer",
        can_ask: true,
        reports_refusals: false,
        reports_background: false,
        can_go_on: false,
    },
    title: "VS Code",
    read,
    write,
    ..super::EDITOR
};

fn read(payload: &Fields) -> Result<Option<Event>, String> {
    let id = payload.text("tool_use_id").unwrap_or_default();
    let kind = match harness::event_name(payload).as_str() {
        "PreToolUse" => {
            let tool = payload.required("tool_name")?;
            let action = action(&tool, &payload.object("tool_input"));
            EventKind::Before(Call::new(id, tool, action))
        }
        "PostToolUse" => EventKind::After { call: id, outcome: Outcome::Unclear },
        "UserPromptSubmit" => {
            let text = payload.text("prompt").unwrap_or_default();
            let command =
                grammar::slash_command(&text).or_else(|| grammar::bare_command(&text)).map(str::to_owned);
            EventKind::Prompt(Prompt { text, command, from_person: true })
        }
        "SubagentStart" => EventKind::SubagentStarted,
        "Stop" => EventKind::TurnEnded { refused: false },
        _ => return Ok(None),
    };
    let session = payload.word("session_id").or_else(|| payload.word("sessionId"));
    Ok(Some(Event {
        // A call is known by its id alone, since each install's delivery may have a time of its own.
        stamp: if matches!(kind, EventKind::Prompt(_)) { payload.word("timestamp") } else { None },
        from_subagent: payload.word("agent_id").is_some(),
        model_hears: !matches!(kind, EventKind::TurnEnded { .. }),
        ..Event::new(session.unwrap_or_default(), harness::working_folder(payload), kind)
    }))
}

fn action(tool: &str, input: &Fields) -> Action {
    let known = match tool {
        "create_file" | "replace_string_in_file" | "insert_edit_into_file" | "edit_notebook_file" => {
            file_action(input).map(|action| Action::Files(vec![action]))
        }
        "multi_replace_string_in_file" => {
            let edits: Option<Vec<_>> = input.objects("replacements").iter().map(file_action).collect();
            edits.filter(|edits| !edits.is_empty()).map(Action::Files)
        }
        "apply_patch" => input.text("input").map(Action::Patch),
        "run_in_terminal" => input.text("command").map(harness::native_shell),
        "read_file" => Some(Action::Read(input.path("filePath").into_iter().collect())),
        "fetch_webpage" => Some(fetch(input)),
        "manage_todo_list" | "runSubagent" => Some(Action::Nothing),
        _ => Some(foreign(tool.strip_prefix("mcp_"), input)),
    };
    // A tool that writes, with other arguments than expected: denied under plan, and otherwise audited.
    known.unwrap_or(Action::Code(String::new()))
}

fn file_action(input: &Fields) -> Option<FileAction> {
    let path = input.path("filePath")?;
    Some(match (input.text("content"), input.text("oldString"), input.text("newString")) {
        (Some(content), ..) => FileAction::Write { path, content, keep_crlf: false },
        (_, Some(old), Some(new)) => {
            let replacement = Replacement { old, new, everywhere: false };
            FileAction::Edit { path, replacement, matching: Matching::Indentation }
        }
        _ => FileAction::Overwrite(path),
    })
}

fn write(event: &str, reply: &Reply) -> Value {
    match reply.whole_answer() {
        Some(answer) => json!({"continue": false, "stopReason": answer}),
        None => harness::write_hook_specific(event, reply),
    }
}

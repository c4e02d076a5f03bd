//! Cursor, which loads Claude Code's hooks.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::dials::grammar;
use crate::harness::foreign::{fetch, foreign};
use crate::harness::{self, Fields, Harness, node_paths};
use crate::model::{Action, Call, Event, EventKind, FileAction, Host, Outcome, Prompt, Reply};

pub static HARNESS: Harness = Harness {
    // It does not enforce an ask, and may reject a slash command that it does not know.
    host: Host {
        name: "cursor",
        spelling: "mixer",
        can_ask: false,
        reports_refusals: false,
        reports_background: false,
        can_go_on: false,
    },
    title: "Cursor",
    read,
    write,
    ..super::EDITOR
};

fn read(payload: &Fields) -> Result<Option<Event>, String> {
    let id = payload.text("tool_use_id").unwrap_or_default();
    let input = payload.object("tool_input");
    let kind = match payload.required("hook_event_name")?.to_lowercase().as_str() {
        "pretooluse" => {
            let tool = payload.required("tool_name")?;
            let action = action(&tool, &input);
            EventKind::Before(Call::new(id, tool, action))
        }
        "posttooluse" | "posttoolusefailure" => EventKind::After { call: id, outcome: Outcome::Unclear },
        "beforesubmitprompt" | "userpromptsubmit" => {
            let text = payload.text("prompt").unwrap_or_default();
            let command =
                grammar::slash_command(&text).or_else(|| grammar::bare_command(&text)).map(str::to_owned);
            EventKind::Prompt(Prompt { text, command, from_person: true })
        }
        "stop" => EventKind::TurnEnded { refused: false },
        "sessionend" => EventKind::SessionEnded,
        _ => return Ok(None),
    };
    let roots = payload.texts("workspace_roots");
    let project = roots.first().map(|root| PathBuf::from(node_paths::without_slash_before_drive(root)));
    // The hook's own folder may be `~/.cursor`.
    let cwd = payload.path("cwd").or(project.clone()).unwrap_or_else(harness::own_folder);
    let cwd = input.path("working_directory").map_or(cwd.clone(), |folder| cwd.join(folder));
    let session = payload.word("conversation_id").or_else(|| payload.word("session_id"));
    Ok(Some(Event {
        project,
        turn: payload.word("generation_id"),
        model_hears: matches!(kind, EventKind::After { .. }),
        ..Event::new(session.unwrap_or_default(), cwd, kind)
    }))
}

fn action(tool: &str, input: &Fields) -> Action {
    match (tool, input.path("file_path").or_else(|| input.path("path"))) {
        // An edit arrives as `Write` too, with arguments that are not documented.
        ("Write", Some(path)) => Action::Files(vec![match input.text("content") {
            Some(content) => FileAction::Write { path, content, keep_crlf: true },
            None => FileAction::Overwrite(path),
        }]),
        ("Delete", Some(path)) => Action::Files(vec![FileAction::Remove(path)]),
        ("Write" | "Delete", None) => Action::Code(String::new()),
        ("Shell", _) => input.text("command").map_or(Action::Code(String::new()), harness::native_shell),
        ("Read", path) => Action::Read(path.into_iter().collect()),
        ("Grep", path) => Action::Search { path: path.unwrap_or_default(), glob: input.word("glob") },
        ("WebFetch" | "WebSearch", _) => fetch(input),
        ("Task", _) => Action::Indirect,
        _ => foreign(tool.strip_prefix("MCP:"), input),
    }
}

fn write(_: &str, reply: &Reply) -> Value {
    if let Some(answer) = reply.whole_answer() {
        return json!({"continue": false, "user_message": answer});
    }
    let mut output = json!({});
    if let Some(finding) = reply.verdict.finding() {
        // In both of the forms that its pages name for a hook of Claude Code's.
        output = harness::write_hook_specific("PreToolUse", reply);
        output["permission"] = "deny".into();
        output["agent_message"] = finding.reason.as_str().into();
        output["user_message"] = finding.notice.as_str().into();
    } else if let Some(notice) = &reply.for_person {
        output["user_message"] = notice.as_str().into();
    }
    if let Some(context) = &reply.for_model {
        output["additional_context"] = context.as_str().into();
    }
    output
}

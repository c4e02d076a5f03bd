//! Mistral Vibe. No hook hears of a prompt or a session, so a turn starts with its first call.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::foreign::{fetch, foreign};
use super::{Conversation, Fields, Harness, claude, toml_hooks};
use crate::model::{
    Action, Call, Control, Event, EventKind, FileAction, Gist, Host, Matching, Outcome, Replacement, Reply,
};
use crate::text::listed;

pub static HARNESS: Harness = Harness {
    // After `!` the person's own shell runs a command, and no hook sees it.
    host: Host {
        name: "vibe",
        spelling: "!agent-mixer",
        can_ask: false,
        reports_refusals: false,
        reports_background: true,
        can_go_on: true,
    },
    title: "Mistral Vibe",
    session_variable: "",
    programs: "vibe vibe-rs vibe-app-server",
    variables: "VIBE_HOME",
    credentials: ".vibe/.env",
    loses_environment: |_| None,
    read,
    write,
    config_folder,
    own_files,
    volatile: |_| Vec::new(),
    controls,
};

/// The events that `read` acts on.
pub const EVENTS: [&str; 3] = ["pre_tool", "post_tool", "post_agent"];
pub const HOOKS_FILE: &str = "hooks.toml";
/// The groups of its own tools. Any other is an MCP server's or a connector's.
const OWN_GROUPS: &str = "file_system process agents skill self vibe";
/// Tools that touch no file of the person's. The calls inside `run_typescript` are judged one by one.
const QUIET: &str = "run_typescript search_tool_functions self.wait self.sleep skill.read process.output process.list \
    process.stop agents.list_configs agents.list agents.spawn agents.send_message agents.interrupt vibe.todo vibe.cron \
    vibe.ask_user_question vibe.unified_harness_scratchpad";

fn config_folder() -> Option<PathBuf> {
    super::folder_from("VIBE_HOME", ".vibe")
}

fn read(payload: &Fields) -> Result<Option<Event>, String> {
    let input = payload.object("tool_input");
    let start_folder = super::working_folder(payload);
    let id = payload.text("tool_call_id").unwrap_or_default();
    let parent = payload.word("parent_session_id");
    let tool = payload.required("tool_name");
    let is_process = matches!(tool.as_deref(), Ok("process.start" | "process.write"));
    let kind = match payload.required("hook_event_name")?.as_str() {
        "pre_tool" => {
            let tool = tool?;
            let action = action(&tool, &input)?;
            EventKind::Before(Call::new(id, tool, action))
        }
        "post_tool" => {
            let has_failed = payload.text("tool_status").as_deref() != Some("success")
                || payload.object("tool_output").raw("returncode").is_some_and(|code| code != "0");
            let outcome = match (has_failed, is_process) {
                (true, _) => Outcome::Unclear,
                (false, true) => Outcome::StillRunning,
                (false, false) => Outcome::Succeeded,
            };
            EventKind::After { call: id, outcome }
        }
        "post_agent" if parent.is_none() => EventKind::TurnEnded { refused: false },
        _ => return Ok(None),
    };
    let shell_folder = input.path("cwd").filter(|_| is_process).unwrap_or_default();
    let cwd = start_folder.join(shell_folder);
    // What is added to the result of a call inside a script never leaves the script.
    let is_direct = !payload.text("tool_call_id").unwrap_or_default().starts_with("typescript:");
    Ok(Some(Event {
        start_folder,
        from_subagent: parent.is_some(),
        parent,
        may_start_turn: matches!(kind, EventKind::Before(_)),
        may_go_on: matches!(kind, EventKind::TurnEnded { .. }),
        model_hears: is_direct && matches!(kind, EventKind::After { .. }),
        ..Event::new(payload.text("session_id").unwrap_or_default(), cwd, kind)
    }))
}

fn action(tool: &str, input: &Fields) -> Result<Action, String> {
    Ok(match tool {
        "file_system.write_file" => claude::tools::action("Write", input)?,
        "file_system.read_file" => claude::tools::action("Read", input)?,
        "file_system.search_replace" if input.raw("content").is_some() => {
            let mut edits = Vec::new();
            for block in input.objects("content") {
                let old = block.required("old_str")?;
                let new = block.required("new_str")?;
                let replacement = Replacement { old, new, everywhere: block.flag("replace_all") };
                let path = input.required("file_path")?.into();
                edits.push(FileAction::Edit { path, replacement, matching: Matching::Quotes });
            }
            Action::Files(edits)
        }
        "file_system.search_replace" => claude::tools::action("Edit", input)?,
        "file_system.bash" | "process.start" => super::native_shell(input.required("command")?),
        "process.write" => Action::Typed(input.text("text").unwrap_or_default()),
        "web_search.web_search" | "vibe.web_search" | "vibe.web_fetch" => fetch(input),
        _ if listed(QUIET, tool) => Action::Nothing,
        _ => foreign(
            tool.split_once('.').filter(|(group, _)| !listed(OWN_GROUPS, group)).map(|(_, verb)| verb),
            input,
        ),
    })
}

fn write(_: &str, reply: &Reply) -> Value {
    let mut output = json!({});
    if let Some(finding) = reply.verdict.finding() {
        output = json!({"decision": "deny", "reason": finding.reason});
    } else if let Some(message) = &reply.go_on {
        output = json!({"decision": "deny", "reason": message, "system_message": Reply::GOES_ON});
    } else if let Some(context) = &reply.for_model {
        // Without a message of ours, the screen counts the characters that were added.
        let message = "Agent Mixer: told the agent.";
        output = json!({"hook_specific_output": {"additional_context": context}, "system_message": message});
    }
    if let Some(notice) = &reply.for_person {
        output["system_message"] = notice.as_str().into();
    }
    output
}

fn own_files(_: Conversation) -> Vec<String> {
    config_folder().map(|folder| format!("{}/plans/*.md", folder.display())).into_iter().collect()
}

/// A project's hook takes the place of the person's hook of the same name.
fn controls(root: &Path) -> Vec<Control> {
    let mut controls = super::controls_in(
        config_folder(),
        root.join(".vibe"),
        &[(HOOKS_FILE, Gist::Part(toml_hooks::gist))],
    );
    let variables = |folder: PathBuf| Control {
        path: folder.join(".env"),
        gist: Gist::Variables(super::relocates_store),
    };
    controls.extend(config_folder().map(variables));
    controls
}

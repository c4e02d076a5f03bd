//! Qwen Code. Its events are Claude Code's, and its screen is Gemini CLI's.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::foreign::{fetch, foreign, mcp_verb};
use super::{Conversation, Fields, Harness, claude, hook_entries, markdown};
use crate::dials::grammar::{self, Command};
use crate::model::{
    Action, Call, Control, Event, EventKind, Gist, Host, Outcome, Predecessor, Prompt, Reply,
};
use crate::platform;
use crate::text::listed;

pub static HARNESS: Harness = Harness {
    host: Host {
        name: "qwen",
        spelling: "/mixer",
        can_ask: true,
        reports_refusals: true,
        reports_background: true,
        can_go_on: true,
    },
    title: "Qwen Code",
    session_variable: "QWEN_CODE_SESSION_ID",
    programs: "qwen",
    variables: "QWEN_PROJECT_DIR QWEN_HOME QWEN_CODE_SAFE_MODE QWEN_CODE_SIMPLE QWEN_CODE_SYSTEM_SETTINGS_PATH",
    loses_environment: |_| None,
    credentials: ".qwen/oauth_creds.json",
    read,
    write,
    config_folder,
    own_files,
    volatile: |_| Vec::new(),
    controls,
};

/// The events that `read` acts on.
pub const EVENTS: [&str; 9] = [
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "UserPromptSubmit",
    "UserPromptExpansion",
    "SessionStart",
    "SessionEnd",
    "Stop",
];

/// Tools that touch no file of the person's. The calls inside `exec` and `tool_call` are judged one by one.
const QUIET: &str = "agent list_agents send_message glob list_directory todo_write tool_search tool_call exec get_goal \
    update_goal ask_user_question enter_plan_mode exit_plan_mode exit_worktree save_memory";

/// Qwen Code's own test for whether to run commands in bash on Windows.
fn is_in_git_bash() -> bool {
    let [system, terminal] = ["MSYSTEM", "TERM"].map(|name| platform::variable(name).unwrap_or_default());
    system.starts_with("MINGW")
        || system.starts_with("MSYS")
        || terminal.contains("msys")
        || terminal.contains("cygwin")
}

fn config_folder() -> Option<PathBuf> {
    super::folder_from("QWEN_HOME", ".qwen")
}

fn read(payload: &Fields) -> Result<Option<Event>, String> {
    let said = |key: &str, value: &str| payload.text(key).as_deref() == Some(value);
    let input = payload.object("tool_input");
    let start_folder = super::working_folder(payload);
    let link = || format!("qwen {:?} {}", platform::parent_process(), start_folder.display());
    let after = |outcome| EventKind::After { call: call_id(payload), outcome };
    let typed = payload.word("submitted_prompt").or_else(|| payload.word("prompt"));
    let words = payload.text("command_args").unwrap_or_default();
    let kind = match (payload.required("hook_event_name")?.as_str(), typed) {
        ("PreToolUse", _) => {
            let tool = payload.required("tool_name")?;
            let action = action(&tool, &input)?;
            EventKind::Before(Call::new(call_id(payload), tool, action))
        }
        ("PostToolUse", _) if input.flag("is_background") || said("tool_name", "monitor") => {
            after(Outcome::StillRunning)
        }
        ("PostToolUse", _) => after(Outcome::Succeeded),
        ("PostToolUseFailure", _) => after(Outcome::Unclear),
        ("PostToolBatch", _) => {
            EventKind::BatchEnded(payload.objects("tool_calls").iter().map(ending).collect())
        }
        // It also fires after each tool result, with no text.
        ("UserPromptSubmit", Some(text)) => {
            let command = grammar::slash_command(&text).map(str::to_owned);
            EventKind::Prompt(Prompt { text, command, from_person: true })
        }
        // Only an answer given here is printed by `qwen -p`. But `<` and `&` get escaped, so a diff waits.
        ("UserPromptExpansion", text) if said("command_name", "mixer") && !waits_for_submit(&words) => {
            EventKind::Prompt(Prompt {
                text: text.unwrap_or_default(),
                command: Some(words),
                from_person: true,
            })
        }
        ("Stop", _) => EventKind::TurnEnded { refused: false },
        ("SessionEnd", _) if said("reason", "clear") => EventKind::Cleared { link: link() },
        ("SessionEnd", _) => EventKind::SessionEnded,
        ("SessionStart", _) if said("source", "clear") => EventKind::Continued(Predecessor::Link(link())),
        ("SessionStart", _) if !said("source", "compact") => EventKind::SessionStarted,
        _ => return Ok(None),
    };
    let is_shell = said("tool_name", "run_shell_command") || said("tool_name", "monitor");
    let cwd = match input.path("directory") {
        Some(folder) if is_shell => start_folder.join(folder),
        _ => start_folder.clone(),
    };
    Ok(Some(Event {
        project: platform::path_variable("QWEN_PROJECT_DIR"),
        start_folder,
        transcript: payload.path("transcript_path"),
        // `prompt_id` is no turn id: it starts again in each process, and is gone after a dialog.
        stamp: payload.word("timestamp"),
        from_subagent: payload.word("agent_id").is_some(),
        may_go_on: matches!(kind, EventKind::TurnEnded { .. }),
        model_hears: matches!(kind, EventKind::Prompt(_) | EventKind::After { .. }),
        ..Event::new(payload.text("session_id").unwrap_or_default(), cwd, kind)
    }))
}

/// `send` waits too, since only there does context reach the model.
fn waits_for_submit(words: &str) -> bool {
    matches!(Command::from_line(words), Ok(Command::Diff { .. } | Command::Send))
}

fn ending(call: &Fields) -> (String, Outcome) {
    let status = call.object("tool_response").word("execution_status");
    let has_run = status.is_some_and(|status| status != "not_started")
        || call.word("status").as_deref() == Some("success");
    (call_id(call), if has_run { Outcome::Unclear } else { Outcome::NeverRan })
}

/// `tool_use_id` differs between a call and its batch.
fn call_id(call: &Fields) -> String {
    call.word("tool_call_id").or_else(|| call.text("tool_use_id")).unwrap_or_default()
}

fn action(tool: &str, input: &Fields) -> Result<Action, String> {
    let text = |key| input.text(key).unwrap_or_default();
    Ok(match tool {
        "write_file" => claude::tools::action("Write", input)?,
        "edit" => claude::tools::action("Edit", input)?,
        "notebook_edit" => claude::tools::action("NotebookEdit", input)?,
        "read_file" => claude::tools::action("Read", input)?,
        "grep_search" => claude::tools::action("Grep", input)?,
        "run_shell_command" | "monitor" if is_in_git_bash() => Action::Bash(input.required("command")?),
        "run_shell_command" | "monitor" => super::native_shell(input.required("command")?),
        "cron_create" | "loop_wakeup" => Action::Schedule {
            text: text("prompt"),
            repeats: tool == "cron_create" && input.raw("recurring") != Some("false"),
        },
        // Invoking the command file would look like the person typing it.
        "skill" if text("skill").trim_start_matches('/').eq_ignore_ascii_case("mixer") => {
            Action::Schedule { text: "/mixer".to_owned(), repeats: false }
        }
        "skill" => Action::Indirect,
        "enter_worktree" => Action::Housekeeping,
        "exit_worktree" if text("action") == "remove" => Action::Housekeeping,
        "agent" if input.word("isolation").is_some() => Action::Housekeeping,
        "web_fetch" | "web_search" => fetch(input),
        // It starts a session with other dials.
        "create_sub_session" => Action::Housekeeping,
        // It saves a picture, under a name of its choosing.
        "image_gen" => Action::Code(String::new()),
        _ if listed(QUIET, tool) => Action::Nothing,
        _ => foreign(mcp_verb(tool), input),
    })
}

fn write(event: &str, reply: &Reply) -> Value {
    if let Some(answer) = markdown::shielded_answer(reply) {
        return json!({"decision": "block", "reason": answer});
    }
    let mut output = super::write_hook_specific(event, reply);
    if let Some(notice) = &reply.for_person {
        output["systemMessage"] = markdown::shielded(notice).into();
    }
    output
}

fn own_files(_: Conversation) -> Vec<String> {
    let Some(config) = config_folder() else { return Vec::new() };
    let own = ["memories", "projects/*/memory", "plans/*.md"];
    own.iter().map(|glob| format!("{}/{glob}", config.display())).collect()
}

fn controls(root: &Path) -> Vec<Control> {
    let files = [
        ("settings.json", Gist::Part(gist)),
        ("trustedFolders.json", Gist::Whole),
        ("commands/mixer.md", Gist::Whole),
        (".env", Gist::Variables(super::relocates_store)),
    ];
    super::controls_in(config_folder(), root.join(".qwen"), &files)
}

fn gist(text: &str) -> Option<String> {
    let settings = hook_entries::parse(text)?;
    let hooks = hook_entries::gist(&settings, &["/tools/sandbox", "/security/folderTrust/enabled"]);
    Some(format!("{hooks} {}", settings["disableAllHooks"] == true))
}

//! Gemini CLI.

mod paths;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::foreign::{fetch, foreign};
use super::{Conversation, Fields, Harness, hook_entries, markdown};
use crate::dials::grammar;
use crate::model::{
    Action, Call, Control, Digest, Event, EventKind, FileAction, Gist, Host, Matching, Outcome, Predecessor,
    Prompt, Replacement, Reply,
};
use crate::platform;
use crate::text::listed;

pub static HARNESS: Harness = Harness {
    // Gemini's undocumented `ask` hangs when headless and overrides the person's own deny rules.
    host: Host {
        name: "gemini",
        spelling: "/mixer",
        can_ask: false,
        reports_refusals: false,
        reports_background: true,
        can_go_on: true,
    },
    title: "Gemini CLI",
    session_variable: "GEMINI_SESSION_ID",
    programs: "gemini",
    variables: "GEMINI_PROJECT_DIR",
    credentials: ".gemini/oauth_creds.json",
    loses_environment,
    read,
    write,
    config_folder,
    own_files,
    volatile: |_| Vec::new(),
    controls,
};

/// The events that `read` acts on.
pub const EVENTS: [&str; 6] =
    ["BeforeTool", "AfterTool", "BeforeAgent", "AfterAgent", "SessionStart", "SessionEnd"];

/// Tools that touch no file of the person's.
const QUIET: &str = "glob list_directory write_todos update_topic activate_skill enter_plan_mode exit_plan_mode ask_user \
    invoke_agent complete_task list_background_processes read_background_output";

fn config_folder() -> Option<PathBuf> {
    Some(platform::path_variable("GEMINI_CLI_HOME").or_else(platform::home)?.join(".gemini"))
}

fn loses_environment(_: &[String]) -> Option<&'static str> {
    platform::variable("GITHUB_SHA").map(|_| "with GITHUB_SHA set, Gemini CLI hides variables from its hooks. Put `env -u GITHUB_SHA` before agent-mixer")
}

fn read(payload: &Fields) -> Result<Option<Event>, String> {
    let project = platform::path_variable("GEMINI_PROJECT_DIR");
    let start_folder = super::working_folder(payload);
    let said = |key: &str, value: &str| payload.text(key).as_deref() == Some(value);
    let link = || format!("gemini {:?} {}", platform::parent_process(), start_folder.display());
    let input = payload.object("tool_input");
    let response = payload.object("tool_response");
    let failed = response.raw("error").is_some();
    let kind = match payload.required("hook_event_name")?.as_str() {
        "BeforeTool" => EventKind::Before(call(payload, &input, &start_folder)?),
        "AfterTool" if !failed && said("tool_name", "enter_plan_mode") => EventKind::Planning(true),
        "AfterTool" if said("tool_name", "exit_plan_mode") => EventKind::Planning(false),
        "AfterTool" => EventKind::After { call: call_id(payload), outcome: outcome(&input, &response) },
        "BeforeAgent" => EventKind::Prompt(prompt(&payload.text("prompt").unwrap_or_default())),
        "AfterAgent" => EventKind::TurnEnded { refused: false },
        "SessionEnd" if said("reason", "clear") => EventKind::Cleared { link: link() },
        "SessionEnd" => EventKind::SessionEnded,
        "SessionStart" if said("source", "clear") => EventKind::Continued(Predecessor::Link(link())),
        "SessionStart" if !said("source", "compact") => EventKind::SessionStarted,
        _ => return Ok(None),
    };
    let shell_folder = if said("tool_name", "run_shell_command") { input.path("dir_path") } else { None };
    let cwd = shell_folder.map_or_else(|| start_folder.clone(), |folder| start_folder.join(folder));
    Ok(Some(Event {
        project,
        start_folder,
        transcript: payload.path("transcript_path"),
        stamp: payload.word("timestamp"),
        may_go_on: matches!(kind, EventKind::TurnEnded { .. }),
        model_hears: matches!(kind, EventKind::Prompt(_) | EventKind::After { .. }) && !failed,
        ..Event::new(payload.text("session_id").unwrap_or_default(), cwd, kind)
    }))
}

/// No payload has a call id, so a call is known by its tool and its input.
fn call_id(payload: &Fields) -> String {
    let input = payload.raw("tool_input").unwrap_or_default();
    let sorted =
        serde_json::from_str::<Value>(input).map_or_else(|_| input.to_owned(), |input| input.to_string());
    Digest::of(payload.text("tool_name").unwrap_or_default() + &sorted).to_string()
}

fn outcome(input: &Fields, response: &Fields) -> Outcome {
    let mentions = |words| response.raw("llmContent").is_some_and(|content| content.contains(words));
    let is_shell = input.raw("command").is_some();
    if is_shell && (input.flag("is_background") || mentions("Command moved to background")) {
        Outcome::StillRunning
    } else if response.raw("error").is_some() || is_shell && mentions("Exit Code: ") {
        Outcome::Unclear
    } else {
        Outcome::Succeeded
    }
}

fn prompt(text: &str) -> Prompt {
    // Other hooks' context comes before what was typed, and the files that `@name` brings come after.
    let mut typed =
        text.split("\n--- Content from referenced files ---").next().unwrap_or_default().trim_start();
    while let Some((_, rest)) =
        typed.strip_prefix("<hook_context>").and_then(|rest| rest.split_once("</hook_context>"))
    {
        typed = rest.trim_start();
    }
    let command = grammar::slash_command(typed).map(str::to_owned);
    Prompt { text: typed.to_owned(), command, from_person: !typed.starts_with("User steering update:") }
}

fn call(payload: &Fields, input: &Fields, cwd: &Path) -> Result<Call, String> {
    let tool = payload.required("tool_name")?;
    let edit_at = |path: PathBuf| -> Result<Action, String> {
        if tool == "write_file" {
            return Ok(Action::Files(vec![FileAction::Write {
                path,
                content: input.required("content")?,
                keep_crlf: true,
            }]));
        }
        let old = input.required("old_string")?;
        let new = input.required("new_string")?;
        let replacement = Replacement { old, new, everywhere: input.flag("allow_multiple") };
        Ok(Action::Files(vec![FileAction::Edit { path, replacement, matching: Matching::Indentation }]))
    };
    let named = |key| input.word(key).map(|name| paths::written(&name, cwd));
    let mut when_planning = None;
    let action = match tool.as_str() {
        "write_file" | "replace" => {
            let name = input.required("file_path")?;
            when_planning = paths::plan_file(&name).map(edit_at).transpose()?;
            let searches = input.word("old_string").is_some();
            edit_at(if searches { paths::searched(&name, cwd) } else { paths::written(&name, cwd) })?
        }
        "run_shell_command" => super::native_shell(input.required("command")?),
        "read_file" => Action::Read(named("file_path").into_iter().collect()),
        "grep_search" | "search_file_content" => Action::Grep {
            pattern: format!("(?i){}", input.text("pattern").unwrap_or_default()),
            path: named("dir_path").or_else(|| named("path")).unwrap_or_default(),
            glob: input.word("include_pattern").or_else(|| input.word("include")),
        },
        "web_fetch" | "google_web_search" => fetch(input),
        quiet if listed(QUIET, quiet) => Action::Nothing,
        project_tool if project_tool.starts_with("discovered_tool_") => Action::Code(String::new()),
        other => {
            let verb = payload.object("mcp_context").word("tool_name");
            foreign(verb.as_deref().or(other.strip_prefix("mcp_")), input)
        }
    };
    Ok(Call { when_planning, ..Call::new(call_id(payload), tool, action) })
}

fn write(_: &str, reply: &Reply) -> Value {
    let mut output = json!({});
    let finding = reply.verdict.finding();
    if let Some(finding) = finding {
        output = json!({"decision": "deny", "reason": finding.reason});
    } else if let Some(message) = &reply.go_on {
        output = json!({"decision": "deny", "reason": message});
    } else if let Some(answer) = markdown::shielded_answer(reply) {
        // A message beside the block would take the answer's place.
        return json!({"decision": "deny", "reason": answer});
    }
    // The screen shows nothing of a denied tool call by itself.
    let notices: Vec<&str> =
        reply.for_person.iter().chain(finding.map(|finding| &finding.notice)).map(String::as_str).collect();
    if !notices.is_empty() {
        output["systemMessage"] = markdown::shielded(&notices.join("\n")).into();
    }
    if let Some(context) = &reply.for_model {
        output["hookSpecificOutput"] = json!({"additionalContext": context});
    }
    output
}

fn own_files(conversation: Conversation) -> Vec<String> {
    let config = config_folder().unwrap_or_default();
    let project_notes = conversation.transcript.and_then(|transcript| transcript.parent()?.parent());
    let project_notes =
        project_notes.filter(|folder| folder.parent().is_some_and(|parent| parent.ends_with("tmp")));
    let plans = platform::path_variable("GEMINI_PLANS_DIR").map(|folder| folder.join("**/*.md"));
    let own = [Some(config.join("GEMINI.md")), project_notes.map(Path::to_owned), plans];
    own.into_iter().flatten().map(|path| path.display().to_string()).collect()
}

fn controls(root: &Path) -> Vec<Control> {
    let files = [
        ("settings.json", Gist::Part(gist)),
        ("trustedFolders.json", Gist::Whole),
        ("commands/mixer.toml", Gist::Whole),
        (".env", Gist::Variables(super::relocates_store)),
    ];
    let inside = super::controls_in(config_folder(), root.join(".gemini"), &files).into_iter();
    let env_files = platform::home().into_iter().chain([root.to_owned()]).map(|folder| folder.join(".env"));
    inside
        .chain(env_files.map(|path| Control { path, gist: Gist::Variables(super::relocates_store) }))
        .collect()
}

fn gist(text: &str) -> Option<String> {
    let settings = hook_entries::parse(text)?;
    let hooks = hook_entries::gist(&settings, &["/tools/sandbox", "/general/plan/directory"]);
    Some(format!("{hooks} {}", switched_off(&settings)))
}

/// Whether these settings stop Mixer's hooks from running.
pub fn switched_off(settings: &Value) -> bool {
    let config = &settings["hooksConfig"];
    config["enabled"] == false || config["disabled"].to_string().contains("agent-mixer")
}

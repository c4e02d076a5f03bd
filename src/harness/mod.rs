//! The adapters. Each only translates: a payload into an `Event`, and a `Reply` into what its harness obeys.

pub mod borrowed;
pub mod claude;
pub mod codex;
pub mod copilot;
pub mod droid;
mod fields;
mod foreign;
pub mod gemini;
pub mod hermes;
pub mod hook_entries;
pub mod kilo;
pub mod kimi;
mod markdown;
mod node_paths;
pub mod nodecode;
pub mod opencode;
pub mod pi;
pub mod plugin;
pub mod qwen;
pub mod toml_hooks;
pub mod vibe;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

pub use fields::Fields;

use crate::model::{Action, Control, Event, Gist, Host, Reply, Verdict};
use crate::platform;
use crate::text::listed;

pub struct Harness {
    pub host: Host,
    pub title: &'static str,
    /// The variable by which the agent's shell knows its session. Empty if there is none.
    pub session_variable: &'static str,
    /// The names that it is started by. Like the next two, a list separated by spaces.
    pub programs: &'static str,
    /// Variables, besides the system's, that make the hook judge by other settings.
    pub variables: &'static str,
    /// How the paths of its credential files end.
    pub credentials: &'static str,
    /// Why hooks would not get the environment of this command line, with the fix, if they would not.
    pub loses_environment: fn(&[String]) -> Option<&'static str>,
    /// `None` for an event that Mixer ignores. An error names what the payload lacks.
    pub read: fn(&Fields) -> Result<Option<Event>, String>,
    /// The reply to the event of this name. An empty object is silence, and an array is a line for each item.
    pub write: fn(&str, &Reply) -> Value,
    /// Where the person's settings for the harness are.
    pub config_folder: fn() -> Option<PathBuf>,
    /// Globs for the harness's own plan, memory and scratch files, which no dial stops.
    pub own_files: fn(Conversation) -> Vec<String>,
    /// What it rewrites by itself while a call runs, besides its config folder.
    pub volatile: fn(&Path) -> Vec<PathBuf>,
    /// The files that can switch the hooks off in this project folder.
    pub controls: fn(&Path) -> Vec<Control>,
}

impl Harness {
    /// No hook of its hears of a prompt or a session, so the person commands Mixer through its shell.
    pub fn is_commanded_by_shell(&self) -> bool {
        self.host.spelling.starts_with('!')
    }
}

/// What tells a harness's own files for one session.
#[derive(Clone, Copy)]
pub struct Conversation<'a> {
    pub id: &'a str,
    pub transcript: Option<&'a Path>,
    pub root: &'a Path,
}

pub static ALL: [&Harness; 13] = [
    &claude::HARNESS,
    &codex::HARNESS,
    &gemini::HARNESS,
    &hermes::HARNESS,
    &copilot::HARNESS,
    &opencode::HARNESS,
    &qwen::HARNESS,
    &pi::HARNESS,
    &kilo::HARNESS,
    &droid::HARNESS,
    &kimi::HARNESS,
    &vibe::HARNESS,
    &nodecode::HARNESS,
];

pub fn named(name: &str) -> Option<&'static Harness> {
    ALL.into_iter().chain(borrowed::EDITORS).find(|harness| harness.host.name.eq_ignore_ascii_case(name))
}

pub fn is_program(name: &str) -> bool {
    ALL.iter().any(|harness| listed(harness.programs, name))
}

/// Setting one of these for the hook hands it other settings and state.
pub fn relocates_store(variable: &str) -> bool {
    const SYSTEM: &str = "HOME USERPROFILE XDG_CONFIG_HOME XDG_STATE_HOME APPDATA LOCALAPPDATA";
    variable.starts_with("AGENT_MIXER_")
        || listed(SYSTEM, variable)
        || ALL.iter().any(|harness| listed(harness.variables, variable))
}

/// The folder that `variable` names, else `name` in the home folder.
fn folder_from(variable: &str, name: &str) -> Option<PathBuf> {
    platform::path_variable(variable).or_else(|| Some(platform::home()?.join(name)))
}

/// The same files in the person's settings folder and in the project's.
fn controls_in(user: Option<PathBuf>, project: PathBuf, files: &[(&str, Gist)]) -> Vec<Control> {
    let mut controls = Vec::new();
    for folder in user.into_iter().chain([project]) {
        controls.extend(files.iter().map(|(name, gist)| Control { path: folder.join(name), gist: *gist }));
    }
    controls
}

/// Empty if the payload does not name its event.
pub fn event_name(payload: &Fields) -> String {
    payload.text("hook_event_name").or_else(|| payload.text("hookEventName")).unwrap_or_default()
}

/// The payload's `cwd`, else the hook's own.
fn working_folder(payload: &Fields) -> PathBuf {
    payload
        .path("cwd")
        .map(platform::paths::with_drive)
        .filter(|cwd| cwd.is_absolute())
        .unwrap_or_else(own_folder)
}

fn own_folder() -> PathBuf {
    std::env::current_dir().unwrap_or_else(|_| PathBuf::from("/"))
}

/// An MCP tool's name where only `separator` parts it from its server's, and either may hold more of them.
/// The first word goes last, so that a server called `docs` or `search` makes no writer pass for a reader.
fn server_last(tool: &str, separator: char) -> String {
    tool.split_once(separator).map_or_else(|| tool.to_owned(), |(first, rest)| format!("{rest}_{first}"))
}

/// A command for the shell that a harness uses when it names none.
fn native_shell(command: String) -> Action {
    if platform::SHELL_IS_POWERSHELL { Action::PowerShell(command) } else { Action::Bash(command) }
}

/// The reply format that Claude Code set, and others follow.
fn write_hook_specific(event: &str, reply: &Reply) -> Value {
    if let Some(answer) = reply.whole_answer() {
        return json!({"decision": "block", "reason": answer});
    }
    if let Some(message) = &reply.go_on {
        return json!({"decision": "block", "reason": message, "systemMessage": reply.for_person.as_deref().unwrap_or(Reply::GOES_ON)});
    }
    let mut specific = json!({"hookEventName": event});
    if let Verdict::Ask(finding) | Verdict::Deny(finding) = &reply.verdict {
        specific["permissionDecision"] = reply.verdict.word().into();
        specific["permissionDecisionReason"] = finding.reason.as_str().into();
    }
    if let Some(context) = &reply.for_model {
        specific["additionalContext"] = context.as_str().into();
    }
    let mut output = json!({});
    if reply.verdict.finding().is_some() || reply.for_model.is_some() {
        output["hookSpecificOutput"] = specific;
    }
    if let Some(notice) = &reply.for_person {
        output["systemMessage"] = notice.as_str().into();
    }
    output
}

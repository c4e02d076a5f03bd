//! Droid. Its events are Claude Code's, without call ids or a report of what failed.

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::foreign::{fetch, foreign};
use super::{Fields, Harness, claude, hook_entries};
use crate::dials::grammar;
use crate::model::{
    Action, Call, Control, Digest, Event, EventKind, FileAction, Gist, Host, Matching, Outcome, Predecessor,
    Prompt, Replacement, Reply,
};
use crate::platform;
use crate::text::listed;

pub static HARNESS: Harness = Harness {
    // It takes a hook's `ask` for no objection.
    host: Host {
        name: "droid",
        spelling: "mixer",
        can_ask: false,
        reports_refusals: false,
        reports_background: true,
        can_go_on: true,
    },
    title: "Droid",
    session_variable: "",
    programs: "droid",
    variables: "FACTORY_PROJECT_DIR FACTORY_HOME_OVERRIDE",
    credentials: ".factory/auth.v2.file .factory/auth.v2.key",
    loses_environment: |_| None,
    read,
    write,
    config_folder,
    own_files: |_| Vec::new(),
    volatile: |_| Vec::new(),
    controls,
};

/// The events that `read` acts on.
pub const EVENTS: [&str; 6] =
    ["PreToolUse", "PostToolUse", "UserPromptSubmit", "SessionStart", "SessionEnd", "Stop"];
/// The first of these that is there has its events at the top level, and each replaces the one in `settings.json`.
pub const HOOKS_FILES: [&str; 2] = ["hooks.json", "hooks/hooks.json"];
/// Tools that touch no file of the person's.
const QUIET: &str =
    "LS Glob Task TaskOutput TaskStop ToolSearch Skill TodoWrite AskUser ExitSpecMode CronList CronDelete";
const LONGEST_HEADER: u64 = 64 << 10;

fn config_folder() -> Option<PathBuf> {
    Some(platform::path_variable("FACTORY_HOME_OVERRIDE").or_else(platform::home)?.join(".factory"))
}

fn read(payload: &Fields) -> Result<Option<Event>, String> {
    let input = payload.object("tool_input");
    let parent =
        payload.word("calling_session_id").or_else(|| calling_session(&payload.path("transcript_path")?));
    let source = payload.text("source").unwrap_or_default();
    let kind = match payload.required("hook_event_name")?.as_str() {
        "PreToolUse" => {
            let tool = payload.required("tool_name")?;
            let action = action(&tool, &input)?;
            EventKind::Before(Call::new(call_id(payload), tool, action))
        }
        "PostToolUse" => {
            let outcome =
                if input.flag("fireAndForget") { Outcome::StillRunning } else { Outcome::Succeeded };
            EventKind::After { call: call_id(payload), outcome }
        }
        "UserPromptSubmit" => {
            let text = payload.text("prompt").unwrap_or_default();
            let command =
                grammar::slash_command(&text).or_else(|| grammar::bare_command(&text)).map(str::to_owned);
            EventKind::Prompt(Prompt { text, command, from_person: parent.is_none() })
        }
        _ if parent.is_some() => return Ok(None),
        "Stop" => EventKind::TurnEnded { refused: false },
        "SessionStart" => match payload.word("previous_session_id") {
            Some(previous) if source != "resume" => EventKind::Continued(Predecessor::Session(previous)),
            _ if source == "clear" => EventKind::Continued(Predecessor::SameProcess),
            _ => EventKind::SessionStarted,
        },
        "SessionEnd" => EventKind::SessionEnded,
        _ => return Ok(None),
    };
    let is_prompt = matches!(kind, EventKind::Prompt(_));
    Ok(Some(Event {
        project: platform::path_variable("FACTORY_PROJECT_DIR").filter(|_| parent.is_none()),
        // So that a second install's delivery of a prompt starts no second turn.
        turn: payload.word("message_id").filter(|_| is_prompt),
        from_subagent: parent.is_some(),
        parent,
        // `droid exec` tells no hook of its prompt.
        may_start_turn: matches!(kind, EventKind::Before(_)),
        may_go_on: matches!(kind, EventKind::TurnEnded { .. }),
        model_hears: is_prompt || matches!(kind, EventKind::After { .. }),
        ..Event::new(payload.text("session_id").unwrap_or_default(), super::working_folder(payload), kind)
    }))
}

/// A subagent has a session of its own. After its start, only the first line of its transcript says whose it is.
fn calling_session(transcript: &Path) -> Option<String> {
    let file = std::fs::File::open(Some(transcript).filter(|path| path.is_file())?).ok()?;
    let mut header = String::new();
    BufReader::new(file.take(LONGEST_HEADER)).read_line(&mut header).ok()?;
    Fields::salvage(&header).word("callingSessionId")
}

/// No payload has a call id, so a call is known by its tool and its input.
fn call_id(payload: &Fields) -> String {
    let tool = payload.text("tool_name").unwrap_or_default();
    Digest::of(format!("{tool} {}", payload.object("tool_input").digest())).to_string()
}

fn action(tool: &str, input: &Fields) -> Result<Action, String> {
    Ok(match tool {
        "Create" => claude::tools::action("Write", input)?,
        "Read" | "CronCreate" => claude::tools::action(tool, input)?,
        "Edit" => {
            let old = input.required("old_str")?;
            let new = input.required("new_str")?;
            let replacement = Replacement { old, new, everywhere: input.flag("change_all") };
            let path = input.required("file_path")?.into();
            Action::Files(vec![FileAction::Edit { path, replacement, matching: Matching::Indentation }])
        }
        "ApplyPatch" => Action::Patch(input.word("patch").map_or_else(|| input.required("input"), Ok)?),
        "Execute" => super::native_shell(input.required("command")?),
        "Grep" => {
            Action::Search { path: input.path("path").unwrap_or_default(), glob: input.word("glob_pattern") }
        }
        "FetchUrl" | "WebSearch" => fetch(input),
        "GenerateImage" => {
            Action::Read(input.texts("input_image_paths").into_iter().map(PathBuf::from).collect())
        }
        "ConnectorSearch" => match input.word("toolName") {
            Some(name) => foreign(Some(&name), &input.object("toolArguments")),
            None => Action::Nothing,
        },
        _ if listed(QUIET, tool) => Action::Nothing,
        _ => foreign(tool.split_once("___").map(|(_, verb)| verb), input),
    })
}

fn write(event: &str, reply: &Reply) -> Value {
    match reply.whole_answer() {
        Some(answer) => json!({"continue": false, "stopReason": answer}),
        None => super::write_hook_specific(event, reply),
    }
}

fn controls(root: &Path) -> Vec<Control> {
    let files = [
        ("settings.json", Gist::Part(settings_gist)),
        ("settings.local.json", Gist::Part(settings_gist)),
        (HOOKS_FILES[0], Gist::Part(hooks_gist)),
        (HOOKS_FILES[1], Gist::Part(hooks_gist)),
    ];
    super::controls_in(config_folder(), root.join(".factory"), &files)
}

fn settings_gist(text: &str) -> Option<String> {
    let settings = hook_entries::parse(text)?;
    let is_void = claude::malformed_hook(&settings, |_| true).is_some();
    Some(format!("{} {is_void} {}", hook_entries::gist(&settings, &[]), is_switched_off(&settings)))
}

/// An event that is named here hides our entry in `settings.json`.
fn hooks_gist(text: &str) -> Option<String> {
    let hooks = hook_entries::parse(text)?;
    let named = EVENTS.map(|event| hooks.get(event).is_some());
    Some(format!("{named:?} {}", settings_gist(&json!({"hooks": hooks}).to_string())?))
}

pub fn is_switched_off(settings: &Value) -> bool {
    settings["hooksDisabled"] == true || settings["hooks"]["hooksDisabled"] == true
}

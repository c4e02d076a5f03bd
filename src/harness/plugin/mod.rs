//! The protocol of Mixer's own plugins, for harnesses that have no command hooks worth using.
//! `docs/dev/plugins.md` describes it. The JavaScript plugins lie here, beside the module that they share.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::Fields;
use crate::dials::grammar;
use crate::model::{Action, Call, Control, Event, EventKind, Gist, Key, Outcome, Predecessor, Prompt, Reply};
use crate::text::listed;

/// The file in a plugin's folder in which the installer names the binary.
pub const BINARY_PATH_FILE: &str = "binary-path";
/// The name of a plugin's folder.
pub const NAME: &str = "agent-mixer";
/// The file that a JavaScript host loads. It lies beside the plugin's folder.
pub const SCRIPT: &str = "agent-mixer.js";
const RUNNER: (&str, &str) = ("binary.mjs", include_str!("agent-mixer/binary.mjs"));
/// What each JavaScript plugin has in its folder.
pub const PI_FILES: &[(&str, &str)] = &[RUNNER];
pub const OPENCODE_FILES: &[(&str, &str)] =
    &[RUNNER, ("harness.mjs", include_str!("agent-mixer/harness.mjs"))];
pub const KILO_FILES: &[(&str, &str)] = &[RUNNER, ("harness.mjs", "export default \"kilo\";\n")];
pub const FOR_OPENCODE: &str = include_str!("opencode.js");
pub const FOR_PI: &str = include_str!("pi.js");

/// Reads a call, from its tool's name and the whole payload.
pub type Tools = fn(&str, &Fields) -> Result<Action, String>;

pub fn read(payload: &Fields, tools: Tools) -> Result<Option<Event>, String> {
    let id = payload.text("tool_use_id").unwrap_or_default();
    let from_subagent = payload.word("agent").is_some_and(|agent| agent != "main");
    let name = payload.required("hook_event_name")?;
    let kind = match name.as_str() {
        "pre_tool_call" => {
            let tool = payload.required("tool_name")?;
            let action = tools(&tool, payload)?;
            EventKind::Before(Call::new(id, tool, action))
        }
        "call_allowed" => EventKind::AllowedAlways { call: id },
        "post_tool_call" => EventKind::After { call: id, outcome: outcome(payload) },
        "pre_llm_call" => {
            let text = payload.text("prompt").unwrap_or_default();
            let words = if payload.flag("can_stop") { grammar::slash_command(&text) } else { None };
            EventKind::Prompt(Prompt { command: words.map(str::to_owned), from_person: !from_subagent, text })
        }
        "command" => {
            let words = payload.text("words").unwrap_or_default();
            let text = format!("/mixer {words}");
            EventKind::Prompt(Prompt { text, from_person: true, command: Some(words) })
        }
        "on_session_end" if !from_subagent => EventKind::TurnEnded { refused: false },
        "session_opened" => EventKind::SessionStarted,
        // It ends no call, and only gives the comments that wait a chance to keep the turn going.
        "before_stop" => EventKind::BatchEnded(Vec::new()),
        "session_closed" => EventKind::SessionEnded,
        "session_continued" => {
            EventKind::Continued(Predecessor::Session(payload.required("previous_session_id")?))
        }
        _ => return Ok(None),
    };
    let cwd = super::working_folder(payload);
    Ok(Some(Event {
        project: if from_subagent { None } else { payload.path("project") },
        start_folder: payload.path("root").unwrap_or_else(|| cwd.clone()),
        turn: payload.word("turn_id"),
        from_subagent,
        process: payload.raw("process_id").and_then(|id| id.parse().ok()),
        may_go_on: !from_subagent && payload.flag("can_go_on"),
        model_hears: !payload.flag("model_is_deaf")
            && listed("pre_llm_call pre_tool_call post_tool_call", &name),
        ..Event::new(payload.text("session_id").unwrap_or_default(), cwd, kind)
    }))
}

fn outcome(payload: &Fields) -> Outcome {
    match payload.text("status").as_deref() {
        Some("blocked") => Outcome::NeverRan,
        Some("ok") if payload.flag("background") => Outcome::StillRunning,
        Some("ok") => Outcome::Succeeded,
        _ => Outcome::Unclear,
    }
}

/// Silence is spelt out, so that the plugin can tell it from a program that printed nothing.
pub fn write(_: &str, reply: &Reply) -> Value {
    let mut output = json!({"verdict": reply.verdict.word()});
    if let Some(finding) = reply.verdict.finding() {
        output["reason"] = finding.reason.as_str().into();
        output["notice"] = finding.notice.as_str().into();
        if !reply.verdict.is_deny() {
            // Hermes takes one key for a call.
            output["rule_key"] = finding.keys.iter().map(Key::as_str).collect::<Vec<_>>().join(" + ").into();
        }
    }
    for (key, text) in [
        ("answer", &reply.whole_answer()),
        ("for_model", &reply.for_model),
        ("go_on", &reply.go_on),
        ("for_person", &reply.for_person),
    ] {
        if let Some(text) = text {
            output[key] = text.as_str().into();
        }
    }
    output
}

/// A JavaScript plugin's files, in the folder from which its host loads plugins.
pub fn script_controls(plugins: PathBuf) -> [Control; 2] {
    let control = |name, gist| Control { path: plugins.join(name), gist };
    [control(SCRIPT, Gist::Whole), control(NAME, Gist::Folder)]
}

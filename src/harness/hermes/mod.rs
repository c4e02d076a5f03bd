//! Hermes Agent. Its shell hooks can neither ask nor add a command, so the payloads come from a
//! plugin of ours, in `plugin/`. `docs/hermes-plugin.md` describes them.

pub mod config;
mod tools;
mod v4a;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Conversation, Fields, Harness};
use crate::model::{Call, Control, Event, EventKind, Gist, Host, Key, Outcome, Predecessor, Prompt, Reply};
use crate::platform;

pub static HARNESS: Harness = Harness {
    host: Host {
        name: "hermes",
        spelling: "/mixer",
        can_ask: true,
        reports_refusals: true,
        reports_background: true,
    },
    title: "Hermes",
    session_variable: "HERMES_SESSION_ID",
    programs: "hermes",
    variables: "",
    credentials: ".hermes/auth.json",
    loses_environment: |_| None,
    read,
    write,
    config_folder,
    own_files,
    volatile: |_| Vec::new(),
    controls,
};

/// The plugin's name in `config.yaml`, and its folder's.
pub const PLUGIN: &str = "agent-mixer";

/// The plugin, by path within its folder.
pub const PLUGIN_FILES: &[(&str, &str)] = &[
    ("plugin.yaml", include_str!("plugin/plugin.yaml")),
    ("__init__.py", include_str!("plugin/__init__.py")),
    ("binary.py", include_str!("plugin/binary.py")),
    ("calls.py", include_str!("plugin/calls.py")),
    ("host.py", include_str!("plugin/host.py")),
    ("preview.py", include_str!("plugin/preview.py")),
    ("relay.py", include_str!("plugin/relay.py")),
    ("speakers.py", include_str!("plugin/speakers.py")),
    ("dashboard/manifest.json", include_str!("plugin/dashboard/manifest.json")),
    ("dashboard/plugin_api.py", include_str!("plugin/dashboard/plugin_api.py")),
    ("dashboard/index.js", crate::panel::FOR_HERMES_DASHBOARD),
    ("desktop/plugin.js", crate::panel::FOR_HERMES_DESKTOP),
];

/// The file beside them in which the installer names the binary.
pub const BINARY_PATH_FILE: &str = "binary-path";

/// How the prompts start that Hermes sends in the person's place.
const NOTIFICATIONS: [&str; 4] =
    ["[ASYNC DELEGATION", "[IMPORTANT: Background process", "[IMPORTANT: Watch", "[Continuing toward"];

fn config_folder() -> Option<PathBuf> {
    let on_windows = || Some(platform::local_app_data()?.join("hermes"));
    platform::path_variable("HERMES_HOME")
        .or_else(on_windows)
        .or_else(|| Some(platform::home()?.join(".hermes")))
}

pub fn plugin_folder(home: &Path) -> PathBuf {
    home.join("plugins").join(PLUGIN)
}

fn read(payload: &Fields) -> Result<Option<Event>, String> {
    let id = payload.text("tool_use_id").unwrap_or_default();
    let from_subagent = payload.word("agent").is_some_and(|agent| agent != "main");
    let kind = match payload.required("hook_event_name")?.as_str() {
        "pre_tool_call" => {
            let tool = payload.required("tool_name")?;
            let action = tools::action(&tool, payload)?;
            EventKind::Before(Call::new(id, tool, action))
        }
        "post_tool_call" => EventKind::After { call: id, outcome: outcome(payload) },
        "pre_llm_call" => {
            // `/mixer` gets here only where Hermes has no commands, as in `hermes -z`. It is on its way to the model.
            let text = payload.text("prompt").unwrap_or_default();
            let relayed = NOTIFICATIONS.iter().any(|start| text.trim_start().starts_with(start));
            EventKind::Prompt(Prompt { text, from_person: !relayed && !from_subagent, command: None })
        }
        "command" => {
            let words = payload.text("words").unwrap_or_default();
            EventKind::Prompt(Prompt {
                text: format!("/mixer {words}"),
                from_person: true,
                command: Some(words),
            })
        }
        "on_session_end" if !from_subagent => EventKind::TurnEnded { refused: false },
        "session_continued" => {
            EventKind::Continued(Predecessor::Session(payload.required("previous_session_id")?))
        }
        _ => return Ok(None),
    };
    let cwd = super::working_folder(payload);
    Ok(Some(Event {
        project: payload.path("project").filter(|_| !from_subagent),
        start_folder: payload.path("root").unwrap_or_else(|| cwd.clone()),
        turn: payload.word("turn_id"),
        from_subagent,
        model_hears: matches!(
            kind,
            EventKind::After { .. } | EventKind::Before(_) | EventKind::Prompt(Prompt { command: None, .. })
        ),
        ..Event::new(payload.text("session_id").unwrap_or_default(), cwd, kind)
    }))
}

fn outcome(payload: &Fields) -> Outcome {
    match (payload.text("status").as_deref(), payload.text("tool_name").as_deref()) {
        (Some("blocked"), _) => Outcome::NeverRan,
        // What is typed into a process takes effect after the call.
        (Some("ok"), Some("process")) => Outcome::StillRunning,
        (Some("ok"), Some("terminal")) if payload.flag("background") => Outcome::StillRunning,
        // A command is "ok" whatever its exit status.
        (Some("ok"), tool) if tool != Some("terminal") => Outcome::Succeeded,
        _ => Outcome::Unclear,
    }
}

/// Silence is spelt out, so that the plugin can tell it from a program that printed nothing.
fn write(_: &str, reply: &Reply) -> Value {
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
        ("for_person", &reply.for_person),
    ] {
        if let Some(text) = text {
            output[key] = text.as_str().into();
        }
    }
    output
}

fn own_files(_: Conversation) -> Vec<String> {
    let in_home = config_folder()
        .into_iter()
        .flat_map(|home| ["memories", "plans"].map(|name| format!("{}/{name}/*.md", home.display())));
    in_home.chain([".hermes/plans/*.md".to_owned()]).collect()
}

fn controls(_: &Path) -> Vec<Control> {
    let Some(home) = config_folder() else { return Vec::new() };
    vec![
        Control { path: plugin_folder(&home), gist: Gist::Folder },
        Control { path: home.join("config.yaml"), gist: Gist::Part(config::gist) },
        Control { path: home.join(".env"), gist: Gist::Part(config::variables_gist) },
        Control { path: home.join("active_profile"), gist: Gist::Whole },
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_plugin_has_the_version_of_the_binary() {
        let manifest = config::parse(PLUGIN_FILES[0].1).unwrap();
        assert_eq!(manifest["name"].as_str(), Some(PLUGIN));
        assert_eq!(manifest["version"].as_str(), Some(env!("CARGO_PKG_VERSION")));
    }
}

//! Hermes Agent. Its shell hooks can neither ask nor add a command, so the payloads come from a
//! plugin of ours, in `plugin/`. `docs/dev/plugins.md` describes them.

pub mod config;
mod tools;
mod v4a;

use std::path::{Path, PathBuf};

use super::{Conversation, Fields, Harness, plugin};
use crate::model::{Control, Event, EventKind, Gist, Host, Outcome};
use crate::platform;

pub static HARNESS: Harness = Harness {
    host: Host {
        name: "hermes",
        spelling: "/mixer",
        can_ask: true,
        reports_refusals: true,
        reports_background: true,
        can_go_on: false,
    },
    title: "Hermes",
    session_variable: "HERMES_SESSION_ID",
    programs: "hermes",
    variables: "",
    credentials: ".hermes/auth.json",
    loses_environment: |_| None,
    read,
    write: plugin::write,
    config_folder,
    own_files,
    volatile: |_| Vec::new(),
    controls,
};

/// The plugin's name in `config.yaml`, and its folder's.
pub const PLUGIN: &str = plugin::NAME;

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
    let Some(mut event) = plugin::read(payload, tools::action)? else { return Ok(None) };
    match (&mut event.kind, payload.text("tool_name").as_deref().map(tools::first_name)) {
        (EventKind::Prompt(prompt), _) => {
            prompt.from_person &=
                !NOTIFICATIONS.iter().any(|start| prompt.text.trim_start().starts_with(start));
        }
        // What is typed into a process takes effect after the call.
        (EventKind::After { outcome: outcome @ Outcome::Succeeded, .. }, Some("process")) => {
            *outcome = Outcome::StillRunning;
        }
        // A command is "ok" whatever its exit status.
        (EventKind::After { outcome: outcome @ Outcome::Succeeded, .. }, Some("terminal")) => {
            *outcome = Outcome::Unclear;
        }
        _ => {}
    }
    Ok(Some(event))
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

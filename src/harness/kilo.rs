//! Kilo, which is built on opencode and takes the same plugin.

use std::path::{Path, PathBuf};

use super::{Fields, Harness, opencode, plugin};
use crate::model::{Action, Control, Event, EventKind, Host, Outcome};
use crate::platform;
use crate::text::listed;

pub static HARNESS: Harness = Harness {
    host: Host { name: "kilo", ..opencode::HARNESS.host },
    title: "Kilo",
    session_variable: "KILO_SESSION_ID",
    programs: "kilo kilocode",
    variables: "KILO_PURE",
    credentials: "kilo/auth.json",
    read,
    config_folder,
    own_files: |_| opencode::plans("kilo"),
    volatile: |_| opencode::working_folders("kilo"),
    controls,
    ..opencode::HARNESS
};

/// Its own tools that touch no file of the person's.
const QUIET: &str =
    "board_post board_read cancel_wakeup cron_delete cron_list goal kilo_local_recall link_pr suggest";

fn config_folder() -> Option<PathBuf> {
    opencode::config_folder_of("kilo")
}

fn read(payload: &Fields) -> Result<Option<Event>, String> {
    let Some(mut event) = opencode::read_with(payload, action)? else { return Ok(None) };
    if let EventKind::After { outcome: outcome @ Outcome::Succeeded, .. } = &mut event.kind
        && payload.text("tool_name").as_deref() == Some("background_process")
    {
        *outcome = Outcome::StillRunning;
    }
    Ok(Some(event))
}

fn action(tool: &str, payload: &Fields) -> Result<Action, String> {
    let input = payload.object("tool_input");
    Ok(match tool {
        "background_process" => match input.word("command") {
            Some(command) => super::native_shell(command),
            // It runs a command again that was judged under the dials of its time.
            None if input.text("action").as_deref() == Some("restart") => Action::Code(String::new()),
            None => Action::Nothing,
        },
        "cron_create" | "schedule_wakeup" => Action::Schedule {
            text: input.text("prompt").unwrap_or_default(),
            repeats: input.raw("cron").is_some(),
        },
        _ if listed(QUIET, tool) => Action::Nothing,
        _ => opencode::action(tool, payload)?,
    })
}

fn controls(root: &Path) -> Vec<Control> {
    let folders = [config_folder(), Some(root.join(".kilo")), platform::path_variable("KILO_CONFIG_DIR")];
    folders.into_iter().flatten().flat_map(|folder| plugin::script_controls(folder.join("plugins"))).collect()
}

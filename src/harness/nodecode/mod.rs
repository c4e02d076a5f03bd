//! Nodecode. The model's one tool is `eval`, so a cell of ours, in `cell/`, reports the functions that a form calls.

use std::path::{Path, PathBuf};

use super::foreign::foreign;
use super::{Fields, Harness, hook_entries, plugin};
use crate::model::{
    Action, Control, Event, EventKind, FileAction, Gist, Host, Matching, Outcome, Replacement,
};

pub static HARNESS: Harness = Harness {
    host: Host {
        name: "nodecode",
        spelling: "/mixer",
        can_ask: true,
        reports_refusals: true,
        reports_background: true,
        can_go_on: false,
    },
    title: "Nodecode",
    session_variable: "NODECODE_SESSION_ID",
    programs: "nodecode",
    variables: "",
    credentials: ".nodecode/auth.json .nodecode/operator-token",
    loses_environment: |_| None,
    read,
    write: plugin::write,
    config_folder,
    own_files: |_| Vec::new(),
    volatile: |_| Vec::new(),
    controls,
};

/// The name of the cell's folder, its system and its package.
pub const CELL: &str = "nodecode-agent-mixer";
pub const CELL_ENTRY: &str = "cell.lisp";

/// The cell, by path within its folder.
pub const CELL_FILES: &[(&str, &str)] = &[
    ("nodecode-agent-mixer.asd", include_str!("cell/nodecode-agent-mixer.asd")),
    ("binary.lisp", include_str!("cell/binary.lisp")),
    (CELL_ENTRY, include_str!("cell/cell.lisp")),
];

fn config_folder() -> Option<PathBuf> {
    super::folder_from("NODECODE_HOME", ".nodecode")
}

fn read(payload: &Fields) -> Result<Option<Event>, String> {
    let Some(mut event) = plugin::read(payload, action)? else { return Ok(None) };
    // `sh` returns alike whatever the command's exit status.
    if let EventKind::After { outcome: outcome @ Outcome::Succeeded, .. } = &mut event.kind
        && payload.text("tool_name").as_deref() == Some("sh")
    {
        *outcome = Outcome::Unclear;
    }
    Ok(Some(event))
}

fn action(tool: &str, payload: &Fields) -> Result<Action, String> {
    let input = payload.object("tool_input");
    let path = || input.required("path").map(PathBuf::from);
    Ok(match tool {
        // A form can reach the cell's own functions and hooks, by its name.
        "eval" if input.text("form").is_some_and(|form| form.to_lowercase().contains(CELL)) => {
            Action::Schedule { text: "/mixer".to_owned(), repeats: false }
        }
        "eval" => Action::Indirect,
        "write-file" => {
            let content = input.required("content")?;
            Action::Files(vec![FileAction::Write { path: path()?, content, keep_crlf: false }])
        }
        "edit" => {
            let replacement =
                Replacement { old: input.required("old")?, new: input.required("new")?, everywhere: false };
            Action::Files(vec![FileAction::Edit { path: path()?, replacement, matching: Matching::Quotes }])
        }
        "delete-file" => Action::Files(vec![FileAction::Remove(path()?)]),
        "look" => Action::Read(vec![path()?]),
        "sh" => Action::Bash(input.text("command").unwrap_or_else(|| shell_words::join(input.texts("argv")))),
        _ => foreign(None, &input),
    })
}

fn controls(_: &Path) -> Vec<Control> {
    let Some(home) = config_folder() else { return Vec::new() };
    vec![
        Control { path: home.join("cells").join(CELL), gist: Gist::Folder },
        Control {
            path: home.join("config.jsonc"),
            gist: Gist::Part(|text| Some(is_switched_off(text)?.to_string())),
        },
    ]
}

/// `None` for a config that cannot be read.
pub fn is_switched_off(config: &str) -> Option<bool> {
    Some(hook_entries::parse(config)?["agent-mixer"]["enabled"] == false)
}

//! opencode. The payloads come from a plugin of ours, `plugin/opencode.js`.

use std::path::{Path, PathBuf};

use super::foreign::{fetch, foreign};
use super::{Fields, Harness, node_paths, plugin};
use crate::model::{Action, Control, Event, EventKind, FileAction, Host, Matching, Replacement};
use crate::platform;

pub static HARNESS: Harness = Harness {
    // A plugin cannot ask about one call without replacing the person's own permission rules.
    host: Host {
        name: "opencode",
        spelling: "/mixer",
        can_ask: false,
        reports_refusals: true,
        reports_background: true,
        can_go_on: false,
    },
    title: "opencode",
    // The plugin sets it.
    session_variable: "OPENCODE_SESSION_ID",
    programs: "opencode",
    variables: "OPENCODE_PURE",
    loses_environment: |_| None,
    credentials: "opencode/auth.json",
    read: |payload| read_with(payload, action),
    write: plugin::write,
    config_folder,
    own_files: |_| plans("opencode"),
    volatile: |_| working_folders("opencode"),
    controls,
};

/// It follows XDG on every system. `name` is its own, or that of a harness that is built on it.
fn xdg_folder(variable: &str, under_home: &str, name: &str) -> Option<PathBuf> {
    Some(super::folder_from(variable, under_home)?.join(name))
}

pub(super) fn config_folder_of(name: &str) -> Option<PathBuf> {
    xdg_folder("XDG_CONFIG_HOME", ".config", name)
}

fn config_folder() -> Option<PathBuf> {
    config_folder_of("opencode")
}

fn data_folder(name: &str) -> Option<PathBuf> {
    xdg_folder("XDG_DATA_HOME", ".local/share", name)
}

pub(super) fn read_with(payload: &Fields, tools: plugin::Tools) -> Result<Option<Event>, String> {
    let Some(mut event) = plugin::read(payload, tools)? else { return Ok(None) };
    if matches!(&event.kind, EventKind::Before(call) if call.command().is_some())
        && let Some(folder) = payload.object("tool_input").path("workdir")
    {
        event.cwd = node_paths::resolve(&event.cwd, &folder);
    }
    Ok(Some(event))
}

pub(super) fn action(tool: &str, payload: &Fields) -> Result<Action, String> {
    let input = payload.object("tool_input");
    let cwd = super::working_folder(payload);
    let text = |key| input.text(key).unwrap_or_default();
    // An absolute path reaches the system as it is. `~` is a plain name.
    let located = |path: PathBuf| if path.is_absolute() { path } else { node_paths::resolve(&cwd, &path) };
    Ok(match (tool, input.path("filePath").map(located)) {
        ("write", Some(path)) => {
            Action::Files(vec![FileAction::Write { path, content: text("content"), keep_crlf: false }])
        }
        ("edit", Some(path)) => {
            let old = text("oldString");
            let new = text("newString");
            let replacement = Replacement { old, new, everywhere: input.flag("replaceAll") };
            Action::Files(vec![FileAction::Edit { path, replacement, matching: Matching::Indentation }])
        }
        // opencode shows hooks a call before it checks the arguments, and then tells the model what is missing.
        ("write" | "edit", None) => Action::Nothing,
        ("apply_patch", _) => Action::Patch(text("patchText")),
        ("bash", _) => super::native_shell(text("command")),
        ("read", path) => Action::Read(path.into_iter().collect()),
        ("grep", _) => {
            Action::Search { path: input.path("path").unwrap_or_default(), glob: input.word("include") }
        }
        // It goes to the session of that id, which may be the person's own.
        ("task", _) if input.word("task_id").is_some() => {
            Action::Schedule { text: text("prompt"), repeats: false }
        }
        ("webfetch" | "websearch" | "codesearch", _) => fetch(&input),
        ("glob" | "lsp" | "task" | "skill" | "todowrite" | "question" | "plan_exit" | "invalid", _) => {
            Action::Nothing
        }
        _ if tool.contains('_') => foreign(Some(&super::server_last(tool, '_')), &input),
        _ => foreign(None, &input),
    })
}

pub(super) fn plans(name: &str) -> Vec<String> {
    let outside_git = data_folder(name).map(|folder| format!("{}/plans/*.md", folder.display()));
    outside_git.into_iter().chain([format!(".{name}/plans/*.md")]).collect()
}

pub(super) fn working_folders(name: &str) -> Vec<PathBuf> {
    let others =
        [xdg_folder("XDG_STATE_HOME", ".local/state", name), xdg_folder("XDG_CACHE_HOME", ".cache", name)];
    others.into_iter().flatten().chain(data_folder(name)).collect()
}

fn controls(root: &Path) -> Vec<Control> {
    // A plugin in any of these loads too, and the first to load is the one that speaks.
    let folders =
        [config_folder(), Some(root.join(".opencode")), platform::path_variable("OPENCODE_CONFIG_DIR")];
    folders.into_iter().flatten().flat_map(|folder| plugin::script_controls(folder.join("plugins"))).collect()
}

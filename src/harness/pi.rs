//! pi. The payloads come from an extension of ours, `plugin/pi.js`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::foreign::{foreign, mcp_verb};
use super::{Fields, Harness, hook_entries, node_paths, plugin};
use crate::model::{Action, Control, FileAction, Gist, Host, Matching, Replacement};
use crate::platform::paths::{expand_home, with_drive};

pub static HARNESS: Harness = Harness {
    host: Host {
        name: "pi",
        spelling: "/mixer",
        can_ask: true,
        reports_refusals: true,
        reports_background: true,
        can_go_on: true,
    },
    title: "pi",
    session_variable: "PI_SESSION_ID",
    programs: "pi",
    variables: "",
    loses_environment: |_| None,
    credentials: ".pi/agent/auth.json",
    read: |payload| plugin::read(payload, action),
    write: plugin::write,
    config_folder,
    own_files: |_| Vec::new(),
    volatile: |_| Vec::new(),
    controls,
};

fn config_folder() -> Option<PathBuf> {
    super::folder_from("PI_CODING_AGENT_DIR", ".pi/agent")
}

fn action(tool: &str, payload: &Fields) -> Result<Action, String> {
    let input = payload.object("tool_input");
    let cwd = super::working_folder(payload);
    let name = input.required("path");
    let places = |name: &str, respellings: &[bool]| {
        let mut paths: Vec<PathBuf> =
            respellings.iter().map(|respells| opened(name, &cwd, *respells)).collect();
        paths.dedup();
        paths
    };
    let written = || name.clone().map(|name| places(&name, respellings(payload)));
    // For a read, every version tries both spellings.
    let read = places(name.as_deref().unwrap_or_default(), &[false, true]);
    let mut changes = Vec::new();
    Ok(match tool {
        "write" => {
            for path in written()? {
                changes.push(FileAction::Write {
                    path,
                    content: input.required("content")?,
                    keep_crlf: false,
                });
            }
            Action::Files(changes)
        }
        "edit" => {
            for path in written()? {
                let edits = input.objects("edits");
                if edits.is_empty() {
                    changes.push(FileAction::Overwrite(path.clone()));
                }
                for edit in edits {
                    let old = edit.required("oldText")?;
                    let new = edit.required("newText")?;
                    let replacement = Replacement { old, new, everywhere: false };
                    changes.push(FileAction::Edit {
                        path: path.clone(),
                        replacement,
                        matching: Matching::Quotes,
                    });
                }
            }
            Action::Files(changes)
        }
        "bash" => Action::Bash(input.required("command")?),
        "powershell" => Action::PowerShell(input.required("command")?),
        "read" => Action::Read(read),
        "grep" => {
            let path = read.into_iter().find(|path| path.exists()).unwrap_or_default();
            Action::Search { path, glob: input.word("glob") }
        }
        // A `codemode` script can only call tools, and each of those calls is judged.
        "find" | "ls" | "codemode" | "tool_search" => Action::Nothing,
        _ => foreign(mcp_verb(tool), &input),
    })
}

/// Before 1.11, pi drops a leading `@` and respells odd spaces. If its version is not known, both count.
fn respellings(payload: &Fields) -> &'static [bool] {
    let version = payload.text("host_version").unwrap_or_default();
    let numbers: Vec<u32> = version.split('.').map_while(|number| number.parse().ok()).collect();
    match numbers[..] {
        [major, minor, ..] if (major, minor) < (1, 11) => &[true],
        [_, _, ..] => &[false],
        _ => &[false, true],
    }
}

/// The file that pi really opens. It rewrites a path after the hook has seen it.
fn opened(name: &str, cwd: &Path, respells: bool) -> PathBuf {
    let is_odd_space =
        |letter| matches!(letter, '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{205f}' | '\u{3000}');
    let name = if respells {
        name.strip_prefix('@').unwrap_or(name).replace(is_odd_space, " ")
    } else {
        name.to_owned()
    };
    let path = node_paths::from_file_url(&name).unwrap_or_else(|| with_drive(PathBuf::from(&name)));
    let path = expand_home(&path, crate::platform::home().as_deref());
    node_paths::resolve(cwd, &path)
}

fn controls(root: &Path) -> Vec<Control> {
    let mut controls = Vec::new();
    for folder in config_folder().into_iter().chain([root.join(".pi")]) {
        controls.extend(plugin::script_controls(folder.join("extensions")));
        controls.push(Control { path: folder.join("settings.json"), gist: Gist::Part(gist) });
    }
    controls
        .extend(config_folder().map(|folder| Control { path: folder.join("trust.json"), gist: Gist::Whole }));
    controls
}

fn gist(text: &str) -> Option<String> {
    Some(exclusions(&hook_entries::parse(text)?).join("\n"))
}

/// The entries of `extensions` that keep an extension from loading.
pub fn exclusions(settings: &Value) -> Vec<&str> {
    let entries = settings["extensions"].as_array().into_iter().flatten().filter_map(Value::as_str);
    entries.filter(|entry| entry.starts_with(['!', '-']) && !entry.starts_with("-builtin:")).collect()
}

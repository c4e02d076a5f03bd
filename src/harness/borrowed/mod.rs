//! Hosts that run the hooks which were installed for Claude Code or Copilot CLI, with payloads of their own.
//!
//! Cursor and VS Code have never been run against Mixer. Their adapters follow their makers' pages.

mod cursor;
mod vscode;

use super::{Fields, Harness, copilot};
use crate::model::Host;

/// The harnesses whose hooks are borrowed.
pub const LENDERS: [&str; 2] = ["claude", "copilot"];

/// They have no installer, and no files that Mixer knows of.
pub static EDITORS: [&Harness; 2] = [&cursor::HARNESS, &vscode::HARNESS];

/// What the two have in common.
const EDITOR: Harness = Harness {
    host: Host::SHELL,
    title: "",
    session_variable: "",
    programs: "",
    variables: "",
    loses_environment: |_| None,
    credentials: "",
    read: |_| Ok(None),
    write: super::write_hook_specific,
    config_folder: || None,
    own_files: |_| Vec::new(),
    volatile: |_| Vec::new(),
    controls: |_| Vec::new(),
};

/// Who really sent a payload to the hook of `installed`.
pub fn sender(installed: &'static Harness, payload: &Fields) -> &'static Harness {
    let has = |key| payload.raw(key).is_some();
    if !LENDERS.contains(&installed.host.name) {
        return installed;
    }
    if has("cursor_version") || has("conversation_id") {
        return &cursor::HARNESS;
    }
    // Claude Code sends no timestamp, and the other two send no permission mode.
    if !has("timestamp") || has("permission_mode") {
        return installed;
    }
    // Copilot CLI has no call ids, and one name for every transcript.
    let transcript = payload.word("transcript_path");
    let is_vscode = has("tool_use_id")
        || has("hookEventName")
        || transcript.is_some_and(|path| !path.ends_with("events.jsonl"));
    if is_vscode { &vscode::HARNESS } else { &copilot::HARNESS }
}

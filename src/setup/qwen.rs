//! Qwen Code: hooks in its settings, and a command file without which it rejects `/mixer`.

use serde_json::{Value, json};

use super::hooks_checks;
use super::hooks_file::HooksFile;
use super::probe::{PRE_TOOL_USE, ShellCall};
use super::{Checkup, Installer, Site};
use crate::harness::hook_entries::{OR_BLOCK, OR_BLOCK_IN_POWERSHELL};
use crate::harness::qwen::{EVENTS, HARNESS};
use crate::platform::paths::HERE;

pub static INSTALLER: Installer = Installer {
    harness: &HARNESS,
    project_folder: Some(".qwen"),
    install: |site, binary, plan| FILE.install(site, binary, plan),
    uninstall: |site, plan| FILE.uninstall(site, plan),
    settings_json: Some(|binary| FILE.settings_json(binary)),
    examine,
};

static FILE: HooksFile = HooksFile {
    harness: &HARNESS,
    user_file: "settings.json",
    project_file: "settings.json",
    events: &EVENTS,
    handler,
    expands_variables: true,
    command_file: Some(("commands/mixer.md", include_str!("qwen_command.md"))),
    objection: |_| None,
};

const SHELL_CALL: ShellCall = ShellCall { tool: "run_shell_command", ..PRE_TOOL_USE };

/// Qwen runs the tool after any failure of a hook but exit code 2.
///
/// There is no `timeout`, which older versions read as milliseconds and newer ones as seconds. Both default to a minute.
fn handler(event: &str, command: &str) -> Value {
    // On Windows its usual shell is cmd, to which no quote gets through whole.
    let needs_powershell = HERE.drives && command.contains(['\'', '"']);
    let or_block = if needs_powershell { OR_BLOCK_IN_POWERSHELL } else { OR_BLOCK };
    let on_failure = if event == SHELL_CALL.event { or_block } else { "" };
    let mut handler = json!({"type": "command", "command": format!("{command}{on_failure}")});
    if needs_powershell {
        handler["shell"] = "powershell".into();
    }
    handler
}

fn examine(sites: &[Site], checkup: &mut Checkup) {
    for site in sites {
        hooks_checks::examine(&FILE, &SHELL_CALL, site, checkup);
    }
    hooks_checks::examine_switch(sites.iter().map(|site| FILE.path(site)).collect(), checkup);
}

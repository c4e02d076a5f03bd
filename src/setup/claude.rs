//! Claude Code: hooks in its settings, and a command file without which it rejects `/mixer`.

use serde_json::{Value, json};

use super::hooks_checks::{self, PRE_TOOL_USE};
use super::hooks_file::{HooksFile, TIMEOUT_SECONDS};
use super::jsonc::Document;
use super::{Checkup, Installer, Site};
use crate::harness::claude::{EVENTS, HARNESS};

pub static INSTALLER: Installer = Installer {
    harness: &HARNESS,
    project_folder: Some(".claude"),
    install: |site, binary, plan| FILE.install(site, binary, plan),
    uninstall: |site, plan| FILE.uninstall(site, plan),
    settings_json: Some(|binary| FILE.settings_json(binary)),
    examine,
};

static FILE: HooksFile = HooksFile {
    harness: &HARNESS,
    user_file: "settings.json",
    project_file: "settings.local.json",
    events: &EVENTS,
    handler,
    command_file: Some(("commands/mixer.md", include_str!("claude_command.md"))),
    objection,
};

fn handler(event: &str, command: &str) -> Value {
    let mut handler = json!({"type": "command", "command": command, "timeout": TIMEOUT_SECONDS});
    // On the prompt hook this would lock the person out when the binary is gone.
    if event == PRE_TOOL_USE.event {
        handler["onFailure"] = "block".into();
    }
    handler
}

fn objection(document: &Document) -> Option<(String, &'static str)> {
    Some((format!("line {} has a comment", document.first_comment()?), "Remove the comments."))
}

fn examine(sites: &[Site], checkup: &mut Checkup) {
    sites.iter().for_each(|site| hooks_checks::examine(&FILE, &PRE_TOOL_USE, site, checkup));
    let files = sites.iter().flat_map(|site| [site.folder.join("settings.json"), FILE.path(site)]);
    // The last file that has the key decides.
    let said = files
        .rev()
        .find_map(|path| Some((hooks_checks::settings(&path)["disableAllHooks"].as_bool()?, path)));
    if let Some((true, path)) = said.filter(|_| checkup.installed) {
        checkup.switched_off(
            "All hooks are switched off.",
            format!("Remove `disableAllHooks` from {}.", path.display()),
        );
    }
}

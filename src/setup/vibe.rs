//! Mistral Vibe: hooks in its `hooks.toml`.

use anyhow::Result;

use super::hooks_file::TIMEOUT_SECONDS;
use super::probe::ShellCall;
use super::toml_file::{Entry, TomlFile};
use super::{Installer, Proposal, Site};
use crate::harness::vibe::{EVENTS, HARNESS, HOOKS_FILE};

pub static INSTALLER: Installer = Installer {
    harness: &HARNESS,
    project_folder: Some(".vibe"),
    install,
    uninstall: |site, plan| FILE.uninstall(site, plan),
    settings_json: None,
    examine: |sites, checkup| {
        for site in sites {
            FILE.examine(site, checkup);
        }
    },
};

const SHELL_CALL: ShellCall =
    ShellCall { event: "pre_tool", tool: "file_system.bash", denies: |reply| reply["decision"] == "deny" };

static FILE: TomlFile = TomlFile { name: HOOKS_FILE, events: &EVENTS, entry, shell_call: SHELL_CALL };

fn entry(event: &str, command: &str) -> Entry {
    let mut entry = vec![
        ("name", format!("agent-mixer-{event}").into()),
        ("type", event.into()),
        ("command", command.into()),
        ("timeout", TIMEOUT_SECONDS.into()),
    ];
    // A call is denied if the hook cannot run.
    if event == SHELL_CALL.event {
        entry.push(("strict", true.into()));
    }
    entry
}

fn install(site: &Site, binary: &str, plan: &mut Proposal) -> Result<()> {
    plan.notes.push(
        "Mistral Vibe shows no prompt to a hook. In place of `/mixer`, type `!agent-mixer`.".to_owned(),
    );
    if site.is_project {
        plan.notes.push("It runs a project's hooks only in a folder that you trust.".to_owned());
    }
    FILE.install(site, binary, plan)
}

//! Kimi Code: hooks in its `config.toml`. It reads none from a project.

use super::hooks_file::TIMEOUT_SECONDS;
use super::probe::PRE_TOOL_USE;
use super::toml_file::{Entry, TomlFile};
use super::{Checkup, Installer, Site};
use crate::harness::hook_entries::OR_BLOCK;
use crate::harness::kimi::{CONFIG_FILE, EVENTS, HARNESS, is_malformed};

pub static INSTALLER: Installer = Installer {
    harness: &HARNESS,
    project_folder: None,
    install: |site, binary, plan| FILE.install(site, binary, plan),
    uninstall: |site, plan| FILE.uninstall(site, plan),
    settings_json: None,
    examine,
};

static FILE: TomlFile = TomlFile { name: CONFIG_FILE, events: &EVENTS, entry, shell_call: PRE_TOOL_USE };

/// Kimi Code runs the tool after any failure of a hook but exit code 2.
fn entry(event: &str, command: &str) -> Entry {
    let on_failure = if event == PRE_TOOL_USE.event { OR_BLOCK } else { "" };
    vec![
        ("event", event.into()),
        ("command", format!("{command}{on_failure}").into()),
        ("timeout", TIMEOUT_SECONDS.into()),
    ]
}

fn examine(sites: &[Site], checkup: &mut Checkup) {
    for site in sites {
        if let Some(index) = FILE.examine(site, checkup).iter().position(is_malformed) {
            let what = format!(
                "Kimi Code runs no hooks, because hook {} in {} is malformed.",
                index + 1,
                FILE.path(site).display()
            );
            checkup.switched_off(
                what,
                "Give it a known `event` and a `command`, and at most a `matcher` and a `timeout`.",
            );
        }
    }
}

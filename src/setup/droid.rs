//! Droid: hooks in its settings, but for the events that its `hooks.json` has taken over.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use super::hooks_file::{HooksFile, Layout, TIMEOUT_SECONDS};
use super::probe::{self, PRE_TOOL_USE, ShellCall};
use super::{Checkup, Installer, Proposal, Site, hooks_checks};
use crate::harness::claude::malformed_hook;
use crate::harness::droid::{EVENTS, HARNESS, HOOKS_FILES, is_switched_off};
use crate::harness::hook_entries::{self, OR_BLOCK};

pub static INSTALLER: Installer = Installer {
    harness: &HARNESS,
    project_folder: Some(".factory"),
    install,
    uninstall,
    settings_json: Some(|binary| FILE.settings_json(binary)),
    examine: |sites, checkup| {
        for site in sites {
            examine(site, checkup);
        }
        examine_switch(sites, checkup);
    },
};

static FILE: HooksFile = HooksFile {
    harness: &HARNESS,
    user_file: "settings.json",
    project_file: "settings.json",
    events: &EVENTS,
    handler,
    expands_variables: false,
    command_file: None,
    objection: |document| Some((malformed_hook(&document.value(), |_| true)?, "Mend that entry.")),
};

const SHELL_CALL: ShellCall = ShellCall { tool: "Execute", ..PRE_TOOL_USE };

/// Droid runs the tool after any failure of a hook but exit code 2.
fn handler(event: &str, command: &str) -> Value {
    let on_failure = if event == SHELL_CALL.event { OR_BLOCK } else { "" };
    json!({"type": "command", "command": format!("{command}{on_failure}"), "timeout": TIMEOUT_SECONDS})
}

fn hooks_file(site: &Site) -> Option<PathBuf> {
    HOOKS_FILES.iter().map(|name| site.folder.join(name)).find(|path| path.exists())
}

/// Each file with its hooks under `hooks`. The later one's events replace the earlier one's.
fn files(site: &Site) -> Vec<(PathBuf, Value)> {
    let mut files = vec![(FILE.path(site), hooks_checks::settings(&FILE.path(site)))];
    files
        .extend(hooks_file(site).map(|path| (path.clone(), json!({"hooks": hooks_checks::settings(&path)}))));
    files
}

/// Each event goes where Droid takes it from, so that neither our entries nor the person's are hidden.
fn install(site: &Site, binary: &str, plan: &mut Proposal) -> Result<()> {
    let mut events = EVENTS.to_vec();
    if let Some(path) = hooks_file(site) {
        let hooks = hooks_checks::settings(&path);
        let taken: Vec<&str> = events.extract_if(.., |event| hooks.get(*event).is_some()).collect();
        FILE.put(&path, Layout::Bare, &taken, binary, plan)?;
    }
    plan.notes.push("In Droid, type `mixer` without the slash.".to_owned());
    FILE.put(&FILE.path(site), Layout::Nested, &events, binary, plan)
}

fn uninstall(site: &Site, plan: &mut Proposal) -> Result<()> {
    if let Some(path) = hooks_file(site) {
        FILE.take_out(&path, Layout::Bare, plan)?;
    }
    FILE.uninstall(site, plan)
}

fn examine(site: &Site, checkup: &mut Checkup) {
    let mut command = None;
    for (path, settings) in files(site) {
        let Some(entry) = hook_entries::ours(&settings).into_iter().next() else { continue };
        checkup.found_install(&path);
        if let Some(flaw) = malformed_hook(&settings, |_| true) {
            checkup.switched_off(
                format!("Droid runs no hooks from {}, because {flaw}.", path.display()),
                "Mend that entry.",
            );
        }
        command = Some((entry.handler["command"].as_str().unwrap_or_default().to_owned(), path));
    }
    if let Some((command, path)) = command
        && let Some(program) = hooks_checks::examine_command(&command, &path, site, install, checkup)
    {
        probe::prove(site, &program, &SHELL_CALL, checkup);
    }
}

fn examine_switch(sites: &[Site], checkup: &mut Checkup) {
    for (path, settings) in sites.iter().flat_map(files) {
        if checkup.installed && is_switched_off(&settings) {
            checkup.switched_off(
                "All hooks are switched off.",
                format!("Remove `hooksDisabled` from {}.", path.display()),
            );
        }
    }
}

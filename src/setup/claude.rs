//! Claude Code: hooks in its settings, and a command file without which it rejects `/mixer`.

use super::hooks_checks;
use super::hooks_file::{HooksFile, TIMEOUT_SECONDS, blocking_handler, objection_to_comments};
use super::probe::PRE_TOOL_USE;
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
    handler: |event, command| blocking_handler(event, command, TIMEOUT_SECONDS),
    command_file: Some(("commands/mixer.md", include_str!("claude_command.md"))),
    objection: objection_to_comments,
};

fn examine(sites: &[Site], checkup: &mut Checkup) {
    sites.iter().for_each(|site| hooks_checks::examine(&FILE, &PRE_TOOL_USE, site, checkup));
    let files = sites.iter().flat_map(|site| [site.folder.join("settings.json"), FILE.path(site)]);
    hooks_checks::examine_switch(files.collect(), checkup);
}

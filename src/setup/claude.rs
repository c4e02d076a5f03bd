//! Claude Code: hooks in its settings, and a command file without which it rejects `/mixer`.

use anyhow::Result;

use super::hooks_file::{Complaint, HooksFile, TIMEOUT_SECONDS, blocking_handler, objection_to_comments};
use super::jsonc::Document;
use super::probe::{self, PRE_TOOL_USE};
use super::{Checkup, Installer, Proposal, Site, hooks_checks};
use crate::harness::claude::{EVENTS, HARNESS, is_gate, malformed_hook};
use crate::harness::hook_entries;

pub static INSTALLER: Installer = Installer {
    harness: &HARNESS,
    project_folder: Some(".claude"),
    install,
    uninstall: |site, plan| FILE.uninstall(site, plan),
    settings_json: Some(|binary| file_for(installed_version()).settings_json(binary)),
    examine,
};

static FILE: HooksFile = HooksFile {
    harness: &HARNESS,
    user_file: "settings.json",
    project_file: "settings.local.json",
    events: &EVENTS,
    handler: |event, command| blocking_handler(event, command, TIMEOUT_SECONDS),
    expands_variables: false,
    command_file: Some(("commands/mixer.md", include_str!("claude_command.md"))),
    objection: |document| objection(document, is_gate),
};

/// Before this version, one unknown event voids the whole file, the person's own deny rules included.
const FORGIVING: [u32; 3] = [2, 1, 101];
/// The oldest version that is known to have the first eight of `EVENTS`. All of 2.0 has the first six.
const KNOWS_EIGHT: [u32; 3] = [2, 1, 87];
const UNKNOWN_VERSION: &str = "Claude Code's version cannot be told, since no `claude` on the PATH gives it.";

/// The oldest on the PATH, since they all read the same settings.
fn installed_version() -> Option<[u32; 3]> {
    probe::versions("claude", "CLAUDE_CONFIG_DIR").into_iter().min()
}

fn file_for(version: Option<[u32; 3]>) -> HooksFile {
    let count = match version {
        Some(version) if version >= FORGIVING => EVENTS.len(),
        Some(version) if version < KNOWS_EIGHT => 6,
        _ => 8,
    };
    let mut file = HooksFile { events: &EVENTS[..count], ..FILE };
    if version.is_some_and(|version| version <= FORGIVING) {
        file.objection = |document| objection(document, |_| true);
    }
    file
}

fn install(site: &Site, binary: &str, plan: &mut Proposal) -> Result<()> {
    let version = installed_version();
    if version.is_none() {
        plan.notes.push(format!("{UNKNOWN_VERSION} So only the events that 2.1.87 knows are hooked."));
    }
    file_for(version).install(site, binary, plan)
}

fn objection(document: &Document, counts: fn(&str) -> bool) -> Option<Complaint> {
    let malformed = malformed_hook(&document.value(), counts);
    objection_to_comments(document).or(malformed.map(|cause| (cause, "Mend that hook.")))
}

fn examine(sites: &[Site], checkup: &mut Checkup) {
    let version = std::cell::LazyCell::new(installed_version);
    for site in sites {
        let path = FILE.path(site);
        let settings = hooks_checks::settings(&path);
        let entries = hook_entries::ours(&settings);
        let fitting = if entries.is_empty() { HooksFile { ..FILE } } else { file_for(*version) };
        let too_new = entries
            .iter()
            .find(|entry| EVENTS.contains(&entry.event) && !fitting.events.contains(&entry.event));
        let Some(entry) = too_new else {
            hooks_checks::examine(&fitting, &PRE_TOOL_USE, site, checkup);
            continue;
        };
        hooks_checks::examine(&FILE, &PRE_TOOL_USE, site, checkup);
        match *version {
            Some([major, minor, patch]) => {
                let what = format!(
                    "Claude Code {major}.{minor}.{patch} ignores all of {}, your own rules too, \
                     if it does not know the event {}.",
                    path.display(),
                    entry.event
                );
                checkup.switched_off(what, site.install_command());
            }
            None => checkup.notes.push(format!("{UNKNOWN_VERSION} These hooks need 2.1.101 or later.")),
        }
    }
    let files = sites.iter().flat_map(|site| [site.folder.join("settings.json"), FILE.path(site)]);
    hooks_checks::examine_switch(files.collect(), checkup);
}

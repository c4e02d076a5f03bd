//! The checks that `doctor` makes of every `hooks` file.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::hooks_file::{self, HooksFile};
use super::probe::{self, ShellCall};
use super::{Checkup, Proposal, Site, plan};
use crate::harness::hook_entries;

/// A settings file's values. One that is missing or broken has none.
pub fn settings(path: &Path) -> Value {
    plan::read(path).ok().flatten().and_then(|text| hook_entries::parse(&text)).unwrap_or_default()
}

/// Checks that a site's install, if it has one, can be read, is current and works.
pub fn examine(file: &HooksFile, call: &ShellCall, site: &Site, checkup: &mut Checkup) {
    let path = file.path(site);
    let document =
        match plan::read(&path).and_then(|text| hooks_file::parse(&path, &text.unwrap_or_default())) {
            Ok(document) => document,
            Err(error) => return checkup.problem(format!("{error:#}."), "Mend that file."),
        };
    let settings = document.value();
    let entries = hook_entries::ours(&settings);
    let Some(entry) = entries.iter().find(|entry| entry.event == call.event).or(entries.first()) else {
        return;
    };
    checkup.found_install(&path);
    if let Some(refusal) = file.refusal(&path, &document) {
        checkup.switched_off(refusal.what, refusal.fix);
    }
    let command = entry.handler["command"].as_str().unwrap_or_default();
    let install = |site: &Site, binary: &str, plan: &mut Proposal| file.install(site, binary, plan);
    if let Some(program) = examine_command(command, &path, site, install, checkup) {
        probe::prove(site, &program, call, checkup);
    }
}

/// Checks that the install which has `command` in the file at `path` is current. Returns the program.
pub fn examine_command(
    command: &str,
    path: &Path,
    site: &Site,
    install: impl Fn(&Site, &str, &mut Proposal) -> Result<()>,
    checkup: &mut Checkup,
) -> Option<String> {
    let outdated = format!("The entries in {} are outdated.", path.display());
    let words = shell_words::split(hook_entries::without_or_block(command)).unwrap_or_default();
    let program = match &words[..] {
        [program, _, _] if Path::new(program).is_absolute() => program,
        _ => {
            checkup.proven = Some(false);
            checkup.outdated(outdated, site.install_command());
            return None;
        }
    };
    // Current is what a new install of the same binary would leave as it is.
    let mut plan = Proposal::new(site);
    match (install(site, program, &mut plan), plan.changes.first()) {
        (Err(error), _) => checkup.outdated(format!("{error:#}."), "Mend that file."),
        (_, Some(change)) if change.path == path => checkup.outdated(outdated, site.install_command()),
        (_, Some(change)) => {
            checkup.outdated(
                format!("{} is missing or outdated.", change.path.display()),
                site.install_command(),
            );
        }
        (_, None) => {}
    }
    Some(program.clone())
}

/// Checks for `disableAllHooks`. The last file that has the key decides.
pub fn examine_switch(files: Vec<PathBuf>, checkup: &mut Checkup) {
    let said = files.iter().rev().find_map(|path| Some((settings(path)["disableAllHooks"].as_bool()?, path)));
    if checkup.installed
        && let Some((true, path)) = said
    {
        let fix = format!("Remove `disableAllHooks` from {}.", path.display());
        checkup.switched_off("All hooks are switched off.", fix);
    }
}

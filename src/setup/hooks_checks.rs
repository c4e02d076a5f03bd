//! The checks that `doctor` makes of every `hooks` file.

use std::path::Path;

use serde_json::Value;

use super::hooks_file::{self, HooksFile};
use super::probe::{self, ShellCall};
use super::{Checkup, Plan, Site, plan};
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
    let outdated = format!("The entries in {} are outdated.", path.display());
    let words = shell_words::split(entry.handler["command"].as_str().unwrap_or_default()).unwrap_or_default();
    let program = match &words[..] {
        [program, _, _] if Path::new(program).is_absolute() => program,
        _ => {
            checkup.proven = Some(false);
            return checkup.outdated(outdated, site.install_command());
        }
    };
    // Current is what a new install of the same binary would leave as it is.
    let mut plan = Plan::new(site);
    match (file.install(site, program, &mut plan), plan.changes.first()) {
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
    probe::prove(site, program, call, checkup);
}

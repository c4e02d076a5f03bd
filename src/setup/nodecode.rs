//! Nodecode: a cell. Its jail has to be opened for the binary and Mixer's folders.

use std::path::Path;

use anyhow::Result;

use super::plugin::{Entry, Plugin};
use super::{Checkup, Installer, Proposal, Site, plan};
use crate::harness::nodecode::{CELL, CELL_ENTRY, CELL_FILES, HARNESS, is_switched_off};
use crate::store::Store;

pub static INSTALLER: Installer =
    Installer { harness: &HARNESS, project_folder: None, install, uninstall, settings_json: None, examine };

static PLUGIN: Plugin = Plugin {
    parent: "cells",
    name: CELL,
    entry: Entry::Inside(CELL_ENTRY),
    files: CELL_FILES,
    shell_tool: "sh",
};

/// Names the folders without which the cell refuses every call.
const STORE_PATHS_FILE: &str = "store-paths";
const UNTRIED: &str = "This cell has not been run in Nodecode itself, only in SBCL against a stand-in. \
                       Check it with `/mixer edits plan` and a small edit.";

fn install(site: &Site, binary: &str, plan: &mut Proposal) -> Result<()> {
    let store = Store::locate()?;
    PLUGIN.install(site, binary, plan)?;
    let folders = store.folders();
    let lines: String = folders.iter().map(|folder| format!("{}\n", folder.display())).collect();
    plan.set(&PLUGIN.folder(site).join(STORE_PATHS_FILE), Some(lines))?;
    let allow =
        |folder: &Path| format!("nodecode sandbox allow {}", shell_words::quote(&folder.to_string_lossy()));
    let mut commands = vec![allow(Path::new(binary).parent().unwrap_or(Path::new(binary)))];
    commands.extend(folders.iter().map(|folder| format!("{} --write", allow(folder))));
    plan.notes.push(format!(
        "Nodecode's jail hides Mixer, and no tool runs until you let it in: {}",
        commands.join("; ")
    ));
    plan.notes.push(UNTRIED.to_owned());
    for folder in folders {
        plan.make_folder(folder);
    }
    Ok(())
}

fn uninstall(site: &Site, plan: &mut Proposal) -> Result<()> {
    if !PLUGIN.is_foreign(site) {
        plan.set(&PLUGIN.folder(site).join(STORE_PATHS_FILE), None)?;
    }
    PLUGIN.uninstall(site, plan)
}

fn examine(sites: &[Site], checkup: &mut Checkup) {
    for site in sites.iter().filter(|site| PLUGIN.is_installed(site)) {
        PLUGIN.examine(site, checkup);
        let folders = plan::read(&PLUGIN.folder(site).join(STORE_PATHS_FILE)).ok().flatten();
        if folders.is_none_or(|folders| !folders.lines().all(|folder| Path::new(folder).is_dir())) {
            checkup.outdated("A folder that the cell needs is missing.", site.install_command());
        }
        let config = site.folder.join("config.jsonc");
        if plan::read(&config).ok().flatten().and_then(|text| is_switched_off(&text)) == Some(true) {
            let fix = format!("Remove `enabled` from the section \"agent-mixer\" in {}.", config.display());
            checkup.switched_off("The cell is switched off.", fix);
        }
        checkup.notes.push(UNTRIED.to_owned());
    }
}

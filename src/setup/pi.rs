//! pi: an extension, which it loads from a project only if the person trusts the folder.

use anyhow::Result;

use super::plugin::{Entry, Plugin};
use super::{Checkup, Installer, Proposal, Site, hooks_checks};
use crate::harness::pi::{HARNESS, exclusions};
use crate::harness::plugin::{FOR_PI, NAME, PI_FILES};

pub static INSTALLER: Installer = Installer {
    harness: &HARNESS,
    project_folder: Some(".pi"),
    install,
    uninstall: |site, plan| PLUGIN.uninstall(site, plan),
    settings_json: None,
    examine,
};

static PLUGIN: Plugin = Plugin {
    parent: "extensions",
    name: NAME,
    files: PI_FILES,
    entry: Entry::Beside(FOR_PI),
    shell_tool: "bash",
};

const TRUST: &str =
    "pi loads a project's extensions only in a folder that you trust. It asks when it starts there.";

fn install(site: &Site, binary: &str, plan: &mut Proposal) -> Result<()> {
    if site.is_project {
        plan.notes.push(TRUST.to_owned());
    }
    PLUGIN.install(site, binary, plan)
}

fn examine(sites: &[Site], checkup: &mut Checkup) {
    for site in sites.iter().filter(|site| PLUGIN.is_installed(site)) {
        PLUGIN.examine(site, checkup);
        let path = site.folder.join("settings.json");
        if let Some(entry) =
            exclusions(&hooks_checks::settings(&path)).iter().find(|entry| entry.contains(NAME))
        {
            let fix = format!("Remove \"{entry}\" from `extensions` in {}.", path.display());
            checkup.switched_off("The extension is switched off.", fix);
        }
        if site.is_project {
            checkup.notes.push(TRUST.to_owned());
        }
    }
}

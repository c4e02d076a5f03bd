//! opencode: a plugin, which it loads without being told to and without asking for trust.

use super::Installer;
use super::plugin::{Entry, Plugin};
use crate::harness::opencode::HARNESS;
use crate::harness::plugin::{FOR_OPENCODE, NAME, OPENCODE_FILES};

pub static INSTALLER: Installer = Installer {
    harness: &HARNESS,
    project_folder: Some(".opencode"),
    install: |site, binary, plan| PLUGIN.install(site, binary, plan),
    uninstall: |site, plan| PLUGIN.uninstall(site, plan),
    settings_json: None,
    examine: |sites, checkup| PLUGIN.examine_all(sites, checkup),
};

pub const PLUGIN: Plugin = Plugin {
    parent: "plugins",
    name: NAME,
    files: OPENCODE_FILES,
    entry: Entry::Beside(FOR_OPENCODE),
    shell_tool: "bash",
};

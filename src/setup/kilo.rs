//! Kilo: opencode's plugin, under its own name.

use super::Installer;
use super::plugin::Plugin;
use crate::harness::kilo::HARNESS;
use crate::harness::plugin::KILO_FILES;

pub static INSTALLER: Installer = Installer {
    harness: &HARNESS,
    project_folder: Some(".kilo"),
    install: |site, binary, plan| PLUGIN.install(site, binary, plan),
    uninstall: |site, plan| PLUGIN.uninstall(site, plan),
    settings_json: None,
    examine: |sites, checkup| PLUGIN.examine_all(sites, checkup),
};

static PLUGIN: Plugin = Plugin { files: KILO_FILES, ..super::opencode::PLUGIN };

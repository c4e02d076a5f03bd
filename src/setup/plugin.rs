//! Installing a plugin of ours: a folder with its code and the binary's path.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::probe::{self, ShellCall};
use super::{Checkup, Proposal, Site, plan};
use crate::harness::plugin::{BINARY_PATH_FILE, SCRIPT};

/// The file that the harness loads first.
#[derive(Clone, Copy)]
pub enum Entry {
    /// One of the plugin's files, by name.
    Inside(&'static str),
    /// For a harness that loads single files: the text of one that lies beside the folder.
    Beside(&'static str),
}

pub struct Plugin {
    /// The folder, within a site, from which the harness loads plugins.
    pub parent: &'static str,
    /// Its own folder's name.
    pub name: &'static str,
    /// By path within the plugin's folder.
    pub files: &'static [(&'static str, &'static str)],
    pub entry: Entry,
    /// The harness's name for its shell tool.
    pub shell_tool: &'static str,
}

impl Plugin {
    pub fn folder(&self, site: &Site) -> PathBuf {
        site.folder.join(self.parent).join(self.name)
    }

    pub fn entry(&self, site: &Site) -> PathBuf {
        match self.entry {
            Entry::Beside(_) => site.folder.join(self.parent).join(SCRIPT),
            Entry::Inside(name) => self.folder(site).join(name),
        }
    }

    fn script(&self) -> Option<&'static str> {
        if let Entry::Beside(text) = self.entry { Some(text) } else { None }
    }

    fn code(&self, site: &Site) -> Vec<(PathBuf, &'static str)> {
        let inside = self.files.iter().map(|(name, text)| (self.folder(site).join(name), *text));
        inside.chain(self.script().map(|text| (self.entry(site), text))).collect()
    }

    /// Whether someone else's plugin has taken the name.
    pub fn is_foreign(&self, site: &Site) -> bool {
        let is_signed = |text: String| text.contains("agent-mixer install ");
        !self.folder(site).join(BINARY_PATH_FILE).exists()
            && plan::read(&self.entry(site)).map_or(true, |text| text.is_some_and(|text| !is_signed(text)))
    }

    pub fn is_installed(&self, site: &Site) -> bool {
        !self.is_foreign(site)
            && (self.folder(site).join(BINARY_PATH_FILE).exists() || self.entry(site).exists())
    }

    pub fn install(&self, site: &Site, binary: &str, plan: &mut Proposal) -> Result<()> {
        match (self.is_foreign(site), self.script()) {
            (true, Some(_)) => {
                bail!("{} is another plugin. Rename it, and install again.", self.entry(site).display())
            }
            (true, None) => {
                bail!(
                    "{} holds another plugin. Rename that folder, and install again.",
                    self.folder(site).display()
                )
            }
            (false, _) => {}
        }
        // This one comes first and goes last, since it marks the plugin as ours.
        plan.set(&self.folder(site).join(BINARY_PATH_FILE), Some(format!("{binary}\n")))?;
        for (path, text) in self.code(site) {
            plan.set_embedded(&path, Some(text))?;
        }
        Ok(())
    }

    pub fn uninstall(&self, site: &Site, plan: &mut Proposal) -> Result<()> {
        if self.is_foreign(site) {
            return Ok(());
        }
        for (path, _) in self.code(site) {
            if path.extension().is_some_and(|extension| extension == "py") {
                plan.caches.push(path.with_file_name("__pycache__"));
            }
            plan.set_embedded(&path, None)?;
        }
        plan.set(&self.folder(site).join(BINARY_PATH_FILE), None)
    }

    pub fn examine_all(&self, sites: &[Site], checkup: &mut Checkup) {
        for site in sites {
            self.examine(site, checkup);
        }
    }

    /// Checks that a site's plugin, if it has one, is current and works.
    pub fn examine(&self, site: &Site, checkup: &mut Checkup) {
        if !self.is_installed(site) {
            return;
        }
        let folder = self.folder(site);
        let fix = site.install_command();
        checkup.found_install(&if self.script().is_some() { self.entry(site) } else { folder.clone() });
        for (path, text) in self.code(site) {
            if plan::read(&path).ok().flatten().as_deref() != Some(text) {
                let name = path.strip_prefix(&folder).unwrap_or(&path).display();
                let what = format!("The plugin is not the one in this binary: {name} is missing or differs.");
                checkup.outdated(what, &fix);
                break;
            }
        }
        let Ok(Some(program)) = plan::read(&folder.join(BINARY_PATH_FILE)) else {
            return checkup
                .unproven(format!("The plugin names no binary: {BINARY_PATH_FILE} is missing."), &fix);
        };
        let call = ShellCall {
            event: "pre_tool_call",
            tool: self.shell_tool,
            denies: |reply| reply["verdict"] == "deny",
        };
        probe::prove(site, program.trim_end_matches(['\r', '\n']), &call, checkup);
    }
}

//! Putting Mixer into a harness, taking it out again, and finding out whether it works there.
//!
//! An installer never writes. It fills a `Plan`, which the person sees as a diff before it is applied.

pub mod binary;
mod checkup;
mod claude;
mod codex;
mod copilot;
mod droid;
mod gemini;
mod hermes;
mod hook_command;
mod hooks_checks;
mod hooks_file;
mod jsonc;
mod kilo;
mod kimi;
mod nodecode;
mod opencode;
mod pi;
mod plan;
mod plugin;
mod probe;
mod qwen;
mod toml_file;
mod vibe;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::Value;

pub use checkup::{Checkup, Problem};
pub use plan::{Proposal, Rewrite};

use crate::harness::Harness;
use crate::platform::{self, paths};

pub struct Installer {
    pub harness: &'static Harness,
    /// The folder in a project that `--project` writes to, if the harness reads one.
    pub project_folder: Option<&'static str>,
    /// Plans to have the harness run the binary at this path.
    pub install: fn(&Site, &str, &mut Proposal) -> Result<()>,
    pub uninstall: fn(&Site, &mut Proposal) -> Result<()>,
    /// The hook JSON for this binary, if that is how the harness is hooked.
    pub settings_json: Option<fn(&str) -> Value>,
    /// Checks the user's site and, if there is one, the project's after it.
    pub examine: fn(&[Site], &mut Checkup),
}

pub static ALL: &[&Installer] = &[
    &claude::INSTALLER,
    &codex::INSTALLER,
    &gemini::INSTALLER,
    &hermes::INSTALLER,
    &copilot::INSTALLER,
    &opencode::INSTALLER,
    &qwen::INSTALLER,
    &pi::INSTALLER,
    &kilo::INSTALLER,
    &droid::INSTALLER,
    &kimi::INSTALLER,
    &vibe::INSTALLER,
    &nodecode::INSTALLER,
];

/// A folder of one harness's settings.
pub struct Site {
    pub harness: &'static Harness,
    pub folder: PathBuf,
    pub is_project: bool,
}

impl Installer {
    pub fn name(&self) -> &'static str {
        self.harness.host.name
    }

    /// Whether the harness is on the PATH or has left its settings folder.
    pub fn is_found(&self) -> bool {
        platform::programs::on_path(self.name()).next().is_some()
            || self.user_site().is_ok_and(|site| site.folder.is_dir())
    }

    pub fn user_site(&self) -> Result<Site> {
        let folder = (self.harness.config_folder)().context("there is no home folder; set HOME")?;
        Ok(Site { harness: self.harness, folder: std::path::absolute(folder)?, is_project: false })
    }

    pub fn project_site(&self, project: &Path) -> Result<Site> {
        let title = self.harness.title;
        let Some(name) = self.project_folder else {
            bail!("{title} cannot be hooked for one project; leave out --project");
        };
        let folder = project.join(name);
        if self.user_site().is_ok_and(|user| paths::resolve(&user.folder) == paths::resolve(&folder)) {
            bail!("{} holds your {title} settings for all projects; leave out --project", folder.display());
        }
        Ok(Site { harness: self.harness, folder, is_project: true })
    }

    pub fn checkup(&self, project: &Path) -> Checkup {
        let mut checkup = Checkup::new(self);
        if let Ok(user) = self.user_site() {
            let sites: Vec<Site> = [user].into_iter().chain(self.project_site(project).ok()).collect();
            (self.examine)(&sites, &mut checkup);
        }
        checkup
    }
}

impl Site {
    /// The command that installs here, or brings an install up to date.
    pub fn install_command(&self) -> String {
        let project = if self.is_project { " --project" } else { "" };
        format!("agent-mixer install {}{project} --yes", self.harness.host.name)
    }
}

//! Hermes: a plugin folder, and its name in `config.yaml`.

mod original;
mod plugin_list;
mod yaml_lines;

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use yaml_rust2::Yaml;

use super::plugin::{Entry, Plugin};
use super::{Checkup, Installer, Proposal, Site, plan};
use crate::harness::hermes::config::{self, ORIGINAL};
use crate::harness::hermes::{HARNESS, PLUGIN, PLUGIN_FILES, plugin_folder};
use crate::harness::plugin::BINARY_PATH_FILE;

pub static INSTALLER: Installer =
    Installer { harness: &HARNESS, project_folder: None, install, uninstall, settings_json: None, examine };

const ENABLE: &str = "hermes plugins enable agent-mixer --no-allow-tool-override";
static FILES: Plugin = Plugin {
    parent: "plugins",
    name: PLUGIN,
    files: PLUGIN_FILES,
    entry: Entry::Inside("__init__.py"),
    shell_tool: "terminal",
};

struct Config {
    path: PathBuf,
    /// `None` if there is no such file.
    text: Option<String>,
    settings: Yaml,
}

impl Config {
    fn read(site: &Site) -> Result<Config> {
        let path = site.folder.join("config.yaml");
        let text = plan::read(&path)?;
        let settings = config::parse(text.as_deref().unwrap_or_default())
            .map_err(|cause| anyhow!("{} {cause}", path.display()))?;
        Ok(Config { path, text, settings })
    }

    fn by_hand(&self, commands: &str) -> String {
        format!(
            "`plugins` in {} has a shape that cannot be edited without loss. To finish, {commands}.",
            self.path.display()
        )
    }
}

fn install(site: &Site, binary: &str, plan: &mut Proposal) -> Result<()> {
    let config = Config::read(site).map_err(|error| anyhow!("{error:#}. Mend it, and install again."))?;
    FILES.install(site, binary, plan)?;
    // Both would answer `/mixer`.
    let has_original = config::is_enabled(&config.settings, ORIGINAL);
    if has_original {
        original::carry_over(&config.settings, plan)?;
    }
    let edited = plugin_list::add(config.text.as_deref().unwrap_or_default(), "enabled", PLUGIN)
        .and_then(|text| plugin_list::remove(&text, "disabled", PLUGIN))
        .and_then(
            |text| if has_original { plugin_list::remove(&text, "enabled", ORIGINAL) } else { Some(text) },
        );
    if config.text.as_deref() == Some("") {
        plan.remember_empty(&config.path, "", "");
    }
    match (edited, has_original) {
        (Some(text), _) => plan.set(&config.path, Some(text))?,
        (None, false) => plan.notes.push(config.by_hand(&format!("run `{ENABLE}`"))),
        (None, true) => plan
            .notes
            .push(config.by_hand(&format!("run `{ENABLE}` and `hermes plugins disable {ORIGINAL}`"))),
    }
    plan.notes.extend(bare_profile(site).map(|(what, fix)| format!("{what} Run: {fix}")));
    Ok(())
}

fn uninstall(site: &Site, plan: &mut Proposal) -> Result<()> {
    let folder = plugin_folder(&site.folder);
    if FILES.is_foreign(site) {
        return Ok(());
    }
    // Hermes skips a name whose folder is gone, so no state of its settings keeps the plugin from going.
    match Config::read(site) {
        Err(error) if folder.exists() => plan.notes.push(format!("{error:#}. It stays as it is.")),
        Err(_) | Ok(Config { text: None, .. }) => {}
        Ok(ref config @ Config { text: Some(ref old), ref path, .. }) => {
            match ["enabled", "disabled"]
                .into_iter()
                .try_fold(old.clone(), |text, list| plugin_list::remove(&text, list, PLUGIN))
            {
                Some(text) if text == *old => {}
                Some(text) if text.is_empty() && plan.was_empty(path, "").is_none() => {
                    plan.set(path, None)?
                }
                Some(text) => plan.set(path, Some(text))?,
                None => plan.notes.push(config.by_hand(&format!("take `{PLUGIN}` out of it"))),
            }
        }
    }
    FILES.uninstall(site, plan)
}

/// What is wrong and its fix, if a plain `hermes` starts a profile that lacks the plugin.
fn bare_profile(site: &Site) -> Option<(String, String)> {
    let name = plan::read(&site.folder.join("active_profile")).ok()??;
    let home = site.folder.join("profiles").join(name.trim());
    let is_bare =
        !["", "default"].contains(&name.trim()) && !plugin_folder(&home).join(BINARY_PATH_FILE).exists();
    is_bare.then(|| {
        let what = format!("Hermes starts in the profile `{}`, which has plugins of its own.", name.trim());
        (
            what,
            format!("HERMES_HOME={} {}", shell_words::quote(&home.to_string_lossy()), site.install_command()),
        )
    })
}

fn examine(sites: &[Site], checkup: &mut Checkup) {
    let Some(site) = sites.first() else { return };
    let folder = plugin_folder(&site.folder);
    let fix = site.install_command();
    let config = Config::read(site);
    let is_enabled =
        |plugin| config.as_ref().is_ok_and(|config| config::is_enabled(&config.settings, plugin));
    if is_enabled(ORIGINAL) {
        checkup.problem(format!("The Python original, {ORIGINAL}, is enabled."), &fix);
    }
    if !FILES.is_installed(site) {
        if is_enabled(PLUGIN) {
            checkup.problem(format!("{PLUGIN} is enabled, but {} does not hold it.", folder.display()), &fix);
        }
        return;
    }
    FILES.examine(site, checkup);
    match &config {
        Err(error) => checkup.switched_off(format!("{error:#}."), "Mend that file."),
        Ok(config) if !is_enabled(PLUGIN) => {
            let is_editable =
                plugin_list::add(config.text.as_deref().unwrap_or_default(), "enabled", PLUGIN).is_some();
            checkup.switched_off(
                format!("The plugin is not enabled in {}.", config.path.display()),
                if is_editable { &fix } else { ENABLE },
            );
        }
        Ok(_) => {}
    }
    if let Some((what, fix)) = bare_profile(site) {
        checkup.switched_off(what, fix);
    }
}

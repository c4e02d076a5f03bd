//! Hermes: a plugin folder, and its name in `config.yaml`.

mod original;
mod plugin_list;
mod yaml_lines;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use yaml_rust2::Yaml;

use super::probe::{self, ShellCall};
use super::{Checkup, Installer, Plan, Site, plan};
use crate::harness::hermes::config::{self, ORIGINAL};
use crate::harness::hermes::{BINARY_PATH_FILE, HARNESS, PLUGIN, PLUGIN_FILES, plugin_folder};

pub static INSTALLER: Installer =
    Installer { harness: &HARNESS, project_folder: None, install, uninstall, settings_json: None, examine };

const ENABLE: &str = "hermes plugins enable agent-mixer --no-allow-tool-override";
const PRE_TOOL_CALL: ShellCall =
    ShellCall { event: "pre_tool_call", tool: "terminal", denies: |reply| reply["verdict"] == "deny" };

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

fn install(site: &Site, binary: &str, plan: &mut Plan) -> Result<()> {
    let config = Config::read(site).map_err(|error| anyhow!("{error:#}. Mend it, and install again."))?;
    let folder = plugin_folder(&site.folder);
    if is_foreign(&folder) {
        bail!("{} holds another plugin. Rename that folder, and install again.", folder.display());
    }
    // This one comes first and goes last, since it marks the folder as ours.
    plan.set(&folder.join(BINARY_PATH_FILE), Some(format!("{binary}\n")))?;
    for (name, text) in PLUGIN_FILES {
        plan.set_embedded(&folder.join(name), Some(text))?;
    }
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

fn uninstall(site: &Site, plan: &mut Plan) -> Result<()> {
    let folder = plugin_folder(&site.folder);
    if is_foreign(&folder) {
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
    for (name, _) in PLUGIN_FILES {
        let file = folder.join(name);
        plan.caches.push(file.with_file_name("__pycache__"));
        plan.set_embedded(&file, None)?;
    }
    plan.set(&folder.join(BINARY_PATH_FILE), None)
}

fn is_foreign(folder: &Path) -> bool {
    let is_signed = |text: String| text.contains("agent-mixer install hermes");
    !folder.join(BINARY_PATH_FILE).exists()
        && plan::read(&folder.join("__init__.py"))
            .map_or(true, |text| text.is_some_and(|text| !is_signed(text)))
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
    let (folder, fix) = (plugin_folder(&site.folder), site.install_command());
    let config = Config::read(site);
    let is_enabled =
        |plugin| config.as_ref().is_ok_and(|config| config::is_enabled(&config.settings, plugin));
    let text_of = |name: &str| plan::read(&folder.join(name)).ok().flatten();
    if is_enabled(ORIGINAL) {
        checkup.problem(format!("The Python original, {ORIGINAL}, is enabled."), &fix);
    }
    if is_foreign(&folder) || text_of(BINARY_PATH_FILE).or_else(|| text_of("__init__.py")).is_none() {
        if is_enabled(PLUGIN) {
            checkup.problem(format!("{PLUGIN} is enabled, but {} does not hold it.", folder.display()), &fix);
        }
        return;
    }
    checkup.found_install(&folder);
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
    if let Some((name, _)) = PLUGIN_FILES.iter().find(|(name, text)| text_of(name).as_deref() != Some(text)) {
        checkup.outdated(
            format!("The plugin is not the one in this binary: {name} is missing or differs."),
            &fix,
        );
    }
    let Some(program) = text_of(BINARY_PATH_FILE) else {
        return checkup.unproven(format!("The plugin names no binary: {BINARY_PATH_FILE} is missing."), &fix);
    };
    probe::prove(site, program.trim_end_matches(['\r', '\n']), &PRE_TOOL_CALL, checkup);
}

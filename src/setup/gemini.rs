//! Gemini CLI: hooks in its settings, which it runs only in a folder that the person trusts.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::hooks_checks;
use super::hooks_file::{HooksFile, TIMEOUT_SECONDS, objection_to_bom};
use super::probe::ShellCall;
use super::{Checkup, Installer, Proposal, Site};
use crate::harness::gemini::{EVENTS, HARNESS};
use crate::harness::hook_entries::OR_BLOCK_IN_POWERSHELL;
use crate::platform::{self, paths};

pub static INSTALLER: Installer = Installer {
    harness: &HARNESS,
    project_folder: Some(".gemini"),
    install,
    uninstall: |site, plan| FILE.uninstall(site, plan),
    settings_json: Some(|binary| FILE.settings_json(binary)),
    examine,
};

static FILE: HooksFile = HooksFile {
    harness: &HARNESS,
    user_file: "settings.json",
    project_file: "settings.json",
    events: &EVENTS,
    handler,
    expands_variables: true,
    command_file: Some(("commands/mixer.toml", include_str!("gemini_command.toml"))),
    objection: objection_to_bom,
};

const BEFORE_TOOL: ShellCall =
    ShellCall { event: "BeforeTool", tool: "run_shell_command", denies: |reply| reply["decision"] == "deny" };

fn handler(event: &str, command: &str) -> Value {
    // Gemini CLI's PowerShell would end in success if the binary were gone.
    let on_failure = if cfg!(windows) && event == BEFORE_TOOL.event { OR_BLOCK_IN_POWERSHELL } else { "" };
    let command = format!("{command}{on_failure}");
    json!({"name": "agent-mixer", "type": "command", "command": command, "timeout": TIMEOUT_SECONDS * 1000})
}

fn install(site: &Site, binary: &str, plan: &mut Proposal) -> Result<()> {
    FILE.install(site, binary, plan)?;
    plan.notes.push(
        "Gemini CLI runs hooks only in a folder that you trust. It asks when it starts there.".to_owned(),
    );
    Ok(())
}

fn examine(sites: &[Site], checkup: &mut Checkup) {
    for site in sites {
        hooks_checks::examine(&FILE, &BEFORE_TOOL, site, checkup);
    }
    if !checkup.installed {
        return;
    }
    let Some(user) = sites.first() else { return };
    let files: Vec<_> =
        sites.iter().map(|site| (hooks_checks::settings(&FILE.path(site)), FILE.path(site))).collect();
    // The last file that has `enabled` decides, and the `disabled` lists add up.
    let said = files
        .iter()
        .rev()
        .find_map(|(settings, path)| Some((settings["hooksConfig"]["enabled"].as_bool()?, path)));
    if let Some((false, path)) = said {
        let fix = format!("Remove `hooksConfig.enabled` from {}.", path.display());
        checkup.switched_off("All hooks are switched off.", fix);
    }
    for (settings, path) in &files {
        if settings["hooksConfig"]["disabled"]
            .as_array()
            .is_some_and(|names| names.contains(&"agent-mixer".into()))
        {
            let fix = format!("Remove \"agent-mixer\" from `hooksConfig.disabled` in {}.", path.display());
            checkup.switched_off("Mixer's hooks are switched off.", fix);
        }
    }
    if let Ok(folder) = std::env::current_dir()
        && !is_trusted(&folder, user)
    {
        let what = format!("{} is not a trusted folder, so no hook runs in it.", folder.display());
        checkup.untrusted(what, "Start `gemini` there and trust the folder, or send `/permissions trust`.");
    }
}

fn is_trusted(folder: &Path, user: &Site) -> bool {
    if let Some(forced) =
        platform::variable("GEMINI_CLI_TRUST_WORKSPACE").and_then(|value| value.parse().ok())
    {
        return forced;
    }
    if hooks_checks::settings(&FILE.path(user))["security"]["folderTrust"]["enabled"] == false {
        return true;
    }
    let file = platform::path_variable("GEMINI_CLI_TRUSTED_FOLDERS_PATH");
    let rules = hooks_checks::settings(&file.unwrap_or_else(|| user.folder.join("trustedFolders.json")));
    let applies = |(path, level): &(&String, &Value)| {
        let covered = Path::new(path).ancestors().nth(usize::from(*level == "TRUST_PARENT"));
        covered.is_some_and(|covered| {
            covered.is_absolute() && paths::is_within(folder, &paths::resolve(covered))
        })
    };
    let longest = rules.as_object().into_iter().flatten().filter(applies).max_by_key(|(path, _)| path.len());
    longest.is_some_and(|(_, level)| level == "TRUST_FOLDER" || level == "TRUST_PARENT")
}

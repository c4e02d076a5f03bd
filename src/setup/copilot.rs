//! Copilot CLI: a hooks file of our own, and a skill without which it rejects `/mixer`.

use std::path::Path;

use anyhow::{Result, bail};
use serde_json::{Map, Value, json};

use super::hook_command::SINGLE_QUOTES;
use super::hooks_file::{self, TIMEOUT_SECONDS};
use super::probe::{self, ShellCall};
use super::{Checkup, Installer, Proposal, Site, hooks_checks, plan};
use crate::harness::copilot::{EVENTS, HARNESS, HOOKS_FILE, SKILL_FILE, settings_files};
use crate::harness::hook_entries;

pub static INSTALLER: Installer = Installer {
    harness: &HARNESS,
    project_folder: Some(".github"),
    install,
    uninstall,
    settings_json: Some(settings_json),
    examine,
};

const SHELL_CALL: ShellCall =
    ShellCall { event: "PreToolUse", tool: "bash", denies: |reply| reply["permissionDecision"] == "deny" };
const TRUST: &str = "Copilot CLI runs a project's hooks only in a folder that you trust. \
                     Do not commit them: they would block the agent wherever this binary is missing.";

fn settings_json(binary: &str) -> Value {
    let doubled = SINGLE_QUOTES
        .iter()
        .fold(binary.to_owned(), |path, quote| path.replace(*quote, &format!("{quote}{quote}")));
    let handler = json!({
        "type": "command",
        "bash": shell_words::join([binary, "hook", "copilot"]),
        "powershell": format!("& '{}' hook copilot", doubled),
        "timeoutSec": TIMEOUT_SECONDS,
    });
    let hooks: Map<_, _> = EVENTS.iter().map(|event| (event.to_string(), json!([handler]))).collect();
    json!({"version": 1, "hooks": hooks})
}

/// The command of each hook in our file. An error if someone else has put one there.
fn commands(path: &Path) -> Result<Vec<String>> {
    let settings = hooks_file::parse(path, &plan::read(path)?.unwrap_or_default())?.value();
    let lists = settings["hooks"].as_object().into_iter().flat_map(Map::values).filter_map(Value::as_array);
    let mut commands = Vec::new();
    for handler in lists.flatten() {
        let command = handler["bash"].as_str().unwrap_or_default();
        if !hook_entries::is_ours(&json!({"command": command})) {
            bail!(
                "{} holds a hook that is not Mixer's. Move that to another file in the folder",
                path.display()
            );
        }
        commands.push(command.to_owned());
    }
    Ok(commands)
}

fn install(site: &Site, binary: &str, plan: &mut Proposal) -> Result<()> {
    let path = site.folder.join(HOOKS_FILE);
    commands(&path)?;
    if site.is_project {
        plan.notes.push(TRUST.to_owned());
    }
    plan.set(&path, Some(format!("{:#}\n", settings_json(binary))))?;
    plan.set_command_file(&site.folder.join(SKILL_FILE), Some(include_str!("copilot_skill.md")))
}

fn uninstall(site: &Site, plan: &mut Proposal) -> Result<()> {
    let path = site.folder.join(HOOKS_FILE);
    if !commands(&path)?.is_empty() {
        plan.set(&path, None)?;
    }
    plan.set_command_file(&site.folder.join(SKILL_FILE), None)
}

fn examine(sites: &[Site], checkup: &mut Checkup) {
    for site in sites {
        let path = site.folder.join(HOOKS_FILE);
        match commands(&path).as_deref() {
            Err(error) => checkup.problem(format!("{error:#}."), "Mend that file."),
            Ok([]) => {}
            Ok([command, ..]) => {
                checkup.found_install(&path);
                if let Some(program) = hooks_checks::examine_command(command, &path, site, install, checkup) {
                    probe::prove(site, &program, &SHELL_CALL, checkup);
                }
                checkup.notes.extend(site.is_project.then(|| TRUST.to_owned()));
            }
        }
    }
    let Ok(root) = std::env::current_dir() else { return };
    // It obeys this key in a project's settings for Claude Code too.
    let mut files = settings_files(&root);
    files.extend(["settings.json", "settings.local.json"].map(|name| root.join(".claude").join(name)));
    hooks_checks::examine_switch(files, checkup);
}

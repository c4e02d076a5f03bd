//! Codex: a hooks file, each of whose handlers runs only once the person has trusted it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use toml_edit::{DocumentMut, Item};

use super::hooks_checks;
use super::hooks_file::{
    Complaint, HooksFile, TIMEOUT_SECONDS, blocking_handler, objection_to_bom, objection_to_comments,
};
use super::jsonc::Document;
use super::probe::PRE_TOOL_USE;
use super::{Checkup, Installer, Proposal, Site};
use crate::harness::codex::{EVENTS, HARNESS};
use crate::harness::hook_entries::{self, HookEntry};
use crate::platform::paths;

pub static INSTALLER: Installer = Installer {
    harness: &HARNESS,
    project_folder: Some(".codex"),
    install,
    uninstall: |site, plan| FILE.uninstall(site, plan),
    settings_json: Some(|binary| FILE.settings_json(binary)),
    examine,
};

static FILE: HooksFile = HooksFile {
    harness: &HARNESS,
    user_file: "hooks.json",
    project_file: "hooks.json",
    events: &EVENTS,
    handler,
    expands_variables: false,
    command_file: None,
    objection: |document| {
        objection_to_bom(document)
            .or_else(|| objection_to_comments(document))
            .or_else(|| objection_to_other_keys(document))
    },
};

/// At an interrupt and at its end, Codex cuts a longer one down to this, with a warning at every start.
const SHORT_TIMEOUT_SECONDS: u64 = 3;
const HOW_TO_TRUST: &str = "Start `codex` and trust them when it asks, or under `/hooks`.";

fn handler(event: &str, command: &str) -> Value {
    let timeout =
        if matches!(event, "Interrupt" | "SessionEnd") { SHORT_TIMEOUT_SECONDS } else { TIMEOUT_SECONDS };
    blocking_handler(event, command, timeout)
}

fn objection_to_other_keys(document: &Document) -> Option<Complaint> {
    let settings = document.value();
    let key = settings.as_object()?.keys().find(|key| *key != "hooks" && *key != "description")?;
    Some((format!("it has the key {key:?}"), "Keep only `hooks` and `description` at its top level."))
}

fn install(site: &Site, binary: &str, plan: &mut Proposal) -> Result<()> {
    FILE.install(site, binary, plan)?;
    plan.notes.push(format!("Codex skips new and changed hooks until you trust them. {HOW_TO_TRUST}"));
    plan.notes.push("In Codex, type `mixer` without the slash.".to_owned());
    Ok(())
}

fn examine(sites: &[Site], checkup: &mut Checkup) {
    for site in sites {
        hooks_checks::examine(&FILE, &PRE_TOOL_USE, site, checkup);
    }
    if !checkup.installed {
        return;
    }
    let configs: Vec<(PathBuf, DocumentMut)> = sites.iter().map(|site| config(site, checkup)).collect();
    // The last file that has the key decides.
    let said = configs
        .iter()
        .rev()
        .find_map(|(path, config)| Some((at(config, &["features", "hooks"])?.as_bool()?, path)));
    if let Some((false, path)) = said {
        let fix = format!("Remove `hooks = false` from `[features]` in {}.", path.display());
        checkup.switched_off("All hooks are switched off.", fix);
    }
    // Trust is kept in the user's file, also for a project's hooks.
    if let Some((_, user)) = configs.first() {
        for site in sites {
            examine_trust(site, user, checkup);
        }
    }
}

fn config(site: &Site, checkup: &mut Checkup) -> (PathBuf, DocumentMut) {
    let path = site.folder.join("config.toml");
    let document = crate::settings::document(&path).unwrap_or_else(|error| {
        checkup.problem(format!("{error:#}."), "Mend that file.");
        None
    });
    (path, document.unwrap_or_default())
}

fn examine_trust(site: &Site, config: &DocumentMut, checkup: &mut Checkup) {
    let path = FILE.path(site);
    let settings = hooks_checks::settings(&path);
    let entries = hook_entries::ours(&settings);
    if site.is_project && !entries.is_empty() && !is_trusted_folder(&site.folder, config) {
        let what = format!("{} is not in a trusted folder, so Codex does not read it.", path.display());
        return checkup.untrusted(what, "Start `codex` there and trust the folder, then the hooks.");
    }
    // Whether Codex resolves links in the key depends on how its folder was named.
    let spellings = [path.clone(), paths::resolve(&site.folder).join(FILE.user_file)];
    let mut disabled = Vec::new();
    let mut untrusted = Vec::new();
    for entry in &entries {
        let key = |file: &PathBuf| {
            format!("{}:{}:{}:{}", file.display(), snake_case(entry.event), entry.place.0, entry.place.1)
        };
        let state = spellings.iter().find_map(|file| at(config, &["hooks", "state", &key(file)]));
        let field = |name| state.and_then(|state| state.get(name));
        if field("enabled").and_then(Item::as_bool) == Some(false) {
            disabled.push(entry.event);
        } else if field("trusted_hash").and_then(Item::as_str) != Some(&trust_hash(entry)) {
            untrusted.push(entry.event);
        }
    }
    let these = |events: &[&str]| format!("The hooks in {} for {}", path.display(), events.join(", "));
    if !disabled.is_empty() {
        checkup.switched_off(
            format!("{} are switched off.", these(&disabled)),
            "Switch them on under `/hooks` in `codex`.",
        );
    }
    if !untrusted.is_empty() {
        checkup
            .untrusted(format!("{} are not trusted, so Codex skips them.", these(&untrusted)), HOW_TO_TRUST);
    }
}

fn is_trusted_folder(folder: &Path, config: &DocumentMut) -> bool {
    let level = |folder: &Path| at(config, &["projects", folder.to_str()?, "trust_level"])?.as_str();
    folder.ancestors().find_map(level) == Some("trusted")
}

/// What Codex stores when the person trusts a handler: a digest of it as compact JSON with sorted keys.
fn trust_hash(entry: &HookEntry) -> String {
    let mut handler = json!({"async": false, "timeout": 600});
    for key in ["async", "command", "onFailure", "statusMessage", "timeout", "type"] {
        if let Some(value) = entry.handler.get(key) {
            handler[key] = value.clone();
        }
    }
    let mut group = json!({"event_name": snake_case(entry.event), "hooks": [handler]});
    if entry.matcher.is_string() && entry.event != "UserPromptSubmit" {
        group["matcher"] = entry.matcher.clone();
    }
    group.sort_all_objects();
    let digits: String = Sha256::digest(group.to_string()).iter().map(|byte| format!("{byte:02x}")).collect();
    format!("sha256:{digits}")
}

fn snake_case(event: &str) -> String {
    let mut name = String::new();
    for letter in event.chars() {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

fn at<'a>(config: &'a DocumentMut, keys: &[&str]) -> Option<&'a Item> {
    keys.iter().try_fold(config.as_item(), |item, key| item.get(key))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_trust_hash_is_the_one_that_codex_stores() {
        let handler = json!({"type": "command", "command": "x", "timeout": 30});
        let entry =
            HookEntry { event: "PreToolUse", place: (0, 0), matcher: &Value::Null, handler: &handler };
        assert_eq!(
            trust_hash(&entry),
            "sha256:dd23e2df0ee50bc8f2abf54329d9d42389c724b3cbdccb387d2d43e6f1b8eec2"
        );
    }
}

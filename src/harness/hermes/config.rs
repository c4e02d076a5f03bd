//! What Hermes's `config.yaml` and `.env` say about Mixer.

use yaml_rust2::{Yaml, YamlLoader};

use super::PLUGIN;
use crate::harness::relocates_store;
use crate::text::{listed, split_bom};

/// The Python original's name in `config.yaml`.
pub const ORIGINAL: &str = "hermes-agent-mixer";

/// A blank text has no settings. An error is worded to follow the file's name.
pub fn parse(text: &str) -> Result<Yaml, String> {
    let mut documents = YamlLoader::load_from_str(split_bom(text).1).map_err(|error| {
        format!(
            "is not valid YAML at line {}, column {}: {}",
            error.marker().line(),
            error.marker().col() + 1,
            error.info()
        )
    })?;
    match (documents.pop(), documents.is_empty()) {
        (None | Some(Yaml::Null | Yaml::BadValue), true) => Ok(Yaml::Hash(Default::default())),
        (Some(settings @ Yaml::Hash(_)), true) => Ok(settings),
        (_, true) => Err("holds no `key: value` settings".to_owned()),
        (_, false) => Err("holds more than one YAML document".to_owned()),
    }
}

/// Whether `plugins.enabled` or `plugins.disabled` names the plugin.
pub fn lists(settings: &Yaml, list: &str, plugin: &str) -> bool {
    strings(&settings["plugins"][list]).any(|name| name == plugin)
}

pub fn is_enabled(settings: &Yaml, plugin: &str) -> bool {
    lists(settings, "enabled", plugin) && !lists(settings, "disabled", plugin)
}

fn strings(list: &Yaml) -> impl Iterator<Item = &str> {
    list.as_vec().into_iter().flatten().filter_map(Yaml::as_str)
}

/// Whether the plugin loads, and which of its asks have a standing yes.
pub(super) fn gist(text: &str) -> Option<String> {
    let settings = parse(text).ok()?;
    let granted: Vec<&str> =
        strings(&settings["command_allowlist"]).filter(|key| key.starts_with("plugin_rule:mixer:")).collect();
    Some(format!("{} {granted:?}", is_enabled(&settings, PLUGIN)))
}

/// The lines that would move Mixer's files, keep plugins from loading, or skip every ask.
pub(super) fn variables_gist(text: &str) -> Option<String> {
    const SWITCHES: &str = "HERMES_HOME HERMES_SAFE_MODE HERMES_IGNORE_USER_CONFIG HERMES_YOLO_MODE";
    let sets_one = |line: &&str| {
        let name = line
            .split('=')
            .next()
            .and_then(|name| name.split_whitespace().last())
            .unwrap_or_default()
            .trim_matches('\'');
        !line.starts_with('#') && (relocates_store(name) || listed(SWITCHES, name))
    };
    Some(split_bom(text).1.lines().map(str::trim).filter(sets_one).collect::<Vec<_>>().join("\n"))
}

//! The settings that the Python original's plugin kept in `config.yaml`.

use anyhow::Result;
use toml_edit::Value;
use yaml_rust2::Yaml;

use crate::harness::hermes::config::ORIGINAL;
use crate::setup::Proposal;
use crate::store::Store;

const KEYS: [&str; 5] = ["edits", "scope", "lines", "deps", "extra_write_tools"];

/// Plans to save those for which there is no saved default yet.
pub fn carry_over(config: &Yaml, plan: &mut Proposal) -> Result<()> {
    let settings = &config["plugins"]["entries"][ORIGINAL]["settings"];
    let store = Store::locate()?;
    plan.notes.push(format!("This takes the place of the Python original, {ORIGINAL}."));
    for key in KEYS {
        if let Some(value) = as_toml(&settings[key])
            && !crate::settings::edit::has_saved(&store, key)?
        {
            plan.notes.push(format!("Its {key} = {value} becomes your saved default."));
            plan.saved_defaults.push((key, value));
        }
    }
    Ok(())
}

/// A value that makes no sense is carried too. The board then names it, and it weakens no dial.
fn as_toml(yaml: &Yaml) -> Option<Value> {
    Some(match yaml {
        Yaml::Null | Yaml::BadValue => return None,
        // Hermes reads `off` as false, and writes it back so.
        Yaml::Boolean(flag) => if *flag { "on" } else { "off" }.into(),
        Yaml::Integer(number) => (*number).into(),
        Yaml::Real(_) => yaml.as_f64()?.into(),
        Yaml::String(text) => text.into(),
        Yaml::Array(items) => items.iter().filter_map(as_toml).collect(),
        Yaml::Hash(_) | Yaml::Alias(_) => Value::InlineTable(Default::default()),
    })
}

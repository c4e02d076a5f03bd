//! The members of a workspace, as its own files list them.

use std::path::Path;

use serde_json::Value;
use yaml_rust2::YamlLoader;

use crate::git::read_small;

type ListReader = fn(&str) -> Option<Vec<String>>;

const LISTS: [(&str, ListReader); 5] = [
    ("package.json", npm),
    ("pnpm-workspace.yaml", pnpm),
    ("Cargo.toml", |text| toml(text, &["workspace", "members"])),
    ("pyproject.toml", |text| toml(text, &["tool", "uv", "workspace", "members"])),
    ("go.work", go),
];

/// Globs for the members' folders, from the top.
pub fn globs(top: &Path) -> Vec<String> {
    let listed = LISTS.iter().filter_map(|(name, read)| read(&read_small(&top.join(name))?));
    // `packages/**` is seldom meant deeper than `packages/*`.
    let plain = |glob: String| {
        glob.trim_start_matches("./").trim_end_matches('/').replace("**/*", "*").replace("**", "*")
    };
    listed
        .flatten()
        .map(plain)
        .filter(|glob| {
            !["", "."].contains(&glob.as_str()) && !glob.starts_with(['!', '/']) && !glob.contains("..")
        })
        .collect()
}

fn npm(text: &str) -> Option<Vec<String>> {
    let workspaces = serde_json::from_str::<Value>(text).ok()?.get("workspaces")?.clone();
    serde_json::from_value(workspaces.get("packages").unwrap_or(&workspaces).clone()).ok()
}

fn pnpm(text: &str) -> Option<Vec<String>> {
    let document = YamlLoader::load_from_str(text).ok()?.into_iter().next()?;
    Some(document["packages"].as_vec()?.iter().filter_map(|glob| Some(glob.as_str()?.to_owned())).collect())
}

fn toml(text: &str, keys: &[&str]) -> Option<Vec<String>> {
    let document = text.parse::<toml_edit::DocumentMut>().ok()?;
    let members = keys.iter().try_fold(document.as_item(), |item, key| item.get(key))?;
    Some(members.as_array()?.iter().filter_map(|glob| Some(glob.as_str()?.to_owned())).collect())
}

/// Only `use` names a folder by itself. A `replace` has an arrow.
fn go(text: &str) -> Option<Vec<String>> {
    let lines = text.lines().filter_map(|line| line.split("//").next()).filter(|line| !line.contains("=>"));
    let words = lines.flat_map(str::split_whitespace).map(|word| word.trim_matches('"'));
    Some(words.filter(|word| word.starts_with("./")).map(str::to_owned).collect())
}

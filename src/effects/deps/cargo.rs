//! Cargo.

use toml_edit::{Document, Item};

use super::{Declared, Ecosystem, MANAGER, Manager, is_local_path, toml_pairs};

pub const CARGO: Ecosystem = Ecosystem {
    name: "cargo",
    manifests: &["cargo.toml"],
    other_lists: &[],
    declared,
    guessed: |text| {
        toml_pairs(text)
            .into_iter()
            .map(|(name, source)| Declared { name: name.to_owned(), local: source.contains("path") })
            .collect()
    },
    requested: |argument| {
        argument
            .split('@')
            .next()
            .filter(|_| !is_local_path(argument) && !argument.starts_with('+'))
            .map(str::to_owned)
    },
    canonical: str::to_lowercase,
    nests: false,
    managers: &[Manager {
        names: "cargo",
        valued: "-F --features -p --package --manifest-path --rename --target --path --git --branch --tag --rev --registry --base \
            --color --config -C -Z --lockfile-path",
        adds: "add",
        looks: "version,locate-project,search",
        harmless: "--dry-run -n --path",
        brings: "",
        folder: "--manifest-path -C",
        ..MANAGER
    }],
};

const TABLES: [&str; 5] =
    ["dependencies", "dev-dependencies", "build-dependencies", "dev_dependencies", "build_dependencies"];

fn declared(text: &str) -> Option<Vec<Declared>> {
    let manifest = Document::parse(text).ok()?;
    let targets = manifest
        .get("target")
        .and_then(Item::as_table_like)
        .into_iter()
        .flat_map(|targets| targets.iter().map(|(_, target)| target));
    let holders = [manifest.as_item()].into_iter().chain(manifest.get("workspace")).chain(targets);
    let tables =
        holders.flat_map(|holder| TABLES.iter().filter_map(move |table| holder.get(table)?.as_table_like()));
    let entry = |(key, source): (&str, &Item)| Declared {
        name: source.get("package").and_then(Item::as_str).unwrap_or(key).to_owned(),
        local: source.get("path").or(source.get("workspace")).is_some(),
    };
    Some(tables.flat_map(|table| table.iter()).map(entry).collect())
}

//! Cargo.

use toml_edit::{Document, Item};

use super::{
    Declared, ECOSYSTEM, Ecosystem, MANAGER, Manager, is_local_path, text_of, toml_pairs, toml_texts,
};

pub const CARGO: Ecosystem = Ecosystem {
    name: "cargo",
    manifests: &["cargo.toml"],
    declared,
    guessed: |text| {
        toml_pairs(text)
            .into_iter()
            .map(|(name, source)| Declared::new(name, source.contains("path")).found_at(source))
            .collect()
    },
    requested: |argument| {
        if is_local_path(argument) || argument.starts_with('+') {
            return None;
        }
        argument.split('@').next().map(str::to_owned)
    },
    canonical: str::to_lowercase,
    own_name: |text| toml_texts(text, "package.name").pop(),
    member_globs: |root| {
        toml_texts(&text_of(&root.join("Cargo.toml")).unwrap_or_default(), "workspace.members")
    },
    managers: &[Manager {
        names: "cargo",
        valued: "-F --features -p --package --manifest-path --rename --target --path --git --branch --tag --rev --registry --base \
            --color --config -C -Z --lockfile-path",
        adds: "add",
        harmless: "--dry-run -n --path",
        member: "-p --package",
        folder: "--manifest-path -C",
        ..MANAGER
    }],
    ..ECOSYSTEM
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
    let entry = |(key, source): (&str, &Item)| {
        let name = source.get("package").and_then(Item::as_str).unwrap_or(key);
        let local = source.get("path").or(source.get("workspace")).is_some();
        Declared::new(name, local).found_at(source.get("git").and_then(Item::as_str).unwrap_or_default())
    };
    let mut all: Vec<Declared> = tables.flat_map(|table| table.iter()).map(entry).collect();
    // A patch points a declared name at another source.
    let registries =
        manifest.get("patch").and_then(Item::as_table_like).into_iter().flat_map(|all| all.iter());
    for patch in
        registries.filter_map(|(_, table)| table.as_table_like()).flat_map(|table| table.iter()).map(entry)
    {
        if all.iter().any(|declared| declared.name == patch.name) {
            all.push(patch);
        }
    }
    Some(all)
}

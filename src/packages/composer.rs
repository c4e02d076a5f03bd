//! Composer.

use serde_json::Value;

use super::{Declared, ECOSYSTEM, Ecosystem, MANAGER, Manager, is_local_path, is_version, json_pairs};

pub const COMPOSER: Ecosystem = Ecosystem {
    name: "composer",
    manifests: &["composer.json"],
    declared,
    guessed: |text| {
        json_pairs(text)
            .into_iter()
            .filter(|(name, range)| is_package(name) && is_version(range))
            .map(|(name, _)| Declared::outside(name))
            .collect()
    },
    requested: |argument| {
        argument.split([':', '=', ' ']).next().filter(|name| is_package(name)).map(str::to_owned)
    },
    canonical: str::to_lowercase,
    managers: &[Manager {
        names: "composer composer.phar",
        valued: "-d --working-dir --ignore-platform-req --prefer-install --audit-format",
        adds: "require,req,r,global require",
        folder: "-d --working-dir",
        ..MANAGER
    }],
    ..ECOSYSTEM
};

/// `php` and `ext-json` describe the platform. A package has a vendor.
fn is_package(name: &str) -> bool {
    name.contains('/') && !is_local_path(name)
}

fn declared(text: &str) -> Option<Vec<Declared>> {
    let manifest: Value = serde_json::from_str(text).ok()?;
    let names = ["require", "require-dev"]
        .into_iter()
        .filter_map(|section| manifest[section].as_object())
        .flat_map(|section| section.keys());
    Some(names.filter(|name| is_package(name)).map(|name| Declared::outside(name)).collect())
}

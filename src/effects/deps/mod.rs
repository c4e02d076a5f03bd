//! Dependencies: one file per ecosystem, with its manifests, its commands and its rules for names.

mod cargo;
mod composer;
mod conda;
mod gem;
mod go;
mod npm;
mod nuget;
mod pypi;

use std::collections::BTreeSet;
use std::path::Path;

use super::lines;
use crate::model::Package;
use crate::platform::files;
use crate::text::{listed, wildcard};

pub struct Ecosystem {
    pub name: &'static str,
    /// Ends of paths. A write to one of these is judged.
    manifests: &'static [&'static str],
    /// Files that declare packages too, but whose edits are not judged.
    other_lists: &'static [&'static str],
    /// The packages in a manifest. `None` if it does not parse.
    declared: fn(&str) -> Option<Vec<Declared>>,
    /// What looks like a package in a fragment or a broken manifest.
    guessed: fn(&str) -> Vec<Declared>,
    /// The package that a command's argument names. `None` for a local path and the like.
    pub requested: fn(&str) -> Option<String>,
    /// The spelling by which the ecosystem compares names.
    canonical: fn(&str) -> String,
    /// Whether a name may go on past the declared one, as a Go package does inside its module.
    nests: bool,
    pub managers: &'static [Manager],
}

/// A package manager's command line. Each field lists options by spaces, or phrases of operands by commas.
pub struct Manager {
    pub names: &'static str,
    /// Options that take a value.
    pub valued: &'static str,
    /// Phrases after which the operands are packages. `*` is any word.
    pub adds: &'static str,
    /// Phrases that only look.
    pub looks: &'static str,
    /// Phrases after which the operands are another command.
    pub runs: &'static str,
    /// Options with which nothing is added: a dry run, or a local source.
    pub harmless: &'static str,
    /// Options whose value is a package.
    pub brings: &'static str,
    /// Options whose value is the project's folder, or a file in it.
    pub folder: &'static str,
}

const MANAGER: Manager = Manager {
    names: "",
    valued: "",
    adds: "",
    looks: "",
    runs: "",
    harmless: "--dry-run",
    brings: "",
    folder: "",
};

struct Declared {
    name: String,
    /// It refers to the workspace or to a path, and brings nothing from outside.
    local: bool,
}

const ECOSYSTEMS: [&Ecosystem; 8] = [
    &npm::NPM,
    &pypi::PYPI,
    &cargo::CARGO,
    &go::GO,
    &gem::GEM,
    &composer::COMPOSER,
    &conda::CONDA,
    &nuget::NUGET,
];

pub fn of_manifest(path: &Path) -> Option<&'static Ecosystem> {
    ECOSYSTEMS.into_iter().find(|ecosystem| ends_like(path, ecosystem.manifests))
}

/// The ecosystem whose package manager writes this file.
pub fn of_managed_file(path: &Path) -> Option<&'static Ecosystem> {
    of_manifest(path)
        .or_else(|| ECOSYSTEMS.into_iter().find(|ecosystem| ends_like(path, ecosystem.other_lists)))
}

pub fn of_program(program: &str) -> Option<(&'static Ecosystem, &'static Manager)> {
    ECOSYSTEMS.into_iter().find_map(|ecosystem| {
        Some((ecosystem, ecosystem.managers.iter().find(|manager| listed(manager.names, program))?))
    })
}

/// A member of an npm workspace is named like any package. Only its link shows that it is local.
pub fn is_workspace_member(package: &Package, root: &Path) -> bool {
    package.ecosystem == npm::NPM.name && npm::is_linked_from_inside(&package.name, root)
}

fn ends_like(path: &Path, patterns: &[&str]) -> bool {
    patterns.iter().any(|pattern| {
        let mut parts = path.iter().rev();
        pattern.rsplit('/').all(|wanted| {
            parts.next().is_some_and(|part| wildcard(wanted, &part.to_string_lossy().to_lowercase()))
        })
    })
}

impl Ecosystem {
    pub fn package(&self, name: &str) -> Package {
        Package { ecosystem: self.name.to_owned(), name: (self.canonical)(name) }
    }

    /// Whether the manager itself writes the dependencies of dependencies into the manifest.
    pub fn lists_indirect(&self) -> bool {
        self.nests
    }

    fn read(&self, text: &str) -> Vec<Declared> {
        let text = text.trim_start_matches('\u{feff}');
        (self.declared)(text).unwrap_or_else(|| (self.guessed)(text))
    }

    /// The packages in a manifest that none of the `earlier` texts named.
    pub fn added(&self, earlier: &[String], manifest: &str) -> Vec<Package> {
        self.beyond(earlier, self.read(manifest))
    }

    pub fn added_by_fragment(&self, earlier: &[String], fragment: &str) -> Vec<Package> {
        let mut added = self.beyond(earlier, (self.guessed)(fragment));
        added.retain(|package| {
            !earlier
                .iter()
                .flat_map(|text| (self.guessed)(text))
                .any(|known| self.package(&known.name) == *package)
        });
        added
    }

    fn beyond(&self, earlier: &[String], now: Vec<Declared>) -> Vec<Package> {
        let key = |package: &Package| package.name.replace('_', if self.name == "cargo" { "-" } else { "_" });
        let known: BTreeSet<String> = earlier
            .iter()
            .flat_map(|text| self.read(text))
            .map(|declared| key(&self.package(&declared.name)))
            .collect();
        let outside =
            now.iter().filter(|declared| !declared.local).map(|declared| self.package(&declared.name));
        outside
            .filter(|package| !known.contains(&key(package)))
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect()
    }

    /// Those of `wanted` that no manifest declares, from any of the `folders` up to the root.
    pub fn undeclared(&self, wanted: &[Package], folders: &[&Path], root: &Path) -> Vec<Package> {
        let chain = folders.iter().flat_map(|folder| {
            folder.ancestors().take_while(move |above| above == folder || above.starts_with(root))
        });
        let listings = chain
            .collect::<BTreeSet<_>>()
            .into_iter()
            .flat_map(|folder| [folder.to_owned(), folder.join("requirements")]);
        let paths = listings
            .filter_map(|folder| folder.read_dir().ok())
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let manifests =
            paths.filter(|path| ends_like(path, self.manifests) || ends_like(path, self.other_lists));
        let texts = manifests.filter_map(|path| files::read_regular(&path, 8 << 20).ok());
        let texts: Vec<String> =
            texts.map(|bytes| String::from_utf8_lossy(&lines::as_utf8(&bytes)).into_owned()).collect();
        let mut new =
            self.beyond(&texts, wanted.iter().map(|package| Declared::outside(&package.name)).collect());
        if self.nests {
            let modules: Vec<Declared> = texts.iter().flat_map(|text| self.read(text)).collect();
            new.retain(|package| !modules.iter().any(|module| go::holds(&module.name, &package.name)));
        }
        new
    }
}

impl Declared {
    fn outside(name: &str) -> Self {
        Declared { name: name.to_owned(), local: false }
    }
}

fn is_local_path(text: &str) -> bool {
    text.starts_with(['.', '/', '~', '\\'])
        || text.starts_with("file:")
        || text.get(1..3).is_some_and(|rest| rest == ":\\" || rest == ":/")
}

/// The `"key": "value"` pairs of a JSON text that may not parse.
fn json_pairs(text: &str) -> Vec<(&str, &str)> {
    let pieces: Vec<&str> = text.split('"').collect();
    pieces.windows(3).filter(|window| window[1].trim() == ":").map(|window| (window[0], window[2])).collect()
}

/// Whether a text reads as a version or a range of them.
fn is_version(text: &str) -> bool {
    let bare = text.trim_start_matches(['^', '~', '>', '<', '=', 'v', ' ']);
    bare.starts_with(|first: char| first.is_ascii_digit()) || listed("* latest next", bare)
}

/// The `key = value` lines of a TOML text that may not parse, if the table they are in may list packages.
fn toml_pairs(text: &str) -> Vec<(&str, &str)> {
    const NOT_PACKAGES: &str = "version rust-version edition resolver python requires-python python_version target-version minversion opt-level";
    let mut in_other_table = false;
    let pairs = text.lines().map(str::trim).filter_map(|line| {
        if line.starts_with('[') {
            in_other_table = !line.trim_end_matches(']').ends_with("dependencies");
        }
        let (key, value) =
            line.split_once('=').filter(|_| !in_other_table && !line.starts_with(['#', '"', '\'']))?;
        let (key, value) = (key.trim(), value.trim());
        let is_dependency = value.starts_with('{') && (value.contains("version") || value.contains("git"))
            || value.strip_prefix('"').and_then(|rest| rest.split('"').next()).is_some_and(is_version);
        (is_dependency && !listed(NOT_PACKAGES, key) && !key.contains(' ')).then_some((key, value))
    });
    pairs.collect()
}

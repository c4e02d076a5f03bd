//! Each ecosystem of packages has a file here, with its manifests, its commands and its rules for names.

mod cargo;
mod composer;
mod conda;
mod gem;
mod go;
mod maven;
pub mod members;
mod npm;
mod nuget;
mod pypi;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::model::Package;
use crate::platform::files;
use crate::text::{decode, listed, split_bom, wildcard};

/// A parser may take a hundred times the size of its text.
pub const LARGEST_MANIFEST: usize = 2 << 20;

pub struct Ecosystem {
    pub name: &'static str,
    /// Ends of paths. A write to one of these is judged.
    manifests: &'static [&'static str],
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
    /// The name that the first of the `manifests` gives its own project.
    own_name: fn(&str) -> Option<String>,
    /// Where the workspace at a root says that its members are.
    member_globs: fn(&Path) -> Vec<String>,
    pub managers: &'static [Manager],
}

const ECOSYSTEM: Ecosystem = Ecosystem {
    name: "",
    manifests: &[],
    declared: |_| None,
    guessed: |_| Vec::new(),
    requested: |_| None,
    canonical: str::to_owned,
    nests: false,
    own_name: |_| None,
    member_globs: |_| Vec::new(),
    managers: &[],
};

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
    /// Options whose value picks a member of the workspace.
    pub member: &'static str,
    /// Options whose value is a file of packages to add.
    pub lists: &'static str,
    /// It installs into an environment, wherever it runs.
    pub is_global: bool,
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
    member: "",
    lists: "",
    is_global: false,
};

struct Declared {
    name: String,
    /// It refers to the workspace or to a path, and brings nothing from outside.
    local: bool,
    /// Where it comes from, if not from the registry.
    source: Option<String>,
    /// Only another dependency needs it.
    is_indirect: bool,
}

const ECOSYSTEMS: [&Ecosystem; 10] = [
    &npm::NPM,
    &pypi::PYPI,
    &cargo::CARGO,
    &go::GO,
    &gem::GEM,
    &composer::COMPOSER,
    &conda::CONDA,
    &nuget::NUGET,
    &maven::MAVEN,
    &maven::GRADLE,
];

pub fn of_manifest(path: &Path) -> Option<&'static Ecosystem> {
    ECOSYSTEMS.into_iter().find(|ecosystem| ends_like(path, ecosystem.manifests))
}

pub fn of_program(program: &str) -> Option<(&'static Ecosystem, &'static Manager)> {
    ECOSYSTEMS.into_iter().find_map(|ecosystem| {
        Some((ecosystem, ecosystem.managers.iter().find(|manager| listed(manager.names, program))?))
    })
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

    /// Whether an install that named `requested` accounts for `added`.
    pub fn accounts_for(&self, requested: &Package, added: &Package) -> bool {
        requested == added || self.nests && go::holds(&added.name, &requested.name)
    }

    /// Whether a manager that is asked for some packages may add others.
    pub fn adds_more(&self) -> bool {
        self.nests
    }

    pub fn is_indirect(&self, package: &Package, manifest: &str) -> bool {
        self.read(manifest)
            .iter()
            .any(|declared| declared.is_indirect && self.package(&declared.name) == *package)
    }

    /// The packages in a file that is given to a command, spelled as its arguments would be.
    pub fn listed_in(&self, text: &str) -> Vec<String> {
        self.read(text).into_iter().filter(|declared| !declared.local).map(|declared| declared.name).collect()
    }

    fn read(&self, text: &str) -> Vec<Declared> {
        let text = split_bom(text).1;
        (self.declared)(text).unwrap_or_else(|| (self.guessed)(text))
    }

    /// The packages in a manifest that none of the `earlier` texts named.
    pub fn added(&self, earlier: &[String], manifest: &str) -> Vec<Package> {
        let manifest = split_bom(manifest).1;
        if let Some(declared) = (self.declared)(manifest) {
            return self.beyond(earlier, declared);
        }
        // A guess takes other keys for packages too. Those that stood there before are not new.
        let old: BTreeSet<_> =
            earlier.iter().flat_map(|text| (self.guessed)(text)).map(|old| (old.name, old.source)).collect();
        let mut guesses = (self.guessed)(manifest);
        guesses.retain(|guess| !old.contains(&(guess.name.clone(), guess.source.clone())));
        self.beyond(earlier, guesses)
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
        let key =
            |name: &str| (self.canonical)(name).replace('_', if self.name == "cargo" { "-" } else { "_" });
        let mut known = BTreeSet::new();
        for declared in earlier.iter().flat_map(|text| self.read(text)) {
            known.extend([(key(&declared.name), None), (key(&declared.name), declared.source)]);
        }
        let new = now.into_iter().filter(|declared| {
            !declared.local && !known.contains(&(key(&declared.name), declared.source.clone()))
        });
        new.map(|declared| self.package(&declared.name)).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Those of `wanted` that no manifest declares, from any of the `folders` up to the root.
    ///
    /// Each comes with the words that may say where it is taken from.
    pub fn undeclared(&self, wanted: &[(Package, String)], folders: &[PathBuf], root: &Path) -> Vec<Package> {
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
        let texts: Vec<String> =
            paths.filter(|path| ends_like(path, self.manifests)).filter_map(|path| text_of(&path)).collect();
        let wanted = wanted.iter().map(|(package, words)| Declared::outside(&package.name).found_at(words));
        let mut new = self.beyond(&texts, wanted.collect());
        if self.nests {
            let modules: Vec<Declared> = texts.iter().flat_map(|text| self.read(text)).collect();
            new.retain(|package| !modules.iter().any(|module| go::holds(&module.name, &package.name)));
        }
        new
    }
}

impl Declared {
    fn outside(name: &str) -> Self {
        Declared::new(name, false)
    }

    fn new(name: &str, local: bool) -> Self {
        Declared { name: name.to_owned(), local, source: None, is_indirect: false }
    }

    /// With the repository or address that a text names, if any.
    fn found_at(self, text: &str) -> Self {
        Declared { source: source_in(text), ..self }
    }
}

/// A repository or an address, without the scheme and without the branch or commit, which a bump changes.
fn source_in(text: &str) -> Option<String> {
    let (_, rest) =
        ["://", "github:", "gitlab:", "bitbucket:", "git@"].iter().find_map(|mark| text.split_once(mark))?;
    let address =
        rest.trim_start_matches("git@").split(['#', '@', '?', ' ', ';', '"', '\'']).next()?.replace(':', "/");
    Some(
        address
            .trim_start_matches("github.com/")
            .trim_end_matches('/')
            .trim_end_matches(".git")
            .to_lowercase(),
    )
}

fn text_of(path: &Path) -> Option<String> {
    Some(decode(&files::read_regular(path, LARGEST_MANIFEST as u64).ok()?).into_owned())
}

/// The texts in a TOML file at a dotted key: one, or a list of them.
fn toml_texts(text: &str, key: &str) -> Vec<String> {
    let Ok(file) = toml_edit::Document::parse(text) else { return Vec::new() };
    let Some(item) = key.split('.').try_fold(file.as_item(), |item, part| item.get(part)) else {
        return Vec::new();
    };
    let listed = item.as_array().into_iter().flatten().filter_map(toml_edit::Value::as_str);
    item.as_str().into_iter().chain(listed).map(str::to_owned).collect()
}

/// `None` also for a text that could make the parser recurse or copy without bound.
fn yaml(text: &str) -> Option<yaml_rust2::Yaml> {
    const MOST_MARKS: usize = 2000;
    let is_tame = text.matches(['[', '{', '-', ':', '?']).count() <= MOST_MARKS
        && !(text.contains('&') && text.contains('*'));
    if !is_tame {
        return None;
    }
    yaml_rust2::YamlLoader::load_from_str(text).ok()?.into_iter().next()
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
        if in_other_table || line.starts_with(['#', '"', '\'']) {
            return None;
        }
        let (key, value) = line.split_once('=')?;
        let (key, value) = (key.trim(), value.trim());
        let is_dependency = value.starts_with('{') && (value.contains("version") || value.contains("git"))
            || value.strip_prefix('"').and_then(|rest| rest.split('"').next()).is_some_and(is_version);
        (is_dependency && !listed(NOT_PACKAGES, key) && !key.contains(' ')).then_some((key, value))
    });
    pairs.collect()
}

//! What a folder inherits from those above it: ignore rules, and the git index it belongs to.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::effects::caches::LITTER;
use crate::git::ignored::{Rules, is_case_blind, top_level_text};
use crate::git::{self, Repo, objects, read_small};
use crate::model::{Digest, Name};
use crate::platform::paths::{self, HERE};
use crate::snapshot::note::Index;
use crate::snapshot::site::Site;

pub struct Tree {
    /// Innermost first, each with the absolute folder that it starts at.
    rules: Vec<(PathBuf, Arc<Rules>)>,
    checkout: Option<Arc<Tracking>>,
    case_blind: bool,
    /// Changes whenever the same folder could be judged differently.
    pub fingerprint: u64,
}

/// The part of a working tree that lies in the workspace.
pub struct Tracking {
    folder: PathBuf,
    /// Tracked though ignored, with the folders on the way to each.
    forced: HashSet<PathBuf>,
    /// `None` if the index is as the earlier note knew it. Then the few changed files are simply copied.
    blobs: Option<OnceLock<HashSet<Digest>>>,
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub fn own_rules(folder: &Path) -> String {
    read_small(&folder.join(".gitignore")).unwrap_or_default().trim_start_matches('\u{feff}').to_owned()
}

/// The rules that apply from a working tree's top, below its own ignore file.
pub fn top_rules(repo: Option<&Repo>) -> String {
    LITTER.join("\n") + "\n" + &repo.map(top_level_text).unwrap_or_default()
}

/// The rules from the repository's top down to the root's parent, outermost first.
pub fn inherited_rules(site: Site) -> Vec<(Name, String)> {
    let top = site.repo.map_or(site.root, |repo| &repo.top);
    let above = site.root.ancestors().skip(1).take_while(|folder| folder.starts_with(top));
    let mut rules: Vec<_> = above.map(|folder| (Name(folder.to_owned()), own_rules(folder))).collect();
    rules.push((Name(top.to_owned()), top_rules(site.repo)));
    rules.reverse();
    rules
}

pub fn read_index(folder: &Path, repo: &Repo, stamp: u64) -> Index {
    let excluded = LITTER.iter().flat_map(|rule| ["--exclude", rule]);
    let arguments =
        ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"].into_iter().chain(excluded);
    let listing = git::query(folder, arguments, &[]).unwrap_or_default();
    let names = listing.split(|byte| *byte == 0).filter(|name| !name.is_empty());
    let forced = names.map(|name| Name(paths::from_bytes(name))).collect();
    Index {
        stamp,
        forced,
        position: None,
        git_folder: Name(repo.git_folder.clone()),
        case_blind: is_case_blind(repo),
    }
}

impl Tree {
    pub fn above_root(inherited: &[(Name, String)], case_blind: bool) -> Arc<Tree> {
        let parsed =
            |(folder, text): &(Name, String)| (folder.0.clone(), Arc::new(Rules::parse(text, case_blind)));
        let rules = inherited.iter().rev().map(parsed).collect();
        Arc::new(Tree { rules, checkout: None, case_blind, fingerprint: hash((inherited, case_blind)) })
    }

    /// The tree inside a folder with this ignore file.
    pub fn with_rules(self: Arc<Self>, folder: &Path, text: &str) -> Arc<Tree> {
        if text.is_empty() {
            return self;
        }
        let mut rules = vec![(folder.to_owned(), Arc::new(Rules::parse(text, self.case_blind)))];
        rules.extend(self.rules.iter().cloned());
        let fingerprint = hash((self.fingerprint, text));
        Arc::new(Tree { rules, checkout: self.checkout.clone(), case_blind: self.case_blind, fingerprint })
    }

    /// The tree inside a working tree. A `nested` one inherits no rules.
    pub fn with_checkout(&self, folder: &Path, index: &Index, index_is_new: bool, nested: bool) -> Arc<Tree> {
        let forced =
            index.forced.iter().flat_map(|name| name.0.ancestors()).map(|path| folder.join(path)).collect();
        let checkout =
            Tracking { folder: folder.to_owned(), forced, blobs: index_is_new.then(OnceLock::new) };
        Arc::new(Tree {
            rules: if nested { Vec::new() } else { self.rules.clone() },
            checkout: Some(Arc::new(checkout)),
            case_blind: index.case_blind,
            fingerprint: hash((self.fingerprint, &index.forced, index.case_blind)),
        })
    }

    pub fn has_new_index(&self) -> bool {
        self.checkout.as_ref().is_some_and(|checkout| checkout.blobs.is_some())
    }

    pub fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        let verdict = |(folder, rules): &(PathBuf, Arc<Rules>)| {
            rules.ignores(&HERE.slashed(&path.strip_prefix(folder).ok()?.to_string_lossy()), is_folder)
        };
        self.rules.iter().find_map(verdict).unwrap_or(false)
    }

    pub fn is_forced(&self, path: &Path) -> bool {
        self.checkout.as_ref().is_some_and(|checkout| checkout.forced.contains(path))
    }

    /// Whether git holds exactly these bytes, so that no copy is needed. CRLF and filters make them differ.
    pub fn git_has(&self, digest: Digest) -> bool {
        self.checkout.as_ref().is_some_and(|checkout| {
            let list = || {
                objects::tracked::<&str>(&checkout.folder, None, &[])
                    .into_iter()
                    .flatten()
                    .filter_map(|file| file.blob.digest())
                    .collect()
            };
            checkout.blobs.as_ref().is_some_and(|blobs| blobs.get_or_init(list).contains(&digest))
        })
    }
}

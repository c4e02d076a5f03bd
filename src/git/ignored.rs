//! Which paths git ignores, without running git for each.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::config::{core_setting, xdg_file};
use super::objects;
use super::repo::Repo;
use super::rules::RuleStack;
use crate::platform::{self, files, paths};
use crate::text::listed;

/// A folder's own ignore file. Git follows no link to one.
pub fn own_rules(folder: &Path) -> String {
    let file = folder.join(".gitignore");
    if file.symlink_metadata().is_ok_and(|metadata| metadata.is_file()) {
        rules_in(&file)
    } else {
        String::new()
    }
}

/// Git takes the bytes as they are, so a file in UTF-16 ignores nothing.
fn rules_in(file: &Path) -> String {
    let bytes = files::read_regular(file, 1 << 20).unwrap_or_default();
    encoding_rs::UTF_8.decode_with_bom_removal(&bytes).0.into_owned()
}

/// The ignore files that apply from a working tree's top, before its own `.gitignore`.
pub fn top_level_text(repo: &Repo) -> String {
    let file = match core_setting(repo, "excludesfile") {
        Some(named) => Some(repo.top.join(paths::expand_home(named.as_ref(), platform::home().as_deref()))),
        None => xdg_file("ignore"),
    };
    let files = file.into_iter().chain([repo.common_folder().join("info/exclude")]);
    files.map(|file| rules_in(&file)).filter(|text| !text.is_empty()).map(|text| text + "\n").collect()
}

pub fn is_case_blind(repo: &Repo) -> bool {
    core_setting(repo, "ignorecase").is_some_and(|value| !listed("false no off 0", &value.to_lowercase()))
}

/// Answers for single paths of one workspace, remembering what it has read.
pub struct Ignored<'a> {
    top: &'a Path,
    repo: Option<&'a Repo>,
    /// Rules that come before all of git's.
    weakest: &'a str,
    /// By their bytes, which hash faster than a path's parts.
    folders: HashMap<OsString, Within>,
    /// For an ignored file or folder, what git tracks there all the same.
    tracked: HashMap<PathBuf, HashSet<PathBuf>>,
}

/// What holds inside a folder.
#[derive(Clone)]
enum Within {
    Rules(RuleStack),
    /// All is ignored, since this folder is.
    Ignored(PathBuf),
}

impl<'a> Ignored<'a> {
    pub fn new(root: &'a Path, repo: Option<&'a Repo>) -> Self {
        let top = repo.map_or(root, |repo| &repo.top);
        Ignored { top, repo, weakest: "", folders: HashMap::new(), tracked: HashMap::new() }
    }

    pub fn with_weakest(self, weakest: &'a str) -> Self {
        Ignored { weakest, ..self }
    }

    /// A path that does not `exist` is taken for untracked, which saves asking git.
    pub fn contains(&mut self, path: &Path, is_folder: bool, exists: bool) -> bool {
        let Some(ignored) = self.by_rules(path, is_folder) else { return false };
        if !exists || self.repo.is_none() {
            return true;
        }
        let top = self.top;
        let tracked = self.tracked.entry(ignored).or_insert_with_key(|ignored| {
            let pathspec = format!(":(literal){}", ignored.strip_prefix(top).unwrap_or(ignored).display());
            let files = objects::tracked(top, None, &[pathspec]).unwrap_or_default();
            files.into_iter().map(|file| top.join(file.path)).collect()
        });
        !tracked.contains(path)
    }

    /// The outermost of the path and its folders that a rule ignores.
    pub fn by_rules(&mut self, path: &Path, is_folder: bool) -> Option<PathBuf> {
        match self.inside(path.parent()?)? {
            Within::Rules(rules) => rules.ignores(path, is_folder).then(|| path.to_owned()),
            Within::Ignored(folder) => Some(folder.clone()),
        }
    }

    fn inside(&mut self, folder: &Path) -> Option<&Within> {
        let is_unread =
            |folder: &&Path| !self.folders.contains_key(folder.as_os_str()) && folder.starts_with(self.top);
        let unread: Vec<&Path> = folder.ancestors().take_while(is_unread).collect();
        for folder in unread.into_iter().rev() {
            let inside = match folder.parent().and_then(|parent| self.folders.get(parent.as_os_str())) {
                Some(Within::Rules(rules)) if rules.ignores(folder, true) => {
                    Within::Ignored(folder.to_owned())
                }
                Some(Within::Rules(rules)) => Within::Rules(rules.with(folder, &own_rules(folder))),
                Some(ignored) => ignored.clone(),
                None => Within::Rules(self.top_rules()),
            };
            self.folders.insert(folder.into(), inside);
        }
        self.folders.get(folder.as_os_str())
    }

    fn top_rules(&self) -> RuleStack {
        let text = [self.weakest, &self.repo.map(top_level_text).unwrap_or_default(), &own_rules(self.top)];
        RuleStack::empty(self.repo.is_some_and(is_case_blind)).with(self.top, &text.join("\n"))
    }
}

//! Which paths git ignores, without running git for each.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::config::{core_setting, xdg_file};
use super::objects;
use super::repo::{Repo, read_small};
use crate::platform::paths::HERE;
use crate::text::listed;

/// One ignore file. Compiling all of a long one takes longer than a whole hook may, so a rule is
/// compiled only when a path holds its literal text.
#[derive(Debug, Default)]
pub struct Rules {
    rules: Vec<Rule>,
    /// As `core.ignoreCase` has it. The rules are then kept in lower case.
    case_blind: bool,
}

#[derive(Debug)]
struct Rule {
    line: String,
    literal: std::ops::Range<usize>,
    compiled: OnceLock<Option<Box<Gitignore>>>,
}

impl Rules {
    pub fn parse(text: &str, case_blind: bool) -> Rules {
        let mut rules = Vec::new();
        for line in text.trim_start_matches('\u{feff}').lines() {
            let line = if case_blind { line.to_ascii_lowercase() } else { line.to_owned() };
            if !line.trim().is_empty() && !line.starts_with('#') {
                rules.push(Rule { literal: longest_literal(&line), line, compiled: OnceLock::new() });
            }
        }
        Rules { rules, case_blind }
    }

    /// Whether the last rule that matches ignores the path, which starts at the file's folder.
    pub fn ignores(&self, path: &str, is_folder: bool) -> Option<bool> {
        let lowered = self.case_blind.then(|| path.to_ascii_lowercase());
        let path = lowered.as_deref().unwrap_or(path);
        self.rules.iter().rev().filter(|rule| path.contains(&rule.line[rule.literal.clone()])).find_map(
            |rule| {
                let plain = rule.line.trim_end_matches('/');
                if rule.literal == (0..plain.len()) {
                    return (path.rsplit('/').next() == Some(plain) && (is_folder || plain == rule.line))
                        .then_some(true);
                }
                let build = || {
                    GitignoreBuilder::new("")
                        .add_line(None, &literal_braces(&rule.line))
                        .ok()?
                        .build()
                        .ok()
                        .map(Box::new)
                };
                let matched = rule.compiled.get_or_init(build).as_ref()?.matched(path, is_folder);
                (!matched.is_none()).then(|| matched.is_ignore())
            },
        )
    }
}

/// To git a brace is a plain character, and to the `ignore` crate a choice.
fn literal_braces(line: &str) -> String {
    line.replace("\\{", "{").replace("\\}", "}").replace('{', "\\{").replace('}', "\\}")
}

fn longest_literal(line: &str) -> std::ops::Range<usize> {
    let (mut longest, mut start, mut in_class) = (0..0, 0, false);
    for (at, byte) in line.bytes().chain([b'/']).enumerate() {
        if in_class || b"*?[]{},\\/! \t".contains(&byte) {
            longest = if at - start > longest.len() { start..at } else { longest };
            in_class = byte == b'[' || in_class && byte != b']';
            start = at + 1;
        }
    }
    longest
}

/// The ignore files that apply from a working tree's top, before its own `.gitignore`.
pub fn top_level_text(repo: &Repo) -> String {
    let named = core_setting(repo, "excludesfile").and_then(|file| match file.strip_prefix("~/") {
        Some(rest) => Some(crate::platform::home()?.join(rest)),
        None => Some(repo.top.join(file)),
    });
    let files = [named.or_else(|| xdg_file("ignore")), Some(repo.common_folder().join("info/exclude"))];
    files.into_iter().flatten().filter_map(|file| read_small(&file)).map(|text| text + "\n").collect()
}

pub fn is_case_blind(repo: &Repo) -> bool {
    core_setting(repo, "ignorecase").is_some_and(|value| !listed("false no off 0", &value.to_lowercase()))
}

/// Answers for single paths of one workspace, remembering what it has read.
pub struct Ignored<'a> {
    top: &'a Path,
    repo: Option<&'a Repo>,
    case_blind: bool,
    rules: HashMap<PathBuf, Rules>,
    /// For an ignored file or folder, what git tracks there all the same.
    tracked: HashMap<PathBuf, HashSet<PathBuf>>,
}

impl<'a> Ignored<'a> {
    pub fn new(root: &'a Path, repo: Option<&'a Repo>) -> Self {
        Ignored {
            top: repo.map_or(root, |repo| &repo.top),
            repo,
            case_blind: repo.is_some_and(is_case_blind),
            rules: HashMap::new(),
            tracked: HashMap::new(),
        }
    }

    /// A path that does not `exist` is taken for untracked, which saves asking git.
    pub fn contains(&mut self, path: &Path, is_folder: bool, exists: bool) -> bool {
        let Ok(inside) = path.strip_prefix(self.top) else { return false };
        let steps: Vec<&Path> = inside.ancestors().filter(|step| !step.as_os_str().is_empty()).collect();
        let Some(ignored) =
            steps.into_iter().rev().find(|step| self.matches(step, is_folder || *step != inside))
        else {
            return false;
        };
        if !exists || self.repo.is_none() {
            return true;
        }
        let list = || {
            objects::tracked(self.top, None, &[format!(":(literal){}", ignored.display())])
                .unwrap_or_default()
        };
        !self
            .tracked
            .entry(ignored.to_owned())
            .or_insert_with(|| list().into_iter().map(|file| file.path).collect())
            .contains(inside)
    }

    fn matches(&mut self, inside: &Path, is_folder: bool) -> bool {
        let mut verdicts = inside.ancestors().skip(1).filter_map(|folder| {
            let rules = self.rules.entry(folder.to_owned()).or_insert_with(|| {
                let inherited = self
                    .repo
                    .filter(|_| folder.as_os_str().is_empty())
                    .map(top_level_text)
                    .unwrap_or_default();
                Rules::parse(
                    &(inherited
                        + read_small(&self.top.join(folder).join(".gitignore"))
                            .unwrap_or_default()
                            .trim_start_matches('\u{feff}')),
                    self.case_blind,
                )
            });
            rules.ignores(&HERE.slashed(&inside.strip_prefix(folder).ok()?.to_string_lossy()), is_folder)
        });
        verdicts.next().unwrap_or(false)
    }
}

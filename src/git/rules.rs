//! Ignore rules: one file's, and the stack of those that apply in a folder.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use memchr::memmem;

use crate::platform::paths::{self, HERE};

/// The ignore files that apply in one folder.
#[derive(Clone)]
pub struct RuleStack {
    /// Outermost first.
    files: Vec<Arc<IgnoreFile>>,
    /// As `core.ignoreCase` has it. Rules and paths are then compared in lower case.
    case_blind: bool,
}

struct IgnoreFile {
    /// Where its rules start.
    folder: String,
    rules: Vec<IgnoreRule>,
}

/// Compiling all of a long ignore file takes longer than a whole hook may, so a rule is compiled
/// only when a path holds its literal text.
struct IgnoreRule {
    line: String,
    literal: Range<usize>,
    compiled: OnceLock<Option<Box<Gitignore>>>,
}

impl RuleStack {
    pub fn empty(case_blind: bool) -> RuleStack {
        RuleStack { files: Vec::new(), case_blind }
    }

    /// The stack inside a folder that has this ignore file.
    pub fn with(&self, folder: &Path, text: &str) -> RuleStack {
        let mut rules = Vec::new();
        for line in text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')) {
            let line = if self.case_blind { line.to_ascii_lowercase() } else { line.to_owned() };
            rules.push(IgnoreRule { literal: longest_literal(&line), line, compiled: OnceLock::new() });
        }
        let mut stack = self.clone();
        if !rules.is_empty() {
            stack.files.push(Arc::new(IgnoreFile { folder: self.spelled(folder).into_owned(), rules }));
        }
        stack
    }

    /// Whether the innermost, last rule that matches ignores this absolute path. The folders above it play no part.
    pub fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        let path = self.spelled(path);
        let name = path.rsplit('/').next().unwrap_or_default();
        for file in self.files.iter().rev() {
            let Some(inside) = paths::below(&path, &file.folder) else { continue };
            if let Some(verdict) =
                file.rules.iter().rev().find_map(|rule| rule.verdict(inside, name, is_folder))
            {
                return verdict;
            }
        }
        false
    }

    fn spelled<'a>(&self, path: &'a Path) -> Cow<'a, str> {
        let mut text = match path.to_str() {
            Some(text) => HERE.slashed(text),
            None => HERE.slashed(&path.to_string_lossy()).into_owned().into(),
        };
        if self.case_blind {
            text.to_mut().make_ascii_lowercase();
        }
        text
    }
}

impl IgnoreRule {
    /// `None` if it does not match. `path` starts at the rule's folder, and ends in `name`.
    fn verdict(&self, path: &str, name: &str, is_folder: bool) -> Option<bool> {
        let plain = self.line.trim_end_matches('/');
        if plain.len() < self.line.len() && !is_folder {
            return None;
        }
        if self.literal == (0..plain.len()) {
            return (name == plain).then_some(true);
        }
        if plain.starts_with('*') && self.literal == (1..plain.len()) {
            return name.ends_with(&plain[1..]).then_some(true);
        }
        // A rule with no slash in it is about the name alone.
        let subject = if plain.contains('/') { path } else { name };
        memmem::find(subject.as_bytes(), self.line[self.literal.clone()].as_bytes())?;
        let matched = self.compiled.get_or_init(|| self.compile()).as_ref()?.matched(path, is_folder);
        (!matched.is_none()).then(|| matched.is_ignore())
    }

    fn compile(&self) -> Option<Box<Gitignore>> {
        // To git a brace is a plain character, and to the `ignore` crate a choice.
        let line = self.line.replace("\\{", "{").replace("\\}", "}").replace('{', "\\{").replace('}', "\\}");
        GitignoreBuilder::new("").add_line(None, &line).ok()?.build().ok().map(Box::new)
    }
}

fn longest_literal(line: &str) -> Range<usize> {
    let mut longest = 0..0;
    let mut start = 0;
    let mut in_class = false;
    for (at, byte) in line.bytes().chain([b'/']).enumerate() {
        if in_class || b"*?[]{},\\/! \t".contains(&byte) {
            longest = if at - start > longest.len() { start..at } else { longest };
            in_class = byte == b'[' || in_class && byte != b']';
            start = at + 1;
        }
    }
    longest
}

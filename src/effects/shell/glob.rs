//! The shell's own patterns: `*`, `?` and `[a-z]`, with a backslash to quote.

use std::path::Path;
use std::time::{Duration, Instant};

use super::WORD_COST;
use crate::effects::view::View;
use crate::model::Content;

/// A glob that makes Mixer list more names than this is left unknown.
const MOST_NAMES: usize = 50_000;
/// So is one that takes this long, as on a cold or remote disk.
const LONGEST_LISTING: Duration = Duration::from_secs(2);

#[derive(Clone)]
enum GlobPart {
    Literal(char),
    One,
    Run,
    /// Whether it is negated, and its ranges.
    Class(bool, Vec<(char, char)>),
}

pub struct Glob(Vec<GlobPart>);

impl Glob {
    pub fn new(pattern: &str) -> Glob {
        let (mut tokens, mut rest, mut may_close) = (Vec::new(), pattern.chars(), true);
        while let Some(next) = rest.next() {
            let token = match next {
                '\\' => GlobPart::Literal(rest.next().unwrap_or('\\')),
                '?' => GlobPart::One,
                '*' if matches!(tokens.last(), Some(GlobPart::Run)) => continue,
                '*' => GlobPart::Run,
                '[' if may_close => match class(rest.as_str()) {
                    Some((class, after)) => {
                        rest = after.chars();
                        class
                    }
                    None => {
                        may_close = false;
                        GlobPart::Literal('[')
                    }
                },
                other => GlobPart::Literal(other),
            };
            tokens.push(token);
        }
        Glob(tokens)
    }

    /// The text it stands for, if it has no wildcard.
    pub fn literal(&self) -> Option<String> {
        self.0
            .iter()
            .map(|token| if let GlobPart::Literal(letter) = token { Some(*letter) } else { None })
            .collect()
    }

    pub fn matches(&self, text: &str) -> bool {
        let (mut index, mut rest, mut last_run) = (0, text.chars(), None);
        loop {
            let unmatched = rest.clone();
            let fits = match (self.0.get(index), rest.next()) {
                (None, None) => return true,
                (Some(GlobPart::Run), _) => {
                    rest = unmatched;
                    last_run = Some((index + 1, rest.clone()));
                    true
                }
                (Some(GlobPart::One), Some(_)) => true,
                (Some(GlobPart::Literal(wanted)), Some(found)) => *wanted == found,
                (Some(GlobPart::Class(negated, ranges)), Some(found)) => {
                    ranges.iter().any(|(low, high)| (*low..=*high).contains(&found)) != *negated
                }
                _ => false,
            };
            index += 1;
            if !fits {
                let Some((after_run, swallowed)) = &mut last_run else { return false };
                if swallowed.next().is_none() {
                    return false;
                }
                (index, rest) = (*after_run, swallowed.clone());
            }
        }
    }
}

/// The class that `text` starts with, after its `[`, and what follows it.
fn class(text: &str) -> Option<(GlobPart, &str)> {
    const NAMED: [(&str, &str); 6] = [
        ("[:digit:]", "09"),
        ("[:lower:]", "az"),
        ("[:upper:]", "AZ"),
        ("[:alpha:]", "azAZ"),
        ("[:alnum:]", "azAZ09"),
        ("[:space:]", "\t\r  "),
    ];
    let mut rest = text.strip_prefix(['!', '^']).unwrap_or(text);
    let (negated, mut ranges) = (rest.len() < text.len(), Vec::new());
    while ranges.is_empty() || !rest.starts_with(']') {
        if let Some((name, pairs)) = NAMED.iter().find(|(name, _)| rest.starts_with(name)) {
            ranges.extend(pairs.as_bytes().chunks(2).map(|pair| (char::from(pair[0]), char::from(pair[1]))));
            rest = &rest[name.len()..];
            continue;
        }
        let mut letters = rest.strip_prefix('\\').unwrap_or(rest).chars();
        let low = letters.next()?;
        let is_range = letters.as_str().starts_with('-') && !letters.as_str().starts_with("-]");
        ranges.push((low, if is_range { letters.nth(1)? } else { low }));
        rest = letters.as_str();
    }
    Some((GlobPart::Class(negated, ranges), &rest[1..]))
}

/// Whether a pattern ends in what zsh takes for qualifiers that run code: `*(e:code:)` or `*(+function)`.
pub fn may_run_code(pattern: &str) -> bool {
    let Some((_, qualifiers)) = pattern.split_once('(') else { return false };
    let is_alternatives = qualifiers.contains('|')
        && !qualifiers.starts_with("#q")
        && !qualifiers.contains([' ', ':', '{', '>']);
    qualifiers.ends_with(')') && !is_alternatives && qualifiers.contains(['e', '+', 'P'])
}

pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for letter in text.chars() {
        if "\\*?[]".contains(letter) {
            escaped.push('\\');
        }
        escaped.push(letter);
    }
    escaped
}

/// The paths that a pattern matches, spelled as it spells them. `None` if that cannot be told.
///
/// With `is_deep`, `**/` is any number of folders, as in zsh, as well as the one folder that it is in bash.
pub fn expand(view: &View, cwd: &Path, pattern: &str, is_deep: bool) -> Option<Vec<String>> {
    let started = Instant::now();
    let (mut found, mut listed) = (vec![String::new()], 0);
    for part in pattern.split_inclusive('/') {
        let name = part.trim_end_matches('/');
        let (glob, slash) = (Glob::new(name), &part[name.len()..]);
        if let Some(literal) = glob.literal() {
            for path in &mut found {
                *path += &format!("{literal}{slash}");
            }
            continue;
        }
        let crosses_folders = is_deep && slash == "/" && (name == "**" || name == "***");
        let mut deeper = if crosses_folders { found.clone() } else { Vec::new() };
        while let Some(folder) = &found.pop() {
            let real = view.locate(&cwd.join(folder), true);
            let names = view.names(&real);
            listed += names.len() + 1;
            if listed > MOST_NAMES
                || started.elapsed() > LONGEST_LISTING
                || !view.afford((names.len() + 1) * WORD_COST)
            {
                return None;
            }
            for entry in names {
                let text = entry.to_string_lossy();
                let is_hidden = text.starts_with('.') && !name.trim_start_matches('\\').starts_with('.');
                if is_hidden || !glob.matches(&text) {
                    continue;
                }
                let path = format!("{folder}{}{slash}", entry.to_str()?);
                if !crosses_folders {
                    deeper.push(path);
                    continue;
                }
                // Resolving each name from the top would cost a system call for every folder above it.
                match view.at(&real.join(&entry)) {
                    Content::Folder => {
                        found.push(path.clone());
                        deeper.push(path);
                    }
                    Content::Link(_) if view.is_folder(&real.join(&entry)) => deeper.push(path),
                    _ => {}
                }
            }
        }
        found = deeper;
    }
    // What the last wildcard matched was listed. What follows it may not be there.
    if pattern.rsplit('/').next().is_some_and(|last| Glob::new(last).literal().is_some()) {
        found.retain(|path| {
            if path.ends_with('/') {
                view.is_folder(&cwd.join(path))
            } else {
                view.named(&cwd.join(path)) != Content::Absent
            }
        });
    }
    found.retain(|path| !path.is_empty());
    found.sort();
    found.dedup();
    Some(found)
}

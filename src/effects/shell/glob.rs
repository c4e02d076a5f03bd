//! Expanding a shell's pattern into paths.

use std::path::Path;
use std::time::{Duration, Instant};

use super::WORD_COST;
use crate::effects::view::View;
use crate::model::Content;
use crate::text::Glob;

/// A glob that makes Mixer list more names than this is left unknown.
const MOST_NAMES: usize = 50_000;
/// So is one that takes this long, as on a cold or remote disk.
const LONGEST_LISTING: Duration = Duration::from_secs(2);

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

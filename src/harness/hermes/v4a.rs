//! Hermes's own patch dialect, read only when the plugin could not have Hermes apply it in a dry run.

use std::path::PathBuf;

use crate::model::{FileAction, Matching, Replacement};

/// Every file that the patch names, and each hunk as an edit.
pub fn estimate(patch: &str) -> Vec<FileAction> {
    let mut sections: Vec<(&str, &str, Vec<&str>)> = Vec::new();
    for line in patch.lines() {
        match (header(line), sections.last_mut()) {
            (Some((verb, path)), _) => sections.push((verb, path, Vec::new())),
            (None, Some((_, _, body)))
                if !line.is_empty() && !line.starts_with("***") && !line.starts_with('\\') =>
            {
                body.push(line)
            }
            _ => {}
        }
    }
    let mut actions = Vec::new();
    for (verb, target, body) in sections {
        let path = file(target);
        match verb {
            "Add" => {
                let added: Vec<&str> = body.iter().filter_map(|line| line.strip_prefix('+')).collect();
                actions.push(FileAction::Write { path, content: added.join("\n"), keep_crlf: true });
            }
            "Delete" => actions.push(FileAction::Remove(path)),
            "Move" => actions.extend(
                target.split_once("->").map(|(from, to)| FileAction::Move { from: file(from), to: file(to) }),
            ),
            _ => actions.extend(
                body.split(|line| line.starts_with("@@")).filter(|hunk| !hunk.is_empty()).map(|hunk| {
                    let replacement =
                        Replacement { old: side(hunk, '+'), new: side(hunk, '-'), everywhere: false };
                    FileAction::Edit { path: path.clone(), replacement, matching: Matching::Indentation }
                }),
            ),
        }
    }
    actions
}

/// The verb and the rest of `*** Update File: path`, however it is spaced.
fn header(line: &str) -> Option<(&str, &str)> {
    let (verb, rest) = line.strip_prefix("***")?.split_once("File:")?;
    ["Add", "Update", "Delete", "Move"].contains(&verb.trim()).then(|| (verb.trim(), rest))
}

fn file(name: &str) -> PathBuf {
    crate::platform::paths::expand_home(name.trim().as_ref(), crate::platform::home().as_deref())
}

/// A hunk's text without the lines that have this mark.
fn side(hunk: &[&str], without: char) -> String {
    let kept = hunk.iter().filter(|line| !line.starts_with(without));
    kept.map(|line| line.strip_prefix(['+', '-', ' ']).unwrap_or(line)).collect::<Vec<_>>().join("\n")
}

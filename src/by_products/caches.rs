//! What tools leave behind, whether or not the project remembered to ignore it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::git::{Repo, objects};
use crate::model::{Change, Content};
use crate::text::wildcard;

/// As ignore rules. One that ends in a slash is a folder.
pub const LITTER: [&str; 11] = [
    "node_modules/",
    "__pycache__/",
    "*.egg-info/",
    ".pytest_cache/",
    ".mypy_cache/",
    ".ruff_cache/",
    ".tox/",
    ".coverage",
    ".DS_Store",
    ".*.sw[a-p]",
    ".agent-mixer-draft-*",
];

/// A folder that holds one of these is a build cache or a virtual environment.
pub const MARKS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

/// By its name or its mark. Git may track files in it all the same.
pub fn looks_like_cache(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    LITTER.iter().filter_map(|rule| rule.strip_suffix('/')).any(|rule| wildcard(rule, &name))
        || MARKS.iter().any(|mark| folder.join(mark).exists())
}

pub fn holds_tracked(folder: &Path) -> bool {
    Repo::holding(folder).is_some()
        && objects::tracked(folder, None, &["."]).is_none_or(|files| !files.is_empty())
}

/// Whether `spare_removals` will drop a folder's removal, and listing it would cost more than asking git.
pub fn is_large_and_spared(folder: &Path, root: &Path) -> bool {
    folder.starts_with(root)
        && folder != root
        && looks_like_cache(folder)
        && !folder.ancestors().skip(1).any(looks_like_cache)
        && is_large(folder)
        && !holds_tracked(folder)
}

fn is_large(folder: &Path) -> bool {
    const MANY: usize = 500;
    let mut pending = vec![folder.to_owned()];
    let mut count = 0;
    while let Some(folder) = pending.pop() {
        let Ok(entries) = folder.read_dir() else { continue };
        for entry in entries.flatten() {
            count += 1;
            if count > MANY {
                return true;
            }
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                pending.push(entry.path());
            }
        }
    }
    false
}

/// Drops the removal of untracked caches in the workspace, and of anything in them.
pub fn spare_removals(changes: &mut Vec<Change>, root: &Path) {
    let is_removal = |change: &Change| change.after == Content::Absent && change.before != Content::Absent;
    let moved: HashSet<PathBuf> = changes.iter().filter_map(|change| change.moved_from.clone()).collect();
    let (mut seen, mut caches): (HashSet<&Path>, Vec<PathBuf>) = Default::default();
    for change in changes.iter().filter(|change| is_removal(change)) {
        let steps = change.path.ancestors().skip(usize::from(!change.is_folder()));
        let folders: Vec<&Path> =
            steps.take_while(|folder| folder.starts_with(root) && *folder != root).collect();
        for folder in folders.into_iter().rev() {
            if caches.last().is_some_and(|cache| folder.starts_with(cache)) {
                break;
            }
            if seen.insert(folder) && looks_like_cache(folder) {
                caches.push(folder.to_owned());
            }
        }
    }
    if caches.is_empty() {
        return;
    }
    let pathspecs: Vec<String> =
        caches.iter().map(|cache| format!(":(literal){}", cache.display())).collect();
    let tracked = if Repo::holding(root).is_some() {
        objects::tracked(root, None, &pathspecs)
    } else {
        Some(Vec::new())
    };
    let Some(tracked) = tracked else { return };
    caches.retain(|cache| !tracked.iter().any(|file| root.join(&file.path).starts_with(cache)));
    let caches: HashSet<&Path> = caches.iter().map(PathBuf::as_path).collect();
    changes.retain(|change| {
        !is_removal(change)
            || moved.contains(&change.path)
            || !change.path.ancestors().any(|folder| caches.contains(folder))
    });
}

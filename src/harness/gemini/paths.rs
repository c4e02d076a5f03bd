//! Which file Gemini CLI really writes, since `file_path` does not always say.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use crate::harness::node_paths::percent_decoded;
use crate::platform::{self, paths};

/// Gemini gives up its search for a misplaced file after this many folders.
const FOLDERS_SEARCHED: usize = 50;

/// Drops a leading `@`, decodes percent escapes, and folds `..` before links, as Node does.
pub fn written(name: &str, cwd: &Path) -> PathBuf {
    let joined = paths::normalize(&cwd.join(without_at(&name.replace('\0', ""), cwd)));
    match joined.to_str().and_then(percent_decoded) {
        Some(decoded) => paths::normalize(Path::new(&decoded)),
        None => joined,
    }
}

/// `replace` takes a missing relative path for the end of another one, if only one ends so.
pub fn searched(name: &str, cwd: &Path) -> PathBuf {
    let direct = written(name, cwd);
    if Path::new(name).is_absolute() || direct.exists() {
        return direct;
    }
    let wanted = without_at(name, cwd);
    let mut found = Vec::new();
    let mut folders = VecDeque::from([cwd.to_owned()]);
    for _ in 0..FOLDERS_SEARCHED {
        let Some(folder) = folders.pop_front() else { break };
        let mut walk = ignore::WalkBuilder::new(folder);
        walk.max_depth(Some(1)).hidden(false).ignore(false).add_custom_ignore_filename(".geminiignore");
        for entry in walk.sort_by_file_name(Ord::cmp).build().flatten().skip(1) {
            let same_name = Some(entry.file_name()) == Path::new(wanted).file_name();
            if entry.file_type().is_some_and(|kind| kind.is_dir()) {
                folders.extend((entry.file_name() != ".git").then(|| entry.into_path()));
            } else if same_name && paths::HERE.slashed(&entry.path().to_string_lossy()).ends_with(wanted) {
                found.push(entry.into_path());
            }
        }
    }
    <[PathBuf; 1]>::try_from(found).map_or(direct, |[only]| only)
}

/// Where a relative Markdown path leads in Gemini's own plan mode.
pub fn plan_file(name: &str) -> Option<PathBuf> {
    let plans = platform::path_variable("GEMINI_PLANS_DIR")?;
    (name.ends_with(".md") && Path::new(name).is_relative()).then(|| paths::normalize(&plans.join(name)))
}

fn without_at<'a>(name: &'a str, cwd: &Path) -> &'a str {
    let first = name.split(['/', '\\']).next().unwrap_or_default();
    match name.strip_prefix('@').map(|rest| rest.trim_start_matches(['/', '\\'])) {
        Some(rest) if !rest.is_empty() && !cwd.join(if first == "@" { name } else { first }).exists() => rest,
        _ => name,
    }
}

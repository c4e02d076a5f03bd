//! The work in a working tree that no commit holds.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::objects::{self, Blob, Difference};
use super::query::{fields, query, query_unfiltered};
use super::repo::Repo;
use crate::model::LARGEST_FILE;
use crate::platform::{files, paths};

/// How far a command reaches.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Tracked,
    Untracked,
    Ignored,
}

pub struct Uncommitted {
    /// Of a file, or of a folder that is ignored whole.
    pub path: PathBuf,
    /// False if only the working file has changed, or git does not track it.
    pub is_staged: bool,
    pub is_tracked: bool,
}

/// What differs from HEAD. `None` if git cannot say.
pub fn uncommitted(repo: &Repo, reach: Reach) -> Option<Vec<Uncommitted>> {
    let mut arguments = vec!["status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=all"];
    arguments.extend(match reach {
        Reach::Tracked => &["--untracked-files=no"][..],
        Reach::Untracked => &["--untracked-files=all"],
        Reach::Ignored => &["--untracked-files=all", "--ignored=matching"],
    });
    let output = query_unfiltered(&repo.top, arguments)?;
    let file = |record: &[u8]| {
        let name = record.get(3..)?;
        let is_tracked = !b"?!".contains(&record[0]);
        let path = repo.top.join(paths::from_bytes(name.strip_suffix(b"/").unwrap_or(name)));
        Some(Uncommitted { path, is_staged: is_tracked && record[0] != b' ', is_tracked })
    };
    Some(fields(&output).filter_map(file).collect())
}

/// The tracked files under these pathspecs that may differ from a commit, or else from the index.
///
/// Each goes `from` what that holds. Git goes by stat data here, so some may turn out to be the same.
pub fn perhaps_changed(
    repo: &Repo,
    folder: &Path,
    commit: Option<&str>,
    pathspecs: &[&str],
) -> Option<Vec<Difference>> {
    let mut arguments = vec![if commit.is_some() { "diff-index" } else { "diff-files" }];
    arguments.extend(["-z", "--raw", "--no-renames", "--ignore-submodules=all"]);
    arguments.extend(commit.into_iter().flat_map(|commit| ["--end-of-options", commit]));
    arguments.push("--");
    arguments.extend(pathspecs);
    Some(objects::parse_differences(repo, &query_unfiltered(folder, arguments)?))
}

/// Whether a git command here may run the repository's own programs.
pub fn has_hooks(repo: &Repo) -> bool {
    let mut hooks = repo.common_folder().join("hooks").read_dir().into_iter().flatten().flatten();
    hooks.any(|hook| hook.path().extension().is_none()) || super::core_setting(repo, "hookspath").is_some()
}

/// The files and folders that `git clean` would remove with these options and pathspecs.
pub fn cleaned(folder: &Path, options: &[String], pathspecs: &[&str]) -> Option<Vec<PathBuf>> {
    let mut arguments = vec!["-c", "core.quotepath=off", "clean", "--dry-run"];
    arguments.extend(options.iter().map(String::as_str).chain(["--"]).chain(pathspecs.iter().copied()));
    let output = query(folder, arguments, &[])?;
    let names = output.split(|byte| *byte == b'\n').filter_map(|line| line.strip_prefix(b"Would remove "));
    Some(names.map(|name| paths::normalize(&folder.join(paths::from_bytes(&unquoted(name))))).collect())
}

/// `git clean` has no `-z`, and quotes an odd name as C would.
fn unquoted(name: &[u8]) -> Vec<u8> {
    let Some(inner) = name.strip_prefix(b"\"").and_then(|name| name.strip_suffix(b"\"")) else {
        return name.to_vec();
    };
    let mut plain = Vec::new();
    let mut bytes = inner.iter().copied();
    while let Some(byte) = bytes.next() {
        let escaped = if byte == b'\\' { bytes.next() } else { None };
        plain.push(match escaped {
            None => byte,
            Some(first @ b'0'..=b'3') => {
                bytes.by_ref().take(2).fold(first - b'0', |value, digit| value << 3 | digit & 7)
            }
            Some(letter) => {
                b"abtnvfr".iter().position(|known| *known == letter).map_or(letter, |at| at as u8 + 7)
            }
        });
    }
    plain
}

/// Whether a path holds this blob, or nothing where there is none.
pub fn holds(path: &Path, blob: Option<&Blob>) -> bool {
    let bytes = match path.read_link() {
        Ok(target) => Some(target.into_os_string().into_encoded_bytes()),
        Err(_) => files::read_regular(path, LARGEST_FILE).ok(),
    };
    match blob {
        Some(blob) => bytes.is_some_and(|bytes| blob.is_checked_out_as(&bytes)),
        None => path.symlink_metadata().is_err(),
    }
}

/// What a merge that stopped wrote, conflict markers included, where git recorded it.
pub fn as_merged(repo: &Repo) -> HashMap<PathBuf, Option<Blob>> {
    objects::between(repo, Some("HEAD"), "AUTO_MERGE").into_iter().map(|file| (file.path, file.to)).collect()
}

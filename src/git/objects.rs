//! The files in the index and in commits, and their text.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Instant;

use sha2::{Digest as _, Sha256};

use super::query::{self, fields, query, query_unfiltered};
use super::repo::Repo;
use crate::model::Digest;
use crate::platform::paths;

/// The most text that one run of git is asked for, which bounds the memory.
const BATCH_BYTES: usize = 16 << 20;
const SUBMODULE: u32 = 0o160000;

/// A file as git holds it.
#[derive(Debug, Clone, PartialEq)]
pub struct Blob {
    /// SHA-1 or SHA-256, in hex.
    pub id: String,
    pub mode: u32,
}

/// A file in the index or in a commit, by its path from the folder that was asked.
pub struct Tracked {
    pub path: PathBuf,
    pub blob: Blob,
}

/// A file that differs between two trees, by its absolute path.
pub struct Difference {
    pub path: PathBuf,
    pub from: Option<Blob>,
    pub to: Option<Blob>,
    pub is_unmerged: bool,
}

impl Tracked {
    /// A listing's record: fields, of which the first is the mode, and after a tab the path.
    pub(super) fn parse(record: &[u8], id_field: usize) -> Option<Tracked> {
        let (head, path) = record.split_at(memchr::memchr(b'\t', record)?);
        let mut head = str::from_utf8(head).ok()?.split(' ');
        let blob = Blob::parse(head.next()?, head.nth(id_field - 1)?)?;
        Some(Tracked { path: paths::from_bytes(&path[1..]), blob })
    }
}

impl Blob {
    fn parse(mode: &str, id: &str) -> Option<Blob> {
        let mode = u32::from_str_radix(mode.trim_start_matches(':'), 8).ok()?;
        id.bytes().any(|digit| digit != b'0').then(|| Blob { id: id.to_owned(), mode })
    }

    pub fn is_submodule(&self) -> bool {
        self.mode == SUBMODULE
    }

    pub fn is_link(&self) -> bool {
        self.mode == 0o120000
    }

    /// `None` in a repository whose ids are not SHA-1.
    pub fn digest(&self) -> Option<Digest> {
        Digest::from_hex(self.id.as_bytes())
    }

    /// Whether a working file is this blob, as it stands or with CRLF put in on checkout.
    pub fn is_checked_out_as(&self, bytes: &[u8]) -> bool {
        self.holds(bytes) || bytes.contains(&b'\r') && self.holds(&without_cr(bytes))
    }

    fn holds(&self, bytes: &[u8]) -> bool {
        if let Some(digest) = self.digest() {
            return digest == Digest::of(bytes);
        }
        let hash = Sha256::new_with_prefix(format!("blob {}\0", bytes.len())).chain_update(bytes).finalize();
        hash.iter().map(|byte| format!("{byte:02x}")).collect::<String>() == self.id
    }
}

pub(super) fn without_cr(bytes: &[u8]) -> Vec<u8> {
    let is_kept = |at: &usize| bytes[*at] != b'\r' || bytes.get(at + 1) != Some(&b'\n');
    (0..bytes.len()).filter(is_kept).map(|at| bytes[at]).collect()
}

/// The files and submodules that match `pathspecs`: in a commit, or else in the index.
pub fn entries<S: AsRef<OsStr>>(
    folder: &Path,
    commit: Option<&str>,
    pathspecs: &[S],
) -> Option<Vec<Tracked>> {
    let (listing, id_field) = match commit {
        Some(commit) => (vec!["ls-tree", "-r", "-z", "--end-of-options", commit], 2),
        None => (vec!["ls-files", "--stage", "-z", "--"], 1),
    };
    let output =
        query(folder, listing.iter().map(OsStr::new).chain(pathspecs.iter().map(AsRef::as_ref)), &[])?;
    Some(fields(&output).filter_map(|record| Tracked::parse(record, id_field)).collect())
}

/// The same without the submodules.
pub fn tracked<S: AsRef<OsStr>>(
    folder: &Path,
    commit: Option<&str>,
    pathspecs: &[S],
) -> Option<Vec<Tracked>> {
    let mut files = entries(folder, commit, pathspecs)?;
    files.retain(|file| !file.blob.is_submodule());
    Some(files)
}

/// The files that differ between two commits or trees. With no `from`, all the files of `to`.
pub fn between(repo: &Repo, from: Option<&str>, to: &str) -> Vec<Difference> {
    let Some(from) = from else {
        let files = tracked::<&str>(&repo.top, Some(to), &[]).unwrap_or_default();
        let added = |file: Tracked| Difference {
            path: repo.top.join(file.path),
            from: None,
            to: Some(file.blob),
            is_unmerged: false,
        };
        return files.into_iter().map(added).collect();
    };
    differences(repo, &["diff-tree", "-r", "-z", "--raw", "--no-renames", "--end-of-options", from, to])
}

/// The files in which the index differs from HEAD.
pub fn staged(repo: &Repo) -> Vec<Difference> {
    staged_if_any_commit(repo).unwrap_or_default()
}

/// The same, or `None` before the first commit.
pub fn staged_if_any_commit(repo: &Repo) -> Option<Vec<Difference>> {
    let arguments = ["diff-index", "--cached", "-z", "--raw", "--no-renames", "HEAD", "--"];
    Some(parse_differences(repo, &query(&repo.top, arguments, &[])?))
}

/// What a stash holds, untracked files included.
pub fn in_stash(repo: &Repo, stash: &str) -> Vec<Difference> {
    let mut files = between(repo, Some(&format!("{stash}^1")), stash);
    files.extend(between(repo, None, &format!("{stash}^3")));
    files
}

fn differences(repo: &Repo, arguments: &[&str]) -> Vec<Difference> {
    parse_differences(repo, &query(&repo.top, arguments, &[]).unwrap_or_default())
}

/// What git prints for `--raw -z --no-renames`.
pub(super) fn parse_differences(repo: &Repo, output: &[u8]) -> Vec<Difference> {
    let records: Vec<&[u8]> = fields(output).collect();
    let difference = |pair: &[&[u8]]| {
        let head: Vec<&str> = std::str::from_utf8(pair[0]).ok()?.split(' ').collect();
        let [old_mode, new_mode, old, new, status] = head[..] else { return None };
        let [from, to] = [(old_mode, old), (new_mode, new)]
            .map(|(mode, id)| Blob::parse(mode, id).filter(|blob| !blob.is_submodule()));
        Some(Difference {
            path: repo.top.join(paths::from_bytes(pair[1])),
            from,
            to,
            is_unmerged: status == "U",
        })
    };
    records.chunks_exact(2).filter_map(difference).collect()
}

/// Those of these files that a filter program turns into something else on checkout, as git-lfs does.
pub fn filtered<'a>(repo: &Repo, files: impl Iterator<Item = &'a Path>) -> HashSet<PathBuf> {
    with_attribute(repo, &["filter"], files)
}

/// Those of these files for which one of these attributes is set.
pub(super) fn with_attribute<'a>(
    repo: &Repo,
    names: &[&str],
    files: impl Iterator<Item = &'a Path>,
) -> HashSet<PathBuf> {
    let inside = files.filter_map(|path| path.strip_prefix(&repo.top).ok());
    let input: Vec<u8> =
        inside.flat_map(|path| [path.as_os_str().as_encoded_bytes(), b"\0"].concat()).collect();
    if input.is_empty() {
        return HashSet::new();
    }
    let output =
        query(&repo.top, ["check-attr", "--stdin", "-z"].iter().chain(names), &input).unwrap_or_default();
    let answers: Vec<&[u8]> = output.split(|byte| *byte == 0).collect();
    let is_set = |answer: &&[&[u8]]| answer[2] != b"unspecified" && answer[2] != b"unset";
    answers.chunks_exact(3).filter(is_set).map(|answer| repo.top.join(paths::from_bytes(answer[0]))).collect()
}

/// The bytes that a checkout writes for a blob at this path, which must not be `filtered`.
pub fn checked_out(repo: &Repo, blob: &Blob, path: &Path) -> Option<Vec<u8>> {
    if blob.is_link() {
        return query(&repo.top, ["cat-file", "blob", &blob.id], &[]);
    }
    let inside = path.strip_prefix(&repo.top).ok()?.as_os_str();
    query_unfiltered(
        &repo.top,
        ["cat-file".as_ref(), "--filters".as_ref(), "--path".as_ref(), inside, blob.id.as_ref()],
    )
}

/// Hands over each of these blobs that the repository has, until `take` has had enough.
///
/// It goes by the git folder, since a submodule's working tree may be the very thing that was removed.
pub fn each_blob<Id: Display + Copy>(
    git_folder: &Path,
    ids: &[Id],
    deadline: Instant,
    mut take: impl FnMut(Id, &[u8]) -> bool,
) {
    let ask = |form: &str, ids: &[Id]| {
        let request: String = ids.iter().map(|id| format!("{id}\n")).collect();
        let mut git = query::command(git_folder);
        query::run(
            git.args(["--git-dir=.", "--work-tree=.", "cat-file", "--buffer", form]),
            request.as_bytes(),
            deadline,
        )
    };
    let size_in = |header: &[u8]| String::from_utf8_lossy(header).split(' ').nth(2)?.parse::<usize>().ok();
    let mut batches = vec![ids.to_vec()];
    if ids.len() > 2 {
        let headers = ask("--batch-check", ids).unwrap_or_default();
        let mut room = 0;
        batches.clear();
        for (id, header) in ids.iter().zip(headers.split(|byte| *byte == b'\n')) {
            let Some(size) = size_in(header) else { continue };
            match batches.last_mut() {
                Some(batch) if size <= room => batch.push(*id),
                _ => {
                    batches.push(vec![*id]);
                    room = BATCH_BYTES;
                }
            }
            room = room.saturating_sub(size);
        }
    }
    for batch in batches {
        let output = ask("--batch", &batch).unwrap_or_default();
        let mut rest = output.as_slice();
        for id in batch {
            let Some(end) = rest.iter().position(|byte| *byte == b'\n') else { return };
            let size = size_in(&rest[..end]);
            rest = &rest[end + 1..];
            let Some((bytes, after)) = size.and_then(|size| rest.split_at_checked(size)) else { continue };
            if !take(id, bytes) {
                return;
            }
            rest = after.get(1..).unwrap_or_default();
        }
    }
}

//! Telling what a checkout, pull, merge, rebase or stash brought from what a script wrote.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Seen, Site};
use crate::git::{self, Repo};
use crate::model::{Digest, Hints, Version};
use crate::platform::{files, paths};

/// How a reflog entry starts when HEAD moved to bring history, and not to record new work.
const BRINGS: [&str; 4] = ["checkout", "pull", "merge", "rebase"];
const MOST_MOVES: usize = 16;

/// Where the repository stood when a watch began.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    reflog_length: u64,
    stash: Option<String>,
}

impl Mark {
    pub fn now(site: Site, hints: &Hints) -> Mark {
        let Some(repo) = site.repo else { return Mark::default() };
        let reflog_length = repo.git_folder.join("logs/HEAD").metadata().map_or(0, |metadata| metadata.len());
        Mark { reflog_length, stash: hints.history.then(|| commit(repo, "refs/stash")).flatten() }
    }
}

fn commit(repo: &Repo, name: &str) -> Option<String> {
    Some(
        String::from_utf8(git::query(&repo.top, ["rev-parse", "--quiet", "--verify", name], &[])?)
            .ok()?
            .trim()
            .to_owned(),
    )
}

/// Drops the changes that history brought. One that a script then built on starts from what was brought.
pub fn leave_out(site: Site, mark: &Mark, hints: &Hints, mut changed: Vec<Seen>) -> Vec<Seen> {
    let Some(repo) = site.repo.filter(|_| !changed.is_empty()) else { return changed };
    if hints.only_history {
        return Vec::new();
    }
    let brought: HashMap<PathBuf, Option<Digest>> =
        moves(repo, mark).iter().flat_map(|(from, to)| differences(repo, &[from, to])).collect();
    let mixed: HashMap<_, _> =
        if hints.history { unmerged_or_stashed(repo, mark).collect() } else { HashMap::new() };
    changed.retain_mut(|seen| match (brought.get(&seen.path), &seen.after) {
        _ if mixed.contains_key(&seen.path) => false,
        (None, _) => true,
        (Some(None), _) => {
            seen.before = Version::Absent;
            true
        }
        (Some(Some(blob)), Version::File { digest, mode }) => {
            let as_brought = digest == blob
                || site.store.copy(*digest).is_some_and(|bytes| git::is_checkout_of(&bytes, *blob));
            seen.before = Version::File { digest: *blob, mode: *mode };
            !as_brought
        }
        (Some(Some(_)), _) => false,
    });
    changed
}

/// The spans of commits that HEAD crossed, by the reflog.
fn moves(repo: &Repo, mark: &Mark) -> Vec<(String, String)> {
    let reflog = files::read_regular(&repo.git_folder.join("logs/HEAD"), 64 << 20).unwrap_or_default();
    let mut spans: Vec<(String, String)> = Vec::new();
    for line in String::from_utf8_lossy(reflog.get(mark.reflog_length as usize..).unwrap_or_default()).lines()
    {
        let Some((ids, _)) =
            line.split_once('\t').filter(|(_, why)| BRINGS.iter().any(|verb| why.starts_with(verb)))
        else {
            continue;
        };
        let mut ids =
            ids.split(' ').filter(|id| id.bytes().all(|digit| digit.is_ascii_hexdigit())).map(str::to_owned);
        match (ids.next(), ids.next(), spans.last_mut()) {
            (Some(from), Some(to), Some((_, end))) if *end == from => *end = to,
            (Some(from), Some(to), _) => spans.push((from, to)),
            _ => {}
        }
    }
    spans.truncate(MOST_MOVES);
    spans
}

/// Files that a stash took or gave back, or that a stopped merge left. Their text is in no commit.
fn unmerged_or_stashed(repo: &Repo, mark: &Mark) -> impl Iterator<Item = (PathBuf, Option<Digest>)> {
    let mut comparisons: Vec<Vec<String>> = Vec::new();
    for stash in mark.stash.clone().into_iter().chain(commit(repo, "refs/stash")) {
        comparisons.extend([
            vec![format!("{stash}^1"), stash.clone()],
            vec!["--root".to_owned(), format!("{stash}^3")],
        ]);
    }
    for stopped in
        ["MERGE_HEAD", "REBASE_HEAD"].into_iter().filter(|name| repo.git_folder.join(name).exists())
    {
        comparisons.push(vec!["HEAD".to_owned(), stopped.to_owned()]);
    }
    comparisons.into_iter().flat_map(|commits| differences(repo, &commits.iter().collect::<Vec<_>>()))
}

/// The files that differ between commits, each with its later blob. `None` if it is gone.
fn differences(repo: &Repo, commits: &[&String]) -> Vec<(PathBuf, Option<Digest>)> {
    let arguments = ["diff-tree", "-r", "-z", "--raw", "--no-renames", "--no-commit-id"]
        .into_iter()
        .chain(commits.iter().map(|commit| commit.as_str()));
    let output = git::query(&repo.top, arguments, &[]).unwrap_or_default();
    let fields: Vec<&[u8]> = output.split(|byte| *byte == 0).collect();
    let blob = |record: &[u8]| {
        Digest::from_hex(record.split(|byte| *byte == b' ').nth(3)?).filter(|digest| digest.0 != [0; 20])
    };
    fields.chunks_exact(2).map(|pair| (repo.top.join(paths::from_bytes(pair[1])), blob(pair[0]))).collect()
}

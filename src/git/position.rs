//! Where a working tree stands in its history, and how it got there.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::query::lines;
use super::repo::{Repo, read_small};
use crate::platform::stat;

/// How a reflog entry starts when HEAD moved to bring history, and not to record new work.
const BRINGS: [&str; 5] = ["checkout", "pull", "merge", "rebase", "commit (merge)"];
const MOST_MOVES: u64 = 500;

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Position {
    /// Of the files that all the rest follows from. While it is the same, git need not be asked again.
    stamp: u64,
    pub head: Option<String>,
    /// The number of entries in HEAD's reflog.
    moves: u64,
    /// Where no reflog is kept: the latest tips of branches and tags.
    pub tips: Vec<String>,
    /// A line for each local branch and tag. One text is far cheaper to load than a list.
    refs: String,
    pub stashes: Vec<String>,
    /// The commit that a merge or a rebase has brought in and not yet committed.
    pub merging: Option<String>,
}

/// A hook asks for this once a turn, so git is started only if a plain file does not tell.
pub fn head(repo: &Repo) -> Option<String> {
    let head = read_small(&repo.git_folder.join("HEAD"))?;
    let text = match head.strip_prefix("ref:").map(str::trim) {
        Some(name) => read_small(&repo.common_folder().join(name)).or_else(|| packed(repo, name)),
        None => Some(head),
    };
    let id = text.map(|text| text.trim().to_owned()).filter(|id| is_id(id));
    id.or_else(|| commit(repo, "HEAD"))
}

fn packed(repo: &Repo, name: &str) -> Option<String> {
    let refs = read_small(&repo.common_folder().join("packed-refs"))?;
    refs.lines().find_map(|line| line.strip_suffix(name)?.strip_suffix(' ')).map(str::to_owned)
}

fn is_id(word: &str) -> bool {
    word.len() >= 40 && word.bytes().all(|digit| digit.is_ascii_hexdigit())
}

/// The branch that is checked out, or `HEAD` if none is.
pub fn branch(repo: &Repo) -> Option<String> {
    let head = read_small(&repo.git_folder.join("HEAD"))?;
    let name = match head.trim().strip_prefix("ref: refs/heads/") {
        // The refs are in a table that only git reads.
        Some(".invalid") => lines(&repo.top, &["symbolic-ref", "--quiet", "--short", "HEAD"]).pop(),
        name => name.map(str::to_owned),
    };
    Some(name.unwrap_or_else(|| "HEAD".to_owned()))
}

pub fn commit(repo: &Repo, name: &str) -> Option<String> {
    lines(&repo.top, &["rev-parse", "--quiet", "--verify", "--end-of-options", name]).pop()
}

/// The latest first.
pub fn stashes(repo: &Repo) -> Vec<String> {
    lines(&repo.top, &["rev-list", "--walk-reflogs", "refs/stash", "--"])
}

/// In seconds since 1970.
pub fn committed_at(repo: &Repo, commit: &str) -> Option<u64> {
    lines(&repo.top, &["rev-list", "-1", "--timestamp", commit, "--"]).pop()?.split(' ').next()?.parse().ok()
}

impl Position {
    pub fn of(repo: &Repo, known: Option<&Position>) -> Position {
        let stamp = stamp(repo);
        if let Some(known) = known.filter(|known| known.stamp == stamp) {
            return known.clone();
        }
        let count = lines(&repo.top, &["rev-list", "--walk-reflogs", "--count", "HEAD", "--"]).pop();
        let moves = count.and_then(|count| count.parse().ok()).unwrap_or(0);
        let latest_tips = ["for-each-ref", "--sort=-creatordate", "--count=100", "--format=%(objectname)"];
        let tips = if moves == 0 { lines(&repo.top, &latest_tips) } else { Vec::new() };
        let refs = lines(
            &repo.top,
            &["for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/tags"],
        );
        Position {
            stamp,
            head: head(repo),
            moves,
            tips,
            refs: refs.join("\n"),
            stashes: stashes(repo),
            merging: merging(repo),
        }
    }

    /// Each local branch and tag by its full name, with what it points at.
    pub fn refs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.refs.lines().filter_map(|line| line.split_once(' '))
    }

    /// The spans of commits that HEAD has crossed since `earlier` to bring history, oldest first.
    /// `None` if the reflog does not tell.
    pub fn crossed_since(&self, earlier: &Position, repo: &Repo) -> Option<Vec<(Option<String>, String)>> {
        let count = self.moves.checked_sub(earlier.moves).filter(|count| *count <= MOST_MOVES)?;
        if count == 0 {
            return (self.head == earlier.head).then(Vec::new);
        }
        let latest = format!("-{count}");
        let log = ["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", &latest, "HEAD", "--"];
        let (mut spans, mut from): (Vec<(Option<String>, String)>, _) = (Vec::new(), earlier.head.clone());
        for entry in lines(&repo.top, &log).iter().rev() {
            let (to, why) = entry.split_once(' ')?;
            if BRINGS.iter().any(|verb| why.starts_with(verb)) {
                match spans.last_mut() {
                    Some((_, end)) if Some(&*end) == from.as_ref() => to.clone_into(end),
                    _ => spans.push((from, to.to_owned())),
                }
            }
            from = Some(to.to_owned());
        }
        (from == self.head).then_some(spans)
    }
}

fn stamp(repo: &Repo) -> u64 {
    let head = read_small(&repo.git_folder.join("HEAD")).unwrap_or_default();
    let branch = head.strip_prefix("ref:").map_or("HEAD", str::trim);
    let own = ["HEAD", "logs/HEAD", "reftable/tables.list", "MERGE_HEAD", "SQUASH_MSG", "rebase-merge/done"];
    let shared = [branch, "packed-refs", "refs/stash", "logs/refs/stash", "reftable/tables.list"];
    let own = own.map(|name| stat::stamp(&repo.git_folder.join(name)));
    let shared = shared.map(|name| stat::stamp(&repo.common_folder().join(name)));
    let refs = ["refs/heads", "refs/tags"].map(|name| stamp_of_folders(&repo.common_folder().join(name)));
    stat::hash((own, shared, refs))
}

/// Git writes a ref by renaming a file, which changes the folder that holds it.
fn stamp_of_folders(folder: &Path) -> u64 {
    let mut stamp = stat::stamp(folder);
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            stamp = stamp.wrapping_add(stamp_of_folders(&entry.path()));
        }
    }
    stamp
}

fn merging(repo: &Repo) -> Option<String> {
    if ["rebase-merge", "rebase-apply"].iter().any(|name| repo.git_folder.join(name).exists()) {
        return commit(repo, "REBASE_HEAD");
    }
    // A squash leaves no ref, but its message starts with the commit that was merged.
    let merged = read_small(&repo.git_folder.join("MERGE_HEAD"))
        .or_else(|| read_small(&repo.git_folder.join("SQUASH_MSG")))?;
    merged.split_whitespace().find(|word| is_id(word)).map(str::to_owned)
}

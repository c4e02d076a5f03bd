//! Questions about commits: which have left every branch, and what became of their changes.

use super::query::{lines, query};
use super::repo::Repo;
use crate::text::decode;

/// Past this many, the rest make no difference to what is said.
const MOST: &str = "--max-count=500";

#[derive(Debug, Clone, PartialEq)]
pub struct Commit {
    pub id: String,
    pub parents: Vec<String>,
    /// Its author, the author's time and its subject, which a rebase or a cherry-pick leaves as they are.
    pub signature: String,
}

/// The commits that these `revisions` reach, as `rev-list` takes them, the latest first. `also` are options.
fn list(repo: &Repo, revisions: &[String], also: &[&str]) -> Vec<Commit> {
    let arguments = ["rev-list", MOST, "--ignore-missing", "--format=%P%x00%ae %at %s", "--stdin"];
    let input = revisions.join("\n") + "\n";
    let output = query(&repo.top, arguments.iter().chain(also), input.as_bytes()).unwrap_or_default();
    let text = decode(&output);
    let lines: Vec<&str> = text.lines().collect();
    let commit = |pair: &[&str]| {
        let (parents, signature) = pair[1].split_once('\0')?;
        Some(Commit {
            id: pair[0].strip_prefix("commit ")?.to_owned(),
            parents: parents.split_whitespace().map(str::to_owned).collect(),
            signature: signature.to_owned(),
        })
    };
    lines.chunks_exact(2).filter_map(commit).collect()
}

/// Those that `tips` reach, and neither `earlier` nor any remote's branch does.
pub fn made(repo: &Repo, tips: &[&str], earlier: &[&str]) -> Vec<Commit> {
    let revisions = tips.iter().map(|tip| tip.to_string()).chain(earlier.iter().map(|tip| format!("^{tip}")));
    list(repo, &revisions.collect::<Vec<_>>(), &["--not", "--remotes"])
}

/// Those that only this commit reaches: no branch, no tag and not HEAD.
pub fn only_under(repo: &Repo, tip: &str) -> Vec<Commit> {
    list(repo, &[tip.to_owned()], &["--not", "--branches", "--tags", "--remotes", "HEAD"])
}

/// Those on a branch or under HEAD that this commit does not reach.
pub fn beside(repo: &Repo, tip: &str) -> Vec<Commit> {
    list(repo, &[format!("^{tip}")], &["--branches", "HEAD"])
}

/// How a ref has moved since it was at this commit, in the reflog's words. `None` if the ref is gone.
pub fn moves_since(repo: &Repo, name: &str, commit: &str) -> Option<Vec<String>> {
    super::position::commit(repo, name)?;
    let log = lines(
        &repo.top,
        &["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", MOST, name, "--"],
    );
    let later = log.iter().take_while(|entry| !entry.starts_with(commit));
    Some(later.filter_map(|entry| Some(entry.split_once(' ')?.1.to_owned())).collect())
}

/// How many commits these options of `rev-list` pick.
pub fn count(repo: &Repo, options: &[&str]) -> u64 {
    let answer = lines(&repo.top, &[&["rev-list", "--count"], options].concat()).pop();
    answer.and_then(|count| count.parse().ok()).unwrap_or(0)
}

//! This module tells what a checkout, pull, merge, rebase, stash or submodule update brought from what a call
//! wrote.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use super::merge;
use super::texts::Texts;
use crate::git::objects::{self, Blob, Difference};
use crate::git::position::{self, Position};
use crate::git::{Repo, work};
use crate::ledger::OpenCall;
use crate::model::{Hints, Step, Version};
use crate::platform::paths;
use crate::snapshot::Checkout;

/// Of a long list of stashes, `git stash apply` is taken to mean one of the first few.
const MOST_STASHES: usize = 8;

/// Git took a file from one blob to another.
struct Landing {
    from: Option<Blob>,
    to: Option<Blob>,
    /// What the file held went into a stash first.
    is_stashed: bool,
    /// If this is false, the commits that were crossed may be the call's own.
    is_sure: bool,
}

enum Author {
    Git,
    /// The call made the change, starting from this version.
    Call(Version),
    Unclear,
}

/// Takes out of `steps` what git did. A step that built on that starts from what git brought.
///
/// Returns the paths whose change cannot be told apart from git's.
pub fn leave_out(
    steps: &mut BTreeMap<PathBuf, Step>,
    checkouts: &[Checkout],
    call: &OpenCall,
    texts: &Texts,
) -> HashSet<PathBuf> {
    let hints = call.hints().cloned().unwrap_or_default();
    let announced: HashSet<&PathBuf> = call.files.iter().map(|file| &file.step.path).collect();
    let mut unclear = HashSet::new();
    let count = steps.len();
    for Checkout { repo, before, after } in checkouts {
        let has_moved = |after: &&Position| before.as_ref() != Some(after) || hints.applies_stash;
        let Some(after) = after.as_ref().filter(|after| has_moved(after) && !steps.is_empty()) else {
            continue;
        };
        let unstashed =
            before.as_ref().map(|before| unstashed(repo, before, after, &hints)).unwrap_or_default();
        let landings = landings(repo, before.as_ref(), after, &hints, call.started);
        let mut from_stashes: HashMap<&PathBuf, Vec<Option<&Blob>>> = HashMap::new();
        for file in unstashed.iter().flatten() {
            from_stashes.entry(&file.path).or_default().push(file.to.as_ref());
        }
        let half_merged = half_merged(repo, before.as_ref(), after);
        let concerned =
            steps.keys().filter(|path| landings.contains_key(*path) || from_stashes.contains_key(path));
        let filtered = objects::filtered(repo, concerned.map(PathBuf::as_path));
        let judge = Judge {
            repo,
            texts,
            announced: &announced,
            filtered,
            untouched: LazyCell::new(|| crate::git::index::untouched(repo)),
        };
        steps.retain(|path, step| {
            let is_announced = announced.contains(path);
            let author = match (from_stashes.get(path), landings.get(path)) {
                (Some(blobs), _) if blobs.iter().any(|blob| judge.is_left_as(step, *blob)) => Author::Git,
                (Some(_), _) => Author::Unclear,
                // Had the merge's end lost anything here, the call would have named the file.
                _ if half_merged.contains(path) && !is_announced => Author::Unclear,
                (None, Some(landing)) => judge.author(step, landing),
                (None, None) => return true,
            };
            match author {
                Author::Git => return false,
                // Nothing but git ran.
                Author::Unclear if hints.only_history && !is_announced => return false,
                Author::Unclear => _ = unclear.insert(path.clone()),
                Author::Call(start) => step.before = start,
            }
            true
        });
    }
    if hints.only_history || steps.len() < count {
        let files = steps.values().filter(|step| step.is_of_file());
        let needed: HashSet<PathBuf> = files.flat_map(|step| step.path.ancestors().map(Into::into)).collect();
        steps.retain(|path, _| needed.contains(path) || announced.contains(path));
    }
    unclear
}

/// Returns the files of a merge or a rebase that had stopped before the call, and has since gone on or been
/// given up.
fn half_merged(repo: &Repo, before: Option<&Position>, after: &Position) -> HashSet<PathBuf> {
    let Some(Position { head, merging: Some(merged), .. }) =
        before.filter(|before| before.merging != after.merging)
    else {
        return HashSet::new();
    };
    objects::between(repo, head.as_deref(), merged).into_iter().map(|file| file.path).collect()
}

/// Returns the files of each stash that may have been applied.
fn unstashed(repo: &Repo, before: &Position, after: &Position, hints: &Hints) -> Vec<Vec<Difference>> {
    let gone = before.stashes.iter().filter(|stash| !after.stashes.contains(stash));
    let still_there = after.stashes.iter().take(if hints.applies_stash { MOST_STASHES } else { 0 });
    gone.chain(still_there).map(|stash| objects::in_stash(repo, stash)).collect()
}

fn landings(
    repo: &Repo,
    before: Option<&Position>,
    after: &Position,
    hints: &Hints,
    started: u64,
) -> HashMap<PathBuf, Landing> {
    let mut landings: HashMap<PathBuf, Landing> = HashMap::new();
    let mut land = |files: Vec<Difference>, is_stashed: bool, is_sure: bool| {
        for Difference { path, from, to, .. } in files {
            let landing = landings.entry(path).or_insert(Landing { from, to: None, is_stashed, is_sure });
            (landing.to, landing.is_sure) = (to, landing.is_sure && is_sure);
        }
    };
    let Some(head) = &after.head else { return landings };
    let Some(before) = before else {
        // A submodule has been checked out. A clone is the call's own doing.
        if repo.is_submodule() {
            land(objects::between(repo, None, head), false, true);
        }
        return landings;
    };
    for stash in after.stashes.iter().rev().filter(|stash| !before.stashes.contains(stash)) {
        let taken_away = |file: Difference| Difference { from: file.to, to: file.from, ..file };
        land(objects::in_stash(repo, stash).into_iter().map(taken_away).collect(), true, true);
    }
    let crossed = if hints.squashes { None } else { after.crossed_since(before, repo) };
    match crossed {
        Some(spans) => {
            for (from, to) in spans {
                land(objects::between(repo, from.as_deref(), &to), false, true);
            }
        }
        None => {
            let is_older =
                position::committed_at(repo, head).is_some_and(|time| time < started / 1_000_000_000);
            land(
                objects::between(repo, before.head.as_deref(), head),
                false,
                is_older || before.tips.contains(head),
            );
        }
    }
    if let Some(merged) = &after.merging
        && after.merging != before.merging
    {
        let theirs: HashSet<PathBuf> =
            objects::between(repo, Some(head), merged).into_iter().map(|file| file.path).collect();
        let mut marked = work::as_merged(repo);
        for mut file in objects::staged(repo).into_iter().filter(|file| theirs.contains(&file.path)) {
            let conflict = if file.is_unmerged { marked.remove(&file.path) } else { None };
            let is_sure = !file.is_unmerged || conflict.is_some();
            file.to = conflict.unwrap_or(file.to);
            land(vec![file], false, is_sure);
        }
    }
    landings
}

struct Judge<'a, F> {
    repo: &'a Repo,
    texts: &'a Texts,
    /// The call was known to write these files.
    announced: &'a HashSet<&'a PathBuf>,
    /// No filter is ever run, so for these files only the index can say whether they are as git wrote them.
    filtered: HashSet<PathBuf>,
    untouched: LazyCell<HashMap<PathBuf, String>, F>,
}

impl<F: FnOnce() -> HashMap<PathBuf, String>> Judge<'_, F> {
    fn author(&self, step: &Step, landing: &Landing) -> Author {
        let is_filtered = self.filtered.contains(&step.path);
        let was_clean = landing.is_stashed || self.holds(step, &step.before, landing.from.as_ref());
        // Git overwrites an ignored file without a word.
        if landing.from.is_none() && !was_clean && !self.holds(step, &step.before, landing.to.as_ref()) {
            return Author::Call(step.before.clone());
        }
        if !landing.is_sure {
            return Author::Unclear;
        }
        if self.is_left_as(step, landing.to.as_ref()) {
            // Uncommitted text that git has wiped is never git's doing.
            let may_be_clean = was_clean || is_filtered && !self.announced.contains(&step.path);
            return if may_be_clean { Author::Git } else { Author::Call(step.before.clone()) };
        }
        let brought = self.checked_out(step, landing.to.as_ref());
        match brought {
            Some(brought) if was_clean && self.texts.secure(&step.path, &brought).is_ok() => {
                Author::Call(brought)
            }
            Some(brought) if self.is_merged(step, landing, &brought) => Author::Git,
            _ => Author::Unclear,
        }
    }

    /// Returns whether git carried uncommitted work over to what it brought, as an autostash does.
    fn is_merged(&self, step: &Step, landing: &Landing, brought: &Version) -> bool {
        let merged = || {
            let base = self.checked_out(step, landing.from.as_ref())?;
            let [base, ours, theirs] =
                [&base, &step.before, brought].map(|version| self.texts.bytes(&step.path, version));
            Some(self.texts.make(merge::three_way(&base?, &ours?, &theirs?)?, 0))
        };
        merged().is_some_and(|merged| merged.digest() == step.after.digest())
    }

    fn is_left_as(&self, step: &Step, blob: Option<&Blob>) -> bool {
        let by_index = |blob: &Blob| self.untouched.get(&step.path) == Some(&blob.id);
        self.holds(step, &step.after, blob)
            || self.filtered.contains(&step.path) && blob.is_some_and(by_index)
    }

    fn holds(&self, step: &Step, version: &Version, blob: Option<&Blob>) -> bool {
        let Some(blob) = blob else { return !version.is_file() };
        match version {
            Version::Link(target) => blob.is_checked_out_as(target.as_os_str().as_encoded_bytes()),
            Version::File { digest, .. } => {
                blob.digest() == Some(*digest)
                    || self
                        .texts
                        .bytes(&step.path, version)
                        .is_some_and(|bytes| blob.is_checked_out_as(&bytes))
                    || self
                        .checked_out(step, Some(blob))
                        .is_some_and(|written| written.digest() == Some(*digest))
            }
            // The file is too large to read, and so to compare.
            Version::Unread { .. } => {
                *version == step.before || self.untouched.get(&step.path) == Some(&blob.id)
            }
            _ => false,
        }
    }

    /// Returns what a checkout writes for a blob, which is not always the blob.
    fn checked_out(&self, step: &Step, blob: Option<&Blob>) -> Option<Version> {
        let Some(blob) = blob else { return Some(Version::Absent) };
        if self.filtered.contains(&step.path) || !self.texts.deadline.elapsed().is_zero() {
            return None;
        }
        let bytes = objects::checked_out(self.repo, blob, &step.path)?;
        if blob.is_link() {
            return Some(Version::Link(paths::from_bytes(&bytes)));
        }
        // Git keeps only whether a file is executable. The rest of its mode comes from the umask.
        let fitting = [&step.after, &step.before].into_iter().find_map(|version| match version {
            Version::File { mode, .. } if mode & 0o100 == blob.mode & 0o100 => Some(*mode),
            _ => None,
        });
        Some(self.texts.make(bytes, fitting.unwrap_or(blob.mode & 0o777)))
    }
}

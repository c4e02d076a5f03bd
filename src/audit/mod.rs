//! The audit: note the workspace before a call that cannot be read, compare after, and undo on request.

mod history;
mod note;
mod prune;
pub mod undo;
mod walk;
pub mod watches;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::effects::lines;
use crate::git::{self, Repo};
use crate::model::{Change, Content, Digest, Hints, Version};
use crate::store::Store;
use note::Note;
use watches::{Caller, Watch};

/// The most text held in memory to count one call's lines. Files past it are seen, but not counted.
const MOST_TEXT: usize = 256 << 20;

/// The workspace under audit.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub store: &'a Store,
    pub root: &'a Path,
    pub repo: Option<&'a Repo>,
    /// Files and folders that change by themselves: Mixer's state, and the harnesses'.
    pub skipped: &'a [PathBuf],
}

/// A path that went from one version to another during a call.
#[derive(Debug, Clone)]
pub struct Seen {
    pub path: PathBuf,
    pub before: Version,
    pub after: Version,
}

/// Notes the workspace. The watch still has to be opened, under the lock.
pub fn note(site: Site, caller: Caller, hints: &Hints) -> Result<Watch> {
    let note = walk::take(site, &Note::latest(site), walk::Rules::Current)?;
    Ok(Watch::new(caller, site.root, note.id, history::Mark::now(site, hints)))
}

/// What changed since the call's note, less what other calls and git's history account for.
///
/// With `closes` false the watch stays open, and starts again from what is seen now.
pub fn compare(site: Site, caller: &Caller, hints: &Hints, closes: bool) -> Result<Vec<Seen>> {
    // A parallel hook may look at the same watch first. Then start again from where it left off.
    for _ in 0..3 {
        let Some(watch) = watches::find(site.store, caller) else { return Ok(Vec::new()) };
        let site = Site { root: &watch.root, ..site };
        let Some(old) = Note::load(site, &watch.note) else { bail!("the note of the workspace is missing") };
        let new = walk::take(site, &old, walk::Rules::AsNoted)?;
        let mut changed = old.differences(&new, site.root);
        changed.retain(|seen| !lines::is_lockfile(&seen.path));
        let next = (!closes).then(|| (new.id, history::Mark::now(site, hints)));
        if let Some(watch) = watches::conclude(site.store, &watch, &changed, next)? {
            let changed = history::leave_out(site, &watch.mark, hints, changed);
            return Ok(watch.unclaimed(changed));
        }
    }
    Ok(Vec::new())
}

/// The same Effects that a file tool would have had, one change for each thing seen.
pub fn as_changes(store: &Store, seen: &[Seen]) -> Vec<Change> {
    let mut texts = Texts { store, loaded: HashMap::new(), room: MOST_TEXT };
    texts.load(
        seen.iter()
            .flat_map(|seen| [&seen.before, &seen.after].map(|version| (seen.path.as_path(), version))),
    );
    let change = |seen: &Seen| {
        let mut change =
            Change::new(seen.path.clone(), texts.content(&seen.before), texts.content(&seen.after));
        change.free = change.before == Content::Unknown;
        change
    };
    let mut changes: Vec<Change> = seen.iter().map(change).collect();

    // A file that vanished here and turned up there unchanged was moved.
    let mut vanished: HashMap<Digest, Vec<&Path>> = HashMap::new();
    for seen in seen.iter().filter(|seen| seen.after.digest().is_none()) {
        seen.before
            .digest()
            .into_iter()
            .for_each(|digest| vanished.entry(digest).or_default().push(&seen.path));
    }
    let empty = Digest::of([]);
    for (change, seen) in
        changes.iter_mut().zip(seen).filter(|(_, seen)| seen.before.digest() != seen.after.digest())
    {
        let sources = seen
            .after
            .digest()
            .filter(|digest| *digest != empty)
            .and_then(|digest| vanished.get_mut(&digest));
        change.moved_from = sources.and_then(Vec::pop).map(Path::to_owned);
    }
    changes
}

/// The texts of versions, from Mixer's copies or else from git.
struct Texts<'a> {
    store: &'a Store,
    loaded: HashMap<Digest, Content>,
    room: usize,
}

impl Texts<'_> {
    fn load<'v>(&mut self, versions: impl Iterator<Item = (&'v Path, &'v Version)>) {
        const BATCH: usize = 2000;
        let mut tops: HashMap<&Path, Option<PathBuf>> = HashMap::new();
        let mut in_git: BTreeMap<PathBuf, Vec<Digest>> = BTreeMap::new();
        for (path, digest) in versions.filter_map(|(path, version)| Some((path, version.digest()?))) {
            if self.room == 0 || self.loaded.contains_key(&digest) {
                continue;
            }
            let folder = path.parent().unwrap_or(path);
            match self.store.copy(digest) {
                Some(bytes) => self.insert(digest, bytes),
                None => {
                    let top =
                        tops.entry(folder).or_insert_with(|| Repo::holding(folder).map(|repo| repo.top));
                    top.iter().for_each(|top| in_git.entry(top.clone()).or_default().push(digest));
                }
            }
        }
        for (top, digests) in &in_git {
            for batch in digests.chunks(BATCH) {
                let blobs = if self.room > 0 { git::blobs(top, batch) } else { Vec::new() };
                blobs.into_iter().for_each(|(digest, bytes)| self.insert(digest, bytes));
            }
        }
    }

    fn insert(&mut self, digest: Digest, bytes: Vec<u8>) {
        self.room = self.room.saturating_sub(bytes.len());
        self.loaded.insert(digest, Content::text(bytes));
    }

    fn content(&self, version: &Version) -> Content {
        match version {
            Version::Absent => Content::Absent,
            Version::Folder => Content::Folder,
            Version::Link(target) => Content::Link(target.clone()),
            Version::File { digest, .. } => self.loaded.get(digest).cloned().unwrap_or(Content::Unknown),
            Version::Unread { .. } => Content::Unknown,
        }
    }
}

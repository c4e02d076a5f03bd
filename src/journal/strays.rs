//! A stray is open until it is undone, kept, committed or changed back. This module finds the open ones.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;

use super::merge;
use super::texts::Texts;
use super::turn_log::TurnLog;
use super::turns::Turns;
use crate::git::objects::{self, Blob};
use crate::git::{Repo, position};
use crate::ledger::Session;
use crate::model::{Blame, Entry, EntryId, Mark, Stage, Step, Version};

/// This is one turn's log, with its open strays in the order that they were made.
pub struct Strayed {
    pub log: Rc<TurnLog>,
    pub open: Vec<Entry>,
    open_ids: HashSet<EntryId>,
    committed: HashSet<EntryId>,
}

impl Strayed {
    pub fn is_open(&self, entry: &Entry) -> bool {
        self.open_ids.contains(&entry.id)
    }

    /// Returns whether a commit has closed it, although no mark says so yet.
    pub fn is_committed(&self, entry: &Entry) -> bool {
        self.committed.contains(&entry.id)
    }
}

/// Returns the session's turns that have open strays, the oldest first.
pub fn of_session(session: &Session, texts: &Texts) -> Result<Vec<Strayed>> {
    let mut strayed = Vec::new();
    for id in &session.bookmarks().strayed {
        strayed.push(of_turn(Turns::of(texts.store.timeline(&id.top.0)).log(id.number)?, texts));
    }
    Ok(strayed)
}

pub fn of_turn(log: Rc<TurnLog>, texts: &Texts) -> Strayed {
    let mut commits = Commits::default();
    let mut committed = HashSet::new();
    let mut by_path: BTreeMap<&Path, Vec<&Entry>> = BTreeMap::new();
    for entry in log.live().filter(|entry| !log.has(Mark::Closed, entry)) {
        match &entry.blame {
            Blame::Stray { head, .. } if commits.hold(&entry.step, head.as_deref()) => {
                committed.insert(entry.id);
            }
            Blame::Stray { .. } => by_path.entry(&entry.step.path).or_default().push(entry),
            _ => {}
        }
    }
    // A stash changes a file back only for a while, so this is never written down.
    by_path.retain(|path, entries| {
        let (now, _) = Version::read(path);
        let whole = Step { after: entries[entries.len() - 1].step.after.clone(), ..entries[0].step.clone() };
        now != whole.before && merge::without(&whole, &now, texts).as_ref() != Some(&now)
    });
    let mut open: Vec<Entry> = by_path.into_values().flatten().cloned().collect();
    open.sort_by_key(Entry::order);
    Strayed { open_ids: open.iter().map(|entry| entry.id).collect(), log, open, committed }
}

/// Returns each path once, with the stage that it broke.
pub fn paths(strayed: &[Strayed]) -> BTreeMap<&Path, Stage> {
    let mut paths = BTreeMap::new();
    for entry in strayed.iter().flat_map(|turn| &turn.open) {
        if let Blame::Stray { stage, .. } = entry.blame {
            paths.insert(entry.step.path.as_path(), stage);
        }
    }
    paths
}

/// This remembers what the repositories have committed, so that each is asked once.
#[derive(Default)]
pub struct Commits {
    repos: HashMap<PathBuf, Option<Repo>>,
    heads: HashMap<PathBuf, Option<String>>,
    /// For a working tree and an earlier commit, these are the files that differ at HEAD.
    since: HashMap<(PathBuf, Option<String>), HashMap<PathBuf, Option<Blob>>>,
}

impl Commits {
    pub fn repo_of(&mut self, path: &Path) -> Option<Repo> {
        let folder = path.parent()?;
        self.repos.entry(folder.to_owned()).or_insert_with(|| Repo::holding(folder)).clone()
    }

    pub fn head_for(&mut self, path: &Path) -> Option<String> {
        let repo = self.repo_of(path)?;
        self.heads.entry(repo.top.clone()).or_insert_with(|| position::head(&repo)).clone()
    }

    /// Returns whether a commit after `earlier` has taken in the step's path.
    fn hold(&mut self, step: &Step, earlier: Option<&str>) -> bool {
        let (Some(repo), Some(head)) = (self.repo_of(&step.path), self.head_for(&step.path)) else {
            return false;
        };
        if earlier == Some(&head) {
            return false;
        }
        let list =
            || objects::between(&repo, earlier, &head).into_iter().map(|file| (file.path, file.to)).collect();
        let files = self.since.entry((repo.top.clone(), earlier.map(str::to_owned))).or_insert_with(list);
        match (earlier, files.get(&step.path)) {
            (Some(_), file) => file.is_some(),
            (None, Some(Some(blob))) => step.after.digest().is_some() && blob.digest() == step.after.digest(),
            (None, _) => false,
        }
    }
}

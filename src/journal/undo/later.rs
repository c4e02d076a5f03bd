//! Later turns may have renamed a file of an undo, or be in its way. This module finds out.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::plan::current;
use crate::journal::merge;
use crate::journal::texts::Texts;
use crate::journal::turns::{PathIndex, Turns};
use crate::model::{Entry, EntryId, Name, Step, Version};

pub struct Later<'a> {
    turns: &'a Turns,
    /// Most undos never need it.
    index: OnceCell<PathIndex>,
}

impl<'a> Later<'a> {
    pub fn new(turns: &'a Turns) -> Later<'a> {
        Later { turns, index: OnceCell::new() }
    }

    /// Returns the steps at a path that came after this entry.
    fn at(&self, path: &Path, after: &Entry) -> Result<Vec<Entry>> {
        let index = match self.index.get() {
            Some(index) => index,
            None => {
                let index = self.turns.whole_index()?;
                self.index.get_or_init(|| index)
            }
        };
        let mut entries = self.turns.made_at(path, index)?;
        entries.retain(|entry| entry.order() > after.order());
        Ok(entries)
    }

    /// Returns the step by which a file that later turns have renamed came to where it is now.
    fn last_arrival(&self, last: &Entry) -> Result<Option<Entry>> {
        let mut last = last.clone();
        let mut has_moved = false;
        while let Some(removal) =
            self.at(&last.step.path, &last)?.into_iter().find(|at| at.step.removes_file())
        {
            let log = self.turns.log(removal.id.turn)?;
            let is_arrival = |entry: &&Entry| {
                entry.call == removal.call && entry.step.source() == Some(&removal.step.path)
            };
            let Some(arrival) = log.made().find(is_arrival) else { return Ok(None) };
            last = Entry { since: removal.since, id: arrival.id.max(removal.id), ..arrival.clone() };
            has_moved = true;
        }
        Ok(has_moved.then_some(last))
    }

    /// Points the entries of a file that has been renamed since at its new name.
    pub fn follow_renames(&self, entries: &mut [Entry]) -> Result<()> {
        let lasts: BTreeMap<&Path, &Entry> =
            entries.iter().map(|entry| (entry.step.path.as_path(), entry)).collect();
        let firsts: HashMap<&Path, &Entry> =
            entries.iter().rev().map(|entry| (entry.step.path.as_path(), entry)).collect();
        let mut arrivals: HashMap<PathBuf, EntryId> = HashMap::new();
        let mut names: BTreeMap<PathBuf, PathBuf> = BTreeMap::new();
        for (path, last) in lasts {
            if !last.step.after.is_file() || current(path, &[]) != Version::Absent {
                continue;
            }
            let Some(arrival) = self.last_arrival(last)? else { continue };
            let name = &arrival.step.path;
            // What happened under the new name after the arrival happened to the same file.
            let is_free = firsts.get(name.as_path()).is_none_or(|first| first.order() > arrival.order());
            if is_free && *arrivals.entry(name.clone()).or_insert(arrival.id) == arrival.id {
                names.insert(path.to_owned(), name.clone());
            }
        }
        for step in entries.iter_mut().map(|entry| &mut entry.step) {
            if let Some(name) = names.get(&step.path) {
                name.clone_into(&mut step.path);
            }
            if let Some(name) = step.source().and_then(|source| names.get(source)) {
                step.moved_from = Some(Name(name.clone()));
            }
        }
        Ok(())
    }

    /// Returns the turn whose edit keeps these entries of one path from going back. `None` if it is no
    /// turn's.
    pub fn in_the_way(&self, own: &[&Entry], texts: &Texts) -> Result<Option<u64>> {
        let (Some(first), Some(last)) = (own.first(), own.last()) else { return Ok(None) };
        let whole = Step { after: last.step.after.clone(), ..first.step.clone() };
        let ids: HashSet<EntryId> = own.iter().map(|entry| entry.id).collect();
        let merges = |version| merge::without(&whole, version, texts).is_some();
        let later = self.at(&whole.path, first)?;
        let mut culprit = None;
        for entry in later.iter().filter(|entry| !ids.contains(&entry.id)) {
            if merges(&entry.step.after) {
                culprit = None;
            } else if merges(&entry.step.before) {
                culprit = Some(entry.id.turn);
            }
        }
        Ok(culprit)
    }
}

//! Later turns may have renamed a file of an undo, or be in its way. This module finds out.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashSet};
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

    /// Returns where a file is now that later turns have renamed.
    fn new_name(&self, last: &Entry) -> Result<Option<PathBuf>> {
        let mut last = last.clone();
        let mut name = None;
        while let Some(removal) =
            self.at(&last.step.path, &last)?.into_iter().find(|at| at.step.removes_file())
        {
            let log = self.turns.log(removal.id.turn)?;
            let is_arrival = |entry: &&Entry| {
                entry.call == removal.call && entry.step.source() == Some(&removal.step.path)
            };
            let Some(arrival) = log.made().find(is_arrival) else { return Ok(None) };
            last = Entry { since: removal.since, id: arrival.id.max(removal.id), ..arrival.clone() };
            name = Some(last.step.path.clone());
        }
        Ok(name)
    }

    /// Points the entries of a file that has been renamed since at its new name.
    pub fn follow_renames(&self, entries: &mut [Entry]) -> Result<()> {
        let lasts: BTreeMap<&Path, &Entry> =
            entries.iter().map(|entry| (entry.step.path.as_path(), entry)).collect();
        let mut taken: HashSet<PathBuf> = lasts.keys().map(|path| path.to_path_buf()).collect();
        let mut names: BTreeMap<PathBuf, PathBuf> = BTreeMap::new();
        for (path, last) in lasts {
            if last.step.after.is_file()
                && current(path, &[]) == Version::Absent
                && let Some(name) = self.new_name(last)?
                && taken.insert(name.clone())
            {
                names.insert(path.to_owned(), name);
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

//! This module finds which turn wrote each line of a file.
//!
//! The lines are followed back through the steps of their path, the latest first. A line that a step added
//! is that turn's. One that came in between two steps is nobody's, unless an earlier step added the same
//! text in the same place, as when an undo, a stash or another branch took it away for a while.

mod trace;

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;

use super::hunks::lines_of;
use super::renames;
use super::texts::Texts;
use super::turns::{PathIndex, Turns};
use crate::model::{Entry, EntryId, Step, Tick, Version};
use crate::text::lines;
use trace::{Alignment, Text, Trace};

/// For each of the `wanted` lines of a text, counted from 0, returns the turn that wrote it.
pub fn authors(
    turns: &Turns,
    path: &Path,
    text: Vec<u8>,
    wanted: Range<usize>,
    texts: &Texts,
) -> Result<Vec<Option<u64>>> {
    let text = Rc::new(text);
    let lines = lines_of(&text);
    let mut trace = Trace::new(&text, &lines, wanted.clone(), texts.deadline);
    let index = turns.whole_index()?;
    let mut walk = Walk { turns, index: &index, texts, walked: HashSet::new(), paths: HashSet::new() };
    let mut next = Some((path.to_owned(), (Tick::MAX, EntryId::default())));
    while let Some((path, until)) = next.filter(|_| !trace.is_done()) {
        next = walk.back_through(path, until, &mut trace)?;
    }
    trace.lose_all();
    walk.search_other_names(&mut trace)?;
    Ok(trace.authors[wanted].to_vec())
}

/// This is a place in the order of the entries.
type Place = (Tick, EntryId);

struct Walk<'a> {
    turns: &'a Turns,
    index: &'a PathIndex,
    texts: &'a Texts,
    walked: HashSet<EntryId>,
    /// The file has had these names.
    paths: HashSet<PathBuf>,
}

impl Walk<'_> {
    /// Follows the lines through a path's steps before `until`. Returns the name that the file had earlier.
    fn back_through(
        &mut self,
        path: PathBuf,
        until: Place,
        trace: &mut Trace,
    ) -> Result<Option<(PathBuf, Place)>> {
        let mut entries = self.turns.made_at(&path, self.index)?;
        entries.retain(|entry| entry.order() < until);
        self.texts.fetch(entries.iter().map(|entry| &entry.step), &[]);
        self.paths.insert(path);
        for entry in entries.iter().rev() {
            if trace.is_done() {
                return Ok(None);
            }
            self.walked.insert(entry.id);
            match self.texts_of(entry)? {
                Some((before, after)) => trace.step_back(before, after, writer(entry), self.stands(entry)?),
                None => trace.lose_all(),
            }
            if let Some(source) = entry.step.source() {
                return Ok(Some((source.to_owned(), (entry.since, EntryId::default()))));
            }
        }
        let until = entries.first().map_or(until, Entry::order);
        Ok(self.former_name(&trace.text)?.map(|path| (path, until)))
    }

    /// A file that was renamed starts from what its source held. `None` if a text is not to be had.
    fn texts_of(&self, entry: &Entry) -> Result<Option<(Text, Text)>> {
        let log = self.turns.log(entry.id.turn)?;
        let is_source =
            |other: &&Entry| other.call == entry.call && Some(&*other.step.path) == entry.step.source();
        let earlier = &entry.step.source().and_then(|_| log.made().find(is_source)).unwrap_or(entry).step;
        let before = text_of(&earlier.path, &earlier.before, self.texts);
        Ok(before.zip(text_of(&entry.step.path, &entry.step.after, self.texts)))
    }

    /// Returns whether no undo has taken an entry's lines away. One that comes back after that may be anyone's.
    fn stands(&self, entry: &Entry) -> Result<bool> {
        let Some(undoer) = self.turns.log(entry.id.turn)?.undoer_of(entry) else { return Ok(true) };
        // An undo that found no file there took no line away: the person may have renamed it.
        let undo = self.turns.log(undoer.turn)?;
        let found_no_file = |step: &Step| !step.before.is_file() && step.moved_from.is_none();
        let took_nothing = |step: &Step| step.before == step.after || found_no_file(step);
        Ok(undo.made().any(|undo| undo.id == undoer && took_nothing(&undo.step)))
    }

    /// Returns the entries that left a file at one of the paths that `is_meant` picks, the latest first.
    fn leaving_files(&self, is_meant: impl Fn(&Path) -> bool) -> Result<Vec<Entry>> {
        let paths: HashSet<&Path> = self.index.paths().filter(|path| is_meant(path)).collect();
        let numbers: HashSet<u64> =
            paths.iter().flat_map(|path| self.index.turns_at(path)).copied().collect();
        let mut entries = Vec::new();
        for number in numbers {
            let log = self.turns.log(number)?;
            let own =
                log.made().filter(|entry| !self.walked.contains(&entry.id) && entry.step.after.is_file());
            entries.extend(own.filter(|entry| paths.contains(&*entry.step.path)).cloned());
        }
        entries.sort_by_key(|entry| Reverse(entry.order()));
        Ok(entries)
    }

    /// Returns the path on record that someone else has renamed to the one with this text.
    fn former_name(&self, text: &Text) -> Result<Option<PathBuf>> {
        if text.is_empty() {
            return Ok(None);
        }
        let mut seen = HashSet::new();
        let mut best: Option<(u64, PathBuf)> = None;
        for Entry { step, .. } in self.leaving_files(|path| !self.paths.contains(path) && is_gone(path))? {
            let old =
                seen.insert(step.path.clone()).then(|| self.texts.bytes(&step.path, &step.after)).flatten();
            if let Some(old) =
                old.filter(|old| old == text || renames::are_alike(old, text, self.texts.deadline))
            {
                let distance = lines::changed(&old, text, self.texts.deadline).total();
                if best.as_ref().is_none_or(|(least, _)| distance < *least) {
                    best = Some((distance, step.path));
                }
            }
        }
        Ok(best.map(|(_, path)| path))
    }

    /// A stash or another branch brings lines back under another name than the record leads to.
    fn search_other_names(&self, trace: &mut Trace) -> Result<()> {
        if trace.is_done() {
            return Ok(());
        }
        for entry in self.leaving_files(|path| self.paths.contains(path) || is_gone(path))? {
            if !trace.is_done()
                && let Some(turn) = writer(&entry)
                && self.stands(&entry)?
                && let Some((before, after)) = self.texts_of(&entry)?
                && let step = Alignment::of(&before, &after, trace.deadline)
                && trace.may_claim(&step)
                && renames::are_alike(&after, trace.now, trace.deadline)
            {
                trace.claim_astray(&step, &after, turn);
            }
        }
        Ok(())
    }
}

/// An undo only brings lines back. What is doubtful or was moved in may be anyone's.
fn writer(entry: &Entry) -> Option<u64> {
    (entry.blame.is_agent() && !entry.step.moved_in).then_some(entry.id.turn)
}

fn is_gone(path: &Path) -> bool {
    path.symlink_metadata().is_err()
}

/// What is no file is an empty text. `None` if the text is not to be had.
fn text_of(path: &Path, version: &Version, texts: &Texts) -> Option<Text> {
    if version.is_file() { texts.bytes(path, version) } else { Some(Text::default()) }
}

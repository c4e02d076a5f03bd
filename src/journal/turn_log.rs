//! A turn's log holds its entries, and what has become of each.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::net;
use super::texts::Texts;
use crate::model::{Alert, Blame, Entry, EntryId, Mark, Record, RecordedCall, TurnId};

#[derive(Clone)]
pub struct TurnLog {
    pub id: TurnId,
    /// The entries are in the order that their steps were taken.
    pub entries: Vec<Entry>,
    /// Call `7.1` is the first of these.
    pub calls: Vec<RecordedCall>,
    /// The turn ended on this branch, where that is known.
    pub branch: Option<String>,
    /// These alerts were written down when they arose. Others follow from the entries.
    pub alerts: Vec<Alert>,
    /// Some of its records could not be read, and count as absent.
    pub is_damaged: bool,
    /// These undos may have taken some of it back.
    pub undone_in: Vec<u64>,
    marks: HashSet<(Mark, usize)>,
    /// For each entry that is undone, this names the entry that undid it.
    undone_by: HashMap<usize, EntryId>,
    /// These entries of later undos took back single hunks of it.
    undone_hunks: Vec<Entry>,
}

impl TurnLog {
    pub fn empty(id: TurnId) -> TurnLog {
        TurnLog {
            id,
            entries: Vec::new(),
            calls: Vec::new(),
            branch: None,
            alerts: Vec::new(),
            is_damaged: false,
            undone_in: Vec::new(),
            marks: HashSet::new(),
            undone_by: HashMap::new(),
            undone_hunks: Vec::new(),
        }
    }

    pub fn number(&self) -> u64 {
        self.id.number
    }

    /// Takes in the record at this offset of the turn's file.
    pub(super) fn add(&mut self, record: Record, offset: usize) {
        match record {
            Record::Entry(entry) => {
                self.entries.push(Entry { id: EntryId { turn: self.number(), offset }, ..entry });
            }
            // A command that runs in the background is recorded a part at a time.
            Record::Call(call) if self.calls.iter().rev().any(|known| known.id == call.id) => {}
            Record::Call(call) => self.calls.push(call),
            Record::Mark(mark, offsets) => self.marks.extend(offsets.into_iter().map(|at| (mark, at))),
            Record::UndoneIn(number) if self.undone_in.contains(&number) => {}
            Record::UndoneIn(number) => self.undone_in.push(number),
            Record::Alert(alert) if self.alerts.contains(&alert) => {}
            Record::Alert(alert) => self.alerts.push(alert),
            Record::Branch(branch) => self.branch = Some(branch),
        }
    }

    /// Takes in what a later undo did to it. What a redo has taken back of that undo does not count.
    pub(super) fn add_undo(&mut self, undo: &TurnLog) {
        for entry in undo.live() {
            let own = entry.blame.reverts().unwrap_or_default().iter().filter(|id| id.turn == self.id.number);
            match entry.blame {
                Blame::UndoHunk(_) if own.clone().next().is_some() => self.undone_hunks.push(entry.clone()),
                _ => self.undone_by.extend(own.map(|id| (id.offset, entry.id))),
            }
        }
    }

    /// Returns these paths, and all that a chain of moves ties to them.
    pub fn related<'a>(&self, paths: impl Iterator<Item = &'a Path>) -> HashSet<PathBuf> {
        related(self.entries.iter(), paths.map(Path::to_owned).collect())
    }

    pub fn has(&self, mark: Mark, entry: &Entry) -> bool {
        entry.id.turn == self.number() && self.marks.contains(&(mark, entry.id.offset))
    }

    /// Returns the entry that undid this one, if it is undone.
    pub fn undoer_of(&self, entry: &Entry) -> Option<EntryId> {
        self.undone_by.get(&entry.id.offset).copied()
    }

    /// Returns the entries whose steps were taken, whatever came later. Only an undo has others.
    pub fn made(&self) -> impl DoubleEndedIterator<Item = &Entry> + Clone {
        self.entries.iter().filter(|entry| entry.blame.reverts().is_none() || self.has(Mark::Taken, entry))
    }

    /// Returns the entries that have been neither undone nor kept.
    pub fn live(&self) -> impl DoubleEndedIterator<Item = &Entry> + Clone {
        self.made().filter(|entry| self.undoer_of(entry).is_none() && !self.has(Mark::Kept, entry))
    }

    /// Returns what is left of the turn: its live entries, and after them the hunks that were taken back.
    pub fn standing(&self) -> Vec<&Entry> {
        let mut entries: Vec<&Entry> = self.live().collect();
        if !self.undone_hunks.is_empty() {
            let live: HashSet<EntryId> = entries.iter().map(|entry| entry.id).collect();
            let still_counts =
                |hunk: &&Entry| hunk.blame.reverts().unwrap_or_default().iter().any(|id| live.contains(id));
            entries.extend(self.undone_hunks.iter().filter(still_counts));
            entries.sort_by_key(|entry| entry.order());
        }
        entries
    }

    /// Returns the standing entries that the turn answers for.
    pub fn own(&self) -> Vec<&Entry> {
        let mut entries = self.standing();
        entries.retain(|entry| entry.blame != Blame::Doubtful);
        entries
    }

    pub fn doubtful(&self) -> Vec<&Entry> {
        self.live().filter(|entry| entry.blame == Blame::Doubtful).collect()
    }

    /// Returns whether an undo has changed something, and has left only what it skipped or the person kept.
    pub fn is_undone(&self, texts: &Texts) -> bool {
        if self.undone_by.is_empty() {
            return false;
        }
        let mut rest = self.own();
        let skipped = rest.iter().filter(|entry| self.has(Mark::Skipped, entry));
        let skipped: HashSet<&Path> = skipped.map(|entry| entry.step.path.as_path()).collect();
        rest.retain(|entry| self.has_no_skip(entry, &skipped));
        net::of(&rest, texts).is_empty()
    }

    /// A hunk that was taken back goes with the entries that it belongs to.
    fn has_no_skip(&self, entry: &Entry, skipped: &HashSet<&Path>) -> bool {
        match entry.id.turn == self.number() {
            true => !self.has(Mark::Skipped, entry),
            false => !skipped.contains(entry.step.path.as_path()),
        }
    }
}

/// Returns these paths, and all that a chain of moves among the entries ties to them.
pub fn related<'a>(
    entries: impl Iterator<Item = &'a Entry>,
    mut paths: HashSet<PathBuf>,
) -> HashSet<PathBuf> {
    let moves: Vec<(&Path, &Path)> =
        entries.filter_map(|entry| Some((entry.step.source()?, entry.step.path.as_path()))).collect();
    loop {
        let known = paths.len();
        for (source, target) in &moves {
            if paths.contains(*source) || paths.contains(*target) {
                paths.extend([source.to_path_buf(), target.to_path_buf()]);
            }
        }
        if paths.len() == known {
            return paths;
        }
    }
}

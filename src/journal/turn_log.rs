//! One turn's entries, and what has become of each.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use memchr::memmem;

use crate::model::{Blame, Entry, Mark, Name, Record};
use crate::store::Store;

/// For more paths than this, searching the file for each costs more than parsing it whole.
const FEW_PATHS: usize = 16;

#[derive(Clone)]
pub struct TurnLog {
    pub turn: u64,
    /// In the order that their steps were taken, which overlapping calls do not record them in.
    pub entries: Vec<Entry>,
    marks: HashSet<(Mark, usize)>,
    undone: HashSet<usize>,
}

impl TurnLog {
    pub fn load(store: &Store, session: &str, turn: u64) -> Result<TurnLog> {
        TurnLog::read(store, session, turn, &[b"\n".to_vec()])
    }

    /// Only the entries of these paths, and of those that they were moved from or to.
    pub fn about(store: &Store, session: &str, turn: u64, paths: &[&Path]) -> Result<TurnLog> {
        if paths.len() <= FEW_PATHS {
            let names = paths.iter().filter_map(|path| serde_json::to_vec(&Name(path.to_path_buf())).ok());
            let needles: Vec<Vec<u8>> = names.chain([b"\n{\"mark\"".to_vec()]).collect();
            let log = TurnLog::read(store, session, turn, &needles)?;
            if log.entries.iter().all(|entry| entry.step.moved_from.is_none()) {
                return Ok(log);
            }
        }
        let mut log = TurnLog::load(store, session, turn)?;
        let related = log.related(paths.iter().copied());
        log.entries.retain(|entry| related.contains(&entry.step.path));
        Ok(log)
    }

    /// Parses the lines that hold one of the needles. An entry's id is the offset of the line break before it.
    fn read(store: &Store, session: &str, turn: u64, needles: &[Vec<u8>]) -> Result<TurnLog> {
        let mut log = TurnLog { turn, entries: Vec::new(), marks: HashSet::new(), undone: HashSet::new() };
        store.read_turn(session, turn, |offset, piece| {
            let found = needles.iter().flat_map(|needle| memmem::find_iter(piece, needle));
            let breaks: BTreeSet<usize> =
                found.filter_map(|at| memchr::memrchr(b'\n', &piece[..=at])).collect();
            for at in breaks {
                let rest = &piece[at + 1..];
                match serde_json::from_slice(&rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())]) {
                    Ok(Record::Entry(entry)) => log.entries.push(Entry { id: offset + at, ..entry }),
                    Ok(Record::Mark(mark, ids)) => log.marks.extend(ids.into_iter().map(|id| (mark, id))),
                    // A damaged line loses only itself.
                    Err(_) => {}
                }
            }
        })?;
        log.entries.sort_by_key(|entry| entry.since);
        log.find_undone();
        Ok(log)
    }

    /// The log as it would be with these marks.
    pub fn with(&self, marks: &[Record]) -> TurnLog {
        let mut log = self.clone();
        for record in marks {
            if let Record::Mark(mark, ids) = record {
                log.marks.extend(ids.iter().map(|id| (*mark, *id)));
            }
        }
        log.find_undone();
        log
    }

    /// From the last, since a redo takes back an undo and so brings back what that had undone.
    fn find_undone(&mut self) {
        self.undone.clear();
        for entry in self.entries.iter().rev() {
            if self.marks.contains(&(Mark::Taken, entry.id)) && !self.undone.contains(&entry.id) {
                self.undone.extend(entry.blame.reverts().unwrap_or_default());
            }
        }
    }

    /// These paths, and all that a chain of moves ties to them.
    pub fn related<'a>(&self, paths: impl Iterator<Item = &'a Path>) -> HashSet<PathBuf> {
        let mut related: HashSet<PathBuf> = paths.map(Path::to_owned).collect();
        loop {
            let known = related.len();
            for step in self.entries.iter().map(|entry| &entry.step) {
                if let Some(source) = step.source()
                    && (related.contains(source) || related.contains(&step.path))
                {
                    related.extend([source.to_owned(), step.path.clone()]);
                }
            }
            if related.len() == known {
                return related;
            }
        }
    }

    pub fn has(&self, mark: Mark, entry: &Entry) -> bool {
        self.marks.contains(&(mark, entry.id))
    }

    /// Those that have been neither undone nor kept.
    pub fn live(&self) -> impl DoubleEndedIterator<Item = &Entry> + Clone {
        self.entries.iter().filter(|entry| !self.undone.contains(&entry.id) && !self.has(Mark::Kept, entry))
    }

    /// What the turn answers for.
    pub fn own(&self) -> Vec<&Entry> {
        self.live().filter(|entry| entry.blame.is_agent()).collect()
    }

    pub fn doubtful(&self) -> Vec<&Entry> {
        self.live().filter(|entry| entry.blame == Blame::Doubtful).collect()
    }
}

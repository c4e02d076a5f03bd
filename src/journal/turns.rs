//! This module reads the turns of one workspace.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use memchr::memmem;
use serde::de::IgnoredAny;

use super::turn_log::TurnLog;
use crate::model::{Entry, Name, Record};
use crate::store::Timeline;

/// For more paths than this, searching a file for each costs more than parsing it whole.
const FEW_PATHS: usize = 16;
/// The records that say what became of an entry start like this.
const OUTCOMES: [&[u8]; 2] = [br#"{"mark""#, br#"{"undone_in""#];
const ENTRY_START: &[u8] = br#"{"entry":{"step":{"path":"#;
const AFTER_PATH: &[u8] = br#","before":"#;

/// This is a timeline, with each turn as it was when it was first read. After a change, start with a new one.
pub struct Turns {
    pub timeline: Timeline,
    logs: RefCell<HashMap<u64, Rc<TurnLog>>>,
}

/// This says which turns have entries for which paths.
pub struct PathIndex {
    turns: HashMap<PathBuf, Vec<u64>>,
}

impl Turns {
    pub fn of(timeline: Timeline) -> Turns {
        Turns { timeline, logs: RefCell::default() }
    }

    /// A turn that is not there is empty.
    pub fn log(&self, number: u64) -> Result<Rc<TurnLog>> {
        if let Some(log) = self.logs.borrow().get(&number) {
            return Ok(log.clone());
        }
        let mut log = TurnLog::empty(self.timeline.id_of(number));
        self.timeline.read(number, |offset, piece| self.add_batches(&mut log, offset, piece))?;
        let log = Rc::new(self.finish(log)?);
        self.logs.borrow_mut().insert(number, log.clone());
        Ok(log)
    }

    /// Reads only the entries of these paths, and of those that they were moved from or to.
    pub fn log_about(&self, number: u64, paths: &[&Path]) -> Result<TurnLog> {
        if paths.len() <= FEW_PATHS {
            let log = self.search(number, paths)?;
            if log.entries.iter().all(|entry| entry.step.moved_from.is_none()) {
                return Ok(log);
            }
        }
        let mut log = TurnLog::clone(&*self.log(number)?);
        let related = log.related(paths.iter().copied());
        log.entries.retain(|entry| related.contains(&entry.step.path));
        Ok(log)
    }

    /// Parses only the lines that name one of the paths, so that a long turn costs a hook little.
    fn search(&self, number: u64, paths: &[&Path]) -> Result<TurnLog> {
        let mut needles = Vec::from(OUTCOMES.map(<[u8]>::to_vec));
        for path in paths {
            needles.push(serde_json::to_vec(&self.timeline.stored_name(path))?);
        }
        let mut log = TurnLog::empty(self.timeline.id_of(number));
        self.timeline.read(number, |offset, piece| {
            let found = needles.iter().flat_map(|needle| memmem::find_iter(piece, needle));
            let line_start = |at| memchr::memrchr(b'\n', &piece[..at]).map_or(0, |end| end + 1);
            for start in found.map(line_start).collect::<BTreeSet<usize>>() {
                let line = piece[start..].split(|byte| *byte == b'\n').next().unwrap_or_default();
                if let Some(record) = self.parse(line)? {
                    log.add(record, offset + start);
                }
            }
            Ok(())
        })?;
        self.finish(log)
    }

    /// A batch with a damaged line is left out whole, since half of a move would be worse than none of it.
    fn add_batches(&self, log: &mut TurnLog, mut offset: usize, piece: &[u8]) -> Result<()> {
        let mut batch = Vec::new();
        let mut is_whole = true;
        for line in piece.split_inclusive(|byte| *byte == b'\n') {
            if line == b"\n" {
                log.is_damaged |= !is_whole;
                for (record, at) in batch.drain(..).filter(|_| is_whole) {
                    log.add(record, at);
                }
                is_whole = true;
            } else if let Some(record) = self.parse(line)? {
                batch.push((record, offset));
            } else {
                is_whole = false;
            }
            offset += line.len();
        }
        Ok(())
    }

    /// Returns `None` for a damaged line. One that is sound JSON and no known record is from a newer release.
    fn parse(&self, line: &[u8]) -> Result<Option<Record>> {
        match serde_json::from_slice(line) {
            Ok(Record::Entry(mut entry)) => {
                self.timeline.make_absolute(&mut entry.step);
                Ok(Some(Record::Entry(entry)))
            }
            Ok(record) => Ok(Some(record)),
            Err(_) if line.starts_with(b"{") && serde_json::from_slice::<IgnoredAny>(line).is_ok() => {
                Err(self.timeline.too_new())
            }
            Err(_) => Ok(None),
        }
    }

    fn finish(&self, mut log: TurnLog) -> Result<TurnLog> {
        log.entries.sort_by_key(Entry::order);
        for number in log.undone_in.clone() {
            if number > log.number() {
                log.add_undo(&*self.log(number)?);
            }
        }
        Ok(log)
    }

    /// Looks through these turns for their paths alone, which is far quicker than parsing them.
    pub fn index(&self, numbers: impl Iterator<Item = u64>) -> Result<PathIndex> {
        let start = memmem::Finder::new(ENTRY_START);
        let end = memmem::Finder::new(AFTER_PATH);
        let mut by_name: HashMap<Vec<u8>, Vec<u64>> = HashMap::new();
        for number in numbers {
            self.timeline.read(number, |_, piece| {
                for at in start.find_iter(piece) {
                    let rest = &piece[at + ENTRY_START.len()..];
                    let turns = by_name.entry(rest[..end.find(rest).unwrap_or(0)].to_vec()).or_default();
                    if turns.last() != Some(&number) {
                        turns.push(number);
                    }
                }
                Ok(())
            })?;
        }
        let mut turns = HashMap::new();
        for (name, numbers) in by_name {
            if let Ok(Name(path)) = serde_json::from_slice(&name) {
                turns.insert(self.timeline.path_of(&path), numbers);
            }
        }
        Ok(PathIndex { turns })
    }

    pub fn whole_index(&self) -> Result<PathIndex> {
        self.index(self.timeline.numbers().into_iter())
    }

    /// Returns every step that was taken at a path, in order, whatever became of it later.
    pub fn made_at(&self, path: &Path, index: &PathIndex) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for number in index.turns_at(path) {
            entries.extend(self.log(*number)?.made().filter(|entry| entry.step.path == path).cloned());
        }
        entries.sort_by_key(Entry::order);
        Ok(entries)
    }
}

impl PathIndex {
    pub fn turns_at(&self, path: &Path) -> &[u64] {
        self.turns.get(path).map_or(&[], Vec::as_slice)
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.turns.keys().map(PathBuf::as_path)
    }
}

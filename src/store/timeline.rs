//! One workspace's folder in the journal.
//!
//! `meta.json` has the format's version and says where the workspace is. `turns.jsonl` has a line for each
//! turn, and `7.jsonl` has the records of turn 7. So a hook reads only the running turn, and to prune a
//! turn is to remove a file. Paths are stored from the top of the workspace, so that it can be moved.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::whereabouts::Identity;
use super::{Lock, Store, batches, read_if_present};
use crate::model::{Digest, Name, Record, Step, Tick, Turn, TurnId};
use crate::platform::files;

const VERSION: u64 = 3;
/// Version 2 had a folder for each session beside these, named by a bare digest.
pub(super) const PREFIX: &str = "at-";

#[derive(Clone)]
pub struct Timeline {
    pub top: PathBuf,
    pub(super) folder: PathBuf,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Meta {
    version: u64,
    pub top: Name,
    pub identity: Identity,
    /// The highest number that was given out when turns were last removed, so that none is used again.
    numbered: u64,
}

impl Store {
    pub fn journal_folder(&self) -> PathBuf {
        self.state_folder.join("journal")
    }

    /// The timeline that is filed under this path, which may be empty. `find_timeline` looks further.
    pub fn timeline(&self, top: &Path) -> Timeline {
        let name = format!("{PREFIX}{}", Digest::of(top.as_os_str().as_encoded_bytes()));
        Timeline { top: top.to_owned(), folder: self.journal_folder().join(name) }
    }

    /// Every timeline that this release can read.
    pub fn timelines(&self) -> Vec<Timeline> {
        let mut timelines = Vec::new();
        for entry in self.journal_folder().read_dir().into_iter().flatten().flatten() {
            let unplaced = Timeline { top: PathBuf::new(), folder: entry.path() };
            if let Ok(Some(meta)) = unplaced.meta() {
                timelines.push(Timeline { top: meta.top.0, ..unplaced });
            }
        }
        timelines
    }
}

impl Timeline {
    pub fn id_of(&self, number: u64) -> TurnId {
        TurnId { top: Name(self.top.clone()), number }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn turn_file(&self, number: u64) -> PathBuf {
        self.folder.join(format!("{number}.jsonl"))
    }

    fn index_file(&self) -> PathBuf {
        self.folder.join("turns.jsonl")
    }

    pub fn exists(&self) -> bool {
        self.folder.join("meta.json").exists()
    }

    /// Whether the turn has recorded something, and has not been pruned or forgotten.
    pub fn has(&self, number: u64) -> bool {
        self.length_of(number) > 0
    }

    pub fn length_of(&self, number: u64) -> u64 {
        self.turn_file(number).metadata().map_or(0, |metadata| metadata.len())
    }

    /// A damaged file counts as a missing one, since all that it says can be worked out again.
    pub(super) fn meta(&self) -> Result<Option<Meta>> {
        let Some(bytes) = read_if_present(&self.folder.join("meta.json"), 1 << 20)? else { return Ok(None) };
        let meta = serde_json::from_slice::<Meta>(&bytes).ok();
        let version = match &meta {
            Some(meta) => Some(meta.version),
            None => serde_json::from_slice::<Value>(&bytes).unwrap_or_default()["version"].as_u64(),
        };
        if version > Some(VERSION) {
            return Err(self.too_new());
        }
        Ok(meta)
    }

    pub fn too_new(&self) -> anyhow::Error {
        anyhow!(
            "this workspace's timeline is from a newer agent-mixer, and was left as it is; upgrade to use it ({})",
            self.folder.display()
        )
    }

    /// Writes down where the workspace is now.
    pub(super) fn save_meta(&self, meta: Meta, _: &Lock) -> Result<()> {
        let meta =
            Meta { version: VERSION, top: Name(self.top.clone()), identity: Identity::of(&self.top), ..meta };
        let path = self.folder.join("meta.json");
        files::replace_private(&path, &serde_json::to_vec(&meta)?)
            .with_context(|| format!("cannot write {}", path.display()))
    }

    /// Hands the turns over, the latest first, for as long as `take` returns true.
    pub fn each_turn(&self, mut take: impl FnMut(Turn) -> bool) -> Result<()> {
        // A damaged line loses only itself.
        batches::read_backwards(&self.index_file(), |line| {
            serde_json::from_slice(line).map_or(true, &mut take)
        })
    }

    /// The turns that were given their number after this tick, the latest first.
    pub fn turns_since(&self, tick: Tick) -> Result<Vec<Turn>> {
        let mut turns = Vec::new();
        self.each_turn(|turn| {
            let is_later = turn.tick > tick;
            turns.extend(is_later.then_some(turn));
            is_later
        })?;
        Ok(turns)
    }

    /// Every turn, the latest first. One that was killed before its first record has no file.
    pub fn turns(&self) -> Result<Vec<Turn>> {
        self.turns_since(Tick::MIN)
    }

    /// The highest number that has been given out.
    pub fn last_number(&self) -> Result<u64> {
        let mut last = self.meta()?.map_or(0, |meta| meta.numbered);
        self.each_turn(|turn| {
            last = last.max(turn.number);
            false
        })?;
        Ok(last)
    }

    /// Gives a turn the workspace's next number, and returns that.
    pub fn begin(&self, turn: Turn, lock: &Lock) -> Result<u64> {
        match self.meta()? {
            Some(meta) if meta.identity.has_landmark_in(&self.top) => {}
            meta => self.save_meta(meta.unwrap_or_default(), lock)?,
        }
        let mut number = self.last_number()? + 1;
        // The line of a turn may have been damaged.
        while self.has(number) {
            number += 1;
        }
        batches::append(&self.index_file(), &[Turn { number, ..turn }], lock)?;
        Ok(number)
    }

    /// Adds records to a turn: all of them, or none.
    pub fn append(&self, number: u64, mut records: Vec<Record>, lock: &Lock) -> Result<()> {
        if records.is_empty() {
            return Ok(());
        }
        records.iter_mut().for_each(|record| self.make_relative(record));
        batches::append(&self.turn_file(number), &records, lock)
    }

    /// Hands over a turn's file in pieces, each with its offset. An empty line ends each batch of records.
    pub fn read(&self, number: u64, take: impl FnMut(usize, &[u8]) -> Result<()>) -> Result<()> {
        batches::read(&self.turn_file(number), take)
    }

    /// A path as it is stored. One outside the workspace stays absolute.
    pub fn stored_name(&self, path: &Path) -> Name {
        Name(path.strip_prefix(&self.top).unwrap_or(path).to_owned())
    }

    pub fn path_of(&self, stored: &Path) -> PathBuf {
        if stored.as_os_str().is_empty() { self.top.clone() } else { self.top.join(stored) }
    }

    pub fn make_relative(&self, record: &mut Record) {
        if let Record::Entry(entry) = record {
            let step = &mut entry.step;
            step.path = self.stored_name(&step.path).0;
            step.moved_from = step.source().map(|source| self.stored_name(source));
        }
    }

    pub fn make_absolute(&self, step: &mut Step) {
        step.path = self.path_of(&step.path);
        step.moved_from = step.source().map(|source| Name(self.path_of(source)));
    }

    /// Removes these turns. Their numbers stay used.
    pub fn remove(&self, is_meant: impl Fn(u64) -> bool, lock: &Lock) -> Result<()> {
        let Some(meta) = self.meta()? else { return Ok(()) };
        let path = self.folder.join("meta.json");
        let meta = Meta { numbered: self.last_number()?, ..meta };
        files::replace_private(&path, &serde_json::to_vec(&meta)?)?;
        for number in self.numbers().into_iter().filter(|number| is_meant(*number)) {
            fs::remove_file(self.turn_file(number))?;
        }
        let mut turns = self.turns()?;
        turns.retain(|turn| !is_meant(turn.number));
        turns.reverse();
        self.replace(&self.index_file(), &batches::encode(&turns)?, lock)
    }

    /// The numbers of the turns that have a file, the oldest first.
    pub fn numbers(&self) -> Vec<u64> {
        let entries = self.folder.read_dir().into_iter().flatten().flatten();
        let number = |entry: fs::DirEntry| entry.file_name().to_str()?.strip_suffix(".jsonl")?.parse().ok();
        let mut numbers: Vec<u64> = entries.filter_map(number).collect();
        numbers.sort_unstable();
        numbers
    }

    /// Replaces one of its files in one step.
    pub fn replace(&self, path: &Path, bytes: &[u8], _: &Lock) -> Result<()> {
        files::replace_private(path, bytes).with_context(|| format!("cannot write {}", path.display()))
    }

    /// Held for as long as an undo works, which is too long for the one lock.
    pub fn lock_for_undo(&self) -> Result<Lock> {
        Lock::take(&self.folder.join(".lock")).context("another undo is at work in this workspace")
    }
}

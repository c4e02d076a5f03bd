//! The journal's files: a folder for each session, and in it a file of JSON lines for each turn.

use std::io::ErrorKind::{NotADirectory, NotFound};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Lock, Store};
use crate::model::{Digest, Record};
use crate::platform::files;

const PIECE: usize = 32 << 10;

impl Store {
    pub fn journals_folder(&self) -> PathBuf {
        self.state_folder.join("journal")
    }

    fn journal_folder(&self, session: &str) -> PathBuf {
        self.journals_folder().join(Digest::of(session).to_string())
    }

    pub fn turn_file(&self, session: &str, turn: u64) -> PathBuf {
        self.journal_folder(session).join(format!("{turn}.jsonl"))
    }

    /// The session's turns that are still kept, the latest first.
    pub fn turns(&self, session: &str) -> Vec<u64> {
        let entries = self.journal_folder(session).read_dir().into_iter().flatten().flatten();
        let number = |path: &Path| path.file_name()?.to_str()?.strip_suffix(".jsonl")?.parse().ok();
        let mut turns: Vec<u64> = entries.filter_map(|entry| number(&entry.path())).collect();
        turns.sort_by(|a, b| b.cmp(a));
        turns
    }

    /// Hands the file over in pieces, each with its offset. A piece ends before a line break.
    pub fn read_turn(&self, session: &str, turn: u64, mut take: impl FnMut(usize, &[u8])) -> Result<()> {
        let path = self.turn_file(session, turn);
        let cannot = || format!("cannot read {}", path.display());
        let file = match files::open_regular(&path) {
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => return Ok(()),
            opened => opened.with_context(cannot)?,
        };
        let (mut offset, mut buffer) = (0, Vec::with_capacity(2 * PIECE));
        while (&file).take(PIECE as u64).read_to_end(&mut buffer).with_context(cannot)? > 0 {
            let end = memchr::memrchr(b'\n', &buffer).unwrap_or(0);
            take(offset, &buffer[..end]);
            buffer.drain(..end);
            offset += end;
        }
        take(offset, &buffer);
        Ok(())
    }

    pub fn append(&self, session: &str, turn: u64, records: &[Record], _: &Lock) -> Result<()> {
        if records.is_empty() {
            return Ok(());
        }
        // Each line starts with its line break, so one that a kill cut short spoils no other.
        let mut bytes = Vec::new();
        for record in records {
            bytes.push(b'\n');
            serde_json::to_writer(&mut bytes, record)?;
        }
        let path = self.turn_file(session, turn);
        let written = files::open_making_folder(&path, files::private().append(true))
            .and_then(|mut file| file.write_all(&bytes));
        written.with_context(|| format!("cannot write {}", path.display()))
    }

    /// Held for as long as an undo works, which is too long for the one lock.
    pub fn lock_journal(&self, session: &str) -> Result<Lock> {
        Lock::take(&self.journal_folder(session).join(".lock"))
    }
}

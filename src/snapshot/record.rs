//! A snapshot has one of these records for each folder.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use crate::git::position::Position;
use crate::model::{Name, Version, is_default};

#[derive(Clone, Serialize, Deserialize)]
pub struct Folder {
    /// The path starts at the workspace root.
    pub path: Name,
    /// This is a hash of all that the record was made from. While it is the same, so is the record. 0 matches
    /// nothing.
    pub fingerprint: u64,
    /// These are the folder's own mode and inode, which the earliest snapshots lack.
    pub own: Option<(u32, u64)>,
    pub listed: Option<KnownNames>,
    /// It is a cache in which git tracks nothing, so nothing in it is captured.
    #[serde(default)]
    pub is_cache: bool,
    /// This is the text of its ignore file.
    pub rules: String,
    pub index: Option<Index>,
    /// Git ignores it, and what it holds is captured all the same.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ignored: bool,
    /// Git ignores it and it is too large to capture. The stamp covers its first thousand files and folders.
    #[serde(default, skip_serializing_if = "is_default")]
    pub left_out: Option<u64>,
    /// Each subfolder comes with whether git ignores it.
    pub subfolders: Vec<(Name, bool)>,
    /// Mixer holds copies of this many bytes, in this many files.
    pub copied: (u64, u64),
    #[serde(default, skip_serializing_if = "is_default")]
    pub copied_ignored: (u64, u64),
    /// The copies of its other files take their room from this pool.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pool: Pool,
    #[serde(default, skip_serializing)]
    pub entries: Entries,
}

/// Knowing all the names in a folder, ignored ones too, spares listing it while its own stamp stays the same.
#[derive(Clone, Serialize, Deserialize)]
pub struct KnownNames {
    pub stamp: u64,
    /// The names are joined as if they were one path, which is far cheaper to load than a list.
    pub files: Name,
    pub folders: Name,
}

/// This is what a snapshot remembers of the git index of a working tree that starts in a folder.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Index {
    pub stamp: u64,
    /// Git tracks these files although its rules would ignore them.
    pub forced: Vec<Name>,
    pub position: Option<Position>,
    #[serde(default)]
    pub git_folder: Name,
    #[serde(default)]
    pub case_blind: bool,
}

#[derive(Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pool {
    #[default]
    Own,
    /// The files are in another repository that lies in the workspace.
    Nested,
    Ignored,
}

/// It is stored as a list and not by these names, since a snapshot has one for every file.
#[derive(PartialEq, Deserialize)]
pub struct CapturedFile {
    pub name: Name,
    /// This is a hash of its stat data, or 0 if that was too fresh to trust.
    pub stamp: u64,
    pub version: Version,
    /// This is the size of Mixer's copy, if it has one.
    pub copy: Option<u64>,
    /// The inode is 0 if it is not known.
    #[serde(default)]
    pub inode: u64,
    /// This is set if git ignores the file.
    #[serde(default)]
    pub ignored: Option<Origin>,
}

/// This says who writes an ignored file, as far as the snapshots can tell.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Unknown,
    /// An agent's script made it at this time, in milliseconds, and only calls have changed it since.
    Made {
        at: u64,
    },
    /// Only tests and builds have written it.
    Output,
    /// It changes between calls too, so until this time, in seconds, a running program may be writing it.
    Restless {
        until: u64,
    },
}

impl Serialize for CapturedFile {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let CapturedFile { name, stamp, version, copy, inode, ignored } = self;
        match ignored {
            Some(origin) => (name, stamp, version, copy, inode, origin).serialize(serializer),
            None => (name, stamp, version, copy, inode).serialize(serializer),
        }
    }
}

/// A folder's files are kept as JSON. They are nearly all of a snapshot, so they are read only if the folder
/// has changed.
#[derive(Clone)]
pub enum Entries {
    InMemory(Arc<[u8]>),
    InFile { snapshot: Arc<Mutex<File>>, start: u64, length: u64 },
}

impl Folder {
    pub fn is_empty(&self) -> bool {
        self.subfolders.is_empty()
            && self.entries.length() == Entries::NONE.len() as u64
            && self.rules.is_empty()
    }

    /// Returns whether the two say the same of the folder, whatever they were made from.
    pub fn agrees_with(&self, other: &Folder) -> bool {
        self.subfolders == other.subfolders
            && self.rules == other.rules
            && self.index == other.index
            && (self.own, self.is_cache, self.ignored, self.left_out)
                == (other.own, other.is_cache, other.ignored, other.left_out)
            && self
                .entries
                .without_stamps()
                .is_some_and(|files| Some(files) == other.entries.without_stamps())
    }

    /// Returns the folder itself, with its inode. One that is left out stands for all that it holds.
    pub fn version(&self) -> (Version, u64) {
        let (mode, inode) = self.own.unwrap_or((0o755, 0));
        (
            if self.left_out.is_some() { Version::Unread { stamp: inode } } else { Version::Folder { mode } },
            inode,
        )
    }
}

impl Entries {
    const NONE: &[u8] = b"[]";

    pub fn of(files: &[CapturedFile]) -> Result<Entries> {
        Ok(Entries::InMemory(serde_json::to_vec(files)?.into()))
    }

    pub fn files(&self) -> Result<Vec<CapturedFile>> {
        serde_json::from_slice(&self.json()?).context("the snapshot of the workspace is damaged")
    }

    fn without_stamps(&self) -> Option<Vec<CapturedFile>> {
        let mut files = self.files().ok()?;
        for file in &mut files {
            file.stamp = 0;
        }
        Some(files)
    }

    pub fn length(&self) -> u64 {
        match self {
            Entries::InMemory(json) => json.len() as u64,
            Entries::InFile { length, .. } => *length,
        }
    }

    pub fn json(&self) -> io::Result<Arc<[u8]>> {
        match self {
            Entries::InMemory(json) => Ok(json.clone()),
            Entries::InFile { snapshot, start, length } => {
                let mut snapshot = snapshot.lock().unwrap_or_else(PoisonError::into_inner);
                let mut json = vec![0; *length as usize];
                snapshot.seek(SeekFrom::Start(*start))?;
                snapshot.read_exact(&mut json)?;
                Ok(json.into())
            }
        }
    }

    /// Returns whether `next` is the following line of the same stored snapshot.
    pub fn is_followed_by(&self, next: &Entries) -> bool {
        match (self, next) {
            (
                Entries::InFile { snapshot, start, length },
                Entries::InFile { snapshot: next_snapshot, start: next_start, .. },
            ) => Arc::ptr_eq(snapshot, next_snapshot) && start + length + 1 == *next_start,
            _ => false,
        }
    }

    /// Writes its line and those that follow it in its file, which have this `length` in all.
    pub fn write_lines(&self, length: u64, out: &mut BufWriter<File>) -> io::Result<()> {
        match self {
            Entries::InMemory(json) => out.write_all(json).and_then(|()| out.write_all(b"\n")),
            Entries::InFile { snapshot, start, .. } => {
                let mut snapshot = snapshot.lock().unwrap_or_else(PoisonError::into_inner);
                snapshot.seek(SeekFrom::Start(*start))?;
                let copied = io::copy(&mut Read::by_ref(&mut *snapshot).take(length), out)?;
                if copied == length { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
            }
        }
    }

    pub fn are_the_same_as(&self, other: &Entries) -> bool {
        if let (
            Entries::InFile { snapshot, start, .. },
            Entries::InFile { snapshot: other_snapshot, start: other_start, .. },
        ) = (self, other)
            && Arc::ptr_eq(snapshot, other_snapshot)
            && start == other_start
        {
            return true;
        }
        self.length() == other.length() && matches!((self.json(), other.json()), (Ok(a), Ok(b)) if a == b)
    }
}

impl Default for Entries {
    fn default() -> Self {
        Entries::InMemory(Entries::NONE.into())
    }
}

/// A snapshot of version 1 has the files in the folder's record.
impl<'de> Deserialize<'de> for Entries {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Entries::InMemory(Box::<RawValue>::deserialize(deserializer)?.get().as_bytes().into()))
    }
}

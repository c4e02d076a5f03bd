//! What the journal is made of.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::verdict::Stage;
use super::version::{Name, Version, any_path};

/// A reading of Mixer's own counter, which orders what the journal holds. Unlike the time of day it never
/// goes back. What an earlier format stored has negative ticks.
pub type Tick = i64;

/// One path went from `before` to `after`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Step {
    #[serde(with = "any_path")]
    pub path: PathBuf,
    pub before: Version,
    pub after: Version,
    #[serde(default, skip_serializing_if = "is_default")]
    pub moved_from: Option<Name>,
    /// The file is older than the call, and came from a place that Mixer does not see.
    #[serde(default, skip_serializing_if = "is_default")]
    pub moved_in: bool,
    /// Set if the file had other names too, which a write in place changes with it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shared_inode: Option<u64>,
}

/// An entry's turn, and its offset in that turn's file.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EntryId {
    pub turn: u64,
    pub offset: usize,
}

/// A step, with who took it and when.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    #[serde(skip)]
    pub id: EntryId,
    pub step: Step,
    /// Tells calls apart. An undo counts as one.
    pub call: u64,
    /// When `before` and `after` were seen.
    pub since: Tick,
    pub until: Tick,
    pub blame: Blame,
    /// The budget does not count its lines.
    #[serde(default, skip_serializing_if = "is_default")]
    pub free: bool,
    /// Git ignores the file.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ignored: bool,
    /// Git ignores the file, and a tool or the session itself had written it, so its loss is worth no alert.
    #[serde(default, skip_serializing_if = "is_default")]
    pub expendable: bool,
    /// It came while only tests or linters ran, so the person may have made it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub during_check: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Blame {
    Agent,
    /// The agent's, against a dial. A later commit than `head` that changes the path closes it.
    Stray {
        stage: Stage,
        head: Option<String>,
    },
    /// It could as well be someone else's.
    Doubtful,
    /// Mixer's own, taking back these entries.
    Undo(Vec<EntryId>),
    /// Mixer's own, taking back only some of the lines of these entries.
    UndoHunk(Vec<EntryId>),
}

/// What became of an entry later.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    /// The person took it for their own.
    Kept,
    /// It is a stray no longer.
    Closed,
    /// An undo has passed it over, and said why.
    Skipped,
    /// The person has had its texts removed.
    Forgotten,
    /// An undo's entry is written before its step is taken. One of these two follows.
    Taken,
    NotTaken,
}

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Step {
    pub fn new(path: PathBuf, before: Version, after: Version) -> Step {
        Step { path, before, after, moved_from: None, moved_in: false, shared_inode: None }
    }

    pub fn source(&self) -> Option<&Path> {
        self.moved_from.as_ref().map(|name| name.0.as_path())
    }

    /// Folders follow their files, and are neither named nor counted.
    pub fn is_of_file(&self) -> bool {
        self.before.is_file() || self.after.is_file()
    }

    /// A file takes the place of a folder, or the other way round.
    pub fn changes_kind(&self) -> bool {
        self.before.is_file() && self.after.is_folder() || self.before.is_folder() && self.after.is_file()
    }

    pub fn makes_file(&self) -> bool {
        !self.before.is_file() && self.after.is_file()
    }

    pub fn removes_file(&self) -> bool {
        self.before.is_file() && !self.after.is_file()
    }
}

impl Entry {
    pub fn new(step: Step, call: u64, since: Tick, until: Tick, blame: Blame) -> Entry {
        Entry {
            id: EntryId::default(),
            step,
            call,
            since,
            until,
            blame,
            free: false,
            ignored: false,
            expendable: false,
            during_check: false,
        }
    }

    /// Sorts entries as their steps were taken. Overlapping calls do not record them in that order.
    pub fn order(&self) -> (Tick, EntryId) {
        (self.since, self.id)
    }
}

impl Blame {
    pub fn is_agent(&self) -> bool {
        matches!(self, Blame::Agent | Blame::Stray { .. })
    }

    /// For an undo's entry: those that it takes back, in whole or in part.
    pub fn reverts(&self) -> Option<&[EntryId]> {
        match self {
            Blame::Undo(ids) | Blame::UndoHunk(ids) => Some(ids),
            _ => None,
        }
    }
}

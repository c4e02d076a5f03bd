//! What the journal is made of.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::verdict::Stage;
use super::version::{Name, Version, any_path};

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

/// A step, with who took it and when.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// Where it stands in its turn's file.
    #[serde(skip)]
    pub id: usize,
    pub step: Step,
    /// Tells the calls of a session apart. An undo counts as one.
    pub call: u64,
    /// When `before` and `after` were seen, in microseconds.
    pub since: u64,
    pub until: u64,
    pub blame: Blame,
    /// The budget does not count its lines.
    #[serde(default, skip_serializing_if = "is_default")]
    pub free: bool,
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
    /// Mixer's own, taking back the entries with these ids.
    Undo(Vec<usize>),
    /// The same, where those are an undo's.
    Redo(Vec<usize>),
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
    /// An undo's entry is written before its step is taken. One of these two follows.
    Taken,
    NotTaken,
}

/// One line of a turn's file.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Record {
    Entry(Entry),
    Mark(Mark, Vec<usize>),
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

impl Blame {
    pub fn is_agent(&self) -> bool {
        matches!(self, Blame::Agent | Blame::Stray { .. })
    }

    /// The entries that this one takes back.
    pub fn reverts(&self) -> Option<&[usize]> {
        match self {
            Blame::Undo(ids) | Blame::Redo(ids) => Some(ids),
            _ => None,
        }
    }
}

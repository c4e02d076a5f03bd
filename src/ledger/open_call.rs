//! A call that was let through and has not been settled.

use serde::{Deserialize, Serialize};

use crate::model::{Hints, Key, Name, Step, Tick, Version, is_default};

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct OpenCall {
    pub id: String,
    #[serde(skip_serializing_if = "is_default")]
    pub stamp: Option<String>,
    pub tool: String,
    /// The start of its command, masked.
    #[serde(skip_serializing_if = "is_default")]
    pub command: String,
    /// The top of the workspace whose timeline it goes into.
    pub top: Name,
    /// For a turn's first call there: the commit that was checked out before it.
    #[serde(skip_serializing_if = "is_default")]
    pub head: Option<String>,
    /// When the hook first heard of it, in microseconds. Its entries in the journal go by this.
    pub number: u64,
    /// When Mixer began and ended its latest look at the call's files.
    pub looked: (Tick, Tick),
    /// When its first look began, by the file system's clock, in nanoseconds.
    pub started: u64,
    pub files: Vec<Reservation>,
    /// What the person was asked, or had granted, for this call.
    #[serde(skip_serializing_if = "is_default")]
    pub asked: Vec<Key>,
    /// A yes to it keeps the open strays.
    #[serde(skip_serializing_if = "is_default")]
    pub keeps_strays: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub from_subagent: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub watch: Option<Watch>,
    /// The harness has reported it, and it is still running.
    #[serde(skip_serializing_if = "is_default")]
    pub lingering: bool,
    /// It has run, and there was no room to record it. The next event tries again.
    #[serde(skip_serializing_if = "is_default")]
    pub unrecorded: bool,
}

/// A write that a call announced, and the lines held for it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reservation {
    /// Its `after` is what is expected, or `Unknown` if that is not known exactly.
    pub step: Step,
    pub lines: u64,
    /// The call is presumed to have failed, so these lines are back until it is heard of again.
    #[serde(default, skip_serializing_if = "is_default")]
    pub released: bool,
}

/// What was noted before a call that could not be fully read.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Watch {
    pub hints: Hints,
    pub areas: Vec<Area>,
    /// The files there that can switch the hooks off, which a note may leave out.
    pub controls: Vec<(Name, Version)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Area {
    pub top: Name,
    pub note: String,
}

impl OpenCall {
    /// The lines this call holds now.
    pub fn reserved(&self) -> u64 {
        self.files.iter().filter(|file| !file.released).map(|file| file.lines).sum()
    }

    pub fn areas(&self) -> &[Area] {
        self.watch.as_ref().map_or(&[], |watch| &watch.areas)
    }
}

impl Reservation {
    pub fn is_exact(&self) -> bool {
        self.step.after != Version::Unknown
    }

    /// Whether the call was expected to leave this. Modes are not foreseen.
    pub fn expects(&self, found: &Version) -> bool {
        let expected = &self.step.after;
        expected == found
            || expected.is_folder() && found.is_folder()
            || expected.digest().is_some() && expected.digest() == found.digest()
    }
}

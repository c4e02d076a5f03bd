//! A call that was let through and has not been settled.

use serde::{Deserialize, Serialize};

use crate::model::{Hints, Key, Manner, Name, Runs, Step, Tick, Version, is_default};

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
    #[serde(skip_serializing_if = "is_default")]
    pub manner: Manner,
    /// The commit that was checked out before it, if it is a turn's first call there or could wipe a text.
    #[serde(skip_serializing_if = "is_default")]
    pub head: Option<String>,
    /// When the hook first heard of it, in microseconds. Its entries in the journal go by this.
    pub number: u64,
    /// When the hook let it through, in microseconds.
    pub let_through: u64,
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
    #[serde(rename = "watch", skip_serializing_if = "is_default")]
    pub audit: Option<Audit>,
    /// It is a script, and with `journal off` nobody audits it. Other sessions still have to know that it runs.
    #[serde(skip_serializing_if = "is_default")]
    pub is_off_record: bool,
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

/// What was captured before a call that is audited.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Audit {
    pub hints: Hints,
    pub areas: Vec<Area>,
    /// The files there that can switch the hooks off, which a snapshot may leave out.
    pub controls: Vec<(Name, Version)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Area {
    pub top: Name,
    #[serde(rename = "note")]
    pub snapshot: String,
}

impl OpenCall {
    /// The lines this call holds now.
    pub fn reserved(&self) -> u64 {
        self.files.iter().filter(|file| !file.released).map(|file| file.lines).sum()
    }

    pub fn hints(&self) -> Option<&Hints> {
        self.audit.as_ref().map(|audit| &audit.hints)
    }

    pub fn runs(&self) -> Runs {
        self.hints().map_or(Runs::Other, |hints| hints.runs)
    }

    /// Whether it may change files that it has not named.
    pub fn is_script(&self) -> bool {
        self.is_off_record || self.hints().is_some_and(|hints| !hints.is_fully_read)
    }

    pub fn areas(&self) -> &[Area] {
        self.audit.as_ref().map_or(&[], |audit| &audit.areas)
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

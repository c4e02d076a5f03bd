//! What Mixer remembers of one conversation. This is also the session file's format.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Digest, Hints, Key, Version, any_path};
use crate::dials::Values;

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    pub version: u32,
    pub id: String,
    /// Empty, like `root`, until a hook has seen the session.
    pub harness: String,
    #[serde(with = "any_path")]
    pub root: PathBuf,
    pub dials: Values,
    /// The prompt hook has fired, so it can be relied on to start turns.
    pub hears_prompts: bool,
    pub turn: Turn,
    /// Calls that were let through and have not been settled.
    pub open: Vec<OpenCall>,
    pub approvals: Approvals,
    /// Prompts that the model scheduled. They start no turn when they arrive.
    pub scheduled: Vec<Scheduled>,
    /// What `undo` would restore, call by call, the latest last.
    pub strays: Vec<Stray>,
    /// A report of strays that no event has carried to the model yet.
    pub untold: Option<String>,
    /// Why the last audit could not be made.
    pub unaudited: Option<String>,
    pub syntax: Tally,
}

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Turn {
    /// Counts the turns of the session.
    pub number: u64,
    /// The harness's latest id for it.
    pub id: Option<String>,
    /// When the person's prompt started it, in milliseconds. None if no prompt did.
    pub prompted_at: Option<u64>,
    /// Lines spent, with those reserved by open calls.
    pub used: u64,
    /// A stray was seen, so opaque calls ask.
    pub strayed: bool,
    /// The agent is in the harness's own plan mode.
    pub planning: bool,
    /// The workspace could not be noted, and is not tried again in this turn.
    pub unaudited: bool,
}

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct OpenCall {
    pub id: String,
    #[serde(skip_serializing_if = "is_default")]
    pub stamp: Option<String>,
    pub tool: String,
    /// In milliseconds.
    pub opened_at: u64,
    pub files: Vec<Reservation>,
    /// What the person was asked, or had granted, for this call.
    #[serde(skip_serializing_if = "is_default")]
    pub asked: Vec<Key>,
    #[serde(skip_serializing_if = "is_default")]
    pub from_subagent: bool,
    /// Set if the workspace was noted for this call.
    #[serde(skip_serializing_if = "is_default")]
    pub watch: Option<Hints>,
    /// The harness has reported it, and it is still running.
    #[serde(skip_serializing_if = "is_default")]
    pub lingering: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reservation {
    #[serde(with = "any_path")]
    pub path: PathBuf,
    pub lines: u64,
    pub before: Version,
    /// The count is not exact, so a copy of `before` is kept to count against.
    #[serde(default, skip_serializing_if = "is_default")]
    pub recount: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub moved_from: Option<String>,
    /// The call is presumed to have failed, so these lines are back until it is heard of again.
    #[serde(default, skip_serializing_if = "is_default")]
    pub released: bool,
}

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Approvals {
    pub held: Vec<Held>,
    pub once: Vec<Key>,
    pub always: Vec<Key>,
    /// The prompt that last approved. Two installs deliver it twice.
    pub given_by: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scheduled {
    pub text: Digest,
    /// If not, it is forgotten once it has come, and the person may type the same words.
    pub repeats: bool,
}

impl Scheduled {
    pub fn new(text: &str, repeats: bool) -> Self {
        Scheduled { text: Digest::of(text.trim()), repeats }
    }
}

/// A request that waits for `approve`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Held {
    pub keys: Vec<Key>,
    pub stage: String,
    pub target: String,
    pub turn: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stray {
    #[serde(with = "any_path")]
    pub path: PathBuf,
    /// The dial it broke.
    pub stage: String,
    pub before: Version,
    pub after: Version,
    /// What it was charged, which `undo` gives back in the same turn.
    pub lines: u64,
    pub turn: u64,
    pub call: String,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    pub checked: u64,
    pub passed: u64,
    pub blocked: u64,
}

impl Session {
    pub const VERSION: u32 = 1;

    pub fn new(id: &str) -> Self {
        Session { version: Self::VERSION, id: id.to_owned(), ..Session::default() }
    }

    pub fn is_seen(&self) -> bool {
        !self.harness.is_empty()
    }
}

impl OpenCall {
    /// The lines this call holds now.
    pub fn reserved(&self) -> u64 {
        self.files.iter().filter(|file| !file.released).map(|file| file.lines).sum()
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

//! What calls leave beside their entries: gaps in the record, moves in git, and what the session itself made.

use serde::{Deserialize, Serialize};

use crate::model::{Name, Step, Tick};

/// Something was not recorded.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    pub cause: GapCause,
    /// A sentence without its full stop.
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GapCause {
    /// The workspace is a home folder, or the like.
    Personal,
    /// A snapshot could not be taken or compared, for its size, for time or by an error.
    Audit,
    /// Too many calls were open at once.
    Crowd,
    /// The state could not be written.
    State,
    /// Some files have no copy, for lack of room.
    Room,
    /// An ignored folder changed that is too large to capture.
    LargeFolder,
    /// A file tool did not change the file that it named.
    Elsewhere,
}

/// A ref and the commit that it was at, or a stash.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GitTrace {
    pub top: Name,
    pub name: String,
    pub id: String,
}

/// These are weighed when the turn ends, since its next call may well put things right.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GitTraces {
    pub moved: Vec<GitTrace>,
    pub stashed: Vec<GitTrace>,
    /// Stashes that went without being applied.
    pub unstashed: Vec<GitTrace>,
    /// The commits that were made.
    pub commits: Vec<String>,
}

/// The running turn's.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TurnTraces {
    pub gaps: Vec<Gap>,
    /// Those of them that the person has yet to hear of.
    pub untold_gaps: Vec<String>,
    pub git: GitTraces,
    /// Something has been recorded or traced since the turn was last weighed.
    pub is_unweighed: bool,
}

/// The whole session's.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionTraces {
    pub(super) told_gaps: Vec<GapCause>,
    pub commits: Vec<String>,
    /// The repositories that it made, and the files that are ignored or too large to copy.
    pub(super) made: Vec<Name>,
    /// With `journal off`: its latest writes, so that no other session's script is blamed for them.
    pub off_record: Vec<(Step, Tick)>,
    /// The ignored folders that are too large to capture.
    pub left_out: Vec<Name>,
}

impl GitTraces {
    pub fn is_empty(&self) -> bool {
        *self == GitTraces::default()
    }
}

//! A turn of a workspace's timeline, and the lines of its file.

use serde::{Deserialize, Serialize};

use super::step::{Entry, Mark, Tick, is_default};
use super::version::Name;

/// What is known of a turn when it first records something. It never changes afterwards.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Turn {
    pub number: u64,
    pub by: Author,
    /// An undo from a shell may belong to no session.
    pub session: Option<String>,
    /// Which of its session's turns it is. That count includes the turns that only read.
    pub session_turn: u64,
    pub harness: String,
    /// The start of the prompt, masked. For an undo, the words that asked for it.
    pub prompt: String,
    /// The time in seconds since 1970. It is only ever shown.
    pub at: u64,
    pub tick: Tick,
    /// The commit that was checked out before its first change.
    pub head: Option<String>,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Author {
    #[default]
    Agent,
    Undo,
    /// An undo of an undo.
    Redo,
}

/// Names a turn from outside its timeline, by the top of its workspace and its number.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TurnId {
    pub top: Name,
    pub number: u64,
}

/// A call that changed something. Its entries carry its `id`.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct RecordedCall {
    pub id: u64,
    pub tool: String,
    /// The start of the command, masked. A file tool has none.
    pub command: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub manner: Manner,
    /// The commit that was checked out before it, unless it could wipe no text.
    #[serde(default, skip_serializing_if = "is_default")]
    pub head: Option<String>,
}

/// How a call changes files, which tells an edit from a loss.
#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Manner {
    /// A file tool or a patch that names the text that it replaces.
    Edit,
    /// A file tool that writes whole files.
    Write,
    /// A command that was fully read.
    Command,
    /// A command with git in it.
    Git,
    #[default]
    Script,
}

/// Harm that a turn did, which gets a line of its own in the receipt.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Alert {
    pub kind: AlertKind,
    pub text: String,
    /// The words of the Mixer command that mends it. How they are typed depends on where they are shown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mend: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AlertKind {
    Discarded,
    Ignored,
    Outside,
    Git,
    Tests,
    Lost,
    Gap,
}

impl AlertKind {
    pub fn name(self) -> &'static str {
        match self {
            AlertKind::Discarded => "discarded",
            AlertKind::Ignored => "ignored",
            AlertKind::Outside => "outside",
            AlertKind::Git => "git",
            AlertKind::Tests => "tests",
            AlertKind::Lost => "lost",
            AlertKind::Gap => "gap",
        }
    }
}

/// One line of a turn's file.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Record {
    Call(RecordedCall),
    Entry(Entry),
    /// What became of the entries at these offsets.
    Mark(Mark, Vec<usize>),
    /// The undo with this number may have taken some of the entries back. Its own file says which.
    UndoneIn(u64),
    /// The branch that was checked out. The last one is where the turn ended.
    Branch(String),
    Alert(Alert),
}

//! A session stores the person's comments in this form.

use serde::{Deserialize, Serialize};

use crate::model::{Digest, Name};

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Comments {
    /// Those that the model has not had yet, the oldest first.
    pub list: Vec<Comment>,
    /// The number of the latest comment.
    pub numbered: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Comment {
    pub id: u64,
    pub path: Option<Name>,
    pub passage: Option<Passage>,
    pub text: String,
    /// It is a draft no longer, and waits for an event that can carry it.
    pub is_sent: bool,
}

/// The lines that a comment is about, with enough around them to find them again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Passage {
    /// The text in which `first` and `last` count, from 1.
    pub version: Digest,
    pub first: usize,
    pub last: usize,
    /// The lines from `first` on. A long passage has only its start here, and a credential file nothing.
    pub quote: Vec<String>,
    pub above: Vec<String>,
    pub below: Vec<String>,
    /// The agent had taken these lines out.
    pub is_removed: bool,
}

impl Passage {
    /// Only the numbers of its lines stay.
    pub fn drop_text(&mut self) {
        self.quote.clear();
        self.above.clear();
        self.below.clear();
    }
}

//! What a panel asks for, beside the words of the grammar. Files are named by their entries, never by path.

use anyhow::{Result, bail};
use serde::Deserialize;
use serde_json::json;

use super::review::{Excerpt, Review};
use super::seen::Seen;
use super::to_json;
use super::view::DeskView;
use crate::commands::history::History;
use crate::commands::{keep, undo};
use crate::context::Seat;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Ask {
    View,
    Files { turn: u64 },
    Diff { seen: Seen, from: usize },
    Undo(Seen),
    Keep(Seen),
    Redo { undo: u64 },
}

impl Ask {
    /// As JSON.
    pub fn answer(self, seat: &Seat) -> Result<String> {
        let note = match self {
            Ask::View => return Ok(to_json(&DeskView::of(seat))),
            Ask::Files { turn } => return Ok(to_json(&Review::of(seat, turn)?)),
            Ask::Diff { seen, from } => return Ok(to_json(&Excerpt::of(seat, seen, from)?)),
            Ask::Undo(seen) => undo::undo_selected(seat, |history| seen.pressed(history))?,
            Ask::Keep(seen) => {
                let history = History::of_session(seat)?;
                keep::keep_selected(seat, &history, &seen.pressed(&history)?)?
            }
            Ask::Redo { undo } => undo::undo_selected(seat, |history| match undo::latest_undo(history)? {
                Some(latest) if latest.number() == Some(undo) => Ok(latest),
                _ => bail!(
                    "the latest undo is not the one that was shown, so nothing changed. Look again first."
                ),
            })?,
        };
        Ok(to_json(&json!({ "notes": [note] })))
    }
}

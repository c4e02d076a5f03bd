//! A turn or one of its files as a panel showed it, so that a press covers that and nothing newer.

use anyhow::{Result, bail};
use serde::Deserialize;

use crate::commands::history::History;
use crate::commands::select::Selection;
use crate::journal::TurnLog;
use crate::model::Blame;

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Seen {
    pub turn: u64,
    /// The greatest offset among the turn's entries when it was shown.
    pub newest: usize,
    /// The offset of one entry of the file that is meant. Without it, the whole turn is.
    pub file: Option<usize>,
}

pub fn newest_of(log: &TurnLog) -> usize {
    log.entries.iter().map(|entry| entry.id.offset).max().unwrap_or(0)
}

impl Seen {
    /// What is left of it now.
    pub fn selection(&self, history: &History) -> Result<Selection> {
        let whole = Selection::of_standing(history, history.turn(self.turn)?)?;
        let Some(offset) = self.file else { return Ok(whole) };
        let log = history.turns.log(self.turn)?;
        let Some(shown) = log.entries.iter().find(|entry| entry.id.offset == offset) else {
            bail!("turn {} has no such file. Choose one from its list.", self.turn);
        };
        let mut selection = whole.at_path(history, &shown.step.path);
        // A file may have a row of its own and a doubtful one.
        selection
            .entries
            .retain(|entry| (entry.blame == Blame::Doubtful) == (shown.blame == Blame::Doubtful));
        Ok(selection)
    }

    /// The same for a press, which must not reach what came after it was shown.
    pub fn pressed(&self, history: &History) -> Result<Selection> {
        let selection = self.selection(history)?;
        if selection.entries.is_empty() {
            bail!("that has been undone or kept already, so nothing changed.");
        }
        if selection.entries.iter().any(|entry| entry.id.turn == self.turn && entry.id.offset > self.newest) {
            bail!("there is more in that than was shown, so nothing changed. Look at it again first.");
        }
        Ok(selection)
    }
}

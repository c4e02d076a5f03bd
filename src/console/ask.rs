//! What a panel asks for, beside the words of the grammar. Files are named by their entries, never by path.

use std::cell::RefCell;

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use super::file_diff::{self, FileDiff, Remark};
use super::review::Review;
use super::seen::{self, Seen};
use super::to_json;
use super::turn_list::{self, Bookmark, TurnList};
use super::view::DeskView;
use crate::commands::history::History;
use crate::commands::keep;
use crate::commands::undo::Press;
use crate::context::Caller;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Ask {
    View,
    Turns,
    Summaries(Vec<u64>),
    Files(String),
    Diff(Seen),
    Colours(Seen),
    /// What an undo would move.
    Foresee(Undo),
    ForeseeRedo,
    Undo(Undo),
    Keep(Seen),
    Redo(u64),
    Comment(Remark),
    Reviewed(Bookmark),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Undo {
    seen: Seen,
    #[serde(default)]
    force: bool,
}

impl Ask {
    /// As JSON.
    pub fn answer(self, caller: &Caller) -> Result<String> {
        let history = || History::of_session(caller);
        let noted = |note: String| to_json(&json!({ "notes": [note] }));
        Ok(match self {
            Ask::View => to_json(&DeskView::of(caller)),
            Ask::Turns => to_json(&TurnList::of(&history()?)?),
            Ask::Summaries(numbers) => to_json(&turn_list::summaries(&history()?, &numbers)?),
            Ask::Files(span) => to_json(&Review::of(&history()?, span)?),
            Ask::Diff(seen) => to_json(&FileDiff::of(&history()?, &seen)?),
            Ask::Colours(seen) => to_json(&file_diff::colours(&history()?, &seen)?),
            Ask::Foresee(undo) => undo.foresee(caller)?,
            Ask::ForeseeRedo => to_json(&Press::Redo(None).foresee(caller)?),
            Ask::Undo(Undo { seen, force }) => {
                noted(Press::Undo { pick: &|history| seen.pressed(history), force }.carry_out(caller)?)
            }
            Ask::Keep(seen) => {
                let history = history()?;
                noted(keep::keep_selected(caller, &history, &seen.to_keep(&history)?)?)
            }
            Ask::Redo(undo) => noted(Press::Redo(Some(undo)).carry_out(caller)?),
            Ask::Comment(remark) => noted(remark.add(caller, &history()?)?),
            Ask::Reviewed(bookmark) => noted(bookmark.save(&history()?)?),
        })
    }
}

impl Undo {
    /// The answer has the stamp of what was looked at, for the press that follows.
    fn foresee(&self, caller: &Caller) -> Result<String> {
        let stamp = RefCell::new(self.seen.stamp.clone());
        let pick = |history: &History| {
            let selection = self.seen.pressed(history)?;
            stamp.borrow_mut().get_or_insert_with(|| seen::stamp(selection.entries.iter()));
            Ok(selection)
        };
        let mut answer =
            serde_json::to_value(Press::Undo { pick: &pick, force: self.force }.foresee(caller)?)?;
        answer["stamp"] = stamp.into_inner().into();
        Ok(to_json(&answer))
    }
}

//! An undo or a redo from the page first looks at what would move.

use anyhow::{Result, bail};
use serde::Serialize;

use super::choose::{self, Choice};
use super::{begin, finish, report};
use crate::commands::history::History;
use crate::commands::select::Selection;
use crate::context::Caller;
use crate::dials::grammar::UndoOptions;
use crate::journal::undo::Undone;

/// Picks what is to go back, once no other undo is at work on the timeline.
pub type Picker<'a> = &'a dyn Fn(&History) -> Result<Selection>;

pub enum Press<'a> {
    Undo {
        pick: Picker<'a>,
        force: bool,
    },
    /// This is what `redo` would take back. If a number is given, it has to be that undo.
    Redo(Option<u64>),
}

#[derive(Default, Serialize)]
pub struct Foresight {
    title: String,
    /// This is the number of the last turn that it takes back.
    number: Option<u64>,
    moves: Vec<Move>,
    /// These say what would be skipped or left alone, and why.
    remarks: Vec<String>,
}

#[derive(Serialize)]
struct Move {
    path: String,
    /// This is `restore` or `remove`.
    action: &'static str,
}

impl Press<'_> {
    fn options(&self, dry_run: bool) -> UndoOptions {
        UndoOptions { dry_run, force: matches!(self, Press::Undo { force: true, .. }) }
    }

    fn choose(&self, history: &History, options: UndoOptions) -> Result<Choice> {
        let shown = match self {
            Press::Undo { pick, .. } => return choose::of(history, pick(history)?, options),
            Press::Redo(shown) => shown,
        };
        match choose::redo(history, options)? {
            Choice::Ready(reversal) if shown.is_some() && reversal.selection.number() != *shown => {
                bail!("the latest undo is not the one that was shown, so nothing changed. Look again first.")
            }
            choice => Ok(choice),
        }
    }

    pub fn carry_out(&self, caller: &Caller) -> Result<String> {
        let options = self.options(false);
        let mut history = History::of_session(caller)?;
        let _lock = begin(&mut history, options)?;
        let choice = self.choose(&history, options)?;
        finish(caller, &history, choice, options)
    }

    pub fn foresee(&self, caller: &Caller) -> Result<Foresight> {
        let options = self.options(true);
        let mut history = History::of_session(caller)?;
        begin(&mut history, options)?;
        let reversal = match self.choose(&history, options)? {
            Choice::Ready(reversal) => *reversal,
            Choice::Nothing(why) => bail!("{why}"),
        };
        let outcome = report::Outcome {
            selection: reversal.selection,
            undone: Undone::foreseen(reversal.plan),
            doubtful: reversal.doubtful,
            in_the_way: reversal.in_the_way,
            is_redo: matches!(self, Press::Redo(_)),
            options,
        };
        let mut moves = Vec::new();
        for step in outcome.undone.taken.iter().filter(|step| step.is_of_file() && step.before != step.after)
        {
            let action = if step.after.is_file() { "restore" } else { "remove" };
            moves.push(Move { path: history.context.name(&step.path), action });
        }
        let (_, text) = report::of(&history, &outcome)?;
        let remarks =
            text.lines().skip(usize::from(!moves.is_empty())).filter(|line| !line.contains("--dry-run"));
        Ok(Foresight {
            title: outcome.selection.title.clone(),
            number: outcome.selection.number(),
            moves,
            remarks: remarks.map(|line| line.trim().to_owned()).collect(),
        })
    }
}

//! What the Changes pane shows: a turn's files, and the diff of one of them.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::seen::{Seen, newest_of};
use crate::commands::changes::ChangedFile;
use crate::commands::diff::Diff;
use crate::commands::history::History;
use crate::commands::select::Selection;
use crate::commands::undo;
use crate::context::Seat;
use crate::journal::patch::Audience;
use crate::model::Blame;
use crate::text::clip;

const LINES_AT_ONCE: usize = 1000;
const WIDEST_LINE: usize = 1000;

#[derive(Serialize)]
pub struct Review {
    turn: u64,
    newest: usize,
    figures: Vec<String>,
    /// What needs the person comes first, and a move is one row.
    files: Vec<Row>,
    redo: Option<Redoable>,
}

/// The undo that `redo` would take back, and the latest turn that it undid.
#[derive(Serialize)]
struct Redoable {
    undo: u64,
    turn: u64,
}

#[derive(Serialize)]
struct Row {
    /// Of the file's latest entry. A press names this and no path.
    id: usize,
    #[serde(flatten)]
    file: ChangedFile,
}

/// A stretch of one file's patch.
#[derive(Serialize)]
pub struct Excerpt {
    lines: Vec<String>,
    left: usize,
    /// Why there are no lines, if there could be some.
    withheld: String,
}

impl Review {
    pub fn of(seat: &Seat, turn: u64) -> Result<Review> {
        let history = History::of_session(seat)?;
        let selection = Selection::of_standing(&history, history.turn(turn)?)?;
        let changes = Diff::of_selection(&history, &selection, None).changes;
        let mut ids: HashMap<(&Path, bool), usize> = HashMap::new();
        for entry in selection.entries.iter().filter(|entry| entry.id.turn == turn) {
            let id = ids.entry((&entry.step.path, entry.blame == Blame::Doubtful)).or_default();
            *id = entry.id.offset.max(*id);
        }
        let row = |file: &ChangedFile| {
            let id = *ids.get(&(file.net.step.path.as_path(), file.doubtful))?;
            Some(Row { id, file: file.clone() })
        };
        let mut files: Vec<Row> = changes.distinct().filter_map(row).collect();
        files.sort_by_key(|row| (!row.file.stray, !row.file.doubtful));
        let redo = undo::latest_undo(&history)?.and_then(|undo| {
            let undone = undo.entries.iter().flat_map(|entry| entry.blame.reverts().unwrap_or_default());
            Some(Redoable { undo: undo.number()?, turn: undone.map(|id| id.turn).max().unwrap_or(turn) })
        });
        Ok(Review {
            turn,
            newest: newest_of(&*history.turns.log(turn)?),
            figures: changes.figures(),
            files,
            redo,
        })
    }
}

impl Excerpt {
    pub fn of(seat: &Seat, seen: Seen, from: usize) -> Result<Excerpt> {
        let history = History::of_session(seat)?;
        let diff = Diff::of_selection(&history, &seen.selection(&history)?, Some(Audience::Terminal));
        let all = diff.printable_lines();
        let rest = all.get(from..).unwrap_or_default();
        Ok(Excerpt {
            lines: rest.iter().take(LINES_AT_ONCE).map(|line| clip(line, WIDEST_LINE)).collect(),
            left: rest.len().saturating_sub(LINES_AT_ONCE),
            withheld: diff.left_out.into_values().min().unwrap_or_default().to_owned(),
        })
    }
}

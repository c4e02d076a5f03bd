//! What the Changes pane shows: a turn's files, and the diff of one of them.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use crate::commands::changes::{self, ChangedFile, Changes};
use crate::commands::diff::Diff;
use crate::commands::seen::Seen;
use crate::commands::undo::{self, Redoable};
use crate::context::Seat;
use crate::journal::TurnLog;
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
    /// A later turn that still has changes.
    later: Option<u64>,
    redo: Option<Redoable>,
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
        let session = seat.session_for("diff")?;
        let context = seat.context().sound()?;
        let (texts, log) = (context.texts(), TurnLog::load(&context.store, session, turn)?);
        let entries = [log.own(), log.doubtful()].concat();
        let changes = Changes::of(&context, turn, &entries, &texts)?;
        let mut ids: HashMap<(&Path, bool), usize> = HashMap::new();
        for entry in entries {
            let id = ids.entry((&entry.step.path, entry.blame == Blame::Doubtful)).or_default();
            *id = entry.id.max(*id);
        }
        let row = |file: &ChangedFile| {
            let id = *ids.get(&(file.net.step.path.as_path(), file.doubtful))?;
            Some(Row { id, file: file.clone() })
        };
        let mut files: Vec<Row> = changes.distinct().filter_map(row).collect();
        files.sort_by_key(|row| (!row.file.stray, !row.file.doubtful));
        let is_last = context.store.turns(session).first() == Some(&turn);
        let latest = if is_last { None } else { changes::latest_turn(&context, &texts)? };
        Ok(Review {
            turn,
            newest: log.entries.iter().map(|entry| entry.id).max().unwrap_or(0),
            figures: changes.figures(),
            files,
            later: latest.map(|log| log.turn).filter(|latest| *latest > turn),
            redo: undo::redoable(&context)?,
        })
    }
}

impl Excerpt {
    pub fn of(seat: &Seat, seen: Seen, from: usize) -> Result<Excerpt> {
        let diff = Diff::of_seen(seat, seen)?;
        let all = diff.printable_lines();
        let rest = all.get(from..).unwrap_or_default();
        Ok(Excerpt {
            lines: rest.iter().take(LINES_AT_ONCE).map(|line| clip(line, WIDEST_LINE)).collect(),
            left: rest.len().saturating_sub(LINES_AT_ONCE),
            withheld: diff.summary,
        })
    }
}

//! The files of a turn, a call or a range, as the Timeline lists them.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::seen::{self, is_of, stamp};
use super::turn_list::Bookmark;
use crate::commands::changes::{ChangedFile, Changes};
use crate::commands::history::History;
use crate::commands::select::{Purpose, Selection};
use crate::commands::undo;
use crate::model::{Entry, EntryId, Mark};

#[derive(Serialize)]
pub struct Review {
    span: String,
    stamp: String,
    /// A range leaves out the turns of other live sessions.
    turns: Vec<u64>,
    /// How far someone has got who has read all of it.
    end: Option<Bookmark>,
    figures: Vec<String>,
    remarks: Vec<String>,
    /// What needs the person comes first, and a move is one row.
    files: Vec<Row>,
    /// Those of its turn, if it has only one.
    calls: Vec<CallRow>,
    can_redo: bool,
}

#[derive(Serialize)]
struct Row {
    /// Of the file's latest entry. A press names this and no path.
    id: EntryId,
    stamp: String,
    undone: bool,
    /// An undo has passed it over.
    skipped: bool,
    #[serde(flatten)]
    file: ChangedFile,
}

#[derive(Serialize)]
struct CallRow {
    tool: String,
    /// Its command, or else the file that it changed first.
    about: String,
}

impl Review {
    pub fn of(history: &History, span: String) -> Result<Review> {
        let left = seen::selection(history, &span, Purpose::Change)?;
        let changes = changes_of(history, &left);
        let mut files = rows(&left, &changes, false);

        let mut made = seen::selection(history, &span, Purpose::Show)?;
        let standing: HashSet<&Path> =
            changes.files.iter().map(|file| file.net.step.path.as_path()).collect();
        made.entries.retain(|entry| !standing.contains(entry.step.path.as_path()));
        files.extend(rows(&made, &changes_of(history, &made), true));
        // A file keeps its place when it is undone.
        files.sort_by(|a, b| a.order().cmp(&b.order()));

        Ok(Review {
            span,
            stamp: stamp(left.entries.iter()),
            turns: left.turns.iter().map(|(turn, _)| turn.number).collect(),
            end: Bookmark::after(&left),
            figures: changes.figures(),
            remarks: left.remarks.clone(),
            files,
            calls: calls(history, &left),
            can_redo: undo::latest_undo(history)?.is_some(),
        })
    }
}

impl Row {
    fn order(&self) -> (bool, bool, &str) {
        (!self.file.stray, !self.file.doubtful, &self.file.path)
    }
}

fn changes_of(history: &History, selection: &Selection) -> Changes {
    let mut changes =
        Changes::of(&history.context, &selection.entries.iter().collect::<Vec<_>>(), &history.texts);
    changes.mark_strays(&selection.logs(), &history.texts);
    changes
}

fn rows(selection: &Selection, changes: &Changes, undone: bool) -> Vec<Row> {
    let mut by_path: HashMap<&Path, Vec<&Entry>> = HashMap::new();
    for entry in &selection.entries {
        by_path.entry(&entry.step.path).or_default().push(entry);
    }
    let mut rows = Vec::new();
    for file in changes.distinct() {
        let paths = file.net.step.source().into_iter().chain([file.net.step.path.as_path()]);
        let at_paths = paths.filter_map(|path| by_path.get(path)).flatten().copied();
        let own: Vec<&Entry> = at_paths.filter(|entry| is_of(entry, file)).collect();
        let Some(latest) = own.last() else { continue };
        rows.push(Row {
            id: latest.id,
            stamp: stamp(own.iter().copied()),
            undone,
            skipped: !undone && !file.doubtful && own.iter().any(|entry| selection.has(Mark::Skipped, entry)),
            file: file.clone(),
        });
    }
    rows
}

fn calls(history: &History, selection: &Selection) -> Vec<CallRow> {
    let [(_, log)] = &selection.turns[..] else { return Vec::new() };
    let first_files: HashMap<u64, &Path> = log
        .made()
        .rev()
        .filter(|entry| entry.step.is_of_file())
        .map(|entry| (entry.call, &*entry.step.path))
        .collect();
    let mut rows = Vec::new();
    for call in &log.calls {
        let about = match first_files.get(&call.id) {
            Some(path) if call.command.is_empty() => history.context.name(path),
            _ => call.command.clone(),
        };
        rows.push(CallRow { tool: call.tool.clone(), about });
    }
    rows
}

//! Turns or one of their files as a panel showed them, so that a press covers that and nothing newer.
//!
//! The turns are picked by the one selector. A file is named by one of its entries, never by its path.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde::Deserialize;

use crate::commands::BadValue;
use crate::commands::changes::{ChangedFile, Changes};
use crate::commands::history::History;
use crate::commands::select::{self, Purpose, Selection};
use crate::dials::selector::{Selector, Span, Which};
use crate::journal::hunks::{self, Picked};
use crate::journal::undo;
use crate::model::{Blame, Digest, Entry, EntryId, Step};
use crate::text::clip;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Seen {
    /// As the grammar has it: `7`, `7.2` or `4..7`.
    pub span: String,
    /// An entry of the file that is meant. Without it, all files are.
    pub file: Option<EntryId>,
    /// The file's row shows a change that has been undone.
    #[serde(default)]
    pub undone: bool,
    /// One of the file's hunks, counted from 0.
    pub hunk: Option<usize>,
    /// Stands for the entries that were shown.
    pub stamp: Option<String>,
}

/// One row of a review.
pub struct SeenFile {
    /// With all that a move ties to it.
    pub selection: Selection,
    /// Those of its entries that belong to no other row.
    pub own: Vec<Entry>,
    pub file: ChangedFile,
    /// From the text that it had, under whichever name, to the text that it was left with.
    pub step: Step,
    /// The path that it was moved from, and what that held.
    pub source: Option<Step>,
}

pub fn selection(history: &History, span: &str, purpose: Purpose) -> Result<Selection> {
    let span = Span::parse(span).unwrap_or_else(|| Err(format!("`{}` names no turn.", clip(span, 40))));
    let selector = Selector { turns: Which::Numbered(span.map_err(BadValue)?), paths: Vec::new() };
    Ok(select::select(history, &selector, purpose)?.unwrap_or_default())
}

pub fn stamp<'a>(entries: impl Iterator<Item = &'a Entry>) -> String {
    let mut ids: Vec<EntryId> = entries.map(|entry| entry.id).collect();
    ids.sort();
    let bytes: Vec<u8> =
        ids.iter().flat_map(|id| [id.turn, id.offset as u64]).flat_map(u64::to_le_bytes).collect();
    Digest::of(bytes).to_string()[..12].to_owned()
}

/// Whether an entry belongs to a row. A file may have a row of its own and a doubtful one.
pub fn is_of(entry: &Entry, file: &ChangedFile) -> bool {
    let step = &file.net.step;
    (entry.blame == Blame::Doubtful) == file.doubtful
        && (entry.step.path == step.path || Some(entry.step.path.as_path()) == step.source())
}

impl Seen {
    pub fn file(&self, history: &History) -> Result<SeenFile> {
        let whole =
            selection(history, &self.span, if self.undone { Purpose::Show } else { Purpose::Change })?;
        let Some(shown) = whole.all.iter().find(|entry| Some(entry.id) == self.file).cloned() else {
            bail!(
                "{} has no such file, or it has been undone or kept already. Nothing changed.",
                whole.title
            );
        };
        let mut selection = whole.at_path(history, &shown.step.path);
        selection
            .entries
            .retain(|entry| (entry.blame == Blame::Doubtful) == (shown.blame == Blame::Doubtful));
        let changes =
            Changes::of(&history.context, &selection.entries.iter().collect::<Vec<_>>(), &history.texts);
        let at = |path: &Path| changes.files.iter().find(|file| file.net.step.path == path);
        let Some(file) = at(&shown.step.path).cloned() else {
            bail!("that file has been changed back already, so nothing changed.");
        };
        // A move ties two paths together even where each ends up with a row of its own.
        let listed: HashSet<&PathBuf> = changes.files.iter().map(|file| &file.net.step.path).collect();
        let mut own = selection.entries.clone();
        own.retain(|entry| is_of(entry, &file) || !listed.contains(&entry.step.path));
        let source = file.net.step.source().and_then(at).map(|source| source.net.step.clone());
        let mut step = file.net.step.clone();
        if let Some(source) = source.as_ref().filter(|_| !step.before.is_file()) {
            step.before = source.before.clone();
        }
        Ok(SeenFile { selection, own, file, step, source })
    }

    /// What an undo covers. It must not reach what came after it was shown.
    pub fn pressed(&self, history: &History) -> Result<Selection> {
        if self.file.is_none() {
            let selection = selection(history, &self.span, Purpose::Change)?;
            self.check(stamp(selection.entries.iter()))?;
            return Ok(selection);
        }
        if self.undone {
            bail!("that has been undone already, so nothing changed.");
        }
        let SeenFile { mut selection, file, step, .. } = self.file(history)?;
        self.check(stamp(selection.entries.iter().filter(|entry| is_of(entry, &file))))?;
        if let Some(index) = self.hunk {
            let line = line_of_hunk(history, &step, index)?;
            selection.names = vec![format!("{}:{line}", file.path)];
            selection.lines.insert(step.path, vec![line]);
        }
        Ok(selection)
    }

    /// What a keep covers. Unlike an undo, it need not take both ends of a move.
    pub fn to_keep(&self, history: &History) -> Result<Selection> {
        let mut selection = self.pressed(history)?;
        if self.file.is_some() {
            selection.entries = self.file(history)?.own;
        }
        Ok(selection)
    }

    fn check(&self, stamp: String) -> Result<()> {
        if self.stamp.as_ref().is_some_and(|shown| *shown != stamp) {
            bail!(
                "there is more or less in that than was shown, so nothing changed. Look at it again first."
            );
        }
        Ok(())
    }
}

/// A line of the file as it is now that picks this hunk and no other.
fn line_of_hunk(history: &History, step: &Step, index: usize) -> Result<usize> {
    // There is no line 0, so the answer lists the place of each hunk.
    if let Picked::Missed { hunks, .. } =
        hunks::pick(step, &undo::current(&step.path, &[]), &[0], &history.texts)
        && let Some(place) = hunks.get(index)
        && let Some(line) =
            place.clone().find(|line| !hunks[..index].iter().any(|other| other.contains(line)))
    {
        return Ok(line);
    }
    bail!(
        "the file has changed too much since to tell that hunk from the rest, so nothing changed. Undo the whole file."
    )
}

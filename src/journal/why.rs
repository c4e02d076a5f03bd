//! Which turn wrote each line of a file.
//!
//! The lines are followed back through the steps of their path, the latest first. A line that a step added
//! is that turn's. One that came in between two steps is nobody's, unless an earlier step added the same
//! text in the same place, as when an undo, a stash or another branch took it away for a while.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Instant;

use anyhow::Result;
use similar::DiffOp;

use super::hunks::{lines_of, operations};
use super::moved_text::has_words;
use super::renames;
use super::texts::Texts;
use super::turns::{PathIndex, Turns};
use crate::effects::lines;
use crate::model::{Entry, EntryId, Tick, Version};

type Text = Rc<Vec<u8>>;

/// For each of the `wanted` lines of a text, counted from 0, the turn that wrote it.
pub fn authors(
    turns: &Turns,
    path: &Path,
    text: Vec<u8>,
    wanted: Range<usize>,
    texts: &Texts,
) -> Result<Vec<Option<u64>>> {
    let text = Rc::new(text);
    let lines = lines_of(&text);
    let mut trace = Trace {
        now: &text,
        lines: &lines,
        text: text.clone(),
        followed: wanted.clone().map(|line| (line, line)).collect(),
        astray: HashMap::new(),
        authors: vec![None; lines.len()],
        deadline: texts.deadline,
    };
    let index = turns.whole_index()?;
    let mut next = Some((path.to_owned(), (Tick::MAX, EntryId::default())));
    let mut visited = Vec::new();
    while let Some((path, until)) = next.take().filter(|_| !trace.is_done()) {
        let mut entries = turns.made_at(&path, &index)?;
        entries.retain(|entry| entry.order() < until);
        texts.fetch(entries.iter().map(|entry| &entry.step), &[]);
        let mut is_made_here = false;
        for entry in entries.iter().rev() {
            if trace.is_done() {
                break;
            }
            let log = turns.log(entry.id.turn)?;
            let source = entry.step.source().and_then(|source| {
                log.made().find(|other| other.call == entry.call && other.step.path == source)
            });
            let is_author = entry.blame.is_agent() && !entry.step.moved_in;
            let earlier = source.unwrap_or(entry);
            let before = text_of(&earlier.step.path, &earlier.step.before, texts);
            if let (Some(before), Some(after)) = (before, text_of(&path, &entry.step.after, texts)) {
                let author = is_author.then_some(entry.id.turn);
                trace.step_back(before, after, author, log.undoer_of(entry).is_none());
            } else {
                trace.lose_all();
            }
            if let Some(source) = source {
                next = Some((source.step.path.clone(), (entry.since, EntryId::default())));
                break;
            }
            is_made_here = is_author && entry.step.makes_file();
        }
        visited.push(path);
        if next.is_none() && !is_made_here && !trace.is_done() {
            let until = entries.first().map_or(until, Entry::order);
            next = former_name(turns, &index, &visited, &trace.text, texts)?.map(|path| (path, until));
        }
    }
    Ok(trace.authors[wanted].to_vec())
}

/// What is no file is an empty text. `None` if the text is not to be had.
fn text_of(path: &Path, version: &Version, texts: &Texts) -> Option<Text> {
    if version.is_file() { texts.bytes(path, version) } else { Some(Text::default()) }
}

/// The path on record that someone else has renamed to the one with this text.
fn former_name(
    turns: &Turns,
    index: &PathIndex,
    visited: &[PathBuf],
    text: &Text,
    texts: &Texts,
) -> Result<Option<PathBuf>> {
    let mut best: Option<(u64, &Path)> = None;
    let is_gone = |path: &&Path| !visited.iter().any(|seen| seen == path) && path.symlink_metadata().is_err();
    for path in index.paths().filter(is_gone).filter(|_| !text.is_empty()) {
        let Some(last) = turns.made_at(path, index)?.pop() else { continue };
        let Some(old) = texts.bytes(path, &last.step.after) else { continue };
        if old == *text || renames::are_alike(&old, text, texts.deadline) {
            let candidate = (lines::changed(&old, text, texts.deadline).total(), path);
            best = Some(best.map_or(candidate, |best| best.min(candidate)));
        }
    }
    Ok(best.map(|(_, path)| path.to_owned()))
}

struct Trace<'a> {
    /// The file as it is now, and its lines.
    now: &'a Text,
    lines: &'a [&'a [u8]],
    /// The file at the point that has been reached.
    text: Text,
    /// The lines that are still followed: where each is in `text`, and where it is now. Sorted.
    followed: Vec<(usize, usize)>,
    /// The lines that came in between two steps, by their text.
    astray: HashMap<&'a [u8], Vec<usize>>,
    authors: Vec<Option<u64>>,
    deadline: Instant,
}

impl Trace<'_> {
    fn is_done(&self) -> bool {
        self.followed.is_empty() && self.astray.is_empty()
    }

    fn lose_all(&mut self) {
        for (_, line) in std::mem::take(&mut self.followed) {
            self.astray.entry(without_ending(self.lines[line])).or_default().push(line);
        }
    }

    /// Goes back over one step. Its lines are `author`'s, and it `stands` unless it has been undone.
    fn step_back(&mut self, before: Text, after: Text, author: Option<u64>, stands: bool) {
        if self.text != after {
            // A checkout may change every line's ending, which makes none of them someone else's.
            let later = self.text.clone();
            let between = Alignment::of(&after, &later, self.deadline);
            self.cross(&between, None);
        }
        let step = Alignment::of(&before, &after, self.deadline);
        if let Some(turn) = author.filter(|_| stands && !self.astray.is_empty()) {
            self.claim_astray(&step, &after, turn);
        }
        self.cross(&step, author);
        self.text = before;
    }

    /// Follows the lines to the older text. Those that are not in it are `author`'s, or else astray.
    fn cross(&mut self, alignment: &Alignment, author: Option<u64>) {
        let mut followed = Vec::with_capacity(self.followed.len());
        for (at, line) in std::mem::take(&mut self.followed) {
            match alignment.older(at) {
                Some(older) => followed.push((older, line)),
                None if author.is_some() => self.authors[line] = author,
                None => self.astray.entry(without_ending(self.lines[line])).or_default().push(line),
            }
        }
        self.followed = followed;
    }

    /// A blank line or a bracket is claimed only in an unbroken run with a line that has words.
    fn claim_astray(&mut self, step: &Alignment, after: &Text, turn: u64) {
        if !step.added.iter().any(|line| has_words(line) && self.astray.contains_key(line)) {
            return;
        }
        let since = Alignment::of(after, self.now, self.deadline);
        let mut found: Vec<usize> = self.astray.values().flatten().copied().collect();
        found.retain(|line| since.older(*line).is_some_and(|at| step.older(at).is_none()));
        found.sort_unstable();
        for run in found.chunk_by(|line, next| line + 1 == *next) {
            if run.iter().any(|line| has_words(self.lines[*line])) {
                run.iter().for_each(|line| self.authors[*line] = Some(turn));
            }
        }
        self.astray.retain(|_, lines| {
            lines.retain(|line| self.authors[*line].is_none());
            !lines.is_empty()
        });
    }
}

fn without_ending(line: &[u8]) -> &[u8] {
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    line.strip_suffix(b"\r").unwrap_or(line)
}

/// Which lines of a newer text are which of an older one.
struct Alignment<'a> {
    /// The runs that both have: where each starts in the newer text, where in the older, and its length.
    runs: Vec<(usize, usize, usize)>,
    added: Vec<&'a [u8]>,
}

impl<'a> Alignment<'a> {
    /// Most steps change a few lines, so only what lies between the common ends is split and compared.
    fn of(old: &[u8], new: &'a [u8], deadline: Instant) -> Alignment<'a> {
        let (start, old_middle, new_middle) = lines::without_common_ends(old, new);
        let first = lines::count(&old[..start]) as usize;
        let old_lines: Vec<&[u8]> = lines_of(old_middle).into_iter().map(without_ending).collect();
        let new_lines: Vec<&[u8]> = lines_of(new_middle).into_iter().map(without_ending).collect();
        let mut alignment = Alignment { runs: vec![(0, 0, first)], added: Vec::new() };
        for operation in operations(&old_lines, &new_lines, deadline) {
            match operation {
                DiffOp::Equal { old_index, new_index, len } => {
                    alignment.runs.push((first + new_index, first + old_index, len));
                }
                other => alignment.added.extend(&new_lines[other.new_range()]),
            }
        }
        alignment.runs.push((first + new_lines.len(), first + old_lines.len(), usize::MAX));
        alignment
    }

    fn older(&self, line: usize) -> Option<usize> {
        let (new, old, length) = self.runs[self.runs.partition_point(|(start, ..)| *start <= line) - 1];
        (line - new < length).then(|| old + (line - new))
    }
}

//! A trace follows a file's lines from one of its texts to the one before.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;
use std::time::Instant;

use similar::DiffOp;

use crate::journal::hunks::{lines_of, operations};
use crate::journal::moved_text::has_words;
use crate::text::lines;

pub type Text = Rc<Vec<u8>>;

pub struct Trace<'a> {
    /// This is the file as it is now, with its lines.
    pub now: &'a Text,
    lines: &'a [&'a [u8]],
    /// This is the file at the point that has been reached.
    pub text: Text,
    /// These lines are still followed. Each has its place in `text` and its place now, and they are sorted.
    followed: Vec<(usize, usize)>,
    /// These lines came in between two steps. They are found by their text.
    astray: HashMap<&'a [u8], Vec<usize>>,
    pub authors: Vec<Option<u64>>,
    pub deadline: Instant,
}

impl<'a> Trace<'a> {
    pub fn new(now: &'a Text, lines: &'a [&'a [u8]], wanted: Range<usize>, deadline: Instant) -> Trace<'a> {
        let followed = wanted.map(|line| (line, line)).collect();
        Trace {
            now,
            lines,
            text: now.clone(),
            followed,
            astray: HashMap::new(),
            authors: vec![None; lines.len()],
            deadline,
        }
    }

    pub fn is_done(&self) -> bool {
        self.followed.is_empty() && self.astray.is_empty()
    }

    pub fn lose_all(&mut self) {
        for (_, line) in std::mem::take(&mut self.followed) {
            self.astray.entry(without_ending(self.lines[line])).or_default().push(line);
        }
    }

    /// Goes back over one step. The lines that it added are `author`'s. If it still `stands`, so are those
    /// that went away and came back.
    pub fn step_back(&mut self, before: Text, after: Text, author: Option<u64>, stands: bool) {
        if self.text != after {
            // A checkout may change every line's ending, which makes none of them someone else's.
            let later = self.text.clone();
            let between = Alignment::of(&after, &later, self.deadline);
            self.cross(&between, |_| None);
        }
        let step = Alignment::of(&before, &after, self.deadline);
        if let Some(turn) = author.filter(|_| stands && self.may_claim(&step)) {
            self.claim_astray(&step, &after, turn);
        }
        // Blank lines look alike, so one may seem to have outlived its undo.
        self.cross(&step, |line| author.filter(|_| stands || has_words(line)));
        self.text = before;
    }

    /// Follows the lines to the older text. Those that are not in it get their author, or else are astray.
    fn cross(&mut self, alignment: &Alignment, author_of: impl Fn(&[u8]) -> Option<u64>) {
        let mut followed = Vec::with_capacity(self.followed.len());
        for (at, line) in std::mem::take(&mut self.followed) {
            match alignment.older(at) {
                Some(older) => followed.push((older, line)),
                None if let Some(turn) = author_of(self.lines[line]) => self.authors[line] = Some(turn),
                None => self.astray.entry(without_ending(self.lines[line])).or_default().push(line),
            }
        }
        self.followed = followed;
    }

    pub fn may_claim(&self, step: &Alignment) -> bool {
        !self.astray.is_empty()
            && step.added.iter().any(|line| has_words(line) && self.astray.contains_key(line))
    }

    /// A blank line or a bracket is claimed only in an unbroken run with a line that has words.
    pub fn claim_astray(&mut self, step: &Alignment, after: &Text, turn: u64) {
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

/// An alignment says which lines of a newer text are which of an older one.
pub struct Alignment<'a> {
    /// Both texts have these runs. Each has its start in the newer text, its start in the older, and its
    /// length.
    runs: Vec<(usize, usize, usize)>,
    added: Vec<&'a [u8]>,
}

impl<'a> Alignment<'a> {
    /// Most steps change a few lines, so only what lies between the common ends is split and compared.
    pub fn of(old: &[u8], new: &'a [u8], deadline: Instant) -> Alignment<'a> {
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

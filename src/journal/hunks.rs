//! This module sets the lines of two texts side by side, and takes single hunks out of a change.

use std::ops::Range;
use std::time::Instant;

use similar::{DiffOp, DiffTag, capture_diff_slices_deadline, group_diff_ops};

use super::texts::Texts;
use crate::model::{Step, Version};
use crate::text::lines;

/// This many lines around a change belong to its hunk.
const CONTEXT: usize = 3;

/// Only `\n` ends a line for git, while the differ's own text diff also breaks at a lone `\r`.
pub fn lines_of(text: &[u8]) -> Vec<&[u8]> {
    let mut lines = Vec::with_capacity(text.len() / 24);
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', text) {
        lines.push(&text[start..=end]);
        start = end + 1;
    }
    lines.extend((start < text.len()).then(|| &text[start..]));
    lines
}

pub fn operations(old: &[&[u8]], new: &[&[u8]], deadline: Instant) -> Vec<DiffOp> {
    capture_diff_slices_deadline(lines::algorithm_for(old.len() + new.len()), old, new, Some(deadline))
}

/// Returns the hunks as a patch shows them, each with its context.
pub fn grouped(old: &[&[u8]], new: &[&[u8]], deadline: Instant) -> Vec<Vec<DiffOp>> {
    group_diff_ops(operations(old, new, deadline), CONTEXT)
}

/// This is what came of picking hunks by their lines.
pub enum Picked {
    /// They are all of the change.
    Everything,
    /// This step makes only these hunks, and ends where the whole change did.
    Part(Step),
    /// This line lies in no hunk. The hunks are now at these lines.
    Missed { line: usize, hunks: Vec<Range<usize>> },
}

/// Returns the hunks of a step at these lines, counted from 1, of the file as it is `now`.
pub fn pick(step: &Step, now: &Version, wanted: &[usize], texts: &Texts) -> Picked {
    let text = |version| texts.bytes(&step.path, version).filter(|bytes| !lines::is_binary(bytes));
    let (Some(before), Some(after), Some(current)) = (text(&step.before), text(&step.after), text(now))
    else {
        return Picked::Everything;
    };
    let [before, after, current] = [&before, &after, &current].map(|text| lines_of(text));
    let hunks = grouped(&before, &after, texts.deadline);
    let since = operations(&after, &current, texts.deadline);
    let places: Vec<Range<usize>> = hunks.iter().map(|hunk| place_now(hunk, &since)).collect();

    let mut is_picked = vec![false; hunks.len()];
    for line in wanted {
        match places.iter().position(|place| place.contains(line)) {
            Some(index) => is_picked[index] = true,
            None => return Picked::Missed { line: *line, hunks: places },
        }
    }
    let Version::File { mode, .. } = step.after else { return Picked::Everything };
    let mut without: Vec<&[u8]> = Vec::new();
    let mut copied = 0;
    for (hunk, _) in hunks.iter().zip(is_picked).filter(|(_, is_picked)| *is_picked) {
        for operation in hunk.iter().filter(|operation| operation.tag() != DiffTag::Equal) {
            let new = operation.new_range();
            without.extend(&after[copied..new.start.max(copied)]);
            without.extend(&before[operation.old_range()]);
            copied = new.end.max(copied);
        }
    }
    without.extend(&after[copied..]);
    match texts.make(without.concat(), mode) {
        earlier if earlier == step.before && step.moved_from.is_none() => Picked::Everything,
        earlier => Picked::Part(Step { before: earlier, moved_from: None, ..step.clone() }),
    }
}

/// Returns where a hunk stands after the edits made `since`, counted from 1. It is at least one line long.
fn place_now(hunk: &[DiffOp], since: &[DiffOp]) -> Range<usize> {
    let moved = |line: usize, is_end: bool| {
        let holder = since.iter().find(|operation| operation.old_range().contains(&line));
        match holder.map(DiffOp::as_tag_tuple) {
            Some((DiffTag::Equal, old, new)) => new.start + (line - old.start) + usize::from(is_end),
            Some((_, _, new)) if is_end => new.end,
            Some((_, _, new)) => new.start,
            None => 0,
        }
    };
    let first = hunk.iter().map(|operation| operation.new_range().start).min().unwrap_or(0);
    let end = hunk.iter().map(|operation| operation.new_range().end).max().unwrap_or(0);
    let start = moved(first, false);
    start + 1..moved(end.saturating_sub(1), true).max(start + 1) + 1
}

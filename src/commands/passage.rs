//! This module takes the lines of a comment from a text, and finds them again after the text has changed.

use crate::ledger::Passage;
use crate::model::Digest;
use crate::text::{decode, start_of};

const MOST_QUOTED: usize = 30;
const WIDEST_QUOTED: usize = 240;
const SURROUNDING: usize = 3;

/// This is where a passage stands now, counted from 1.
pub struct Found {
    pub first: usize,
    pub last: usize,
    /// If this is false, these lines are only the place where the passage was.
    pub is_intact: bool,
}

fn lines_of(text: &[u8]) -> Vec<String> {
    decode(text).lines().map(|line| start_of(line, WIDEST_QUOTED)).collect()
}

/// The error is the number of lines that the text has.
pub fn take(text: &[u8], first: usize, last: usize) -> Result<Passage, usize> {
    let lines = lines_of(text);
    if first == 0 || last < first || last > lines.len() {
        return Err(lines.len());
    }
    let start = first - 1;
    Ok(Passage {
        version: Digest::of(text),
        first,
        last,
        quote: lines[start..last.min(start + MOST_QUOTED)].to_vec(),
        above: lines[start.saturating_sub(SURROUNDING)..start].to_vec(),
        below: lines[last..lines.len().min(last + SURROUNDING)].to_vec(),
        is_removed: false,
    })
}

pub fn find(passage: &Passage, text: &[u8]) -> Found {
    let Passage { first, last, .. } = *passage;
    if passage.quote.is_empty() || Digest::of(text) == passage.version {
        return Found { first, last, is_intact: true };
    }
    let lines = lines_of(text);
    let length = last - first + 1;
    let agrees = |pair: &(&String, &String)| pair.0.trim() == pair.1.trim();
    let above =
        |start: usize| lines[..start].iter().rev().zip(passage.above.iter().rev()).take_while(agrees).count();
    let below = |end: usize| lines.iter().skip(end).zip(&passage.below).take_while(agrees).count();
    let nearness = |start: usize| usize::MAX - start.abs_diff(first - 1);

    let is_there = |start: &usize| {
        lines[*start..].iter().zip(&passage.quote).take_while(agrees).count() == passage.quote.len()
    };
    // Lines that were taken out may well have a twin elsewhere, which is not what was meant.
    let is_meant = |start: &usize| !passage.is_removed || above(*start) + below(start + length) > 0;
    let places = (0..lines.len()).filter(is_there).filter(is_meant);
    if let Some(start) = places.max_by_key(|start| (above(*start) + below(start + length), nearness(*start)))
    {
        return Found { first: start + 1, last: lines.len().min(start + length), is_intact: true };
    }
    let fit = |start: usize| above(start) + below(start).max(below(start + length));
    let start = (0..=lines.len()).max_by_key(|start| (fit(*start), nearness(*start))).unwrap_or(0);
    let line = (start + 1).min(lines.len().max(1));
    Found { first: line, last: line, is_intact: false }
}

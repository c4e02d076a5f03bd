//! Replacing an anchor text, short of a harness's fuzziest guesses.

use crate::model::LARGEST_FILE;
use crate::model::{Matching, Replacement};

/// The edited text. `None` if the anchor is missing, or there several times when it should be once.
pub fn apply(text: &str, replacement: &Replacement, matching: Matching) -> Option<String> {
    if replacement.old.is_empty() {
        return text.trim().is_empty().then(|| replacement.new.clone());
    }
    match matching {
        Matching::Quotes => keeping_line_endings(text, replacement),
        Matching::Indentation => with_one_line_ending(text, replacement),
    }
}

pub fn with_crlf(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\n', "\r\n")
}

/// Whether this many matches are acceptable, and make a text of a size worth working out.
fn fits(matches: usize, replacement: &Replacement) -> bool {
    (matches == 1 || matches > 1 && replacement.everywhere)
        && matches.saturating_mul(replacement.new.len()) as u64 <= 2 * LARGEST_FILE
}

/// A text with CRLF read as LF, and perhaps curly quotes as straight ones.
struct Folded {
    text: String,
    /// From this offset in `text` on, the original is this many bytes further along.
    shifts: Vec<(usize, usize)>,
}

impl Folded {
    fn new(original: &str, quotes: bool) -> Self {
        let mut folded = Folded { text: String::with_capacity(original.len()), shifts: Vec::new() };
        let mut copied = 0;
        for (at, found) in original.match_indices(['\r', '‘', '’', '“', '”']) {
            let (plain, length) = match found {
                "\r" if original[at..].starts_with("\r\n") => ('\n', 2),
                "‘" | "’" if quotes => ('\'', found.len()),
                "“" | "”" if quotes => ('"', found.len()),
                _ => continue,
            };
            folded.text.push_str(&original[copied..at]);
            folded.text.push(plain);
            copied = at + length;
            folded.shifts.push((folded.text.len(), copied - folded.text.len()));
        }
        folded.text.push_str(&original[copied..]);
        folded
    }

    fn original_offset(&self, offset: usize) -> usize {
        offset
            + self.shifts[..self.shifts.partition_point(|(from, _)| *from <= offset)]
                .last()
                .map_or(0, |(_, shift)| *shift)
    }
}

fn keeping_line_endings(text: &str, replacement: &Replacement) -> Option<String> {
    let exact = Folded::new(text, false);
    let is_crlf = exact.shifts.len() * 2 > text.bytes().filter(|byte| *byte == b'\n').count();
    let by_quotes = !exact.text.contains(&replacement.old);
    let (folded, mut old) = match by_quotes {
        true => (Folded::new(text, true), replacement.old.replace(['‘', '’'], "'").replace(['“', '”'], "\"")),
        false => (exact, replacement.old.clone()),
    };
    if !fits(folded.text.matches(&old).count(), replacement) {
        return None;
    }
    // Deleting a text takes the newline after it too.
    if replacement.new.is_empty() && !old.ends_with('\n') && folded.text.contains(&format!("{old}\n")) {
        old.push('\n');
    }
    let (mut edited, mut copied) = (String::with_capacity(text.len() + replacement.new.len()), 0);
    for (at, _) in folded.text.match_indices(&old) {
        let (start, end) = (folded.original_offset(at), folded.original_offset(at + old.len()));
        let new = if by_quotes {
            curled_like(&replacement.new, &text[start..end])
        } else {
            replacement.new.clone()
        };
        edited += &text[copied..start];
        edited += &if is_crlf { with_crlf(&new) } else { new };
        copied = end;
    }
    Some(edited + &text[copied..])
}

/// Gives the new text the kinds of curly quote that the matched text has.
fn curled_like(new: &str, matched: &str) -> String {
    let (singles, doubles) = (matched.contains(['‘', '’']), matched.contains(['“', '”']));
    let curl = |(previous, character): (char, char)| match (
        character,
        previous.is_whitespace() || "([{—–".contains(previous),
    ) {
        ('"', true) if doubles => '“',
        ('"', false) if doubles => '”',
        ('\'', true) if singles => '‘',
        ('\'', false) if singles => '’',
        _ => character,
    };
    " ".chars().chain(new.chars()).zip(new.chars()).map(curl).collect()
}

/// One CRLF makes the whole result CRLF, and the final newline stays as it was.
fn with_one_line_ending(original: &str, replacement: &Replacement) -> Option<String> {
    let [text, old, new] =
        [original, &replacement.old, &replacement.new].map(|text| text.replace("\r\n", "\n"));
    let mut edited = match text.matches(&old).count() {
        0 => line_by_line(&text, &old, &new, replacement)?,
        matches => fits(matches, replacement).then(|| text.replace(&old, &new))?,
    };
    match (text.ends_with('\n'), edited.ends_with('\n')) {
        (true, false) => edited.push('\n'),
        (false, true) => _ = edited.pop(),
        _ => {}
    }
    Some(if text.len() < original.len() { with_crlf(&edited) } else { edited })
}

/// Compares trimmed lines, and indents the new text like the first line that matched.
fn line_by_line(text: &str, old: &str, new: &str, replacement: &Replacement) -> Option<String> {
    let indent_of = |line: &'_ str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let wanted: Vec<&str> = old.split('\n').map(str::trim).collect();
    let own_indent = &new[..indent_of(new)];
    let (mut edited, mut matches, mut rest) = (String::new(), 0, lines.as_slice());
    while let [first, others @ ..] = rest {
        let split = rest
            .split_at_checked(wanted.len())
            .filter(|(window, _)| window.iter().map(|line| line.trim()).eq(wanted.iter().copied()));
        let Some((window, after)) = split else {
            edited += first;
            rest = others;
            continue;
        };
        let indented = |line: &str| match line.trim_start() {
            "" => String::new(),
            trimmed => {
                format!("{}{}", &first[..indent_of(first)], line.strip_prefix(own_indent).unwrap_or(trimmed))
            }
        };
        let block = new.split('\n').map(indented).collect::<Vec<_>>().join("\n");
        let needs_newline = !new.is_empty()
            && !block.ends_with('\n')
            && window.last().is_some_and(|last| last.ends_with('\n'));
        edited += &block;
        edited.extend(needs_newline.then_some('\n'));
        (matches, rest) = (matches + 1, after);
        if !fits(matches, replacement) {
            return None;
        }
    }
    (matches > 0).then_some(edited)
}

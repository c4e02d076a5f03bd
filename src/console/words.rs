//! The words that differ between the lines that a change removes and those that it puts in their place.

use std::time::Instant;

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

/// Stretches of one line, in UTF-16 units as a browser counts them.
pub type Marks = Vec<[usize; 2]>;

/// How far down a line's counterpart is looked for.
const REACH: usize = 40;
/// Two lines are one line changed if they share this much of their words.
const ALIKE: f64 = 0.4;

struct Word<'a> {
    text: &'a str,
    place: [usize; 2],
}

pub fn without_end(line: &str) -> &str {
    line.strip_suffix("\r\n").or(line.strip_suffix('\n')).unwrap_or(line)
}

/// A line that has no counterpart is new as a whole, and reads better without marks.
pub fn changed(old: &[String], new: &[String], deadline: Instant) -> [Vec<Marks>; 2] {
    let mut marks = [vec![Marks::new(); old.len()], vec![Marks::new(); new.len()]];
    let new_words: Vec<Vec<Word>> = new.iter().map(|line| words_of(line)).collect();
    let mut next = 0;
    for (index, line) in old.iter().enumerate().take_while(|_| Instant::now() < deadline) {
        let words = words_of(line);
        // Of equally good lines, the last one that is looked at wins.
        let candidates =
            (next..new.len().min(next + REACH)).rev().map(|at| (at, likeness(&words, &new_words[at])));
        let best = candidates.filter(|(_, likeness)| *likeness >= ALIKE).max_by(|a, b| a.1.total_cmp(&b.1));
        if let Some((at, _)) = best {
            [marks[0][index], marks[1][at]] = in_line(&words, &new_words[at], deadline);
            next = at + 1;
        }
    }
    marks
}

/// By their characters, white space aside.
fn likeness(old: &[Word], new: &[Word]) -> f64 {
    let mut unmatched: Vec<&str> =
        new.iter().map(|word| word.text.trim()).filter(|text| !text.is_empty()).collect();
    let total: usize = old.iter().chain(new).map(|word| word.text.trim().len()).sum();
    let mut shared = 0;
    for word in old {
        if let Some(at) = unmatched.iter().position(|other| *other == word.text) {
            shared += 2 * unmatched.swap_remove(at).len();
        }
    }
    if total == 0 { 1.0 } else { shared as f64 / total as f64 }
}

fn in_line(old: &[Word], new: &[Word], deadline: Instant) -> [Marks; 2] {
    let [from, to] = [old, new].map(|words| words.iter().map(|word| word.text).collect::<Vec<_>>());
    let mut marks = [Marks::new(), Marks::new()];
    for operation in capture_diff_slices_deadline(Algorithm::Myers, &from, &to, Some(deadline)) {
        if operation.tag() != DiffTag::Equal {
            mark(&mut marks[0], &old[operation.old_range()]);
            mark(&mut marks[1], &new[operation.new_range()]);
        }
    }
    marks
}

/// One character between two marks is not worth a gap.
fn mark(marks: &mut Marks, words: &[Word]) {
    let (Some(first), Some(last)) = (words.first(), words.last()) else { return };
    match marks.last_mut() {
        Some(earlier) if earlier[1] + 1 >= first.place[0] => earlier[1] = last.place[1],
        _ => marks.push([first.place[0], last.place[1]]),
    }
}

/// A run of letters is one word. Any other character is one by itself, so that each space counts.
fn words_of(line: &str) -> Vec<Word<'_>> {
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut words = Vec::new();
    let mut rest = without_end(line);
    let mut start = 0;
    while let Some(first) = rest.chars().next() {
        let length = rest.find(|letter| !is_letter(letter)).unwrap_or(rest.len()).max(first.len_utf8());
        let text = &rest[..length];
        let end = start + text.encode_utf16().count();
        words.push(Word { text, place: [start, end] });
        rest = &rest[length..];
        start = end;
    }
    words
}

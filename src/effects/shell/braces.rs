//! Brace expansion: `{a,b}` and `{1..3}`.

use std::ops::Range;

use super::word::Piece;

const MOST_WORDS: usize = 10_000;
/// Bounds the copying for a word that is long as well as prolific.
const MOST_PIECES: usize = 1_000_000;
pub const TOO_MANY: &str = "a brace expansion is over the limit of 10,000 words";

/// `None` past the limit.
pub fn expand(word: Vec<Piece>) -> Option<Vec<Vec<Piece>>> {
    let (mut done, mut pending, mut copied) = (Vec::new(), vec![word], 0);
    while let Some(word) = pending.pop() {
        let Some((group, choices)) = first_group(&word) else {
            done.push(word);
            continue;
        };
        copied += choices.len() * (word.len() - group.len() + 1);
        if done.len() + pending.len() + choices.len() > MOST_WORDS || copied > MOST_PIECES {
            return None;
        }
        pending.extend(
            choices.iter().rev().map(|choice| [&word[..group.start], choice, &word[group.end..]].concat()),
        );
    }
    Some(done)
}

/// The leftmost braces that expand, and what they stand for.
fn first_group<'a>(word: &[Piece<'a>]) -> Option<(Range<usize>, Vec<Vec<Piece<'a>>>)> {
    // For each brace that is open, where it and its commas are.
    let mut open: Vec<Vec<usize>> = Vec::new();
    let mut leftmost: Option<Vec<usize>> = None;
    for (at, piece) in word.iter().enumerate() {
        match piece {
            Piece::Brace('{') => open.push(vec![at]),
            Piece::Brace(',') => {
                if let Some(marks) = open.last_mut() {
                    marks.push(at);
                }
            }
            Piece::Brace(_) => {
                let Some(mut marks) = open.pop() else { continue };
                let expands = marks.len() > 1
                    || matches!(&word[marks[0] + 1..at], [Piece::Bare(text)] if bounds(text).is_some());
                marks.push(at);
                if expands && leftmost.as_ref().is_none_or(|found| marks[0] < found[0]) {
                    leftmost = Some(marks);
                }
            }
            _ => {}
        }
    }
    let marks = leftmost?;
    let choices = match (&marks[..], &word[marks[0] + 1]) {
        ([_, _], Piece::Bare(text)) => {
            sequence(text)?.map(|text| vec![Piece::Bare(text.into())]).take(MOST_WORDS + 1).collect()
        }
        _ => marks.windows(2).map(|pair| word[pair[0] + 1..pair[1]].to_vec()).collect(),
    };
    Some((marks[0]..marks[marks.len() - 1] + 1, choices))
}

/// The first, the last, the step, and whether they are letters.
fn bounds(text: &str) -> Option<(i128, i128, u64, bool)> {
    let parts: Vec<&str> = text.splitn(3, "..").collect();
    let step = parts.get(2).map_or(Some(1), |step| step.parse::<i64>().ok())?.unsigned_abs().max(1);
    let letter = |text: &str| {
        matches!(text.as_bytes(), [letter] if letter.is_ascii_alphabetic())
            .then(|| i128::from(text.as_bytes()[0]))
    };
    let number = |text: &str| text.parse::<i64>().ok().map(i128::from);
    let (first, last) = (*parts.first()?, *parts.get(1)?);
    let numbers = number(first).zip(number(last)).map(|(first, last)| (first, last, step, false));
    numbers.or_else(|| Some((letter(first)?, letter(last)?, step, true)))
}

fn sequence(text: &str) -> Option<impl Iterator<Item = String>> {
    let (first, last, step, letters) = bounds(text)?;
    let ends = || text.split("..").take(2);
    let padded = ends().any(|end| end.len() > 1 && end.trim_start_matches('-').starts_with('0'));
    let width = if padded { ends().map(str::len).max().unwrap_or(0).min(255) } else { 0 };
    let values = (0..=(last - first).abs() / i128::from(step))
        .map(move |index| first + index * i128::from(step) * (last - first).signum());
    Some(values.map(
        move |value| if letters { char::from(value as u8).to_string() } else { format!("{value:0width$}") },
    ))
}

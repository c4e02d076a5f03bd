//! The words that pick from the timeline: which turns, and which paths in them.

use crate::text::clip;

#[derive(Debug, Default, Clone, PartialEq)]
pub struct Selector {
    pub turns: Which,
    /// As they were typed. For `undo`, one may end in `:LINE`.
    pub paths: Vec<String>,
}

#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub enum Which {
    /// The word `turn` is missing, so a first path such as `4` may yet turn out to be a number.
    #[default]
    Unnamed,
    Latest,
    Session,
    Numbered(Span),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Span {
    Turn(u64),
    /// A turn, and one of its calls, counted from 1.
    Call(u64, usize),
    /// The first turn, and the last unless it is open.
    Range(u64, Option<u64>),
}

impl Span {
    /// `None` if the word is not made of digits and dots alone. An error if it is, and still names no turn.
    pub fn parse(word: &str) -> Option<Result<Span, String>> {
        let is_digit = |letter: char| letter.is_ascii_digit();
        if !word.contains(is_digit) || !word.chars().all(|letter| is_digit(letter) || letter == '.') {
            return None;
        }
        let number = |digits: &str| digits.parse::<u64>().ok().filter(|number| *number > 0);
        let span = match (word.split_once(".."), word.split_once('.')) {
            (Some((first, "")), _) => number(first).map(|first| Span::Range(first, None)),
            (Some((first, last)), _) => {
                let ends = number(first).zip(number(last)).filter(|(first, last)| first <= last);
                ends.map(|(first, last)| Span::Range(first, Some(last)))
            }
            (None, Some((turn, call))) => {
                number(turn).zip(number(call)).map(|(turn, call)| Span::Call(turn, call as usize))
            }
            (None, None) => number(word).map(Span::Turn),
        };
        Some(span.ok_or_else(|| {
            format!(
                "`{}` names no turn. Use a turn such as 7, a call such as 7.2, or a range such as 4..7 or 5.., from 1 up.",
                clip(word, 40)
            )
        }))
    }
}

impl Selector {
    /// `[turn [TURNS]] [PATH…]`.
    pub fn parse(words: &[String]) -> Result<Selector, String> {
        if !words.first().is_some_and(|word| word.eq_ignore_ascii_case("turn")) {
            return Ok(Selector { turns: Which::Unnamed, paths: paths(words)? });
        }
        Ok(match words.get(1).and_then(|word| Span::parse(pasted(word))).transpose()? {
            Some(span) => Selector { turns: Which::Numbered(span), paths: paths(&words[2..])? },
            None => Selector { turns: Which::Latest, paths: paths(&words[1..])? },
        })
    }

    /// The span that its first path would be, were it no path.
    pub fn short_span(&self) -> Option<Result<Span, String>> {
        self.paths.first().filter(|_| self.turns == Which::Unnamed).and_then(|word| Span::parse(word))
    }

    /// Whether it names one turn or call, which is the same whichever session is meant.
    pub fn is_one_number(&self) -> bool {
        let span = match self.turns {
            Which::Numbered(span) => Some(span),
            _ => self.short_span().and_then(Result::ok),
        };
        matches!(span, Some(Span::Turn(_) | Span::Call(..)))
    }
}

/// Messages show paths and globs in backticks and with commas between, and people paste them back.
pub fn pasted(word: &str) -> &str {
    word.trim().trim_end_matches(',').trim_matches('`')
}

/// An empty word, as from a variable that is not set, would otherwise stand for the whole folder.
pub fn paths(words: &[String]) -> Result<Vec<String>, String> {
    let paths: Vec<String> = words.iter().map(|word| pasted(word).to_owned()).collect();
    if paths.iter().any(String::is_empty) {
        return Err("A path is empty. Name a file or a folder, or `.` for all.".to_owned());
    }
    Ok(paths)
}

/// Splits `PATH:LINE` or `PATH:FIRST-LAST`.
pub fn with_lines(word: &str) -> Option<(&str, usize, usize)> {
    let (path, lines) = word.rsplit_once(':').filter(|(path, _)| !path.is_empty())?;
    let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
    Some((path, first.parse().ok()?, last.parse().ok()?))
}

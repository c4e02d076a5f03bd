//! POSIX regular expressions, basic and extended, in the regex crate's syntax.

use regex::{Regex, RegexBuilder};

use crate::effects::shell::programs::LONGEST_PROGRAM;

pub struct PosixRegex {
    pub text: String,
    pub delimiter: char,
    pub case_blind: bool,
}

/// The length of a bracket expression, from after its `[` to after its `]`.
pub fn class_length(text: &str) -> Option<usize> {
    let mut at = usize::from(text.starts_with('^'));
    at += usize::from(text[at..].starts_with(']'));
    loop {
        at += text[at..].find(['[', ']'])?;
        match &text[at..] {
            rest if rest.starts_with(']') => return Some(at + 1),
            rest if rest.starts_with("[:") => at += rest.find(":]")? + 2,
            _ => at += 1,
        }
    }
}

/// The expression, and whether it matches exactly as sed's would. `None` if it cannot be translated.
///
/// Of several alternatives POSIX takes the longest and the crate the first. That can differ.
pub fn compile(expression: &PosixRegex, extended: bool) -> Option<(Regex, bool)> {
    let (mut pattern, mut rest, mut has_alternatives) = (String::new(), expression.text.as_str(), false);
    if rest.len() > LONGEST_PROGRAM {
        return None;
    }
    // Whether a repetition here has nothing to repeat, and so is a plain character.
    let mut at_start = true;
    while let Some(letter) = rest.chars().next() {
        rest = &rest[letter.len_utf8()..];
        let escaped = if letter == '\\' { rest.chars().next() } else { None };
        rest = &rest[escaped.map_or(0, char::len_utf8)..];
        let sign = escaped.unwrap_or(letter);
        let is_operator = "(){}|+?".contains(sign)
            && escaped.is_some() != extended
            && escaped != Some(expression.delimiter);
        let ends_here = rest.is_empty() || rest.starts_with("\\)") || rest.starts_with("\\|");
        match (escaped, sign) {
            _ if is_operator => {
                // `a*?` is lazy to the crate, and `(?` starts a flag.
                if sign == '?' && pattern.ends_with(['*', '+', '?', '}', '(']) {
                    return None;
                }
                has_alternatives |= sign == '|';
                pattern.push(sign);
            }
            (None, '[') => {
                let (class, after) = rest.split_at(class_length(rest)?);
                pattern += &translate_class(&class[..class.len() - 1]);
                rest = after;
            }
            (None, '.') => pattern.push('.'),
            (None, '*') if !at_start => pattern.push('*'),
            (None, '^') if extended || at_start => pattern.push('^'),
            (None, '$') if extended || ends_here => pattern.push('$'),
            (Some(_), 'n' | 't' | 'r' | 'w' | 'W' | 's' | 'S' | 'b' | 'B' | '<' | '>')
                if sign != expression.delimiter =>
            {
                pattern.extend(['\\', sign])
            }
            (Some(_), _) if sign.is_alphanumeric() || "`'".contains(sign) => return None,
            _ => pattern += &regex::escape(&sign.to_string()),
        }
        at_start = is_operator && "(|".contains(sign) || at_start && escaped.is_none() && sign == '^';
    }
    if pattern.is_empty() {
        return None;
    }
    let regex = RegexBuilder::new(&pattern)
        .case_insensitive(expression.case_blind)
        .dot_matches_new_line(true)
        .size_limit(4 << 20)
        .build();
    Some((regex.ok()?, !has_alternatives || has_distinct_alternatives(&expression.text)))
}

/// Plain alternatives that start with different letters cannot both match at one place.
fn has_distinct_alternatives(expression: &str) -> bool {
    let bare = expression.replace("\\|", "|").replace("\\(", "(").replace("\\)", ")");
    let pieces: Vec<&str> = bare.split('|').collect();
    let first = pieces.first().and_then(|first| first.rsplit('(').next());
    let mut starts: Vec<Option<char>> = first
        .into_iter()
        .chain(pieces[1..].iter().copied())
        .map(|piece| piece.chars().next().filter(|start| start.is_alphanumeric()))
        .collect();
    starts.sort();
    starts.windows(2).all(|pair| pair[0].is_some() && pair[0] != pair[1])
}

fn translate_class(class: &str) -> String {
    let (mut translated, mut rest) = ("[".to_owned(), class);
    while let Some(letter) = rest.chars().next() {
        let named = if rest.starts_with("[:") { rest.find(":]").map(|end| &rest[..end + 2]) } else { None };
        let kept = named.or(["\\n", "\\t"].into_iter().find(|escape| rest.starts_with(escape)));
        match kept {
            Some(kept) => translated += kept,
            None => translated.extend("[]\\&~".contains(letter).then_some('\\').into_iter().chain([letter])),
        }
        rest = &rest[kept.map_or(letter.len_utf8(), str::len)..];
    }
    translated + "]"
}

//! Patterns for one name, as a shell has them: `*`, `?` and `[a-z]`, with a backslash to quote.

use std::borrow::Borrow;

#[derive(Clone)]
enum GlobPart {
    Literal(char),
    One,
    Run,
    /// Whether it is negated, and its ranges.
    Class(bool, Vec<(char, char)>),
}

pub struct Glob(Vec<GlobPart>);

impl Glob {
    pub fn new(pattern: &str) -> Glob {
        let mut tokens = Vec::new();
        let mut rest = pattern.chars();
        let mut may_close = true;
        while let Some(next) = rest.next() {
            let token = match next {
                '\\' => GlobPart::Literal(rest.next().unwrap_or('\\')),
                '?' => GlobPart::One,
                '*' if matches!(tokens.last(), Some(GlobPart::Run)) => continue,
                '*' => GlobPart::Run,
                '[' if may_close => match class(rest.as_str()) {
                    Some((class, after)) => {
                        rest = after.chars();
                        class
                    }
                    None => {
                        may_close = false;
                        GlobPart::Literal('[')
                    }
                },
                other => GlobPart::Literal(other),
            };
            tokens.push(token);
        }
        Glob(tokens)
    }

    /// The text it stands for, if it has no wildcard.
    pub fn literal(&self) -> Option<String> {
        self.0
            .iter()
            .map(|token| if let GlobPart::Literal(letter) = token { Some(*letter) } else { None })
            .collect()
    }

    pub fn matches(&self, text: &str) -> bool {
        matches(self.0.iter(), text)
    }
}

/// Matches a name against a pattern in which `*` is any run of characters, `?` is any one, and all else is itself.
pub fn wildcard(pattern: &str, name: &str) -> bool {
    let part = |letter| match letter {
        '*' => GlobPart::Run,
        '?' => GlobPart::One,
        other => GlobPart::Literal(other),
    };
    matches(pattern.chars().map(part), name)
}

fn matches(mut parts: impl Iterator<Item = impl Borrow<GlobPart>> + Clone, text: &str) -> bool {
    let mut rest = text.chars();
    let mut last_run = None;
    loop {
        let unmatched = rest.clone();
        let part = parts.next();
        let fits = match (part.as_ref().map(Borrow::borrow), rest.next()) {
            (None, None) => return true,
            (Some(GlobPart::Run), _) => {
                rest = unmatched;
                last_run = Some((parts.clone(), rest.clone()));
                true
            }
            (Some(GlobPart::One), Some(_)) => true,
            (Some(GlobPart::Literal(wanted)), Some(found)) => *wanted == found,
            (Some(GlobPart::Class(negated, ranges)), Some(found)) => {
                ranges.iter().any(|(low, high)| (*low..=*high).contains(&found)) != *negated
            }
            _ => false,
        };
        if !fits {
            // The latest `*` takes one more character, and the match goes on from there.
            let Some((after_run, swallowed)) = &mut last_run else { return false };
            if swallowed.next().is_none() {
                return false;
            }
            parts = after_run.clone();
            rest = swallowed.clone();
        }
    }
}

/// The class that `text` starts with, after its `[`, and what follows it.
fn class(text: &str) -> Option<(GlobPart, &str)> {
    const NAMED: [(&str, &str); 6] = [
        ("[:digit:]", "09"),
        ("[:lower:]", "az"),
        ("[:upper:]", "AZ"),
        ("[:alpha:]", "azAZ"),
        ("[:alnum:]", "azAZ09"),
        ("[:space:]", "\t\r  "),
    ];
    let mut rest = text.strip_prefix(['!', '^']).unwrap_or(text);
    let negated = rest.len() < text.len();
    let mut ranges = Vec::new();
    while ranges.is_empty() || !rest.starts_with(']') {
        if let Some((name, pairs)) = NAMED.iter().find(|(name, _)| rest.starts_with(name)) {
            ranges.extend(pairs.as_bytes().chunks(2).map(|pair| (char::from(pair[0]), char::from(pair[1]))));
            rest = &rest[name.len()..];
            continue;
        }
        let mut letters = rest.strip_prefix('\\').unwrap_or(rest).chars();
        let low = letters.next()?;
        let is_range = letters.as_str().starts_with('-') && !letters.as_str().starts_with("-]");
        ranges.push((low, if is_range { letters.nth(1)? } else { low }));
        rest = letters.as_str();
    }
    Some((GlobPart::Class(negated, ranges), &rest[1..]))
}

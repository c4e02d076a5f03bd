//! The one option parser: clusters, `--flag=value`, abbreviated long options and `--`.

use std::collections::BTreeSet;

use super::value::Arg;
use crate::text::listed;

/// Past this length a letter that is repeated is kept once.
const LONGEST_CLUSTER: usize = 64;

/// Options that make a program harmless, after the one that takes them back.
const TAKEN_BACK: [(&str, &str); 9] = [
    ("--no-dry-run", "-n --dry-run"),
    ("--no-list", "-l --list"),
    ("--no-points-at", "--points-at"),
    ("--no-check", "--check"),
    ("--no-stat", "--stat"),
    ("--no-numstat", "--numstat"),
    ("--no-summary", "--summary"),
    ("--no-stdout", "--stdout"),
    ("--no-get", "-G --get"),
];

/// How a program reads its arguments. Each list is separated by spaces.
#[derive(Clone, Copy, Default)]
pub struct Syntax<'a> {
    /// Options that take a value, attached or as the next word.
    pub valued: &'a [&'a str],
    /// Short options whose value, if any, is the rest of their cluster.
    pub attached: &'a str,
    /// The first operand ends the options, as for a program that runs another.
    pub leading: bool,
    /// A long option has to be written out.
    pub exact: bool,
    /// `-name` is `--name`, and there are no clusters.
    pub one_dash: bool,
}

#[derive(Debug, Default)]
pub struct Parsed {
    pub options: Vec<(String, Option<Arg>)>,
    pub operands: Vec<Arg>,
    /// How many operands stand before a `--`.
    pub before_dashes: Option<usize>,
}

/// Whether `given` is one of `names`, or the start of a long one, which GNU tools accept.
fn is_one_of(names: &str, given: &str) -> bool {
    names
        .split_ascii_whitespace()
        .any(|name| name == given || given.len() > 2 && given.starts_with("--") && name.starts_with(given))
}

pub fn parse(words: &[Arg], syntax: Syntax) -> Parsed {
    let is_valued = |name: &str| {
        syntax
            .valued
            .iter()
            .any(|names| if syntax.exact { listed(names, name) } else { is_one_of(names, name) })
    };
    let (mut parsed, mut words) = (Parsed::default(), words.iter());
    while let Some(word) = words.next() {
        let is_long = syntax.one_dash && word.text.len() > 2 && word.text.starts_with('-');
        let text = if is_long { &format!("--{}", word.text.trim_start_matches('-')) } else { &word.text };
        if text == "--" {
            parsed.before_dashes = Some(parsed.operands.len());
            break;
        } else if text.len() < 2 || !text.starts_with('-') {
            parsed.operands.push(word.clone());
            if syntax.leading {
                break;
            }
        } else if let Some((name, value)) = text
            .split_once('=')
            .filter(|(name, _)| name.starts_with("--") || name.len() > 2 && is_valued(name))
        {
            parsed.options.push((name.to_owned(), Some(word.part(value))));
        } else if text.starts_with("--") || is_valued(text) {
            let value = if is_valued(text) { words.next().cloned() } else { None };
            parsed.options.push((text.to_owned(), value));
        } else {
            let mut seen = BTreeSet::new();
            for (at, letter) in text.char_indices().skip(1) {
                if at > LONGEST_CLUSTER && !seen.insert(letter) {
                    continue;
                }
                let (name, rest) = (format!("-{letter}"), &text[at + letter.len_utf8()..]);
                let takes_rest = is_valued(&name) || listed(syntax.attached, &name);
                let value = if takes_rest && !rest.is_empty() {
                    Some(word.part(rest))
                } else if is_valued(&name) {
                    words.next().cloned()
                } else {
                    None
                };
                parsed.options.push((name, value));
                if takes_rest {
                    break;
                }
            }
        }
    }
    parsed.operands.extend(words.cloned());
    for (negation, names) in TAKEN_BACK {
        if parsed.options.iter().any(|(name, _)| name.len() > "--no-".len() && is_one_of(negation, name)) {
            parsed.options.retain(|(name, _)| !is_one_of(names, name));
        }
    }
    if parsed.values_exactly("--dry-run").any(|value| value.text == "false") {
        parsed.options.retain(|(name, _)| !is_one_of("-n --dry-run", name));
    }
    parsed
}

impl Parsed {
    /// The first of these options that is given.
    pub fn find(&self, names: &str) -> Option<&str> {
        self.find_besides(names, "")
    }

    /// Like `find`, where each of `complete` is an option of its own and no abbreviation.
    pub fn find_besides(&self, names: &str, complete: &str) -> Option<&str> {
        self.options
            .iter()
            .map(|(name, _)| name.as_str())
            .find(|name| is_one_of(names, name) && !listed(complete, name))
    }

    pub fn has(&self, names: &str) -> bool {
        self.find(names).is_some()
    }

    /// The first option that is one of `names` cut short, and none of the `complete` ones.
    pub fn find_abbreviation(&self, names: &str, complete: &str) -> Option<&str> {
        let mut given = self.options.iter().map(|(name, _)| name.as_str());
        given.find(|name| is_one_of(names, name) && !listed(names, name) && !listed(complete, name))
    }

    /// The first value that is itself one of these options, as it is where the one before it takes no value.
    pub fn find_among_values(&self, names: &str) -> Option<&str> {
        // `-e` is how a pattern that looks like an option is given.
        let others = self.options.iter().filter(|(name, _)| !listed("-e --regexp", name));
        let values = others.filter_map(|(_, value)| value.as_ref());
        let mut starts = values.filter_map(|value| value.text.split('=').next());
        starts.find(|start| listed(names, start))
    }

    /// Like `has`, for a program that takes no abbreviations.
    pub fn has_exactly(&self, names: &str) -> bool {
        self.options.iter().any(|(name, _)| listed(names, name))
    }

    pub fn has_only(&self, names: &str) -> bool {
        self.options.iter().all(|(name, _)| listed(names, name))
    }

    pub fn values<'a>(&'a self, names: &'a str) -> impl Iterator<Item = &'a Arg> {
        self.options
            .iter()
            .filter(move |(name, _)| is_one_of(names, name))
            .filter_map(|(_, value)| value.as_ref())
    }

    /// Like `values`, for a program that takes no abbreviations.
    pub fn values_exactly<'a>(&'a self, names: &'a str) -> impl Iterator<Item = &'a Arg> {
        self.options
            .iter()
            .filter(move |(name, _)| listed(names, name))
            .filter_map(|(_, value)| value.as_ref())
    }

    pub fn value<'a>(&'a self, names: &'a str) -> Option<&'a Arg> {
        self.values(names).last()
    }

    /// An operand's text, or "" past the last.
    pub fn word(&self, index: usize) -> &str {
        self.operands.get(index).map_or("", |operand| &operand.text)
    }

    /// The operands after the first of the comma-separated `phrases` that they start with. `*` is any word.
    pub fn after(&self, phrases: &str) -> Option<&[Arg]> {
        phrases.split(',').filter(|phrase| !phrase.is_empty()).find_map(|phrase| {
            let (start, rest) = self.operands.split_at_checked(phrase.split(' ').count())?;
            phrase
                .split(' ')
                .zip(start)
                .all(|(wanted, found)| wanted == "*" || wanted == found.text)
                .then_some(rest)
        })
    }
}

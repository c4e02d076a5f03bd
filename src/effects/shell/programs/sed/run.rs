//! Following a sed script that has no hold space and no jumps.

use regex::{Captures, Regex};

use super::expression::PosixRegex;
use super::expression::compile;
use super::script::{Address, SedAction, SedCommand};
use crate::model::LARGEST_FILE;

pub struct Editor<'a> {
    /// Each with the expressions of its two addresses and of its `s`.
    commands: Vec<(&'a SedCommand, [Option<Regex>; 3])>,
    quiet: bool,
    pub is_exact: bool,
}

/// Where a command stands in its range of lines.
#[derive(Clone, Copy, PartialEq)]
enum Range {
    Outside,
    /// Since this line.
    Inside(usize),
}

impl<'a> Editor<'a> {
    /// `None` if the script uses something that is not followed.
    pub fn new(script: &'a [SedCommand], extended: bool, quiet: bool) -> Option<Self> {
        let mut editor = Editor { commands: Vec::new(), quiet, is_exact: true };
        for (index, command) in script.iter().enumerate() {
            let own = match &command.action {
                SedAction::Substitute { expression, .. } if expression.text.is_empty() => {
                    Some(tried_last(command, script[..index].last())?)
                }
                SedAction::Substitute { expression, .. } => Some(expression),
                SedAction::Write(_) | SedAction::Read(_) | SedAction::Execute | SedAction::Other => {
                    return None;
                }
                _ => None,
            };
            let mut regexes = [None, None, None];
            for (slot, address) in regexes.iter_mut().zip([&command.from, &command.to]) {
                match address {
                    Some(Address::Matching(expression)) => *slot = Some(compile(expression, extended)?.0),
                    Some(Address::Every { .. }) if command.to.is_some() => return None,
                    Some(Address::Other) => return None,
                    _ => {}
                }
            }
            if let Some(expression) = own {
                let (regex, is_exact) = compile(expression, extended)?;
                (regexes[2], editor.is_exact) = (Some(regex), editor.is_exact && is_exact);
            }
            editor.commands.push((command, regexes));
        }
        Some(editor)
    }

    pub fn edit(&self, text: &str) -> Option<String> {
        let starts_open = |(command, _): &(&SedCommand, _)| {
            if matches!(command.from, Some(Address::Line(0))) { Range::Inside(0) } else { Range::Outside }
        };
        let mut ranges: Vec<Range> = self.commands.iter().map(starts_open).collect();
        let (mut output, mut lines, mut number) =
            (String::with_capacity(text.len()), text.split_terminator('\n').peekable(), 0);
        // A last line without a newline is printed without one, unless more follows it.
        let mut owes_newline = false;
        while let Some(line) = lines.next() {
            number += 1;
            let is_last = lines.peek().is_none();
            let mut emit = |output: &mut String, piece: &str, is_line: bool| {
                output.extend(owes_newline.then_some('\n'));
                owes_newline = is_line && is_last && !text.ends_with('\n');
                output.push_str(piece);
                output.extend((!owes_newline).then_some('\n'));
            };
            let (mut space, mut appended, mut skipped_blocks) =
                (std::borrow::Cow::Borrowed(line), Vec::new(), 0_usize);
            let (mut is_deleted, mut quits) = (false, false);
            for ((command, regexes), range) in self.commands.iter().zip(&mut ranges) {
                if skipped_blocks > 0
                    || selects(command, regexes, range, (number, is_last, &space)) == command.negated
                {
                    skipped_blocks = (skipped_blocks
                        + usize::from(matches!(command.action, SedAction::Open)))
                    .saturating_sub(usize::from(matches!(command.action, SedAction::Close)));
                    continue;
                }
                match &command.action {
                    SedAction::Substitute { expression, replacement, nth, global, prints } => {
                        let matches = regexes[2]
                            .as_ref()?
                            .captures_iter(&space)
                            .skip(nth.checked_sub(1)?)
                            .take(if *global { usize::MAX } else { 1 });
                        if let Some(replaced) =
                            substitute(&space, matches, replacement, expression.delimiter)?
                        {
                            space = replaced.into();
                            prints.then(|| emit(&mut output, &space, true));
                        }
                    }
                    SedAction::Translate(pairs) => {
                        let translate = |letter| {
                            pairs.iter().find(|(from, _)| *from == letter).map_or(letter, |(_, to)| *to)
                        };
                        space = space.chars().map(translate).collect();
                    }
                    SedAction::Print => emit(&mut output, &space, true),
                    SedAction::Insert(text) => emit(&mut output, text, false),
                    SedAction::Append(text) => appended.push(text),
                    SedAction::Change(text) if *range == Range::Outside || command.negated => {
                        emit(&mut output, text, false)
                    }
                    SedAction::Quit => quits = true,
                    _ => {}
                }
                is_deleted = matches!(command.action, SedAction::Delete | SedAction::Change(_));
                if is_deleted || quits {
                    break;
                }
            }
            if !is_deleted && !self.quiet {
                emit(&mut output, &space, true);
            }
            for text in appended {
                emit(&mut output, text, false);
            }
            if quits || output.len() as u64 > 2 * LARGEST_FILE {
                return quits.then_some(output);
            }
        }
        Some(output)
    }
}

/// What the empty expression of `s//…/` stands for, where an address is sure to have just tried it.
fn tried_last<'a>(command: &'a SedCommand, previous: Option<&'a SedCommand>) -> Option<&'a PosixRegex> {
    let opening = previous.filter(|previous| matches!(previous.action, SedAction::Open));
    let selector = if command.from.is_some() { command } else { opening? };
    match (&selector.from, &selector.to, selector.negated) {
        (Some(Address::Matching(expression)), None, _)
        | (Some(Address::Line(0)), Some(Address::Matching(expression)), false) => Some(expression),
        _ => None,
    }
}

fn selects(
    command: &SedCommand,
    regexes: &[Option<Regex>; 3],
    range: &mut Range,
    (number, is_last, line): (usize, bool, &str),
) -> bool {
    let matches = |address: &Address, regex: &Option<Regex>| match address {
        Address::Line(wanted) => number == *wanted,
        Address::Last => is_last,
        Address::Every { first, step } => number.checked_sub(*first).is_some_and(|past| past % step == 0),
        _ => regex.as_ref().is_some_and(|regex| regex.is_match(line)),
    };
    let Some(from) = &command.from else { return true };
    let Some(to) = &command.to else { return matches(from, &regexes[0]) };
    let start = match *range {
        Range::Inside(start) => start,
        Range::Outside if matches(from, &regexes[0]) => number,
        Range::Outside => return false,
    };
    let last = match to {
        Address::Line(last) => Some(*last),
        Address::Following(count) => Some(start.saturating_add(*count)),
        _ => None,
    };
    let ends = last.map_or_else(
        || (number > start || matches!(to, Address::Last)) && matches(to, &regexes[1]),
        |last| number >= last,
    );
    *range = if ends { Range::Outside } else { Range::Inside(start) };
    number == start || last.is_none_or(|last| number <= last)
}

/// The line with these matches replaced: the inner `None` if there are none, the outer if it is not followed.
fn substitute<'t>(
    line: &'t str,
    matches: impl Iterator<Item = Captures<'t>>,
    replacement: &str,
    delimiter: char,
) -> Option<Option<String>> {
    let (mut replaced, mut copied) = (None::<String>, 0);
    for captures in matches {
        let (whole, replaced) = (captures.get(0)?, replaced.get_or_insert_default());
        *replaced += &line[copied..whole.start()];
        copied = whole.end();
        fill_in(replaced, replacement, &captures, delimiter)?;
        if replaced.len() as u64 > 2 * LARGEST_FILE {
            return None;
        }
    }
    Some(replaced.map(|replaced| replaced + &line[copied..]))
}

/// Adds one replacement. `\U` and `\L` change the case of what follows, and `\u` and `\l` of one letter.
fn fill_in(output: &mut String, replacement: &str, captures: &Captures, delimiter: char) -> Option<()> {
    let (mut letters, mut case, mut next_case) = (replacement.chars(), 'E', None);
    let mut buffer = [0; 4];
    while let Some(letter) = letters.next() {
        let group = |index: usize| {
            (index < captures.len()).then(|| captures.get(index).map_or("", |found| found.as_str()))
        };
        let escaped = if letter == '\\' { letters.next() } else { None };
        let piece: &str = match (letter, escaped) {
            ('&', _) => group(0)?,
            (_, Some(escaped)) if escaped == delimiter => escaped.encode_utf8(&mut buffer),
            (_, Some(digit @ '0'..='9')) => group(digit as usize - '0' as usize)?,
            (_, Some(lasting @ ('U' | 'L' | 'E'))) => {
                case = lasting;
                ""
            }
            (_, Some(once @ ('u' | 'l'))) => {
                next_case = Some(once.to_ascii_uppercase());
                ""
            }
            (_, Some('n')) => "\n",
            (_, Some('t')) => "\t",
            (_, Some('r')) => "\r",
            (_, Some(escaped)) if escaped.is_alphabetic() => return None,
            (_, escaped) => escaped.unwrap_or(letter).encode_utf8(&mut buffer),
        };
        for letter in piece.chars() {
            match next_case.take().unwrap_or(case) {
                'U' => output.extend(letter.to_uppercase()),
                'L' => output.extend(letter.to_lowercase()),
                _ => output.push(letter),
            }
        }
    }
    Some(())
}

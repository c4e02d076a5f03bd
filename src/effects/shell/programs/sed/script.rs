//! Parsing a sed script.

use super::expression::PosixRegex;

const MOST_COMMANDS: usize = 10_000;

pub struct SedCommand {
    pub from: Option<Address>,
    pub to: Option<Address>,
    pub negated: bool,
    pub action: SedAction,
}

pub enum Address {
    Line(usize),
    Last,
    Matching(PosixRegex),
    /// `+N`, as the end of a range.
    Following(usize),
    /// `FIRST~STEP`, with a step above 0.
    Every {
        first: usize,
        step: usize,
    },
    /// One that is valid but not followed, such as `~2`.
    Other,
}

pub enum SedAction {
    /// `nth` is the first match to replace, from 1.
    Substitute {
        expression: PosixRegex,
        replacement: String,
        nth: usize,
        global: bool,
        prints: bool,
    },
    /// `y`: each letter of the first text becomes the one at its place in the second.
    Translate(Vec<(char, char)>),
    Delete,
    Print,
    Quit,
    Append(String),
    Insert(String),
    Change(String),
    Open,
    Close,
    Write(String),
    Read(String),
    Execute,
    /// Harmless, and not followed.
    Other,
}

/// `None` if it is not a script that sed would take, or is too long.
pub fn parse(script: &str) -> Option<Vec<SedCommand>> {
    let (mut parser, mut commands) = (Parser { rest: script }, Vec::new());
    loop {
        parser.skip(" \t\n;");
        if parser.rest.is_empty() {
            return Some(commands);
        }
        if commands.len() >= MOST_COMMANDS {
            return None;
        }
        let from = parser.address()?;
        parser.skip(" ");
        let to = if parser.eat(',') { Some(parser.address()??) } else { None };
        parser.skip(" ");
        let negated = parser.eat('!');
        parser.skip(" \t");
        let (action, extra) = parser.action()?;
        commands.push(SedCommand { from, to, negated, action });
        commands.extend(extra.into_iter().map(|action| SedCommand {
            from: None,
            to: None,
            negated: false,
            action,
        }));
    }
}

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn next(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.rest.strip_prefix(wanted).map(|rest| self.rest = rest).is_some()
    }

    fn skip(&mut self, letters: &str) {
        self.rest = self.rest.trim_start_matches(|letter| letters.contains(letter));
    }

    fn until(&mut self, ends: &[char]) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(ends).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn number(&mut self) -> Option<usize> {
        let start = self.rest;
        self.skip("0123456789");
        start[..start.len() - self.rest.len()].parse().ok()
    }

    /// The outer `None` is a mistake, and the inner one no address.
    fn address(&mut self) -> Option<Option<Address>> {
        self.skip(" ");
        Some(Some(match self.rest.chars().next() {
            Some('0'..='9') => match (self.number()?, self.eat('~')) {
                (line, false) => Address::Line(line),
                (first, true) => match self.number()? {
                    0 => Address::Other,
                    step => Address::Every { first, step },
                },
            },
            Some('$') if self.eat('$') => Address::Last,
            Some('+') if self.eat('+') => Address::Following(self.number()?),
            Some('~') if self.eat('~') => self.number().map(|_| Address::Other)?,
            Some('/' | '\\') => {
                self.eat('\\');
                let delimiter = self.next()?;
                let expression = PosixRegex {
                    text: self.delimited(delimiter, true)?,
                    delimiter,
                    case_blind: self.eat('I'),
                };
                if self.eat('M') { Address::Other } else { Address::Matching(expression) }
            }
            _ => return Some(None),
        }))
    }

    /// The text up to a delimiter, which does not count after a backslash or inside an expression's `[…]`.
    fn delimited(&mut self, delimiter: char, is_expression: bool) -> Option<String> {
        let start = self.rest;
        loop {
            let length = start.len() - self.rest.len();
            match self.next()? {
                found if found == delimiter => return Some(start[..length].to_owned()),
                '\\' => _ = self.next()?,
                '[' if is_expression => self.rest = &self.rest[super::expression::class_length(self.rest)?..],
                _ => {}
            }
        }
    }

    /// The action, and those that the flags of an `s` add.
    fn action(&mut self) -> Option<(SedAction, Vec<SedAction>)> {
        let line = |parser: &mut Self| parser.until(&['\n']).trim_start().to_owned();
        let action = match self.next()? {
            's' => return self.substitution(),
            'd' => SedAction::Delete,
            'p' => SedAction::Print,
            '{' => return Some((SedAction::Open, Vec::new())),
            '}' => SedAction::Close,
            'a' => SedAction::Append(self.text()?),
            'i' => SedAction::Insert(self.text()?),
            'c' => SedAction::Change(self.text()?),
            'w' | 'W' => SedAction::Write(line(self)),
            'r' | 'R' => SedAction::Read(line(self)),
            'e' => {
                line(self);
                SedAction::Execute
            }
            'q' if self.number().is_none() => SedAction::Quit,
            'y' => {
                let delimiter = self.next()?;
                let (from, to) = (self.delimited(delimiter, false)?, self.delimited(delimiter, false)?);
                if from.contains('\\') || to.contains('\\') {
                    SedAction::Other
                } else {
                    SedAction::Translate(from.chars().zip(to.chars()).collect())
                }
            }
            '#' => {
                line(self);
                SedAction::Other
            }
            // A label ends at a semicolon or a space, and a command may follow it.
            ':' | 'b' | 't' | 'T' | 'v' => {
                self.skip(" \t");
                self.until(&['\n', ';', ' ', '\t', '}']);
                return Some((SedAction::Other, Vec::new()));
            }
            'q' | 'Q' | 'l' | 'L' | '=' | 'D' | 'F' | 'g' | 'G' | 'h' | 'H' | 'n' | 'N' | 'P' | 'x' | 'z' => {
                self.skip(" 0123456789");
                SedAction::Other
            }
            _ => return None,
        };
        self.ends().then_some((action, Vec::new()))
    }

    fn ends(&mut self) -> bool {
        self.skip(" \t");
        self.rest.is_empty() || self.rest.starts_with([';', '\n', '}', '#'])
    }

    fn substitution(&mut self) -> Option<(SedAction, Vec<SedAction>)> {
        let delimiter = self.next().filter(|delimiter| !"\n\\".contains(*delimiter))?;
        let (text, replacement) = (self.delimited(delimiter, true)?, self.delimited(delimiter, false)?);
        let (mut nth, mut global, mut prints, mut case_blind, mut extra) =
            (1, false, false, false, Vec::new());
        while !self.ends() {
            match self.rest.chars().next()? {
                '0'..='9' => nth = self.number()?,
                _ => match self.next()? {
                    'g' => global = true,
                    'p' => prints = true,
                    'i' | 'I' => case_blind = true,
                    'm' | 'M' => extra.push(SedAction::Other),
                    'e' => extra.push(SedAction::Execute),
                    'w' => extra.push(SedAction::Write(self.until(&['\n']).trim_start().to_owned())),
                    _ => return None,
                },
            }
        }
        Some((
            SedAction::Substitute {
                expression: PosixRegex { text, delimiter, case_blind },
                replacement,
                nth,
                global,
                prints,
            },
            extra,
        ))
    }

    /// The text of `a`, `i` and `c`, on the same line or after `\`.
    fn text(&mut self) -> Option<String> {
        self.skip(" \t");
        if self.eat('\\') {
            self.eat('\n');
        }
        let mut text = String::new();
        while !self.rest.is_empty() && !self.rest.starts_with('\n') {
            match (self.eat('\\'), self.next()) {
                (true, Some('n')) => text.push('\n'),
                (true, Some('t')) => text.push('\t'),
                (_, letter) => text.extend(letter),
            }
        }
        Some(text)
    }
}

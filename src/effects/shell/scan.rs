//! Finding where a bracket closes, with quotes, comments and heredocs taken as data.
//!
//! The parser leaves heredocs, `${…}` and `[[ ]]` as raw text, and has to be kept from deep nesting.

use std::ops::Range;

use super::{DEEPEST, MOST_WORDS};

#[derive(Debug, PartialEq)]
pub enum Unclosed {
    Ended,
    TooDeep,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Inside {
    Script,
    Parentheses,
    Arithmetic,
    Braces,
    DoubleQuotes,
}

/// The parser's time grows with the cube of the nesting, so from here on it is shown one level at a time.
const DEEPEST_AT_ONCE: usize = 3;

/// The bodies of the outermost `$(…)`, if they should be kept from the parser and read apart.
pub fn bodies_to_set_aside(script: &str) -> Result<Vec<Range<usize>>, Unclosed> {
    if script.bytes().filter(|byte| b"({".contains(byte)).nth(DEEPEST_AT_ONCE).is_none() {
        return Ok(Vec::new());
    }
    let mut scanner = Scanner { text: script.as_bytes(), ..Scanner::default() };
    match scanner.until_close(Inside::Script, 0) {
        Err(Unclosed::TooDeep) => Err(Unclosed::TooDeep),
        _ => Ok(if scanner.most_open > DEEPEST_AT_ONCE { scanner.outermost } else { Vec::new() }),
    }
}

/// An expansion, a quote or an escape counts as a word. Quoted text, comments and heredocs do not.
pub fn has_too_many_words(script: &str) -> bool {
    if script.len() <= MOST_WORDS {
        return false;
    }
    let mut scanner = Scanner { text: script.as_bytes(), ..Scanner::default() };
    let is_too_deep = scanner.until_close(Inside::Script, 0) == Err(Unclosed::TooDeep);
    !is_too_deep && scanner.words > MOST_WORDS
}

/// Whether the parser makes a node for what starts with this byte.
fn counts_as_word(byte: u8, starts_word: bool, inside: Inside) -> bool {
    match inside {
        _ if b"$`\\".contains(&byte) => true,
        Inside::DoubleQuotes => false,
        Inside::Arithmetic => byte.is_ascii_punctuation(),
        _ => b"'\"(,<>".contains(&byte) || starts_word && !b" \t\n;&|#".contains(&byte),
    }
}

/// The offset of the character that closes what was opened just before `start`.
pub fn closing(text: &str, start: usize, inside: Inside) -> Result<usize, Unclosed> {
    let mut scanner = Scanner { text: text.as_bytes(), at: start, ..Scanner::default() };
    scanner.until_close(inside, usize::from(inside != Inside::Script)).map(|()| scanner.at - 1)
}

#[derive(Default)]
struct Scanner<'a> {
    text: &'a [u8],
    at: usize,
    /// Delimiters of the heredocs that start after this line.
    heredocs: Vec<Vec<u8>>,
    /// How many substitutions are open now, and were at most.
    open: usize,
    most_open: usize,
    outermost: Vec<Range<usize>>,
    words: usize,
}

impl Scanner<'_> {
    fn eat(&mut self, expected: &[u8]) -> bool {
        let found = self.text.get(self.at..).is_some_and(|rest| rest.starts_with(expected));
        self.at += if found { expected.len() } else { 0 };
        found
    }

    fn skip_past(&mut self, end: u8, escapes: bool) {
        while let Some(&byte) = self.text.get(self.at) {
            self.at += if escapes && byte == b'\\' { 2 } else { 1 };
            if byte == end {
                return;
            }
        }
    }

    fn until_close(&mut self, inside: Inside, depth: usize) -> Result<(), Unclosed> {
        if depth > DEEPEST {
            return Err(Unclosed::TooDeep);
        }
        let is_code = matches!(inside, Inside::Script | Inside::Parentheses);
        let (start, mut open_cases, mut open_braces) = (self.at, 0_usize, 0_usize);
        while let Some(&byte) = self.text.get(self.at) {
            let starts_word = self.at == start || b" \t\n;&|(".contains(&self.text[self.at - 1]);
            let before = &self.text[start..self.at];
            let starts_command = || {
                before
                    .iter()
                    .rev()
                    .find(|byte| !b" \t".contains(byte))
                    .is_none_or(|byte| b"\n;&|({on".contains(byte))
            };
            self.words += usize::from(counts_as_word(byte, starts_word, inside));
            self.at += 1;
            match byte {
                b'\\' => self.at += 1,
                b'`' => self.backticks(),
                b'"' if inside == Inside::DoubleQuotes => return Ok(()),
                b'$' if self.eat(b"{") => self.until_close(Inside::Braces, depth + 1)?,
                b'$' if self.eat(b"(") => self.substitution(depth)?,
                _ if inside == Inside::DoubleQuotes => {}
                b'"' => self.until_close(Inside::DoubleQuotes, depth)?,
                b'$' if self.eat(b"'") => self.skip_past(b'\'', true),
                b'\'' => self.skip_past(b'\'', false),
                b'}' if inside == Inside::Braces => return Ok(()),
                _ if inside == Inside::Braces => {}
                b'<' | b'>' if is_code && self.eat(b"(") => self.substitution(depth)?,
                b'(' if inside == Inside::Arithmetic => self.until_close(inside, depth + 1)?,
                b'(' => self.parentheses(depth)?,
                b')' if inside != Inside::Script && open_cases == 0 => return Ok(()),
                _ if !is_code => {}
                b'{' if open_braces >= DEEPEST => return Err(Unclosed::TooDeep),
                b'{' => open_braces += 1,
                b'}' => open_braces = open_braces.saturating_sub(1),
                b'#' if starts_word => {
                    self.at += self.text[self.at..].iter().take_while(|byte| **byte != b'\n').count()
                }
                b'c' if starts_word && self.text[self.at..].starts_with(b"ase ") && starts_command() => {
                    open_cases += 1
                }
                b'e' if starts_word && self.eat(b"sac") => open_cases = open_cases.saturating_sub(1),
                b'<' if self.eat(b"<") && !self.eat(b"<") => self.note_heredoc(),
                b'\n' => self.skip_heredocs(),
                _ => {}
            }
        }
        Err(Unclosed::Ended)
    }

    fn substitution(&mut self, depth: usize) -> Result<(), Unclosed> {
        let start = self.at;
        if self.text.get(start) == Some(&b'(') {
            return self.parentheses(depth);
        }
        self.open += 1;
        self.most_open = self.most_open.max(self.open);
        self.parentheses(depth)?;
        self.open -= 1;
        if self.open == 0 {
            self.outermost.push(start..self.at - 1);
        }
        Ok(())
    }

    fn backticks(&mut self) {
        let start = self.at;
        self.skip_past(b'`', true);
        let body = &self.text[start..self.at.min(self.text.len())];
        self.words += body.iter().filter(|byte| !byte.is_ascii_alphanumeric()).count();
    }

    fn parentheses(&mut self, depth: usize) -> Result<(), Unclosed> {
        self.until_close(
            if self.text.get(self.at) == Some(&b'(') { Inside::Arithmetic } else { Inside::Parentheses },
            depth + 1,
        )
    }

    fn note_heredoc(&mut self) {
        self.eat(b"-");
        while self.eat(b" ") || self.eat(b"\t") {}
        let (mut delimiter, mut quoted) = (Vec::new(), false);
        while let Some(&byte) =
            self.text.get(self.at).filter(|byte| **byte != b'\n' && (quoted || !b" \t;&|<>()".contains(byte)))
        {
            quoted ^= b"'\"".contains(&byte);
            if !b"'\"\\".contains(&byte) {
                delimiter.push(byte);
            }
            self.at += 1;
        }
        self.heredocs.push(delimiter);
    }

    fn skip_heredocs(&mut self) {
        for delimiter in std::mem::take(&mut self.heredocs) {
            while let Some(line) =
                self.text.get(self.at..).and_then(|rest| rest.split_inclusive(|byte| *byte == b'\n').next())
            {
                let after = line[line.iter().take_while(|byte| **byte == b'\t').count()..]
                    .strip_prefix(delimiter.as_slice());
                // `EOF)` ends both the heredoc and the substitution around it.
                if let Some(after) =
                    after.filter(|after| after.trim_ascii().is_empty() || after.starts_with(b")"))
                {
                    self.at += line.len() - if after.starts_with(b")") { after.len() } else { 0 };
                    break;
                }
                self.at += line.len();
            }
        }
    }
}

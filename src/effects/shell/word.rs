//! Splitting a word's raw text into literal pieces and expansions.

use super::scan::{self, Inside, Unclosed};

#[derive(Debug, Clone, PartialEq)]
pub enum Piece<'a> {
    /// Unquoted text, in which globs and `~` work.
    Bare(std::borrow::Cow<'a, str>),
    Quoted(std::borrow::Cow<'a, str>),
    /// What stands after `$` or in `${…}`, and whether it is in double quotes.
    Parameter(&'a str, bool),
    Command(std::borrow::Cow<'a, str>, bool),
    /// `<(…)`, or with `true`, `>(…)`.
    Process(&'a str, bool),
    Arithmetic(&'a str),
    /// An unquoted `{`, `,` or `}`.
    Brace(char),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Quoting {
    Word,
    /// The body of a heredoc whose delimiter is not quoted.
    Heredoc,
}

pub fn pieces(text: &str, quoting: Quoting) -> Result<Vec<Piece<'_>>, Unclosed> {
    let mut pieces = Vec::new();
    let (mut at, mut quoted, mut opened_at) = (0, quoting == Quoting::Heredoc, 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let second = rest[first.len_utf8()..].chars().next();
        let until = |skip: usize, inside| {
            scan::closing(text, at + skip, inside).map(|end| (&text[at + skip..end], end + 1 - at))
        };
        let (piece, length) = match (first, second) {
            ('"', _) if quoting == Quoting::Word => {
                quoted = !quoted;
                // `""` is a word, though an empty one.
                pieces.extend((!quoted && pieces.len() == opened_at).then_some(Piece::Quoted("".into())));
                (opened_at, at) = (pieces.len(), at + 1);
                continue;
            }
            ('\\', Some('\n')) | ('$', Some('"')) if first == '\\' || !quoted => {
                at += if first == '\\' { 2 } else { 1 };
                continue;
            }
            ('\\', Some(next))
                if !quoted || "$`\\".contains(next) || next == '"' && quoting == Quoting::Word =>
            {
                (Piece::Quoted(rest[1..1 + next.len_utf8()].into()), 1 + next.len_utf8())
            }
            ('\'', _) if !quoted => rest[1..]
                .find('\'')
                .map(|end| (Piece::Quoted(rest[1..=end].into()), end + 2))
                .ok_or(Unclosed::Ended)?,
            ('$', Some('\'')) if !quoted => {
                let end = unescaped(&rest[2..], '\'')?;
                (
                    Piece::Quoted(
                        String::from_utf8_lossy(&unescape(&rest[2..2 + end], false)).into_owned().into(),
                    ),
                    end + 3,
                )
            }
            ('$', Some('('))
                if rest[2..].starts_with('(')
                    && until(3, Inside::Arithmetic)
                        .is_ok_and(|(_, length)| rest[length..].starts_with(')')) =>
            {
                until(3, Inside::Arithmetic).map(|(inner, length)| (Piece::Arithmetic(inner), length + 1))?
            }
            ('$', Some('[')) => rest
                .find(']')
                .map(|end| (Piece::Arithmetic(&rest[2..end]), end + 1))
                .ok_or(Unclosed::Ended)?,
            ('$', Some('(')) => until(2, Inside::Parentheses)
                .map(|(inner, length)| (Piece::Command(inner.into(), quoted), length))?,
            ('$', Some('{')) => {
                until(2, Inside::Braces).map(|(inner, length)| (Piece::Parameter(inner, quoted), length))?
            }
            ('$', Some(next)) if next.is_ascii_digit() || "@*#?$!-".contains(next) => {
                (Piece::Parameter(&rest[1..2], quoted), 2)
            }
            ('$', Some(next)) if is_name_letter(next) => {
                let name = rest[1..].split(|letter| !is_name_letter(letter)).next().unwrap_or_default();
                (Piece::Parameter(name, quoted), 1 + name.len())
            }
            ('`', _) => {
                let end = unescaped(&rest[1..], '`')?;
                let inner = rest[1..=end]
                    .split("\\\\")
                    .map(|part| part.replace("\\`", "`").replace("\\$", "$"))
                    .collect::<Vec<_>>()
                    .join("\\");
                (Piece::Command(inner.into(), quoted), end + 2)
            }
            ('<' | '>', Some('(')) if !quoted => until(2, Inside::Parentheses)
                .map(|(inner, length)| (Piece::Process(inner, first == '>'), length))?,
            ('{' | ',' | '}', _) if !quoted => (Piece::Brace(first), 1),
            _ => {
                let is_special = |next: char| "\\$`\"".contains(next) || !quoted && "'<>{,}".contains(next);
                let length = rest[first.len_utf8()..]
                    .find(is_special)
                    .map_or(rest.len(), |next| next + first.len_utf8());
                (
                    if quoted {
                        Piece::Quoted(rest[..length].into())
                    } else {
                        Piece::Bare(rest[..length].into())
                    },
                    length,
                )
            }
        };
        pieces.push(piece);
        at += length;
    }
    Ok(pieces)
}

pub fn is_name_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.chars().all(is_name_letter)
}

/// The offset of the first `end` that has no backslash before it.
pub fn unescaped(text: &str, end: char) -> Result<usize, Unclosed> {
    let mut escaped = false;
    let is_end = |next: char| {
        let found = next == end && !escaped;
        escaped = next == '\\' && !escaped;
        found
    };
    text.find(is_end).ok_or(Unclosed::Ended)
}

/// Decodes the backslash escapes of `$'…'` and `printf`. `echo -e` wants a 0 before an octal number.
pub fn unescape(text: &str, as_echo: bool) -> Vec<u8> {
    let (mut bytes, mut rest) = (Vec::with_capacity(text.len()), text);
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let number = |skip: usize, radix: u32, most: usize| {
            let digits = escape[skip..].chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
            u32::from_str_radix(&escape[skip..skip + digits], radix).ok().map(|value| (value, skip + digits))
        };
        let letter = escape.chars().next().unwrap_or(' ');
        let simple = "abeEfnrtv\\"
            .find(letter)
            .map(|index| (u32::from(b"\x07\x08\x1b\x1b\x0c\n\r\t\x0b\\"[index]), 1));
        let decoded = match letter {
            '\'' | '"' | '?' if !as_echo => Some((letter as u32, 1)),
            '0' if as_echo => number(0, 8, 4),
            '0'..='7' if !as_echo => number(0, 8, 3),
            'x' => number(1, 16, 2),
            'u' => number(1, 16, 4),
            'U' => number(1, 16, 8),
            _ => simple,
        };
        match decoded {
            Some((value, _)) if letter == 'u' || letter == 'U' => {
                bytes.extend(char::from_u32(value).unwrap_or('?').to_string().bytes())
            }
            Some((value, _)) => bytes.push(value as u8),
            None => bytes.push(b'\\'),
        }
        rest = &escape[decoded.map_or(0, |(_, length)| length)..];
    }
    bytes.extend(rest.bytes());
    bytes
}

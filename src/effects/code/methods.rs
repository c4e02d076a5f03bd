//! The methods of texts, lists and tables whose results are worked out: those of the usual edit.

use std::rc::Rc;

use super::datum::Datum::{self, List, Nothing, Number, Text, Truth};
use super::machine::Machine;

impl Machine<'_> {
    /// `None` if it is not worked out. Nothing has changed then.
    pub fn known_method(&mut self, object: &Datum, name: &str, arguments: &[Datum]) -> Option<Datum> {
        match object {
            Text(text) if self.affords_text(text.len()) => self.text_method(text, name, arguments),
            List(_) | Datum::Table(_) => self.list_method(object, name, arguments),
            _ => None,
        }
    }

    fn text_method(&mut self, text: &Rc<str>, name: &str, arguments: &[Datum]) -> Option<Datum> {
        let is_python = self.is_python();
        Some(match (name, arguments) {
            ("replace", [Text(old), Text(new)]) => {
                self.replace(text, old, new, if is_python { usize::MAX } else { 1 })?
            }
            ("replaceAll", [Text(old), Text(new)]) => self.replace(text, old, new, usize::MAX)?,
            ("replace", [Text(old), Text(new), Number(count)]) if is_python => {
                self.replace(text, old, new, usize::try_from(*count).unwrap_or(usize::MAX))?
            }
            ("count", [Text(part)]) => Number(text.matches(&**part).count() as i64),
            ("includes", [Text(part)]) => Truth(text.contains(&**part)),
            ("startswith" | "startsWith", [Text(part)]) => Truth(text.starts_with(&**part)),
            ("endswith" | "endsWith", [Text(part)]) => Truth(text.ends_with(&**part)),
            ("find" | "index" | "indexOf" | "rfind" | "rindex" | "lastIndexOf", [Text(part), rest @ ..]) => {
                let is_backward = name.starts_with(['r', 'l']);
                let start = match rest {
                    [] => 0,
                    [Number(start)] if !is_backward => {
                        text.char_indices().nth(usize::try_from(*start).ok()?)?.0
                    }
                    _ => return None,
                };
                let searched = &self.indexable(text)?[start..];
                match if is_backward { searched.rfind(&**part) } else { searched.find(&**part) } {
                    Some(at) => Number(text[..start + at].chars().count() as i64),
                    None if name.ends_with("index") => return None,
                    None => Number(-1),
                }
            }
            ("slice", [from @ Number(_)]) => self.slice(&Text(text.clone()), from, &Nothing)?,
            ("slice", [from @ Number(_), to @ Number(_)]) => self.slice(&Text(text.clone()), from, to)?,
            ("strip" | "lstrip" | "rstrip" | "trim" | "trimStart" | "trimEnd", [] | [Text(_)]) => {
                let given = if is_python { arguments.first().and_then(Datum::as_text) } else { None };
                let is_cut = |letter: char| given.unwrap_or(" \t\n\r").contains(letter);
                let rest = if name == "rstrip" || name == "trimEnd" {
                    text
                } else {
                    text.trim_start_matches(is_cut)
                };
                let rest = if name == "lstrip" || name == "trimStart" {
                    rest
                } else {
                    rest.trim_end_matches(is_cut)
                };
                // The languages differ on what else is space.
                let is_odd = |letter: char| {
                    !is_cut(letter) && (letter.is_whitespace() || letter.is_control() || letter == '\u{feff}')
                };
                if given.is_none() && (rest.starts_with(is_odd) || rest.ends_with(is_odd)) {
                    return None;
                }
                Datum::text(rest)
            }
            ("split", [Text(separator)]) if !separator.is_empty() => {
                self.pieces(text, text.split(&**separator))?
            }
            ("split", [Text(separator), Number(most @ 0..)]) if is_python && !separator.is_empty() => {
                self.pieces(text, text.splitn(*most as usize + 1, &**separator))?
            }
            ("splitlines", _)
                if text.contains([
                    '\r', '\x0b', '\x0c', '\x1c', '\x1d', '\x1e', '\u{85}', '\u{2028}', '\u{2029}',
                ]) =>
            {
                return None;
            }
            ("splitlines", []) => self.pieces(text, text.split_terminator('\n'))?,
            ("splitlines", [Truth(true)]) => self.pieces(text, text.split_inclusive('\n'))?,
            ("join", [parts]) if is_python => self.join(parts, text)?,
            _ => return None,
        })
    }

    fn replace(&mut self, text: &str, old: &str, new: &str, most: usize) -> Option<Datum> {
        let has_pattern =
            !self.is_python() && ["$$", "$&", "$`", "$'"].iter().any(|pattern| new.contains(pattern));
        let growth = text.matches(old).take(most).count().saturating_mul(new.len());
        (!old.is_empty() && !has_pattern && self.affords_text(growth))
            .then(|| Datum::text(&text.replacen(old, new, most)))
    }

    fn pieces<'t>(&mut self, text: &str, pieces: impl Iterator<Item = &'t str>) -> Option<Datum> {
        // Each piece costs more than its bytes.
        self.affords_text(text.len() * 16).then(|| self.list(pieces.map(Datum::text).collect()))
    }

    pub fn join(&mut self, parts: &Datum, separator: &str) -> Option<Datum> {
        let List(slot) = parts else { return None };
        let items = self.items(*slot)?;
        let texts: Vec<&str> = items.iter().map(Datum::as_text).collect::<Option<_>>()?;
        let length = texts.iter().map(|text| text.len() + separator.len()).sum();
        self.affords_text(length).then(|| Datum::text(&texts.join(separator)))
    }

    fn list_method(&mut self, object: &Datum, name: &str, arguments: &[Datum]) -> Option<Datum> {
        let (List(slot) | Datum::Table(slot)) = object else { return None };
        let items = self.items(*slot)?;
        match (object, name, arguments) {
            (List(_), "append" | "push", [item])
                if item.is_plain() || matches!(item, List(_) | Datum::Path(_)) =>
            {
                self.set_items(*slot, [&items[..], arguments].concat());
                Some(if self.is_python() { Nothing } else { Datum::Plain })
            }
            (List(_), "insert", [Number(at @ 0..), item]) if item.is_plain() => {
                let (before, after) = items.split_at(items.len().min(*at as usize));
                self.set_items(*slot, [before, &arguments[1..], after].concat());
                Some(Nothing)
            }
            (List(_), "join", [Text(separator)]) if !self.is_python() => self.join(object, separator),
            (List(_), "slice", [from @ Number(_)]) => self.slice(object, from, &Nothing),
            (List(_), "slice", [from @ Number(_), to @ Number(_)]) => self.slice(object, from, to),
            (Datum::Table(_), "items", []) if self.is_python() => Some(self.pairs(&items)),
            _ => None,
        }
    }

    /// A list of each key with its value.
    pub fn pairs(&mut self, items: &[Datum]) -> Datum {
        let pairs = items.chunks_exact(2).map(|pair| self.list(pair.to_vec())).collect();
        self.list(pairs)
    }
}

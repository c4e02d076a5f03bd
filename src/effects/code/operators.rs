//! Operators, members and indexes.

use std::path::Path;
use std::rc::Rc;

use super::datum::Datum;
use super::library::JAVASCRIPT_ESCAPES;
use super::machine::Machine;
use super::tree::Operator;
use crate::text::listed;

impl Machine<'_> {
    /// `None` if it cannot be told.
    pub fn truth(&mut self, value: &Datum) -> Option<bool> {
        // A function that can run at any time may find things otherwise then.
        if self.own_slots.is_some() {
            return None;
        }
        match value {
            Datum::Nothing => Some(false),
            Datum::Truth(holds) => Some(*holds),
            Datum::Number(number) => Some(*number != 0),
            Datum::Text(text) => Some(!text.is_empty()),
            Datum::List(slot) | Datum::Table(slot) if self.is_python() => {
                Some(!self.items(*slot)?.is_empty())
            }
            Datum::List(_) | Datum::Table(_) | Datum::Path(_) => Some(true),
            _ => None,
        }
    }

    /// What a loop over the value gives, if that is known.
    pub fn elements(&mut self, value: &Datum) -> Option<Rc<Vec<Datum>>> {
        match value {
            Datum::List(slot) => self.items(*slot),
            Datum::Table(slot) if self.is_python() => {
                Some(Rc::new(self.items(*slot)?.iter().step_by(2).cloned().collect()))
            }
            Datum::File(file) => {
                let text = self.read_file(file)?;
                self.affords_text(text.len() * 16)
                    .then(|| Rc::new(text.split_inclusive('\n').map(Datum::text).collect()))
            }
            _ => None,
        }
    }

    /// Only one whose keys are distinct texts is followed. JavaScript would put numbers first.
    pub fn table(&mut self, items: Vec<Datum>) -> Datum {
        let mut keys = std::collections::HashSet::new();
        let is_plain = items.iter().step_by(2).all(|key| {
            key.as_text()
                .is_some_and(|key| key.parse::<u32>().is_err() && key != "__proto__" && keys.insert(key))
        });
        if is_plain { Datum::Table(self.new_items(items)) } else { self.lose_sight_of(&items) }
    }

    pub fn entry(&mut self, table: &Datum, key: &str) -> Option<Datum> {
        let Datum::Table(slot) = table else { return None };
        let items = self.items(*slot)?;
        let found = items.chunks_exact(2).find(|pair| pair[0].as_text() == Some(key));
        Some(found.map_or(Datum::Nothing, |pair| pair[1].clone()))
    }

    /// As the text that printing it gives.
    fn shown(&self, value: &Datum) -> Option<Rc<str>> {
        match value {
            Datum::Text(text) | Datum::Path(text) => Some(text.clone()),
            Datum::Number(number) => Some(number.to_string().into()),
            _ => None,
        }
    }

    pub fn format(&mut self, parts: &[Datum]) -> Datum {
        let texts: Option<Vec<Rc<str>>> = parts.iter().map(|part| self.shown(part)).collect();
        match texts {
            Some(texts) if self.affords_text(texts.iter().map(|text| text.len()).sum()) => {
                Datum::text(&texts.concat())
            }
            _ => Datum::Plain,
        }
    }

    pub fn binary(&mut self, operator: Operator, left: Datum, right: Datum) -> Datum {
        use Datum::{Number, Text, Truth};
        // JavaScript's numbers are whole only up to here.
        let number = |number: Option<i64>| {
            number.filter(|number| number.unsigned_abs() < 1 << 53).map_or(Datum::Plain, Number)
        };
        match (operator, &left, &right) {
            (Operator::Add, Number(a), Number(b)) => number(a.checked_add(*b)),
            (Operator::Subtract, Number(a), Number(b)) => number(a.checked_sub(*b)),
            (Operator::Less, Number(a), Number(b)) => Truth(a < b),
            (Operator::Greater, Number(a), Number(b)) => Truth(a > b),
            (Operator::Add, Text(_), Text(_)) => self.format(&[left, right]),
            (Operator::Add, ..) if !self.is_python() => self.format(&[left, right]),
            (Operator::Divide, Datum::Path(a), Text(b) | Datum::Path(b))
            | (Operator::Divide, Text(a), Datum::Path(b))
                if self.affords_text((a.len() + b.len()) * 16) =>
            {
                Datum::path(&Path::new(&**a).join(&**b))
            }
            (Operator::Equal, Text(_), Text(_))
            | (Operator::Equal, Number(_), Number(_))
            | (Operator::Equal, Truth(_), Truth(_)) => Truth(left.is_same(&right)),
            (Operator::Equal, Text(_) | Number(_), Datum::Nothing) => Truth(false),
            (Operator::Equal, Datum::Nothing, Datum::Nothing) if self.is_python() => Truth(true),
            (Operator::In, Text(part), Text(whole)) if self.affords_text(whole.len()) => {
                Truth(whole.contains(&**part))
            }
            (Operator::Add | Operator::Subtract | Operator::Divide, ..) if self.is_python() => {
                self.lose_sight_of([&left, &right])
            }
            _ => {
                if let Datum::File(file) = &right {
                    self.lose_track_of(file);
                }
                self.unknown();
                Datum::Plain
            }
        }
    }

    pub fn member(&mut self, object: &Datum, name: &str) -> Datum {
        if !self.is_python() && listed(JAVASCRIPT_ESCAPES, name) {
            return self.opaque();
        }
        match object {
            Datum::Library(module) if self.library.knows(&format!("{module}.{name}")) => {
                return self.library_value(&format!("{module}.{name}"));
            }
            Datum::Library(_) if name == "__name__" => return Datum::Plain,
            Datum::Path(path) if name == "parent" => {
                return Datum::path(Path::new(&**path).parent().unwrap_or(Path::new(&**path)));
            }
            Datum::Path(path) if name == "suffix" && !path.ends_with('.') => {
                let ending = Path::new(&**path).extension().map(|ending| format!(".{}", ending.display()));
                return Datum::text(&ending.unwrap_or_default());
            }
            Datum::Path(path) if name == "name" && !path.ends_with('.') => {
                return Datum::text(path.rsplit('/').next().unwrap_or_default());
            }
            _ if self.is_python() && !listed(self.library.methods, name) => return self.opaque(),
            _ if self.is_python() => {}
            Datum::Text(_) | Datum::List(_) if name == "length" => {
                return self.length(object).unwrap_or(Datum::Plain);
            }
            _ => {
                if let Some(found) = self.entry(object, name).filter(|found| !matches!(found, Datum::Nothing))
                {
                    return found;
                }
            }
        }
        let unknown = self.lose_sight_of([object]);
        if name == "length" && object.is_plain() { Datum::Plain } else { unknown }
    }

    pub fn length(&mut self, value: &Datum) -> Option<Datum> {
        let length = match value {
            Datum::Text(text) => self.indexable(text)?.chars().count(),
            Datum::List(slot) => self.items(*slot)?.len(),
            _ => return None,
        };
        Some(Datum::Number(length as i64))
    }

    /// The text, if the language counts its characters as Rust does. JavaScript takes some for two.
    pub fn indexable<'t>(&mut self, text: &'t str) -> Option<&'t str> {
        let is_alike = self.affords_text(text.len())
            && (self.is_python() || text.chars().all(|letter| letter.len_utf16() == 1));
        is_alike.then_some(text)
    }

    pub fn index(&mut self, object: &Datum, key: &Datum) -> Datum {
        let found = match (object, key) {
            (_, Datum::Text(name)) if !self.is_python() => return self.member(object, name),
            (Datum::Table(_), Datum::Text(name)) => {
                self.entry(object, name).filter(|found| !matches!(found, Datum::Nothing))
            }
            (Datum::List(slot), Datum::Number(index)) => self.items(*slot).and_then(|items| {
                let from_end = if *index < 0 && self.is_python() { items.len() as i64 } else { 0 };
                items.get(usize::try_from(index + from_end).ok()?).cloned()
            }),
            _ => None,
        };
        self.takes_by_unknown_key |= !self.is_python() && !matches!(key, Datum::Number(_));
        found.unwrap_or_else(|| self.lose_sight_of([object, key]))
    }

    /// Ends that are negative count from the end, and a missing one is the end itself.
    pub fn slice(&mut self, object: &Datum, from: &Datum, to: &Datum) -> Option<Datum> {
        let range = |length: usize| {
            let place = |end: &Datum, missing: usize| match end {
                Datum::Nothing => Some(missing),
                Datum::Number(at) => {
                    Some((if *at < 0 { at + length as i64 } else { *at }).clamp(0, length as i64) as usize)
                }
                _ => None,
            };
            let from = place(from, 0)?;
            Some(from..place(to, length)?.max(from))
        };
        match object {
            Datum::Text(text) => {
                let range = range(self.indexable(text)?.chars().count())?;
                Some(Datum::text(&text.chars().take(range.end).skip(range.start).collect::<String>()))
            }
            Datum::List(slot) => {
                let items = self.items(*slot)?;
                Some(self.list(items[range(items.len())?].to_vec()))
            }
            _ => None,
        }
    }

    pub fn store(&mut self, container: Datum, key: Datum, value: Datum) {
        match (&container, &key) {
            (Datum::Library(module), Datum::Text(name))
                if listed("process.exitCode sys.stdout sys.stderr", &format!("{module}.{name}")) =>
            {
                self.lose_sight_of([&value]);
                return;
            }
            (Datum::Library(_), _) => _ = self.opaque(),
            (_, Datum::Text(name)) if !self.is_python() && listed(JAVASCRIPT_ESCAPES, name) => {
                _ = self.opaque()
            }
            (Datum::List(slot), Datum::Number(index)) if value.is_plain() => {
                let mut items = self.items(*slot).map(Rc::unwrap_or_clone).unwrap_or_default();
                if let Some(item) = usize::try_from(*index).ok().and_then(|index| items.get_mut(index)) {
                    *item = value;
                    return self.set_items(*slot, items);
                }
            }
            _ => {}
        }
        self.note_stored(&key, &value);
        self.lose_sight_of([&container, &key, &value]);
    }
}

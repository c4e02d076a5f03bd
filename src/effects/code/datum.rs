//! What is known of a value.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use super::tree::{Function, Literal};

/// The index of a variable, or of the contents of a list or a table, in the machine.
pub type Slot = usize;

#[derive(Clone)]
pub enum Datum {
    Unknown,
    /// A number, a text or a truth that is not known.
    Plain,
    Nothing,
    Truth(bool),
    Number(i64),
    Text(Rc<str>),
    /// One of Python's `pathlib`.
    Path(Rc<str>),
    List(Slot),
    /// Its slot holds each key followed by its value.
    Table(Slot),
    /// What the slot of a list or a table holds, while that is known.
    Items(Rc<Vec<Datum>>),
    File(Rc<OpenFile>),
    Function(Rc<Closure>),
    /// A module or a function of the library, by its dotted name.
    Library(Rc<str>),
}

#[derive(Default)]
pub struct OpenFile {
    pub path: Option<PathBuf>,
    pub writes: bool,
    /// It is read and written as UTF-8 text, from one end to the other.
    pub is_plain: bool,
    pub keeps_line_ends: bool,
    /// Some of it has been read.
    pub is_used: Cell<bool>,
    /// A variable holds it, so what was written may not be on disk yet.
    pub is_held: Cell<bool>,
    pub is_closed: Cell<bool>,
}

pub struct Closure {
    pub function: Rc<Function>,
    pub defaults: Vec<Option<Datum>>,
    pub scope: Rc<Namespace>,
    pub has_escaped: Cell<bool>,
}

#[derive(Default)]
pub struct Namespace {
    pub names: RefCell<HashMap<String, Slot>>,
    pub outer: Option<Rc<Namespace>>,
    pub is_block: bool,
}

/// The arguments of a call.
#[derive(Default)]
pub struct Given {
    pub positional: Vec<Datum>,
    pub named: Vec<(String, Datum)>,
    /// Some came from a list or a table, so none is known by its place.
    pub is_spread: bool,
}

impl Datum {
    pub fn of(literal: &Literal) -> Datum {
        match literal {
            Literal::Unknown => Datum::Unknown,
            Literal::Plain => Datum::Plain,
            Literal::Nothing => Datum::Nothing,
            Literal::Truth(truth) => Datum::Truth(*truth),
            Literal::Number(number) => Datum::Number(*number),
            Literal::Text(text) => Datum::Text(text.clone()),
        }
    }

    pub fn text(text: &str) -> Datum {
        Datum::Text(text.into())
    }

    /// Spelled as `pathlib` does, without `.` and doubled slashes.
    pub fn path(path: &Path) -> Datum {
        let tidy: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
        tidy.to_str()
            .map_or(Datum::Unknown, |text| Datum::Path(if text.is_empty() { "." } else { text }.into()))
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Datum::Text(text) = self { Some(text) } else { None }
    }

    pub fn as_path(&self) -> Option<&str> {
        if let Datum::Text(text) | Datum::Path(text) = self { Some(text) } else { None }
    }

    pub fn is_same(&self, other: &Datum) -> bool {
        match (self, other) {
            (Datum::Unknown, Datum::Unknown)
            | (Datum::Plain, Datum::Plain)
            | (Datum::Nothing, Datum::Nothing) => true,
            (Datum::Truth(a), Datum::Truth(b)) => a == b,
            (Datum::Number(a), Datum::Number(b)) => a == b,
            (Datum::Text(a), Datum::Text(b)) | (Datum::Path(a), Datum::Path(b)) => a == b,
            (Datum::Library(a), Datum::Library(b)) => a == b,
            (Datum::List(a), Datum::List(b)) | (Datum::Table(a), Datum::Table(b)) => a == b,
            _ => false,
        }
    }

    pub fn is_plain(&self) -> bool {
        matches!(self, Datum::Plain | Datum::Nothing | Datum::Truth(_) | Datum::Number(_) | Datum::Text(_))
    }
}

impl Namespace {
    /// This one, and then each around it.
    pub fn chain(&self) -> impl Iterator<Item = &Namespace> {
        std::iter::successors(Some(self), |scope| scope.outer.as_deref())
    }

    pub fn own(&self, name: &str) -> Option<Slot> {
        self.names.borrow().get(name).copied()
    }

    pub fn find(&self, name: &str) -> Option<Slot> {
        self.chain().find_map(|scope| scope.own(name))
    }
}

impl Given {
    pub fn of(positional: Vec<Datum>) -> Given {
        Given { positional, ..Given::default() }
    }

    /// An argument by its place or by its name.
    pub fn get(&self, index: usize, name: &str) -> Option<&Datum> {
        self.positional.get(index).or_else(|| self.by_name(name))
    }

    pub fn by_name(&self, name: &str) -> Option<&Datum> {
        self.named.iter().find(|(given, _)| given == name).map(|(_, value)| value)
    }

    /// The arguments, if they are all given by place.
    pub fn in_order(&self) -> Option<&[Datum]> {
        (self.named.is_empty() && !self.is_spread).then_some(&self.positional)
    }

    pub fn all(&self) -> impl Iterator<Item = &Datum> {
        self.positional.iter().chain(self.named.iter().map(|(_, value)| value))
    }
}

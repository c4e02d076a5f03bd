//! Words and streams, known in full or only by their shape.

pub use crate::effects::UNKNOWN;

/// What is known of a text, from most to least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    Exact,
    /// A number. `1` stands in for it, which is as harmless in any script as the real one.
    Digits,
    /// Names of files or commits, which are not options.
    Names,
    /// Lines that start with a number and a colon, as from `grep -n`.
    Numbered,
    Any,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Arg {
    pub text: String,
    pub shape: Shape,
    /// It came from a glob or a search, so the command did not single this file out.
    pub swept: bool,
    /// Its unknown part was not quoted, and may be several words.
    pub splits: bool,
}

#[derive(Debug, Clone)]
pub enum Stream {
    Known(Vec<u8>),
    /// Known lines in an order that is not, as from `find`.
    Listing(Vec<u8>),
    /// Known but for some words, such as a date. That is enough to count its lines.
    Roughly(Vec<u8>),
    Unknown(Shape),
}

/// How a command ends, as far as can be told.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Succeeds,
    Fails,
    /// It was followed step by step, and any doubt about it has been noted.
    Works,
    /// Nothing suggests that it fails, so what follows `&&` is charged as an estimate.
    Likely,
    Unknown,
}

impl Arg {
    pub fn exact(text: impl Into<String>) -> Arg {
        Arg { text: text.into(), shape: Shape::Exact, swept: false, splits: false }
    }

    pub fn swept(text: impl Into<String>) -> Arg {
        Arg { swept: true, ..Arg::exact(text) }
    }

    pub fn unknown(shape: Shape) -> Arg {
        match shape {
            Shape::Digits => Arg { shape, ..Arg::exact("1") },
            Shape::Names => Arg { shape, ..Arg::exact(UNKNOWN) },
            _ => Arg { shape: Shape::Any, ..Arg::exact(UNKNOWN) },
        }
    }

    pub fn known(&self) -> Option<&str> {
        (self.shape == Shape::Exact).then_some(&self.text)
    }

    /// A part of this word's text, as a word of its own.
    pub fn part(&self, text: &str) -> Arg {
        let shape =
            if text.contains(UNKNOWN) || self.shape == Shape::Digits { self.shape } else { Shape::Exact };
        Arg { text: text.to_owned(), shape, ..*self }
    }

    pub fn joined(args: &[Arg], separator: &str) -> Arg {
        let text = args.iter().map(|arg| arg.text.as_str()).collect::<Vec<_>>().join(separator);
        let shape = args.iter().map(|arg| arg.shape).max().unwrap_or(Shape::Exact);
        Arg { text, shape, swept: args.iter().any(|arg| arg.swept), splits: false }
    }
}

impl Stream {
    pub const ANY: Stream = Stream::Unknown(Shape::Any);
    pub const EMPTY: Stream = Stream::Known(Vec::new());

    pub fn of(arg: Arg) -> Stream {
        match arg.shape {
            Shape::Exact => Stream::Known(arg.text.into_bytes()),
            _ => Stream::Roughly(arg.text.into_bytes()),
        }
    }

    pub fn line(arg: &Arg) -> Stream {
        match arg.shape {
            Shape::Exact => Stream::Known(format!("{}\n", arg.text).into_bytes()),
            // Any word of the line may become an argument.
            shape
                if arg
                    .text
                    .split_whitespace()
                    .all(|word| word == "1" || shape == Shape::Names && !word.starts_with('-')) =>
            {
                Stream::Unknown(shape)
            }
            _ => Stream::Roughly(format!("{}\n", arg.text).into_bytes()),
        }
    }

    /// The shape of any part of it.
    pub fn shape(&self) -> Shape {
        match self {
            Stream::Known(_) | Stream::Roughly(_) => Shape::Any,
            Stream::Listing(_) => Shape::Names,
            Stream::Unknown(shape) => *shape,
        }
    }

    pub fn known(self) -> Option<Vec<u8>> {
        if let Stream::Known(bytes) = self { Some(bytes) } else { None }
    }

    /// The text, if its lines are known in any order.
    pub fn lines(&self) -> Option<&str> {
        match self {
            Stream::Known(bytes) | Stream::Listing(bytes) => std::str::from_utf8(bytes).ok(),
            Stream::Roughly(_) | Stream::Unknown(_) => None,
        }
    }

    pub fn append(&mut self, more: Stream) {
        match (&mut *self, more) {
            (_, Stream::Known(more)) if more.is_empty() => {}
            (Stream::Known(bytes), more) if bytes.is_empty() => *self = more,
            (Stream::Known(bytes), Stream::Known(more)) | (Stream::Listing(bytes), Stream::Listing(more)) => {
                bytes.extend(more)
            }
            (Stream::Roughly(bytes), Stream::Known(more) | Stream::Roughly(more)) => bytes.extend(more),
            (Stream::Known(bytes), Stream::Roughly(more)) => {
                *self = Stream::Roughly([std::mem::take(bytes), more].concat())
            }
            (own, more) if own.shape() == more.shape() => *self = Stream::Unknown(more.shape()),
            _ => *self = Stream::ANY,
        }
    }
}

impl Status {
    pub fn of(succeeds: bool) -> Status {
        if succeeds { Status::Succeeds } else { Status::Fails }
    }

    pub fn negated(self) -> Status {
        match self {
            Status::Succeeds => Status::Fails,
            Status::Fails => Status::Succeeds,
            _ => Status::Unknown,
        }
    }
}

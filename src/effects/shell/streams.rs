//! Where a command's input comes from and where its output goes.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

use super::value::Stream;

#[derive(Clone)]
pub enum Sink {
    File(PathBuf),
    /// A pipe or a substitution.
    /// The number is how many undecided branches were open when it began.
    Captured(Rc<RefCell<Stream>>, usize),
}

pub enum Input {
    Stream(Stream),
    /// Not read unless a command's text depends on it.
    File(PathBuf),
}

/// A descriptor that is not listed goes to the terminal, or nowhere.
#[derive(Clone)]
pub struct Streams {
    /// Shared, since what one command of a group reads is gone for the next.
    pub input: Rc<RefCell<Input>>,
    pub outputs: Vec<(i32, Sink)>,
    /// Files read by earlier stages of the pipeline, which run at the same time as this one.
    pub racing_from: Option<usize>,
    /// Standard input is a pipe or a text, not the harness's own.
    pub is_fed: bool,
}

impl Default for Streams {
    fn default() -> Self {
        Streams {
            input: Rc::new(RefCell::new(Input::Stream(Stream::ANY))),
            outputs: Vec::new(),
            racing_from: None,
            is_fed: false,
        }
    }
}

impl Streams {
    pub fn sink(&self, descriptor: i32) -> Option<Sink> {
        self.outputs.iter().find(|(number, _)| *number == descriptor).map(|(_, sink)| sink.clone())
    }

    pub fn point(&mut self, descriptor: i32, sink: Option<Sink>) {
        self.outputs.retain(|(number, _)| *number != descriptor);
        self.outputs.extend(sink.map(|sink| (descriptor, sink)));
    }

    pub fn feed(&mut self, stream: Stream) {
        self.is_fed = true;
        self.input = Rc::new(RefCell::new(Input::Stream(stream)));
    }

    /// Puts back what a command left unread.
    pub fn leave(&self, rest: Stream) {
        self.input.replace(Input::Stream(rest));
    }

    pub fn input_length(&self) -> Option<usize> {
        match &*self.input.borrow() {
            Input::Stream(Stream::Known(bytes) | Stream::Listing(bytes)) => Some(bytes.len()),
            Input::Stream(_) => None,
            Input::File(_) => Some(usize::MAX),
        }
    }

    /// Whether anything depends on what is printed.
    pub fn is_heard(&self) -> bool {
        self.sink(1).is_some()
    }

    pub fn is_captured(&self) -> bool {
        matches!(self.sink(1), Some(Sink::Captured(..)))
    }
}

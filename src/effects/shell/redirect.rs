//! Where a command's input comes from and where its output goes.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rable::{Node, NodeKind};

use super::state::Shell;
use super::value::{Arg, Shape, Status, Stream};
use super::walk::raw;
use super::word::Quoting;
use crate::model::Content;
use crate::platform::paths;

#[derive(Clone)]
enum Sink {
    File(PathBuf),
    /// A pipe or a substitution.
    /// The number is how many undecided branches were open when it began.
    Captured(Rc<RefCell<Stream>>, usize),
}

enum Source {
    Stream(Stream),
    /// Not read unless a command's text depends on it.
    File(PathBuf),
}

/// A descriptor that is not listed goes to the terminal, or nowhere.
#[derive(Clone)]
pub struct Streams {
    /// Shared, since what one command of a group reads is gone for the next.
    input: Rc<RefCell<Source>>,
    outputs: Vec<(i32, Sink)>,
    /// Files read by earlier stages of the pipeline, which run at the same time as this one.
    pub racing_from: Option<usize>,
    /// Standard input is a pipe or a text, not the harness's own.
    pub is_fed: bool,
}

impl Default for Streams {
    fn default() -> Self {
        Streams {
            input: Rc::new(RefCell::new(Source::Stream(Stream::ANY))),
            outputs: Vec::new(),
            racing_from: None,
            is_fed: false,
        }
    }
}

impl Streams {
    fn sink(&self, descriptor: i32) -> Option<Sink> {
        self.outputs.iter().find(|(number, _)| *number == descriptor).map(|(_, sink)| sink.clone())
    }

    fn point(&mut self, descriptor: i32, sink: Option<Sink>) {
        self.outputs.retain(|(number, _)| *number != descriptor);
        self.outputs.extend(sink.map(|sink| (descriptor, sink)));
    }

    pub fn feed(&mut self, stream: Stream) {
        self.is_fed = true;
        self.input = Rc::new(RefCell::new(Source::Stream(stream)));
    }

    /// Puts back what a command left unread.
    pub fn leave(&self, rest: Stream) {
        self.input.replace(Source::Stream(rest));
    }

    pub fn input_length(&self) -> Option<usize> {
        match &*self.input.borrow() {
            Source::Stream(Stream::Known(bytes) | Stream::Listing(bytes)) => Some(bytes.len()),
            Source::Stream(_) => None,
            Source::File(_) => Some(usize::MAX),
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

impl Shell<'_> {
    /// Runs `work` in a subshell, fed with `input` if any, and returns what it prints.
    pub fn capture(
        &mut self,
        input: Option<Stream>,
        work: impl FnOnce(&mut Self) -> Status,
    ) -> (Stream, Status) {
        let buffer = Rc::new(RefCell::new(Stream::EMPTY));
        let status = self.subshell(|shell| {
            input.into_iter().for_each(|input| shell.streams.feed(input));
            shell.streams.point(1, Some(Sink::Captured(buffer.clone(), shell.forks)));
            work(shell)
        });
        (buffer.replace(Stream::ANY), status)
    }

    /// Consumes standard input, of which only the shape is wanted.
    pub fn skip_input(&mut self) -> Shape {
        let shape = if let Source::Stream(stream) = &*self.streams.input.borrow() {
            stream.shape()
        } else {
            Shape::Any
        };
        self.streams.leave(Stream::Unknown(shape));
        shape
    }

    /// Consumes standard input.
    pub fn take_input(&mut self) -> Stream {
        let stream = match self.streams.input.replace(Source::Stream(Stream::ANY)) {
            Source::Stream(stream) => stream,
            Source::File(path) => self.file_stream(&path),
        };
        self.streams.leave(Stream::Unknown(stream.shape()));
        stream
    }

    /// What reading an operand gives: a file, or standard input for `-`.
    pub fn read_operand(&mut self, operand: &Arg) -> Stream {
        match self.path(operand) {
            _ if operand.text == "-" || operand.text == "/dev/stdin" => self.take_input(),
            Some(path) => self.file_stream(&path),
            None => Stream::ANY,
        }
    }

    fn file_stream(&self, path: &Path) -> Stream {
        match path {
            _ if path == Path::new("/dev/null") => Stream::EMPTY,
            _ if self.is_thorough() && !paths::is_sink(path) && !path.starts_with("/proc") => {
                self.view.text(path).map_or(Stream::ANY, |text| Stream::Known(Rc::unwrap_or_clone(text)))
            }
            _ => Stream::ANY,
        }
    }

    pub fn print(&mut self, descriptor: i32, output: Stream) {
        let output =
            if output.lines().is_none_or(|text| self.view.afford(text.len())) { output } else { Stream::ANY };
        match self.streams.sink(descriptor) {
            None => {}
            // What a branch prints may not be printed.
            Some(Sink::Captured(buffer, forks)) if forks < self.forks => {
                buffer.borrow_mut().append(Stream::Unknown(output.shape()))
            }
            Some(Sink::Captured(buffer, _)) => buffer.borrow_mut().append(output),
            Some(Sink::File(path)) => self.pour(&path, &output),
        }
    }

    /// Adds a stream to the end of a file.
    pub fn pour(&mut self, path: &Path, stream: &Stream) {
        match stream {
            Stream::Known(bytes) if bytes.is_empty() => {}
            Stream::Known(bytes) => self.view.append(path, Some(bytes)),
            Stream::Roughly(bytes) | Stream::Listing(bytes) => {
                self.view.doubt();
                self.view.append(path, Some(bytes));
            }
            Stream::Unknown(_) => self.view.append(path, None),
        }
    }

    /// A program that is not fully modelled may also complain.
    pub fn print_errors(&mut self) {
        if let Some(Sink::File(path)) = self.streams.sink(2) {
            self.view.append(&path, None);
        }
    }

    /// Applies redirects to the streams, creating and truncating files as the shell does first.
    pub fn redirect(&mut self, redirects: &[Node]) {
        for redirect in redirects {
            match &redirect.kind {
                NodeKind::HereDoc { content, quoted, fd, .. } => {
                    let body = if *quoted {
                        Arg::exact(content)
                    } else {
                        self.expand_whole(content, Quoting::Heredoc)
                    };
                    if *fd <= 0 {
                        self.streams.feed(Stream::of(body));
                    }
                }
                NodeKind::Redirect { op, target, fd, .. } if op == "<<<" => {
                    let text = self.expand_whole(raw(target), Quoting::Word);
                    if *fd <= 0 {
                        self.streams.feed(Stream::line(&text));
                    }
                }
                NodeKind::Redirect { op, target, fd, varfd } => {
                    self.redirect_to(op, raw(target), if varfd.is_some() { i32::MAX } else { *fd })
                }
                _ => self.opaque("a redirect that cannot be read"),
            }
        }
    }

    fn redirect_to(&mut self, operator: &str, word: &str, descriptor: i32) {
        let own = if descriptor >= 0 { descriptor } else { i32::from(!operator.starts_with('<')) };
        if let Some(script) =
            word.strip_prefix("<(").and_then(|rest| rest.strip_suffix(')')).filter(|_| own == 0)
        {
            let (output, _) = self.capture(None, |shell| shell.script(script));
            return self.streams.feed(output);
        }
        // To zsh, `>!` is an operator, and a second output is written as well as the first.
        if word.starts_with('!') && self.env.may_be_zsh && operator.contains('>') {
            match &word[1..] {
                "" => self.blind("a redirect with `!`"),
                file => self.expand(file).iter().for_each(|file| self.write_unknown("a redirect", file)),
            }
            self.differs_in_zsh();
        }
        if own == 1 && matches!(self.streams.sink(1), Some(Sink::File(_))) && !operator.contains('&') {
            self.differs_in_zsh();
        }
        let target =
            <[Arg; 1]>::try_from(self.expand(word)).map_or_else(|_| Arg::unknown(Shape::Any), |[only]| only);
        if target.text.starts_with("/dev/tcp/") || target.text.starts_with("/dev/udp/") {
            return self.opaque("a network redirect");
        }
        let copied = match (operator, target.text.as_str()) {
            (">&-", _) => Some(-1),
            (">&" | "<&", number) if number.parse::<i32>().is_ok() => number.parse().ok(),
            (_, "/dev/stdout") => Some(1),
            (_, "/dev/stderr") => Some(2),
            (_, path) => path.strip_prefix("/dev/fd/").and_then(|number| number.parse().ok()),
        };
        let sink = match (operator, copied) {
            ("<" | "<&", _) => {
                self.open(&target);
                let source = self
                    .path(&target)
                    .filter(|_| copied.is_none())
                    .map_or(Source::Stream(Stream::ANY), Source::File);
                if matches!(&source, Source::File(path) if !paths::is_sink(path) && self.view.behind(path) == Content::Absent)
                {
                    self.view.doubt();
                }
                self.streams.input =
                    if own == 0 { Rc::new(RefCell::new(source)) } else { self.streams.input.clone() };
                return;
            }
            (_, Some(other)) => self.streams.sink(other),
            _ => self.create(&target, operator).map(Sink::File),
        };
        if operator.starts_with('&') || operator == ">&" && copied.is_none() {
            self.streams.point(2, sink.clone());
        }
        self.streams.point(own, sink);
    }

    /// Opens a file for writing, as `>`, `>>` or `<>` does. `None` if there is no file to follow.
    pub fn create(&mut self, target: &Arg, operator: &str) -> Option<PathBuf> {
        if self.path(target).is_some_and(|path| paths::is_sink(&paths::normalize(&path))) {
            return None;
        }
        let path = self.target("a redirect", target)?;
        let is_raced = self.streams.racing_from.is_some_and(|start| {
            self.effects
                .opened
                .get(start..)
                .is_some_and(|read| read.iter().take(1000).any(|read| *read == path))
        });
        // Two descriptors on one file overwrite each other, and so does a stage that another still reads for.
        if is_raced
            || self
                .streams
                .outputs
                .iter()
                .any(|(_, sink)| matches!(sink, Sink::File(open) if *open == self.view.locate(&path, true)))
        {
            self.view.doubt();
        }
        let content = match self.view.behind(&path) {
            _ if operator == "<>" || is_raced => Content::Unknown,
            existing if operator.ends_with(">>") && existing != Content::Absent => existing,
            _ => Content::text(""),
        };
        self.view.create(&path, content);
        Some(self.view.locate(&path, true))
    }
}

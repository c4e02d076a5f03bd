//! Redirects, and reading and printing through them.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rable::{Node, NodeKind};

use super::state::Shell;
use super::streams::{Input, Sink};
use super::value::{Arg, Shape, Status, Stream};
use super::walk::raw;
use super::word::Quoting;
use crate::model::Content;
use crate::platform::paths;

impl Shell<'_> {
    /// Runs `work` in a subshell, fed with `input` if any, and returns what it prints.
    pub fn capture(
        &mut self,
        input: Option<Stream>,
        work: impl FnOnce(&mut Self) -> Status,
    ) -> (Stream, Status) {
        let buffer = Rc::new(RefCell::new(Stream::EMPTY));
        let status = self.subshell(|shell| {
            if let Some(input) = input {
                shell.streams.feed(input);
            }
            shell.streams.point(1, Some(Sink::Captured(buffer.clone(), shell.forks)));
            work(shell)
        });
        (buffer.replace(Stream::ANY), status)
    }

    /// Consumes standard input, of which only the shape is wanted.
    pub fn skip_input(&mut self) -> Shape {
        let shape = if let Input::Stream(stream) = &*self.streams.input.borrow() {
            stream.shape()
        } else {
            Shape::Any
        };
        self.streams.leave(Stream::Unknown(shape));
        shape
    }

    /// Consumes standard input.
    pub fn take_input(&mut self) -> Stream {
        let stream = match self.streams.input.replace(Input::Stream(Stream::ANY)) {
            Input::Stream(stream) => stream,
            Input::File(path) => self.file_stream(&path),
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
        if own == 0
            && let Some(script) = word.strip_prefix("<(").and_then(|rest| rest.strip_suffix(')'))
        {
            let (output, _) = self.capture(None, |shell| shell.script(script));
            return self.streams.feed(output);
        }
        // To zsh, `>!` is an operator, and a second output is written as well as the first.
        if word.starts_with('!') && self.env.may_be_zsh && operator.contains('>') {
            match &word[1..] {
                "" => self.blind("a redirect with `!`"),
                file => {
                    for file in self.expand(file) {
                        self.write_unknown("a redirect", &file);
                    }
                }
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
                let source = match self.path(&target) {
                    Some(path) if copied.is_none() => Input::File(path),
                    _ => Input::Stream(Stream::ANY),
                };
                if matches!(&source, Input::File(path) if !paths::is_sink(path) && self.view.behind(path) == Content::Absent)
                {
                    self.view.doubt();
                }
                if own == 0 {
                    self.streams.input = Rc::new(RefCell::new(source));
                }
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

//! From a word's raw text to arguments: braces, `~`, variables, substitutions, splitting and globs.

use super::glob;
use super::scan::Unclosed;
use super::state::Shell;
use super::value::{Arg, Shape, Status, Stream, UNKNOWN};
use super::word::{self, Piece, Quoting};
use super::{LONGEST_COMMAND, MOST_WORDS, TOO_DEEP, TOO_MANY_WORDS, WORD_COST, braces};
use crate::platform::paths::HERE;
use crate::text::Glob;

/// No path is longer.
const LONGEST_GLOB: usize = 4096;
const BLANKS: [char; 3] = [' ', '\t', '\n'];

/// One argument as it is being put together.
#[derive(Default)]
struct Field {
    parts: Vec<(Arg, bool)>,
}

impl Field {
    fn add(&mut self, arg: Arg, quoted: bool) {
        match self.parts.last_mut() {
            Some((last, was_quoted)) if *was_quoted == quoted => {
                last.text += &arg.text;
                last.shape = last.shape.max(arg.shape);
                last.swept |= arg.swept;
                last.splits |= arg.splits;
            }
            _ => self.parts.push((arg, quoted)),
        }
    }

    fn arg(&self) -> Arg {
        let args: Vec<Arg> = self.parts.iter().map(|(arg, _)| arg.clone()).collect();
        Arg { splits: self.parts.iter().any(|(arg, quoted)| !quoted && arg.splits), ..Arg::joined(&args, "") }
    }

    fn pattern(&self) -> String {
        self.parts
            .iter()
            .map(|(arg, quoted)| if *quoted { glob::escape(&arg.text) } else { arg.text.clone() })
            .collect()
    }

    fn has_bare(&self, letters: &[char]) -> bool {
        self.parts.iter().any(|(arg, quoted)| !quoted && arg.text.contains(letters))
    }
}

/// Any number of words, of which nothing is known.
fn any_words() -> Arg {
    Arg { splits: true, ..Arg::unknown(Shape::Any) }
}

impl Shell<'_> {
    /// The arguments that one word of a command stands for.
    pub fn expand(&mut self, raw: &str) -> Vec<Arg> {
        if let Some(script) = raw.strip_prefix("=(").and_then(|rest| rest.strip_suffix(')')) {
            self.capture(None, |shell| shell.script(script));
            return vec![Arg::unknown(Shape::Names)];
        }
        // `=name` is the path of that program.
        if raw.strip_prefix('=').is_some_and(word::is_name) {
            self.differs_in_zsh();
        }
        if !raw.contains(['\\', '$', '`', '"', '\'', '{', '*', '?', '[', '~', '(']) {
            return vec![Arg::exact(raw)];
        }
        let Some(pieces) = self.pieces(raw, Quoting::Word) else { return vec![Arg::unknown(Shape::Any)] };
        if pieces.contains(&Piece::Brace('{')) && !self.view.afford(0) {
            self.fields(&pieces, false);
            return vec![any_words()];
        }
        let Some(words) = braces::expand(pieces) else {
            self.limit = Some(braces::TOO_MANY);
            return Vec::new();
        };
        self.view.afford(words.len().saturating_sub(1) * WORD_COST);
        let fields: Vec<Field> = words.iter().flat_map(|word| self.fields(word, true)).collect();
        fields.iter().flat_map(|field| self.match_files(field)).collect()
    }

    /// The same where nothing is split or globbed: in an assignment, a heredoc or a `case`.
    pub fn expand_whole(&mut self, raw: &str, quoting: Quoting) -> Arg {
        let Some(pieces) = self.pieces(raw, quoting) else { return Arg::unknown(Shape::Any) };
        Arg::joined(&self.fields(&pieces, false).iter().map(Field::arg).collect::<Vec<_>>(), " ")
    }

    /// A word that is used as a pattern.
    pub fn expand_pattern(&mut self, raw: &str) -> Option<Glob> {
        let pieces = self.pieces(raw, Quoting::Word)?;
        let field = self.fields(&pieces, false).pop().unwrap_or_default();
        (field.arg().known().is_some() && !field.has_bare(&['('])).then(|| Glob::new(&field.pattern()))
    }

    fn pieces<'t>(&mut self, raw: &'t str, quoting: Quoting) -> Option<Vec<Piece<'t>>> {
        let is_command = |piece: &&Piece| matches!(piece, Piece::Command(..));
        match word::pieces(raw, quoting) {
            // The words of a heredoc were not counted with the script's.
            Ok(pieces) if pieces.iter().filter(is_command).count() > MOST_WORDS => {
                self.limit = Some(TOO_MANY_WORDS)
            }
            Ok(pieces) => return Some(pieces),
            Err(Unclosed::TooDeep) => self.limit = Some(TOO_DEEP),
            Err(Unclosed::Ended) => self.opaque("a quote or bracket that is not closed"),
        }
        None
    }

    fn fields(&mut self, pieces: &[Piece], split: bool) -> Vec<Field> {
        let (mut fields, mut field) = (Vec::new(), Field::default());
        for (index, piece) in pieces.iter().enumerate() {
            let (values, quoted) = match piece {
                Piece::Bare(text) if index == 0 && text.starts_with('~') => {
                    let (user, rest) = text.split_at(text.find('/').unwrap_or(text.len()));
                    field.add(
                        if user == "~" {
                            Arg::joined(&self.variable("HOME"), " ")
                        } else {
                            Arg::unknown(Shape::Names)
                        },
                        true,
                    );
                    field.add(Arg::exact(rest), false);
                    continue;
                }
                Piece::Bare(text) => {
                    field.add(Arg::exact(&**text), false);
                    continue;
                }
                Piece::Quoted(text) => (vec![Arg::exact(&**text)], true),
                Piece::Brace(brace) => (vec![Arg::exact(*brace)], true),
                Piece::Parameter(body, quoted) => {
                    let values = self.parameter(body);
                    self.compare_with_zsh(&values, split && !quoted, pieces.get(index + 1));
                    (values, *quoted)
                }
                Piece::Command(script, quoted) => (vec![self.substitute(script)], *quoted),
                Piece::Arithmetic(expression) => (vec![self.arithmetic(expression)], true),
                Piece::Process(script, is_fed) => {
                    self.capture(is_fed.then_some(Stream::ANY), |shell| shell.script(script));
                    (vec![Arg::exact("/dev/fd/63")], true)
                }
            };
            let is_split = split && !quoted;
            if !self.affords_values(&values, is_split) || is_split && self.env.variables.contains_key("IFS") {
                field.add(any_words(), false);
                continue;
            }
            for (position, value) in values.into_iter().enumerate() {
                if position > 0 {
                    fields.push(std::mem::take(&mut field));
                }
                if !is_split {
                    field.add(value, quoted);
                    continue;
                }
                for (position, text) in value.text.split(BLANKS).enumerate() {
                    if position > 0 && !field.parts.is_empty() {
                        fields.push(std::mem::take(&mut field));
                    }
                    if !text.is_empty() {
                        let splits = text.contains(UNKNOWN) || value.shape == Shape::Digits;
                        field.add(Arg { splits, ..value.part(text) }, false);
                    }
                }
            }
        }
        fields.push(field);
        fields.retain(|field| !field.parts.is_empty());
        fields
    }

    /// Whether the values of one expansion are few and short enough to be followed.
    fn affords_values(&self, values: &[Arg], is_split: bool) -> bool {
        let (mut bytes, mut words) = (0, 0);
        for value in values {
            bytes += value.text.len();
            words += if is_split { value.text.split_ascii_whitespace().count() } else { 1 };
        }
        bytes <= LONGEST_COMMAND
            && words <= MOST_WORDS
            && self.view.afford(bytes + words.saturating_sub(1) * WORD_COST)
    }

    /// zsh neither splits nor globs a variable, and takes `$x[1]` for an index and `$x:h` for a modifier.
    fn compare_with_zsh(&mut self, values: &[Arg], is_split: bool, next: Option<&Piece>) {
        let is_several =
            is_split && values.iter().any(|value| value.text.contains([' ', '\t', '\n', '*', '?', '[']));
        let is_modified = match next {
            Some(Piece::Bare(text) | Piece::Quoted(text)) => {
                text.starts_with('[')
                    || text
                        .strip_prefix(':')
                        .is_some_and(|rest| rest.starts_with(|letter| "aAcehlPqQrstu".contains(letter)))
            }
            _ => false,
        };
        if is_several || is_modified {
            self.differs_in_zsh();
        }
    }

    fn match_files(&mut self, field: &Field) -> Vec<Arg> {
        let arg = field.arg();
        if !field.has_bare(&['*', '?', '[', '(']) {
            return vec![arg];
        }
        let pattern = field.pattern();
        if !field.has_bare(&['(']) && Glob::new(&pattern).literal().is_some() {
            return vec![arg];
        }
        if field.has_bare(&['(']) && glob::may_run_code(&pattern) {
            self.opaque_in_zsh("a glob qualifier");
        }
        // Listing a whole tree is worth it only if something is written.
        let is_deep = self.env.may_be_zsh && pattern.contains("**/");
        let is_plain = arg.known().is_some()
            && pattern.len() <= LONGEST_GLOB
            && !self.env.odd_globs
            && !field.has_bare(&['('])
            && (!is_deep || self.is_thorough());
        let pattern = HERE.as_in_bash(&pattern);
        let paths = match self.env.cwd.as_deref() {
            _ if !is_plain => None,
            Some(cwd) => glob::expand(&self.view, cwd, &pattern, is_deep),
            None if pattern.starts_with('/') => glob::expand(&self.view, self.place.cwd, &pattern, is_deep),
            None => None,
        };
        // Where nothing matches, zsh does not run the command.
        if is_deep || paths.as_ref().is_some_and(Vec::is_empty) {
            self.differs_in_zsh();
        }
        match paths {
            Some(paths) if paths.is_empty() => vec![Arg { swept: true, ..arg }],
            Some(paths) => paths.into_iter().map(Arg::swept).collect(),
            None => {
                let fixed = arg.text.split(['*', '?', '[', '(', '!', '@', '+']).next().unwrap_or_default();
                vec![Arg {
                    text: format!("{fixed}{UNKNOWN}"),
                    shape: arg.shape.max(Shape::Names),
                    swept: true,
                    splits: arg.splits,
                }]
            }
        }
    }

    /// The value of `$(…)`.
    fn substitute(&mut self, script: &str) -> Arg {
        let (output, _) = self.capture(None, |shell| shell.script(script));
        match output.lines() {
            Some(text) => Arg {
                swept: matches!(output, Stream::Listing(_)),
                ..Arg::exact(text.trim_end_matches('\n').replace('\0', ""))
            },
            None => Arg::unknown(output.shape()),
        }
    }

    /// Arithmetic is not worked out. It gives a number, may set variables, and can hide a command.
    pub fn arithmetic(&mut self, expression: &str) -> Arg {
        let mut expanded = Arg::exact("");
        self.nested(|shell| {
            expanded = shell.expand_whole(expression, Quoting::Heredoc);
            Status::Unknown
        });
        let assigns =
            expression.replace("==", "").replace("<=", "").replace(">=", "").replace("!=", "").contains('=')
                || expression.contains("++")
                || expression.contains("--");
        let hides_command = |arg: &Arg| arg.text.contains("$(") || arg.text.contains('`');
        for name in
            expanded.text.split(|letter| !word::is_name_letter(letter)).filter(|name| word::is_name(name))
        {
            if self.env.variables.get(name).is_some_and(|value| value.iter().any(hides_command)) {
                self.opaque("a command inside arithmetic");
            }
            if assigns {
                self.set(name, vec![Arg::unknown(Shape::Digits)]);
            }
        }
        if hides_command(&expanded) {
            self.opaque("a command inside arithmetic");
        }
        Arg::unknown(Shape::Digits)
    }
}

//! Variables: assigning them, and `${…}` with its operators.

use std::rc::Rc;

use rable::{Node, NodeKind};

use super::state::{Shell, shape_as_unknown};
use super::value::{Arg, Shape, Status, UNKNOWN};
use super::word::{Quoting, is_name, is_name_letter};
use crate::model::OpaqueKind;
use crate::text::Glob;
use crate::text::{listed, wildcard};

pub const OWN_VARIABLES: &str = "AGENT_MIXER_";
/// Trimming tries every split of the text, so a longer one is left unknown.
const LONGEST_TRIMMED: usize = 1024;
const OPERATORS: [&str; 14] = [":-", ":+", ":=", ":?", "##", "%%", "//", "-", "+", "=", "?", "#", "%", "/"];
/// Variables that make a harmless program run or write something else.
const STEERING: &str = "PATH HOME CDPATH GLOBIGNORE POSIXLY_CORRECT ENV BASH* SHELL SHELLOPTS PS4 PROMPT_COMMAND ZDOTDIR *PAGER EDITOR VISUAL \
    BROWSER LESS* LD_* DYLD_* GCONV_PATH LOCPATH MALLOC_TRACE GIT_* GH_* SSH_ASKPASS XDG_* *_CONFIG *_CONFIG_* *_OPTIONS *_OPTS *RC \
    AWK* PERL* PYTHON* RUBY* NODE_PATH RUSTC* RUSTUP_* CARGO_HOME GOFLAGS GOTOOLCHAIN TAPE GZIP SSLKEYLOGFILE CURL_HOME npm_config_*";
/// Of those, the ones that steer the shell itself, or that a person's profile may have exported.
const AT_ONCE: &str = "PATH HOME CDPATH GLOBIGNORE POSIXLY_CORRECT BASH* SHELLOPTS PS4 PROMPT_COMMAND \
    *PAGER EDITOR VISUAL LESS* LD_* DYLD_* GIT_EXTERNAL_DIFF GIT_SSH* RIPGREP_CONFIG_PATH";
/// And the ones that only set how output looks.
const COSMETIC: &str = "GIT_AUTHOR_* GIT_COMMITTER_* GIT_TERMINAL_PROMPT GIT_OPTIONAL_LOCKS GIT_CONFIG_NOSYSTEM GH_REPO GH_HOST GH_TOKEN \
    GH_NO_UPDATE_NOTIFIER GH_PROMPT_DISABLED PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE PYTHONIOENCODING PYTHONUTF8 PYTHONHASHSEED SRC *_SRC";
/// And the ones that tests and builds are usually given, which review allows.
const FOR_RUNNERS: &str = "PATH PYTHONPATH PYTHONWARNINGS PYTHONFAULTHANDLER PYTHONDEVMODE NODE_PATH NODE_OPTIONS RUBYLIB RUBYOPT \
    RUSTUP_TOOLCHAIN CARGO_HOME GOFLAGS GOTOOLCHAIN JAVA_OPTS MAVEN_OPTS GRADLE_OPTS XDG_CACHE_HOME LD_LIBRARY_PATH";

impl Shell<'_> {
    pub fn set(&mut self, name: &str, value: Vec<Arg>) {
        if self.env.exports_all {
            Rc::make_mut(&mut self.env.exported).insert(name.to_owned());
        }
        let among = |patterns: &str| patterns.split_ascii_whitespace().any(|pattern| wildcard(pattern, name));
        let is_off = name.ends_with("PAGER")
            && value.iter().all(|arg| listed("cat", &arg.text) || arg.text.is_empty());
        if name.contains(|letter: char| letter.is_ascii_uppercase() || letter == '_')
            && among(STEERING)
            && !among(COSMETIC)
            && !is_off
        {
            // A name of the script's own, such as GIT_ROOT, steers nothing until it is exported.
            let steers =
                among(AT_ONCE) || self.env.exported.contains(name) || std::env::var_os(name).is_some();
            if steers && self.steering.iter().all(|(known, _)| known != name) {
                let kind = if among(FOR_RUNNERS) { OpaqueKind::Runner } else { OpaqueKind::Code };
                self.steering.push((name.to_owned(), kind));
            }
        }
        // zsh ties this one to PATH.
        if name == "path" {
            self.differs_in_zsh();
        }
        Rc::make_mut(&mut self.env.variables).insert(name.to_owned(), value);
    }

    /// An empty value stands for none, so that the programs after it can tell that it was touched.
    pub fn unset(&mut self, name: &str) {
        Rc::make_mut(&mut self.env.variables).remove(name);
        if name.starts_with(OWN_VARIABLES) {
            self.set(name, vec![Arg::exact("")]);
            self.export(name);
        }
    }

    /// Whether a variable that Mixer itself reads has been set or unset.
    pub fn has_touched_own_variable(&self) -> bool {
        self.env.variables.keys().chain(self.env.exported.iter()).any(|name| name.starts_with(OWN_VARIABLES))
    }

    pub fn export(&mut self, name: &str) {
        Rc::make_mut(&mut self.env.exported).insert(name.to_owned());
        if let Some(value) = self.env.variables.get(name).cloned() {
            self.set(name, value);
        }
    }

    pub fn variable(&self, name: &str) -> Vec<Arg> {
        let path = |path: Option<&std::path::Path>| {
            path.and_then(|path| path.to_str()).map_or_else(|| Arg::unknown(Shape::Names), Arg::exact)
        };
        let positional = self.env.variables.get("@").filter(|all| all.iter().all(|arg| !arg.splits));
        vec![
            match (name, self.env.variables.get(if name == "*" { "@" } else { name }), name.parse::<usize>())
            {
                (_, Some(value), _) => return value.clone(),
                (_, _, Ok(number @ 1..)) => positional.map_or_else(
                    || Arg::unknown(Shape::Any),
                    |all| all.get(number - 1).cloned().unwrap_or_else(|| Arg::exact("")),
                ),
                ("PWD", ..) => path(self.env.cwd.as_deref()),
                ("HOME", ..) => path(self.place.home),
                ("TMPDIR", ..) => path(self.place.temp),
                (
                    "?" | "$" | "!" | "#" | "RANDOM" | "SECONDS" | "LINENO" | "UID" | "PPID" | "PIPESTATUS",
                    ..,
                ) => Arg::unknown(Shape::Digits),
                ("USER" | "OLDPWD" | "SHELL" | "CLAUDE_PROJECT_DIR" | "VIRTUAL_ENV" | "0", ..) => {
                    Arg::unknown(Shape::Names)
                }
                _ => Arg::unknown(Shape::Any),
            },
        ]
    }

    pub fn is_tmpdir_unset(&self) -> bool {
        self.place.temp.is_none() && !self.env.variables.contains_key("TMPDIR")
    }

    /// Carries out `name=value`, and returns the name. `None` if the word is no assignment.
    pub fn assign<'t>(&mut self, raw: &'t str) -> Option<&'t str> {
        let (left, value) = raw.split_once('=')?;
        let (name, subscript) =
            left.trim_end_matches('+').split_once('[').unwrap_or((left.trim_end_matches('+'), ""));
        if !is_name(name) {
            return None;
        }
        let elements = value.strip_prefix('(').and_then(|list| list.strip_suffix(')'));
        let mut values = match elements {
            Some(list) => self.elements(list),
            None => vec![self.expand_whole(value, Quoting::Word)],
        };
        if !subscript.is_empty()
            || values.iter().any(|value| elements.is_some() && (value.splits || value.text.contains("]=")))
        {
            self.arithmetic(subscript);
            values = vec![Arg { splits: true, ..Arg::unknown(Shape::Any) }];
        } else if left.ends_with('+') {
            values.splice(..0, self.variable(name));
            values = if elements.is_some() { values } else { vec![Arg::joined(&values, "")] };
        }
        self.set(name, values);
        Some(name)
    }

    fn elements(&mut self, list: &str) -> Vec<Arg> {
        let lines = list
            .lines()
            .map(|line| line.split(" #").next().unwrap_or_default())
            .filter(|line| !line.trim_start().starts_with('#'));
        let command = format!(": {}", lines.collect::<Vec<_>>().join(" "));
        match self.parse(&command).as_deref() {
            Some([Node { kind: NodeKind::Command { words, .. }, .. }]) => self.expand_all(&words[1..]),
            _ => {
                self.opaque("an array that does not parse");
                vec![Arg::unknown(Shape::Any)]
            }
        }
    }

    /// The values of `$name` or `${body}`: several for an array.
    pub fn parameter(&mut self, body: &str) -> Vec<Arg> {
        if is_name(body) || body.len() == 1 && body != "*" {
            let mut values = self.variable(body);
            if values.len() > 1 && body != "@" {
                self.opaque_in_zsh("an array without an index");
            }
            values.truncate(if body == "@" { usize::MAX } else { 1 });
            return values;
        }
        let mut values = Vec::new();
        self.nested(|shell| {
            values = shell.operate(body);
            Status::Unknown
        });
        values
    }

    fn operate(&mut self, body: &str) -> Vec<Arg> {
        let unprefixed = body.strip_prefix(['#', '!']).filter(|rest| !rest.is_empty()).unwrap_or(body);
        let special = usize::from(unprefixed.starts_with(['@', '*', '#', '?', '$', '!', '-']));
        let (name, rest) = unprefixed.split_at(
            unprefixed.find(|letter| !is_name_letter(letter)).unwrap_or(unprefixed.len()).max(special),
        );
        let (subscript, rest) =
            rest.strip_prefix('[').and_then(|rest| rest.split_once(']')).unwrap_or(("", rest));
        // `${ command; }` runs it, and `${x@P}` runs what the value holds.
        if name.is_empty() || rest.starts_with("@P") {
            self.opaque("an expansion that runs code");
        }
        let mut values = self.variable(name);
        match (subscript, subscript.parse::<usize>()) {
            ("@", _) => {}
            ("*", _) => values = vec![Arg::joined(&values, " ")],
            ("", _) if name == "*" => values = vec![Arg::joined(&values, " ")],
            ("", _) => values.truncate(if name == "@" { usize::MAX } else { 1 }),
            // zsh counts from one, so it could be either of two.
            (_, Ok(_)) if self.env.may_be_zsh => {
                values = vec![Arg::unknown(values.iter().map(shape_as_unknown).max().unwrap_or(Shape::Any))]
            }
            (_, Ok(index)) if values.iter().all(|value| value.known().is_some()) => {
                values = values.get(index).cloned().into_iter().collect()
            }
            _ => {
                self.arithmetic(subscript);
                values = vec![Arg::unknown(Shape::Any)];
            }
        }
        let operator =
            OPERATORS.iter().find(|operator| rest.starts_with(**operator)).copied().unwrap_or_default();
        let operand = &rest[operator.len()..];
        let is_set = match &values[..] {
            _ if name == "TMPDIR" && self.is_tmpdir_unset() => Some(false),
            [value] if value.known().is_some_and(|text| !text.is_empty()) => Some(true),
            [value] if value.known().is_some() && operator.starts_with(':') => Some(false),
            _ => None,
        };
        let result = match (operator.trim_start_matches(':'), is_set) {
            _ if rest.is_empty() => Some(values),
            ("-" | "=" | "?", Some(true)) => Some(values),
            ("-", Some(false)) | ("+", Some(true)) => Some(vec![self.expand_whole(operand, Quoting::Word)]),
            ("#" | "##" | "%" | "%%", _) => {
                let glob = self.expand_pattern(operand);
                values.iter().map(|value| trimmed(value, operator, glob.as_ref())).collect()
            }
            ("/" | "//", _) => self.replaced(&values, operator, operand),
            ("", _) if rest.starts_with(':') => {
                self.arithmetic(rest);
                None
            }
            (operator, _) => {
                self.perhaps(|shell| shell.expand_whole(operand, Quoting::Word));
                if operator == "=" {
                    self.set(name, vec![Arg::unknown(Shape::Any)]);
                }
                None
            }
        };
        match body.len() - unprefixed.len() {
            0 => result.unwrap_or_else(|| vec![Arg::unknown(Shape::Any)]),
            _ => vec![Arg::unknown(if body.starts_with('#') { Shape::Digits } else { Shape::Any })],
        }
    }

    /// `${x/old/new}`, where `old` is plain text.
    fn replaced(&mut self, values: &[Arg], operator: &str, operand: &str) -> Option<Vec<Arg>> {
        let Some((old, new)) =
            operand.split_once('/').filter(|(old, _)| !old.contains(['\\', '$', '`', '"', '\'']))
        else {
            self.expand_whole(operand, Quoting::Word);
            return None;
        };
        let (old, new) = (Glob::new(old).literal(), self.expand_whole(new, Quoting::Word));
        let (old, new) = (
            old.filter(|old| !old.is_empty() && !old.starts_with(['#', '%']))?,
            new.known().filter(|new| !new.contains('&'))?,
        );
        let count = if operator == "/" { 1 } else { usize::MAX };
        let replace = |value: &Arg| {
            value
                .known()
                .filter(|text| text.len().max(new.len()) <= LONGEST_TRIMMED)
                .map(|text| value.part(&text.replacen(&old, new, count)))
        };
        values.iter().map(replace).collect()
    }
}

fn trimmed(value: &Arg, operator: &str, glob: Option<&Glob>) -> Option<Arg> {
    let (Some(text), Some(glob)) = (value.known().filter(|text| text.len() <= LONGEST_TRIMMED), glob) else {
        // The start of a name is still no option.
        return (operator.starts_with('%')
            && value.shape == Shape::Names
            && value.text == UNKNOWN.to_string())
        .then(|| value.clone());
    };
    let mut splits: Vec<(&str, &str)> = (0..=text.len()).filter_map(|at| text.split_at_checked(at)).collect();
    if operator == "##" || operator == "%" {
        splits.reverse();
    }
    let kept = splits.into_iter().find_map(|(start, end)| {
        if operator.starts_with('#') {
            glob.matches(start).then_some(end)
        } else {
            glob.matches(end).then_some(start)
        }
    });
    Some(value.part(kept.unwrap_or(text)))
}

//! What the reader knows at one point of a command.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, bail};
use rable::Node;

use super::streams::Streams;
use super::value::{Arg, Shape, Status, UNKNOWN};
use super::{DEEPEST, TOO_DEEP, scan};
use crate::dials::Dials;
use crate::effects::Place;
use crate::effects::view::View;
use crate::git::work::Reach;
use crate::model::{Certainty, Effects, Opaque, OpaqueKind, Purge, Purged, Runs};
use crate::platform::{self, paths};
use crate::text::{clip, listed};

/// Loops and functions are followed for this many rounds in all. After that their words are unknown.
const MOST_ROUNDS: usize = 20_000;

/// The writers that need no audit: the shell itself, and the harness's own patch tool.
const TAKEN_AT_THEIR_WORD: [&str; 3] = ["a redirect", "apply_patch", "applypatch"];

/// What a subshell gets a copy of.
#[derive(Clone, Default)]
pub struct Environment {
    /// As `cd` spells it, links unresolved. `None` if it is not known.
    pub cwd: Option<PathBuf>,
    pub pushed: Vec<Option<PathBuf>>,
    /// Each a list, for arrays. `@` holds the positional parameters. One that is not here is unknown.
    pub variables: Rc<BTreeMap<String, Vec<Arg>>>,
    pub exported: Rc<BTreeSet<String>>,
    pub functions: Rc<BTreeMap<String, Rc<Node>>>,
    /// A shell option has changed what globs mean.
    pub odd_globs: bool,
    pub exits_on_error: bool,
    /// After `set -a`.
    pub exports_all: bool,
    /// True unless the command itself has started another shell.
    pub may_be_zsh: bool,
    /// A `cd` into a folder that is not there: where the shell really stays.
    pub stays_in: Option<Option<PathBuf>>,
}

/// The command that is being read.
#[derive(Default, Clone)]
pub struct Vouch {
    /// What its unread parts count as, if a list names it or a command around it.
    pub kind: Option<OpaqueKind>,
    /// Its program with its task or verbs.
    pub name: Option<String>,
    /// Whether that is fit to be offered for a list.
    pub may_be_listed: bool,
}

pub struct Shell<'a> {
    pub place: Place<'a>,
    pub dials: &'a Dials,
    pub view: View,
    pub effects: Effects,
    pub env: Environment,
    pub streams: Streams,
    /// Whether files are read to work out text. If not, `skimmed` tells that some would have been.
    thorough: bool,
    pub skimmed: Cell<bool>,
    /// Something was called opaque that the text of a file might explain.
    pub curious: bool,
    /// Code ran that is no package manager's.
    pub ran_code: bool,
    /// The least harmless of the runners that it has met.
    pub runs: Option<Runs>,
    pub vouch: Vouch,
    /// Variables that steer programs, set since the last command.
    pub steering: Vec<(String, OpaqueKind)>,
    /// Some word would mean something else to zsh.
    depends_on_shell: bool,
    pub blind_writes: usize,
    /// How far the latest `git stash` of this command reached, and whether it has been applied again.
    pub stashed: Option<(Reach, bool)>,
    pub limit: Option<&'static str>,
    /// Bodies of substitutions. In the tree, `UNKNOWN` and an index stand for each.
    pub set_aside: Vec<Rc<str>>,
    /// How many undecided branches are open.
    pub forks: usize,
    /// The words of the commands that wrap the one being read, each of which keeps its own copy.
    pub wrapping_words: usize,
    depth: usize,
    rounds: usize,
}

impl<'a> Shell<'a> {
    pub fn new(place: Place<'a>, dials: &'a Dials, thorough: bool) -> Self {
        let env = Environment { cwd: Some(place.cwd.to_owned()), may_be_zsh: true, ..Environment::default() };
        let (view, effects, streams, skimmed) = Default::default();
        Shell {
            place,
            dials,
            view,
            effects,
            env,
            streams,
            thorough,
            skimmed,
            curious: false,
            ran_code: false,
            runs: None,
            vouch: Vouch::default(),
            steering: Vec::new(),
            depends_on_shell: false,
            blind_writes: 0,
            stashed: None,
            limit: None,
            set_aside: Vec::new(),
            forks: 0,
            wrapping_words: 0,
            depth: 0,
            rounds: 0,
        }
    }

    pub fn finish(mut self) -> Result<Effects> {
        if let Some(limit) = self.limit {
            bail!("{limit}");
        }
        self.blame_steering("the shell");
        if self.depends_on_shell && !self.view.is_untouched() {
            self.unread(OpaqueKind::Indirect, "a write that differs in zsh");
        }
        self.view.finish(&mut self.effects);
        let effects = &mut self.effects;
        let is = |kind| move |opaque: &Opaque| opaque.kind == kind;
        effects.hints.only_history = effects.opaque.iter().any(is(OpaqueKind::History))
            && effects
                .opaque
                .iter()
                .all(|opaque| opaque.kind == OpaqueKind::History || opaque.part == "git fetch");
        effects.hints.only_installs =
            !self.ran_code && effects.changes.is_empty() && !effects.hints.managers.is_empty();
        effects.hints.runs_writer |= effects.acts.is_some();
        let only_runners = effects
            .opaque
            .iter()
            .all(|opaque| matches!(opaque.kind, OpaqueKind::Runner | OpaqueKind::Indirect));
        if only_runners && !effects.hints.runs_writer {
            effects.hints.runs = self.runs.unwrap_or_default();
        }
        Ok(self.effects)
    }

    /// `None` if it does not parse, which makes it opaque.
    pub fn parse(&mut self, script: &str) -> Option<Vec<Node>> {
        // The parser is slow on deep nesting, and can overflow its stack.
        let Ok(bodies) = scan::bodies_to_set_aside(script) else {
            self.limit = Some(TOO_DEEP);
            return None;
        };
        let (mut hollow, mut copied) = (String::new(), 0);
        for body in bodies {
            hollow += &format!("{}{UNKNOWN}{}", &script[copied..body.start], self.set_aside.len());
            copied = body.end;
            self.set_aside.push(script[body].into());
        }
        let script = if copied == 0 { script } else { &(hollow + &script[copied..]) };
        let parsed = rable::parse(script, true).map_err(|error| match error.to_string().contains("depth") {
            true => self.limit = Some(TOO_DEEP),
            false => self.opaque("text that does not parse as bash"),
        });
        parsed.ok()
    }

    /// Runs `work` one level deeper.
    pub fn nested(&mut self, work: impl FnOnce(&mut Self) -> Status) -> Status {
        if self.depth >= DEEPEST {
            self.limit = Some(TOO_DEEP);
        }
        if self.limit.is_some() {
            return Status::Unknown;
        }
        self.depth += 1;
        let status = work(self);
        self.depth -= 1;
        status
    }

    pub fn is_half_deep(&self) -> bool {
        self.depth > DEEPEST / 2
    }

    /// Whether this many more rounds of a loop can be followed one by one.
    pub fn affords(&mut self, rounds: usize) -> bool {
        self.rounds = self.rounds.saturating_add(rounds);
        self.rounds <= MOST_ROUNDS
    }

    /// Whether to open files in order to work out a text.
    pub fn is_thorough(&self) -> bool {
        self.skimmed.set(true);
        self.thorough
    }

    pub fn subshell<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (env, streams) = (self.env.clone(), self.streams.clone());
        let status = work(self);
        (self.env, self.streams) = (env, streams);
        status
    }

    /// Walks a branch that may or may not be taken. What it sets is unknown afterwards.
    pub fn perhaps<T>(&mut self, work: impl FnOnce(&mut Self) -> T) {
        let fork = self.fork();
        work(self);
        self.join(fork);
    }

    pub fn fork(&mut self) -> (Environment, Certainty) {
        self.forks += 1;
        (self.env.clone(), std::mem::replace(&mut self.view.certainty, Certainty::Possible))
    }

    pub fn join(&mut self, (other, certainty): (Environment, Certainty)) {
        (self.view.certainty, self.forks) = (certainty, self.forks - 1);
        let env = &mut self.env;
        if env.cwd != other.cwd || env.pushed != other.pushed {
            (env.cwd, env.pushed) = (None, Vec::new());
        }
        if !Rc::ptr_eq(&env.variables, &other.variables) {
            for (name, value) in Rc::make_mut(&mut env.variables)
                .iter_mut()
                .filter(|(name, value)| other.variables.get(*name) != Some(value))
            {
                let both = other
                    .variables
                    .get(name)
                    .map(|earlier| value.iter().chain(earlier).map(shape_as_unknown).max());
                *value = vec![Arg::unknown(both.flatten().unwrap_or(Shape::Any))];
            }
        }
        if !Rc::ptr_eq(&env.functions, &other.functions) {
            self.opaque("a function defined on a branch");
        }
    }

    /// Walks a branch that is not taken as things stand. It changes nothing, but plan still doubts it.
    pub fn never<T>(&mut self, work: impl FnOnce(&mut Self) -> T) {
        let (view, effects) = (std::mem::take(&mut self.view), std::mem::take(&mut self.effects));
        self.subshell(|shell| {
            shell.streams = Streams::default();
            let steering = std::mem::take(&mut shell.steering);
            work(shell);
            shell.blame_steering("a branch");
            shell.steering = steering;
        });
        let (unused_view, unused) =
            (std::mem::replace(&mut self.view, view), std::mem::replace(&mut self.effects, effects));
        let only_runs = unused
            .opaque
            .iter()
            .all(|opaque| matches!(opaque.kind, OpaqueKind::Runner | OpaqueKind::Vouched))
            && !unused.opaque.is_empty()
            && unused.acts.is_none()
            && unused.writer.is_none();
        if only_runs {
            self.ran_code = true;
            self.enter();
            unused.opaque.into_iter().for_each(|opaque| self.effects.push_opaque(opaque));
        } else if !unused.is_read_only() || !unused_view.is_untouched() {
            let part =
                unused.opaque.into_iter().next().map(|opaque| opaque.part).or(unused.acts).or(unused.writer);
            self.act(part.as_deref().unwrap_or("a branch"));
        }
        self.effects.tampering.extend(unused.tampering);
    }

    /// Something runs whose effects cannot be read.
    pub fn opaque(&mut self, part: &str) {
        self.ran_code = true;
        self.unread(OpaqueKind::Code, part);
    }

    /// Something runs that review allows.
    pub fn runner(&mut self, part: &str) {
        self.ran_code = true;
        self.unread(OpaqueKind::Runner, part);
    }

    pub fn unread(&mut self, kind: OpaqueKind, part: &str) {
        if kind == OpaqueKind::Code {
            // That holds also where the person has listed it as a runner.
            self.runs = Some(Runs::Other);
        }
        let kind =
            self.vouch.kind.filter(|_| matches!(kind, OpaqueKind::Code | OpaqueKind::Runner)).unwrap_or(kind);
        self.enter();
        // Where the part is the command itself, and no option or inline code of it, the fuller name is used.
        let name = self.vouch.name.as_ref();
        let fuller = name.filter(|name| {
            kind == OpaqueKind::Code && part.split(' ').skip(1).all(|word| listed(name, word))
        });
        let is_named = self.effects.opaque.iter().any(|earlier| earlier.command.as_ref() == name);
        let is_offered =
            self.vouch.may_be_listed && (fuller.is_some() || is_named || kind == OpaqueKind::Runner);
        let command = name.filter(|_| is_offered).cloned();
        self.effects.push_opaque(Opaque { part: shown(fuller.map_or(part, String::as_str)), kind, command });
    }

    /// Makes a program opaque for the steering variables that were set before it.
    pub fn blame_steering(&mut self, program: &str) {
        for (variable, kind) in std::mem::take(&mut self.steering) {
            self.ran_code = true;
            self.unread(kind, &format!("{program} with {variable} set"));
        }
    }

    /// Bash's reading is followed. If the command writes, it is audited too.
    pub fn differs_in_zsh(&mut self) {
        self.depends_on_shell |= self.env.may_be_zsh;
    }

    /// The same where zsh could run something else, or give it other options.
    pub fn opaque_in_zsh(&mut self, part: &str) {
        if self.env.may_be_zsh {
            self.opaque(part);
        }
    }

    /// Something reads from outside this machine.
    pub fn read_outside(&mut self, source: &str) {
        self.effects.reads_outside.get_or_insert_with(|| shown(source));
    }

    /// Something writes to a path that cannot be told.
    pub fn blind(&mut self, part: &str) {
        self.ran_code = true;
        self.enter();
        self.blind_writes += 1;
        self.effects.add_opaque(OpaqueKind::BlindWrite, &shown(part));
    }

    /// Something that has to be audited happens in this folder.
    pub fn enter(&mut self) {
        const MOST_FOLDERS: usize = 8;
        let entered = &mut self.effects.entered;
        if let Some(cwd) =
            self.env.cwd.as_ref().filter(|cwd| entered.len() < MOST_FOLDERS && !entered.contains(cwd))
        {
            entered.push(cwd.clone());
        }
    }

    /// Something writes files, whether or not it finds any to write.
    pub fn writer(&mut self, part: &str) {
        self.effects.writer.get_or_insert_with(|| shown(part));
        if !TAKEN_AT_THEIR_WORD.contains(&part) {
            self.effects.hints.runs_writer = true;
            self.enter();
        }
    }

    /// A git command removes what git could otherwise give back.
    pub fn purge(&mut self, part: &str, of: Purged) {
        if self.effects.purges.iter().all(|purge| purge.of != of || purge.folder != self.env.cwd) {
            self.effects.purges.push(Purge { part: shown(part), of, folder: self.env.cwd.clone() });
        }
    }

    /// Something changes what is no file of the project.
    pub fn act(&mut self, part: &str) {
        if self.vouch.kind.is_some() {
            self.runs = Some(Runs::Other);
            return self.runner(part);
        }
        self.enter();
        self.effects.acts.get_or_insert_with(|| shown(part));
    }

    /// Whether the view can still be trusted to settle a test.
    pub fn is_sure(&self) -> bool {
        self.effects.opaque.is_empty() && self.steering.is_empty() && !self.view.is_doubtful()
    }

    /// The absolute path that a word names, if that can be told.
    pub fn path(&self, arg: &Arg) -> Option<PathBuf> {
        // In the temp folder it does not matter which number stands in a name, as in `/tmp/log-$$`.
        let text = paths::HERE.as_in_bash(&arg.text);
        let path = Path::new(&*text);
        if arg.shape == Shape::Digits && self.is_in_temp(path) {
            return Some(path.to_owned());
        }
        arg.known().filter(|text| !text.is_empty())?;
        match &self.env.cwd {
            _ if path.is_absolute() => Some(path.to_owned()),
            // On Windows `/dev/null` lacks only a drive.
            None if path.has_root() => Some(self.place.cwd.join(path)),
            cwd => Some(cwd.as_ref()?.join(path)),
        }
    }

    pub fn is_in_temp(&self, path: &Path) -> bool {
        let path = paths::normalize(Path::new(&*paths::HERE.as_in_bash(&path.to_string_lossy())));
        let top = self.place.repo.map_or(self.place.root, |repo| &repo.top);
        !path.starts_with(top) && platform::temp_folders().iter().any(|temp| path.starts_with(temp))
    }

    /// The path of a word that `program` writes to. If it cannot be told, the write is blind.
    pub fn target(&mut self, program: &str, arg: &Arg) -> Option<PathBuf> {
        self.writer(program);
        let path = self.path(arg);
        match path {
            None if arg.known() == Some("") => self.view.doubt(),
            None => self.blind(program),
            Some(ref path) if arg.swept => self.effects.globbed.push(path.clone()),
            Some(_) => {}
        }
        path
    }

    /// Notes that a file's content is read.
    pub fn open(&mut self, arg: &Arg) {
        // `"$dir/.env"` is an env file whatever the folder.
        let path =
            self.path(arg).or_else(|| {
                Some(self.place.cwd.join(
                    arg.text.rsplit(UNKNOWN).next().filter(|end| !end.is_empty())?.trim_start_matches('/'),
                ))
            });
        self.effects.opened.extend(path);
    }

    /// Whether a word that is not known in full could turn out to be an option.
    pub fn may_be_option(&self, arg: &Arg) -> bool {
        let has_dashed_file = || {
            self.env.cwd.as_ref().is_none_or(|cwd| {
                self.view.names(cwd).iter().any(|name| name.as_encoded_bytes().starts_with(b"-"))
            })
        };
        let name_is_open = arg.text.starts_with('-')
            && arg.text.split('=').next().is_some_and(|name| name.contains(UNKNOWN));
        match arg.shape {
            Shape::Exact | Shape::Digits => false,
            Shape::Names => name_is_open || arg.text.starts_with(UNKNOWN) && has_dashed_file(),
            _ => name_is_open || arg.splits || arg.text.starts_with(UNKNOWN),
        }
    }
}

pub fn shape_as_unknown(arg: &Arg) -> Shape {
    match arg.known() {
        Some(text) if text.bytes().all(|byte| byte.is_ascii_digit()) => Shape::Digits,
        Some(text) if !text.starts_with('-') && !text.contains(char::is_whitespace) => Shape::Names,
        Some(_) => Shape::Any,
        None if arg.text.len() > UNKNOWN.len_utf8() => Shape::Any,
        None => arg.shape,
    }
}

fn shown(part: &str) -> String {
    clip(&part.replace(UNKNOWN, "$…"), 80)
}

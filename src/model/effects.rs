//! What a call does, whichever route it takes.

use std::fmt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::version::Digest;

/// The largest file that is diffed or copied.
pub const LARGEST_FILE: u64 = 32 << 20;

#[derive(Debug, Default)]
pub struct Effects {
    pub changes: Vec<Change>,
    /// Files whose content is read or written, as the call spells them, made absolute.
    pub opened: Vec<PathBuf>,
    /// Recursive searches that print what they find. Worked out only for the secrets guard.
    pub sweeps: Vec<Sweep>,
    /// Packages that no manifest named before.
    pub packages: Vec<Added>,
    pub opaque: Vec<Opaque>,
    /// The first part that changes something other than files, such as a repository or a process.
    pub acts: Option<String>,
    /// The first part that writes files. Plan stops it even if, as things stand, it finds none to write.
    pub writer: Option<String>,
    pub tampering: Vec<Tampering>,
    /// Texts that will come back as prompts.
    pub prompts: Vec<Scheduled>,
    pub hints: Hints,
    /// The part that would put the working tree's changes into history, or send them on.
    pub publishes: Option<String>,
    /// The part that drops a stash whose changes are nowhere else.
    pub drops_stash: Option<String>,
    /// The parts that cut git's own safety net.
    pub purges: Vec<Purge>,
    /// It touches more paths than `changes` lists.
    pub is_cut_short: bool,
    /// The first part that reads from outside this machine, such as a web page or an issue.
    pub reads_outside: Option<String>,
    /// The targets that a glob or a search swept up.
    pub globbed: Vec<PathBuf>,
    /// The folders that its opaque parts run in, where they are known.
    pub entered: Vec<PathBuf>,
}

/// A git command after which git itself cannot give something back.
#[derive(Debug)]
pub struct Purge {
    pub part: String,
    pub of: Purged,
    /// Where it runs, if that is known.
    pub folder: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Purged {
    History,
    Reflog,
    Objects,
    Stashes,
}

#[derive(Debug)]
pub struct Sweep {
    pub files: Vec<PathBuf>,
    /// It prints the lines that match one of these. `None` if that cannot be told.
    pub patterns: Option<Vec<regex::Regex>>,
    /// The option that leaves a file out, with `{}` for its name.
    pub excluding: &'static str,
}

/// One path goes from `before` to `after`.
#[derive(Debug, Clone)]
pub struct Change {
    /// Absolute, with links resolved.
    pub path: PathBuf,
    pub before: Content,
    pub after: Content,
    pub moved_from: Option<PathBuf>,
    pub certainty: Certainty,
    /// The old and new text of an edit whose result could not be worked out.
    pub fragment: Option<(String, String)>,
    /// Passed through and left as it was: a temporary file, or one that a glob swept up.
    pub incidental: bool,
    /// All that the file held stays, and more comes after it.
    pub only_appends: bool,
    /// Binary, a lockfile or ignored by git, so its lines are not counted.
    pub free: bool,
    /// What it adds to the turn's net diff. Counted only when a dial needs it.
    pub lines: i64,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Content {
    Absent,
    Folder,
    Link(PathBuf),
    Text(Rc<Vec<u8>>),
    /// What this file on disk holds. It is read only if a dial needs it.
    Unread(PathBuf),
    Unknown,
}

/// How far `Change::after` can be trusted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    Exact,
    /// Charged in advance, and counted again after the call.
    Estimate,
    /// On a branch that may not be taken: charged only after the call.
    Possible,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Package {
    pub ecosystem: String,
    pub name: String,
}

#[derive(Debug, Clone)]
pub struct Added {
    pub package: Package,
    /// The manifest that gains it. `None` if a command installs it.
    pub manifest: Option<PathBuf>,
    /// The folder that a command installs it into. `None` for an edit, or for an install that reaches beyond a folder.
    pub folder: Option<PathBuf>,
}

/// A part of a call whose effects cannot be read from it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Opaque {
    /// A few words that name it. Never an argument, which could be a secret.
    pub part: String,
    pub kind: OpaqueKind,
    /// The words by which `reads` or `runs` could name it.
    pub command: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OpaqueKind {
    Code,
    /// A test runner, linter, type checker or build, in a form that fixes and updates nothing.
    Runner,
    /// The person has listed it under `reads`.
    Vouched,
    /// Certainly writes, to a path that cannot be told.
    BlindWrite,
    /// Brings files from the repository's history.
    History,
    /// A foreign tool whose name says that it writes or runs code. Its changes are guesses.
    NamedWriter,
    /// A tool that no adapter lists, and that was given a command or a path.
    UnknownTool,
    /// Usually harmless, so only audited.
    Indirect,
}

/// An attempt on Mixer itself.
#[derive(Debug, Clone)]
pub enum Tampering {
    /// Runs or queues one of Mixer's commands.
    TurnsDials(String),
    WritesStore(PathBuf),
    /// Writes a file that can loosen the dials or switch the hooks off.
    WritesControl(PathBuf),
    /// Runs a command that can switch the hooks off.
    RunsControl(String),
}

/// What the audit should know about a call before it judges what it sees.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Hints {
    pub background: bool,
    /// It runs a program that changes something. However well that was read, it is audited.
    pub runs_writer: bool,
    /// No part of it is opaque.
    pub is_fully_read: bool,
    pub runs: Runs,
    /// It runs git to change something, and git may run the repository's hooks.
    pub runs_git: bool,
    /// Git's history is all that it brings unread.
    pub only_history: bool,
    /// It applies a stash, which leaves no sign of which one.
    pub applies_stash: bool,
    /// It squashes a merge, which leaves no sign once that is committed.
    pub squashes: bool,
    /// Package managers are all that it runs unread.
    pub only_installs: bool,
    /// Ecosystems whose package manager runs.
    pub managers: Vec<String>,
    /// Every package that an install names, new or not.
    pub installs: Vec<Package>,
}

/// All that a call runs, apart from programs that only read.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Runs {
    /// Tests, linters and type checkers that Mixer knows.
    Checks,
    /// Those, and builds.
    Builds,
    #[default]
    Other,
}

/// A prompt that the model arranged for. It starts no turn when it arrives.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scheduled {
    pub text: Digest,
    /// If not, it is forgotten once it has come, and the person may type the same words.
    pub repeats: bool,
}

impl Scheduled {
    pub fn new(text: &str, repeats: bool) -> Self {
        Scheduled { text: Digest::of(text.trim()), repeats }
    }
}

impl Effects {
    /// Known to change nothing and to run no project code.
    pub fn is_read_only(&self) -> bool {
        self.changes.is_empty()
            && self.opaque.is_empty()
            && self.acts.is_none()
            && self.writer.is_none()
            && self.packages.is_empty()
            && self.tampering.is_empty()
    }

    pub fn is_fully_known(&self) -> bool {
        self.opaque.is_empty() && self.changes.iter().all(Change::is_exact)
    }

    pub fn lines(&self) -> i64 {
        self.changes.iter().map(|change| change.lines).sum()
    }

    /// How to keep a search from a file that it only sweeps up.
    pub fn option_to_skip(&self, path: &Path) -> Option<String> {
        let sweep = self.sweeps.iter().find(|sweep| sweep.files.iter().any(|file| file == path))?;
        let name = crate::text::clip(&path.file_name()?.to_string_lossy(), 40);
        (!self.opened.iter().any(|opened| opened == path))
            .then(|| format!("`{}`", sweep.excluding.replace("{}", &name)))
    }

    pub fn add_opaque(&mut self, kind: OpaqueKind, part: &str) {
        self.push_opaque(Opaque { part: part.to_owned(), kind, command: None });
    }

    pub fn push_opaque(&mut self, new: Opaque) {
        // A loop can repeat a part without end, and a few of each kind tell the story.
        const MOST_OF_A_KIND: usize = 8;
        let alike = || self.opaque.iter().filter(|opaque| opaque.kind == new.kind);
        if alike().count() < MOST_OF_A_KIND && alike().all(|opaque| *opaque != new) {
            self.opaque.push(new);
        }
    }
}

impl Change {
    pub fn new(path: PathBuf, before: Content, after: Content) -> Self {
        let certainty = Certainty::Exact;
        Change {
            path,
            before,
            after,
            moved_from: None,
            certainty,
            fragment: None,
            incidental: false,
            only_appends: false,
            free: false,
            lines: 0,
        }
    }

    /// Whether only a folder comes or goes.
    pub fn is_folder(&self) -> bool {
        matches!(
            (&self.before, &self.after),
            (Content::Folder, Content::Folder | Content::Absent) | (Content::Absent, Content::Folder)
        )
    }

    /// Whether all that the file held is lost.
    pub fn removes(&self) -> bool {
        let is_emptied = matches!(&self.after, Content::Text(text) if text.is_empty());
        self.before != Content::Absent && (self.after == Content::Absent || is_emptied)
    }

    pub fn is_exact(&self) -> bool {
        self.certainty == Certainty::Exact && self.after != Content::Unknown
    }
}

impl Content {
    pub fn text(bytes: impl Into<Vec<u8>>) -> Self {
        Content::Text(Rc::new(bytes.into()))
    }

    /// The bytes, where they are known. Whatever is not a file has none.
    pub fn bytes(&self) -> Option<&[u8]> {
        match self {
            Content::Text(bytes) => Some(bytes),
            Content::Absent | Content::Folder | Content::Link(_) => Some(&[]),
            Content::Unread(_) | Content::Unknown => None,
        }
    }
}

impl fmt::Display for Package {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}", self.ecosystem, self.name)
    }
}

//! What the stages go by, and what they find.

use std::path::{Path, PathBuf};

use super::weakening::Weakening;
use crate::dials::Dials;
use crate::dials::scope::Scope;
use crate::ledger::Session;
use crate::model::{Change, Effects, Host, Key, Outside, Package, Stage};
use crate::text::{Names, clip};

/// A call, or what one turned out to change, with every fact that is known before the lock is taken.
pub struct Case {
    pub effects: Effects,
    pub dials: Dials,
    pub scope: Scope,
    pub names: Names,
    pub host: Host,
    /// The key of this exact call.
    pub run: Key,
    /// The paths that it writes and `protect` lists.
    pub protected: Vec<PathBuf>,
    /// The credential files that it opens. Gathered only for the secrets guard.
    pub credentials: Vec<PathBuf>,
    /// One for each file that the syntax guard checked.
    pub inspections: Vec<Inspection>,
    /// Gathered only where the tests guard asks, and for `verify`.
    pub weakened: Vec<Weakening>,
    /// They are gathered only for a call that publishes, or has git change files.
    pub open_strays: Vec<PathBuf>,
    /// Gathered only where the `loss` switch stops a call.
    pub losses: Vec<LastCopy>,
}

/// Something that a call would destroy, and that Mixer could not give back.
pub struct LastCopy {
    /// A path, or a part of the command.
    pub target: String,
    /// What goes and how much, as words that follow "destroy".
    pub what: String,
}

#[derive(Debug, Clone)]
pub struct Inspection {
    pub path: PathBuf,
    pub flaw: Option<String>,
}

/// What the session has to say about a case.
#[derive(Default)]
pub struct Standing {
    pub used: u64,
    /// Lines beyond the budget that this turn has been given.
    pub extra: u64,
    pub strayed: bool,
    pub taint: Option<Outside>,
    pub granted: Vec<Key>,
}

impl Standing {
    /// As the running turn has it, with nothing granted.
    pub fn of(session: &Session) -> Standing {
        let turn = session.turn();
        Standing {
            used: turn.used,
            extra: session.extra_lines(),
            strayed: turn.strayed,
            taint: turn.taint.clone(),
            granted: Vec::new(),
        }
    }
}

/// One thing that a stage objects to.
pub struct Breach<'a> {
    pub cause: Cause<'a>,
    pub force: Force,
    pub subject: Subject<'a>,
}

#[derive(Clone, PartialEq)]
pub enum Force {
    Deny,
    /// With what a yes would grant.
    Ask(Key),
    /// Only logged.
    Observe,
}

pub enum Subject<'a> {
    File(&'a Path),
    /// A package, and the manifest that gains it, if no command installs it.
    Package(&'a Package, Option<&'a Path>),
    /// A part of a command, or a tool.
    Part(&'a str),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Cause<'a> {
    TurnsDials,
    WritesStore,
    TouchesControl,
    Protected,
    Credential,
    ChangesUnderPlan,
    UnknownUnderPlan,
    RunsUnderPlan,
    NamedWriterUnderPlan,
    UnknownToolUnderPlan,
    OutsideScope,
    NewPackage,
    OverBudget {
        left: u64,
        limit: u64,
    },
    Flaw(&'a str),
    Tainted,
    WeakensTests,
    Destroys(&'a str),
    /// Each write asks, by `edits ask` or because a stored value is invalid.
    Unapproved,
    DropsStash,
    AfterStray,
    PublishesStrays,
}

impl Case {
    pub fn change(&self, path: &Path) -> Option<&Change> {
        let changes = &self.effects.changes;
        changes.binary_search_by(|change| change.path.as_path().cmp(path)).ok().map(|index| &changes[index])
    }

    pub fn removes(&self, path: &Path) -> bool {
        self.change(path).is_some_and(Change::removes)
    }

    /// The key of what it does to a path.
    pub fn key_of(&self, path: &Path) -> Key {
        if self.removes(path) { Key::removal(path) } else { Key::edit(path) }
    }
}

impl Cause<'_> {
    pub fn stage(self) -> Stage {
        match self {
            Cause::TurnsDials | Cause::WritesStore | Cause::TouchesControl => Stage::Protection,
            Cause::Protected => Stage::Protect,
            Cause::Tainted => Stage::Taint,
            Cause::WeakensTests => Stage::Tests,
            Cause::Destroys(_) => Stage::Loss,
            Cause::Credential => Stage::Secrets,
            Cause::ChangesUnderPlan
            | Cause::UnknownUnderPlan
            | Cause::RunsUnderPlan
            | Cause::UnknownToolUnderPlan
            | Cause::NamedWriterUnderPlan => Stage::Plan,
            Cause::OutsideScope => Stage::Scope,
            Cause::NewPackage => Stage::Deps,
            Cause::OverBudget { .. } => Stage::Lines,
            Cause::Flaw(_) => Stage::Syntax,
            Cause::Unapproved | Cause::DropsStash => Stage::Ask,
            Cause::AfterStray | Cause::PublishesStrays => Stage::Audit,
        }
    }
}

impl<'a> Breach<'a> {
    pub fn new(cause: Cause<'a>, force: Force, subject: Subject<'a>) -> Self {
        Breach { cause, force, subject }
    }

    pub fn key(&self) -> Option<&Key> {
        match &self.force {
            Force::Ask(key) => Some(key),
            Force::Deny | Force::Observe => None,
        }
    }

    /// A package that the person has approved is not new, also under `deps block`.
    pub fn approved_package(&self) -> Option<Key> {
        match self.subject {
            Subject::Package(package, _) => Some(Key::package(package)),
            _ => None,
        }
    }

    pub fn path(&self) -> Option<&'a Path> {
        match self.subject {
            Subject::File(path) => Some(path),
            Subject::Package(_, manifest) => manifest,
            Subject::Part(_) => None,
        }
    }

    /// What it is about, short enough for a reason.
    pub fn target(&self, names: &Names) -> String {
        match &self.subject {
            Subject::File(path) => clip(&names.of(path), 80),
            Subject::Package(package, _) => clip(&package.to_string(), 80),
            Subject::Part(part) => clip(part, 60),
        }
    }
}

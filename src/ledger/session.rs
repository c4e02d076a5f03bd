//! The session's fields, what can be read from them, and the transitions that set a single one.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::open_call::OpenCall;
use crate::dials::Values;
use crate::model::{Digest, Ground, Key, Name, Outside, Scheduled, any_path};

/// The journal keeps this many turns, so no list here has to name more.
const MOST_TURNS: usize = 50;

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    version: u32,
    id: String,
    /// Empty, like `root`, until a hook has seen the session.
    harness: String,
    #[serde(with = "any_path")]
    root: PathBuf,
    /// The linked worktree that the agent was last seen in.
    worktree: Option<Name>,
    /// The start of its first prompt.
    pub(super) title: String,
    /// Of the agent's latest event that was written down, in microseconds.
    pub(super) active_at: u64,
    pub(super) ended: bool,
    /// The session that took its dials over after a `/clear`.
    pub(super) successor: Option<String>,
    dials: Values,
    /// The id of the `agent-mixer run` that it belongs to, and its last turn before that.
    run: Option<(String, u64)>,
    project_file: Option<ProjectFile>,
    /// Lines beyond the budget for whichever turn runs next.
    pub(super) extra_to_come: u64,
    /// The prompt hook has fired, so it can be relied on to start turns.
    pub(super) hears_prompts: bool,
    /// The latest command from a prompt. Two installs deliver it twice.
    pub(super) delivered: Option<String>,
    pub(super) turn: Turn,
    pub(super) open: Vec<OpenCall>,
    pub(super) approvals: Approvals,
    pub(super) scheduled: Vec<Scheduled>,
    pub(super) journal: Bookmarks,
    /// The latest scripts to have ended. What another session saw meanwhile could be theirs.
    pub(super) scripts: Vec<Span>,
    /// What no event has carried to the model yet.
    untold: Option<String>,
    /// Why the last audit could not be made.
    pub(super) unaudited: Option<String>,
    /// The person has been told of a failed audit.
    warned: bool,
    pub(super) syntax: Tally,
}

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Turn {
    /// Counts the turns of the session.
    pub number: u64,
    /// The harness's latest id for it.
    pub id: Option<String>,
    /// When the person's prompt started it, in milliseconds. None if no prompt did.
    pub prompted_at: Option<u64>,
    /// The lines of its net diff, with those reserved by open calls.
    pub used: u64,
    /// Lines beyond the budget that it has been given.
    pub extra: u64,
    /// Paths outside the scope that the person has let it change.
    pub granted: Vec<Key>,
    /// Its latest read from outside that no yes has answered.
    pub taint: Option<Outside>,
    /// The agent has not stopped yet.
    pub is_running: bool,
    /// A stray was seen, so opaque calls ask.
    pub strayed: bool,
    /// The agent is in the harness's own plan mode.
    pub planning: bool,
    /// A script was not audited.
    pub unaudited: bool,
    /// A note failed, and none is tried again in this turn.
    pub gave_up_notes: bool,
    /// Something has changed since its last receipt.
    pub owes_receipt: bool,
    pub dropped_stashes: Vec<String>,
}

/// The project file as it was last read, whose rules stay if it vanishes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ProjectFile {
    /// Of Mixer's copy.
    pub digest: Digest,
    /// How many folders above the workspace root it lies.
    pub depth: usize,
}

/// What spares a hook from opening the journal.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Bookmarks {
    /// How many turns have entries, or once had, and the latest of them.
    pub turns: usize,
    pub latest: Option<u64>,
    /// The turns that may have open strays.
    pub strayed: Vec<u64>,
    /// The turns that undos went to, each once, the latest last.
    pub undone: Vec<u64>,
}

/// The time that a script ran, in microseconds, and where.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub since: u64,
    pub until: u64,
    pub tops: Vec<Name>,
}

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Approvals {
    pub held: Vec<Held>,
    /// The number of the latest request.
    pub numbered: u64,
    pub once: Vec<Key>,
    pub always: Vec<Key>,
}

/// A request that waits for `approve`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Held {
    pub id: u64,
    pub keys: Vec<Key>,
    pub stage: String,
    pub target: String,
    pub turn: u64,
    /// The call that it came from, as it is shown.
    pub call: String,
    pub grounds: Vec<Ground>,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    pub checked: u64,
    pub passed: u64,
    pub blocked: u64,
}

impl Session {
    pub const VERSION: u32 = 2;

    pub fn new(id: &str) -> Self {
        Session { version: Self::VERSION, id: id.to_owned(), ..Session::default() }
    }

    /// A new session under an id whose journal has these turns, the latest first.
    pub fn after_turns(id: &str, turns: &[u64]) -> Self {
        let turn = Turn { number: turns.first().map_or(0, |latest| latest + 1), ..Turn::default() };
        Session {
            turn,
            journal: Bookmarks { turns: turns.len(), ..Bookmarks::default() },
            ..Session::new(id)
        }
    }

    pub fn version(&self) -> u32 {
        self.version
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// `None`, like `root`, until a hook has seen the session.
    pub fn harness(&self) -> Option<&str> {
        Some(self.harness.as_str()).filter(|name| !name.is_empty())
    }

    pub fn root(&self) -> Option<&Path> {
        self.harness().map(|_| self.root.as_path())
    }

    pub fn dials(&self) -> &Values {
        &self.dials
    }

    pub fn turn(&self) -> &Turn {
        &self.turn
    }

    pub fn open(&self) -> &[OpenCall] {
        &self.open
    }

    pub fn bookmarks(&self) -> &Bookmarks {
        &self.journal
    }

    pub fn has_untold(&self) -> bool {
        self.untold.is_some()
    }

    pub fn unaudited(&self) -> Option<&str> {
        self.unaudited.as_deref()
    }

    pub fn syntax(&self) -> Tally {
        self.syntax
    }

    pub fn worktree(&self) -> Option<&Path> {
        self.worktree.as_ref().map(|name| name.0.as_path())
    }

    /// A hook has seen it in this project, and working from `root`.
    pub fn locate(&mut self, harness: &str, project: &Path, root: &Path) {
        harness.clone_into(&mut self.harness);
        project.clone_into(&mut self.root);
        self.worktree = (root != project).then(|| Name(root.to_owned()));
    }

    pub fn project_file(&self) -> Option<&ProjectFile> {
        self.project_file.as_ref()
    }

    pub fn remember(&mut self, file: ProjectFile) {
        self.project_file = Some(file);
    }

    /// Its last turn before it joined this run, if it has.
    pub fn joined(&self, run: &str) -> Option<u64> {
        self.run.as_ref().filter(|(id, _)| id == run).map(|(_, turn)| *turn)
    }

    /// It begins with a run's dials, once. From then on they are its own to turn.
    pub fn join(&mut self, run: &str, dials: &Values) {
        if self.joined(run).is_none() {
            self.run = Some((run.to_owned(), self.journal.latest.unwrap_or(0)));
            self.set_dials(dials.clone());
        }
    }

    pub fn set_dials(&mut self, values: Values) {
        self.dials = values.over(std::mem::take(&mut self.dials));
    }

    /// Takes an earlier session's dials, except where it has its own.
    pub fn inherit_dials(&mut self, earlier: Values) {
        self.dials = std::mem::take(&mut self.dials).over(earlier);
    }

    /// Drops its own dials and approvals. With the dials go the strays from them.
    pub fn reset(&mut self) {
        (self.dials, self.turn.strayed, self.turn.extra, self.extra_to_come) = Default::default();
        self.approvals = Approvals { numbered: self.approvals.numbered, ..Approvals::default() };
        self.project_file = None;
        self.journal.strayed.clear();
    }

    /// Keeps a message for the next event that the model hears.
    pub fn tell_later(&mut self, message: String) {
        const MOST_MESSAGES: usize = 4;
        let earlier = self.untold.take().unwrap_or_default();
        let mut messages: Vec<String> = earlier.lines().map(str::to_owned).collect();
        push_bounded(&mut messages, message, MOST_MESSAGES);
        self.untold = Some(messages.join("\n"));
    }

    pub fn take_untold(&mut self) -> Option<String> {
        self.untold.take()
    }

    /// A script goes unaudited, for this reason.
    pub fn skip_audit(&mut self, why: &str) {
        (self.unaudited, self.turn.unaudited) = (Some(why.to_owned()), true);
    }

    /// The same where it was tried. Returns whether it is the first time in the session.
    pub fn fail_audit(&mut self, why: &str) -> bool {
        self.skip_audit(why);
        self.turn.gave_up_notes = true;
        !std::mem::replace(&mut self.warned, true)
    }

    /// The running turn's file in the journal has gained entries.
    pub(super) fn bookmark(&mut self, has_strays: bool) {
        let (journal, turn) = (&mut self.journal, self.turn.number);
        if journal.latest.replace(turn) != Some(turn) {
            journal.turns += 1;
        }
        if has_strays {
            push_bounded(&mut journal.strayed, turn, MOST_TURNS);
        }
    }

    pub fn begin_undo(&mut self, turn: u64) {
        push_bounded(&mut self.journal.undone, turn, MOST_TURNS);
    }

    /// An undo, a redo or a keep has changed a turn's net diff by these lines.
    pub fn recount(&mut self, turn: u64, lines: i64) {
        if turn == self.turn.number {
            self.turn.used = self.turn.used.saturating_add_signed(lines);
        }
    }

    /// Says whether a turn has strays that could be open. With none, nothing holds the agent any more.
    pub fn set_strayed(&mut self, turn: u64, has_strays: bool) {
        self.journal.strayed.retain(|strayed| *strayed != turn);
        if has_strays {
            self.journal.strayed.push(turn);
            self.journal.strayed.sort_unstable();
        } else if turn == self.turn.number {
            self.turn.strayed = false;
        }
    }
}

pub(super) fn push_bounded<T: PartialEq>(list: &mut Vec<T>, item: T, most: usize) {
    list.retain(|earlier| *earlier != item);
    list.push(item);
    list.drain(..list.len().saturating_sub(most));
}

//! The session's fields, what can be read from them, and the transitions that set a single one.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::comments::Comments;
use super::open_call::OpenCall;
use super::traces::{SessionTraces, TurnTraces};
use crate::dials::Values;
use crate::model::{Digest, Ground, Key, Name, Outside, Scheduled, Tick, TurnId, any_path, is_default};
use crate::platform::process::Process;

const MOST_STRAYED_TURNS: usize = 50;
/// Another session's call overlaps no more of this one's turns that began before it.
const MOST_RECENT_TURNS: usize = 4;

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    pub(super) version: u32,
    id: String,
    /// Empty, like `root`, until a hook has seen the session.
    harness: String,
    #[serde(with = "any_path")]
    pub(super) root: PathBuf,
    /// The linked worktree that the agent was last seen in.
    pub(super) worktree: Option<Name>,
    /// The start of its first prompt.
    pub(super) title: String,
    /// Of the agent's latest event that was written down, in microseconds.
    pub(super) active_at: u64,
    pub(super) ended: bool,
    /// The harness that it runs in.
    pub(super) process: Option<Process>,
    /// The session that took its dials over after a `/clear`.
    pub(super) successor: Option<String>,
    dials: Values,
    /// The id of the `agent-mixer run` that it belongs to, and its first turn in that.
    run: Option<(String, u64)>,
    project_file: Option<ProjectFile>,
    /// Lines beyond the budget for whichever turn runs next.
    pub(super) extra_to_come: u64,
    /// The prompt hook has fired, so it can be relied on to start turns.
    pub(super) hears_prompts: bool,
    /// The latest command from a prompt. Two installs deliver it twice.
    pub(super) delivered: Option<String>,
    pub(super) turn: CurrentTurn,
    pub(super) open: Vec<OpenCall>,
    pub(super) approvals: Approvals,
    pub(super) comments: Comments,
    pub(super) scheduled: Vec<Scheduled>,
    pub(super) bookmarks: Bookmarks,
    /// The latest scripts to have ended. What another session saw meanwhile could be theirs.
    pub(super) scripts: Vec<Span>,
    /// What no event has carried to the model yet.
    untold: Option<String>,
    /// Why the last audit could not be made.
    pub(super) unaudited: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub(super) traces: SessionTraces,
    /// Of the mistakes in the settings that the person was last told of.
    #[serde(skip_serializing_if = "Option::is_none")]
    told_mistakes: Option<Digest>,
    pub(super) syntax: Tally,
}

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CurrentTurn {
    /// Counts the turns of the session.
    pub number: u64,
    /// The harness's latest id for it.
    pub id: Option<String>,
    /// When the person's prompt started it, in milliseconds. None if no prompt did.
    pub prompted_at: Option<u64>,
    /// The start of that prompt, masked.
    pub prompt: String,
    /// Its number in each workspace where it has recorded something. That is nearly always one.
    pub recorded: Vec<TurnId>,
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
    /// A snapshot failed, and none is tried again in this turn.
    #[serde(rename = "gave_up_notes")]
    pub gave_up_audits: bool,
    /// Something has changed since its last receipt.
    pub owes_receipt: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub traces: TurnTraces,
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
    /// The latest turns that gained entries, each with the tick at which it last did. The latest is last.
    pub recent: Vec<(TurnId, Tick)>,
    /// The turns that may have open strays, the oldest first.
    pub strayed: Vec<TurnId>,
}

/// The time that a script ran, in microseconds, and where.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub since: u64,
    pub until: u64,
    /// The tick at which it ended.
    #[serde(default)]
    pub ended_at: Tick,
    pub tops: Vec<Name>,
    /// It ran nothing but tests and linters.
    #[serde(default, skip_serializing_if = "is_default")]
    pub only_checks: bool,
    /// The start of its command, while it runs.
    #[serde(skip)]
    pub command: String,
}

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Approvals {
    pub held: Vec<Held>,
    /// The number of the latest request.
    pub numbered: u64,
    pub once: Vec<Key>,
    pub always: Vec<Key>,
    /// For a key in `once` that is about a file: the result that was shown.
    pub shown: Vec<(Key, Digest)>,
    /// The latest requests that the person turned down, each with what the model is told of that.
    pub refused: Vec<(Vec<Key>, String)>,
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
    /// Its edits, as the lines of a patch.
    #[serde(default)]
    pub diff: Vec<String>,
    /// What it would make of each file that it asks about.
    #[serde(default)]
    pub results: Vec<(Key, Digest)>,
    /// The person has turned some of it down before.
    #[serde(default)]
    pub was_refused: bool,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    pub checked: u64,
    pub passed: u64,
    pub blocked: u64,
}

impl Session {
    pub const VERSION: u32 = 3;

    pub fn new(id: &str) -> Self {
        Session { version: Self::VERSION, id: id.to_owned(), ..Session::default() }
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

    pub fn turn(&self) -> &CurrentTurn {
        &self.turn
    }

    pub fn open(&self) -> &[OpenCall] {
        &self.open
    }

    pub fn bookmarks(&self) -> &Bookmarks {
        &self.bookmarks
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

    /// Its first turn in this run, if it has joined.
    pub fn joined(&self, run: &str) -> Option<u64> {
        self.run.as_ref().filter(|(id, _)| id == run).map(|(_, turn)| *turn)
    }

    /// It begins with a run's dials, once. From then on they are its own to turn.
    pub fn join(&mut self, run: &str, dials: &Values) {
        if self.joined(run).is_none() {
            let first = self.turn.number + u64::from(!self.turn.recorded.is_empty());
            self.run = Some((run.to_owned(), first));
            self.set_dials(dials.clone());
        }
    }

    /// Extra lines were given on top of one budget, and end with it.
    pub fn set_dials(&mut self, values: Values) {
        if values.lines.is_some() {
            self.turn.extra = 0;
            self.extra_to_come = 0;
        }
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
        self.bookmarks.strayed.clear();
    }

    /// Returns whether these mistakes in the settings are news to the person.
    pub fn tell_mistakes(&mut self, mistakes: &[String]) -> bool {
        let digest = (!mistakes.is_empty()).then(|| Digest::of(mistakes.concat()));
        std::mem::replace(&mut self.told_mistakes, digest) != digest && digest.is_some()
    }

    /// Its harness has said that it ended.
    pub fn is_closed(&self) -> bool {
        self.ended
    }

    /// Keeps a message for the next event that the model hears.
    pub fn tell_later(&mut self, message: String) {
        const MOST_MESSAGES: usize = 4;
        let earlier = self.untold.take().unwrap_or_default();
        let mut messages: Vec<String> = earlier.lines().map(str::to_owned).collect();
        push_bounded(&mut messages, message, MOST_MESSAGES);
        self.untold = Some(messages.join("\n"));
    }

    /// Takes back a message that no event has carried yet.
    pub(super) fn retract(&mut self, message: &str) {
        let earlier = self.untold.take().unwrap_or_default();
        let others: Vec<&str> = earlier.lines().filter(|line| *line != message).collect();
        self.untold = (!others.is_empty()).then(|| others.join("\n"));
    }

    pub fn take_untold(&mut self) -> Option<String> {
        self.untold.take()
    }

    /// The running turn's number in the timeline of this workspace, once it has recorded something there.
    pub fn turn_in(&self, top: &Path) -> Option<u64> {
        self.turn.recorded.iter().find(|id| id.top.0 == top).map(|id| id.number)
    }

    /// The running turn has gained entries under this number.
    pub fn bookmark(&mut self, id: TurnId, tick: Tick, has_strays: bool) {
        self.turn.recorded.retain(|earlier| earlier.top != id.top);
        self.turn.recorded.push(id.clone());
        if has_strays {
            push_bounded(&mut self.bookmarks.strayed, id.clone(), MOST_STRAYED_TURNS);
        }
        self.bookmarks.recent.retain(|(earlier, _)| *earlier != id);
        push_bounded(&mut self.bookmarks.recent, (id, tick), MOST_RECENT_TURNS);
    }

    /// An undo, a redo or a keep has changed the running turn's net diff by these lines.
    pub fn recount(&mut self, id: &TurnId, lines: i64) {
        if self.turn.recorded.contains(id) {
            self.turn.used = self.turn.used.saturating_add_signed(lines);
        }
    }

    /// Says whether a turn has strays that could be open. With none, nothing holds the agent any more.
    pub fn set_strayed(&mut self, id: &TurnId, has_strays: bool) {
        let strayed = &mut self.bookmarks.strayed;
        strayed.retain(|other| other != id);
        if has_strays {
            let later = strayed.iter().position(|other| other.top == id.top && other.number > id.number);
            strayed.insert(later.unwrap_or(strayed.len()), id.clone());
        } else if self.turn.recorded.contains(id) {
            self.turn.strayed = false;
        }
    }
}

pub(super) fn push_bounded<T: PartialEq>(list: &mut Vec<T>, item: T, most: usize) {
    list.retain(|earlier| *earlier != item);
    list.push(item);
    list.drain(..list.len().saturating_sub(most));
}

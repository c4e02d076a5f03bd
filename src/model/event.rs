//! What a harness tells Mixer, and what Mixer tells it, in no harness's terms.

use std::path::PathBuf;

use super::call::Call;
use super::verdict::Verdict;

/// What the engine needs to know about the place a call comes from.
#[derive(Debug, Clone, Copy)]
pub struct Host {
    pub name: &'static str,
    /// What the person types before the words of a command.
    pub spelling: &'static str,
    /// Without a safe way to ask, an ask is denied and held for `approve`.
    pub can_ask: bool,
    /// Whether a call that failed or was refused is always reported.
    pub reports_refusals: bool,
    /// Whether a command that goes on running is always reported.
    pub reports_background: bool,
    /// Whether its adapter sets `Event::may_go_on`, and obeys `Reply::go_on`.
    pub can_go_on: bool,
}

impl Host {
    /// A person at a terminal.
    pub const SHELL: Host = Host {
        name: "shell",
        spelling: "agent-mixer",
        can_ask: true,
        reports_refusals: true,
        reports_background: true,
        can_go_on: false,
    };
}

/// A file through which a harness can be made to skip or mislead Mixer's hooks.
#[derive(Debug, Clone)]
pub struct Control {
    pub path: PathBuf,
    pub gist: Gist,
}

/// The part of a control's text that concerns Mixer. Other edits to the file are ordinary work.
#[derive(Debug, Clone, Copy)]
pub enum Gist {
    Whole,
    /// The control is a folder, and everything in it counts.
    Folder,
    /// `None` stands for a text that the harness could not read either.
    Part(fn(&str) -> Option<String>),
    /// The lines that set one of the variables that this picks.
    Variables(fn(&str) -> bool),
}

#[derive(Debug)]
pub struct Event {
    pub session: String,
    /// The project folder, if this event names it.
    pub project: Option<PathBuf>,
    /// The folder to take for the project in a session that has none yet.
    pub start_folder: PathBuf,
    /// The folder the agent is in. Relative paths start here.
    pub cwd: PathBuf,
    /// The harness keeps its own notes near this file.
    pub transcript: Option<PathBuf>,
    pub turn: Option<String>,
    /// Tells a repeat from a second delivery of one event, where ids do not.
    pub stamp: Option<String>,
    pub from_subagent: bool,
    /// Where a subagent has a `session` of its own: the agent that started it.
    pub parent: Option<String>,
    /// Whether context in the reply to this event reaches the model.
    pub model_hears: bool,
    /// Whether a message in the reply reaches the person.
    pub person_hears: bool,
    /// No hook may have heard of the prompt, so a call after the end of a turn starts the next.
    pub may_start_turn: bool,
    /// The turn is about to end by itself, and the reply can keep it going.
    pub may_go_on: bool,
    /// For the report of a call: how long it ran, without any wait for the person's yes.
    pub ran_for: Option<std::time::Duration>,
    /// The id of the harness's process, if it says.
    pub process: Option<u32>,
    pub kind: EventKind,
}

#[derive(Debug)]
pub enum EventKind {
    Prompt(Prompt),
    SubagentStarted,
    Before(Call),
    /// The person's yes to this call is for the rest of the session.
    AllowedAlways {
        call: String,
    },
    After {
        call: String,
        outcome: Outcome,
    },
    /// These calls are over. One that had no `After` was refused, or else the hook for that was killed.
    BatchEnded(Vec<(String, Outcome)>),
    /// The agent has stopped. With `refused`, because the person said no to the call that waited.
    TurnEnded {
        refused: bool,
    },
    /// The harness has opened the session, or resumed it.
    SessionStarted,
    /// The harness has closed the session. It may be resumed.
    SessionEnded,
    /// This session is giving way to another, which will present the same link.
    Cleared {
        link: String,
    },
    /// This session takes over the dials of an earlier one.
    Continued(Predecessor),
    /// The agent has entered or left the harness's own plan mode.
    Planning(bool),
}

#[derive(Debug)]
pub struct Prompt {
    pub text: String,
    /// False for a notification, a subagent's message and the like.
    pub from_person: bool,
    /// The words after `/mixer`, if the prompt is a command.
    pub command: Option<String>,
}

#[derive(Debug)]
pub enum Predecessor {
    Link(String),
    Session(String),
    /// The chat that the same process had before, if it had one.
    SameProcess,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Succeeded,
    /// It ran and may have failed, so the disk has to tell what it did.
    Unclear,
    StillRunning,
    NeverRan,
}

impl Event {
    /// An event with nothing optional set.
    pub fn new(session: String, cwd: PathBuf, kind: EventKind) -> Self {
        Event {
            session,
            project: None,
            start_folder: cwd.clone(),
            cwd,
            transcript: None,
            turn: None,
            stamp: None,
            from_subagent: false,
            parent: None,
            model_hears: false,
            person_hears: true,
            may_start_turn: false,
            may_go_on: false,
            ran_for: None,
            process: None,
            kind,
        }
    }
}

/// Mixer's whole answer to an event. The default is silence.
#[derive(Debug, Default)]
pub struct Reply {
    pub verdict: Verdict,
    /// The result of a command: shown to the person instead of sending their prompt.
    pub answer: Option<String>,
    /// Lines that stand above the answer, and have to be shown exactly as they are.
    pub listing: Vec<String>,
    pub for_model: Option<String>,
    pub for_person: Option<String>,
    /// The turn is not to end. The model gets this message, and goes on.
    pub go_on: Option<String>,
}

impl Reply {
    /// The answer to a command that is delivered again, and must not be carried out twice.
    pub const ALREADY_ANSWERED: &str = "Agent Mixer: a second install of the hooks has answered this.";

    /// What the person is told with `go_on`, which some screens show as an error.
    pub const GOES_ON: &str = "Agent Mixer: the agent goes on with your comments.";

    pub fn to_person(text: String) -> Reply {
        Reply { for_person: Some(text), ..Reply::default() }
    }

    /// This reply's messages, followed by all of `later`.
    pub fn then(self, later: Reply) -> Reply {
        let joined = |first: Option<String>, second: Option<String>| match (first, second) {
            (Some(first), Some(second)) => Some(format!("{first}\n{second}")),
            (first, second) => first.or(second),
        };
        Reply {
            for_model: joined(self.for_model, later.for_model),
            for_person: joined(self.for_person, later.for_person),
            ..later
        }
    }

    /// The listing and the answer as one text, for a screen that alters neither.
    pub fn whole_answer(&self) -> Option<String> {
        let lines: Vec<&str> =
            self.listing.iter().chain([self.answer.as_ref()?]).map(String::as_str).collect();
        Some(lines.join("\n"))
    }
}

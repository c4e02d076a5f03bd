//! The web console. It does what the grammar does, and a path in a request only picks from the journal.

mod ask;
mod colours;
mod file_diff;
mod gate;
mod glance;
mod http;
mod review;
mod routes;
mod seen;
mod server;
mod turn_list;
mod view;
mod words;

use serde::{Deserialize, Serialize};

pub use server::Server;

use crate::commands::board::Board;
use crate::commands::{self, Shown};
use crate::context::{Caller, Target};
use crate::dials::grammar::{Adjustment, Command};
use crate::dials::{SWITCHES, Values};
use crate::ledger::Session;
use crate::platform::paths;
use crate::store::micros;
use ask::Ask;

const LONGEST_ID: usize = 256;

/// The dials as a panel reaches them, over HTTP or through Hermes.
pub struct Console {
    pub caller: Caller,
    /// The person named no target, so it is looked for anew, as each command in a shell would.
    pub follows_latest: bool,
}

/// Why a request was not carried out.
#[derive(Debug, Serialize)]
pub struct Refusal {
    #[serde(skip)]
    status: u16,
    error: String,
}

/// The board after a command, and what the command has to add.
#[derive(Serialize)]
struct Done {
    #[serde(flatten)]
    board: Board,
    notes: Vec<String>,
}

/// What the Hermes plugin passes on from its panels.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Relayed {
    session: Option<String>,
    #[serde(default)]
    saved: bool,
    command: Option<String>,
    ask: Option<Ask>,
}

impl Refusal {
    fn new(status: u16, error: impl Into<String>) -> Refusal {
        Refusal { status, error: error.into() }
    }
}

impl From<anyhow::Error> for Refusal {
    fn from(error: anyhow::Error) -> Refusal {
        Refusal::new(if error.is::<commands::BadValue>() { 400 } else { 409 }, format!("{error:#}"))
    }
}

impl Console {
    /// Where a page starts: on the target that was named, a live session, or else the saved defaults.
    fn first_caller(&self) -> Result<Caller, Refusal> {
        let caller = self.caller_for(None, false)?;
        let has_ended = |id| caller.store.session(id).is_ok_and(|session| session.has_ended(micros()));
        if self.follows_latest && caller.session_id().is_none_or(has_ended) {
            let folder = paths::resolve(&caller.folder);
            let is_live_below = |session: &Session| {
                !session.has_ended(micros())
                    && session.root().is_some_and(|root| paths::is_within(root, &folder))
            };
            let below =
                view::recent_sessions(&caller.store).into_iter().find(|(session, _)| is_live_below(session));
            let target = below.map_or(Target::Saved, |(session, _)| Target::Session(session.id().to_owned()));
            return Ok(Caller { target, ..caller });
        }
        Ok(caller)
    }

    /// Answers one request of a Hermes panel, as JSON.
    pub fn relay(&self, request: &[u8]) -> String {
        let answer = || {
            let Relayed { session, saved, command, ask } = serde_json::from_slice(request)
                .map_err(|error| Refusal::new(400, format!("The request cannot be read: {error}.")))?;
            // Hermes runs in a folder of its own, so the latest session there would be a guess.
            if session.is_none() && !saved {
                return Err(Refusal::new(400, "Name a session or the saved defaults."));
            }
            let caller = self.caller_for(session, saved)?;
            match command {
                Some(line) => Ok(to_json(&run(&caller, &line)?)),
                None => Ok(ask.unwrap_or(Ask::View).answer(&caller)?),
            }
        };
        answer().unwrap_or_else(|refusal| to_json(&refusal))
    }

    fn caller_for(&self, session: Option<String>, saved: bool) -> Result<Caller, Refusal> {
        let target = match (session, saved) {
            (Some(_), true) => return Err(Refusal::new(400, "Name a session or `saved`, not both.")),
            (Some(id), _) if id.is_empty() || id.len() > LONGEST_ID => {
                return Err(Refusal::new(400, format!("A session id has 1 to {LONGEST_ID} bytes.")));
            }
            (Some(id), _) => Target::Session(id),
            (None, true) => Target::Saved,
            (None, _) if self.follows_latest => Target::found_from(&self.caller.store, &self.caller.folder),
            (None, _) => self.caller.target.clone(),
        };
        Ok(Caller { target, ..self.caller.clone() })
    }
}

fn run(caller: &Caller, line: &str) -> Result<Done, Refusal> {
    let command = Command::from_line(line).map_err(|mistake| Refusal::new(400, mistake))?;
    let mut done = match commands::carry_out(caller, &command)? {
        Shown::Board(mut board) => Done { notes: std::mem::take(&mut board.notes), board: *board },
        other => Done { board: Board::of(caller), notes: vec![other.to_string()] },
    };
    if let (Target::Project, Command::Adjust(turn @ (Adjustment::Set(_) | Adjustment::Preset(_)))) =
        (&caller.target, &command)
    {
        done.notes.extend(outweighed(&commands::values_of(turn, &caller.context())?, &done.board));
    }
    Ok(done)
}

/// A project file counts only where it is the stricter, so a value written there may not show.
fn outweighed(written: &Values, board: &Board) -> Vec<String> {
    let mut stricter = Vec::new();
    for switch in SWITCHES {
        let shown = board.switches[switch.name].value;
        if written.position(switch).is_some_and(|position| switch.positions[position].name != shown) {
            stricter.push(format!("{} {shown}", switch.name));
        }
    }
    if written.lines.is_some_and(|lines| lines != board.lines.value) {
        stricter.push(format!("lines {}", board.lines.value));
    }
    let note =
        |value| format!("Written to the project file, but your saved `{value}` is stricter and applies.");
    stricter.iter().map(note).collect()
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

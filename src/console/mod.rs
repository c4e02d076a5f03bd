//! The web console. It turns dials and nothing else, and no request can name a path.

mod gate;
mod http;
mod routes;
mod server;
mod view;

use serde::{Deserialize, Serialize};

pub use server::Server;

use crate::commands::board::Board;
use crate::commands::{self, Outcome};
use crate::context::{Seat, Target};
use crate::dials::grammar::Command;
use view::View;

const LONGEST_ID: usize = 256;

/// The dials as a panel reaches them, over HTTP or through Hermes.
pub struct Console {
    pub seat: Seat,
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
}

impl Refusal {
    fn new(status: u16, error: impl Into<String>) -> Refusal {
        Refusal { status, error: error.into() }
    }
}

impl Console {
    /// Answers one request of a Hermes panel, as JSON.
    pub fn relay(&self, request: &[u8]) -> String {
        let answer = || {
            let Relayed { session, saved, command } = serde_json::from_slice(request)
                .map_err(|error| Refusal::new(400, format!("The request cannot be read: {error}.")))?;
            // Hermes runs in a folder of its own, so the latest session there would be a guess.
            if session.is_none() && !saved {
                return Err(Refusal::new(400, "Name a session or the saved defaults."));
            }
            let seat = self.seat_for(session, saved)?;
            Ok(match command {
                Some(line) => to_json(&run(&seat, &line)?),
                None => to_json(&View::of(&seat)),
            })
        };
        answer().unwrap_or_else(|refusal| to_json(&refusal))
    }

    fn seat_for(&self, session: Option<String>, saved: bool) -> Result<Seat, Refusal> {
        let target = match (session, saved) {
            (Some(_), true) => return Err(Refusal::new(400, "Name a session or `saved`, not both.")),
            (Some(id), _) if id.is_empty() || id.len() > LONGEST_ID => {
                return Err(Refusal::new(400, format!("A session id has 1 to {LONGEST_ID} bytes.")));
            }
            (Some(id), _) => Target::Session(id),
            (None, true) => Target::Saved,
            (None, _) if self.follows_latest => Target::found_from(&self.seat.store, &self.seat.folder),
            (None, _) => self.seat.target.clone(),
        };
        Ok(Seat { target, ..self.seat.clone() })
    }
}

fn run(seat: &Seat, line: &str) -> Result<Done, Refusal> {
    let command = Command::from_line(line).map_err(|mistake| Refusal::new(400, mistake))?;
    // Listed one by one, so that a new word of the grammar is refused until it is added here.
    let turns_dials = matches!(
        command,
        Command::Turn(_)
            | Command::SaveOne(_)
            | Command::Save
            | Command::Reset
            | Command::Approve { .. }
            | Command::Refuse(_)
            | Command::MoreLines(_)
    );
    if !turns_dials && !command.only_looks() {
        let advice = "The console only turns dials, and this changes files. Run it in a shell or a prompt.";
        return Err(Refusal::new(403, advice));
    }
    Ok(
        match commands::carry_out(seat, &command).map_err(|error| {
            Refusal::new(if error.is::<commands::BadValue>() { 400 } else { 409 }, format!("{error:#}"))
        })? {
            Outcome::Board(mut board) => Done { notes: std::mem::take(&mut board.notes), board: *board },
            other => Done { board: Board::of(seat), notes: vec![other.to_string()] },
        },
    )
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

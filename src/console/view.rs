//! Everything that the panel shows, in one answer.

use serde::Serialize;

use crate::commands::board::Board;
use crate::context::Seat;
use crate::dials::{Choice, SWITCHES, Switch};
use crate::harness;
use crate::store::log::Entry;

const SESSIONS_SHOWN: usize = 20;
const DECISIONS_SHOWN: usize = 30;

#[derive(Serialize)]
pub struct View {
    board: Board,
    status: String,
    switches: &'static [&'static Switch],
    presets: Vec<Preset>,
    /// The latest first.
    sessions: Vec<Recent>,
    /// The oldest first.
    log: Vec<Entry>,
}

#[derive(Serialize)]
struct Preset {
    name: String,
    edits: &'static str,
    scope: Vec<String>,
    lines: u64,
    deps: &'static str,
}

#[derive(Serialize)]
struct Recent {
    id: String,
    /// Empty, like `root`, until a hook has seen the session.
    harness: &'static str,
    root: String,
    idle_seconds: u64,
    held: usize,
}

impl View {
    pub fn of(seat: &Seat) -> View {
        let board = Board::of(seat);
        let presets =
            seat.context().dials.presets.into_iter().filter(|preset| preset.fault.is_none()).map(|preset| {
                Preset {
                    name: preset.name,
                    edits: preset.edits.name(),
                    scope: preset.scope,
                    lines: preset.lines,
                    deps: preset.deps.name(),
                }
            });
        let sessions = seat.store.sessions().take(SESSIONS_SHOWN).map(|(session, idle)| Recent {
            harness: session.harness().and_then(harness::named).map_or("", |harness| harness.title),
            root: session.root().map(|root| root.display().to_string()).unwrap_or_default(),
            idle_seconds: idle.as_secs(),
            held: session.held().len(),
            id: session.id().to_owned(),
        });
        View {
            status: board.one_line(),
            board,
            switches: SWITCHES,
            presets: presets.collect(),
            sessions: sessions.collect(),
            log: seat.store.recent(seat.session_id(), DECISIONS_SHOWN),
        }
    }
}

//! Everything that the panel shows, in one answer.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;

use super::glance::{self, Glance};
use crate::commands::board::Board;
use crate::context::{Caller, Target};
use crate::dials::{Choice, SWITCHES, Switch};
use crate::harness;
use crate::ledger::Session;
use crate::store::log::LogEntry;
use crate::store::{Store, micros};

const ENDED_SHOWN: usize = 20;
/// A session that has not been written for this long counts as ended.
const LIVE_WITHIN: Duration = Duration::from_secs(12 * 3600);
const DECISIONS_SHOWN: usize = 30;

#[derive(Serialize)]
pub struct DeskView {
    board: Board,
    status: String,
    switches: &'static [&'static Switch],
    presets: Vec<PresetButton>,
    /// The names of the board's lists.
    lists: Vec<&'static str>,
    /// Beside the saved defaults: the values that this folder's project file puts in their place.
    overruled: BTreeMap<&'static str, String>,
    journal: Glance,
    /// The latest first.
    sessions: Vec<Recent>,
    /// The oldest first.
    log: Vec<LogEntry>,
}

#[derive(Serialize)]
struct PresetButton {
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
    title: String,
    ended: bool,
    idle_seconds: u64,
    held: usize,
    strayed: bool,
}

impl DeskView {
    pub fn of(caller: &Caller) -> DeskView {
        let context = caller.context();
        let (board, status) = glance::board(caller, &context);
        let usable = context.dials.presets.iter().filter(|preset| preset.fault.is_none());
        let presets = usable.map(|preset| PresetButton {
            name: preset.name.clone(),
            edits: preset.edits.name(),
            scope: preset.scope.clone(),
            lines: preset.lines,
            deps: preset.deps.name(),
        });
        let sessions = recent_sessions(&caller.store).into_iter();
        DeskView {
            status,
            lists: board.lists.keys().copied().collect(),
            overruled: if caller.target == Target::Saved { set_by_project(caller) } else { BTreeMap::new() },
            journal: Glance::of(caller, &context, &board),
            board,
            switches: SWITCHES,
            presets: presets.collect(),
            sessions: sessions.map(|(session, idle)| Recent::of(caller, &session, idle)).collect(),
            log: caller.store.recent(caller.session_id(), DECISIONS_SHOWN),
        }
    }
}

/// Every live session and the latest that have ended, each with the time since it was written.
pub fn recent_sessions(store: &Store) -> Vec<(Session, Duration)> {
    let mut sessions = Vec::new();
    let mut others = 0;
    for (session, unwritten) in store.sessions() {
        let is_live = !session.has_ended(micros()) && unwritten < LIVE_WITHIN;
        others += usize::from(!is_live);
        if is_live || others <= ENDED_SHOWN {
            sessions.push((session, unwritten));
        } else if unwritten >= LIVE_WITHIN {
            break;
        }
    }
    sessions
}

impl Recent {
    fn of(caller: &Caller, session: &Session, unwritten: Duration) -> Recent {
        let ended = session.has_ended(micros());
        // Turning a dial writes the file too, and is not the agent's doing.
        let idle = match session.active_at() {
            0 => unwritten,
            time => Duration::from_micros(micros().saturating_sub(time)),
        };
        let mut held = session.held().len();
        let mut strayed = false;
        if !ended && (held > 0 || !session.bookmarks().strayed.is_empty()) {
            let context =
                Caller { target: Target::Session(session.id().to_owned()), ..caller.clone() }.context();
            (held, strayed) = (context.held().len(), glance::has_strays(&context));
        }
        Recent {
            id: session.id().to_owned(),
            harness: session.harness().and_then(harness::named).map_or("", |harness| harness.title),
            root: session.root().map(|root| root.display().to_string()).unwrap_or_default(),
            title: session.title().to_owned(),
            ended,
            idle_seconds: idle.as_secs(),
            held,
            strayed,
        }
    }
}

fn set_by_project(caller: &Caller) -> BTreeMap<&'static str, String> {
    let board = Board::of(&Caller { target: Target::Defaults, ..caller.clone() });
    let mut values = vec![
        ("scope", board.scope.source, board.scope.value.join(" ")),
        ("lines", board.lines.source, board.lines.value.to_string()),
    ];
    values.extend(board.switches.iter().map(|(name, dial)| (*name, dial.source, dial.value.to_owned())));
    values.retain(|(_, source, _)| *source == "project");
    values.into_iter().map(|(name, _, value)| (name, value)).collect()
}

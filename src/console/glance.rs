//! The journal at a glance, at a cost that does not grow with it. The panel asks for this all the time.

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use crate::commands::board::Board;
use crate::commands::history::History;
use crate::context::{Context, Seat};
use crate::journal::strays;
use crate::model::{Author, Digest, TurnId};
use crate::store::micros;

/// To find the open strays is to read each of their files. This is some 200 entries.
const LARGEST_SEARCHED: u64 = 64 << 10;
const MOST_LISTED: usize = 50;
/// How often a panel looks again at more than that, since a commit closes strays without a trace here.
const STALE_AFTER: Duration = Duration::from_secs(30);

#[derive(Serialize)]
pub struct Glance {
    /// Differs whenever a turn's files may.
    stamp: String,
    /// The session's latest, the latest first.
    turns: Vec<ListedTurn>,
    /// The number of the turn that the agent is at work on.
    running: Option<u64>,
}

#[derive(Serialize)]
struct ListedTurn {
    number: u64,
    /// Of its first change, in seconds since 1970.
    time: u64,
    #[serde(skip)]
    size: u64,
}

impl Glance {
    pub fn of(seat: &Seat, context: &Context, board: &Board) -> Glance {
        let session = &context.session;
        let (turns, last) =
            History::of_session(seat).and_then(|history| listed(&history)).unwrap_or_default();
        let sizes: Vec<_> = turns.iter().map(|turn| (turn.number, turn.size)).collect();
        let strays: Vec<_> = board.strays.iter().map(|stray| &stray.path).collect();
        let period = has_uncounted_strays(context).then(|| micros() / 1_000_000 / STALE_AFTER.as_secs());
        Glance {
            stamp: Digest::of(format!("{sizes:?} {last:?} {strays:?} {period:?}")).to_string(),
            turns,
            running: session
                .turn()
                .recorded
                .last()
                .map(|id| id.number)
                .filter(|_| session.turn().is_running && !board.ended),
        }
    }
}

/// The session's turns, and the number and size of the workspace's last, which may be an undo of one of them.
fn listed(history: &History) -> Result<(Vec<ListedTurn>, (u64, u64))> {
    let timeline = history.timeline();
    let mut turns = Vec::new();
    timeline.each_turn(|turn| {
        if turn.by == Author::Agent && history.is_own(&turn) && timeline.has(turn.number) {
            turns.push(ListedTurn {
                number: turn.number,
                time: turn.at,
                size: timeline.length_of(turn.number),
            });
        }
        turns.len() < MOST_LISTED
    })?;
    let last = timeline.last_number()?;
    Ok((turns, (last, timeline.length_of(last))))
}

/// Strays were seen in turns that are too large to search at every poll.
pub fn has_uncounted_strays(context: &Context) -> bool {
    let size = |id: &TurnId| context.store.timeline(&id.top.0).length_of(id.number);
    context.session.bookmarks().strayed.iter().map(size).sum::<u64>() > LARGEST_SEARCHED
}

pub fn has_strays(context: &Context) -> bool {
    let is_open = |turns: Vec<strays::Strayed>| turns.iter().any(|turn| !turn.open.is_empty());
    has_uncounted_strays(context) || strays::of_session(&context.session, &context.texts()).is_ok_and(is_open)
}

/// The board, and its line. Strays that are too many to count are only mentioned.
pub fn board(seat: &Seat, context: &Context) -> (Board, String) {
    let is_large = has_uncounted_strays(context);
    let board = if is_large { Board::without_strays(seat) } else { Board::of(seat) };
    let line = board.one_line() + if is_large { " · strays" } else { "" };
    (board, line)
}

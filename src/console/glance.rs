//! The journal at a glance, at a cost that does not grow with it. The panel asks for this all the time.

use std::time::{Duration, UNIX_EPOCH};

use serde::Serialize;

use crate::commands::board::Board;
use crate::context::{Context, Seat};
use crate::journal::strays;
use crate::model::Digest;
use crate::store::micros;

/// To find the open strays is to read each of their files. This is some 200 entries.
const LARGEST_SEARCHED: u64 = 64 << 10;
/// How often a panel looks again at more than that, since a commit closes strays without a trace here.
const STALE_AFTER: Duration = Duration::from_secs(30);

#[derive(Serialize)]
pub struct Glance {
    /// Differs whenever a turn's files may.
    stamp: String,
    /// Those that are kept, the latest first.
    turns: Vec<ListedTurn>,
    /// The number of the turn that the agent is at work on.
    running: Option<u64>,
}

#[derive(Serialize)]
struct ListedTurn {
    number: u64,
    /// Of its first change, where the file system tells. In seconds since 1970.
    time: u64,
    #[serde(skip)]
    size: u64,
}

impl Glance {
    pub fn of(context: &Context, board: &Board) -> Glance {
        let session = &context.session;
        let turn = |number| {
            let file = context.store.turn_file(session.id(), number).metadata().ok()?;
            let time = file.created().or(file.modified()).ok()?.duration_since(UNIX_EPOCH).ok()?;
            Some(ListedTurn { number, time: time.as_secs(), size: file.len() })
        };
        let turns: Vec<ListedTurn> = context.store.turns(session.id()).into_iter().filter_map(turn).collect();
        let sizes: Vec<_> = turns.iter().map(|turn| (turn.number, turn.size)).collect();
        let strays: Vec<_> = board.strays.iter().map(|stray| &stray.path).collect();
        let period = has_uncounted_strays(context).then(|| micros() / 1_000_000 / STALE_AFTER.as_secs());
        Glance {
            stamp: Digest::of(format!("{sizes:?} {strays:?} {period:?}")).to_string(),
            turns,
            running: (session.turn().is_running && !board.ended).then_some(session.turn().number),
        }
    }
}

/// Strays were seen in turns that are too large to search at every poll.
pub fn has_uncounted_strays(context: &Context) -> bool {
    let size = |turn: &u64| context.store.turn_file(context.session.id(), *turn).metadata().ok();
    let files = context.session.bookmarks().strayed.iter().filter_map(size);
    files.map(|file| file.len()).sum::<u64>() > LARGEST_SEARCHED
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

//! The journal at a glance, at a cost that does not grow with it. The panel asks for this all the time.

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use super::to_json;
use super::turn_list::Bookmark;
use crate::commands::board::Board;
use crate::commands::history::History;
use crate::context::{Caller, Context};
use crate::journal::strays;
use crate::model::{Digest, TurnId};
use crate::store::micros;

/// To find the open strays is to read each of their files. This is some 200 entries.
const LARGEST_SEARCHED: u64 = 64 << 10;
const MOST_WATCHED: u64 = 50;
/// How often a panel looks again at more than that, since a commit closes strays without a trace here.
const STALE_AFTER: Duration = Duration::from_secs(30);

#[derive(Serialize)]
pub struct Glance {
    /// The top of the workspace whose timeline this is.
    workspace: String,
    /// Differs whenever the turns or their files may.
    stamp: String,
    /// The number of the turn that the agent is at work on.
    running: Option<u64>,
}

impl Glance {
    pub fn of(caller: &Caller, context: &Context, board: &Board) -> Glance {
        let turn = context.session.turn();
        let history = History::of_session(caller).ok();
        let state = history.as_ref().and_then(|history| state_of(history).ok());
        let strays: Vec<_> = board.strays.iter().map(|stray| &stray.path).collect();
        let period = has_uncounted_strays(context).then(|| micros() / 1_000_000 / STALE_AFTER.as_secs());
        Glance {
            workspace: history
                .map(|history| history.timeline().top.display().to_string())
                .unwrap_or_default(),
            stamp: Digest::of(format!("{state:?} {strays:?} {period:?}")).to_string(),
            running: turn.recorded.last().map(|id| id.number).filter(|_| turn.is_running && !board.ended),
        }
    }
}

/// The number of the last turn, the sizes of the latest, and how far they have been reviewed.
fn state_of(history: &History) -> Result<String> {
    let timeline = history.timeline();
    let last = timeline.last_number()?;
    let sizes: Vec<u64> =
        (last.saturating_sub(MOST_WATCHED)..=last).map(|number| timeline.length_of(number)).collect();
    Ok(format!("{last} {sizes:?} {}", to_json(&Bookmark::load(history))))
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
pub fn board(caller: &Caller, context: &Context) -> (Board, String) {
    let is_large = has_uncounted_strays(context);
    let board = if is_large { Board::without_strays(caller) } else { Board::of(caller) };
    let line = board.one_line() + if is_large { " · strays" } else { "" };
    (board, line)
}

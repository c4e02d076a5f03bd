//! This module finds the running turn in a timeline, or gives it its number.

use anyhow::Result;

use crate::git::{Repo, position};
use crate::ledger::Session;
use crate::model::{Author, Tick, Turn};
use crate::store::{Lock, Timeline, micros};

/// This is the running turn's number in a timeline, and how long its file is.
#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    pub number: u64,
    length: u64,
}

/// `since` is a tick from before the turn can have got its number.
pub fn place_of(timeline: &Timeline, session: &Session, since: Tick) -> Result<Option<Place>> {
    let place = |number| Place { number, length: timeline.length_of(number) };
    // After `forget all`, a turn starts again under a new number.
    if let Some(known) = session.turn_in(&timeline.top).map(place).filter(|place| place.length > 0) {
        return Ok(Some(known));
    }
    // A hook may have been killed after it numbered the turn, and before it could tell the session.
    let is_this = |turn: &Turn| {
        turn.by == Author::Agent
            && turn.session.as_deref() == Some(session.id())
            && turn.session_turn == session.turn().number
    };
    Ok(timeline.turns_since(since)?.into_iter().find(is_this).map(|turn| place(turn.number)))
}

/// `head` is the commit that was checked out before its first change, if that is known.
pub fn begin_turn(
    timeline: &Timeline,
    session: &Session,
    head: Option<String>,
    tick: Tick,
    lock: &Lock,
) -> Result<u64> {
    let turn = Turn {
        session: Some(session.id().to_owned()),
        session_turn: session.turn().number,
        harness: session.harness().unwrap_or_default().to_owned(),
        prompt: session.turn().prompt.clone(),
        at: micros() / 1_000_000,
        tick,
        head: head.or_else(|| Repo::at(&timeline.top).as_ref().and_then(position::head)),
        ..Turn::default()
    };
    timeline.begin(turn, lock)
}

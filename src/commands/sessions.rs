//! The `sessions` command lists the sessions. As JSON it is a released interface.

use std::fmt;

use serde::Serialize;

use super::changes;
use super::history::History;
use crate::context::{Caller, Target, sessions};
use crate::ledger::Session;
use crate::model::Author;
use crate::store::{log, micros};
use crate::text::{clip, printable};

#[derive(Serialize)]
pub struct Listed {
    pub id: String,
    pub harness: String,
    pub root: String,
    pub title: String,
    pub ended: bool,
    /// The time is in UTC, as RFC 3339.
    pub active_at: String,
}

impl Listed {
    pub fn of(session: &Session) -> Listed {
        Listed {
            id: session.id().to_owned(),
            harness: session.harness().unwrap_or_default().to_owned(),
            root: session.root().map(|root| root.display().to_string()).unwrap_or_default(),
            title: session.title().to_owned(),
            ended: session.has_ended(micros()),
            active_at: log::timestamp(session.active_at() / 1_000_000),
        }
    }
}

impl fmt::Display for Listed {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let state = if self.ended { "ended" } else { "live" };
        writeln!(out, "{}  {}  {state}  {}", clip(&self.id, 64), printable(&self.harness), self.active_at)?;
        write!(out, "{}", format!("    {}  {}", printable(&self.root), printable(&self.title)).trim_end())
    }
}

/// Returns the live sessions of the caller's folder that have something to undo, redo or keep.
pub fn live_with_changes(caller: &Caller) -> Vec<Listed> {
    let has_changes = |session: &&Session| {
        let caller = Caller { target: Target::Session(session.id().to_owned()), ..caller.clone() };
        let Ok(history) = History::of_session(&caller) else { return false };
        let found = history.find(|turn| {
            let counts = history.is_own(&turn) && turn.by != Author::Redo;
            Ok((counts && changes::has_files(&history, &*history.turns.log(turn.number)?)).then_some(()))
        });
        found.is_ok_and(|found| found.is_some())
    };
    let here = sessions::here(&caller.store, &caller.folder);
    here.iter().filter(|session| !session.has_ended(micros())).filter(has_changes).map(Listed::of).collect()
}

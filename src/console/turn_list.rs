//! The turns down the side of the Timeline, and how far the person has reviewed them.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::commands::alerts::{self, ShownAlert};
use crate::commands::changes::Changes;
use crate::commands::history::History;
use crate::commands::select::Selection;
use crate::harness;
use crate::journal::TurnLog;
use crate::model::{Author, Entry, Mark};

const MOST_SUMMARIES: usize = 50;

/// It reads no turn's entries, so it is quick however many there are.
#[derive(Serialize)]
pub struct TurnList {
    /// The latest first.
    turns: Vec<Heading>,
    /// The last turn that has been reviewed whole.
    reviewed: Option<u64>,
}

#[derive(Serialize)]
struct Heading {
    number: u64,
    by: Author,
    session: Option<String>,
    harness: String,
    prompt: String,
    /// In seconds since 1970.
    time: u64,
    /// Of its record. While that stays and no undo comes, so does its summary.
    size: u64,
}

#[derive(Serialize)]
pub struct Summary {
    number: u64,
    files: usize,
    added: u64,
    removed: u64,
    undone: bool,
    alerts: Vec<ShownAlert>,
}

/// A place in the timeline. A turn that is still running may grow past it.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bookmark {
    turn: u64,
    entries: usize,
}

impl TurnList {
    pub fn of(history: &History) -> Result<TurnList> {
        let mut turns = Vec::new();
        for turn in history.all(|_| true)?.into_iter().rev() {
            turns.push(Heading {
                number: turn.number,
                by: turn.by,
                session: turn.session,
                harness: harness::named(&turn.harness)
                    .map_or(turn.harness, |harness| harness.title.to_owned()),
                prompt: turn.prompt,
                time: turn.at,
                size: history.timeline().length_of(turn.number),
            });
        }
        let reviewed = Bookmark::load(history).map(|bookmark| {
            let has_grown =
                history.turns.log(bookmark.turn).is_ok_and(|log| log.entries.len() > bookmark.entries);
            bookmark.turn.saturating_sub(u64::from(has_grown))
        });
        Ok(TurnList { turns, reviewed })
    }
}

/// A turn that is gone has none.
pub fn summaries(history: &History, numbers: &[u64]) -> Result<Vec<Summary>> {
    let kept = numbers.iter().take(MOST_SUMMARIES).filter(|number| history.timeline().has(**number));
    kept.map(|number| Ok(summary(history, &*history.turns.log(*number)?))).collect()
}

fn summary(history: &History, log: &TurnLog) -> Summary {
    let entries: Vec<&Entry> = log.made().filter(|entry| !log.has(Mark::Kept, entry)).collect();
    let changes = Changes::of(&history.context, &entries, &history.texts);
    Summary {
        number: log.number(),
        files: changes.distinct().filter(|file| !file.doubtful).count(),
        added: changes.added,
        removed: changes.removed,
        undone: log.is_undone(&history.texts),
        alerts: alerts::of_turn(&history.context, log, &history.texts, history.spelling),
    }
}

impl Bookmark {
    /// It stops before a turn that the selection leaves out.
    pub fn after(selection: &Selection) -> Option<Bookmark> {
        let unbroken = selection.turns.chunk_by(|(a, _), (b, _)| a.number + 1 == b.number).next()?;
        unbroken.last().map(|(turn, log)| Bookmark { turn: turn.number, entries: log.entries.len() })
    }

    /// It lies with the timeline, so that every browser and every start of the console finds it.
    fn file(history: &History) -> PathBuf {
        history.timeline().folder().join("reviewed.json")
    }

    pub fn load(history: &History) -> Option<Bookmark> {
        serde_json::from_slice(&std::fs::read(Bookmark::file(history)).ok()?).ok()
    }

    pub fn save(self, history: &History) -> Result<String> {
        history.turn(self.turn)?;
        let lock = history.context.store.lock()?;
        history.timeline().replace(&Bookmark::file(history), &serde_json::to_vec(&self)?, &lock)?;
        Ok(format!("Reviewed up to turn {}.", self.turn))
    }
}

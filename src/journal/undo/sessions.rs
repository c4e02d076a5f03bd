//! This module keeps a session's budget and strays in step with what becomes of its turns.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use anyhow::Result;

use super::UndoContext;
use crate::journal::net;
use crate::journal::turn_log::TurnLog;
use crate::journal::turns::Turns;
use crate::model::{Author, Blame, Entry, EntryId, Mark, Record};

/// These are some of the agents' turns as they stood before a change, each with its session.
pub struct EarlierTurns<'a> {
    context: UndoContext<'a>,
    earlier: Vec<(String, Rc<TurnLog>)>,
}

/// Marks entries, which may be of several turns.
pub fn mark(context: UndoContext, mark: Mark, ids: &[EntryId]) -> Result<()> {
    let mut by_turn: BTreeMap<u64, Vec<usize>> = BTreeMap::new();
    for id in ids.iter().filter(|id| context.timeline.has(id.turn)) {
        by_turn.entry(id.turn).or_default().push(id.offset);
    }
    let counts = if mark == Mark::Skipped { BTreeSet::new() } else { by_turn.keys().copied().collect() };
    let earlier_turns = EarlierTurns::before_change_to(context, &counts)?;
    for (number, offsets) in by_turn {
        context.timeline.append(number, vec![Record::Mark(mark, offsets)], &context.texts.store.lock()?)?;
    }
    earlier_turns.correct()
}

impl<'a> EarlierTurns<'a> {
    /// A change to an undo is one to the turns that it took back, so those are followed too.
    pub fn before_change_to(context: UndoContext<'a>, numbers: &BTreeSet<u64>) -> Result<EarlierTurns<'a>> {
        let turns = Turns::of(context.timeline.clone());
        let mut pending = numbers.clone();
        let mut earlier = Vec::new();
        let all = if pending.is_empty() { Vec::new() } else { context.timeline.turns()? };
        for turn in all {
            if !pending.remove(&turn.number) {
                continue;
            }
            let log = turns.log(turn.number)?;
            let reverted = log.entries.iter().flat_map(|entry| entry.blame.reverts().unwrap_or_default());
            pending.extend(reverted.map(|id| id.turn));
            earlier.extend(turn.session.filter(|_| turn.by == Author::Agent).map(|session| (session, log)));
        }
        Ok(EarlierTurns { context, earlier })
    }

    /// Corrects each session by the difference between then and now.
    pub fn correct(self) -> Result<()> {
        let store = &self.context.texts.store;
        let turns = Turns::of(self.context.timeline.clone());
        for (id, before) in self.earlier.iter().filter(|(id, _)| store.has_session(id)) {
            // A damaged session has no count to correct.
            let Ok(session) = store.session(id) else { continue };
            let after = turns.log(before.number())?;
            let is_running = session.turn().recorded.contains(&after.id);
            let lines = if is_running { self.growth(before, &after) } else { 0 };
            let is_stray = |entry: &Entry| matches!(entry.blame, Blame::Stray { .. });
            let has_strays = after.live().any(|entry| is_stray(entry) && !after.has(Mark::Closed, entry));
            store.update(id, |session, _| {
                session.recount(&after.id, lines);
                session.set_strayed(&after.id, has_strays);
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Returns by how many lines the turn's net diff has grown. Only the paths that differ are counted.
    fn growth(&self, before: &TurnLog, after: &TurnLog) -> i64 {
        let mut old = before.own();
        let mut new = after.own();
        // A hook may have recorded more meanwhile, and has charged that itself.
        let known: HashSet<EntryId> = before.entries.iter().map(|entry| entry.id).collect();
        new.retain(|entry| known.contains(&entry.id) || !entry.blame.is_agent());
        let ids = |entries: &[&Entry]| entries.iter().map(|entry| entry.id).collect::<HashSet<EntryId>>();
        let differing = &ids(&old) ^ &ids(&new);
        let changed = old.iter().chain(&new).filter(|entry| differing.contains(&entry.id));
        let related = after.related(changed.map(|entry| entry.step.path.as_path()));
        old.retain(|entry| related.contains(&entry.step.path));
        new.retain(|entry| related.contains(&entry.step.path));
        net::growth(&old, &new, self.context.root, self.context.texts).values().sum()
    }
}

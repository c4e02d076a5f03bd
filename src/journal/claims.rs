//! Each change is recorded once, however calls overlap.
//!
//! A call sees a file twice, and other calls may have changed it in between. Their entries are their
//! claims, and the call is left with the gaps. Say a script sees 0 and later 3, and meanwhile an edit
//! has recorded 1 → 2. Then the script took the file from 0 to 1, and from 2 to 3.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::turn_log::TurnLog;
use super::turns::Turns;
use crate::ledger::{OpenCall, Reservation, Session, Span};
use crate::model::{Blame, Entry, Mark, Step, Tick, TurnId, Version};
use crate::store::{Store, micros};

/// A session that was idle for this long before a call began has nothing under way.
const LONGEST_WAIT: Duration = Duration::from_secs(600);

/// A claim is what another call has done, or is about to do, since a call captured its files.
#[derive(Default)]
pub struct Claims {
    looked: (Tick, Tick),
    recorded: HashMap<PathBuf, Vec<Entry>>,
    announced: HashMap<PathBuf, Vec<Reservation>>,
    /// These scripts of other sessions ran meanwhile.
    rivals: Vec<Span>,
    /// This is the latest write to each file by a session with `journal off`, and when it was announced.
    off_record: HashMap<PathBuf, (Version, Tick)>,
}

impl Claims {
    /// Gathers the claims of the call's own session, whose running turn is `log`.
    pub fn of(call: &OpenCall, session: &Session, log: &TurnLog) -> Claims {
        let mut claims = Claims { looked: call.looked, ..Claims::default() };
        claims.add_recorded(log, true);
        claims.add_announced(session.open().iter().filter(|other| other.number != call.number));
        claims
    }

    /// Adds those of other turns and other sessions. `log` is the turn whose claims it has already.
    pub fn add_neighbours(
        &mut self,
        store: &Store,
        call: &OpenCall,
        own: &Session,
        log: &TurnLog,
        paths: &[&Path],
    ) -> Result<()> {
        let now = micros();
        let window = Duration::from_micros(now.saturating_sub(call.number));
        // These turns have gained entries since the call looked. Each comes with whether it is the session's
        // own.
        let mut turns: HashMap<TurnId, bool> = HashMap::new();
        for (session, _) in store.sessions_within(window + LONGEST_WAIT) {
            let is_own = session.id() == own.id();
            if !is_own {
                self.add_announced(session.open().iter());
                let writes = session.traces().off_record.iter();
                self.off_record
                    .extend(writes.map(|(step, tick)| (step.path.clone(), (step.after.clone(), *tick))));
                let spans = session.script_spans(now).into_iter();
                self.rivals.extend(spans.filter(|span| span.ended_at >= self.looked.0));
            }
            let recent = session.bookmarks().recent.iter().filter(|(_, tick)| *tick >= self.looked.0);
            turns.extend(recent.map(|(id, _)| (id.clone(), is_own)));
        }
        let timeline = store.timeline(&call.top.0);
        for turn in timeline.turns_since(self.looked.0)? {
            turns.insert(timeline.id_of(turn.number), turn.session.as_deref() == Some(own.id()));
        }
        for (id, is_own) in turns.into_iter().filter(|(id, _)| *id != log.id) {
            self.add_recorded(&Turns::of(store.timeline(&id.top.0)).log_about(id.number, paths)?, is_own);
        }
        Ok(())
    }

    /// What another session only doubts may be this one's too, so it claims nothing.
    fn add_recorded(&mut self, log: &TurnLog, is_own: bool) {
        for entry in log.entries.iter().filter(|entry| entry.until >= self.looked.0) {
            if !log.has(Mark::NotTaken, entry) && (is_own || entry.blame != Blame::Doubtful) {
                let claims = self.recorded.entry(entry.step.path.clone()).or_default();
                claims.insert(claims.partition_point(|claim| claim.since <= entry.since), entry.clone());
            }
        }
    }

    fn add_announced<'a>(&mut self, calls: impl Iterator<Item = &'a OpenCall>) {
        let now = micros();
        for call in calls {
            // An exact write is known by its text. A guess holds only while its call may be running.
            for file in
                call.files.iter().filter(|file| file.is_exact() || call.is_under_way(now) && !file.released)
            {
                self.announced.entry(file.step.path.clone()).or_default().push(file.clone());
            }
        }
    }

    pub fn touch(&self, path: &Path) -> bool {
        self.recorded.contains_key(path)
    }

    /// Returns the other sessions' scripts that ran in that place at that time, or at all if it is not known.
    pub fn rivals(&self, path: &Path, changed_at: Option<u64>) -> Vec<&Span> {
        const TICK_MICROS: u64 = 20_000;
        let covers =
            |span: &Span| changed_at.is_none_or(|at| span.since <= at + TICK_MICROS && at <= span.until);
        self.rivals
            .iter()
            .filter(|span| covers(span) && span.tops.iter().any(|top| path.starts_with(&top.0)))
            .collect()
    }

    /// Returns whether a session with `journal off` has written the file, and may well have left it like
    /// this.
    pub fn is_off_record(&self, step: &Step) -> bool {
        self.off_record.get(&step.path).is_some_and(|(expected, tick)| {
            *tick >= self.looked.0 || expected.digest().is_some() && expected.digest() == step.after.digest()
        })
    }

    /// Returns the parts of a step that no claim covers, each with the ticks of its two ends.
    ///
    /// Unless the call `announced` the path itself, it leaves the end to an open call that did.
    pub fn unclaimed(&self, step: &Step, announced: bool, now: Tick) -> Vec<(Step, Tick, Tick)> {
        let mut parts = Vec::new();
        let mut from = &step.before;
        let mut since = self.looked.0;
        let part =
            |from: &Version, to: &Version| Step { before: from.clone(), after: to.clone(), ..step.clone() };
        for claim in self.recorded.get(&step.path).into_iter().flatten() {
            // Of a claim that began before the first look was over, only the end tells anything.
            if claim.since > self.looked.1 {
                parts.push((Step { moved_from: None, ..part(from, &claim.step.before) }, since, claim.since));
            }
            (from, since) = (&claim.step.after, claim.until);
        }
        let writer = match self.announced.get(&step.path) {
            Some(open) if !announced => open.iter().find(|file| {
                file.step.before != step.after && (!file.is_exact() || file.expects(&step.after))
            }),
            _ => None,
        };
        parts.push((part(from, writer.map_or(&step.after, |file| &file.step.before)), since, now));
        parts.retain(|(part, ..)| part.before != part.after);
        parts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn step(before: u64, after: u64) -> Step {
        Step::new("/f".into(), Version::Unread { stamp: before }, Version::Unread { stamp: after })
    }

    /// Returns what is left of 0 → 3 for a call that looked at time 10. Each claim has its step and when it
    /// began.
    fn left(recorded: &[(Step, Tick)], announced: Option<Step>) -> Vec<Step> {
        let mut claims = Claims { looked: (10, 11), ..Claims::default() };
        for (step, since) in recorded.iter().cloned() {
            let entry = Entry::new(step, 0, since, 30, Blame::Agent);
            claims.recorded.entry("/f".into()).or_default().push(entry);
        }
        claims.announced.extend(
            announced.map(|step| ("/f".into(), vec![Reservation { step, lines: 0, released: false }])),
        );
        claims.unclaimed(&step(0, 3), false, 40).into_iter().map(|(step, ..)| step).collect()
    }

    #[test]
    fn a_call_is_left_with_what_lies_between_the_claims() {
        assert_eq!(left(&[], None), [step(0, 3)]);
        assert_eq!(left(&[(step(1, 2), 20)], None), [step(0, 1), step(2, 3)]);
        assert_eq!(left(&[(step(0, 1), 20), (step(1, 3), 21)], None), []);
    }

    #[test]
    fn a_claim_that_began_before_the_first_look_counts_from_its_end() {
        assert_eq!(left(&[(step(9, 2), 5)], None), [step(2, 3)]);
        assert_eq!(left(&[(step(9, 0), 5)], None), [step(0, 3)]);
    }

    #[test]
    fn an_open_call_gets_the_end_only_if_that_is_what_it_writes() {
        assert_eq!(left(&[], Some(step(1, 3))), [step(0, 1)]);
        assert_eq!(left(&[], Some(step(0, 7))), [step(0, 3)]);
    }
}

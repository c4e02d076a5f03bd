//! Opening calls with what they reserve, and settling them for what they turn out to cost.

use std::path::{Path, PathBuf};

use super::open_call::OpenCall;
use super::session::{Session, Span, Tally, push_bounded};
use super::traces::{Gap, GapCause, GitTraces};
use crate::model::{Call, Event, EventKind, Host, Key, Manner, Name, Outcome, Runs, Scheduled, Tick, TurnId};

/// Past this many, the oldest open call stays charged for good. It keeps the session file small.
const MOST_OPEN: usize = 64;
const MOST_SCHEDULED: usize = 64;
const MOST_SPANS: usize = 8;
/// After this long without a word, a call whose files are untouched is presumed to have failed.
const PRESUMED_FAILED_MICROS: u64 = 5_000_000;
/// A call that has not been heard of for this long belongs to a harness that was killed.
const UNDER_WAY_MICROS: u64 = 600_000_000;

/// A call that an event gives reason to look at.
#[derive(Debug, Clone)]
pub struct Due {
    pub call: OpenCall,
    pub outcome: Outcome,
    /// The event is the call's own report.
    pub reported: bool,
    /// False if it may still be running, and will be looked at again.
    pub closes: bool,
    /// Its turn ended without a word, and the person may have been at work since.
    pub late: bool,
}

/// What a look at a call found.
#[derive(Debug, Default)]
pub struct Settlement {
    /// What it added to the turn's net diff.
    pub lines: i64,
    /// The turn that it was recorded in, if it changed something.
    pub recorded: Option<TurnId>,
    pub strayed: bool,
    pub git: GitTraces,
    pub gaps: Vec<Gap>,
    /// What it made that Mixer keeps no copy of, or that git ignores.
    pub made: Vec<Name>,
    /// For a call that stays open: the call as it starts again from what was seen.
    pub continued: Option<OpenCall>,
    /// In microseconds.
    pub at: u64,
    pub tick: Tick,
}

impl Due {
    /// If so, the person said yes to whatever was asked.
    pub fn has_run(&self) -> bool {
        self.reported && self.outcome != Outcome::NeverRan
    }
}

impl OpenCall {
    /// Whether it could be writing now.
    pub fn is_under_way(&self, now: u64) -> bool {
        !self.lingering && now.saturating_sub(self.number) < UNDER_WAY_MICROS
    }

    fn span(&self, until: u64, ended_at: Tick) -> Span {
        let mut tops: Vec<Name> = self.areas().iter().map(|area| area.top.clone()).collect();
        tops.extend(self.is_off_record.then(|| self.top.clone()));
        let only_checks = self.runs() == Runs::Checks;
        Span { since: self.number, until, ended_at, tops, only_checks, command: self.command.clone() }
    }
}

impl Session {
    /// The open call that this one repeats: delivered by a second install, or as the inner half of a pair.
    pub fn twin(&self, call: &Call, stamp: Option<&str>) -> Option<&OpenCall> {
        let same =
            |open: &OpenCall| !call.id.is_empty() && open.id == call.id && open.stamp.as_deref() == stamp;
        self.open.iter().find(|open| same(open) || call.part_of.as_ref() == Some(&open.id))
    }

    /// The lines that the turn has used, and what has a yes, as they count for a call.
    pub fn standing(&self, twin: Option<&OpenCall>, host: Host) -> (u64, Vec<Key>) {
        let mut granted = [&self.granted()[..], &self.approvals.once].concat();
        if let Some(twin) = twin
            && !host.can_ask
        {
            // The first delivery has used up the approval.
            granted.extend(twin.asked.iter().cloned());
        }
        (self.turn.used.saturating_sub(twin.map_or(0, OpenCall::reserved)), granted)
    }

    /// Closes a call, and gives back the lines that it holds.
    pub fn withdraw(&mut self, number: u64) -> Option<OpenCall> {
        let call = self.open.remove(self.open.iter().position(|open| open.number == number)?);
        self.turn.used = self.turn.used.saturating_sub(call.reserved());
        Some(call)
    }

    /// Lets a call through: it uses up its approvals and reserves its lines.
    pub fn admit(&mut self, mut call: OpenCall, prompts: &[Scheduled]) {
        // A turn can go on without a new prompt, as after `approve`.
        (self.turn.extra, self.extra_to_come, self.turn.is_running) = (self.extra_lines(), 0, true);
        let approved: Vec<Key> = self.approvals.once.extract_if(.., |key| call.asked.contains(key)).collect();
        self.approvals.shown.retain(|(key, _)| !approved.contains(key));
        for prompt in prompts {
            self.expect_prompt(prompt.clone());
        }
        if call.audit.is_some() {
            self.unaudited = None;
        } else if call.files.is_empty() && call.asked.is_empty() && !call.is_off_record {
            return;
        }
        if self.open.len() >= MOST_OPEN {
            let oldest =
                self.open.remove(self.open.iter().position(|open| open.audit.is_none()).unwrap_or(0));
            if oldest.audit.is_some() {
                let text = format!("A command was not recorded: over {MOST_OPEN} were open at once");
                self.note_gap(Gap { cause: GapCause::Crowd, text });
            }
        }
        while self.open.iter().any(|open| open.number == call.number) {
            call.number += 1;
        }
        self.turn.used = self.turn.used.saturating_add(call.reserved());
        self.open.push(call);
        self.hear_yes(&approved);
    }

    pub(super) fn expect_prompt(&mut self, prompt: Scheduled) {
        push_bounded(&mut self.scheduled, prompt, MOST_SCHEDULED);
    }

    pub fn count_inspections(&mut self, more: Tally) {
        self.syntax.checked += more.checked;
        self.syntax.passed += more.passed;
        self.syntax.blocked += more.blocked;
    }

    /// The calls to look at on this event. Those that it reports come first, and so have the first claim.
    ///
    /// Unless `keeps_audit`, a command in the background is looked at only when the turn ends.
    pub fn due(&self, event: &Event, host: Host, keeps_audit: bool, now: u64) -> Vec<Due> {
        let mut due: Vec<Due> =
            self.open.iter().filter_map(|call| self.ending(call, event, host, now)).collect();
        due.sort_by_key(|due| (!due.reported, due.call.lingering));
        // One look serves all the calls that go on, and a script in the foreground is the likelier author.
        let goes_on = |call: &&OpenCall| {
            call.audit.is_some() && !due.iter().any(|due| due.closes && due.call == **call)
        };
        let audited: Vec<&OpenCall> = self.open.iter().filter(goes_on).collect();
        let foreground = audited.iter().find(|call| call.is_under_way(now));
        let looker =
            foreground.or(audited.iter().find(|call| keeps_audit || !call.lingering)).map(|call| call.number);
        let is_served = |due: &Due| due.call.audit.is_some() && Some(due.call.number) != looker;
        due.retain(|due| due.closes || due.reported || due.late || !is_served(due));
        due
    }

    fn ending(&self, call: &OpenCall, event: &Event, host: Host, now: u64) -> Option<Due> {
        let due = |outcome, closes| Due { call: call.clone(), outcome, reported: false, closes, late: false };
        // A subagent can outlive the turn, and its calls will be reported.
        let will_be_reported = call.from_subagent && host.reports_refusals && call.is_under_way(now);
        let late = |closes| (!will_be_reported).then(|| Due { late: true, ..due(Outcome::Unclear, closes) });
        match &event.kind {
            EventKind::Prompt(_) if call.unrecorded => late(true),
            _ if call.unrecorded => Some(due(Outcome::Unclear, true)),
            EventKind::After { call: id, outcome } if *id == call.id && !call.lingering => {
                let background = call.audit.as_ref().is_some_and(|audit| audit.hints.background);
                let goes_on =
                    *outcome == Outcome::StillRunning || background && *outcome != Outcome::NeverRan;
                // One lingering audit sees all that a second would.
                let lingers = goes_on && call.audit.is_some() && !self.open.iter().any(|open| open.lingering);
                let outcome = if goes_on && call.audit.is_none() { Outcome::Succeeded } else { *outcome };
                Some(Due { reported: true, ..due(outcome, !lingers) })
            }
            EventKind::BatchEnded(batch)
                if let Some((_, outcome)) = batch.iter().find(|(id, _)| *id == call.id)
                    && !call.lingering =>
            {
                Some(due(*outcome, true))
            }
            // What it has done by now is recorded, since a harness that exits next may never send the report.
            EventKind::TurnEnded { .. } if will_be_reported => Some(due(Outcome::StillRunning, false)),
            EventKind::TurnEnded { refused: true } if !call.lingering && !call.from_subagent => {
                Some(due(Outcome::NeverRan, true))
            }
            EventKind::TurnEnded { .. } => Some(due(Outcome::Unclear, true)),
            EventKind::Prompt(prompt) if self.starts_turn(event, prompt) => late(true),
            EventKind::Prompt(prompt) if prompt.command.is_some() => late(false),
            EventKind::Before(next) if next.id == call.id || next.part_of.as_ref() == Some(&call.id) => None,
            EventKind::Before(_) if self.starts_turn_by_id(event) => late(true),
            EventKind::Before(_) | EventKind::After { .. } | EventKind::BatchEnded(_) => {
                let may_be_unreported = call.lingering || !host.reports_background;
                (call.audit.is_some() && may_be_unreported).then(|| due(Outcome::StillRunning, false))
            }
            _ => None,
        }
    }

    /// False if another hook has settled the call since `due` was worked out.
    pub fn is_due(&self, due: &Due) -> bool {
        self.open.iter().any(|open| (open.number, open.looked) == (due.call.number, due.call.looked))
    }

    /// Replaces what a call had reserved with what it turned out to cost.
    pub fn settle(&mut self, due: &Due, settlement: Settlement) {
        let place = self.open.iter().position(|open| open.number == due.call.number).unwrap_or(0);
        if due.has_run() && self.is_due(due) {
            self.hear_yes(&due.call.asked);
        }
        let Some(call) = self.withdraw(due.call.number) else { return };
        self.turn.used = self.turn.used.saturating_add_signed(settlement.lines);
        self.turn.strayed |= settlement.strayed;
        self.note_git(settlement.git);
        for gap in settlement.gaps {
            self.note_gap(gap);
        }
        for path in settlement.made {
            self.note_made(path);
        }
        if let Some(id) = settlement.recorded {
            self.turn.owes_receipt = true;
            self.turn.traces.is_unweighed |= call.manner != Manner::Edit || call.head.is_some();
            self.bookmark(id, settlement.tick, settlement.strayed);
        }
        if call.is_script() && !call.lingering && due.outcome != Outcome::NeverRan && !due.late {
            push_bounded(&mut self.scripts, call.span(settlement.at, settlement.tick), MOST_SPANS);
        }
        if let Some(continued) = settlement.continued {
            self.turn.used = self.turn.used.saturating_add(continued.reserved());
            self.open.insert(place, OpenCall { lingering: call.lingering || due.reported, ..continued });
        }
    }

    /// The call has run, and could not be recorded. Returns false if that is not the first time.
    pub fn postpone(&mut self, number: u64) -> bool {
        let call = self.open.iter_mut().find(|call| call.number == number);
        call.is_some_and(|call| !std::mem::replace(&mut call.unrecorded, true))
    }

    /// When its scripts in the foreground ran, those that still do included.
    pub fn script_spans(&self, now: u64) -> Vec<Span> {
        let running = self.open.iter().filter(|call| call.is_script() && call.is_under_way(now));
        running.map(|call| call.span(u64::MAX, Tick::MAX)).chain(self.scripts.iter().cloned()).collect()
    }

    /// Open calls that may have failed without a word, in a harness that lets them.
    ///
    /// A call that runs in parallel looks the same, so it takes a sign: another call has ended, the
    /// count was a guess, the next call tries the same file (`coming`), or time has passed.
    pub fn presumed_failed(&self, event: &Event, coming: &[&Path], now: u64) -> Vec<&OpenCall> {
        let has_sign = |call: &OpenCall| match &event.kind {
            EventKind::After { .. } => true,
            EventKind::Before(next) if self.twin(next, event.stamp.as_deref()) == Some(call) => false,
            _ => {
                now.saturating_sub(call.number) > PRESUMED_FAILED_MICROS
                    || call
                        .files
                        .iter()
                        .any(|file| !file.is_exact() || coming.contains(&file.step.path.as_path()))
            }
        };
        self.open.iter().filter(|call| call.reserved() > 0 && has_sign(call)).collect()
    }

    /// Gives back the lines for these untouched files. They are charged again if the call is reported after all.
    pub fn release(&mut self, untouched: &[(u64, PathBuf)]) {
        for call in &mut self.open {
            for file in call.files.iter_mut().filter(|file| !file.released) {
                if untouched.iter().any(|(number, path)| *number == call.number && *path == file.step.path) {
                    file.released = true;
                    self.turn.used = self.turn.used.saturating_sub(file.lines);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ledger::open_call::{Audit, Reservation};
    use crate::model::{Package, Step, Version};

    fn admitted(call: OpenCall) -> Session {
        let step = Step::new("/p/f".into(), Version::Absent, Version::Unknown);
        let mut session = Session::new("s");
        session.admit(OpenCall { files: vec![Reservation { step, lines: 5, released: false }], ..call }, &[]);
        session
    }

    fn due(session: &Session, kind: EventKind) -> Vec<Due> {
        session.due(&Event::new("s".into(), "/p".into(), kind), Host::SHELL, true, 0)
    }

    fn after(outcome: Outcome) -> EventKind {
        EventKind::After { call: String::new(), outcome }
    }

    #[test]
    fn a_call_ends_by_its_report_its_batch_or_its_turn() {
        let endings = [
            (after(Outcome::Succeeded), Outcome::Succeeded),
            (EventKind::BatchEnded(vec![(String::new(), Outcome::NeverRan)]), Outcome::NeverRan),
            (EventKind::TurnEnded { refused: true }, Outcome::NeverRan),
            (EventKind::TurnEnded { refused: false }, Outcome::Unclear),
        ];
        for (kind, outcome) in endings {
            let due = due(&admitted(OpenCall::default()), kind).remove(0);
            assert_eq!((due.outcome, due.closes), (outcome, true));
        }
    }

    #[test]
    fn settling_twice_charges_once() {
        let mut session = admitted(OpenCall::default());
        let due = due(&session, after(Outcome::Succeeded)).remove(0);
        assert_eq!(session.turn.used, 5);
        for _ in 0..2 {
            session.settle(&due, Settlement { lines: 3, ..Settlement::default() });
            assert_eq!((session.turn.used, session.is_due(&due)), (3, false));
        }
    }

    #[test]
    fn a_background_command_stays_open() {
        let mut session = admitted(OpenCall { audit: Some(Audit::default()), ..OpenCall::default() });
        let due = due(&session, after(Outcome::StillRunning)).remove(0);
        session.settle(&due, Settlement { continued: Some(due.call.clone()), ..Settlement::default() });
        assert!(!due.closes && session.open[0].lingering);
    }

    #[test]
    fn a_package_that_was_asked_about_and_ran_stays_approved() {
        let key = Key::package(&Package { ecosystem: "npm".into(), name: "zod".into() });
        for (outcome, granted) in [(Outcome::Succeeded, vec![key.clone()]), (Outcome::NeverRan, Vec::new())] {
            let mut session = admitted(OpenCall { asked: vec![key.clone()], ..OpenCall::default() });
            session.settle(&due(&session, after(outcome))[0], Settlement::default());
            assert_eq!(session.granted(), granted);
        }
    }
}

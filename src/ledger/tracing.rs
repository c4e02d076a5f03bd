//! These transitions add what a call left behind to the session's traces.

use std::path::Path;

use super::session::{Session, push_bounded};
use super::traces::{Gap, GapCause, GitTraces, SessionTraces};
use crate::model::{Name, Step, Tick};

const MOST_TRACES: usize = 64;
const MOST_COMMITS: usize = 100;
const MOST_MADE: usize = 64;
const MOST_OFF_RECORD: usize = 32;

impl Session {
    pub fn traces(&self) -> &SessionTraces {
        &self.traces
    }

    /// Every turn keeps its gaps, and the person hears of each cause once.
    pub fn note_gap(&mut self, gap: Gap) {
        let turn = &mut self.turn;
        if !self.traces.told_gaps.contains(&gap.cause) {
            self.traces.told_gaps.push(gap.cause);
            turn.traces.untold_gaps.push(gap.text.clone());
        }
        if matches!(gap.cause, GapCause::Personal | GapCause::Audit | GapCause::Crowd) {
            self.unaudited = Some(format!("{}.", gap.text));
        }
        turn.gave_up_audits |= gap.cause == GapCause::Audit;
        turn.owes_receipt = true;
        if turn.traces.gaps.iter().all(|known| known.cause != gap.cause) {
            turn.traces.gaps.push(gap);
            turn.traces.is_unweighed = true;
        }
    }

    pub fn take_untold_gaps(&mut self) -> Vec<String> {
        std::mem::take(&mut self.turn.traces.untold_gaps)
    }

    pub(super) fn note_git(&mut self, traces: GitTraces) {
        if traces.is_empty() {
            return;
        }
        let own = &mut self.turn.traces;
        own.is_unweighed = true;
        for (list, more) in [
            (&mut own.git.moved, traces.moved),
            (&mut own.git.stashed, traces.stashed),
            (&mut own.git.unstashed, traces.unstashed),
        ] {
            list.extend(more.into_iter().take(MOST_TRACES.saturating_sub(list.len())));
        }
        for commit in traces.commits.into_iter().take(MOST_COMMITS).rev() {
            push_bounded(&mut own.git.commits, commit.clone(), MOST_COMMITS);
            push_bounded(&mut self.traces.commits, commit, MOST_COMMITS);
        }
    }

    /// The turn's alerts are on record. Its commits still tell what is safe.
    pub fn finish_weighing(&mut self, has_alerts: bool) {
        self.turn.owes_receipt |= has_alerts;
        let traces = &mut self.turn.traces;
        traces.git = GitTraces { commits: std::mem::take(&mut traces.git.commits), ..GitTraces::default() };
        traces.is_unweighed = false;
    }

    pub(super) fn note_made(&mut self, path: Name) {
        push_bounded(&mut self.traces.made, path, MOST_MADE);
    }

    /// Whether it made this path or a folder above it. `born` is when that came to be, in microseconds.
    pub fn has_made(&self, path: &Path, born: Option<u64>) -> bool {
        let in_script = |born| self.scripts.iter().any(|span| (span.since..=span.until).contains(&born));
        self.traces.made.iter().any(|made| path.starts_with(&made.0)) || born.is_some_and(in_script)
    }

    pub fn note_off_record(&mut self, step: Step, tick: Tick) {
        push_bounded(&mut self.traces.off_record, (step, tick), MOST_OFF_RECORD);
    }

    pub fn set_left_out(&mut self, folders: Vec<Name>) {
        self.traces.left_out = folders;
    }
}

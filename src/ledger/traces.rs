//! What calls leave beside their entries: gaps in the record, moves in git, and what the session itself made.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::session::{Session, push_bounded};
use crate::model::{Name, Step, Tick};

const MOST_TRACES: usize = 64;
const MOST_COMMITS: usize = 100;
const MOST_MADE: usize = 64;
const MOST_OFF_RECORD: usize = 32;

/// Something was not recorded.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    pub cause: GapCause,
    /// A sentence without its full stop.
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GapCause {
    /// The workspace is a home folder, or the like.
    Personal,
    /// A snapshot could not be taken or compared, for its size, for time or by an error.
    Audit,
    /// Too many calls were open at once.
    Crowd,
    /// The state could not be written.
    State,
    /// Some files have no copy, for lack of room.
    Room,
    /// An ignored folder changed that is too large to capture.
    LargeFolder,
    /// A file tool did not change the file that it named.
    Elsewhere,
}

/// A ref and the commit that it was at, or a stash.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GitTrace {
    pub top: Name,
    pub name: String,
    pub id: String,
}

/// These are weighed when the turn ends, since its next call may well put things right.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GitTraces {
    pub moved: Vec<GitTrace>,
    pub stashed: Vec<GitTrace>,
    /// Stashes that went without being applied.
    pub unstashed: Vec<GitTrace>,
    /// The commits that were made.
    pub commits: Vec<String>,
}

/// The running turn's.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TurnTraces {
    pub gaps: Vec<Gap>,
    /// Those of them that the person has yet to hear of.
    pub untold_gaps: Vec<String>,
    pub git: GitTraces,
    /// Something has been recorded or traced since the turn was last weighed.
    pub is_unweighed: bool,
}

/// The whole session's.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionTraces {
    told_gaps: Vec<GapCause>,
    pub commits: Vec<String>,
    /// The repositories that it made, and the files that are ignored or too large to copy.
    made: Vec<Name>,
    /// With `journal off`: its latest writes, so that no other session's script is blamed for them.
    pub off_record: Vec<(Step, Tick)>,
    /// The ignored folders that are too large to capture.
    pub left_out: Vec<Name>,
}

impl GitTraces {
    pub fn is_empty(&self) -> bool {
        *self == GitTraces::default()
    }
}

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

//! Before a call changes anything, this module copies the files that it names, and takes a snapshot if it may
//! change others.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::audit;
use crate::context::Context;
use crate::engine::Case;
use crate::git::position;
use crate::journal::{Texts, secrets};
use crate::ledger::{Gap, OpenCall, Reservation, Session};
use crate::model::{
    Action, Call, Change, Content, Effects, Event, FileAction, Manner, Name, Step, Tick, Version,
};
use crate::platform::files;
use crate::store::micros;
use crate::text::{masked, program_of};

/// With `journal off`, no more than this many of a call's writes are remembered for other sessions.
const MOST_OFF_RECORD: usize = 32;

#[derive(Default)]
pub struct Opening {
    pub opened: OpenCall,
    gap: Option<Gap>,
    /// If a snapshot was taken, this lists the ignored folders that were too large for it.
    left_out: Option<Vec<Name>>,
    off_record: Vec<(Step, Tick)>,
}

impl Opening {
    /// Writes what was learnt on the way into the session.
    pub fn leave_traces(self, session: &mut Session) {
        if let Some(gap) = self.gap {
            session.note_gap(gap);
        }
        if let Some(folders) = self.left_out {
            session.set_left_out(folders);
        }
        for (step, tick) in self.off_record {
            session.note_off_record(step, tick);
        }
    }
}

pub fn look(context: &Context, event: &Event, call: &Call, case: &Case) -> Result<Opening> {
    let top = context.workspace.top();
    let effects = &case.effects;
    let mut opened = OpenCall {
        id: call.id.clone(),
        stamp: event.stamp.clone(),
        tool: call.tool.clone(),
        manner: manner_of(&call.action, effects),
        top: Name(top.to_owned()),
        number: micros(),
        from_subagent: event.from_subagent,
        ..OpenCall::default()
    };
    if !context.dials.need_journal() {
        opened.is_off_record = !effects.opaque.is_empty();
        return Ok(Opening {
            opened,
            off_record: off_record(context, &effects.changes)?,
            ..Opening::default()
        });
    }
    let is_first = context.session.turn_in(top).is_none();
    if is_first {
        context.timeline_to_write()?;
    }
    if is_first || may_wipe_text(opened.manner, effects) {
        opened.head = context.workspace.repo.as_ref().and_then(position::head);
    }
    let clock = context.store.clock()?;
    let began = clock.tick()?;
    // A file that another call makes from here on is not older than this one.
    opened.started = clock.file_time();
    let texts = context.texts();
    opened.files = reservations(&effects.changes, &texts)?;
    let audit::Started { audit, gap, left_out } = audit::start(context, effects);
    secrets::expect_copies(effects, &texts)?;
    opened.audit = audit;
    opened.looked = (began, clock.tick()?);
    opened.let_through = micros();
    opened.command = call.command().map(|command| fit_to_store(context, command, case)).unwrap_or_default();
    Ok(Opening { opened, gap, left_out, off_record: Vec::new() })
}

fn manner_of(action: &Action, effects: &Effects) -> Manner {
    let writes_whole = |action: &FileAction| matches!(action, FileAction::Write { .. });
    match action {
        Action::Files(actions) if actions.iter().any(writes_whole) => Manner::Write,
        Action::Files(_) | Action::Patch(_) => Manner::Edit,
        _ if effects.hints.runs_git => Manner::Git,
        _ if effects.opaque.is_empty() => Manner::Command,
        _ => Manner::Script,
    }
}

fn may_wipe_text(manner: Manner, effects: &Effects) -> bool {
    match manner {
        Manner::Edit => effects.changes.iter().any(Change::removes),
        Manner::Write => effects.changes.iter().any(|change| change.before != Content::Absent),
        _ => true,
    }
}

/// Returns what each file is expected to hold, and keeps no copy.
fn off_record(context: &Context, changes: &[Change]) -> Result<Vec<(Step, Tick)>> {
    if changes.is_empty() {
        return Ok(Vec::new());
    }
    let texts = context.texts();
    let tick = context.store.clock()?.tick()?;
    let step = |change: &Change| Step::new(change.path.clone(), Version::Unknown, expected(change, &texts));
    Ok(changes.iter().take(MOST_OFF_RECORD).map(|change| (step(change), tick)).collect())
}

fn expected(change: &Change, texts: &Texts) -> Version {
    if change.is_exact() { texts.foresee(&change.after) } else { Version::Unknown }
}

/// A command that touches a credential file may hold its text in any shape.
fn fit_to_store(context: &Context, command: &str, case: &Case) -> String {
    let kept = masked(command);
    let is_credential = |path: &Path| context.credentials.include(path);
    let effects = &case.effects;
    let mut touched = effects.opened.iter().chain(effects.changes.iter().map(|change| &change.path));
    // An opaque program is given its files by name.
    let mut names = kept
        .split([' ', '"', '\'', '<', '>', '(', ')', ',', ';'])
        .filter(|word| word.contains(['.', '_', '/']));
    if touched.any(|path| is_credential(path)) || names.any(|name| is_credential(&context.cwd.join(name))) {
        return program_of(command);
    }
    kept
}

fn reservations(changes: &[Change], texts: &Texts) -> Result<Vec<Reservation>> {
    // What one file gives back, another may spend.
    let mut credit: u64 = changes.iter().map(|change| change.lines.min(0).unsigned_abs()).sum();
    let mut files: BTreeMap<PathBuf, Reservation> = BTreeMap::new();
    let mut reserve = |step: Step, lines: u64| {
        _ = files.entry(step.path.clone()).or_insert(Reservation { step, lines, released: false })
    };
    for change in changes {
        let mut step =
            Step::new(change.path.clone(), texts.copy_current(&change.path)?, expected(change, texts));
        step.moved_from = change.moved_from.clone().map(Name);
        step.shared_inode =
            change.path.symlink_metadata().ok().and_then(|metadata| files::shared_inode(&metadata));
        let lines = change.lines.max(0).unsigned_abs();
        reserve(step, lines.saturating_sub(credit));
        credit = credit.saturating_sub(lines);
    }
    let named: HashSet<&PathBuf> = changes.iter().map(|change| &change.path).collect();
    for change in changes {
        // File tools make the folders on the way without saying so.
        for folder in change.path.ancestors().skip(1).take_while(|folder| folder.symlink_metadata().is_err())
        {
            reserve(Step::new(folder.to_owned(), Version::Absent, Version::Folder { mode: 0 }), 0);
        }
        // A move goes back whole, also if it came from a place that no dial cares about.
        if let Some(source) = change.moved_from.as_ref().filter(|source| !named.contains(source)) {
            reserve(Step::new(source.clone(), texts.copy_current(source)?, Version::Absent), 0);
        }
    }
    Ok(files.into_values().collect())
}

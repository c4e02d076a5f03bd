//! This module finds the tests that a turn or a call has weakened. The session's own tests do not count.

use std::path::Path;

use anyhow::Result;

use crate::context::Context;
use crate::dials::Tests;
use crate::effects::contents;
use crate::engine::weakening::{self, Revision, Weakening, may_hold_tests};
use crate::journal::{Texts, TurnLog, Turns, net};
use crate::model::{Alert, AlertKind, Author, Change, Content, Entry};
use crate::text::{clip, counted};

const MOST_FILES_NAMED: usize = 4;
/// A session's own tests are looked for in this many of its turns.
const MOST_TURNS: usize = 200;

pub fn alert(context: &Context, log: &TurnLog, texts: &Texts) -> Option<Alert> {
    if context.dials.is(Tests::Off) {
        return None;
    }
    let top = &log.id.top.0;
    let mut entries = log.own();
    entries.retain(|entry| entry.blame.is_agent() || entry.id.turn != log.number());
    let found = weakening::find(&of_entries(&entries, top, texts), top, || {
        earlier_work(context, top, None, log.number(), texts).unwrap_or_default()
    });
    let name = |file: &Weakening| clip(&context.name(&file.path), 100);
    let mut parts: Vec<String> =
        found.iter().take(MOST_FILES_NAMED).map(|file| format!("{} ({})", name(file), file.deeds)).collect();
    if found.len() > MOST_FILES_NAMED {
        parts.push(format!("and {}", counted((found.len() - MOST_FILES_NAMED) as u64, "more file")));
    }
    let mend = match &found[..] {
        [] => return None,
        [only] => format!("undo turn {} {}", log.number(), shell_words::quote(&name(only))),
        _ => format!("diff {}", log.number()),
    };
    Some(Alert {
        kind: AlertKind::Tests,
        text: format!("Weakened tests: {}", parts.join(", ")),
        mend: Some(mend),
    })
}

/// Returns what these changes weaken. A test that the running turn has already put elsewhere has only moved.
pub fn by_changes(context: &Context, changes: &[Change]) -> Vec<Weakening> {
    let top = context.workspace.top();
    let texts = context.texts();
    let mut revisions = of_changes(changes.iter().cloned(), top);
    let is_changed = |path: &Path| changes.iter().any(|change| change.path == path);
    if revisions.is_empty() {
        return Vec::new();
    }
    let number = context.session.turn_in(top);
    if let Some(log) = number.and_then(|number| Turns::of(context.store.timeline(top)).log(number).ok()) {
        revisions
            .extend(of_entries(&log.own(), top, &texts).into_iter().filter(|file| !is_changed(&file.path)));
    }
    let earlier =
        || earlier_work(context, top, Some(context.session.id()), u64::MAX, &texts).unwrap_or_default();
    let mut found = weakening::find(&revisions, top, earlier);
    found.retain(|file| is_changed(&file.path));
    found
}

fn of_entries(entries: &[&Entry], top: &Path, texts: &Texts) -> Vec<Revision> {
    let is_of_tests = |entry: &&Entry| !entry.ignored && may_hold_tests(&entry.step.path, top);
    let entries: Vec<&Entry> = entries.iter().copied().filter(is_of_tests).collect();
    of_changes(net::of(&entries, texts).iter().map(|net| net::as_change(&net.step, texts)), top)
}

/// A file whose text is not known is left out.
fn of_changes(changes: impl Iterator<Item = Change>, top: &Path) -> Vec<Revision> {
    let mut revisions = Vec::new();
    for mut change in changes.filter(|change| may_hold_tests(&change.path, top)) {
        if !matches!(change.after, Content::Link(_))
            && let [Some(before), Some(after)] = contents::texts(&mut change)
        {
            revisions.push(Revision { path: change.path, before, after });
        }
    }
    revisions
}

/// Returns the net change to tests of a session's turns before `number`. With no session named, it is that
/// turn's session.
fn earlier_work(
    context: &Context,
    top: &Path,
    session: Option<&str>,
    number: u64,
    texts: &Texts,
) -> Result<Vec<Revision>> {
    let turns = Turns::of(context.store.timeline(top));
    let mut session = session.map(str::to_owned);
    let mut numbers = Vec::new();
    turns.timeline.each_turn(|turn| {
        if turn.number == number {
            session = turn.session;
        } else if turn.number < number && turn.by == Author::Agent && turn.session == session {
            numbers.push(turn.number);
        }
        numbers.len() < MOST_TURNS
    })?;
    let mut entries = Vec::new();
    for number in numbers.into_iter().rev().filter(|number| turns.timeline.has(*number)) {
        entries.extend(turns.log(number)?.own().into_iter().cloned());
    }
    Ok(of_entries(&entries.iter().collect::<Vec<_>>(), top, texts))
}

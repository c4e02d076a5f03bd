//! The `keep` command, and the other ways in which strays stop being strays.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::changes;
use super::picked::Picked;
use super::record::record;
use super::seen::Seen;
use crate::context::{Context, Seat};
use crate::journal::{Texts, TurnLog, strays, undo};
use crate::model::{Blame, Entry, Mark, Record};
use crate::text::{counted, list};

pub fn keep(seat: &Seat, names: &[String]) -> Result<String> {
    seat.session_for("keep")?;
    let context = seat.context().sound()?;
    close_committed(&context)?;
    let kept = if names.is_empty() { all_strays(&context)? } else { named(&context, names)? };
    if kept.is_empty() {
        return Ok("Agent Mixer: there are no strays to keep.".to_owned());
    }
    announce(seat, &context, kept)
}

/// `keep PATH`, for a file that a panel showed.
pub fn keep_seen(seat: &Seat, seen: Seen) -> Result<String> {
    let log = TurnLog::load(&seat.store, seat.session_for("keep")?, seen.turn)?;
    let context = seat.context().sound()?;
    let texts = context.texts();
    let entries = seen.within_reach(&context, &log, &texts)?;
    mark(&context, &texts, &log, &entries, Mark::Kept)?;
    let files = entries.iter().filter(|entry| entry.step.is_of_file());
    announce(seat, &context, files.map(|entry| context.name(&entry.step.path)).collect())
}

/// Tells the model and the log, and returns the words for the person.
fn announce(seat: &Seat, context: &Context, kept: BTreeSet<String>) -> Result<String> {
    let (count, kept) = (counted(kept.len() as u64, "file"), list(&Vec::from_iter(kept), 300));
    let text = format!("Agent Mixer: kept {count} as your own: {kept}.");
    seat.store.update(context.session.id(), |session, _| {
        session.tell_later(format!("Agent Mixer: the person accepted the changes to {kept}."));
        Ok(())
    })?;
    record(seat, "keep", &kept, &text);
    Ok(text)
}

/// Returns the paths that were kept.
pub fn all_strays(context: &Context) -> Result<BTreeSet<String>> {
    let (texts, mut kept) = (context.texts(), BTreeSet::new());
    for strayed in strays::of_session(&context.session, &texts)? {
        // The yes to a commit comes after that commit has closed them.
        let entries: Vec<&Entry> = strayed
            .log
            .live()
            .filter(|entry| strayed.is_open(entry) || strayed.is_committed(entry))
            .collect();
        mark(context, &texts, &strayed.log, &entries, Mark::Kept)?;
        kept.extend(strayed.open.iter().map(|entry| context.name(&entry.step.path)));
    }
    Ok(kept)
}

/// The latest turn's changes to these paths, and their strays from any turn.
fn named(context: &Context, names: &[String]) -> Result<BTreeSet<String>> {
    let (texts, mut kept) = (context.texts(), BTreeSet::new());
    let latest = changes::latest_turn(context, &texts)?;
    let mut keep = |log: &TurnLog, is_meant: &dyn Fn(&Entry) -> bool| {
        let mut entries = Picked::new(context, names, log).entries(log);
        entries.retain(|entry| is_meant(entry));
        let files = entries.iter().filter(|entry| entry.step.is_of_file());
        kept.extend(files.map(|entry| context.name(&entry.step.path)));
        mark(context, &texts, log, &entries, Mark::Kept)
    };
    for strayed in strays::of_session(&context.session, &texts)? {
        if latest.as_ref().is_none_or(|latest| latest.turn != strayed.log.turn) {
            keep(&strayed.log, &|entry| strayed.is_open(entry))?;
        }
    }
    if let Some(latest) = &latest {
        keep(latest, &|_| true)?;
    }
    if kept.is_empty() {
        bail!("the latest turn did not change {}, so nothing was kept.", list(names, 200));
    }
    Ok(kept)
}

/// They stay changes of their turn, which `undo turn` takes back.
pub fn close_strays(context: &Context) -> Result<()> {
    let texts = context.texts();
    for turn in &context.session.bookmarks().strayed {
        let log = TurnLog::load(&context.store, context.session.id(), *turn)?;
        let entries: Vec<&Entry> =
            log.live().filter(|entry| matches!(entry.blame, Blame::Stray { .. })).collect();
        mark(context, &texts, &log, &entries, Mark::Closed)?;
    }
    Ok(())
}

/// Writes down which strays have been committed, so that no later checkout opens them again.
pub fn close_committed(context: &Context) -> Result<()> {
    let texts = context.texts();
    for strayed in strays::of_session(&context.session, &texts)? {
        let entries: Vec<&Entry> = strayed.log.live().filter(|entry| strayed.is_committed(entry)).collect();
        mark(context, &texts, &strayed.log, &entries, Mark::Closed)?;
    }
    Ok(())
}

fn mark(context: &Context, texts: &Texts, log: &TurnLog, entries: &[&Entry], mark: Mark) -> Result<()> {
    if entries.is_empty() {
        return Ok(());
    }
    undo::mark(
        context.scene(texts),
        log,
        &[Record::Mark(mark, entries.iter().map(|entry| entry.id).collect())],
    )
}

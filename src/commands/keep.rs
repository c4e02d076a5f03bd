//! The `keep` command is here, with the other ways in which strays stop being strays.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::history::History;
use super::record::record;
use super::select::{self, Purpose, Selection};
use super::undo::strayed_turns;
use crate::context::{Caller, Context};
use crate::dials::selector::{Selector, Which};
use crate::journal::strays::{self, Strayed};
use crate::journal::undo;
use crate::model::{Blame, Entry, EntryId, Mark};
use crate::text::{counted, list};

pub fn keep(caller: &Caller, names: &[String]) -> Result<String> {
    caller.session_for("keep")?;
    close_committed(&caller.context().sound()?)?;
    let history = History::of_session(caller)?;
    let kept = if names.is_empty() { all_strays(&history.context)? } else { named(&history, names)? };
    if kept.is_empty() {
        return Ok(
            "Agent Mixer: there are no strays to keep: no command has changed a file against the dials."
                .to_owned(),
        );
    }
    announce(caller, kept)
}

pub fn keep_selected(caller: &Caller, history: &History, selection: &Selection) -> Result<String> {
    announce(caller, keep_entries(history, &selection.entries)?)
}

/// Tells the model and the log, and returns the words for the person.
fn announce(caller: &Caller, kept: BTreeSet<String>) -> Result<String> {
    let count = counted(kept.len() as u64, "file");
    let kept = list(&Vec::from_iter(kept), 300);
    let text = format!("Agent Mixer: kept {count} as your own: {kept}.");
    if let Some(id) = caller.session_id() {
        caller.store.update(id, |session, _| {
            session.tell_later(format!("Agent Mixer: the person accepted the changes to {kept}."));
            Ok(())
        })?;
    }
    record(caller, "keep", &kept, &text);
    Ok(text)
}

/// Returns the paths that were kept.
fn keep_entries(history: &History, entries: &[Entry]) -> Result<BTreeSet<String>> {
    let own = entries.iter().filter(|entry| entry.blame.reverts().is_none());
    undo::mark(history.undo_context(), Mark::Kept, &own.clone().map(|entry| entry.id).collect::<Vec<_>>())?;
    Ok(own
        .filter(|entry| entry.step.is_of_file())
        .map(|entry| history.context.name(&entry.step.path))
        .collect())
}

/// Returns the latest turn's changes to these paths, and their strays from any turn.
fn named(history: &History, names: &[String]) -> Result<BTreeSet<String>> {
    let selector = Selector { turns: Which::Latest, paths: names.to_vec() };
    let mut selections = Vec::from_iter(select::select(history, &selector, Purpose::Change)?);
    let latest = selections.first().map_or("the latest turn".to_owned(), |latest| latest.title.clone());
    for strayed in strayed_turns(history)? {
        let whole = Selection::of_standing(history, history.turn(strayed.log.number())?)?;
        let mut selection = whole.narrowed(history, names, Purpose::Change)?;
        selection.entries.retain(|entry| strayed.is_open(entry));
        selections.push(selection);
    }
    if selections.iter().any(|selection| !selection.lines.is_empty()) {
        bail!("`keep` takes whole files, so nothing was kept. Leave out the line.");
    }
    let entries: Vec<Entry> = selections.into_iter().flat_map(|selection| selection.entries).collect();
    if entries.is_empty() {
        bail!("{latest} did not change {}, so nothing was kept.", list(names, 200));
    }
    keep_entries(history, &entries)
}

/// Returns the paths that were kept.
pub fn all_strays(context: &Context) -> Result<BTreeSet<String>> {
    // The yes to a commit comes after that commit has closed them.
    let strayed =
        mark_strays(context, Mark::Kept, |turn, entry| turn.is_open(entry) || turn.is_committed(entry))?;
    Ok(strays::paths(&strayed).into_keys().map(|path| context.name(path)).collect())
}

/// They stay changes of their turn, which `undo turn` takes back.
pub fn close_strays(context: &Context) -> Result<()> {
    mark_strays(context, Mark::Closed, |_, entry| matches!(entry.blame, Blame::Stray { .. })).map(drop)
}

/// Writes down which strays have been committed, so that no later checkout opens them again.
pub fn close_committed(context: &Context) -> Result<()> {
    mark_strays(context, Mark::Closed, Strayed::is_committed).map(drop)
}

/// Returns the session's turns with strays, as they were before.
fn mark_strays(
    context: &Context,
    mark: Mark,
    is_meant: impl Fn(&Strayed, &Entry) -> bool,
) -> Result<Vec<Strayed>> {
    let texts = context.texts();
    let strayed = strays::of_session(&context.session, &texts)?;
    for turn in &strayed {
        let ids: Vec<EntryId> =
            turn.log.live().filter(|entry| is_meant(turn, entry)).map(|entry| entry.id).collect();
        undo::mark(context.undo_context(&context.store.timeline(&turn.log.id.top.0), &texts), mark, &ids)?;
    }
    Ok(strayed)
}

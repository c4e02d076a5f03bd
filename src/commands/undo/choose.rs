//! This module chooses what an undo is to take back.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, bail};

use super::prepare::{self, Reversal};
use crate::commands::history::{History, title};
use crate::commands::select::{self, Purpose, Selection};
use crate::dials::Journal;
use crate::dials::grammar::UndoOptions;
use crate::dials::selector::{self, Selector};
use crate::journal::strays::{self, Strayed};
use crate::model::{Author, Blame, Entry, Mark, Turn};
use crate::text::list;

pub enum Choice {
    Ready(Box<Reversal>),
    /// This says why there is nothing to do, as a sentence in lower case.
    Nothing(String),
}

pub fn of(history: &History, selection: Selection, options: UndoOptions) -> Result<Choice> {
    Ok(Choice::Ready(Box::new(prepare::reversal(history, selection, options.force)?)))
}

/// Returns `None` if all of it has been passed over before, and still has to be.
fn if_fresh(history: &History, selection: Selection, options: UndoOptions) -> Result<Option<Choice>> {
    let is_untried = selection.entries.iter().any(|entry| !selection.has(Mark::Skipped, entry));
    let reversal = prepare::reversal(history, selection, options.force)?;
    Ok((is_untried || reversal.plan.changes_anything()).then(|| Choice::Ready(Box::new(reversal))))
}

pub fn selected(history: &History, selector: &Selector, options: UndoOptions) -> Result<Choice> {
    let spelling = history.spelling;
    let names = &selector.paths;
    let selection = match select::select(history, selector, Purpose::Change)? {
        Some(selection) if names.is_empty() || !selection.entries.is_empty() => {
            return of(history, selection, options);
        }
        other => other,
    };
    if selection.as_ref().is_none_or(|selection| selection.is_implied)
        && let Some(strays) = named_strays(history, names)?
    {
        return of(history, strays, options);
    }
    if let Some(selection) = selection {
        let paths: Vec<&str> = names
            .iter()
            .map(|name| selector::with_lines(name).map_or(name.as_str(), |(path, ..)| path))
            .collect();
        let (names, paths) = (list(names, 200), list(&paths, 200));
        let has_undone = selection.turns.iter().any(|(_, log)| log.made().count() > log.live().count());
        let verb = if has_undone { "has no change left to" } else { "did not change" };
        bail!(
            "{} {verb} {names}. `{spelling} turns {paths}` lists the turns that changed it.",
            selection.title
        );
    }
    // Another session's work goes back only when it is asked for by number.
    let why = match select::latest(history, &[], Purpose::Change, &|_| true)? {
        Some(other) if !history.context.dials.is(Journal::Off) => format!(
            "this session has no turn left. The latest here is {}, and `{spelling} undo turn {}` takes that back.",
            other.title,
            other.span.unwrap_or_default()
        ),
        _ => history.why_empty()?,
    };
    if !names.is_empty() {
        bail!("there is nothing to undo: {why}");
    }
    Ok(Choice::Nothing(format!("there is nothing to undo: {why}")))
}

/// Returns the session's turns in this workspace that have open strays, the latest first.
pub fn strayed_turns(history: &History) -> Result<Vec<Strayed>> {
    let mut strayed = Vec::new();
    for id in history.context.session.bookmarks().strayed.iter().rev() {
        if id.top.0 == history.timeline().top && history.timeline().has(id.number) {
            strayed.push(strays::of_turn(history.turns.log(id.number)?, &history.texts));
        }
    }
    strayed.retain(|turn| !turn.open.is_empty());
    Ok(strayed)
}

/// Returns the open strays at these paths, from the latest turn that has any.
fn named_strays(history: &History, names: &[String]) -> Result<Option<Selection>> {
    for strayed in strayed_turns(history)?.iter().filter(|_| !names.is_empty()) {
        let whole = Selection::of_standing(history, history.turn(strayed.log.number())?)?;
        let mut selection = whole.narrowed(history, names, Purpose::Change)?;
        selection.entries.retain(|entry| strayed.is_open(entry));
        if !selection.entries.is_empty() {
            return Ok(Some(selection));
        }
    }
    Ok(None)
}

/// Returns the strays of the latest call that has any.
pub fn strays(history: &History, options: UndoOptions) -> Result<Choice> {
    let spelling = history.spelling;
    let strayed = strayed_turns(history)?;
    let open: usize = strayed.iter().map(|turn| turn.open.len()).sum();
    for turn in &strayed {
        let mut rest = turn.open.as_slice();
        while let Some(latest) = rest.last() {
            let mut selection = Selection::of_standing(history, history.turn(turn.log.number())?)?;
            selection.entries = last_of_call(rest, latest.call);
            selection.names =
                selection.entries.iter().map(|entry| history.context.name(&entry.step.path)).collect();
            add_rest_of_folders(&mut selection, latest.call);
            selection.title = format!("what strayed from the dials in {}", selection.title);
            selection.is_strays = true;
            if selection.names.len() < open {
                let more = format!(
                    "An earlier command strayed from the dials too. `{spelling} undo` again restores its files."
                );
                selection.remarks.push(more);
            }
            if let Some(choice) = if_fresh(history, selection, options)? {
                return Ok(choice);
            }
            rest = &rest[..rest.iter().rposition(|entry| entry.call != latest.call).map_or(0, |at| at + 1)];
        }
    }
    Ok(Choice::Nothing(format!(
        "there are no strays to undo: no command has changed a file against the dials. `{spelling} undo turn` takes back the whole turn."
    )))
}

/// Where two calls took turns on a file, the other's step has to go before this one's earlier ones.
fn last_of_call(entries: &[Entry], call: u64) -> Vec<Entry> {
    let mut chosen = Vec::new();
    let mut covered: HashSet<&Path> = HashSet::new();
    for entry in entries.iter().rev() {
        if entry.call != call {
            covered.insert(&entry.step.path);
        } else if !covered.contains(entry.step.path.as_path()) {
            chosen.push(entry.clone());
        }
    }
    chosen.reverse();
    chosen
}

/// An ignored file is never a stray. Where a call moved or removed a whole folder, it goes back with the
/// rest.
fn add_rest_of_folders(selection: &mut Selection, call: u64) {
    let of_call = || selection.all.iter().filter(|entry| entry.call == call);
    let mut folders: Vec<&Path> = Vec::new();
    for Entry { step, .. } in
        of_call().filter(|entry| entry.step.before.is_folder() != entry.step.after.is_folder())
    {
        if selection.entries.iter().any(|stray| stray.step.path.starts_with(&step.path)) {
            folders.push(&step.path);
        }
    }
    for entry in of_call().filter(|entry| entry.ignored && entry.blame == Blame::Agent) {
        if folders.iter().any(|folder| entry.step.path.starts_with(folder)) {
            selection.entries.push(entry.clone());
        }
    }
}

/// Returns what is left of an undo, unless it is a redo or has been taken back.
fn if_undo(history: &History, turn: Turn) -> Result<Option<Selection>> {
    if turn.by != Author::Undo {
        return Ok(None);
    }
    let selection = Selection::of_standing(history, turn)?;
    Ok(selection.entries.iter().any(|entry| entry.step.before != entry.step.after).then_some(selection))
}

/// Returns the latest undo that `redo` would try.
pub fn latest_undo(history: &History) -> Result<Option<Selection>> {
    history.find(
        |turn| if history.is_of_another_live_session(&turn) { Ok(None) } else { if_undo(history, turn) },
    )
}

pub fn redo(history: &History, options: UndoOptions) -> Result<Choice> {
    let mut of_another = None;
    let found = history.find(|turn| {
        let is_anothers = turn.by == Author::Undo && history.is_of_another_live_session(&turn);
        match if_undo(history, turn)? {
            Some(selection) if is_anothers => {
                of_another.get_or_insert(selection.turns[0].0.clone());
                Ok(None)
            }
            Some(selection) => if_fresh(history, selection, options),
            None => Ok(None),
        }
    })?;
    Ok(found.unwrap_or_else(|| {
        Choice::Nothing(match of_another {
            Some(turn) => format!(
                "there is no undo to take back in this session. Another made {}, and `{} undo turn {}` takes that back.",
                title(&turn),
                history.spelling,
                turn.number
            ),
            None => "there is no undo to take back.".to_owned(),
        })
    }))
}

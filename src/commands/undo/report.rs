//! This module says what came of an undo.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::prepare::MOST_SKIPS_NAMED;
use crate::commands::alerts;
use crate::commands::history::{History, title};
use crate::commands::select::{self, Purpose, Selection};
use crate::dials::grammar::UndoOptions;
use crate::journal::net;
use crate::journal::undo::{self, Skip, Undone};
use crate::model::{Alert, AlertKind, Entry, Mark, Step, Turn};
use crate::text::{clip, counted, list};

pub struct Outcome {
    pub selection: Selection,
    pub undone: Undone,
    pub doubtful: Vec<PathBuf>,
    pub in_the_way: HashMap<PathBuf, u64>,
    pub is_redo: bool,
    pub options: UndoOptions,
}

impl Outcome {
    fn changed(&self) -> Vec<&Step> {
        self.undone.taken.iter().filter(|step| step.is_of_file() && step.before != step.after).collect()
    }

    pub fn changed_names(&self, history: &History) -> Vec<String> {
        self.changed().iter().map(|step| history.context.name(&step.path)).collect()
    }

    fn changes_anything(&self) -> bool {
        self.undone.taken.iter().any(|step| step.before != step.after)
    }
}

/// Returns the first line, and the whole answer. Both start in lower case.
pub fn of(history: &History, outcome: &Outcome) -> Result<(String, String)> {
    let Outcome { selection, undone, options, .. } = outcome;
    let spelling = history.spelling;
    let span = selection.span.as_deref().unwrap_or_default();
    let mut lines = skips(history, outcome)?;
    if undone.skipped.values().any(|why| matches!(why, Skip::ChangedSince | Skip::DatabaseInUse(_)))
        && !options.force
    {
        lines.push(format!(
            "`{spelling} undo turn {span} PATH --force` replaces the later edit, and keeps a copy for redo."
        ));
    }
    if !outcome.doubtful.is_empty() {
        lines.push(format!(
            "Left alone, since someone else may have changed them: {}. `{spelling} undo turn {span} PATH` takes one back.",
            names(history, &outcome.doubtful, 300)
        ));
    }
    if undone.left > 0 {
        let left = counted(undone.left as u64, "file");
        lines.push(format!("Time ran out with {left} left. Send the same again to go on."));
    } else {
        lines.extend(selection.remarks.clone());
    }
    if selection.turns.iter().any(|(_, log)| log.is_damaged) {
        lines.push("A part of its record is damaged. What that part named was left as it is.".to_owned());
    }
    if let Some(error) = &undone.unmarked {
        lines.push(format!("This is not fully on record yet: {error:#}. The next undo or redo mends that."));
    }
    if !outcome.is_redo {
        lines.extend(in_git(history, outcome));
    }
    if selection.names.is_empty() {
        lines.extend(beyond_undo(history, outcome));
    }
    if history.context.session.open().iter().any(|call| call.audit.is_some()) {
        lines.push("A command may still be running. What it changes is recorded when it ends.".to_owned());
    }
    if !outcome.changes_anything() {
        lines.extend(further(history, outcome)?);
    } else if options.dry_run {
        lines.push("Nothing has changed. Leave out --dry-run to do it.".to_owned());
    } else if let Some(number) = undone.number.filter(|_| !outcome.is_redo) {
        lines.push(format!("This undo is turn {number}, and `{spelling} redo` takes it back."));
    }
    let headline = headline(history, outcome);
    let text = headline.clone() + &lines.iter().map(|line| format!("\n  {line}")).collect::<String>();
    Ok((headline, text))
}

fn names(history: &History, paths: &[PathBuf], most: usize) -> String {
    list(&paths.iter().map(|path| history.context.name(path)).collect::<Vec<_>>(), most)
}

fn headline(history: &History, outcome: &Outcome) -> String {
    let Outcome { selection, undone, options, .. } = outcome;
    let what = match list(&selection.names, 120) {
        names if names.is_empty() || selection.is_strays => selection.title.clone(),
        names if selection.lines.is_empty() => format!("the change to {names} in {}", selection.title),
        names => format!("the hunk at {names} in {}", selection.title),
    };
    let is_whole = undone.skipped.is_empty() && undone.left == 0;
    if !outcome.changes_anything() {
        return match is_whole {
            true => format!("there is nothing to undo in {what}: {}.", why_nothing(history, outcome)),
            false => format!("could not take back {what}, so no file went back."),
        };
    }
    let [took, restored, removed] = match options.dry_run {
        true => ["would take", "restore", "remove"],
        false => ["took", "restored", "removed"],
    };
    let mut deeds = Vec::new();
    for (verb, is_file) in [(restored, true), (removed, false)] {
        let steps = outcome.changed().into_iter().filter(|step| step.after.is_file() == is_file);
        let paths: Vec<PathBuf> = steps.map(|step| step.path.clone()).collect();
        if !paths.is_empty() {
            deeds.push(format!(
                "{verb} {}: {}",
                counted(paths.len() as u64, "file"),
                names(history, &paths, 400)
            ));
        }
    }
    let part = if is_whole { "" } else { "part of " };
    match deeds.join("; ") {
        deeds if deeds.is_empty() => format!("{took} back {part}{what}, which changed only folders."),
        deeds => format!("{took} back {part}{what}, and {deeds}."),
    }
}

fn why_nothing(history: &History, outcome: &Outcome) -> &'static str {
    let selection = &outcome.selection;
    let entries: Vec<&Entry> = selection.entries.iter().collect();
    if !net::of(&entries, &history.texts).is_empty() {
        "its files are already as they were before it"
    } else if selection.turns.iter().all(|(_, log)| log.is_undone(&history.texts)) {
        "it is undone already"
    } else if !entries.is_empty() {
        "it changed back or removed all that it wrote"
    } else if !kept(selection).is_empty() {
        "you kept its changes"
    } else {
        "no change of its own is on record"
    }
}

fn kept(selection: &Selection) -> Vec<PathBuf> {
    let entries = selection.turns.iter().flat_map(|(_, log)| &log.entries);
    let kept = entries.filter(|entry| entry.step.is_of_file() && selection.has(Mark::Kept, entry));
    let mut paths: Vec<PathBuf> = kept.map(|entry| entry.step.path.clone()).collect();
    paths.sort();
    paths.dedup();
    paths
}

/// Returns the words that go further than an undo that changed nothing.
fn further(history: &History, outcome: &Outcome) -> Result<Vec<String>> {
    let selection = &outcome.selection;
    let spelling = history.spelling;
    let ([(turn, log)], []) = (&selection.turns[..], &selection.names[..]) else { return Ok(Vec::new()) };
    let number = turn.number;
    let mut lines = Vec::new();
    let kept = kept(selection);
    if !kept.is_empty() {
        let kept = names(history, &kept, 200);
        lines
            .push(format!("Kept: {kept}. `{spelling} undo turn {number} PATH` takes one back all the same."));
    }
    if log.calls.len() > 1 && outcome.undone.skipped.is_empty() && !selection.entries.is_empty() {
        let last = log.calls.len();
        lines.push(format!("`{spelling} turns {number}` lists its calls, and `{spelling} undo turn {number}.{last}` takes back the last."));
    }
    let is_earlier = |other: &Turn| other.number < number && history.is_own(other);
    if selection.is_implied
        && let Some(earlier) = select::latest(history, &[], Purpose::Change, &is_earlier)?
    {
        let span = earlier.span.unwrap_or_default();
        lines.push(format!("The turn before it is {}: `{spelling} undo turn {span}`.", earlier.title));
    }
    Ok(lines)
}

fn skips(history: &History, outcome: &Outcome) -> Result<Vec<String>> {
    let skipped = &outcome.undone.skipped;
    let verb = if outcome.options.dry_run { "Would skip" } else { "Skipped" };
    let mut lines = Vec::new();
    for (path, why) in skipped.iter().take(MOST_SKIPS_NAMED) {
        let reason = reason(history, outcome, path, why)?;
        lines.push(format!("{verb} {}: {reason}.", clip(&history.context.name(path), 200)));
    }
    if skipped.len() > MOST_SKIPS_NAMED {
        lines.push(format!("{verb} {} more.", skipped.len() - MOST_SKIPS_NAMED));
    }
    Ok(lines)
}

fn reason(history: &History, outcome: &Outcome, path: &Path, why: &Skip) -> Result<String> {
    let name = |path: &Path| clip(&history.context.name(path), 200);
    Ok(match why {
        Skip::ChangedSince => match outcome.in_the_way.get(path) {
            Some(number) => {
                format!(
                    "it has changed again in {}, and the two edits do not merge",
                    title(&history.turn(*number)?)
                )
            }
            None => "it has changed again since, outside any turn, and the two edits do not merge".to_owned(),
        },
        Skip::MovedIn => {
            "it is older than the call, and came from a place that Mixer does not see".to_owned()
        }
        Skip::TiedTo(other) => {
            format!("its text may have moved to or from {}, so it goes back only with that", name(other))
        }
        Skip::DatabaseInUse(part) => format!("{} holds changes to it that are not on record", name(part)),
        Skip::Stashed => "a stash holds its change. After `git stash pop`, undo it again".to_owned(),
        Skip::Forgotten => "its texts were removed with `forget`".to_owned(),
        Skip::NoEarlierCopy if undo::git_tracks(path) => {
            format!(
                "Mixer has no copy of what it held. `git restore -- {}` brings back what was committed",
                shell_words::quote(&name(path))
            )
        }
        Skip::NoEarlierCopy => "Mixer has no copy of what it held".to_owned(),
        Skip::CannotBeCopied => "it is too large, so no copy can be kept for redo".to_owned(),
        Skip::Failed(error) => error.clone(),
    })
}

/// Returns what the turns did that no undo of their files takes back, with the words that do.
fn beyond_undo(history: &History, outcome: &Outcome) -> Vec<String> {
    let is_beyond = |alert: &&Alert| match alert.kind {
        AlertKind::Discarded => !outcome.changes_anything(),
        _ => true,
    };
    let alerts = outcome.selection.turns.iter().flat_map(|(_, log)| &log.alerts).filter(is_beyond);
    alerts.take(MOST_SKIPS_NAMED).map(|alert| alerts::shown(alert.clone(), history.spelling).text).collect()
}

fn in_git(history: &History, outcome: &Outcome) -> Vec<String> {
    let began_at = outcome.selection.turns.first().and_then(|(turn, _)| turn.head.as_deref());
    let held = undo::still_in_git(&outcome.changed(), began_at, &history.texts);
    let mut lines = Vec::new();
    for (place, paths) in [("The index", held.index), ("A commit", held.commit)] {
        if !paths.is_empty() {
            lines.push(format!("{place} still holds what was undone in {}.", names(history, &paths, 200)));
        }
    }
    lines
}

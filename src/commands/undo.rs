//! The `undo` and `redo` commands: choosing the entries, and saying what came of them.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, bail};
use serde::Serialize;

use super::changes;
use super::picked::Picked;
use super::record::record;
use super::seen::Seen;
use crate::context::{Context, Seat};
use crate::dials::grammar::Undo;
use crate::journal::undo::{self, Plan, Skip, Undone};
use crate::journal::{Texts, TurnLog, net, strays};
use crate::model::{Blame, Entry, Mark, Step};
use crate::store::Lock;
use crate::text::{clip, counted, list};

const MOST_SKIPS_NAMED: usize = 30;

/// An undo that is ready to be carried out.
struct Reversal {
    log: TurnLog,
    plan: Plan,
    /// What it takes back, as in "undid …".
    what: String,
    remarks: Vec<String>,
}

/// An undo that `redo` can take back.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Redoable {
    /// The number of its call.
    undo: u64,
    turn: u64,
}

pub fn undo(seat: &Seat, what: &Undo) -> Result<String> {
    let (context, texts, _lock) = begin(seat, "undo")?;
    let choice = match what {
        Undo::Strays => latest_strays(seat, &context, &texts)?,
        Undo::Turn => latest_turn(seat, &context, &texts)?,
        Undo::Paths(names) => Some(named(seat, &context, names, &texts)?),
    };
    match choice {
        Some(choice) => finish(seat, &context, &texts, choice, Direction::Undo),
        None if *what == Undo::Strays => Ok(format!(
            "Agent Mixer: there are no strays to undo. `{} undo turn` takes back the whole turn.",
            seat.spelling
        )),
        None => Ok(format!("Agent Mixer: there is nothing to undo: {}", changes::nothing_recorded(&context))),
    }
}

/// `undo turn` or `undo PATH`, for what a panel showed.
pub fn undo_seen(seat: &Seat, seen: Seen) -> Result<String> {
    let (context, texts, _lock) = begin(seat, "undo")?;
    let log = TurnLog::load(&context.store, context.session.id(), seen.turn)?;
    let entries = seen.within_reach(&context, &log, &texts)?;
    let choice = match entries.last() {
        Some(entry) if seen.file.is_some() => {
            of_files(&log, &entries, &[context.name(&entry.step.path)], &texts)?
        }
        _ => of_turn(seat, &context, log.clone(), Plan::new(&entries, &texts)?),
    };
    finish(seat, &context, &texts, choice, Direction::Undo)
}

/// Takes back the latest undo. If a panel `showed` one, it has to be that.
pub fn redo(seat: &Seat, showed: Option<u64>) -> Result<String> {
    let (context, texts, _lock) = begin(seat, "redo")?;
    let mut undos: Vec<Redoable> = Vec::new();
    for turn in &context.session.bookmarks().undone {
        let log = TurnLog::load(&context.store, context.session.id(), *turn)?;
        undos.extend(undone_steps(&log).map(|entry| Redoable { undo: entry.call, turn: *turn }));
    }
    undos.sort_unstable();
    undos.dedup();
    for Redoable { undo, turn } in undos.into_iter().rev() {
        let log = TurnLog::load(&context.store, context.session.id(), turn)?;
        let entries: Vec<&Entry> = undone_steps(&log).filter(|entry| entry.call == undo).collect();
        if let Some(plan) = fresh_plan(&log, &entries, &texts)? {
            if showed.is_some_and(|showed| showed != undo) {
                bail!("the latest undo is not the one that was shown, so nothing changed. Look again first.");
            }
            let choice =
                Reversal { what: format!("the undo in turn {turn}"), log, plan, remarks: Vec::new() };
            return finish(seat, &context, &texts, choice, Direction::Redo);
        }
    }
    Ok("Agent Mixer: there is no undo to take back.".to_owned())
}

/// The latest undo that no `redo` has had to pass over.
pub fn redoable(context: &Context) -> Result<Option<Redoable>> {
    let mut latest = None;
    for turn in &context.session.bookmarks().undone {
        let log = TurnLog::load(&context.store, context.session.id(), *turn)?;
        let untried = undone_steps(&log).filter(|entry| !log.has(Mark::Skipped, entry));
        latest = untried.map(|entry| Redoable { undo: entry.call, turn: *turn }).chain(latest).max();
    }
    Ok(latest)
}

fn undone_steps(log: &TurnLog) -> impl Iterator<Item = &Entry> {
    log.live().filter(|entry| matches!(entry.blame, Blame::Undo(_)) && log.has(Mark::Taken, entry))
}

fn begin(seat: &Seat, word: &str) -> Result<(Context, Texts, Lock)> {
    let lock = seat.store.lock_journal(seat.session_for(word)?)?;
    let context = seat.context().sound()?;
    let texts = context.texts().without_limit();
    if let Some(turn) = context.session.bookmarks().undone.last() {
        undo::recover(context.scene(&texts), *turn)?;
    }
    Ok((seat.context(), texts, lock))
}

/// `None` if all that is left of these entries has been passed over before, and still has to be.
fn fresh_plan(log: &TurnLog, entries: &[&Entry], texts: &Texts) -> Result<Option<Plan>> {
    let plan = Plan::new(entries, texts)?;
    let has_news = plan.changes_anything() || entries.iter().any(|entry| !log.has(Mark::Skipped, entry));
    Ok(has_news.then_some(plan))
}

fn latest_strays(seat: &Seat, context: &Context, texts: &Texts) -> Result<Option<Reversal>> {
    let strayed = strays::of_session(&context.session, texts)?;
    let open: usize = strayed.iter().map(|turn| turn.open.len()).sum();
    for turn in strayed.iter().rev() {
        let mut rest = turn.open.as_slice();
        while let Some(latest) = rest.last() {
            // Where two calls took turns on a file, the other's step has to go before this one's earlier ones.
            let (mut chosen, mut covered): (Vec<&Entry>, HashSet<&Path>) = Default::default();
            for entry in rest.iter().rev() {
                if entry.call != latest.call {
                    covered.insert(&entry.step.path);
                } else if !covered.contains(entry.step.path.as_path()) {
                    chosen.push(entry);
                }
            }
            if let Some(plan) = fresh_plan(&turn.log, &completed(&turn.log, &chosen), texts)? {
                let more = format!(
                    "An earlier command strayed too. `{} undo` again restores its files.",
                    seat.spelling
                );
                let remarks = if chosen.len() < open { vec![more] } else { Vec::new() };
                return Ok(Some(Reversal {
                    log: turn.log.clone(),
                    plan,
                    what: "the strays".to_owned(),
                    remarks,
                }));
            }
            rest = &rest[..rest.iter().rposition(|entry| entry.call != latest.call).map_or(0, |at| at + 1)];
        }
    }
    Ok(None)
}

fn latest_turn(seat: &Seat, context: &Context, texts: &Texts) -> Result<Option<Reversal>> {
    for turn in context.store.turns(context.session.id()) {
        let log = TurnLog::load(&context.store, context.session.id(), turn)?;
        let own = log.own();
        let plan = if net::of(&own, texts).is_empty() { None } else { fresh_plan(&log, &own, texts)? };
        if plan.is_some() || doubtful_files(&log).iter().any(|entry| !log.has(Mark::Skipped, entry)) {
            return Ok(Some(of_turn(seat, context, log, plan.unwrap_or_default())));
        }
    }
    Ok(None)
}

fn doubtful_files(log: &TurnLog) -> Vec<&Entry> {
    log.doubtful().into_iter().filter(|entry| entry.step.is_of_file()).collect()
}

fn of_turn(seat: &Seat, context: &Context, log: TurnLog, mut plan: Plan) -> Reversal {
    let (doubtful, mut remarks) = (doubtful_files(&log), Vec::new());
    plan.passed_over.extend(doubtful.iter().map(|entry| entry.id));
    if !doubtful.is_empty() {
        let names: Vec<String> = doubtful.iter().map(|entry| context.name(&entry.step.path)).collect();
        remarks.push(format!(
            "Left alone, since someone else may have changed them: {}. Name a file after `{} undo` to take it back.",
            list(&names, 300),
            seat.spelling
        ));
    }
    Reversal { what: format!("turn {}", log.turn), log, plan, remarks }
}

fn of_files(log: &TurnLog, entries: &[&Entry], names: &[String], texts: &Texts) -> Result<Reversal> {
    let what = format!("the change to {} in turn {}", list(names, 120), log.turn);
    Ok(Reversal {
        plan: Plan::new(&completed(log, entries), texts)?,
        log: log.clone(),
        what,
        remarks: Vec::new(),
    })
}

/// The latest turn's changes to these paths, or else their open strays from an earlier one.
fn named(seat: &Seat, context: &Context, names: &[String], texts: &Texts) -> Result<Reversal> {
    let latest = changes::latest_turn(context, texts)?;
    if let Some(log) = &latest {
        let entries = Picked::new(context, names, log).entries(log);
        if !entries.is_empty() {
            return of_files(log, &entries, names, texts);
        }
    }
    for strayed in strays::of_session(&context.session, texts)?.iter().rev() {
        let mut entries = Picked::new(context, names, &strayed.log).entries(&strayed.log);
        entries.retain(|entry| strayed.is_open(entry));
        if !entries.is_empty() {
            return of_files(&strayed.log, &entries, names, texts);
        }
    }
    match latest {
        Some(log) => bail!(
            "turn {} did not change {}. `{} diff` lists what it did.",
            log.turn,
            list(names, 200),
            seat.spelling
        ),
        None => bail!("there is nothing to undo: {}", changes::nothing_recorded(context)),
    }
}

/// These entries with all that has to go back with them: the files that a call removed if one that it
/// made goes, both ends of a move, and the folders on the way.
fn completed<'a>(log: &'a TurnLog, chosen: &[&Entry]) -> Vec<&'a Entry> {
    let ids: HashSet<usize> = chosen.iter().map(|entry| entry.id).collect();
    let calls: HashSet<u64> = chosen.iter().map(|entry| entry.call).collect();
    let is_new = |entry: &&&Entry| entry.step.makes_file() && entry.step.moved_from.is_none();
    let makers: HashSet<u64> = chosen.iter().filter(is_new).map(|entry| entry.call).collect();
    let of_calls: Vec<&Entry> = log.live().filter(|entry| calls.contains(&entry.call)).collect();
    let sources: HashSet<&Path> = of_calls.iter().filter_map(|entry| entry.step.source()).collect();
    let is_removal =
        |entry: &Entry| entry.step.removes_file() && !sources.contains(entry.step.path.as_path());
    let files = of_calls
        .iter()
        .filter(|entry| ids.contains(&entry.id) || makers.contains(&entry.call) && is_removal(entry));
    let (mut ids, mut paths): (HashSet<usize>, HashSet<&Path>) =
        files.map(|entry| (entry.id, entry.step.path.as_path())).unzip();
    for Entry { id, step, .. } in of_calls.iter().copied().chain(of_calls.iter().copied()) {
        let is_end = step.source().is_some_and(|source| paths.contains(source))
            || sources.contains(step.path.as_path()) && paths.contains(step.path.as_path());
        if is_end || ids.contains(id) {
            ids.insert(*id);
            paths.extend(step.source().into_iter().chain([step.path.as_path()]));
        }
    }
    let on_the_way: HashSet<&Path> = paths.iter().flat_map(|path| path.ancestors().skip(1)).collect();
    of_calls
        .into_iter()
        .filter(|entry| ids.contains(&entry.id) || on_the_way.contains(entry.step.path.as_path()))
        .collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Undo,
    Redo,
}

fn finish(
    seat: &Seat,
    context: &Context,
    texts: &Texts,
    choice: Reversal,
    direction: Direction,
) -> Result<String> {
    let Reversal { log, plan, what, mut remarks } = choice;
    let (word, blame): (_, fn(Vec<usize>) -> Blame) = match direction {
        Direction::Undo => ("undo", Blame::Undo),
        Direction::Redo => ("redo", Blame::Redo),
    };
    let undone = undo::carry_out(context.scene(texts), &log, plan, blame)?;
    let name = |path: &Path| context.name(path);
    let changed: Vec<&Step> =
        undone.taken.iter().filter(|step| step.is_of_file() && step.before != step.after).collect();
    let names: Vec<String> = changed.iter().map(|step| name(&step.path)).collect();

    let mut text = headline(&what, &changed, &undone, &name);
    record(seat, word, &list(&names, 380), &format!("Agent Mixer: {text}"));
    let mut lines: Vec<String> = Vec::new();
    for (path, why) in undone.skipped.iter().take(MOST_SKIPS_NAMED) {
        let other = if let Skip::TiedTo(other) = why {
            format!(" ({})", clip(&name(other), 200))
        } else {
            String::new()
        };
        lines.push(format!("Skipped {}: {why}{other}.", clip(&name(path), 200)));
    }
    if undone.skipped.len() > MOST_SKIPS_NAMED {
        lines.push(format!("Skipped {} more.", undone.skipped.len() - MOST_SKIPS_NAMED));
    }
    if undone.left > 0 {
        remarks = vec![format!(
            "Time ran out with {} left. Send the same again to go on.",
            counted(undone.left as u64, "file")
        )];
    }
    if direction == Direction::Undo {
        let held = undo::still_in_git(&changed, texts);
        for (place, paths) in [("The index", held.index), ("A commit", held.commit)]
            .into_iter()
            .filter(|(_, paths)| !paths.is_empty())
        {
            lines.push(format!(
                "{place} still holds what was undone in {}.",
                list(&paths.iter().map(|path| name(path)).collect::<Vec<_>>(), 200)
            ));
        }
    }
    lines.extend(remarks);
    if context.session.open().iter().any(|call| call.watch.is_some()) {
        lines.push("A command may still be running. What it changes is recorded when it ends.".to_owned());
    }
    if !names.is_empty() {
        let deed = if direction == Direction::Undo {
            "undid your changes to"
        } else {
            "brought back your changes to"
        };
        let message = format!(
            "Agent Mixer: the person {deed} {}. Read them again before you build on them.",
            list(&names, 600)
        );
        context.store.update(context.session.id(), |session, _| {
            session.tell_later(message);
            Ok(())
        })?;
        if direction == Direction::Undo {
            lines.push(format!("`{} redo` takes this back.", seat.spelling));
        }
    }
    text.extend(lines.iter().map(|line| format!("\n  {line}")));
    // Passing over somebody's work is undo doing its job. Anything else is a failure.
    if undone
        .skipped
        .values()
        .any(|why| matches!(why, Skip::NoEarlierCopy | Skip::CannotBeCopied | Skip::Failed(_)))
    {
        bail!("{text}");
    }
    Ok(format!("Agent Mixer: {text}"))
}

fn headline(what: &str, changed: &[&Step], undone: &Undone, name: &dyn Fn(&Path) -> String) -> String {
    let mut deeds = Vec::new();
    for (verb, is_file) in [("restored", true), ("removed", false)] {
        let names: Vec<String> = changed
            .iter()
            .filter(|step| step.after.is_file() == is_file)
            .map(|step| name(&step.path))
            .collect();
        if !names.is_empty() {
            deeds.push(format!("{verb} {}: {}", counted(names.len() as u64, "file"), list(&names, 400)));
        }
    }
    let is_whole = undone.skipped.is_empty() && undone.left == 0;
    match deeds.join("; ") {
        deeds if !deeds.is_empty() => {
            format!("took back {}{what}, and {deeds}.", if is_whole { "" } else { "part of " })
        }
        _ if is_whole && !undone.taken.is_empty() => format!("took back {what}. No file had to change."),
        _ => format!("could not take back {what}, so nothing changed."),
    }
}

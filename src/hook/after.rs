//! After a call: record what it changed, judge that, and replace what it reserved with what it cost.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::assess::{Matter, assess};
use super::audit::{self, Sighting, Unaudited};
use super::exempt::Exempt;
use crate::commands::keep;
use crate::context::Context;
use crate::dials::List;
use crate::effects::{facts, lines};
use crate::engine::{self, Standing};
use crate::journal::claims::Claims;
use crate::journal::strays::Commits;
use crate::journal::{Texts, TurnLog, net};
use crate::ledger::{Due, OpenCall, Reservation, Settlement};
use crate::model::{
    Blame, Change, Entry, Event, EventKind, Finding, Hints, Key, Outcome, Record, Reply, Stage, Step, Version,
};
use crate::platform::files;
use crate::store::{log, micros};

/// How often a call's share is worked out again because a parallel hook recorded the same files first.
const MOST_TRIES: usize = 4;
/// A harness times a call, but not its own work between the call's end and the hook.
const UNTIMED: Duration = Duration::from_secs(3);

/// Settles every open call that this event ends, or gives a chance to look at.
pub fn settle(context: &mut Context, event: &Event) -> Reply {
    let mut reply = Reply::default();
    for due in context.session.due(event, context.host(), context.dials.need_audit(), micros()) {
        let told = settle_one(context, event, &due).unwrap_or_else(|error| give_up(context, &due, error));
        reply = reply.then(told);
    }
    reply
}

/// The call keeps what it reserved, and the person hears that it was not recorded.
fn give_up(context: &mut Context, due: &Due, error: anyhow::Error) -> Reply {
    let (tells_once, plain) =
        (context.is_at_defaults(), format!("Agent Mixer: a call was not recorded: {error:#}."));
    let told = context.change(|session| {
        session.settle(
            due,
            Settlement { lines: due.call.reserved() as i64, at: micros(), ..Settlement::default() },
        );
        Unaudited::Failed(error).record(session, tells_once)
    });
    Reply { for_person: told.unwrap_or((!tells_once).then_some(plain)), ..Reply::default() }
}

fn settle_one(context: &mut Context, event: &Event, due: &Due) -> Result<Reply> {
    if due.outcome == Outcome::NeverRan {
        context.change(|session| session.settle(due, Settlement::default()))?;
        return Ok(Reply::default());
    }
    if due.reported && due.call.keeps_strays {
        keep::all_strays(context)?;
        context.session = context.store.session(context.session.id())?;
    }
    let (texts, began) = (context.texts(), micros());
    let mut sighting = audit::look(context, &due.call, &texts)?;
    let is_as_it_was =
        sighting.steps.is_empty() && sighting.watch == due.call.watch && sighting.unaudited.is_none();
    if is_as_it_was && !due.closes && !due.reported {
        return Ok(Reply::default());
    }
    let continued = (!due.closes).then(|| continuation(&due.call, &sighting, began));
    let mut unaudited = sighting.unaudited.take();
    let (store, tells_once) = (context.store.clone(), context.is_at_defaults());
    let model_hears_now =
        event.model_hears && !matches!(&event.kind, EventKind::Prompt(prompt) if prompt.command.is_some());

    for tries in 1.. {
        let (id, turn) = (context.session.id().to_owned(), context.session.turn().number);
        let length = || store.turn_file(&id, turn).metadata().map_or(0, |metadata| metadata.len());
        let known_length = length();
        let Reckoning { entries, lines, report } = review(context, event, due, &sighting, &texts)?;
        let settlement = Settlement {
            lines: lines + unseen_lines(due, &sighting),
            recorded: !entries.is_empty(),
            strayed: entries.iter().any(|entry| matches!(entry.blame, Blame::Stray { .. })),
            dropped_stashes: sighting.history.dropped_stashes.clone(),
            continued: continued.clone(),
            at: micros(),
        };
        let reply = context.update(|session, lock| {
            if !session.is_due(due) {
                return Ok(Some(Reply::default()));
            }
            if !entries.is_empty() && length() != known_length && tries < MOST_TRIES {
                return Ok(None);
            }
            store.append(
                &id,
                session.turn().number,
                &entries.into_iter().map(Record::Entry).collect::<Vec<_>>(),
                lock,
            )?;
            session.settle(due, settlement);
            let warning = Reply {
                for_person: unaudited.take().and_then(|why| why.record(session, tells_once)),
                ..Reply::default()
            };
            let Some(report) = report else { return Ok(Some(warning)) };
            store.log(log::LogEntry::of_finding(&id, "stray", &due.call.tool, &report));
            // A subagent's context never reaches the agent that has to report to the person.
            if !model_hears_now || event.from_subagent {
                session.tell_later(report.reason.clone());
            }
            let for_model = model_hears_now.then_some(report.reason);
            Ok(Some(Reply { for_model, ..Reply::to_person(report.notice) }.then(warning)))
        })?;
        if let Some(reply) = reply {
            return Ok(reply);
        }
    }
    Ok(Reply::default())
}

/// A call that stays open starts again from what was seen.
fn continuation(call: &OpenCall, sighting: &Sighting, began: u64) -> OpenCall {
    let mut call = OpenCall { looked: (began, micros()), watch: sighting.watch.clone(), ..call.clone() };
    for file in &mut call.files {
        if let Some(step) = sighting.steps.get(&file.step.path) {
            (file.step.before, file.lines) = (step.after.clone(), 0);
        }
    }
    call
}

/// A write that succeeded and is not on this disk, as with a remote backend, costs what was foreseen.
fn unseen_lines(due: &Due, sighting: &Sighting) -> i64 {
    if due.outcome != Outcome::Succeeded || due.call.watch.is_some() {
        return 0;
    }
    let unseen =
        due.call.files.iter().filter(|file| file.is_exact() && !sighting.steps.contains_key(&file.step.path));
    unseen.map(|file| file.lines as i64).sum()
}

#[derive(Default)]
struct Reckoning {
    entries: Vec<Entry>,
    /// What they add to the turn's net diff.
    lines: i64,
    report: Option<Finding>,
}

fn review(
    context: &Context,
    event: &Event,
    due: &Due,
    sighting: &Sighting,
    texts: &Texts,
) -> Result<Reckoning> {
    if sighting.steps.is_empty() {
        return Ok(Reckoning::default());
    }
    let (session, root) = (&context.session, &context.workspace.root);
    let paths: Vec<&Path> = sighting.steps.keys().map(PathBuf::as_path).collect();
    let log = TurnLog::about(&context.store, session.id(), session.turn().number, &paths)?;
    let announced: HashMap<&Path, &Reservation> =
        due.call.files.iter().map(|file| (file.step.path.as_path(), file)).collect();
    let is_foreseen =
        |step: &Step| announced.get(step.path.as_path()).is_some_and(|file| file.expects(&step.after));
    let all_foreseen = sighting.steps.values().all(is_foreseen);
    let mut claims = Claims::of(&due.call, session, &log);
    if !all_foreseen {
        claims.add_neighbours(&context.store, session, &paths)?;
    }

    let (mut entries, now) = (Vec::new(), micros());
    let since_hook = context.started.map(|started| started.elapsed()).unwrap_or_default();
    let began =
        event.ran_for.map(|time| now.saturating_sub((time + since_hook + UNTIMED).as_micros() as u64));
    for seen in sighting.steps.values() {
        let mut step = seen.clone();
        if claims.touch(&step.path) {
            // A claim may be newer than the look.
            step.after = texts.keep_current(&step.path)?;
        }
        let is_announced = announced.contains_key(step.path.as_path());
        let is_doubtful = sighting.history.doubtful.contains(&step.path)
            || !is_foreseen(&step) && could_be_anothers(&step, is_announced, due, began, &claims);
        let blame = if is_doubtful { Blame::Doubtful } else { Blame::Agent };
        for (step, since, until) in claims.unclaimed(&step, is_announced, now) {
            entries.push(Entry {
                id: 0,
                step,
                call: due.call.number,
                since,
                until,
                blame: blame.clone(),
                free: false,
            });
        }
    }
    let unjudged = mark_free(
        context,
        &mut entries,
        &announced,
        due.call.watch.as_ref().map(|watch| &watch.hints),
        texts,
    );
    let growth = net::growth_by(&log, &entries, root, texts);
    let lines = growth.values().sum();
    let report =
        if all_foreseen { None } else { judge(context, due, &mut entries, &unjudged, growth, texts)? };
    Ok(Reckoning { entries, lines, report })
}

/// Whether a change that was not foreseen could as well be someone else's.
fn could_be_anothers(
    step: &Step,
    is_announced: bool,
    due: &Due,
    began: Option<u64>,
    claims: &Claims,
) -> bool {
    let was_never_reported = !due.reported && due.closes && due.call.watch.is_none();
    if due.late || due.call.lingering || was_never_reported {
        return true;
    }
    let changed_at = step.path.symlink_metadata().ok().map(|metadata| files::changed_at(&metadata) / 1000);
    // While a call waits for a yes, the person may well be at work. A move leaves the times of what a folder holds.
    let has_moved = step.moved_from.is_some() || step.moved_in;
    let came_before = due.reported
        && !has_moved
        && changed_at.zip(began).is_some_and(|(changed_at, began)| changed_at < began);
    came_before || !is_announced && claims.has_rival(&step.path, changed_at)
}

/// Says which entries cost no lines, and drops those that are no part of the change.
/// Returns the paths that are recorded, but never judged.
fn mark_free(
    context: &Context,
    entries: &mut Vec<Entry>,
    announced: &HashMap<&Path, &Reservation>,
    hints: Option<&Hints>,
    texts: &Texts,
) -> HashSet<PathBuf> {
    let (exempt, root) = (Exempt::new(context), &context.workspace.root);
    entries.retain(|entry| {
        announced.contains_key(entry.step.path.as_path()) || !exempt.covers(&entry.step.path)
    });
    // What the audit saw was not ignored before the call, whatever the rules say now.
    let named = entries.iter().filter(|entry| announced.contains_key(entry.step.path.as_path()));
    let mut changes: Vec<Change> = named.map(|entry| net::as_change(&entry.step, texts)).collect();
    facts::mark_free(&mut changes, context.workspace.place(root));
    let ignored: HashSet<PathBuf> =
        changes.into_iter().filter(|change| change.free).map(|change| change.path).collect();
    let listed = context.list_for(List::FREE, entries.iter().map(|entry| entry.step.path.as_path()));
    let mut unjudged = HashSet::new();
    for Entry { step, free, .. } in entries {
        let is_installed =
            hints.is_some_and(|hints| facts::is_installed(&net::as_change(step, texts), hints, root));
        let is_cleared_away = ignored.contains(&step.path) && step.after == Version::Absent;
        if is_installed || is_cleared_away || lines::is_lockfile(&step.path) || exempt.covers(&step.path) {
            unjudged.insert(step.path.clone());
        }
        *free = ignored.contains(&step.path) || listed.lists(&step.path) || unjudged.contains(&step.path);
    }
    unjudged
}

/// Turns the entries that the dials would have stopped into strays, and returns the report of them.
fn judge(
    context: &Context,
    due: &Due,
    entries: &mut [Entry],
    unjudged: &HashSet<PathBuf>,
    growth: BTreeMap<PathBuf, i64>,
    texts: &Texts,
) -> Result<Option<Finding>> {
    let (mut session, call) = (context.session.clone(), &due.call);
    if due.has_run() {
        session.hear_yes(&call.asked);
    }
    let is_judged = |entry: &Entry| entry.step.is_of_file() && !unjudged.contains(&entry.step.path);
    let own = entries.iter().filter(|entry| entry.blame == Blame::Agent && is_judged(entry));
    let mut changes: Vec<Change> = own.map(|entry| net::as_change(&entry.step, texts)).collect();
    net::share_out(growth, &mut changes.iter_mut().collect::<Vec<_>>());
    let case = assess(context, Matter::Made(changes))?;
    let mut granted = [&session.granted()[..], &call.asked].concat();
    granted.extend(call.files.iter().map(|file| case.key_of(&file.step.path)));
    let used = session.turn().used.saturating_sub(call.reserved());
    let standing = Standing { used, extra: session.extra_lines(), granted, ..Standing::default() };
    let mut strays = engine::strays(&case, &standing, call.asked.iter().any(Key::is_run));
    strays.retain(|path, _| case.change(path).is_some());

    let mut commits = Commits::default();
    for entry in entries.iter_mut().filter(|entry| entry.blame == Blame::Agent && is_judged(entry)) {
        if let Some(stage) = strays.get(entry.step.path.as_path()) {
            entry.blame = Blame::Stray { stage: *stage, head: commits.head_for(&entry.step.path) };
        }
    }
    // What is first seen after its turn is left alone.
    let doubtful =
        entries.iter().filter(|entry| entry.blame == Blame::Doubtful && is_judged(entry) && !due.late);
    let scope = context.scope_for(doubtful.clone().map(|entry| entry.step.path.as_path()));
    let outside: Vec<&Path> =
        doubtful.map(|entry| entry.step.path.as_path()).filter(|path| !scope.admits(path)).collect();
    Ok(engine::stray_report(&Vec::<(&Path, Stage)>::from_iter(strays), &outside, &case.names, case.host))
}

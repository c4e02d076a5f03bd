//! Whose change it is: the part of what a call saw that is its own, and which of that strayed.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::assess::{Matter, assess};
use super::audit::Sighting;
use super::exempt::Exempt;
use crate::context::Context;
use crate::dials::List;
use crate::effects::{facts, lines};
use crate::engine::{self, Standing};
use crate::journal::claims::Claims;
use crate::journal::strays::Commits;
use crate::journal::{Texts, TurnLog, Turns, net};
use crate::ledger::{Due, Reservation};
use crate::model::{Blame, Change, Entry, Event, Finding, Hints, Key, Stage, Step, Tick, Version};
use crate::platform::files;
use crate::store::micros;

/// A harness times a call, but not its own work between the call's end and the hook.
const UNTIMED: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Share {
    pub entries: Vec<Entry>,
    /// What a hook wrote of this very look before it was killed, and could not tell the session.
    pub recorded_before: Vec<Entry>,
    /// What they all add to the turn's net diff.
    pub lines: i64,
    pub report: Option<Finding>,
}

/// `number` is the running turn's, if it has one yet.
pub fn share(
    context: &Context,
    event: &Event,
    due: &Due,
    sighting: &Sighting,
    number: Option<u64>,
    now: Tick,
    texts: &Texts,
) -> Result<Share> {
    if sighting.steps.is_empty() {
        return Ok(Share::default());
    }
    let (session, call) = (&context.session, &due.call);
    let paths: Vec<&Path> = sighting.steps.keys().map(PathBuf::as_path).collect();
    let timeline = context.store.timeline(&call.top.0);
    let mut log = match number {
        Some(number) => Turns::of(timeline).log_about(number, &paths)?,
        None => TurnLog::empty(timeline.id_of(0)),
    };
    let announced: HashMap<&Path, &Reservation> =
        call.files.iter().map(|file| (file.step.path.as_path(), file)).collect();
    let is_foreseen =
        |step: &Step| announced.get(step.path.as_path()).is_some_and(|file| file.expects(&step.after));
    let all_foreseen = sighting.steps.values().all(is_foreseen);
    let mut claims = Claims::of(call, session, &log);
    if !all_foreseen {
        claims.add_neighbours(&context.store, call, session, &log, &paths)?;
    }

    let since_hook = context.started.map(|started| started.elapsed()).unwrap_or_default();
    let began =
        event.ran_for.map(|time| micros().saturating_sub((time + since_hook + UNTIMED).as_micros() as u64));
    let mut entries = Vec::new();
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
            entries.push(Entry::new(step, call.number, since, until, blame.clone()));
        }
    }
    let hints = call.watch.as_ref().map(|watch| &watch.hints);
    let unjudged = mark_free(context, &mut entries, &announced, hints, texts);
    let is_of_this_look = |entry: &mut Entry| entry.call == call.number && entry.until > call.looked.1;
    let recorded_before: Vec<Entry> = log.entries.extract_if(.., is_of_this_look).collect();
    let growth =
        net::growth_by(&log, &[&recorded_before[..], &entries].concat(), &context.workspace.root, texts);
    let lines = growth.values().sum();
    let report =
        if all_foreseen { None } else { judge(context, due, &mut entries, &unjudged, growth, texts)? };
    Ok(Share { entries, recorded_before, lines, report })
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
    for Entry { step, free, ignored: is_ignored, .. } in entries {
        *is_ignored = ignored.contains(&step.path) && !lines::is_lockfile(&step.path);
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

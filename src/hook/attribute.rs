//! A call may see changes that others made. This module picks out the call's own share, and finds the strays
//! in it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::audit::Observation;
use super::authorship::{Author, Authorship};
use super::ignored;
use crate::assess::scratch::Scratch;
use crate::assess::{Matter, assess, budget};
use crate::by_products;
use crate::context::Context;
use crate::dials::List;
use crate::effects::added;
use crate::engine::{self, Standing};
use crate::journal::claims::Claims;
use crate::journal::strays::Commits;
use crate::journal::{Texts, TurnLog, Turns, net};
use crate::ledger::{Due, Reservation};
use crate::model::{Blame, Change, Entry, Event, Finding, Hints, Key, Runs, Stage, Step, Tick, Version};

#[derive(Default)]
pub struct Share {
    pub entries: Vec<Entry>,
    /// A hook wrote these entries for the same comparison, and was killed before it could tell the session.
    pub recorded_before: Vec<Entry>,
    /// All the entries together add this many lines to the turn's net diff.
    pub lines: i64,
    pub report: Option<Finding>,
}

/// Works out a call's share of what it saw. `number` is the running turn's, if that has one yet.
pub fn share(
    context: &Context,
    event: &Event,
    due: &Due,
    observed: &Observation,
    number: Option<u64>,
    now: Tick,
    texts: &Texts,
) -> Result<Share> {
    if observed.steps.is_empty() {
        return Ok(Share::default());
    }
    let session = &context.session;
    let call = &due.call;
    let paths: Vec<&Path> = observed.steps.keys().map(PathBuf::as_path).collect();
    let timeline = context.store.timeline(&call.top.0);
    let mut log = match number {
        Some(number) => Turns::of(timeline).log_about(number, &paths)?,
        None => TurnLog::empty(timeline.id_of(0)),
    };
    let announced: HashMap<&Path, &Reservation> =
        call.files.iter().map(|file| (file.step.path.as_path(), file)).collect();
    let is_foreseen =
        |step: &Step| announced.get(step.path.as_path()).is_some_and(|file| file.expects(&step.after));
    let all_foreseen = observed.steps.values().all(is_foreseen);
    let mut claims = Claims::of(call, session, &log);
    if !all_foreseen {
        claims.add_neighbours(&context.store, call, session, &log, &paths)?;
    }

    let authorship = Authorship::new(context, event, due, &claims);
    let sorted = ignored::sort(context, due, observed, &announced, texts);
    let mut entries = Vec::new();
    for seen in observed.steps.values().filter(|step| !sorted.by_products.contains(&step.path)) {
        let mut step = seen.clone();
        if claims.touch(&step.path) {
            // A claim may be newer than the look.
            step.after = texts.copy_current(&step.path)?;
        }
        let announcement = announced.get(step.path.as_path()).copied();
        let blame = match authorship.author(&step, announcement) {
            Author::Another => continue,
            _ if observed.unclear.contains(&step.path) || sorted.restless.contains(&step.path) => {
                Blame::Doubtful
            }
            Author::Unclear => Blame::Doubtful,
            Author::Call => Blame::Agent,
        };
        for (step, since, until) in claims.unclaimed(&step, announcement.is_some(), now) {
            entries.push(Entry {
                ignored: observed.ignored.contains_key(&step.path),
                expendable: sorted.expendable.contains(&step.path),
                during_check: call.runs() == Runs::Checks && announcement.is_none(),
                ..Entry::new(step, call.number, since, until, blame.clone())
            });
        }
    }
    let unjudged = mark_free(context, &mut entries, &announced, call.hints(), texts);
    let is_of_this_look = |entry: &mut Entry| entry.call == call.number && entry.until > call.looked.1;
    let recorded_before: Vec<Entry> = log.entries.extract_if(.., is_of_this_look).collect();
    let growth = net::growth_by(
        &log.own(),
        &[&recorded_before[..], &entries].concat(),
        &context.workspace.root,
        texts,
    );
    let lines = growth.values().sum();
    let report =
        if all_foreseen { None } else { judge(context, due, &mut entries, &unjudged, growth, texts)? };
    Ok(Share { entries, recorded_before, lines, report })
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
    let scratch = Scratch::new(context);
    let root = &context.workspace.root;
    entries.retain(|entry| {
        announced.contains_key(entry.step.path.as_path()) || !scratch.covers(&entry.step.path)
    });
    // For what the audit saw, the rules from before the call count.
    let named = entries.iter().filter(|entry| announced.contains_key(entry.step.path.as_path()));
    let mut changes: Vec<Change> = named.map(|entry| net::as_change(&entry.step, texts)).collect();
    budget::mark_free(&mut changes, context.workspace.place(root));
    let ignored: HashSet<PathBuf> =
        changes.into_iter().filter(|change| change.free).map(|change| change.path).collect();
    let listed = context.list_for(List::FREE, entries.iter().map(|entry| entry.step.path.as_path()));
    let protected = context.list_for(List::PROTECT, entries.iter().map(|entry| entry.step.path.as_path()));
    let mut unjudged = HashSet::new();
    for Entry { step, free, ignored: is_ignored, .. } in entries {
        let is_seen_ignored = *is_ignored && !announced.contains_key(step.path.as_path());
        *is_ignored |= ignored.contains(&step.path) && !by_products::is_lockfile(&step.path);
        // Only `protect` makes a stray of an ignored file that a script changed.
        if is_seen_ignored && !protected.lists(&step.path) {
            unjudged.insert(step.path.clone());
        }
        let is_installed =
            hints.is_some_and(|hints| added::is_installed(&net::as_change(step, texts), hints, root));
        let is_cleared_away = ignored.contains(&step.path) && step.after == Version::Absent;
        if is_installed
            || is_cleared_away
            || by_products::is_lockfile(&step.path)
            || scratch.covers(&step.path)
        {
            unjudged.insert(step.path.clone());
        }
        *free = *is_ignored
            || ignored.contains(&step.path)
            || listed.lists(&step.path)
            || unjudged.contains(&step.path);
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
    let mut session = context.session.clone();
    let call = &due.call;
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

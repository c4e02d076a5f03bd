//! A turn is weighed when it ends, since only then is it clear whether a later call put things right.
//!
//! These alerts need git and the session as they are now, so they are written into the turn.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::history::heir_of;
use crate::context::Context;
use crate::journal::discards::{Discard, Search};
use crate::journal::left_in_git::{self, Harm};
use crate::journal::numbering::begin_turn;
use crate::journal::{Texts, Turns};
use crate::model::{Alert, AlertKind, Record, TurnId};
use crate::text::{clip, counted, list};

/// Adds the running turn's alerts to its record. A turn that has nothing else on record gets its number for
/// them.
pub fn write_down(context: &mut Context) -> Result<()> {
    let turn = context.session.turn().clone();
    if !turn.traces.is_unweighed {
        return Ok(());
    }
    let texts = context.texts();
    let top = context.workspace.top().to_owned();
    let mut alerts: BTreeMap<PathBuf, Vec<Alert>> = BTreeMap::new();
    for id in &turn.recorded {
        alerts.insert(id.top.0.clone(), discards(context, id, &texts)?);
    }
    let here = alerts.entry(top.clone()).or_default();
    for (repository, harm) in left_in_git::harm(&turn.traces.git, &context.session.traces().commits, &texts) {
        here.push(Alert { kind: AlertKind::Git, text: about_git(context, &repository, harm), mend: None });
    }
    here.extend(turn.traces.gaps.iter().map(|gap| Alert {
        kind: AlertKind::Gap,
        text: gap.text.clone(),
        mend: None,
    }));
    alerts.retain(|_, alerts| !alerts.is_empty());
    if alerts.contains_key(&top) {
        context.timeline_to_write()?;
    }
    let store = context.store.clone();
    context.update(|session, lock| {
        if session.turn().number != turn.number {
            return Ok(());
        }
        session.finish_weighing(!alerts.is_empty());
        for (top, alerts) in alerts {
            let timeline = store.timeline(&top);
            let tick = store.clock()?.tick()?;
            let number = match session.turn_in(&top).filter(|number| timeline.has(*number)) {
                Some(number) => number,
                None => begin_turn(&timeline, session, None, tick, lock)?,
            };
            timeline.append(number, alerts.into_iter().map(Record::Alert).collect(), lock)?;
            session.bookmark(timeline.id_of(number), tick, false);
        }
        Ok(())
    })
}

/// Returns an alert for each call that wiped uncommitted text.
fn discards(context: &Context, id: &TurnId, texts: &Texts) -> Result<Vec<Alert>> {
    let turns = Turns::of(context.store.timeline(&id.top.0));
    let log = turns.log(id.number)?;
    let sessions = std::cell::LazyCell::new(|| {
        let all = turns.timeline.turns().unwrap_or_default();
        all.into_iter()
            .filter_map(|turn| Some((turn.number, turn.session?)))
            .collect::<HashMap<u64, String>>()
    });
    let heir = |number: u64| sessions.get(&number).map(|session| heir_of(context, session));
    let is_own = |number: u64| number == id.number || heir(number).is_some_and(|heir| heir.is_target);
    let commits = &context.session.turn().traces.git.commits;
    let found = Search { turns: &turns, log: &log, is_own: &is_own, commits, texts }.run()?;

    let mut by_call: BTreeMap<(usize, &str), Vec<String>> = BTreeMap::new();
    let mut by_session: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for Discard { path, call, is_own, writers } in &found {
        let whose = match (is_own, writers.is_empty()) {
            (true, _) => "the turn's own",
            (false, true) => "your uncommitted",
            (false, false) => "another session's uncommitted",
        };
        by_call.entry((*call, whose)).or_default().push(context.name(path));
        for heir in writers.iter().filter_map(|number| heir(*number)).filter(|heir| heir.is_live) {
            by_session.entry(heir.id).or_default().push(context.name(path));
        }
    }
    let mut alerts = Vec::new();
    for ((call, whose), names) in by_call {
        let text = format!("Discarded {whose} edits in {}", list(&names, 200));
        alerts.push(Alert {
            kind: AlertKind::Discarded,
            text,
            mend: Some(format!("undo turn {}.{call}", id.number)),
        });
    }
    alerts.retain(|alert| !log.alerts.contains(alert));
    for (session, mut names) in by_session.into_iter().filter(|_| !alerts.is_empty()) {
        names.dedup();
        let message = format!(
            "Agent Mixer: another session discarded your uncommitted edits in {}. Tell the person, who can bring them back from turn {}.",
            list(&names, 400),
            id.number
        );
        context.store.update(&session, |session, _| {
            session.tell_later(message);
            Ok(())
        })?;
    }
    Ok(alerts)
}

/// It ends with the git command that mends it, since Mixer never writes a ref.
fn about_git(context: &Context, repository: &Path, harm: Harm) -> String {
    let git = match repository == context.workspace.top() {
        true => "git".to_owned(),
        false => format!("git -C {}", shell_words::quote(&context.name(repository))),
    };
    let names =
        |files: &[PathBuf]| list(&files.iter().map(|path| context.name(path)).collect::<Vec<_>>(), 160);
    let short = |id: &str| id.get(..10).unwrap_or(id).to_owned();
    match harm {
        Harm::Dropped { name, tip, count, is_gone } => {
            let name = clip(&name, 80);
            let tip = short(&tip);
            let commits = counted(count as u64, "commit");
            let deed = match (name.as_str(), is_gone) {
                ("HEAD", _) => format!("A detached HEAD left {tip}"),
                (_, true) => format!("{name} was deleted at {tip}"),
                (_, false) => format!("{name} moved away from {tip}"),
            };
            format!("{deed}, dropping {commits} · {git} branch rescue-{tip} {tip}")
        }
        Harm::Stashed { place, files } => {
            let which = if place == 0 { String::new() } else { format!(" {place}") };
            format!(
                "The work in {} went into a stash, and stayed there · {git} stash pop{which}",
                names(&files)
            )
        }
        Harm::StashDropped { id, files } => {
            format!("Dropped a stash with work in {} · {git} stash apply {}", names(&files), short(&id))
        }
    }
}

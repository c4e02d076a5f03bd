//! After a call: give back what it did not spend, and judge what it turned out to change.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::gather::{self, Frame};
use crate::audit::watches::{self, Caller};
use crate::audit::{self, Seen, Site};
use crate::context::Context;
use crate::effects::{deps, facts};
use crate::engine::settlement::{self, Due};
use crate::engine::strays;
use crate::harness;
use crate::model::{
    Change, Content, Effects, Event, EventKind, Key, OpenCall, Outcome, Reply, Reservation, Stray, Version,
};
use crate::platform::paths;
use crate::store::{log, now};
use crate::text::{clip, list, relative};

/// Settles every open call that this event ends, or gives a chance to look at.
pub fn settle(context: &mut Context, event: &Event, reply: &mut Reply) -> Result<()> {
    let host = context.host();
    if settlement::is_anything_due(&context.session, event, host) {
        for due in context.change(|session| settlement::take_due(session, event, host))? {
            settle_one(context, event, &due, reply)?;
        }
    }
    if matches!(event.kind, EventKind::After { .. }) {
        presume_failures(context, event, &[])?;
    }
    Ok(())
}

/// Where a failed call goes unreported, gives back the lines of those that seem to have failed.
pub fn presume_failures(context: &mut Context, event: &Event, coming: &[Change]) -> Result<()> {
    if context.host().reports_refusals {
        return Ok(());
    }
    let doubtful = settlement::doubtful(&context.session, event, coming, now());
    let files = doubtful.iter().flat_map(|call| call.files.iter().map(|file| (call.opened_at, file)));
    let untouched: Vec<(u64, PathBuf)> = files
        .filter(|(_, file)| is_untouched(file))
        .map(|(opened_at, file)| (opened_at, file.path.clone()))
        .collect();
    if untouched.is_empty() {
        Ok(())
    } else {
        context.change(|session| settlement::release(session, &untouched))
    }
}

fn is_untouched(file: &Reservation) -> bool {
    Version::read(&file.path).0 == file.before
}

fn settle_one(context: &mut Context, event: &Event, due: &Due, reply: &mut Reply) -> Result<()> {
    let (call, store, id) = (&due.call, context.store.clone(), context.session.id.clone());
    if due.outcome == Outcome::NeverRan {
        return context.update(|session, lock| {
            settlement::recharge(session, call.reserved(), 0);
            watches::abandon(&store, lock, &id, Some(&call.id))
        });
    }
    let mut seen = match &call.watch {
        Some(hints) => {
            audit::compare(site(context, &skipped(context)), &Caller::new(&id, &call.id), hints, due.closes)?
        }
        None => Vec::new(),
    };
    if !call.files.is_empty() && watches::any_open(&store) {
        watches::end(&store, &id, call)?;
    }

    // The audit has the last word inside the workspace. Elsewhere the reservation stands, or is counted again.
    let mut cost = 0;
    for file in call
        .files
        .iter()
        .filter(|file| call.watch.is_none() || !file.path.starts_with(&context.workspace.root))
    {
        if file.recount {
            let after = store.keep_current(&file.path)?;
            if after != file.before {
                seen.push(Seen { path: file.path.clone(), before: file.before.clone(), after });
                continue;
            }
        }
        let spent = due.outcome == Outcome::Succeeded && !file.recount || !is_untouched(file);
        cost += if spent { file.lines } else { 0 };
    }
    if seen.is_empty() {
        return if cost == call.reserved() {
            Ok(())
        } else {
            context.change(|session| settlement::recharge(session, call.reserved(), cost))
        };
    }
    seen.sort_by(|a, b| a.path.cmp(&b.path));
    review(context, event, call, &seen, cost, reply)
}

/// Charges what was seen, and records and reports the strays in it.
fn review(
    context: &mut Context,
    event: &Event,
    call: &OpenCall,
    seen: &[Seen],
    known_cost: u64,
    reply: &mut Reply,
) -> Result<()> {
    let effects = effects_of(context, event, call, seen)?;
    let frame = Frame::new(context, &effects, Key::run(""));
    // Where calls have no ids, the same command run twice has the same one.
    let call_key = format!("{} {}", call.id, call.opened_at);
    let (case, store) = (frame.case(context, &effects), &context.store);
    let (found, report, session) = store.update(&event.session, |session, _| {
        settlement::recharge(session, call.reserved(), known_cost);
        let stages = strays::find(&case, session, call);
        settlement::recharge(session, 0, effects.lines());
        // Of a file that changed in several steps, the last is the one that can be undone.
        let mut found: BTreeMap<&Path, Stray> = BTreeMap::new();
        for (seen, stage) in seen.iter().filter_map(|seen| Some((seen, stages.get(seen.path.as_path())?))) {
            let (path, before, after) = (seen.path.clone(), seen.before.clone(), seen.after.clone());
            found.insert(
                &seen.path,
                Stray {
                    path,
                    stage: stage.name().to_owned(),
                    before,
                    after,
                    lines: 0,
                    turn: session.turn.number,
                    call: call_key.clone(),
                },
            );
        }
        for change in &effects.changes {
            found.entry(&change.path).and_modify(|stray| stray.lines = change.lines);
        }
        let found: Vec<Stray> = found.into_values().collect();
        let report = (!found.is_empty()).then(|| strays::report(&found, case.root, case.host));
        if report.is_some() {
            strays::record(session, &call_key, &found);
            session.untold = report
                .clone()
                .filter(|_| !event.from_subagent || !event.model_hears)
                .or(session.untold.take());
        }
        Ok((found, report, session.clone()))
    })?;

    // Git may collect a blob that nothing refers to any more, so undo gets copies of its own.
    for change in effects
        .changes
        .iter()
        .filter(|change| found.binary_search_by(|stray| stray.path.cmp(&change.path)).is_ok())
    {
        if let Content::Text(text) = &change.before {
            store.keep(crate::model::Digest::of(text.as_slice()), text)?;
        }
    }
    if let Some(report) = report {
        let named: Vec<&Stray> = found.iter().filter(|stray| strays::is_named(stray)).collect();
        store.log(log::Entry {
            session: session.id.clone(),
            decision: "stray".to_owned(),
            tool: call.tool.clone(),
            target: list(
                &named.iter().map(|stray| relative(&stray.path, case.root)).collect::<Vec<_>>(),
                380,
            ),
            stage: named.first().map(|stray| stray.stage.clone()).unwrap_or_default(),
            reason: report.clone(),
            ..log::Entry::default()
        });
        reply.for_model = Some(report.clone()).filter(|_| event.from_subagent && event.model_hears);
        reply.for_person = Some(report);
    }
    context.session = session;
    Ok(())
}

fn effects_of(context: &Context, event: &Event, call: &OpenCall, seen: &[Seen]) -> Result<Effects> {
    let mut effects = Effects { changes: audit::as_changes(&context.store, seen), ..Effects::default() };
    // A move that the call announced is one even if the file was edited on the way.
    let announced: HashMap<&Path, &String> =
        call.files.iter().filter_map(|file| Some((file.path.as_path(), file.moved_from.as_ref()?))).collect();
    for change in &mut effects.changes {
        change.moved_from =
            announced.get(change.path.as_path()).map(PathBuf::from).or(change.moved_from.take());
    }
    gather::protection(context, &mut effects);
    gather::exempt(context, event, &mut effects);
    let root = &context.workspace.root;
    facts::find_new_packages(&mut effects, root);
    if let Some(hints) = &call.watch {
        // What a permitted install writes to its manifest is no change of the agent's.
        let packages = effects.packages.clone();
        let is_installed = |change: &Change| {
            let Some(ecosystem) = deps::of_managed_file(&change.path)
                .filter(|ecosystem| hints.managers.iter().any(|name| name == ecosystem.name))
            else {
                return false;
            };
            let mut gained = packages.iter().filter(|added| added.manifest.as_ref() == Some(&change.path));
            hints.only_installs
                || ecosystem.lists_indirect()
                || gained.all(|added| hints.installs.contains(&added.package))
        };
        effects.changes.retain(|change| !is_installed(change));
    }
    if context.dials.lines.value > 0 {
        facts::count_lines(&mut effects, root)?;
    }
    Ok(effects)
}

pub fn site<'a>(context: &'a Context, skipped: &'a [PathBuf]) -> Site<'a> {
    Site {
        store: &context.store,
        root: &context.workspace.root,
        repo: context.workspace.repo.as_ref(),
        skipped,
    }
}

/// What Mixer and the harnesses write by themselves while a call runs, should it lie in the workspace.
pub fn skipped(context: &Context) -> Vec<PathBuf> {
    let folders = harness::ALL
        .iter()
        .filter_map(|harness| (harness.config_folder)())
        .chain([context.store.state_folder.clone()]);
    let volatile = harness::ALL.iter().flat_map(|harness| (harness.volatile)(&context.workspace.project));
    folders.chain(volatile).map(|path| paths::resolve(&path)).collect()
}

/// Puts an audit that could not be made on the board, and returns the notice for the person.
pub fn unaudited(context: &Context, error: &anyhow::Error) -> String {
    let warning = format!("Scripts are not being audited: {}.", clip(&format!("{error:#}"), 300));
    let _ = context.store.update(&context.session.id, |session, _| {
        (session.unaudited, session.turn.unaudited) = (Some(warning.clone()), true);
        Ok(())
    });
    format!("Agent Mixer: {warning}")
}

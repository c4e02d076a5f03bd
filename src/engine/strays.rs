//! Judging what a call turned out to have changed, by the same tests as a change known in advance.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::{Case, deps, lines, scope};
use crate::dials::{Deps, Edits};
use crate::model::{Change, Host, Key, OpenCall, Session, Stage, Stray, Tampering, Version};
use crate::text::{counted, list, relative};

/// The changes that broke a dial, by path. `session` holds the turn as it was before they are charged.
pub fn find<'a>(case: &Case<'a>, session: &Session, call: &OpenCall) -> BTreeMap<&'a Path, Stage> {
    let (dials, effects) = (case.dials, case.effects);
    let granted = &session.approvals.always;
    let overdrawn = lines::overdraws(dials.lines.value, session.turn.used, effects.lines());
    let announced: BTreeSet<&Path> = call.files.iter().map(|file| file.path.as_path()).collect();
    let approved = |path: &Path| {
        announced.contains(path) || call.asked.iter().any(Key::is_run) || granted.contains(&Key::edit(path))
    };
    let is_switch = |path: &Path| {
        effects
            .tampering
            .iter()
            .any(|tampering| matches!(tampering, Tampering::WritesControl(switch) if switch == path))
    };
    let gains_package =
        |path: &Path| deps::unapproved(effects, granted).any(|added| added.manifest.as_deref() == Some(path));
    let broken = |change: &Change| {
        let path = change.path.as_path();
        let tests = [
            (Stage::Protection, is_switch(path) && !approved(path)),
            (Stage::Plan, dials.is(Edits::Plan) && !approved(path)),
            (Stage::Scope, scope::is_outside(case.scope, change)),
            (Stage::Deps, dials.is(Deps::Block) && gains_package(path)),
            (Stage::Lines, overdrawn && change.lines > 0),
            (Stage::Ask, dials.is(Edits::Ask) && !approved(path)),
        ];
        tests.into_iter().find(|(_, broken)| *broken).map(|(stage, _)| stage)
    };
    let files = || effects.changes.iter().filter(|change| !change.is_folder());
    let mut strays: BTreeMap<&Path, Stage> =
        files().filter_map(|change| Some((change.path.as_path(), broken(change)?))).collect();

    // Undo has to take back both ends of a move, and the folders that came or went with a stray.
    for (from, to) in
        files().filter_map(|change| Some((change.moved_from.as_deref()?, change.path.as_path())))
    {
        if let Some(stage) = strays.get(from).or(strays.get(to)).copied() {
            strays.entry(from).or_insert(stage);
            strays.entry(to).or_insert(stage);
        }
    }
    for path in effects.changes.iter().map(|change| change.path.as_path()) {
        let inside = strays.range(path..).next().filter(|(stray, _)| stray.starts_with(path));
        if let Some(stage) = inside.map(|(_, stage)| *stage) {
            strays.insert(path, stage);
        }
    }
    strays
}

/// Puts one call's strays last, sorted by path. Those of an earlier turn go.
pub fn record(session: &mut Session, call: &str, found: &[Stray]) {
    let turn = session.turn.number;
    let (own, mut others): (Vec<_>, Vec<_>) =
        session.strays.drain(..).filter(|stray| stray.turn == turn).partition(|stray| stray.call == call);
    let mut own: BTreeMap<_, _> = own.into_iter().map(|stray| (stray.path.clone(), stray)).collect();
    for stray in found {
        // One command seen in two steps goes back to where it started.
        let earlier = own.remove(&stray.path).filter(|earlier| earlier.after == stray.before);
        let (before, lines) =
            earlier.map_or((stray.before.clone(), 0), |earlier| (earlier.before, earlier.lines));
        own.insert(stray.path.clone(), Stray { before, lines: lines + stray.lines, ..stray.clone() });
    }
    others.extend(own.into_values());
    (session.strays, session.turn.strayed) = (others, true);
}

/// The strays of the last call that had any.
pub fn latest(session: &Session) -> &[Stray] {
    session.strays.chunk_by(|a, b| a.call == b.call).last().unwrap_or_default()
}

/// Folders follow their files, and are not named.
pub fn is_named(stray: &Stray) -> bool {
    [&stray.before, &stray.after].iter().any(|version| !matches!(version, Version::Absent | Version::Folder))
}

pub fn cause(stage: &str) -> &'static str {
    match stage {
        "scope" => "outside the scope",
        "deps" => "adding a dependency under deps block",
        "lines" => "over the turn's budget of lines",
        "ask" => "without approval under edits ask",
        "plan" => "under edits plan",
        _ => "among Mixer's own settings",
    }
}

/// What the model and the person are told.
pub fn report(strays: &[Stray], root: &Path, host: Host) -> String {
    let mut by_stage: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for stray in strays.iter().filter(|stray| is_named(stray)) {
        by_stage.entry(&stray.stage).or_default().push(relative(&stray.path, root));
    }
    let room = 1200 / by_stage.len().max(1);
    let group = |(stage, paths): (&&str, &Vec<String>)| {
        format!("{} {}: {}", counted(paths.len() as u64, "file"), cause(stage), list(paths, room))
    };
    format!(
        "Agent Mixer: a command changed {}. Stop and report this; do not revert or repeat it. \
         The person can restore the files with `{} undo`. Further scripts in this turn wait for their yes.",
        by_stage.iter().map(group).collect::<Vec<_>>().join("; and "),
        host.spelling,
    )
}

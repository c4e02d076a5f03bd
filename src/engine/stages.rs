//! The stages, in the order that they run. Each lists all that it objects to, granted or not.

use super::case::Force::{Ask, Deny, Observe};
use super::case::Subject::{File, Package, Part};
use super::case::{Breach, Case, Cause, Force, Standing};
use crate::dials::scope::Scope;
use crate::dials::{Deps, Dials, Edits, Loss, Over, Secrets, Syntax, Taint, Tests};
use crate::model::{Change, Ground, Key, OpaqueKind, Stage, Tampering};

pub fn breaches<'a>(case: &'a Case, standing: &'a Standing) -> Vec<Breach<'a>> {
    let mut all = protection(case);
    all.extend(protect(case));
    all.extend(secrets(case));
    all.extend(plan(case));
    all.extend(scope(case));
    all.extend(deps(case));
    all.extend(lines(case, standing));
    all.extend(syntax(case));
    all.extend(taint(case, standing));
    all.extend(tests(case));
    all.extend(loss(case));
    all.extend(each_write(case));
    all.extend(dropped_stash(case));
    all.extend(after_a_stray(case, standing));
    all
}

/// Only the person turns the dials, whatever the dials say.
pub fn protection(case: &Case) -> Vec<Breach<'_>> {
    let mut breaches = Vec::new();
    for tampering in &case.effects.tampering {
        breaches.push(match tampering {
            Tampering::TurnsDials(command) => Breach::new(Cause::TurnsDials, Deny, Part(command)),
            Tampering::WritesStore(path) => Breach::new(Cause::WritesStore, Deny, File(path)),
            Tampering::WritesControl(path) => {
                Breach::new(Cause::TouchesControl, Ask(case.key_of(path)), File(path))
            }
            Tampering::RunsControl(part) => {
                Breach::new(Cause::TouchesControl, Ask(case.run.clone()), Part(part))
            }
        });
    }
    breaches
}

fn protect(case: &Case) -> Vec<Breach<'_>> {
    case.protected.iter().map(|path| Breach::new(Cause::Protected, Deny, File(path))).collect()
}

fn secrets(case: &Case) -> Vec<Breach<'_>> {
    let force = if case.dials.is(Secrets::Block) { Deny } else { Observe };
    case.credentials.iter().map(|path| Breach::new(Cause::Credential, force.clone(), File(path))).collect()
}

/// Nothing may change, and doubt denies. Under review the tests run, and are audited.
fn plan(case: &Case) -> Vec<Breach<'_>> {
    if case.dials.get::<Edits>() < Edits::Review {
        return Vec::new();
    }
    let effects = &case.effects;
    let is_guess = effects.opaque.iter().any(|opaque| opaque.kind == OpaqueKind::NamedWriter);
    let mut breaches = Vec::new();
    if !is_guess {
        for change in &effects.changes {
            breaches.push(Breach::new(Cause::ChangesUnderPlan, Deny, File(&change.path)));
        }
    }
    for opaque in &effects.opaque {
        let (cause, force) = match opaque.kind {
            OpaqueKind::Runner if case.dials.is(Edits::Review) => continue,
            OpaqueKind::Runner => (Cause::RunsUnderPlan, Deny),
            OpaqueKind::Code => (Cause::UnknownUnderPlan, Deny),
            OpaqueKind::BlindWrite | OpaqueKind::History => (Cause::ChangesUnderPlan, Deny),
            OpaqueKind::NamedWriter => (Cause::NamedWriterUnderPlan, Ask(case.run.clone())),
            OpaqueKind::UnknownTool => (Cause::UnknownToolUnderPlan, Ask(case.run.clone())),
            OpaqueKind::Indirect | OpaqueKind::Vouched => continue,
        };
        breaches.push(Breach::new(cause, force, Part(&opaque.part)));
    }
    for part in effects.acts.iter().chain(&effects.writer) {
        breaches.push(Breach::new(Cause::ChangesUnderPlan, Deny, Part(part)));
    }
    // Review is offered only where it would let the whole call run.
    breaches.sort_by_key(|breach| breach.cause == Cause::RunsUnderPlan);
    breaches
}

fn scope(case: &Case) -> Vec<Breach<'_>> {
    // What a folder holds is judged file by file, as changes of their own.
    let is_outside = |change: &&Change| match change.is_folder() {
        _ if change.incidental => false,
        true => !case.scope.admits_folder(&change.path),
        false => !case.scope.admits(&change.path),
    };
    let mut outside: Vec<&Change> = case.effects.changes.iter().filter(is_outside).collect();
    outside.sort_by_key(|change| change.is_folder());
    outside
        .into_iter()
        .map(|change| {
            Breach::new(
                Cause::OutsideScope,
                over(case, case.key_of(&change.path).outside()),
                File(&change.path),
            )
        })
        .collect()
}

fn over(case: &Case, key: Key) -> Force {
    if case.dials.is(Over::Ask) { Ask(key) } else { Deny }
}

fn deps(case: &Case) -> Vec<Breach<'_>> {
    let mut breaches = Vec::new();
    for added in &case.effects.packages {
        let force = match case.dials.get() {
            Deps::Allow => continue,
            Deps::Ask => Ask(Key::package(&added.package)),
            Deps::Block => Deny,
        };
        breaches.push(Breach::new(
            Cause::NewPackage,
            force,
            Package(&added.package, added.manifest.as_deref()),
        ));
    }
    breaches
}

/// The largest change comes first.
fn lines<'a>(case: &'a Case, standing: &Standing) -> Vec<Breach<'a>> {
    let limit = case.dials.lines.value.saturating_add(standing.extra);
    let left = limit.saturating_sub(standing.used);
    if case.dials.lines.value == 0 || case.effects.lines() <= left as i64 {
        return Vec::new();
    }
    let mut raising: Vec<&Change> = case.effects.changes.iter().filter(|change| change.lines > 0).collect();
    raising.sort_by_key(|change| -change.lines);
    let cause = Cause::OverBudget { left, limit };
    raising
        .into_iter()
        .map(|change| Breach::new(cause, over(case, case.run.over_budget()), File(&change.path)))
        .collect()
}

fn syntax(case: &Case) -> Vec<Breach<'_>> {
    let force = if case.dials.is(Syntax::Block) { Deny } else { Observe };
    let mut breaches = Vec::new();
    for inspection in &case.inspections {
        if let Some(flaw) = &inspection.flaw {
            breaches.push(Breach::new(Cause::Flaw(flaw), force.clone(), File(&inspection.path)));
        }
    }
    breaches
}

fn taint<'a>(case: &'a Case, standing: &'a Standing) -> Option<Breach<'a>> {
    let source = standing.taint.as_ref()?;
    if case.effects.is_read_only() {
        return None;
    }
    let force = match case.dials.get() {
        Taint::Off => return None,
        Taint::Observe => Observe,
        Taint::Ask => Ask(source.key.clone()),
    };
    Some(Breach::new(Cause::Tainted, force, Part(&source.name)))
}

fn tests(case: &Case) -> Vec<Breach<'_>> {
    let mut breaches = Vec::new();
    for file in &case.weakened {
        let force = if case.dials.is(Tests::Ask) { Ask(Key::weakening(&file.path)) } else { Observe };
        breaches.push(Breach::new(Cause::WeakensTests, force, File(&file.path)));
    }
    breaches
}

pub fn loss(case: &Case) -> Vec<Breach<'_>> {
    let force = if case.dials.is(Loss::Block) { Deny } else { Ask(case.run.clone()) };
    let mut breaches = Vec::new();
    for loss in &case.losses {
        breaches.push(Breach::new(Cause::Destroys(&loss.what), force.clone(), Part(&loss.target)));
    }
    breaches
}

fn each_write(case: &Case) -> Vec<Breach<'_>> {
    if !case.dials.is(Edits::Ask) && case.dials.unreadable.is_none() {
        return Vec::new();
    }
    let changes = &case.effects.changes;
    let mut breaches = Vec::new();
    for (index, change) in changes.iter().enumerate() {
        // A folder that comes or goes with its files needs no yes of its own. Changes are sorted by path.
        let holds_next = changes.get(index + 1).is_some_and(|next| next.path.starts_with(&change.path));
        if !(change.is_folder() && holds_next) {
            breaches.push(Breach::new(Cause::Unapproved, Ask(case.key_of(&change.path)), File(&change.path)));
        }
    }
    if let Some(blind) = case.effects.opaque.iter().find(|opaque| opaque.kind == OpaqueKind::BlindWrite) {
        breaches.push(Breach::new(Cause::Unapproved, Ask(case.run.clone()), Part(&blind.part)));
    }
    breaches
}

fn dropped_stash(case: &Case) -> Option<Breach<'_>> {
    let part = case.effects.drops_stash.as_ref()?;
    let matters = case.dials.is(Edits::Ask) || !case.dials.scope.value.is_empty();
    matters.then(|| Breach::new(Cause::DropsStash, Ask(case.run.clone()), Part(part)))
}

/// Strays hold a commit for as long as they are open, and what cannot be read for the rest of their turn.
fn after_a_stray<'a>(case: &'a Case, standing: &Standing) -> Option<Breach<'a>> {
    let effects = &case.effects;
    let ask = Ask(case.run.clone());
    if let Some(part) = &effects.publishes
        && !case.open_strays.is_empty()
    {
        return Some(Breach::new(Cause::PublishesStrays, ask, Part(part)));
    }
    if !standing.strayed {
        return None;
    }
    if let Some(opaque) = effects.opaque.iter().find(|opaque| opaque.kind != OpaqueKind::Indirect) {
        return Some(Breach::new(Cause::AfterStray, ask, Part(&opaque.part)));
    }
    let is_put_back = |change: &Change| effects.hints.runs_git && case.open_strays.contains(&change.path);
    let is_uncounted =
        |change: &&Change| !change.is_exact() && change.lines == 0 && !change.free && !is_put_back(change);
    let uncounted = effects.changes.iter().find(is_uncounted)?;
    Some(Breach::new(Cause::AfterStray, ask, File(&uncounted.path)))
}

/// Whether the dials would ask about this again.
pub fn still_asks(ground: &Ground, dials: &Dials, scope: &Scope, standing: &Standing) -> bool {
    let left = dials.lines.value.saturating_add(standing.extra).saturating_sub(standing.used);
    match ground.stage {
        Stage::Taint => dials.is(Taint::Ask) && standing.taint.is_some(),
        Stage::Scope => {
            dials.is(Over::Ask) && ground.path.as_ref().is_some_and(|path| !scope.admits(&path.0))
        }
        Stage::Lines => dials.is(Over::Ask) && dials.lines.value > 0 && ground.lines > left,
        Stage::Plan => dials.get::<Edits>() >= Edits::Review,
        Stage::Tests => dials.is(Tests::Ask),
        Stage::Loss => dials.is(Loss::Ask),
        Stage::Deps => dials.is(Deps::Ask),
        Stage::Ask if ground.path.is_none() && !dials.scope.value.is_empty() => true,
        Stage::Ask => dials.is(Edits::Ask) || dials.unreadable.is_some(),
        Stage::Audit => standing.strayed,
        _ => true,
    }
}

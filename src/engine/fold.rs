//! From a list of breaches to a verdict, or to strays.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::case::{Breach, Case, Cause, Force, Standing};
use super::stages;
use super::wording::{self, Objection};
use crate::model::{Finding, Key, Stage, Verdict};

pub struct Judgement {
    pub verdict: Verdict,
    /// All that the call needs a yes for, whether or not it has one yet.
    pub asked: Vec<Key>,
    pub keeps_strays: bool,
    /// What a guard set to `observe` would have blocked.
    pub observed: Vec<Finding>,
}

pub fn judge(case: &Case, standing: &Standing) -> Judgement {
    let breaches = stages::breaches(case, standing);
    let verdict = verdict(case, &breaches, standing);
    let mut asked: Vec<Key> = breaches.iter().filter_map(Breach::key).cloned().collect();
    asked.sort();
    asked.dedup();
    let mut observed: Vec<&Breach> =
        breaches.iter().filter(|breach| breach.force == Force::Observe).collect();
    observed.dedup_by_key(|breach| breach.cause.stage());
    // A call that is denied is never checked for its syntax.
    observed.retain(|breach| !verdict.is_deny() || breach.cause.stage() != Stage::Syntax);
    Judgement {
        observed: observed.into_iter().map(|breach| wording::denial(case, &[breach])).collect(),
        keeps_strays: breaches.iter().any(|breach| breach.cause == Cause::PublishesStrays),
        verdict,
        asked,
    }
}

/// What holds even when the session cannot be written.
pub fn protect(case: &Case) -> Verdict {
    let mut breaches = stages::protection(case);
    breaches.extend(stages::loss(case));
    verdict(case, &breaches, &Standing::default())
}

/// The first deny wins, and any deny beats any ask. All the asks become one.
fn verdict(case: &Case, breaches: &[Breach], standing: &Standing) -> Verdict {
    let standing = ungranted(breaches, standing);
    if let Some(first) = standing.iter().find(|breach| breach.force == Force::Deny) {
        let alike: Vec<&Breach> = standing
            .iter()
            .copied()
            .filter(|breach| breach.cause == first.cause && breach.force == Force::Deny)
            .collect();
        return Verdict::Deny(wording::denial(case, &alike));
    }
    if standing.is_empty() { Verdict::Silent } else { Verdict::Ask(wording::question(case, &standing)) }
}

fn ungranted<'a, 'b>(breaches: &'a [Breach<'b>], standing: &Standing) -> Vec<&'a Breach<'b>> {
    let granted: HashSet<&str> = standing.granted.iter().map(Key::as_str).collect();
    let stands = |breach: &&Breach| match (&breach.force, breach.approved_package()) {
        (Force::Observe, _) => false,
        (Force::Ask(key), _) => !granted.contains(key.as_str()),
        (Force::Deny, Some(key)) => !granted.contains(key.as_str()),
        (Force::Deny, None) => true,
    };
    breaches.iter().filter(stands).collect()
}

/// Of changes that have been made, those that would have been stopped or asked about, each with its stage.
///
/// With `call_approved`, the person said yes to the call as a whole, knowing that it writes.
pub fn strays<'a>(case: &'a Case, standing: &'a Standing, call_approved: bool) -> BTreeMap<&'a Path, Stage> {
    let breaches = stages::breaches(case, standing);
    let mut strays = BTreeMap::new();
    for breach in ungranted(&breaches, standing) {
        let is_covered = call_approved && matches!(breach.cause, Cause::Unapproved | Cause::ChangesUnderPlan);
        if !is_covered && let Some(path) = breach.path() {
            strays.entry(path).or_insert(breach.cause.stage());
        }
    }
    // A move is one change, so both of its ends stray or neither does.
    for change in &case.effects.changes {
        let Some(source) = change.moved_from.as_deref() else { continue };
        if let Some(stage) = strays.get(source).or(strays.get(change.path.as_path())).copied() {
            strays.entry(source).or_insert(stage);
            strays.entry(&change.path).or_insert(stage);
        }
    }
    strays
}

/// Each breach of a change that no hook saw, with whether it would have been denied.
///
/// `edits` is left out, since it says how an agent works and not what a change may be.
pub fn objections(case: &Case) -> Vec<(Objection, bool)> {
    let standing = Standing::default();
    let mut breaches = stages::breaches(case, &standing);
    breaches.retain(|breach| !matches!(breach.cause.stage(), Stage::Plan | Stage::Ask));
    // The budget is one for the whole change.
    breaches.dedup_by(|later, first| later.cause == first.cause && later.cause.stage() == Stage::Lines);
    breaches.iter().map(|breach| (wording::objection(case, breach), breach.force == Force::Deny)).collect()
}

//! The audits that are open, in every session, and the changes that other calls account for meanwhile.
//!
//! This is how a line is charged once however calls overlap. A call that changes a file while a
//! watch is open leaves a claim on it, and the watch is charged only for what lies between the claims.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::Seen;
use super::history::Mark;
use crate::model::{OpenCall, Reservation, Session, Version, any_path};
use crate::platform::files;
use crate::store::{Lock, Store, now, read_if_present};

/// A watch this old belongs to a harness that was killed.
const LIFE_MS: u64 = 3 * 3600 * 1000;
/// So does the oldest of this many.
const MOST_WATCHES: usize = 64;
/// A call that has not ended after this long is not handed on to new watches, or it could hide a file for good.
const UNDER_WAY_MS: u64 = 10 * 60 * 1000;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Caller {
    session: String,
    call: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Watch {
    caller: Caller,
    #[serde(with = "any_path")]
    pub(super) root: PathBuf,
    pub(super) note: String,
    pub(super) mark: Mark,
    since: u64,
    claims: Vec<Claim>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Claim {
    by: Caller,
    since: u64,
    #[serde(with = "any_path")]
    path: PathBuf,
    /// `None` if the claim reaches back to before the watch.
    before: Option<Version>,
    /// `None` until the call is over.
    after: Option<Version>,
}

impl Caller {
    pub fn new(session: &str, call: &str) -> Self {
        Caller { session: session.to_owned(), call: call.to_owned() }
    }
}

impl Watch {
    pub(super) fn new(caller: Caller, root: &Path, note: String, mark: Mark) -> Self {
        Watch { caller, root: root.to_owned(), note, mark, since: now(), claims: Vec::new() }
    }

    /// The steps of each change that no claim covers.
    pub(super) fn unclaimed(&self, changed: Vec<Seen>) -> Vec<Seen> {
        let mut claims: HashMap<&Path, Vec<&Claim>> = HashMap::new();
        self.claims.iter().for_each(|claim| claims.entry(&claim.path).or_default().push(claim));
        let mut steps = Vec::new();
        for Seen { path, before, after } in changed {
            let mut from = Some(before);
            for claim in claims.get(path.as_path()).into_iter().flatten() {
                steps.extend(from.zip(claim.before.clone()).map(|(before, after)| Seen {
                    path: path.clone(),
                    before,
                    after,
                }));
                from = claim.after.clone();
            }
            steps.extend(from.map(|before| Seen { path, before, after }));
        }
        steps.retain(|step| step.before != step.after);
        steps
    }

    /// Edit after edit of one file is one claim, so a watch that stays open does not grow with each.
    fn join_claims(&mut self) {
        self.claims.sort_by(|a, b| a.path.cmp(&b.path));
        self.claims.dedup_by(|later, earlier| {
            let follows = later.path == earlier.path
                && later.after.is_some()
                && later.before.is_some()
                && later.before == earlier.after;
            if follows {
                earlier.after = later.after.take();
            }
            follows
        });
    }

    fn claim(&mut self, session: &str, call: &OpenCall, from_start: bool) {
        let by = Caller::new(session, &call.id);
        if by != self.caller && self.claims.iter().all(|claim| claim.by != by || claim.after.is_some()) {
            let files = call.files.iter().filter(|file| file.path.starts_with(&self.root));
            let claim = |file: &Reservation| Claim {
                by: by.clone(),
                since: now(),
                path: file.path.clone(),
                before: (!from_start).then(|| file.before.clone()),
                after: None,
            };
            self.claims.extend(files.map(claim));
        }
    }
}

fn file(store: &Store) -> PathBuf {
    store.state_folder.join("watches.json")
}

/// The file exists only while some watch is open, so this costs one failed lookup otherwise.
pub fn any_open(store: &Store) -> bool {
    file(store).exists()
}

/// A damaged file loses the audits that were open, and no more.
pub(super) fn all(store: &Store) -> Vec<Watch> {
    read_if_present(&file(store), 1 << 28)
        .ok()
        .flatten()
        .and_then(|bytes| serde_json::from_slice(&bytes).ok())
        .unwrap_or_default()
}

pub(super) fn find(store: &Store, caller: &Caller) -> Option<Watch> {
    all(store).into_iter().find(|watch| watch.caller == *caller)
}

fn edit<T>(store: &Store, _: &Lock, change: impl FnOnce(&mut Vec<Watch>) -> T) -> Result<T> {
    let (path, stored) = (file(store), all(store));
    let mut watches = stored.clone();
    watches.retain(|watch| now().saturating_sub(watch.since) < LIFE_MS);
    let result = change(&mut watches);
    if watches.is_empty() {
        let _ = std::fs::remove_file(&path);
    } else if watches != stored {
        files::replace_private(&path, &serde_json::to_vec(&watches)?)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(result)
}

/// A call has been let through: it claims its files in every open watch, and opens its own.
pub fn begin(
    store: &Store,
    lock: &Lock,
    session: &Session,
    call: &OpenCall,
    own: Option<Watch>,
) -> Result<()> {
    edit(store, lock, |watches| {
        if let Some(mut own) = own {
            watches.retain(|watch| watch.caller != own.caller);
            watches.drain(..watches.len().saturating_sub(MOST_WATCHES));
            session
                .open
                .iter()
                .filter(|open| !open.lingering)
                .for_each(|open| own.claim(&session.id, open, true));
            // Other sessions' calls that are under way are known from the claims in the other watches.
            let claims =
                watches.iter().flat_map(|watch| &watch.claims).filter(|claim| claim.by.session != session.id);
            let under_way = claims.filter(|claim| {
                claim.after.is_none()
                    && now().saturating_sub(claim.since) < UNDER_WAY_MS
                    && claim.path.starts_with(&own.root)
            });
            let distinct: BTreeMap<_, &Claim> =
                under_way.map(|claim| ((&claim.by, &claim.path), claim)).collect();
            own.claims.extend(distinct.into_values().map(|claim| Claim { before: None, ..claim.clone() }));
            watches.push(own);
        }
        watches.iter_mut().for_each(|watch| watch.claim(&session.id, call, false));
    })
}

/// A call is over: its claims end at what its files hold now.
pub fn end(store: &Store, session: &str, call: &OpenCall) -> Result<()> {
    let by = Caller::new(session, &call.id);
    let now: HashMap<&Path, Version> = call
        .files
        .iter()
        .map(|file| Ok((file.path.as_path(), store.keep_current(&file.path)?)))
        .collect::<Result<_>>()?;
    edit(store, &store.lock()?, |watches| {
        for claim in watches
            .iter_mut()
            .flat_map(|watch| &mut watch.claims)
            .filter(|claim| claim.by == by && claim.after.is_none())
        {
            claim.after = now.get(claim.path.as_path()).cloned();
        }
        watches.iter_mut().for_each(Watch::join_claims);
    })
}

/// Drops the watch of one call, or all of a session's, unexamined.
pub fn abandon(store: &Store, lock: &Lock, session: &str, call: Option<&str>) -> Result<()> {
    let is_meant = |caller: &Caller| caller.session == session && call.is_none_or(|call| caller.call == call);
    edit(store, lock, |watches| {
        watches.retain(|watch| !is_meant(&watch.caller));
        watches
            .iter_mut()
            .for_each(|watch| watch.claims.retain(|claim| claim.after.is_some() || !is_meant(&claim.by)));
    })
}

/// Claims what a watch saw in all the others, then closes it or restarts it from `next`.
///
/// Returns it with its latest claims, or `None` if another hook got there first.
pub(super) fn conclude(
    store: &Store,
    seen_by: &Watch,
    changed: &[Seen],
    next: Option<(String, Mark)>,
) -> Result<Option<Watch>> {
    edit(store, &store.lock()?, |watches| {
        let watch = watches.remove(
            watches.iter().position(|watch| watch.caller == seen_by.caller && watch.note == seen_by.note)?,
        );
        let paths: HashSet<&Path> = changed.iter().map(|seen| seen.path.as_path()).collect();
        for other in watches.iter_mut() {
            // A claim that both hold lies inside the new one, unless its call is still to finish.
            let is_inside = |claim: &Claim| {
                claim.by == watch.caller
                    || claim.after.is_some()
                        && watch.claims.iter().any(|own| own.by == claim.by && own.path == claim.path)
            };
            other.claims.retain(|claim| !(paths.contains(claim.path.as_path()) && is_inside(claim)));
            let claim = |seen: &Seen| Claim {
                by: watch.caller.clone(),
                since: watch.since,
                path: seen.path.clone(),
                before: (watch.since > other.since).then(|| seen.before.clone()),
                after: Some(seen.after.clone()),
            };
            let claims: Vec<Claim> =
                changed.iter().filter(|seen| seen.path.starts_with(&other.root)).map(claim).collect();
            other.claims.extend(claims);
            other.claims.sort_by_key(|claim| claim.after.is_none());
        }
        if let Some((note, mark)) = next {
            let unfinished = watch
                .claims
                .iter()
                .filter(|claim| claim.after.is_none())
                .map(|claim| Claim { before: None, ..claim.clone() });
            let since = if note == watch.note { watch.since } else { now() };
            watches.push(Watch { note, mark, since, claims: unfinished.collect(), ..watch.clone() });
        }
        Some(watch)
    })
}

#[test]
fn a_watch_is_left_with_what_lies_between_the_claims() {
    let version = |stamp| Version::Unread { stamp };
    let left = |claims: &[(Option<u64>, Option<u64>)]| {
        let mut watch = Watch::new(Caller::new("s", "c"), Path::new("/"), String::new(), Mark::default());
        for (before, after) in claims {
            let (before, after) = (before.map(version), after.map(version));
            watch.claims.push(Claim {
                by: Caller::new("s", "d"),
                since: 0,
                path: "/f".into(),
                before,
                after,
            });
        }
        let steps = watch.unclaimed(vec![Seen { path: "/f".into(), before: version(0), after: version(3) }]);
        steps.into_iter().map(|step| [step.before, step.after]).collect::<Vec<_>>()
    };
    assert_eq!(left(&[]), [[0, 3].map(version)]);
    assert_eq!(left(&[(Some(1), Some(2))]), [[0, 1].map(version), [2, 3].map(version)]);
    assert_eq!(left(&[(None, Some(2))]), [[2, 3].map(version)]);
    assert_eq!(left(&[(Some(1), None)]), [[0, 1].map(version)]);
}

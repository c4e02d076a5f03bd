//! This module removes stored texts for good, when the person asks for that.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::sweep;
use super::turns::Turns;
use crate::model::{Digest, Mark, Record, Version};
use crate::platform::stat::hash;
use crate::snapshot;
use crate::store::{Lock, Store, Timeline};

pub struct Forgotten {
    pub copies: usize,
    /// This many copies stay, since another file had the very same text.
    pub shared: usize,
}

/// Removes the workspace's turns and snapshots, and the copies that only they named.
pub fn everything(store: &Store, timeline: &Timeline) -> Result<Forgotten> {
    let lock = store.lock()?;
    let mut digests = HashSet::new();
    for number in timeline.numbers() {
        digests.extend(sweep::digests_in(&timeline.turn_file(number)));
    }
    digests.extend(snapshot::forget(store, &timeline.top, &|_| true)?);
    timeline.remove(|_| true, &lock)?;
    drop(lock);
    remove_copies(store, digests)
}

/// Removes every text of the paths that `is_meant` picks. The turns still say that these files changed.
pub fn paths(store: &Store, turns: &Turns, is_meant: &dyn Fn(&Path) -> bool) -> Result<Forgotten> {
    let index = turns.whole_index()?;
    let mut paths: HashSet<PathBuf> =
        index.paths().filter(|path| is_meant(path)).map(Path::to_owned).collect();
    // A file that was renamed has the same texts under its other name.
    let numbers = loop {
        let known = paths.len();
        let numbers: BTreeSet<u64> = paths.iter().flat_map(|path| index.turns_at(path)).copied().collect();
        for number in &numbers {
            paths = super::related(turns.log(*number)?.entries.iter(), paths);
        }
        if paths.len() == known {
            break numbers;
        }
    };
    let mut digests: HashSet<Digest> =
        paths.iter().filter_map(|path| Version::read(path).0.digest()).collect();
    let lock = store.lock()?;
    for number in numbers {
        blank_out(&turns.timeline, number, &paths, &mut digests, &lock)?;
    }
    digests.extend(snapshot::forget(store, &turns.timeline.top, &|path| {
        is_meant(path) || paths.contains(path)
    })?);
    drop(lock);
    remove_copies(store, digests)
}

/// Rewrites a turn without the digests of these paths, and without the commands that wrote them.
///
/// Entries go by their offsets, so each line is padded to the length that it had.
fn blank_out(
    timeline: &Timeline,
    number: u64,
    paths: &HashSet<PathBuf>,
    digests: &mut HashSet<Digest>,
    lock: &Lock,
) -> Result<()> {
    let log = Turns::of(timeline.clone()).log(number)?;
    let mut bytes = Vec::new();
    timeline.read(number, |_, piece| {
        bytes.extend(piece);
        Ok(())
    })?;
    let meant = || log.entries.iter().filter(|entry| paths.contains(&entry.step.path));
    let offsets: HashSet<usize> = meant().map(|entry| entry.id.offset).collect();
    let calls: HashSet<u64> = meant().map(|entry| entry.call).collect();
    let mut offset = 0;
    for line in bytes.split_mut(|byte| *byte == b'\n') {
        let blanked = match serde_json::from_slice(line) {
            Ok(Record::Entry(mut entry)) if offsets.contains(&offset) => {
                for version in [&mut entry.step.before, &mut entry.step.after] {
                    if let Some(digest) = version.digest() {
                        digests.insert(digest);
                        *version = Version::Unread { stamp: hash(digest) };
                    }
                }
                Some(Record::Entry(entry))
            }
            Ok(Record::Call(mut call)) if calls.contains(&call.id) => {
                call.command = crate::text::program_of(&call.command);
                Some(Record::Call(call))
            }
            _ => None,
        };
        if let Some(record) = blanked {
            let mut json = serde_json::to_vec(&record)?;
            json.resize(line.len(), b' ');
            line.copy_from_slice(&json);
        }
        offset += line.len() + 1;
    }
    timeline.replace(&timeline.turn_file(number), &bytes, lock)?;
    timeline.append(number, vec![Record::Mark(Mark::Forgotten, offsets.into_iter().collect())], lock)
}

/// Removes those of the copies that nothing names any more. Older texts that nothing named go as well.
fn remove_copies(store: &Store, mut digests: HashSet<Digest>) -> Result<Forgotten> {
    digests.retain(|digest| store.has_copy(*digest));
    let named = sweep::all_named(store);
    for digest in digests.difference(&named) {
        store.remove_copy(*digest)?;
    }
    sweep::remove_unnamed(store, &named);
    let shared = digests.intersection(&named).count();
    Ok(Forgotten { copies: digests.len() - shared, shared })
}

//! The sweep keeps the journal, the snapshots and the copies within their time and size.

use std::collections::{HashMap, HashSet, VecDeque};
use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use memchr::memmem;

use super::turns::Turns;
use crate::model::{Digest, TurnId};
use crate::platform::files;
use crate::snapshot::snapshots_folder;
use crate::store::{Aged, IDLE_LIMIT, Store, Timeline, newest_first};

pub const KEPT_DAYS: u64 = 30;
const KEPT_FOR: Duration = Duration::from_secs(KEPT_DAYS * 24 * 3600);
/// The turns of all workspaces may take this much, with the copies that only they need.
const MOST_BYTES: u64 = 1 << 30;
const MOST_CAPTURED_WORKSPACES: usize = 16;
const SWEEP_EVERY: Duration = Duration::from_secs(600);
/// A hook that is still running may be about to name a copy this young.
const IN_USE: Duration = Duration::from_secs(60);
const COLD_AFTER: Duration = Duration::from_secs(3600);
/// A smaller copy takes one block of the disk, compressed or not.
const SMALLEST_COMPRESSED: u64 = 4096;
/// The person waits for the receipt meanwhile, and the next sweep goes on from here.
const COMPRESS_FOR: Duration = Duration::from_millis(250);

/// These are one workspace's turns, in the order in which they would be removed.
struct Workspace {
    timeline: Timeline,
    turns: VecDeque<StoredTurn>,
    bytes: u64,
}

struct StoredTurn {
    number: u64,
    size: u64,
    digests: HashSet<Digest>,
    /// It may hold the only copy of the person's own work.
    has_discarded: bool,
}

/// Runs when a turn has ended, so that no tool call pays for it.
pub fn after_turn(store: &Store) {
    let swept = store.state_folder.join("swept");
    let time = swept.metadata().and_then(|metadata| metadata.modified());
    if !time.is_ok_and(|time| time.elapsed().is_ok_and(|since| since < SWEEP_EVERY))
        && files::replace_private(&swept, b"").is_ok()
    {
        sweep(store);
    }
}

fn sweep(store: &Store) {
    // Version 1 kept these.
    for old in newest_first(&store.state_folder.join("undone")).iter().filter(|old| old.idle > IDLE_LIMIT) {
        let _ = fs::remove_dir_all(&old.path);
    }
    for (rank, snapshots) in newest_first(&snapshots_folder(store)).iter().enumerate() {
        if rank >= MOST_CAPTURED_WORKSPACES || snapshots.idle > IDLE_LIMIT {
            let _ = fs::remove_dir_all(&snapshots.path);
        }
    }
    let in_use = named_outside_turns(store);
    let mut named = prune(store, &in_use);
    named.extend(&in_use);
    remove_unnamed(store, &named);

    let started = Instant::now();
    for copy in newest_first(&store.copies_folder()).iter().rev() {
        if let Some(digest) = digest_of(copy).filter(|digest| !in_use.contains(digest))
            && copy.idle > COLD_AFTER
            && copy.size > SMALLEST_COMPRESSED
            && started.elapsed() < COMPRESS_FOR
        {
            let _ = store.compress(digest);
        }
    }
}

/// Removes the turns that are too old or take too much room, and returns the copies that the others need.
fn prune(store: &Store, in_use: &HashSet<Digest>) -> HashSet<Digest> {
    let mut sizes: HashMap<Digest, u64> = HashMap::new();
    for copy in copies(store) {
        sizes.extend(
            digest_of(&copy).filter(|digest| !in_use.contains(digest)).map(|digest| (digest, copy.size)),
        );
    }
    let running = store.sessions().filter(|(session, _)| session.turn().is_running);
    let running: HashSet<TurnId> = running.flat_map(|(session, _)| session.turn().recorded.clone()).collect();
    let mut workspaces: Vec<Workspace> =
        store.timelines().into_iter().map(|timeline| Workspace::read(store, timeline, &running)).collect();

    // This counts the turns that name each copy. A copy counts for the workspace that names it first.
    let mut uses: HashMap<Digest, usize> = HashMap::new();
    let mut total = 0;
    for workspace in &mut workspaces {
        for turn in &workspace.turns {
            workspace.bytes += turn.size;
            for digest in &turn.digests {
                let count = uses.entry(*digest).or_default();
                workspace.bytes += if *count == 0 { sizes.get(digest).copied().unwrap_or(0) } else { 0 };
                *count += 1;
            }
        }
        total += workspace.bytes;
    }
    let mut pruned: HashMap<usize, HashSet<u64>> = HashMap::new();
    while total > MOST_BYTES {
        let candidates = workspaces.iter_mut().enumerate().filter_map(|(index, workspace)| {
            let place = workspace.next_to_go(&running)?;
            Some((!workspace.turns[place].has_discarded, workspace.bytes, index, place))
        });
        let Some((_, _, index, place)) = candidates.max() else { break };
        let Some(turn) = workspaces[index].turns.remove(place) else { break };
        let mut freed = turn.size;
        for digest in &turn.digests {
            if *uses.entry(*digest).and_modify(|count| *count -= 1).or_default() == 0 {
                freed += sizes.get(digest).copied().unwrap_or(0);
            }
        }
        workspaces[index].bytes = workspaces[index].bytes.saturating_sub(freed);
        total = total.saturating_sub(freed);
        pruned.entry(index).or_default().insert(turn.number);
    }
    for (index, numbers) in pruned {
        remove_turns(store, &workspaces[index].timeline, &numbers);
    }
    let mut named: HashSet<Digest> =
        uses.into_iter().filter(|(_, count)| *count > 0).map(|(id, _)| id).collect();
    // The folders of an older or a newer release are left alone, and so are their copies.
    for folder in newest_first(&store.journal_folder()) {
        if workspaces.iter().all(|workspace| workspace.timeline.folder() != folder.path) {
            named.extend(named_in_folder(&folder.path));
        }
    }
    named
}

impl Workspace {
    /// Reads a workspace's turns, and removes those that are too old.
    fn read(store: &Store, timeline: Timeline, running: &HashSet<TurnId>) -> Workspace {
        let mut turns = Vec::new();
        let mut expired = HashSet::new();
        let files = newest_first(timeline.folder());
        for file in &files {
            let Some(number) = file.path.file_stem().and_then(|stem| stem.to_str()?.parse().ok()) else {
                continue;
            };
            if file.idle > KEPT_FOR {
                expired.insert(number);
                continue;
            }
            let bytes = fs::read(&file.path).unwrap_or_default();
            let mut digests: HashSet<Digest> = digests_of(&bytes).collect();
            if memmem::find(&bytes, br#""ignored":true"#).is_some()
                && !running.contains(&timeline.id_of(number))
            {
                digests = without_middles_of_ignored(&timeline, number).unwrap_or(digests);
            }
            let has_discarded = memmem::find(&bytes, br#""kind":"discarded""#).is_some();
            turns.push(StoredTurn { number, size: file.size, digests, has_discarded });
        }
        if !timeline.top.exists() && files.iter().all(|file| file.idle > KEPT_FOR) {
            let _ = fs::remove_dir_all(timeline.folder());
        } else if !expired.is_empty() {
            remove_turns(store, &timeline, &expired);
        }
        turns.sort_by_key(|turn| (turn.has_discarded, turn.number));
        Workspace { timeline, turns: turns.into(), bytes: 0 }
    }

    /// Its latest turn stays whatever its size, and so does one that is still running.
    fn next_to_go(&self, running: &HashSet<TurnId>) -> Option<usize> {
        let latest = self.turns.iter().map(|turn| turn.number).max()?;
        let may_go = |number| number != latest && !running.contains(&self.timeline.id_of(number));
        self.turns.iter().position(|turn| may_go(turn.number))
    }
}

fn remove_turns(store: &Store, timeline: &Timeline, numbers: &HashSet<u64>) {
    // If this fails, the next sweep tries again.
    let _ = store.lock().and_then(|lock| timeline.remove(|number| numbers.contains(&number), &lock));
}

/// An ignored file, such as a database, may change with every call. Only its first and last text are kept.
fn without_middles_of_ignored(timeline: &Timeline, number: u64) -> Option<HashSet<Digest>> {
    let log = Turns::of(timeline.clone()).log(number).ok()?;
    let mut digests = HashSet::new();
    let mut ends: HashMap<&Path, [Option<Digest>; 2]> = HashMap::new();
    for entry in &log.entries {
        let [before, after] = [&entry.step.before, &entry.step.after].map(|version| version.digest());
        if entry.ignored {
            ends.entry(&entry.step.path).or_insert([before, None])[1] = after;
        } else {
            digests.extend(before.into_iter().chain(after));
        }
    }
    digests.extend(ends.into_values().flatten().flatten());
    Some(digests)
}

fn copies(store: &Store) -> impl Iterator<Item = Aged> {
    [store.copies_folder(), store.cold_folder(), store.sealed_folder()]
        .into_iter()
        .flat_map(|folder| newest_first(&folder))
}

fn digest_of(copy: &Aged) -> Option<Digest> {
    Digest::from_hex(copy.path.file_name()?.as_encoded_bytes())
}

pub(super) fn remove_unnamed(store: &Store, named: &HashSet<Digest>) {
    for copy in copies(store).filter(|copy| digest_of(copy).is_none_or(|digest| !named.contains(&digest))) {
        // A hook may have taken it up again since the folder was listed.
        let time = copy.path.metadata().and_then(|metadata| metadata.modified());
        if time.is_ok_and(|time| time.elapsed().is_ok_and(|idle| idle > IN_USE)) {
            let _ = fs::remove_file(&copy.path);
        }
    }
}

/// Returns every copy that a turn, a snapshot or a session names.
pub(super) fn all_named(store: &Store) -> HashSet<Digest> {
    let mut named = named_outside_turns(store);
    named.extend(
        newest_first(&store.journal_folder()).iter().flat_map(|folder| named_in_folder(&folder.path)),
    );
    named
}

fn named_outside_turns(store: &Store) -> HashSet<Digest> {
    let snapshots = newest_first(&snapshots_folder(store)).into_iter().map(|folder| folder.path);
    snapshots.chain([store.sessions_folder()]).flat_map(|folder| named_in_folder(&folder)).collect()
}

fn named_in_folder(folder: &Path) -> Vec<Digest> {
    newest_first(folder).iter().flat_map(|file| digests_in(&file.path)).collect()
}

pub(super) fn digests_in(file: &Path) -> Vec<Digest> {
    digests_of(&fs::read(file).unwrap_or_default()).collect()
}

fn digests_of(json: &[u8]) -> impl Iterator<Item = Digest> {
    const KEY: &[u8] = br#""digest":""#;
    memmem::find_iter(json, KEY).filter_map(|at| Digest::from_hex(json[at + KEY.len()..].get(..40)?))
}

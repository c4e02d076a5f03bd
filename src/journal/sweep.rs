//! Keeping the journal, the notes and the copies within their time and size.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::time::Duration;

use memchr::memmem;

use crate::platform::files;
use crate::snapshot::notes_folder;
use crate::store::{Aged, IDLE_LIMIT, Store, newest_first};

pub const MOST_TURNS: usize = 50;
/// For the turns of all sessions, with the copies that only they need.
const MOST_BYTES: u64 = 1 << 30;
const MOST_WORKSPACES: usize = 16;
const SWEEP_EVERY: Duration = Duration::from_secs(600);
/// A hook that is still running may be about to name a copy this young.
const IN_USE: Duration = Duration::from_secs(60);

/// Runs when a turn has ended, so that no tool call pays for it.
pub fn after_turn(store: &Store, session: &str) {
    for turn in store.turns(session).into_iter().skip(MOST_TURNS) {
        let _ = fs::remove_file(store.turn_file(session, turn));
    }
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
    for old in
        newest_first(&store.state_folder.join("undone")).iter().filter(|folder| folder.idle > IDLE_LIMIT)
    {
        let _ = fs::remove_dir_all(&old.path);
    }
    let name = |copy: &Aged| copy.path.file_name().unwrap_or_default().as_encoded_bytes().to_vec();
    let mut unnamed: HashMap<Vec<u8>, Aged> =
        newest_first(&store.copies_folder()).into_iter().map(|copy| (name(&copy), copy)).collect();
    for (rank, workspace) in newest_first(&notes_folder(store)).iter().enumerate() {
        if rank >= MOST_WORKSPACES || workspace.idle > IDLE_LIMIT {
            let _ = fs::remove_dir_all(&workspace.path);
        }
        for note in newest_first(&workspace.path) {
            take_named(&note.path, &mut unnamed);
        }
    }
    for session in newest_first(&store.sessions_folder()) {
        take_named(&session.path, &mut unnamed);
    }
    let mut turns: Vec<Aged> = Vec::new();
    for journal in newest_first(&store.journals_folder()) {
        let own = newest_first(&journal.path);
        if journal.idle > IDLE_LIMIT && own.iter().all(|file| file.idle > IDLE_LIMIT) {
            let _ = fs::remove_dir_all(&journal.path);
        }
        turns.extend(own.into_iter().filter(|file| file.path.extension().is_some()));
    }
    turns.sort_by_key(|turn| turn.idle);
    // The oldest go first, and the latest stays whatever its size.
    let mut bytes = 0;
    for turn in turns {
        if turn.idle > IDLE_LIMIT || bytes > MOST_BYTES {
            let _ = fs::remove_file(&turn.path);
        } else {
            bytes += turn.size + take_named(&turn.path, &mut unnamed);
        }
    }
    for copy in unnamed.values() {
        // A hook may have taken it up again since the folder was listed.
        let time = copy.path.metadata().and_then(|metadata| metadata.modified());
        if time.is_ok_and(|time| time.elapsed().is_ok_and(|idle| idle > IN_USE)) {
            let _ = fs::remove_file(&copy.path);
        }
    }
}

/// Takes out the copies that a file of the state names, and returns their size.
fn take_named(file: &Path, copies: &mut HashMap<Vec<u8>, Aged>) -> u64 {
    const KEY: &[u8] = b"\"digest\":\"";
    let bytes = fs::read(file).unwrap_or_default();
    let named = memmem::find_iter(&bytes, KEY).filter_map(|at| bytes[at + KEY.len()..].get(..40));
    named.filter_map(|digest| copies.remove(digest)).map(|copy| copy.size).sum()
}

//! Keeping notes and copies bounded. It runs when a new note is saved, so no other call pays for it.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use super::note::{self, Note};
use super::{Site, watches};
use crate::platform::files;
use crate::store::{IDLE_LIMIT, Store, newest_first};

/// A hook that is still running may be about to use a note or a copy this young.
const IN_USE: Duration = Duration::from_secs(15);
const SWEEP_EVERY: Duration = Duration::from_secs(600);
/// Copying this much since the last note calls for a sweep at once.
const SWEEP_AFTER_BYTES: u64 = 4 << 20;
/// Copies that nothing names may belong to a call that is still open. They are kept this long, within this size.
const SPARE_LIFE: Duration = Duration::from_secs(24 * 3600);
const SPARE_BYTES: u64 = 128 << 20;
const MOST_WORKSPACES: usize = 16;

pub fn after_note(site: Site, newly_copied: u64) {
    let watched: Vec<String> = watches::all(site.store).into_iter().map(|watch| watch.note).collect();
    let is_watched =
        |path: &PathBuf| path.file_stem().is_some_and(|id| watched.iter().any(|note| id == note.as_str()));
    // The note before the newest may have been taken up by a hook that has not opened its watch yet.
    for file in newest_first(&note::folder_of(site))
        .into_iter()
        .skip(2)
        .filter(|file| file.idle > IN_USE && !is_watched(&file.path))
    {
        let _ = fs::remove_file(file.path);
    }
    let swept = site.store.state_folder.join("swept");
    let recently = swept
        .metadata()
        .and_then(|metadata| metadata.modified())
        .is_ok_and(|time| time.elapsed().is_ok_and(|since| since < SWEEP_EVERY));
    if (!recently || newly_copied > SWEEP_AFTER_BYTES) && files::replace_private(&swept, b"").is_ok() {
        sweep(site.store);
    }
}

fn sweep(store: &Store) {
    let old_backups = newest_first(&store.state_folder.join("undone"))
        .into_iter()
        .filter(|folder| folder.idle > IDLE_LIMIT);
    let (workspaces, old_workspaces): (Vec<_>, Vec<_>) = newest_first(&store.state_folder.join("notes"))
        .into_iter()
        .enumerate()
        .partition(|(rank, folder)| *rank < MOST_WORKSPACES && folder.idle < IDLE_LIMIT);
    for folder in old_backups.chain(old_workspaces.into_iter().map(|(_, folder)| folder)) {
        let _ = fs::remove_dir_all(folder.path);
    }

    let copies = newest_first(&store.copies_folder());
    if copies.iter().all(|copy| copy.idle < SPARE_LIFE)
        && copies.iter().map(|copy| copy.size).sum::<u64>() < SPARE_BYTES
    {
        return;
    }
    let notes = workspaces
        .iter()
        .flat_map(|(_, folder)| newest_first(&folder.path))
        .filter_map(|file| Note::read(&file.path));
    let folders = notes.flat_map(|note| note.folders).filter(|folder| folder.copied.1 > 0);
    let noted = folders.flat_map(|folder| folder.entries()).map(|entry| entry.2);
    let strayed = store.sessions().flat_map(|(session, _)| session.strays).map(|stray| stray.before);
    let named: HashSet<String> =
        noted.chain(strayed).filter_map(|version| Some(version.digest()?.to_string())).collect();
    let mut spare = 0;
    for copy in copies.iter().filter(|copy| {
        !copy.path.file_name().and_then(|name| name.to_str()).is_some_and(|name| named.contains(name))
    }) {
        spare += copy.size;
        if copy.idle > SPARE_LIFE || spare > SPARE_BYTES && copy.idle > IN_USE {
            let _ = fs::remove_file(&copy.path);
        }
    }
}

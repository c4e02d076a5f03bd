//! A snapshot is stored as one line of JSON with the folders, and then a line with each folder's files.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::record::{Entries, Folder, Origin};
use super::tree::Tree;
use crate::model::{Digest, Name, Version};
use crate::platform::{files, stat};
use crate::store::{Store, micros, newest_first};

/// Before version 3, ignored files were not captured, and what was only staged was left to git.
pub const VERSION: u32 = 3;
const BUFFER: usize = 256 << 10;

#[derive(Default, Serialize, Deserialize)]
pub struct Snapshot {
    pub version: u32,
    #[serde(skip)]
    pub id: String,
    /// This is false if time ran out. Such a snapshot only saves the next attempt some work.
    pub complete: bool,
    /// A file that is not ignored has no copy, for lack of room.
    #[serde(default)]
    pub ran_out_of_room: bool,
    /// This is the stamp of the key that its sealed copies need, or 0 if there was none yet.
    #[serde(default)]
    key: u64,
    /// These are the ignore files above the workspace root, each with its folder.
    pub inherited: Vec<(Name, String)>,
    /// The folders are sorted by path.
    pub folders: Vec<Folder>,
    /// These are the lengths of the lines that follow. Version 1 has none.
    #[serde(default)]
    lengths: Vec<u64>,
}

pub fn snapshots_folder(store: &Store) -> PathBuf {
    store.state_folder.join("notes")
}

fn folder_of(tree: Tree) -> PathBuf {
    folder_for(tree.store, tree.root)
}

fn folder_for(store: &Store, root: &Path) -> PathBuf {
    snapshots_folder(store).join(Digest::of(root.as_os_str().as_encoded_bytes()).to_string())
}

/// Removes the snapshots of a tree, and returns the texts that they had of the paths that are meant.
///
/// All of a snapshot goes, since it would otherwise go on vouching for copies that are no longer there.
pub fn forget(store: &Store, root: &Path, is_meant: &dyn Fn(&Path) -> bool) -> Result<Vec<Digest>> {
    let mut digests = Vec::new();
    for file in newest_first(&folder_for(store, root)) {
        for folder in Snapshot::read(&file.path).unwrap_or_default().folders {
            let files = folder.entries.files().unwrap_or_default();
            let meant = files.iter().filter(|file| is_meant(&root.join(&folder.path.0).join(&file.name.0)));
            digests.extend(meant.filter_map(|file| file.version.digest()));
        }
        std::fs::remove_file(&file.path).with_context(|| format!("cannot remove {}", file.path.display()))?;
    }
    Ok(digests)
}

/// Returns those of these ignored files that only agents' scripts had written at the latest snapshot, as they
/// were then.
pub fn scripts_own(store: &Store, root: &Path, paths: &[&Path]) -> Vec<(PathBuf, Version)> {
    let Some(snapshot) = Snapshot::newest_in(&folder_for(store, root)) else { return Vec::new() };
    let find = |path: &&Path| {
        let folder = snapshot.folder(&Name(path.parent()?.strip_prefix(root).ok()?.to_owned()))?;
        let file = folder.entries.files().ok()?.into_iter().find(|file| path.ends_with(&file.name.0))?;
        matches!(file.ignored?, Origin::Made { .. } | Origin::Output)
            .then(|| (path.to_path_buf(), file.version))
    };
    paths.iter().filter_map(find).collect()
}

/// Keeps a snapshot from being pruned until this process ends, by when a session names it if it is still
/// needed.
pub fn hold(tree: Tree, id: &str) {
    if let Ok(file) = File::open(folder_of(tree).join(format!("{id}.json")))
        && file.lock_shared().is_ok()
    {
        std::mem::forget(file);
    }
}

/// Removes the snapshots of a tree that no hook holds and no open call names.
fn prune(tree: Tree) {
    let mut unheld: Vec<(PathBuf, File)> = Vec::new();
    // A hook may have read the snapshot before the newest, and not hold it yet.
    for snapshot in newest_first(&folder_of(tree)).into_iter().skip(2) {
        let is_draft = snapshot.path.extension().is_none_or(|ending| ending != "json");
        if let Ok(file) = File::open(&snapshot.path)
            && (!is_draft || snapshot.idle > Duration::from_secs(60))
            && file.try_lock().is_ok()
        {
            unheld.push((snapshot.path, file));
        }
    }
    if unheld.is_empty() {
        return;
    }
    for (session, _) in tree.store.sessions_within(Duration::from_secs(24 * 3600)) {
        for area in session.open().iter().flat_map(|call| call.areas()) {
            unheld.retain(|(path, _)| path.file_stem() != Some(area.snapshot.as_ref()));
        }
    }
    for (path, _lock) in unheld {
        let _ = std::fs::remove_file(path);
    }
}

impl Snapshot {
    /// Returns the newest snapshot of this workspace, or an empty one.
    pub fn latest(tree: Tree) -> Snapshot {
        let is_sound = |snapshot: &Snapshot| {
            snapshot.version == VERSION && [0, stat::stamp(&tree.store.key_file)].contains(&snapshot.key)
        };
        Snapshot::newest_in(&folder_of(tree)).filter(is_sound).unwrap_or_default()
    }

    fn newest_in(folder: &Path) -> Option<Snapshot> {
        let snapshots = newest_first(folder).into_iter().filter(|file| file.path.extension().is_some());
        Snapshot::read(&snapshots.map(|file| file.path).max()?)
    }

    pub fn load(tree: Tree, id: &str) -> Option<Snapshot> {
        Snapshot::read(&folder_of(tree).join(format!("{id}.json")))
    }

    fn read(path: &Path) -> Option<Snapshot> {
        let file = files::open_regular(path).ok()?;
        let size = file.metadata().ok()?.len();
        let mut file = BufReader::with_capacity(BUFFER, file);
        let mut head = String::new();
        let mut start = file.read_line(&mut head).ok()? as u64;
        let mut snapshot: Snapshot = serde_json::from_str(&head).ok()?;
        snapshot.id = path.file_stem()?.to_str()?.to_owned();
        let file = Arc::new(Mutex::new(file.into_inner()));
        for (folder, length) in snapshot.folders.iter_mut().zip(&snapshot.lengths) {
            folder.entries = Entries::InFile { snapshot: file.clone(), start, length: *length };
            start = start.checked_add(*length)?.checked_add(1)?;
        }
        (snapshot.version <= VERSION && start == size).then_some(snapshot)
    }

    /// Saves it under a new id. Ids sort by time.
    pub fn save(&mut self, tree: Tree) -> Result<()> {
        self.id = format!("{:018}-{}", micros(), std::process::id());
        self.key = stat::stamp(&tree.store.key_file);
        self.lengths = self.folders.iter().map(|folder| folder.entries.length()).collect();
        let path = folder_of(tree).join(format!("{}.json", self.id));
        files::replace_through_draft(&path, |draft| self.write(draft))
            .with_context(|| format!("cannot write {}", path.display()))?;
        prune(tree);
        Ok(())
    }

    fn write(&self, path: &Path) -> io::Result<()> {
        let file = files::open_making_folder(path, files::private().truncate(true))?;
        let mut file = BufWriter::with_capacity(BUFFER, file);
        serde_json::to_writer(&mut file, self)?;
        file.write_all(b"\n")?;
        // The lines of unchanged folders follow each other in the earlier file too, and are copied as one.
        for run in self.folders.chunk_by(|first, second| first.entries.is_followed_by(&second.entries)) {
            let length = run.iter().map(|folder| folder.entries.length() + 1).sum();
            run[0].entries.write_lines(length, &mut file)?;
        }
        file.flush()
    }

    /// Returns the ignored folders that are too large to capture.
    pub fn left_out(&self, root: &Path) -> Vec<PathBuf> {
        self.folders
            .iter()
            .filter(|folder| folder.left_out.is_some())
            .map(|folder| root.join(&folder.path.0))
            .collect()
    }

    pub fn folder(&self, path: &Name) -> Option<&Folder> {
        self.folders.binary_search_by(|folder| folder.path.cmp(path)).ok().map(|index| &self.folders[index])
    }
}

//! A note of the workspace, and its file: one line of JSON with the folders, then a line with each folder's files.

use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::record::{Entries, Folder};
use super::survey::Survey;
use crate::model::{Digest, Name};
use crate::platform::files;
use crate::store::{Store, micros, newest_first};

const VERSION: u32 = 2;
/// A hook that is still running may be about to use a note this young.
const IN_USE: Duration = Duration::from_secs(15);
const BUFFER: usize = 256 << 10;

#[derive(Default, Serialize, Deserialize)]
pub struct Note {
    version: u32,
    #[serde(skip)]
    pub id: String,
    /// False if time ran out. Such a note only saves the next attempt some work.
    pub complete: bool,
    /// The ignore files above the workspace root, each with its folder.
    pub inherited: Vec<(Name, String)>,
    /// Sorted by path.
    pub folders: Vec<Folder>,
    /// Of the lines that follow. Version 1 has none.
    #[serde(default)]
    lengths: Vec<u64>,
}

pub fn notes_folder(store: &Store) -> PathBuf {
    store.state_folder.join("notes")
}

fn folder_of(survey: Survey) -> PathBuf {
    folder_for(survey.store, survey.root)
}

fn folder_for(store: &Store, root: &Path) -> PathBuf {
    notes_folder(store).join(Digest::of(root.as_os_str().as_encoded_bytes()).to_string())
}

/// Removes the notes of a tree, and returns the texts that they had of the paths that are meant.
///
/// All of a note goes, since it would otherwise go on vouching for copies that are no longer there.
pub fn forget(store: &Store, root: &Path, is_meant: &dyn Fn(&Path) -> bool) -> Result<Vec<Digest>> {
    let mut digests = Vec::new();
    for file in newest_first(&folder_for(store, root)) {
        for folder in Note::read(&file.path).unwrap_or_default().folders {
            let files = folder.entries.files().unwrap_or_default();
            let meant = files.iter().filter(|file| is_meant(&root.join(&folder.path.0).join(&file.0.0)));
            digests.extend(meant.filter_map(|file| file.2.digest()));
        }
        std::fs::remove_file(&file.path).with_context(|| format!("cannot remove {}", file.path.display()))?;
    }
    Ok(digests)
}

/// Removes the notes of this tree that no open call has a use for.
fn prune(survey: Survey) {
    // The note before the newest may have been taken up by a hook that has not opened its call yet.
    let mut old: Vec<_> =
        newest_first(&folder_of(survey)).into_iter().skip(2).filter(|file| file.idle > IN_USE).collect();
    if old.is_empty() {
        return;
    }
    for (session, _) in survey.store.sessions_within(Duration::from_secs(24 * 3600)) {
        for area in session.open().iter().flat_map(|call| call.areas()) {
            old.retain(|file| file.path.file_stem() != Some(area.note.as_ref()));
        }
    }
    for file in old {
        let _ = std::fs::remove_file(file.path);
    }
}

impl Note {
    /// The newest note of this workspace, or an empty one.
    pub fn latest(survey: Survey) -> Note {
        let notes =
            newest_first(&folder_of(survey)).into_iter().filter(|file| file.path.extension().is_some());
        notes.map(|file| file.path).max().and_then(|path| Note::read(&path)).unwrap_or_default()
    }

    pub fn load(survey: Survey, id: &str) -> Option<Note> {
        Note::read(&folder_of(survey).join(format!("{id}.json")))
    }

    fn read(path: &Path) -> Option<Note> {
        let file = files::open_regular(path).ok()?;
        let size = file.metadata().ok()?.len();
        let (mut file, mut head) = (BufReader::with_capacity(BUFFER, file), String::new());
        let mut start = file.read_line(&mut head).ok()? as u64;
        let mut note: Note = serde_json::from_str(&head).ok()?;
        note.id = path.file_stem()?.to_str()?.to_owned();
        let file = Arc::new(Mutex::new(file.into_inner()));
        for (folder, length) in note.folders.iter_mut().zip(&note.lengths) {
            folder.entries = Entries::InFile { note: file.clone(), start, length: *length };
            start = start.checked_add(*length)?.checked_add(1)?;
        }
        (note.version <= VERSION && start == size).then_some(note)
    }

    /// Saves it under a new id. Ids sort by time.
    pub fn save(&mut self, survey: Survey) -> Result<()> {
        (self.version, self.id) = (VERSION, format!("{:018}-{}", micros(), std::process::id()));
        self.lengths = self.folders.iter().map(|folder| folder.entries.length()).collect();
        let path = folder_of(survey).join(format!("{}.json", self.id));
        files::replace_through_draft(&path, |draft| self.write(draft))
            .with_context(|| format!("cannot write {}", path.display()))?;
        prune(survey);
        Ok(())
    }

    fn write(&self, path: &Path) -> io::Result<()> {
        let file = files::open_making_folder(path, files::private().truncate(true))?;
        let mut file = BufWriter::with_capacity(BUFFER, file);
        serde_json::to_writer(&mut file, self)?;
        file.write_all(b"\n")?;
        for folder in &self.folders {
            file.write_all(&folder.entries.json()?)?;
            file.write_all(b"\n")?;
        }
        file.flush()
    }

    pub fn folder(&self, path: &Name) -> Option<&Folder> {
        self.folders.binary_search_by(|folder| folder.path.cmp(path)).ok().map(|index| &self.folders[index])
    }
}

//! A note of the workspace: every file's stat data and digest, folder by folder.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::site::Site;
use crate::git::Repo;
use crate::git::position::Position;
use crate::model::{Digest, Name, Step, Version};
use crate::platform::files;
use crate::store::{Store, micros, newest_first, read_if_present};

const VERSION: u32 = 1;
/// A hook that is still running may be about to use a note this young.
const IN_USE: Duration = Duration::from_secs(15);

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
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Folder {
    /// From the workspace root.
    pub path: Name,
    /// Of all that the record was made from. While it is the same, so is the record. 0 matches nothing.
    pub fingerprint: u64,
    /// Its mode and its inode. Version 1 began without them.
    pub own: Option<(u32, u64)>,
    /// It is a cache in which git tracks nothing, so nothing in it is noted.
    #[serde(default)]
    pub is_cache: bool,
    /// Its ignore file.
    pub rules: String,
    pub index: Option<Index>,
    /// Each with whether git ignores it, and it is entered only for what git tracks inside.
    pub subfolders: Vec<(Name, bool)>,
    /// The bytes held as copies, and how many files those are.
    pub copied: (u64, u64),
    /// A list of `File`, decoded only if the folder has changed.
    pub entries: Box<RawValue>,
}

/// What is remembered of the git index of a working tree that starts in a folder.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Index {
    pub stamp: u64,
    /// Files that git tracks although its rules would ignore them.
    pub forced: Vec<Name>,
    pub position: Option<Position>,
    #[serde(default)]
    pub git_folder: Name,
    #[serde(default)]
    pub case_blind: bool,
}

/// A working tree, and where it stood at each of two notes. `None` if it was not there.
pub struct Checkout {
    pub repo: Repo,
    pub before: Option<Position>,
    pub after: Option<Position>,
}

/// A name, its stat data (0 if too fresh to trust), what it holds, the size of Mixer's copy
/// if it has one, and its inode (0 if not known).
#[derive(Serialize, Deserialize)]
pub struct File(pub Name, pub u64, pub Version, pub Option<u64>, #[serde(default)] pub u64);

impl Folder {
    pub fn entries(&self) -> Vec<File> {
        serde_json::from_str(self.entries.get()).unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.subfolders.is_empty() && self.entries.get() == "[]" && self.rules.is_empty()
    }

    fn files(&self) -> BTreeMap<Name, (Version, u64)> {
        self.entries().into_iter().map(|File(name, _, version, _, inode)| (name, (version, inode))).collect()
    }

    fn version(&self) -> (Version, u64) {
        let (mode, inode) = self.own.unwrap_or((0o755, 0));
        (Version::Folder { mode }, inode)
    }
}

pub fn notes_folder(store: &Store) -> PathBuf {
    store.state_folder.join("notes")
}

fn folder_of(site: Site) -> PathBuf {
    notes_folder(site.store).join(Digest::of(site.root.as_os_str().as_encoded_bytes()).to_string())
}

/// Removes the notes of this tree that no open call has a use for.
fn prune(site: Site) {
    // The note before the newest may have been taken up by a hook that has not opened its call yet.
    let mut old: Vec<_> =
        newest_first(&folder_of(site)).into_iter().skip(2).filter(|file| file.idle > IN_USE).collect();
    if old.is_empty() {
        return;
    }
    for (session, _) in site.store.sessions_within(Duration::from_secs(24 * 3600)) {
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
    pub fn latest(site: Site) -> Note {
        let notes = newest_first(&folder_of(site)).into_iter().filter(|file| file.path.extension().is_some());
        notes.map(|file| file.path).max().and_then(|path| Note::read(&path)).unwrap_or_default()
    }

    pub fn load(site: Site, id: &str) -> Option<Note> {
        Note::read(&folder_of(site).join(format!("{id}.json")))
    }

    fn read(path: &Path) -> Option<Note> {
        let note: Note = serde_json::from_slice(&read_if_present(path, 1 << 30).ok()??).ok()?;
        (note.version == VERSION).then_some(Note { id: path.file_stem()?.to_str()?.to_owned(), ..note })
    }

    /// Saves it under a new id. Ids sort by time.
    pub fn save(&mut self, site: Site) -> Result<()> {
        (self.version, self.id) = (VERSION, format!("{:018}-{}", micros(), std::process::id()));
        let path = folder_of(site).join(format!("{}.json", self.id));
        files::replace_private(&path, &serde_json::to_vec(self)?)
            .with_context(|| format!("cannot write {}", path.display()))?;
        prune(site);
        Ok(())
    }

    pub fn folder(&self, path: &Name) -> Option<&Folder> {
        self.folders.binary_search_by(|folder| folder.path.cmp(path)).ok().map(|index| &self.folders[index])
    }

    /// Each folder of either note, with its record in both.
    fn pairs<'a>(&'a self, later: &'a Note) -> impl Iterator<Item = (&'a Path, [Option<&'a Folder>; 2])> {
        let kept_or_gone =
            self.folders.iter().map(|old| (old.path.0.as_path(), [Some(old), later.folder(&old.path)]));
        let added = later.folders.iter().filter(|new| self.folder(&new.path).is_none());
        kept_or_gone.chain(added.map(|new| (new.path.0.as_path(), [None, Some(new)])))
    }

    /// The paths that differ in `later`, sorted, and the inodes that they had.
    pub fn differences(&self, later: &Note, root: &Path) -> (Vec<Step>, HashMap<PathBuf, u64>) {
        if self.id == later.id {
            return Default::default();
        }
        // A file and a folder can take each other's place, so each side is gathered by itself first.
        let mut sides: [BTreeMap<PathBuf, (Version, u64)>; 2] = Default::default();
        for (path, records) in self.pairs(later) {
            let (has_same_files, has_same_mode) = match records {
                [Some(old), Some(new)] => {
                    (old.entries.get() == new.entries.get(), old.own.is_none() || old.own == new.own)
                }
                _ => (false, false),
            };
            for (side, record) in sides.iter_mut().zip(records) {
                let Some(record) = record else { continue };
                if !has_same_mode && !record.is_cache && !path.as_os_str().is_empty() {
                    side.insert(root.join(path), record.version());
                }
                if !has_same_files {
                    side.extend(
                        record.files().into_iter().map(|(name, file)| (root.join(path.join(name.0)), file)),
                    );
                }
            }
        }
        let [old, mut new] = sides;
        let (mut steps, mut inodes) = (Vec::new(), HashMap::new());
        for (path, (before, inode)) in old {
            let after = new.remove(&path).map_or(Version::Absent, |(after, _)| after);
            if before != after {
                inodes.extend((inode != 0).then(|| (path.clone(), inode)));
                steps.push(Step::new(path, before, after));
            }
        }
        steps.extend(new.into_iter().map(|(path, (after, _))| Step::new(path, Version::Absent, after)));
        steps.sort_by(|a, b| a.path.cmp(&b.path));
        (steps, inodes)
    }

    /// The working trees in either note.
    pub fn checkouts(&self, later: &Note, root: &Path) -> Vec<Checkout> {
        let mut checkouts = Vec::new();
        for (path, records) in self.pairs(later) {
            let [old, new] = records.map(|record| record?.index.as_ref());
            let Some(index) = new.or(old) else { continue };
            let top = root.join(path).components().collect::<PathBuf>();
            let top = Repo::holding(&top)
                .filter(|repo| repo.git_folder == index.git_folder.0)
                .map_or(top, |repo| repo.top);
            let after = new.and_then(|index| index.position.clone());
            // A note without positions tells of no move.
            let before = old.and_then(|index| index.position.clone().or(after.clone()));
            checkouts.push(Checkout {
                repo: Repo { top, git_folder: index.git_folder.0.clone() },
                before,
                after,
            });
        }
        checkouts
    }
}

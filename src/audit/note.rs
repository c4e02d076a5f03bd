//! A note of the workspace: every file's stat data and digest, folder by folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Seen, Site};
use crate::model::{Digest, Version, any_path};
use crate::platform::files;
use crate::store::{newest_first, now, read_if_present};

const VERSION: u32 = 1;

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

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Name(#[serde(with = "any_path")] pub PathBuf);

#[derive(Clone, Serialize, Deserialize)]
pub struct Folder {
    /// From the workspace root.
    pub path: Name,
    /// Of all that the record was made from. While it is the same, so is the record. 0 matches nothing.
    pub fingerprint: u64,
    /// Its ignore file.
    pub rules: String,
    pub index: Option<Index>,
    /// Each with whether git ignores it, and it is entered only for what git tracks inside.
    pub subfolders: Vec<(Name, bool)>,
    /// The bytes held as copies, and how many files those are.
    pub copied: (u64, u64),
    /// A list of `Entry`, decoded only if the folder has changed.
    pub entries: Box<RawValue>,
}

/// What is remembered of the git index of a working tree that starts in a folder.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Index {
    pub stamp: u64,
    /// Files that git tracks although its rules would ignore them.
    pub forced: Vec<Name>,
}

/// A name, its stat data (0 if too fresh to trust), what it holds, and the size of Mixer's copy if it has one.
#[derive(Serialize, Deserialize)]
pub struct Entry(pub Name, pub u64, pub Version, pub Option<u64>);

impl Folder {
    pub fn entries(&self) -> Vec<Entry> {
        serde_json::from_str(self.entries.get()).unwrap_or_default()
    }

    fn versions(&self) -> BTreeMap<Name, Version> {
        let files = self.entries().into_iter().map(|Entry(name, _, version, _)| (name, version));
        files.chain(self.subfolders.iter().map(|(name, _)| (name.clone(), Version::Folder))).collect()
    }
}

pub fn folder_of(site: Site) -> PathBuf {
    site.store
        .state_folder
        .join("notes")
        .join(Digest::of(site.root.as_os_str().as_encoded_bytes()).to_string())
}

impl Note {
    /// The newest note of this workspace, or an empty one.
    pub fn latest(site: Site) -> Note {
        Note::newest_in(&folder_of(site)).unwrap_or_default()
    }

    pub fn newest_in(folder: &Path) -> Option<Note> {
        let notes = newest_first(folder).into_iter().filter(|file| file.path.extension().is_some());
        Note::read(&notes.map(|file| file.path).max()?)
    }

    pub fn load(site: Site, id: &str) -> Option<Note> {
        Note::read(&folder_of(site).join(format!("{id}.json")))
    }

    pub fn read(path: &Path) -> Option<Note> {
        let note: Note = serde_json::from_slice(&read_if_present(path, 1 << 30).ok()??).ok()?;
        (note.version == VERSION).then_some(Note { id: path.file_stem()?.to_str()?.to_owned(), ..note })
    }

    /// Saves it under a new id. Ids sort by time.
    pub fn save(&mut self, site: Site) -> Result<()> {
        (self.version, self.id) = (VERSION, format!("{:015}-{}", now(), std::process::id()));
        let path = folder_of(site).join(format!("{}.json", self.id));
        files::replace_private(&path, &serde_json::to_vec(self)?)
            .with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn folder(&self, path: &Name) -> Option<&Folder> {
        self.folders.binary_search_by(|folder| folder.path.cmp(path)).ok().map(|index| &self.folders[index])
    }

    /// The paths whose content differs in `later`, sorted.
    pub fn differences(&self, later: &Note, root: &Path) -> Vec<Seen> {
        if self.id == later.id {
            return Vec::new();
        }
        let kept_or_gone = self.folders.iter().map(|old| (&old.path, Some(old), later.folder(&old.path)));
        let added = later
            .folders
            .iter()
            .filter(|new| self.folder(&new.path).is_none())
            .map(|new| (&new.path, None, Some(new)));
        let mut seen = Vec::new();
        for (path, old, new) in kept_or_gone.chain(added) {
            if old.zip(new).is_some_and(|(old, new)| {
                old.entries.get() == new.entries.get() && old.subfolders == new.subfolders
            }) {
                continue;
            }
            let [old, mut new] = [old, new].map(|folder| folder.map(Folder::versions).unwrap_or_default());
            let mut pairs: Vec<_> = old
                .into_iter()
                .map(|(name, before)| (new.remove(&name).unwrap_or(Version::Absent), before, name))
                .collect();
            pairs.extend(new.into_iter().map(|(name, after)| (after, Version::Absent, name)));
            let differing = pairs.into_iter().filter(|(after, before, _)| before != after);
            seen.extend(differing.map(|(after, before, name)| Seen {
                path: root.join(path.0.join(name.0)),
                before,
                after,
            }));
        }
        seen.sort_by(|a, b| a.path.cmp(&b.path));
        seen
    }
}

//! The text behind a version comes from Mixer's copies or from git, or has been worked out on the way.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Instant;

use anyhow::Result;

use crate::git::{Repo, objects};
use crate::model::{Content, Digest, Step, Version};
use crate::platform::files;
use crate::store::Store;

/// A hook copies at most this much for one call.
pub const ROOM_FOR_A_CALL: u64 = 256 << 20;
/// At most this much of the copies that were read stays in memory. An undo needs each several times.
const MEMORY: usize = 16 << 20;

pub struct Texts {
    pub store: Store,
    /// Nothing more is copied or asked of git after this, and counts are rough.
    pub deadline: Instant,
    /// This tells whether a path names a credential file.
    names_credential: Box<dyn Fn(&Path) -> bool>,
    /// These are the texts that are in no file, and the copies that have been read and found whole.
    at_hand: RefCell<HashMap<Digest, Rc<Vec<u8>>>>,
    /// Nothing is replaced, so no copy of it is needed.
    is_trial: bool,
    room: Cell<u64>,
    memory: Cell<usize>,
}

impl Texts {
    pub fn new(store: Store, names_credential: Box<dyn Fn(&Path) -> bool>, deadline: Instant) -> Self {
        Texts {
            store,
            deadline,
            names_credential,
            at_hand: RefCell::default(),
            is_trial: false,
            room: Cell::new(ROOM_FOR_A_CALL),
            memory: Cell::new(MEMORY),
        }
    }

    /// Lifts the limits, since an undo needs every text, however many there are.
    pub fn without_limit(self) -> Self {
        Texts { room: Cell::new(u64::MAX), ..self }
    }

    /// Keeps no copies, for an undo that only says what it would do.
    pub fn on_trial(self, is_trial: bool) -> Self {
        Texts { is_trial, ..self }
    }

    /// Returns what a path holds now, with a copy kept if there is room and time.
    pub fn copy_current(&self, path: &Path) -> Result<Version> {
        let Some(metadata) = files::metadata_in_place(path) else { return Ok(Version::Absent) };
        if metadata.is_file() && self.deadline.elapsed().as_secs() > 0 {
            return Ok(Version::unread(&metadata));
        }
        let (version, bytes) = Version::read_known(path, &metadata);
        if let Some(digest) = version.digest()
            && self.afford(&bytes)
        {
            self.save_copy(path, digest, &bytes)?;
        }
        Ok(version)
    }

    fn save_copy(&self, path: &Path, digest: Digest, bytes: &[u8]) -> Result<()> {
        self.store.save_copy_of(path, self.is_credential(path), digest, bytes)
    }

    pub fn is_credential(&self, path: &Path) -> bool {
        (self.names_credential)(path)
    }

    /// Returns whether a text must never be shown: it is a credential file's, under that name or another.
    pub fn is_secret(&self, path: &Path, version: &Version) -> bool {
        self.is_credential(path) || version.digest().is_some_and(|digest| self.store.is_sealed(digest))
    }

    fn afford(&self, bytes: &[u8]) -> bool {
        let Some(left) = self.room.get().checked_sub(bytes.len() as u64) else { return false };
        self.room.set(left);
        true
    }

    /// Returns a version for a text that is in no file.
    pub fn make(&self, bytes: impl Into<Rc<Vec<u8>>>, mode: u32) -> Version {
        let bytes = bytes.into();
        let digest = Digest::of(&*bytes);
        self.at_hand.borrow_mut().insert(digest, bytes);
        Version::File { digest, mode }
    }

    /// Makes sure of a copy of a version of this path. Returns false if there can be none.
    pub fn secure(&self, path: &Path, version: &Version) -> Result<bool> {
        let Some(digest) = version.digest() else { return Ok(!matches!(version, Version::Unread { .. })) };
        match self.bytes(path, version) {
            Some(bytes) if self.is_trial => Ok(self.make(bytes, 0).is_file()),
            Some(bytes) => self.save_copy(path, digest, &bytes).map(|()| true),
            None => Ok(false),
        }
    }

    /// Copies what only git has of these steps, since git may collect a blob that nothing refers to.
    ///
    /// `known` are working trees that may be gone by now.
    pub fn fetch<'s>(&self, steps: impl Iterator<Item = &'s Step>, known: &[&Repo]) {
        let mut holders: HashMap<&Path, Option<PathBuf>> = HashMap::new();
        let mut wanted: BTreeMap<PathBuf, BTreeMap<Digest, &Path>> = BTreeMap::new();
        for step in steps {
            let digests = [&step.before, &step.after].into_iter().filter_map(Version::digest);
            for digest in digests.filter(|digest| !self.store.has_copy(*digest)) {
                let folder = step.path.parent().unwrap_or(&step.path);
                let holder = holders.entry(folder).or_insert_with(|| {
                    let closest = known
                        .iter()
                        .filter(|repo| folder.starts_with(&repo.top))
                        .max_by_key(|repo| &repo.top);
                    closest
                        .map(|repo| (*repo).clone())
                        .or_else(|| Repo::holding(folder))
                        .map(|repo| repo.common_folder().to_owned())
                });
                if let Some(git_folder) = holder {
                    wanted.entry(git_folder.clone()).or_default().insert(digest, &step.path);
                }
            }
        }
        for (git_folder, paths) in wanted {
            let keep = |digest, bytes: &[u8]| {
                self.afford(bytes) && self.save_copy(paths[&digest], digest, bytes).is_ok()
            };
            objects::each_blob(&git_folder, &Vec::from_iter(paths.keys().copied()), self.deadline, keep);
        }
    }

    /// Returns the bytes of a file. Whatever is not a file has none.
    pub fn bytes(&self, path: &Path, version: &Version) -> Option<Rc<Vec<u8>>> {
        let digest = version.digest()?;
        if let Some(bytes) = self.at_hand.borrow().get(&digest) {
            return Some(bytes.clone());
        }
        let Some(bytes) = self.store.copy(digest).map(Rc::new) else {
            let (now, bytes) = Version::read(path);
            return (now.digest() == Some(digest)).then(|| Rc::new(bytes));
        };
        if let Some(left) = self.memory.get().checked_sub(bytes.len()) {
            self.memory.set(left);
            self.at_hand.borrow_mut().insert(digest, bytes.clone());
        }
        Some(bytes)
    }

    /// Returns whether undo could write this version, without reading it.
    pub fn has(&self, version: &Version) -> bool {
        match version {
            Version::File { digest, .. } => {
                self.at_hand.borrow().contains_key(digest) || self.store.has_copy(*digest)
            }
            other => !matches!(other, Version::Unread { .. }),
        }
    }

    /// Returns a version as the stages see it. A copy is read only if one of them needs it.
    pub fn content(&self, path: &Path, version: &Version) -> Content {
        match version {
            Version::Absent => Content::Absent,
            Version::Folder { .. } => Content::Folder,
            Version::Link(target) => Content::Link(target.clone()),
            Version::File { digest, .. }
                if !self.at_hand.borrow().contains_key(digest) && self.store.copy_file(*digest).exists() =>
            {
                Content::Unread(self.store.copy_file(*digest))
            }
            _ => self.bytes(path, version).map_or(Content::Unknown, Content::Text),
        }
    }

    /// Returns the version that a call is expected to leave. Its mode is not foreseen.
    pub fn foresee(&self, content: &Content) -> Version {
        match content {
            Content::Absent => Version::Absent,
            Content::Folder => Version::Folder { mode: 0 },
            Content::Link(target) => Version::Link(target.clone()),
            Content::Text(bytes) => self.make(bytes.clone(), 0),
            Content::Unread(file) if self.deadline.elapsed().is_zero() => Version::read(file).0,
            Content::Unread(_) | Content::Unknown => Version::Unknown,
        }
    }
}

//! Noting one folder.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use serde_json::value::to_raw_value;

use super::tree::{self, Tree, hash};
use super::{Job, Rules, Walk};
use crate::audit::note::{Entry, Folder, Index, Name};
use crate::git::Repo;
use crate::model::{Digest, Version};
use crate::platform::files;

/// A folder that holds one of these is a build cache or a virtual environment.
const CACHE_MARKS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];
/// A file written this recently could be written again without its times changing.
const TICK_NS: u64 = 50_000_000;
/// The same, on a file system that keeps whole seconds.
const COARSE_TICK_NS: u64 = 2_100_000_000;

pub struct Visit {
    pub folder: Folder,
    pub next: Vec<Job>,
    pub changed: bool,
    /// A limit was reached. The record holds the files noted until then.
    pub cut_short: Option<anyhow::Error>,
}

/// A folder's entries. A subfolder has no metadata, since its own visit covers it.
type Listing = Vec<(OsString, Option<Metadata>)>;

fn list(folder: &Path) -> std::io::Result<Listing> {
    let entry = |entry: fs::DirEntry| match entry.file_type().ok()? {
        kind if kind.is_dir() => Some((entry.file_name(), None)),
        kind if kind.is_file() || kind.is_symlink() => {
            Some((entry.file_name(), Some(entry.metadata().ok()?)))
        }
        _ => None,
    };
    Ok(fs::read_dir(folder)?.flatten().filter_map(entry).collect())
}

fn stat_digest(metadata: &Metadata) -> u64 {
    hash((
        files::changed_at(metadata),
        files::modified_at(metadata),
        metadata.len(),
        files::identity(metadata),
        files::mode(metadata),
    ))
}

impl Walk<'_> {
    pub(super) fn visit(&self, job: &Job) -> Result<Visit> {
        let absolute = self.site.root.join(&job.path.0);
        let earlier = self.earlier.folder(&job.path);
        let listed = list(&absolute);
        let unreadable =
            listed.as_ref().is_err_and(|error| error.kind() == std::io::ErrorKind::PermissionDenied);
        let mut listing = listed.unwrap_or_default();
        let has = |listing: &Listing, wanted: &str| listing.iter().any(|(name, _)| name == wanted);

        let is_root = job.path.0.as_os_str().is_empty();
        let nested = (!is_root && has(&listing, ".git")).then(|| Repo::at(&absolute)).flatten();
        let was_empty =
            earlier.is_none_or(|earlier| earlier.subfolders.is_empty() && earlier.entries.get() == "[]");
        let is_cache = !is_root && was_empty && CACHE_MARKS.iter().any(|mark| has(&listing, mark));
        // Another worktree is a workspace of its own.
        if is_cache || nested.as_ref().is_some_and(Repo::is_linked) {
            listing.clear();
        }
        let rules = match earlier.filter(|_| self.rules == Rules::AsNoted) {
            Some(earlier) => earlier.rules.clone(),
            None if nested.is_some() => tree::top_rules(nested.as_ref()) + &tree::own_rules(&absolute),
            None if has(&listing, ".gitignore") => tree::own_rules(&absolute),
            None => String::new(),
        };
        let repo = nested.as_ref().or(self.site.repo.filter(|_| is_root)).filter(|_| !listing.is_empty());
        let (tree, index) = match repo {
            Some(repo) => self.enter_checkout(job, &absolute, repo, earlier),
            None => (job.tree.clone(), None),
        };
        let tree = tree.with_rules(&absolute, &rules);

        let stamped = listing
            .iter()
            .map(|(name, metadata)| hash((name, metadata.as_ref().map(|metadata| self.stamp(metadata)))));
        let sum = stamped.fold(0, u64::wrapping_add);
        let fingerprint = hash((sum, tree.fingerprint, job.ignored));
        let (mut cut_short, mut changed) = (None, false);
        let folder = match earlier {
            Some(earlier) if unreadable || earlier.fingerprint == fingerprint && earlier.index == index => {
                earlier.clone()
            }
            _ => {
                let mut folder = Folder {
                    path: job.path.clone(),
                    fingerprint,
                    rules,
                    index,
                    subfolders: Vec::new(),
                    copied: (0, 0),
                    entries: to_raw_value(&())?,
                };
                cut_short = self.fill(&mut folder, job, &tree, listing, earlier).err();
                // An ignored file that keeps changing, such as a log, is no reason for a new note.
                changed = earlier.is_none_or(|earlier| !is_same_record(earlier, &folder));
                folder
            }
        };
        let job = |(name, ignored): &(Name, bool)| Job {
            path: Name(job.path.0.join(&name.0)),
            tree: tree.clone(),
            ignored: *ignored,
        };
        Ok(Visit { next: folder.subfolders.iter().map(job).collect(), folder, changed, cut_short })
    }

    fn enter_checkout(
        &self,
        job: &Job,
        folder: &Path,
        repo: &Repo,
        earlier: Option<&Folder>,
    ) -> (Arc<Tree>, Option<Index>) {
        let stamp = repo.git_folder.join("index").metadata().map_or(0, |metadata| stat_digest(&metadata));
        let known = earlier.and_then(|earlier| earlier.index.clone());
        let is_new = !self.earlier.complete || known.as_ref().is_none_or(|known| known.stamp != stamp);
        let index = known
            .filter(|_| !is_new || self.rules == Rules::AsNoted)
            .unwrap_or_else(|| tree::read_index(folder, stamp));
        (job.tree.with_checkout(folder, &index, is_new, !job.path.0.as_os_str().is_empty()), Some(index))
    }

    /// The stat data as one number, or 0 if the file is too fresh for them to prove it unchanged later.
    fn stamp(&self, metadata: &Metadata) -> u64 {
        let changed_at = files::changed_at(metadata);
        let tick = if changed_at.is_multiple_of(1_000_000) { COARSE_TICK_NS } else { TICK_NS };
        if changed_at.saturating_add(tick) > self.started { 0 } else { stat_digest(metadata) }
    }

    fn fill(
        &self,
        folder: &mut Folder,
        job: &Job,
        tree: &Tree,
        mut listing: Listing,
        earlier: Option<&Folder>,
    ) -> Result<()> {
        let absolute = self.site.root.join(&job.path.0);
        let mut known: HashMap<Name, Entry> =
            earlier.into_iter().flat_map(Folder::entries).map(|entry| (entry.0.clone(), entry)).collect();
        let (mut entries, mut result) = (Vec::new(), Ok(()));
        listing.sort_by(|a, b| a.0.cmp(&b.0));
        for (name, metadata) in listing.into_iter().filter(|(name, _)| name != ".git") {
            let (path, name) = (absolute.join(&name), Name(name.into()));
            let ignored = job.ignored || tree.ignores(&path, metadata.is_none());
            if ignored && !tree.is_forced(&path) || self.site.skipped.contains(&path) {
                continue;
            }
            let Some(metadata) = metadata else {
                folder.subfolders.push((name, ignored));
                continue;
            };
            let stamp = self.stamp(&metadata);
            match known.remove(&name) {
                Some(entry) if entry.1 == stamp && stamp != 0 => entries.push(entry),
                earlier if result.is_ok() => {
                    result = self
                        .read(&path, &metadata, tree, earlier)
                        .map(|(version, copy)| entries.push(Entry(name, stamp, version, copy)))
                }
                _ => {}
            }
        }
        if result.is_err() || entries.iter().any(|entry| entry.1 == 0) {
            folder.fingerprint = 0;
        }
        folder.copied = entries
            .iter()
            .filter_map(|entry| entry.3)
            .fold((0, 0), |(bytes, files), size| (bytes + size, files + 1));
        folder.entries = to_raw_value(&entries)?;
        result
    }

    /// Reads a file whose stat data changed, and makes sure that its text can be had later.
    fn read(
        &self,
        path: &Path,
        metadata: &Metadata,
        tree: &Tree,
        earlier: Option<Entry>,
    ) -> Result<(Version, Option<u64>)> {
        self.check_limits()?;
        let (version, bytes) = Version::read_known(path, metadata);
        let size = bytes.len() as u64;
        match (version.digest(), earlier) {
            (digest, Some(Entry(_, _, same, copy))) if same.digest() == digest => Ok((version, copy)),
            (digest, earlier) => {
                earlier.and_then(|entry| entry.3).into_iter().for_each(|size| self.give_back(size));
                let wanted: Option<Digest> = digest.filter(|digest| !tree.git_has(*digest));
                match wanted {
                    Some(digest) if self.has_room(size)? => {
                        self.site.store.keep(digest, &bytes).map(|()| (version, Some(size)))
                    }
                    _ => Ok((version, None)),
                }
            }
        }
    }
}

fn is_same_record(a: &Folder, b: &Folder) -> bool {
    a.entries.get() == b.entries.get()
        && a.subfolders == b.subfolders
        && a.rules == b.rules
        && a.index == b.index
}

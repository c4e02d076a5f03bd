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
use crate::effects::caches;
use crate::git::Repo;
use crate::git::position::Position;
use crate::model::{Name, Version};
use crate::platform::files;
use crate::snapshot::note::{File, Folder, Index};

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

fn has(listing: &Listing, wanted: &str) -> bool {
    listing.iter().any(|(name, _)| name == wanted)
}

impl Walk<'_> {
    pub(super) fn visit(&self, job: &Job) -> Result<Visit> {
        let absolute = self.site.root.join(&job.path.0);
        let earlier = self.earlier.folder(&job.path);
        let own = absolute.metadata().ok().map(|metadata| (files::mode(&metadata), files::inode(&metadata)));
        let listed = list(&absolute);
        // What cannot be listed is not known to be gone.
        let unreadable = listed.as_ref().is_err_and(|error| error.kind() != std::io::ErrorKind::NotFound);
        let mut listing = listed.unwrap_or_default();

        // During a call a folder stays what it was, or files would seem to come and go with its rules.
        let settled = earlier.filter(|earlier| self.rules == Rules::AsNoted && !earlier.is_empty());
        let is_root = job.path.0.as_os_str().is_empty();
        let nested = (!is_root && has(&listing, ".git")).then(|| Repo::at(&absolute)).flatten();
        // Another worktree is a workspace of its own.
        let is_cache = nested.as_ref().is_some_and(Repo::is_linked) && settled.is_none()
            || !is_root && self.is_cache(job, &listing, earlier);
        if is_cache {
            listing.clear();
        }
        let nested = match settled {
            Some(earlier) if !is_root => earlier.index.as_ref().map(|index| {
                nested
                    .unwrap_or_else(|| Repo { top: absolute.clone(), git_folder: index.git_folder.0.clone() })
            }),
            _ => nested,
        };
        let rules = match settled {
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
        let fingerprint = hash((sum, tree.fingerprint, job.ignored, is_cache));
        let mut cut_short = None;
        let changed;
        let folder = match earlier {
            Some(earlier) if unreadable || earlier.fingerprint == fingerprint && earlier.index == index => {
                changed = earlier.own != own;
                Folder { own, ..earlier.clone() }
            }
            _ => {
                let mut folder = Folder {
                    path: job.path.clone(),
                    fingerprint,
                    own,
                    is_cache,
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

    /// A folder that holds a cache's mark, and nothing that git tracks.
    fn is_cache(&self, job: &Job, listing: &Listing, earlier: Option<&Folder>) -> bool {
        let is_marked = caches::MARKS.iter().any(|mark| has(listing, mark));
        match earlier {
            Some(earlier) if self.rules == Rules::AsNoted && (earlier.is_cache || !earlier.is_empty()) => {
                earlier.is_cache
            }
            Some(earlier) if is_marked && !earlier.is_empty() && !job.tree.has_new_index() => false,
            Some(earlier) if is_marked && earlier.is_cache && !job.tree.has_new_index() => true,
            _ => is_marked && !caches::holds_tracked(&self.site.root.join(&job.path.0)),
        }
    }

    fn enter_checkout(
        &self,
        job: &Job,
        folder: &Path,
        repo: &Repo,
        earlier: Option<&Folder>,
    ) -> (Arc<Tree>, Option<Index>) {
        let stamp = repo.git_folder.join("index").metadata().map_or(0, |metadata| files::stamp(&metadata));
        let known = earlier.and_then(|earlier| earlier.index.clone());
        let is_new = !self.earlier.complete || known.as_ref().is_none_or(|known| known.stamp != stamp);
        let position = Position::of(repo, known.as_ref().and_then(|known| known.position.as_ref()));
        let known =
            known.filter(|known| (!is_new || self.rules == Rules::AsNoted) && known.position.is_some());
        let index = Index {
            position: Some(position),
            ..known.unwrap_or_else(|| tree::read_index(folder, repo, stamp))
        };
        (job.tree.with_checkout(folder, &index, is_new, !job.path.0.as_os_str().is_empty()), Some(index))
    }

    /// The stat data as one number, or 0 if the file is too fresh for them to prove it unchanged later.
    fn stamp(&self, metadata: &Metadata) -> u64 {
        let changed_at = files::changed_at(metadata);
        let tick = if changed_at.is_multiple_of(1_000_000) { COARSE_TICK_NS } else { TICK_NS };
        if changed_at.saturating_add(tick) > self.started { 0 } else { files::stamp(metadata) }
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
        let mut known: HashMap<Name, File> =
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
            let earlier = known.remove(&name);
            let is_same = earlier.as_ref().is_some_and(|file| file.1 == stamp && stamp != 0);
            if !is_same && result.is_ok() {
                match self.read(&path, &metadata, tree, earlier.as_ref()) {
                    Ok((version, copy)) => {
                        entries.push(File(name, stamp, version, copy, files::inode(&metadata)));
                        continue;
                    }
                    Err(error) => result = Err(error),
                }
            }
            // One that there was no time to read stays as it was known, and its stamp has it read later.
            entries.extend(earlier);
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
        earlier: Option<&File>,
    ) -> Result<(Version, Option<u64>)> {
        self.check_limits()?;
        let (version, bytes) = Version::read_known(path, metadata);
        let size = bytes.len() as u64;
        if let Some(File(_, _, known, Some(copied), _)) = earlier {
            if known.digest() == version.digest() {
                return Ok((version, Some(*copied)));
            }
            self.give_back(*copied);
        }
        let is_known = earlier.is_some_and(|file| file.2.digest() == version.digest());
        let wanted = version
            .digest()
            .filter(|digest| !is_known && !tree.git_has(*digest) && !(self.site.withholds)(path));
        match wanted {
            Some(digest) if self.has_room(size)? => {
                self.site.store.keep(digest, &bytes).map(|()| (version, Some(size)))
            }
            _ => Ok((version, None)),
        }
    }
}

fn is_same_record(a: &Folder, b: &Folder) -> bool {
    a.entries.get() == b.entries.get()
        && a.subfolders == b.subfolders
        && a.rules == b.rules
        && a.index == b.index
        && (a.own, a.is_cache) == (b.own, b.is_cache)
}

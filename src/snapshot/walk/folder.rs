//! A visit to a folder finds out what kind of folder it is, and whether its earlier record still holds.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::checkout::{Inherited, top_rules};
use super::ignored::Cover;
use super::state::{Ignoring, Walk};
use crate::by_products::caches;
use crate::git::Repo;
use crate::git::ignored::own_rules;
use crate::model::Name;
use crate::platform::stat::{self, Listing, Stat, hash};
use crate::snapshot::record::{Entries, Folder, KnownNames};

pub struct Job {
    pub path: Name,
    pub from_above: Inherited,
    pub cover: Cover,
}

pub struct Visit {
    pub folder: Folder,
    pub next: Vec<Job>,
    pub changed: bool,
    /// A limit was reached. The record holds the files captured until then.
    pub cut_short: Option<anyhow::Error>,
}

fn has(listing: &Listing, wanted: &str) -> bool {
    listing.iter().any(|(name, _)| name == wanted)
}

impl Walk<'_> {
    pub fn visit(&self, job: &Job) -> Result<Visit> {
        let absolute = self.tree.root.join(&job.path.0);
        let earlier = self.earlier.folder(&job.path);
        let stat = absolute.metadata().ok().map(|metadata| Stat::of(&metadata));
        let own = stat.map(|stat| (stat.mode, stat.inode()));
        let (cover, left_out) = match job.cover {
            Cover::Undecided => self.cover_of(&absolute, earlier),
            cover => (cover, None),
        };
        let is_tracked = job.from_above.is_forced(&absolute);
        let is_unlisted = cover == Cover::OnlyTracked && !is_tracked;
        let found = if is_unlisted { Ok(Default::default()) } else { self.list(&absolute, stat, earlier) };
        // What cannot be listed is not known to be gone.
        let unreadable = found.as_ref().is_err_and(|error| error.kind() != io::ErrorKind::NotFound);
        let (mut listing, listed) = found.unwrap_or_default();

        // During a call a folder stays what it was, or files would seem to come and go with its rules.
        let settled = earlier.filter(|earlier| self.ignoring == Ignoring::AsCaptured && !earlier.is_empty());
        let is_root = job.path.0.as_os_str().is_empty();
        let mut nested = if !is_root && has(&listing, ".git") { Repo::at(&absolute) } else { None };
        // Another worktree is a workspace of its own.
        let is_worktree = settled.is_none() && nested.as_ref().is_some_and(Repo::is_linked);
        let is_cache = is_worktree || !is_root && self.is_cache(job, &listing, earlier);
        if is_cache {
            listing.clear();
        }
        if !is_root && let Some(settled) = settled {
            let git_folder = settled.index.as_ref().map(|index| index.git_folder.0.clone());
            nested =
                git_folder.map(|git_folder| nested.unwrap_or(Repo { top: absolute.clone(), git_folder }));
        }
        let rules = match settled {
            Some(earlier) => earlier.rules.clone(),
            None if nested.is_some() => top_rules(nested.as_ref()) + &own_rules(&absolute),
            None if has(&listing, ".gitignore") => own_rules(&absolute),
            None => String::new(),
        };
        let repo = if is_root { self.tree.repo } else { nested.as_ref() };
        let (from_above, index) = match repo {
            Some(repo) if !listing.is_empty() => {
                let known = earlier.and_then(|earlier| earlier.index.as_ref());
                let (from_above, index) = self.enter_checkout(&job.from_above, &absolute, repo, known);
                (from_above, Some(index))
            }
            _ => (job.from_above.clone(), None),
        };
        let from_above = from_above.with_rules(&absolute, &rules);
        // What ignores a submodule does not reach into it.
        let cover = if nested.is_some() && is_tracked { Cover::Everything } else { cover };
        let ignored = matches!(cover, Cover::Ignored | Cover::OnlyKnown);

        let stamps =
            listing.iter().map(|(name, stat)| hash((name, stat.as_ref().map(|stat| self.stamp(stat)))));
        let fingerprint =
            hash((stamps.fold(0, u64::wrapping_add), from_above.fingerprint, cover, left_out, is_cache));
        let is_as_it_was = |earlier: &Folder| {
            earlier.fingerprint == fingerprint
                && earlier.index == index
                && !from_above.may_have_lost_blobs_of(&absolute)
        };
        let (folder, changed, cut_short) = match earlier {
            Some(earlier) if unreadable || is_as_it_was(earlier) => {
                (Folder { own, listed, ..earlier.clone() }, earlier.own != own, None)
            }
            _ => {
                let mut folder = Folder {
                    path: job.path.clone(),
                    fingerprint,
                    own,
                    listed,
                    // Build output comes and goes unseen, as a cache does.
                    is_cache: is_cache || is_unlisted && left_out.is_none(),
                    ignored,
                    left_out,
                    rules,
                    index,
                    subfolders: Vec::new(),
                    copied: (0, 0),
                    copied_ignored: (0, 0),
                    pool: from_above.pool,
                    entries: Entries::default(),
                };
                let cut_short = self.fill(&mut folder, listing, &from_above, cover).err();
                // A cache that keeps changing is no reason for a new snapshot.
                let changed = earlier.is_none_or(|earlier| !earlier.agrees_with(&folder));
                (folder, changed, cut_short)
            }
        };
        let mut next = Vec::new();
        for (name, is_ignored) in &folder.subfolders {
            let cover = if cover == Cover::Everything && *is_ignored { Cover::Undecided } else { cover };
            next.push(Job { path: Name(job.path.0.join(&name.0)), from_above: from_above.clone(), cover });
        }
        // The last job is taken first. Measuring an ignored folder is long, and must not be left to one thread
        // at the end.
        next.sort_by_key(|job| job.cover == Cover::Undecided);
        Ok(Visit { folder, next, changed, cut_short })
    }

    /// Returns a folder's entries, and its names for the next walk. `own` was taken first, so that no name is
    /// newer.
    fn list(
        &self,
        folder: &Path,
        own: Option<Stat>,
        earlier: Option<&Folder>,
    ) -> io::Result<(Listing, Option<KnownNames>)> {
        let stamp = match own {
            Some(own @ Stat { identity: Some((device, _)), .. }) if self.steady_device == Some(device) => {
                self.stamp(&own)
            }
            _ => 0,
        };
        if stamp == 0 {
            return Ok((stat::list(folder)?, None));
        }
        if let Some(known) = earlier.and_then(|earlier| earlier.listed.as_ref())
            && known.stamp == stamp
            && let Some(mut listing) = stat::of_files(folder, known.files.0.iter())
        {
            listing.extend(known.folders.0.iter().map(|name| (name.to_owned(), None)));
            return Ok((listing, Some(known.clone())));
        }
        self.count_reread(0);
        let listing = stat::list(folder)?;
        let mut files = PathBuf::new();
        let mut folders = PathBuf::new();
        for (name, stat) in &listing {
            if stat.is_some() { files.push(name) } else { folders.push(name) }
        }
        Ok((listing, Some(KnownNames { stamp, files: Name(files), folders: Name(folders) })))
    }

    /// Returns whether a folder holds a cache's mark, and nothing that git tracks.
    fn is_cache(&self, job: &Job, listing: &Listing, earlier: Option<&Folder>) -> bool {
        let is_marked = caches::MARKS.iter().any(|mark| has(listing, mark));
        if job.cover != Cover::Everything && !job.from_above.is_forced(&self.tree.root.join(&job.path.0)) {
            return earlier
                .filter(|_| self.ignoring == Ignoring::AsCaptured)
                .map_or(is_marked, |earlier| earlier.is_cache);
        }
        let decided = earlier.filter(|earlier| earlier.is_cache || !earlier.is_empty());
        match decided {
            Some(earlier) if self.ignoring == Ignoring::AsCaptured => earlier.is_cache,
            Some(earlier) if is_marked && !job.from_above.has_new_index() => earlier.is_empty(),
            _ => is_marked && !caches::holds_tracked(&self.tree.root.join(&job.path.0)),
        }
    }
}

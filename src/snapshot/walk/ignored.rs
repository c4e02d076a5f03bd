//! This module decides how much of an ignored folder is captured.

use std::collections::VecDeque;
use std::path::Path;

use super::state::{Ignoring, Walk};
use crate::by_products::{self, caches};
use crate::git::Repo;
use crate::platform::stat::{self, Stat, hash};
use crate::snapshot::record::Folder;

const MOST_FILES: usize = 1000;
const MOST_BYTES: u64 = 64 << 20;

#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Cover {
    /// Git does not ignore the folder.
    Everything,
    /// It is the outermost ignored folder, and has not been looked at yet.
    Undecided,
    Ignored,
    /// It has grown too large during the call, so only what was captured before is compared.
    OnlyKnown,
    /// It is build output or too large, so only what git tracks in it all the same is captured.
    OnlyTracked,
}

impl Walk<'_> {
    /// Decides how much of an outermost ignored folder is captured. If it is left out for its size, a stamp
    /// of its first part comes with it.
    pub fn cover_of(&self, folder: &Path, earlier: Option<&Folder>) -> (Cover, Option<u64>) {
        let settled = earlier.filter(|_| self.ignoring == Ignoring::AsCaptured);
        let is_cache = settled.map_or_else(|| caches::looks_like_cache(folder), |settled| !settled.ignored);
        let was_left_out = settled.is_some_and(|settled| settled.left_out.is_some());
        if !self.captures_ignored || by_products::is_build_folder(folder) || is_cache && !was_left_out {
            return (Cover::OnlyTracked, None);
        }
        match self.measure(folder) {
            (stamp, _) if was_left_out => (Cover::OnlyTracked, Some(stamp)),
            (_, true) => (Cover::Ignored, None),
            _ if settled.is_some() => (Cover::OnlyKnown, None),
            (stamp, false) => (Cover::OnlyTracked, Some(stamp)),
        }
    }

    /// Returns a stamp of its first files and of all the folders met on the way, and whether it is small
    /// enough to capture.
    fn measure(&self, top: &Path) -> (u64, bool) {
        let mut pending = VecDeque::from([top.to_owned()]);
        let mut stamp = stat::stamp(top);
        let mut files = 0;
        let mut folders = 0;
        let mut bytes = 0;
        while let Some(folder) = pending.pop_front() {
            let skipped = self.skipped_in(&folder);
            for entry in folder.read_dir().into_iter().flatten().flatten() {
                let name = entry.file_name();
                let Ok(metadata) = entry.metadata() else { continue };
                if skipped.contains(&name.as_os_str()) || metadata.is_dir() && is_no_part(&entry.path()) {
                    continue;
                }
                stamp = stamp.wrapping_add(hash((name, Stat::of(&metadata).stamp())));
                if metadata.is_dir() {
                    folders += 1;
                    pending.push_back(entry.path());
                } else {
                    files += 1;
                    bytes += metadata.len();
                }
                if files > MOST_FILES || folders > MOST_FILES {
                    return (stamp, false);
                }
            }
        }
        (stamp, bytes <= MOST_BYTES)
    }
}

fn is_no_part(folder: &Path) -> bool {
    let is_worktree = || Repo::at(folder).is_some_and(|repo| repo.is_linked());
    folder.ends_with(".git") || caches::looks_like_cache(folder) || is_worktree()
}

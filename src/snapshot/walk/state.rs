//! All the visits of one walk share this state, which says where the walk is and what its limits are.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use anyhow::{Result, bail};

use super::room::Room;
use crate::platform::files;
use crate::platform::stat::{self, Stat};
use crate::snapshot::stored::{Snapshot, VERSION};
use crate::snapshot::tree::Tree;
use crate::store::now;

/// A file written this recently could be written again without its times changing.
const TICK_NS: u64 = 50_000_000;
/// On a file system that keeps whole seconds, the same holds for this long.
const COARSE_TICK_NS: u64 = 2_100_000_000;

/// Opening a file or listing a folder costs as much as reading this many bytes.
const LEAST_READ: u64 = 16 << 10;

/// This says which ignore files apply.
#[derive(Clone, Copy, PartialEq)]
pub enum Ignoring {
    AsNow,
    /// Those of the earlier snapshot apply, so that a script cannot hide a file by ignoring it.
    AsCaptured,
}

pub struct Walk<'a> {
    pub tree: Tree<'a>,
    pub earlier: &'a Snapshot,
    pub ignoring: Ignoring,
    /// Each index is read again, even if it has not changed.
    pub distrusts_index: bool,
    /// This is the root's device, if a folder on it keeps its names for as long as it keeps its stamp.
    pub steady_device: Option<u64>,
    /// The walk began at this time, in nanoseconds since 1970.
    pub started: u64,
    pub room: Room,
    /// This is false while a call from before version 3 is compared, to which every ignored file would seem
    /// new.
    pub captures_ignored: bool,
    /// A newer snapshot would have spared reading this many bytes.
    pub reread: AtomicU64,
}

impl<'a> Walk<'a> {
    pub fn new(tree: Tree<'a>, earlier: &'a Snapshot, ignoring: Ignoring) -> Self {
        let root = tree.root.metadata().ok().and_then(|metadata| files::identity(&metadata));
        let steady_device = match root {
            Some((device, _)) if stat::keeps_folder_times(tree.root) => Some(device),
            _ => None,
        };
        Walk {
            tree,
            earlier,
            ignoring,
            distrusts_index: !earlier.complete,
            steady_device,
            reread: AtomicU64::new(0),
            started: now() * 1_000_000,
            room: Room::after(&earlier.folders, tree.repo.is_none()),
            captures_ignored: ignoring == Ignoring::AsNow || earlier.version == VERSION,
        }
    }

    /// Returns the stat data as one number, or 0 if the file is too fresh for them to prove it unchanged
    /// later.
    pub fn stamp(&self, stat: &Stat) -> u64 {
        let tick = if stat.changed_at.is_multiple_of(1_000_000) { COARSE_TICK_NS } else { TICK_NS };
        if stat.changed_at.saturating_add(tick) > self.started { 0 } else { stat.stamp() }
    }

    /// Counts a file or folder that had to be read, and turned out as the earlier snapshot has it.
    pub fn count_reread(&self, bytes: u64) {
        self.reread.fetch_add(bytes.max(LEAST_READ), Ordering::Relaxed);
    }

    /// Returns whether a snapshot that differs only in its stamps would repay its writing within a few walks.
    pub fn has_reread_much(&self) -> bool {
        let size: u64 = self.earlier.folders.iter().map(|folder| folder.entries.length()).sum();
        self.reread.load(Ordering::Relaxed) > size / 8
    }

    /// Returns the names in a folder that change by themselves, and so are not captured.
    pub fn skipped_in(&self, folder: &Path) -> Vec<&'a OsStr> {
        let inside = self.tree.skipped.iter().filter(|path| path.parent() == Some(folder));
        inside.filter_map(|path| path.file_name()).collect()
    }

    pub fn check_deadline(&self) -> Result<()> {
        if Instant::now() > self.tree.deadline {
            bail!("the workspace is too large to capture in the time that a hook has");
        }
        Ok(())
    }
}

//! Mixer copies only so much of one workspace. Each kind of file has room of its own, so that none crowds out
//! another.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use anyhow::{Result, bail};

use crate::model::LARGEST_FILE;
use crate::snapshot::record::{Folder, Pool};

const MOST_BYTES: u64 = 256 << 20;
const MOST_FILES: u64 = 20_000;

#[derive(Default)]
pub struct Room {
    bytes: [AtomicU64; 3],
    files: [AtomicU64; 3],
    is_outside_git: bool,
    /// A file that is not ignored has gone without a copy.
    ran_out: AtomicBool,
}

impl Room {
    /// Starts with the room that the copies of an earlier snapshot take.
    pub fn after(folders: &[Folder], is_outside_git: bool) -> Room {
        let room = Room { is_outside_git, ..Room::default() };
        for folder in folders {
            for (pool, (bytes, files)) in
                [(folder.pool, folder.copied), (Pool::Ignored, folder.copied_ignored)]
            {
                room.bytes[pool as usize].fetch_add(bytes, Ordering::Relaxed);
                room.files[pool as usize].fetch_add(files, Ordering::Relaxed);
            }
        }
        room
    }

    pub fn fits(&self, pool: Pool, size: u64) -> bool {
        self.files[pool as usize].load(Ordering::Relaxed) < MOST_FILES
            && self.bytes[pool as usize].load(Ordering::Relaxed).saturating_add(size) <= MOST_BYTES
    }

    /// Takes room for a copy, if there is any. Outside git, running out of files ends the audit.
    pub fn take(&self, pool: Pool, size: u64) -> Result<bool> {
        let files = &self.files[pool as usize];
        if self.is_outside_git && pool == Pool::Own && files.load(Ordering::Relaxed) >= MOST_FILES {
            bail!("the workspace is too large: it has over {MOST_FILES} files and is not a git repository");
        }
        if !self.fits(pool, size) {
            self.ran_out.fetch_or(pool != Pool::Ignored, Ordering::Relaxed);
            return Ok(false);
        }
        files.fetch_add(1, Ordering::Relaxed);
        self.bytes[pool as usize].fetch_add(size, Ordering::Relaxed);
        Ok(true)
    }

    /// A copy that the new snapshot no longer needs makes room.
    pub fn give_back(&self, pool: Pool, size: u64) {
        for (total, less) in [(&self.files[pool as usize], 1), (&self.bytes[pool as usize], size)] {
            let _ = total
                .fetch_update(Ordering::Relaxed, Ordering::Relaxed, |total| Some(total.saturating_sub(less)));
        }
    }

    /// Returns whether files that an earlier walk had no room for may still be without a copy.
    pub fn is_nearly_full(&self) -> bool {
        [Pool::Own, Pool::Nested].into_iter().any(|pool| !self.fits(pool, LARGEST_FILE))
    }

    pub fn ran_out(&self) -> bool {
        self.ran_out.load(Ordering::Relaxed)
    }
}

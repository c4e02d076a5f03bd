//! Finding a workspace's timeline after its folder was renamed or moved.

use std::fs;
use std::path::Path;
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{Store, Timeline};
use crate::model::Name;
use crate::platform::files;

/// Bounds the search of a folder for a landmark, or for a workspace that has been renamed.
const MOST_LOOKED_AT: usize = 500;

/// What tells a folder from others, whatever its name. Mixer writes nothing into a workspace to mark it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Identity {
    birth: Option<Birth>,
    /// A file in it that seldom changes, and when it last did. A move to another disk keeps only this.
    landmark: Option<(Name, u64)>,
}

/// An inode alone is not enough, since it is given out again once its folder is removed.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Birth {
    inode: u64,
    nanoseconds: u64,
}

impl Birth {
    fn of(folder: &Path) -> Option<Birth> {
        let metadata = folder.symlink_metadata().ok()?;
        let nanoseconds = metadata.created().ok()?.duration_since(UNIX_EPOCH).ok()?.as_nanos() as u64;
        let inode = files::identity(&metadata).map_or(0, |(_, inode)| inode);
        (nanoseconds > 0).then_some(Birth { inode, nanoseconds })
    }
}

impl Identity {
    pub fn of(folder: &Path) -> Identity {
        let entries = folder.read_dir().into_iter().flatten().flatten().take(MOST_LOOKED_AT);
        let names = entries.map(|entry| entry.file_name().into()).chain([".git/description".into()]);
        let landmarks = names.map(Name).filter_map(|name| Some((exact_time(&folder.join(&name.0))?, name)));
        Identity { birth: Birth::of(folder), landmark: landmarks.min().map(|(time, name)| (name, time)) }
    }

    pub fn has_landmark_in(&self, folder: &Path) -> bool {
        self.landmark.as_ref().is_some_and(|(name, time)| exact_time(&folder.join(&name.0)) == Some(*time))
    }

    fn is_born_as(&self, folder: &Path) -> bool {
        self.birth.is_some() && self.birth == Birth::of(folder)
    }
}

/// When a file was last written. A whole second may come from an archive, which others have unpacked too.
fn exact_time(file: &Path) -> Option<u64> {
    let metadata = file.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
    Some(files::modified_at(&metadata)).filter(|time| !time.is_multiple_of(1_000_000_000))
}

impl Store {
    /// The timeline of the workspace with this top, wherever it was filed. It may be empty.
    pub fn find_timeline(&self, top: &Path) -> Result<Timeline> {
        let timeline = self.timeline(top);
        if let Some(meta) = timeline.meta()? {
            let birth = Birth::of(top);
            if birth.is_none() || birth == meta.identity.birth {
                return Ok(timeline);
            }
            // Another folder has this path now. If the first is not beside it, this one was made in its place.
            let beside = top.parent().into_iter().flat_map(Path::read_dir).flatten().flatten();
            let mut beside = beside.take(MOST_LOOKED_AT).map(|entry| entry.path());
            match beside.find(|folder| meta.identity.is_born_as(folder) && !self.timeline(folder).exists()) {
                Some(renamed) => self.refile(&timeline, &renamed)?,
                None => {
                    let lock = self.lock()?;
                    timeline.save_meta(timeline.meta()?.unwrap_or_default(), &lock)?;
                    return Ok(timeline);
                }
            }
        }
        for other in self.timelines() {
            let Ok(Some(meta)) = other.meta() else { continue };
            let is_renamed = meta.identity.is_born_as(top) && !meta.identity.is_born_as(&other.top);
            if is_renamed || meta.identity.has_landmark_in(top) && !other.top.exists() {
                self.refile(&other, top)?;
                break;
            }
        }
        Ok(timeline)
    }

    /// Files a timeline under its workspace's new path, and takes the workspace's sessions along.
    fn refile(&self, old: &Timeline, top: &Path) -> Result<()> {
        let lock = self.lock()?;
        let new = self.timeline(top);
        if new.exists() || !old.exists() {
            // Another process was quicker.
            return Ok(());
        }
        for (mut session, _) in self.sessions() {
            if session.follow_move(&old.top, top) {
                self.save(&session, &lock)?;
            }
        }
        fs::rename(&old.folder, &new.folder)
            .with_context(|| format!("cannot move {}", old.folder.display()))?;
        new.save_meta(new.meta()?.unwrap_or_default(), &lock)
    }
}

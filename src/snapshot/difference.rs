//! This module works out how two snapshots of one tree differ.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::record::{CapturedFile, Folder, Origin};
use super::stored::Snapshot;
use crate::git::Repo;
use crate::git::position::Position;
use crate::model::{Step, Version};

/// This is a git working tree, with where it stood at each of two snapshots, or `None` if it was not there.
pub struct Checkout {
    pub repo: Repo,
    pub before: Option<Position>,
    pub after: Option<Position>,
}

/// Returns each folder of either snapshot, with its record in both.
fn pairs<'a>(earlier: &'a Snapshot, later: &'a Snapshot) -> Vec<(&'a Path, [Option<&'a Folder>; 2])> {
    let mut olds = earlier.folders.iter().peekable();
    let mut news = later.folders.iter().peekable();
    let mut pairs = Vec::new();
    while let Some(path) = [olds.peek(), news.peek()].into_iter().flatten().map(|folder| &folder.path).min() {
        let is_it = |folder: &&Folder| folder.path == *path;
        pairs.push((path.0.as_path(), [olds.next_if(is_it), news.next_if(is_it)]));
    }
    pairs
}

/// This is what a snapshot has at one path.
struct Captured {
    version: Version,
    inode: u64,
    ignored: Option<Origin>,
}

/// This is how a tree differs from its snapshot.
#[derive(Default)]
pub struct Differences {
    /// The steps are sorted by path.
    pub steps: Vec<Step>,
    /// Each of those paths had this inode, where that is known.
    pub inodes: HashMap<PathBuf, u64>,
    /// Git ignores these of the paths. Each comes with who wrote it before.
    pub ignored: HashMap<PathBuf, Origin>,
    /// These ignored folders have changed, but are too large to capture.
    pub changed_unseen: Vec<PathBuf>,
}

pub fn between(earlier: &Snapshot, later: &Snapshot, root: &Path) -> Result<Differences> {
    let mut found = Differences::default();
    if earlier.id == later.id {
        return Ok(found);
    }
    // A file and a folder can take each other's place, so each side is gathered by itself first.
    let mut sides: [BTreeMap<PathBuf, Captured>; 2] = Default::default();
    for (path, records) in pairs(earlier, later) {
        let (has_same_files, has_same_mode) = match records {
            [Some(old), Some(new)] => {
                if old.left_out.is_some() && old.left_out != new.left_out {
                    found.changed_unseen.push(root.join(path));
                }
                (old.entries.are_the_same_as(&new.entries), old.own.is_none() || old.own == new.own)
            }
            _ => (false, false),
        };
        for (side, record) in sides.iter_mut().zip(records) {
            let Some(record) = record else { continue };
            if !has_same_mode && !record.is_cache && !path.as_os_str().is_empty() {
                let (version, inode) = record.version();
                let ignored = (record.ignored || record.left_out.is_some()).then_some(Origin::Unknown);
                side.insert(root.join(path), Captured { version, inode, ignored });
            }
            if !has_same_files {
                for CapturedFile { name, version, inode, ignored, .. } in record.entries.files()? {
                    side.insert(root.join(path.join(name.0)), Captured { version, inode, ignored });
                }
            }
        }
    }
    let [old, mut new] = sides;
    for (path, before) in old {
        let after = new.remove(&path).map_or(Version::Absent, |after| after.version);
        if before.version == after {
            continue;
        }
        found.inodes.extend((before.inode != 0).then(|| (path.clone(), before.inode)));
        found.ignored.extend(before.ignored.map(|origin| (path.clone(), origin)));
        found.steps.push(Step::new(path, before.version, after));
    }
    for (path, after) in new {
        found.ignored.extend(after.ignored.map(|origin| (path.clone(), origin)));
        found.steps.push(Step::new(path, Version::Absent, after.version));
    }
    found.steps.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(found)
}

/// Returns the working trees in either snapshot.
pub fn checkouts(earlier: &Snapshot, later: &Snapshot, root: &Path) -> Vec<Checkout> {
    let mut checkouts = Vec::new();
    for (path, records) in pairs(earlier, later) {
        let [old, new] = records.map(|record| record?.index.as_ref());
        let Some(index) = new.or(old) else { continue };
        let folder: PathBuf = root.join(path).components().collect();
        let top = match Repo::holding(&folder) {
            Some(repo) if repo.git_folder == index.git_folder.0 => repo.top,
            _ => folder,
        };
        let after = new.and_then(|index| index.position.clone());
        // A snapshot without positions tells of no move.
        let before = old.and_then(|index| index.position.clone().or(after.clone()));
        checkouts.push(Checkout {
            repo: Repo { top, git_folder: index.git_folder.0.clone() },
            before,
            after,
        });
    }
    checkouts
}

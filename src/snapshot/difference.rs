//! How two notes of one tree differ.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::note::Note;
use super::record::{Folder, NotedFile};
use crate::git::Repo;
use crate::git::position::Position;
use crate::model::{Step, Version};

/// A working tree, and where it stood at each of two notes. `None` if it was not there.
pub struct Checkout {
    pub repo: Repo,
    pub before: Option<Position>,
    pub after: Option<Position>,
}

/// Each folder of either note, with its record in both.
fn pairs<'a>(earlier: &'a Note, later: &'a Note) -> Vec<(&'a Path, [Option<&'a Folder>; 2])> {
    let (mut olds, mut news) = (earlier.folders.iter().peekable(), later.folders.iter().peekable());
    let mut pairs = Vec::new();
    while let Some(path) = [olds.peek(), news.peek()].into_iter().flatten().map(|folder| &folder.path).min() {
        let is_it = |folder: &&Folder| folder.path == *path;
        pairs.push((path.0.as_path(), [olds.next_if(is_it), news.next_if(is_it)]));
    }
    pairs
}

/// The paths that differ in `later`, sorted, and the inodes that they had.
pub fn steps(earlier: &Note, later: &Note, root: &Path) -> Result<(Vec<Step>, HashMap<PathBuf, u64>)> {
    if earlier.id == later.id {
        return Ok(Default::default());
    }
    // A file and a folder can take each other's place, so each side is gathered by itself first.
    let mut sides: [BTreeMap<PathBuf, (Version, u64)>; 2] = Default::default();
    for (path, records) in pairs(earlier, later) {
        let (has_same_files, has_same_mode) = match records {
            [Some(old), Some(new)] => {
                (old.entries.are_the_same_as(&new.entries), old.own.is_none() || old.own == new.own)
            }
            _ => (false, false),
        };
        for (side, record) in sides.iter_mut().zip(records) {
            let Some(record) = record else { continue };
            if !has_same_mode && !record.is_cache && !path.as_os_str().is_empty() {
                side.insert(root.join(path), record.version());
            }
            if !has_same_files {
                for NotedFile(name, _, version, _, inode) in record.entries.files()? {
                    side.insert(root.join(path.join(name.0)), (version, inode));
                }
            }
        }
    }
    let [old, mut new] = sides;
    let (mut steps, mut inodes) = (Vec::new(), HashMap::new());
    for (path, (before, inode)) in old {
        let after = new.remove(&path).map_or(Version::Absent, |(after, _)| after);
        if before == after {
            continue;
        }
        if inode != 0 {
            inodes.insert(path.clone(), inode);
        }
        steps.push(Step::new(path, before, after));
    }
    steps.extend(new.into_iter().map(|(path, (after, _))| Step::new(path, Version::Absent, after)));
    steps.sort_by(|a, b| a.path.cmp(&b.path));
    Ok((steps, inodes))
}

/// The working trees in either note.
pub fn checkouts(earlier: &Note, later: &Note, root: &Path) -> Vec<Checkout> {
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
        // A note without positions tells of no move.
        let before = old.and_then(|index| index.position.clone().or(after.clone()));
        checkouts.push(Checkout {
            repo: Repo { top, git_folder: index.git_folder.0.clone() },
            before,
            after,
        });
    }
    checkouts
}

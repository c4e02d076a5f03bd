//! This module tells a file that a call made from one that it only moved.
//!
//! Undo may remove the first kind, but the second can be somebody's only copy. A move keeps a file's
//! inode and its time of birth, so one that is older than the call was not made by it.

use std::collections::{BTreeMap, HashMap};
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use crate::model::{Digest, Name, Step, Version};
use crate::platform::files;
use crate::platform::stat::Stat;

/// Fills in where each file came from. `inodes` are those from before the call, which `started` then.
/// `marker` is a file that was made no earlier than that.
pub fn trace(
    steps: &mut BTreeMap<PathBuf, Step>,
    inodes: &HashMap<PathBuf, u64>,
    started: u64,
    marker: Option<&Metadata>,
) {
    let former: HashMap<u64, &PathBuf> = inodes.iter().map(|(path, inode)| (*inode, path)).collect();
    let mut vanished: HashMap<Version, Vec<PathBuf>> = HashMap::new();
    for step in steps
        .values()
        .rev()
        .filter(|step| step.removes_file() && step.before.digest() != Some(Digest::of([])))
    {
        vanished.entry(text_of(&step.before)).or_default().push(step.path.clone());
    }
    let changed: Vec<PathBuf> = steps.keys().cloned().collect();
    let mut moved_folders = Vec::new();
    for step in steps.values_mut().filter(|step| step.after != Version::Absent) {
        let Ok(metadata) = step.path.symlink_metadata() else { continue };
        let inode = Stat::of(&metadata).inode();
        let own = inodes.get(&step.path);
        if own == Some(&inode) {
            step.shared_inode = files::shared_inode(&metadata);
            continue;
        }
        let is_older = files::is_older_than(&metadata, started) && !files::is_made_after(&metadata, marker);
        let by_inode = if is_older { former.get(&inode).map(|path| (*path).clone()) } else { None };
        if metadata.is_dir() {
            moved_folders.extend(by_inode.map(|from| (from, step.path.clone())));
            continue;
        }
        let announced =
            step.moved_from.take().map(|name| name.0).filter(|from| changed.binary_search(from).is_ok());
        let by_text = || vanished.get_mut(&text_of(&step.after))?.pop();
        step.moved_from = announced.or(by_inode).or_else(by_text).map(Name);
        let is_another_file = step.makes_file() || own.is_some();
        // One that has a second name loses nothing with this one.
        step.moved_in = is_older
            && is_another_file
            && step.moved_from.is_none()
            && files::shared_inode(&metadata).is_none();
    }
    for (from, to) in moved_folders {
        carry(steps, &from, &to, started);
    }
}

/// Returns a version without its mode.
fn text_of(version: &Version) -> Version {
    version.digest().map_or_else(|| version.clone(), |digest| Version::File { digest, mode: 0 })
}

/// A folder that moves takes along what no snapshot has, such as ignored files.
fn carry(steps: &mut BTreeMap<PathBuf, Step>, from: &Path, to: &Path, started: u64) {
    for entry in to.read_dir().into_iter().flatten().flatten() {
        let source = from.join(entry.file_name());
        let target = entry.path();
        let Some(metadata) = entry.metadata().ok().filter(|metadata| files::is_older_than(metadata, started))
        else {
            continue;
        };
        let seen = steps.get(&target);
        if steps.contains_key(&source)
            || source.symlink_metadata().is_ok()
            || seen.is_some_and(|step| !step.moved_in)
        {
            continue;
        }
        let arrival = seen
            .cloned()
            .unwrap_or_else(|| Step::new(target.clone(), Version::Absent, Version::unread(&metadata)));
        steps.insert(source.clone(), Step::new(source.clone(), arrival.after.clone(), Version::Absent));
        steps.insert(target, Step { moved_from: Some(Name(source)), moved_in: false, ..arrival });
    }
}

//! Putting strays back. It never destroys work.
//!
//! Whatever is replaced is first copied, every file is swapped in one step, and a file that is
//! already as it was counts as done. So a kill at any moment loses nothing, and `undo` can run again.

use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use crate::model::{Stray, Version};
use crate::platform::{files, paths};
use crate::store::{Store, log, now};

/// Why a stray was left as it is.
pub enum Skip {
    ChangedAgain,
    NoCopy,
    Failed(io::Error),
}

impl From<io::Error> for Skip {
    fn from(error: io::Error) -> Self {
        Skip::Failed(error)
    }
}

impl std::fmt::Display for Skip {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Skip::ChangedAgain => out.write_str("it has changed again since"),
            Skip::NoCopy => out.write_str("it was too large to keep a copy of, or git has dropped it"),
            Skip::Failed(error) => error.fmt(out),
        }
    }
}

pub struct Undone {
    /// For each stray, in order: nothing if it is as it was before, else why not.
    pub skipped: Vec<Option<Skip>>,
    /// Where the replaced files are, if there were any.
    pub backups: Option<PathBuf>,
}

/// `strays` are sorted by path.
pub fn restore(store: &Store, root: &Path, strays: &[Stray]) -> Undone {
    let name = format!("{}-{}", log::timestamp(now() / 1000).replace(':', ""), std::process::id());
    let undo = Undo { store, root, backups: store.state_folder.join("undone").join(name) };
    remove_drafts(strays);
    let mut skipped: Vec<Option<Skip>> = strays.iter().map(|_| None).collect();
    // What has to make way goes deepest first, and what comes back goes shallowest first.
    for (stray, skipped) in strays.iter().zip(&mut skipped).rev() {
        *skipped = undo.make_way(stray).err();
    }
    for (stray, skipped) in strays.iter().zip(&mut skipped).filter(|(_, skipped)| skipped.is_none()) {
        *skipped = undo.bring_back(stray).err();
    }
    Undone { skipped, backups: undo.backups.exists().then_some(undo.backups) }
}

/// An undo that was killed may have left a half-written file beside its target.
fn remove_drafts(strays: &[Stray]) {
    let folders: std::collections::BTreeSet<&Path> =
        strays.iter().filter_map(|stray| stray.path.parent()).collect();
    let entries = folders.into_iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
    for draft in entries
        .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(files::DRAFT_PREFIX.as_bytes()))
    {
        let _ = fs::remove_file(draft.path());
    }
}

struct Undo<'a> {
    store: &'a Store,
    root: &'a Path,
    backups: PathBuf,
}

fn changes_kind(stray: &Stray) -> bool {
    stray.before == Version::Absent || (stray.before == Version::Folder) != (stray.after == Version::Folder)
}

/// What is at the path itself. Nothing is, if a folder on the way has become a link to elsewhere.
fn current(path: &Path) -> (Version, Vec<u8>) {
    if is_diverted(path) { (Version::Absent, Vec::new()) } else { Version::read(path) }
}

fn is_diverted(path: &Path) -> bool {
    path.parent().is_some_and(|folder| paths::resolve(folder) != folder)
}

impl Undo<'_> {
    fn make_way(&self, stray: &Stray) -> Result<(), Skip> {
        let (now, bytes) = current(&stray.path);
        if now == stray.before || now == Version::Absent && changes_kind(stray) {
            return Ok(());
        }
        if now != stray.after {
            return Err(Skip::ChangedAgain);
        }
        self.text_of(&stray.before)?;
        self.back_up(&stray.path, &now, &bytes)?;
        match now {
            Version::Folder if stray.path.read_dir()?.next().is_some() => Err(Skip::ChangedAgain),
            Version::Folder => Ok(fs::remove_dir(&stray.path)?),
            _ if changes_kind(stray) => Ok(fs::remove_file(&stray.path)?),
            _ => Ok(()),
        }
    }

    fn bring_back(&self, stray: &Stray) -> Result<(), Skip> {
        let (path, (now, _)) = (&stray.path, current(&stray.path));
        if now == stray.before {
            return Ok(());
        }
        if is_diverted(path) || now != stray.after && now != Version::Absent {
            return Err(Skip::ChangedAgain);
        }
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let text = self.text_of(&stray.before)?;
        let restored = match &stray.before {
            Version::Link(target) => {
                files::replace_through_draft(path, |draft| files::symlink(target, draft))
            }
            Version::File { mode, .. } => files::replace_through_draft(path, |draft| {
                write_durably(draft, &text)?;
                files::set_mode(draft, *mode)
            }),
            _ => fs::create_dir(path),
        };
        Ok(restored?)
    }

    fn text_of(&self, version: &Version) -> Result<Vec<u8>, Skip> {
        let text = match version {
            Version::File { digest, .. } => self.store.copy(*digest),
            Version::Unread { .. } => None,
            _ => Some(Vec::new()),
        };
        text.ok_or(Skip::NoCopy)
    }

    fn back_up(&self, path: &Path, version: &Version, bytes: &[u8]) -> io::Result<()> {
        let inside = path
            .strip_prefix(self.root)
            .unwrap_or(path)
            .components()
            .filter(|part| matches!(part, Component::Normal(_)));
        let backup = self.backups.join(inside.collect::<PathBuf>());
        let make_folder = || backup.parent().map_or(Ok(()), files::create_private_folder);
        match version {
            Version::Absent | Version::Folder => Ok(()),
            Version::File { .. } => write_durably(&backup, bytes),
            Version::Link(target) => make_folder().and_then(|()| files::symlink(target, &backup)),
            Version::Unread { .. } if path.is_file() => {
                make_folder().and_then(|()| fs::copy(path, &backup)).map(drop)
            }
            Version::Unread { .. } => Err(io::Error::other("it is not a regular file")),
        }
    }
}

fn write_durably(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = files::open_making_folder(path, files::private().truncate(true))?;
    file.write_all(bytes)?;
    file.sync_data()
}

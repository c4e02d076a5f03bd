//! Private copies of file contents, named by digest so that calls share them.

use std::fs::{self, File, Metadata};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};

use super::Store;
use crate::model::{Digest, LARGEST_FILE, Version};
use crate::platform::files;
use crate::platform::stat::Stat;

impl Store {
    pub fn copies_folder(&self) -> PathBuf {
        self.state_folder.join("copies")
    }

    pub fn copy_file(&self, digest: Digest) -> PathBuf {
        self.copies_folder().join(digest.to_string())
    }

    pub fn keep(&self, digest: Digest, bytes: &[u8]) -> Result<()> {
        let path = self.copy_file(digest);
        // A fresh time keeps a copy that is wanted again from being swept meanwhile.
        if let Ok(file) = File::options().write(true).open(&path)
            && file.metadata().is_ok_and(|metadata| metadata.len() == bytes.len() as u64)
            && file.set_modified(SystemTime::now()).is_ok()
        {
            return Ok(());
        }
        files::replace_private(&path, bytes).with_context(|| format!("cannot write {}", path.display()))
    }

    /// The copy, if it is there and whole. A damaged one is removed, so that it can be made again.
    pub fn copy(&self, digest: Digest) -> Option<Vec<u8>> {
        let bytes = files::read_regular(&self.copy_file(digest), LARGEST_FILE).ok()?;
        if Digest::of(&bytes) != digest {
            let _ = fs::remove_file(self.copy_file(digest));
            return None;
        }
        Some(bytes)
    }
}

impl Version {
    /// What a path holds now, and its bytes if it is a file. A link is not followed.
    pub fn read(path: &Path) -> (Version, Vec<u8>) {
        fs::symlink_metadata(path)
            .map_or((Version::Absent, Vec::new()), |metadata| Version::read_known(path, &metadata))
    }

    pub fn read_known(path: &Path, metadata: &Metadata) -> (Version, Vec<u8>) {
        if metadata.is_dir() {
            (Version::Folder { mode: files::mode(metadata) }, Vec::new())
        } else if metadata.is_file() || metadata.is_symlink() {
            Version::read_stated(path, &Stat::of(metadata))
        } else {
            (Version::unread(metadata), Vec::new())
        }
    }

    /// The same for a regular file or a link.
    pub fn read_stated(path: &Path, stat: &Stat) -> (Version, Vec<u8>) {
        if stat.is_link {
            return (fs::read_link(path).map_or(Version::unread_file(stat), Version::Link), Vec::new());
        }
        if stat.size <= LARGEST_FILE
            && let Ok(bytes) = files::read_sized(path, stat.size, LARGEST_FILE)
        {
            return (Version::File { digest: Digest::of(&bytes), mode: stat.mode }, bytes);
        }
        (Version::unread_file(stat), Vec::new())
    }

    fn unread_file(stat: &Stat) -> Version {
        Version::Unread { stamp: stat.modified_at ^ stat.size.rotate_left(32) }
    }

    /// A file, or a whole folder, by what a move leaves as it is.
    pub fn unread(metadata: &Metadata) -> Version {
        match metadata.is_dir() {
            true => Version::Unread { stamp: Stat::of(metadata).inode() },
            false => Version::unread_file(&Stat::of(metadata)),
        }
    }
}

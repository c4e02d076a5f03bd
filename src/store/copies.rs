//! Private copies of file contents, named by digest so that calls share them.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use miniz_oxide::{deflate, inflate};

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

    /// Keeps a plain copy.
    pub fn save_copy(&self, digest: Digest, bytes: &[u8]) -> Result<()> {
        let path = self.copy_file(digest);
        if touch(&path).is_ok_and(|length| length == bytes.len() as u64) {
            return Ok(());
        }
        files::replace_private(&path, bytes).with_context(|| format!("cannot write {}", path.display()))
    }

    /// Keeps a copy of a file of the workspace: sealed if it `is_credential`, or holds the text of one.
    pub fn save_copy_of(&self, path: &Path, is_credential: bool, digest: Digest, bytes: &[u8]) -> Result<()> {
        if is_credential || self.is_sealed(digest) || self.holds_secret(path) {
            return self.seal(digest, bytes);
        }
        self.save_copy(digest, bytes)?;
        // Another thread may have sealed the same text meanwhile.
        if self.is_sealed(digest) { self.remove_plain_copy(digest) } else { Ok(()) }
    }

    /// Where old copies lie, compressed. An earlier release, which may still be installed, never sweeps it.
    pub fn cold_folder(&self) -> PathBuf {
        self.state_folder.join("cold")
    }

    fn cold_file(&self, digest: Digest) -> PathBuf {
        self.cold_folder().join(digest.to_string())
    }

    pub fn has_copy(&self, digest: Digest) -> bool {
        self.copy_file(digest).exists() || self.cold_file(digest).exists() || self.is_sealed(digest)
    }

    /// The copy, if it is there and whole. A damaged one is removed, so that it can be made again.
    pub fn copy(&self, digest: Digest) -> Option<Vec<u8>> {
        let if_whole = |bytes: Option<Vec<u8>>, path: &Path| {
            let whole = bytes.filter(|bytes| Digest::of(bytes) == digest);
            if whole.is_none() {
                let _ = fs::remove_file(path);
            }
            whole
        };
        let plain = self.copy_file(digest);
        if let Ok(bytes) = files::read_regular(&plain, LARGEST_FILE)
            && let Some(bytes) = if_whole(Some(bytes), &plain)
        {
            return Some(bytes);
        }
        let cold = self.cold_file(digest);
        let Ok(compressed) = files::read_regular(&cold, 2 * LARGEST_FILE) else {
            return self.unsealed(digest);
        };
        if_whole(inflate::decompress_to_vec_with_limit(&compressed, LARGEST_FILE as usize).ok(), &cold)
    }

    /// Replaces a copy with a compressed one, which is on the disk before the other goes.
    pub fn compress(&self, digest: Digest) -> Result<()> {
        let Some(bytes) = self.copy(digest).filter(|_| !self.is_sealed(digest)) else { return Ok(()) };
        files::replace_through_draft(&self.cold_file(digest), |draft| {
            let mut file = files::open_making_folder(draft, files::private().truncate(true))?;
            file.write_all(&deflate::compress_to_vec(&bytes, 3))?;
            file.sync_all()
        })?;
        Ok(fs::remove_file(self.copy_file(digest))?)
    }

    pub fn remove_copy(&self, digest: Digest) -> Result<()> {
        self.remove_plain_copy(digest)?;
        remove_if_present(&self.sealed_file(digest))
    }

    pub(super) fn remove_plain_copy(&self, digest: Digest) -> Result<()> {
        remove_if_present(&self.copy_file(digest))?;
        remove_if_present(&self.cold_file(digest))
    }
}

/// A fresh time keeps a copy that is wanted again from being swept meanwhile. Returns its length.
pub(super) fn touch(path: &Path) -> io::Result<u64> {
    let file = File::options().write(true).open(path)?;
    file.set_modified(SystemTime::now())?;
    Ok(file.metadata()?.len())
}

fn remove_if_present(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot remove {}", path.display())),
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

    pub fn unread_file(stat: &Stat) -> Version {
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

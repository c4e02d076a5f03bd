//! Private copies of file contents, named by digest so that calls share them.

use std::fs::{self, File, Metadata};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};

use super::Store;
use crate::model::{Digest, LARGEST_FILE, Version};
use crate::platform::files;

impl Store {
    pub fn copies_folder(&self) -> PathBuf {
        self.state_folder.join("copies")
    }

    pub fn keep(&self, digest: Digest, bytes: &[u8]) -> Result<()> {
        let path = self.copies_folder().join(digest.to_string());
        // A fresh time keeps a copy that is wanted again from being pruned meanwhile.
        if File::options()
            .write(true)
            .open(&path)
            .and_then(|file| file.set_modified(SystemTime::now()))
            .is_ok()
        {
            return Ok(());
        }
        files::replace_private(&path, bytes).with_context(|| format!("cannot write {}", path.display()))
    }

    /// The copy, if it is there and whole.
    pub fn copy(&self, digest: Digest) -> Option<Vec<u8>> {
        let bytes = files::read_regular(&self.copies_folder().join(digest.to_string()), LARGEST_FILE).ok()?;
        (Digest::of(&bytes) == digest).then_some(bytes)
    }

    /// What a path holds now, with a copy kept if it is a file.
    pub fn keep_current(&self, path: &Path) -> Result<Version> {
        let (version, bytes) = Version::read(path);
        if let Some(digest) = version.digest() {
            self.keep(digest, &bytes)?;
        }
        Ok(version)
    }
}

impl Version {
    /// What a path holds now, and its bytes if it is a file. A link is not followed.
    pub fn read(path: &Path) -> (Version, Vec<u8>) {
        fs::symlink_metadata(path)
            .map_or((Version::Absent, Vec::new()), |metadata| Version::read_known(path, &metadata))
    }

    pub fn read_known(path: &Path, metadata: &Metadata) -> (Version, Vec<u8>) {
        let unread = Version::Unread { stamp: files::modified_at(metadata) ^ metadata.len().rotate_left(32) };
        if metadata.is_dir() {
            return (Version::Folder, Vec::new());
        }
        if metadata.is_symlink() {
            return (fs::read_link(path).map_or(unread, Version::Link), Vec::new());
        }
        match (metadata.len() <= LARGEST_FILE).then(|| files::read_start(path, metadata, LARGEST_FILE)) {
            Some(Ok(bytes)) => {
                (Version::File { digest: Digest::of(&bytes), mode: files::mode(metadata) }, bytes)
            }
            _ => (unread, Vec::new()),
        }
    }
}

//! Copies of credential files, encrypted under a key that lies apart from the state.
//!
//! So a backup of the state, or a folder sent with a bug report, gives no secret away.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use chacha20poly1305::aead::Aead;
use chacha20poly1305::{KeyInit, XChaCha20Poly1305};

use super::{Store, read_if_present};
use crate::model::{Digest, LARGEST_FILE};
use crate::platform::files;

const KEY_LENGTH: usize = 32;
/// A nonce this long can be drawn at random without ever coming twice.
const NONCE_LENGTH: usize = 24;

impl Store {
    pub fn sealed_folder(&self) -> PathBuf {
        self.state_folder.join("sealed")
    }

    pub(super) fn sealed_file(&self, digest: Digest) -> PathBuf {
        self.sealed_folder().join(digest.to_string())
    }

    pub fn is_sealed(&self, digest: Digest) -> bool {
        self.sealed_file(digest).exists()
    }

    /// Keeps a sealed copy, and removes any plain one of the same text.
    pub fn seal(&self, digest: Digest, bytes: &[u8]) -> Result<()> {
        // Every empty file has the same digest, and none holds a secret.
        if bytes.is_empty() {
            return self.save_copy(digest, bytes);
        }
        let path = self.sealed_file(digest);
        if self.unsealed(digest).is_none() || super::copies::touch(&path).is_err() {
            let nonce = random::<NONCE_LENGTH>()?;
            let sealed = self.cipher_or_new()?.encrypt(&nonce.into(), bytes);
            let sealed = sealed.map_err(|_| anyhow!("cannot seal a credential file"))?;
            files::replace_private(&path, &[&nonce[..], &sealed].concat())
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        self.remove_plain_copy(digest)
    }

    /// A copy that does not open stays where it is, since its key may yet be put back.
    pub(super) fn unsealed(&self, digest: Digest) -> Option<Vec<u8>> {
        let sealed = files::read_regular(&self.sealed_file(digest), 2 * LARGEST_FILE).ok()?;
        let (nonce, sealed) = sealed.split_first_chunk::<NONCE_LENGTH>()?;
        let bytes = self.cipher().ok()??.decrypt(nonce.into(), sealed).ok()?;
        (Digest::of(&bytes) == digest).then_some(bytes)
    }

    fn cipher(&self) -> Result<Option<XChaCha20Poly1305>> {
        let Some(key) = read_if_present(&self.key_file, 1 << 10)? else { return Ok(None) };
        let damaged = |_| anyhow!("{} is damaged; remove it, and a new key is made", self.key_file.display());
        XChaCha20Poly1305::new_from_slice(&key).map(Some).map_err(damaged)
    }

    fn cipher_or_new(&self) -> Result<XChaCha20Poly1305> {
        if let Some(cipher) = self.cipher()? {
            return Ok(cipher);
        }
        let key = random::<KEY_LENGTH>()?;
        let draft = self.key_file.with_extension(format!("{:x}", u64::from_le_bytes(random()?)));
        let write = || {
            let mut file = files::open_making_folder(&draft, &files::private())?;
            file.write_all(&key)?;
            file.sync_all()?;
            // Unlike a rename, a link fails if another hook has just made a key, and then both use that one.
            match fs::hard_link(&draft, &self.key_file) {
                Err(error) if error.kind() != ErrorKind::AlreadyExists => fs::rename(&draft, &self.key_file),
                _ => Ok(()),
            }
        };
        let written = write();
        let _ = fs::remove_file(&draft);
        written.with_context(|| format!("cannot write {}", self.key_file.display()))?;
        self.cipher()?.context("the key for credential files has vanished")
    }

    fn secret_mark(&self, path: &Path) -> PathBuf {
        self.state_folder
            .join("secret-paths")
            .join(Digest::of(path.as_os_str().as_encoded_bytes()).to_string())
    }

    /// Whether a file with an ordinary name was last seen to hold text from a credential file.
    pub fn holds_secret(&self, path: &Path) -> bool {
        self.secret_mark(path).exists()
    }

    pub fn set_holds_secret(&self, path: &Path, holds_secret: bool) -> Result<()> {
        let mark = self.secret_mark(path);
        let changed = match (mark.exists(), holds_secret) {
            (false, true) => files::replace_private(&mark, b""),
            (true, false) => fs::remove_file(&mark),
            _ => Ok(()),
        };
        changed.with_context(|| format!("cannot write {}", mark.display()))
    }
}

fn random<const LENGTH: usize>() -> Result<[u8; LENGTH]> {
    let mut bytes = [0; LENGTH];
    getrandom::fill(&mut bytes).map_err(|error| anyhow!("the system gives no random numbers: {error}"))?;
    Ok(bytes)
}

//! A path's content at one moment, named so that it can be stored and compared.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use sha1::{Digest as _, Sha1};

const DIGITS: &[u8; 16] = b"0123456789abcdef";

/// The id git gives a blob, so that a clean file's text can be had from the repository.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Digest(pub [u8; 20]);

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Version {
    Absent,
    /// What a call that is still to run will leave.
    Unknown,
    Folder {
        mode: u32,
    },
    Link(#[serde(with = "any_path")] PathBuf),
    File {
        digest: Digest,
        mode: u32,
    },
    /// Too large or not readable: known only by its stat data.
    Unread {
        stamp: u64,
    },
}

impl Digest {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        let bytes = bytes.as_ref();
        Digest(Sha1::new_with_prefix(format!("blob {}\0", bytes.len())).chain_update(bytes).finalize().into())
    }

    pub fn from_hex(hex: &[u8]) -> Option<Self> {
        // A table, since no branch predictor can guess a hash's digits.
        const VALUES: [u8; 256] = {
            let mut values = [u8::MAX; 256];
            let mut value = 0;
            while value < 16 {
                values[DIGITS[value] as usize] = value as u8;
                value += 1;
            }
            values
        };
        let nibble = |digit: u8| Some(VALUES[usize::from(digit)]).filter(|value| *value < 16);
        let hex: &[u8; 40] = hex.try_into().ok()?;
        let mut bytes = [0; 20];
        for (byte, pair) in bytes.iter_mut().zip(hex.chunks_exact(2)) {
            *byte = nibble(pair[0])? << 4 | nibble(pair[1])?;
        }
        Some(Digest(bytes))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let digit = |nibble: u8| DIGITS[usize::from(nibble)];
        let hex = self.0.map(|byte| [digit(byte >> 4), digit(byte & 15)]);
        formatter.write_str(str::from_utf8(hex.as_flattened()).map_err(|_| fmt::Error)?)
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> String {
        digest.to_string()
    }
}

impl TryFrom<String> for Digest {
    type Error = &'static str;

    fn try_from(hex: String) -> Result<Self, Self::Error> {
        Digest::from_hex(hex.as_bytes()).ok_or("not 40 hex digits")
    }
}

impl Version {
    pub fn is_folder(&self) -> bool {
        matches!(self, Version::Folder { .. })
    }

    /// A file or a link.
    pub fn is_file(&self) -> bool {
        !matches!(self, Version::Absent | Version::Unknown | Version::Folder { .. })
    }

    pub fn digest(&self) -> Option<Digest> {
        match self {
            Version::File { digest, .. } => Some(*digest),
            _ => None,
        }
    }
}

/// A path that can be stored whatever its bytes.
#[derive(Debug, Default, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Name(#[serde(with = "any_path")] pub PathBuf);

/// Stores a path as a string, or as a list of bytes if it is not UTF-8.
pub mod any_path {
    use std::path::{Path, PathBuf};

    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
        match path.to_str() {
            Some(text) => serializer.serialize_str(text),
            None => serializer.serialize_bytes(path.as_os_str().as_encoded_bytes()),
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PathBuf, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Stored {
            Text(String),
            Bytes(Vec<u8>),
        }
        Ok(match Stored::deserialize(deserializer)? {
            Stored::Text(text) => text.into(),
            Stored::Bytes(bytes) => crate::platform::paths::from_bytes(&bytes),
        })
    }
}

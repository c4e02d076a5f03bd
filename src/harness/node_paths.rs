//! Paths as Node.js reads them, which is how a harness that is written for it does.

use std::path::{Path, PathBuf};

use crate::platform::paths;

/// Folds `..` before any link is followed.
pub fn resolve(cwd: &Path, path: &Path) -> PathBuf {
    paths::normalize(&cwd.join(path))
}

pub fn from_file_url(url: &str) -> Option<PathBuf> {
    let rest = url.strip_prefix("file://")?.split(['?', '#']).next()?;
    let path = percent_decoded(&rest[rest.find('/')?..])?;
    Some(PathBuf::from(without_slash_before_drive(&path)))
}

/// A URL spells a Windows path as `/C:/…`.
pub fn without_slash_before_drive(path: &str) -> &str {
    path.strip_prefix('/').filter(|rest| paths::HERE.is_absolute(rest)).unwrap_or(path)
}

/// `None` if an escape is malformed, which Node.js takes for an error.
pub fn percent_decoded(text: &str) -> Option<String> {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (hex, rest) = piece.split_at_checked(2).filter(|(hex, _)| !hex.starts_with('+'))?;
        bytes.push(u8::from_str_radix(hex, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok()
}

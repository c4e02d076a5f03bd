//! Finding programs as a shell would.

use std::path::{Path, PathBuf};

use super::files;

/// npm's launchers on Windows are `.cmd` files.
const SUFFIXES: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };

/// Every program of this name in the PATH's absolute folders, in order.
pub fn on_path(name: &str) -> impl Iterator<Item = PathBuf> {
    let folders: Vec<PathBuf> =
        std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
    let spellings =
        move |folder: PathBuf| SUFFIXES.iter().map(move |suffix| folder.join(format!("{name}{suffix}")));
    folders
        .into_iter()
        .filter(|folder| folder.is_absolute())
        .flat_map(spellings)
        .filter(|path| is_program(path))
}

pub fn is_program(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|metadata| metadata.is_file() && (cfg!(windows) || files::mode(&metadata) & 0o111 != 0))
}

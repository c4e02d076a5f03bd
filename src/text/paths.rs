//! Spelling a path as the person knows it.

use std::path::{Path, PathBuf};

use crate::platform::paths::HERE;

/// A path as the person knows it: from the workspace root, if it lies there.
pub fn relative(path: &Path, root: &Path) -> String {
    match path.strip_prefix(root) {
        Ok(inside) if inside.as_os_str().is_empty() => ".".to_owned(),
        Ok(inside) => HERE.slashed(&inside.to_string_lossy()).into_owned(),
        Err(_) => path.to_string_lossy().into_owned(),
    }
}

/// Spells the paths of one repository from the workspace root, with `..` where they lie beside it.
#[derive(Debug, Clone)]
pub struct Names {
    pub root: PathBuf,
    pub top: PathBuf,
}

impl Names {
    pub fn of(&self, path: &Path) -> String {
        let within = self.root.ancestors().take_while(|folder| folder.starts_with(&self.top));
        match within.enumerate().find(|(_, folder)| path.starts_with(folder)) {
            Some((up @ 1.., folder)) => "../".repeat(up) + &relative(path, folder),
            _ => relative(path, &self.root),
        }
    }
}

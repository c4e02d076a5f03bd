//! The credential files of one workspace: the usual ones, each harness's, and `secret_paths`.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::dials::scope::{Anchor, Pattern};
use crate::dials::{Dials, List};
use crate::engine::secrets::Patterns;
use crate::harness;
use crate::platform::paths;
use crate::store::Store;

pub struct Credentials {
    extra: Vec<Pattern>,
    /// Of the sealed copies.
    key_file: PathBuf,
}

impl Credentials {
    pub fn new(dials: &Dials, anchor: Anchor, store: &Store) -> Credentials {
        // Case-blind, and a bare name matches in any folder.
        let pattern = |glob: &String| {
            let glob = if glob.contains(['/', '\\']) { glob.clone() } else { format!("/**/{glob}") };
            Pattern::new(&glob, Anchor { rules: paths::Rules { case_blind: true, ..anchor.rules }, ..anchor })
        };
        Credentials {
            extra: dials.list(List::SECRET_PATHS).iter().map(pattern).collect(),
            key_file: store.key_file.clone(),
        }
    }

    pub fn include(&self, path: &Path) -> bool {
        is_usual_credential(path)
            || path == self.key_file
            || self.extra.iter().any(|pattern| pattern.matches(path))
    }
}

/// By the names that need no settings.
pub fn is_usual_credential(path: &Path) -> bool {
    static PATTERNS: LazyLock<Patterns> =
        LazyLock::new(|| Patterns::with(&harness::ALL.map(|harness| harness.credentials)));
    PATTERNS.is_credential(path)
}

//! The credential files of one workspace: the usual ones, each harness's, and `secret_paths`.

use std::path::Path;

use crate::dials::scope::{Anchor, Pattern};
use crate::dials::{Dials, List, Secrets};
use crate::engine::secrets;
use crate::harness;
use crate::platform::paths;

pub struct Credentials {
    extra: Vec<Pattern>,
    guarded: bool,
}

impl Credentials {
    pub fn new(dials: &Dials, anchor: Anchor) -> Credentials {
        // Case-blind, and a bare name matches in any folder.
        let pattern = |glob: &String| {
            let glob = if glob.contains(['/', '\\']) { glob.clone() } else { format!("/**/{glob}") };
            Pattern::new(&glob, Anchor { rules: paths::Rules { case_blind: true, ..anchor.rules }, ..anchor })
        };
        Credentials {
            extra: dials.list(List::SECRET_PATHS).iter().map(pattern).collect(),
            guarded: !dials.is(Secrets::Off),
        }
    }

    pub fn include(&self, path: &Path) -> bool {
        secrets::is_credential(path, &harness::ALL.map(|harness| harness.credentials))
            || self.extra.iter().any(|pattern| pattern.matches(path))
    }

    /// With the secrets guard on, Mixer keeps no copy of one.
    pub fn withhold(&self, path: &Path) -> bool {
        self.guarded && self.include(path)
    }
}

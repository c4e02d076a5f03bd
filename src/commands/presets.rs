//! This module works out what a preset comes to in one workspace.

use std::path::Path;

use super::init;
use crate::dials::{Dials, Preset, Values};
use crate::text::list;

pub struct Applied {
    pub values: Values,
    /// If the scope was taken from the repository's layout, this says so.
    pub note: Option<String>,
}

/// The files in `root` tell the layout: those of a commit, or else those that are there.
/// An error names the cause and the fix.
pub fn apply(dials: &Dials, name: &str, root: &Path, commit: Option<&str>) -> Result<Applied, String> {
    let preset = dials.preset(name)?;
    let fitted = fitted(preset, root, commit);
    let note = fitted.as_ref().map(|fitted| {
        format!(
            "There is no src/ or no tests/ here, so {} takes {}. `agent-mixer init` lets you choose.",
            fitted.name,
            list(&fitted.scope, 200)
        )
    });
    Ok(Applied { values: fitted.as_ref().unwrap_or(preset).values(&dials.project_exclusions), note })
}

/// Returns `None` if the preset is right as it stands.
pub fn fitted(preset: &Preset, root: &Path, commit: Option<&str>) -> Option<Preset> {
    if !preset.follows_layout {
        return None;
    }
    let scope = init::scope_in_place_of(&preset.scope, root, commit)?;
    Some(Preset { scope, ..preset.clone() })
}

//! The project's rules, which outlast their file.

use anyhow::{Context as _, Result};

use super::workspace::Workspace;
use crate::dials::{Layer, PROJECT_FILE};
use crate::ledger::{ProjectFile, Session};
use crate::model::Digest;
use crate::settings;
use crate::store::Store;

#[derive(Default)]
pub struct Project {
    pub layer: Layer,
    /// The file as it was read now, with its text, if the session remembers another.
    pub news: Option<(ProjectFile, Vec<u8>)>,
}

/// If the file has vanished, as on an older branch, the rules that the session last saw stay.
pub fn read(store: &Store, workspace: &Workspace, session: &Session) -> Result<Project> {
    let found = workspace.project_file_in_force();
    let remembered = session.project_file();
    let anchored = |layer: Layer, depth: usize| {
        layer.anchored(workspace.root.ancestors().nth(depth).unwrap_or(&workspace.root), &workspace.root)
    };
    if let Some(gone) =
        remembered.filter(|known| found.as_ref().is_none_or(|(_, depth)| *depth > known.depth))
    {
        let text = store
            .copy(gone.digest)
            .context("the project file has vanished, and so has Mixer's copy; `reset` goes on without it")?;
        let mut layer = settings::project_from(PROJECT_FILE.as_ref(), &text)?;
        layer.remarks.push(format!("{PROJECT_FILE} has vanished. Its rules stay until `reset`."));
        return Ok(Project { layer: anchored(layer, gone.depth), news: None });
    }
    let Some((path, depth)) = found else { return Ok(Project::default()) };
    let text = settings::project_text(&path)?;
    let layer = anchored(settings::project_from(&path, &text)?, depth);
    let file = ProjectFile { digest: Digest::of(&text), depth };
    Ok(Project { layer, news: (remembered != Some(&file)).then_some((file, text)) })
}

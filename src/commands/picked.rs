//! The paths that the person names. They only ever pick among the journal's entries.

use std::path::{Path, PathBuf};

use crate::context::Context;
use crate::journal::TurnLog;
use crate::model::Entry;
use crate::platform::paths;

pub struct Picked(Vec<PathBuf>);

impl Picked {
    /// A name starts at the current folder. If the turn has nothing there, it is tried as messages
    /// and patches spell it: from the root, and from the top of the repository.
    pub fn new(context: &Context, names: &[String], log: &TurnLog) -> Picked {
        let starts = [context.cwd.as_path(), &context.workspace.root, context.workspace.top()];
        let mut picked = Vec::new();
        for name in names {
            let mut meanings = starts
                .iter()
                .map(|start| paths::resolve_with(&start.join(name), false, |path| path.read_link().ok()));
            picked.extend(
                meanings.find(|meaning| {
                    log.entries.iter().any(|entry| paths::is_within(&entry.step.path, meaning))
                }),
            );
        }
        Picked(picked)
    }

    pub fn covers(&self, path: &Path) -> bool {
        self.0.iter().any(|picked| paths::is_within(path, picked))
    }

    /// The turn's live entries at these paths, with both ends of each move.
    pub fn entries<'a>(&self, log: &'a TurnLog) -> Vec<&'a Entry> {
        let related = log.related(
            log.entries.iter().map(|entry| entry.step.path.as_path()).filter(|path| self.covers(path)),
        );
        log.live()
            .filter(|entry| entry.blame.reverts().is_none() && related.contains(&entry.step.path))
            .collect()
    }
}

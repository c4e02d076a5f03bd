//! Files that are no part of a change: a harness's own plan, memory and scratch files.

use std::path::Path;

use crate::context::Context;
use crate::dials::scope::Pattern;
use crate::harness::{self, Conversation};
use crate::model::{Change, Content};

pub struct Exempt {
    own: Vec<Pattern>,
}

impl Exempt {
    pub fn new(context: &Context) -> Exempt {
        let conversation = Conversation {
            id: context.session.id(),
            transcript: context.transcript.as_deref(),
            root: &context.workspace.project,
        };
        let harnesses = context.harness.map_or(harness::ALL.to_vec(), |own| vec![own]);
        let globs = harnesses.into_iter().flat_map(|harness| (harness.own_files)(conversation));
        Exempt { own: globs.map(|glob| Pattern::new(&glob, context.workspace.anchor())).collect() }
    }

    pub fn covers(&self, path: &Path) -> bool {
        self.own.iter().any(|pattern| pattern.matches(path))
    }

    /// The same, or a new folder on the way to such a file.
    pub fn covers_change(&self, change: &Change) -> bool {
        let makes_folder = change.before == Content::Absent && change.after == Content::Folder;
        self.covers(&change.path)
            || makes_folder && self.own.iter().any(|pattern| pattern.base().starts_with(&change.path))
    }
}

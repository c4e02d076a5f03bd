//! Scratch is no part of a change. It is the temp folders, and a harness's own plan and memory files.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::context::Context;
use crate::dials::scope::{Pattern, Scope};
use crate::harness::{self, Conversation};
use crate::model::{Change, Content};
use crate::platform::{self, files, paths};

pub struct Scratch<'a> {
    context: &'a Context,
    own: Vec<Pattern>,
    /// Most calls stay in the workspace, and never need these.
    temp: LazyCell<Temp, Box<dyn FnOnce() -> Temp + 'a>>,
}

struct Temp {
    folders: Vec<PathBuf>,
    /// These are somebody's own, although they lie in a temp folder.
    islands: Vec<PathBuf>,
    scope: Scope,
}

impl<'a> Scratch<'a> {
    pub fn new(context: &'a Context) -> Self {
        let workspace = &context.workspace;
        let store = &context.store;
        let conversation = Conversation {
            id: context.session.id(),
            transcript: context.transcript.as_deref(),
            root: &workspace.project,
        };
        let harnesses = context.harness.map_or(harness::ALL.to_vec(), |own| vec![own]);
        let globs = harnesses.into_iter().flat_map(|harness| (harness.own_files)(conversation));
        let temp = move || {
            let mut islands =
                vec![workspace.project.clone(), store.config_folder.clone(), store.state_folder.clone()];
            islands.extend(workspace.home.clone());
            // Seen from a worktree, this is the main checkout.
            islands.extend(
                workspace.repo.iter().filter_map(|repo| repo.common_folder().parent().map(Path::to_owned)),
            );
            let [folders, islands] = [platform::temp_folders(), islands]
                .map(|all| all.iter().map(|path| paths::resolve(path)).collect());
            Temp { folders, islands, scope: context.dials.scope_at(workspace.anchor()) }
        };
        Scratch {
            context,
            own: globs.map(|glob| Pattern::new(&glob, workspace.anchor())).collect(),
            temp: LazyCell::new(Box::new(temp)),
        }
    }

    pub fn covers(&self, path: &Path) -> bool {
        self.own.iter().any(|pattern| pattern.matches(path)) || self.is_temporary(path)
    }

    /// Returns whether a change is to scratch, or makes a folder on the way to a harness's file. What a glob
    /// swept up directly in a temp folder is as likely to be someone else's.
    pub fn covers_change(&self, change: &Change, globbed: &HashSet<PathBuf>) -> bool {
        let makes_folder = change.before == Content::Absent && change.after == Content::Folder;
        let is_swept = || {
            let entry = change
                .path
                .ancestors()
                .find(|path| self.temp.folders.iter().any(|temp| path.parent() == Some(temp)));
            entry.is_some_and(|entry| globbed.contains(entry))
        };
        self.own.iter().any(|pattern| {
            pattern.matches(&change.path) || makes_folder && pattern.base().starts_with(&change.path)
        }) || self.is_temporary(&change.path) && !is_swept()
    }

    fn is_temporary(&self, path: &Path) -> bool {
        let workspace = &self.context.workspace;
        if path.starts_with(workspace.top()) || workspace.top().starts_with(path) {
            return false;
        }
        let Temp { folders, islands, scope } = &*self.temp;
        let Some(temp) = folders.iter().filter(|temp| path.starts_with(temp)).max() else { return false };
        // A temp folder may itself lie in the home folder, as on Windows.
        let is_island = |island: &PathBuf| {
            island.starts_with(path) || path.starts_with(island) && !temp.starts_with(island)
        };
        !folders.iter().any(|temp| temp.starts_with(path))
            && !islands.iter().any(is_island)
            && scope.exclusion_of(path).is_none()
            && workspace.worktree_holding(path).is_none()
            && path.metadata().ok().and_then(|metadata| files::shared_inode(&metadata)).is_none()
    }
}

//! The folder that a session works in.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::dials::Layer;
use crate::dials::scope::Anchor;
use crate::effects::Place;
use crate::git::Repo;
use crate::git::ignored::Ignored;
use crate::harness;
use crate::platform::{self, paths};
use crate::store::settings;

pub struct Workspace {
    /// The folder that the harness names, or where the session started.
    pub project: PathBuf,
    /// The same, unless the agent is in a worktree of the project. Relative globs start here.
    pub root: PathBuf,
    pub repo: Option<Repo>,
    pub home: Option<PathBuf>,
}

impl Workspace {
    pub fn new(project: &Path, cwd: &Path) -> Self {
        let resolved = paths::resolve(project);
        // A repository that ignores the whole project, such as one for dotfiles, is not its repository.
        let is_its_own = |repo: &Repo| {
            repo.top == resolved || !Ignored::new(&resolved, Some(repo)).contains(&resolved, true, false)
        };
        let repo = Repo::holding(&resolved).filter(is_its_own);
        let mut workspace =
            Workspace { project: resolved.clone(), root: resolved, repo, home: platform::home() };
        if cwd != project
            && let Some(worktree) = workspace.worktree_holding(&paths::resolve(cwd))
        {
            (workspace.root, workspace.repo) = (worktree.top.clone(), Some(worktree));
        }
        workspace
    }

    /// Another, linked working tree of its repository.
    pub fn worktree_holding(&self, folder: &Path) -> Option<Repo> {
        let own = self.repo.as_ref()?;
        Repo::holding(folder).filter(|other| other.is_linked() && other.is_sibling_of(own))
    }

    /// The top of its repository, unless that is a whole home folder. Else the root.
    pub fn top(&self) -> &Path {
        let top = self.repo.as_ref().map(|repo| repo.top.as_path());
        top.filter(|top| !self.holds_home(top)).unwrap_or(&self.root)
    }

    pub fn holds_home(&self, folder: &Path) -> bool {
        self.home.as_ref().is_some_and(|home| paths::resolve(home).starts_with(folder))
    }

    pub fn project_file(&self) -> Option<PathBuf> {
        settings::project_file(&self.root, self.repo.as_ref().map(|repo| repo.top.as_path()))
    }

    pub(super) fn project_layer(&self) -> Result<Layer> {
        if let Some(path) = self.project_file() {
            return settings::project(&path);
        }
        // A file that was never committed is missing from a worktree, and must not lapse there.
        match (self.root != self.project).then(|| settings::project_file(&self.project, None)).flatten() {
            Some(path) => settings::project(&path).map(|layer| Layer { folder: self.root.clone(), ..layer }),
            None => Ok(Layer::default()),
        }
    }

    pub fn anchor(&self) -> Anchor<'_> {
        Anchor {
            folder: &self.root,
            home: self.home.as_deref(),
            resolve: &paths::resolve,
            rules: paths::HERE,
        }
    }

    pub fn place<'a>(&'a self, cwd: &'a Path) -> Place<'a> {
        Place {
            cwd,
            root: &self.root,
            home: self.home.as_deref(),
            repo: self.repo.as_ref(),
            is_harness: harness::is_program,
        }
    }
}

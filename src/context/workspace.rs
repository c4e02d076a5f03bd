//! The folder that a session works in.

use std::path::{Path, PathBuf};

use crate::dials::scope::Anchor;
use crate::effects::Place;
use crate::git::Repo;
use crate::git::ignored::Ignored;
use crate::harness;
use crate::platform::{self, paths};
use crate::settings;
use crate::text::Names;

pub struct Workspace {
    /// The folder that the harness names, or where the session started.
    pub project: PathBuf,
    /// The same, or its counterpart in the worktree that the agent is in. Relative globs start here.
    pub root: PathBuf,
    pub repo: Option<Repo>,
    pub home: Option<PathBuf>,
    temp: Option<PathBuf>,
}

impl Workspace {
    pub fn new(project: &Path, cwd: &Path) -> Self {
        let resolved = paths::resolve(project);
        // A repository that ignores the whole project, such as one for dotfiles, is not its repository.
        let is_its_own = |repo: &Repo| {
            repo.top == resolved || !Ignored::new(&resolved, Some(repo)).contains(&resolved, true, false)
        };
        let repo = Repo::holding(&resolved).filter(is_its_own);
        let mut workspace = Workspace {
            project: resolved.clone(),
            root: resolved,
            repo,
            home: platform::home(),
            temp: platform::path_variable("TMPDIR"),
        };
        if cwd != project
            && let Some(worktree) = workspace.worktree_holding(&paths::resolve(cwd))
        {
            let own_top = workspace.repo.as_ref().map_or(&workspace.project, |repo| &repo.top);
            workspace.root = moved(&workspace.project, own_top, &worktree.top);
            workspace.repo = Some(worktree);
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

    /// The project file in force, and how many folders above the root it counts as lying.
    pub(super) fn project_file_in_force(&self) -> Option<(PathBuf, usize)> {
        let with_depth = |path: PathBuf, from: &Path| {
            let depth = from.components().count() + 1 - path.components().count();
            (path, depth)
        };
        if let Some(path) = self.project_file() {
            return Some(with_depth(path, &self.root));
        }
        // A file that was never committed is missing from a worktree, and must not lapse there.
        let main = (self.root != self.project).then(|| Repo::holding(&self.project))??;
        Some(with_depth(settings::project_file(&self.project, Some(&main.top))?, &self.project))
    }

    pub fn names(&self) -> Names {
        Names { root: self.root.clone(), top: self.top().to_owned() }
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
            temp: self.temp.as_deref(),
            is_harness: harness::is_program,
        }
    }
}

/// The same folder in another working tree.
fn moved(folder: &Path, from_top: &Path, to_top: &Path) -> PathBuf {
    to_top.components().chain(folder.strip_prefix(from_top).unwrap_or(Path::new("")).components()).collect()
}

//! Everything that a decision starts from: the workspace, the session, and the dials in force.

mod seat;

pub use seat::{Seat, Target};

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::dials::scope::{Anchor, Scope};
use crate::dials::{Dials, Layer};
use crate::effects::Place;
use crate::git::Repo;
use crate::git::ignored::Ignored;
use crate::harness::Harness;
use crate::model::{Event, Host, Session};
use crate::platform::{self, paths};
use crate::store::{Lock, Store, settings};

pub struct Workspace {
    /// The folder that the harness names, or where the session started.
    pub project: PathBuf,
    /// The same, unless the agent is in a worktree of the project. Relative globs start here.
    pub root: PathBuf,
    pub repo: Option<Repo>,
    pub home: Option<PathBuf>,
}

pub struct Context {
    pub store: Store,
    /// `None` for a command from a shell or the console.
    pub harness: Option<&'static Harness>,
    pub workspace: Workspace,
    pub session: Session,
    pub dials: Dials,
    /// The session or a settings file could not be read, so `dials` holds only what could.
    pub fault: Option<anyhow::Error>,
}

impl Workspace {
    pub fn new(project: &Path, cwd: &Path) -> Self {
        let root = paths::resolve(project);
        // A repository that ignores the whole project, such as one for dotfiles, is not its repository.
        let repo = Repo::holding(&root)
            .filter(|repo| repo.top == root || !Ignored::new(&root, Some(repo)).contains(&root, true, false));
        let is_sibling = |own: &Repo, other: &Repo| {
            other.is_linked() && other.top != own.top && other.common_folder() == own.common_folder()
        };
        let worktree = repo
            .as_ref()
            .filter(|_| cwd != project)
            .and_then(|own| Repo::holding(&paths::resolve(cwd)).filter(|other| is_sibling(own, other)));
        match worktree {
            Some(worktree) => Workspace {
                project: root,
                root: worktree.top.clone(),
                repo: Some(worktree),
                home: platform::home(),
            },
            None => Workspace { project: root.clone(), root, repo, home: platform::home() },
        }
    }

    pub fn project_file(&self) -> Option<PathBuf> {
        settings::project_file(&self.root, self.repo.as_ref().map(|repo| repo.top.as_path()))
    }

    fn project_layer(&self) -> Result<Layer> {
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
            is_harness: crate::harness::is_program,
        }
    }
}

impl Context {
    pub fn of_event(store: Store, harness: &'static Harness, event: &Event) -> Self {
        let session = store.session(&event.session);
        let known = session.as_ref().ok().filter(|session| session.is_seen()).map(|session| &session.root);
        let workspace =
            Workspace::new(event.project.as_ref().or(known).unwrap_or(&event.start_folder), &event.cwd);
        Context { harness: Some(harness), ..Context::new(store, workspace, &event.session, session, true) }
    }

    pub fn new(
        store: Store,
        workspace: Workspace,
        id: &str,
        session: Result<Session>,
        with_project: bool,
    ) -> Self {
        let mut fault = None;
        let mut note = |error| fault = fault.take().or(Some(error));
        let session = session.map_err(&mut note).unwrap_or_else(|()| Session::new(id));
        let saved = store.saved().map_err(&mut note).unwrap_or_default();
        let project = if with_project {
            workspace.project_layer().map_err(&mut note).unwrap_or_default()
        } else {
            Layer::default()
        };
        let dials = Dials::layered(saved, project, &session.dials);
        Context { store, harness: None, workspace, session, dials, fault }
    }

    pub fn host(&self) -> Host {
        self.harness.map_or(Host::SHELL, |harness| harness.host)
    }

    /// Every dial is known to be at its default, so a failure of Mixer's need stop nothing.
    pub fn is_at_defaults(&self) -> bool {
        self.fault.is_none() && self.dials.all_default()
    }

    pub fn scope(&self) -> Scope {
        Scope::of(&self.dials, self.workspace.anchor())
    }

    /// `update`, for a change that cannot fail and touches no other file.
    pub fn change<T>(&mut self, change: impl FnOnce(&mut Session) -> T) -> Result<T> {
        self.update(|session, _| Ok(change(session)))
    }

    /// Changes the stored session under the lock. From a hook, that also marks it as seen here.
    pub fn update<T>(&mut self, change: impl FnOnce(&mut Session, &Lock) -> Result<T>) -> Result<T> {
        let (result, session) = self.store.update(&self.session.id, |session, lock| {
            if let Some(harness) = self.harness {
                harness.host.name.clone_into(&mut session.harness);
                self.workspace.project.clone_into(&mut session.root);
            }
            Ok((change(session, lock)?, session.clone()))
        })?;
        self.session = session;
        Ok(result)
    }
}

//! Everything that a decision or a command starts from: the workspace, the session, and the dials in force.

mod caller;
mod credentials;
mod project;
pub mod sessions;
mod stored;
mod workspace;

pub use caller::{Caller, Target};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};
pub use workspace::Workspace;

use anyhow::Result;

use crate::dials::scope::Scope;
use crate::dials::{Dials, List};
use crate::engine::{Standing, still_asks};
use crate::harness::Harness;
use crate::journal::Texts;
use crate::journal::undo::UndoContext;
use crate::ledger::{Held, ProjectFile, Session};
use crate::model::{Event, Host};
use crate::settings;
use crate::store::{Lock, Run, Store, Timeline};
use credentials::Credentials;
use project::Project;

/// A context is one session in its workspace, as it was last read or written.
pub struct Context {
    pub store: Store,
    /// `None` for a command from a shell or the console.
    pub harness: Option<&'static Harness>,
    pub workspace: Workspace,
    /// Where a call's relative paths start.
    pub cwd: PathBuf,
    pub transcript: Option<PathBuf>,
    pub session: Session,
    pub dials: Dials,
    pub credentials: Arc<Credentials>,
    /// The session or a settings file could not be read, so `dials` holds only what could.
    pub fault: Option<anyhow::Error>,
    /// When the hook started, if this is one. Nothing else has a deadline.
    pub started: Option<Instant>,
    /// What the session is to take over when it is next written.
    run: Option<Run>,
    project_news: Option<(ProjectFile, Vec<u8>)>,
}

impl Context {
    pub fn of_event(store: Store, harness: &'static Harness, event: &Event, started: Instant) -> Self {
        let mut run = None;
        let moved_to = event.project.is_none().then_some(event.start_folder.as_path());
        let session = stored::session(&store, &event.session, moved_to).and_then(|mut session| {
            run = store.current_run()?;
            if let Some(run) = &run {
                session.join(&run.id, &run.dials);
            }
            Ok(session)
        });
        let known = session.as_ref().ok().and_then(Session::root);
        let workspace =
            Workspace::new(event.project.as_deref().or(known).unwrap_or(&event.start_folder), &event.cwd);
        Context {
            harness: Some(harness),
            transcript: event.transcript.clone(),
            started: Some(started),
            run,
            ..Context::new(store, workspace, &event.cwd, &event.session, session, true)
        }
    }

    pub fn new(
        store: Store,
        workspace: Workspace,
        cwd: &Path,
        id: &str,
        session: Result<Session>,
        with_project: bool,
    ) -> Self {
        let mut fault = None;
        let mut note = |error| fault = fault.take().or(Some(error));
        let session = session.map_err(&mut note).unwrap_or_else(|()| Session::new(id));
        let saved = settings::saved(&store).map_err(&mut note).unwrap_or_default();
        let project =
            if with_project { project::read(&store, &workspace, &session) } else { Ok(Project::default()) };
        let Project { layer, news } = project.map_err(&mut note).unwrap_or_default();
        let dials = Dials::layered(saved, layer, session.dials());
        Context {
            cwd: cwd.to_owned(),
            session,
            fault,
            project_news: news,
            ..Context::detached(store, workspace, dials)
        }
    }

    /// With these dials and no session.
    pub fn detached(store: Store, workspace: Workspace, dials: Dials) -> Self {
        let credentials = Arc::new(Credentials::new(&dials, workspace.anchor(), &store));
        Context {
            store,
            harness: None,
            cwd: workspace.root.clone(),
            transcript: None,
            session: Session::default(),
            credentials,
            workspace,
            dials,
            fault: None,
            started: None,
            run: None,
            project_news: None,
        }
    }

    /// Fails if the session could not be read. A bad settings file stands in no undo's way.
    pub fn sound(self) -> Result<Context> {
        if self.fault.is_some() {
            self.store.session(self.session.id())?;
        }
        Ok(self)
    }

    /// The workspace's timeline, for a turn that is about to record something in it.
    pub fn timeline_to_write(&self) -> Result<Timeline> {
        let timeline = self.store.find_timeline(self.workspace.top())?;
        if !timeline.exists() {
            // What an earlier release recorded here has to get its numbers first.
            stored::upgrade_journal(&self.store)?;
        }
        Ok(timeline)
    }

    /// Where an undo works.
    pub fn undo_context<'a>(&'a self, timeline: &'a Timeline, texts: &'a Texts) -> UndoContext<'a> {
        UndoContext { timeline, root: &self.workspace.root, texts, deadline: self.by_second(6) }
    }

    /// The scope in force, made ready to judge these paths.
    pub fn scope_for<'a>(&self, paths: impl Iterator<Item = &'a Path>) -> Scope {
        match self.dials.scope.value.is_empty() {
            true => Scope::default(),
            false => self.also_in_worktrees(self.dials.scope_at(self.workspace.anchor()), paths),
        }
    }

    /// The same for a list of globs.
    pub fn list_for<'a>(&self, list: List, paths: impl Iterator<Item = &'a Path>) -> Scope {
        match self.dials.list(list) {
            [] => Scope::default(),
            globs => self.also_in_worktrees(Scope::new(globs, None, self.workspace.anchor()), paths),
        }
    }

    fn also_in_worktrees<'a>(&self, mut scope: Scope, paths: impl Iterator<Item = &'a Path>) -> Scope {
        let Some(own) = &self.workspace.repo else { return scope };
        let folders: BTreeSet<&Path> = paths.filter_map(Path::parent).collect();
        let worktrees = folders.into_iter().filter_map(|folder| self.workspace.worktree_holding(folder));
        for top in worktrees.map(|worktree| worktree.top).collect::<BTreeSet<PathBuf>>() {
            scope.anchor_also_at(top, &own.top);
        }
        scope
    }

    /// The held requests that the dials still ask about.
    pub fn held(&self) -> Vec<&Held> {
        let grounds = self.session.held().iter().flat_map(|request| &request.grounds);
        let scope = self.scope_for(grounds.filter_map(|ground| Some(ground.path.as_ref()?.0.as_path())));
        let mut standing = Standing::of(&self.session);
        // A request about strays outlives their turn.
        standing.strayed |= !self.session.bookmarks().strayed.is_empty();
        let stands = |request: &&Held| {
            request.grounds.iter().any(|ground| still_asks(ground, &self.dials, &scope, &standing))
        };
        self.session.held().iter().filter(stands).collect()
    }

    /// A path as the person knows it.
    pub fn name(&self, path: &Path) -> String {
        self.workspace.names().of(path)
    }

    pub fn host(&self) -> Host {
        self.harness.map_or(Host::SHELL, |harness| harness.host)
    }

    /// Every dial is known to be at its default, so a failure of Mixer's need stop nothing.
    pub fn is_at_defaults(&self) -> bool {
        self.fault.is_none() && self.dials.all_default()
    }

    /// This many seconds into the hook's nine.
    pub fn by_second(&self, second: u64) -> Instant {
        match self.started {
            Some(started) => started + Duration::from_secs(second),
            None => Instant::now() + Duration::from_secs(3600),
        }
    }

    pub fn texts(&self) -> Texts {
        let credentials = self.credentials.clone();
        Texts::new(self.store.clone(), Box::new(move |path| credentials.include(path)), self.by_second(6))
    }

    /// `update`, for a change that cannot fail and touches no other file.
    pub fn change<T>(&mut self, change: impl FnOnce(&mut Session) -> T) -> Result<T> {
        self.update(|session, _| Ok(change(session)))
    }

    /// Changes the stored session under the lock. From a hook, that also marks it as seen here.
    pub fn update<T>(&mut self, change: impl FnOnce(&mut Session, &Lock) -> Result<T>) -> Result<T> {
        let (result, session) = self.store.update_and_return(self.session.id(), |session, lock| {
            if let Some(harness) = self.harness {
                session.locate(harness.host.name, &self.workspace.project, &self.workspace.root);
            }
            if let Some(run) = &self.run {
                session.join(&run.id, &run.dials);
            }
            if let Some((file, text)) = self.project_news.take() {
                self.store.save_copy(file.digest, &text)?;
                session.remember(file);
            }
            change(session, lock)
        })?;
        self.session = session;
        Ok(result)
    }
}

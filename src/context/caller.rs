//! Whose dials a command shows or turns.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, anyhow};

use super::Context;
use super::sessions;
use super::stored;
use super::workspace::Workspace;
use crate::dials::Values;
use crate::harness;
use crate::ledger::Session;
use crate::platform::{self, paths};
use crate::store::Store;

#[derive(Debug, Clone, PartialEq)]
pub enum Target {
    Session(String),
    Saved,
    Project,
    /// No session was found. The board shows what a new one would start with.
    Defaults,
}

/// A target, and the place from which the person addresses it.
#[derive(Clone)]
pub struct Caller {
    pub store: Store,
    pub target: Target,
    /// Stands in for the workspace root unless the session has one.
    pub folder: PathBuf,
    /// What the person types before the words of a command.
    pub spelling: &'static str,
    /// When the hook started, for a command from a prompt.
    pub started: Option<Instant>,
}

impl Target {
    /// The session that a harness's environment names.
    pub fn from_environment() -> Option<Target> {
        harness::ALL
            .iter()
            .find_map(|harness| platform::variable(harness.session_variable))
            .map(Target::Session)
    }

    /// That one, or else the likeliest whose workspace holds `folder`.
    pub fn found_from(store: &Store, folder: &Path) -> Target {
        let likeliest = || Some(Target::Session(sessions::here(store, folder).first()?.id().to_owned()));
        let after_a_move = || stored::follow_move(store, folder).ok().and_then(|()| likeliest());
        let callers = || sessions::of_caller(store, folder).map(Target::Session);
        Target::from_environment()
            .or_else(callers)
            .or_else(likeliest)
            .or_else(after_a_move)
            .unwrap_or(Target::Defaults)
    }
}

impl Caller {
    pub fn context(&self) -> Context {
        self.context_under(Values::default())
    }

    /// The context as it would be with these values set in the session.
    pub fn context_under(&self, values: Values) -> Context {
        let mut session = match &self.target {
            Target::Session(id) => stored::session(&self.store, id, Some(&self.folder)),
            _ => Ok(Session::default()),
        };
        if let Ok(session) = &mut session {
            session.set_dials(values);
        }
        let known = session.as_ref().ok().and_then(Session::root);
        let worktree = session.as_ref().ok().and_then(Session::worktree);
        let workspace = Workspace::new(known.unwrap_or(&self.folder), worktree.unwrap_or(&self.folder));
        self.context_in(workspace, session)
    }

    fn context_in(&self, workspace: Workspace, session: Result<Session>) -> Context {
        let id = self.session_id().unwrap_or_default();
        let with_project = self.target != Target::Saved;
        Context {
            started: self.started,
            ..Context::new(self.store.clone(), workspace, &self.folder, id, session, with_project)
        }
    }

    /// The context in the workspace where the session last changed something, which it may have left since.
    pub fn context_of_latest_turn(&self) -> Result<Context> {
        let context = self.context().sound()?;
        let Some((latest, _)) = context.session.bookmarks().recent.last() else {
            return self.context_of_folder();
        };
        if latest.top.0 == context.workspace.top() || !latest.top.0.is_dir() {
            return Ok(context);
        }
        let workspace = Workspace::new(&context.workspace.project, &latest.top.0);
        Ok(self.context_in(workspace, Ok(context.session)))
    }

    /// The context in the workspace that holds the folder. From elsewhere, that is the session's own.
    pub fn context_of_folder(&self) -> Result<Context> {
        stored::upgrade_journal(&self.store)?;
        let context = self.context().sound()?;
        let folder = paths::resolve(&self.folder);
        let is_elsewhere =
            !folder.starts_with(&context.workspace.project) && !folder.starts_with(context.workspace.top());
        if context.session.root().is_some() && (is_elsewhere || self.started.is_some()) {
            return Ok(context);
        }
        // Outside git, any folder above may have been a session's root.
        let own = Workspace::new(&folder, &folder);
        let tops = if own.repo.is_some() { vec![own.top()] } else { folder.ancestors().collect() };
        for top in tops {
            if self.store.find_timeline(top)?.exists() {
                let is_the_same = top == context.workspace.top();
                return Ok(if is_the_same {
                    context
                } else {
                    self.context_in(Workspace::new(top, top), Ok(context.session))
                });
            }
        }
        Ok(context)
    }

    /// The session that a command needs.
    pub fn session_for(&self, word: &str) -> Result<&str> {
        self.session_id().ok_or_else(|| {
            anyhow!("`{word}` needs a session, and there is none here. Name one with --session ID.")
        })
    }

    pub fn session_id(&self) -> Option<&str> {
        match &self.target {
            Target::Session(id) => Some(id),
            _ => None,
        }
    }
}

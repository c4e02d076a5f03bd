//! Whose dials a command shows or turns.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, anyhow};

use super::sessions;
use super::situation::Context;
use super::workspace::Workspace;
use crate::dials::Values;
use crate::harness;
use crate::ledger::Session;
use crate::platform;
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
pub struct Seat {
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
        Target::from_environment().or_else(likeliest).unwrap_or(Target::Defaults)
    }
}

impl Seat {
    pub fn context(&self) -> Context {
        self.context_under(Values::default())
    }

    /// The context as it would be with these values set in the session.
    pub fn context_under(&self, values: Values) -> Context {
        let (id, mut session) = match &self.target {
            Target::Session(id) => (id.as_str(), self.store.session(id)),
            _ => ("", Ok(Session::default())),
        };
        if let Ok(session) = &mut session {
            session.set_dials(values);
        }
        let known = session.as_ref().ok().and_then(Session::root);
        let worktree = session.as_ref().ok().and_then(Session::worktree);
        let workspace = Workspace::new(known.unwrap_or(&self.folder), worktree.unwrap_or(&self.folder));
        let with_project = self.target != Target::Saved;
        Context {
            started: self.started,
            ..Context::new(self.store.clone(), workspace, &self.folder, id, session, with_project)
        }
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

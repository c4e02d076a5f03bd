//! Whose dials a command shows or turns.

use std::path::{Path, PathBuf};

use crate::context::{Context, Workspace};
use crate::dials::Values;
use crate::harness;
use crate::model::Session;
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
pub struct Seat {
    pub store: Store,
    pub target: Target,
    /// Stands in for the workspace root unless the session has one.
    pub folder: PathBuf,
    /// What the person types before the words of a command.
    pub spelling: &'static str,
}

impl Target {
    /// The session that a harness's environment names, else the latest one whose workspace holds `folder`.
    pub fn found_from(store: &Store, folder: &Path) -> Target {
        let named = harness::ALL.iter().find_map(|harness| platform::variable(harness.session_variable));
        let folder = paths::resolve(folder);
        let holds = |session: &Session| session.is_seen() && paths::is_within(&folder, &session.root);
        // A session started in the home folder holds every project, so the closest workspace wins.
        let latest = || {
            let mut closest: Option<Session> = None;
            for (session, _) in store.sessions().filter(|(session, _)| holds(session)) {
                if session.root == folder {
                    return Some(session.id);
                }
                closest = closest.filter(|closest| closest.root.starts_with(&session.root)).or(Some(session));
            }
            closest.map(|session| session.id)
        };
        named.or_else(latest).map_or(Target::Defaults, Target::Session)
    }
}

impl Seat {
    pub fn context(&self) -> Context {
        self.context_under(Values::default())
    }

    /// The context as it would be with these values set in the session.
    pub fn context_under(&self, values: Values) -> Context {
        let (id, session) = match &self.target {
            Target::Session(id) => (id.as_str(), self.store.session(id)),
            _ => ("", Ok(Session::default())),
        };
        let session = session.map(|session| Session { dials: values.over(session.dials), ..session });
        let known = session.as_ref().ok().filter(|session| session.is_seen()).map(|session| &session.root);
        let workspace = Workspace::new(known.unwrap_or(&self.folder), &self.folder);
        Context::new(self.store.clone(), workspace, id, session, self.target != Target::Saved)
    }

    pub fn session_id(&self) -> Option<&str> {
        match &self.target {
            Target::Session(id) => Some(id),
            _ => None,
        }
    }
}

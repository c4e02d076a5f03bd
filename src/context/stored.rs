//! Reading a session that an earlier release stored, or whose workspace has moved since.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::credentials::is_usual_credential;
use super::workspace::Workspace;
use crate::ledger::Session;
use crate::store::{Store, version_2};

/// If the session's own folder is gone, it may have become `folder`.
pub fn session(store: &Store, id: &str, folder: Option<&Path>) -> Result<Session> {
    let mut session = store.session(id)?;
    if session.version() < Session::VERSION {
        version_2::upgrade(store, &top_of, is_usual_credential)?;
        session = store.session(id)?;
    }
    if let Some(folder) = folder
        && session.root().is_some_and(|root| !root.exists())
        && follow_move(store, folder).is_ok()
    {
        session = store.session(id)?;
    }
    Ok(session)
}

/// Has the timeline and the sessions of a workspace follow it, if it was moved to where `folder` is.
pub fn follow_move(store: &Store, folder: &Path) -> Result<()> {
    store.find_timeline(&top_of(folder, folder)).map(drop)
}

/// Moves the turns of an earlier release into their timelines, if any are left.
pub fn upgrade_journal(store: &Store) -> Result<()> {
    if version_2::is_left(store) { version_2::upgrade(store, &top_of, is_usual_credential) } else { Ok(()) }
}

fn top_of(project: &Path, worked_in: &Path) -> PathBuf {
    Workspace::new(project, worked_in).top().to_owned()
}

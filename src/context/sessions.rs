//! Finding the session that the person means.

use std::path::Path;

use crate::harness;
use crate::ledger::Session;
use crate::platform::process::Process;
use crate::platform::{self, paths};
use crate::store::{Store, micros};
use crate::text::{clip, list, listed};

const SHORTEST_PART: usize = 6;

/// Every session that a hook has seen, by the agent's latest event, the latest first.
pub fn all(store: &Store) -> Vec<Session> {
    let mut sessions: Vec<Session> =
        store.sessions().map(|(session, _)| session).filter(|session| session.root().is_some()).collect();
    sessions.sort_by_key(|session| std::cmp::Reverse(session.active_at()));
    sessions
}

/// The sessions whose workspace holds a folder, the likeliest first: live, then closest, then latest.
pub fn here(store: &Store, folder: &Path) -> Vec<Session> {
    let folder = paths::resolve(folder);
    let home = platform::home().map(|home| paths::resolve(&home));
    let now = micros();
    let rank = |session: &Session| {
        let root = [session.worktree(), session.root()]
            .into_iter()
            .flatten()
            .find(|root| paths::is_within(&folder, root))?;
        // One that was started in the home folder holds every project, and is seldom the one meant.
        let is_everywhere = root != folder && home.as_ref().is_some_and(|home| home.starts_with(root));
        Some((is_everywhere, session.has_ended(now), usize::MAX - root.components().count()))
    };
    let mut ranked: Vec<_> =
        all(store).into_iter().filter_map(|session| Some((rank(&session)?, session))).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, session)| session).collect()
}

/// The chat in whose shell this command was typed, for a harness that has no other way to take one.
/// Until a hook has seen the chat, a session stands in for it, and then hands its dials over.
pub fn of_caller(store: &Store, folder: &Path) -> Option<String> {
    let (harness, process) = harness::ALL
        .into_iter()
        .filter(|harness| harness.is_commanded_by_shell())
        .find_map(|harness| Some((harness, Process::ancestor(|name| listed(harness.programs, name))?)))?;
    let is_its_own = |session: &Session| session.process() == Some(&process) && session.successor().is_none();
    if let Some(session) = here(store, folder).into_iter().find(is_its_own) {
        return Some(session.id().to_owned());
    }
    let id = format!("{}-{}", harness.host.name, micros());
    let root = paths::resolve(folder);
    let opened = store.update(&id, |session, _| {
        session.locate(harness.host.name, &root, &root);
        session.run_in(Some(process));
        session.wake(micros());
        Ok(())
    });
    opened.ok().map(|()| id)
}

/// The known id that this is, starts or ends. `None` if there is none, and an error if there are several.
pub fn whole_id(store: &Store, part: &str) -> Result<Option<String>, String> {
    // A damaged session is known too, and `reset` has to reach it.
    if store.session(part).map_or(true, |session| session.root().is_some()) {
        return Ok(Some(part.to_owned()));
    }
    if part.chars().count() < SHORTEST_PART {
        return Ok(None);
    }
    let mut ids: Vec<String> = all(store).iter().map(|session| session.id().to_owned()).collect();
    ids.retain(|id| id.starts_with(part) || id.ends_with(part));
    if ids.len() > 1 {
        return Err(format!(
            "`{}` fits several sessions: {}. Give more of the id.",
            clip(part, 64),
            list(&ids, 400)
        ));
    }
    Ok(ids.pop())
}

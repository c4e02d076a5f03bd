//! One versioned file per session, replaced in one step so that reading needs no lock.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde_json::Value;

use super::{Lock, Store, newest_first, read_if_present, version_1, version_2};
use crate::dials::Values;
use crate::ledger::Session;
use crate::model::{Digest, Entry};
use crate::platform::files;

pub const IDLE_LIMIT: Duration = Duration::from_secs(7 * 24 * 3600);
const MOST_SESSIONS: usize = 1000;
/// One of these may have a call running, or be about to hand its dials on.
const NEWEST_KEPT: usize = 20;
const LARGEST_SESSION: u64 = 256 << 20;
/// The two halves of a `/clear` come within moments of each other.
const LINK_LIFE: Duration = Duration::from_secs(60);

/// A session as its file has it.
struct Stored {
    session: Session,
    bytes: Vec<u8>,
    /// For a file of version 1: a turn, and the entries that have yet to go into its journal.
    upgraded: Option<(u64, Vec<Entry>)>,
}

impl Store {
    pub fn sessions_folder(&self) -> PathBuf {
        self.state_folder.join("sessions")
    }

    /// An id is data from outside, so only its digest names a file.
    pub fn session_file(&self, id: &str) -> PathBuf {
        self.state_folder.join(format!("sessions/{}.json", Digest::of(id)))
    }

    fn link_file(&self, link: &str) -> PathBuf {
        self.state_folder.join(format!("links/{}", Digest::of(link)))
    }

    /// The session, new and empty if it has no file yet.
    pub fn session(&self, id: &str) -> Result<Session> {
        match self.read(&self.session_file(id))? {
            Some(Stored { upgraded: Some(_), .. }) => self.update(id, |session, _| Ok(session.clone())),
            Some(stored) => Ok(stored.session),
            None => Ok(Session::new(id)),
        }
    }

    pub fn has_session(&self, id: &str) -> bool {
        self.session_file(id).exists()
    }

    /// Changes a session under the lock, and saves it if that made a difference.
    pub fn update<T>(&self, id: &str, change: impl FnOnce(&mut Session, &Lock) -> Result<T>) -> Result<T> {
        Ok(self.update_and_return(id, change)?.0)
    }

    /// Does the same, and also returns the session as it is afterwards.
    pub fn update_and_return<T>(
        &self,
        id: &str,
        change: impl FnOnce(&mut Session, &Lock) -> Result<T>,
    ) -> Result<(T, Session)> {
        let lock = self.lock()?;
        let stored = self.read_upgraded(id, &lock)?;
        let is_new = stored.is_none();
        let (mut session, earlier) = match stored {
            Some(stored) => (stored.session, stored.bytes),
            None => (Session::new(id), Vec::new()),
        };
        let result = change(&mut session, &lock)?;
        let bytes = serde_json::to_vec(&session)?;
        if bytes != earlier {
            self.write(id, &bytes)?;
        }
        drop(lock);
        if is_new {
            self.prune();
        }
        Ok((result, session))
    }

    /// The stored session, for one who holds the lock. A file of version 1 is rewritten as version 2 first.
    pub fn session_under(&self, id: &str, lock: &Lock) -> Result<Option<Session>> {
        Ok(self.read_upgraded(id, lock)?.map(|stored| stored.session))
    }

    fn read_upgraded(&self, id: &str, lock: &Lock) -> Result<Option<Stored>> {
        let stored = self.read(&self.session_file(id))?;
        if let Some(Stored { session, upgraded: Some((turn, entries)), .. }) = &stored {
            version_2::write_turn(self, id, *turn, entries)?;
            self.save(session, lock)?;
        }
        Ok(stored)
    }

    pub fn save(&self, session: &Session, _: &Lock) -> Result<()> {
        self.write(session.id(), &serde_json::to_vec(session)?)
    }

    fn write(&self, id: &str, bytes: &[u8]) -> Result<()> {
        let path = self.session_file(id);
        files::replace_private(&path, bytes).with_context(|| format!("cannot write {}", path.display()))
    }

    /// Every readable session with how long it has been idle, the latest first. Read as it is iterated.
    pub fn sessions(&self) -> impl Iterator<Item = (Session, Duration)> {
        self.sessions_within(Duration::MAX)
    }

    /// The same, for those that have been idle for less than this.
    pub fn sessions_within(&self, idle: Duration) -> impl Iterator<Item = (Session, Duration)> {
        let files = newest_first(&self.sessions_folder()).into_iter();
        let finished = files.filter(move |file| file.idle < idle && file.path.extension().is_some());
        finished.filter_map(|file| Some((self.read(&file.path).ok()??.session, file.idle)))
    }

    fn read(&self, path: &Path) -> Result<Option<Stored>> {
        let Some(bytes) = read_if_present(path, LARGEST_SESSION)? else { return Ok(None) };
        if let Ok(session) = serde_json::from_slice::<Session>(&bytes)
            && (version_2::VERSION..=Session::VERSION).contains(&session.version())
        {
            return Ok(Some(Stored { session, bytes, upgraded: None }));
        }
        let json: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        let version = json["version"].as_u64().unwrap_or(0);
        if version > Session::VERSION.into() {
            bail!(
                "the session's state is from a newer agent-mixer (version {version}); upgrade, or use `reset`"
            );
        }
        match (version == 1).then(|| version_1::upgrade(self, json)) {
            Some(Ok((session, turn, entries))) => {
                Ok(Some(Stored { session, bytes, upgraded: Some((turn, entries)) }))
            }
            _ => bail!("the session's state is damaged; `reset` repairs it ({})", path.display()),
        }
    }

    /// Leaves a session's id for the one that follows it.
    pub fn leave_link(&self, link: &str, id: &str) -> Result<()> {
        Ok(files::replace_private(&self.link_file(link), id.as_bytes())?)
    }

    pub fn take_link(&self, link: &str) -> Option<String> {
        let path = self.link_file(link);
        let fresh = fs::metadata(&path).ok()?.modified().ok()?.elapsed().unwrap_or_default() < LINK_LIFE;
        let id = fs::read_to_string(&path).ok();
        let _ = fs::remove_file(&path);
        if fresh { id } else { None }
    }

    /// Runs when a session is created, so that no tool call pays for it.
    fn prune(&self) {
        let mut sessions = newest_first(&self.sessions_folder());
        let mut old = sessions.split_off(sessions.partition_point(|file| file.idle <= IDLE_LIMIT));
        // Those that have ended go first, and those with dials of their own last. The oldest of each kind goes.
        let tiers: [fn(&Session) -> bool; 3] =
            [Session::is_closed, |session| *session.dials() == Values::default(), |_| true];
        for is_spare in tiers {
            for index in (NEWEST_KEPT..sessions.len()).rev() {
                if sessions.len() <= MOST_SESSIONS {
                    break;
                }
                if self
                    .read(&sessions[index].path)
                    .ok()
                    .flatten()
                    .is_none_or(|stored| is_spare(&stored.session))
                {
                    old.push(sessions.remove(index));
                }
            }
        }
        let links =
            newest_first(&self.state_folder.join("links")).into_iter().filter(|file| file.idle > LINK_LIFE);
        for file in old.into_iter().chain(links) {
            let _ = fs::remove_file(file.path);
        }
    }
}

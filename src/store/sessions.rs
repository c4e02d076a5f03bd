//! One versioned file per session, replaced in one step so that reading needs no lock.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use super::{Lock, Store, newest_first, read_if_present};
use crate::model::{Digest, Session};
use crate::platform::files;

pub const IDLE_LIMIT: Duration = Duration::from_secs(7 * 24 * 3600);
const MOST_SESSIONS: usize = 1000;
const LARGEST_SESSION: u64 = 256 << 20;
/// The two halves of a `/clear` come within moments of each other.
const LINK_LIFE: Duration = Duration::from_secs(60);

impl Store {
    /// An id is data from outside, so only its digest names a file.
    fn session_file(&self, id: &str) -> PathBuf {
        self.state_folder.join(format!("sessions/{}.json", Digest::of(id)))
    }

    fn link_file(&self, link: &str) -> PathBuf {
        self.state_folder.join(format!("links/{}", Digest::of(link)))
    }

    /// The session, new and empty if it has no file yet.
    pub fn session(&self, id: &str) -> Result<Session> {
        Ok(read(&self.session_file(id))?.unwrap_or_else(|| Session::new(id)))
    }

    /// Changes a session under the lock, and saves it if that made a difference.
    pub fn update<T>(&self, id: &str, change: impl FnOnce(&mut Session, &Lock) -> Result<T>) -> Result<T> {
        let lock = self.lock()?;
        let path = self.session_file(id);
        let stored = read_if_present(&path, LARGEST_SESSION)?;
        let mut session =
            stored.as_ref().map_or_else(|| Ok(Session::new(id)), |bytes| parse(&path, bytes))?;
        let result = change(&mut session, &lock)?;
        let bytes = serde_json::to_vec(&session)?;
        if stored.as_ref() != Some(&bytes) {
            write(&path, &bytes)?;
        }
        drop(lock);
        if stored.is_none() {
            self.prune();
        }
        Ok(result)
    }

    pub fn save(&self, session: &Session, _: &Lock) -> Result<()> {
        write(&self.session_file(&session.id), &serde_json::to_vec(session)?)
    }

    /// Every readable session with how long it has been idle, the latest first. Read as it is iterated.
    pub fn sessions(&self) -> impl Iterator<Item = (Session, Duration)> + use<> {
        let files = newest_first(&self.state_folder.join("sessions"));
        let finished = files.into_iter().filter(|file| file.path.extension().is_some());
        finished.filter_map(|file| Some((read(&file.path).ok()??, file.idle)))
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
        id.filter(|_| fresh)
    }

    /// Runs when a session is created, so that no tool call pays for it.
    fn prune(&self) {
        let sessions = newest_first(&self.state_folder.join("sessions")).into_iter().enumerate();
        let old = sessions
            .filter(|(rank, file)| *rank >= MOST_SESSIONS || file.idle > IDLE_LIMIT)
            .map(|(_, file)| file);
        let links =
            newest_first(&self.state_folder.join("links")).into_iter().filter(|file| file.idle > LINK_LIFE);
        for file in old.chain(links) {
            let _ = fs::remove_file(file.path);
        }
    }
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    files::replace_private(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}

fn read(path: &Path) -> Result<Option<Session>> {
    read_if_present(path, LARGEST_SESSION)?.map(|bytes| parse(path, &bytes)).transpose()
}

fn parse(path: &Path, bytes: &[u8]) -> Result<Session> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    match serde_json::from_slice::<Session>(bytes) {
        Ok(session) if session.version == Session::VERSION => Ok(session),
        _ => match serde_json::from_slice::<Header>(bytes) {
            Ok(Header { version }) if version > Session::VERSION => {
                bail!(
                    "the session's state is from a newer agent-mixer (version {version}); upgrade, or use `reset`"
                )
            }
            _ => bail!("the session's state is damaged; `reset` repairs it ({})", path.display()),
        },
    }
}

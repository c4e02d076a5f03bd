//! Mixer's own files. The store only locks, loads and saves.

mod batches;
mod clock;
mod copies;
pub mod log;
mod runs;
mod sealed;
mod sessions;
mod subagents;
mod timeline;
mod version_1;
pub mod version_2;
mod whereabouts;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, bail};
use fs2::FileExt;

pub use runs::Run;
pub use sessions::IDLE_LIMIT;
pub use timeline::Timeline;

use crate::platform::{self, files};

const LOCK_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Debug, Clone)]
pub struct Store {
    pub config_folder: PathBuf,
    pub state_folder: PathBuf,
    /// It opens the sealed copies, so it lies neither with the state nor with the settings, which people share.
    pub key_file: PathBuf,
}

/// Proof that the one lock is held. Closing the file releases it, also when the process is killed.
pub struct Lock {
    _file: File,
}

impl Store {
    pub fn locate() -> Result<Store> {
        if let Some(home) = platform::path_variable("AGENT_MIXER_HOME") {
            let home = std::path::absolute(&home).unwrap_or(home);
            return Ok(Store {
                state_folder: home.join("state"),
                key_file: home.join("key"),
                config_folder: home,
            });
        }
        let (Some(config), Some(state), Some(data)) =
            (platform::config_base(), platform::state_base(), platform::data_base())
        else {
            bail!("there is no home folder; set HOME or AGENT_MIXER_HOME");
        };
        // On Windows the data folder is also the one for state.
        let key_file = data.join(if data == state { "agent-mixer-key/key" } else { "agent-mixer/key" });
        Ok(Store {
            config_folder: config.join("agent-mixer"),
            state_folder: state.join("agent-mixer"),
            key_file,
        })
    }

    /// Every folder that a hook may need.
    pub fn folders(&self) -> Vec<PathBuf> {
        let mut folders = vec![self.state_folder.clone(), self.config_folder.clone()];
        folders.extend(self.key_file.parent().map(PathBuf::from));
        folders.dedup();
        folders
    }

    pub fn config_file(&self) -> PathBuf {
        self.config_folder.join("config.toml")
    }

    /// The Python original's saved settings.
    pub fn legacy_file(&self) -> PathBuf {
        self.config_folder.join("settings.json")
    }

    /// Tries to write where a hook has to, and leaves nothing behind.
    pub fn check_writable(&self) -> Result<()> {
        let lock = self.state_folder.join(".lock");
        let sessions = self.state_folder.join("sessions");
        if lock.exists() {
            File::options().write(true).open(&lock).with_context(|| lock.display().to_string())?;
        }
        for folder in [&self.state_folder, &sessions] {
            let nearest = folder.ancestors().find(|path| path.symlink_metadata().is_ok()).unwrap_or(folder);
            let draft = nearest.join(format!("{}{}", files::DRAFT_PREFIX, std::process::id()));
            let tried = files::private().open(&draft).and_then(|_| std::fs::remove_file(&draft));
            tried.with_context(|| nearest.display().to_string())?;
        }
        Ok(())
    }

    pub fn lock(&self) -> Result<Lock> {
        Lock::take(&self.state_folder.join(".lock"))
    }
}

impl Lock {
    fn take(path: &Path) -> Result<Lock> {
        let cannot = || format!("cannot lock {}", path.display());
        let file = files::open_making_folder(path, files::private().read(true)).with_context(cannot)?;
        // One event may need the lock several times, and has time to wait for it only once.
        static GAVE_UP_AT: AtomicU64 = AtomicU64::new(0);
        let just_gave_up = now().saturating_sub(GAVE_UP_AT.load(Ordering::Relaxed)) < 1000;
        let started = Instant::now();
        let mut pause = Duration::from_micros(100);
        while let Err(error) = FileExt::try_lock_exclusive(&file) {
            if error.raw_os_error() != fs2::lock_contended_error().raw_os_error() {
                return Err(error).with_context(cannot);
            }
            if just_gave_up || started.elapsed() > LOCK_PATIENCE {
                GAVE_UP_AT.store(now(), Ordering::Relaxed);
                bail!(
                    "another process has held the lock {} for {} s",
                    path.display(),
                    LOCK_PATIENCE.as_secs()
                );
            }
            std::thread::sleep(pause);
            pause = (pause * 2).min(Duration::from_millis(10));
        }
        Ok(Lock { _file: file })
    }
}

/// The time, in milliseconds since 1970.
pub fn now() -> u64 {
    micros() / 1000
}

/// The time, in microseconds since 1970.
pub fn micros() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_micros() as u64)
}

/// A file of the state, with what pruning goes by.
pub struct Aged {
    pub path: PathBuf,
    pub idle: Duration,
    pub size: u64,
}

/// The files in a folder, newest first.
pub fn newest_first(folder: &Path) -> Vec<Aged> {
    let now = SystemTime::now();
    let aged = |entry: std::fs::DirEntry| {
        let metadata = entry.metadata().ok()?;
        let idle = now.duration_since(metadata.modified().ok()?).unwrap_or_default();
        Some(Aged { path: entry.path(), idle, size: metadata.len() })
    };
    let mut all: Vec<Aged> =
        std::fs::read_dir(folder).into_iter().flatten().flatten().filter_map(aged).collect();
    all.sort_by_key(|file| file.idle);
    all
}

/// A file's bytes, or `None` if there is no such file.
pub fn read_if_present(path: &Path, limit: u64) -> Result<Option<Vec<u8>>> {
    use std::io::ErrorKind::{NotADirectory, NotFound};
    match files::read_regular(path, limit) {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(None),
        other => other.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

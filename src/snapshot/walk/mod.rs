//! Taking a note: the folders are shared out among threads, and an unchanged one costs only its stat calls.

mod folder;
mod tree;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Instant;

use anyhow::{Result, bail};

use super::note::{Folder, Note};
use super::site::Site;
use crate::git::ignored::is_case_blind;
use crate::model::Name;
use crate::store::now;
use tree::Tree;

const MOST_THREADS: usize = 8;
/// What Mixer copies of one workspace: the files that git cannot give back.
const MOST_COPIED_BYTES: u64 = 256 << 20;
const MOST_COPIED_FILES: u64 = 20_000;

/// Which ignore files apply.
#[derive(Clone, Copy, PartialEq)]
pub enum Rules {
    Current,
    /// Those of the earlier note, so that a script cannot hide a file by ignoring it.
    AsNoted,
}

struct Walk<'a> {
    site: Site<'a>,
    earlier: &'a Note,
    rules: Rules,
    /// When the walk began, in nanoseconds since 1970.
    started: u64,
    copied_bytes: AtomicU64,
    copied_files: AtomicU64,
}

struct Job {
    path: Name,
    tree: Arc<Tree>,
    /// Git ignores this folder, and only what it tracks all the same is wanted.
    ignored: bool,
}

#[derive(Default)]
struct Queue {
    jobs: Vec<Job>,
    running: usize,
    done: Vec<Folder>,
    changed: bool,
    error: Option<anyhow::Error>,
}

/// Notes the workspace, reusing what `earlier` knows. If nothing changed, the result has `earlier`'s id.
///
/// If a limit cuts it short, that comes with it, and what was not reached is as `earlier` has it.
pub fn take(site: Site, earlier: &Note, rules: Rules) -> Result<(Note, Option<anyhow::Error>)> {
    let copied =
        earlier.folders.iter().fold((0, 0), |sum, folder| (sum.0 + folder.copied.0, sum.1 + folder.copied.1));
    let (copied_bytes, copied_files) = (AtomicU64::new(copied.0), AtomicU64::new(copied.1));
    let walk = Walk { site, earlier, rules, started: now() * 1_000_000, copied_bytes, copied_files };
    let inherited =
        if rules == Rules::AsNoted { earlier.inherited.clone() } else { tree::inherited_rules(site) };
    let noted =
        earlier.folders.first().and_then(|root| root.index.as_ref()).filter(|_| rules == Rules::AsNoted);
    let case_blind = noted.map_or_else(|| site.repo.is_some_and(is_case_blind), |index| index.case_blind);
    let root = Job { path: Name::default(), tree: Tree::above_root(&inherited, case_blind), ignored: false };
    let Queue { mut done, changed, error, .. } = walk.run(root);

    let mut note = Note::default();
    done.sort_by(|a, b| a.path.cmp(&b.path));
    (note.complete, note.inherited, note.folders) = (error.is_none(), inherited, done);
    if !note.complete {
        let mut unreached: Vec<Folder> = Vec::new();
        for folder in earlier.folders.iter().filter(|folder| note.folder(&folder.path).is_none()) {
            if site.root.join(&folder.path.0).symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
                unreached.push(folder.clone());
            }
        }
        note.folders.extend(unreached);
        note.folders.sort_by(|a, b| a.path.cmp(&b.path));
    }
    if changed || note.complete && !earlier.complete {
        note.save(site)?;
    } else {
        note.id = earlier.id.clone();
    }
    Ok((note, error))
}

impl Walk<'_> {
    fn run(&self, root: Job) -> Queue {
        let (queue, wake) = (Mutex::new(Queue { jobs: vec![root], ..Queue::default() }), Condvar::new());
        let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        let work = || loop {
            let idle = |queue: &mut Queue| queue.jobs.is_empty() && queue.running > 0;
            let mut shared = wake.wait_while(lock(), idle).unwrap_or_else(PoisonError::into_inner);
            let Some(job) = shared.jobs.pop().filter(|_| shared.error.is_none()) else {
                shared.jobs.clear();
                return wake.notify_all();
            };
            shared.running += 1;
            drop(shared);
            let visit = self.check_limits().and_then(|()| self.visit(&job));
            let mut shared = lock();
            shared.running -= 1;
            match visit {
                Ok(visit) => {
                    shared.changed |= visit.changed;
                    shared.jobs.extend(visit.next);
                    shared.done.push(visit.folder);
                    shared.error = shared.error.take().or(visit.cut_short);
                }
                Err(error) => shared.error = Some(error),
            }
            if shared.jobs.len() > 1 || shared.running == 0 {
                wake.notify_all();
            }
        };
        std::thread::scope(|scope| {
            for _ in 1..std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS) {
                // Without a helper the walk is only slower.
                let _ = std::thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
        queue.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn check_limits(&self) -> Result<()> {
        if Instant::now() > self.site.deadline {
            bail!("the workspace is too large to note in the time that a hook has");
        }
        Ok(())
    }

    /// Whether a copy of this size still fits. Without git, running out of files ends the audit.
    fn has_room(&self, bytes: u64) -> Result<bool> {
        let files = self.copied_files.fetch_add(1, Ordering::Relaxed);
        if files >= MOST_COPIED_FILES && self.site.repo.is_none() {
            bail!(
                "the workspace is too large: it has over {MOST_COPIED_FILES} files and is not a git repository"
            );
        }
        let fits = |total: u64| Some(total + bytes).filter(|total| *total <= MOST_COPIED_BYTES);
        Ok(files < MOST_COPIED_FILES
            && self.copied_bytes.fetch_update(Ordering::Relaxed, Ordering::Relaxed, fits).is_ok())
    }

    /// A copy that the new note no longer needs makes room.
    fn give_back(&self, bytes: u64) {
        self.copied_files.fetch_sub(1, Ordering::Relaxed);
        self.copied_bytes.fetch_sub(bytes, Ordering::Relaxed);
    }
}

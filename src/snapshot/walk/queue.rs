//! This module shares the folders out among threads.

use std::sync::{Condvar, Mutex, PoisonError};

use anyhow::Result;

use super::folder::{Job, Visit};
use super::state::Walk;
use crate::snapshot::record::Folder;

const MOST_THREADS: usize = 8;

#[derive(Default)]
pub struct Visited {
    pub folders: Vec<Folder>,
    /// This is true if any folder differs from its earlier record.
    pub changed: bool,
    /// This error cut the walk short.
    pub error: Option<anyhow::Error>,
}

#[derive(Default)]
struct Queue {
    jobs: Vec<Job>,
    running: usize,
    sleeping: usize,
    visited: Visited,
}

pub fn work_through(walk: &Walk, root: Job) -> Visited {
    let queue = Mutex::new(Queue { jobs: vec![root], ..Queue::default() });
    let wake = Condvar::new();
    std::thread::scope(|scope| {
        for _ in 1..std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS) {
            // Without a helper the walk is only slower.
            let _ = std::thread::Builder::new().spawn_scoped(scope, || work(walk, &queue, &wake));
        }
        work(walk, &queue, &wake);
    });
    queue.into_inner().unwrap_or_else(PoisonError::into_inner).visited
}

fn work(walk: &Walk, shared: &Mutex<Queue>, wake: &Condvar) {
    let lock = || shared.lock().unwrap_or_else(PoisonError::into_inner);
    let mut queue = lock();
    while queue.visited.error.is_none() && (queue.running > 0 || !queue.jobs.is_empty()) {
        let Some(job) = queue.jobs.pop() else {
            queue.sleeping += 1;
            queue = wake.wait(queue).unwrap_or_else(PoisonError::into_inner);
            queue.sleeping -= 1;
            continue;
        };
        queue.running += 1;
        if queue.sleeping > 0 && !queue.jobs.is_empty() {
            wake.notify_all();
        }
        drop(queue);
        let visit = walk.check_deadline().and_then(|()| walk.visit(&job));
        queue = lock();
        queue.running -= 1;
        queue.take_in(visit);
    }
    wake.notify_all();
}

impl Queue {
    fn take_in(&mut self, visit: Result<Visit>) {
        let error = match visit {
            Ok(visit) => {
                self.jobs.extend(visit.next);
                self.visited.changed |= visit.changed;
                self.visited.folders.push(visit.folder);
                visit.cut_short
            }
            Err(error) => Some(error),
        };
        self.visited.error = self.visited.error.take().or(error);
    }
}

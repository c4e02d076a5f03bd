//! A session's life: its title, its latest event, its end, and what it outlives.

use std::path::{Path, PathBuf};

use super::session::Session;
use crate::model::{Name, Tick, TurnId};
use crate::platform::process::Process;

const LONGEST_TITLE: usize = 60;
/// For a harness that did not say that it closed, and whose process is not known.
const ENDED_AFTER_MICROS: u64 = 12 * 3600 * 1_000_000;

impl Session {
    pub fn title(&self) -> &str {
        &self.title
    }

    /// In microseconds.
    pub fn active_at(&self) -> u64 {
        self.active_at
    }

    pub fn has_ended(&self, now: u64) -> bool {
        let is_forgotten = self.active_at > 0 && now.saturating_sub(self.active_at) > ENDED_AFTER_MICROS;
        self.ended || is_forgotten || self.process.as_ref().is_some_and(Process::is_gone)
    }

    pub fn process(&self) -> Option<&Process> {
        self.process.as_ref()
    }

    /// A session that has outlived its process stays ended until it is woken.
    pub fn run_in(&mut self, process: Option<Process>) {
        if self.process.as_ref().is_some_and(Process::is_gone) {
            self.end();
        }
        self.process = process;
    }

    pub fn successor(&self) -> Option<&str> {
        self.successor.as_deref()
    }

    /// The agent is at work, also if it had ended and has been resumed.
    pub fn wake(&mut self, now: u64) {
        (self.active_at, self.ended, self.successor) = (now, false, None);
        self.process.take_if(|process| process.is_gone());
    }

    pub fn end(&mut self) {
        (self.ended, self.turn.is_running) = (true, false);
        // A subagent outlives a turn but not the session, so its report is no longer waited for.
        for call in &mut self.open {
            call.from_subagent = false;
        }
    }

    pub fn hand_over(&mut self, successor: &str) {
        self.end();
        self.successor = Some(successor.to_owned());
    }

    /// `prompt` is on one line, and masked.
    pub(super) fn entitle(&mut self, prompt: &str) {
        if self.title.is_empty() {
            self.title = prompt.chars().take(LONGEST_TITLE).collect();
        }
    }

    /// A workspace has been renamed or moved. Returns whether the session worked in it.
    pub fn follow_move(&mut self, from: &Path, to: &Path) -> bool {
        let mut paths: Vec<&mut PathBuf> = vec![&mut self.root];
        paths.extend(self.worktree.iter_mut().map(|name| &mut name.0));
        paths.extend(self.turn.recorded.iter_mut().map(|id| &mut id.top.0));
        paths.extend(self.bookmarks.strayed.iter_mut().map(|id| &mut id.top.0));
        paths.extend(self.bookmarks.recent.iter_mut().map(|(id, _)| &mut id.top.0));
        let mut has_moved = false;
        for path in paths {
            if let Ok(inside) = path.strip_prefix(from) {
                *path = to.components().chain(inside.components()).collect();
                has_moved = true;
            }
        }
        has_moved
    }

    /// Takes a session of version 2 up to date, once its turns are in the timeline of `top`.
    pub fn upgrade(
        &mut self,
        top: &Path,
        running: Option<TurnId>,
        strayed: Vec<TurnId>,
        tick_of: fn(Tick) -> Tick,
    ) {
        self.version = Session::VERSION;
        self.title = crate::text::masked(&self.title);
        self.bookmarks.strayed = strayed;
        if let Some(id) = running {
            self.bookmark(id, 0, false);
        }
        for call in &mut self.open {
            call.top = Name(top.to_owned());
            call.looked = (tick_of(call.looked.0), tick_of(call.looked.1));
        }
    }
}

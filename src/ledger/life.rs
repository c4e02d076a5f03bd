//! What tells sessions apart: a title, the time of the latest event, and whether one has ended.

use super::session::Session;

const LONGEST_TITLE: usize = 60;
/// Not every harness says when it closes, and none does when it is killed.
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
        self.ended || self.active_at > 0 && now.saturating_sub(self.active_at) > ENDED_AFTER_MICROS
    }

    pub fn successor(&self) -> Option<&str> {
        self.successor.as_deref()
    }

    /// The agent is at work, also if it had ended and has been resumed.
    pub fn wake(&mut self, now: u64) {
        (self.active_at, self.ended, self.successor) = (now, false, None);
    }

    pub fn end(&mut self) {
        (self.ended, self.turn.is_running) = (true, false);
    }

    pub fn hand_over(&mut self, successor: &str) {
        self.end();
        self.successor = Some(successor.to_owned());
    }

    pub(super) fn entitle(&mut self, prompt: &str) {
        if self.title.is_empty() {
            let words: Vec<&str> = prompt.split_whitespace().take(LONGEST_TITLE).collect();
            self.title = words.join(" ").chars().take(LONGEST_TITLE).collect();
        }
    }
}

//! What starts a turn, and what does not.

use super::session::{CurrentTurn, Session};
use crate::dials::MOST_LINES;
use crate::model::{Digest, Event, Outside, Prompt};
use crate::text::masked;

impl Session {
    /// Whether the person typed this, as opposed to the model having scheduled or relayed it.
    pub fn is_typed(&self, event: &Event, prompt: &Prompt) -> bool {
        let text = Digest::of(prompt.text.trim());
        prompt.from_person
            && !event.from_subagent
            && self.scheduled.iter().all(|scheduled| scheduled.text != text)
    }

    /// Only a new prompt from the person starts a turn.
    pub fn starts_turn(&self, event: &Event, prompt: &Prompt) -> bool {
        let mid_turn = event.turn.is_some() && event.turn == self.turn.id && self.hears_prompts;
        prompt.command.is_none() && self.is_typed(event, prompt) && !mid_turn
    }

    /// A prompt that goes on to the model, at this time in microseconds.
    pub fn hear_prompt(&mut self, event: &Event, prompt: &Prompt, now: u64) {
        self.wake(now);
        self.turn.is_running = true;
        if self.starts_turn(event, prompt) {
            let start = masked(&prompt.text);
            self.entitle(&start);
            self.start_turn(event, Some(now / 1000));
            self.turn.prompt = start;
        } else {
            self.follow_turn_id(event);
        }
        let text = Digest::of(prompt.text.trim());
        self.scheduled.retain(|scheduled| scheduled.repeats || scheduled.text != text);
        self.hears_prompts = true;
    }

    /// A prompt that is a command. Returns false if another install has delivered it already.
    pub fn hear_command(&mut self, event: &Event, words: &str, now: u64) -> bool {
        // Turning a dial is no event of the agent's, but it shows that the session is there.
        if self.active_at == 0 || self.has_ended(now) {
            self.wake(now);
        }
        self.hears_prompts = true;
        let Some(id) = event.turn.as_ref().or(event.stamp.as_ref()) else { return true };
        let delivery = Some(Digest::of(format!("{id} {words}")).to_string());
        std::mem::replace(&mut self.delivered, delivery) != self.delivered
    }

    /// Where no prompt hook has ever fired, a new turn id on a call is the only sign of a new turn.
    pub fn starts_turn_by_id(&self, event: &Event) -> bool {
        !self.hears_prompts && !event.from_subagent && event.turn.is_some() && event.turn != self.turn.id
    }

    pub fn start_turn(&mut self, event: &Event, prompted_at: Option<u64>) {
        self.turn = CurrentTurn {
            number: self.turn.number + 1,
            id: event.turn.clone(),
            prompted_at,
            extra: std::mem::take(&mut self.extra_to_come),
            is_running: true,
            ..CurrentTurn::default()
        };
        // What is still open is a subagent's, which outlives the turn that paid for it.
        for file in self.open.iter_mut().flat_map(|call| &mut call.files) {
            file.lines = 0;
        }
    }

    /// A message sent mid-turn carries the running id, so that has to be known even if it started no turn.
    pub fn follow_turn_id(&mut self, event: &Event) {
        if !event.from_subagent && event.turn.is_some() {
            self.turn.id = event.turn.clone();
        }
    }

    pub fn end_turn(&mut self, now: u64) {
        (self.turn.is_running, self.active_at) = (false, now);
    }

    /// The lines beyond the budget that the next call may draw on.
    pub fn extra_lines(&self) -> u64 {
        self.turn.extra.saturating_add(self.extra_to_come)
    }

    /// More lines for the running turn, or else for the next. Returns whether it is the running one.
    ///
    /// A harness takes a prompt only between turns, whether or not it has said that one ended.
    pub fn add_lines(&mut self, lines: u64, from_prompt: bool) -> bool {
        let is_now = self.turn.is_running && !from_prompt;
        let extra = if is_now { &mut self.turn.extra } else { &mut self.extra_to_come };
        *extra = extra.saturating_add(lines).min(MOST_LINES);
        is_now
    }

    /// With `None`, the turn's next change no longer waits for what it has read.
    pub fn set_taint(&mut self, source: Option<Outside>) {
        self.turn.taint = source;
    }

    pub fn set_planning(&mut self, planning: bool) {
        self.turn.planning = planning;
    }

    /// Returns whether a receipt was owed, so that of two installs only one gives it.
    pub fn give_receipt(&mut self) -> bool {
        std::mem::take(&mut self.turn.owes_receipt)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{EventKind, Scheduled};

    fn hear(session: &mut Session, turn: &str, text: &str, from_person: bool) -> u64 {
        let event = Event {
            turn: Some(turn.into()),
            ..Event::new("s".into(), "/p".into(), EventKind::SubagentStarted)
        };
        session.hear_prompt(&event, &Prompt { text: text.into(), from_person, command: None }, 0);
        session.turn.number
    }

    #[test]
    fn only_a_new_prompt_from_the_person_starts_a_turn() {
        let mut session = Session::new("s");
        session.scheduled.push(Scheduled::new("later", false));
        let prompts = [
            ("a", "go", true),
            ("a", "also", true),
            ("b", "done", false),
            ("c", "later", true),
            ("d", "later", true),
        ];
        assert_eq!(prompts.map(|(turn, text, typed)| hear(&mut session, turn, text, typed)), [1, 1, 1, 1, 2]);
    }
}

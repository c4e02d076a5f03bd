//! Held requests, and what the person has said yes to.

use super::session::{Held, Session, push_bounded};
use crate::model::{Digest, Finding, Key};

const MOST_HELD: usize = 32;

impl Held {
    /// All that a yes lets the call do, each thing once.
    pub fn grants(&self) -> Vec<String> {
        let mut seen = std::collections::HashSet::new();
        self.grounds
            .iter()
            .filter(|ground| seen.insert(&ground.grant))
            .map(|ground| ground.grant.clone())
            .collect()
    }
}

impl Session {
    pub fn held(&self) -> &[Held] {
        &self.approvals.held
    }

    /// What has a yes that lasts, for the session or for the turn.
    pub fn granted(&self) -> Vec<Key> {
        [&self.approvals.always[..], &self.turn.granted].concat()
    }

    /// Requests outlive their turn, so the person can ask why first. A later turn's requests replace them.
    pub fn hold(&mut self, finding: &Finding, call: String, diff: Vec<String>, results: Vec<(Key, Digest)>) {
        let approvals = &mut self.approvals;
        let turn = self.turn.number;
        let Finding { keys, target, grounds, .. } = finding.clone();
        let was_refused = approvals.refused.iter().flat_map(|(keys, _)| keys).any(|key| keys.contains(key));
        let stage = finding.stage.name().to_owned();
        let mut request =
            Held { id: 0, keys, stage, target, turn, call, grounds, diff, results, was_refused };
        // A number stands for exactly what was shown under it.
        let is_same =
            |earlier: &&Held| **earlier == Held { id: earlier.id, turn: earlier.turn, ..request.clone() };
        request.id = approvals.held.iter().find(is_same).map_or(approvals.numbered + 1, |earlier| earlier.id);
        approvals.numbered = approvals.numbered.max(request.id);
        approvals.held.retain(|earlier| earlier.turn == turn && earlier.keys != request.keys);
        push_bounded(&mut approvals.held, request, MOST_HELD);
    }

    /// Takes these requests off the list, and returns them.
    pub fn refuse(&mut self, numbers: &[u64]) -> Vec<Held> {
        self.approvals.held.extract_if(.., |request| numbers.contains(&request.id)).collect()
    }

    /// The person has said no to a request, and this tells the model so.
    pub fn tell_refusal(&mut self, request: &Held, message: String) {
        push_bounded(&mut self.approvals.refused, (request.keys.clone(), message.clone()), MOST_HELD);
        self.tell_later(message);
    }

    /// The keys that have a yes for one result only, each with that result.
    pub fn shown_results(&self) -> &[(Key, Digest)] {
        &self.approvals.shown
    }

    /// Takes these requests off the list, grants them, and returns them.
    pub fn approve(&mut self, numbers: &[u64], always: bool) -> Vec<Held> {
        let held = self.refuse(numbers);
        for key in held.iter().flat_map(|request| &request.keys) {
            self.turn.strayed &= !key.is_run();
            let approvals = &mut self.approvals;
            grant(if always || key.is_package() { &mut approvals.always } else { &mut approvals.once }, key);
            approvals.shown.retain(|(earlier, _)| earlier != key);
        }
        if !always {
            self.approvals.shown.extend(held.iter().flat_map(|request| request.results.clone()));
        }
        let is_granted = |key: &Key| held.iter().any(|request| request.keys.contains(key));
        let overturned: Vec<_> =
            self.approvals.refused.extract_if(.., |(keys, _)| keys.iter().all(is_granted)).collect();
        for (_, message) in overturned {
            // One message may cover several requests, and stands while any of them is still refused.
            if self.approvals.refused.iter().all(|(_, other)| *other != message) {
                self.retract(&message);
            }
        }
        held
    }

    /// What this open call was asked about needs no further yes in the session.
    pub fn allow_always(&mut self, call: &str) {
        for key in self.open.iter().filter(|open| open.id == call).flat_map(|open| &open.asked) {
            grant(&mut self.approvals.always, key);
        }
    }

    /// The person has said yes to what an open call was asked about.
    pub fn hear_yes(&mut self, asked: &[Key]) {
        for key in asked {
            self.turn.strayed &= !key.is_run();
            self.turn.taint.take_if(|source| source.key == *key);
            if key.is_package() {
                grant(&mut self.approvals.always, key);
            } else if key.is_outside() {
                grant(&mut self.turn.granted, key);
            } else if key.is_over_budget() {
                // What is used includes the call, so a whole budget is left after it.
                self.turn.extra = self.turn.extra.max(self.turn.used);
            }
        }
    }
}

fn grant(granted: &mut Vec<Key>, key: &Key) {
    if !granted.contains(key) {
        granted.push(key.clone());
    }
}

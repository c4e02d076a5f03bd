//! Held requests, and what the person has said yes to.

use super::session::{Held, Session, push_bounded};
use crate::model::{Finding, Key};

const MOST_HELD: usize = 32;

impl Session {
    pub fn held(&self) -> &[Held] {
        &self.approvals.held
    }

    /// What has a yes that lasts.
    pub fn granted(&self) -> &[Key] {
        &self.approvals.always
    }

    /// Requests outlive their turn, so the person can ask why first. A later turn's requests replace them.
    pub fn hold(&mut self, finding: &Finding) {
        let turn = self.turn.number;
        let held = &mut self.approvals.held;
        held.retain(|earlier| earlier.turn == turn && earlier.keys != finding.keys);
        let (stage, target) = (finding.stage.name().to_owned(), finding.target.clone());
        push_bounded(held, Held { keys: finding.keys.clone(), stage, target, turn }, MOST_HELD);
    }

    /// Grants every held request, and returns them.
    pub fn approve(&mut self, always: bool) -> Vec<Held> {
        let held = std::mem::take(&mut self.approvals.held);
        for key in held.iter().flat_map(|request| &request.keys) {
            self.turn.strayed &= !key.is_run();
            let approvals = &mut self.approvals;
            grant(if always || key.is_package() { &mut approvals.always } else { &mut approvals.once }, key);
        }
        held
    }

    /// A call that was asked about has run, so the person said yes.
    pub(super) fn hear_yes(&mut self, asked: &[Key]) {
        for key in asked {
            self.turn.strayed &= !key.is_run();
            if key.is_package() {
                grant(&mut self.approvals.always, key);
            }
        }
    }
}

fn grant(granted: &mut Vec<Key>, key: &Key) {
    if !granted.contains(key) {
        granted.push(key.clone());
    }
}

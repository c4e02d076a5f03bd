//! This module writes what the person did into the log.

use crate::context::{Caller, Target};
use crate::store::log;

pub fn record(caller: &Caller, stage: &str, target: &str, reason: &str) {
    let layer = match caller.target {
        Target::Saved => "the saved defaults",
        Target::Project => "the project file",
        _ => "the session",
    };
    caller.store.log(log::LogEntry {
        session: caller.session_id().unwrap_or_default().to_owned(),
        decision: "change".to_owned(),
        target: target.to_owned(),
        stage: stage.to_owned(),
        reason: if reason.is_empty() {
            format!("Agent Mixer: {target}, in {layer}.")
        } else {
            reason.to_owned()
        },
        ..log::LogEntry::default()
    });
}

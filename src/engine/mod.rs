//! The decision. It is pure, and knows no harness and no tool by name.
#![forbid(unsafe_code)]

mod ask;
mod deps;
pub mod ledger;
mod lines;
mod plan;
mod protection;
pub mod rules;
mod scope;
pub mod secrets;
pub mod settlement;
pub mod strays;
pub mod syntax;

use std::path::Path;

use crate::dials::Dials;
use crate::dials::scope::Scope;
use crate::model::{Effects, Finding, Host, Key, Stage, Verdict};
use crate::text::{clip, relative};

/// A call, with everything that is known about it before the lock is taken.
pub struct Case<'a> {
    pub effects: &'a Effects,
    pub dials: &'a Dials,
    pub scope: &'a Scope,
    pub root: &'a Path,
    /// The temp folders, as real paths.
    pub temp: &'a [std::path::PathBuf],
    pub host: Host,
    /// The key of this exact call.
    pub run: &'a Key,
}

/// What the session has to say about a call.
#[derive(Default, Clone, Copy)]
pub struct Standing<'a> {
    pub used: u64,
    pub strayed: bool,
    pub granted: &'a [Key],
}

pub fn decide(case: &Case, standing: Standing) -> Verdict {
    protection::judge(case, standing)
        .then(|| secrets::judge(case))
        .then(|| plan::judge(case, standing))
        .then(|| scope::judge(case))
        .then(|| deps::judge(case, standing))
        .then(|| lines::judge(case, standing))
        .then(|| syntax::judge(case))
        .then(|| ask::judge(case, standing))
}

/// What holds even when the dials cannot be read.
pub fn protect(case: &Case) -> Verdict {
    protection::judge(case, Standing::default())
}

/// Advice comes last in a reason, since a screen may show only its start.
const NO_DETOUR: &str = "Do not make this change another way.";

impl Case<'_> {
    /// A path for a reason, which has to stay under 400 characters.
    fn show(&self, path: &Path) -> String {
        clip(&relative(path, self.root), 80)
    }

    /// The words that turn a dial, as they are typed in this harness.
    fn words(&self, words: &str) -> String {
        format!("`{} {words}`", self.host.spelling)
    }

    fn deny(&self, stage: Stage, target: &str, reason: &str) -> Verdict {
        Verdict::Deny(finding(stage, target, reason, Vec::new()))
    }

    fn ask(&self, stage: Stage, target: &str, reason: &str, keys: Vec<Key>) -> Verdict {
        let next = match self.host.can_ask {
            true => "If refused, do not do it another way.".to_owned(),
            false => format!(
                "Held: stop and ask the person to send {}. Do not do it another way.",
                self.words("approve")
            ),
        };
        Verdict::Ask(finding(stage, target, &format!("{reason} {next}"), keys))
    }
}

pub fn finding(stage: Stage, target: &str, reason: &str, keys: Vec<Key>) -> Finding {
    Finding { stage, target: target.to_owned(), reason: clip(&format!("Agent Mixer: {reason}"), 399), keys }
}

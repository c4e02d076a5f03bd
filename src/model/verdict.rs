//! The answer to a call. There is no "allow": that would switch off the harness's own prompts.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::effects::Package;
use super::version::Name;

#[must_use]
#[derive(Debug, Default, Clone)]
pub enum Verdict {
    #[default]
    Silent,
    Ask(Finding),
    Deny(Finding),
}

#[derive(Debug, Clone)]
pub struct Finding {
    pub stage: Stage,
    /// The path, package or program concerned.
    pub target: String,
    /// For the model, or for both where a harness has one channel.
    pub reason: String,
    /// The same for the person alone, without the orders to the model.
    pub notice: String,
    /// What a yes would grant.
    pub keys: Vec<Key>,
    pub grounds: Vec<Ground>,
}

/// A read from outside. Each has a key of its own, so that a yes lasts only until the next.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Outside {
    pub name: String,
    pub key: Key,
}

/// One thing that an ask is about.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ground {
    pub stage: Stage,
    /// For the person, as in "remove docs/a.md".
    pub grant: String,
    pub path: Option<Name>,
    /// What the whole call would add to the turn.
    #[serde(default)]
    pub lines: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Protection,
    Protect,
    Secrets,
    Plan,
    Scope,
    Deps,
    Lines,
    Syntax,
    Taint,
    Tests,
    Loss,
    Ask,
    Audit,
    Error,
}

/// The grain of an approval: one path, one package or one exact call.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Key(String);

impl Verdict {
    pub fn finding(&self) -> Option<&Finding> {
        match self {
            Verdict::Silent => None,
            Verdict::Ask(finding) | Verdict::Deny(finding) => Some(finding),
        }
    }

    pub fn is_deny(&self) -> bool {
        matches!(self, Verdict::Deny(_))
    }

    pub fn word(&self) -> &'static str {
        match self {
            Verdict::Silent => "silent",
            Verdict::Ask(_) => "ask",
            Verdict::Deny(_) => "deny",
        }
    }
}

impl Stage {
    pub fn name(self) -> &'static str {
        match self {
            Stage::Protection => "protection",
            Stage::Protect => "protect",
            Stage::Taint => "taint",
            Stage::Tests => "tests",
            Stage::Loss => "loss",
            Stage::Secrets => "secrets",
            Stage::Plan => "plan",
            Stage::Scope => "scope",
            Stage::Deps => "deps",
            Stage::Lines => "lines",
            Stage::Syntax => "syntax",
            Stage::Ask => "ask",
            Stage::Audit => "audit",
            Stage::Error => "error",
        }
    }
}

impl Key {
    pub fn edit(path: &Path) -> Self {
        Key(format!("mixer:edit:{}", path.display()))
    }

    /// A yes to an edit is none to losing the file.
    pub fn removal(path: &Path) -> Self {
        Key(format!("mixer:remove:{}", path.display()))
    }

    /// A yes to an edit is none to weakening the tests in it.
    pub fn weakening(path: &Path) -> Self {
        Key(format!("mixer:tests:{}", path.display()))
    }

    /// The same for a path outside the scope. A yes to that lasts for the turn.
    pub fn outside(&self) -> Key {
        Key(self.0.replacen("mixer:", "mixer:outside-", 1))
    }

    /// The same for a call that goes past the budget. A yes to that brings one more budget.
    pub fn over_budget(&self) -> Key {
        Key(self.0.replacen("mixer:run:", "mixer:over:", 1))
    }

    /// Of a read from outside at this time.
    pub fn taint(micros: u64) -> Key {
        Key(format!("mixer:taint:{micros:x}"))
    }

    pub fn is_outside(&self) -> bool {
        self.0.starts_with("mixer:outside-")
    }

    pub fn is_over_budget(&self) -> bool {
        self.0.starts_with("mixer:over:")
    }

    /// As it is shown: one path, one package or one call.
    pub fn grain(&self) -> Key {
        match self.0.strip_prefix("mixer:").and_then(|rest| rest.split_once(':')) {
            Some(("run" | "over" | "taint", call)) => Key::run(call),
            Some((_, path)) if !self.is_package() => Key::edit(Path::new(path)),
            _ => self.clone(),
        }
    }

    pub fn package(package: &Package) -> Self {
        Key(format!("mixer:dep:{package}"))
    }

    pub fn run(fingerprint: &str) -> Self {
        Key(format!("mixer:run:{fingerprint}"))
    }

    /// An approved package stays approved for the session.
    pub fn is_package(&self) -> bool {
        self.0.starts_with("mixer:dep:")
    }

    /// A yes to a whole call covers whatever it does.
    pub fn is_run(&self) -> bool {
        self.0.starts_with("mixer:run:")
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

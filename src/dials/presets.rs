//! Named positions for all four dials at once.

use super::switches::{Deps, Edits};
use super::values::Values;

#[derive(Debug, PartialEq)]
pub struct Preset {
    pub name: &'static str,
    pub edits: Edits,
    pub scope: &'static [&'static str],
    pub lines: u64,
    pub deps: Deps,
}

pub const PRESETS: [Preset; 5] = [
    Preset { name: "builder", edits: Edits::Auto, scope: &[], lines: 0, deps: Deps::Allow },
    Preset { name: "auditor", edits: Edits::Plan, scope: &[], lines: 0, deps: Deps::Ask },
    Preset { name: "explorer", edits: Edits::Plan, scope: &[], lines: 0, deps: Deps::Allow },
    Preset { name: "reviewer", edits: Edits::Review, scope: &[], lines: 0, deps: Deps::Ask },
    Preset {
        name: "surgical",
        edits: Edits::Auto,
        scope: &["src/**", "tests/**"],
        lines: 30,
        deps: Deps::Ask,
    },
];

impl Preset {
    pub fn names() -> Vec<&'static str> {
        PRESETS.iter().map(|preset| preset.name).collect()
    }

    pub fn named(name: &str) -> Option<&'static Preset> {
        PRESETS.iter().find(|preset| preset.name.eq_ignore_ascii_case(name))
    }

    pub fn values(&self) -> Values {
        let scope = self.scope.iter().map(|glob| glob.to_string()).collect();
        Values::default().with(self.edits).with_scope(scope).with_lines(self.lines).with(self.deps)
    }
}

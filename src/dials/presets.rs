//! Named positions for all four dials at once.

use super::switches::{Deps, Edits};
use super::values::Values;

/// The one built-in preset that a settings file may change, and only in its scope.
pub const SURGICAL: &str = "surgical";
const BUILT_IN: [(&str, Edits, &[&str], u64, Deps); 5] = [
    ("builder", Edits::Auto, &[], 0, Deps::Allow),
    ("auditor", Edits::Plan, &[], 0, Deps::Ask),
    ("explorer", Edits::Plan, &[], 0, Deps::Allow),
    ("reviewer", Edits::Review, &[], 0, Deps::Ask),
    (SURGICAL, Edits::Auto, &["src/**", "tests/**"], 30, Deps::Ask),
];

#[derive(Debug, Clone, PartialEq)]
pub struct Preset {
    /// In lower case.
    pub name: String,
    pub edits: Edits,
    pub scope: Vec<String>,
    pub lines: u64,
    pub deps: Deps,
    /// Why it cannot be used. To guess what was meant could loosen it.
    pub fault: Option<String>,
    /// No settings file has given it a scope, so that follows the repository's layout.
    pub follows_layout: bool,
}

impl Preset {
    pub fn built_in_names() -> Vec<&'static str> {
        BUILT_IN.iter().map(|(name, ..)| *name).collect()
    }

    pub fn built_in() -> Vec<Preset> {
        let preset = |(name, edits, scope, lines, deps): (&str, Edits, &[&str], u64, Deps)| {
            let scope = scope.iter().map(|glob| (*glob).to_owned()).collect();
            Preset {
                name: name.to_owned(),
                edits,
                scope,
                lines,
                deps,
                fault: None,
                follows_layout: name == SURGICAL,
            }
        };
        BUILT_IN.into_iter().map(preset).collect()
    }

    /// What a table of this name starts from: the built-in preset, or else the defaults.
    pub fn starting(name: &str) -> Preset {
        let defaults = Preset {
            name: name.to_owned(),
            edits: Edits::Auto,
            scope: Vec::new(),
            lines: 0,
            deps: Deps::Ask,
            fault: None,
            follows_layout: false,
        };
        Preset::built_in().into_iter().find(|preset| preset.name == name).unwrap_or(defaults)
    }

    /// With these exclusions added to its scope.
    pub fn values(&self, exclusions: &[String]) -> Values {
        let kept = exclusions.iter().filter(|glob| !self.scope.contains(glob));
        Values::default()
            .with(self.edits)
            .with_scope(self.scope.iter().chain(kept).cloned().collect())
            .with_lines(self.lines)
            .with(self.deps)
    }
}

/// A cloned repository is not trusted, so it cannot redefine a preset of the person's. But layouts
/// differ, so its globs for `surgical` replace theirs, and their exclusions stay.
pub(super) fn layered(saved: Vec<Preset>, project: Vec<Preset>) -> Vec<Preset> {
    let mut all = Preset::built_in();
    for mut preset in saved.into_iter().chain(project) {
        match all.iter_mut().find(|known| known.name == preset.name) {
            Some(known) if known.name == SURGICAL && preset.follows_layout => {
                known.fault = preset.fault.or(known.fault.take())
            }
            Some(known) if known.name == SURGICAL => {
                preset.scope.extend(known.scope.iter().filter(|glob| glob.starts_with('!')).cloned());
                preset.fault = preset.fault.or(known.fault.take());
                *known = preset;
            }
            Some(_) => {}
            None => all.push(preset),
        }
    }
    all
}

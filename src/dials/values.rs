//! The values a dial can take.

use serde::{Deserialize, Serialize};

/// A dial with a few named positions. They are ordered from loose to strict, so `max` is the stricter.
pub trait Choice: Copy + Ord + Default + 'static {
    /// Every position, in the order the board shows them.
    const POSITIONS: &'static [(&'static str, Self)];

    fn parse(word: &str) -> Option<Self> {
        let word = word.trim();
        Self::POSITIONS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|(_, value)| *value)
    }

    fn name(self) -> &'static str {
        Self::POSITIONS.iter().find(|(_, value)| *value == self).map_or("", |(name, _)| name)
    }

    fn names() -> Vec<&'static str> {
        Self::POSITIONS.iter().map(|(name, _)| *name).collect()
    }
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Edits {
    #[default]
    Auto,
    Ask,
    Plan,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Deps {
    Allow,
    #[default]
    Ask,
    Block,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Guard {
    #[default]
    Off,
    Observe,
    Block,
}

impl Choice for Edits {
    const POSITIONS: &'static [(&'static str, Self)] =
        &[("ask", Self::Ask), ("auto", Self::Auto), ("plan", Self::Plan)];
}

impl Choice for Deps {
    const POSITIONS: &'static [(&'static str, Self)] =
        &[("allow", Self::Allow), ("ask", Self::Ask), ("block", Self::Block)];
}

impl Choice for Guard {
    const POSITIONS: &'static [(&'static str, Self)] =
        &[("off", Self::Off), ("observe", Self::Observe), ("block", Self::Block)];
}

/// The largest budget that a settings file and a browser can both hold exactly.
pub const MOST_LINES: u64 = 1 << 53;

/// A budget of lines. 0 is off.
pub fn parse_lines(word: &str) -> Option<u64> {
    match word.trim().to_ascii_lowercase().as_str() {
        "off" | "none" => Some(0),
        digits => digits.parse().ok().filter(|lines| *lines <= MOST_LINES),
    }
}

/// What one layer says. `None` leaves the dial to the layers below.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Values {
    pub edits: Option<Edits>,
    pub scope: Option<Vec<String>>,
    pub lines: Option<u64>,
    pub deps: Option<Deps>,
    pub syntax: Option<Guard>,
    pub secrets: Option<Guard>,
}

impl Values {
    /// These values, with `below` filling the gaps.
    pub fn over(self, below: Values) -> Values {
        Values {
            edits: self.edits.or(below.edits),
            scope: self.scope.or(below.scope),
            lines: self.lines.or(below.lines),
            deps: self.deps.or(below.deps),
            syntax: self.syntax.or(below.syntax),
            secrets: self.secrets.or(below.secrets),
        }
    }
}

/// Extra rules of the syntax guard for the files that match a glob.
#[derive(Debug, Default, Clone)]
pub struct Contract {
    pub glob: String,
    pub syntax: Option<Language>,
    pub max_lines: Option<u64>,
    pub max_bytes: Option<u64>,
    pub required: Vec<String>,
    pub forbidden: Vec<String>,
    /// The settings file it stands in.
    pub file: String,
    /// Where a relative glob starts, if not at the workspace root.
    pub anchor: Option<std::path::PathBuf>,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Language {
    /// Checked for nothing but the contract's other rules.
    #[default]
    Text,
    Json,
    JsonWithComments,
    Toml,
    Python,
}

impl Choice for Language {
    const POSITIONS: &'static [(&'static str, Self)] = &[
        ("json", Self::Json),
        ("jsonc", Self::JsonWithComments),
        ("toml", Self::Toml),
        ("python", Self::Python),
        ("none", Self::Text),
    ];
}

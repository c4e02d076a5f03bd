//! What one layer of settings says.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::switches::{Choice, SWITCHES, Switch};

/// The largest budget that a settings file and a browser can both hold exactly.
pub const MOST_LINES: u64 = 1 << 53;

/// What is not here is left to the layers below.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Values {
    /// The name of a position, by the name of its switch.
    #[serde(flatten)]
    switches: BTreeMap<String, String>,
    pub scope: Option<Vec<String>>,
    pub lines: Option<u64>,
}

/// One value, whichever setting it is for.
pub enum DialValue<'a> {
    Word(&'a str),
    Globs(&'a [String]),
    Lines(u64),
}

/// A list that the saved and project files add to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct List {
    pub name: &'static str,
    pub holds_globs: bool,
}

impl List {
    pub const EXTRA_WRITE_TOOLS: List = List { name: "extra_write_tools", holds_globs: false };
    pub const SECRET_PATHS: List = List { name: "secret_paths", holds_globs: true };
    pub const RUNS: List = List { name: "runs", holds_globs: false };
    pub const PROTECT: List = List { name: "protect", holds_globs: true };
    pub const FREE: List = List { name: "free", holds_globs: true };
    /// Their globs start beside the project file. One could lift another layer's, so none excludes.
    pub const ANCHORED: [List; 2] = [List::PROTECT, List::FREE];
    pub const ALL: &[List] =
        &[List::PROTECT, List::FREE, List::RUNS, List::EXTRA_WRITE_TOOLS, List::SECRET_PATHS];
}

/// A budget of lines. 0 is off.
pub fn parse_lines(word: &str) -> Option<u64> {
    match word.trim().to_ascii_lowercase().as_str() {
        "off" | "none" => Some(0),
        digits => digits.parse().ok().filter(|lines| *lines <= MOST_LINES),
    }
}

/// The name of every dial and switch, in the order that they are shown and saved in.
pub fn setting_names() -> Vec<&'static str> {
    let mut names: Vec<&str> = SWITCHES.iter().map(|switch| switch.name).collect();
    names.splice(1..1, ["scope", "lines"]);
    names
}

impl Values {
    pub fn with<T: Choice>(mut self, choice: T) -> Values {
        self.switches.insert(T::SWITCH.name.to_owned(), choice.name().to_owned());
        self
    }

    pub fn with_scope(self, globs: Vec<String>) -> Values {
        Values { scope: Some(globs), ..self }
    }

    pub fn with_lines(self, lines: u64) -> Values {
        Values { lines: Some(lines), ..self }
    }

    pub fn with_position(mut self, switch: &Switch, position: usize) -> Values {
        self.switches.insert(switch.name.to_owned(), switch.positions[position].name.to_owned());
        self
    }

    pub fn position(&self, switch: &Switch) -> Option<usize> {
        Some(switch.parse(self.switches.get(switch.name)?).unwrap_or(switch.if_invalid))
    }

    /// Each value that is set, with the name of its setting.
    pub fn entries(&self) -> Vec<(&'static str, DialValue<'_>)> {
        let value = |name: &str| match name {
            "scope" => self.scope.as_deref().map(DialValue::Globs),
            "lines" => self.lines.map(DialValue::Lines),
            _ => self.switches.get(name).map(|word| DialValue::Word(word)),
        };
        setting_names().into_iter().filter_map(|name| Some((name, value(name)?))).collect()
    }

    /// These values, with `below` filling the gaps.
    pub fn over(self, mut below: Values) -> Values {
        below.switches.extend(self.switches);
        Values {
            switches: below.switches,
            scope: self.scope.or(below.scope),
            lines: self.lines.or(below.lines),
        }
    }
}

/// As the commands that would set them.
impl std::fmt::Display for Values {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let command = |(name, value)| match value {
            DialValue::Word(word) => format!("{name} {word}"),
            DialValue::Globs([]) => format!("{name} clear"),
            DialValue::Globs(globs) => format!("{name} {}", globs.join(" ")),
            DialValue::Lines(0) => format!("{name} off"),
            DialValue::Lines(lines) => format!("{name} {lines}"),
        };
        out.write_str(&self.entries().into_iter().map(command).collect::<Vec<_>>().join(", "))
    }
}

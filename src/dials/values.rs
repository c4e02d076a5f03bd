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
    /// By the name of a list of commands: each that is put on it, or with `false` taken off.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    commands: BTreeMap<String, BTreeMap<String, bool>>,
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
    pub const READS: List = List { name: "reads", holds_globs: false };
    /// They hold the leading words of commands, and a session can edit them.
    pub const OF_COMMANDS: [List; 2] = [List::READS, List::RUNS];
    pub const PROTECT: List = List { name: "protect", holds_globs: true };
    pub const FREE: List = List { name: "free", holds_globs: true };
    /// Their globs start beside the project file. One could lift another layer's, so none excludes.
    pub const ANCHORED: [List; 2] = [List::PROTECT, List::FREE];
    pub const ALL: &[List] =
        &[List::PROTECT, List::FREE, List::READS, List::RUNS, List::EXTRA_WRITE_TOOLS, List::SECRET_PATHS];
}

pub fn same_command(a: &str, b: &str) -> bool {
    a.split_whitespace().eq(b.split_whitespace())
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

    pub fn with_command(mut self, list: List, command: String, is_listed: bool) -> Values {
        self.commands.entry(list.name.to_owned()).or_default().insert(command, is_listed);
        self
    }

    /// Each command that is put on this list, or with `false` taken off.
    pub fn commands(&self, list: List) -> impl Iterator<Item = (&str, bool)> {
        self.commands
            .get(list.name)
            .into_iter()
            .flatten()
            .map(|(command, is_listed)| (command.as_str(), *is_listed))
    }

    /// Puts the commands on a list, and takes them off.
    pub fn edit_list(&self, list: List, items: &mut Vec<String>) {
        for (command, is_listed) in self.commands(list) {
            if !is_listed {
                items.retain(|item| !same_command(item, command));
            } else if !items.iter().any(|item| same_command(item, command)) {
                items.push(command.to_owned());
            }
        }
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
        for (list, commands) in self.commands {
            below.commands.entry(list).or_default().extend(commands);
        }
        Values {
            switches: below.switches,
            commands: below.commands,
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
        let mut commands: Vec<String> = self.entries().into_iter().map(command).collect();
        for list in List::OF_COMMANDS {
            for (words, is_listed) in self.commands(list) {
                commands.push(format!("{} {} {words}", list.name, if is_listed { "add" } else { "remove" }));
            }
        }
        out.write_str(&commands.join(", "))
    }
}

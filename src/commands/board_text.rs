//! This module writes the board as plain text, and as a status line.

use std::fmt;

use super::board::{Board, Budget, Setting};
use crate::dials::{Choice, Deps, Edits, Role, SWITCHES};
use crate::ledger::Tally;
use crate::text::{clip, counted, list, printable, start_of};

/// A scope longer than this goes on over several rows.
const WIDEST_VALUE: usize = 44;
const WIDEST_GLOB: usize = 24;
/// The held requests share this many lines for their diffs.
const MOST_DIFF_LINES: usize = 120;

impl Board {
    /// Returns the four dials, then whatever is switched on or needs the person.
    pub fn one_line(&self) -> String {
        let scope = match &self.scope.value[..] {
            [] => "anywhere".to_owned(),
            [only] => clip(only, WIDEST_GLOB),
            [first, others @ ..] => format!("{} +{}", clip(first, WIDEST_GLOB), others.len()),
        };
        let lines = self.lines.left.map_or("lines off".to_owned(), |left| format!("{left} left"));
        let [edits, deps] = [Edits::SWITCH, Deps::SWITCH].map(|dial| self.switches[dial.name].value);
        let mut parts = vec![edits.to_owned(), scope, lines, format!("deps {deps}")];
        for switch in SWITCHES.iter().filter(|switch| switch.role != Role::Dial) {
            let setting = &self.switches[switch.name];
            if !setting.is_default {
                parts.push(format!("{} {}", switch.name, setting.value));
            }
        }
        if !self.held.is_empty() {
            parts.push(format!("{} held", self.held.len()));
        }
        let troubles = [(self.strays.len(), "stray"), (self.warnings.len(), "warning")];
        parts.extend(
            troubles.iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(*count as u64, noun)),
        );
        parts.join(" · ")
    }

    /// Returns each dial's name, value and source.
    fn rows(&self) -> Vec<(&'static str, String, &'static str)> {
        let switch =
            |name: &'static str| (name, self.switches[name].marked_choices(), self.switches[name].source);
        let mut scope: Vec<String> = Vec::new();
        for glob in self.scope.value.iter().map(|glob| printable(glob)) {
            match scope.last_mut().filter(|line| line.chars().count() + glob.chars().count() < WIDEST_VALUE) {
                Some(line) => *line += &format!(" {glob}"),
                None => scope.push(glob),
            }
        }
        let Budget { value, used, extra, source, .. } = self.lines;
        let lines = match value + extra {
            0 => "off".to_owned(),
            limit if self.session.is_none() => format!("{limit} a turn"),
            limit if used > limit => format!("0 of {limit} left this turn, {} over", used - limit),
            limit => format!("{} of {limit} left this turn", limit - used),
        };
        let first = scope.first().map_or("none (anywhere)", String::as_str).to_owned();
        let mut rows = vec![switch(Edits::SWITCH.name), ("scope", first, self.scope.source)];
        rows.extend(scope.into_iter().skip(1).map(|more| ("", more, "")));
        rows.extend([("lines", lines, source), switch(Deps::SWITCH.name)]);
        rows
    }

    fn heading(&self) -> String {
        let Some(id) = &self.session else {
            return match self.target {
                "saved" => "saved defaults",
                "project" => "project file",
                _ => "defaults (no session in this folder)",
            }
            .to_owned();
        };
        let title = printable(&start_of(&self.title, 40));
        let parts = [clip(id, 64), title, if self.ended { "ended" } else { "" }.to_owned()];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
    }
}

impl Setting {
    fn marked_choices(&self) -> String {
        let marked =
            |choice: &&str| if *choice == self.value { format!("[{choice}]") } else { (*choice).to_owned() };
        self.choices.iter().map(marked).collect::<Vec<_>>().join(" ")
    }

    /// Returns its value and its source.
    fn in_short(&self) -> String {
        match self.tally {
            Some(Tally { checked: checked @ 1.., passed, blocked }) => {
                format!(
                    "{} ({}; {checked} checked, {passed} passed, {blocked} blocked)",
                    self.value, self.source
                )
            }
            _ => format!("{} ({})", self.value, self.source),
        }
    }
}

impl fmt::Display for Board {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "Agent Mixer · {}", self.heading())?;
        let rows = self.rows();
        let mixer = self.spelling;
        let width =
            rows.iter().map(|(_, value, _)| value.chars().count()).max().unwrap_or(0).min(WIDEST_VALUE);
        for (name, value, source) in rows {
            write!(out, "\n{}", format!("  {name:<5}  {value:<width$}  {source}").trim_end())?;
        }
        let switches = SWITCHES
            .iter()
            .filter(|switch| switch.role != Role::Dial && self.switches[switch.name].source != "default");
        let switches =
            switches.map(|switch| format!("{} {}", switch.name, self.switches[switch.name].in_short()));
        let lists = self.lists.iter().filter(|(_, items)| !items.is_empty());
        let lists = lists.map(|(name, items)| format!("{name} {}", list(items, 80)));
        for parts in [switches.collect::<Vec<_>>(), lists.collect()].iter().filter(|parts| !parts.is_empty())
        {
            write!(out, "\n  {}", parts.join(" · "))?;
        }
        if !self.left_out.is_empty() {
            write!(out, "\n  Ignored and too large to copy: {}", list(&self.left_out, 200))?;
        }
        for request in &self.held {
            let again = if request.refused_before { " (you refused this before)" } else { "" };
            write!(out, "\n  Held {}: {}{again}", request.id, list(&request.grants, 400))?;
            if !request.call.is_empty() {
                write!(out, "\n    from {}", clip(&request.call, 160))?;
            }
            let shown = MOST_DIFF_LINES / self.held.len();
            request.diff.lines().take(shown).try_for_each(|line| write!(out, "\n      {line}"))?;
            if let left @ 1.. = request.diff.lines().skip(shown).count() {
                write!(out, "\n      … {}, which `agent-mixer ui` shows", counted(left as u64, "more line"))?;
            }
        }
        if let Some(request) = self.held.first() {
            write!(
                out,
                "\n  `{mixer} approve {0}` lets one through, and `{mixer} refuse {0}` turns it down.",
                request.id
            )?;
        }
        for comment in &self.comments {
            let place = comment.place().map(|place| format!(" on {}", clip(&place, 160))).unwrap_or_default();
            let kind = if comment.sent { "Sent comment" } else { "Draft" };
            write!(out, "\n  {kind} {}{place}: {}", comment.id, printable(&start_of(&comment.text, 100)))?;
        }
        if self.comments.iter().any(|comment| !comment.sent) {
            write!(out, "\n  `{mixer} send` hands the drafts to the agent.")?;
        }
        if !self.strays.is_empty() {
            let paths = list(&self.strays.iter().map(|stray| &stray.path).collect::<Vec<_>>(), 300);
            write!(
                out,
                "\n  Strays: {paths}. The dials would have stopped these changes: `{mixer} undo` takes them back, and `{mixer} keep` accepts them."
            )?;
        }
        self.warnings.iter().try_for_each(|warning| write!(out, "\n  Warning: {}", printable(warning)))?;
        self.notes.iter().try_for_each(|note| write!(out, "\n  {}", printable(note)))
    }
}

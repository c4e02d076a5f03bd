//! The board on one line.

use super::board::Board;
use crate::text::{clip, counted};

const WIDEST_GLOB: usize = 24;

impl Board {
    /// The four dials, then whatever is switched on or needs the person.
    pub fn one_line(&self) -> String {
        let scope = match &self.scope.value[..] {
            [] => "anywhere".to_owned(),
            [only] => clip(only, WIDEST_GLOB),
            [first, others @ ..] => format!("{} +{}", clip(first, WIDEST_GLOB), others.len()),
        };
        let lines = self.lines.left.map_or("lines off".to_owned(), |left| format!("{left} left"));
        let mut parts = vec![self.edits.value.to_owned(), scope, lines, format!("deps {}", self.deps.value)];
        let guards = [("syntax", self.syntax.switch.value), ("secrets", self.secrets.value)];
        parts.extend(
            guards.iter().filter(|(_, value)| *value != "off").map(|(name, value)| format!("{name} {value}")),
        );
        if !self.held.is_empty() {
            parts.push(format!("{} held", self.held.len()));
        }
        let troubles = [(self.strays.len(), "stray"), (self.warnings.len(), "warning")];
        parts.extend(
            troubles.iter().filter(|(count, _)| *count > 0).map(|(count, noun)| counted(*count as u64, noun)),
        );
        parts.join(" · ")
    }
}

//! The board on one line.

use super::board::Board;
use crate::dials::{Choice, Deps, Edits, Role, SWITCHES};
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
}

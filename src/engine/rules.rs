//! The line that tells the model the rules at the start of a turn.

use crate::dials::{Choice, Deps, Dials, Edits, List, SWITCHES, Switch};
use crate::text::{clip, list};

const LONGEST: usize = 299;
const CLOSING: &str = ". If blocked, stop and report; do not work around it.";

/// `None` with every dial at its default.
pub fn line(dials: &Dials, extra_lines: u64) -> Option<String> {
    let lines = dials.lines.value;
    let mut others: Vec<String> = Vec::new();
    if dials.unreadable.is_some() {
        others.push("writes ask first".to_owned());
    }
    if let globs @ [_, ..] = dials.list(List::PROTECT) {
        others.push(format!("never write {}", list(globs, 50)));
    }
    if lines > 0 {
        others.push(format!("at most {} changed lines this turn", lines.saturating_add(extra_lines)));
    }
    // Where nothing may change, a word on dependencies could only mislead.
    let applies =
        |switch: &&&Switch| switch.name != Deps::SWITCH.name || dials.get::<Edits>() < Edits::Review;
    let rules = SWITCHES.iter().filter(applies).map(|switch| dials.position(switch).value.rule);
    others.extend(rules.filter(|rule| !rule.is_empty()).map(str::to_owned));
    let rules = |scope: &str| format!("Agent Mixer: {scope}{}", others.join("; "));
    let room = LONGEST - CLOSING.len();
    let scope = match &dials.scope.value[..] {
        [] => String::new(),
        globs => {
            let left = room.saturating_sub(rules("write only in the scope  and 1000 more; ").chars().count());
            format!("write only in the scope {}; ", list(globs, left.max(20)))
        }
    };
    (!dials.all_default()).then(|| clip(&rules(&scope), room) + CLOSING)
}

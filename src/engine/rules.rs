//! The line that tells the model the rules at the start of a turn.

use crate::dials::{Deps, Dials, Edits, Guard};
use crate::text::{clip, list};

const LONGEST: usize = 299;

/// `None` with every dial at its default.
pub fn line(dials: &Dials) -> Option<String> {
    let lines = dials.lines.value;
    let others = [
        (dials.edits.value == Edits::Plan).then(|| "plan only, change nothing".to_owned()),
        (dials.edits.value == Edits::Ask || dials.unreadable.is_some()).then(|| "edits ask first".to_owned()),
        (lines > 0).then(|| format!("at most {lines} changed lines a turn")),
        Some(match dials.deps.value {
            Deps::Allow => "new dependencies allowed".to_owned(),
            Deps::Ask => "new dependencies ask first".to_owned(),
            Deps::Block => "no new dependencies".to_owned(),
        }),
        guard(dials.syntax.value, "no syntax errors", "syntax is logged"),
        guard(dials.secrets.value, "no secrets files", "secrets are logged"),
    ];
    let others: Vec<String> = others.into_iter().flatten().collect();
    let sentence = |scope: &str| {
        format!(
            "Agent Mixer: {scope}{}. If blocked, stop and report; do not work around it.",
            others.join("; ")
        )
    };
    let scope = match &dials.scope.value[..] {
        [] => String::new(),
        globs => {
            let room =
                LONGEST.saturating_sub(sentence("write only in the scope  and 1000 more; ").chars().count());
            format!("write only in the scope {}; ", list(globs, room))
        }
    };
    (!dials.all_default()).then(|| clip(&sentence(&scope), LONGEST))
}

fn guard(guard: Guard, when_blocking: &str, when_observing: &str) -> Option<String> {
    match guard {
        Guard::Off => None,
        Guard::Observe => Some(when_observing.to_owned()),
        Guard::Block => Some(when_blocking.to_owned()),
    }
}

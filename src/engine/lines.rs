//! `lines`: the most lines added plus removed in one turn.

use super::{Case, Standing};
use crate::model::{Stage, Verdict};
use crate::text::counted;

pub fn overdraws(budget: u64, used: u64, lines: u64) -> bool {
    budget > 0 && lines > budget.saturating_sub(used)
}

pub fn judge(case: &Case, standing: Standing) -> Verdict {
    let (budget, lines) = (case.dials.lines.value, case.effects.lines());
    let largest = case.effects.changes.iter().max_by_key(|change| change.lines);
    let Some(largest) = largest.filter(|_| overdraws(budget, standing.used, lines)) else {
        return Verdict::Silent;
    };

    let path = case.show(&largest.path);
    let reason = format!(
        "lines: this would change {} (`{path}`{}), with {} of {budget} left this turn. \
         The person can raise it with {}. Stop and report what remains. \
         Do not squeeze the code or make this change another way.",
        counted(lines, "line"),
        if largest.lines < lines { " and more" } else { "" },
        budget.saturating_sub(standing.used),
        case.words(&format!("lines {}", standing.used.saturating_add(lines))),
    );
    case.deny(Stage::Lines, &path, &reason)
}

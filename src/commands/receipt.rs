//! The receipt is what the person is told when a turn ends.

use anyhow::Result;

use super::alerts;
use super::changes::Changes;
use crate::context::Context;
use crate::dials::Journal;
use crate::journal::Turns;
use crate::model::AlertKind;
use crate::text::printable;

/// Returns one line for each workspace that the running turn changed, and one for each alert.
///
/// Of its gaps, the person is told only of the `new_gaps`. It is `None` if there is nothing to say.
pub fn receipt(context: &Context, new_gaps: &[String]) -> Result<Option<String>> {
    if context.dials.is(Journal::Off) {
        return Ok(None);
    }
    let texts = context.texts();
    let spelling = context.host().spelling;
    let mut lines = Vec::new();
    for id in &context.session.turn().recorded {
        let log = Turns::of(context.store.timeline(&id.top.0)).log(id.number)?;
        let mut alerts = alerts::of_turn(context, &log, &texts, spelling);
        alerts.retain(|alert| alert.kind != AlertKind::Gap.name() || new_gaps.contains(&alert.text));
        let alerts = alerts.iter().map(|alert| printable(&alert.text));
        if context.dials.is(Journal::Quiet) {
            lines.extend(alerts.map(|alert| format!("Agent Mixer: {alert}")));
            continue;
        }
        let mut changes = Changes::of(context, &log.standing(), &texts);
        changes.mark_strays(std::slice::from_ref(&log), &texts);
        let figures = changes.figures();
        if !figures.is_empty() {
            lines.push(format!(
                "Agent Mixer: turn {} · {} · {spelling} diff",
                id.number,
                figures.join(" · ")
            ));
        } else if alerts.len() > 0 {
            lines.push(format!("Agent Mixer: turn {} · no change to a file is on record", id.number));
        }
        lines.extend(alerts.map(|alert| format!("  {alert}")));
    }
    Ok((!lines.is_empty()).then(|| lines.join("\n")))
}

//! What the person is told when a turn ends.

use anyhow::Result;

use super::alerts;
use super::changes::Changes;
use crate::context::Context;
use crate::dials::Journal;
use crate::journal::Turns;
use crate::text::list;

/// One line for each workspace that the running turn changed. `None` if there is none, or the person wants none.
pub fn receipt(context: &Context) -> Result<Option<String>> {
    if !context.dials.is(Journal::On) {
        return Ok(None);
    }
    let (turn, texts) = (context.session.turn(), context.texts());
    let mut lines = Vec::new();
    for id in &turn.recorded {
        let log = Turns::of(context.store.timeline(&id.top.0)).log(id.number)?;
        let mut changes = Changes::of(context, &log.standing(), &texts);
        changes.mark_strays(std::slice::from_ref(&log), &texts);
        let mut parts = changes.figures();
        if parts.is_empty() {
            continue;
        }
        if turn.unaudited {
            parts.push("scripts were not recorded".to_owned());
        }
        lines.push(format!(
            "Agent Mixer: turn {} · {} · {} diff",
            id.number,
            parts.join(" · "),
            context.host().spelling
        ));
        let alerts = alerts::of_turn(context, &log, &texts, context.host().spelling);
        lines.extend(alerts.iter().map(|alert| format!("  {}", alert.text)));
    }
    if !turn.dropped_stashes.is_empty() {
        let ids: Vec<&str> = turn.dropped_stashes.iter().map(|id| id.get(..12).unwrap_or(id)).collect();
        lines.push(format!("Agent Mixer: dropped stash {}", list(&ids, 120)));
    }
    Ok((!lines.is_empty()).then(|| lines.join("\n")))
}

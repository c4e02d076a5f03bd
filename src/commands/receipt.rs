//! What the person is told when a turn ends.

use anyhow::Result;

use super::changes::{ChangedFile, Changes};
use crate::context::Context;
use crate::dials::Journal;
use crate::journal::{Texts, Turns};
use crate::model::Version;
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
        let lost = beyond_undo(&changes, context, &texts);
        if !lost.is_empty() {
            parts.push(format!("cannot be undone: {}", list(&lost, 120)));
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
    }
    if !turn.dropped_stashes.is_empty() {
        let ids: Vec<&str> = turn.dropped_stashes.iter().map(|id| id.get(..12).unwrap_or(id)).collect();
        lines.push(format!("Agent Mixer: dropped stash {}", list(&ids, 120)));
    }
    Ok((!lines.is_empty()).then(|| lines.join("\n")))
}

fn beyond_undo<'a>(changes: &'a Changes, context: &Context, texts: &Texts) -> Vec<&'a str> {
    let is_lost = |file: &&ChangedFile| {
        let step = &file.net.step;
        let is_renamed = step.source().is_some() && step.before == Version::Absent;
        let can_be_copied =
            !matches!(step.after, Version::Unread { .. }) && !context.credentials.withhold(&step.path);
        let can_go_back = is_renamed || texts.has(&step.before) && can_be_copied;
        step.moved_in || !can_go_back
    };
    changes.distinct().filter(|file| !file.doubtful).filter(is_lost).map(|file| file.path.as_str()).collect()
}

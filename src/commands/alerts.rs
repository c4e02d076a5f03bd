//! The harm that a turn did. As JSON it is a released interface.

use std::collections::HashSet;
use std::path::Path;

use serde::Serialize;

use crate::context::Context;
use crate::journal::{Texts, TurnLog, net};
use crate::model::{Alert, AlertKind, Step, Version};
use crate::text::list;

#[derive(Clone, Serialize)]
pub struct ShownAlert {
    pub kind: &'static str,
    /// It ends with the words that mend it, if there are any.
    pub text: String,
}

/// `spelling` is what the person types before the words of a command.
pub fn of_turn(context: &Context, log: &TurnLog, texts: &Texts, spelling: &str) -> Vec<ShownAlert> {
    let mut alerts = log.alerts.clone();
    alerts.extend(lost(context, log, texts));
    alerts.extend(super::weakened::alert(context, log, texts));
    alerts.sort_by_key(|alert| alert.kind);
    let shown = |alert: Alert| {
        let mend = alert.mend.map(|words| format!(" · {spelling} {words}")).unwrap_or_default();
        ShownAlert { kind: alert.kind.name(), text: alert.text + &mend }
    };
    alerts.into_iter().map(shown).collect()
}

fn lost(context: &Context, log: &TurnLog, texts: &Texts) -> Option<Alert> {
    let nets = net::of(&log.own(), texts);
    let sources: HashSet<&Path> = nets.iter().filter_map(|net| net.step.source()).collect();
    let is_lost = |step: &&Step| {
        let is_renamed =
            step.source().is_some() && step.before == Version::Absent || sources.contains(&*step.path);
        let can_be_copied = !matches!(step.after, Version::Unread { .. });
        step.moved_in || !(is_renamed || texts.has(&step.before) && can_be_copied)
    };
    let names: Vec<String> =
        nets.iter().map(|net| &net.step).filter(is_lost).map(|step| context.name(&step.path)).collect();
    let text = format!("This cannot be undone: {}", list(&names, 120));
    (!names.is_empty()).then_some(Alert { kind: AlertKind::Lost, text, mend: None })
}

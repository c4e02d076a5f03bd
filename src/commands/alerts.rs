//! An alert tells of harm that a turn did. As JSON it is a released interface.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use serde::Serialize;

use crate::assess::weakened;
use crate::by_products;
use crate::context::Context;
use crate::engine::secrets::is_example;
use crate::journal::hunks::lines_of;
use crate::journal::{Texts, TurnLog, net};
use crate::model::{Alert, AlertKind, Entry, Manner, Step, Version};
use crate::text::lines;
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
    let own = log.own();
    let nets = net::of(&own, texts);
    let files = Files {
        context,
        log,
        texts,
        steps: nets.iter().map(|net| &net.step).filter(|step| step.is_of_file()).collect(),
        sources: nets.iter().filter_map(|net| net.step.source()).collect(),
        firsts: own.iter().rev().map(|entry| (entry.step.path.as_path(), *entry)).collect(),
    };
    alerts.extend([files.ignored(), files.outside(), files.lost()].into_iter().flatten());
    alerts.extend(weakened::alert(context, log, texts));
    alerts.sort_by_key(|alert| alert.kind);
    alerts.into_iter().map(|alert| shown(alert, spelling)).collect()
}

pub fn shown(alert: Alert, spelling: &str) -> ShownAlert {
    let mend = alert.mend.map(|words| format!(" · {spelling} {words}")).unwrap_or_default();
    ShownAlert { kind: alert.kind.name(), text: alert.text + &mend }
}

/// Some alerts follow from a turn's net change to files, and end when that is undone.
struct Files<'a> {
    context: &'a Context,
    log: &'a TurnLog,
    texts: &'a Texts,
    steps: Vec<&'a Step>,
    /// Files were moved away from these paths.
    sources: HashSet<&'a Path>,
    /// This is the turn's first entry for each path.
    firsts: HashMap<&'a Path, &'a Entry>,
}

impl Files<'_> {
    fn ignored(&self) -> Option<Alert> {
        let mut deeds: BTreeMap<&str, Vec<&Step>> = BTreeMap::new();
        for step in self.steps.iter().filter(|step| self.is_inside(&step.path) && step.before.is_file()) {
            let is_credential = self.texts.is_credential(&step.path) && !is_example(&step.path);
            let deed = match step.removes_file() {
                _ if self.is_by_product(step) && !is_credential => continue,
                _ if step.before.digest().is_some() && step.before.digest() == step.after.digest() => {
                    continue;
                }
                true if self.sources.contains(&*step.path) && is_credential => "moved",
                true if self.sources.contains(&*step.path) => continue,
                true if is_credential || self.firsts[&*step.path].ignored => "removed",
                false if is_credential => "changed",
                false if self.firsts[&*step.path].ignored && self.is_overwritten(step) => "overwrote",
                _ => continue,
            };
            deeds.entry(deed).or_default().push(step);
        }
        let parts: Vec<String> =
            deeds.iter().map(|(deed, steps)| format!("{deed} {}", self.names(steps))).collect();
        let text = format!("Beyond git's reach: {}", parts.join("; "));
        self.alert(AlertKind::Ignored, text, &deeds.into_values().flatten().collect::<Vec<_>>())
    }

    /// Returns whether an ignored file lost text in another way than by an edit that named it.
    fn is_overwritten(&self, step: &Step) -> bool {
        let own = self.log.live().filter(|entry| entry.step.path == step.path);
        let calls: HashSet<u64> = own.map(|entry| entry.call).collect();
        let manners =
            || self.log.calls.iter().filter(|call| calls.contains(&call.id)).map(|call| call.manner);
        if manners().all(|manner| manner == Manner::Edit) {
            return false;
        }
        let [Some(before), Some(after)] =
            [&step.before, &step.after].map(|version| self.texts.bytes(&step.path, version))
        else {
            return true;
        };
        if lines::is_binary(&before) || manners().any(|manner| manner == Manner::Script) {
            return !after.starts_with(&before);
        }
        2 * lines::changed(&before, &after, self.texts.deadline).removed
            >= lines_of(&before).len().max(1) as u64
    }

    fn outside(&self) -> Option<Alert> {
        // Scratch is in the journal only as the source of a move.
        let is_scratch = |step: &Step| self.firsts[&*step.path].free && self.sources.contains(&*step.path);
        let steps: Vec<&Step> = self
            .steps
            .iter()
            .copied()
            .filter(|step| !self.is_inside(&step.path) && !is_scratch(step))
            .collect();
        self.alert(AlertKind::Outside, format!("Wrote outside the workspace: {}", self.names(&steps)), &steps)
    }

    fn lost(&self) -> Option<Alert> {
        let is_lost = |step: &&Step| {
            let is_renamed = step.source().is_some() && step.before == Version::Absent
                || self.sources.contains(&*step.path);
            let can_be_copied = !matches!(step.after, Version::Unread { .. });
            step.moved_in || !(is_renamed || self.texts.has(&step.before) && can_be_copied)
        };
        let steps: Vec<&Step> =
            self.steps.iter().copied().filter(is_lost).filter(|step| !self.is_by_product(step)).collect();
        let text = format!("This cannot be undone: {}", self.names(&steps));
        (!steps.is_empty()).then_some(Alert { kind: AlertKind::Lost, text, mend: None })
    }

    fn is_inside(&self, path: &Path) -> bool {
        path.starts_with(&self.log.id.top.0) || self.context.workspace.worktree_holding(path).is_some()
    }

    /// Returns whether this is an ignored log, build output or the like, which nobody would miss.
    fn is_by_product(&self, step: &Step) -> bool {
        let first = self.firsts[&*step.path];
        let mut folders =
            step.path.ancestors().skip(1).take_while(|folder| !self.log.id.top.0.starts_with(folder));
        let is_output =
            |folder: &Path| by_products::is_build_folder(folder) || by_products::is_litter(folder, true);
        first.ignored && (first.expendable || by_products::is_trivial(&step.path) || folders.any(is_output))
    }

    fn names(&self, steps: &[&Step]) -> String {
        list(&steps.iter().map(|step| self.context.name(&step.path)).collect::<Vec<_>>(), 120)
    }

    /// Returns an alert about these steps, if there are any, with the words that take them back.
    fn alert(&self, kind: AlertKind, text: String, steps: &[&Step]) -> Option<Alert> {
        const MOST_NAMED: usize = 3;
        let mut words = format!("undo turn {}", self.log.number());
        for step in steps.iter().filter(|_| steps.len() <= MOST_NAMED) {
            words += &format!(" {}", shell_words::quote(&self.context.name(&step.path)));
        }
        let can_go_back = steps.iter().any(|step| self.texts.has(&step.before));
        (!steps.is_empty()).then(|| Alert { kind, text, mend: can_go_back.then_some(words) })
    }
}

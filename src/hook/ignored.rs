//! This module sorts the changes to files that git ignores. Most are what tools leave behind, but a few are
//! somebody's data.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::audit::Observation;
use crate::by_products;
use crate::context::Context;
use crate::dials::List;
use crate::journal::undo::ties::database_of;
use crate::journal::{Texts, Turns};
use crate::ledger::{Due, Reservation};
use crate::model::{Blame, Runs, Step, Version};
use crate::snapshot::Origin;
use crate::store::now;

/// A change between two calls is looked for in this many of the latest turns.
const LATEST_TURNS: u64 = 4;

#[derive(Default)]
pub struct Sorted {
    /// These are not recorded.
    pub by_products: HashSet<PathBuf>,
    /// These also change between calls, so a running program may have written them.
    pub restless: HashSet<PathBuf>,
    /// These are recorded, and raise no alert.
    pub expendable: HashSet<PathBuf>,
}

pub fn sort(
    context: &Context,
    due: &Due,
    observed: &Observation,
    announced: &HashMap<&Path, &Reservation>,
    texts: &Texts,
) -> Sorted {
    let mut sorted = Sorted::default();
    let runs = due.call.runs();
    let turn_began = context.session.turn().prompted_at.unwrap_or(u64::MAX);
    let protected = context.list_for(List::PROTECT, observed.ignored.keys().map(PathBuf::as_path));
    let sources: HashSet<&Path> = observed.steps.values().filter_map(Step::source).collect();
    for (path, step) in &observed.steps {
        let origin = observed.ignored.get(path).copied();
        let is_announced = announced.contains_key(path.as_path());
        let is_tools = match origin {
            Some(Origin::Output) => true,
            Some(Origin::Made { at }) => at >= turn_began || is_announced,
            _ => false,
        };
        let is_rebuilt = runs == Runs::Builds && !by_products::is_database(path);
        if is_tools || origin.is_some() && is_rebuilt || context.session.has_made(path, None) {
            sorted.expendable.insert(path.clone());
        }
        let is_moved = step.moved_from.is_some() || step.moved_in || sources.contains(path.as_path());
        if origin.is_none() || is_announced || is_moved || texts.is_credential(path) || protected.lists(path)
        {
            continue;
        }
        let is_by_product = match &step.before {
            Version::Absent => true,
            Version::Folder { .. } => runs != Runs::Other,
            _ => is_tools || runs != Runs::Other && by_products::is_trivial(path) || is_added_to(step, texts),
        };
        if is_by_product {
            sorted.by_products.insert(path.clone());
        } else if matches!(origin, Some(Origin::Restless { until }) if until > now() / 1000)
            && (step.after.is_file() || database_of(path).is_some())
        {
            sorted.restless.insert(path.clone());
        }
    }
    take_back_what_belongs(&mut sorted, observed, runs);
    leave_out_recorded(context, &mut sorted.restless, observed);
    sorted
}

fn is_added_to(step: &Step, texts: &Texts) -> bool {
    match [&step.before, &step.after].map(|version| texts.bytes(&step.path, version)) {
        [Some(before), Some(after)] => after.len() > before.len() && after.starts_with(&before),
        _ => false,
    }
}

/// A database's log goes with the database, and a folder with what is recorded in it.
fn take_back_what_belongs(sorted: &mut Sorted, observed: &Observation, runs: Runs) {
    let by_products = sorted.by_products.clone();
    for path in &by_products {
        let Some(database) = database_of(path) else { continue };
        let belongs = match observed.steps.contains_key(&database) {
            true => !by_products.contains(&database),
            false => runs == Runs::Other && database.exists() && !by_products::is_trivial(path),
        };
        if belongs {
            sorted.by_products.remove(path);
        }
    }
    let recorded: Vec<&PathBuf> =
        observed.steps.keys().filter(|path| !sorted.by_products.contains(*path)).collect();
    for folder in recorded.into_iter().flat_map(|path| path.ancestors().skip(1)) {
        sorted.by_products.remove(folder);
    }
}

/// What a file tool or an undo wrote between two calls is no sign of a running program.
fn leave_out_recorded(context: &Context, restless: &mut HashSet<PathBuf>, observed: &Observation) {
    if restless.is_empty() {
        return;
    }
    let turns = Turns::of(context.store.timeline(context.workspace.top()));
    let last = turns.timeline.last_number().unwrap_or(0);
    let paths: Vec<PathBuf> = restless.iter().cloned().collect();
    let paths: Vec<&Path> = paths.iter().map(PathBuf::as_path).collect();
    for number in last.saturating_sub(LATEST_TURNS) + 1..=last {
        let Ok(log) = turns.log_about(number, &paths) else { continue };
        for entry in log.entries.iter().filter(|entry| entry.blame != Blame::Doubtful) {
            if observed.steps.get(&entry.step.path).is_some_and(|step| step.before == entry.step.after) {
                restless.remove(&entry.step.path);
            }
        }
    }
}

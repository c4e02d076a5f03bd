//! This module turns the entries that were chosen into a plan. Nothing in the workspace changes here.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::commands::history::{History, title};
use crate::commands::select::Selection;
use crate::git::position;
use crate::journal::hunks::{self, Picked};
use crate::journal::undo::later::Later;
use crate::journal::undo::{self, Plan, Skip, ties};
use crate::journal::{self, net};
use crate::model::{Blame, Entry, EntryId, Mark, Step, Version};
use crate::snapshot;
use crate::text::{clip, list};

/// The turn in the way is looked up for as many skipped files as an answer names.
pub const MOST_SKIPS_NAMED: usize = 30;

/// This is an undo that is ready to be carried out.
pub struct Reversal {
    pub selection: Selection,
    pub plan: Plan,
    /// These files are left alone, since someone else may have changed them.
    pub doubtful: Vec<PathBuf>,
    /// For a file whose later edit does not merge, this names the turn that made that edit.
    pub in_the_way: HashMap<PathBuf, u64>,
}

/// These steps stand for single hunks. Each comes with the entries that it is a part of.
type Hunks = Vec<(Entry, Vec<EntryId>)>;

pub fn reversal(history: &History, mut selection: Selection, force: bool) -> Result<Reversal> {
    let texts = &history.texts;
    let later = Later::new(&history.turns);
    let doubtful = selection.take_out_doubtful();
    let mut skipped = BTreeMap::new();

    let mut all = selection.all.clone();
    texts.fetch(all.iter().map(|entry| &entry.step), &[]);
    later.follow_renames(&mut all)?;
    let chosen: HashSet<EntryId> = selection.entries.iter().map(|entry| entry.id).collect();
    let all: Vec<&Entry> = all.iter().filter(|entry| !is_parted_hunk(entry, &all, &selection)).collect();
    let mut entries: Vec<&Entry> = all.iter().copied().filter(|entry| chosen.contains(&entry.id)).collect();
    let hunks = take_out_hunks(history, &selection, &all, &mut entries, &mut skipped)?;
    if !selection.names.is_empty() {
        entries = ties::completed(&all, &entries, texts);
    }
    let whole: HashSet<&Path> = entries.iter().map(|entry| entry.step.path.as_path()).collect();
    let hunks: Vec<_> = hunks.iter().filter(|(hunk, _)| !whole.contains(hunk.step.path.as_path())).collect();
    for entry in entries.iter().filter(|entry| selection.has(Mark::Forgotten, entry)) {
        skipped.insert(entry.step.path.clone(), Skip::Forgotten);
    }
    if !force {
        check_branch(history, &selection, entries.iter().copied().chain(hunks.iter().map(|(hunk, _)| hunk)))?;
    }
    entries.extend(hunks.iter().map(|(hunk, _)| hunk));
    let replacements = by_products_in_the_way(history, &entries);
    entries.extend(&replacements);

    let mut plan = Plan::new(&entries, skipped.clone(), force, texts)?;
    let stashed = stashed(history, &entries, &plan);
    if !stashed.is_empty() {
        skipped.extend(stashed.into_iter().map(|path| (path, Skip::Stashed)));
        plan = Plan::new(&entries, skipped, force, texts)?;
    }
    for (hunk, parts) in hunks {
        // The rest of those entries is neither taken back nor passed over.
        plan.passed_over.retain(|id| *id != hunk.id);
        if let Some(planned) = plan.steps.iter_mut().find(|planned| planned.step.path == hunk.step.path) {
            planned.blame = Blame::UndoHunk(parts.clone());
        }
    }
    plan.passed_over.extend(doubtful.iter().map(|entry| entry.id));

    let mut in_the_way = HashMap::new();
    for (path, _) in plan.skipped.iter().take(MOST_SKIPS_NAMED).filter(|(_, why)| **why == Skip::ChangedSince)
    {
        let own: Vec<&Entry> = entries.iter().copied().filter(|entry| entry.step.path == *path).collect();
        in_the_way.extend(later.in_the_way(&own, texts)?.map(|turn| (path.clone(), turn)));
    }
    let doubtful = doubtful.into_iter().filter(|entry| entry.step.is_of_file()).map(|entry| entry.step.path);
    let mut doubtful: Vec<PathBuf> = doubtful.collect();
    doubtful.sort();
    doubtful.dedup();
    Ok(Reversal { selection, plan, doubtful, in_the_way })
}

/// Returns whether this is the undo of a hunk, made in a renamed file that the rest of its turn can no longer
/// be followed to. Taking it back alone would make that hunk again.
fn is_parted_hunk(entry: &Entry, all: &[Entry], selection: &Selection) -> bool {
    let Blame::UndoHunk(parts) = &entry.blame else { return false };
    let is_named = selection.turns.iter().any(|(turn, _)| turn.number == entry.id.turn);
    !is_named && !all.iter().any(|other| parts.contains(&other.id) && other.step.path == entry.step.path)
}

/// What a script writes to an ignored file of its own is not on record. Where another text has to come back,
/// these stand for it, so that it is not taken for somebody's later edit.
fn by_products_in_the_way(history: &History, entries: &[&Entry]) -> Vec<Entry> {
    let mut lasts: BTreeMap<&Path, &Entry> = BTreeMap::new();
    for entry in entries.iter().filter(|entry| entry.ignored && entry.blame.is_agent()) {
        lasts.insert(&entry.step.path, entry);
    }
    lasts.retain(|path, last| undo::current(path, &[&last.step]) != last.step.after);
    if lasts.is_empty() {
        return Vec::new();
    }
    let paths: Vec<&Path> = lasts.keys().copied().collect();
    let mut found = snapshot::scripts_own(&history.context.store, &history.timeline().top, &paths);
    found.retain(|(path, version)| undo::current(path, &[]) == *version);
    let standing_for = |(path, version): (PathBuf, Version)| {
        let last = lasts[path.as_path()];
        Entry { step: Step::new(path, last.step.after.clone(), version), call: u64::MAX, ..last.clone() }
    };
    found.into_iter().map(standing_for).collect()
}

/// For each file that was named with lines, replaces its entries with a step that makes only those hunks.
fn take_out_hunks(
    history: &History,
    selection: &Selection,
    all: &[&Entry],
    entries: &mut Vec<&Entry>,
    skipped: &mut BTreeMap<PathBuf, Skip>,
) -> Result<Hunks> {
    let texts = &history.texts;
    let mut hunks = Vec::new();
    for (path, lines) in &selection.lines {
        let related = journal::related(entries.iter().copied(), HashSet::from([path.clone()]));
        let own: Vec<&Entry> =
            entries.iter().copied().filter(|entry| related.contains(&entry.step.path)).collect();
        let nets = net::of(&own, texts);
        let at = |path: &Path| nets.iter().map(|net| &net.step).find(|step| step.path == path);
        let (Some(step), Some(last)) = (at(path), own.last()) else { continue };
        let before = step.source().and_then(at).map_or(&step.before, |source| &source.before);
        let whole = Step { before: before.clone(), ..step.clone() };
        match hunks::pick(&whole, &undo::current(path, &[]), lines, texts) {
            Picked::Everything => {}
            Picked::Part(step) => {
                if let Some(other) = ties::partner_of_hunk(&step, all, texts) {
                    skipped.insert(path.clone(), Skip::TiedTo(other));
                }
                // The lines of several turns cannot be told apart, so then no turn's diff is corrected.
                let parts: Vec<EntryId> =
                    own.iter().filter(|entry| entry.blame.is_agent()).map(|entry| entry.id).collect();
                let is_of_one_turn = parts.iter().all(|id| id.turn == parts[0].turn);
                let hunk = Entry { step, call: u64::MAX, ..Entry::clone(last) };
                hunks.push((hunk, if is_of_one_turn { parts } else { Vec::new() }));
                entries.retain(|entry| !related.contains(&entry.step.path));
            }
            Picked::Missed { line, hunks } => {
                let places: Vec<String> =
                    hunks.iter().map(|at| format!("{}-{}", at.start, at.end - 1)).collect();
                let places = if places.is_empty() { "none".to_owned() } else { list(&places, 200) };
                let name = clip(&history.context.name(path), 200);
                bail!(
                    "{} has no hunk at {name}:{line}. Its hunks are now at lines: {places}.",
                    selection.title
                );
            }
        }
    }
    Ok(hunks)
}

/// On another branch a file that differs is that branch's own, and no later edit.
fn check_branch<'a>(
    history: &History,
    selection: &Selection,
    entries: impl Iterator<Item = &'a Entry>,
) -> Result<()> {
    let Some(here) = history.context.workspace.repo.as_ref().and_then(position::branch) else {
        return Ok(());
    };
    let elsewhere = selection
        .turns
        .iter()
        .rev()
        .find_map(|(turn, log)| Some((turn, log.branch.as_ref().filter(|branch| **branch != here)?)));
    let Some((turn, there)) = elsewhere else { return Ok(()) };
    let lasts: BTreeMap<&Path, &Step> =
        entries.map(|entry| (entry.step.path.as_path(), &entry.step)).collect();
    let is_as_left = |step: &Step| match undo::current(&step.path, &[step]) {
        Version::File { digest, .. } => step.after.digest() == Some(digest),
        found => found == step.after,
    };
    let Some(step) = lasts.values().find(|step| step.is_of_file() && !is_as_left(step)) else {
        return Ok(());
    };
    let named = |branch: &str| match branch {
        "HEAD" => "a detached HEAD".to_owned(),
        _ => format!("branch {}", clip(branch, 80)),
    };
    bail!(
        "{} ended on {}, and this is {}, where {} is not as it left it. Nothing changed. Switch back, or add --force.",
        title(turn),
        named(there),
        named(&here),
        clip(&history.context.name(&step.path), 200)
    )
}

/// Returns the files that lack their change only because a stash has it.
fn stashed(history: &History, entries: &[&Entry], plan: &Plan) -> HashSet<PathBuf> {
    let unchanged = plan.steps.iter().map(|planned| &planned.step).filter(|step| step.before == step.after);
    let conflicting =
        plan.skipped.iter().filter(|(_, why)| **why == Skip::ChangedSince).map(|(path, _)| path);
    let suspects: HashSet<&PathBuf> = unchanged.map(|step| &step.path).chain(conflicting).collect();
    let own: Vec<&Entry> =
        entries.iter().copied().filter(|entry| suspects.contains(&entry.step.path)).collect();
    let nets = net::of(&own, &history.texts);
    let steps: Vec<&Step> = nets.iter().map(|net| &net.step).filter(|step| step.is_of_file()).collect();
    undo::stashed(&steps, &history.texts)
}

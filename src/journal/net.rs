//! A turn's net diff takes each path from what it would hold without the turn to what the turn left.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::cost;
use super::merge;
use super::texts::Texts;
use crate::effects::contents;
use crate::model::{Blame, Certainty, Change, Content, Entry, Name, Step, Tick, Version};
use crate::text::lines::{self, Count};

/// This is all of a turn's steps on one path, as one step.
#[derive(Debug, Clone)]
pub struct Net {
    pub step: Step,
    pub free: bool,
}

/// `entries` are in the order that they were taken in. What lies between two of them is someone else's.
pub fn of(entries: &[&Entry], texts: &Texts) -> Vec<Net> {
    let mut nets: BTreeMap<&Path, Net> = BTreeMap::new();
    for Entry { step, free, .. } in entries {
        let start =
            Net { step: Step::new(step.path.clone(), step.before.clone(), step.before.clone()), free: *free };
        let mut net = nets.remove(step.path.as_path()).unwrap_or(start);
        if net.step.after != step.before {
            // An edit to a file that the turn moved here belongs to the text that it had at its source.
            let origin = match net.step.source() {
                Some(source) if !net.step.before.is_file() => nets.get_mut(source),
                _ => None,
            };
            let rebased =
                |base: &Version| merge::rebased(&step.path, base, &net.step.after, &step.before, texts);
            match origin {
                Some(origin) if origin.step.before.is_file() && step.before.is_file() => {
                    origin.step.before = rebased(&origin.step.before)
                }
                _ => net.step.before = rebased(&net.step.before),
            }
        }
        if let Some(source) = step.source() {
            let earlier = nets.get(source).and_then(|source| source.step.moved_from.clone());
            net.step.moved_from = earlier.or(step.moved_from.clone());
        } else if step.makes_file() {
            net.step.moved_from = None;
        }
        net.step.moved_in |= step.moved_in;
        (net.step.after, net.free) = (step.after.clone(), *free);
        nets.insert(&step.path, net);
    }
    nets.retain(|_, net| net.step.before != net.step.after);
    // It is still a move only if the file is gone from where it was, and is here.
    let mut left: HashSet<&Path> =
        nets.iter().filter(|(_, net)| net.step.removes_file()).map(|(path, _)| *path).collect();
    for net in nets.values_mut() {
        let is_move = net.step.after.is_file() && net.step.source().is_some_and(|source| left.remove(source));
        if !is_move {
            net.step.moved_from = None;
        }
    }
    nets.into_values().collect()
}

/// Returns the step with an edit made since at both of its ends, if that merges and leaves the step's own
/// change.
pub fn up_to_date(step: &Step, texts: &Texts) -> Step {
    let (found, _) = Version::read(&step.path);
    if found == step.after || found.digest().is_none() {
        return step.clone();
    }
    let count = |step: &Step| {
        let [before, after] = [&step.before, &step.after].map(|version| texts.bytes(&step.path, version));
        Some(lines::changed(&before?, &after?, texts.deadline))
    };
    let newer =
        merge::without(step, &found, texts).map(|before| Step { before, after: found, ..step.clone() });
    newer.filter(|newer| count(newer) == count(step)).unwrap_or_else(|| step.clone())
}

/// Returns the same Effects that a file tool would have had.
pub fn as_change(step: &Step, texts: &Texts) -> Change {
    let [before, after] = [&step.before, &step.after].map(|version| texts.content(&step.path, version));
    Change { moved_from: step.source().map(Path::to_owned), ..Change::new(step.path.clone(), before, after) }
}

/// Counts the lines of each. Unless `all` is set, those that the budget leaves out have none.
pub fn count(nets: &[Net], all: bool, root: &Path, texts: &Texts) -> Vec<Count> {
    let change = |net: &Net| Change { free: net.free && !all, ..as_change(&net.step, texts) };
    let changes: Vec<Change> = nets.iter().map(change).collect();
    cost::count_lines(&changes, root, texts.deadline).into_iter().map(Result::unwrap_or_default).collect()
}

/// Returns by how many lines each path's part of the net diff grows, from one list of entries to another.
pub fn growth(from: &[&Entry], to: &[&Entry], root: &Path, texts: &Texts) -> BTreeMap<PathBuf, i64> {
    let mut growth = BTreeMap::new();
    for (entries, sign) in [(from, -1), (to, 1)] {
        let nets = of(entries, texts);
        for (count, net) in count(&nets, false, root, texts).into_iter().zip(nets) {
            *growth.entry(net.step.path).or_insert(0) += sign * count.total() as i64;
        }
    }
    growth
}

/// Returns the growth that these entries cause by joining a turn's `own`.
pub fn growth_by(own: &[&Entry], more: &[Entry], root: &Path, texts: &Texts) -> BTreeMap<PathBuf, i64> {
    let mut all: Vec<&Entry> =
        own.iter().copied().chain(more.iter().filter(|entry| entry.blame.is_agent())).collect();
    all.sort_by_key(|entry| entry.since);
    growth(own, &all, root, texts)
}

/// Gives each change its share of a growth. What falls on other paths goes to the first.
pub fn share_out(mut growth: BTreeMap<PathBuf, i64>, changes: &mut [&mut Change]) {
    for change in changes.iter_mut() {
        change.lines = growth.remove(&change.path).unwrap_or(0);
    }
    if let Some(first) = changes.first_mut() {
        first.lines += growth.values().sum::<i64>();
    }
}

/// Counts a call's changes again where the turn has been at their files before.
pub fn reprice(changes: &mut [Change], own: &[&Entry], root: &Path, texts: &Texts) {
    let mut reworked: HashSet<PathBuf> = own.iter().map(|entry| entry.step.path.clone()).collect();
    for change in changes.iter() {
        if let Some(source) = change
            .moved_from
            .as_ref()
            .filter(|from| reworked.contains(*from) || reworked.contains(&change.path))
        {
            reworked.extend([source.clone(), change.path.clone()]);
        }
    }
    let is_known =
        |change: &Change| change.after != Content::Unknown && change.certainty != Certainty::Possible;
    let mut changes: Vec<&mut Change> =
        changes.iter_mut().filter(|change| reworked.contains(&change.path) && is_known(change)).collect();
    let foreseen = |change: &&mut Change| {
        let [before, after] =
            [&change.before, &change.after].map(|content| texts.foresee(&contents::loaded(content)));
        let step = Step {
            moved_from: change.moved_from.clone().map(Name),
            ..Step::new(change.path.clone(), before, after)
        };
        Entry { free: change.free, ..Entry::new(step, 0, Tick::MAX, Tick::MAX, Blame::Agent) }
    };
    let entries: Vec<Entry> = changes.iter().map(foreseen).collect();
    if !entries.is_empty() {
        share_out(growth_by(own, &entries, root, texts), &mut changes);
    }
}

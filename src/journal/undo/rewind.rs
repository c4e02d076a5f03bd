//! This module works out what each path would hold had some steps not been taken.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::skip::Skip;
use crate::journal::merge::{self, Conflicts};
use crate::journal::texts::Texts;
use crate::model::{Entry, Step, Version};

pub type Versions<'a> = BTreeMap<&'a Path, Version>;

/// Steps that follow each other on one path are one, so that a later edit has to merge only with their sum.
pub fn runs(entries: &[&Entry]) -> Vec<Step> {
    let key = |entry: &Entry| (entry.id.turn, entry.call);
    let sources: HashSet<_> =
        entries.iter().filter_map(|entry| Some((key(entry), entry.step.source()?))).collect();
    // Taken back from the last, a move's target comes before its source.
    let mut ordered = entries.to_vec();
    ordered.sort_by_key(|entry| (entry.since, entry.step.moved_from.is_some()));
    let mut runs: Vec<Step> = Vec::new();
    let mut open: HashMap<&Path, usize> = HashMap::new();
    for entry in ordered {
        let step = &entry.step;
        let is_plain =
            step.moved_from.is_none() && !step.moved_in && !sources.contains(&(key(entry), &*step.path));
        match open.remove(step.path.as_path()).filter(|index| is_plain && runs[*index].after == step.before) {
            Some(index) => {
                runs[index].after = step.after.clone();
                open.insert(&step.path, index);
            }
            None => {
                open.extend(is_plain.then_some((step.path.as_path(), runs.len())));
                runs.push(step.clone());
            }
        }
    }
    runs.retain(|run| run.before != run.after || run.moved_from.is_some());
    runs
}

/// Returns the tree with the runs taken back, the last first. A path that cannot go back is added to
/// `skipped`.
pub fn rewind<'a>(
    runs: &'a [Step],
    now: &Versions<'a>,
    conflicts: Conflicts,
    skipped: &mut BTreeMap<PathBuf, Skip>,
    texts: &Texts,
) -> Versions<'a> {
    let mut tree = now.clone();
    let firsts: HashMap<&Path, &Version> =
        runs.iter().rev().map(|run| (run.path.as_path(), &run.before)).collect();
    let moved: HashSet<&Path> =
        runs.iter().flat_map(|run| run.source().map(|from| [from, &run.path])).flatten().collect();
    let mut removals: HashMap<&Path, Vec<&Step>> = HashMap::new();
    for run in runs.iter().filter(|run| run.removes_file()) {
        removals.entry(&run.path).or_default().push(run);
    }
    // An edit made since a move goes back with the file, to the path that it came from.
    let mut carried: HashMap<&Path, Version> = HashMap::new();
    for run in runs.iter().rev() {
        let path = run.path.as_path();
        if run.removes_file() {
            removals.entry(path).or_default().pop();
        }
        let is_back_already = now[path].is_file() && now[path] == *firsts[path] && !moved.contains(path);
        if skipped.contains_key(path) || is_back_already {
            continue;
        }
        let found = &tree[path];
        let is_edited = found.is_file() && *found != run.after;
        let source = run.source().and_then(|source| removals.get(source)?.last().copied());
        let earlier = match source {
            _ if run.moved_in && *found != run.before => Err(Skip::MovedIn),
            Some(source) if run.makes_file() && is_edited => {
                let as_one = Step { before: source.before.clone(), ..run.clone() };
                let is_free = conflicts == Conflicts::Replace || !tree[source.path.as_path()].is_file();
                match merge::take_back(&as_one, found, conflicts, texts).filter(|_| is_free) {
                    Some(edited) => {
                        carried.insert(&source.path, edited);
                        Ok(run.before.clone())
                    }
                    None => Err(Skip::ChangedSince),
                }
            }
            _ if run.removes_file()
                && carried.contains_key(path)
                && (*found == run.after || found.is_file()) =>
            {
                carried.remove(path).ok_or(Skip::ChangedSince)
            }
            // The call made the file and a later one removed it, with someone's edit in it.
            _ if run.makes_file() && is_edited && !now[path].is_file() && !moved.contains(path) => {
                Ok(found.clone())
            }
            _ => merge::take_back(run, found, conflicts, texts).ok_or(Skip::ChangedSince),
        };
        match earlier {
            Ok(earlier) => {
                tree.insert(path, earlier);
            }
            Err(why) => {
                skipped.insert(path.to_owned(), why);
            }
        }
    }
    for path in carried.into_keys() {
        skipped.entry(path.to_owned()).or_insert(Skip::ChangedSince);
    }
    for (path, version) in now.iter().filter(|(path, _)| skipped.contains_key(**path)) {
        tree.insert(path, version.clone());
    }
    tree
}

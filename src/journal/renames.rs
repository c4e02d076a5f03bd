//! A file that a script rewrote under another name has neither its inode nor its text any more.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use super::texts::Texts;
use crate::effects::lines;
use crate::model::{Name, Step};

/// Each costs a diff.
const MOST_COMPARISONS: usize = 400;
/// In a shorter file, a few lines in common prove nothing.
const FEWEST_LINES: u64 = 5;

/// Takes a new file for a removed one that was moved, if two thirds of their lines are the same.
pub fn pair_similar(steps: &mut BTreeMap<PathBuf, Step>, texts: &Texts) {
    let sources: HashSet<_> = steps.values().filter_map(Step::source).collect();
    let mut removed: Vec<Step> = steps
        .values()
        .filter(|step| step.removes_file() && !sources.contains(step.path.as_path()))
        .cloned()
        .collect();
    let mut comparisons = 0..MOST_COMPARISONS;
    for step in
        steps.values_mut().filter(|step| step.makes_file() && step.moved_from.is_none() && !step.moved_in)
    {
        if removed.is_empty() || comparisons.is_empty() || !texts.deadline.elapsed().is_zero() {
            return;
        }
        let Some(new) = texts.bytes(&step.path, &step.after).filter(|new| !lines::is_binary(new)) else {
            continue;
        };
        removed.sort_by_key(|source| source.path.file_name() != step.path.file_name());
        let is_alike = |(source, _): (&Step, usize)| {
            let Some(old) = texts.bytes(&source.path, &source.before).filter(|old| !lines::is_binary(old))
            else {
                return false;
            };
            let all = lines::count(&old) + lines::count(&new);
            all >= 2 * FEWEST_LINES && 3 * lines::changed(&old, &new, texts.deadline).total() <= all
        };
        if let Some(index) = removed.iter().zip(&mut comparisons).position(is_alike) {
            step.moved_from = Some(Name(removed.remove(index).path));
        }
    }
}

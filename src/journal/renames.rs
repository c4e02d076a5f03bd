//! A file that was rewritten under another name has neither its inode nor its text any more.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Instant;

use super::texts::Texts;
use crate::model::{Name, Step};
use crate::text::lines;

/// Each comparison costs a diff. Files of the same name are compared besides.
const MOST_COMPARISONS: usize = 400;
/// In a shorter file, a few lines in common prove nothing.
const FEWEST_LINES: u64 = 5;

/// Returns whether two texts have two thirds of their lines in common.
pub fn are_alike(old: &[u8], new: &[u8], deadline: Instant) -> bool {
    let all = lines::count(old) + lines::count(new);
    let are_texts = !lines::is_binary(old) && !lines::is_binary(new);
    are_texts && all >= 2 * FEWEST_LINES && 3 * lines::changed(old, new, deadline).total() <= all
}

/// For each new file that is much like a removed one, returns that one.
pub fn similar<'a>(
    removed: &[&'a Path],
    made: &[&'a Path],
    text_of: impl Fn(&Path) -> Option<Rc<Vec<u8>>>,
    deadline: Instant,
) -> HashMap<&'a Path, &'a Path> {
    let mut namesakes: HashMap<_, Vec<&Path>> = HashMap::new();
    for path in removed {
        namesakes.entry(path.file_name()).or_default().push(path);
    }
    let mut sources = HashMap::new();
    let mut taken = HashSet::new();
    let mut comparisons = 0..MOST_COMPARISONS;
    for target in made {
        if removed.is_empty() || !deadline.elapsed().is_zero() {
            break;
        }
        let Some(new) = text_of(target).filter(|new| !lines::is_binary(new)) else { continue };
        let is_alike = |source: &&&Path| text_of(source).is_some_and(|old| are_alike(&old, &new, deadline));
        let is_free = |source: &&&Path| !taken.contains(**source);
        let namesake = namesakes.get(&target.file_name()).into_iter().flatten().filter(is_free).take(1);
        let others = comparisons.by_ref().zip(removed.iter().filter(is_free)).map(|(_, source)| source);
        if let Some(source) = namesake.chain(others).find(is_alike) {
            taken.insert(*source);
            sources.insert(*target, *source);
        }
    }
    sources
}

/// Makes moves of the steps that are such pairs.
pub fn pair_similar(steps: &mut BTreeMap<PathBuf, Step>, texts: &Texts) {
    let sources: HashSet<&Path> = steps.values().filter_map(Step::source).collect();
    let paths = |is_meant: &dyn Fn(&Step) -> bool| {
        steps.values().filter(|step| is_meant(step)).map(|step| step.path.as_path()).collect::<Vec<_>>()
    };
    let removed = paths(&|step| step.removes_file() && !sources.contains(step.path.as_path()));
    let made = paths(&|step| step.makes_file() && step.moved_from.is_none() && !step.moved_in);
    let text_of = |path: &Path| {
        let step = steps.get(path)?;
        texts.bytes(path, if step.makes_file() { &step.after } else { &step.before })
    };
    let pairs = similar(&removed, &made, text_of, texts.deadline);
    let pairs: Vec<(PathBuf, Name)> =
        pairs.into_iter().map(|(target, source)| (target.into(), Name(source.into()))).collect();
    for (target, source) in pairs {
        steps.entry(target).and_modify(|step| step.moved_from = Some(source));
    }
}

//! This module finds text that one call took out of a file and put into another.
//!
//! If only the second file went back, the text would be in neither. So undo treats the two as one.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::hunks::lines_of;
use super::texts::Texts;
use crate::model::{Digest, Step};
use crate::platform::stat::hash;
use crate::text::lines;

/// A line that this many files gained is boilerplate, and any of them will do as its target.
const MOST_TARGETS: usize = 8;

pub struct MovedText {
    pub from: PathBuf,
    pub to: PathBuf,
    /// These are hashes of the lines. There are none if the file moved whole.
    pub lines: HashSet<u64>,
}

/// A step took these lines out and put these in. Each is known by its hash.
#[derive(Default)]
pub struct LineChanges {
    pub lost: HashSet<u64>,
    pub gained: HashSet<u64>,
}

impl LineChanges {
    /// Moved code is often indented anew, and a blank line or a lone bracket proves nothing.
    pub fn of(step: &Step, texts: &Texts) -> LineChanges {
        let mut balance: HashMap<u64, i64> = HashMap::new();
        for (version, sign) in [(&step.before, -1), (&step.after, 1)] {
            let text = texts.bytes(&step.path, version).filter(|text| !lines::is_binary(text));
            for line in lines_of(&text.unwrap_or_default()).into_iter().filter(|line| has_words(line)) {
                *balance.entry(hash(line.trim_ascii())).or_default() += sign;
            }
        }
        let with_sign = |sign| balance.iter().filter(move |(_, n)| n.signum() == sign).map(|(line, _)| *line);
        LineChanges { lost: with_sign(-1).collect(), gained: with_sign(1).collect() }
    }
}

pub fn has_words(line: &[u8]) -> bool {
    line.iter().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())
}

/// Finds the text that moved among the steps of one call.
pub fn find(steps: &[&Step], texts: &Texts) -> Vec<MovedText> {
    let whole =
        |from: &Path, to: &Path| MovedText { from: from.into(), to: to.into(), lines: HashSet::new() };
    let mut moves: Vec<MovedText> =
        steps.iter().filter_map(|step| Some(whole(step.source()?, &step.path))).collect();
    let renamed: HashSet<&Path> = steps.iter().filter_map(|step| step.source()).collect();
    let files: Vec<&Step> = steps.iter().copied().filter(|step| step.is_of_file()).collect();
    let is_source =
        |step: &Step| step.before.is_file() && !(step.removes_file() && renamed.contains(&*step.path));
    if files.len() < 2 || !files.iter().any(|step| is_source(step)) {
        return moves;
    }
    let changes: Vec<LineChanges> = files.iter().map(|step| LineChanges::of(step, texts)).collect();
    let mut gainers: HashMap<u64, Vec<usize>> = HashMap::new();
    for (index, change) in changes.iter().enumerate() {
        for line in &change.gained {
            let known = gainers.entry(*line).or_default();
            known.extend((known.len() < MOST_TARGETS).then_some(index));
        }
    }
    let has_new_text = |step: &&&Step| step.before.digest() != step.after.digest();
    let by_text: HashMap<Digest, &Path> = files
        .iter()
        .filter(has_new_text)
        .filter_map(|step| Some((step.after.digest()?, &*step.path)))
        .collect();
    for (step, change) in files.iter().zip(&changes).filter(|(step, _)| is_source(step) && has_new_text(step))
    {
        let earlier = step.before.digest().filter(|digest| *digest != Digest::of([]));
        if let Some(target) = earlier.and_then(|digest| by_text.get(&digest)) {
            moves.push(whole(&step.path, target));
        }
        for (target, lines) in targets_of(&change.lost, &gainers) {
            moves.push(MovedText { from: step.path.clone(), to: files[target].path.clone(), lines });
        }
    }
    moves
}

/// Returns the fewest files that hold what is left of the lost lines, if that is half of them or more.
fn targets_of(lost: &HashSet<u64>, gainers: &HashMap<u64, Vec<usize>>) -> Vec<(usize, HashSet<u64>)> {
    let mut unplaced: Vec<u64> = lost.iter().copied().filter(|line| gainers.contains_key(line)).collect();
    if 2 * unplaced.len() < lost.len() {
        return Vec::new();
    }
    let mut shares: HashMap<usize, usize> = HashMap::new();
    for target in unplaced.iter().flat_map(|line| &gainers[line]) {
        *shares.entry(*target).or_default() += 1;
    }
    let mut largest_first: Vec<(usize, usize)> = shares.into_iter().collect();
    largest_first.sort_by_key(|(target, share)| (std::cmp::Reverse(*share), *target));
    let mut targets = Vec::new();
    for (target, _) in largest_first {
        let lines: HashSet<u64> = unplaced.extract_if(.., |line| gainers[line].contains(&target)).collect();
        if !lines.is_empty() {
            targets.push((target, lines));
        }
    }
    targets
}

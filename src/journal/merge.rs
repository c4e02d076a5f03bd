//! Keeping someone else's edit apart from the turn's.

use std::path::Path;

use similar::{DiffOp, TextMerge};

use super::texts::Texts;
use crate::effects::lines;
use crate::model::{Step, Version};

/// `ours` and `theirs` both came from `base`. `None` unless they are texts that merge cleanly.
pub fn three_way(base: &[u8], ours: &[u8], theirs: &[u8]) -> Option<Vec<u8>> {
    if ours == base || ours == theirs {
        return Some(theirs.to_vec());
    }
    if theirs == base {
        return Some(ours.to_vec());
    }
    if [base, ours, theirs].iter().any(|text| lines::is_binary(text) || lines::is_utf16(text)) {
        return None;
    }
    let (merge, mut merged) = (TextMerge::from_lines(base, ours, theirs), Vec::new());
    (!merge.is_conflicted() && merge.to_writer(&mut merged).is_ok()).then_some(merged)
}

/// What a path that holds `now` would hold had the step not been taken. `None` if that cannot be told.
pub fn without(step: &Step, now: &Version, texts: &Texts) -> Option<Version> {
    let Step { path, before, after, .. } = step;
    if now == after || now == before || now.is_folder() && after.is_folder() && !before.is_folder() {
        return Some(before.clone());
    }
    if *now == Version::Absent && step.changes_kind() {
        return Some(before.clone());
    }
    if now.is_folder() && before.is_folder() {
        return Some(now.clone());
    }
    let (Version::File { mode, digest }, Some(old_mode), Some(new_mode)) =
        (now, mode_of(before), mode_of(after))
    else {
        return None;
    };
    let mode = if *mode == new_mode { old_mode } else { *mode };
    if before.digest() == after.digest() {
        return Some(Version::File { digest: *digest, mode });
    }
    let [base, ours, theirs] = [after, now, before].map(|version| texts.bytes(path, version));
    Some(texts.make(three_way(&base?, &ours?, &theirs?)?, mode))
}

fn mode_of(version: &Version) -> Option<u32> {
    if let Version::File { mode, .. } = version { Some(*mode) } else { None }
}

/// The turn took a path from `base` to `left`, and then someone else took it to `found`.
/// Returns the base with their edit in it, against which the turn's lines count from here on.
pub fn rebased(path: &Path, base: &Version, left: &Version, found: &Version, texts: &Texts) -> Version {
    let (Some(left_mode), Some(found_mode)) = (mode_of(left), mode_of(found)) else { return found.clone() };
    let mode = if left_mode == found_mode { mode_of(base).unwrap_or(found_mode) } else { found_mode };
    if left.digest() == found.digest() {
        return base.digest().map_or(base.clone(), |digest| Version::File { digest, mode });
    }
    let old = if base.is_file() { texts.bytes(path, base) } else { Some(Default::default()) };
    let (Some(old), Some(left), Some(new)) = (old, texts.bytes(path, left), texts.bytes(path, found)) else {
        return found.clone();
    };
    if [&old, &left, &new].iter().any(|text| lines::is_binary(text)) {
        return found.clone();
    }
    match rebased_text(&old, &left, &new, texts.deadline) {
        text if text.is_empty() && !base.is_file() => base.clone(),
        text => texts.make(text, mode),
    }
}

/// Unlike a merge this never fails, since counting has to go on where two edits touch.
///
/// It is `found` less the lines that the turn added, and with those that it removed put back. If the
/// turn took `a` to `a b` and the person went on to `a b c`, the base becomes `a c`.
fn rebased_text(base: &[u8], left: &[u8], found: &[u8], deadline: std::time::Instant) -> Vec<u8> {
    let [base, left, found] =
        [base, left, found].map(|text| text.split_inclusive(|byte| *byte == b'\n').collect::<Vec<_>>());
    let diff = |old: &[&[u8]], new: &[&[u8]]| {
        similar::capture_diff_slices_deadline(
            lines::algorithm_for(old.len() + new.len()),
            old,
            new,
            Some(deadline),
        )
    };
    // For each line of `left`: whether the turn added it, and the lines that it removed before it.
    let (mut is_added, mut removed) = (vec![false; left.len()], vec![0..0; left.len() + 1]);
    for operation in diff(&base, &left).iter().filter(|operation| !matches!(operation, DiffOp::Equal { .. }))
    {
        is_added[operation.new_range()].fill(true);
        if !operation.old_range().is_empty() {
            removed[operation.new_range().start] = operation.old_range();
        }
    }
    let mut text: Vec<&[u8]> = Vec::new();
    for operation in diff(&left, &found) {
        let is_kept = matches!(operation, DiffOp::Equal { .. });
        for line in operation.old_range() {
            text.extend(&base[removed[line].clone()]);
            if is_kept && !is_added[line] {
                text.push(left[line]);
            }
        }
        if !is_kept {
            text.extend(&found[operation.new_range()]);
        }
    }
    text.extend(&base[removed[left.len()].clone()]);
    text.concat()
}

#[test]
fn a_rebased_text_has_the_other_edit_and_not_the_turn() {
    let table = [
        ("a", "ab", "abc", "ac"),
        ("abc", "aBc", "xaBc", "xabc"),
        ("abc", "ac", "acd", "abcd"),
        ("a", "ab", "a", "a"),
    ];
    for (base, left, found, rebased) in table {
        let [base, left, found, rebased] = [base, left, found, rebased]
            .map(|text| text.bytes().flat_map(|line| [line, b'\n']).collect::<Vec<u8>>());
        let deadline = std::time::Instant::now() + std::time::Duration::from_secs(60);
        assert_eq!(rebased_text(&base, &left, &found, deadline), rebased);
    }
}

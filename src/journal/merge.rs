//! This module keeps someone else's edit apart from the turn's.

use std::path::Path;

use similar::{DiffOp, MergeResolution, TextMerge};

use super::hunks::{lines_of, operations};
use super::texts::Texts;
use crate::model::{Step, Version};
use crate::text::lines;

/// This says what becomes of a later edit that does not merge.
#[derive(Clone, Copy, PartialEq)]
pub enum Conflicts {
    Fail,
    Replace,
}

/// Merges `ours` and `theirs`, which both came from `base`. Returns `None` unless they are texts that merge
/// cleanly.
pub fn three_way(base: &[u8], ours: &[u8], theirs: &[u8]) -> Option<Vec<u8>> {
    merged(base, ours, theirs, Conflicts::Fail)
}

/// Where conflicts are replaced, `theirs` wins them.
fn merged(base: &[u8], ours: &[u8], theirs: &[u8], conflicts: Conflicts) -> Option<Vec<u8>> {
    if ours == base || ours == theirs {
        return Some(theirs.to_vec());
    }
    if theirs == base {
        return Some(ours.to_vec());
    }
    if [base, ours, theirs].iter().any(|text| lines::is_binary(text) || lines::is_utf16(text)) {
        return None;
    }
    let merge = TextMerge::from_lines(base, ours, theirs);
    let mut text = Vec::new();
    for region in merge.regions() {
        let base: Vec<&[u8]> = region.base_range().filter_map(|line| merge.base_line(line)).collect();
        let ours: Vec<&[u8]> = region.ours_range().filter_map(|line| merge.ours_line(line)).collect();
        let theirs: Vec<&[u8]> = region.theirs_range().filter_map(|line| merge.theirs_line(line)).collect();
        let lines = match region.resolution() {
            MergeResolution::Theirs => theirs,
            MergeResolution::Conflict => {
                let replaced = || (conflicts == Conflicts::Replace).then(|| theirs.clone());
                with_block_beside(&base, &ours, &theirs).or_else(replaced)?
            }
            _ => ours,
        };
        text.extend(lines.concat());
    }
    Some(text)
}

/// Turn after turn adds a function to the end of a file, and git calls each a conflict with the one before.
/// It is none if `ours` only put a block beside the lines of `base`, with a blank line between them.
fn with_block_beside<'a>(base: &[&'a [u8]], ours: &[&'a [u8]], theirs: &[&'a [u8]]) -> Option<Vec<&'a [u8]>> {
    let is_blank = |line: Option<&&[u8]>| line.is_some_and(|line| line.trim_ascii().is_empty());
    let is_whole = |lines: &[&[u8]]| lines.last().is_none_or(|line| line.ends_with(b"\n"));
    if base.is_empty() {
        return None;
    }
    if let Some(block) = ours.strip_prefix(base)
        && (is_blank(base.last()) || is_blank(block.first()))
        && is_whole(theirs)
    {
        return Some([theirs, block].concat());
    }
    let block = ours.strip_suffix(base)?;
    (is_blank(block.last()) || is_blank(base.first())).then(|| [block, theirs].concat())
}

/// Returns what a path that holds `now` would hold had the step not been taken. `None` if that cannot be
/// told.
pub fn without(step: &Step, now: &Version, texts: &Texts) -> Option<Version> {
    take_back(step, now, Conflicts::Fail, texts)
}

/// Works like `without`, but conflicts may be replaced. Even then a folder is never replaced, with all that
/// is in it.
pub fn take_back(step: &Step, now: &Version, conflicts: Conflicts, texts: &Texts) -> Option<Version> {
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
    let replaced = || (conflicts == Conflicts::Replace && !now.is_folder()).then(|| before.clone());
    let (Version::File { mode, digest }, Some(old_mode), Some(new_mode)) =
        (now, mode_of(before), mode_of(after))
    else {
        // A checkout gives a file back with another mode, which is nobody's edit.
        return if now.digest().is_some() && now.digest() == after.digest() {
            Some(before.clone())
        } else {
            replaced()
        };
    };
    let mode = if *mode == new_mode { old_mode } else { *mode };
    if before.digest() == after.digest() {
        return Some(Version::File { digest: *digest, mode });
    }
    let [base, ours, theirs] = [after, now, before].map(|version| texts.bytes(path, version));
    let text = || merged(&base?, &ours?, &theirs?, conflicts);
    text().map(|text| texts.make(text, mode)).or_else(replaced)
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
    let [base, left, found] = [base, left, found].map(lines_of);
    let diff = |old: &[&[u8]], new: &[&[u8]]| operations(old, new, deadline);
    // For each line of `left`, this says whether the turn added it, and which lines it removed before it.
    let mut is_added = vec![false; left.len()];
    let mut removed = vec![0..0; left.len() + 1];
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

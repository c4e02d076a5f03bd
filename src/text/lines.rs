//! Counting the lines that a change adds and removes.

use std::borrow::Cow;
use std::collections::HashMap;
use std::time::Instant;

use encoding_rs::{Encoding, UTF_8};
use similar::{Algorithm, DiffOp};

/// As far as git looks for a NUL before it calls a file text.
pub const SNIFFED: usize = 8000;
/// Up to this many lines in question, the diff is minimal. Beyond, it may be a few lines over.
const MOST_FOR_MINIMAL: usize = 6000;

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Count {
    pub added: u64,
    pub removed: u64,
}

impl Count {
    pub fn total(self) -> u64 {
        self.added + self.removed
    }

    pub fn plus(self, other: Count) -> Count {
        Count { added: self.added + other.added, removed: self.removed + other.removed }
    }
}

pub fn is_utf16(bytes: &[u8]) -> bool {
    Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != UTF_8)
}

pub fn is_binary(bytes: &[u8]) -> bool {
    !is_utf16(bytes) && bytes[..bytes.len().min(SNIFFED)].contains(&0)
}

/// Windows tools save UTF-16, and agents edit it like any text.
pub fn as_utf8(bytes: &[u8]) -> Cow<'_, [u8]> {
    match Encoding::for_bom(bytes) {
        // The mark stays, so that an edit keeps it.
        Some((encoding, _)) if encoding != UTF_8 => {
            encoding.decode_without_bom_handling(bytes).0.into_owned().into_bytes().into()
        }
        _ => bytes.into(),
    }
}

pub fn count(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
        + u64::from(text.last().is_some_and(|last| *last != b'\n'))
}

/// A binary file has no lines. Past the deadline, lines that only changed places are not counted.
pub fn changed(before: &[u8], after: &[u8], deadline: Instant) -> Count {
    if is_binary(before) || is_binary(after) {
        return Count::default();
    }
    let before = as_utf8(before);
    let after = as_utf8(after);
    let (_, old, new) = without_common_ends(&before, &after);
    if old.is_empty() || new.is_empty() {
        return Count { added: count(new), removed: count(old) };
    }
    let mut numbers: HashMap<&[u8], usize> = HashMap::new();
    let mut occurrences: Vec<[usize; 2]> = Vec::new();
    let mut sides = [Vec::new(), Vec::new()];
    for (side, text) in [old, new].into_iter().enumerate() {
        for line in text.split_inclusive(|byte| *byte == b'\n') {
            let number = *numbers.entry(line).or_insert(occurrences.len());
            occurrences.resize(occurrences.len().max(number + 1), [0, 0]);
            occurrences[number][side] += 1;
            sides[side].push(number);
        }
    }
    let [old_lines, new_lines] = [sides[0].len(), sides[1].len()];
    // A line that only one side has is in no common subsequence, and most changed lines are such.
    for side in &mut sides {
        side.retain(|number| !occurrences[*number].contains(&0));
    }
    let at_most_common = || occurrences.iter().map(|[old, new]| old.min(new)).sum();
    let kept = common(&sides[0], &sides[1], deadline).unwrap_or_else(at_most_common);
    Count { added: (new_lines - kept) as u64, removed: (old_lines - kept) as u64 }
}

pub fn algorithm_for(lines: usize) -> Algorithm {
    if lines <= MOST_FOR_MINIMAL { Algorithm::RawMyers } else { Algorithm::Myers }
}

/// `None` if time ran out: a diff cut short calls nearly every line changed.
fn common(old: &[usize], new: &[usize], deadline: Instant) -> Option<usize> {
    if old == new {
        return Some(old.len());
    }
    deadline.checked_duration_since(Instant::now())?;
    let algorithm = algorithm_for(old.len() + new.len());
    let operations = similar::capture_diff_slices_deadline(algorithm, old, new, Some(deadline));
    let kept =
        operations.iter().map(|operation| if let DiffOp::Equal { len, .. } = operation { *len } else { 0 });
    (Instant::now() < deadline).then(|| kept.sum())
}

/// Drops the whole lines that both texts start and end with. Also returns how many bytes went at the start.
pub fn without_common_ends<'a, 'b>(old: &'a [u8], new: &'b [u8]) -> (usize, &'a [u8], &'b [u8]) {
    // Whole blocks compare many times faster than single bytes.
    const BLOCK: usize = 64;
    let blocks =
        BLOCK * old.chunks_exact(BLOCK).zip(new.chunks_exact(BLOCK)).take_while(|(a, b)| a == b).count();
    let same_start = blocks + old[blocks..].iter().zip(&new[blocks..]).take_while(|(a, b)| a == b).count();
    let start = old[..same_start].iter().rposition(|byte| *byte == b'\n').map_or(0, |newline| newline + 1);
    let old = &old[start..];
    let new = &new[start..];
    let blocks =
        BLOCK * old.rchunks_exact(BLOCK).zip(new.rchunks_exact(BLOCK)).take_while(|(a, b)| a == b).count();
    let rest = old.iter().rev().zip(new.iter().rev()).skip(blocks);
    let same_end = blocks + rest.take_while(|(a, b)| a == b).count();
    let end = old[old.len() - same_end..]
        .iter()
        .position(|byte| *byte == b'\n')
        .map_or(0, |newline| same_end - newline - 1);
    (start, &old[..old.len() - end], &new[..new.len() - end])
}

#[test]
fn the_count_is_that_of_a_longest_common_subsequence() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..2000 {
        let [old, new] = [(); 2]
            .map(|()| (0..random.usize(..24)).map(|_| b"ab\n\n"[random.usize(..4)]).collect::<Vec<u8>>());
        let [a, b] = [&old, &new].map(|text| text.split_inclusive(|byte| *byte == b'\n').collect::<Vec<_>>());
        let mut longest = vec![vec![0; b.len() + 1]; a.len() + 1];
        for (i, j) in (0..a.len()).flat_map(|i| (0..b.len()).map(move |j| (i, j))) {
            longest[i + 1][j + 1] =
                if a[i] == b[j] { longest[i][j] + 1 } else { longest[i][j + 1].max(longest[i + 1][j]) };
        }
        assert_eq!(
            changed(&old, &new, Instant::now() + std::time::Duration::from_secs(60)).total() as usize,
            a.len() + b.len() - 2 * longest[a.len()][b.len()],
            "{a:?} {b:?}"
        );
    }
}

//! This module counts what changes cost in lines of the budget.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::effects::contents::load;
use crate::model::{Certainty, Change, Content, LARGEST_FILE};
use crate::text::lines::{self, Count};

/// Returns the lines of each change, against the file as it is. An error is the path of a file too large to
/// diff.
///
/// After `deadline` the counts are rough, and a second later they are not made at all.
pub fn count_lines(changes: &[Change], root: &Path, deadline: Instant) -> Vec<Result<Count, PathBuf>> {
    // A move is free only of what the budget would have counted, and only if the file is gone from there.
    let is_source = |change: &&Change| {
        change.after == Content::Absent
            && change.before != Content::Absent
            && !change.free
            && change.path.starts_with(root)
    };
    let sources: HashMap<&Path, &Content> =
        changes.iter().filter(is_source).map(|change| (change.path.as_path(), &change.before)).collect();
    let moved: HashSet<&Path> = changes.iter().filter_map(|change| change.moved_from.as_deref()).collect();
    let count = |change: &Change| {
        let has_moved = moved.contains(change.path.as_path()) && sources.contains_key(change.path.as_path());
        if change.free
            || change.certainty == Certainty::Possible
            || has_moved
            || deadline.elapsed().as_secs() > 0
        {
            return Ok(Count::default());
        }
        cost(change, change.moved_from.as_deref().and_then(|from| sources.get(from).copied()), deadline)
    };
    changes.iter().map(count).collect()
}

fn cost(change: &Change, source: Option<&Content>, deadline: Instant) -> Result<Count, PathBuf> {
    let between = |before: &Content, after: &Content| -> Result<Count, PathBuf> {
        if before == after {
            return Ok(Count::default());
        }
        let mut before = before.clone();
        let mut after = after.clone();
        load(&mut before).and_then(|()| load(&mut after))?;
        match (before.bytes(), after.bytes()) {
            (_, Some(after)) if after.len() as u64 > LARGEST_FILE && !lines::is_binary(after) => {
                Err(change.path.clone())
            }
            (Some(before), Some(after)) => Ok(lines::changed(before, after, deadline)),
            _ => Ok(Count::default()),
        }
    };
    match (&change.fragment, source) {
        (Some((old, new)), _) if change.after == Content::Unknown => {
            if let Content::Unread(path) = &change.before
                && path.metadata().is_ok_and(|metadata| metadata.len() > LARGEST_FILE)
            {
                return Err(change.path.clone());
            }
            Ok(Count { added: lines::count(old.as_bytes()).max(lines::count(new.as_bytes())), removed: 0 })
        }
        (_, Some(source)) if change.before == Content::Absent => between(source, &change.after),
        // When a file is moved onto another, that one's lines are lost, unless the two are much alike.
        (_, Some(source)) => {
            let as_move = between(source, &change.after)?.plus(between(&change.before, &Content::Absent)?);
            Ok(std::cmp::min_by_key(as_move, between(&change.before, &change.after)?, |count| count.total()))
        }
        (_, None) => between(&change.before, &change.after),
    }
}

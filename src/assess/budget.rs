//! This module works out what a call's changes would cost in lines, and which of them are free.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::by_products;
use crate::context::Context;
use crate::dials::{Edits, List};
use crate::effects::Place;
use crate::git::ignored::Ignored;
use crate::journal::{Turns, cost, net};
use crate::model::{Change, Content};
use crate::text::{clip, relative};

/// Marks what the budget does not count because the settings say so.
pub fn mark_listed_free(context: &Context, changes: &mut [Change]) {
    let free = context.list_for(List::FREE, changes.iter().map(|change| change.path.as_path()));
    for change in changes {
        change.free |= free.lists(&change.path);
    }
}

/// Counts what each change adds to the turn's net diff.
pub(super) fn price(context: &Context, changes: &mut [Change], is_trial: bool) -> Result<()> {
    let session = &context.session;
    let root = &context.workspace.root;
    let has_budget = context.dials.lines.value > 0;
    let may_be_clutter = changes.iter().any(|change| change.after == Content::Absent || !change.is_exact());
    // An ask names the lines too.
    let counts = is_trial || has_budget || context.dials.is(Edits::Ask);
    if counts || may_be_clutter && context.dials.need_audit() {
        mark_free(changes, context.workspace.place(root));
        spare_build_output(changes);
        mark_listed_free(context, changes);
    }
    if !counts {
        return Ok(());
    }
    let texts = context.texts();
    let counts = cost::count_lines(changes, root, texts.deadline);
    for (change, count) in changes.iter_mut().zip(counts) {
        match count {
            Ok(count) => change.lines = count.total() as i64,
            Err(path) if has_budget => {
                bail!("`{}` is over the limit of 32 MiB for a file to diff", clip(&relative(&path, root), 80))
            }
            Err(_) => {}
        }
    }
    let top = context.workspace.top();
    if let Some(number) = session.turn_in(top) {
        let paths: Vec<&Path> = changes.iter().map(|change| change.path.as_path()).collect();
        let log = Turns::of(context.store.timeline(top)).log_about(number, &paths)?;
        net::reprice(changes, &log.own(), root, &texts);
    }
    Ok(())
}

/// Clearing away a folder of build output that git ignores is in any scope. It can still be undone.
fn spare_build_output(changes: &mut [Change]) {
    let is_output = |change: &&Change| {
        change.is_folder() && change.removes() && change.free && by_products::is_build_folder(&change.path)
    };
    let folders: Vec<PathBuf> = changes.iter().filter(is_output).map(|change| change.path.clone()).collect();
    for change in changes.iter_mut().filter(|change| change.free && change.after == Content::Absent) {
        change.incidental |= folders.iter().any(|folder| change.path.starts_with(folder));
    }
}

/// Marks what the budget does not count. Cleaning away build output that is not there is no change at all.
pub fn mark_free(changes: &mut [Change], place: Place) {
    let mut ignored = Ignored::new(place.root, place.repo);
    for change in changes {
        let is_missing = change.before == Content::Absent && change.after == Content::Absent;
        let is_ignored = ignored.contains(
            &change.path,
            change.is_folder() || is_missing,
            change.before != Content::Absent,
        );
        change.free = is_ignored || by_products::is_lockfile(&change.path);
        change.incidental |= is_ignored && is_missing;
    }
}

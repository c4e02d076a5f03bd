//! This module takes a snapshot. An unchanged folder costs only the stat calls for its files.

mod checkout;
mod contents;
mod folder;
mod ignored;
mod queue;
mod room;
mod state;

use anyhow::Result;

pub use state::Ignoring;

use super::record::Folder;
use super::stored::{Snapshot, VERSION, hold};
use super::tree::Tree;
use crate::git::ignored::is_case_blind;
use crate::model::Name;
use checkout::Inherited;
use folder::Job;
use ignored::Cover;
use state::Walk;

/// Captures the workspace, reusing what `earlier` knows. If nothing changed, the result has `earlier`'s id.
///
/// If a limit cuts it short, that comes with it, and what was not reached is as `earlier` has it.
pub fn take(tree: Tree, earlier: &Snapshot, ignoring: Ignoring) -> Result<(Snapshot, Option<anyhow::Error>)> {
    let mut walk = Walk::new(tree, earlier, ignoring);
    let (mut snapshot, mut changed, mut error) = run(&walk);
    if ignoring == Ignoring::AsNow
        && changed
        && earlier.complete
        && snapshot.complete
        && has_other_rules(&snapshot, earlier)
    {
        // A new rule may cover files that git tracks, and those stay in the snapshot.
        walk = Walk { distrusts_index: true, ..Walk::new(tree, earlier, ignoring) };
        (snapshot, changed, error) = run(&walk);
    }
    if !snapshot.complete {
        add_unreached(&mut snapshot, earlier, tree);
    }
    if changed || walk.has_reread_much() || snapshot.complete && !earlier.complete {
        snapshot.save(tree)?;
    } else {
        snapshot.id = earlier.id.clone();
    }
    hold(tree, &snapshot.id);
    Ok((snapshot, error))
}

/// Returns the snapshot, whether it differs from the earlier one, and what cut it short.
fn run(walk: &Walk) -> (Snapshot, bool, Option<anyhow::Error>) {
    let tree = walk.tree;
    let earlier = walk.earlier;
    let is_as_captured = walk.ignoring == Ignoring::AsCaptured;
    let inherited = if is_as_captured { earlier.inherited.clone() } else { checkout::inherited_rules(tree) };
    let case_blind = match earlier.folders.first().and_then(|root| root.index.as_ref()) {
        Some(index) if is_as_captured => index.case_blind,
        _ => tree.repo.is_some_and(is_case_blind),
    };
    let from_above = Inherited::above_root(&inherited, case_blind);
    let visited =
        queue::work_through(walk, Job { path: Name::default(), from_above, cover: Cover::Everything });

    let mut snapshot = Snapshot::default();
    (snapshot.complete, snapshot.inherited, snapshot.folders) =
        (visited.error.is_none(), inherited, visited.folders);
    snapshot.version = if walk.captures_ignored { VERSION } else { earlier.version };
    snapshot.ran_out_of_room = walk.room.ran_out() || earlier.ran_out_of_room && walk.room.is_nearly_full();
    snapshot.folders.sort_by(|a, b| a.path.cmp(&b.path));
    let changed = visited.changed || snapshot.inherited != earlier.inherited;
    (snapshot, changed, visited.error)
}

fn has_other_rules(snapshot: &Snapshot, earlier: &Snapshot) -> bool {
    let differs =
        |folder: &Folder| folder.rules != earlier.folder(&folder.path).map_or("", |known| &known.rules);
    snapshot.inherited != earlier.inherited || snapshot.folders.iter().any(differs)
}

fn add_unreached(snapshot: &mut Snapshot, earlier: &Snapshot, tree: Tree) {
    let mut unreached: Vec<Folder> = Vec::new();
    for folder in earlier.folders.iter().filter(|folder| snapshot.folder(&folder.path).is_none()) {
        if tree.root.join(&folder.path.0).symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
            unreached.push(folder.clone());
        }
    }
    snapshot.folders.extend(unreached);
    snapshot.folders.sort_by(|a, b| a.path.cmp(&b.path));
}

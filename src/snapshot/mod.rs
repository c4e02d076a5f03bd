//! A snapshot says what every path of a tree held at one moment. This module takes one, and compares a tree
//! with it.

mod difference;
mod moves;
mod record;
mod stored;
mod tree;
mod walk;

use std::path::PathBuf;

use anyhow::{Result, bail};

pub use difference::{Checkout, Differences};
pub use moves::trace;
pub use record::Origin;
pub use stored::{forget, scripts_own, snapshots_folder};
pub use tree::Tree;

use stored::Snapshot;
use walk::Ignoring;

/// This is a snapshot that has been taken.
pub struct Captured {
    pub id: String,
    /// These ignored folders are too large to capture.
    pub left_out: Vec<PathBuf>,
    /// A file that is not ignored has no copy, for lack of room.
    pub ran_out_of_room: bool,
}

#[derive(Default)]
pub struct Comparison {
    pub differences: Differences,
    pub checkouts: Vec<Checkout>,
    /// This is the id of the later snapshot.
    pub snapshot: String,
    /// This says why not all of the tree was seen. The steps that were found still hold.
    pub cut_short: Option<anyhow::Error>,
}

pub fn take(tree: Tree) -> Result<Captured> {
    let (snapshot, cut_short) = walk::take(tree, &Snapshot::latest(tree), Ignoring::AsNow)?;
    let left_out = snapshot.left_out(tree.root);
    cut_short
        .map_or(Ok(Captured { id: snapshot.id, left_out, ran_out_of_room: snapshot.ran_out_of_room }), Err)
}

pub fn compare(tree: Tree, id: &str) -> Result<Comparison> {
    let Some(old) = Snapshot::load(tree, id) else { bail!("the snapshot of the workspace is missing") };
    let (new, cut_short) = walk::take(tree, &old, Ignoring::AsCaptured)?;
    let differences = difference::between(&old, &new, tree.root)?;
    let checkouts = difference::checkouts(&old, &new, tree.root);
    Ok(Comparison { differences, checkouts, snapshot: new.id, cut_short })
}

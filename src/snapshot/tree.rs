//! The tree to capture, and the terms on which it is captured.

use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::git::Repo;
use crate::model::Runs;
use crate::store::Store;

#[derive(Clone, Copy)]
pub struct Tree<'a> {
    pub store: &'a Store,
    pub root: &'a Path,
    pub repo: Option<&'a Repo>,
    /// Files and folders that change by themselves: Mixer's, and the harnesses'.
    pub skipped: &'a [PathBuf],
    pub is_credential: &'a (dyn Fn(&Path) -> bool + Sync),
    /// What the call that is audited runs.
    pub runs: Runs,
    pub deadline: Instant,
}

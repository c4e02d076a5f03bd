//! This says which tree to capture, and on what terms.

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
    /// These files and folders change by themselves, since they are Mixer's or a harness's.
    pub skipped: &'a [PathBuf],
    pub is_credential: &'a (dyn Fn(&Path) -> bool + Sync),
    /// The call that is audited runs this kind of program.
    pub runs: Runs,
    pub deadline: Instant,
}

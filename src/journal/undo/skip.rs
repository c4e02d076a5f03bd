//! An undo leaves a file as it is for one of these reasons.

use std::path::PathBuf;

#[derive(Debug, Clone, PartialEq)]
pub enum Skip {
    ChangedSince,
    MovedIn,
    /// It belongs with this other file, which does not go back.
    TiedTo(PathBuf),
    /// It is a database, and this part of it holds changes that are not on record.
    DatabaseInUse(PathBuf),
    /// The change is in a stash, and would come back with it.
    Stashed,
    Forgotten,
    NoEarlierCopy,
    CannotBeCopied,
    Failed(String),
}

//! Where a repository lies.

use std::path::{Path, PathBuf};

use crate::platform::{files, paths};
use crate::text::decode;

#[derive(Debug, Clone, PartialEq)]
pub struct Repo {
    /// The top of the working tree.
    pub top: PathBuf,
    /// The working tree's own git folder.
    pub git_folder: PathBuf,
}

pub fn read_small(path: &Path) -> Option<String> {
    Some(decode(&files::read_regular(path, 1 << 20).ok()?).into_owned())
}

impl Repo {
    /// The repository whose working tree starts exactly here.
    pub fn at(top: &Path) -> Option<Repo> {
        let dot_git = top.join(".git");
        let git_folder = match dot_git.metadata().ok()?.is_dir() {
            true => dot_git,
            false => paths::resolve(&top.join(read_small(&dot_git)?.strip_prefix("gitdir:")?.trim())),
        };
        Some(Repo { top: top.to_owned(), git_folder })
    }

    pub fn holding(folder: &Path) -> Option<Repo> {
        folder.ancestors().find_map(Repo::at)
    }

    /// Whether `git worktree add` made this working tree.
    pub fn is_linked(&self) -> bool {
        self.git_folder.parent().is_some_and(|parent| parent.ends_with("worktrees"))
    }

    /// Whether its git folder lies with another repository's, as a submodule's does.
    pub fn is_submodule(&self) -> bool {
        !self.is_linked() && !self.git_folder.starts_with(&self.top)
    }

    /// Whether this is another working tree of the same repository.
    pub fn is_sibling_of(&self, other: &Repo) -> bool {
        self.top != other.top && self.common_folder() == other.common_folder()
    }

    /// The git folder that all worktrees of the repository share.
    pub fn common_folder(&self) -> &Path {
        self.git_folder.ancestors().nth(if self.is_linked() { 2 } else { 0 }).unwrap_or(&self.git_folder)
    }
}

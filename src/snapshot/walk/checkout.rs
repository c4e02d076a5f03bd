//! A folder inherits ignore rules from the folders above it, and the git index that it belongs to.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::state::{Ignoring, Walk};
use crate::by_products::caches::LITTER;
use crate::git::ignored::{Ignored, is_case_blind, own_rules, top_level_text};
use crate::git::index::{CleanFiles, Staged, filtered_blobs};
use crate::git::objects::{self, Difference};
use crate::git::position::Position;
use crate::git::{Repo, RuleStack};
use crate::model::{Digest, Name};
use crate::platform::stat::{self, Stat, hash};
use crate::platform::threads::both;
use crate::snapshot::record::{Index, Pool};
use crate::snapshot::tree::Tree;

#[derive(Clone)]
pub struct Inherited {
    pub rules: RuleStack,
    tracking: Option<Arc<Tracking>>,
    pub pool: Pool,
    /// This changes whenever the same folder could be judged differently.
    pub fingerprint: u64,
}

/// This is what git tracks in the part of a working tree that lies in the workspace.
struct Tracking {
    folder: PathBuf,
    repo: Repo,
    /// These paths are tracked though ignored. The folders on the way to each are included.
    forced: HashSet<PathBuf>,
    /// These are the blobs that HEAD holds, sorted. It is `None` if the index is as the earlier snapshot knew
    /// it, and then the few changed files are simply copied.
    blobs: Option<OnceLock<Vec<Digest>>>,
    clean: CleanFiles,
    lost: LostBlobs,
    /// It lies in another repository, so whatever removes it takes git's copies along.
    is_nested: bool,
}

/// This says where HEAD may no longer hold a text that the earlier snapshot left to git.
enum LostBlobs {
    Nowhere,
    InFolders(HashSet<PathBuf>),
    Anywhere,
}

/// Returns the rules that apply from a working tree's top, below its own ignore file.
pub fn top_rules(repo: Option<&Repo>) -> String {
    LITTER.join("\n") + "\n" + &repo.map(top_level_text).unwrap_or_default()
}

/// Returns the rules from the repository's top down to the root's parent, outermost first.
pub fn inherited_rules(tree: Tree) -> Vec<(Name, String)> {
    let top = tree.repo.map_or(tree.root, |repo| &repo.top);
    let above = tree.root.ancestors().skip(1).take_while(|folder| folder.starts_with(top));
    let mut rules: Vec<_> = above.map(|folder| (Name(folder.to_owned()), own_rules(folder))).collect();
    rules.push((Name(top.to_owned()), top_rules(tree.repo)));
    rules.reverse();
    rules
}

impl Walk<'_> {
    /// Returns what holds inside a working tree that starts in this folder, and the record of its index.
    pub fn enter_checkout(
        &self,
        outer: &Inherited,
        folder: &Path,
        repo: &Repo,
        known: Option<&Index>,
    ) -> (Inherited, Index) {
        let stamp = stat::stamp(&repo.git_folder.join("index"));
        let is_new = self.distrusts_index || known.is_none_or(|known| known.stamp != stamp);
        let known_position = known.and_then(|known| known.position.as_ref());
        let position = || Some(Position::of(repo, known_position));
        let is_nested = outer.tracking.as_ref().is_some_and(|outer| outer.is_nested || !repo.is_submodule());
        let stays = known_position.is_some() && (!is_new || self.ignoring == Ignoring::AsCaptured);
        let (index, mut blobs, clean) = match known {
            Some(known) if stays => (
                Index { position: position(), ..known.clone() },
                is_new.then(OnceLock::new),
                CleanFiles::default(),
            ),
            _ => {
                let is_first = (known.is_none() || !self.earlier.complete) && !is_nested;
                let asked = || (position(), objects::staged_if_any_commit(repo));
                let ((position, uncommitted), (staged, forced, clean)) =
                    both(asked, || read_index(folder, repo, is_first));
                let git_folder = Name(repo.git_folder.clone());
                let index = Index { stamp, forced, position, git_folder, case_blind: is_case_blind(repo) };
                (index, Some(OnceLock::from(committed(staged.blobs, uncommitted))), clean)
            }
        };
        let [old_head, head] =
            [known_position, index.position.as_ref()].map(|position| position?.head.as_deref());
        let lost = if is_nested { LostBlobs::Nowhere } else { lost_blobs(repo, old_head, head) };
        if !matches!(lost, LostBlobs::Nowhere) {
            blobs.get_or_insert_default();
        }
        let forced = index.forced.iter().flat_map(|name| name.0.ancestors()).map(|path| folder.join(path));
        let forced = forced.collect();
        let tracking =
            Tracking { folder: folder.to_owned(), repo: repo.clone(), forced, blobs, clean, lost, is_nested };
        let is_root = folder == self.tree.root;
        let from_above = Inherited {
            rules: if is_root { outer.rules.clone() } else { RuleStack::empty(index.case_blind) },
            tracking: Some(Arc::new(tracking)),
            pool: if is_root { Pool::Own } else { Pool::Nested },
            fingerprint: hash((outer.fingerprint, &index.forced, index.case_blind)),
        };
        (from_above, index)
    }
}

fn lost_blobs(repo: &Repo, old_head: Option<&str>, head: Option<&str>) -> LostBlobs {
    let Some(old_head) = old_head.filter(|old_head| Some(*old_head) != head) else {
        return LostBlobs::Nowhere;
    };
    let differences = head.map(|head| objects::between(repo, Some(old_head), head)).unwrap_or_default();
    // No difference is also what git says of a commit that it no longer has.
    if differences.is_empty() {
        return LostBlobs::Anywhere;
    }
    let gone = differences.iter().filter(|file| file.from.is_some());
    LostBlobs::InFolders(gone.filter_map(|file| file.path.parent().map(Path::to_owned)).collect())
}

/// Returns the index's blobs without those that are only staged, which git may collect at any time. Sorted.
fn committed(mut blobs: Vec<Digest>, uncommitted: Option<Vec<Difference>>) -> Vec<Digest> {
    let Some(uncommitted) = uncommitted else { return Vec::new() };
    let staged: HashSet<Digest> = uncommitted.iter().filter_map(|file| file.to.as_ref()?.digest()).collect();
    blobs.retain(|blob| !staged.contains(blob));
    blobs.sort_unstable();
    blobs
}

/// Only a first snapshot has so many files to read that asking for the clean ones pays.
fn read_index(folder: &Path, repo: &Repo, is_first: bool) -> (Staged, Vec<Name>, CleanFiles) {
    if !is_first {
        let staged = Staged::read(folder).unwrap_or_default();
        let forced = forced(&staged, folder, repo);
        return (staged, forced, CleanFiles::default());
    }
    let (filtered, staged) =
        both(|| filtered_blobs(folder), || Staged::read_with_stats(folder, repo).unwrap_or_default());
    let clean = || filtered.as_ref().map(|filtered| staged.clean_files(folder, filtered));
    let (forced, clean) = both(|| forced(&staged, folder, repo), clean);
    (staged, forced, clean.unwrap_or_default())
}

/// Returns those of a folder's tracked paths that a rule ignores. Git's own answer costs a stat call for
/// each.
fn forced(staged: &Staged, folder: &Path, repo: &Repo) -> Vec<Name> {
    let litter = LITTER.join("\n");
    let mut ignored = Ignored::new(folder, Some(repo)).with_weakest(&litter);
    let mut forced = Vec::new();
    for (paths, are_folders) in [(&staged.files, false), (&staged.submodules, true)] {
        for path in paths {
            if ignored.by_rules(&folder.join(path), are_folders).is_some() {
                forced.push(Name(path.clone()));
            }
        }
    }
    forced
}

impl Inherited {
    pub fn above_root(inherited: &[(Name, String)], case_blind: bool) -> Inherited {
        let mut rules = RuleStack::empty(case_blind);
        for (folder, text) in inherited {
            rules = rules.with(&folder.0, text);
        }
        Inherited { rules, tracking: None, pool: Pool::Own, fingerprint: hash((inherited, case_blind)) }
    }

    /// Returns what holds inside a folder with this ignore file.
    pub fn with_rules(self, folder: &Path, text: &str) -> Inherited {
        if text.is_empty() {
            return self;
        }
        Inherited {
            rules: self.rules.with(folder, text),
            fingerprint: hash((self.fingerprint, text)),
            ..self
        }
    }

    pub fn has_new_index(&self) -> bool {
        self.tracking.as_ref().is_some_and(|tracking| tracking.blobs.is_some())
    }

    pub fn is_forced(&self, path: &Path) -> bool {
        self.tracking.as_ref().is_some_and(|tracking| tracking.forced.contains(path))
    }

    /// Returns the digest of a file with this stat data, if the index vouches for it and HEAD holds it.
    pub fn clean_digest(&self, stat: &Stat) -> Option<Digest> {
        self.tracking.as_ref()?.clean.digest(stat).filter(|digest| self.git_has(*digest))
    }

    /// Returns whether HEAD holds exactly these bytes, so that no copy is needed. CRLF and filters make them
    /// differ.
    pub fn git_has(&self, digest: Digest) -> bool {
        let Some(Tracking { folder, repo, blobs: Some(blobs), is_nested: false, .. }) =
            self.tracking.as_deref()
        else {
            return false;
        };
        let read = || {
            let (uncommitted, staged) = both(|| objects::staged_if_any_commit(repo), || Staged::read(folder));
            committed(staged.unwrap_or_default().blobs, uncommitted)
        };
        blobs.get_or_init(read).binary_search(&digest).is_ok()
    }

    /// Returns whether HEAD has moved since the earlier snapshot, so that files in this folder may need a
    /// copy now.
    pub fn may_have_lost_blobs_of(&self, folder: &Path) -> bool {
        match self.tracking.as_deref().map(|tracking| &tracking.lost) {
            Some(LostBlobs::InFolders(folders)) => folders.contains(folder),
            Some(LostBlobs::Anywhere) => true,
            _ => false,
        }
    }
}

//! Working out what each path has to hold for some entries to be taken back. Nothing is changed here
//! but Mixer's own copies.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::rewind::{self, Versions};
use super::ties::{self, Tie, TieKind};
use crate::journal::merge::Conflicts;
use crate::journal::texts::Texts;
use crate::model::{Blame, Entry, EntryId, Name, Step, Version};
use crate::platform::files;

/// Why a file is left as it is.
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

#[derive(Default)]
pub struct Plan {
    /// From what is on the disk, sorted by path.
    pub steps: Vec<PlannedStep>,
    /// Files that Mixer has no copy of, and that go back by being moved: from here, to there.
    pub renames: Vec<(PathBuf, PathBuf)>,
    pub ties: Vec<Tie>,
    pub skipped: BTreeMap<PathBuf, Skip>,
    /// The entries that stay.
    pub passed_over: Vec<EntryId>,
}

#[derive(Clone)]
pub struct PlannedStep {
    pub step: Step,
    /// It names the entries that the step takes back.
    pub blame: Blame,
}

impl Skip {
    /// Passing over somebody's work is undo doing its job. These are not that.
    pub fn is_failure(&self) -> bool {
        matches!(self, Skip::NoEarlierCopy | Skip::CannotBeCopied | Skip::Failed(_))
    }
}

impl Plan {
    /// `entries` are in the order that they were taken in. `skipped` are the paths that are known to stay.
    ///
    /// With `force`, a later edit that does not merge is replaced.
    pub fn new(
        entries: &[&Entry],
        skipped: BTreeMap<PathBuf, Skip>,
        force: bool,
        texts: &Texts,
    ) -> Result<Plan> {
        texts.fetch(entries.iter().map(|entry| &entry.step), &[]);
        let mut by_path: BTreeMap<&Path, Vec<&Entry>> = BTreeMap::new();
        for entry in entries {
            by_path.entry(&entry.step.path).or_default().push(entry);
        }
        let mut plan = Plan { skipped, ties: ties::among(entries, texts), ..Plan::default() };
        let mut runs = rewind::runs(entries);
        plan.check_databases(&mut runs, force);
        let mut now = Versions::new();
        for (path, own) in &by_path {
            now.insert(path, current(path, &own.iter().map(|entry| &entry.step).collect::<Vec<_>>()));
        }
        for run in &runs {
            now.entry(&run.path).or_insert_with(|| run.after.clone());
        }

        // A path that cannot go back holds others with it, and then the rest has to be worked out again.
        let conflicts = if force { Conflicts::Replace } else { Conflicts::Fail };
        let wanted = loop {
            let known = plan.skipped.len();
            let mut wanted = rewind::rewind(&runs, &now, conflicts, &mut plan.skipped, texts);
            plan.check_folders(&now, &mut wanted);
            plan.check_copies(&now, &wanted, texts)?;
            plan.follow_ties();
            if plan.skipped.len() == known {
                break wanted;
            }
        };
        let mut targets = last_targets(&runs);
        for (path, found) in &now {
            let own = by_path.remove(path).unwrap_or_default();
            let ids: Vec<EntryId> = own.iter().map(|entry| entry.id).collect();
            let is_kept_folder =
                wanted[path].is_folder() && own.iter().all(|entry| !entry.step.before.is_folder());
            if plan.skipped.contains_key(*path) || is_kept_folder {
                plan.passed_over.extend(ids);
                continue;
            }
            let mut step = Step::new(path.to_path_buf(), found.clone(), wanted[path].clone());
            step.shared_inode = own.iter().find_map(|entry| entry.step.shared_inode);
            let has_left =
                |target: &&Path| step.makes_file() && now[target].is_file() && now[target] != wanted[target];
            step.moved_from = targets.remove(path).filter(has_left).map(|source| Name(source.to_owned()));
            plan.steps.push(PlannedStep { step, blame: Blame::Undo(ids) });
        }
        let files: HashSet<&Path> =
            entries.iter().filter(|entry| entry.step.is_of_file()).map(|entry| &*entry.step.path).collect();
        plan.skipped.retain(|path, _| files.contains(path.as_path()));
        Ok(plan)
    }

    pub fn changes_anything(&self) -> bool {
        self.steps.iter().any(|planned| planned.step.before != planned.step.after)
    }

    pub fn reverted(&self) -> impl Iterator<Item = &EntryId> {
        self.steps.iter().flat_map(|planned| planned.blame.reverts().unwrap_or_default())
    }

    fn skip(&mut self, path: &Path, why: Skip) {
        self.skipped.entry(path.to_owned()).or_insert(why);
    }

    /// An old database under a newer log would be corrupt. So it stays, or with `force` the log goes too.
    fn check_databases(&mut self, runs: &mut Vec<Step>, force: bool) {
        let paths: HashSet<PathBuf> =
            runs.iter().filter(|run| run.is_of_file()).map(|run| run.path.clone()).collect();
        for path in &paths {
            for part in ties::parts_in_use(path).into_iter().filter(|part| !paths.contains(part)) {
                if force {
                    runs.push(Step::new(part.clone(), Version::Absent, current(&part, &[])));
                    self.ties.push(Tie {
                        needs: vec![path.clone()],
                        holds: vec![part],
                        kind: TieKind::Whole,
                    });
                } else {
                    self.skip(path, Skip::DatabaseInUse(part));
                }
            }
        }
    }

    /// A folder goes only if all in it does, and a file comes back only into a real folder.
    fn check_folders<'a>(&mut self, now: &Versions<'a>, wanted: &mut Versions<'a>) {
        let arriving =
            wanted.iter().filter(|(path, version)| version.is_file() && now[**path] == Version::Absent);
        let refilled: HashSet<&Path> = arriving.flat_map(|(path, _)| path.ancestors().skip(1)).collect();
        for (path, _) in now.iter().rev().filter(|(_, version)| version.is_folder()) {
            let goes =
                |child: std::fs::DirEntry| wanted.get(child.path().as_path()) == Some(&Version::Absent);
            if !wanted[path].is_folder()
                && (refilled.contains(path)
                    || !path.read_dir().is_ok_and(|children| children.flatten().all(goes)))
            {
                if wanted[path] != Version::Absent {
                    self.skip(path, Skip::ChangedSince);
                }
                if let Some(version) = wanted.get_mut(*path) {
                    *version = now[path].clone();
                }
            }
        }
        let mut sound: HashSet<&Path> = HashSet::new();
        for (path, _) in
            wanted.iter().filter(|(path, version)| **version != Version::Absent && now[**path] != **version)
        {
            let is_in_the_way = |folder: &Path| match wanted.get(folder) {
                Some(version) => version.is_file(),
                None => {
                    !folder.ancestors().any(|above| now.get(above).is_some_and(Version::is_file))
                        && folder.symlink_metadata().is_ok_and(|metadata| !metadata.is_dir())
                }
            };
            let Some(parent) = path.parent().filter(|parent| !sound.contains(parent)) else { continue };
            if parent.ancestors().any(is_in_the_way) {
                self.skip(path, Skip::ChangedSince);
            } else {
                sound.insert(parent);
            }
        }
    }

    /// Makes sure of a copy of what each path holds and of what it is to hold, or else of a move that does both.
    fn check_copies(&mut self, now: &Versions, wanted: &Versions, texts: &Texts) -> Result<()> {
        let changing = || now.iter().filter(|(path, version)| wanted[**path] != **version);
        // All that is on the disk comes first, since one path may be to hold what another holds now.
        let mut leaving: HashMap<&Version, Vec<&Path>> = HashMap::new();
        for (path, version) in changing() {
            if !texts.secure(path, version)? {
                leaving.entry(version).or_default().push(path);
            }
        }
        let mut coming: Vec<&Path> = Vec::new();
        for (path, _) in changing() {
            if !texts.secure(path, &wanted[path])? {
                coming.push(path);
            }
        }
        self.renames.clear();
        for path in coming {
            let source = match now[path] {
                Version::Absent => leaving.get_mut(&wanted[path]).and_then(Vec::pop),
                _ => None,
            };
            match source {
                Some(source) => self.renames.push((source.to_owned(), path.to_owned())),
                None => self.skip(path, Skip::NoEarlierCopy),
            }
        }
        for path in leaving.into_values().flatten() {
            self.skip(path, Skip::CannotBeCopied);
        }
        Ok(())
    }

    fn follow_ties(&mut self) {
        for tie in &self.ties {
            let binds = |why: &Skip| {
                tie.kind != TieKind::UnreadRemains || why.is_failure() || *why == Skip::Forgotten
            };
            let mut cause = tie.needs.iter().find(|path| self.skipped.get(*path).is_some_and(binds));
            let mut held = &tie.holds;
            if cause.is_none() && tie.kind == TieKind::Whole {
                cause = tie.holds.iter().find(|path| self.skipped.contains_key(*path));
                held = &tie.needs;
            }
            for (cause, path) in
                cause.into_iter().flat_map(|cause| held.iter().map(move |path| (cause, path)))
            {
                self.skipped.entry(path.clone()).or_insert_with(|| Skip::TiedTo(cause.clone()));
            }
        }
    }
}

/// For each path that a file was moved from, where it ended up.
fn last_targets(runs: &[Step]) -> HashMap<&Path, &Path> {
    let mut origins: HashMap<&Path, &Path> = HashMap::new();
    for run in runs {
        if let Some(source) = run.source() {
            let origin = origins.remove(source).unwrap_or(source);
            origins.insert(&run.path, origin);
        }
    }
    origins.into_iter().map(|(target, origin)| (origin, target)).collect()
}

/// What is at the path itself, as these steps would name it.
pub fn current(path: &Path, steps: &[&Step]) -> Version {
    let Some(metadata) = files::metadata_in_place(path) else { return Version::Absent };
    let unread = Version::unread(&metadata);
    if steps.iter().any(|step| step.before == unread || step.after == unread) {
        return unread;
    }
    Version::read_known(path, &metadata).0
}

//! A plan says what each path has to hold for some entries to be taken back. Making one changes nothing but
//! Mixer's own copies.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::rewind::{self, Versions};
use super::skip::Skip;
use super::ties::{self, Tie, TieKind};
use crate::journal::merge::Conflicts;
use crate::journal::texts::Texts;
use crate::model::{Blame, Entry, EntryId, Name, Step, Version};
use crate::platform::files;

#[derive(Default)]
pub struct Plan {
    /// The steps start from what is on the disk, and are sorted by path.
    pub steps: Vec<PlannedStep>,
    /// Mixer has no copy of these files, so they go back by being moved from the first path to the second.
    pub renames: Vec<(PathBuf, PathBuf)>,
    pub ties: Vec<Tie>,
    pub skipped: BTreeMap<PathBuf, Skip>,
    /// These entries stay as they are.
    pub passed_over: Vec<EntryId>,
}

#[derive(Clone)]
pub struct PlannedStep {
    pub step: Step,
    /// It names the entries that the step takes back.
    pub blame: Blame,
}

impl Skip {
    /// Returns whether undo has failed here. To pass over somebody's work is no failure, but undo doing its
    /// job.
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
            plan.keep_folders_in_use(&now, &mut wanted);
            plan.check_parents(&now, &wanted);
            plan.check_copies(&now, &wanted, texts)?;
            plan.follow_ties();
            if plan.skipped.len() == known {
                break wanted;
            }
        };
        plan.add_steps(&runs, by_path, &now, &wanted);

        // The person is told of files, and not of the folders that hold them.
        let files: HashSet<&Path> =
            entries.iter().filter(|entry| entry.step.is_of_file()).map(|entry| &*entry.step.path).collect();
        plan.skipped.retain(|path, _| files.contains(path.as_path()));
        Ok(plan)
    }

    /// Adds a step for each path that goes back, and passes over the entries of the others.
    fn add_steps(
        &mut self,
        runs: &[Step],
        mut by_path: BTreeMap<&Path, Vec<&Entry>>,
        now: &Versions,
        wanted: &Versions,
    ) {
        let targets = last_targets(runs);
        for (path, found) in now {
            let own = by_path.remove(*path).unwrap_or_default();
            let ids: Vec<EntryId> = own.iter().map(|entry| entry.id).collect();
            let was_never_a_folder = own.iter().all(|entry| !entry.step.before.is_folder());
            let is_kept_folder = wanted[path].is_folder() && was_never_a_folder;
            if self.skipped.contains_key(*path) || is_kept_folder {
                self.passed_over.extend(ids);
                continue;
            }
            let mut step = Step::new(path.to_path_buf(), found.clone(), wanted[path].clone());
            step.shared_inode = own.iter().find_map(|entry| entry.step.shared_inode);
            if let Some(target) = targets.get(path) {
                let leaves_target = now[target].is_file() && now[target] != wanted[target];
                if step.makes_file() && leaves_target {
                    step.moved_from = Some(Name(target.to_path_buf()));
                }
            }
            self.steps.push(PlannedStep { step, blame: Blame::Undo(ids) });
        }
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

    /// A folder goes only if all in it does, and no file comes back into it.
    fn keep_folders_in_use<'a>(&mut self, now: &Versions<'a>, wanted: &mut Versions<'a>) {
        let mut refilled: HashSet<&Path> = HashSet::new();
        for (path, version) in wanted.iter() {
            if version.is_file() && now[path] == Version::Absent {
                refilled.extend(path.ancestors().skip(1));
            }
        }
        // In reverse, a folder comes after all that it holds.
        for (path, found) in now.iter().rev() {
            if !found.is_folder() || wanted[path].is_folder() {
                continue;
            }
            let goes = |child: DirEntry| wanted.get(child.path().as_path()) == Some(&Version::Absent);
            let is_emptied = path.read_dir().is_ok_and(|children| children.flatten().all(goes));
            if is_emptied && !refilled.contains(path) {
                continue;
            }
            if wanted[path] != Version::Absent {
                self.skip(path, Skip::ChangedSince);
            }
            wanted.insert(path, found.clone());
        }
    }

    /// A file comes back only into a real folder, and never through a link that has taken its place.
    fn check_parents(&mut self, now: &Versions, wanted: &Versions) {
        let is_in_the_way = |folder: &Path| {
            if let Some(version) = wanted.get(folder) {
                return version.is_file();
            }
            let is_below_a_file =
                folder.ancestors().any(|above| now.get(above).is_some_and(Version::is_file));
            !is_below_a_file && folder.symlink_metadata().is_ok_and(|metadata| !metadata.is_dir())
        };
        let mut sound: HashSet<&Path> = HashSet::new();
        for (path, version) in wanted {
            let Some(parent) = path.parent() else { continue };
            if *version == Version::Absent || *version == now[path] || sound.contains(parent) {
                continue;
            }
            if parent.ancestors().any(is_in_the_way) {
                self.skip(path, Skip::ChangedSince);
            } else {
                sound.insert(parent);
            }
        }
    }

    /// Makes sure of a copy of what each path holds and of what it is to hold, or else of a move that does
    /// both.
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
            let Some(cause) = cause else { continue };
            for path in held {
                self.skipped.entry(path.clone()).or_insert_with(|| Skip::TiedTo(cause.clone()));
            }
        }
    }
}

/// For each path that a file was moved from, returns where it ended up.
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

/// Returns what is at the path itself, as these steps would name it.
pub fn current(path: &Path, steps: &[&Step]) -> Version {
    let Some(metadata) = files::metadata_in_place(path) else { return Version::Absent };
    let unread = Version::unread(&metadata);
    if steps.iter().any(|step| step.before == unread || step.after == unread) {
        return unread;
    }
    Version::read_known(path, &metadata).0
}

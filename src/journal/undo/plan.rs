//! Working out what each path has to hold for some entries to be taken back. Nothing is changed here
//! but Mixer's own copies.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::journal::merge;
use crate::journal::texts::Texts;
use crate::model::{Entry, Name, Step, Version};
use crate::platform::files;

/// Why a file is left as it is.
#[derive(Debug, Clone, PartialEq)]
pub enum Skip {
    ChangedSince,
    MovedIn,
    /// It belongs with this other file, which cannot go back.
    TiedTo(PathBuf),
    NoEarlierCopy,
    CannotBeCopied,
    Failed(String),
}

#[derive(Default)]
pub struct Plan {
    /// From what is on the disk, sorted by path, each with the ids of the entries that it takes back.
    pub steps: Vec<(Step, Vec<usize>)>,
    /// Files that Mixer has no copy of, and that go back by being moved: from here, to there.
    pub renames: Vec<(PathBuf, PathBuf)>,
    pub ties: Vec<Tie>,
    pub skipped: BTreeMap<PathBuf, Skip>,
    /// The ids of the entries that stay.
    pub passed_over: Vec<usize>,
}

/// Unless all of `needs` go back, none of `holds` does.
pub struct Tie {
    pub needs: Vec<PathBuf>,
    pub holds: Vec<PathBuf>,
}

impl fmt::Display for Skip {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Skip::ChangedSince => "it has changed again since, and the two edits do not merge",
            Skip::MovedIn => "it is older than the call, and came from a place that Mixer does not see",
            Skip::TiedTo(_) => "it may be what became of a file that cannot go back",
            Skip::NoEarlierCopy => "Mixer has no copy of what it held, nor has git",
            Skip::CannotBeCopied => "it is too large, or a credential file, so no copy can be kept for redo",
            Skip::Failed(error) => error,
        })
    }
}

type Versions<'a> = BTreeMap<&'a Path, Version>;

impl Plan {
    /// `entries` are in the order that they were taken in.
    pub fn new(entries: &[&Entry], texts: &Texts) -> Result<Plan> {
        texts.fetch(entries.iter().map(|entry| &entry.step), &[]);
        let mut by_path: BTreeMap<&Path, Vec<&Entry>> = BTreeMap::new();
        for entry in entries {
            by_path.entry(&entry.step.path).or_default().push(entry);
        }
        let mut now = Versions::new();
        for (path, own) in &by_path {
            now.insert(path, current(path, &own.iter().map(|entry| &entry.step).collect::<Vec<_>>()));
        }
        let (runs, mut plan) = (runs(entries), Plan { ties: ties(entries), ..Plan::default() });

        // A path that cannot go back holds others with it, and then the rest has to be worked out again.
        let wanted = loop {
            let known = plan.skipped.len();
            let mut wanted = plan.rewind(&runs, &now, texts);
            plan.check_folders(&now, &mut wanted);
            plan.check_copies(&now, &wanted, texts)?;
            plan.follow_ties();
            if plan.skipped.len() == known {
                break wanted;
            }
        };
        let targets: HashMap<&Path, &Path> =
            runs.iter().filter_map(|run| Some((run.source()?, run.path.as_path()))).collect();
        for (path, own) in by_path {
            let ids = own.iter().map(|entry| entry.id);
            let is_kept_folder =
                wanted[path].is_folder() && own.iter().all(|entry| !entry.step.before.is_folder());
            if plan.skipped.contains_key(path) || is_kept_folder {
                plan.passed_over.extend(ids);
                continue;
            }
            let mut step = Step::new(path.to_owned(), now[path].clone(), wanted[path].clone());
            step.shared_inode = own.iter().find_map(|entry| entry.step.shared_inode);
            let source = targets.get(path).filter(|target| step.makes_file() && !wanted[**target].is_file());
            step.moved_from = source.map(|source| Name(source.to_path_buf()));
            plan.steps.push((step, ids.collect()));
        }
        let files: HashSet<&PathBuf> =
            runs.iter().filter(|run| run.is_of_file()).map(|run| &run.path).collect();
        plan.skipped.retain(|path, _| files.contains(path));
        Ok(plan)
    }

    pub fn changes_anything(&self) -> bool {
        self.steps.iter().any(|(step, _)| step.before != step.after)
    }

    fn skip(&mut self, path: &Path, why: Skip) {
        self.skipped.entry(path.to_owned()).or_insert(why);
    }

    /// The tree with the runs taken back, the last first.
    fn rewind<'a>(&mut self, runs: &'a [Step], now: &Versions<'a>, texts: &Texts) -> Versions<'a> {
        let mut tree = now.clone();
        let removals: HashMap<&Path, &Step> =
            runs.iter().filter(|run| run.removes_file()).map(|run| (run.path.as_path(), run)).collect();
        let firsts: HashMap<&Path, &Version> =
            runs.iter().rev().map(|run| (run.path.as_path(), &run.before)).collect();
        let mut carried: HashMap<&Path, Version> = HashMap::new();
        for run in runs.iter().rev() {
            let path = run.path.as_path();
            if self.skipped.contains_key(path)
                || now[path].is_file() && now[path] == *firsts[path] && !carried.contains_key(path)
            {
                continue;
            }
            let found = &tree[path];
            let source = run.source().and_then(|source| removals.get(source));
            let earlier = match source {
                _ if run.moved_in && *found != run.before => Err(Skip::MovedIn),
                // An edit made since goes back with the file.
                Some(source) if run.makes_file() && found.is_file() && *found != run.after => {
                    let as_one = Step { before: source.before.clone(), ..run.clone() };
                    match merge::without(&as_one, found, texts) {
                        Some(edited) if !tree[source.path.as_path()].is_file() => {
                            carried.insert(&source.path, edited);
                            Ok(run.before.clone())
                        }
                        _ => Err(Skip::ChangedSince),
                    }
                }
                _ if run.removes_file() && *found == run.after && carried.contains_key(path) => {
                    carried.remove(path).ok_or(Skip::ChangedSince)
                }
                // The call made the file and a later one removed it, with someone's edit in it.
                _ if run.makes_file() && found.is_file() && *found != run.after && !now[path].is_file() => {
                    Ok(found.clone())
                }
                _ => merge::without(run, found, texts).ok_or(Skip::ChangedSince),
            };
            match earlier {
                Ok(earlier) => {
                    tree.insert(path, earlier);
                }
                Err(why) => self.skip(path, why),
            }
        }
        for path in carried.into_keys() {
            self.skip(path, Skip::ChangedSince);
        }
        for (path, version) in now.iter().filter(|(path, _)| self.skipped.contains_key(**path)) {
            tree.insert(path, version.clone());
        }
        tree
    }

    /// A folder goes only if all in it does, and a file comes back only into a real folder.
    fn check_folders<'a>(&mut self, now: &Versions<'a>, wanted: &mut Versions<'a>) {
        for (path, _) in now.iter().rev().filter(|(_, version)| version.is_folder()) {
            let goes =
                |child: std::fs::DirEntry| wanted.get(child.path().as_path()) == Some(&Version::Absent);
            if !wanted[path].is_folder()
                && !path.read_dir().is_ok_and(|children| children.flatten().all(goes))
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
        let (mut leaving, mut coming): (HashMap<&Version, Vec<&Path>>, Vec<&Path>) = Default::default();
        for (path, version) in now.iter().filter(|(path, version)| wanted[**path] != **version) {
            if !texts.secure(path, version)? {
                leaving.entry(version).or_default().push(path);
            }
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
            let Some(cause) = tie.needs.iter().find(|path| self.skipped.contains_key(*path)) else {
                continue;
            };
            for path in &tie.holds {
                self.skipped.entry(path.clone()).or_insert_with(|| Skip::TiedTo(cause.clone()));
            }
        }
    }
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

/// Steps that follow each other on one path are one, so that a later edit has to merge only with their sum.
fn runs(entries: &[&Entry]) -> Vec<Step> {
    let sources: HashSet<(u64, &Path)> =
        entries.iter().filter_map(|entry| Some((entry.call, entry.step.source()?))).collect();
    // Taken back from the last, a move's target comes before its source.
    let mut ordered = entries.to_vec();
    ordered.sort_by_key(|entry| (entry.since, entry.step.moved_from.is_some()));
    let (mut runs, mut open): (Vec<Step>, HashMap<&Path, usize>) = Default::default();
    for Entry { step, call, .. } in ordered {
        let is_plain =
            step.moved_from.is_none() && !step.moved_in && !sources.contains(&(*call, step.path.as_path()));
        match open.remove(step.path.as_path()).filter(|index| is_plain && runs[*index].after == step.before) {
            Some(index) => {
                runs[index].after = step.after.clone();
                open.insert(&step.path, index);
            }
            None => {
                open.extend(is_plain.then_some((step.path.as_path(), runs.len())));
                runs.push(step.clone());
            }
        }
    }
    runs
}

/// A move goes back whole. And what a call made may be what became of a file that it removed.
fn ties(entries: &[&Entry]) -> Vec<Tie> {
    let (mut ties, mut by_call): (Vec<Tie>, BTreeMap<u64, Tie>) = Default::default();
    let sources: HashSet<(u64, &Path)> =
        entries.iter().filter_map(|entry| Some((entry.call, entry.step.source()?))).collect();
    for Entry { step, call, .. } in entries {
        let of_call = by_call.entry(*call).or_insert(Tie { needs: Vec::new(), holds: Vec::new() });
        if let Some(source) = step.source() {
            let both = vec![source.to_owned(), step.path.clone()];
            ties.push(Tie { needs: both.clone(), holds: both });
        } else if step.makes_file() {
            of_call.holds.push(step.path.clone());
        } else if step.removes_file() && !sources.contains(&(*call, step.path.as_path())) {
            of_call.needs.push(step.path.clone());
        }
    }
    ties.extend(by_call.into_values());
    ties
}

//! This module finds uncommitted text that a turn wiped.
//!
//! It is harm if the text was not the session's own, or if a git command wiped what the turn itself had
//! written. To edit a text or to move it is not to wipe it.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::hunks::lines_of;
use super::moved_text::has_words;
use super::texts::Texts;
use super::turn_log::TurnLog;
use super::turns::{PathIndex, Turns};
use super::{merge, net};
use crate::git::objects::{self, Blob};
use crate::git::{Repo, position};
use crate::model::{Blame, Digest, Entry, Manner, Version};
use crate::platform::stat::hash;
use crate::text::lines;

/// A text is compared by the hashes of its lines that have words. A binary file is one line.
type Lines = HashSet<u64>;

pub struct Discard {
    pub path: PathBuf,
    /// This call of the turn wiped the text, counted from 1.
    pub call: usize,
    /// The turn had written it itself.
    pub is_own: bool,
    /// These turns of other sessions had written some of it.
    pub writers: Vec<u64>,
}

pub struct Search<'a> {
    pub turns: &'a Turns,
    pub log: &'a TurnLog,
    /// This tells whether a turn is the session's own.
    pub is_own: &'a dyn Fn(u64) -> bool,
    /// The turn made these commits.
    pub commits: &'a [String],
    pub texts: &'a Texts,
}

/// Most turns never need these, so they are looked up on first use.
#[derive(Default)]
struct Lookups {
    index: Option<PathIndex>,
    /// The turn has left these lines in some file where they were not before.
    placed: OnceCell<Lines>,
    newly_committed: OnceCell<HashSet<String>>,
}

impl Search<'_> {
    pub fn run(&self) -> Result<Vec<Discard>> {
        let mut discards = Vec::new();
        let mut lookups = Lookups::default();
        let suspects = self.suspects();
        let bases = self.committed_texts(&suspects);
        for (place, entry) in suspects.into_iter().take_while(|_| self.texts.deadline.elapsed().is_zero()) {
            if let Some(base) = bases.get(&(place, entry.step.path.as_path())) {
                discards.extend(self.weigh(place, entry, base, &mut lookups)?);
            }
        }
        Ok(discards)
    }

    /// Returns the entries that took lines out of a file, each with the place of its call.
    fn suspects(&self) -> Vec<(usize, &Entry)> {
        let calls: HashMap<u64, usize> =
            self.log.calls.iter().enumerate().map(|(at, call)| (call.id, at)).collect();
        let sources: HashSet<(u64, &Path)> =
            self.log.live().filter_map(|entry| Some((entry.call, entry.step.source()?))).collect();
        let mut suspects = Vec::new();
        for entry in
            self.log.live().filter(|entry| entry.blame.is_agent() && !entry.free && !entry.during_check)
        {
            let step = &entry.step;
            let Some(place) = calls.get(&entry.call).copied() else { continue };
            let is_edit = self.log.calls[place].manner == Manner::Edit && !step.removes_file();
            if !is_edit
                && step.before.digest().is_some_and(|digest| Some(digest) != step.after.digest())
                && step.path.starts_with(&self.turns.timeline.top)
                && !sources.contains(&(entry.call, step.path.as_path()))
                && !self.lines(&step.path, &step.before).is_subset(&self.lines(&step.path, &step.after))
            {
                suspects.push((place, entry));
            }
        }
        suspects
    }

    /// For each suspect that was not just as git had it before its call, returns git's text, or an empty one.
    fn committed_texts<'e>(&self, suspects: &[(usize, &'e Entry)]) -> HashMap<(usize, &'e Path), Vec<u8>> {
        let mut bases = HashMap::new();
        let mut by_commit: BTreeMap<(PathBuf, String), Vec<(usize, &Entry)>> = BTreeMap::new();
        let mut repos: HashMap<&Path, Option<Repo>> = HashMap::new();
        for (place, entry) in suspects {
            let folder = entry.step.path.parent().unwrap_or(&entry.step.path);
            let commit = match repos.entry(folder).or_insert_with(|| Repo::holding(folder)) {
                Some(repo) if repo.top == self.turns.timeline.top => {
                    self.log.calls[*place].head.clone().map(|head| (repo.top.clone(), head))
                }
                Some(repo) => position::head(repo).map(|head| (repo.top.clone(), head)),
                None => None,
            };
            match commit {
                Some(commit) => by_commit.entry(commit).or_default().push((*place, entry)),
                None => drop(bases.insert((*place, entry.step.path.as_path()), Vec::new())),
            }
        }
        for ((top, commit), entries) in by_commit {
            let Some(repo) = Repo::at(&top) else { continue };
            let blobs = blobs_at(&repo, &commit, entries.iter().map(|(_, entry)| entry.step.path.as_path()));
            let differs = |(_, entry): &&(usize, &Entry)| {
                let before = self.texts.bytes(&entry.step.path, &entry.step.before).unwrap_or_default();
                blobs.get(&entry.step.path).is_none_or(|blob| !blob.is_checked_out_as(&before))
            };
            let unsaved: Vec<_> = entries.iter().filter(differs).collect();
            let tracked = || {
                unsaved
                    .iter()
                    .map(|(_, entry)| entry.step.path.as_path())
                    .filter(|path| blobs.contains_key(*path))
            };
            // What git holds of a filtered file is not its text, so the two cannot be compared.
            let filtered = objects::filtered(&repo, tracked());
            let ids: Vec<&str> = tracked().map(|path| blobs[path].id.as_str()).collect();
            let mut by_id: HashMap<&str, Vec<u8>> = HashMap::new();
            if !ids.is_empty() {
                objects::each_blob(repo.common_folder(), &ids, self.texts.deadline, |id, bytes| {
                    by_id.insert(id, bytes.to_vec());
                    true
                });
            }
            for (place, entry) in unsaved.iter().filter(|(_, entry)| !filtered.contains(&entry.step.path)) {
                let base = blobs.get(&entry.step.path).and_then(|blob| by_id.get(blob.id.as_str()));
                bases.insert((*place, entry.step.path.as_path()), base.cloned().unwrap_or_default());
            }
        }
        bases
    }

    fn weigh(
        &self,
        place: usize,
        entry: &Entry,
        base: &[u8],
        lookups: &mut Lookups,
    ) -> Result<Option<Discard>> {
        let step = &entry.step;
        let texts = self.texts;
        let before = texts.bytes(&step.path, &step.before).unwrap_or_default();
        let after = texts.bytes(&step.path, &step.after).unwrap_or_default();
        let unsaved = &lines_in(&before) - &lines_in(base);
        if unsaved.is_empty()
            || !unsaved.is_disjoint(&lines_in(&after))
            || !is_wiped(base, &before, &after, &unsaved)
        {
            return Ok(None);
        }
        let placed = lookups.placed.get_or_init(|| self.placed());
        let is_committed = || {
            let committed = lookups.newly_committed.get_or_init(|| self.newly_committed());
            step.before.digest().is_some_and(|digest| committed.contains(&digest.to_string()))
        };
        if 2 * unsaved.intersection(placed).count() >= unsaved.len() || is_committed() {
            return Ok(None);
        }
        let index = match &mut lookups.index {
            Some(index) => index,
            empty => empty.insert(self.turns.whole_index()?),
        };
        let mut others = unsaved.clone();
        let mut writers = Vec::new();
        let mut has_this_turns = false;
        for (earlier, written) in self.written_before(entry, index)? {
            if written.is_disjoint(&unsaved) {
                continue;
            }
            if (self.is_own)(earlier.id.turn) {
                others = &others - &written;
                has_this_turns |= earlier.id.turn == self.log.number() && earlier.blame == Blame::Agent;
            } else {
                writers.push(earlier.id.turn);
            }
        }
        let is_own = others.is_empty();
        let is_harm = !is_own || has_this_turns && self.log.calls[place].manner == Manner::Git;
        Ok(is_harm.then(|| Discard { path: step.path.clone(), call: place + 1, is_own, writers }))
    }

    fn lines(&self, path: &Path, version: &Version) -> Lines {
        self.texts.bytes(path, version).map(|bytes| lines_in(&bytes)).unwrap_or_default()
    }

    fn placed(&self) -> Lines {
        let mut placed = Lines::new();
        let lasts: HashMap<&Path, &Entry> =
            self.log.live().map(|entry| (entry.step.path.as_path(), entry)).collect();
        for net in net::of(&self.log.own(), self.texts) {
            placed.extend(
                &self.lines(&net.step.path, &net.step.after) - &self.lines(&net.step.path, &net.step.before),
            );
        }
        // A text that was put back is no part of the net change.
        for Entry { step, .. } in lasts.into_values() {
            placed.extend(&self.lines(&step.path, &step.after) - &self.lines(&step.path, &step.before));
        }
        placed
    }

    fn newly_committed(&self) -> HashSet<String> {
        let Some(repo) = Repo::at(&self.turns.timeline.top) else { return HashSet::new() };
        let files =
            self.commits.iter().take(50).flat_map(|id| objects::between(&repo, Some(&format!("{id}^")), id));
        files.filter_map(|file| file.to.map(|blob| blob.id)).collect()
    }

    /// Returns the agents' earlier steps at an entry's file, under any of its names, each with the lines that
    /// it wrote.
    fn written_before(&self, entry: &Entry, index: &PathIndex) -> Result<Vec<(Entry, Lines)>> {
        let mut written = Vec::new();
        let mut next = Some((entry.step.path.clone(), entry.order()));
        while let Some((path, until)) = next.take() {
            for earlier in
                self.turns.made_at(&path, index)?.into_iter().rev().filter(|earlier| earlier.order() < until)
            {
                let step = &earlier.step;
                let log = self.turns.log(earlier.id.turn)?;
                let is_source =
                    |other: &&Entry| other.call == earlier.call && Some(&*other.step.path) == step.source();
                let from = &step.source().and_then(|_| log.made().find(is_source)).unwrap_or(&earlier).step;
                let lines = &self.lines(&path, &step.after) - &self.lines(&from.path, &from.before);
                next = step.source().map(|source| (source.to_owned(), (earlier.since, Default::default())));
                if earlier.blame.is_agent() && !step.moved_in {
                    written.push((earlier, lines));
                }
                if next.is_some() {
                    break;
                }
            }
        }
        Ok(written)
    }
}

fn blobs_at<'p>(repo: &Repo, commit: &str, paths: impl Iterator<Item = &'p Path>) -> HashMap<PathBuf, Blob> {
    /// With more paths than this, the whole tree is listed, since a command line has its limits.
    const MOST_NAMED: usize = 100;
    let mut names: Vec<&Path> = paths.filter_map(|path| path.strip_prefix(&repo.top).ok()).collect();
    if names.len() > MOST_NAMED {
        names.clear();
    }
    let files = objects::tracked(&repo.top, Some(commit), &names).unwrap_or_default();
    files.into_iter().map(|file| (repo.top.join(file.path), file.blob)).collect()
}

fn lines_in(text: &[u8]) -> Lines {
    if lines::is_binary(text) {
        return Lines::from([hash(Digest::of(text))]);
    }
    lines_of(text).into_iter().filter(|line| has_words(line)).map(|line| hash(line.trim_ascii())).collect()
}

/// None of the `unsaved` lines is left. Is that because the file went back to `base` or was replaced, and
/// not because those lines were reworded?
fn is_wiped(base: &[u8], before: &[u8], after: &[u8], unsaved: &Lines) -> bool {
    let committed = lines_in(base);
    let left = lines_in(after);
    if left.is_subset(&committed) {
        return true;
    }
    // A binary file that is made anew, such as a picture, has no lines by which to tell.
    if lines::is_binary(before) && lines::is_binary(after) {
        return false;
    }
    let words = |text: &[u8], is_meant: &dyn Fn(u64) -> bool| -> HashSet<u64> {
        let lines = lines_of(text).into_iter().filter(|line| is_meant(hash(line.trim_ascii())));
        let words =
            lines.flat_map(|line| line.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric()));
        words.filter(|word| !word.is_empty()).map(hash).collect()
    };
    let old = words(before, &|line| unsaved.contains(&line));
    let new = words(after, &|line| !committed.contains(&line));
    let is_reworded = 2 * old.intersection(&new).count() > old.len();
    let is_replaced = left.is_disjoint(&lines_in(before));
    !is_reworded
        && (is_replaced || merge::three_way(before, after, base).is_some_and(|merged| merged == after))
}

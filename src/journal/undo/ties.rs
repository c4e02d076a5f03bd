//! Some files go back together or not at all. This module finds which.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::journal::moved_text::{self, LineChanges, MovedText};
use crate::journal::texts::Texts;
use crate::model::{Entry, EntryId, Step};
use crate::text::lines;

/// SQLite keeps a part of a database in files with these endings.
const DATABASE_PARTS: [&str; 3] = ["-wal", "-shm", "-journal"];

/// Unless all of `needs` go back, none of `holds` does.
pub struct Tie {
    pub needs: Vec<PathBuf>,
    pub holds: Vec<PathBuf>,
    pub kind: TieKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum TieKind {
    /// The two are one change, so `needs` stays if `holds` has to.
    Whole,
    /// What `holds` names may be all that is left of a removed file.
    Remains,
    /// This is like `Remains`, but holds only if there is no copy of that file, so that nothing could be
    /// compared.
    UnreadRemains,
}

fn by_call<'a>(entries: &[&'a Entry]) -> BTreeMap<(u64, u64), Vec<&'a Entry>> {
    let mut calls: BTreeMap<(u64, u64), Vec<&Entry>> = BTreeMap::new();
    for entry in entries {
        calls.entry((entry.id.turn, entry.call)).or_default().push(entry);
    }
    calls
}

fn moves_in(call: &[&Entry], texts: &Texts) -> Vec<MovedText> {
    moved_text::find(&call.iter().map(|entry| &entry.step).collect::<Vec<_>>(), texts)
}

pub fn among(entries: &[&Entry], texts: &Texts) -> Vec<Tie> {
    let mut ties = Vec::new();
    for call in by_call(entries).into_values() {
        for moved in moves_in(&call, texts) {
            ties.push(Tie { needs: vec![moved.from], holds: vec![moved.to], kind: TieKind::Whole });
        }
        ties.extend(remains(&call, texts));
    }
    let paths: HashSet<&Path> = entries.iter().map(|entry| entry.step.path.as_path()).collect();
    for path in &paths {
        if let Some(database) = database_of(path).filter(|database| paths.contains(database.as_path())) {
            ties.push(Tie { needs: vec![database], holds: vec![path.to_path_buf()], kind: TieKind::Whole });
        }
    }
    ties
}

/// An archive that a call made may be what became of the files that it removed, and no line tells.
fn remains(call: &[&Entry], texts: &Texts) -> Vec<Tie> {
    let steps = || call.iter().map(|entry| &entry.step);
    let renamed: HashSet<&Path> = steps().filter_map(Step::source).collect();
    let removed = steps().filter(|step| step.removes_file() && !renamed.contains(step.path.as_path()));
    let removed: Vec<PathBuf> = removed.map(|step| step.path.clone()).collect();
    if removed.is_empty() {
        return Vec::new();
    }
    let mut archives = Tie { needs: removed.clone(), holds: Vec::new(), kind: TieKind::Remains };
    let mut others = Tie { needs: removed, holds: Vec::new(), kind: TieKind::UnreadRemains };
    for step in steps().filter(|step| step.after.is_file() && step.moved_from.is_none()) {
        let is_text = texts.bytes(&step.path, &step.after).is_some_and(|bytes| !lines::is_binary(&bytes));
        if !is_text {
            archives.holds.push(step.path.clone());
        } else if step.makes_file() {
            others.holds.push(step.path.clone());
        }
    }
    vec![archives, others]
}

/// Returns the database that a file is a part of, going by its name.
pub fn database_of(path: &Path) -> Option<PathBuf> {
    let name = path.file_name()?.to_str()?;
    DATABASE_PARTS.iter().find_map(|ending| name.strip_suffix(ending)).map(|name| path.with_file_name(name))
}

/// Returns the parts beside a database that hold changes of their own.
pub(super) fn parts_in_use(database: &Path) -> Vec<PathBuf> {
    let part = |ending: &str| {
        let mut path = database.as_os_str().to_owned();
        path.push(ending);
        PathBuf::from(path)
    };
    let has_changes =
        |path: &PathBuf| path.symlink_metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
    ["-wal", "-journal"].map(part).into_iter().filter(has_changes).collect()
}

/// Returns the `chosen` entries, and those of `all` that have to go back with them. Both are in order.
pub fn completed<'a>(all: &[&'a Entry], chosen: &[&Entry], texts: &Texts) -> Vec<&'a Entry> {
    let mut ids: HashSet<EntryId> = chosen.iter().map(|entry| entry.id).collect();
    let calls = by_call(all);
    let mut moves: HashMap<(u64, u64), Vec<MovedText>> = HashMap::new();
    loop {
        let known = ids.len();
        for (key, call) in &calls {
            let own = call.iter().filter(|entry| ids.contains(&entry.id));
            let mut paths: HashSet<PathBuf> = own.map(|entry| entry.step.path.clone()).collect();
            if paths.is_empty() || paths.len() == call.len() {
                continue;
            }
            let mut others = HashSet::new();
            for moved in moves.entry(*key).or_insert_with(|| moves_in(call, texts)).iter() {
                if paths.contains(&moved.from) || paths.contains(&moved.to) {
                    others.extend([moved.from.clone(), moved.to.clone()]);
                }
            }
            others.retain(|path| paths.insert(path.clone()));
            ids.extend(call.iter().filter(|entry| others.contains(&entry.step.path)).map(|entry| entry.id));
        }
        let whole_name =
            |entry: &Entry| database_of(&entry.step.path).unwrap_or_else(|| entry.step.path.clone());
        let picked = || all.iter().filter(|entry| ids.contains(&entry.id));
        let databases: HashSet<PathBuf> = picked().map(|entry| whole_name(entry)).collect();
        let paths: HashSet<&Path> = picked().map(|entry| entry.step.path.as_path()).collect();
        let is_part =
            |entry: &&&Entry| !paths.contains(&*entry.step.path) && databases.contains(&whole_name(entry));
        ids.extend(all.iter().filter(is_part).map(|entry| entry.id));
        if ids.len() == known {
            break;
        }
    }
    let picked = all.iter().filter(|entry| ids.contains(&entry.id));
    let on_the_way: HashSet<&Path> = picked.flat_map(|entry| entry.step.path.ancestors().skip(1)).collect();
    let is_on_the_way = |step: &Step| {
        (step.before.is_folder() || step.after.is_folder()) && on_the_way.contains(step.path.as_path())
    };
    all.iter().copied().filter(|entry| ids.contains(&entry.id) || is_on_the_way(&entry.step)).collect()
}

/// Returns the other file, if half or more of a hunk's lines are text that moved to or from it.
pub fn partner_of_hunk(hunk: &Step, all: &[&Entry], texts: &Texts) -> Option<PathBuf> {
    let changes = LineChanges::of(hunk, texts);
    let is_mostly = |lines: &HashSet<u64>, moved: &MovedText| {
        !lines.is_empty() && 2 * lines.intersection(&moved.lines).count() >= lines.len()
    };
    let mut calls = by_call(all);
    calls.retain(|_, call| call.iter().any(|entry| entry.step.path == hunk.path));
    calls.values().flat_map(|call| moves_in(call, texts)).find_map(|moved| {
        if moved.to == hunk.path && is_mostly(&changes.gained, &moved) {
            return Some(moved.from);
        }
        (moved.from == hunk.path && is_mostly(&changes.lost, &moved)).then_some(moved.to)
    })
}

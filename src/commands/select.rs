//! This module turns a selector into the entries that it means. The prompt, the shell and the console all
//! come through here.
//!
//! A path only ever picks among the timeline's entries.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, bail};

use super::BadValue;
use super::changes;
use super::history::{History, quoted_prompt, title};
use crate::context::Caller;
use crate::dials::selector::{self, Selector, Span, Which};
use crate::journal::undo::later::Later;
use crate::journal::{self, TurnLog};
use crate::model::{Author, Blame, Entry, EntryId, Mark, Turn};
use crate::platform::paths;
use crate::text::{counted, list};

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Turns are shown as they were made, whatever came later.
    Show,
    /// What is left of the turns is undone or kept.
    Change,
}

#[derive(Default)]
pub struct Selection {
    /// The turns come with their logs, the oldest first.
    pub turns: Vec<(Turn, Rc<TurnLog>)>,
    /// Answers call the selection this, such as `turn 4 "Add a flag"`.
    pub title: String,
    /// These words name it after `turn`, such as `4..7`. A session has none.
    pub span: Option<String>,
    /// These are all the entries that the turns offer, in order.
    pub all: Vec<Entry>,
    /// These are the entries at the paths that were named, or all of them if no path was.
    pub entries: Vec<Entry>,
    /// These paths were named, and are spelled as they were typed.
    pub names: Vec<String>,
    /// For a path that was named with `:LINE`, these are the lines.
    pub lines: BTreeMap<PathBuf, Vec<usize>>,
    /// It is the latest turn, which nobody has named.
    pub is_implied: bool,
    /// Its paths were not typed, but are those of one call's strays.
    pub is_strays: bool,
    pub remarks: Vec<String>,
}

/// Opens the timeline that a selector is about, and reads `4` as `turn 4` unless a path has that name.
pub fn open(caller: &Caller, selector: &Selector) -> Result<(History, Selector)> {
    if matches!(selector.turns, Which::Numbered(_)) {
        return Ok((History::here(caller)?, selector.clone()));
    }
    if let Some(span) = selector.short_span() {
        let history = History::here(caller)?;
        if !history.has_path(&selector.paths[0])? {
            let turns = Which::Numbered(span.map_err(BadValue)?);
            return Ok((history, Selector { turns, paths: selector.paths[1..].to_vec() }));
        }
    }
    Ok((History::of_session(caller)?, selector.clone()))
}

/// Returns `None` if no turn was named and the session has none.
pub fn select(history: &History, selector: &Selector, purpose: Purpose) -> Result<Option<Selection>> {
    let selection = match selector.turns {
        Which::Numbered(span) => Some(numbered(history, span, !selector.paths.is_empty(), purpose)?),
        Which::Session => session(history)?,
        Which::Unnamed | Which::Latest => {
            let own = |turn: &Turn| history.is_own(turn);
            match latest(history, &selector.paths, purpose, &own)? {
                None if purpose == Purpose::Show => latest(history, &selector.paths, purpose, &|_| true)?,
                found => found,
            }
        }
    };
    selection.map(|selection| selection.narrowed(history, &selector.paths, purpose)).transpose()
}

/// Returns the latest agent's turn that `is_meant` picks, and that is not undone.
pub fn latest(
    history: &History,
    names: &[String],
    purpose: Purpose,
    is_meant: &dyn Fn(&Turn) -> bool,
) -> Result<Option<Selection>> {
    history.find(|turn| {
        if turn.by != Author::Agent || !is_meant(&turn) {
            return Ok(None);
        }
        let selection = Selection { is_implied: true, ..Selection::of_standing(history, turn)? };
        let log = &selection.turns[0].1;
        let is_it = match purpose {
            // `undo turn` must not pass over a turn that did something, even if nothing of that is left.
            Purpose::Change if names.is_empty() => !log.is_undone(&history.texts),
            _ if names.is_empty() => changes::has_files(history, log),
            _ => {
                names.iter().any(|name| selection.meaning(history, name, purpose).is_some())
                    || changes::has_files(history, log) && !log.is_undone(&history.texts)
            }
        };
        Ok(is_it.then_some(selection))
    })
}

fn numbered(history: &History, span: Span, has_paths: bool, purpose: Purpose) -> Result<Selection> {
    let mut selection = Selection::default();
    let turns = match span {
        Span::Turn(number) | Span::Call(number, _) => vec![history.turn(number)?],
        Span::Range(first, last) => range(history, first, last, &mut selection.remarks)?,
    };
    for turn in turns {
        let log = history.turns.log(turn.number)?;
        selection.turns.push((turn, log));
    }
    selection.all = offered(&selection.turns, has_paths, purpose);
    let (first, log) = &selection.turns[0];
    let last = selection.number().unwrap_or(first.number);
    match span {
        Span::Call(number, index) => {
            let Some(call) = log.calls.get(index - 1) else {
                let calls = counted(log.calls.len() as u64, "call");
                bail!(
                    "{} has {calls} on record. `{} turns {number}` lists them.",
                    title(first),
                    history.spelling
                );
            };
            let own = log.entries.iter().filter(|entry| entry.call == call.id);
            let own: HashSet<EntryId> = own.map(|entry| entry.id).collect();
            let is_its_hunk =
                |entry: &Entry| entry.blame.reverts().unwrap_or_default().iter().any(|id| own.contains(id));
            selection.all.retain(|entry| own.contains(&entry.id) || is_its_hunk(entry));
            selection.title = format!("call {number}.{index} of {}", title(first));
            selection.span = Some(format!("{number}.{index}"));
        }
        _ if last == first.number => {
            selection.title = title(first);
            selection.span = Some(last.to_string());
        }
        _ => {
            let last_prompt = selection.turns.last().map(|(turn, _)| quoted_prompt(turn)).unwrap_or_default();
            selection.title =
                format!("turns {}{} to {last}{last_prompt}", first.number, quoted_prompt(first));
            selection.span = Some(format!("{}..{last}", first.number));
        }
    }
    Ok(selection)
}

/// Returns at least one turn.
fn range(history: &History, first: u64, last: Option<u64>, remarks: &mut Vec<String>) -> Result<Vec<Turn>> {
    let mut turns = history.all(|turn| (first..=last.unwrap_or(u64::MAX)).contains(&turn.number))?;
    let Some(oldest) = turns.first() else { bail!("{}", history.absence_of(first)?) };
    if oldest.number > first {
        remarks.push(format!("The turns before {} are gone.", oldest.number));
    }
    let others = turns.extract_if(.., |turn| history.is_of_another_live_session(turn));
    let others: Vec<String> = others.map(|turn| turn.number.to_string()).collect();
    if !others.is_empty() {
        let noun = if others.len() == 1 { "turn" } else { "turns" };
        let remark = format!(
            "leaves out {noun} {} of another session, which is still live. A turn that is named alone can be read and undone.",
            list(&others, 120)
        );
        if turns.is_empty() {
            bail!("a range {remark}");
        }
        remarks.push(format!("The range {remark}"));
    }
    Ok(turns)
}

/// Returns the entries of numbered turns, in order. What was kept counts only if its path is named too.
fn offered(turns: &[(Turn, Rc<TurnLog>)], has_paths: bool, purpose: Purpose) -> Vec<Entry> {
    let mut entries: BTreeMap<EntryId, &Entry> = BTreeMap::new();
    for (_, log) in turns.iter().rev() {
        for entry in log.made().filter(|entry| has_paths || !log.has(Mark::Kept, entry)) {
            // What an undo among these turns took back goes with that undo, and the two cancel out.
            let stands = log.undoer_of(entry).is_none_or(|undoer| entries.contains_key(&undoer));
            if stands || purpose == Purpose::Show {
                entries.insert(entry.id, entry);
            }
        }
        if purpose == Purpose::Change {
            entries.extend(log.standing().into_iter().map(|entry| (entry.id, entry)));
        }
    }
    in_order(entries.into_values())
}

/// Returns the session's turns, with the undos that took some of them back.
fn session(history: &History) -> Result<Option<Selection>> {
    let mut selection = Selection::default();
    let mut entries: BTreeMap<EntryId, Entry> = BTreeMap::new();
    let mut own = 0;
    for turn in history.all(|turn| turn.by != Author::Agent || history.is_own(turn))? {
        let log = history.turns.log(turn.number)?;
        let known = entries.len();
        for entry in log.made().filter(|entry| !log.has(Mark::Kept, entry)) {
            if entry.blame.reverts().is_none_or(|ids| ids.iter().any(|id| entries.contains_key(id))) {
                entries.insert(entry.id, entry.clone());
            }
        }
        own += u64::from(turn.by == Author::Agent);
        if entries.len() > known {
            selection.turns.push((turn, log));
        }
    }
    let Some((first, _)) = selection.turns.first() else { return Ok(None) };
    selection.title = format!("the session, {} from {} on", counted(own, "turn"), title(first));
    selection.all = in_order(entries.values());
    Ok(Some(selection))
}

fn in_order<'a>(entries: impl Iterator<Item = &'a Entry>) -> Vec<Entry> {
    let mut entries: Vec<Entry> = entries.cloned().collect();
    entries.sort_by_key(Entry::order);
    entries
}

impl Selection {
    /// Returns what is left of one turn.
    pub fn of_standing(history: &History, turn: Turn) -> Result<Selection> {
        let log = history.turns.log(turn.number)?;
        let all: Vec<Entry> = log.standing().into_iter().cloned().collect();
        Ok(Selection {
            title: title(&turn),
            span: Some(turn.number.to_string()),
            entries: all.clone(),
            all,
            turns: vec![(turn, log)],
            ..Selection::default()
        })
    }

    /// Returns the number of its last turn.
    pub fn number(&self) -> Option<u64> {
        self.turns.last().map(|(turn, _)| turn.number)
    }

    pub fn logs(&self) -> Vec<Rc<TurnLog>> {
        self.turns.iter().map(|(_, log)| log.clone()).collect()
    }

    pub fn has(&self, mark: Mark, entry: &Entry) -> bool {
        let place = self.turns.binary_search_by_key(&entry.id.turn, |(turn, _)| turn.number);
        place.is_ok_and(|place| self.turns[place].1.has(mark, entry))
    }

    /// Returns the path that a name picks among its entries, and the line if the name ends in one.
    fn meaning(&self, history: &History, name: &str, purpose: Purpose) -> Option<(PathBuf, Option<usize>)> {
        meaning_among(&self.all, history, name, purpose)
    }

    /// Keeps only the entries at these paths, with both ends of each rename.
    pub fn narrowed(mut self, history: &History, names: &[String], purpose: Purpose) -> Result<Selection> {
        self.names = names.to_vec();
        if names.is_empty() {
            self.entries = self.all.clone();
            return Ok(self);
        }
        let mut picked = HashSet::new();
        let mut unknown = Vec::new();
        for name in names {
            let mut renamed = None;
            if self.meaning(history, name, purpose).is_none() {
                // The person knows a file by the name that a later turn gave it.
                let entries = renamed.insert(self.all.clone());
                Later::new(&history.turns).follow_renames(entries)?;
            }
            let named = renamed.as_ref().unwrap_or(&self.all);
            let Some((meaning, line)) = meaning_among(named, history, name, purpose) else {
                unknown.push(name);
                continue;
            };
            for (_, entry) in named.iter().zip(&self.all).filter(|(as_named, _)| is_at(as_named, &meaning)) {
                picked.insert(entry.step.path.clone());
            }
            if let Some(line) = line {
                self.lines.entry(meaning).or_default().push(line);
            }
        }
        self.pick(picked);
        if !unknown.is_empty() && !self.entries.is_empty() {
            self.remarks.push(format!("It has no change to {}.", list(&unknown, 200)));
        }
        Ok(self)
    }

    /// Works like `narrowed`, for a path that comes from one of its entries.
    pub fn at_path(mut self, history: &History, path: &Path) -> Selection {
        self.names = vec![history.context.name(path)];
        self.pick(HashSet::from([path.to_owned()]));
        self
    }

    fn pick(&mut self, paths: HashSet<PathBuf>) {
        let related = journal::related(self.all.iter(), paths);
        self.entries = self.all.iter().filter(|entry| related.contains(&entry.step.path)).cloned().collect();
    }

    /// A change that may be someone else's is undone only by name.
    pub fn take_out_doubtful(&mut self) -> Vec<Entry> {
        if !self.names.is_empty() {
            return Vec::new();
        }
        self.entries.extract_if(.., |entry| entry.blame == Blame::Doubtful || entry.during_check).collect()
    }
}

fn is_at(entry: &Entry, meaning: &Path) -> bool {
    paths::is_within(&entry.step.path, meaning)
}

fn meaning_among(
    entries: &[Entry],
    history: &History,
    name: &str,
    purpose: Purpose,
) -> Option<(PathBuf, Option<usize>)> {
    let find =
        |name| history.meanings(name).into_iter().find(|path| entries.iter().any(|entry| is_at(entry, path)));
    if let Some(path) = find(name) {
        return Some((path, None));
    }
    let (name, line, _) = selector::with_lines(name).filter(|(_, first, last)| first == last)?;
    let file = find(name)
        .filter(|path| entries.iter().any(|entry| entry.step.path == *path && entry.step.is_of_file()))?;
    Some((file, (purpose == Purpose::Change).then_some(line)))
}

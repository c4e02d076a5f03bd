//! The journal of version 2, which had a folder for each session, absolute paths, and undos inside the
//! turn that they took back.
//!
//! The upgrade can be killed at any point and run again. A turn that already has its number keeps it, each
//! new file appears in one step, and the old folders go last.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{Lock, Store, Timeline, batches, timeline};
use crate::ledger::Session;
use crate::model::{
    Author, Blame, Digest, Entry, EntryId, Mark, Record, RecordedCall, Tick, Turn, TurnId, Version,
};
use crate::platform::files;

pub const VERSION: u32 = 2;

/// Gives the top of the workspace for a session's project folder, and the folder that it worked in.
pub type TopOf<'a> = &'a dyn Fn(&Path, &Path) -> PathBuf;

/// One file of the old journal.
struct OldTurn {
    session: String,
    number: u64,
    top: PathBuf,
    /// The agent's entries, and then those of each undo. The ids are the old offsets.
    parts: Vec<Part>,
    marks: Vec<(Mark, Vec<usize>)>,
}

/// What becomes one turn of the timeline.
struct Part {
    turn: Turn,
    entries: Vec<Entry>,
}

/// Times in microseconds become ticks that keep their order, and come before all new ones.
fn tick_of(time: Tick) -> Tick {
    time.saturating_sub(1 << 62)
}

fn folder_of(store: &Store, session: &str) -> PathBuf {
    store.journal_folder().join(Digest::of(session).to_string())
}

/// For the upgrade from version 1, whose sessions held their entries themselves.
pub(super) fn write_turn(store: &Store, session: &str, number: u64, entries: &[Entry]) -> Result<()> {
    let lines: String = entries.iter().map(|entry| format!("\n{}", json!({"entry": entry}))).collect();
    Ok(files::replace_private(&folder_of(store, session).join(format!("{number}.jsonl")), lines.as_bytes())?)
}

fn old_folders(store: &Store) -> Vec<PathBuf> {
    let entries = store.journal_folder().read_dir().into_iter().flatten().flatten();
    let is_old = |entry: &fs::DirEntry| {
        !entry.file_name().to_string_lossy().starts_with(timeline::PREFIX) && entry.path().is_dir()
    };
    entries.filter(is_old).map(|entry| entry.path()).collect()
}

pub fn is_left(store: &Store) -> bool {
    !old_folders(store).is_empty()
}

/// Moves every old turn into its workspace's timeline, and brings every session up to date.
pub fn upgrade(store: &Store, top_of: TopOf, is_credential: fn(&Path) -> bool) -> Result<()> {
    let lock = store.lock()?;
    let mut sessions = Vec::new();
    for (session, _) in store.sessions().filter(|(session, _)| session.version() == VERSION) {
        sessions.extend(store.session_under(session.id(), &lock)?);
    }
    let known: HashMap<PathBuf, Session> =
        store.sessions().map(|(session, _)| (folder_of(store, session.id()), session)).collect();
    let folders = old_folders(store);
    let mut turns = Vec::new();
    for folder in &folders {
        turns.extend(read_folder(folder, known.get(folder), top_of)?);
    }
    number(store, &mut turns, &lock)?;
    for turn in &turns {
        write(&store.timeline(&turn.top), turn, &lock)?;
    }
    // Version 2 kept credential files in the clear.
    let steps =
        turns.iter().flat_map(|turn| &turn.parts).flat_map(|part| &part.entries).map(|entry| &entry.step);
    for step in steps.filter(|step| is_credential(&step.path)) {
        for digest in [&step.before, &step.after].into_iter().filter_map(Version::digest) {
            store.copy(digest).map_or(Ok(()), |bytes| store.seal(digest, &bytes))?;
        }
    }
    for mut session in sessions {
        let own: Vec<&OldTurn> = turns.iter().filter(|turn| turn.session == session.id()).collect();
        let running = own.iter().find(|turn| turn.number == session.turn().number).map(|turn| turn.id());
        let strayed = own.iter().filter(|turn| turn.has_strays()).map(|turn| turn.id()).collect();
        let top = session.root().map(|root| top_of(root, session.worktree().unwrap_or(root)));
        session.upgrade(&top.unwrap_or_default(), running, strayed, tick_of);
        store.save(&session, &lock)?;
    }
    for folder in folders {
        fs::remove_dir_all(&folder).with_context(|| format!("cannot remove {}", folder.display()))?;
    }
    Ok(())
}

/// The turns of one session, the oldest first.
fn read_folder(folder: &Path, session: Option<&Session>, top_of: TopOf) -> Result<Vec<OldTurn>> {
    let mut turns = Vec::new();
    for number in (Timeline { top: PathBuf::new(), folder: folder.to_owned() }).numbers() {
        let path = folder.join(format!("{number}.jsonl"));
        let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let (parts, marks) = parse(&bytes);
        let Some(first) = parts.first().and_then(|part| part.entries.first()) else { continue };
        let worked_in = first.step.path.parent().unwrap_or(&first.step.path);
        // A session that was pruned or damaged leaves only its paths to tell where it worked.
        let project = session.and_then(Session::root).unwrap_or_else(|| shared_folder(worked_in, &parts));
        let top = top_of(project, worked_in);
        let unknown = || folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let id = session.map_or_else(unknown, |session| session.id().to_owned());
        let mut turn = OldTurn { session: id, number, top, parts, marks };
        for part in &mut turn.parts {
            part.turn.session = Some(turn.session.clone());
            part.turn.harness = session.and_then(Session::harness).unwrap_or_default().to_owned();
            if part.turn.by == Author::Agent {
                part.turn.session_turn = number;
                // The title is all that was kept of any prompt.
                let title = session.filter(|_| number == 1).map(Session::title);
                part.turn.prompt = crate::text::masked(title.unwrap_or_default());
            }
        }
        turns.push(turn);
    }
    Ok(turns)
}

fn shared_folder<'a>(start: &'a Path, parts: &[Part]) -> &'a Path {
    let entries = || parts.iter().flat_map(|part| &part.entries);
    start
        .ancestors()
        .find(|folder| entries().all(|entry| entry.step.path.starts_with(folder)))
        .unwrap_or(start)
}

/// An entry's id was the offset of the line break before it. A damaged line loses only itself, as it did.
fn parse(bytes: &[u8]) -> (Vec<Part>, Vec<(Mark, Vec<usize>)>) {
    let mut parts: BTreeMap<u64, Part> = BTreeMap::new();
    let mut marks = Vec::new();
    for offset in memchr::memchr_iter(b'\n', bytes) {
        let line = bytes[offset + 1..].split(|byte| *byte == b'\n').next().unwrap_or_default();
        let Ok(mut record) = serde_json::from_slice::<Value>(line) else { continue };
        let mut by = Author::Agent;
        if let Some(blame) = record.pointer_mut("/entry/blame") {
            for (word, author) in [("undo", Author::Undo), ("redo", Author::Redo)] {
                if let Some(offsets) = blame[word].as_array() {
                    let ids: Vec<Value> = offsets.iter().map(|at| json!({"turn": 0, "offset": at})).collect();
                    *blame = json!({"undo": ids});
                    by = author;
                }
            }
        }
        match serde_json::from_value(record) {
            Ok(Record::Mark(mark, offsets)) => marks.push((mark, offsets)),
            Ok(Record::Entry(entry)) => {
                let at = entry.since.unsigned_abs() / 1_000_000;
                let since = tick_of(entry.since);
                let until = tick_of(entry.until);
                let key = if by == Author::Agent { 0 } else { entry.call };
                let turn = Turn { by, at, tick: since, ..Turn::default() };
                let part = parts.entry(key).or_insert(Part { turn, entries: Vec::new() });
                part.entries.push(Entry { id: EntryId { turn: 0, offset }, since, until, ..entry });
            }
            _ => {}
        }
    }
    (parts.into_values().collect(), marks)
}

/// Gives each part its number, in the order of their times. An undo comes after what it took back.
fn number(store: &Store, turns: &mut [OldTurn], lock: &Lock) -> Result<()> {
    let mut by_top: BTreeMap<PathBuf, Vec<(Tick, &mut Turn)>> = BTreeMap::new();
    for old in turns {
        let mut latest = Tick::MIN;
        for part in &mut old.parts {
            latest = latest.max(part.turn.tick);
            by_top.entry(old.top.clone()).or_default().push((latest, &mut part.turn));
        }
    }
    for (top, mut parts) in by_top {
        let timeline = store.timeline(&top);
        let numbered: HashMap<(Option<String>, Tick), u64> =
            timeline.turns()?.into_iter().map(|turn| ((turn.session, turn.tick), turn.number)).collect();
        parts.sort_by_key(|(tick, _)| *tick);
        for (_, turn) in parts {
            turn.number = match numbered.get(&(turn.session.clone(), turn.tick)) {
                Some(number) => *number,
                None => timeline.begin(turn.clone(), lock)?,
            };
        }
    }
    Ok(())
}

fn write(timeline: &Timeline, old: &OldTurn, lock: &Lock) -> Result<()> {
    let mut new_ids: HashMap<usize, EntryId> = HashMap::new();
    for (index, part) in old.parts.iter().enumerate() {
        let number = part.turn.number;
        let mut bytes = Vec::new();
        for entry in &part.entries {
            let mut entry = entry.clone();
            new_ids.insert(entry.id.offset, EntryId { turn: number, offset: bytes.len() });
            if let Blame::Undo(ids) = &mut entry.blame {
                *ids = ids.iter().filter_map(|id| new_ids.get(&id.offset).copied()).collect();
            }
            let mut record = Record::Entry(entry);
            timeline.make_relative(&mut record);
            serde_json::to_writer(&mut bytes, &record)?;
            bytes.push(b'\n');
        }
        let mut calls: Vec<u64> = part.entries.iter().map(|entry| entry.call).collect();
        calls.dedup();
        let call = |id| Record::Call(RecordedCall { id, ..RecordedCall::default() });
        let mut records: Vec<Record> = calls.into_iter().map(call).collect();
        for (mark, offsets) in &old.marks {
            let ids = offsets.iter().filter_map(|offset| new_ids.get(offset)).filter(|id| id.turn == number);
            records.push(Record::Mark(*mark, ids.map(|id| id.offset).collect()));
        }
        records.extend(old.parts[index + 1..].iter().map(|undo| Record::UndoneIn(undo.turn.number)));
        bytes.extend(batches::encode(&records)?);
        if !timeline.has(number) {
            timeline.replace(&timeline.turn_file(number), &bytes, lock)?;
        }
    }
    Ok(())
}

impl OldTurn {
    fn id(&self) -> TurnId {
        TurnId { top: crate::model::Name(self.top.clone()), number: self.parts[0].turn.number }
    }

    fn has_strays(&self) -> bool {
        self.parts[0].entries.iter().any(|entry| matches!(entry.blame, Blame::Stray { .. }))
    }
}

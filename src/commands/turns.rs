//! The `turns` command lists the timeline's turns, or the calls of one. As JSON both are a released
//! interface.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::alerts::{self, ShownAlert};
use super::changes::Changes;
use super::history::{History, title};
use super::{BadValue, Listing};
use crate::context::Caller;
use crate::dials::selector::Span;
use crate::model::{Author, Entry, Mark, Turn};
use crate::platform::paths;
use crate::store::{log, now};
use crate::text::{clip, counted, list, printable, start_of};

const LATEST: usize = 20;

#[derive(Serialize)]
pub struct TurnRow {
    turn: u64,
    /// This is `agent` or `undo`.
    by: &'static str,
    session: Option<String>,
    harness: String,
    prompt: String,
    /// The time is in UTC, as RFC 3339.
    at: String,
    added: u64,
    removed: u64,
    files: Vec<String>,
    undone: bool,
    alerts: Vec<ShownAlert>,
    #[serde(skip)]
    age: String,
    /// A rename is one file, though both of its paths are listed.
    #[serde(skip)]
    count: usize,
}

#[derive(Serialize)]
struct CallRow {
    call: String,
    tool: String,
    command: String,
    files: Vec<String>,
}

/// `word` is a turn, a range or a path.
pub fn list_turns(caller: &Caller, word: Option<&str>) -> Result<Listing> {
    let history = History::here(caller)?;
    let Some(word) = word else {
        let mut turns = Vec::new();
        history.find(|turn| {
            turns.push(turn);
            Ok((turns.len() == LATEST).then_some(()))
        })?;
        return of_turns(&history, turns, "");
    };
    let mut turns = match Span::parse(word) {
        Some(span) if !history.has_path(word)? => match span.map_err(BadValue)? {
            Span::Turn(number) | Span::Call(number, _) => return of_calls(&history, &history.turn(number)?),
            Span::Range(first, last) => {
                history.all(|turn| (first..=last.unwrap_or(u64::MAX)).contains(&turn.number))?
            }
        },
        _ => touching(&history, word)?,
    };
    turns.reverse();
    of_turns(&history, turns, word)
}

/// Returns the turns that changed a path, also under the names that it had before.
fn touching(history: &History, name: &str) -> Result<Vec<Turn>> {
    let index = history.turns.whole_index()?;
    let within = |folder: &PathBuf| -> Vec<_> {
        index
            .paths()
            .filter(|path| paths::is_within(path, folder))
            .map(|path| (path.to_owned(), u64::MAX))
            .collect()
    };
    let mut pending =
        history.meanings(name).iter().map(within).find(|paths| !paths.is_empty()).unwrap_or_default();
    let mut seen = BTreeSet::new();
    while let Some((path, until)) = pending.pop() {
        for number in index.turns_at(&path).iter().filter(|number| **number <= until) {
            if seen.insert((*number, path.clone())) {
                let log = history.turns.log(*number)?;
                let own = log.made().filter(|entry| entry.step.path == path);
                pending.extend(own.filter_map(|entry| Some((entry.step.source()?.to_owned(), *number))));
            }
        }
    }
    let numbers: BTreeSet<u64> = seen.into_iter().map(|(number, _)| number).collect();
    history.all(|turn| numbers.contains(&turn.number))
}

impl TurnRow {
    pub fn of(history: &History, turn: Turn) -> Result<TurnRow> {
        let log = history.turns.log(turn.number)?;
        let entries: Vec<&Entry> = log.made().filter(|entry| !log.has(Mark::Kept, entry)).collect();
        let changes = Changes::of(&history.context, &entries, &history.texts);
        let own = changes.files.iter().filter(|file| !file.doubtful);
        Ok(TurnRow {
            turn: turn.number,
            by: if turn.by == Author::Agent { "agent" } else { "undo" },
            session: turn.session,
            harness: turn.harness,
            prompt: turn.prompt,
            at: log::timestamp(turn.at),
            added: changes.added,
            removed: changes.removed,
            files: own.map(|file| file.path.clone()).collect(),
            undone: log.is_undone(&history.texts),
            alerts: alerts::of_turn(&history.context, &log, &history.texts, history.spelling),
            age: age((now() / 1000).saturating_sub(turn.at)),
            count: changes.distinct().filter(|file| !file.doubtful).count(),
        })
    }
}

fn age(seconds: u64) -> String {
    match seconds {
        ..60 => "now".to_owned(),
        60..3600 => format!("{} min", seconds / 60),
        3600..172_800 => format!("{} h", seconds / 3600),
        _ => format!("{} days", seconds / 86_400),
    }
}

/// `turns` has the latest first. `word` is what picked them, if anything did.
fn of_turns(history: &History, turns: Vec<Turn>, word: &str) -> Result<Listing> {
    let spelling = history.spelling;
    let rows = turns.into_iter().map(|turn| TurnRow::of(history, turn)).collect::<Result<Vec<TurnRow>>>()?;
    let cells = |row: &TurnRow| {
        let who = if row.by == "agent" { printable(&row.harness) } else { row.by.to_owned() };
        let undone = if row.undone { "(undone) " } else { "" };
        let kinds: BTreeSet<String> = row.alerts.iter().map(|alert| format!("[{}] ", alert.kind)).collect();
        let prompt = format!("{undone}{}{}", String::from_iter(kinds), printable(&start_of(&row.prompt, 60)));
        let lines = format!("+{} −{}", row.added, row.removed);
        vec![row.turn.to_string(), row.age.clone(), who, counted(row.count as u64, "file"), lines, prompt]
    };
    let summary = match (rows.first(), rows.last()) {
        (Some(latest), Some(oldest)) => {
            let has_more = word.is_empty() && rows.len() == LATEST && oldest.turn > 1;
            let more = if has_more {
                format!(" · `{spelling} turns 1..{}` lists earlier ones", oldest.turn - 1)
            } else {
                String::new()
            };
            format!(
                "{} · `{spelling} diff {}` shows one{more}",
                counted(rows.len() as u64, "turn"),
                latest.turn
            )
        }
        _ if word.is_empty() => history.why_empty()?,
        _ => format!("no turn on record matches {}.", clip(word, 200)),
    };
    Listing::new(table(rows.iter().map(cells).collect()), summary, &rows)
}

fn of_calls(history: &History, turn: &Turn) -> Result<Listing> {
    let log = history.turns.log(turn.number)?;
    let mut rows = Vec::new();
    for (index, call) in log.calls.iter().enumerate() {
        let own = log.made().filter(|entry| entry.call == call.id && entry.step.is_of_file());
        let changed = own.filter(|entry| entry.step.before != entry.step.after);
        let files: BTreeSet<String> = changed.map(|entry| history.context.name(&entry.step.path)).collect();
        rows.push(CallRow {
            call: format!("{}.{}", turn.number, index + 1),
            tool: call.tool.clone(),
            command: call.command.clone(),
            files: files.into_iter().collect(),
        });
    }
    let cells = |row: &CallRow| {
        let arrow = if row.command.is_empty() || row.files.is_empty() { "" } else { " → " };
        let what = format!("{}{arrow}{}", printable(&start_of(&row.command, 80)), list(&row.files, 100));
        vec![row.call.clone(), clip(&row.tool, 30), what]
    };
    let summary = format!(
        "{} · {} · `{} diff {}.1` shows one",
        title(turn),
        counted(rows.len() as u64, "call"),
        history.spelling,
        turn.number
    );
    Listing::new(table(rows.iter().map(cells).collect()), summary, &rows)
}

/// Returns each row as a line, with its cells lined up under each other.
pub fn table(rows: Vec<Vec<String>>) -> Vec<String> {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells: String =
            row.iter().zip(&widths).map(|(cell, width)| format!("  {cell:<width$}")).collect();
        cells.trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

//! This module carries out a command of the grammar, whether it came from a prompt, a shell or the console.

pub mod alerts;
pub mod board;
mod board_text;
pub mod changes;
pub mod check;
pub mod comments;
pub mod diff;
mod forget;
pub mod harm;
pub mod history;
pub mod init;
pub mod keep;
mod passage;
pub mod presets;
pub mod receipt;
mod record;
mod requests;
pub mod run_report;
mod screenful;
pub mod secrecy;
pub mod select;
pub mod sessions;
mod turn_dials;
mod turns;
pub mod undo;
pub mod verify;
mod why;

use std::fmt;

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use crate::context::{Caller, Context, Target};
use crate::dials::grammar::Command;
use crate::dials::{Choice, Preset, help, verbs};
use crate::journal::patch::Audience;
use crate::store::log::LogEntry;
use crate::text::printable;
use board::Board;
use diff::Diff;
pub use turn_dials::{BadValue, values_of};

const LOG_SHOWN: usize = 20;

/// This is what a command has to show.
pub enum Shown {
    Board(Box<Board>),
    Listing(Listing),
    Text(String),
}

/// A listing has lines that must be shown exactly as they are, and under them a summary.
pub struct Listing {
    pub lines: Vec<String>,
    pub summary: String,
    /// This has the same facts for a program.
    pub json: Value,
}

impl Listing {
    fn new(lines: Vec<String>, summary: String, rows: &impl Serialize) -> Result<Listing> {
        Ok(Listing { lines, summary: format!("Agent Mixer: {summary}"), json: serde_json::to_value(rows)? })
    }

    /// Returns the lines, cut to what a harness's screen shows.
    pub fn for_screen(&self) -> Vec<String> {
        // A diff has been cut already, and has a list of files besides.
        let most = screenful::MOST_LINES + 3 * screenful::MOST_FILES;
        let mut lines: Vec<String> = self.lines.iter().take(most).cloned().collect();
        if self.lines.len() > most {
            lines.push(format!("… {} more lines, which a shell shows.", self.lines.len() - most));
        }
        lines
    }
}

/// Writes it as plain text.
impl fmt::Display for Shown {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Shown::Board(board) => board.fmt(out),
            Shown::Listing(listing) => {
                listing.lines.iter().try_for_each(|line| writeln!(out, "{line}"))?;
                out.write_str(&listing.summary)
            }
            Shown::Text(text) => out.write_str(text),
        }
    }
}

pub fn carry_out(caller: &Caller, command: &Command) -> Result<Shown> {
    let text = |text| Ok(Shown::Text(text));
    let saved = Caller { target: Target::Saved, ..caller.clone() };
    let (shown, notes) = match command {
        Command::Board => (caller, Vec::new()),
        Command::Adjust(turn) => (caller, turn_dials::turn(caller, turn)?),
        Command::SaveOne(turn) => (
            if caller.target == Target::Defaults { &saved } else { caller },
            turn_dials::save_one(caller, turn)?,
        ),
        Command::Save => (caller, turn_dials::save(caller)?),
        Command::Reset => (caller, turn_dials::reset(caller)?),
        Command::MoreLines(lines) => (caller, turn_dials::more_lines(caller, *lines)?),
        Command::Approve { numbers, always } => return text(requests::approve(caller, numbers, *always)?),
        Command::Refuse(numbers) => return text(requests::refuse(caller, numbers)?),
        Command::Turns(word) => return turns::list_turns(caller, word.as_deref()).map(Shown::Listing),
        Command::Diff { selector, stat } => {
            let diff = Diff::of(caller, selector, (!stat).then_some(Audience::Prompt))?;
            let json = serde_json::to_value(&diff.changes)?;
            return Ok(Shown::Listing(Listing { lines: diff.for_screen(), summary: diff.summary, json }));
        }
        Command::Undo(selector, options) => return text(undo::undo(caller, selector, *options)?),
        Command::Redo(options) => return text(undo::redo(caller, *options)?),
        Command::Why(word) => return why::why(caller, word).map(Shown::Listing),
        Command::Forget { paths, .. } => return text(forget::forget(caller, paths)?),
        Command::Keep(paths) => return text(keep::keep(caller, paths)?),
        Command::Comment { first, rest, whole } => {
            return text(comments::comment(caller, first, rest, whole)?);
        }
        Command::DropComments(numbers) => return text(comments::drop(caller, numbers)?),
        Command::Send => return text(comments::send(caller)?),
        Command::ShowScope => return text(scope_text(&Board::of(caller))),
        Command::ShowPresets => return text(presets_text(&caller.context())),
        Command::Log => return text(log_text(&caller.store.recent(caller.session_id(), LOG_SHOWN))),
        Command::Help(name) => {
            return text(match name.as_deref().and_then(verbs::named) {
                Some(verb) => help::of_verb(&verb, caller.spelling),
                None => help::overview(caller.spelling),
            });
        }
    };
    let is_setter = *command != Command::Board;
    if is_setter && caller.session_id().is_some() {
        requests::drop_moot(caller)?;
    }
    let mut board = Board::of(shown);
    board.notes = notes;
    if board.ended && is_setter && !matches!(command, Command::Save | Command::SaveOne(_)) {
        board.notes.push("Warning: this session has ended, so that counts only if it is resumed. `agent-mixer sessions` lists the others.".to_owned());
    }
    Ok(Shown::Board(Box::new(board)))
}

fn scope_text(board: &Board) -> String {
    let globs: String = board.scope.value.iter().map(|glob| format!("\n  {}", printable(glob))).collect();
    format!(
        "Agent Mixer: scope ({}){}",
        board.scope.source,
        if globs.is_empty() { " is none: writes may go anywhere." } else { &globs }
    )
}

fn presets_text(context: &Context) -> String {
    let fitted = |preset: &Preset| {
        presets::fitted(preset, &context.workspace.root, None).unwrap_or_else(|| preset.clone())
    };
    let presets: Vec<Preset> = context.dials.presets.iter().map(fitted).collect();
    let scope_of = |preset: &Preset| {
        if preset.scope.is_empty() { "none".to_owned() } else { printable(&preset.scope.join(" ")) }
    };
    let name_width = presets.iter().map(|preset| preset.name.chars().count()).fold(9, usize::max).min(40);
    let scope_width =
        presets.iter().map(|preset| scope_of(preset).chars().count()).fold(16, usize::max).min(60);
    let row = |[name, edits, scope, lines, deps]: [&str; 5]| {
        format!("\n  {name:<name_width$} {edits:<6} {scope:<scope_width$} {lines:<6} {deps}")
    };
    let mut text = format!("Agent Mixer · presets{}", row(["", "edits", "scope", "lines", "deps"]));
    for preset in &presets {
        let name = printable(&preset.name);
        let lines = if preset.lines == 0 { "off".to_owned() } else { preset.lines.to_string() };
        text += &match preset.fault {
            Some(_) => format!("\n  {name:<name_width$} invalid: the board names the fix"),
            None => row([&name, preset.edits.name(), &scope_of(preset), &lines, preset.deps.name()]),
        };
    }
    text
}

fn log_text(entries: &[LogEntry]) -> String {
    let row = |entry: &LogEntry| {
        let what = [&entry.tool, &entry.target].map(String::as_str).join(" ");
        let row = format!("{}  {:<7} {:<10} {}", entry.time, entry.decision, entry.stage, what.trim());
        if entry.decision == "change" {
            return format!("\n  {}", printable(&row));
        }
        let reason = entry.reason.trim_start_matches("Agent Mixer: ");
        let first_sentence = reason.split(". ").next().unwrap_or(reason);
        format!("\n  {}\n      {}", printable(&row), printable(first_sentence))
    };
    match entries {
        [] => "Agent Mixer: nothing is in the log yet.".to_owned(),
        _ => format!("Agent Mixer · log{}", entries.iter().map(row).collect::<String>()),
    }
}

//! `agent-mixer status`: the dials on one line, for a status bar or a prompt.

use std::io::{IsTerminal, Read};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::mpsc;
use std::time::Duration;

use clap::{ArgMatches, Command};
use serde::Deserialize;

use super::{Failure, caller_at, named_target, output};
use crate::commands::board::Board;
use crate::context::Target;

/// Claude Code writes as soon as it has started the command. A pipe that is silent by now stays so.
const GRACE: Duration = Duration::from_millis(200);
const LARGEST_INPUT: u64 = 1 << 20;

/// The part of Claude Code's status-line JSON that matters here.
#[derive(Deserialize)]
struct StatusLine {
    session_id: String,
    workspace: Option<StatusFolders>,
}

#[derive(Deserialize)]
struct StatusFolders {
    project_dir: Option<PathBuf>,
}

pub fn command() -> Command {
    Command::new("status")
}

pub fn run(matches: &ArgMatches) -> Result<ExitCode, Failure> {
    let named = named_target(matches)?;
    let caller = match named.is_none().then(read_stdin).flatten() {
        Some(StatusLine { session_id, workspace }) => caller_at(
            Some(Target::Session(session_id)),
            workspace.and_then(|workspace| workspace.project_dir),
        )?,
        None => caller_at(named, None)?,
    };
    let board = Board::of(&caller);
    if matches.get_flag("json") {
        output::json(&board);
    } else {
        output::text(&board.one_line());
    }
    Ok(ExitCode::SUCCESS)
}

fn read_stdin() -> Option<StatusLine> {
    if std::io::stdin().is_terminal() {
        return None;
    }
    let (sender, receiver) = mpsc::channel();
    // Reading one value, not to the end, so the writer need not close the pipe.
    let read = move || {
        let input = serde_json::Deserializer::from_reader(std::io::stdin().lock().take(LARGEST_INPUT));
        sender.send(input.into_iter::<StatusLine>().next())
    };
    std::thread::Builder::new().spawn(read).ok()?;
    let complain = |error: &serde_json::Error| {
        output::complain(&format!("ignoring stdin, which is not Claude Code's status-line JSON ({error})"));
    };
    receiver.recv_timeout(GRACE).ok()??.inspect_err(complain).ok().filter(|line| !line.session_id.is_empty())
}

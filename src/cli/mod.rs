//! The command line: one file per subcommand that has more to do than call a command.

mod args;
mod check;
mod completions;
mod diff;
mod doctor;
mod hook;
mod init;
mod install;
mod output;
mod pager;
mod parser;
mod run;
mod sessions;
mod status;
mod ui;
mod verify;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, anyhow};
use clap::ArgMatches;

use crate::commands::board::Board;
use crate::commands::{self, BadValue, Shown};
use crate::context::{self, Caller, Target};
use crate::dials::grammar::Command;
use crate::dials::verbs::flags_of;
use crate::harness;
use crate::model::Host;
use crate::store::Store;
use crate::text::{clip, printable, start_of};

const LOG_AS_JSON: usize = 200;

/// Why a command did not succeed.
pub enum Failure {
    /// Wrong usage or a bad value: exit code 2.
    Usage(String),
    /// Exit code 1.
    Failed(anyhow::Error),
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        error.downcast().map_or_else(Failure::Failed, |BadValue(mistake)| Failure::Usage(mistake))
    }
}

pub fn run(arguments: Vec<OsString>) -> ExitCode {
    // The hook runs around every tool call, and has no use for the argument parser.
    if let [first, name] = &arguments[..]
        && first == "hook"
        && let Some(harness) = name.to_str().and_then(harness::named)
    {
        hook::run(harness);
    }
    let matches = parser::parse(arguments);
    dispatch(&matches).unwrap_or_else(|failure| {
        let (message, code) = match failure {
            Failure::Usage(mistake) => (mistake, 2),
            Failure::Failed(error) => (format!("{error:#}"), 1),
        };
        output::complain(&message);
        ExitCode::from(code)
    })
}

fn dispatch(matches: &ArgMatches) -> Result<ExitCode, Failure> {
    let (name, own) = matches.subcommand().unwrap_or(("board", matches));
    match name {
        "hook" => {
            hook::run(args::harness(own).ok_or_else(|| Failure::Usage("`hook` needs a harness.".to_owned()))?)
        }
        "check" => check::run(&caller(own)?, own),
        "install" => install::install(own),
        "uninstall" => install::uninstall(own),
        "doctor" => doctor::run(own),
        "sessions" => sessions::run(own),
        "init" => init::run(own),
        "verify" => verify::run(own),
        "run" => run::run(own),
        "status" => status::run(own),
        "ui" => ui::run(own),
        "completions" => completions::run(own, &parser::command()),
        _ => grammar(name, own),
    }
}

/// The target that the flags name, or else the one that this folder and environment suggest.
fn caller(matches: &ArgMatches) -> Result<Caller, Failure> {
    caller_at(named_target(matches)?, None)
}

fn caller_at(target: Option<Target>, folder: Option<PathBuf>) -> Result<Caller, Failure> {
    let store = Store::locate()?;
    let folder = folder.map_or_else(working_folder, Ok)?;
    let target = target.unwrap_or_else(|| Target::found_from(&store, &folder));
    Ok(Caller { store, target, folder, spelling: Host::SHELL.spelling, started: None })
}

fn working_folder() -> anyhow::Result<PathBuf> {
    std::env::current_dir().context("the working folder is gone; change to one that exists")
}

fn named_target(matches: &ArgMatches) -> Result<Option<Target>, Failure> {
    match (matches.get_one::<String>("session"), matches.get_flag("saved"), matches.get_flag("project")) {
        (None, false, false) => Ok(None),
        (Some(id), false, false) => Ok(Some(Target::Session(whole_id(id)?))),
        (None, true, false) => Ok(Some(Target::Saved)),
        (None, false, true) => Ok(Some(Target::Project)),
        _ => Err(Failure::Usage("Give only one of --session, --saved and --project.".to_owned())),
    }
}

/// An id that no hook has seen is taken as it is, so that dials can be set before a session starts.
fn whole_id(part: &str) -> Result<String, Failure> {
    let known = context::sessions::whole_id(&Store::locate()?, part).map_err(Failure::Usage)?;
    if known.is_none() {
        let id = clip(part, 64);
        output::complain(&format!(
            "warning: no session `{id}` has been seen, so its dials restrict nothing yet. `agent-mixer sessions` lists the ids."
        ));
    }
    Ok(known.unwrap_or_else(|| part.to_owned()))
}

/// Where the session was found by its folder, makes sure that it is the one meant, and says which it is.
fn confirm(caller: &Caller, command: &Command) -> Result<(), Failure> {
    let is_of_workspace = match command {
        Command::Undo(selector, _) | Command::Diff { selector, .. } => selector.is_one_number(),
        other => matches!(other, Command::Turns(_) | Command::Why(_) | Command::Forget { .. }),
    };
    if is_of_workspace {
        return Ok(());
    }
    if matches!(command, Command::Undo(..) | Command::Redo(_) | Command::Keep(_)) {
        let rivals: Vec<String> =
            commands::sessions::live_with_changes(caller).iter().map(ToString::to_string).collect();
        if rivals.len() > 1 {
            return Err(anyhow!(
                "several live sessions have changes here. Name one with --session ID:\n{}",
                rivals.join("\n")
            )
            .into());
        }
    }
    let shows_board = matches!(
        command,
        Command::Board
            | Command::Adjust(_)
            | Command::MoreLines(_)
            | Command::Reset
            | Command::Save
            | Command::SaveOne(_)
    );
    if !shows_board
        && !matches!(command, Command::Help(_) | Command::ShowPresets)
        && let Some(id) = caller.session_id()
    {
        let title = caller
            .store
            .session(id)
            .map(|session| printable(&start_of(session.title(), 60)))
            .unwrap_or_default();
        output::complain(format!("session {} {title}", clip(id, 64)).trim_end());
    }
    Ok(())
}

fn grammar(verb: &str, matches: &ArgMatches) -> Result<ExitCode, Failure> {
    let mut words = vec![verb.to_owned()];
    if let flags @ [_, ..] = flags_of(verb) {
        words.extend(
            flags.iter().filter(|(flag, _)| matches.get_flag(flag)).map(|(flag, _)| format!("--{flag}")),
        );
        words.push("--".to_owned());
    }
    words.extend(args::words(matches));
    let command = Command::from_words(&words).map_err(Failure::Usage)?;
    let caller = &caller(matches)?;
    if !matches.contains_id("session")
        && Target::from_environment().is_none()
        && caller.session_id().is_some()
    {
        confirm(caller, &command)?;
    }
    match (command, matches.get_flag("json")) {
        (Command::Board, true) => output::json(&Board::of(caller)),
        (Command::Log, true) => output::json(&caller.store.recent(caller.session_id(), LOG_AS_JSON)),
        (Command::Diff { selector, stat }, as_json) => diff::run(caller, &selector, stat, as_json)?,
        (Command::Forget { yes: false, .. }, _) => {
            let mistake = "`forget` removes stored texts for good, so that undo cannot bring them back. Add --yes to do it.";
            return Err(Failure::Usage(mistake.to_owned()));
        }
        (Command::Help(name), _) => output::text(parser::help(name.as_deref()).trim_end()),
        (command, as_json) => match commands::carry_out(caller, &command)? {
            Shown::Listing(listing) if as_json => output::json(&listing.json),
            listing @ Shown::Listing(_) => pager::show(&listing.to_string()),
            _ if as_json => output::json(&Board::of(caller)),
            shown => output::board(&shown.to_string()),
        },
    }
    Ok(ExitCode::SUCCESS)
}

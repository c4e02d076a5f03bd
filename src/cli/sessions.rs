//! `agent-mixer sessions`.

use std::process::ExitCode;

use clap::{ArgMatches, Command};

use super::{Failure, args, output};
use crate::commands::sessions::Listed;
use crate::context::sessions;
use crate::store::Store;

pub fn command() -> Command {
    Command::new("sessions")
}

pub fn run(matches: &ArgMatches) -> Result<ExitCode, Failure> {
    args::refuse(matches, &["session", "saved", "project"])?;
    let listed: Vec<Listed> = sessions::all(&Store::locate()?).iter().map(Listed::of).collect();
    if matches.get_flag("json") {
        output::json(&listed);
    } else if listed.is_empty() {
        output::text("No session has been seen yet. `agent-mixer doctor` checks the hooks.");
    } else {
        for session in &listed {
            output::text(&session.to_string());
        }
    }
    Ok(ExitCode::SUCCESS)
}

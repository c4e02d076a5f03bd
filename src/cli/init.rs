//! `agent-mixer init`.

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, anyhow};
use clap::{ArgMatches, Command};

use super::{Failure, args, output, working_folder};
use crate::commands::init;
use crate::dials::PROJECT_FILE;

pub fn command() -> Command {
    Command::new("init").arg(args::flag("yes", "Write it instead of only showing it"))
}

pub fn run(matches: &ArgMatches) -> Result<ExitCode, Failure> {
    args::refuse(matches, &["session", "saved", "project", "json"])?;
    let top = init::top_of(&working_folder()?);
    let path = top.join(PROJECT_FILE);
    let text = init::text(&top);
    output::text(text.trim_end());
    let file = path.display();
    let is_there = path.symlink_metadata().is_ok();
    match (matches.get_flag("yes"), is_there) {
        (true, true) => {
            return Err(
                anyhow!("{file} is there already, and stays as it is. Copy over what you want.").into()
            );
        }
        (true, false) => {
            let written = std::fs::File::create_new(&path).and_then(|mut new| new.write_all(text.as_bytes()));
            written.with_context(|| format!("cannot write {file}"))?;
            output::remark(&format!("\nWrote {file}."));
        }
        (false, true) => output::remark(&format!("\n{file} is there already. Copy over what you want.")),
        (false, false) => output::remark(&format!("\nNothing was written. With --yes this becomes {file}.")),
    }
    Ok(ExitCode::SUCCESS)
}

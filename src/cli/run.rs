//! `agent-mixer run`: start a harness whose sessions begin with given dials, and say what they did.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, anyhow};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use super::{Failure, args, caller_at, output};
use crate::commands::run_report::RunReport;
use crate::commands::values_of;
use crate::context::{Caller, Target};
use crate::dials::{Values, grammar};
use crate::harness;
use crate::platform::child;
use crate::store::{log, now};
use crate::text::{clip, list, listed, printable};

pub fn command() -> Command {
    Command::new("run").args([
        args::preset_option("Begin with this preset"),
        Arg::new("set")
            .long("set")
            .value_name("DIAL VALUE")
            .action(ArgAction::Append)
            .help("Then turn this dial, as in --set 'lines 100'"),
        Arg::new("report")
            .long("report")
            .value_name("FILE")
            .value_parser(value_parser!(PathBuf))
            .help("Write what it did to this file, as JSON"),
        Arg::new("words")
            .value_name("COMMAND")
            .num_args(1..)
            .last(true)
            .required(true)
            .help("The harness and its arguments"),
    ])
}

pub fn run(matches: &ArgMatches) -> Result<ExitCode, Failure> {
    args::refuse(matches, &["session", "saved", "project", "json"])?;
    let caller = caller_at(Some(Target::Defaults), None)?;
    let words = args::words(matches);
    let dials = dials(&caller, matches)?;
    if let Some(why) = out_of_reach(&words) {
        return Err(anyhow!("the dials cannot reach the session: {why}.").into());
    }
    // Nobody looks at the board of a headless run.
    for warning in &caller.context_under(dials.clone()).dials.warnings {
        output::remark(&format!("Warning: {}", printable(warning)));
    }
    let write_report = |report: &RunReport| -> anyhow::Result<()> {
        let Some(path) = matches.get_one::<PathBuf>("report") else { return Ok(()) };
        std::fs::write(path, output::as_json(report) + "\n")
            .with_context(|| format!("cannot write {}", path.display()))
    };
    // A wrong path is better found out now than after the work.
    write_report(&RunReport::default())?;

    let began = log::timestamp(now() / 1000);
    let run = caller.store.begin_run(dials)?;
    let status = child::run(std::process::Command::new(&words[0]).args(&words[1..]).envs([run.variable()]));
    caller.store.end_run(&run);
    let status = status.with_context(|| format!("cannot start `{}`", clip(&words[0], 80)))?;

    let report = RunReport::of(&caller, &run, &began)?;
    for receipt in &report.receipts {
        output::remark(&printable(receipt));
    }
    for alert in &report.alerts {
        output::remark(&format!("  {}", printable(&alert.text)));
    }
    if report.sessions.is_empty() {
        output::complain(
            "no hook fired, so the dials held nothing. `agent-mixer doctor` checks the install.",
        );
    } else if !report.strays.is_empty() {
        let paths: Vec<&String> = report.strays.iter().map(|stray| &stray.path).collect();
        output::complain(&format!(
            "these strays are open, changed against the dials: {}.",
            list(&paths, 600)
        ));
    } else if report.receipts.is_empty() && report.alerts.is_empty() {
        output::remark("Agent Mixer: nothing changed");
    }
    write_report(&report)?;
    let has_failed = report.sessions.is_empty() || !report.strays.is_empty();
    Ok(ExitCode::from(if status != 0 { status } else { has_failed.into() }))
}

fn dials(caller: &Caller, matches: &ArgMatches) -> Result<Values, Failure> {
    let mut dials = args::preset(matches, &caller.context())?;
    for line in matches.get_many::<String>("set").into_iter().flatten() {
        let grammar::Command::Adjust(turn) = grammar::Command::from_line(line).map_err(Failure::Usage)?
        else {
            return Err(Failure::Usage(format!(
                "`{}` turns no dial. Use, for example, --set 'lines 100'.",
                clip(line, 60)
            )));
        };
        dials = values_of(&turn, &caller.context_under(dials.clone()))?.over(dials);
    }
    Ok(dials)
}

/// The harness may stand behind a wrapper, such as `env` or `npx`.
fn out_of_reach(words: &[String]) -> Option<&'static str> {
    words.iter().enumerate().find_map(|(index, word)| {
        let name = Path::new(word).file_stem()?.to_str()?.split('@').next()?;
        let harness = harness::ALL.into_iter().find(|harness| listed(harness.programs, name))?;
        Some((harness.loses_environment)(&words[index + 1..]))
    })?
}

//! `agent-mixer verify`.

use std::process::ExitCode;

use clap::{Arg, ArgAction, ArgGroup, ArgMatches, Command};

use super::{Failure, args, output, working_folder};
use crate::commands::verify::{Verified, verify};
use crate::dials::scope;
use crate::engine::Objection;
use crate::platform;
use crate::text::{clip, counted, printable};

const MOST_LISTED: usize = 200;

pub fn command() -> Command {
    Command::new("verify")
        .args([
            Arg::new("base")
                .long("base")
                .value_name("REF")
                .help("From the merge base with this to the working tree"),
            args::flag("staged", "What is staged"),
            args::preset_option("Judge by this preset, its budget of lines included"),
            Arg::new("waive")
                .long("waive")
                .value_name("GLOB")
                .action(ArgAction::Append)
                .help("Make a problem at these paths a note, on a reviewer's word"),
        ])
        .group(ArgGroup::new("change").args(["base", "staged"]).required(true))
}

pub fn run(matches: &ArgMatches) -> Result<ExitCode, Failure> {
    args::refuse(matches, &["session", "saved", "project"])?;
    let [base, preset] = ["base", "preset"].map(|name| matches.get_one::<String>(name).map(String::as_str));
    let waived: Vec<String> = matches.get_many("waive").into_iter().flatten().cloned().collect();
    for glob in &waived {
        if let Some(fault) = scope::fault(glob) {
            return Err(Failure::Usage(format!(
                "`{}` is not a glob: {fault}. Use, for example, --waive 'vendor/**'.",
                clip(glob, 60)
            )));
        }
    }
    let verified = verify(&working_folder()?, base, preset, &waived)?;
    if matches.get_flag("json") {
        output::json(&verified);
    } else {
        print(&verified);
    }
    Ok(if verified.ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn print(verified: &Verified) {
    let is_action = platform::variable("GITHUB_ACTIONS").as_deref() == Some("true");
    for (kind, level, objections) in
        [("problem", "error", &verified.problems), ("note", "notice", &verified.notes)]
    {
        for objection in objections.iter().take(MOST_LISTED) {
            if is_action {
                output::text(&annotation(level, objection));
            } else {
                output::text(&format!(
                    "{kind} ({}): {}",
                    objection.stage.name(),
                    printable(&objection.reason)
                ));
            }
        }
        if objections.len() > MOST_LISTED {
            output::text(&format!("and {} more, which --json lists", objections.len() - MOST_LISTED));
        }
    }
    let counts =
        [(verified.files, "file"), (verified.problems.len(), "problem"), (verified.notes.len(), "note")];
    let [files, problems, notes] = counts.map(|(count, noun)| counted(count as u64, noun));
    output::text(&format!(
        "Agent Mixer: {files}, +{} −{} · {problems} · {notes}",
        verified.added, verified.removed
    ));
}

/// A workflow command. A path stays text in it.
fn annotation(level: &str, objection: &Objection) -> String {
    let escaped = |text: &str| printable(text).replace('%', "%25");
    let file = objection
        .path
        .as_ref()
        .map(|path| format!("file={},", escaped(path).replace(':', "%3A").replace(',', "%2C")));
    format!(
        "::{level} {}title=Agent Mixer ({})::{}",
        file.unwrap_or_default(),
        objection.stage.name(),
        escaped(&objection.reason)
    )
}

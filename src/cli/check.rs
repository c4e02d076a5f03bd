//! `agent-mixer check`.

use std::io::{IsTerminal, Read};
use std::process::ExitCode;

use anyhow::Context;
use clap::ArgMatches;

use super::{Failure, args, hook, output};
use crate::context::Caller;
use crate::model::{Action, FileAction};
use crate::text::listed;

pub fn run(caller: &Caller, matches: &ArgMatches) -> Result<ExitCode, Failure> {
    let action = match (matches.get_one::<String>("write"), &args::words(matches)[..]) {
        (Some(path), []) => Action::Files(vec![FileAction::Write {
            path: path.into(),
            content: content()?,
            keep_crlf: false,
        }]),
        (None, [command]) => Action::Bash(command.clone()),
        (None, words @ [_, ..]) => {
            Action::Bash(words.iter().map(|word| requoted(word)).collect::<Vec<_>>().join(" "))
        }
        _ => {
            return Err(Failure::Usage(
                "Use `check -- COMMAND` or `check --write PATH < CONTENT`.".to_owned(),
            ));
        }
    };
    let preset = args::preset(matches, &caller.context())?;
    let report = hook::with_stack_for(args::words(matches).concat().as_bytes(), || {
        crate::commands::check::check(caller, preset, action)
    });
    if matches.get_flag("json") {
        output::json(&report)
    } else {
        output::text(&report.to_string())
    }
    Ok(if report.verdict == "silent" { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn content() -> Result<String, Failure> {
    if std::io::stdin().is_terminal() {
        return Err(Failure::Usage("`--write` takes the content on stdin: add `< FILE`.".to_owned()));
    }
    let mut bytes = Vec::new();
    std::io::stdin().take(hook::LARGEST_PAYLOAD + 1).read_to_end(&mut bytes).context("cannot read stdin")?;
    if bytes.len() as u64 > hook::LARGEST_PAYLOAD {
        return Err(anyhow::anyhow!("the content is over the limit of 64 MiB").into());
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The person's shell has taken the quotes off. An operator that they quoted to get it here stays one.
fn requoted(word: &str) -> String {
    let is_assignment = word
        .split_once('=')
        .is_some_and(|(name, _)| name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_'));
    let is_plain = is_assignment && !word.contains([' ', '\'', '"', ';']);
    if is_plain || listed("> >> < | && || 2> 2>&1 &>", word) {
        word.to_owned()
    } else {
        shell_words::quote(word).into_owned()
    }
}

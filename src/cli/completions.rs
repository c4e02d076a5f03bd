//! `agent-mixer completions`: scripts made from the same tables as the parser.

use std::process::ExitCode;

use clap::{Arg, ArgMatches, Command, value_parser};
use clap_complete::Shell;

use super::{Failure, args, output};
use crate::dials::verbs::{self, Verb};

pub fn command() -> Command {
    let shell = Arg::new("shell").value_name("SHELL").ignore_case(true).value_parser(value_parser!(Shell));
    Command::new("completions").arg(shell.required(true))
}

pub fn run(matches: &ArgMatches, parser: &Command) -> Result<ExitCode, Failure> {
    args::refuse(matches, &["session", "saved", "project", "json"])?;
    let shell = matches.get_one::<Shell>("shell");
    let shell = *shell.ok_or_else(|| Failure::Usage("`completions` needs a shell.".to_owned()))?;
    let mut tree =
        outline(parser).subcommands(parser.get_subcommands().map(branch)).version(env!("CARGO_PKG_VERSION"));
    let mut script = Vec::new();
    // The generator for bash loses its way below a name with a hyphen, so that goes in afterwards.
    let name = if shell == Shell::Bash { "agentmixer" } else { "agent-mixer" };
    clap_complete::generate(shell, &mut tree, name, &mut script);
    output::text(String::from_utf8_lossy(&script).replace(" agentmixer\n", " agent-mixer\n").trim_end());
    Ok(ExitCode::SUCCESS)
}

/// The scripts for fish and PowerShell offer subcommands but no values, so each value poses as one.
fn branch(command: &Command) -> Command {
    let values = match verb_named(command.get_name()) {
        Some(verb) => words_after(&verb),
        None => {
            let values = command.get_positionals().flat_map(Arg::get_possible_values);
            values.map(|value| Command::new(value.get_name().to_owned())).collect()
        }
    };
    // `install claude --yes`: the options have to be offered after the value too.
    let options = || visible_options(command);
    outline(command).subcommands(values.into_iter().map(|value| value.args(options())))
}

fn words_after(verb: &Verb) -> Vec<Command> {
    let word = |name: &'static str| {
        let saved_dial = if verb.name == "save" { verb_named(name) } else { None };
        let values = saved_dial.map(|dial| dial.next_words()).unwrap_or_default();
        Command::new(name).subcommands(values.into_iter().filter(|value| *value != "show").map(Command::new))
    };
    verb.next_words().into_iter().map(word).collect()
}

fn outline(command: &Command) -> Command {
    Command::new(command.get_name().to_owned())
        .about(command.get_about().cloned().unwrap_or_default())
        .disable_help_subcommand(true)
        .args(visible_options(command))
}

fn visible_options(command: &Command) -> Vec<Arg> {
    command.get_arguments().filter(|arg| !arg.is_positional() && !arg.is_hide_set()).cloned().collect()
}

fn verb_named(name: &str) -> Option<Verb> {
    verbs::of_grammar().into_iter().find(|verb| verb.name == name)
}

//! The command line. The grammar's verbs come from its own table, so help and completions follow it.

use std::ffi::OsString;

use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser};
use clap::{Arg, ArgMatches, Command};

use super::args::{flag, preset_option};
use super::{completions, init, run, sessions, status, ui, verify};
use crate::dials::help;
use crate::dials::verbs::{self, Verb, flags_of};
use crate::harness;

pub fn command() -> Command {
    let session =
        Arg::new("session").long("session").value_name("ID").value_parser(NonEmptyStringValueParser::new());
    let targets = [
        session.help("Act on this session, by six or more characters of its id (default: the latest here)"),
        flag("saved", "Act on your saved defaults"),
        flag("project", "Act on this project"),
        flag("json", "Print JSON"),
    ];
    let hook = Command::new("hook").arg(harness_name().required(true));
    let check = Command::new("check").args([
        preset_option("Judge by this preset"),
        Arg::new("write")
            .long("write")
            .value_name("PATH")
            .value_hint(clap::ValueHint::FilePath)
            .help("Judge writing stdin to this file"),
        Arg::new("words")
            .value_name("COMMAND")
            .num_args(1..)
            .last(true)
            .help("The shell command, best as one quoted word"),
    ]);
    Command::new("agent-mixer")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .disable_help_subcommand(true)
        .args(targets.map(|target| target.global(true)))
        .subcommands(verbs::of_grammar().iter().map(verb))
        .subcommands([sessions::command(), status::command(), ui::command(), completions::command()])
        .subcommands([check, init::command(), verify::command(), run::command(), hook])
        .subcommands(setup())
        .mut_subcommands(described)
        .override_help(
            help::overview("agent-mixer") + "\nOptions: --session ID, --saved, --project, --json, --version",
        )
}

fn described(command: Command) -> Command {
    match verbs::named(command.get_name()) {
        Some(verb) => command.about(verb.about).after_help(help::details(&verb, "agent-mixer")),
        None => command,
    }
}

/// Returns what `--help` prints for this command, or for none.
pub fn help(name: Option<&str>) -> String {
    let mut parser = command();
    parser.build();
    match name.and_then(|name| parser.find_subcommand_mut(name)) {
        Some(command) => command.render_help().to_string(),
        None => parser.render_help().to_string(),
    }
}

fn setup() -> [Command; 3] {
    let change = |name| {
        let names = PossibleValuesParser::new(crate::setup::ALL.iter().map(|installer| installer.name()));
        let harness =
            harness_name().value_parser(names).help("The harness (default: each one that is found)");
        Command::new(name).args([harness, flag("yes", "Write the change instead of only showing it")])
    };
    let settings_json = flag("settings-json", "Print the hook JSON and write nothing");
    [change("install").arg(settings_json), change("uninstall"), Command::new("doctor")]
}

fn verb(verb: &Verb) -> Command {
    // The grammar judges the words, so that a mistake reads the same here as in a prompt.
    let words = Arg::new("words").value_name("WORD").num_args(0..).allow_negative_numbers(true).hide(true);
    let flags = flags_of(verb.name).iter().map(|(name, help)| flag(name, help));
    let usage = format!("agent-mixer {} {}", verb.name, verb.usage);
    Command::new(verb.name).override_usage(usage).arg(words).args(flags)
}

fn harness_name() -> Arg {
    Arg::new("harness")
        .value_name("HARNESS")
        .ignore_case(true)
        .value_parser(PossibleValuesParser::new(harness::ALL.map(|harness| harness.host.name)))
}

/// Exits by itself for `--help`, `--version` and wrong usage.
pub fn parse(mut arguments: Vec<OsString>) -> ArgMatches {
    // Words are case-blind, but a session id is not.
    let is_verb = |index: &usize| {
        !arguments[*index].as_encoded_bytes().starts_with(b"-")
            && (*index == 0 || arguments[index - 1] != "--session")
    };
    if let Some(index) = (0..arguments.len()).find(is_verb) {
        arguments[index].make_ascii_lowercase();
    }
    command().no_binary_name(true).bin_name("agent-mixer").get_matches_from(arguments)
}

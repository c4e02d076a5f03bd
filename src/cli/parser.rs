//! The command line. The grammar's verbs come from its own table, so help and completions follow it.

use std::ffi::OsString;

use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser};
use clap::{Arg, ArgMatches, Command};

use super::args::{flag, preset_option};
use super::{completions, init, run, sessions, status, ui, verify};
use crate::dials::grammar::{Verb, flags_of, verbs};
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
    let hook = Command::new("hook")
        .about("Answer a harness's event on stdin (harnesses run this)")
        .arg(harness_name().required(true));
    let check =
        Command::new("check").about("Judge a command or a write as the hook would, changing nothing").args([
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
        .subcommands(verbs().iter().map(verb))
        .subcommands([sessions::command(), status::command(), ui::command(), completions::command()])
        .subcommands([check, init::command(), verify::command(), run::command(), hook])
        .subcommands(setup())
}

fn setup() -> [Command; 3] {
    let change = |name, about| {
        let names = PossibleValuesParser::new(crate::setup::ALL.iter().map(|installer| installer.name()));
        let harness =
            harness_name().value_parser(names).help("The harness (default: each one that is found)");
        Command::new(name)
            .about(about)
            .args([harness, flag("yes", "Write the change instead of only showing it")])
    };
    let settings_json = flag("settings-json", "Print the hook JSON and write nothing");
    [
        change("install", "Hook Mixer into a harness").arg(settings_json),
        change("uninstall", "Take Mixer's hooks out of a harness"),
        Command::new("doctor").about("Check each install and the settings, and say how to fix them"),
    ]
}

fn verb(verb: &Verb) -> Command {
    // The grammar judges the words, so that a mistake reads the same here as in a prompt.
    let words = Arg::new("words")
        .value_name("WORD")
        .num_args(0..)
        .allow_negative_numbers(true)
        .help(verb.usage.clone())
        .hide(verb.usage.is_empty());
    let about =
        if verb.usage.is_empty() { verb.about.to_owned() } else { format!("{}: {}", verb.about, verb.usage) };
    let flags = flags_of(verb.name).iter().map(|(name, help)| flag(name, help));
    Command::new(verb.name)
        .about(about)
        .arg(words)
        .args(flags)
        .aliases((verb.name == "board").then_some("show"))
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

//! The arguments that several commands share.

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches};

use super::Failure;
use crate::commands::presets;
use crate::context::Context;
use crate::dials::Values;
use crate::harness::{self, Harness};

pub fn flag(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}

pub fn preset_option(help: &'static str) -> Arg {
    Arg::new("preset").long("preset").value_name("NAME").help(help)
}

/// The values of the preset that `--preset` names, or none.
pub fn preset(matches: &ArgMatches, context: &Context) -> Result<Values, Failure> {
    let Some(name) = matches.get_one::<String>("preset") else { return Ok(Values::default()) };
    let applied =
        presets::apply(&context.dials, name, &context.workspace.root, None).map_err(Failure::Usage)?;
    if let Some(note) = &applied.note {
        super::output::remark(note);
    }
    Ok(applied.values)
}

/// Fails if one of these global options was given to a command that would ignore it.
pub fn refuse(matches: &ArgMatches, options: &[&str]) -> Result<(), Failure> {
    match options.iter().find(|option| matches.value_source(option) == Some(ValueSource::CommandLine)) {
        Some(option) => {
            Err(Failure::Usage(format!("--{option} does not go with this command; leave it out.")))
        }
        None => Ok(()),
    }
}

pub fn words(matches: &ArgMatches) -> Vec<String> {
    matches.try_get_many::<String>("words").ok().flatten().into_iter().flatten().cloned().collect()
}

pub fn harness(matches: &ArgMatches) -> Option<&'static Harness> {
    harness::named(matches.get_one::<String>("harness")?)
}

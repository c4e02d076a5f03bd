//! Agent Mixer: four dials that decide how much a coding agent may change.

mod assess;
mod by_products;
mod cli;
mod commands;
mod console;
mod context;
mod dials;
mod effects;
mod engine;
mod git;
mod harness;
mod hook;
mod journal;
mod ledger;
mod model;
mod packages;
mod panel;
mod platform;
mod settings;
mod setup;
mod snapshot;
mod store;
mod text;

fn main() -> std::process::ExitCode {
    cli::run(std::env::args_os().skip(1).collect())
}

//! Agent Mixer: four dials that decide how much a coding agent may change.

mod app;
mod audit;
mod cli;
mod console;
mod dials;
mod effects;
mod engine;
mod harness;
mod model;
mod panel;
mod platform;
mod repo;
mod setup;
mod store;
mod text;

fn main() -> std::process::ExitCode {
    cli::run(std::env::args_os().skip(1).collect())
}

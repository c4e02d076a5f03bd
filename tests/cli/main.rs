//! The real binary in a temp folder, a file per topic.
#![cfg(unix)]

mod adapters;
mod audit;
mod borrowed;
mod console;
mod copilot;
mod deps;
mod desk;
mod dials;
mod doctor;
mod failure;
mod fuzz;
mod guards;
mod hermes;
mod hermes_setup;
mod history;
mod install;
mod install_round_trip;
mod journal;
mod journal_property;
mod lines;
mod plugins;
mod protection;
mod qwen;
mod requests;
mod review;
mod scope;
mod scratch;
mod sessions;
mod settings;
mod shell;
mod shell_property;
mod status;
mod stored;
mod undo;

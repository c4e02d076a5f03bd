//! The real binary in a temp folder, a file per topic. Most need bash, git or GNU's programs, and so Unix.
#![cfg_attr(windows, allow(dead_code))]

mod desk;
mod hook_command;
mod powershell;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
mod adapters;
#[cfg(unix)]
mod audit;
#[cfg(unix)]
mod borrowed;
#[cfg(unix)]
mod code;
#[cfg(unix)]
mod code_property;
#[cfg(unix)]
mod comments;
#[cfg(unix)]
mod console;
#[cfg(unix)]
mod copilot;
#[cfg(unix)]
mod crashes;
#[cfg(unix)]
mod days_property;
#[cfg(unix)]
mod deps;
#[cfg(unix)]
mod dials;
#[cfg(unix)]
mod doctor;
#[cfg(unix)]
mod failure;
#[cfg(unix)]
mod foreign;
#[cfg(unix)]
mod fuzz;
#[cfg(unix)]
mod git_setups;
#[cfg(unix)]
mod guards;
#[cfg(unix)]
mod hermes;
#[cfg(unix)]
mod hermes_setup;
#[cfg(unix)]
mod history;
#[cfg(unix)]
mod init;
#[cfg(unix)]
mod install;
#[cfg(unix)]
mod install_harm;
#[cfg(unix)]
mod install_round_trip;
#[cfg(unix)]
mod journal;
#[cfg(unix)]
mod journal_property;
#[cfg(unix)]
mod kilo_droid_kimi_vibe;
#[cfg(unix)]
mod lines;
#[cfg(unix)]
mod plugins;
#[cfg(unix)]
mod policy;
#[cfg(unix)]
mod protection;
#[cfg(unix)]
mod qwen;
#[cfg(unix)]
mod requests;
#[cfg(unix)]
mod review;
#[cfg(unix)]
mod run;
#[cfg(unix)]
mod scope;
#[cfg(unix)]
mod scratch;
#[cfg(unix)]
mod sessions;
#[cfg(unix)]
mod settings;
#[cfg(unix)]
mod shell;
#[cfg(unix)]
mod shell_property;
#[cfg(unix)]
mod status;
#[cfg(unix)]
mod stored;
#[cfg(unix)]
mod taint;
#[cfg(unix)]
mod timeline;
#[cfg(unix)]
mod undo;
#[cfg(unix)]
mod undo_any;
#[cfg(unix)]
mod verify;
#[cfg(unix)]
mod weakened;

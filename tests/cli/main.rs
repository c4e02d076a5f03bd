//! The real binary in a temp folder, a file per topic.
#![cfg(unix)]

mod console;
mod desk;
mod dials;
mod doctor;
mod hermes;
mod hermes_setup;
mod install;
mod install_round_trip;
mod shell;
mod shell_property;
mod status;

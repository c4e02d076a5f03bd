//! The real binary in a temp folder, a file per topic.
#![cfg(unix)]

mod desk;
mod dials;
mod hermes;
mod hermes_setup;
mod shell;
mod shell_property;

//! The real binary in a temp folder, a file per topic.
#![cfg(unix)]

mod console;
mod desk;
mod dials;
mod hermes;
mod status;

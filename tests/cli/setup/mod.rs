//! Installing into a harness, and checking that.

#[cfg(unix)]
mod doctor;
#[cfg(unix)]
mod hermes;
mod hook_command;
#[cfg(unix)]
mod install;
#[cfg(unix)]
mod install_harm;
#[cfg(unix)]
mod install_round_trip;

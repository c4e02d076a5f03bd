//! How a call is read into its effects.

#[cfg(unix)]
mod code;
#[cfg(unix)]
mod code_property;
#[cfg(unix)]
mod deps;
#[cfg(unix)]
mod foreign;
#[cfg(unix)]
mod fuzz;
mod powershell;
#[cfg(unix)]
mod shell;
#[cfg(unix)]
mod shell_property;

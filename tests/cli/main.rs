//! The real binary in a temp folder, grouped by layer. Most need bash, git or GNU's programs, and so Unix.
#![cfg_attr(windows, allow(dead_code, unused_imports))]

#[cfg(unix)]
mod commands;
#[cfg(unix)]
mod harnesses;
#[cfg(unix)]
mod judging;
mod reading;
mod setup;
mod support;
#[cfg(unix)]
mod timeline;
#[cfg(windows)]
mod windows;

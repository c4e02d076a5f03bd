//! What a person asks for, in a prompt, a shell or the console.

mod comments;
mod console;
mod dials;
mod git_setups;
mod guides;
mod init;
mod run;
mod sessions;
mod settings;
mod status;
mod verify;

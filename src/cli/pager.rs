//! Showing a long text through the person's own pager.

use std::io::{IsTerminal, Write};
use std::process::{Child, Command, Stdio};

use super::output;
use crate::platform;

/// Off a terminal, or where no pager starts, the text is simply printed.
pub fn show(text: &str) {
    let Some(mut pager) = start() else { return output::text(text) };
    if let Some(mut input) = pager.stdin.take() {
        // The person may quit before the end.
        let _ = writeln!(input, "{text}");
    }
    let _ = pager.wait();
}

fn start() -> Option<Child> {
    if !std::io::stdout().is_terminal() || platform::variable("TERM").as_deref() == Some("dumb") {
        return None;
    }
    // An empty `PAGER` asks for none.
    let line = std::env::var("PAGER").unwrap_or_else(|_| "less".to_owned());
    let words = shell_words::split(&line).ok()?;
    let (program, arguments) = words.split_first()?;
    let mut pager = Command::new(program);
    if std::env::var_os("LESS").is_none() {
        // As git does: keep the colours, and do not wait if it all fits on the screen.
        pager.env("LESS", "FRX");
    }
    pager.args(arguments).stdin(Stdio::piped()).spawn().ok()
}

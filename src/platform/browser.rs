//! Showing a page in the person's browser.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

const OPENER: (&str, &[&str]) = if cfg!(windows) {
    ("rundll32", &["url.dll,FileProtocolHandler"])
} else if cfg!(target_os = "macos") {
    ("open", &[])
} else {
    ("xdg-open", &[])
};

/// May not return until the browser is closed.
pub fn open(address: &str) -> Result<()> {
    let (program, options) = OPENER;
    let mut command = Command::new(program);
    command.args(options).arg(address).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // The Ctrl-C that stops the console must not reach a browser that this started.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let status = command.status().with_context(|| format!("cannot run {program}"))?;
    ensure!(status.success(), "{program} failed ({status})");
    Ok(())
}

//! Running a program in the foreground, as if the shell had started it.

use std::io;
use std::process::Command;

/// Returns its exit code as a shell would give it. Signals that are sent to this process go on to it.
#[cfg(unix)]
pub fn run(command: &mut Command) -> io::Result<u8> {
    use std::os::unix::process::ExitStatusExt;

    use rustix::process::{Pid, Signal, kill_process};
    use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    use signal_hook::iterator::SignalsInfo;
    use signal_hook::iterator::exfiltrator::WithOrigin;

    let mut signals =
        SignalsInfo::<WithOrigin>::new([SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2])?;
    let mut child = command.spawn()?;
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8);
        }
        for origin in signals.wait() {
            // A key at the terminal has reached the whole group already.
            let is_key = origin.process.is_none() && [SIGINT, SIGQUIT].contains(&origin.signal);
            if origin.signal != SIGCHLD
                && !is_key
                && let Some(signal) = Signal::from_named_raw(origin.signal)
            {
                let _ = kill_process(Pid::from_child(&child), signal);
            }
        }
    }
}

#[cfg(not(unix))]
pub fn run(command: &mut Command) -> io::Result<u8> {
    Ok(command.status()?.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1))
}

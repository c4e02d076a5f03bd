//! Running git, for plumbing that only reads.

use std::ffi::OsStr;
use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use crate::platform;
use crate::text::wildcard;

/// git waits for ever on a FIFO that has the name of one of its files.
const PATIENCE: Duration = Duration::from_secs(3);
/// These say where the person's config is. Git's other variables could point it at another repository.
const KEPT_VARIABLES: &str = "GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM GIT_CONFIG_NOSYSTEM GIT_CONFIG_COUNT GIT_CONFIG_KEY_* GIT_CONFIG_VALUE_*";

pub(super) fn command(folder: &Path) -> Command {
    let mut git = Command::new("git");
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("GIT_") && !KEPT_VARIABLES.split(' ').any(|kept| wildcard(kept, &text)) {
            git.env_remove(&name);
        }
    }
    git.env("GIT_OPTIONAL_LOCKS", "0").env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
    git.env("GIT_NO_REPLACE_OBJECTS", "1").env("LC_ALL", "C");
    git.arg("-C").arg(folder).args(["-c", "core.fsmonitor="]);
    git
}

/// What git printed. `None` if it is missing, fails or hangs.
pub fn query<S: AsRef<OsStr>>(
    folder: &Path,
    arguments: impl IntoIterator<Item = S>,
    input: &[u8],
) -> Option<Vec<u8>> {
    run(command(folder).args(arguments), input, Instant::now() + PATIENCE)
}

/// The same for a question that reads working files, which would start the repository's filters.
pub(super) fn query_unfiltered<S: AsRef<OsStr>>(
    folder: &Path,
    arguments: impl IntoIterator<Item = S>,
) -> Option<Vec<u8>> {
    run(unfiltered(folder)?.args(arguments), &[], Instant::now() + PATIENCE)
}

/// Git with every filter switched off.
pub(super) fn unfiltered(folder: &Path) -> Option<Command> {
    let mut git = command(folder);
    let keys = query(folder, ["config", "-z", "--name-only", "--list"], &[])?;
    let mut count = settings_in_environment();
    for key in fields(&keys).map(String::from_utf8_lossy).filter(|key| key.starts_with("filter.")) {
        let value = if key.ends_with(".required") { "false" } else { "" };
        git.env(format!("GIT_CONFIG_KEY_{count}"), &*key).env(format!("GIT_CONFIG_VALUE_{count}"), value);
        count += 1;
    }
    git.env("GIT_CONFIG_COUNT", count.to_string());
    Some(git)
}

/// How many settings git takes from variables, which is how a container says that a folder is safe.
pub(super) fn settings_in_environment() -> usize {
    platform::variable("GIT_CONFIG_COUNT")
        .and_then(|count| count.trim().parse::<u16>().ok())
        .map_or(0, usize::from)
}

pub(super) fn lines(folder: &Path, arguments: &[&str]) -> Vec<String> {
    let output = query(folder, arguments, &[]).unwrap_or_default();
    String::from_utf8_lossy(&output).lines().map(str::to_owned).collect()
}

/// The parts of output that was asked for with `-z`.
pub(super) fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|field| !field.is_empty())
}

pub(super) fn run(git: &mut Command, input: &[u8], deadline: Instant) -> Option<Vec<u8>> {
    let patience = deadline.checked_duration_since(Instant::now())?;
    let mut child = git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let mut stdin = child.stdin.take()?;
    let mut stdout = child.stdout.take()?;
    let input = input.to_vec();
    // Each pipe has its own thread, so that neither can fill while the other waits.
    if input.is_empty() {
        drop(stdin);
    } else {
        thread::Builder::new().spawn(move || stdin.write_all(&input)).ok()?;
    }
    let (sender, receiver) = mpsc::channel();
    let read = move || {
        let mut output = Vec::new();
        sender.send(stdout.read_to_end(&mut output).map(|_| output).ok())
    };
    let output =
        thread::Builder::new().spawn(read).ok().and_then(|_| receiver.recv_timeout(patience).ok()?);
    if output.is_none() {
        let _ = child.kill();
    }
    child.wait().ok().filter(|status| status.success()).and(output)
}

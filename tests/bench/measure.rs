//! Timing processes, and printing the result.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::Value;

use crate::support::{BINARY, Desk, feed};

/// A name for the table, and the words that set it.
pub const SETTINGS: [(&str, &str); 2] = [("defaults", ""), ("surgical", "preset surgical")];
/// Both dials at work, with room for any change.
pub const ROOMY: &str = "scope src/** tests/**; lines 1000000000";

/// One thing to time. It returns the seconds that count, and may do more before and after.
pub type Subject<'a> = Box<dyn FnMut() -> f64 + 'a>;

/// Runs a process to its end. It has to succeed, and a hook of Mixer's has to stay silent.
pub fn time(mut command: Command, input: &[u8]) -> f64 {
    let started = Instant::now();
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    let seconds = started.elapsed().as_secs_f64();
    assert!(
        output.status.success() && (command.get_program() != BINARY || output.stdout.is_empty()),
        "{output:?}"
    );
    seconds
}

pub fn hook(desk: &Desk, event: &str, call: &Value) -> f64 {
    time(desk.hook_command("claude"), desk.payload(event, call.clone()).to_string().as_bytes())
}

/// The median of each subject, with all of them taken in turn in every round.
pub fn medians<const N: usize>(rounds: usize, mut subjects: [Subject; N]) -> [f64; N] {
    let mut samples = [(); N].map(|()| Vec::new());
    for round in 0..rounds {
        for index in (0..N).map(|index| (index + round) % N) {
            samples[index].push(subjects[index]());
        }
    }
    samples.map(|mut samples| {
        samples.sort_by(f64::total_cmp);
        samples[samples.len() / 2]
    })
}

/// The seconds that this takes.
pub fn clock<T>(work: impl FnOnce() -> T) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64()
}

/// The peak memory of a hook, or of a git that it ran if that took more.
pub fn megabytes(desk: &Desk, event: &str, call: &Value) -> f64 {
    let mut command = desk.program("/usr/bin/time");
    command.args(["-f", "%M", BINARY, "hook", "claude"]).env("CLAUDE_PROJECT_DIR", &desk.root);
    let ran = feed(&mut command, desk.payload(event, call.clone()).to_string().as_bytes());
    ran.exits(0).stderr.trim().parse::<f64>().unwrap() / 1024.0
}

/// The higher peak of a call's two hooks, with `between` as what it does.
pub fn megabytes_of_both(desk: &Desk, call: &Value, between: impl FnOnce()) -> f64 {
    let before = megabytes(desk, "PreToolUse", call);
    between();
    before.max(megabytes(desk, "PostToolUse", call))
}

pub fn row(what: &str, value: f64, unit: &str, most: Option<f64>) {
    let verdict =
        most.map(|most| format!("{} (at most {most})", if value <= most { "ok  " } else { "MISS" }));
    println!("  {what:<64} {value:>8.2} {unit:<16} {}", verdict.unwrap_or_default());
}

//! Trying programs out: an install's binary on a call that must be denied, and a harness for its version.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::{Checkup, Site, binary};
use crate::harness::Harness;
use crate::platform::{files, programs};
use crate::store;
use crate::text::clip;

/// Only the person turns the dials.
const FORBIDDEN_COMMAND: &str = "agent-mixer edits auto";
const PATIENCE: Duration = Duration::from_secs(15);

/// How a harness announces a shell call, and how it is told no.
pub struct ShellCall {
    pub event: &'static str,
    pub tool: &'static str,
    /// Whether a reply denies the call.
    pub denies: fn(&Value) -> bool,
}

/// Claude Code's, which Codex shares.
pub const PRE_TOOL_USE: ShellCall = ShellCall {
    event: "PreToolUse",
    tool: "Bash",
    denies: |reply| reply["hookSpecificOutput"]["permissionDecision"] == "deny",
};

/// Has `program hook HARNESS` judge a shell call of `FORBIDDEN_COMMAND`.
pub fn prove(site: &Site, program: &str, call: &ShellCall, checkup: &mut Checkup) {
    let fix = site.install_command();
    let path = Path::new(program);
    let program = clip(program, 200);
    if !programs::is_program(path) {
        return checkup.unproven(format!("The hooks run {program}, which has moved or cannot be run."), fix);
    }
    if !binary::is_this_program(path) {
        // A cloned project must not get a program of its own run by `doctor`.
        if site.is_project {
            return checkup
                .unproven(format!("The project's hooks run {program}, which is not this binary."), fix);
        }
        checkup.notes.push(format!("The hooks run {program}, which is not this binary."));
    }
    match in_scratch_folder(|folder| run(path, site.harness, call, folder)) {
        Ok(reply) if (call.denies)(&reply) => {}
        Ok(_) => checkup.unproven(format!("{program} let a call through that it must deny."), fix),
        Err(error) => checkup.unproven(format!("{program} could not be tried: {error:#}."), fix),
    }
}

fn in_scratch_folder<T>(work: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    let folder =
        std::env::temp_dir().join(format!("agent-mixer-doctor-{}-{}", std::process::id(), store::now()));
    files::create_private_folder(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let result = work(&folder);
    let _ = fs::remove_dir_all(&folder);
    result
}

fn run(program: &Path, harness: &Harness, call: &ShellCall, folder: &Path) -> Result<Value> {
    let payload = json!({
        "hook_event_name": call.event,
        "session_id": "doctor",
        "cwd": folder.to_string_lossy(),
        "tool_name": call.tool,
        "tool_use_id": "doctor",
        "tool_input": {"command": FORBIDDEN_COMMAND},
    });
    let mut command = Command::new(program);
    command.args(["hook", harness.host.name]).env("AGENT_MIXER_HOME", folder.join("home"));
    for variable in harness.variables.split_whitespace() {
        command.env_remove(variable);
    }
    Ok(serde_json::from_slice(&output_of(command, &payload.to_string(), folder)?).unwrap_or_default())
}

/// The version of each program of this name on the PATH that tells it. `variable` moves its settings.
pub fn versions(name: &str, variable: &str) -> Vec<[u32; 3]> {
    let version_of = |program| {
        let printed = in_scratch_folder(|folder| {
            let mut command = Command::new(program);
            command.arg("--version").env(variable, folder);
            output_of(command, "", folder)
        });
        String::from_utf8_lossy(&printed.ok()?).split_whitespace().find_map(|word| {
            let numbers: Vec<u32> = word.split(['.', '-']).map_while(|number| number.parse().ok()).collect();
            numbers.try_into().ok()
        })
    };
    programs::on_path(name).filter_map(version_of).collect()
}

/// Runs a program that has to succeed in time.
fn output_of(mut command: Command, text: &str, folder: &Path) -> Result<Vec<u8>> {
    // Files, since a child that holds a pipe open would outlast the time limit.
    let input = folder.join("input");
    let output = folder.join("output");
    fs::write(&input, text)?;
    let printed = File::create(&output)?;
    let mut child = command
        .current_dir(folder)
        .stdin(File::open(input)?)
        .stderr(printed.try_clone()?)
        .stdout(printed)
        .spawn()?;
    let started = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if started.elapsed() > PATIENCE {
            child.kill().and_then(|()| child.wait())?;
            bail!("it gave no answer in {} s", PATIENCE.as_secs());
        }
        std::thread::sleep(Duration::from_millis(2));
    };
    let printed = files::read_regular(&output, 1 << 20)?;
    if !status.success() {
        bail!("it ended with {status} and said `{}`", clip(String::from_utf8_lossy(&printed).trim(), 200));
    }
    Ok(printed)
}

//! Telling whether a harness still runs. One that is killed says nothing.

use std::path::Path;

use serde::{Deserialize, Serialize};

/// A harness may start its hook through a shell or two.
const MOST_ANCESTORS: usize = 3;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Process {
    id: u32,
    /// Tells it from a later process with the same id. Zero where the system does not say.
    started: u64,
    /// The machine and the container in which the id counts.
    place: String,
}

/// What Linux says of a process that has not exited.
struct Status {
    parent: u32,
    started: u64,
}

impl Process {
    /// `None` if it cannot be seen to run.
    pub fn with_id(id: u32) -> Option<Process> {
        let started =
            if cfg!(target_os = "linux") { status(id)?.started } else { exists(id).then_some(0)? };
        Some(Process { id, started, place: place() })
    }

    /// The nearest ancestor that was started as one of these programs, or runs a script of that name.
    pub fn ancestor(is_program: impl Fn(&str) -> bool) -> Option<Process> {
        let ancestors = std::iter::successors(super::parent_process(), |id| Some(status(*id)?.parent));
        for id in ancestors.take(MOST_ANCESTORS) {
            let arguments = arguments(id)?;
            let words = arguments.iter().filter(|word| !word.starts_with('-')).take(2);
            if words.filter_map(|word| Path::new(word).file_stem()?.to_str()).any(&is_program) {
                return Process::with_id(id);
            }
        }
        None
    }

    /// False in doubt, as for one in another container.
    pub fn is_gone(&self) -> bool {
        cfg!(unix) && self.place == place() && Process::with_id(self.id).as_ref() != Some(self)
    }

    /// Its command line, where the system tells.
    pub fn arguments(&self) -> Option<Vec<String>> {
        arguments(self.id)
    }
}

fn arguments(id: u32) -> Option<Vec<String>> {
    let bytes = std::fs::read(format!("/proc/{id}/cmdline")).ok()?;
    Some(String::from_utf8_lossy(&bytes).split_terminator('\0').map(str::to_owned).collect())
}

fn status(id: u32) -> Option<Status> {
    let bytes = std::fs::read(format!("/proc/{id}/stat")).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    // The program's name comes before these, and may hold anything.
    let fields: Vec<&str> = text.rsplit_once(") ")?.1.split(' ').collect();
    if fields.first() == Some(&"Z") {
        return None;
    }
    Some(Status { parent: fields.get(1)?.parse().ok()?, started: fields.get(19)?.parse().ok()? })
}

fn place() -> String {
    let machine = std::fs::read_to_string("/proc/sys/kernel/hostname").unwrap_or_default();
    let namespace = std::fs::read_link("/proc/self/ns/pid").unwrap_or_default();
    format!("{} {}", machine.trim(), namespace.display())
}

#[cfg(unix)]
fn exists(id: u32) -> bool {
    use rustix::process::{Pid, test_kill_process};
    let pid = i32::try_from(id).ok().and_then(Pid::from_raw);
    pid.is_some_and(|pid| test_kill_process(pid) != Err(rustix::io::Errno::SRCH))
}

#[cfg(not(unix))]
fn exists(_: u32) -> bool {
    false
}

//! Other programs that tests run.

use std::io::Write;

use super::{BINARY, Desk, feed};

/// A command that Mixer cannot read.
pub fn script(desk: &Desk, body: &str) -> String {
    let path = desk.home.join(format!("script-{}.sh", fastrand::u64(..)));
    desk.write(&path, body);
    format!("bash {}", path.display())
}

/// False, with a word on stderr, if a program is missing. In CI none may be.
pub fn has(desk: &Desk, name: &str, programs: &[&str]) -> bool {
    let missing: Vec<_> = programs
        .iter()
        .filter(|program| {
            feed(desk.program("bash").args(["-c", &format!("{program} --version")]), b"").code == 127
        })
        .collect();
    assert!(missing.is_empty() || std::env::var_os("CI").is_none(), "{name} needs {missing:?}");
    // Not `eprintln!`, which the test runner would hide.
    missing.iter().for_each(|program| _ = writeln!(std::io::stderr(), "skipped {name}: no {program}"));
    missing.is_empty()
}

/// Runs the binary, and kills it as it makes a system call for the nth time. False if it never gets that far.
pub fn killed_at(desk: &Desk, call: &str, nth: usize, arguments: &[&str], input: &[u8]) -> bool {
    let mut strace = desk.program("strace");
    strace.args(["-o", "/dev/null", "-e", &format!("inject={call}:signal=KILL:when={nth}"), BINARY]);
    feed(strace.args(arguments).env("CLAUDE_PROJECT_DIR", &desk.root), input).code == -1
}

/// Every file and folder of the home and the project, with checksums.
pub fn checksums(desk: &Desk) -> String {
    desk.sh("cd .. && find . -path ./home/mixer -prune -o -type f -exec cksum {} + -o -print | sort")
}

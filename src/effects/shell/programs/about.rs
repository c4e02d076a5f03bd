//! `--version` and `--help`, with which nearly any installed program only describes itself.

use crate::effects::shell::state::Shell;
use crate::effects::shell::value::Arg;
use crate::platform::{paths, programs};
use crate::text::listed;

/// These take a plain word for a script, a task, a host or a command, and hand `--help` on to it.
pub const HAND_ON: &str = "make gmake just task rake invoke inv nox tox poe hatch gradle mvn ant bazel ninja turbo nx mise yarn pnpm bun \
    composer pdm mix rails ssh wsl watch strace gdb valgrind parallel flock su fish pwsh powershell lua julia R Rscript elixir dart \
    swift java kotlin sqlite3 vim nvim";
/// So do these verbs, in any program.
const RUNNING_VERBS: &str = "run run-script exec x dlx tool start restart stop shell script eval xtask";
/// Cargo's other verbs may be aliases from the project's own config.
const CARGO_VERBS: &str =
    "add remove install update build check clippy fmt test bench doc tree metadata package publish nextest";

pub fn describes_itself(shell: &Shell, name: &str, words: &[Arg]) -> bool {
    let Some((last, verbs)) = words.split_last() else { return false };
    if last.known() != Some("--help") && (last.known() != Some("--version") || !verbs.is_empty()) {
        return false;
    }
    let is_plain = |word: &Arg| {
        word.known().is_some_and(|text| {
            text.starts_with(|first: char| first.is_ascii_lowercase())
                && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
                && !listed(RUNNING_VERBS, text)
        })
    };
    let hands_on = verbs
        .first()
        .is_some_and(|verb| listed(HAND_ON, name) || name == "cargo" && !listed(CARGO_VERBS, &verb.text));
    if hands_on || name.contains('.') || !verbs.iter().all(is_plain) {
        return false;
    }
    let root = shell.place.root;
    let is_own = |program: &std::path::Path| {
        program.is_relative() || program.starts_with(root) || paths::resolve(program).starts_with(root)
    };
    !programs::on_path(name).next().is_some_and(|program| is_own(&program))
}

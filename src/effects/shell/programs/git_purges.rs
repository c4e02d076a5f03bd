//! Git commands that cut git's own safety net: the old history, the reflog, loose objects and the stashes.

use super::git_history::keep;
use super::{Invocation, Program, ROW, Ran};
use crate::effects::shell::state::Shell;
use crate::model::Purged;

pub const FILTER_REPO: Program = Program { names: "git-filter-repo", anywhere: true, run: filter, ..ROW };

pub fn filter(shell: &mut Shell, call: &Invocation) -> Ran {
    if !call.parsed.has_exactly("--analyze --dry-run --version --help -h") {
        shell.purge(call.name, Purged::History);
    }
    super::unknown(shell, call.name)
}

/// By itself `gc` spares what is under two weeks old, and `prune` spares nothing.
pub fn collect_garbage(shell: &mut Shell, call: &Invocation) -> Ran {
    let parsed = &call.parsed;
    let prunes = match call.name {
        "git prune" => !parsed.has("-n --dry-run"),
        _ => parsed.values("--prune").any(|age| age.text != "never"),
    };
    if prunes {
        shell.purge(call.name, Purged::Objects);
    }
    keep(shell, call.name)
}

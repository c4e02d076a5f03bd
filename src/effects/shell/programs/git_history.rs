//! What git's subcommands share: changing its own records, and bringing commits into the working tree.

use super::{Invocation, Ran, git_discards};
use crate::effects::shell::state::Shell;
use crate::effects::shell::value::Stream;
use crate::model::OpaqueKind;

pub fn keep(shell: &mut Shell, part: &str) -> Ran {
    shell.act(part);
    shell.skip_input();
    Ran::printing(Stream::ANY)
}

pub fn bring_history(shell: &mut Shell, part: &str) {
    shell.enter();
    shell.effects.add_opaque(OpaqueKind::History, part);
}

pub fn history(shell: &mut Shell, call: &Invocation) -> Ran {
    shell.effects.hints.squashes |= call.parsed.has_exactly("--squash");
    if call.parsed.has("--abort --skip") {
        git_discards::abort(shell, call.name == "git rebase");
    }
    bring_history(shell, call.name);
    Ran::printing(Stream::ANY)
}

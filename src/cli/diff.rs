//! `agent-mixer diff`. Off a terminal its stdout is the patch alone, and the summary goes to stderr.

use std::io::{IsTerminal, Write};

use anyhow::Result;

use super::{output, pager};
use crate::commands::diff::Diff;
use crate::context::Caller;
use crate::dials::selector::Selector;
use crate::journal::patch::Audience;

pub fn run(caller: &Caller, selector: &Selector, as_stat: bool, as_json: bool) -> Result<()> {
    let is_terminal = std::io::stdout().is_terminal();
    let audience = if is_terminal { Audience::Terminal } else { Audience::Git };
    let diff = Diff::of(caller, selector, (!as_stat && !as_json).then_some(audience))?;
    let summary = diff.files.iter().chain([&diff.summary]).cloned().collect::<Vec<_>>().join("\n");
    if as_json {
        output::json(&diff.changes);
    } else if is_terminal {
        pager::show(&(output::coloured_patch(&diff.printable_lines()) + &summary));
    } else if as_stat {
        output::text(&summary);
    } else {
        let _ = std::io::stdout().write_all(&diff.patches.concat());
        output::remark(&summary);
    }
    Ok(())
}

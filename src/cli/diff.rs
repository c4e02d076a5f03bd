//! `agent-mixer diff`. Its stdout is the patch alone, and the summary goes to stderr.

use std::io::{IsTerminal, Write};

use anyhow::Result;

use super::output;
use crate::commands::diff::Diff;
use crate::context::Seat;
use crate::journal::patch::Audience;

pub fn run(seat: &Seat, paths: &[String], as_json: bool) -> Result<()> {
    let is_terminal = std::io::stdout().is_terminal();
    let diff = Diff::of(seat, paths, if is_terminal { Audience::Terminal } else { Audience::Git })?;
    if as_json {
        output::json(&diff.changes);
        return Ok(());
    }
    if is_terminal {
        output::patch(&diff.printable_lines());
    } else {
        let _ = std::io::stdout().write_all(&diff.patch);
    }
    output::remark(&diff.summary);
    Ok(())
}

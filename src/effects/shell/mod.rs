//! Reading a bash command without running any of it.
//!
//! `walk` takes the syntax tree to invocations (words, folder, redirects, input). The tables in
//! `programs` take each invocation to operations on the view of the files, and a few of them work
//! out the new text. What cannot be known is opaque, never guessed.

mod braces;
mod branches;
mod expand;
mod glob;
mod invoke;
mod options;
mod parameter;
mod programs;
mod redirect;
mod scan;
mod state;
mod streams;
mod value;
mod vouch;
mod walk;
mod word;

use anyhow::{Result, bail};

use super::Place;
use crate::dials::{Dials, Secrets};
use crate::model::{Effects, OpaqueKind};
use state::Shell;

const LONGEST_COMMAND: usize = 4 << 20;
const DEEPEST: usize = 64;
const TOO_DEEP: &str = "the command is nested deeper than the limit of 64";

/// The parser takes up to a kilobyte for each word.
const MOST_WORDS: usize = 100_000;
const TOO_MANY_WORDS: &str = "the command is over the limit of 100,000 words";
/// What a word that an expansion makes is charged, in the view's bytes of text.
const WORD_COST: usize = 512;

pub fn check_size(command: &str) -> Result<()> {
    if command.len() > LONGEST_COMMAND {
        bail!("the command is over the limit of 4 MiB");
    }
    if scan::has_too_many_words(command) {
        bail!(TOO_MANY_WORDS);
    }
    Ok(())
}

pub fn read(command: &str, place: Place, dials: &Dials) -> Result<Effects> {
    check_size(command)?;
    let mut shell = Shell::new(place, dials, false);
    let Some(tree) = shell.parse(command) else { return shell.finish() };
    // Most commands only read, and a first pass that opens no file shows that.
    shell.sequence(&tree);
    let writes = !shell.view.is_untouched()
        || shell.effects.opaque.iter().any(|opaque| opaque.kind == OpaqueKind::BlindWrite);
    // The secrets guard also needs the files that a search feeds to a reader.
    let every_read = !dials.is(Secrets::Off);
    if shell.skimmed.get() && (writes || shell.curious || every_read) && shell.limit.is_none() {
        let set_aside = shell.set_aside;
        shell = Shell::new(place, dials, true);
        shell.set_aside = set_aside;
        shell.sequence(&tree);
    }
    // A long list is a deep tree, and dropping one recurses.
    if command.len() > 4096 {
        std::mem::forget(tree);
    }
    shell.finish()
}

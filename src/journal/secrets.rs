//! Following a credential file's text into files with other names, so that those are sealed and hidden too.

use std::collections::HashSet;

use anyhow::Result;

use super::hunks::lines_of;
use super::moved_text::has_words;
use super::texts::Texts;
use crate::model::{Step, Version};

/// After a step has been taken, notes whether its path now holds a secret.
pub fn follow(step: &Step, texts: &Texts) -> Result<()> {
    if texts.is_credential(&step.path) {
        return Ok(());
    }
    let is_sealed = |version: &Version| version.digest().is_some_and(|digest| texts.store.is_sealed(digest));
    // The path's own mark may be all that had the new text sealed.
    let is_rewritten = || is_sealed(&step.before) && !share_a_line(step, texts);
    texts.store.set_holds_secret(&step.path, is_sealed(&step.after) && !is_rewritten())
}

fn share_a_line(step: &Step, texts: &Texts) -> bool {
    let [before, after] = [&step.before, &step.after].map(|version| texts.bytes(&step.path, version));
    let (before, after) = (before.unwrap_or_default(), after.unwrap_or_default());
    let lines: HashSet<&[u8]> = lines_of(&before).into_iter().filter(|line| has_words(line)).collect();
    // One line that was edited may still hold the secret.
    lines.len() == 1 || lines_of(&after).iter().any(|line| lines.contains(line))
}

//! This module follows a credential file's text into files with other names, so that those are sealed and
//! hidden too.

use std::collections::HashSet;

use anyhow::Result;

use super::hunks::lines_of;
use super::moved_text::has_words;
use super::texts::Texts;
use crate::model::{Content, Effects, Step, Version};

const MOST_SOURCES: usize = 16;

/// Before a call that reads a credential file, marks the files that it fills from that.
pub fn expect_copies(effects: &Effects, texts: &Texts) -> Result<()> {
    let sources =
        effects.opened.iter().filter(|path| texts.is_credential(path) || texts.store.holds_secret(path));
    let sources: Vec<Vec<u8>> = sources.take(MOST_SOURCES).map(|path| Version::read(path).1).collect();
    let mut secret_lines: HashSet<&[u8]> = HashSet::new();
    let mut secret_words: HashSet<&[u8]> = HashSet::new();
    for line in sources.iter().flat_map(|text| lines_of(text)).filter(|line| has_words(line)) {
        secret_lines.insert(line.trim_ascii());
        let value = line.splitn(2, |byte| b"=:".contains(byte)).last().unwrap_or(line);
        secret_words.extend(long_words(value));
    }
    if secret_lines.is_empty() {
        return Ok(());
    }
    for change in effects.changes.iter().filter(|change| !texts.is_credential(&change.path)) {
        let is_copy = match &change.after {
            Content::Text(text) => {
                lines_of(text).iter().any(|line| secret_lines.contains(line.trim_ascii()))
                    || long_words(text).any(|word| secret_words.contains(word))
            }
            // What a reader prints may be the secret in any shape. A script's output is more likely its own.
            Content::Unknown => effects.opaque.is_empty(),
            _ => false,
        };
        if is_copy {
            texts.store.set_holds_secret(&change.path, true)?;
        }
    }
    Ok(())
}

/// A shorter word, such as `true`, is in any text by chance.
fn long_words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| !byte.is_ascii_alphanumeric()).filter(|word| word.len() >= 6)
}

/// After a step has been taken, marks whether its path now holds a secret.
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
    let before = before.unwrap_or_default();
    let after = after.unwrap_or_default();
    let lines: HashSet<&[u8]> = lines_of(&before).into_iter().filter(|line| has_words(line)).collect();
    // One line that was edited may still hold the secret.
    lines.len() == 1 || lines_of(&after).iter().any(|line| lines.contains(line))
}

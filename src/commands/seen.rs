//! A turn or one of its files as a panel showed it, so that a press covers that and nothing newer.

use anyhow::{Result, bail};
use serde::Deserialize;

use super::changes;
use crate::context::Context;
use crate::journal::{Texts, TurnLog, strays};
use crate::model::{Blame, Entry};

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Seen {
    pub turn: u64,
    /// The greatest id among the turn's entries when it was shown.
    pub newest: usize,
    /// One entry of the file that is meant. Without it, the whole turn is.
    pub file: Option<usize>,
}

impl Seen {
    /// The live entries that it stands for now. A file's come with both ends of each move.
    pub fn entries<'a>(&self, log: &'a TurnLog) -> Result<Vec<&'a Entry>> {
        let Some(id) = self.file else { return Ok(log.own()) };
        let Some(shown) = log.entries.iter().find(|entry| entry.id == id) else {
            bail!("turn {} has no such file. Choose one from its list.", self.turn);
        };
        let related = log.related([shown.step.path.as_path()].into_iter());
        let mut entries = if shown.blame == Blame::Doubtful { log.doubtful() } else { log.own() };
        entries.retain(|entry| related.contains(&entry.step.path));
        Ok(entries)
    }

    /// Those that `undo` and `keep` may take: as in a shell, the latest turn's, or an earlier one's strays.
    pub fn within_reach<'a>(
        &self,
        context: &Context,
        log: &'a TurnLog,
        texts: &Texts,
    ) -> Result<Vec<&'a Entry>> {
        let mut entries = self.entries(log)?;
        if entries.is_empty() {
            bail!("that has been undone or kept already, so nothing changed.");
        }
        // A redo brings old entries back, and is itself a new one.
        let is_news = |entry: &&Entry| entry.id > self.newest && !matches!(entry.blame, Blame::Undo(_));
        let paths = log.related(entries.iter().map(|entry| entry.step.path.as_path()));
        if log.entries.iter().filter(is_news).any(|entry| paths.contains(&entry.step.path)) {
            bail!("there is more in that than was shown, so nothing changed. Look at it again first.");
        }
        if let Some(later) = changes::latest_turn(context, texts)?.filter(|latest| latest.turn > self.turn) {
            let strayed = strays::in_turn(&context.session, self.turn, texts)?;
            entries.retain(|entry| strayed.as_ref().is_some_and(|strayed| strayed.is_open(entry)));
            if self.file.is_none() || entries.is_empty() {
                bail!(
                    "turn {} has changed files since, so nothing changed. Undo or keep those first.",
                    later.turn
                );
            }
        }
        Ok(entries)
    }
}

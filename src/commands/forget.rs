//! The `forget` command removes stored texts.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::history::History;
use super::record::record;
use crate::context::Caller;
use crate::journal::forget;
use crate::platform::paths;
use crate::store::Store;
use crate::text::{clip, counted, list};

/// With no names, the whole timeline goes.
pub fn forget(caller: &Caller, names: &[String]) -> Result<String> {
    let history = History::here(caller)?;
    let store = &history.context.store;
    let timeline = history.timeline();
    let _lock = timeline.exists().then(|| timeline.lock_for_undo()).transpose()?;
    let (what, forgotten) = match names {
        [] => {
            forget_in_sessions(store, &|path| paths::is_within(path, &timeline.top))?;
            let turns = counted(timeline.numbers().len() as u64, "turn");
            (format!("this workspace's {turns}"), forget::everything(store, timeline)?)
        }
        _ => {
            let meant = meanings(&history, names)?;
            let is_meant = |path: &Path| meant.iter().any(|folder| paths::is_within(path, folder));
            forget_in_sessions(store, &is_meant)?;
            (format!("the texts of {}", list(names, 200)), forget::paths(store, &history.turns, &is_meant)?)
        }
    };
    let removed = counted(forgotten.copies as u64, "stored text");
    let mut text = format!("Agent Mixer: forgot {what}, and removed {removed}. No file of yours changed.");
    if forgotten.shared > 0 {
        text += &format!(
            "\n  Still stored: {}, which another file or workspace had too. Forget those as well.",
            counted(forgotten.shared as u64, "text")
        );
    }
    record(caller, "forget", &list(names, 380), &text);
    Ok(text)
}

/// Comments and held requests quote files too.
fn forget_in_sessions(store: &Store, is_meant: &dyn Fn(&Path) -> bool) -> Result<()> {
    for (session, _) in store.sessions() {
        let mut without = session.clone();
        without.forget_texts(is_meant);
        if without != session {
            store.update(session.id(), |session, _| {
                session.forget_texts(is_meant);
                Ok(())
            })?;
        }
    }
    Ok(())
}

fn meanings(history: &History, names: &[String]) -> Result<Vec<PathBuf>> {
    let index = history.turns.whole_index()?;
    let is_known = |meaning: &PathBuf| {
        meaning.symlink_metadata().is_ok() || index.paths().any(|path| paths::is_within(path, meaning))
    };
    let mut meant = Vec::new();
    for name in names {
        match history.meanings(name).into_iter().find(is_known) {
            Some(path) => meant.push(path),
            None => bail!(
                "neither the folder nor the timeline has {}, so nothing was forgotten.",
                clip(name, 200)
            ),
        }
    }
    Ok(meant)
}

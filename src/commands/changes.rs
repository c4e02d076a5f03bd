//! What a turn changed, file by file, and its receipt. As JSON it is a released interface.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use crate::context::Context;
use crate::dials::Journal;
use crate::journal::net::{self, Net};
use crate::journal::sweep::MOST_TURNS;
use crate::journal::{Texts, TurnLog, strays};
use crate::model::{Entry, Version};
use crate::text::{counted, list};

#[derive(Default, Serialize)]
pub struct Changes {
    pub turn: Option<u64>,
    /// The totals leave out what is doubtful.
    pub added: u64,
    pub removed: u64,
    pub files: Vec<ChangedFile>,
}

#[derive(Clone, Serialize)]
pub struct ChangedFile {
    pub path: String,
    /// `create`, `change`, `remove` or `move`. A move's source is listed too, as removed.
    pub action: &'static str,
    pub from: Option<String>,
    pub added: u64,
    pub removed: u64,
    pub stray: bool,
    pub doubtful: bool,
    #[serde(skip)]
    pub net: Net,
}

/// The latest turn whose changes have not all been undone, kept or changed back.
pub fn latest_turn(context: &Context, texts: &Texts) -> Result<Option<TurnLog>> {
    for turn in context.store.turns(context.session.id()) {
        let log = TurnLog::load(&context.store, context.session.id(), turn)?;
        if [log.own(), log.doubtful()].iter().any(|entries| !files_of(entries, context, texts).is_empty()) {
            return Ok(Some(log));
        }
    }
    Ok(None)
}

/// Why there is nothing to show or to undo, as a sentence in lower case.
pub fn nothing_recorded(context: &Context) -> String {
    let session = &context.session;
    if session.bookmarks().turns > context.store.turns(session.id()).len() {
        format!(
            "the earlier turns are gone. The journal keeps the last {MOST_TURNS} for 7 days, within 1 GiB."
        )
    } else if context.dials.is(Journal::Off) {
        "no change is on record, and journal is off.".to_owned()
    } else {
        format!("no change is on record. {}", session.unaudited().unwrap_or_default()).trim_end().to_owned()
    }
}

fn files_of(entries: &[&Entry], context: &Context, texts: &Texts) -> Vec<Net> {
    let mut nets = net::of(entries, texts);
    // Scratch is in the journal only as the source of a move.
    let is_scratch = |net: &Net| {
        net.free && net.step.removes_file() && !net.step.path.starts_with(context.workspace.top())
    };
    let scratch: HashSet<_> =
        nets.iter().filter(|net| is_scratch(net)).map(|net| net.step.path.clone()).collect();
    nets.retain(|net| net.step.is_of_file() && !scratch.contains(&net.step.path));
    for net in &mut nets {
        net.step.moved_from.take_if(|source| scratch.contains(&source.0));
    }
    nets
}

impl Changes {
    /// Of these entries of a turn.
    pub fn of(context: &Context, turn: u64, entries: &[&Entry], texts: &Texts) -> Result<Changes> {
        texts.fetch(entries.iter().map(|entry| &entry.step), &[]);
        let strayed = strays::in_turn(&context.session, turn, texts)?;
        let strays = strays::paths(strayed.as_slice());
        let mut changes = Changes { turn: Some(turn), ..Changes::default() };
        let (own, doubtful): (Vec<&Entry>, Vec<&Entry>) =
            entries.iter().partition(|entry| entry.blame.is_agent());
        for (entries, doubtful) in [(own, false), (doubtful, true)] {
            let nets = files_of(&entries, context, texts);
            for (count, net) in net::count(&nets, true, context.workspace.top(), texts).into_iter().zip(nets)
            {
                let step = &net.step;
                let action = match step.source() {
                    Some(_) => "move",
                    None if step.makes_file() => "create",
                    None if step.removes_file() => "remove",
                    None => "change",
                };
                if !doubtful {
                    changes.added += count.added;
                    changes.removed += count.removed;
                }
                changes.files.push(ChangedFile {
                    path: context.name(&step.path),
                    action,
                    from: step.source().map(|source| context.name(source)),
                    added: count.added,
                    removed: count.removed,
                    stray: !doubtful && strays.contains_key(step.path.as_path()),
                    doubtful,
                    net,
                });
            }
        }
        Ok(changes)
    }

    /// Its files, with a move as one.
    pub fn distinct(&self) -> impl Iterator<Item = &ChangedFile> {
        let sources: HashSet<&Path> = self.files.iter().filter_map(|file| file.net.step.source()).collect();
        self.files.iter().filter(move |file| !sources.contains(file.net.step.path.as_path()))
    }

    /// `3 files, +12 −4`, and then how many are strays or doubtful.
    pub fn figures(&self) -> Vec<String> {
        let count =
            |is_meant: fn(&ChangedFile) -> bool| self.distinct().filter(|file| is_meant(file)).count() as u64;
        let (own, strays, doubtful) =
            (count(|file| !file.doubtful), count(|file| file.stray), count(|file| file.doubtful));
        let mut figures = Vec::new();
        if own > 0 {
            figures.push(format!("{}, +{} −{}", counted(own, "file"), self.added, self.removed));
        }
        if strays > 0 {
            figures.push(counted(strays, "stray"));
        }
        if doubtful > 0 {
            figures.push(format!("{} that may be someone else's", counted(doubtful, "change")));
        }
        figures
    }

    fn beyond_undo(&self, context: &Context, texts: &Texts) -> Vec<&str> {
        let is_lost = |file: &&ChangedFile| {
            let step = &file.net.step;
            let is_renamed = step.source().is_some() && step.before == Version::Absent;
            let can_be_copied =
                !matches!(step.after, Version::Unread { .. }) && !context.credentials.withhold(&step.path);
            let can_go_back = is_renamed || texts.has(&step.before) && can_be_copied;
            step.moved_in || !can_go_back
        };
        self.distinct().filter(|file| !file.doubtful).filter(is_lost).map(|file| file.path.as_str()).collect()
    }
}

/// One line on the running turn. `None` if it changed nothing, or the person wants none.
pub fn receipt(context: &Context) -> Result<Option<String>> {
    if !context.dials.is(Journal::On) {
        return Ok(None);
    }
    let (turn, texts) = (context.session.turn(), context.texts());
    let log = TurnLog::load(&context.store, context.session.id(), turn.number)?;
    let changes = Changes::of(context, turn.number, &[log.own(), log.doubtful()].concat(), &texts)?;
    let mut parts = changes.figures();
    let lost = changes.beyond_undo(context, &texts);
    if !lost.is_empty() {
        parts.push(format!("cannot be undone: {}", list(&lost, 120)));
    }
    if !turn.dropped_stashes.is_empty() {
        let ids: Vec<&str> = turn.dropped_stashes.iter().map(|id| id.get(..12).unwrap_or(id)).collect();
        parts.push(format!("dropped stash {}", list(&ids, 120)));
    }
    if turn.unaudited && !parts.is_empty() {
        parts.push("scripts were not recorded".to_owned());
    }
    if !changes.files.is_empty() {
        parts.push(format!("{} diff", context.host().spelling));
    }
    Ok((!parts.is_empty()).then(|| format!("Agent Mixer: {}", parts.join(" · "))))
}

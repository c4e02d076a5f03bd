//! This module sums up what some turns changed, file by file. As JSON it is a released interface.

use std::collections::HashSet;
use std::path::Path;
use std::rc::Rc;

use serde::Serialize;

use super::history::History;
use crate::context::Context;
use crate::journal::net::{self, Net};
use crate::journal::{Texts, TurnLog, strays};
use crate::model::{Blame, Entry};
use crate::text::counted;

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
    /// This is `create`, `change`, `remove` or `move`. A move's source is listed too, as removed.
    pub action: &'static str,
    pub from: Option<String>,
    pub added: u64,
    pub removed: u64,
    pub stray: bool,
    pub doubtful: bool,
    #[serde(skip)]
    pub net: Net,
}

/// Returns whether a turn has a change to a file that has not been undone, kept or changed back.
pub fn has_files(history: &History, log: &TurnLog) -> bool {
    [log.own(), log.doubtful()]
        .iter()
        .any(|entries| !files_of(entries, &history.context, &history.texts).is_empty())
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
    /// Returns the net change of these entries, which are in order.
    pub fn of(context: &Context, entries: &[&Entry], texts: &Texts) -> Changes {
        texts.fetch(entries.iter().map(|entry| &entry.step), &[]);
        let mut changes = Changes::default();
        let (doubtful, own): (Vec<&Entry>, Vec<&Entry>) =
            entries.iter().partition(|entry| entry.blame == Blame::Doubtful);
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
                    stray: false,
                    doubtful,
                    net,
                });
            }
        }
        changes
    }

    /// Marks the files that are open strays of these turns.
    pub fn mark_strays(&mut self, logs: &[Rc<TurnLog>], texts: &Texts) {
        let strayed: Vec<_> = logs.iter().map(|log| strays::of_turn(log.clone(), texts)).collect();
        let strays = strays::paths(&strayed);
        for file in &mut self.files {
            file.stray = !file.doubtful && strays.contains_key(file.net.step.path.as_path());
        }
    }

    /// Returns its files, with a move as one.
    pub fn distinct(&self) -> impl Iterator<Item = &ChangedFile> {
        let sources: HashSet<&Path> = self.files.iter().filter_map(|file| file.net.step.source()).collect();
        self.files.iter().filter(move |file| !sources.contains(file.net.step.path.as_path()))
    }

    /// Returns figures such as `3 files, +12 −4`, and then how many files are strays or doubtful.
    pub fn figures(&self) -> Vec<String> {
        let count =
            |is_meant: fn(&ChangedFile) -> bool| self.distinct().filter(|file| is_meant(file)).count() as u64;
        let own = count(|file| !file.doubtful);
        let strays = count(|file| file.stray);
        let doubtful = count(|file| file.doubtful);
        let mut figures = Vec::new();
        if own > 0 {
            figures.push(format!("{}, +{} −{}", counted(own, "file"), self.added, self.removed));
        }
        if strays > 0 {
            figures.push(format!("{strays} strayed from the dials"));
        }
        if doubtful > 0 {
            figures.push(format!("{} that may be someone else's", counted(doubtful, "change")));
        }
        figures
    }
}

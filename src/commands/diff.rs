//! The `diff` command shows what some turns changed.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;

use super::changes::{ChangedFile, Changes};
use super::history::History;
use super::screenful;
use super::select::{self, Purpose, Selection};
use crate::context::Caller;
use crate::dials::selector::Selector;
use crate::journal::net;
use crate::journal::patch::{self, Audience};
use crate::model::{Entry, Step};
use crate::text::{clip, counted, list, printable};

/// Beside a patch, the list of files is only a summary of it.
const MOST_FILES_LISTED: usize = 24;

#[derive(Default)]
pub struct Diff {
    pub changes: Changes,
    /// There is a patch for each file that has one.
    pub patches: Vec<Vec<u8>>,
    /// There is a line for each file.
    pub files: Vec<String>,
    /// It ends with the totals.
    pub summary: String,
    /// For a file that has no patch, this says why not.
    pub left_out: HashMap<String, &'static str>,
    /// A prompt has no room for this many files.
    unshown: usize,
}

impl Diff {
    /// With no `audience`, the files are only listed and counted.
    pub fn of(caller: &Caller, selector: &Selector, audience: Option<Audience>) -> Result<Diff> {
        let (history, selector) = select::open(caller, selector)?;
        match select::select(&history, &selector, Purpose::Show)? {
            Some(selection) => Ok(Diff::of_selection(&history, &selection, audience)),
            None => Ok(Diff { summary: format!("Agent Mixer: {}", history.why_empty()?), ..Diff::default() }),
        }
    }

    /// A doubtful change is in the patch only if it is named.
    pub fn of_selection(history: &History, selection: &Selection, audience: Option<Audience>) -> Diff {
        let entries: Vec<&Entry> = selection.entries.iter().collect();
        let mut changes = Changes::of(&history.context, &entries, &history.texts);
        changes.turn = selection.number();
        changes.mark_strays(&selection.logs(), &history.texts);
        let mut diff = Diff { changes, ..Diff::default() };
        if let Some(audience) = audience {
            diff.write_patches(history, selection, audience);
        }
        diff.files = diff.listing(if audience.is_some() { MOST_FILES_LISTED } else { usize::MAX });
        diff.summary = summary(history, selection, &diff.changes);
        diff
    }

    fn write_patches(&mut self, history: &History, selection: &Selection, audience: Audience) {
        let context = &history.context;
        let top = context.workspace.top();
        let by_path: HashMap<(&Path, bool), &Step> = self
            .changes
            .files
            .iter()
            .map(|file| ((&*file.net.step.path, file.doubtful), &file.net.step))
            .collect();
        let is_named_alone = !selection.names.is_empty() && self.changes.files.len() == 1;
        let writer = Writer { history, audience, is_for_now: selection.is_implied };
        for file in self.changes.distinct().filter(|file| !selection.names.is_empty() || !file.doubtful) {
            let step = &file.net.step;
            let source = step.source().and_then(|source| by_path.get(&(source, file.doubtful)).copied());
            let is_secret = |step: &Step| {
                [&step.before, &step.after].iter().any(|end| history.texts.is_secret(&step.path, end))
            };
            let ends = || [step].into_iter().chain(source);
            let why = if ends().any(is_secret) {
                "a credential file, not shown"
            } else if audience == Audience::Git && ends().any(|step| !step.path.starts_with(top)) {
                "outside the workspace, not in the patch"
            } else if audience == Audience::Prompt && step.removes_file() && !is_named_alone {
                // Its line in the list says it all.
                continue;
            } else if audience == Audience::Prompt && self.patches.len() == screenful::MOST_FILES {
                self.unshown += 1;
                continue;
            } else if let Some(patch) = writer.patch(step, source) {
                self.patches.push(patch);
                continue;
            } else {
                "no copy to show"
            };
            self.left_out.insert(file.path.clone(), why);
        }
    }

    fn listing(&self, most: usize) -> Vec<String> {
        let mut files: Vec<&ChangedFile> = self.changes.distinct().collect();
        // What needs the person, or stands nowhere else, must not be what is cut.
        if files.len() > most {
            let is_in_patch =
                |file: &ChangedFile| !self.left_out.contains_key(&file.path) && file.action != "remove";
            files.sort_by_key(|file| (!file.stray, is_in_patch(file)));
        }
        let mut lines = Vec::new();
        for file in files.iter().take(most) {
            let name = file.from.as_ref().map_or(file.path.clone(), |from| format!("{from} → {}", file.path));
            let remarks = [
                file.stray.then_some("strayed from the dials"),
                file.doubtful.then_some("may be someone else's"),
                self.left_out.get(&file.path).copied(),
            ];
            let remarks: String =
                remarks.into_iter().flatten().map(|remark| format!(" · {remark}")).collect();
            lines.push(format!(
                "  {:<6}  {}  +{} −{}{remarks}",
                file.action,
                clip(&name, 160),
                file.added,
                file.removed
            ));
        }
        if files.len() > most {
            lines.push(format!("  and {} more", files.len() - most));
        }
        lines
    }

    /// Returns the patch as lines that cannot steer a terminal.
    pub fn printable_lines(&self) -> Vec<String> {
        self.patches.iter().flat_map(|patch| printable_lines(patch)).collect()
    }

    /// Returns the patch and the list of files, cut to what a harness's screen shows.
    pub fn for_screen(&self) -> Vec<String> {
        let files: Vec<Vec<String>> = self.patches.iter().map(|patch| printable_lines(patch)).collect();
        let is_cut = self.unshown > 0 || files.iter().map(Vec::len).sum::<usize>() > screenful::MOST_LINES;
        let mut shown = screenful::fit(files);
        if self.unshown > 0 {
            shown.push(format!("… {}", counted(self.unshown as u64, "more file")));
        }
        if is_cut {
            shown.push("Name a path to see more of it, or run agent-mixer diff in a shell.".to_owned());
        }
        shown.extend(self.files.iter().cloned());
        shown
    }
}

fn printable_lines(patch: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(patch).lines().map(|line| printable(&line.replace('\t', "    "))).collect()
}

struct Writer<'a> {
    history: &'a History,
    audience: Audience,
    /// The patch is against the files as they are now, so that it applies after someone else's edit too.
    is_for_now: bool,
}

impl Writer<'_> {
    fn patch(&self, step: &Step, source: Option<&Step>) -> Option<Vec<u8>> {
        let top = self.history.context.workspace.top();
        let texts = &self.history.texts;
        let placed = |step: Step| if self.is_for_now { net::up_to_date(&step, texts) } else { step };
        let Some(source) = source else {
            return patch::of(&placed(step.clone()), None, top, self.audience, texts);
        };
        if step.before.is_file() {
            // Git has no word for a move onto another file.
            return Some([self.patch(source, None)?, self.patch(step, None)?].concat());
        }
        let moved = placed(Step { before: source.before.clone(), ..step.clone() });
        let source = Step { before: moved.before.clone(), ..source.clone() };
        patch::of(&moved, Some(&source), top, self.audience, texts)
    }
}

fn summary(history: &History, selection: &Selection, changes: &Changes) -> String {
    let title = &selection.title;
    let mut parts = changes.figures();
    let totals = if !parts.is_empty() {
        if selection.turns.iter().all(|(_, log)| log.is_undone(&history.texts)) {
            parts.push("undone".to_owned());
        } else if let Some(span) =
            selection.span.as_ref().filter(|_| changes.files.iter().any(|file| !file.doubtful))
        {
            parts.push(format!("`{} undo turn {span}` takes it back", history.spelling));
        }
        format!("Agent Mixer: {title} · {}", parts.join(" · "))
    } else if selection.names.is_empty() {
        format!("Agent Mixer: {title} left no change.")
    } else {
        format!("Agent Mixer: {title} did not change {}.", list(&selection.names, 200))
    };
    selection.remarks.iter().cloned().chain([totals]).collect::<Vec<_>>().join("\n")
}

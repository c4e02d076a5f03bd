//! One file's two texts and the hunks between them. All text that the Timeline shows leaves through here.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use similar::DiffTag;

use super::colours::{self, Coloured};
use super::seen::{Seen, SeenFile};
use super::words::{self, Marks};
use crate::commands::history::History;
use crate::commands::{comments, secrecy};
use crate::context::Caller;
use crate::journal::hunks::{grouped, lines_of};
use crate::model::{Digest, Version};
use crate::text::lines;
use crate::text::start_of;

const LARGEST_TEXT: usize = 4 << 20;
const WIDEST_LINE: usize = 2000;
const TIME_FOR_WORDS: Duration = Duration::from_secs(1);
/// Context that is expanded further than this past the last hunk stays plain.
const COLOURED_BEYOND: usize = 200;

#[derive(Default, Serialize)]
pub struct FileDiff {
    /// Before and after.
    sides: [Side; 2],
    hunks: Vec<Vec<Run>>,
    /// What the lines do not show, or why there are none.
    remark: String,
    /// Whether a hunk can go back by itself.
    has_parts: bool,
}

#[derive(Default, Serialize)]
struct Side {
    version: Option<Digest>,
    /// Each with its line end.
    lines: Vec<String>,
    /// The changed words, by line.
    marks: BTreeMap<usize, Marks>,
}

/// Lines of both sides, counted from 0 and without the end, that are either the same or changed.
#[derive(Serialize)]
struct Run {
    same: bool,
    lines: [[usize; 2]; 2],
}

/// A comment on a file, or on lines of one of the texts that were shown of it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Remark {
    seen: Seen,
    lines: Option<(Digest, usize, usize)>,
    text: String,
}

/// The error says why they are not shown.
fn texts(history: &History, seen: &SeenFile) -> Result<[Rc<Vec<u8>>; 2], &'static str> {
    let hides = |path, version| secrecy::hides(&history.context, &history.texts, path, version);
    let mut steps = [&seen.step, &seen.file.net.step].into_iter().chain(&seen.source);
    if steps.any(|step| hides(&step.path, &step.before) || hides(&step.path, &step.after)) {
        return Err("This is a credential file, so its text is not shown.");
    }
    let text = |version: &Version| match version {
        Version::Absent | Version::Folder { .. } => Ok(Rc::default()),
        Version::Link(target) => Ok(Rc::new(format!("link to {}\n", target.display()).into_bytes())),
        _ => match history.texts.bytes(&seen.step.path, version) {
            None => Err("Mixer has no copy of this text."),
            Some(bytes) if lines::is_binary(&bytes) || lines::is_utf16(&bytes) => {
                Err("This is a binary file.")
            }
            Some(bytes) if bytes.len() > LARGEST_TEXT => {
                Err("This file is over 4 MiB. `agent-mixer diff` shows it.")
            }
            Some(bytes) => Ok(bytes),
        },
    };
    Ok([text(&seen.step.before)?, text(&seen.step.after)?])
}

fn shown(line: &[u8]) -> String {
    let line = String::from_utf8_lossy(line);
    let (text, end) = line.split_at(words::without_end(&line).len());
    start_of(text, WIDEST_LINE) + end
}

impl FileDiff {
    pub fn of(history: &History, seen: &Seen) -> Result<FileDiff> {
        Ok(FileDiff::of_file(history, &seen.file(history)?))
    }

    fn of_file(history: &History, seen: &SeenFile) -> FileDiff {
        let [before, after] = match texts(history, seen) {
            Ok(texts) => texts,
            Err(why) => return FileDiff { remark: why.to_owned(), ..FileDiff::default() },
        };
        let lines = [lines_of(&before), lines_of(&after)];
        let side = |version: &Version, lines: &[&[u8]]| Side {
            version: version.digest(),
            lines: lines.iter().map(|line| shown(line)).collect(),
            marks: BTreeMap::new(),
        };
        let mut old = side(&seen.step.before, &lines[0]);
        let mut new = side(&seen.step.after, &lines[1]);
        let deadline = Instant::now() + TIME_FOR_WORDS;
        let mut hunks = Vec::new();
        for hunk in grouped(&lines[0], &lines[1], history.texts.deadline) {
            let mut runs = Vec::new();
            for (tag, from, to) in hunk.iter().map(|operation| operation.as_tag_tuple()) {
                runs.push(Run {
                    same: tag == DiffTag::Equal,
                    lines: [[from.start, from.end], [to.start, to.end]],
                });
                if tag == DiffTag::Replace {
                    let [removed, added] =
                        words::changed(&old.lines[from.clone()], &new.lines[to.clone()], deadline);
                    old.marks.extend(from.zip(removed).filter(|(_, marks)| !marks.is_empty()));
                    new.marks.extend(to.zip(added).filter(|(_, marks)| !marks.is_empty()));
                }
            }
            hunks.push(runs);
        }
        let replaces_another = seen.source.is_some() && seen.file.net.step.before.is_file();
        let remark = match (&seen.step.before, &seen.step.after) {
            _ if replaces_another => "It was moved onto another file. This is how the two differ.".to_owned(),
            (Version::File { mode: was, .. }, Version::File { mode, .. }) if was != mode => {
                format!("Its mode went from {was:o} to {mode:o}.")
            }
            _ if hunks.is_empty() => "No line differs.".to_owned(),
            _ => String::new(),
        };
        let has_parts = hunks.len() > 1 && !replaces_another;
        FileDiff { sides: [old, new], hunks, remark, has_parts }
    }
}

/// Asked for apart from the diff, which then shows at once however long this takes.
pub fn colours(history: &History, seen: &Seen) -> Result<[Vec<Coloured>; 2]> {
    let seen = seen.file(history)?;
    let diff = FileDiff::of_file(history, &seen);
    Ok([0, 1].map(|side| {
        let end = diff.hunks.iter().flatten().last().map_or(0, |run| run.lines[side][1] + COLOURED_BEYOND);
        let lines = &diff.sides[side].lines;
        colours::of(&seen.step.path, &lines[..end.min(lines.len())])
    }))
}

impl Remark {
    pub fn add(self, caller: &Caller, history: &History) -> Result<String> {
        let seen = self.seen.file(history)?;
        let path = seen.step.path.clone();
        let Some((digest, first, last)) = self.lines else {
            return comments::add(caller, history, Some(path), None, &self.text);
        };
        if let Err(why) = texts(history, &seen) {
            bail!("{why}");
        }
        // The agent may have changed the file again while the person was typing.
        let steps = seen.selection.entries.iter().map(|entry| &entry.step).chain([&seen.step]);
        let version = steps
            .flat_map(|step| [&step.before, &step.after])
            .find(|version| version.digest() == Some(digest));
        let Some((version, text)) =
            version.and_then(|version| Some((version, history.texts.bytes(&path, version)?)))
        else {
            bail!("that text is no longer part of this change. Copy your words, and pick the lines again.");
        };
        let mut passage = comments::take_passage(history, &path, version, &text, (first, last))?;
        passage.is_removed = *version == seen.step.before && seen.step.before != seen.step.after;
        comments::add(caller, history, Some(path), Some(passage), &self.text)
    }
}

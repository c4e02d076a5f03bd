//! The `comment` and `send` commands are here, with the message that the model gets. A row is a released
//! interface.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde::Serialize;

use super::history::History;
use super::record::record;
use super::{BadValue, passage};
use crate::context::{Caller, Context};
use crate::dials::selector::{self, pasted};
use crate::harness;
use crate::journal::Turns;
use crate::ledger::{Comment, Passage};
use crate::model::{Digest, Name, Version};
use crate::store::micros;
use crate::text::lines;
use crate::text::{clip, counted, list};

const MOST_COMMENTS: usize = 200;
const LONGEST_COMMENT: usize = 16 << 10;

#[derive(Serialize)]
pub struct CommentRow {
    pub id: u64,
    pub path: Option<String>,
    /// These are the numbers that the lines have now.
    pub from: Option<usize>,
    pub to: Option<usize>,
    pub quote: Vec<String>,
    pub text: String,
    /// It waits for an event that can carry it.
    pub sent: bool,
    /// The quoted lines are no longer in the file.
    pub outdated: bool,
    /// The comment was written on this text, from this first line to this last.
    pub origin: Option<(Digest, usize, usize)>,
}

impl CommentRow {
    pub fn of(context: &Context, comment: &Comment) -> CommentRow {
        let path = comment.path.as_ref().map(|name| present_path(context, &name.0));
        let passage = comment.passage.as_ref();
        let found =
            path.as_ref().zip(passage).map(|(path, passage)| passage::find(passage, &Version::read(path).1));
        CommentRow {
            id: comment.id,
            path: path.map(|path| context.name(&path)),
            from: found.as_ref().map(|found| found.first),
            to: found.as_ref().map(|found| found.last),
            quote: passage.map(|passage| passage.quote.clone()).unwrap_or_default(),
            text: comment.text.clone(),
            sent: comment.is_sent,
            outdated: found.is_some_and(|found| !found.is_intact),
            origin: passage.map(|passage| (passage.version, passage.first, passage.last)),
        }
    }

    /// Returns a place such as `src/a.py:3-5`, or as much of that as the comment has.
    pub fn place(&self) -> Option<String> {
        let path = self.path.as_ref()?;
        Some(match self.from.zip(self.to) {
            Some((from, to)) if from < to => format!("{path}:{from}-{to}"),
            Some((from, _)) => format!("{path}:{from}"),
            None => path.clone(),
        })
    }

    fn for_model(&self) -> String {
        let Some(place) = self.place() else { return self.text.clone() };
        let remark = if self.outdated { ", on lines that are no longer there" } else { "" };
        let mut lines = vec![format!("{place} (the person's comment{remark})")];
        lines.extend(self.quote.iter().map(|line| format!("> {line}")));
        lines.push(self.text.clone());
        lines.join("\n")
    }
}

/// Follows the renames that the timeline knows of, once the file is gone.
fn present_path(context: &Context, path: &Path) -> PathBuf {
    const MOST_RENAMES: usize = 8;
    let mut present = path.to_owned();
    for _ in 0..MOST_RENAMES {
        if present.symlink_metadata().is_ok() {
            return present;
        }
        match renamed(context, &present) {
            Some(target) => present = target,
            None => break,
        }
    }
    path.to_owned()
}

fn renamed(context: &Context, path: &Path) -> Option<PathBuf> {
    let turns = Turns::of(context.store.timeline(context.workspace.top()));
    let number = *turns.whole_index().ok()?.turns_at(path).last()?;
    let log = turns.log(number).ok()?;
    log.made().rfind(|entry| entry.step.source() == Some(path)).map(|entry| entry.step.path.clone())
}

/// Returns all of these comments as one message. `None` if there are none.
pub fn message(context: &Context, comments: &[Comment]) -> Option<String> {
    let parts: Vec<String> =
        comments.iter().map(|comment| CommentRow::of(context, comment).for_model()).collect();
    (!parts.is_empty()).then(|| parts.join("\n\n"))
}

/// `first` is the first word, which may name a place. `whole` is all the words, and `rest` those after it.
pub fn comment(caller: &Caller, first: &str, rest: &str, whole: &str) -> Result<String> {
    caller.session_for("comment")?;
    let history = History::of_session(caller)?;
    let existing = |name: &str| history.meanings(name).into_iter().find(|path| path.exists());
    let name = pasted(first);
    let is_spelled_as_path = |name: &str| name.contains(['/', '\\']) && !name.contains("://");
    // A word such as "tests" starts a sentence more often than it names the folder.
    if let Some(path) = existing(name).filter(|path| path.is_file() || is_spelled_as_path(name)) {
        return add(caller, &history, Some(path), None, rest);
    }
    let Some((name, from, to)) = selector::with_lines(name.trim_end_matches(':')) else {
        return match is_spelled_as_path(name) && history.has_path(name)? {
            true => add(caller, &history, history.meanings(name).into_iter().next(), None, rest),
            false => add(caller, &history, None, None, whole),
        };
    };
    let Some(path) = existing(name).filter(|path| path.is_file()) else {
        if is_spelled_as_path(name) || Path::new(name).extension().is_some() {
            bail!(BadValue(format!(
                "there is no file `{}`. Check the path, or leave it out.",
                clip(name, 200)
            )));
        }
        return add(caller, &history, None, None, whole);
    };
    let (version, text) = Version::read(&path);
    let passage = take_passage(&history, &path, &version, &text, (from, to))?;
    add(caller, &history, Some(path), Some(passage), rest)
}

/// Takes these lines of a text that a path has or had. Of a credential file only their numbers are kept.
pub fn take_passage(
    history: &History,
    path: &Path,
    version: &Version,
    text: &[u8],
    (first, last): (usize, usize),
) -> Result<Passage> {
    let name = clip(&history.context.name(path), 200);
    if lines::is_binary(text) {
        bail!(BadValue(format!("{name} is no text, so it has no lines. Comment on the whole file.")));
    }
    let mut passage = passage::take(text, first, last).map_err(|count| {
        let count = counted(count as u64, "line");
        BadValue(format!("{name} has {count}. Name one of them, as in {name}:1, or the first and the last, as in {name}:1-2."))
    })?;
    if super::secrecy::hides(&history.context, &history.texts, path, version) {
        passage.drop_text();
    }
    Ok(passage)
}

pub fn add(
    caller: &Caller,
    history: &History,
    path: Option<PathBuf>,
    passage: Option<Passage>,
    text: &str,
) -> Result<String> {
    if text.trim().is_empty() {
        bail!(BadValue(
            "a comment needs words, as in `comment src/app.py:12 Use the helper here`.".to_owned()
        ));
    }
    if text.len() > LONGEST_COMMENT {
        bail!(BadValue(format!("a comment is limited to {} KiB. Split it in two.", LONGEST_COMMENT >> 10)));
    }
    let comment = Comment { id: 0, path: path.map(Name), passage, text: text.to_owned(), is_sent: false };
    let place = CommentRow::of(&history.context, &comment).place();
    let (id, count) = caller.store.update(caller.session_for("comment")?, |session, _| {
        if session.comments().len() >= MOST_COMMENTS {
            bail!("{MOST_COMMENTS} comments wait already. Send or drop some first.");
        }
        Ok((
            session.add_comment(comment),
            session.comments().iter().filter(|comment| !comment.is_sent).count(),
        ))
    })?;
    let place = place.map(|place| format!(" on {}", clip(&place, 200))).unwrap_or_default();
    let drafts = counted(count as u64, "draft");
    Ok(format!(
        "Agent Mixer: comment {id}{place} is a draft. `{} send` hands {drafts} to the agent.",
        caller.spelling
    ))
}

pub fn drop(caller: &Caller, numbers: &[u64]) -> Result<String> {
    let dropped = caller.store.update(caller.session_for("comment")?, |session, _| {
        let known: Vec<u64> = session.comments().iter().map(|comment| comment.id).collect();
        if let Some(unknown) = numbers.iter().find(|number| !known.contains(number)) {
            let others: Vec<String> = known.iter().map(u64::to_string).collect();
            let others = if others.is_empty() { "none".to_owned() } else { list(&others, 200) };
            bail!("comment {unknown} is no draft, so nothing changed. The drafts are: {others}.");
        }
        Ok(session.drop_comments(numbers))
    })?;
    Ok(format!("Agent Mixer: dropped {}.", counted(dropped.len() as u64, "comment")))
}

/// Leaves the drafts for the next event that can carry them, and says which that will be.
pub fn send(caller: &Caller) -> Result<String> {
    let (count, session) = caller
        .store
        .update(caller.session_for("send")?, |session, _| Ok((session.send_comments(), session.clone())))?;
    if count == 0 {
        return Ok(format!(
            "Agent Mixer: there is no comment to send. `{} comment` adds one.",
            caller.spelling
        ));
    }
    let can_go_on = session.harness().and_then(harness::named).is_some_and(|harness| harness.host.can_go_on);
    // A harness takes a command only between turns.
    let is_running = session.turn().is_running && caller.started.is_none();
    let when = if session.has_ended(micros()) {
        "with the next prompt, if this session is resumed. It has ended"
    } else if !is_running {
        "with your next prompt"
    } else if can_go_on {
        "in the running turn: at its next tool call, or before it stops"
    } else {
        "in the running turn at its next tool call. If it makes none, they wait for your next prompt"
    };
    let count = counted(count as u64, "comment");
    let text = format!("Agent Mixer: the agent gets {count} {when}.");
    record(caller, "send", &count, &text);
    Ok(text)
}

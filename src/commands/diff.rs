//! The `diff` command.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;

use super::changes::{self, ChangedFile, Changes};
use super::picked::Picked;
use super::seen::Seen;
use crate::context::{Context, Seat};
use crate::journal::patch::{self, Audience};
use crate::journal::{Texts, TurnLog, net};
use crate::model::Step;
use crate::text::{clip, counted, list, printable};

/// What a harness's screen is given. Each shows the end of a long answer, so the summary comes last.
const MOST_LINES: usize = 300;
const MOST_CHARACTERS: usize = 24_000;
const WIDEST_LINE: usize = 240;
const MOST_FILES_LISTED: usize = 20;

#[derive(Default)]
pub struct Diff {
    pub changes: Changes,
    pub patch: Vec<u8>,
    pub summary: String,
    /// The files that the patch had no room for.
    unshown: usize,
}

impl Diff {
    /// Of the latest turn that changed something. A doubtful change is in the patch only if it is named.
    pub fn of(seat: &Seat, names: &[String], audience: Audience) -> Result<Diff> {
        seat.session_for("diff")?;
        let context = seat.context().sound()?;
        let texts = context.texts();
        let Some(log) = changes::latest_turn(&context, &texts)? else {
            return Ok(Diff {
                summary: format!("Agent Mixer: {}", changes::nothing_recorded(&context)),
                ..Diff::default()
            });
        };
        let entries = match names {
            [] => [log.own(), log.doubtful()].concat(),
            _ => Picked::new(&context, names, &log).entries(&log),
        };
        let mut diff =
            Diff { changes: Changes::of(&context, log.turn, &entries, &texts)?, ..Diff::default() };
        let left_out = diff.write_patch(&context, !names.is_empty(), audience, &texts);
        diff.summary = match diff.changes.figures() {
            figures if figures.is_empty() => {
                format!("Agent Mixer: turn {} did not change {}.", log.turn, list(names, 200))
            }
            figures => format!(
                "{}Agent Mixer: turn {} · {}{}",
                diff.listing(&left_out),
                log.turn,
                figures.join(" · "),
                offer(seat, &diff.changes)
            ),
        };
        Ok(diff)
    }

    /// Of what a panel lists. The summary says only why a file is not in the patch.
    pub fn of_seen(seat: &Seat, seen: Seen) -> Result<Diff> {
        let log = TurnLog::load(&seat.store, seat.session_for("diff")?, seen.turn)?;
        let context = seat.context().sound()?;
        let texts = context.texts();
        let changes = Changes::of(&context, log.turn, &seen.entries(&log)?, &texts)?;
        let mut diff = Diff { changes, ..Diff::default() };
        let left_out = diff.write_patch(&context, true, Audience::Terminal, &texts);
        diff.summary = left_out.into_values().min().unwrap_or_default().to_owned();
        Ok(diff)
    }

    /// Returns why each file that is not in it is not.
    fn write_patch(
        &mut self,
        context: &Context,
        with_doubtful: bool,
        audience: Audience,
        texts: &Texts,
    ) -> HashMap<String, &'static str> {
        let by_path: HashMap<&Path, &Step> =
            self.changes.files.iter().map(|file| (file.net.step.path.as_path(), &file.net.step)).collect();
        let (mut left_out, top) = (HashMap::new(), context.workspace.top());
        for file in self.changes.distinct().filter(|file| with_doubtful || !file.doubtful) {
            let step = &file.net.step;
            let source = step.source().and_then(|source| by_path.get(source).copied());
            let why = if [step].into_iter().chain(source).any(|step| context.credentials.include(&step.path))
            {
                "a credential file, not shown"
            } else if audience == Audience::Git
                && [step].into_iter().chain(source).any(|step| !step.path.starts_with(top))
            {
                "outside the workspace, not in the patch"
            } else if audience == Audience::Prompt && self.patch.len() > MOST_CHARACTERS {
                self.unshown += 1;
                continue;
            } else if let Some(patch) = patch_of(step, source, top, audience, texts) {
                self.patch.extend(patch);
                continue;
            } else {
                "no copy to show"
            };
            left_out.insert(file.path.clone(), why);
        }
        left_out
    }

    fn listing(&self, left_out: &HashMap<String, &str>) -> String {
        let mut files: Vec<&ChangedFile> = self.changes.distinct().collect();
        // What needs the person must not be what is cut.
        files.sort_by_key(|file| !file.stray && !left_out.contains_key(&file.path));
        let mut listing = String::new();
        for file in files.iter().take(MOST_FILES_LISTED) {
            let name = file.from.as_ref().map_or(file.path.clone(), |from| format!("{from} → {}", file.path));
            let remarks = [
                file.stray.then_some("stray"),
                file.doubtful.then_some("doubtful"),
                left_out.get(&file.path).copied(),
            ];
            let remarks: String =
                remarks.into_iter().flatten().map(|remark| format!(" · {remark}")).collect();
            listing += &format!(
                "  {:<6}  {}  +{} −{}{remarks}\n",
                file.action,
                clip(&name, 160),
                file.added,
                file.removed
            );
        }
        if files.len() > MOST_FILES_LISTED {
            listing += &format!("  and {} more\n", files.len() - MOST_FILES_LISTED);
        }
        listing
    }

    /// The patch as lines that cannot steer a terminal.
    pub fn printable_lines(&self) -> Vec<String> {
        String::from_utf8_lossy(&self.patch)
            .lines()
            .map(|line| printable(&line.replace('\t', "    ")))
            .collect()
    }

    /// The same, cut to what a harness's screen shows.
    pub fn for_screen(&self) -> Vec<String> {
        let all = self.printable_lines();
        let (mut shown, mut room) = (Vec::new(), MOST_CHARACTERS);
        for line in all.iter().take(MOST_LINES).map(|line| clip(line, WIDEST_LINE)) {
            let Some(left) = room.checked_sub(line.len()) else { break };
            room = left;
            shown.push(line);
        }
        if shown.len() < all.len() || self.unshown > 0 {
            let files = if self.unshown > 0 {
                format!(" and {}", counted(self.unshown as u64, "more file"))
            } else {
                String::new()
            };
            let lines = counted((all.len() - shown.len()) as u64, "more line");
            shown.push(format!("… {lines}{files}. Name a path, or run agent-mixer diff in a shell."));
        }
        shown
    }
}

/// Against the file as it is now, so that the patch applies after someone else's edit too.
fn patch_of(
    step: &Step,
    source: Option<&Step>,
    top: &Path,
    audience: Audience,
    texts: &Texts,
) -> Option<Vec<u8>> {
    let Some(source) = source else {
        return patch::of(&net::up_to_date(step, texts), None, top, audience, texts);
    };
    if step.before.is_file() {
        // Git has no word for a move onto another file.
        let halves = [source, step].map(|half| patch_of(half, None, top, audience, texts));
        return Some(halves.into_iter().collect::<Option<Vec<_>>>()?.concat());
    }
    let moved = net::up_to_date(&Step { before: source.before.clone(), ..step.clone() }, texts);
    patch::of(&moved, Some(&Step { before: moved.before.clone(), ..source.clone() }), top, audience, texts)
}

fn offer(seat: &Seat, changes: &Changes) -> String {
    match changes.files.iter().any(|file| !file.doubtful) {
        true => format!(" · `{} undo turn` takes the turn back", seat.spelling),
        false => String::new(),
    }
}

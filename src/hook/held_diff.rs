//! A held request shows the diff of its edits, which this module makes.

use crate::commands::secrecy;
use crate::context::Context;
use crate::effects::contents::loaded;
use crate::engine::Case;
use crate::journal::patch::{self, Audience};
use crate::model::{Change, Content, Step};
use crate::text::{clip, counted};

/// The diff lies in the session's file, which every hook reads.
const MOST_LINES: usize = 400;
const MOST_BYTES: usize = 32 << 10;
const WIDEST_LINE: usize = 400;

/// Returns the call's edits as the lines of a patch, fit to print.
pub fn diff(context: &Context, case: &Case) -> Vec<String> {
    let mut lines = Vec::new();
    let mut room = MOST_BYTES;
    let mut left_out = 0;
    let mut files = case.effects.changes.iter().filter(|change| !change.is_folder());
    for change in files.by_ref() {
        for line in of_file(context, case, change) {
            if lines.len() == MOST_LINES || room == 0 {
                left_out += 1;
                continue;
            }
            let line = clip(&line.replace('\t', "    "), WIDEST_LINE);
            room = room.saturating_sub(line.len());
            lines.push(line);
        }
        if left_out > 0 {
            let more = [counted(left_out, "more line"), counted(files.count() as u64, "more file")];
            lines.push(format!("… {} and {} are not shown", more[0], more[1]));
            break;
        }
    }
    lines
}

fn of_file(context: &Context, case: &Case, change: &Change) -> Vec<String> {
    let texts = context.texts();
    let name = context.name(&change.path);
    let [mut before, mut after] = [&change.before, &change.after].map(loaded);
    let is_known = change.after != Content::Unknown;
    if !is_known && let Some((old, new)) = &change.fragment {
        [before, after] = [old, new].map(|text| Content::text(format!("{}\n", text.trim_end_matches('\n'))));
    }
    let step = Step::new(change.path.clone(), texts.foresee(&before), texts.foresee(&after));
    let hides = |path, version| secrecy::hides(context, &texts, path, version);
    // What a call has read from a credential file may be in anything that it writes.
    let mut sources = case.effects.opened.iter().chain(&change.moved_from);
    if hides(&change.path, &step.before) || sources.any(|path| hides(path, &step.after)) {
        return vec![format!("{name}: may hold credentials, not shown")];
    }
    match patch::of(&step, None, context.workspace.top(), Audience::Terminal, &texts) {
        Some(patch) => {
            let is_heading = |line: &&str| {
                ["diff --git ", "new file mode ", "deleted file mode "]
                    .iter()
                    .any(|start| line.starts_with(start))
            };
            String::from_utf8_lossy(&patch).lines().skip_while(is_heading).map(str::to_owned).collect()
        }
        None => {
            vec![format!("{name}: the result cannot be told in advance, so a yes covers this exact call")]
        }
    }
}

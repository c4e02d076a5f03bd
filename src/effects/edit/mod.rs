//! File tools and patch dialects, applied to the view as the harness would apply them to the disk.

pub mod envelope;
mod replace;
pub mod unified;

use std::path::Path;

use serde_json::Value;

use super::Place;
use super::view::View;
use crate::model::{Content, FileAction, Matching, Replacement};
use crate::text::lines;

pub fn apply(view: &mut View, place: Place, action: &FileAction) {
    let cwd = place.cwd;
    match action {
        FileAction::Write { path, content, keep_crlf } => {
            let path = cwd.join(path);
            let has_crlf =
                *keep_crlf && view.text(&path).is_some_and(|old| old.windows(2).any(|pair| pair == b"\r\n"));
            let content = if has_crlf { replace::with_crlf(content) } else { content.clone() };
            view.write(&path, Content::text(content));
        }
        FileAction::Edit { path, replacement, matching } => {
            edit(view, &cwd.join(path), replacement, *matching)
        }
        FileAction::Cell { path, replaces, source } => {
            let path = cwd.join(path);
            let old =
                replaces.as_ref().and_then(|id| cell_source(&view.text(&path)?, id)).unwrap_or_default();
            // Lines that the cell keeps are not changed, however long it is.
            let only_in = |text: &str, other: &str| -> String {
                let kept: std::collections::HashSet<&str> = other.lines().collect();
                text.lines().filter(|line| !kept.contains(line)).map(|line| format!("{line}\n")).collect()
            };
            view.write_fragment(&path, &only_in(&old, source), &only_in(source, &old));
        }
        FileAction::Remove(path) => view.remove(&view.locate(&cwd.join(path), false)),
        FileAction::Move { from, to } => {
            view.rename(&view.locate(&cwd.join(from), false), &view.locate(&cwd.join(to), false))
        }
        FileAction::Overwrite(path) => _ = view.write(&cwd.join(path), Content::Unknown),
    }
}

fn edit(view: &mut View, path: &Path, replacement: &Replacement, matching: Matching) {
    let bytes = if view.behind(path) == Content::Absent { Some(Default::default()) } else { view.text(path) };
    let edited = bytes.and_then(|bytes| {
        let utf8 = lines::as_utf8(&bytes);
        let edited = replace::apply(std::str::from_utf8(&utf8).ok()?, replacement, matching)?;
        Some(if lines::is_utf16(&bytes) {
            edited.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else {
            edited.into_bytes()
        })
    });
    match edited {
        Some(bytes) => _ = view.write(path, Content::text(bytes)),
        None => view.write_fragment(path, &replacement.old, &replacement.new),
    }
}

/// A cell is named by its id, or as `cell-N`.
fn cell_source(notebook: &[u8], id: &str) -> Option<String> {
    let notebook: Value = serde_json::from_slice(notebook).ok()?;
    let cells = notebook["cells"].as_array()?;
    let by_number = || cells.get(id.strip_prefix("cell-")?.parse::<usize>().ok()?);
    match &cells.iter().find(|cell| cell["id"] == id).or_else(by_number)?["source"] {
        Value::Array(lines) => Some(lines.iter().filter_map(Value::as_str).collect()),
        text => text.as_str().map(str::to_owned),
    }
}

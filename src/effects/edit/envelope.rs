//! Patches in the `*** Begin Patch` envelope, matched as `apply_patch` matches them.

use std::path::Path;

use crate::effects::view::View;
use crate::model::Content;
use crate::platform::paths::normalize;

enum FileSection<'a> {
    Add(String),
    Delete,
    Update { move_to: Option<&'a str>, hunks: Vec<Chunk<'a>> },
}

#[derive(Default)]
struct Chunk<'a> {
    /// The line after `@@`, which has to come first.
    header: Option<&'a str>,
    /// Each with its sign: ` `, `-` or `+`.
    lines: Vec<(char, &'a str)>,
    at_end: bool,
}

/// A patch that `apply_patch` would reject is still judged on the files that it names.
pub fn apply(view: &mut View, cwd: &Path, patch: &str) {
    for (name, operation) in parse(patch) {
        let path = normalize(&cwd.join(name));
        match operation {
            FileSection::Add(text) => _ = view.write(&path, Content::text(text)),
            FileSection::Delete => _ = view.put(&view.locate(&path, false), Content::Absent),
            FileSection::Update { move_to, hunks } => {
                update(view, &path, move_to.map(|name| normalize(&cwd.join(name))).as_deref(), &hunks)
            }
        }
    }
}

fn update(view: &mut View, path: &Path, move_to: Option<&Path>, hunks: &[Chunk]) {
    let target = move_to.unwrap_or(path);
    match view.text(path).and_then(|text| patched(std::str::from_utf8(&text).ok()?, hunks)) {
        Some(text) => _ = view.write(target, Content::text(text)),
        None => {
            let side = |sign| {
                hunks
                    .iter()
                    .flat_map(|hunk| &hunk.lines)
                    .filter(|line| line.0 == sign)
                    .map(|line| format!("{}\n", line.1))
                    .collect::<String>()
            };
            view.write_fragment(target, &side('-'), &side('+'));
        }
    }
    // A move writes the new file, through any link, and then removes the old one.
    if move_to.is_some() {
        let (source, target) = (view.locate(path, false), view.locate(target, true));
        view.put(&target, view.at(&target)).moved_from = Some(source.clone());
        view.put(&source, Content::Absent);
    }
}

fn parse(patch: &str) -> Vec<(&str, FileSection<'_>)> {
    let mut operations: Vec<(&str, FileSection)> = Vec::new();
    for line in patch.trim().lines() {
        // Inside an update, a leading space makes a header into context.
        let in_update = matches!(operations.last(), Some((_, FileSection::Update { .. })));
        let marker = if in_update { line.trim_end() } else { line.trim() };
        if let Some(name) = marker.strip_prefix("*** Add File: ") {
            operations.push((name, FileSection::Add(String::new())));
        } else if let Some(name) = marker.strip_prefix("*** Delete File: ") {
            operations.push((name, FileSection::Delete));
        } else if let Some(name) = marker.strip_prefix("*** Update File: ") {
            operations.push((name, FileSection::Update { move_to: None, hunks: Vec::new() }));
        } else if line.trim() != "*** End Patch" {
            match operations.last_mut() {
                Some((_, FileSection::Add(text))) => {
                    text.extend(line.strip_prefix('+').map(|added| format!("{added}\n")))
                }
                Some((_, FileSection::Update { move_to, .. })) if marker.starts_with("*** Move to: ") => {
                    *move_to = marker.strip_prefix("*** Move to: ")
                }
                Some((_, FileSection::Update { hunks, .. })) => read_hunk_line(hunks, line),
                _ => {}
            }
        }
    }
    operations
}

fn read_hunk_line<'a>(hunks: &mut Vec<Chunk<'a>>, line: &'a str) {
    if let Some(header) = line.strip_prefix("@@") {
        return hunks.push(Chunk {
            header: header.strip_prefix(' ').filter(|header| !header.trim().is_empty()),
            ..Chunk::default()
        });
    }
    if hunks.is_empty() {
        hunks.push(Chunk::default());
    }
    let Some(hunk) = hunks.last_mut() else { return };
    match line.chars().next() {
        Some(sign @ (' ' | '-' | '+')) => hunk.lines.push((sign, &line[1..])),
        None if !hunk.at_end => hunk.lines.push((' ', "")),
        _ => hunk.at_end |= line.trim() == "*** End of File",
    }
}

/// Context keeps the file's bytes, new lines take its first line ending, and a final newline is added.
fn patched(text: &str, hunks: &[Chunk]) -> Option<String> {
    let lines = split_lines(text);
    let ending = lines.first().map(|(_, ending)| *ending).filter(|ending| !ending.is_empty()).unwrap_or("\n");
    let bare: Vec<&str> = lines.iter().map(|(line, _)| *line).collect();
    let (mut result, mut appended): (Vec<(&str, &str)>, Vec<_>) = Default::default();
    let (mut copied, mut from) = (0, 0);
    for hunk in hunks {
        if let Some(header) = hunk.header {
            from = seek(&bare, &[header], from, false)? + 1;
        }
        let mut body = hunk.lines.as_slice();
        if body.iter().all(|(sign, _)| *sign == '+') {
            appended.extend(body.iter().map(|(_, line)| (*line, ending)));
            continue;
        }
        let find = |body: &[(char, &str)]| {
            seek(
                &bare,
                &body.iter().filter(|line| line.0 != '+').map(|line| line.1).collect::<Vec<_>>(),
                from,
                hunk.at_end,
            )
        };
        let start = find(body).or_else(|| {
            body = body.strip_suffix(&[(' ', "")])?;
            find(body)
        })?;
        result.extend(&lines[copied..start]);
        copied = start;
        for (sign, line) in body {
            result.extend(match sign {
                '+' => Some((*line, ending)),
                ' ' => lines.get(copied).copied(),
                _ => None,
            });
            copied += usize::from(*sign != '+');
        }
        from = copied;
    }
    let all = result.iter().chain(&lines[copied..]).chain(&appended);
    Some(all.flat_map(|(line, own)| [*line, if own.is_empty() { ending } else { own }]).collect())
}

/// Each line with its ending: LF, CRLF, a lone CR, or none.
fn split_lines(mut text: &str) -> Vec<(&str, &str)> {
    let mut lines = Vec::new();
    while !text.is_empty() {
        let (line, rest) = text.split_at(text.find(['\r', '\n']).unwrap_or(text.len()));
        let (ending, rest) = rest.split_at(if rest.starts_with("\r\n") { 2 } else { rest.len().min(1) });
        lines.push((line, ending));
        text = rest;
    }
    lines
}

/// The first place at or after `from`, by the strictest comparison that finds one.
fn seek(lines: &[&str], wanted: &[&str], from: usize, at_end: bool) -> Option<usize> {
    let last = lines.len().checked_sub(wanted.len())?;
    let comparisons: [fn(&str, &str) -> bool; 4] = [
        |a, b| a == b,
        |a, b| a.trim_end() == b.trim_end(),
        |a, b| a.trim() == b.trim(),
        |a, b| a.trim().chars().map(plain).eq(b.trim().chars().map(plain)),
    ];
    let starts = if at_end { last.max(from) } else { from }..=last;
    comparisons.iter().find_map(|same| {
        starts.clone().find(|start| lines[*start..].iter().zip(wanted).all(|(a, b)| same(a, b)))
    })
}

fn plain(character: char) -> char {
    match character {
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        '\u{2018}'..='\u{201b}' => '\'',
        '\u{201c}'..='\u{201f}' => '"',
        '\u{a0}' | '\u{2002}'..='\u{200a}' | '\u{202f}' | '\u{205f}' | '\u{3000}' => ' ',
        other => other,
    }
}

//! Unified diffs, as `patch` and `git apply` take them.

use std::path::{Path, PathBuf};

use crate::effects::view::View;
use crate::model::Content;

#[derive(Default)]
struct FilePatch<'a> {
    /// `None` for `/dev/null`.
    names: [Option<String>; 2],
    renames: bool,
    hunks: Vec<Hunk<'a>>,
}

#[derive(Default)]
struct Hunk<'a> {
    /// The line, from 1, at which it expects to apply in the old and in the new text.
    starts: [usize; 2],
    /// The old and the new lines, each with its ending.
    sides: [Vec<&'a str>; 2],
}

pub struct Options<'a> {
    /// How many leading folders to drop from each name. `None` keeps only the last part.
    pub strip: Option<usize>,
    pub reverse: bool,
    /// The file to patch, whatever the diff names.
    pub only: Option<&'a Path>,
}

/// False if the text is no diff that can be read.
pub fn apply(view: &mut View, cwd: &Path, diff: &str, options: &Options) -> bool {
    let Some(patches) = parse(diff).filter(|patches| !patches.is_empty()) else { return false };
    let (old, new) = if options.reverse { (1, 0) } else { (0, 1) };
    for patch in patches {
        if options.only.is_none() && patch.names.contains(&Some(String::new())) {
            return false;
        }
        let path = |side: usize| {
            patch.names[side].as_ref().map(|name| {
                options.only.map_or_else(|| cwd.join(stripped(name, options.strip)), Path::to_owned)
            })
        };
        let (source, target) = (path(old), path(new));
        let exists = |path: &&PathBuf| view.behind(path) != Content::Absent;
        let Some(file) =
            target.iter().chain(&source).find(exists).or(target.as_ref()).or(source.as_ref()).cloned()
        else {
            return false;
        };
        let file = match (&source, &target) {
            (Some(source), Some(target)) if patch.renames => {
                view.rename(&view.locate(source, false), &view.locate(target, false));
                target.clone()
            }
            _ => file,
        };
        let text =
            if view.behind(&file) == Content::Absent { Some(Default::default()) } else { view.text(&file) };
        match text.and_then(|text| patched(std::str::from_utf8(&text).ok()?, &patch.hunks, old, new)) {
            _ if target.is_none() => view.remove(&view.locate(&file, false)),
            Some(text) => _ = view.write(&file, Content::text(text)),
            None => {
                view.doubt();
                let only = |side: usize| -> String {
                    patch
                        .hunks
                        .iter()
                        .flat_map(|hunk| {
                            hunk.sides[side].iter().filter(move |line| !hunk.sides[1 - side].contains(line))
                        })
                        .copied()
                        .collect()
                };
                view.write_fragment(&file, &only(old), &only(new));
            }
        }
    }
    true
}

fn stripped(name: &str, strip: Option<usize>) -> &str {
    strip
        .and_then(|count| name.splitn(count.saturating_add(1), '/').nth(count))
        .or(name.rsplit('/').next())
        .unwrap_or(name)
}

fn parse(diff: &str) -> Option<Vec<FilePatch<'_>>> {
    let name = |text: &str| {
        Some(text.split('\t').next()?.trim_end().trim_matches('"').to_owned())
            .filter(|name| name != "/dev/null")
    };
    let mut patches: Vec<FilePatch> = Vec::new();
    let mut lines = diff.split_inclusive('\n').peekable();
    // A `diff --git` line opens a file's patch, and its `---` line must not open another.
    let mut opened = false;
    while let Some(line) = lines.next() {
        if let Some((old, new)) = line.strip_prefix("diff --git ").and_then(|names| names.split_once(" b/")) {
            patches.push(FilePatch { names: [name(old), name(&format!("b/{new}"))], ..FilePatch::default() });
            opened = true;
        } else if let Some(old) = line.strip_prefix("--- ")
            && let Some(new) = lines.next_if(|next| next.starts_with("+++ "))
        {
            if !std::mem::take(&mut opened) {
                patches.push(FilePatch::default());
            }
            patches.last_mut()?.names = [name(old), name(&new[4..])];
        } else if let Some(ranges) = line.strip_prefix("@@") {
            let mut starts =
                ranges.split(['-', '+']).skip(1).map(|range| range.split([',', ' ']).next()?.parse().ok());
            let mut hunk =
                Hunk { starts: [(); 2].map(|()| starts.next().flatten().unwrap_or(0)), ..Hunk::default() };
            // Models miscount, so a hunk ends where its lines do, and not where its header says.
            loop {
                let starts_file = lines.peek().is_some_and(|next| next.starts_with("--- "))
                    && lines.clone().nth(1).is_some_and(|next| next.starts_with("+++ "));
                let Some(line) =
                    lines.next_if(|next| !starts_file && next.starts_with([' ', '-', '+', '\n']))
                else {
                    break;
                };
                let body = if line == "\n" { line } else { &line[1..] };
                let body = if lines.next_if(|next| next.starts_with('\\')).is_some() {
                    body.trim_end_matches('\n')
                } else {
                    body
                };
                hunk.sides[0].extend((!line.starts_with('+')).then_some(body));
                hunk.sides[1].extend((!line.starts_with('-')).then_some(body));
            }
            // Without a header, the command has to name the file.
            patches.extend(patches.is_empty().then(|| FilePatch {
                names: [Some(String::new()), Some(String::new())],
                ..FilePatch::default()
            }));
            patches.last_mut()?.hunks.push(hunk);
        } else if line.starts_with("rename from ") {
            patches.last_mut()?.renames = true;
        } else if line.starts_with("deleted file mode ") {
            patches.last_mut()?.names[1] = None;
        } else if line.starts_with("GIT binary patch") || line.starts_with("copy from ") {
            return None;
        }
    }
    Some(patches)
}

/// Each hunk applies at the place nearest to where it expects to.
fn patched(text: &str, hunks: &[Hunk], old: usize, new: usize) -> Option<String> {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let (mut result, mut copied) = (String::new(), 0);
    for hunk in hunks {
        let wanted = &hunk.sides[old];
        let expected = hunk.starts[old].saturating_sub(usize::from(!wanted.is_empty()));
        let places = (copied..=lines.len().checked_sub(wanted.len())?)
            .filter(|start| lines[*start..].starts_with(wanted));
        let start = places.min_by_key(|start| start.abs_diff(expected))?;
        result.extend(lines[copied..start].iter().chain(&hunk.sides[new]).copied());
        copied = start + wanted.len();
    }
    Some(result + &lines[copied..].concat())
}

//! This module writes steps as a patch in git's format, which `git apply` takes either way round.

use std::path::Path;
use std::rc::Rc;

use similar::DiffTag;

use super::hunks::{grouped, lines_of};
use super::texts::Texts;
use crate::model::{Digest, Step, Version};
use crate::text::lines;
use crate::text::relative;

const LINK: &str = "120000";
const BASE_85: &[u8; 85] =
    b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";

/// This says who the patch is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Git,
    /// A terminal gets no binary data.
    Terminal,
    /// A prompt gets no binary data either, and only so much text.
    Prompt,
}

/// This is one end of a file's change.
struct Side {
    name: Vec<u8>,
    /// The mode is `None` if there is no file.
    mode: Option<&'static str>,
    bytes: Rc<Vec<u8>>,
}

/// Returns the patch for one file, with paths from `top`, or `None` if a text is not to be had. A file that
/// was moved starts at its `source`.
pub fn of(
    step: &Step,
    source: Option<&Step>,
    top: &Path,
    audience: Audience,
    texts: &Texts,
) -> Option<Vec<u8>> {
    let from = source.unwrap_or(step);
    let old = side(&from.path, &from.before, top, texts)?;
    let new = side(&step.path, &step.after, top, texts)?;
    let changes_kind = old.mode.zip(new.mode).is_some_and(|(old, new)| (old == LINK) != (new == LINK));
    if changes_kind {
        let nothing = |side: &Side| Side { name: side.name.clone(), mode: None, bytes: Rc::default() };
        return Some(
            [section(&old, &nothing(&old), audience, texts), section(&nothing(&new), &new, audience, texts)]
                .concat(),
        );
    }
    Some(section(&old, &new, audience, texts))
}

fn side(path: &Path, version: &Version, top: &Path, texts: &Texts) -> Option<Side> {
    let name = match path.strip_prefix(top) {
        Ok(inside) if cfg!(unix) => inside.as_os_str().as_encoded_bytes().to_vec(),
        _ => relative(path, top).trim_start_matches('/').into(),
    };
    let (mode, bytes) = match version {
        Version::Absent | Version::Folder { .. } => (None, Rc::default()),
        Version::Link(target) => (Some(LINK), Rc::new(target.as_os_str().as_encoded_bytes().to_vec())),
        Version::File { mode, .. } if mode & 0o100 != 0 => (Some("100755"), texts.bytes(path, version)?),
        _ => (Some("100644"), texts.bytes(path, version)?),
    };
    Some(Side { name, mode, bytes })
}

fn section(old: &Side, new: &Side, audience: Audience, texts: &Texts) -> Vec<u8> {
    let [a, b] = [quoted("a/", &old.name), quoted("b/", &new.name)];
    let mut head = match (old.mode, new.mode) {
        (None, Some(mode)) => format!("new file mode {mode}\n"),
        // Without the second line, `git apply -R` brings back a link or a program as a plain file.
        (Some(mode), None) if mode != "100644" && audience == Audience::Git => {
            format!("deleted file mode {mode}\nnew mode {mode}\n")
        }
        (Some(mode), None) => format!("deleted file mode {mode}\n"),
        (Some(old), Some(new)) if old != new => format!("old mode {old}\nnew mode {new}\n"),
        _ => String::new(),
    };
    if old.name != new.name {
        head += &format!("rename from {}\nrename to {}\n", quoted("", &old.name), quoted("", &new.name));
    }
    // Git has no word for a change to the other permission bits.
    if head.is_empty() && old.bytes == new.bytes {
        return Vec::new();
    }
    let mut patch = format!("diff --git {a} {b}\n{head}").into_bytes();
    if old.bytes == new.bytes {
        return patch;
    }
    if [old, new].iter().any(|side| lines::is_binary(&side.bytes) || lines::is_utf16(&side.bytes)) {
        patch.extend(
            if audience == Audience::Git { binary(old, new) } else { "Binary files differ\n".to_owned() }
                .bytes(),
        );
        return patch;
    }
    for (marker, side, name) in [("---", old, a), ("+++", new, b)] {
        // A tab ends a name that has a space in it.
        let end = if name.contains(' ') && audience == Audience::Git { "\t" } else { "" };
        let name = if side.mode.is_some() { name + end } else { "/dev/null".to_owned() };
        patch.extend(format!("{marker} {name}\n").bytes());
    }
    patch.extend(hunks(&old.bytes, &new.bytes, texts));
    patch
}

fn hunks(old: &[u8], new: &[u8], texts: &Texts) -> Vec<u8> {
    let [old, new] = [old, new].map(lines_of);
    let mut patch = Vec::new();
    for group in grouped(&old, &new, texts.deadline) {
        patch.extend(format!("{}\n", similar::udiff::UnifiedHunkHeader::new(&group)).bytes());
        for (tag, from, to) in group.iter().map(|operation| operation.as_tag_tuple()) {
            let runs = match tag {
                DiffTag::Equal => vec![(b' ', &old[from])],
                _ => vec![(b'-', &old[from]), (b'+', &new[to])],
            };
            for (sign, lines) in runs {
                for line in lines {
                    patch.push(sign);
                    patch.extend(*line);
                    if !line.ends_with(b"\n") {
                        patch.extend(b"\n\\ No newline at end of file\n");
                    }
                }
            }
        }
    }
    patch
}

fn binary(old: &Side, new: &Side) -> String {
    let [from, to] =
        [old, new].map(|side| if side.mode.is_some() { Digest::of(&*side.bytes) } else { Digest([0; 20]) });
    let mut patch = format!("index {from}..{to}\nGIT binary patch\n");
    for side in [new, old] {
        patch += &format!("literal {}\n", side.bytes.len());
        for line in miniz_oxide::deflate::compress_to_vec_zlib(&side.bytes, 1).chunks(52) {
            // A letter gives the line's length: A to Z are 1 to 26, and a to z go on from there.
            patch.push(char::from(BASE_85[9 + line.len()]));
            for word in line.chunks(4) {
                let value =
                    (0..4).fold(0, |value, at| value << 8 | u32::from(word.get(at).copied().unwrap_or(0)));
                patch.extend(
                    (0..5).rev().map(|place| char::from(BASE_85[(value / 85u32.pow(place) % 85) as usize])),
                );
            }
            patch.push('\n');
        }
        patch.push('\n');
    }
    patch
}

/// Puts a name in quotes, with octal escapes, if it holds anything that git would misread.
fn quoted(prefix: &str, name: &[u8]) -> String {
    let is_plain = |name: &&str| !name.contains(['"', '\\']) && crate::text::printable(name) == *name;
    if let Some(name) = std::str::from_utf8(name).ok().filter(is_plain) {
        return format!("{prefix}{name}");
    }
    let escaped = |byte: &u8| match byte {
        b' '..=b'~' if !b"\"\\".contains(byte) => char::from(*byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{prefix}{}\"", name.iter().map(escaped).collect::<String>())
}

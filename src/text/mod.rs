//! Making text from a call fit to show: it stays text, and it stays short.

mod mask;

use std::borrow::Cow;
use std::path::Path;

pub use mask::{masked, program_of};

/// A file's bytes as text. A BOM names the encoding and is dropped; without one it is UTF-8.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// A text's BOM, or else nothing, and the rest. For a file that is to be written back as it was.
pub fn split_bom(text: &str) -> (&'static str, &str) {
    const BOM: &str = "\u{feff}";
    text.strip_prefix(BOM).map_or(("", text), |rest| (BOM, rest))
}

/// Spells out control and direction characters, so that they cannot steer a terminal.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if can_steer(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

pub fn can_steer(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Printable, and at most `most` characters: the middle gives way, since both ends identify a path.
pub fn clip(text: &str, most: usize) -> String {
    if text.len() <= most && text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.to_owned();
    }
    let characters: Vec<char> = printable(text).chars().collect();
    if characters.len() <= most {
        return characters.into_iter().collect();
    }
    let (head, tail) = (most / 2, (most.max(1) - 1) / 2);
    characters[..head].iter().chain(&['…']).chain(&characters[characters.len() - tail..]).collect()
}

/// At most `most` characters, from the start.
pub fn start_of(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some(_) => text.chars().take(most - 1).collect::<String>().trim_end().to_owned() + "…",
        None => text.to_owned(),
    }
}

/// A path as the person knows it: from the workspace root, if it lies there.
pub fn relative(path: &Path, root: &Path) -> String {
    match path.strip_prefix(root) {
        Ok(inside) if inside.as_os_str().is_empty() => ".".to_owned(),
        Ok(inside) => crate::platform::paths::HERE.slashed(&inside.to_string_lossy()).into_owned(),
        Err(_) => path.to_string_lossy().into_owned(),
    }
}

/// As many items as fit in about `most` characters, then how many are left.
pub fn list(items: &[impl AsRef<str>], most: usize) -> String {
    let mut shown = String::new();
    for (index, item) in items.iter().enumerate() {
        let item = clip(item.as_ref(), most);
        if index > 0 && shown.chars().count() + item.chars().count() + 2 > most {
            return format!("{shown} and {} more", items.len() - index);
        }
        shown += if index > 0 { ", " } else { "" };
        shown += &item;
    }
    shown
}

/// "1 line", "2 lines".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The line and column, from 1, of a byte offset.
pub fn position(text: &[u8], offset: usize) -> (usize, usize) {
    let before = text.get(..offset).unwrap_or(text);
    let line = before.rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
    (
        before.iter().filter(|byte| **byte == b'\n').count() + 1,
        String::from_utf8_lossy(line).chars().count() + 1,
    )
}

/// Whether `word` is one of the space-separated `words`. The tables list names this way.
pub fn listed(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|listed| listed == word)
}

/// Matches a name against a pattern in which `*` is any run of characters and `?` is any one.
pub fn wildcard(pattern: &str, name: &str) -> bool {
    let (mut pattern, mut name) = (pattern.chars(), name.chars());
    let mut last_star = None;
    loop {
        let unmatched = name.clone();
        match (pattern.next(), name.next()) {
            (None, None) => return true,
            (Some('*'), _) => {
                name = unmatched;
                last_star = Some((pattern.clone(), name.clone()));
            }
            (Some(wanted), Some(found)) if wanted == '?' || wanted == found => {}
            _ => {
                let Some((after_star, swallowed)) = &mut last_star else { return false };
                if swallowed.next().is_none() {
                    return false;
                }
                (pattern, name) = (after_star.clone(), swallowed.clone());
            }
        }
    }
}

/// The words of a name in any of the usual spellings, in lower case: `readFile` and `READ_FILE` are `read` and `file`.
pub fn words_in_name(name: &str) -> Vec<String> {
    let (mut spaced, mut previous) = (String::new(), ' ');
    for letter in name.chars() {
        if previous.is_lowercase() && letter.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() { letter.to_ascii_lowercase() } else { ' ' });
        previous = letter;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// The host in an address, which may lack its scheme.
pub fn host(address: &str) -> &str {
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let with_port = authority.rsplit('@').next().unwrap_or_default();
    with_port
        .split_inclusive(']')
        .next()
        .filter(|host| host.ends_with(']'))
        .unwrap_or_else(|| with_port.split(':').next().unwrap_or_default())
}

/// Spells the paths of one repository from the workspace root, with `..` where they lie beside it.
#[derive(Debug, Clone)]
pub struct Names {
    pub root: std::path::PathBuf,
    pub top: std::path::PathBuf,
}

impl Names {
    pub fn of(&self, path: &Path) -> String {
        let within = self.root.ancestors().take_while(|folder| folder.starts_with(&self.top));
        match within.enumerate().find(|(_, folder)| path.starts_with(folder)) {
            Some((up @ 1.., folder)) => "../".repeat(up) + &relative(path, folder),
            _ => relative(path, &self.root),
        }
    }
}

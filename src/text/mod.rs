//! Making text from a call fit to show: it stays text, and it stays short.

mod glob;
pub mod lines;
mod mask;
mod paths;
mod words;

use std::borrow::Cow;

pub use glob::{Glob, wildcard};
pub use mask::{masked, program_of};
pub use paths::{Names, relative};
pub use words::{host, listed, words_in_name};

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
    let head = most / 2;
    let tail = (most.max(1) - 1) / 2;
    characters[..head].iter().chain(&['…']).chain(&characters[characters.len() - tail..]).collect()
}

/// At most `most` characters, from the start.
pub fn start_of(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some(_) => text.chars().take(most - 1).collect::<String>().trim_end().to_owned() + "…",
        None => text.to_owned(),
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

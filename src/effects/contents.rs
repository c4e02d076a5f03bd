//! Reading the texts that a change only names, once a dial needs them.

use std::path::PathBuf;

use crate::model::{Change, Content, LARGEST_FILE};
use crate::platform::files;
use crate::text::lines;

/// Reads the text that `content` stands for. Of a file too large to diff, only enough to tell if it is binary.
pub fn load(content: &mut Content) -> Result<(), PathBuf> {
    let Content::Unread(path) = content else { return Ok(()) };
    let Ok(metadata) = path.metadata() else { return Ok(()) };
    let too_large = metadata.len() > LARGEST_FILE;
    match files::read_start(path, &metadata, if too_large { lines::SNIFFED as u64 } else { LARGEST_FILE }) {
        Ok(bytes) if too_large && !lines::is_binary(&bytes) => return Err(path.clone()),
        Ok(bytes) => *content = Content::text(bytes),
        Err(_) => *content = Content::Unknown,
    }
    Ok(())
}

/// The text before and after, as far as each can be known.
pub fn texts(change: &mut Change) -> [Option<String>; 2] {
    [&mut change.before, &mut change.after].map(|content| {
        load(content).ok()?;
        Some(String::from_utf8_lossy(&lines::as_utf8(content.bytes()?)).into_owned())
    })
}

/// Returns the content with its text read. A file that is too large stays unread.
pub fn loaded(content: &Content) -> Content {
    let mut content = content.clone();
    let _ = load(&mut content);
    content
}

//! A file of JSON lines that grows by batches, each of which is there whole or not at all.
//!
//! An empty line ends a batch. Whatever follows the last one was cut short by a kill or a full disk,
//! so readers ignore it, and the next writer cuts it off.

use std::fs::File;
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use anyhow::{Context, Result};
use memchr::memmem;
use serde::Serialize;

use super::Lock;
use crate::platform::files;

pub const END: &[u8] = b"\n\n";
const PIECE: u64 = 32 << 10;

/// One batch as it is stored.
pub fn encode(lines: &[impl Serialize]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for line in lines {
        serde_json::to_writer(&mut bytes, line)?;
        bytes.push(b'\n');
    }
    bytes.push(b'\n');
    Ok(bytes)
}

pub fn append(path: &Path, lines: &[impl Serialize], _: &Lock) -> Result<()> {
    let bytes = encode(lines)?;
    let write = || {
        let mut file = files::open_making_folder(path, files::private().read(true))?;
        let length = file.metadata()?.len();
        let end = end_of_last_batch(&mut file, length)?;
        if end < length {
            file.set_len(end)?;
        }
        file.seek(SeekFrom::Start(end))?;
        // On a full disk, the part that was written is better given back.
        file.write_all(&bytes).inspect_err(|_| drop(file.set_len(end)))
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

fn end_of_last_batch(file: &mut File, length: u64) -> io::Result<u64> {
    let mut size = END.len() as u64;
    loop {
        let start = length.saturating_sub(size);
        match memmem::rfind(&read_from(file, start)?, END) {
            Some(at) => return Ok(start + (at + END.len()) as u64),
            None if start == 0 => return Ok(0),
            None => size *= 64,
        }
    }
}

fn read_from(file: &mut File, start: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(64);
    file.seek(SeekFrom::Start(start))?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn open(path: &Path) -> Result<Option<File>> {
    match files::open_regular(path) {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(None),
        opened => opened.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// Hands the whole batches over, a few at a time, each piece with its offset. A missing file has none.
pub fn read(path: &Path, mut take: impl FnMut(usize, &[u8]) -> Result<()>) -> Result<()> {
    let Some(file) = open(path)? else { return Ok(()) };
    let mut offset = 0;
    let mut buffer = Vec::with_capacity(PIECE as usize + 1);
    loop {
        let searched = buffer.len().saturating_sub(1);
        let count = (&file).take(PIECE).read_to_end(&mut buffer);
        let count = count.with_context(|| format!("cannot read {}", path.display()))?;
        if let Some(at) = memmem::rfind(&buffer[searched..], END) {
            let end = searched + at + END.len();
            take(offset, &buffer[..end])?;
            buffer.drain(..end);
            offset += end;
        }
        if count < PIECE as usize {
            return Ok(());
        }
    }
}

/// Hands the lines of the whole batches over, the last first, for as long as `take` returns true.
pub fn read_backwards(path: &Path, mut take: impl FnMut(&[u8]) -> bool) -> Result<()> {
    let Some(mut file) = open(path)? else { return Ok(()) };
    let mut read = || -> io::Result<()> {
        let length = file.metadata()?.len();
        let mut end = end_of_last_batch(&mut file, length)?;
        let mut size = 2 << 10;
        while end > 0 {
            let start = end.saturating_sub(size);
            let mut bytes = vec![0; (end - start) as usize];
            file.seek(SeekFrom::Start(start))?;
            file.read_exact(&mut bytes)?;
            // The first line may have begun earlier. Then it is read again with the next piece.
            let skipped = if start == 0 { 0 } else { memchr::memchr(b'\n', &bytes).unwrap_or(bytes.len()) };
            let mut lines = bytes[skipped..].rsplit(|byte| *byte == b'\n').filter(|line| !line.is_empty());
            if !lines.all(&mut take) {
                break;
            }
            end = start + skipped as u64;
            size *= 4;
        }
        Ok(())
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

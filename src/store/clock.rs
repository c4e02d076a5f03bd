//! The counter that orders the journal.
//!
//! It is the length of a file. The system appends one byte at a time to the end, so every process gets
//! a reading of its own without the lock, and setting the time of day back changes nothing.

use std::fs::File;
use std::io::{Seek, Write};

use anyhow::{Context, Result};

use super::Store;
use crate::model::Tick;
use crate::platform::files;

pub struct Clock {
    file: File,
}

impl Store {
    pub fn clock(&self) -> Result<Clock> {
        let path = self.state_folder.join("clock");
        let file = files::open_making_folder(&path, files::private().append(true).read(true));
        Ok(Clock { file: file.with_context(|| format!("cannot write {}", path.display()))? })
    }
}

impl Clock {
    pub fn tick(&self) -> Result<Tick> {
        let mut file = &self.file;
        let position = file.write_all(b".").and_then(|()| file.stream_position());
        Ok(position.context("cannot write to Mixer's state")? as Tick)
    }

    /// The time of the latest tick as files get it, in nanoseconds. That can lag behind the system's.
    pub fn file_time(&self) -> u64 {
        self.file.metadata().map_or_else(|_| super::micros() * 1000, |metadata| files::changed_at(&metadata))
    }
}

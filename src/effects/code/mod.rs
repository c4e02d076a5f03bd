//! Reading inline Python and JavaScript without running any of it.
//!
//! Each parser's tree is put in the terms of one small language (`tree`), which `walk` follows on
//! the view of the files. Code can only reach the system through a name in `library`. A name that
//! could write has to be called where it can be seen: once it is handed on, the code is opaque.

mod calls;
mod datum;
mod files;
mod javascript;
mod library;
pub mod literals;
mod machine;
mod methods;
mod operators;
mod python;
mod tree;
mod walk;

use std::path::{Path, PathBuf};

use super::view::View;
use crate::model::{Effects, OpaqueKind};
pub use library::is_shadowed_in;
use machine::Machine;

use crate::platform::paths::expand_home;

/// Longer code is opaque.
const LONGEST_CODE: usize = 128 << 10;
const DEEPEST: usize = 64;
pub const TOO_DEEP: &str = "the code is nested deeper than the limit of 64";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Runtime {
    Python,
    JavaScript,
}

pub struct Script<'a> {
    pub language: Runtime,
    pub source: &'a str,
    /// The program's arguments as the code sees them, each if it is known.
    pub arguments: Vec<Option<String>>,
    pub cwd: Option<&'a Path>,
    pub home: Option<&'a Path>,
    /// Whether files are read to work out text. Code that only looks needs none.
    pub reads_files: bool,
}

/// What a script does besides its changes to the view.
#[derive(Debug, Default)]
pub struct Reading {
    /// It does something that is not on the allow-list.
    pub is_opaque: bool,
    /// It holds a write, though maybe on a branch that is not taken.
    pub writes: bool,
    /// It writes to a path that cannot be told.
    pub writes_blindly: bool,
    /// Some step was not followed, and so may fail.
    pub may_fail: bool,
    pub opened: Vec<PathBuf>,
}

pub struct TooDeep;

pub fn read(script: &Script, view: &mut View) -> Result<Reading, TooDeep> {
    let program = match script.language {
        _ if script.source.len() > LONGEST_CODE => None,
        Runtime::Python => python::lower(script.source)?,
        Runtime::JavaScript => javascript::lower(script.source)?,
    };
    let mut reading = match program {
        Some(program) => Machine::new(script, view).run(&program),
        None => Reading { is_opaque: true, may_fail: true, ..Reading::default() },
    };
    // The secrets guard also needs the files of code that is not followed.
    for path in literals::paths(script.source) {
        reading
            .opened
            .push(script.cwd.unwrap_or(Path::new("/")).join(expand_home(path.as_ref(), script.home)));
    }
    Ok(reading)
}

impl Reading {
    /// Adds it to a call's effects, under the name `part`.
    pub fn add_to(self, effects: &mut Effects, part: &str) {
        if self.is_opaque {
            effects.add_opaque(OpaqueKind::Code, part);
        }
        if self.writes_blindly {
            effects.add_opaque(OpaqueKind::BlindWrite, part);
        }
        if self.writes {
            effects.writer.get_or_insert_with(|| part.to_owned());
            effects.hints.runs_writer = true;
        }
        effects.opened.extend(self.opened);
    }
}

//! A call's consequences. Every route ends as the same thing: this file goes from that text to this.

pub mod added;
mod code;
pub mod contents;
mod edit;
mod foreign;
mod powershell;
pub mod search;
mod shell;
mod view;

use std::path::Path;

use anyhow::{Result, bail};

use crate::dials::{Dials, Edits, Secrets, grammar};
use crate::git::Repo;
use crate::model::{Action, Effects, OpaqueKind, Scheduled, Tampering};
use crate::text::{clip, host};
use view::View;

use crate::platform::paths::expand_home;

/// Stands in a word for text that is not known.
pub const UNKNOWN: char = '\u{fffc}';

/// Where a call is made.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub cwd: &'a Path,
    pub root: &'a Path,
    pub home: Option<&'a Path>,
    pub repo: Option<&'a Repo>,
    /// `$TMPDIR`, if it is set.
    pub temp: Option<&'a Path>,
    /// Whether a program of this name starts a harness.
    pub is_harness: fn(&str) -> bool,
}

/// Reads a call without running any of it. An error names the limit that it passed.
pub fn read(tool: &str, action: &Action, place: Place, dials: &Dials) -> Result<Effects> {
    let mut effects = Effects::default();
    let mut view = View::default();
    match action {
        Action::Nothing => {}
        Action::Read(paths) => effects.opened = paths.iter().map(|path| place.absolute(path)).collect(),
        Action::Search { path, glob } => effects.opened = search::aimed_at(place, path, glob.as_deref()),
        Action::Grep { path, glob, pattern } => {
            effects.opened = search::aimed_at(place, path, glob.as_deref());
            if !dials.is(Secrets::Off) {
                effects.sweeps.push(search::by_tool(place, path, glob.as_deref(), pattern));
            }
        }
        Action::Fetch(address) => {
            let address = address.as_deref().unwrap_or_default();
            effects.opened.extend(address.strip_prefix("file://").map(|file| place.absolute(file.as_ref())));
            effects.reads_outside = Some(clip(format!("{tool} {}", host(address)).trim_end(), 80));
        }
        Action::Files(actions) => {
            for action in actions {
                edit::apply(&mut view, place, action);
            }
        }
        Action::Patch(patch) => edit::envelope::apply(&mut view, place.cwd, patch),
        Action::Bash(command) => return shell::read(command, place, dials),
        Action::PowerShell(command) => {
            shell::check_size(command)?;
            return shell::read(&powershell::in_bash(command, place.cwd), place, dials);
        }
        Action::Typed(input) => {
            let mut effects = shell::read(input, place, dials)?;
            effects.add_opaque(OpaqueKind::Code, tool);
            return Ok(effects);
        }
        Action::Python(source) => {
            let script = code::Script {
                language: code::Runtime::Python,
                source,
                arguments: Vec::new(),
                cwd: Some(place.cwd),
                home: place.home,
                reads_files: true,
            };
            let Ok(reading) = code::read(&script, &mut view) else { bail!(code::TOO_DEEP) };
            reading.add_to(&mut effects, tool);
            // Plan stops a tool that runs code, whatever the code.
            if dials.get::<Edits>() >= Edits::Review {
                effects.add_opaque(OpaqueKind::Code, tool);
            }
        }
        Action::Code(source) => {
            effects.add_opaque(OpaqueKind::Code, tool);
            effects.opened =
                code::literals::paths(source).iter().map(|path| place.absolute(path.as_ref())).collect();
        }
        Action::Schedule { text, .. } if grammar::slash_command(text).is_some() => {
            effects.tampering.push(Tampering::TurnsDials("/mixer".to_owned()))
        }
        Action::Schedule { text, repeats } => effects.prompts.push(Scheduled::new(text, *repeats)),
        Action::Housekeeping => effects.acts = Some(tool.to_owned()),
        Action::Indirect => effects.add_opaque(OpaqueKind::Indirect, tool),
        Action::Foreign { verb, named, .. } => {
            return foreign::read(tool, verb.as_deref(), named, place, dials);
        }
        Action::Unreadable(cause) => bail!("{cause}"),
    }
    view.finish(&mut effects);
    Ok(effects)
}

impl Place<'_> {
    /// A tool's path argument, with `~` taken as the home folder.
    fn absolute(&self, path: &Path) -> std::path::PathBuf {
        self.cwd.join(expand_home(path, self.home))
    }
}

//! The commands that change dials. Each returns notes to show under the board.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::record::record;
use super::{keep, presets};
use crate::context::Context;
use crate::context::{Seat, Target};
use crate::dials::grammar::Adjustment;
use crate::dials::scope::Pattern;
use crate::dials::{List, Role, SURGICAL, SWITCHES, Switch, Values, same_command};
use crate::ledger::Session;
use crate::settings::edit;
use crate::text::{clip, counted, list};

/// A glob that has matched nothing among this many files is given the benefit of the doubt.
const MOST_SEARCHED: usize = 20_000;

/// A value that only the settings could show to be wrong. Like a mistake in the grammar, it is wrong usage.
#[derive(Debug)]
pub struct BadValue(pub String);

impl std::fmt::Display for BadValue {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for BadValue {}

pub fn turn(seat: &Seat, turn: &Adjustment) -> Result<Vec<String>> {
    let context = seat.context();
    match turn {
        // Finding the layout takes too long to be done under the lock. Saved defaults are for every layout.
        Adjustment::Preset(name) if seat.target != Target::Saved => {
            let applied =
                presets::apply(&context.dials, name, &context.workspace.root, None).map_err(BadValue)?;
            let mut notes = set(seat, &Adjustment::Set(applied.values.clone()))?;
            let globs = applied.values.scope.iter().flatten().filter(|glob| !glob.starts_with('!'));
            if name == SURGICAL
                && unmatched(seat, &globs.clone().cloned().collect::<Vec<_>>()).len() == globs.count()
            {
                notes = vec![
                    "Warning: surgical's scope matches no file here. Name the folders with `scope GLOB…`."
                        .to_owned(),
                ];
            }
            notes.extend(applied.note);
            Ok(notes)
        }
        Adjustment::Preset(name) => {
            set(seat, &Adjustment::Set(context.dials.preset(name).map_err(BadValue)?.values(&[])))
        }
        Adjustment::Set(values) => {
            let remarks = check_commands(seat, values, &context)?;
            Ok([set(seat, turn)?, remarks].concat())
        }
        _ => set(seat, turn),
    }
}

/// Refuses an edit of `reads` or `runs` that would do nothing, and says what one that is wide lets through.
fn check_commands(seat: &Seat, values: &Values, context: &Context) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    for commands in List::OF_COMMANDS {
        let known = context.dials.list(commands);
        for (command, is_listed) in values.commands(commands) {
            let shown = clip(command, 60);
            if commands == List::READS && seat.target == Target::Project {
                bail!("a project file cannot set reads. Use --saved or --session ID.");
            }
            if !is_listed && !known.iter().any(|item| same_command(item, command)) {
                let items = if known.is_empty() { "empty".to_owned() } else { list(known, 200) };
                bail!("`{shown}` is not in {}, which is {items}. Nothing changed.", commands.name);
            }
            if is_listed {
                let dials = if commands == List::READS { "plan and review" } else { "review" };
                notes.push(format!("Any command that starts with `{shown}` now runs under {dials}. A file that it changes is a stray."));
            }
        }
    }
    Ok(notes)
}

fn set(seat: &Seat, turn: &Adjustment) -> Result<Vec<String>> {
    let had_globs = seat.context().dials.scope.value.iter().any(|glob| !glob.starts_with('!'));
    let values = match &seat.target {
        Target::Session(id) => seat.store.update(id, |session, _| {
            let values = values_of(turn, &seat.context())?;
            session.set_dials(values.clone());
            Ok(values)
        })?,
        _ => {
            let (path, lock) = (settings_file(seat)?, seat.store.lock()?);
            let mut context = seat.context();
            if let Some((_, own)) = context.dials.fence.take() {
                // The saved exclusions are the person's own, and stay out of a file that is committed.
                context.dials.scope.value.truncate(own);
            }
            let values = values_of(turn, &context)?;
            let is_personal =
                |switch: &&&Switch| switch.role == Role::Preference && values.position(switch).is_some();
            if seat.target == Target::Project
                && let Some(switch) = SWITCHES.iter().find(is_personal)
            {
                bail!("a project file cannot set {}. Use --saved or --session ID.", switch.name);
            }
            edit::write_values(&seat.store, &path, &values, &lock)?;
            values
        }
    };
    record(seat, "dials", &values.to_string(), "");
    let added = match turn {
        Adjustment::Set(_) | Adjustment::Preset(_) => values.scope.as_deref().unwrap_or_default(),
        Adjustment::AddGlobs(globs) => globs,
        Adjustment::RemoveGlobs(_) if values.scope.as_ref().is_some_and(Vec::is_empty) => {
            return Ok(vec!["Warning: the scope is now empty, so writes may go anywhere.".to_owned()]);
        }
        Adjustment::RemoveGlobs(_) => &[],
    };
    let mut notes = unmatched(seat, added);
    if matches!(turn, Adjustment::AddGlobs(_))
        && !had_globs
        && added.iter().any(|glob| !glob.starts_with('!'))
    {
        notes.push(format!(
            "There was no scope before, so all else is now outside. `{} scope off` lifts it.",
            seat.spelling
        ));
    }
    Ok(notes)
}

pub fn more_lines(seat: &Seat, lines: u64) -> Result<Vec<String>> {
    let id = seat.session_for("lines +N")?;
    if seat.context().dials.lines.value == 0 {
        bail!("lines is off, so there is no budget to add to. `{} lines {lines}` sets one.", seat.spelling);
    }
    let is_now = seat.store.update(id, |session, _| Ok(session.add_lines(lines, seat.started.is_some())))?;
    record(seat, "dials", &format!("lines +{lines}"), "");
    Ok(vec![format!(
        "{} more for {} turn only.",
        counted(lines, "line"),
        if is_now { "this" } else { "the next" }
    )])
}

pub fn save_one(seat: &Seat, one: &Adjustment) -> Result<Vec<String>> {
    let mut notes = turn(&Seat { target: Target::Saved, ..seat.clone() }, one)?;
    notes.insert(0, saved_in(seat));
    Ok(notes)
}

fn saved_in(seat: &Seat) -> String {
    format!("Saved in {}.", seat.store.config_file().display())
}

/// Values from the other layers are saved already, or are not the person's to keep.
pub fn save(seat: &Seat) -> Result<Vec<String>> {
    let mut own =
        seat.store.session(seat.session_for("save").map_err(|_| no_session(seat))?)?.dials().clone();
    if own == Values::default() {
        return Ok(vec!["Nothing to save: this session has no values of its own.".to_owned()]);
    }
    let exclusions = seat.context().dials.project_exclusions;
    own.scope.iter_mut().for_each(|globs| globs.retain(|glob| !exclusions.contains(glob)));
    let notes = set(&Seat { target: Target::Saved, ..seat.clone() }, &Adjustment::Set(own))?;
    Ok([vec![saved_in(seat)], notes].concat())
}

pub fn reset(seat: &Seat) -> Result<Vec<String>> {
    match &seat.target {
        Target::Session(id) => {
            // A damaged session has no strays to close, and is still to be repaired.
            let _ = keep::close_strays(&seat.context());
            let lock = seat.store.lock()?;
            let mut session =
                seat.store.session_under(id, &lock).ok().flatten().unwrap_or_else(|| Session::new(id));
            session.reset();
            seat.store.save(&session, &lock)?;
        }
        _ => edit::drop_values(&seat.store, &settings_file(seat)?, &seat.store.lock()?)?,
    }
    record(seat, "dials", "reset", "");
    Ok(Vec::new())
}

fn settings_file(seat: &Seat) -> Result<PathBuf> {
    match seat.target {
        Target::Saved => Ok(seat.store.config_file()),
        Target::Project => Ok(seat
            .context()
            .workspace
            .project_file()
            .unwrap_or_else(|| seat.folder.join(crate::dials::PROJECT_FILE))),
        _ => Err(no_session(seat)),
    }
}

fn no_session(seat: &Seat) -> anyhow::Error {
    match seat.target {
        Target::Defaults => anyhow::anyhow!(
            "no session has been seen in this folder. Add --saved to set your defaults, --project for this project, or --session ID."
        ),
        _ => anyhow::anyhow!("`save` copies a session's dials. To set one default, use `save DIAL VALUE`."),
    }
}

pub fn values_of(turn: &Adjustment, context: &Context) -> Result<Values> {
    let mut globs = context.dials.scope_from(&context.workspace.root);
    let same = |a: &str, b: &str| plain(a) == plain(b);
    match (turn, &context.fault) {
        (Adjustment::Set(values), _) => return Ok(values.clone()),
        (Adjustment::Preset(name), _) => {
            return Ok(presets::apply(&context.dials, name, &context.workspace.root, None)
                .map_err(BadValue)?
                .values);
        }
        (_, Some(fault)) => bail!("{fault:#}"),
        _ if context.dials.unreadable == Some("scope") => {
            bail!("the stored scope is invalid, so it cannot be edited. Replace it with `scope GLOB…`.")
        }
        (Adjustment::AddGlobs(added), _) => {
            let new: Vec<String> =
                added.iter().filter(|glob| !globs.iter().any(|known| same(known, glob))).cloned().collect();
            globs.extend(new);
        }
        (Adjustment::RemoveGlobs(removed), _) => {
            let listed = context.dials.scope.value.iter().zip(globs.clone());
            for glob in removed {
                // `src` and `src/**` mean the same, and both may be listed.
                let exact = listed.clone().find(|(shown, _)| *shown == glob);
                let alike =
                    || listed.clone().find(|(shown, spelled)| same(shown, glob) || same(spelled, glob));
                let Some((_, spelled)) = exact.or_else(alike) else {
                    bail!(
                        "`{}` is not in the scope, which is {}. Nothing changed.",
                        clip(glob, 60),
                        if globs.is_empty() { "empty".to_owned() } else { list(&globs, 200) }
                    );
                };
                globs.retain(|known| *known != spelled);
            }
        }
    }
    Ok(Values::default().with_scope(globs))
}

/// `src`, `./src/` and `src/**` are one glob.
fn plain(glob: &str) -> &str {
    glob.trim_start_matches("./").trim_end_matches("/**").trim_end_matches('/')
}

/// A typo in a glob blocks the very work it was meant to allow.
fn unmatched(seat: &Seat, globs: &[String]) -> Vec<String> {
    let workspace = seat.context().workspace;
    let matches_a_file = |glob: &str| {
        let pattern = Pattern::new(glob.trim_start_matches('!'), workspace.anchor());
        let walk = ignore::WalkBuilder::new(pattern.base())
            .standard_filters(false)
            .filter_entry(|entry| entry.file_name() != ".git")
            .build();
        walk.flatten().enumerate().any(|(seen, entry)| seen > MOST_SEARCHED || pattern.matches(entry.path()))
    };
    let missing = globs.iter().filter(|glob| !matches_a_file(glob));
    missing.map(|glob| format!("Warning: `{}` matches no file yet. It is kept.", clip(glob, 80))).collect()
}

//! These commands change dials. Each returns notes to show under the board.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::record::record;
use super::{keep, presets};
use crate::context::Context;
use crate::context::{Caller, Target};
use crate::dials::grammar::Adjustment;
use crate::dials::scope::Pattern;
use crate::dials::{List, Role, SURGICAL, SWITCHES, Switch, Values, same_command};
use crate::ledger::Session;
use crate::settings::edit;
use crate::text::{clip, counted, list};

/// A glob that has matched nothing among this many files is given the benefit of the doubt.
const MOST_SEARCHED: usize = 20_000;

/// Only the settings could show this value to be wrong. Like a mistake in the grammar, it is wrong usage.
#[derive(Debug)]
pub struct BadValue(pub String);

impl std::fmt::Display for BadValue {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for BadValue {}

pub fn turn(caller: &Caller, turn: &Adjustment) -> Result<Vec<String>> {
    let context = caller.context();
    match turn {
        // Finding the layout takes too long to be done under the lock. Saved defaults are for every layout.
        Adjustment::Preset(name) if caller.target != Target::Saved => {
            let applied =
                presets::apply(&context.dials, name, &context.workspace.root, None).map_err(BadValue)?;
            let mut notes = set(caller, &Adjustment::Set(applied.values.clone()))?;
            let globs = applied.values.scope.iter().flatten().filter(|glob| !glob.starts_with('!'));
            if name == SURGICAL
                && unmatched(caller, &globs.clone().cloned().collect::<Vec<_>>()).len() == globs.count()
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
            set(caller, &Adjustment::Set(context.dials.preset(name).map_err(BadValue)?.values(&[])))
        }
        Adjustment::Set(values) => {
            let remarks = check_commands(caller, values, &context)?;
            Ok([set(caller, turn)?, remarks].concat())
        }
        _ => set(caller, turn),
    }
}

/// Refuses an edit of `reads` or `runs` that would do nothing, and says what one that is wide lets through.
fn check_commands(caller: &Caller, values: &Values, context: &Context) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    for commands in List::OF_COMMANDS {
        let known = context.dials.list(commands);
        for (command, is_listed) in values.commands(commands) {
            let shown = clip(command, 60);
            if commands == List::READS && caller.target == Target::Project {
                bail!("a project file cannot set reads. Use --saved or --session ID.");
            }
            if !is_listed && !known.iter().any(|item| same_command(item, command)) {
                let items = if known.is_empty() { "empty".to_owned() } else { list(known, 200) };
                bail!("`{shown}` is not in {}, which is {items}. Nothing changed.", commands.name);
            }
            if is_listed {
                let dials = if commands == List::READS { "plan and review" } else { "review" };
                notes.push(format!("Any command that starts with `{shown}` now runs under {dials}. You are told if it changes a file."));
            }
        }
    }
    Ok(notes)
}

fn set(caller: &Caller, turn: &Adjustment) -> Result<Vec<String>> {
    let had_globs = caller.context().dials.scope.value.iter().any(|glob| !glob.starts_with('!'));
    let values = match &caller.target {
        Target::Session(id) => caller.store.update(id, |session, _| {
            let values = values_of(turn, &caller.context())?;
            session.set_dials(values.clone());
            Ok(values)
        })?,
        _ => {
            let path = settings_file(caller)?;
            let lock = caller.store.lock()?;
            let mut context = caller.context();
            if let Some((_, own)) = context.dials.fence.take() {
                // The saved exclusions are the person's own, and stay out of a file that is committed.
                context.dials.scope.value.truncate(own);
            }
            let values = values_of(turn, &context)?;
            let is_personal =
                |switch: &&&Switch| switch.role == Role::Preference && values.position(switch).is_some();
            if caller.target == Target::Project
                && let Some(switch) = SWITCHES.iter().find(is_personal)
            {
                bail!("a project file cannot set {}. Use --saved or --session ID.", switch.name);
            }
            edit::write_values(&caller.store, &path, &values, &lock)?;
            values
        }
    };
    record(caller, "dials", &values.to_string(), "");
    let added = match turn {
        Adjustment::Set(_) | Adjustment::Preset(_) => values.scope.as_deref().unwrap_or_default(),
        Adjustment::AddGlobs(globs) => globs,
        Adjustment::RemoveGlobs(_) if values.scope.as_ref().is_some_and(Vec::is_empty) => {
            return Ok(vec!["Warning: the scope is now empty, so writes may go anywhere.".to_owned()]);
        }
        Adjustment::RemoveGlobs(_) => &[],
    };
    let mut notes = unmatched(caller, added);
    if matches!(turn, Adjustment::AddGlobs(_))
        && !had_globs
        && added.iter().any(|glob| !glob.starts_with('!'))
    {
        notes.push(format!(
            "There was no scope before, so all else is now outside. `{} scope off` lifts it.",
            caller.spelling
        ));
    }
    Ok(notes)
}

pub fn more_lines(caller: &Caller, lines: u64) -> Result<Vec<String>> {
    let id = caller.session_for("lines +N")?;
    if caller.context().dials.lines.value == 0 {
        bail!("lines is off, so there is no budget to add to. `{} lines {lines}` sets one.", caller.spelling);
    }
    let is_now =
        caller.store.update(id, |session, _| Ok(session.add_lines(lines, caller.started.is_some())))?;
    record(caller, "dials", &format!("lines +{lines}"), "");
    Ok(vec![format!(
        "{} more for {} turn only.",
        counted(lines, "line"),
        if is_now { "this" } else { "the next" }
    )])
}

pub fn save_one(caller: &Caller, one: &Adjustment) -> Result<Vec<String>> {
    let mut notes = turn(&Caller { target: Target::Saved, ..caller.clone() }, one)?;
    notes.insert(0, saved_in(caller));
    Ok(notes)
}

fn saved_in(caller: &Caller) -> String {
    format!("Saved in {}.", caller.store.config_file().display())
}

/// Values from the other layers are saved already, or are not the person's to keep.
pub fn save(caller: &Caller) -> Result<Vec<String>> {
    let mut own =
        caller.store.session(caller.session_for("save").map_err(|_| no_session(caller))?)?.dials().clone();
    if own == Values::default() {
        return Ok(vec!["Nothing to save: this session has no values of its own.".to_owned()]);
    }
    let exclusions = caller.context().dials.project_exclusions;
    own.scope.iter_mut().for_each(|globs| globs.retain(|glob| !exclusions.contains(glob)));
    let notes = set(&Caller { target: Target::Saved, ..caller.clone() }, &Adjustment::Set(own))?;
    Ok([vec![saved_in(caller)], notes].concat())
}

pub fn reset(caller: &Caller) -> Result<Vec<String>> {
    match &caller.target {
        Target::Session(id) => {
            // A damaged session has no strays to close, and is still to be repaired.
            let _ = keep::close_strays(&caller.context());
            let lock = caller.store.lock()?;
            let mut session =
                caller.store.session_under(id, &lock).ok().flatten().unwrap_or_else(|| Session::new(id));
            session.reset();
            caller.store.save(&session, &lock)?;
        }
        _ => edit::drop_values(&caller.store, &settings_file(caller)?, &caller.store.lock()?)?,
    }
    record(caller, "dials", "reset", "");
    Ok(Vec::new())
}

fn settings_file(caller: &Caller) -> Result<PathBuf> {
    match caller.target {
        Target::Saved => Ok(caller.store.config_file()),
        Target::Project => Ok(caller
            .context()
            .workspace
            .project_file()
            .unwrap_or_else(|| caller.folder.join(crate::dials::PROJECT_FILE))),
        _ => Err(no_session(caller)),
    }
}

fn no_session(caller: &Caller) -> anyhow::Error {
    match caller.target {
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

/// Spells a glob plainly, since `src`, `./src/` and `src/**` are one glob.
fn plain(glob: &str) -> &str {
    glob.trim_start_matches("./").trim_end_matches("/**").trim_end_matches('/')
}

/// A typo in a glob blocks the very work it was meant to allow.
fn unmatched(caller: &Caller, globs: &[String]) -> Vec<String> {
    let workspace = caller.context().workspace;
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

//! This module gathers the facts that the stages go by, each only if a dial needs it. All of it happens
//! before the lock is taken.

pub mod approved;
pub mod budget;
mod guards;
mod loss;
pub mod scratch;
pub mod tampering;
pub mod weakened;

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::by_products::caches;
use crate::context::Context;
use crate::dials::scope::Scope;
use crate::dials::{Deps, Journal, List, Loss, Over, Secrets, Syntax, Tests};
use crate::effects::{self, added};
use crate::engine::Case;
use crate::harness;
use crate::journal::strays;
use crate::model::{Action, Call, Change, Content, Control, Digest, Effects, Gist, Key, OpaqueKind};
use crate::platform::paths;
use scratch::Scratch;

pub enum Matter<'a> {
    /// The call is about to run.
    Call(&'a Call),
    /// The call is only tried by `check`, which shows lines and packages whatever the dials say.
    Trial(&'a Call),
    /// The changes have been made, and their lines are counted.
    Made(Vec<Change>),
}

pub fn assess(context: &Context, matter: Matter) -> Result<Case> {
    let dials = &context.dials;
    let root = &context.workspace.root;
    let is_trial = matches!(matter, Matter::Trial(_));
    let (mut effects, call) = match matter {
        Matter::Call(call) | Matter::Trial(call) => (read(context, call)?, Some(call)),
        Matter::Made(changes) => (Effects { changes, ..Effects::default() }, None),
    };
    if !effects.changes.is_empty() {
        let store = &context.store;
        let own =
            [store.config_file(), store.legacy_file(), store.state_folder.clone(), store.key_file.clone()];
        tampering::find(&mut effects, &own, &controls(context));
    }
    let protected = protected(context, &effects.changes);
    if effects.packages.iter().any(|added| added.folder.is_some()) {
        // A package added to a project in scratch is not new.
        let scratch = Scratch::new(context);
        effects.packages.retain(|added| {
            !added.folder.as_ref().is_some_and(|folder| scratch.covers(&folder.join("manifest")))
        });
    }
    if call.is_some() && !effects.changes.is_empty() {
        leave_out_scratch(context, &mut effects);
        budget::price(context, &mut effects.changes, is_trial)?;
    }
    if is_trial || !dials.is(Deps::Allow) {
        added::find_new_packages(&mut effects, root);
    }
    let minds_losses = call.is_some() && !dials.is(Loss::Allow) && !dials.is(Journal::Off);
    let losses =
        if minds_losses && !effects.is_read_only() { loss::find(context, &effects) } else { Vec::new() };
    Ok(Case {
        dials: dials.clone(),
        scope: if effects.changes.is_empty() {
            Scope::default()
        } else {
            context.scope_for(effects.changes.iter().map(|change| change.path.as_path()))
        },
        names: context.workspace.names(),
        protected,
        host: context.host(),
        run: call.map_or(Key::run(""), |call| run_key(context, call, &effects, !losses.is_empty())),
        credentials: if dials.is(Secrets::Off) { Vec::new() } else { guards::credentials(context, &effects) },
        inspections: if dials.is(Syntax::Off) {
            Vec::new()
        } else {
            guards::inspections(context, &effects, call.is_none())
        },
        weakened: if dials.is(Tests::Ask) {
            weakened::by_changes(context, &effects.changes)
        } else {
            Vec::new()
        },
        open_strays: if effects.publishes.is_some() || effects.hints.runs_git {
            open_strays(context)?
        } else {
            Vec::new()
        },
        losses,
        effects,
    })
}

fn read(context: &Context, call: &Call) -> Result<Effects> {
    let action = match &call.when_planning {
        Some(action) if context.session.turn().planning => action,
        _ => &call.action,
    };
    match effects::read(&call.tool, action, context.workspace.place(&context.cwd), &context.dials) {
        // No dial needs it read, and the audit will see what it does.
        Err(_) if context.is_at_defaults() && !action.only_looks() => {
            let mut effects = Effects::default();
            effects.add_opaque(OpaqueKind::Code, "a call that is past a reading limit");
            Ok(effects)
        }
        read => read,
    }
}

/// Returns the controls of every harness, since an agent in one can reach the settings of another.
pub fn controls(context: &Context) -> Vec<Control> {
    let mut controls: Vec<Control> =
        harness::ALL.iter().flat_map(|harness| (harness.controls)(&context.workspace.project)).collect();
    controls.extend(std::env::current_exe().map(|path| Control { path, gist: Gist::Whole }));
    controls
}

/// Returns the changed paths that `protect` covers, also those in scratch or in a cache.
fn protected(context: &Context, changes: &[Change]) -> Vec<PathBuf> {
    let protect = context.list_for(List::PROTECT, changes.iter().map(|change| change.path.as_path()));
    let is_left_as_it_was = |change: &Change| {
        change.before == change.after && (change.incidental || change.after == Content::Absent)
    };
    let mut listed: Vec<&Change> =
        changes.iter().filter(|change| !is_left_as_it_was(change) && protect.lists(&change.path)).collect();
    listed.sort_by_key(|change| change.is_folder());
    listed.into_iter().map(|change| change.path.clone()).collect()
}

fn leave_out_scratch(context: &Context, effects: &mut Effects) {
    let scratch = Scratch::new(context);
    let globbed = effects
        .globbed
        .iter()
        .map(|path| paths::resolve_with(path, false, |path| path.read_link().ok()))
        .collect();
    effects.changes.retain(|change| !scratch.covers_change(change, &globbed));
    if effects.changes.is_empty() {
        effects.writer = None;
    } else if effects.writer.is_some() {
        // These concern only plan and review, which still stop the writer.
        let is_nothing = |change: &mut Change| {
            change.before == Content::Absent
                && change.after == Content::Absent
                && (change.is_exact() || change.incidental)
        };
        // The secrets guard goes by what a call aims at.
        effects.opened.extend(effects.changes.extract_if(.., is_nothing).map(|change| change.path));
        caches::spare_removals(&mut effects.changes, context.workspace.top());
    }
}

/// Returns the key of this exact call. A harness's remarks on it, such as a description, are no part of it.
fn run_key(context: &Context, call: &Call, effects: &Effects, destroys: bool) -> Key {
    let may_be_asked = destroys
        || context.dials.is(Over::Ask) && effects.lines() > 0
        || !effects.is_fully_known()
        || !effects.tampering.is_empty()
        || effects.publishes.is_some();
    let digest = match &call.action {
        _ if !may_be_asked => return Key::run(""),
        Action::Bash(text) | Action::PowerShell(text) | Action::Code(text) | Action::Python(text) => {
            Digest::of(format!("{} {:?} {text}", call.tool, context.cwd))
        }
        Action::Foreign { arguments, .. } => Digest::of(format!("{} {arguments}", call.tool)),
        other => Digest::of(format!("{} {:?} {other:?}", call.tool, context.cwd)),
    };
    Key::run(&digest.to_string()[..16])
}

fn open_strays(context: &Context) -> Result<Vec<PathBuf>> {
    let strayed = strays::of_session(&context.session, &context.texts())?;
    Ok(strays::paths(&strayed).into_keys().map(Path::to_owned).collect())
}

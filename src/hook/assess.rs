//! Gathering the facts that the stages go by, each only if a dial needs it. All of it happens before the lock.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::exempt::Exempt;
use super::loss;
use crate::commands::weakened;
use crate::context::Context;
use crate::dials::scope::{Anchor, Pattern, Scope};
use crate::dials::{Contract, Deps, Edits, Journal, List, Loss, Over, Secrets, Syntax, Tests};
use crate::effects::{self, by_products, caches, facts, protection};
use crate::engine::{Case, Inspection, secrets, syntax};
use crate::harness;
use crate::journal::{Turns, net, strays};
use crate::model::{Action, Call, Change, Content, Control, Digest, Effects, Gist, Key, OpaqueKind};
use crate::platform::paths;
use crate::text::{clip, relative};

pub enum Matter<'a> {
    /// A call that is about to run.
    Call(&'a Call),
    /// The same for `check`, which shows lines and packages whatever the dials say.
    Trial(&'a Call),
    /// Changes that have been made, with their lines counted.
    Made(Vec<Change>),
}

pub fn assess(context: &Context, matter: Matter) -> Result<Case> {
    let (dials, root) = (&context.dials, &context.workspace.root);
    let is_trial = matches!(matter, Matter::Trial(_));
    let (mut effects, call) = match matter {
        Matter::Call(call) | Matter::Trial(call) => (read(context, call)?, Some(call)),
        Matter::Made(changes) => (Effects { changes, ..Effects::default() }, None),
    };
    if !effects.changes.is_empty() {
        let store = &context.store;
        let own =
            [store.config_file(), store.legacy_file(), store.state_folder.clone(), store.key_file.clone()];
        protection::find_tampering(&mut effects, &own, &controls(context));
    }
    let protected = protected(context, &effects.changes);
    if effects.packages.iter().any(|added| added.folder.is_some()) {
        // A package added to a project in scratch is not new.
        let exempt = Exempt::new(context);
        effects.packages.retain(|added| {
            !added.folder.as_ref().is_some_and(|folder| exempt.covers(&folder.join("manifest")))
        });
    }
    if call.is_some() && !effects.changes.is_empty() {
        leave_out_exempt(context, &mut effects);
        price(context, &mut effects.changes, is_trial)?;
    }
    if is_trial || !dials.is(Deps::Allow) {
        facts::find_new_packages(&mut effects, root);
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
        credentials: if dials.is(Secrets::Off) { Vec::new() } else { credentials(context, &effects) },
        inspections: if dials.is(Syntax::Off) {
            Vec::new()
        } else {
            inspections(context, &effects, call.is_none())
        },
        weakened: if dials.is(Tests::Ask) {
            weakened::by_changes(context, &effects.changes)
        } else {
            Vec::new()
        },
        open_strays: if effects.publishes.is_some() { open_strays(context)? } else { Vec::new() },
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

/// Every harness's, whichever is calling, since an agent in one can reach the settings of another.
pub fn controls(context: &Context) -> Vec<Control> {
    let mut controls: Vec<Control> =
        harness::ALL.iter().flat_map(|harness| (harness.controls)(&context.workspace.project)).collect();
    controls.extend(std::env::current_exe().map(|path| Control { path, gist: Gist::Whole }));
    controls
}

/// Also in scratch, and in a cache.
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

/// Marks what the budget does not count because the settings say so.
pub fn mark_listed_free(context: &Context, changes: &mut [Change]) {
    let free = context.list_for(List::FREE, changes.iter().map(|change| change.path.as_path()));
    for change in changes {
        change.free |= free.lists(&change.path);
    }
}

fn leave_out_exempt(context: &Context, effects: &mut Effects) {
    let exempt = Exempt::new(context);
    let globbed = effects
        .globbed
        .iter()
        .map(|path| paths::resolve_with(path, false, |path| path.read_link().ok()))
        .collect();
    effects.changes.retain(|change| !exempt.covers_change(change, &globbed));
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

/// Counts what each change adds to the turn's net diff.
fn price(context: &Context, changes: &mut [Change], is_trial: bool) -> Result<()> {
    let (session, root) = (&context.session, &context.workspace.root);
    let has_budget = context.dials.lines.value > 0;
    let may_be_clutter = changes.iter().any(|change| change.after == Content::Absent || !change.is_exact());
    // An ask names the lines too.
    let counts = is_trial || has_budget || context.dials.is(Edits::Ask);
    if counts || may_be_clutter && context.dials.need_audit() {
        facts::mark_free(changes, context.workspace.place(root));
        spare_build_output(changes);
        mark_listed_free(context, changes);
    }
    if !counts {
        return Ok(());
    }
    let texts = context.texts();
    let counts = facts::count_lines(changes, root, texts.deadline);
    for (change, count) in changes.iter_mut().zip(counts) {
        match count {
            Ok(count) => change.lines = count.total() as i64,
            Err(path) if has_budget => {
                bail!("`{}` is over the limit of 32 MiB for a file to diff", clip(&relative(&path, root), 80))
            }
            Err(_) => {}
        }
    }
    let top = context.workspace.top();
    if let Some(number) = session.turn_in(top) {
        let paths: Vec<&Path> = changes.iter().map(|change| change.path.as_path()).collect();
        let log = Turns::of(context.store.timeline(top)).log_about(number, &paths)?;
        net::reprice(changes, &log, root, &texts);
    }
    Ok(())
}

/// Clearing away a folder of build output that git ignores is in any scope. It can still be undone.
fn spare_build_output(changes: &mut [Change]) {
    let is_output = |change: &&Change| {
        change.is_folder() && change.removes() && change.free && by_products::is_build_folder(&change.path)
    };
    let folders: Vec<PathBuf> = changes.iter().filter(is_output).map(|change| change.path.clone()).collect();
    for change in changes.iter_mut().filter(|change| change.free && change.after == Content::Absent) {
        change.incidental |= folders.iter().any(|folder| change.path.starts_with(folder));
    }
}

/// The key of this exact call. A harness's remarks on it, such as a description, are no part of it.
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

fn credentials(context: &Context, effects: &Effects) -> Vec<PathBuf> {
    // A folder that is removed or moved whole, such as node_modules, is judged by its own name.
    let folders: HashSet<&Path> = effects
        .changes
        .iter()
        .filter(|change| change.is_folder())
        .map(|change| change.path.as_path())
        .collect();
    let goes_with_folder = |change: &Change| {
        (change.after == Content::Absent || change.moved_from.is_some())
            && change.path.parent().is_some_and(|parent| folders.contains(parent))
    };
    let is_from_example = |change: &Change| {
        change.before == Content::Absent
            && effects.opened.iter().any(|source| secrets::is_made_from_example(&change.path, source))
    };
    let written = effects.changes.iter().filter(|change| {
        change.after != Content::Folder && !goes_with_folder(change) && !is_from_example(change)
    });
    let printed = effects.sweeps.iter().flat_map(|sweep| {
        sweep
            .files
            .iter()
            .filter(|file| context.credentials.include(file) && effects::search::prints_from(sweep, file))
    });
    let touched = effects.opened.iter().chain(written.map(|change| &change.path)).chain(printed);
    let spellings = touched.flat_map(|path| [paths::normalize(path), paths::resolve(path)]);
    // A virtual environment is often called `.env`, and no credential.
    spellings.filter(|path| context.credentials.include(path) && !path.join("pyvenv.cfg").exists()).collect()
}

fn inspections(context: &Context, effects: &Effects, are_made: bool) -> Vec<Inspection> {
    let anchor = context.workspace.anchor();
    let pattern = |contract: &Contract| {
        Pattern::new(
            &contract.glob,
            Anchor { folder: contract.anchor.as_deref().unwrap_or(anchor.folder), ..anchor },
        )
    };
    let contracts: Vec<(Pattern, &Contract)> =
        context.dials.contracts.iter().map(|contract| (pattern(contract), contract)).collect();
    let mut inspections = Vec::new();
    for change in &effects.changes {
        let mut change = change.clone();
        if are_made && change.moved_from.is_none() {
            let _ = facts::load(&mut change.after);
            // A script may well make an image or an archive.
            if change.after.bytes().is_some_and(effects::lines::is_binary) {
                continue;
            }
        }
        // A copy or a move brings no new text.
        if matches!(change.after, Content::Text(_)) || change.fragment.is_some() {
            let _ = facts::load(&mut change.before);
            let binding = contracts.iter().filter(|(pattern, _)| pattern.matches(&change.path));
            inspections.extend(syntax::inspect(
                &change,
                &binding.map(|(_, contract)| *contract).collect::<Vec<_>>(),
            ));
        }
    }
    inspections
}

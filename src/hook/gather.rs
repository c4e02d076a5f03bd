//! From a call's bare effects to everything the stages need. All of it happens before the lock.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::context::Context;
use crate::dials::scope::{Anchor, Pattern, Scope};
use crate::dials::{Contract, Deps, List, Secrets, Syntax};
use crate::effects::{facts, protection};
use crate::engine::{Case, secrets, syntax};
use crate::harness;
use crate::model::{Change, Content, Control, Effects, Event, Gist, Key};
use crate::platform::paths;

/// What a `Case` borrows, besides the effects and the context.
pub struct Frame {
    scope: Scope,
    temp: Vec<PathBuf>,
    run: Key,
}

impl Frame {
    pub fn new(context: &Context, effects: &Effects, run: Key) -> Self {
        let scope = if effects.changes.is_empty() { Scope::default() } else { context.scope() };
        let leaves_root =
            effects.changes.iter().any(|change| !change.path.starts_with(&context.workspace.root));
        let temp = if leaves_root {
            vec![std::env::temp_dir(), "/tmp".into(), "/var/tmp".into()]
        } else {
            Vec::new()
        };
        Frame { scope, temp: temp.iter().map(|folder| paths::resolve(folder)).collect(), run }
    }

    pub fn case<'a>(&'a self, context: &'a Context, effects: &'a Effects) -> Case<'a> {
        let (dials, root, host) = (&context.dials, &context.workspace.root, context.host());
        Case { effects, dials, scope: &self.scope, root, temp: &self.temp, host, run: &self.run }
    }
}

/// Every harness's, whichever is calling, since an agent in one can reach the settings of another.
pub fn controls(context: &Context) -> Vec<Control> {
    let mut controls: Vec<Control> =
        harness::ALL.iter().flat_map(|harness| (harness.controls)(&context.workspace.project)).collect();
    controls.extend(std::env::current_exe().map(|path| Control { path, gist: Gist::Whole }));
    controls
}

/// What holds whatever the dials say.
pub fn protection(context: &Context, effects: &mut Effects) {
    if !effects.changes.is_empty() {
        let store = &context.store;
        protection::find_tampering(
            effects,
            &[store.config_file(), store.legacy_file(), store.state_folder.clone()],
            &controls(context),
        );
    }
}

/// Drops the changes to the harness's own plan, memory and scratch files.
pub fn exempt(context: &Context, event: &Event, effects: &mut Effects) {
    if effects.changes.is_empty() {
        return;
    }
    let harnesses = harness::ALL
        .iter()
        .filter(|harness| context.harness.is_none_or(|own| own.host.name == harness.host.name));
    let globs = harnesses.flat_map(|harness| (harness.own_files)(event, &context.workspace.project));
    let own: Vec<Pattern> = globs.map(|glob| Pattern::new(&glob, context.workspace.anchor())).collect();
    let is_own = |path: &Path, is_folder: bool| {
        own.iter().any(|pattern| pattern.matches(path) || is_folder && pattern.base().starts_with(path))
    };
    effects.changes.retain(|change| {
        !is_own(
            &change.path,
            change.before == Content::Absent && change.is_folder() && change.after == Content::Folder,
        )
    });
    if effects.changes.is_empty() {
        effects.writer = None;
    }
}

/// Lines and new packages, as far as the dials need them. `always_count` is for `check`.
pub fn costs(context: &Context, effects: &mut Effects, always_count: bool) -> Result<()> {
    let (dials, workspace) = (&context.dials, &context.workspace);
    let counts = always_count || dials.lines.value > 0;
    if counts
        || effects.changes.iter().any(|change| change.after == Content::Absent || !change.is_exact())
            && dials.need_audit()
    {
        facts::mark_free(effects, workspace.place(&workspace.root));
    }
    if always_count || !dials.is(Deps::Allow) {
        facts::find_new_packages(effects, &workspace.root);
    }
    match counts.then(|| facts::count_lines(effects, &workspace.root)) {
        Some(Err(error)) if dials.lines.value > 0 => Err(error),
        _ => Ok(()),
    }
}

/// The two guards. They cost nothing when off.
pub fn guards(context: &Context, effects: &mut Effects) {
    let (dials, anchor) = (&context.dials, context.workspace.anchor());
    if !dials.is(Secrets::Off) {
        let extra: Vec<Pattern> =
            dials.list(List::SECRET_PATHS).iter().map(|glob| secret_pattern(glob, anchor)).collect();
        let is_credential = |path: &PathBuf| {
            secrets::is_credential(path, &harness::ALL.map(|harness| harness.credentials))
                || extra.iter().any(|pattern| pattern.matches(path))
        };
        // A virtual environment is often called `.env`, and no credential.
        let is_hit = |path: &PathBuf| is_credential(path) && !path.join("pyvenv.cfg").exists();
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
        let written = effects
            .changes
            .iter()
            .filter(|change| change.after != Content::Folder && !goes_with_folder(change))
            .map(|change| &change.path);
        let spellings = effects
            .opened
            .iter()
            .chain(written)
            .flat_map(|path| [paths::normalize(path), paths::resolve(path)]);
        effects.credentials = spellings.filter(is_hit).take(1).collect();
    }
    if !dials.is(Syntax::Off) {
        let pattern = |contract: &Contract| {
            Pattern::new(
                &contract.glob,
                Anchor { folder: contract.anchor.as_deref().unwrap_or(anchor.folder), ..anchor },
            )
        };
        let contracts: Vec<(Pattern, &Contract)> =
            dials.contracts.iter().map(|contract| (pattern(contract), contract)).collect();
        // A copy or a move brings no new text.
        for change in effects
            .changes
            .iter()
            .filter(|change| matches!(change.after, Content::Text(_)) || change.fragment.is_some())
        {
            let mut change = change.clone();
            let _ = facts::load(&mut change.before);
            let binding: Vec<&Contract> = contracts
                .iter()
                .filter(|(pattern, _)| pattern.matches(&change.path))
                .map(|(_, contract)| *contract)
                .collect();
            effects.inspections.extend(syntax::inspect(&change, &binding));
        }
    }
}

/// Case-blind, and a bare name matches in any folder.
fn secret_pattern(glob: &str, anchor: Anchor) -> Pattern {
    let glob = if glob.contains(['/', '\\']) { glob.to_owned() } else { format!("/**/{glob}") };
    Pattern::new(&glob, Anchor { rules: paths::Rules { case_blind: true, ..anchor.rules }, ..anchor })
}

//! Seeing what a call changed: the files that it named, and for one that could not be read, the whole tree.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::assess::controls;
use crate::context::Context;
use crate::effects::protection;
use crate::engine::secrets::is_example;
use crate::git::Repo;
use crate::harness;
use crate::journal::from_git::{self, Findings};
use crate::journal::{Texts, net, renames, secrets};
use crate::ledger::{Area, OpenCall, Session, Watch};
use crate::model::{Effects, Gist, Name, Step, Version};
use crate::platform::paths;
use crate::snapshot::{self, Comparison, Survey};
use crate::text::clip;

/// Well inside the hook's deadline, which also has to cover the diffs.
const LONGEST_WALK: Duration = Duration::from_secs(4);

/// Why a script goes unaudited, in whole or in part.
pub enum Unaudited {
    /// No dial needs it, and it would mean copying a whole folder.
    NotNoted,
    Failed(anyhow::Error),
}

/// What one look at a call found.
#[derive(Default)]
pub struct Sighting {
    pub steps: BTreeMap<PathBuf, Step>,
    pub history: Findings,
    /// The call's watch, starting again from here.
    pub watch: Option<Watch>,
    pub unaudited: Option<Unaudited>,
}

impl Unaudited {
    /// Puts it on the board, and returns what to tell the person.
    pub fn record(self, session: &mut Session, tells_once: bool) -> Option<String> {
        let Unaudited::Failed(error) = self else {
            session.skip_audit(
                "Scripts are not recorded in a home folder or outside git, unless a dial needs it.",
            );
            return None;
        };
        let warning = format!("Scripts are not being audited: {}.", clip(&format!("{error:#}"), 300));
        let is_first = session.fail_audit(&warning);
        (is_first || !tells_once).then(|| format!("Agent Mixer: {warning}"))
    }
}

/// Notes the trees that a call could change unread.
pub fn watch(context: &Context, effects: &Effects) -> (Option<Watch>, Option<Unaudited>) {
    let is_unread = !effects.opaque.is_empty()
        || effects.hints.code_writes
        || effects.hints.background && !effects.is_fully_known();
    if !is_unread || context.session.turn().gave_up_notes {
        return (None, None);
    }
    let tops = tops(context, effects);
    if tops.is_empty() {
        return (None, Some(Unaudited::NotNoted));
    }
    match note(context, &tops, effects) {
        Ok(watch) => (Some(watch), None),
        Err(error) => (None, Some(Unaudited::Failed(error))),
    }
}

/// The repository that holds the workspace, and those that the call enters: a worktree, or one below the root.
fn tops(context: &Context, effects: &Effects) -> Vec<PathBuf> {
    let workspace = &context.workspace;
    let is_cheap = workspace.repo.as_ref().is_some_and(|repo| !workspace.holds_home(&repo.top));
    let mut tops = Vec::new();
    if is_cheap || context.dials.need_audit() {
        tops.push(workspace.top().to_owned());
    }
    let notes_root = !tops.is_empty();
    for folder in effects.entered.iter().chain([&context.cwd]).map(|folder| paths::resolve(folder)) {
        let Some(repo) = Repo::holding(&folder)
            .filter(|repo| !tops.contains(&repo.top) && !workspace.holds_home(&repo.top))
        else {
            continue;
        };
        let is_below = repo.top.starts_with(&workspace.root) && (!notes_root || repo.is_linked());
        if is_below || workspace.repo.as_ref().is_some_and(|own| repo.is_sibling_of(own)) {
            tops.push(repo.top);
        }
    }
    tops
}

fn note(context: &Context, tops: &[PathBuf], effects: &Effects) -> Result<Watch> {
    let mut watch = Watch { hints: effects.hints.clone(), ..Watch::default() };
    for top in tops {
        watch.areas.push(Area { top: Name(top.clone()), note: with_survey(context, top, snapshot::note)? });
    }
    let texts = context.texts();
    for control in controls(context).into_iter().filter(|control| matches!(control.gist, Gist::Part(_))) {
        if tops.iter().any(|top| control.path.starts_with(top)) && !context.credentials.include(&control.path)
        {
            let path = paths::resolve(&control.path);
            watch.controls.push((Name(path.clone()), texts.keep_current(&path)?));
        }
    }
    Ok(watch)
}

fn with_survey<T>(context: &Context, top: &Path, work: impl FnOnce(Survey) -> T) -> T {
    let (store, workspace, credentials) = (&context.store, &context.workspace, &*context.credentials);
    let mut skipped =
        vec![store.state_folder.clone(), store.config_file(), store.legacy_file(), store.key_file.clone()];
    for harness in harness::ALL {
        skipped.extend((harness.config_folder)());
        skipped.extend((harness.volatile)(&workspace.project));
    }
    let skipped: Vec<PathBuf> = skipped.iter().map(|path| paths::resolve(path)).collect();
    let repo = Repo::at(top).or_else(|| workspace.repo.clone());
    let deadline = context.by_second(7).min(Instant::now() + LONGEST_WALK);
    work(Survey {
        store,
        root: top,
        repo: repo.as_ref(),
        skipped: &skipped,
        is_credential: &|path| credentials.include(path),
        deadline,
    })
}

pub fn look(context: &Context, call: &OpenCall, texts: &Texts) -> Result<Sighting> {
    let mut sighting = Sighting { watch: call.watch.clone(), ..Sighting::default() };
    let (mut inodes, mut checkouts) = (HashMap::new(), Vec::new());
    for area in sighting.watch.iter_mut().flat_map(|watch| &mut watch.areas) {
        let comparison = with_survey(context, &area.top.0, |survey| snapshot::compare(survey, &area.note));
        let comparison = comparison.unwrap_or_else(|error| Comparison {
            note: area.note.clone(),
            cut_short: Some(error),
            ..Comparison::default()
        });
        sighting.steps.extend(comparison.steps.into_iter().map(|step| (step.path.clone(), step)));
        sighting.unaudited = sighting.unaudited.or(comparison.cut_short.map(Unaudited::Failed));
        inodes.extend(comparison.inodes);
        checkouts.extend(comparison.checkouts);
        area.note = comparison.note;
    }
    for announced in call.files.iter().map(|file| &file.step) {
        let after = match sighting.steps.remove(&announced.path) {
            Some(step) => step.after,
            None => texts.keep_current(&announced.path)?,
        };
        if after != announced.before && !is_unchanged_unread(announced) {
            sighting.steps.insert(announced.path.clone(), Step { after, ..announced.clone() });
        }
    }
    for (Name(path), before) in sighting.watch.iter_mut().flat_map(|watch| &mut watch.controls) {
        let after = texts.keep_current(path)?;
        let step = Step::new(path.clone(), std::mem::replace(before, after.clone()), after);
        if step.before != step.after
            && !sighting.steps.contains_key(path)
            && throws_control(context, &step, texts)
        {
            sighting.steps.insert(path.clone(), step);
        }
    }
    if call.watch.is_some() {
        sighting.history = from_git::leave_out(&mut sighting.steps, &checkouts, call, texts);
        texts.fetch(
            sighting.steps.values(),
            &checkouts.iter().map(|checkout| &checkout.repo).collect::<Vec<_>>(),
        );
    }
    // The session's file was made anew when the call was let through.
    let marker = context.store.session_file(context.session.id()).metadata().ok();
    snapshot::trace(&mut sighting.steps, &inodes, call.started, marker.as_ref());
    if call.watch.is_some() {
        renames::pair_similar(&mut sighting.steps, texts);
    }
    // An example is what a credential file is made from, and stays one whatever it shares with that.
    for step in sighting.steps.values().filter(|step| step.is_of_file() && !is_example(&step.path)) {
        secrets::follow(step, texts)?;
    }
    Ok(sighting)
}

/// A file that there was no time to read before the call is not changed by being read after it.
fn is_unchanged_unread(step: &Step) -> bool {
    matches!(step.before, Version::Unread { .. })
        && step.path.symlink_metadata().is_ok_and(|metadata| Version::unread(&metadata) == step.before)
}

/// A harness rewrites its settings by itself, so only a change to what concerns the hooks is the call's.
fn throws_control(context: &Context, step: &Step, texts: &Texts) -> bool {
    let mut effects = Effects { changes: vec![net::as_change(step, texts)], ..Effects::default() };
    protection::find_tampering(&mut effects, &[], &controls(context));
    !effects.tampering.is_empty()
}

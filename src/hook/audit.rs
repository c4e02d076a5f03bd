//! The audit sees what a call changed. It compares the files that the call named or, if a program ran, the
//! whole tree.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::gaps;
use crate::assess::{controls, tampering};
use crate::context::Context;
use crate::engine::secrets::is_example;
use crate::git::Repo;
use crate::harness;
use crate::journal::{Texts, from_git, left_in_git, net, renames, secrets};
use crate::ledger::{Area, Audit, Gap, GapCause, GitTraces, OpenCall};
use crate::model::{Effects, Gist, Hints, Name, Runs, Step, Version};
use crate::platform::{files, paths};
use crate::snapshot::{self, Comparison, Origin, Tree};
use crate::text::list;

/// This is well inside the hook's deadline, which also has to cover the diffs.
const LONGEST_WALK: Duration = Duration::from_secs(4);

/// These folders in a home folder hold all kinds of things, and are not projects.
const PERSONAL: [&str; 3] = ["Desktop", "Documents", "Downloads"];

/// This is what the audit captured before a call.
#[derive(Default)]
pub struct Started {
    pub audit: Option<Audit>,
    pub gap: Option<Gap>,
    /// If a snapshot was taken, this lists the ignored folders that were too large for it.
    pub left_out: Option<Vec<Name>>,
}

/// This is what one comparison found.
#[derive(Default)]
pub struct Observation {
    pub steps: BTreeMap<PathBuf, Step>,
    /// Git ignores these of the changed paths. Each comes with who had written it before.
    pub ignored: HashMap<PathBuf, Origin>,
    /// The change at these paths cannot be told apart from what git brought.
    pub unclear: HashSet<PathBuf>,
    pub git: GitTraces,
    /// These repositories were not there before the call.
    pub new_repositories: Vec<Name>,
    /// If the call is still running, its audit goes on from here.
    pub audit: Option<Audit>,
    pub gaps: Vec<Gap>,
}

/// Captures the trees that a call could change. Only file tools, patches and redirects are taken at their
/// word.
pub fn start(context: &Context, effects: &Effects) -> Started {
    let is_audited = !effects.opaque.is_empty()
        || effects.hints.runs_writer
        || effects.hints.background && !effects.is_fully_known();
    if !is_audited || context.session.turn().gave_up_audits {
        return Started::default();
    }
    let tops = tops(context, effects);
    let mut started = match take_snapshots(context, &tops, effects) {
        Ok(started) => started,
        Err(error) => return Started { gap: Some(gaps::of_audit(&error)), ..Started::default() },
    };
    let works_elsewhere = |folder: &PathBuf| !tops.iter().any(|top| paths::resolve(folder).starts_with(top));
    let is_unseen = tops.is_empty() || is_left_alone(context) && effects.entered.iter().any(works_elsewhere);
    if is_unseen && !effects.opaque.is_empty() {
        let text = format!(
            "Scripts are not recorded in {}, which is no project's folder. Start the agent in a folder of its own",
            context.workspace.top().display()
        );
        started.gap = Some(Gap { cause: GapCause::Personal, text });
    }
    started
}

/// A home folder and its like are not copied, unless a dial needs it.
fn is_left_alone(context: &Context) -> bool {
    let workspace = &context.workspace;
    let top = context.workspace.top();
    let is_personal = |home: &PathBuf| PERSONAL.iter().any(|name| paths::resolve(&home.join(name)) == top);
    let is_project = workspace.repo.as_ref().is_some_and(|repo| repo.top == top);
    !context.dials.need_audit()
        && (workspace.holds_home(top) || !is_project && workspace.home.as_ref().is_some_and(is_personal))
}

/// Returns the workspace, and the repositories that the call enters: a worktree, or one below the root.
fn tops(context: &Context, effects: &Effects) -> Vec<PathBuf> {
    let workspace = &context.workspace;
    let snapshots_root = !is_left_alone(context);
    let mut tops = Vec::from_iter(snapshots_root.then(|| workspace.top().to_owned()));
    for folder in effects.entered.iter().chain([&context.cwd]).map(|folder| paths::resolve(folder)) {
        let Some(repo) = Repo::holding(&folder)
            .filter(|repo| !tops.contains(&repo.top) && !workspace.holds_home(&repo.top))
        else {
            continue;
        };
        let is_below = repo.top.starts_with(&workspace.root) && (!snapshots_root || repo.is_linked());
        if is_below || workspace.repo.as_ref().is_some_and(|own| repo.is_sibling_of(own)) {
            tops.push(repo.top);
        }
    }
    tops
}

fn take_snapshots(context: &Context, tops: &[PathBuf], effects: &Effects) -> Result<Started> {
    if tops.is_empty() {
        return Ok(Started::default());
    }
    let hints = Hints { is_fully_read: effects.opaque.is_empty(), ..effects.hints.clone() };
    let mut audit = Audit { hints, ..Audit::default() };
    let mut gap = None;
    let mut left_out = Vec::new();
    for top in tops {
        let captured = with_tree(context, top, audit.hints.runs, snapshot::take)?;
        audit.areas.push(Area { top: Name(top.clone()), snapshot: captured.id });
        left_out.extend(captured.left_out.into_iter().map(Name));
        if captured.ran_out_of_room && !audit.hints.is_fully_read {
            let text = "Some files have no copy, since over 256 MiB or 20,000 of them are in no commit here"
                .to_owned();
            gap = Some(Gap { cause: GapCause::Room, text });
        }
    }
    let texts = context.texts();
    for control in controls(context).into_iter().filter(|control| matches!(control.gist, Gist::Part(_))) {
        if tops.iter().any(|top| control.path.starts_with(top)) && !context.credentials.include(&control.path)
        {
            let path = paths::resolve(&control.path);
            audit.controls.push((Name(path.clone()), texts.copy_current(&path)?));
        }
    }
    Ok(Started { audit: Some(audit), gap, left_out: Some(left_out) })
}

fn with_tree<T>(context: &Context, top: &Path, runs: Runs, work: impl FnOnce(Tree) -> T) -> T {
    let store = &context.store;
    let workspace = &context.workspace;
    let credentials = &*context.credentials;
    let mut skipped =
        vec![store.state_folder.clone(), store.config_file(), store.legacy_file(), store.key_file.clone()];
    for harness in harness::ALL {
        skipped.extend((harness.config_folder)());
        skipped.extend((harness.volatile)(&workspace.project));
    }
    let skipped: Vec<PathBuf> = skipped.iter().map(|path| paths::resolve(path)).collect();
    let repo = Repo::at(top).or_else(|| workspace.repo.clone());
    let deadline = context.by_second(7).min(Instant::now() + LONGEST_WALK);
    work(Tree {
        store,
        root: top,
        repo: repo.as_ref(),
        skipped: &skipped,
        is_credential: &|path| credentials.include(path),
        runs,
        deadline,
    })
}

pub fn look(context: &Context, call: &OpenCall, texts: &Texts) -> Result<Observation> {
    let mut observed = Observation { audit: call.audit.clone(), ..Observation::default() };
    let mut inodes = HashMap::new();
    let mut checkouts = Vec::new();
    for area in observed.audit.iter_mut().flat_map(|audit| &mut audit.areas) {
        let comparison =
            with_tree(context, &area.top.0, call.runs(), |tree| snapshot::compare(tree, &area.snapshot));
        let comparison = comparison.unwrap_or_else(|error| Comparison {
            snapshot: area.snapshot.clone(),
            cut_short: Some(error),
            ..Comparison::default()
        });
        let differences = comparison.differences;
        observed.steps.extend(differences.steps.into_iter().map(|step| (step.path.clone(), step)));
        observed.ignored.extend(differences.ignored);
        observed.gaps.extend(comparison.cut_short.as_ref().map(gaps::of_audit));
        observed.gaps.extend(unseen_changes(context, call, &differences.changed_unseen));
        inodes.extend(differences.inodes);
        checkouts.extend(comparison.checkouts);
        area.snapshot = comparison.snapshot;
    }
    for announced in call.files.iter().map(|file| &file.step) {
        let after = match observed.steps.remove(&announced.path) {
            Some(step) => step.after,
            None => texts.copy_current(&announced.path)?,
        };
        if after != announced.before && !is_unchanged_unread(announced) {
            observed.steps.insert(announced.path.clone(), Step { after, ..announced.clone() });
        }
    }
    for (Name(path), before) in observed.audit.iter_mut().flat_map(|audit| &mut audit.controls) {
        let after = texts.copy_current(path)?;
        let step = Step::new(path.clone(), std::mem::replace(before, after.clone()), after);
        if step.before != step.after
            && !observed.steps.contains_key(path)
            && throws_control(context, &step, texts)
        {
            observed.steps.insert(path.clone(), step);
        }
    }
    if call.audit.is_some() {
        observed.git = left_in_git::traces(&checkouts, &|path| observed.steps.contains_key(path));
        let new = checkouts
            .iter()
            .filter(|checkout| checkout.before.is_none() && checkout.repo.git_folder.exists());
        let is_made = |folder: &&PathBuf| {
            folder.metadata().is_ok_and(|made| !files::is_older_than(&made, call.started))
        };
        observed.new_repositories =
            new.map(|checkout| &checkout.repo.git_folder).filter(is_made).cloned().map(Name).collect();
        observed.unclear = from_git::leave_out(&mut observed.steps, &checkouts, call, texts);
        texts.fetch(
            observed.steps.values(),
            &checkouts.iter().map(|checkout| &checkout.repo).collect::<Vec<_>>(),
        );
    }
    // The session's file was made anew when the call was let through.
    let marker = context.store.session_file(context.session.id()).metadata().ok();
    snapshot::trace(&mut observed.steps, &inodes, call.started, marker.as_ref());
    if call.audit.is_some() {
        renames::pair_similar(&mut observed.steps, texts);
    }
    // An example is what a credential file is made from, and stays one whatever it shares with that.
    for step in observed.steps.values().filter(|step| step.is_of_file() && !is_example(&step.path)) {
        secrets::follow(step, texts)?;
    }
    Ok(observed)
}

/// A folder that is gone is a loss and no gap, and a call that was fully read has named its files.
fn unseen_changes(context: &Context, call: &OpenCall, folders: &[PathBuf]) -> Option<Gap> {
    let names: Vec<String> =
        folders.iter().filter(|folder| folder.exists()).map(|folder| context.name(folder)).collect();
    let text = format!(
        "A change in {} was not recorded, since git ignores it and it is too large to copy",
        list(&names, 120)
    );
    (!names.is_empty() && call.is_script()).then_some(Gap { cause: GapCause::LargeFolder, text })
}

/// A file that there was no time to read before the call is not changed by being read after it.
fn is_unchanged_unread(step: &Step) -> bool {
    matches!(step.before, Version::Unread { .. })
        && step.path.symlink_metadata().is_ok_and(|metadata| Version::unread(&metadata) == step.before)
}

/// A harness rewrites its settings by itself, so only a change to what concerns the hooks is the call's.
fn throws_control(context: &Context, step: &Step, texts: &Texts) -> bool {
    let mut effects = Effects { changes: vec![net::as_change(step, texts)], ..Effects::default() };
    tampering::find(&mut effects, &[], &controls(context));
    !effects.tampering.is_empty()
}

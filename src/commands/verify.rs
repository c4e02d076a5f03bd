//! The `verify` command judges a change that no hook saw, by the same stages and the rules of its base.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context as _, Result};
use serde::Serialize;

use super::{BadValue, presets};
use crate::assess::budget::mark_listed_free;
use crate::assess::{Matter, assess, weakened};
use crate::by_products;
use crate::context::{Context, Workspace};
use crate::dials::scope::{Anchor, Scope};
use crate::dials::{Dials, Layer, PROJECT_FILE, Tests, Values};
use crate::engine::{self, Objection};
use crate::git::{Repo, change};
use crate::journal::cost;
use crate::journal::renames;
use crate::model::{Change, Content, Stage};
use crate::platform::paths;
use crate::settings;
use crate::store::Store;
use crate::text::lines::Count;
use crate::text::{clip, relative};

/// As JSON it is a released interface.
#[derive(Serialize)]
pub struct Verified {
    pub ok: bool,
    pub files: usize,
    pub added: u64,
    pub removed: u64,
    /// These would have been denied.
    pub problems: Vec<Objection>,
    /// These would have asked, or been logged.
    pub notes: Vec<Objection>,
}

/// Judges from the merge base with `base` to the working tree, or with none, what is staged.
/// A problem at a path that a `waived` glob matches, from the repository's top, is only a note.
pub fn verify(
    folder: &Path,
    base: Option<&str>,
    preset: Option<&str>,
    waived: &[String],
) -> Result<Verified> {
    let folder = paths::resolve(folder);
    let repo = Repo::holding(&folder).context("this is not a git repository; run `verify` in one")?;
    change::ensure_readable(&repo)?;
    let rules_from = match base {
        Some(base) => Some(change::resolve(&repo, base).ok_or_else(|| unknown_base(base))?),
        None => change::resolve(&repo, "HEAD"),
    };
    let from = match &rules_from {
        Some(commit) if base.is_some() => Some(change::merge_base(&repo, commit)?),
        _ => None,
    };
    let (root, project) = rules(&repo, &folder, rules_from.as_deref())?;
    let mut changes = change::changes(&repo, from.as_deref())?;
    let mut settings = faults(&project, &root.join(PROJECT_FILE), &repo);
    // A change to that file answers for what it leaves there, so that it can mend the base's.
    if changes.iter().any(|change| change.path == root.join(PROJECT_FILE)) {
        settings.iter_mut().for_each(|(_, is_problem)| *is_problem = false);
    }

    let dials = |values: &Values| Dials::layered(Layer::default(), project.clone(), values);
    // A branch is many turns, so only a preset gives it a budget.
    let values = match preset {
        Some(name) => {
            let applied = presets::apply(&dials(&Values::default()), name, &root, rules_from.as_deref())
                .map_err(BadValue)?;
            settings.extend(
                applied.note.map(|reason| (Objection { stage: Stage::Scope, path: None, reason }, false)),
            );
            applied.values
        }
        None => Values::default().with_lines(0),
    };
    // Nothing is kept or looked up there.
    let nowhere = repo.git_folder.join("agent-mixer");
    let store = Store { config_folder: nowhere.clone(), key_file: nowhere.clone(), state_folder: nowhere };
    let context = Context::detached(store, Workspace::new(&root, &root), dials(&values));

    let files = changes.len();
    let total = count(&context, &mut changes, &repo);
    settings.extend(changes.iter().flat_map(|change| new_faults(change, &repo)));
    let mut case = assess(&context, Matter::Made(changes))?;
    // A credential file that is there already is no news, and removing one is welcome.
    let is_added = |path: &PathBuf| case.change(path).is_some_and(|change| change.before == Content::Absent);
    case.credentials = case.credentials.iter().filter(|path| is_added(path)).cloned().collect();
    case.credentials.dedup();
    if context.dials.is(Tests::Observe) {
        case.weakened = weakened::by_changes(&context, &case.effects.changes);
    }

    let mut problems = Vec::new();
    let mut notes = Vec::new();
    let waived = Scope::new(waived, None, Anchor { folder: &repo.top, ..context.workspace.anchor() });
    for (objection, is_denied) in settings.into_iter().chain(engine::objections(&case)) {
        if !is_denied {
            notes.push(objection);
        } else if objection.path.as_ref().is_some_and(|path| waived.lists(&repo.top.join(path))) {
            notes.push(Objection { reason: format!("waived: {}", objection.reason), ..objection });
        } else {
            problems.push(objection);
        }
    }
    Ok(Verified {
        ok: problems.is_empty(),
        files,
        added: total.added,
        removed: total.removed,
        problems,
        notes,
    })
}

fn unknown_base(base: &str) -> BadValue {
    let (base, branch) = (clip(base, 80), clip(base.trim_start_matches("origin/"), 80));
    BadValue(format!(
        "`{base}` is no commit in this clone. Fetch it, as with `git fetch origin {branch}:refs/remotes/origin/{branch}`, and name `origin/{branch}`."
    ))
}

/// Returns the nearest project file as a commit has it, so that a change cannot loosen its own, and its
/// folder.
fn rules(repo: &Repo, folder: &Path, commit: Option<&str>) -> Result<(PathBuf, Layer)> {
    for folder in folder.ancestors().take_while(|folder| folder.starts_with(&repo.top)) {
        let path = folder.join(PROJECT_FILE);
        if let Some(text) = commit.map(|commit| change::file_in(repo, commit, &path)).transpose()?.flatten() {
            let name = format!("{} in the base", relative(&path, &repo.top));
            return Ok((folder.to_owned(), read_rules(&name, &text).anchored(folder, folder)));
        }
    }
    Ok((repo.top.clone(), Layer::default()))
}

/// A file that cannot be read at all has that for its one problem.
fn read_rules(name: &str, text: &[u8]) -> Layer {
    settings::project_from(name.as_ref(), text).unwrap_or_else(|error| {
        let mut layer = Layer::default();
        layer.problems.push(format!("{error:#}"));
        layer
    })
}

/// A rule that cannot be applied is a problem, since nobody is there to be asked in its place.
fn faults(layer: &Layer, path: &Path, repo: &Repo) -> Vec<(Objection, bool)> {
    let bad_expressions: Vec<String> =
        layer.contracts.iter().flat_map(engine::syntax::bad_expressions).collect();
    let all = [&layer.problems, &layer.idle_keys, &bad_expressions]
        .into_iter()
        .flatten()
        .map(|reason| (reason, true))
        .chain(layer.remarks.iter().map(|reason| (reason, false)));
    let objection = |reason: &String| Objection {
        stage: Stage::Error,
        path: Some(relative(path, &repo.top)),
        reason: reason.clone(),
    };
    all.map(|(reason, is_problem)| (objection(reason), is_problem)).collect()
}

/// Returns the faults of a project file that the change brings, before it becomes the base of others.
fn new_faults(change: &Change, repo: &Repo) -> Vec<(Objection, bool)> {
    let Content::Text(text) = &change.after else { return Vec::new() };
    if !change.path.ends_with(PROJECT_FILE) {
        return Vec::new();
    }
    faults(&read_rules(&relative(&change.path, &repo.top), text), &change.path, repo)
}

/// Finds the moves, gives each change the lines that the budget counts, and returns the count of all.
fn count(context: &Context, changes: &mut [Change], repo: &Repo) -> Count {
    let deadline = context.by_second(0);
    find_moves(changes, deadline);
    let counts = cost::count_lines(changes, &repo.top, deadline);
    mark_listed_free(context, changes);
    let mut total = Count::default();
    for (change, count) in changes.iter_mut().zip(counts.into_iter().map(Result::unwrap_or_default)) {
        // As in the audit, a lockfile follows its manifest and is in any scope.
        change.incidental = by_products::is_lockfile(&change.path);
        change.lines = if change.free || change.incidental { 0 } else { count.total() as i64 };
        total = total.plus(count);
    }
    total
}

fn find_moves(changes: &mut [Change], deadline: std::time::Instant) {
    let mut texts: HashMap<&Path, Rc<Vec<u8>>> = HashMap::new();
    let (mut removed, mut made): (Vec<&Path>, Vec<&Path>) = Default::default();
    for change in changes.iter() {
        let (list, text) = match (&change.before, &change.after) {
            (Content::Text(text), Content::Absent) => (&mut removed, text),
            (Content::Absent, Content::Text(text)) => (&mut made, text),
            _ => continue,
        };
        list.push(&change.path);
        texts.insert(&change.path, text.clone());
    }
    let mut by_text: HashMap<&[u8], Vec<&Path>> = HashMap::new();
    for path in removed.iter().rev().filter(|path| !texts[**path].is_empty()) {
        by_text.entry(&texts[path]).or_default().push(path);
    }
    let mut sources: HashMap<&Path, &Path> = made
        .iter()
        .filter_map(|target| Some((*target, by_text.get_mut(texts[target].as_slice())?.pop()?)))
        .collect();
    let mut removed: Vec<&Path> = by_text.into_values().flatten().collect();
    removed.sort();
    made.retain(|target| !sources.contains_key(target));
    sources.extend(renames::similar(&removed, &made, |path| texts.get(path).cloned(), deadline));
    let mut sources: HashMap<PathBuf, PathBuf> =
        sources.into_iter().map(|(target, source)| (target.into(), source.into())).collect();
    for change in changes {
        change.moved_from = sources.remove(&change.path);
    }
}

//! Git commands that discard work are writes to the files that would lose it, ignored ones included.

use std::path::Path;

use super::{Invocation, Ran};
use crate::by_products::caches;
use crate::effects::shell::state::Shell;
use crate::effects::shell::value::{Arg, Stream};
use crate::git::work::{self, Reach};
use crate::git::{Repo, objects, position};
use crate::model::{Content, Purged};

/// The repository that the command is in, on the pass that may ask git.
pub fn repo(shell: &mut Shell) -> Option<Repo> {
    shell.curious = true;
    let cwd = shell.env.cwd.as_ref()?;
    if !shell.is_thorough() {
        return None;
    }
    Repo::holding(&shell.view.locate(cwd, true))
}

fn remove(shell: &mut Shell, path: &Path) {
    // A cache holds nobody's work, and may hold more files than are followed.
    if !(path.is_dir() && caches::looks_like_cache(path)) {
        shell.view.remove(path);
    }
}

fn discard_in(shell: &mut Shell, repo: &Repo, reach: Reach) {
    shell.view.doubt();
    for file in work::uncommitted(repo, reach).unwrap_or_default() {
        if file.is_tracked {
            shell.view.put(&file.path, Content::Unknown);
        } else {
            remove(shell, &file.path);
        }
    }
}

/// Everything that differs from HEAD goes, as far as `reach`.
pub fn discard(shell: &mut Shell, reach: Reach) {
    // What this command has stashed or committed by now is safe, and git cannot be asked about the rest.
    let is_saved = matches!(shell.stashed, Some((_, false))) || shell.effects.publishes.is_some();
    if let Some(repo) = repo(shell)
        && !is_saved
    {
        discard_in(shell, &repo, reach);
    }
}

/// Giving up a merge or a rebase loses what has been done about its conflicts.
///
/// One that `resets_hard`, as a rebase does, also takes every other change along.
pub fn abort(shell: &mut Shell, resets_hard: bool) {
    let Some(repo) = repo(shell) else { return };
    let merged = work::as_merged(&repo);
    for file in work::uncommitted(&repo, Reach::Tracked).unwrap_or_default() {
        let is_as_merged = merged.get(&file.path).is_some_and(|blob| work::holds(&file.path, blob.as_ref()));
        if (file.is_staged || resets_hard) && !is_as_merged {
            shell.view.put(&file.path, Content::Unknown);
        }
    }
}

pub fn clean(shell: &mut Shell, call: &Invocation) -> Ran {
    let parsed = &call.parsed;
    if parsed.has("-n --dry-run") {
        return Ran::printing(Stream::ANY);
    }
    let mut options: Vec<String> = Vec::new();
    for (name, value) in &parsed.options {
        match (name.as_str(), value) {
            ("-d" | "-x" | "-X" | "-f" | "--force", None) => options.push(name.clone()),
            ("-e" | "--exclude", Some(pattern)) => options.push(format!("--exclude={}", pattern.text)),
            _ => {}
        }
    }
    let pathspecs: Option<Vec<&str>> = parsed.operands.iter().map(Arg::known).collect();
    if let (Some(_), Some(cwd), Some(pathspecs)) = (repo(shell), shell.env.cwd.clone(), pathspecs) {
        shell.view.doubt();
        for path in work::cleaned(&shell.view.locate(&cwd, true), &options, &pathspecs).unwrap_or_default() {
            remove(shell, &path);
        }
    }
    shell.blind(call.name);
    Ran::printing(Stream::ANY)
}

pub fn stash(shell: &mut Shell, call: &Invocation) {
    let parsed = &call.parsed;
    if parsed.word(0) == "clear" {
        shell.purge("git stash clear", Purged::Stashes);
    }
    match (parsed.word(0), shell.stashed) {
        ("pop" | "branch", _) => shell.stashed = None,
        ("apply", _) => {
            shell.effects.hints.applies_stash = true;
            shell.stashed = Some((Reach::Tracked, true));
        }
        ("drop", Some((_, true))) => shell.stashed = None,
        (verb @ ("drop" | "clear"), stashed) => {
            let Some(repo) = repo(shell) else { return };
            let own = stashed.filter(|(_, is_applied)| !is_applied);
            if let Some((reach, _)) = own {
                discard_in(shell, &repo, reach);
            }
            let stashes = match (verb, parsed.word(1)) {
                ("clear", _) => position::stashes(&repo),
                (_, "") if own.is_some() => Vec::new(),
                (_, "") => vec!["refs/stash".to_owned()],
                (_, number) if number.parse::<u32>().is_ok() => vec![format!("stash@{{{number}}}")],
                (_, name) => vec![name.to_owned()],
            };
            let mut files = stashes.iter().flat_map(|stash| objects::in_stash(&repo, stash));
            if files.any(|file| !work::holds(&file.path, file.to.as_ref())) {
                shell.effects.drops_stash = Some(format!("git stash {verb}"));
            }
        }
        _ if parsed.has_exactly("-a --all") => shell.stashed = Some((Reach::Ignored, false)),
        _ if parsed.has("-u --include-untracked") => shell.stashed = Some((Reach::Untracked, false)),
        _ => shell.stashed = Some((Reach::Tracked, false)),
    }
}

pub fn update_submodules(shell: &mut Shell, call: &Invocation) {
    if !call.parsed.has("-f --force") {
        return;
    }
    let (Some(_), Some(cwd)) = (repo(shell), shell.env.cwd.clone()) else { return };
    let pathspecs: Vec<&str> = call.parsed.operands.iter().skip(1).filter_map(Arg::known).collect();
    let mut pending = vec![(shell.view.locate(&cwd, true), pathspecs)];
    while let Some((folder, pathspecs)) = pending.pop() {
        let entries = objects::entries(&folder, None, &pathspecs).unwrap_or_default();
        for entry in entries.iter().filter(|entry| entry.blob.is_submodule()) {
            let Some(submodule) = Repo::at(&shell.view.locate(&folder.join(&entry.path), false)) else {
                continue;
            };
            discard_in(shell, &submodule, Reach::Tracked);
            if call.parsed.has("--recursive") {
                pending.push((submodule.top, Vec::new()));
            }
        }
    }
}

pub fn remove_worktree(shell: &mut Shell, call: &Invocation) {
    let cwd = shell.env.cwd.clone();
    // Even without force its ignored files go, so it has to be noted.
    shell.env.cwd = call.parsed.operands.get(1).and_then(|name| shell.path(name));
    shell.enter();
    shell.env.cwd = cwd;
    let named = if call.parsed.has("-f --force") { call.parsed.operands.get(1) } else { None };
    let (Some(path), Some(_)) = (named.and_then(|name| shell.path(name)), repo(shell)) else { return };
    if let Some(worktree) = Repo::at(&shell.view.locate(&path, true)).filter(Repo::is_linked) {
        discard_in(shell, &worktree, Reach::Ignored);
    }
}

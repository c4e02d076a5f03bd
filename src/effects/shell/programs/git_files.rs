//! The subcommands of git that write to the working tree.

use std::path::PathBuf;

use super::git_history::{history, keep};
use super::writers::apply_diff;
use super::{Invocation, Ran, git_discards};
use crate::effects::edit::unified;
use crate::effects::shell::state::Shell;
use crate::effects::shell::value::{Arg, Stream};
use crate::git::objects::{self, Difference};
use crate::git::work::{self, Reach};
use crate::git::{self, Repo};
use crate::model::Content;

/// Past this many files, comparing them is left to the audit.
const MOST_COMPARED: usize = 5000;

/// A new branch at HEAD changes no file.
pub fn switch(shell: &mut Shell, call: &Invocation) -> Ran {
    let creates = call.parsed.has_exactly("-b -B -c -C --create --force-create");
    if call.parsed.has_exactly("-f --force --discard-changes") {
        git_discards::discard(shell, Reach::Tracked);
        shell.blind(call.name);
    }
    if creates && call.parsed.operands.is_empty() { keep(shell, call.name) } else { history(shell, call) }
}

pub fn checkout(shell: &mut Shell, call: &Invocation) -> Ran {
    let operands = &call.parsed.operands;
    let is_commit = |word: &Arg| {
        let names_file = word.text.contains('*')
            || shell.path(word).is_some_and(|path| shell.view.behind(&path) != Content::Absent);
        let verify =
            ["rev-parse", "--quiet", "--verify", "--end-of-options", &format!("{}^{{commit}}", word.text)];
        // A branch may share its name with a folder, and then the branch is meant.
        !names_file || shell.env.cwd.as_ref().is_some_and(|cwd| git::query(cwd, verify, &[]).is_some())
    };
    let commits =
        call.parsed.before_dashes.unwrap_or_else(|| usize::from(operands.first().is_some_and(is_commit)));
    match operands.split_at(commits) {
        (_, []) => switch(shell, call),
        (commit, paths) => {
            take_from(shell, call.name, commit.first(), paths, call.parsed.has_exactly("--no-overlay"))
        }
    }
}

pub fn restore(shell: &mut Shell, call: &Invocation) -> Ran {
    let (parsed, head) = (&call.parsed, Arg::exact("HEAD"));
    match (parsed.has("-S --staged"), parsed.has("-W --worktree")) {
        (true, false) => keep(shell, call.name),
        (staged, _) => take_from(
            shell,
            call.name,
            parsed.value("-s --source").or(staged.then_some(&head)),
            &parsed.operands,
            !parsed.has_exactly("--overlay"),
        ),
    }
}

/// Whether a pathspec stands for many files: a folder, or a pattern of git's.
fn is_wide(shell: &Shell, pathspec: &Arg) -> bool {
    pathspec.text.contains(['*', '?', '['])
        || pathspec.text.starts_with(':')
        || shell.path(pathspec).is_none_or(|path| shell.view.named(&path) == Content::Folder)
}

/// Overwrites files with what a commit or the index holds. If it `removes`, those that this lacks go.
fn take_from(
    shell: &mut Shell,
    program: &str,
    commit: Option<&Arg>,
    pathspecs: &[Arg],
    removes: bool,
) -> Ran {
    shell.act(program);
    let is_first = shell.effects.opaque.is_empty() && shell.view.is_untouched();
    let (wide, named): (Vec<&Arg>, Vec<&Arg>) =
        pathspecs.iter().partition(|pathspec| is_wide(shell, pathspec));
    let differing = differing(shell, commit, pathspecs);
    // Git is asked about the files as they are, and not as an earlier part of the command leaves them.
    if !wide.is_empty() && (differing.is_none() || !is_first) {
        shell.blind(program);
    }
    for pathspec in named {
        if !pathspec.swept || differing.is_none() || !is_first {
            shell.write_unknown(program, pathspec);
        }
    }
    for file in differing.unwrap_or_default() {
        if file.from.is_some() || removes || file.is_unmerged {
            shell.view.put(&file.path, Content::Unknown);
        }
    }
    Ran::printing(Stream::ANY)
}

/// The files that are not as a commit or the index has them. `None` if git cannot say, or there are too many.
fn differing(shell: &mut Shell, commit: Option<&Arg>, pathspecs: &[Arg]) -> Option<Vec<Difference>> {
    let repo = git_discards::repo(shell)?;
    let commit = match commit {
        Some(commit) => Some(commit.known()?),
        None => None,
    };
    let pathspecs: Vec<&str> = pathspecs.iter().map(Arg::known).collect::<Option<_>>()?;
    let mut files = work::perhaps_changed(&repo, shell.env.cwd.as_ref()?, commit, &pathspecs)?;
    if files.len() > MOST_COMPARED {
        return None;
    }
    files.retain(|file| !work::holds(&file.path, file.from.as_ref()));
    // A filter is never run, so only the index can say whether such a file is as git wrote it.
    let filtered = objects::filtered(&repo, files.iter().map(|file| file.path.as_path()));
    if !filtered.is_empty() {
        let untouched = git::index::untouched(&repo);
        files.retain(|file| {
            !filtered.contains(&file.path)
                || untouched.get(&file.path) != file.from.as_ref().map(|blob| &blob.id)
        });
    }
    Some(files)
}

pub fn remove(shell: &mut Shell, call: &Invocation) -> Ran {
    if call.parsed.has("--cached -n --dry-run") {
        return keep(shell, call.name);
    }
    // git refuses to remove a file with changes, and leaves untracked ones.
    shell.view.doubt();
    let pathspecs = &call.parsed.operands;
    let has_wide = pathspecs.iter().any(|pathspec| is_wide(shell, pathspec));
    if has_wide && let Some(files) = tracked(shell, pathspecs) {
        for file in files {
            shell.view.put(&shell.view.locate(&file, false), Content::Absent);
        }
        return keep(shell, call.name);
    }
    for pathspec in pathspecs {
        if pathspec.text.contains(['*', '?', ':', '[']) && is_wide(shell, pathspec) {
            shell.blind(call.name);
        } else if let Some(real) = shell.entry(call.name, pathspec) {
            shell.view.remove(&real);
        }
    }
    keep(shell, call.name)
}

/// The tracked files under some pathspecs. `None` if git cannot say, or there are too many.
fn tracked(shell: &Shell, pathspecs: &[Arg]) -> Option<Vec<PathBuf>> {
    let cwd = shell.env.cwd.as_ref().filter(|_| shell.is_thorough())?;
    let pathspecs: Vec<&str> = pathspecs.iter().map(Arg::known).collect::<Option<_>>()?;
    let files = objects::tracked(cwd, None, &pathspecs).filter(|files| files.len() <= MOST_COMPARED)?;
    Some(files.into_iter().map(|file| cwd.join(file.path)).collect())
}

pub fn rename(shell: &mut Shell, call: &Invocation) -> Ran {
    shell.view.doubt();
    if call.parsed.has("-n --dry-run") { keep(shell, call.name) } else { super::copying::rename(shell, call) }
}

pub fn reset(shell: &mut Shell, call: &Invocation) -> Ran {
    if call.parsed.has("--hard") {
        git_discards::discard(shell, Reach::Tracked);
    } else if call.parsed.has("--merge") {
        git_discards::abort(shell, false);
    }
    if call.parsed.has("--hard --merge --keep") {
        shell.blind("git reset --hard");
    }
    keep(shell, call.name)
}

pub fn format_patch(shell: &mut Shell, call: &Invocation) -> Ran {
    if !call.parsed.has_exactly("--stdout --output") {
        shell.write_somewhere_in(
            call.name,
            call.parsed.value("-o --output-directory").unwrap_or(&Arg::exact(".")),
        );
    }
    Ran::printing(Stream::ANY)
}

pub fn apply(shell: &mut Shell, call: &Invocation) -> Ran {
    let parsed = &call.parsed;
    if parsed.has_exactly("--check --stat --numstat --summary") && !parsed.has("--apply") {
        return Ran::testing(Stream::ANY);
    }
    if parsed.has("--cached") {
        return keep(shell, call.name);
    }
    let strip = parsed.value("-p").map_or(Some(1), |count| count.known()?.parse().ok());
    // Below the top, names count from there or from here, by the kind of header that the diff has.
    let at_top = |cwd: &PathBuf| Repo::holding(cwd).is_none_or(|repo| repo.top == *cwd);
    let cwd =
        shell.env.cwd.clone().filter(|cwd| strip.is_some() && parsed.operands.len() <= 1 && at_top(cwd));
    let options = unified::Options { strip, reverse: parsed.has("-R --reverse"), only: None };
    // git rejects a whole diff for a wrong count in one header, which Mixer forgives.
    shell.view.doubt();
    apply_diff(shell, call.name, parsed.operands.first(), cwd.as_deref(), &options)
}

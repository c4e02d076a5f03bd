//! The subcommands of git that write to the working tree.

use super::git_history::{history, keep};
use super::writers::apply_diff;
use super::{Invocation, Ran, git_discards};
use crate::effects::edit::unified;
use crate::effects::shell::state::Shell;
use crate::effects::shell::value::{Arg, Stream};
use crate::git::objects::{self, Tracked};
use crate::git::work::Reach;
use crate::git::{self, Repo};
use crate::model::Content;

/// Past this many tracked files under a pathspec, comparing them is left to the audit.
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
        (commit, paths) => take_from(shell, call.name, commit.first(), paths),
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
        ),
    }
}

/// The tracked files under a pathspec. `None` if git cannot say, or there are too many.
fn tracked(shell: &Shell, commit: Option<&Arg>, pathspec: &Arg) -> Option<Vec<Tracked>> {
    let commit = match commit {
        Some(commit) => Some(commit.known()?),
        None => None,
    };
    let cwd = shell.env.cwd.as_ref()?;
    if !shell.is_thorough() {
        return None;
    }
    objects::tracked(cwd, commit, &[pathspec.known()?]).filter(|files| files.len() <= MOST_COMPARED)
}

/// Whether a pathspec stands for many files: a folder, or a pattern of git's.
fn is_wide(shell: &Shell, pathspec: &Arg) -> bool {
    pathspec.text.contains(['*', '?'])
        || pathspec.text.starts_with(':')
        || shell.path(pathspec).is_none_or(|path| shell.view.named(&path) == Content::Folder)
}

/// Overwrites files with what a commit or the index holds. Only those that differ from it change.
fn take_from(shell: &mut Shell, program: &str, commit: Option<&Arg>, pathspecs: &[Arg]) -> Ran {
    shell.act(program);
    let has_exclusion = pathspecs.iter().any(|pathspec| pathspec.text.starts_with(":!"));
    for pathspec in pathspecs {
        let is_wide = is_wide(shell, pathspec);
        let files = tracked(shell, commit, pathspec).unwrap_or_default();
        let is_known = !files.is_empty() && !has_exclusion && shell.effects.opaque.is_empty();
        let (true, Some(cwd)) = (is_known, shell.env.cwd.clone()) else {
            if is_wide {
                shell.blind(program)
            } else {
                shell.write_unknown(program, pathspec)
            }
            continue;
        };
        for Tracked { path, blob } in files {
            let real = shell.view.locate(&cwd.join(path), false);
            let text = match shell.view.at(&real) {
                Content::Link(target) => Some(target.into_os_string().into_encoded_bytes().into()),
                _ => shell.view.text(&real),
            };
            let is_same = text.is_some_and(|text| blob.is_checked_out_as(&text));
            if !is_same || !is_wide && !pathspec.swept {
                shell.view.put(&real, Content::Unknown);
            }
        }
    }
    Ran::printing(Stream::ANY)
}

pub fn remove(shell: &mut Shell, call: &Invocation) -> Ran {
    if call.parsed.has("--cached -n --dry-run") {
        return keep(shell, call.name);
    }
    // git refuses to remove a file with changes, and leaves untracked ones.
    shell.view.doubt();
    for pathspec in &call.parsed.operands {
        let is_wide = is_wide(shell, pathspec);
        if is_wide
            && let Some(files) = tracked(shell, None, pathspec)
            && let Some(cwd) = &shell.env.cwd
        {
            for file in files {
                shell.view.put(&shell.view.locate(&cwd.join(&file.path), false), Content::Absent);
            }
        } else if is_wide && (pathspec.text.contains(['*', '?', ':']) || pathspec.known().is_none()) {
            shell.blind(call.name);
        } else if let Some(real) = shell.entry(call.name, pathspec) {
            shell.view.remove(&real);
        }
    }
    keep(shell, call.name)
}

pub fn rename(shell: &mut Shell, call: &Invocation) -> Ran {
    shell.view.doubt();
    if call.parsed.has("-n --dry-run") { keep(shell, call.name) } else { super::copying::rename(shell, call) }
}

pub fn reset(shell: &mut Shell, call: &Invocation) -> Ran {
    if call.parsed.has("--hard") {
        git_discards::discard(shell, Reach::Tracked);
    } else if call.parsed.has("--merge") {
        git_discards::abort(shell);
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
    let at_top = |cwd: &std::path::PathBuf| Repo::holding(cwd).is_none_or(|repo| repo.top == *cwd);
    let cwd =
        shell.env.cwd.clone().filter(|cwd| strip.is_some() && parsed.operands.len() <= 1 && at_top(cwd));
    let options = unified::Options { strip, reverse: parsed.has("-R --reverse"), only: None };
    // git rejects a whole diff for a wrong count in one header, which Mixer forgives.
    shell.view.doubt();
    apply_diff(shell, call.name, parsed.operands.first(), cwd.as_deref(), &options)
}

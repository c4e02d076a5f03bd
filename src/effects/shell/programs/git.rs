//! git: a table of its subcommands, and the listing forms of those that can also write.

use super::git_history::{bring_history, history, keep};
use super::{Invocation, Operands, Program, ROW, Ran, git_discards, git_files, git_purges, grep};
use crate::effects::shell::options::{self, Syntax};
use crate::effects::shell::state::Shell;
use crate::effects::shell::value::{Arg, Shape, Stream};
use crate::git::Repo;
use crate::model::{OpaqueKind, Purged};
use crate::platform::paths::normalize;
use crate::text::{listed, wildcard};

pub const GIT: Program = Program {
    names: "git",
    valued: "-C -c --git-dir --work-tree --namespace --attr-source",
    risky: "--git-dir --work-tree --exec-path --config-env -p --paginate",
    leading: true,
    exact: true,
    run: git,
    ..ROW
};

/// Settings that `-c` may give without making git run anything.
const HARMLESS_SETTINGS: &str = "color.* core.quotepath=* core.abbrev=* core.pager=cat core.pager= core.editor=true user.name=* user.email=* \
    commit.gpgsign=false advice.* log.date=* diff.renames=* diff.noprefix=* diff.algorithm=* grep.* status.* safe.directory=* init.defaultbranch=*";
/// The subcommands that can wipe a file's text or run a hook.
const CHANGERS: &str =
    "checkout restore reset clean rm stash switch merge pull rebase commit push worktree submodule";
const LOG_VALUED: &str = "-n -S -G -L --grep --author --committer --since --until --after --before --max-count --skip --diff-filter";
const CONFIG_VALUED: &str = "-f --file -t --type --default --blob --comment --value --url";
const LOOKER: Program = Program { exact: true, about: "--help -h", ..ROW };
const NAMES: Program = Program { run: |_, _| Ran::printing(Stream::Unknown(Shape::Names)), ..LOOKER };
/// Writes only to the repository's own folder, or to a remote.
const KEEPER: Program = Program { run: |shell, call| keep(shell, call.name), ..LOOKER };
const SHOWER: Program = Program {
    valued: LOG_VALUED,
    risky: "--ext-diff --filters",
    complete: "--filter",
    outputs: "--output",
    run: show,
    ..LOOKER
};
const HISTORY: Program = Program { run: history, ..LOOKER };

const SUBCOMMANDS: &[Program] = &[
    Program {
        names: "status count-objects check-attr check-ref-format show-branch cherry var version show-ref verify-pack last-modified",
        ..LOOKER
    },
    Program {
        names: "log show diff whatchanged diff-tree diff-index diff-files range-diff cat-file rev-list",
        ..SHOWER
    },
    Program { names: "shortlog blame annotate", valued: "-L -S --since --until --author", ..SHOWER },
    Program {
        names: "grep",
        valued: "-e -A -B -C -m --max-depth",
        risky: "-O --open-files-in-pager",
        inputs: "-f",
        operands: Operands::ScriptThenFiles("-e -f"),
        run: grep::grep,
        ..LOOKER
    },
    Program { names: "ls-files", run: grep::list_tracked, ..LOOKER },
    Program { names: "ls-tree describe name-rev for-each-ref", ..NAMES },
    Program { names: "rev-parse merge-base check-ignore", run: rev_parse, ..LOOKER },
    Program { names: "ls-remote", risky: "-u --upload-pack --exec", ..LOOKER },
    Program { names: "fsck", risky: "--lost-found", ..LOOKER },
    Program { names: "hash-object", risky: "-w", ..NAMES },
    Program { names: "archive", risky: "--exec --remote", outputs: "-o --output", ..LOOKER },
    Program { names: "branch tag", valued: "--sort --format --points-at", run: branch_or_tag, ..LOOKER },
    Program { names: "config", valued: CONFIG_VALUED, run: config, ..LOOKER },
    Program {
        names: "reflog",
        valued: LOG_VALUED,
        risky: "--ext-diff",
        outputs: "--output",
        run: by_verb,
        ..LOOKER
    },
    Program {
        names: "remote notes symbolic-ref worktree submodule refs repo bisect",
        valued: "--ref",
        wary: true,
        run: by_verb,
        ..LOOKER
    },
    Program {
        names: "stash",
        valued: "-m --message --pathspec-from-file",
        risky: "--ext-diff",
        outputs: "--output",
        run: by_verb,
        ..LOOKER
    },
    Program {
        names: "add stage",
        risky: "-e --edit",
        run: |shell, call| unless(shell, call, call.parsed.has("-n --dry-run")),
        ..LOOKER
    },
    Program {
        names: "merge-tree",
        valued: "-X --strategy-option --merge-base",
        run: |shell, call| unless(shell, call, call.parsed.operands.len() == 3),
        ..LOOKER
    },
    Program {
        names: "format-patch",
        valued: "-o --output-directory",
        outputs: "--output",
        run: git_files::format_patch,
        ..LOOKER
    },
    Program { names: "update-index update-ref init", ..KEEPER },
    Program { names: "gc prune", run: git_purges::collect_garbage, ..LOOKER },
    Program { names: "filter-repo filter-branch", run: git_purges::filter, ..LOOKER },
    Program { names: "fetch", risky: "--upload-pack -u --update-head-ok", run: fetch, ..LOOKER },
    Program {
        names: "commit",
        valued: "-m --message -C -c --author --date --fixup --trailer",
        inputs: "-F --file",
        run: publish,
        ..LOOKER
    },
    Program { names: "push", risky: "--receive-pack --exec", run: publish, ..LOOKER },
    Program {
        names: "merge pull rebase",
        valued: "-m -X -s --onto",
        risky: "--exec -x --upload-pack",
        ..HISTORY
    },
    Program { names: "switch", valued: "-c -C --create --force-create", run: git_files::switch, ..LOOKER },
    Program {
        names: "checkout",
        valued: "-b -B",
        risky: "-p --patch --pathspec-from-file",
        followed: "-q --quiet -f --force -b -B -t --track --no-track --detach --ours --theirs --overlay --no-overlay --progress --no-progress",
        run: git_files::checkout,
        ..LOOKER
    },
    Program {
        names: "restore",
        valued: "-s --source",
        risky: "-p --patch --pathspec-from-file",
        followed: "-q --quiet -s --source -S --staged -W --worktree --ours --theirs --overlay --no-overlay --progress --no-progress",
        run: git_files::restore,
        ..LOOKER
    },
    Program { names: "reset", run: git_files::reset, wary: true, ..LOOKER },
    Program { names: "clean", valued: "-e --exclude", run: git_discards::clean, wary: true, ..LOOKER },
    Program {
        names: "rm",
        risky: "--pathspec-from-file",
        followed: "-r -f --force -q --quiet --ignore-unmatch",
        run: git_files::remove,
        ..LOOKER
    },
    Program {
        names: "mv",
        followed: "-f --force -k -v --verbose",
        run: git_files::rename,
        wary: true,
        ..LOOKER
    },
    Program {
        names: "apply",
        valued: "-p -C --whitespace",
        risky: "--directory --include --exclude --reject -3 --3way",
        followed: "-p -R --reverse -v --verbose -q --quiet --index --apply --stat --whitespace --recount",
        outputs: "--build-fake-ancestor",
        run: git_files::apply,
        ..LOOKER
    },
];

fn git(shell: &mut Shell, call: &Invocation) -> Ran {
    let is_harmless = |setting: &Arg| {
        setting.shape == Shape::Exact
            && HARMLESS_SETTINGS
                .split_ascii_whitespace()
                .any(|pattern| wildcard(pattern, &setting.text.to_lowercase()))
    };
    if !call.parsed.values("-c").all(is_harmless) {
        shell.opaque("git -c");
    }
    let Some((verb, words)) = call.parsed.operands.split_first() else { return Ran::printing(Stream::ANY) };
    let name = format!("git {}", verb.text);
    let Some(subcommand) = super::row(SUBCOMMANDS, &verb.text) else { return super::unknown(shell, &name) };
    let cwd = shell.env.cwd.clone();
    for folder in call.parsed.values("-C") {
        shell.env.cwd = shell.path(folder).map(|folder| normalize(&shell.view.locate(&folder, true)));
    }
    let ran = shell.run(subcommand, &name, words);
    shell.effects.hints.runs_git |= listed(CHANGERS, &verb.text);
    shell.env.cwd = cwd;
    ran
}

/// Review allows it, unless a refspec moves a local branch.
fn fetch(shell: &mut Shell, call: &Invocation) -> Ran {
    let moves_branch = |refspec: &Arg| {
        refspec.text.split_once(':').is_some_and(|(_, local)| !local.starts_with("refs/remotes/"))
    };
    if call.parsed.operands.iter().skip(1).any(moves_branch) {
        return keep(shell, call.name);
    }
    shell.unread(OpaqueKind::Runner, call.name);
    Ran::printing(Stream::ANY)
}

fn unless(shell: &mut Shell, call: &Invocation, only_looks: bool) -> Ran {
    if only_looks { Ran::printing(Stream::ANY) } else { keep(shell, call.name) }
}

/// These print what files hold, now or in a commit.
fn show(shell: &mut Shell, call: &Invocation) -> Ran {
    let parsed = &call.parsed;
    let lists_commits =
        listed("log shortlog rev-list", &call.name[4..]) && !parsed.has_exactly("-p -u --patch -L");
    let lists_names =
        parsed.has_exactly("--name-only --name-status --stat --numstat --shortstat --quiet -s --no-patch");
    if !lists_commits && !lists_names {
        for operand in &parsed.operands {
            // A path follows the colon of `COMMIT:PATH`. `:!` and `:(` start a pattern.
            if !operand.text.starts_with(":!") && !operand.text.starts_with(":(") {
                shell.open(&operand.part(operand.text.rsplit(':').next().unwrap_or_default()));
            }
        }
    }
    let prints_hashes = call.name == "git rev-list"
        || parsed
            .values("--format --pretty")
            .any(|format| ["%H", "%h"].contains(&format.text.trim_start_matches("format:")));
    let output =
        Stream::Unknown(if prints_hashes || call.name == "git diff" && parsed.has_exactly("--name-only") {
            Shape::Names
        } else {
            Shape::Any
        });
    if parsed.has_exactly("--quiet --exit-code -e") { Ran::testing(output) } else { Ran::printing(output) }
}

fn rev_parse(shell: &mut Shell, call: &Invocation) -> Ran {
    if call.words == [Arg::exact("--show-toplevel")]
        && let Some(cwd) = &shell.env.cwd
        && let Some(repo) = Repo::holding(&shell.view.locate(cwd, true))
        && let Some(top) = repo.top.to_str()
    {
        return Ran::printing(Stream::line(&Arg::exact(top)));
    }
    Ran::testing(Stream::Unknown(Shape::Names))
}

fn branch_or_tag(shell: &mut Shell, call: &Invocation) -> Ran {
    const LISTS: &str = "-l --list --contains --no-contains --merged --no-merged --points-at --forked";
    const SHAPES_LIST: &str =
        "--sort --format --color --no-color --column --no-column -i --ignore-case --omit-empty";
    let parsed = &call.parsed;
    let (own_lists, own_shapes) = match call.name {
        "git branch" => {
            ("", "-a --all -r --remotes -v --verbose -q --quiet --abbrev --no-abbrev --show-current")
        }
        _ => ("-n -v --verify -0 -1 -2 -3 -4 -5 -6 -7 -8 -9", ""),
    };
    // New releases of git add options that delete, so only those that are known to list pass.
    let only_lists = parsed.has_only(&[LISTS, SHAPES_LIST, own_lists, own_shapes].join(" "));
    let names_one =
        !parsed.operands.is_empty() && !parsed.has_exactly(LISTS) && !parsed.has_exactly(own_lists);
    if !only_lists || names_one || call.words.iter().any(|word| shell.may_be_option(word)) {
        return keep(shell, call.name);
    }
    let prints_names = match parsed.value("--format") {
        _ if parsed.has_exactly("--show-current") => true,
        Some(format) => format.text.starts_with("%(refname"),
        None => call.name == "git tag",
    };
    Ran::printing(Stream::Unknown(if prints_names { Shape::Names } else { Shape::Any }))
}

fn config(shell: &mut Shell, call: &Invocation) -> Ran {
    let parsed = &call.parsed;
    let changes = parsed
        .has("--add --unset --unset-all --replace-all --rename-section --remove-section -e --edit")
        || parsed.word(0) == "edit";
    // After the key, an option is the value to set.
    let syntax = Syntax { valued: &[CONFIG_VALUED], leading: true, exact: true, ..Syntax::default() };
    let before_key = options::parse(call.words, syntax);
    let asks = before_key
        .has_exactly("--get --get-all --get-regexp --get-urlmatch --get-color --get-colorbool -l --list")
        || listed("get list", before_key.word(0))
        || before_key.operands.len() == 1;
    if asks && !changes && !call.words.iter().any(|word| word.splits || shell.may_be_option(word)) {
        return Ran::testing(Stream::ANY);
    }
    if let Some(file) = parsed.value("-f --file") {
        shell.write_unknown(call.name, file);
    }
    keep(shell, call.name)
}

/// Subcommands whose first operand says whether they list or change.
fn by_verb(shell: &mut Shell, call: &Invocation) -> Ran {
    let parsed = &call.parsed;
    // After an option or `--`, a word of `git stash` is a path.
    let is_push = call.name == "git stash" && call.words.first() != parsed.operands.first();
    let verb = if is_push { "push" } else { parsed.word(0) };
    let part = format!("{} {verb}", call.name);
    match (&call.name[4..], verb) {
        ("remote", "" | "show" | "get-url")
        | ("notes", "" | "list" | "show")
        | ("stash", "list" | "show") => {}
        ("worktree", "list") | ("submodule", "" | "status" | "summary") => {}
        ("refs", "list" | "exists" | "verify") | ("repo", "info" | "structure") => {}
        ("bisect", "log" | "terms") => {}
        ("reflog", _) if !listed("expire delete drop write", verb) => {}
        ("reflog", "expire" | "delete" | "drop") if !parsed.has("-n --dry-run") => {
            shell.purge(&part, Purged::Reflog);
            shell.act(&part)
        }
        ("symbolic-ref", _) if parsed.operands.len() == 1 && !parsed.has("-d --delete") => {
            return Ran::testing(Stream::Unknown(Shape::Names));
        }
        ("stash", "create" | "store") | ("worktree", "prune" | "lock" | "unlock") => shell.act(&part),
        ("stash", _) => {
            git_discards::stash(shell, call);
            bring_history(shell, call.name)
        }
        ("submodule", "update") => {
            git_discards::update_submodules(shell, call);
            bring_history(shell, call.name)
        }
        ("worktree", "remove") => {
            git_discards::remove_worktree(shell, call);
            shell.opaque(&part)
        }
        ("worktree" | "submodule", _) => shell.opaque(&part),
        ("bisect", _) => return super::unknown(shell, call.name),
        _ => shell.act(&part),
    }
    Ran::printing(Stream::ANY)
}

fn publish(shell: &mut Shell, call: &Invocation) -> Ran {
    if !call.parsed.has_exactly("--dry-run") {
        shell.effects.publishes = Some(call.name.to_owned());
    }
    keep(shell, call.name)
}

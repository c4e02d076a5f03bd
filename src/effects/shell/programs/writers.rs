//! Programs that create, remove or alter the files that they name.

use std::path::{Path, PathBuf};

use super::{Invocation, Program, ROW, Ran};
use crate::by_products::caches;
use crate::dials::List;
use crate::effects::edit::{envelope, unified};
use crate::effects::shell::state::Shell;
use crate::effects::shell::value::{Arg, Shape, Stream, UNKNOWN};
use crate::model::Content;
use crate::platform::paths::is_sink;

pub const WRITER: Program = Program { wary: true, ..ROW };

pub const TABLE: &[Program] = &[
    Program {
        names: "rm grm unlink rmdir",
        followed: "-r -R --recursive -f --force -v --verbose -d --dir -i -I --interactive --ignore-fail-on-non-empty --preserve-root",
        run: remove,
        ..WRITER
    },
    Program {
        names: "mkdir",
        valued: "-m --mode",
        followed: "-p --parents -m --mode -v --verbose",
        run: make_folders,
        ..WRITER
    },
    Program {
        names: "touch",
        valued: "-d --date -r --reference -t",
        followed: "-a -m -c --no-create -d --date -r --reference -t",
        run: touch,
        ..WRITER
    },
    Program {
        names: "chmod chown chgrp",
        followed: "-R --recursive -v --verbose -c --changes -f --reference -r -w -x -s -t -X",
        run: change_mode,
        ..WRITER
    },
    Program {
        names: "truncate",
        valued: "-s --size -r --reference",
        followed: "-s --size -r --reference",
        run: truncate,
        ..WRITER
    },
    Program { names: "dd", run: dd, ..WRITER },
    Program {
        names: "shred dos2unix unix2dos sponge mkfifo",
        valued: "-n -s -m -c",
        followed: "-q --quiet -v --verbose -k --keepdate -a -z -s -m",
        run: rewrite,
        ..WRITER
    },
    Program { names: "mktemp", valued: "-p --suffix", run: mktemp, ..WRITER },
    Program {
        names: "split csplit",
        valued: "-l -b -n -a -C -t -f --prefix --lines --bytes --number --additional-suffix",
        run: split,
        operands: super::Operands::Files,
        ..WRITER
    },
    Program {
        names: "patch",
        valued: "-p --strip -d --directory -F --fuzz -i --input",
        risky: "-b --backup -B -z -Y -V -r --reject-file -e --ed -D -o --output -E --merge",
        followed: "-p --strip -d --directory -i --input -R --reverse -s --silent --quiet -u --unified -N --forward -f --force -t --batch -F --fuzz --verbose --no-backup-if-mismatch",
        run: patch,
        ..WRITER
    },
    Program { names: "apply_patch applypatch", anywhere: true, run: apply_patch, ..WRITER },
];

impl Shell<'_> {
    /// Where a word that `program` removes or replaces really is: a link itself, unless a slash follows it.
    pub fn entry(&mut self, program: &str, word: &Arg) -> Option<PathBuf> {
        let path = self.target(program, word)?;
        Some(self.view.locate(&path, word.text.ends_with('/') || word.text.ends_with("/.")))
    }

    /// `program` writes files in a folder, and which cannot be told. The folder is a target at least.
    pub fn write_somewhere_in(&mut self, program: &str, folder: &Arg) {
        self.blind(program);
        if let Some(real) =
            self.path(folder).map(|path| self.view.locate(&path, true)).filter(|real| real != self.place.root)
        {
            let is_folder = matches!(self.view.at(&real), Content::Folder | Content::Absent);
            self.view.put(&real, if is_folder { Content::Folder } else { Content::Unknown });
        }
    }
}

/// The pieces are named by a prefix and a count that depends on the input.
fn split(shell: &mut Shell, call: &Invocation) -> Ran {
    let prefix =
        if call.name == "split" { call.parsed.operands.get(1) } else { call.parsed.value("-f --prefix") };
    let folder = prefix.and_then(|prefix| Some(prefix.part(prefix.text.rsplit_once('/')?.0)));
    shell.write_somewhere_in(call.name, &folder.unwrap_or_else(|| Arg::exact(".")));
    (ROW.run)(shell, call)
}

fn remove(shell: &mut Shell, call: &Invocation) -> Ran {
    let parsed = &call.parsed;
    shell.writer(call.name);
    if parsed.has("-i -I --interactive -p --parents") {
        shell.view.doubt();
    }
    for word in &parsed.operands {
        let Some(real) = shell.entry(call.name, word) else { continue };
        let found = shell.view.at(&real);
        let is_refused = match &found {
            Content::Absent => !parsed.has("-f --force"),
            Content::Folder if call.name == "rmdir" || parsed.has("-d --dir") && !parsed.has("-r -R") => {
                !shell.view.names(&real).is_empty()
            }
            Content::Folder => {
                !parsed.has("-r -R --recursive") || word.text.trim_end_matches('/').ends_with('.')
            }
            _ => call.name == "rmdir" || word.text.ends_with('/'),
        };
        if is_refused
            || word.text.ends_with('/')
                && shell.path(word).is_some_and(|path| shell.view.locate(&path, false) != real)
        {
            shell.view.doubt();
        }
        match found {
            Content::Absent if word.swept => {}
            Content::Absent => _ = shell.view.put(&real, Content::Absent),
            Content::Folder if is_refused => {}
            _ if is_refused => _ = shell.view.put(&real, found),
            Content::Folder if is_plain_cache(shell, &real) => shell.view.remove_unlisted(&real),
            _ => shell.view.remove(&real),
        }
    }
    Ran::quiet(call)
}

/// No dial minds which files it holds.
fn is_plain_cache(shell: &Shell, folder: &Path) -> bool {
    shell.dials.list(List::PROTECT).is_empty() && caches::is_large_and_spared(folder, shell.place.root)
}

pub fn make_folders(shell: &mut Shell, call: &Invocation) -> Ran {
    let makes_parents = call.parsed.has("-p --parents -d");
    for word in &call.parsed.operands {
        let Some(real) = shell.target(call.name, word).map(|path| shell.view.locate(&path, true)) else {
            continue;
        };
        let nearest = real
            .ancestors()
            .enumerate()
            .map(|(up, folder)| (up, shell.view.at(folder)))
            .find(|(_, found)| *found != Content::Absent);
        if !nearest.is_some_and(|(up, found)| found == Content::Folder && (makes_parents || up == 1)) {
            shell.view.doubt();
        }
        shell.view.make_folder(&real);
    }
    Ran::quiet(call)
}

fn touch(shell: &mut Shell, call: &Invocation) -> Ran {
    for word in &call.parsed.operands {
        let Some(path) = shell.target("touch", word) else { continue };
        match shell.view.behind(&path) {
            Content::Absent if call.parsed.has("-c --no-create") => {}
            Content::Absent => shell.view.create(&path, Content::text("")),
            _ if is_sink(&path) => {}
            same => _ = shell.view.put(&shell.view.locate(&path, true), same),
        }
    }
    Ran::quiet(call)
}

fn change_mode(shell: &mut Shell, call: &Invocation) -> Ran {
    // `chmod -x FILE` has its mode among the options.
    let has_mode_operand = !call.parsed.has_exactly("-r -w -x -s -t -X --reference");
    for word in call.parsed.operands.iter().skip(usize::from(has_mode_operand)) {
        let Some(real) = shell.target(call.name, word).map(|path| shell.view.locate(&path, true)) else {
            continue;
        };
        let found = if call.parsed.has("-R --recursive") {
            shell.view.tree(&real)
        } else {
            vec![(real.clone(), shell.view.at(&real))]
        };
        for (path, same) in found.into_iter().filter(|(_, found)| {
            !(matches!(found, Content::Link(_)) || *found == Content::Absent && word.swept)
        }) {
            if same == Content::Absent {
                shell.view.doubt();
            }
            shell.view.put(&path, same);
        }
    }
    shell.writer(call.name);
    Ran::quiet(call)
}

fn truncate(shell: &mut Shell, call: &Invocation) -> Ran {
    let empties =
        call.parsed.value("-s --size").and_then(Arg::known) == Some("0") && call.parsed.has_only("-s --size");
    for word in &call.parsed.operands {
        if let Some(path) = shell.target("truncate", word) {
            shell.view.create(&path, if empties { Content::text("") } else { Content::Unknown });
        }
    }
    Ran::quiet(call)
}

fn dd(shell: &mut Shell, call: &Invocation) -> Ran {
    for word in call.words {
        // Bash expands `~` after the `=` of a word that looks like an assignment.
        let file = |text: &str| match text.strip_prefix("~/") {
            Some(rest) => Arg::joined(&[shell.variable("HOME"), vec![word.part(rest)]].concat(), "/"),
            None => word.part(text),
        };
        match word.text.split_once('=').map(|(key, value)| (key, file(value))) {
            Some(("if", input)) => shell.open(&input),
            Some(("of", output)) => shell.write_unknown("dd", &output),
            _ => {}
        }
    }
    (ROW.run)(shell, call)
}

fn rewrite(shell: &mut Shell, call: &Invocation) -> Ran {
    for file in &call.parsed.operands {
        shell.write_unknown(call.name, file);
    }
    (ROW.run)(shell, call)
}

/// In the temp folder any free name can stand in for the random one. Elsewhere the write is blind.
fn mktemp(shell: &mut Shell, call: &Invocation) -> Ran {
    let parsed = &call.parsed;
    let template = match &parsed.operands[..] {
        [template] if !parsed.has("-t --tmpdir") => template.clone(),
        [template] if template.known().is_none_or(|name| name.contains('/')) => Arg::unknown(Shape::Any),
        _ if shell.is_tmpdir_unset() => Arg::exact("/tmp/tmp"),
        _ => Arg::joined(&[shell.variable("TMPDIR"), vec![Arg::exact("tmp")]].concat(), "/"),
    };
    let names_a_folder = call.words.iter().any(|arg| arg.text.starts_with("--tmpdir=")) || parsed.has("-p");
    let free =
        shell.path(&template).filter(|path| !names_a_folder && shell.is_in_temp(path)).and_then(|path| {
            let mut names =
                (0..1000).map(|number| PathBuf::from(format!("{}.XXXXXX{number}", path.display())));
            names.find(|name| shell.view.named(name) == Content::Absent)
        });
    let Some(path) = free else {
        shell.blind("mktemp");
        return Ran::printing(Stream::Unknown(Shape::Names));
    };
    if parsed.has("-d --directory") {
        shell.view.make_folder(&shell.view.locate(&path, true));
    } else if !parsed.has("-u --dry-run") {
        shell.view.create(&path, Content::text(""));
    }
    Ran::printing(Stream::line(&Arg::exact(path.to_string_lossy())))
}

fn patch(shell: &mut Shell, call: &Invocation) -> Ran {
    let parsed = &call.parsed;
    if parsed.has("--dry-run") || parsed.has_exactly("-C --check") {
        return Ran::testing(Stream::ANY);
    }
    let cwd = parsed.value("-d --directory").map_or(shell.env.cwd.clone(), |folder| shell.path(folder));
    let only = parsed.operands.first().map(|file| shell.path(file));
    let strip = parsed.value("-p --strip").map(|count| count.known().and_then(|count| count.parse().ok()));
    let options = unified::Options {
        strip: strip.flatten(),
        reverse: parsed.has("-R --reverse"),
        only: only.as_ref().and_then(Option::as_deref),
    };
    let has_unknown_word = strip == Some(None) || only == Some(None);
    let cwd = if has_unknown_word { None } else { cwd };
    apply_diff(
        shell,
        "patch",
        parsed.value("-i --input").or(parsed.operands.get(1)),
        cwd.as_deref(),
        &options,
    )
}

/// Applies the diff in a file, or on standard input.
pub fn apply_diff(
    shell: &mut Shell,
    program: &str,
    file: Option<&Arg>,
    cwd: Option<&Path>,
    options: &unified::Options,
) -> Ran {
    shell.writer(program);
    let diff = if let Some(file) = file { shell.read_operand(file) } else { shell.take_input() };
    let applied =
        diff.lines().zip(cwd).is_some_and(|(diff, cwd)| unified::apply(&mut shell.view, cwd, diff, options));
    match options.only {
        _ if applied => {}
        Some(file) => shell.view.create(file, Content::Unknown),
        None => shell.blind(program),
    }
    Ran::printing(Stream::ANY)
}

fn apply_patch(shell: &mut Shell, call: &Invocation) -> Ran {
    shell.writer(call.name);
    let patch = call.words.first().map_or_else(|| shell.take_input(), |patch| Stream::of(patch.clone()));
    // The harness takes an unquoted heredoc as it stands, so a `$name` in it is only text.
    let text = match &patch {
        Stream::Roughly(bytes) => std::str::from_utf8(bytes)
            .ok()
            .filter(|text| text.lines().all(|line| !line.starts_with("***") || !line.contains(UNKNOWN)))
            .inspect(|_| shell.view.doubt()),
        other => other.lines(),
    };
    match text.zip(shell.env.cwd.clone()) {
        Some((patch, cwd)) => envelope::apply(&mut shell.view, &cwd, patch),
        None => shell.blind(call.name),
    }
    Ran::printing(Stream::ANY)
}

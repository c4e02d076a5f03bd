//! Programs that take sources and a destination.

use std::path::{Path, PathBuf};

use super::writers::{WRITER, make_folders};
use super::{Invocation, Program, Ran};
use crate::effects::shell::options::Parsed;
use crate::effects::shell::state::Shell;
use crate::effects::shell::value::{Arg, Stream};
use crate::effects::view::rebased;
use crate::model::Content;
use crate::platform::paths::is_sink;

const COPIER: Program = Program {
    valued: "-t --target-directory -S --suffix",
    risky: "-b --backup --exchange -S --suffix",
    ..WRITER
};

pub const TABLE: &[Program] = &[
    Program {
        names: "cp gcp",
        followed: "-r -R --recursive -a --archive -f --force -p --preserve -v --verbose -n --no-clobber -i --interactive -u --update \
        -t --target-directory -T --no-target-directory -L -H --dereference -P -d --no-dereference --parents --remove-destination --reflink",
        run: copy,
        ..COPIER
    },
    Program {
        names: "mv gmv",
        followed: "-f --force -v --verbose -n --no-clobber -i --interactive -u --update -t --target-directory -T --no-target-directory",
        run: rename,
        ..COPIER
    },
    Program {
        names: "ln",
        followed: "-s --symbolic -f --force -n -h --no-dereference -r --relative -v --verbose -t --target-directory -T --no-target-directory",
        run: link,
        ..COPIER
    },
    Program {
        names: "install",
        valued: "-t --target-directory -m --mode -o --owner -g --group -S --suffix",
        followed: "-d --directory -D -c -p -v --verbose -m --mode -o --owner -g --group -t --target-directory -T",
        risky: "-b --backup -s --strip --strip-program",
        run: |shell, call| {
            if call.parsed.has_exactly("-d --directory") {
                make_folders(shell, call)
            } else {
                copy(shell, call)
            }
        },
        ..WRITER
    },
    Program {
        names: "rsync",
        valued: "-e --rsh --exclude --include -f --filter --exclude-from --include-from --files-from --chmod --max-size --min-size --timeout --port -B -M",
        risky: "-e --rsh --rsync-path --log-file --write-batch --only-write-batch --backup-dir --remove-source-files -T --temp-dir",
        exact: true,
        run: rsync,
        ..WRITER
    },
];

/// Each source with the path that it goes to. `None` for a source that is not known.
fn pairs(shell: &mut Shell, name: &str, parsed: &Parsed, into_link: bool) -> Vec<(Arg, PathBuf)> {
    shell.writer(name);
    let here = Arg::exact(".");
    let named_folder = parsed.value("-t --target-directory");
    let (destination, sources) = match (named_folder, &parsed.operands[..]) {
        (Some(folder), sources) => (folder, sources),
        (None, [_]) if name == "ln" => (&here, &parsed.operands[..]),
        (None, [sources @ .., destination]) if !sources.is_empty() || destination.splits => {
            (destination, sources)
        }
        _ => return Vec::new(),
    };
    let Some(path) = shell.target(name, destination) else { return Vec::new() };
    let is_folder = shell.view.at(&shell.view.locate(&path, into_link)) == Content::Folder
        && !parsed.has_exactly("-T --no-target-directory");
    // `mv folder new/` renames it, while `mv file new/` means a folder that should be there.
    let renames_folder =
        matches!(sources, [only] if shell.path(only).is_some_and(|source| shell.view.is_folder(&source)));
    let means_folder =
        named_folder.is_some() || sources.len() > 1 || destination.text.ends_with('/') && !renames_folder;
    if means_folder && !is_folder {
        shell.view.doubt();
    }
    let mut pairs = Vec::new();
    for source in sources {
        let unmatched =
            source.swept && shell.path(source).is_some_and(|path| shell.view.named(&path) == Content::Absent);
        match source.known().map(|text| text.trim_end_matches('/')) {
            _ if unmatched => shell.view.doubt(),
            _ if !is_folder && !means_folder => pairs.push((source.clone(), path.clone())),
            Some(whole) if parsed.has_exactly("--parents") => {
                pairs.push((source.clone(), path.join(whole.trim_start_matches('/'))))
            }
            Some(whole) => pairs.push((
                source.clone(),
                path.join(whole.rsplit('/').next().filter(|name| *name != "..").unwrap_or(".")),
            )),
            None => shell.write_somewhere_in(name, destination),
        }
    }
    pairs
}

/// Whether the destination is to be left as it is. Notes any doubt that the step will work.
fn is_kept(shell: &mut Shell, parsed: &Parsed, destination: &Path) -> bool {
    let exists = shell.view.named(destination) != Content::Absent;
    let is_conditional = exists && parsed.has_exactly("-u --update -i --interactive -n --no-clobber");
    if is_conditional || !destination.parent().is_none_or(|folder| shell.view.is_folder(folder)) {
        shell.view.doubt();
    }
    exists && parsed.has_exactly("-n --no-clobber")
}

fn copy(shell: &mut Shell, call: &Invocation) -> Ran {
    let parsed = &call.parsed;
    let recursive = parsed.has_exactly("-r -R -a --recursive --archive");
    let follows = parsed.has_exactly("-L -H --dereference")
        || !recursive && !parsed.has_exactly("-P -d --no-dereference");
    if call.name != "install" && parsed.has_exactly("-s -l --symbolic-link --link")
        || parsed.has_exactly("-L --dereference") && recursive
    {
        shell.blind(call.name);
    }
    for (source, destination) in pairs(shell, call.name, parsed, true) {
        shell.open(&source);
        if parsed.has_exactly("-D --parents")
            && let Some(folder) = destination.parent()
        {
            shell.view.make_folder(&shell.view.locate(folder, true));
        }
        let from = shell
            .path(&source)
            .map(|path| shell.view.locate(&path, follows || source.text.ends_with(['/', '.'])));
        match from.as_ref().map(|from| (from, shell.view.at(from))) {
            Some((from, _)) if from == Path::new("/dev/null") => {
                shell.view.create(&destination, Content::text(""))
            }
            None | Some((_, Content::Absent)) => {
                shell.view.doubt();
                shell.view.create(&destination, Content::Unknown);
            }
            Some((_, Content::Folder)) if !recursive => shell.view.doubt(),
            Some((from, _)) => copy_tree(
                shell,
                parsed,
                from,
                &destination,
                call.name == "install" || parsed.has_exactly("--remove-destination"),
            ),
        }
    }
    Ran::quiet(call)
}

/// `cp` writes through a link at the destination. With `replaces`, the link itself goes.
fn copy_tree(shell: &mut Shell, parsed: &Parsed, from: &Path, to: &Path, replaces: bool) {
    if shell.view.locate(to, true).starts_with(from) {
        shell.view.doubt();
    }
    for (source, content) in shell.view.tree(from) {
        let destination = rebased(&source, from, to);
        let real = shell.view.locate(
            &destination,
            content == Content::Folder || !replaces && !matches!(content, Content::Link(_)),
        );
        let found = shell.view.at(&real);
        if content == Content::Folder && found == Content::Folder
            || is_sink(&real)
            || is_kept(shell, parsed, &destination)
        {
            continue;
        }
        // A file cannot replace a folder, nor a folder a file.
        let clashes = found != Content::Absent && (found == Content::Folder) != (content == Content::Folder);
        if clashes {
            shell.view.doubt();
        }
        shell.view.put(&real, if clashes { found } else { content });
    }
}

pub fn rename(shell: &mut Shell, call: &Invocation) -> Ran {
    let pairs = pairs(shell, call.name, &call.parsed, true);
    // With the destination unknown, the sources still go.
    if pairs.is_empty() && call.parsed.operands.last().is_some_and(|last| last.known().is_none()) {
        for source in call.parsed.operands.iter().filter(|source| source.known().is_some()) {
            if let Some(real) = shell.entry(call.name, source) {
                shell.view.put(&real, Content::Unknown);
            }
        }
    }
    for (source, destination) in pairs {
        shell.open(&source);
        let to = shell.view.locate(&destination, false);
        let Some(from) = shell.entry(call.name, &source) else {
            shell.view.put(&to, Content::Unknown);
            continue;
        };
        let (moved, found) = (shell.view.at(&from), shell.view.at(&to));
        let clashes = found == Content::Folder
            && (moved != Content::Folder || !shell.view.names(&to).is_empty())
            || moved == Content::Folder && !matches!(found, Content::Folder | Content::Absent);
        if clashes
            || moved == Content::Absent
            || source.text.ends_with('/') && moved != Content::Folder
            || matches!(moved, Content::Link(_))
        {
            shell.view.doubt();
        }
        if !is_kept(shell, &call.parsed, &destination) {
            shell.view.rename(&from, &to);
        }
    }
    Ran::quiet(call)
}

fn link(shell: &mut Shell, call: &Invocation) -> Ran {
    let parsed = &call.parsed;
    for (source, destination) in pairs(shell, "ln", parsed, !parsed.has_exactly("-n -h --no-dereference")) {
        let real = shell.view.locate(&destination, false);
        is_kept(shell, parsed, &destination);
        let content = match (parsed.has("-s --symbolic"), source.known(), shell.path(&source)) {
            (true, Some(text), _) if !parsed.has("-r --relative") => Content::Link(text.into()),
            (true, _, Some(path)) => Content::Link(path),
            // Through a hard link, a later write reaches the source too. Only the audit can follow that.
            _ => {
                shell.open(&source);
                shell.blind("ln");
                Content::Unknown
            }
        };
        let found = shell.view.at(&real);
        if found != Content::Absent {
            shell.view.doubt();
        }
        shell.view.put(
            &real,
            if found == Content::Absent || parsed.has("-f --force") && found != Content::Folder {
                content
            } else {
                found
            },
        );
    }
    Ran::quiet(call)
}

fn rsync(shell: &mut Shell, call: &Invocation) -> Ran {
    const PLAIN: &str = "-a -r -v -z -h -P -p -t -l -c -q -i --archive --recursive --verbose --compress --progress --checksum --quiet --delete";
    let parsed = &call.parsed;
    let is_remote = |word: &Arg| word.text.split('/').next().is_some_and(|first| first.contains(':'));
    let (sources, destination) = match &parsed.operands[..] {
        [sources @ .., destination]
            if !sources.is_empty() && !parsed.has_exactly("-n --dry-run --list-only") =>
        {
            (sources, destination)
        }
        _ => return Ran::printing(Stream::ANY),
    };
    shell.act("rsync");
    shell.open_all(sources.iter().filter(|source| !is_remote(source)));
    if is_remote(destination) {
        return Ran::printing(Stream::ANY);
    }
    for source in sources {
        let from = shell.path(source).map(|from| shell.view.locate(&from, true));
        let is_folder = from.as_ref().is_some_and(|from| shell.view.is_folder(from));
        let is_followed = !is_remote(source)
            && parsed.has_only(PLAIN)
            && from.as_ref().is_some_and(|from| shell.view.at(from) != Content::Absent)
            && (!is_folder || parsed.has_exactly("-a -r --archive --recursive"));
        let (true, Some(from), Some(mut to)) = (is_followed, from, shell.path(destination)) else {
            shell.write_somewhere_in("rsync", destination);
            continue;
        };
        if !source.text.ends_with(['/', '.'])
            && (is_folder
                || sources.len() > 1
                || destination.text.ends_with('/')
                || shell.view.is_folder(&to))
        {
            shell.view.make_folder(&shell.view.locate(&to, true));
            to.extend(Path::new(&source.text).file_name());
        }
        // rsync skips a file whose size and time match, whatever it holds.
        shell.view.doubt();
        let to = shell.view.locate(&to, is_folder);
        if is_folder && parsed.has_exactly("--delete") {
            for (extra, _) in shell.view.tree(&to).into_iter().rev() {
                if shell.view.at(&rebased(&extra, &to, &from)) == Content::Absent {
                    shell.view.put(&extra, Content::Absent);
                }
            }
        }
        copy_tree(shell, &Parsed::default(), &from, &to, true);
    }
    Ran::printing(Stream::ANY)
}

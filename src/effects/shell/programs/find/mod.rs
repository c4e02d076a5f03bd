//! `find`. Where it deletes, runs or feeds another command, its expression is worked out on the view.

mod search;

use super::wrappers::{substituted, wrap};
use super::{Invocation, Program, ROW, Ran};
use crate::effects::shell::state::Shell;
use crate::effects::shell::value::{Arg, Shape, Stream, UNKNOWN};
use crate::model::Content;
use crate::text::listed;
use search::{Found, Search};

pub const FIND: Program = Program { names: "find gfind", leading: true, run: find, ..ROW };

const VALUED: &str = "-name -iname -path -ipath -wholename -iwholename -type -xtype -maxdepth -mindepth -regex -iregex -regextype -lname -ilname \
    -size -perm -user -group -uid -gid -links -inum -samefile -fstype -mtime -mmin -atime -amin -ctime -cmin -used -anewer -cnewer -printf -files0-from \
    -context -Bmin -Btime -Bnewer -mnewer -flags -xattrname";
const WRITES_FILE: &str = "-fprint -fprint0 -fls -fprintf";
const RUNS: &str = "-exec -execdir -ok -okdir";

/// An operator, a test or an action, with its arguments.
type Term<'a> = (&'a str, &'a [Arg]);

fn find(shell: &mut Shell, call: &Invocation) -> Ran {
    let flags = call.words.iter().take_while(|word| listed("-H -L -P -E -x -s -d", &word.text)).count();
    let starts = call.words[flags..]
        .iter()
        .take_while(|word| !word.text.starts_with('-') && !listed("( !", &word.text))
        .count();
    let (starts, expression) = call.words[flags..].split_at(starts);
    let terms = terms(expression);
    let is_open = |(name, arguments): &Term| {
        name.contains(UNKNOWN)
            || !listed(RUNS, name)
                && arguments.iter().any(|argument| argument.splits && argument.shape == Shape::Any)
    };
    if starts.iter().any(|start| shell.may_be_option(start)) || terms.iter().any(is_open) {
        shell.curious = true;
        shell.opaque("find with an argument that is not known");
    }
    for (name, arguments) in terms.iter().filter(|(name, _)| listed(WRITES_FILE, name)) {
        if let Some(file) = arguments.first() {
            shell.write_unknown(&format!("find {name}"), file);
        }
    }

    let acts = terms.iter().any(|(name, _)| *name == "-delete" || listed(RUNS, name));
    let here = [Arg::exact(".")];
    let wanted = flags == 0 && (acts || shell.streams.is_captured()) && shell.is_thorough();
    let searched = if starts.is_empty() { &here } else { starts };
    let hits = if wanted { Search::run(shell, searched, &terms) } else { None };
    let Some(hits) = hits.filter(|hits| shell.affords(hits.len())) else {
        let blind_writes = shell.blind_writes;
        for term in &terms {
            act_on_unknown(shell, term);
        }
        // Which files it alters is not known, but it starts from these folders.
        if shell.blind_writes > blind_writes && terms.iter().any(alters_what_it_finds) {
            for start in starts {
                shell.write_somewhere_in("find", start);
            }
        }
        return Ran::printing(Stream::Unknown(
            if terms.iter().any(|(name, _)| listed("-printf -ls", name)) { Shape::Any } else { Shape::Names },
        ));
    };
    let mut listing = Vec::new();
    for (index, term) in terms.iter().enumerate().chain([(terms.len(), &("-print", &[][..]))]) {
        let found: Vec<&Found> = hits.iter().filter(|(at, _)| *at == index).map(|(_, found)| found).collect();
        match term.0 {
            "-print" | "-print0" => {
                listing.extend(found.iter().flat_map(|found| {
                    found.spelled.bytes().chain([if term.0 == "-print" { b'\n' } else { 0 }])
                }))
            }
            _ if found.is_empty() => shell.never(|shell| act_on_unknown(shell, term)),
            _ => act_on(shell, term, &found),
        }
    }
    // The order in which find meets the files is not known.
    if !listing.is_empty() {
        shell.view.doubt();
    }
    Ran::printing(if listing.is_empty() && acts { Stream::EMPTY } else { Stream::Listing(listing) })
}

fn terms(mut words: &[Arg]) -> Vec<Term<'_>> {
    let mut terms = Vec::new();
    while let [first, rest @ ..] = words {
        let name = first.text.as_str();
        let ends = |index: &usize| {
            rest[*index].text == ";" || rest[*index].text == "+" && *index > 0 && rest[index - 1].text == "{}"
        };
        let count = match name {
            "-fprintf" => 2,
            _ if listed(RUNS, name) => (0..rest.len()).find(ends).map_or(rest.len(), |end| end + 1),
            _ => usize::from(listed(VALUED, name) || listed(WRITES_FILE, name) || name.starts_with("-newer")),
        };
        let (arguments, after) = rest.split_at(count.min(rest.len()));
        terms.push((name, arguments));
        words = after;
    }
    terms
}

fn alters_what_it_finds((name, arguments): &Term) -> bool {
    let alters = |program: &Arg| listed("rm rmdir sed perl chmod touch truncate gzip", &program.text);
    *name == "-delete" || listed(RUNS, name) && arguments.first().is_some_and(alters)
}

fn act_on_unknown(shell: &mut Shell, (name, arguments): &Term) {
    if *name == "-delete" {
        shell.blind("find -delete");
    } else if listed(RUNS, name)
        && let Some((_, command)) = arguments.split_last()
    {
        // Each name starts with a starting point, so none is an option.
        let any = Arg { text: format!("./{UNKNOWN}"), ..Arg::unknown(Shape::Names) };
        shell.perhaps(|shell| {
            shell.subshell(|shell| {
                if name.ends_with("dir") {
                    shell.env.cwd = None;
                }
                wrap(shell, &substituted(command, "{}", &any)).status
            })
        });
    }
}

fn act_on(shell: &mut Shell, (name, arguments): &Term, found: &[&Found]) {
    let names: Vec<Arg> = found.iter().map(|found| Arg::swept(&found.spelled)).collect();
    match (*name, arguments.split_last()) {
        ("-exec", Some((end, command))) => {
            shell.view.doubt();
            if end.text == "+" {
                wrap(shell, &[&command[..command.len().saturating_sub(1)], &names].concat());
            } else {
                for name in &names {
                    wrap(shell, &substituted(command, "{}", name));
                }
            }
        }
        _ => {
            shell.act("find -delete");
            for found in found.iter().rev().filter(|found| found.spelled != ".") {
                if shell.view.names(&found.real).is_empty() || found.content != Content::Folder {
                    _ = shell.view.put(&found.real, Content::Absent)
                } else {
                    shell.view.doubt()
                }
            }
        }
    }
}

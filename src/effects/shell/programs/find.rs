//! `find`. Where it deletes, runs or feeds another command, its expression is worked out on the view.

use std::path::PathBuf;

use super::wrappers::{substituted, wrap};
use super::{Invocation, Program, ROW, Ran};
use crate::effects::shell::glob::Glob;
use crate::effects::shell::state::Shell;
use crate::effects::shell::value::{Arg, Shape, Stream, UNKNOWN};
use crate::model::Content;
use crate::model::text::listed;

pub const FIND: Program = Program { names: "find gfind", leading: true, run: find, ..ROW };

const MOST_VISITED: usize = 50_000;
const VALUED: &str = "-name -iname -path -ipath -wholename -iwholename -type -xtype -maxdepth -mindepth -regex -iregex -regextype -lname -ilname \
    -size -perm -user -group -uid -gid -links -inum -samefile -fstype -mtime -mmin -atime -amin -ctime -cmin -used -anewer -cnewer -printf -files0-from";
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
        arguments.first().into_iter().for_each(|file| shell.write_unknown(&format!("find {name}"), file));
    }

    let acts = terms.iter().any(|(name, _)| *name == "-delete" || listed(RUNS, name));
    let here = [Arg::exact(".")];
    let wanted = flags == 0 && (acts || shell.streams.is_captured()) && shell.is_thorough();
    let hits =
        wanted.then(|| Search::run(shell, if starts.is_empty() { &here } else { starts }, &terms)).flatten();
    let Some(hits) = hits.filter(|hits| shell.affords(hits.len())) else {
        terms.iter().for_each(|term| act_on_unknown(shell, term));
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

fn act_on_unknown(shell: &mut Shell, (name, arguments): &Term) {
    if *name == "-delete" {
        shell.blind("find -delete");
    } else if let Some((_, command)) = arguments.split_last().filter(|_| listed(RUNS, name)) {
        // Each name starts with a starting point, so none is an option.
        let any = Arg { text: format!("./{UNKNOWN}"), ..Arg::unknown(Shape::Names) };
        shell.perhaps(|shell| {
            shell.subshell(|shell| {
                shell.env.cwd = shell.env.cwd.take().filter(|_| !name.ends_with("dir"));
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
                names.iter().for_each(|name| _ = wrap(shell, &substituted(command, "{}", name)));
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

#[derive(Clone)]
struct Found {
    spelled: String,
    real: PathBuf,
    content: Content,
}

/// One file's way through the expression.
struct Search<'a> {
    shell: &'a Shell<'a>,
    terms: &'a [Term<'a>],
    globs: &'a [Option<Glob>],
    found: &'a Found,
    at: usize,
    /// The actions reached, by index.
    reached: Vec<usize>,
    pruned: bool,
}

impl Search<'_> {
    /// Each action that is reached, with the file. `None` if a test cannot be worked out.
    fn run(shell: &Shell, starts: &[Arg], terms: &[Term]) -> Option<Vec<(usize, Found)>> {
        let depth = |option: &str| {
            terms
                .iter()
                .rfind(|(name, _)| *name == option)
                .map(|(_, value)| value.first()?.known()?.parse::<usize>().ok())
        };
        let (least, most) =
            (depth("-mindepth").unwrap_or(Some(0))?, depth("-maxdepth").unwrap_or(Some(usize::MAX))?);
        let glob = |(name, value): &Term| {
            value.first()?.known().map(|text| {
                Glob::new(&if name.starts_with("-i") { text.to_lowercase() } else { text.to_owned() })
            })
        };
        let globs: Vec<Option<Glob>> = terms.iter().map(glob).collect();
        let has = |names: &str| terms.iter().any(|(name, _)| listed(names, name));
        let mut pending = Vec::new();
        for start in starts.iter().rev() {
            pending.push((
                start.text.clone(),
                shell.view.locate(&shell.path(start)?, start.text.ends_with(['/', '.'])),
                0,
            ));
        }
        // What one deletion empties, the same run may delete too.
        (terms.len() <= 200
            && !(has("-empty")
                && has("-delete")
                && !terms.iter().any(|(name, value)| *name == "-type" && value == &[Arg::exact("f")])))
        .then_some(())?;
        let (mut hits, mut visited) = (Vec::new(), 0);
        while let Some((spelled, real, depth)) = pending.pop() {
            visited += 1;
            let found = Found {
                content: Some(shell.view.at(&real))
                    .filter(|content| *content != Content::Absent && visited <= MOST_VISITED)?,
                spelled,
                real,
            };
            let mut search = Search {
                shell,
                terms,
                globs: &globs,
                found: &found,
                at: 0,
                reached: Vec::new(),
                pruned: false,
            };
            if depth >= least && search.any_of(true)? && !has("-print -print0 -delete -exec") {
                search.reached.push(terms.len());
            }
            hits.extend(search.reached.iter().map(|index| (*index, found.clone())));
            if found.content == Content::Folder && depth < most && (!search.pruned || has("-delete -depth")) {
                for name in shell.view.names(&found.real).iter().rev() {
                    pending.push((
                        format!(
                            "{}/{}",
                            found.spelled.strip_suffix('/').unwrap_or(&found.spelled),
                            name.to_str()?
                        ),
                        found.real.join(name),
                        depth + 1,
                    ));
                }
            }
        }
        Some(hits)
    }

    fn next_is(&mut self, names: &str) -> bool {
        let is = self.terms.get(self.at).is_some_and(|(name, _)| listed(names, name));
        self.at += usize::from(is);
        is
    }

    /// With `live` false the terms are only stepped over.
    fn any_of(&mut self, live: bool) -> Option<bool> {
        let mut holds = self.all_of(live)?;
        while self.next_is("-o -or") {
            holds |= self.all_of(live && !holds)?;
        }
        Some(holds)
    }

    fn all_of(&mut self, live: bool) -> Option<bool> {
        let mut holds = true;
        while self.terms.get(self.at).is_some_and(|(name, _)| !listed("-o -or )", name)) {
            self.next_is("-a -and");
            holds &= self.one(live && holds)?;
        }
        Some(holds)
    }

    fn one(&mut self, live: bool) -> Option<bool> {
        if self.next_is("! -not") {
            return Some(!self.one(live)?);
        }
        if self.next_is("(") {
            let holds = self.any_of(live)?;
            return self.next_is(")").then_some(holds);
        }
        let (index, (name, arguments), found) = (self.at, self.terms.get(self.at)?, self.found);
        self.at += 1;
        let matches = |text: &str| {
            Some(self.globs[index].as_ref()?.matches(&if name.starts_with("-i") {
                text.to_lowercase()
            } else {
                text.to_owned()
            }))
        };
        let size = || match &found.content {
            Content::Unread(file) => Some(file.metadata().ok()?.len()),
            Content::Text(text) => Some(text.len() as u64),
            _ => None,
        };
        match *name {
            _ if !live => Some(false),
            "-name" | "-iname" => matches(found.spelled.trim_end_matches('/').rsplit('/').next()?),
            "-path" | "-ipath" | "-wholename" => matches(&found.spelled),
            "-type" => Some(arguments.first()?.known()?.contains(match found.content {
                Content::Folder => 'd',
                Content::Link(_) => 'l',
                _ => 'f',
            })),
            "-empty" if found.content == Content::Folder => {
                Some(self.shell.view.names(&found.real).is_empty())
            }
            "-empty" => Some(!matches!(found.content, Content::Link(_)) && size()? == 0),
            "-size" => has_size(size()?, arguments.first()?.known()?),
            "-maxdepth" | "-mindepth" | "-depth" | "-true" => Some(true),
            "-prune" => {
                self.pruned = true;
                Some(true)
            }
            // A command's status decides what follows it, and is not known.
            "-exec"
                if arguments.last()?.text == ";"
                    && self.terms.get(self.at).is_some_and(|(next, _)| !listed(") -print", next)) =>
            {
                None
            }
            "-print" | "-print0" | "-delete" | "-exec" => {
                self.reached.push(index);
                Some(true)
            }
            _ => None,
        }
    }
}

/// `-size +10k`: sizes are rounded up to the unit.
fn has_size(bytes: u64, wanted: &str) -> Option<bool> {
    let (number, unit) = wanted
        .trim_start_matches(['+', '-'])
        .split_at(wanted.trim_start_matches(['+', '-']).trim_end_matches(char::is_alphabetic).len());
    let unit = [("c", 1), ("", 512), ("k", 1 << 10), ("M", 1 << 20), ("G", 1 << 30)]
        .iter()
        .find(|(name, _)| *name == unit)?
        .1;
    let order = bytes.div_ceil(unit).cmp(&number.parse().ok()?);
    Some(if wanted.starts_with('+') {
        order.is_gt()
    } else if wanted.starts_with('-') {
        order.is_lt()
    } else {
        order.is_eq()
    })
}

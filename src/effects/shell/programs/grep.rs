//! grep, ripgrep and `git grep`. The files that they list are worked out where another command takes them.

use std::path::PathBuf;

use regex::{Regex, RegexBuilder};

use super::Operands::ScriptThenFiles;
use super::{Invocation, LONGEST_PROGRAM, Program, ROW, Ran, sed};
use crate::dials::Secrets;
use crate::effects::search::{self, Filter, Reached};
use crate::effects::shell::state::Shell;
use crate::effects::shell::value::{Arg, Shape, Stream};
use crate::git::objects;
use crate::model::{Content, Sweep};
use crate::platform::paths::normalize;
use crate::text::listed;

/// The most text that is searched for one list.
const MOST_SEARCHED: usize = 32 << 20;
const LISTS: &str = "-l --files-with-matches --name-only";
/// Options that change neither which files are searched nor which of them match, or are followed.
const FOLLOWED: &str = "-l --files-with-matches --name-only -e --regexp -F --fixed-strings -i --ignore-case -w --word-regexp \
    -n --line-number -H --null --no-messages --color";

pub const TABLE: &[Program] = &[
    Program {
        names: "grep egrep fgrep ggrep zgrep",
        valued: "-e --regexp -A -B -C -m -d -D --max-count --context --after-context --before-context --include --exclude --exclude-dir --label",
        inputs: "-f --file",
        operands: ScriptThenFiles("-e --regexp -f --file"),
        exact: true,
        run: grep,
        ..ROW
    },
    Program {
        names: "rg",
        valued: "-e --regexp -A -B -C -m -g --glob --iglob -t --type -T --type-not -r --replace -M -j -d -E --max-count --max-depth --context \
            --after-context --before-context --max-columns --sort --sortr --color --colors --type-add --max-filesize --ignore-file --encoding",
        risky: "--pre --hostname-bin",
        inputs: "-f --file",
        operands: ScriptThenFiles("-e --regexp -f --file --files"),
        exact: true,
        run: grep,
        ..ROW
    },
    Program {
        names: "ag ack",
        valued: "-A -B -C -m -G -g",
        risky: "--pager --output --ackrc",
        operands: ScriptThenFiles("-g"),
        run: grep,
        ..ROW
    },
];

pub fn grep(shell: &mut Shell, call: &Invocation) -> Ran {
    let parsed = &call.parsed;
    // `--include=.env` aims at env files, where `-r` only sweeps them up.
    for glob in parsed.values("--include -g --glob --iglob").filter(|glob| !glob.text.starts_with('!')) {
        shell.open(&glob.part(glob.text.trim_end_matches(['*', '.'])));
    }
    let lists = parsed.has_exactly(LISTS)
        || parsed.has_exactly("--files --files-without-match")
        || call.name != "rg" && parsed.has_exactly("-L");
    if lists
        && shell.streams.is_captured()
        && shell.is_thorough()
        && let Some(listing) = listing(shell, call)
    {
        return Ran::testing(Stream::Listing(listing));
    }
    if !lists && !parsed.has_exactly("-q --quiet -c --count") && !shell.dials.is(Secrets::Off) {
        sweep(shell, call);
    }
    let piped =
        if call.files.is_empty() && call.name != "git grep" { shell.skip_input() } else { Shape::Any };
    let one_source = call.files.len() <= 1
        && call.name != "git grep"
        && !parsed.has_exactly("-r -R -H --recursive --with-filename")
        && call.files.iter().all(|file| shell.path(file).is_some_and(|path| !shell.view.is_folder(&path)));
    Ran::testing(Stream::Unknown(match () {
        _ if lists => Shape::Names,
        _ if parsed.has_exactly("-A -B -C --context --after-context --before-context") => Shape::Any,
        _ if one_source && parsed.has_exactly("-c --count") => Shape::Digits,
        _ if one_source && parsed.has_exactly("-n --line-number") => Shape::Numbered,
        _ if parsed.has_exactly("-o --only-matching -r --replace") => Shape::Any,
        _ => piped,
    }))
}

pub fn list_tracked(shell: &mut Shell, call: &Invocation) -> Ran {
    let is_wanted =
        call.parsed.has_only("-z -c --cached") && shell.streams.is_captured() && shell.is_thorough();
    let files = if is_wanted { tracked(shell, &call.parsed.operands) } else { None };
    let listing = files.and_then(|reached| printed(reached.files, call.parsed.has_exactly("-z")));
    Ran::printing(listing.map_or(Stream::Unknown(Shape::Names), Stream::Listing))
}

/// Notes the files that a recursive search may print from, for the secrets guard.
fn sweep(shell: &mut Shell, call: &Invocation) {
    let Some(reached) = reach(shell, call) else { return };
    let excluding = match call.name {
        "rg" => "-g '!{}'",
        "git grep" => "-- ':!*{}'",
        _ => "--exclude='{}'",
    };
    let prints_other_lines = call.parsed.has_exactly("-v --invert-match --passthru -U -z");
    let patterns = if prints_other_lines { None } else { patterns(call) };
    let files = reached.files.into_iter().map(|(_, real)| real).collect();
    shell.effects.sweeps.push(Sweep { files, patterns, excluding });
}

fn listing(shell: &mut Shell, call: &Invocation) -> Option<Vec<u8>> {
    let own = match call.name {
        "rg" => "-0 -s -g --glob --hidden -. --no-ignore -u --files",
        "git grep" => "-z -E -G -I",
        _ => "-r -R --recursive -Z -E -G -I -s --include --exclude --exclude-dir",
    };
    // What ran unread before it may have changed the files.
    if !call.parsed.has_only(&format!("{FOLLOWED} {own}")) || !shell.effects.opaque.is_empty() {
        return None;
    }
    let reached = reach(shell, call).filter(|reached| reached.is_whole)?;
    let ends_with_nul = call.parsed.has_exactly("-0 -z -Z --null");
    if call.parsed.has_exactly("--files") {
        return printed(reached.files, ends_with_nul);
    }
    let (patterns, mut matching, mut searched) = (patterns(call)?, Vec::new(), 0);
    for (spelled, real) in reached.files {
        if matches!(shell.view.at(&real), Content::Absent | Content::Link(_)) {
            continue;
        }
        let text = shell.view.text(&real)?;
        searched += text.len();
        if searched > MOST_SEARCHED {
            return None;
        }
        let is_skipped = (call.name == "rg" || call.parsed.has_exactly("-I")) && text.contains(&0);
        if !is_skipped && search::has_match(&text, &patterns) {
            matching.push((spelled, real));
        }
    }
    printed(matching, ends_with_nul)
}

fn printed(files: Vec<(PathBuf, PathBuf)>, ends_with_nul: bool) -> Option<Vec<u8>> {
    let mut listing = Vec::new();
    for (spelled, _) in files {
        // git would quote any other name.
        let name = spelled
            .to_str()
            .filter(|name| ends_with_nul || name.is_ascii() && !name.contains(['\n', '\t', '"', '\\']))?;
        listing.extend(name.bytes().chain([if ends_with_nul { 0 } else { b'\n' }]));
    }
    Some(listing)
}

/// `None` if it searches standard input, or where it searches cannot be told.
fn reach(shell: &mut Shell, call: &Invocation) -> Option<Reached> {
    let (parsed, mut filter) = (&call.parsed, Filter::default());
    let globs = |names| {
        parsed.values_exactly(names).map(|glob| search::glob(glob.known()?)).collect::<Option<Vec<_>>>()
    };
    let mut is_recursive = true;
    match call.name {
        "git grep" => return tracked(shell, &call.files),
        "rg" | "ag" | "ack" => {
            let unrestricted =
                parsed.options.iter().filter(|(name, _)| listed("-u --unrestricted", name)).count();
            filter.skips_ignored = unrestricted == 0
                && !parsed.has_exactly("--no-ignore --no-ignore-vcs")
                && shell.place.repo.is_some();
            filter.skips_hidden = unrestricted < 2 && !parsed.has_exactly("--hidden -.");
            for glob in parsed.values_exactly("-g --glob --iglob") {
                filter.add_glob(glob.known()?)?;
            }
            if call.files.is_empty() && shell.streams.is_fed || parsed.has_exactly("-t --type") {
                return None;
            }
        }
        _ => {
            is_recursive = parsed.has_exactly("-r -R --recursive --dereference-recursive")
                || parsed.values_exactly("-d --directories").any(|action| action.text == "recurse");
            filter.follows_links = parsed.has_exactly("-R --dereference-recursive");
            (filter.included, filter.excluded) = (globs("--include")?, globs("--exclude")?);
            filter.excluded_folders = globs("--exclude-dir")?;
        }
    }
    let mut starts: Vec<&str> = call.files.iter().map(Arg::known).collect::<Option<_>>()?;
    if starts.contains(&"-") || starts.is_empty() && !is_recursive {
        return None;
    }
    let cwd = shell.env.cwd.as_deref()?;
    if starts.is_empty() {
        starts.push("");
    } else if !is_recursive {
        starts.retain(|start| !shell.view.is_folder(&cwd.join(start)));
    }
    let mut reached = filter.reach(&shell.view, shell.place, cwd, &starts);
    // grep also filters the files that it is given.
    let has_named_file = starts.iter().any(|start| !shell.view.is_folder(&cwd.join(start)));
    reached.is_whole &= !has_named_file || !parsed.has_exactly("--include --exclude");
    shell.affords(reached.files.len() / 10).then_some(reached)
}

/// The files in git's index that these words name.
fn tracked(shell: &mut Shell, words: &[Arg]) -> Option<Reached> {
    const ROUNDS_PER_QUESTION: usize = 1000;
    let cwd = shell.view.locate(shell.env.cwd.as_deref()?, true);
    let pathspecs: Vec<&str> = words.iter().map(Arg::known).collect::<Option<_>>()?;
    // An earlier part may have changed the index.
    let is_whole = shell.effects.acts.is_none() && shell.effects.opaque.is_empty();
    if !shell.affords(ROUNDS_PER_QUESTION) {
        return None;
    }
    let files = objects::tracked(&cwd, None, &pathspecs)?;
    let files: Vec<_> =
        files.into_iter().map(|file| (file.path.clone(), normalize(&cwd.join(file.path)))).collect();
    // A word that names no file is a commit.
    let names_files = pathspecs.iter().all(|word| word.contains(['*', ':']) || cwd.join(word).exists());
    (names_files && is_whole).then_some(Reached { files, is_whole })
}

fn patterns(call: &Invocation) -> Option<Vec<Regex>> {
    let parsed = &call.parsed;
    let mut given: Vec<&Arg> = parsed.values_exactly("-e --regexp").collect();
    if given.is_empty() {
        if parsed.has_exactly("-f --file") {
            return None;
        }
        given.push(parsed.operands.first()?);
    }
    let compile = |pattern: &Arg| {
        let text = pattern.known().filter(|text| text.len() <= LONGEST_PROGRAM && !text.contains('\n'))?;
        let mut pattern = match call.name {
            _ if call.name == "fgrep" || parsed.has_exactly("-F --fixed-strings") => regex::escape(text),
            _ if parsed.has_exactly("-P --perl-regexp") || listed("rg ag ack", call.name) => text.to_owned(),
            _ => sed::translated(text, call.name == "egrep" || parsed.has_exactly("-E --extended-regexp"))?,
        };
        if parsed.has_exactly("-w --word-regexp") {
            pattern = format!(r"(?:^|\W)(?:{pattern})(?:\W|$)");
        }
        let is_case_blind = parsed.has_exactly("-i --ignore-case -S --smart-case") || call.name == "ag";
        RegexBuilder::new(&pattern).case_insensitive(is_case_blind).size_limit(4 << 20).build().ok()
    };
    given.into_iter().map(compile).collect()
}

//! Package managers, read by their rows in `effects::deps`.

use std::path::{Path, PathBuf};

use super::wrappers::wrap;
use super::{Ran, runners};
use crate::effects::deps::{Ecosystem, Manager};
use crate::effects::shell::options::{self, Parsed, Syntax};
use crate::effects::shell::state::Shell;
use crate::effects::shell::value::{Arg, Shape, Stream, UNKNOWN};
use crate::model::{Added, Content, OpaqueKind, Package};
use crate::platform::paths::normalize;
use crate::text::listed;

/// Besides adding, these verbs write to a manifest by the manager's own rules.
const MAINTAINS: &str = "remove rm uninstall un update upgrade up lock sync ci mod";
/// With one of these, even a verb that only looks writes or runs something.
const NOT_JUST_LOOKING: &str = "--log --report --python --userconfig --config -w --cache --logs-dir";

pub fn run(shell: &mut Shell, name: &str, ecosystem: &Ecosystem, manager: &Manager, words: &[Arg]) -> Ran {
    // `cargo +nightly` picks a toolchain.
    let words = &words[usize::from(words.first().is_some_and(|first| first.text.starts_with('+')))..];
    if matches!(words, [only] if listed("--version -V --help -h", &only.text) || only.text == "-v" && ecosystem.name == "npm")
    {
        return Ran::printing(Stream::ANY);
    }
    let syntax = Syntax { valued: &[manager.valued], exact: true, ..Syntax::default() };
    let mut parsed = options::parse(words, Syntax { leading: true, ..syntax });
    let inner =
        parsed.after(manager.runs).map(|rest| options::parse(rest, Syntax { leading: true, ..syntax }));
    let part =
        format!("{name} {}", if parsed.word(0).contains(['/', UNKNOWN]) { "" } else { parsed.word(0) });
    if let Some(inner) = inner {
        parsed.options.extend(inner.options);
        request(shell, ecosystem, manager, &parsed, &[]);
        // It only prepares the environment. The command in it decides whether review allows it.
        let ran = wrap(shell, &inner.operands);
        if inner.operands.is_empty()
            || parsed.has_exactly("-c --call --shell-mode -m --module --script")
                && runners::recognise(shell, &inner.operands[0].text, &inner.operands[1..]).is_none()
        {
            shell.opaque(part.trim_end());
        } else {
            shell.runner(part.trim_end());
        }
        return ran;
    }
    // pnpm, Yarn and Bun run an installed tool by its bare name.
    if listed("pnpm yarn bun", name)
        && let Some((tool, arguments)) = parsed.after("run,x,dlx").unwrap_or(&parsed.operands).split_first()
        && let Some(part) = runners::recognise(shell, &tool.text, arguments)
    {
        return super::runner(shell, &part);
    }

    let parsed = options::parse(words, syntax);
    if parsed.after(manager.looks).is_some()
        && !parsed.has_exactly(NOT_JUST_LOOKING)
        && !words.iter().any(|word| shell.may_be_option(word))
    {
        return Ran::testing(Stream::ANY);
    }
    let named = parsed.after(manager.adds);
    if named.is_none() && !listed(MAINTAINS, parsed.word(0)) {
        return super::unknown(shell, part.trim_end());
    }
    shell.unread(OpaqueKind::Code, part.trim_end());
    if !shell.effects.hints.managers.iter().any(|known| known == ecosystem.name) {
        shell.effects.hints.managers.push(ecosystem.name.to_owned());
    }
    if let Some(named) = named {
        request(shell, ecosystem, manager, &parsed, named);
    }
    Ran::printing(Stream::ANY)
}

/// What follows an option that the row does not list, as in `--audit false` or `--fetch-retry-factor 2`.
fn is_option_value(word: &str) -> bool {
    listed("true false", word) || word.bytes().all(|byte| byte.is_ascii_digit())
}

/// Records the packages that a command asks for, and which of them are new.
fn request(shell: &mut Shell, ecosystem: &Ecosystem, manager: &Manager, parsed: &Parsed, named: &[Arg]) {
    if parsed.has_exactly(manager.harmless) || parsed.has_exactly("--help -h") {
        return;
    }
    shell.curious |= named.iter().any(|argument| argument.known().is_none());
    // In `--with a,b` a comma parts packages. In `a>=1,<2` and `a[x,y]` it does not.
    let brought = parsed.values_exactly(manager.brings).flat_map(|list| {
        list.text
            .split(',')
            .take(if list.text.contains('[') { 1 } else { usize::MAX })
            .map(|one| list.part(one))
    });
    let is_local = |argument: &Arg| {
        argument.text.contains('/')
            && shell.path(argument).is_some_and(|path| shell.view.behind(&path) != Content::Absent)
    };
    let arguments = named
        .iter()
        .cloned()
        .chain(brought)
        .filter(|argument| !is_local(argument) && argument.shape != Shape::Digits);
    let names = arguments.filter_map(|argument| (ecosystem.requested)(&argument.text));
    let wanted: Vec<Package> = names
        .filter(|name| !name.contains(UNKNOWN) && !is_option_value(name))
        .map(|name| ecosystem.package(&name))
        .collect();
    if wanted.is_empty() {
        return;
    }

    let cwd = shell.view.locate(shell.env.cwd.as_deref().unwrap_or(shell.place.cwd), true);
    let folder = |path: PathBuf| if path.is_file() { path.parent().map(Path::to_owned) } else { Some(path) };
    let mut folders: Vec<PathBuf> = parsed
        .values_exactly(manager.folder)
        .filter_map(|value| folder(normalize(&shell.path(value)?)))
        .filter(|folder| folder.is_dir())
        .collect();
    folders.extend(folders.is_empty().then_some(cwd));
    let new = ecosystem.undeclared(
        &wanted,
        &folders.iter().map(PathBuf::as_path).collect::<Vec<_>>(),
        shell.place.root,
    );
    // pip, gem and conda install into an environment, wherever they run.
    let is_global = parsed.has_exactly("-g --global --system")
        || parsed.word(0) == "global"
        || listed("pip gem conda", manager.names.split(' ').next().unwrap_or_default());
    let folder = folders.first().filter(|_| !is_global && shell.env.cwd.is_some());
    for package in new {
        shell.effects.packages.push(Added { package, manifest: None, folder: folder.cloned() });
    }
    shell.effects.hints.installs.extend(wanted);
}

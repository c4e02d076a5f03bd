//! Package managers, read by their rows in `packages`.

use std::path::{Path, PathBuf};

use super::wrappers::wrap;
use super::{Ran, runners};
use crate::effects::shell::options::{self, Parsed, Syntax};
use crate::effects::shell::state::Shell;
use crate::effects::shell::value::{Arg, Shape, Stream, UNKNOWN};
use crate::model::{Added, Content, OpaqueKind, Package};
use crate::packages::{self, Ecosystem, Manager, members};
use crate::platform::paths::normalize;
use crate::text::{decode, listed};

/// Besides adding, these verbs write to a manifest by the manager's own rules.
const MAINTAINS: &str = "remove rm uninstall un update upgrade up lock sync ci mod";
/// With one of these, even a verb that only looks writes or runs something.
const NOT_JUST_LOOKING: &str =
    "--log --log-file --local-log --report --python --userconfig --config -w --cache --logs-dir";

pub fn run(shell: &mut Shell, name: &str, ecosystem: &Ecosystem, manager: &Manager, words: &[Arg]) -> Ran {
    // `cargo +nightly` picks a toolchain.
    let words = &words[usize::from(words.first().is_some_and(|first| first.text.starts_with('+')))..];
    if matches!(words, [only] if listed("--version -V --help -h", &only.text) || only.text == "-v" && ecosystem.name == "npm")
    {
        return Ran::printing(Stream::ANY);
    }
    // Go's `-tool` is no cluster.
    let attached = if name == "go" { "-t" } else { "" };
    let syntax = Syntax { valued: &[manager.valued], attached, exact: true, ..Syntax::default() };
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
            shell.as_command(&inner.operands, |shell| shell.runner(part.trim_end()));
        }
        return ran;
    }
    // pnpm, Yarn and Bun run an installed tool by its bare name.
    let command = parsed.after("run,x,dlx").unwrap_or(&parsed.operands);
    if let [tool, arguments @ ..] = command
        && listed("pnpm yarn bun", name)
    {
        if let Some(part) = runners::recognise(shell, &tool.text, arguments) {
            return super::runner(shell, &part);
        }
        if packages::of_program(&tool.text).is_some() {
            shell.unread(OpaqueKind::Code, part.trim_end());
            return wrap(shell, command);
        }
    }
    let mut inline: Vec<&Arg> = parsed.after("eval").unwrap_or_default().iter().collect();
    if parsed.has_exactly("-e --eval") {
        inline.extend(parsed.operands.first());
    }
    for code in inline {
        super::interpreters::scan_code(shell, &code.text);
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
    let mut arguments: Vec<Arg> = named.iter().cloned().chain(brought).collect();
    // `uv pip install -r` restores, where `uv add -r` adds.
    let list_options = if parsed.word(0) == "pip" { "" } else { manager.lists };
    for list in parsed.values_exactly(list_options) {
        let text = shell.path(list).and_then(|path| shell.view.text(&path)).unwrap_or_default();
        arguments.extend(ecosystem.listed_in(&decode(&text)).into_iter().map(Arg::exact));
    }
    let source = parsed.values_exactly("--git").next().map_or("", |source| &source.text);
    let mut wanted: Vec<(Package, String)> = Vec::new();
    for argument in arguments
        .iter()
        .filter(|argument| argument.shape != Shape::Digits && !is_local(shell, parsed, argument))
    {
        let name = (ecosystem.requested)(&argument.text)
            .filter(|name| !name.contains(UNKNOWN) && !is_option_value(name));
        wanted.extend(name.map(|name| (ecosystem.package(&name), format!("{} {source}", argument.text))));
    }
    if wanted.is_empty() {
        return;
    }

    let folders = folders(shell, ecosystem, manager, parsed);
    let is_global =
        manager.is_global || parsed.has_exactly("-g --global --system") || parsed.word(0) == "global";
    let folder = if is_global || shell.env.cwd.is_none() { None } else { folders.first() };
    for package in ecosystem.undeclared(&wanted, &folders, shell.place.root) {
        shell.effects.packages.push(Added { package, manifest: None, folder: folder.cloned() });
    }
    shell.effects.hints.installs.extend(wanted.into_iter().map(|(package, _)| package));
}

/// A bare name is a package's even if such a folder is there, unless it is to be editable.
fn is_local(shell: &Shell, parsed: &Parsed, argument: &Arg) -> bool {
    let path = argument.part(argument.text.split('[').next().unwrap_or_default());
    let is_there = shell.path(&path).is_some_and(|path| shell.view.behind(&path) != Content::Absent);
    let is_editable = parsed.values_exactly("-e --editable").any(|value| value == argument);
    // `go mod edit` may point the module that it requires at a folder.
    let module = argument.text.split('@').next().unwrap_or_default();
    let mut replaced = parsed.values_exactly("-replace").filter_map(|value| value.text.split_once('='));
    replaced.any(|(old, new)| old.split('@').next() == Some(module) && new.starts_with(['.', '/']))
        || is_editable && !argument.text.contains(':')
        || is_there && (argument.text.contains('/') || parsed.has_exactly("-e --editable"))
}

/// The folders of the projects that a command adds to.
fn folders(shell: &Shell, ecosystem: &Ecosystem, manager: &Manager, parsed: &Parsed) -> Vec<PathBuf> {
    // `yarn workspace NAME add` and `dotnet add PROJECT package` name it among their verbs.
    let second = |phrase| parsed.after(phrase).and(parsed.operands.get(1));
    let mut folders = Vec::new();
    for value in parsed.values_exactly(manager.folder).chain(second("add * package")) {
        let path = shell.path(value).map(|path| normalize(&path));
        let folder =
            path.and_then(|path| if path.is_file() { path.parent().map(Path::to_owned) } else { Some(path) });
        folders.extend(folder.filter(|folder| shell.view.is_folder(folder)));
    }
    for selector in parsed.values_exactly(manager.member).chain(second("workspace * add")) {
        folders.extend(members::picked(ecosystem, &selector.text, shell.place.root));
    }
    if folders.is_empty() {
        folders.push(shell.view.locate(shell.env.cwd.as_deref().unwrap_or(shell.place.cwd), true));
    }
    folders
}

//! The shell's own commands: they change the folder, the variables or the flow, and no file.

use std::path::PathBuf;

use rable::Node;

use super::{Invocation, Program, ROW, Ran};
use crate::effects::shell::state::Shell;
use crate::effects::shell::value::{Arg, Shape, Status, Stream};
use crate::effects::shell::walk::raw;
use crate::effects::shell::word::is_name;
use crate::model::Content;
use crate::platform::paths::normalize;

const BUILTIN: Program = Program { about: "", run: |_, _| Ran::with(Status::Succeeds), ..ROW };

pub const TABLE: &[Program] = &[
    Program { names: "cd pushd popd", run: change_folder, ..BUILTIN },
    Program { names: "test [", run: test, ..BUILTIN },
    Program { names: "true :", ..BUILTIN },
    Program { names: "false", run: |_, _| Ran::with(Status::Fails), ..BUILTIN },
    Program { names: "read", valued: "-a -d -n -N -p -t -u -i", run: read, ..BUILTIN },
    Program { names: "mapfile readarray", valued: "-d -n -O -s -u -c", risky: "-C", run: read, ..BUILTIN },
    Program { names: "set", run: set, ..BUILTIN },
    Program {
        names: "shopt",
        run: |shell, call| Ran::with(change_globbing(shell, call.parsed.has("-s -u"))),
        ..BUILTIN
    },
    Program { names: "unset", run: unset, ..BUILTIN },
    Program { names: "shift", run: |shell, _| Ran::with(forget(shell, "@")), ..BUILTIN },
    Program { names: "let", run: let_, ..BUILTIN },
    Program { names: "exit return break continue", run: leave, ..BUILTIN },
    Program { names: "hash", risky: "-p", run: |_, _| Ran::testing(Stream::ANY), ..BUILTIN },
    Program { names: "wait jobs dirs times umask ulimit help", risky: "-x", ..ROW },
    Program { names: "compgen", valued: "-A", risky: "-C -F -W -V", ..ROW },
    Program { names: "alias", run: alias, ..ROW },
    Program { names: "kill pkill killall", run: signal, ..ROW },
];

fn change_folder(shell: &mut Shell, call: &Invocation) -> Ran {
    let old = shell.env.cwd.clone();
    let new: Option<PathBuf> = match (call.name, &call.parsed.operands[..]) {
        ("popd", []) if call.words.is_empty() => shell.env.pushed.pop().flatten(),
        ("cd", []) => shell.variable("HOME").first().and_then(|home| shell.path(home)),
        ("cd", [back]) if back.text == "-" => {
            shell.variable("OLDPWD").first().and_then(|previous| shell.path(previous))
        }
        ("cd" | "pushd", [folder]) if call.parsed.has_only("-L -P") && !folder.text.starts_with('+') => {
            shell.path(folder)
        }
        _ => None,
    };
    if call.name == "pushd" {
        shell.env.pushed.push(old.clone());
    }
    shell.set("OLDPWD", shell.variable("PWD"));
    shell.env.cwd =
        new.map(|new| if call.parsed.has("-P") { shell.view.locate(&new, true) } else { normalize(&new) });
    let status = match shell.env.cwd.as_ref().map(|cwd| shell.view.is_folder(cwd)) {
        Some(true) if shell.is_sure() => Status::Succeeds,
        // What follows `&&` is judged as it is meant. What follows `;` runs where the shell stays.
        Some(false) if shell.effects.opaque.is_empty() => {
            shell.env.stays_in.get_or_insert(old);
            shell.view.doubt();
            Status::Likely
        }
        _ => Status::Likely,
    };
    Ran { output: (call.name != "cd" || call.parsed.word(0) == "-").then_some(Stream::ANY), status }
}

/// `-e`, `-f` and `-d` are settled by the view, while it can be trusted.
pub fn file_test(shell: &mut Shell, operator: &str, operand: &Arg) -> Status {
    if operator == "-v" && operand.text.contains('[') {
        shell.arithmetic(&operand.text);
    }
    let path = if ["-e", "-f", "-d"].contains(&operator) { shell.path(operand) } else { None };
    let found = path.map(|path| shell.view.behind(&path));
    match (operator, found.filter(|found| *found != Content::Unknown && shell.is_sure())) {
        (_, Some(Content::Absent)) => Status::Fails,
        ("-e", Some(_)) => Status::Succeeds,
        (_, Some(found)) => Status::of((found == Content::Folder) == (operator == "-d")),
        ("-n" | "-z", _) => {
            operand.known().map_or(Status::Unknown, |text| Status::of(text.is_empty() == (operator == "-z")))
        }
        _ => Status::Unknown,
    }
}

fn test(shell: &mut Shell, call: &Invocation) -> Ran {
    let words = &call.words[..call.words.len().saturating_sub(usize::from(call.name == "["))];
    let negated = words.len() > 2 && words[0].text == "!";
    let status = match &words[usize::from(negated)..] {
        [operator, operand] => file_test(shell, &operator.text, operand),
        [left, operator, right] if ["=", "==", "!="].contains(&operator.text.as_str()) => left
            .known()
            .zip(right.known())
            .map_or(Status::Unknown, |(left, right)| Status::of((left == right) != (operator.text == "!="))),
        longer if longer.iter().any(|word| word.text == "-v") => super::unknown(shell, "test -v").status,
        _ => Status::Unknown,
    };
    Ran::with(if negated { status.negated() } else { status })
}

fn read(shell: &mut Shell, call: &Invocation) -> Ran {
    let parsed = &call.parsed;
    let names: Vec<&Arg> = parsed.operands.iter().chain(parsed.value("-a")).collect();
    if names.iter().any(|name| !is_name(&name.text)) {
        return super::unknown(shell, call.name);
    }
    let input = shell.take_input();
    let ends = match parsed.value("-d").map(Arg::known) {
        None => Some('\n'),
        Some(delimiter) => delimiter.map(|text| text.chars().next().unwrap_or('\0')),
    };
    let separators = shell.env.variables.get("IFS").map(|value| Arg::joined(value, "").text);
    let is_plain =
        call.name == "read" && parsed.has_only("-r -d") && separators.as_ref().is_none_or(String::is_empty);
    if let (true, [name], Some(text), Some(ends)) = (is_plain, &names[..], input.lines(), ends)
        && (parsed.has("-r") || !text.contains('\\'))
    {
        let (line, rest) = text.split_once(ends).map_or((text, None), |(line, rest)| (line, Some(rest)));
        let is_listing = matches!(input, Stream::Listing(_));
        let line = if separators.is_some() { line } else { line.trim_matches([' ', '\t', '\n']) };
        shell.set(&name.text, vec![Arg { swept: is_listing, ..Arg::exact(line) }]);
        let left = rest.unwrap_or_default().as_bytes().to_vec();
        shell.streams.leave(if is_listing { Stream::Listing(left) } else { Stream::Known(left) });
        return Ran::with(Status::of(rest.is_some()));
    }
    for (index, name) in names.iter().enumerate() {
        let is_number = index == 0 && input.shape() == Shape::Numbered && separators.as_deref() == Some(":");
        let shape = if is_number {
            Shape::Digits
        } else if index == 0 {
            input.shape()
        } else {
            Shape::Any
        };
        shell.set(
            &name.text,
            vec![Arg { splits: call.name != "read" || parsed.has("-a"), ..Arg::unknown(shape) }],
        );
    }
    Ran::with(Status::Unknown)
}

fn set(shell: &mut Shell, call: &Invocation) -> Ran {
    let names = |word: &str| call.parsed.operands.iter().any(|operand| operand.text == word);
    shell.env.exits_on_error |= call.parsed.has("-e") || names("errexit");
    change_globbing(shell, call.parsed.has("-f") || names("noglob"));
    shell.env.exports_all |= call.parsed.has("-a") || names("allexport");
    // With these a redirect may be refused, or any variable may steer a program.
    if call.parsed.has("-C") || names("noclobber") {
        shell.view.doubt();
    }
    if call.parsed.has("-k -P") || names("keyword") || names("physical") {
        shell.opaque("set");
    }
    if call.parsed.before_dashes == Some(0) {
        shell.set("@", call.parsed.operands.clone());
    } else if !call.parsed.operands.is_empty() {
        forget(shell, "@");
    }
    Ran { output: call.words.is_empty().then_some(Stream::ANY), status: Status::Succeeds }
}

fn change_globbing(shell: &mut Shell, changes: bool) -> Status {
    shell.env.odd_globs |= changes;
    Status::Likely
}

fn forget(shell: &mut Shell, name: &str) -> Status {
    std::rc::Rc::make_mut(&mut shell.env.variables).remove(name);
    Status::Likely
}

fn unset(shell: &mut Shell, call: &Invocation) -> Ran {
    for name in &call.parsed.operands {
        if !is_name(&name.text) || name.text == "PATH" || shell.env.functions.contains_key(&name.text) {
            shell.opaque("unset");
        }
        shell.unset(&name.text);
    }
    Ran::with(Status::Likely)
}

fn let_(shell: &mut Shell, call: &Invocation) -> Ran {
    for expression in call.words {
        shell.arithmetic(&expression.text);
    }
    Ran::with(Status::Unknown)
}

/// What follows may not run. It is still judged, and counted again afterwards.
fn leave(shell: &mut Shell, _: &Invocation) -> Ran {
    shell.view.doubt();
    Ran::with(Status::Unknown)
}

/// Listing is harmless. A new alias changes what later words mean.
fn alias(shell: &mut Shell, call: &Invocation) -> Ran {
    let defines = call.words.iter().any(|word| word.known().is_none_or(|text| text.contains('=')));
    if defines { super::unknown(shell, "alias") } else { Ran::testing(Stream::ANY) }
}

fn signal(shell: &mut Shell, call: &Invocation) -> Ran {
    let only_asks = match call.words.first().map(|first| first.text.as_str()) {
        Some("-0") => !call.parsed.has_exactly("-s --signal"),
        // BSD's pkill takes it for long output.
        Some("-l") => call.name != "pkill",
        _ => false,
    };
    if !only_asks {
        shell.act(call.name);
    }
    Ran::testing(Stream::ANY)
}

/// `export`, `local` and their kin, whose assignments are neither split nor globbed.
pub fn declare(shell: &mut Shell, words: &[Node]) -> Status {
    let options: String = words.iter().map(raw).filter(|word| word.starts_with(['-', '+'])).collect();
    let exports = raw(&words[0]) == "export" || options.contains('x');
    // These make a value something other than the text assigned.
    if options.contains(['n', 'l', 'u']) {
        shell.opaque(&format!("{} {options}", raw(&words[0])));
    }
    for word in words[1..].iter().map(raw).filter(|word| !word.starts_with(['-', '+'])) {
        match shell.assign(word).or(is_name(word).then_some(word)) {
            Some(name) if options.contains('i') => {
                let number = shell.arithmetic(word);
                shell.set(name, vec![number]);
            }
            Some(name) if exports => shell.export(name),
            Some(name) if name == word => _ = forget(shell, name),
            Some(_) => {}
            None => {
                shell.expand(word);
                shell.opaque(raw(&words[0]));
            }
        }
    }
    Status::Likely
}

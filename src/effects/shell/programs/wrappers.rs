//! Programs that run another, and are looked behind.

use std::rc::Rc;

use super::{Invocation, Program, ROW, Ran, runners};
use crate::effects::shell::parameter::OWN_VARIABLES;
use crate::effects::shell::state::Shell;
use crate::effects::shell::value::{Arg, Shape, Status, Stream, UNKNOWN};
use crate::effects::shell::word::{is_name, unescape};
use crate::model::OpaqueKind;
use crate::platform::paths::normalize;
use crate::text::listed;

const WRAPPER: Program =
    Program { leading: true, wary: true, run: |shell, call| wrap(shell, &call.parsed.operands), ..ROW };

/// The scripts in a home folder that put a version manager's tools on the PATH.
const VERSION_MANAGERS: &str =
    ".cargo/env .nvm/nvm.sh .asdf/asdf.sh .sdkman/bin/sdkman-init.sh .local/bin/env";

pub const TABLE: &[Program] = &[
    Program {
        names: "env",
        valued: "-u --unset -C --chdir -a --argv0 -L -U",
        risky: "-S --split-string -P",
        run: env,
        ..WRAPPER
    },
    Program {
        names: "sudo doas",
        valued: "-u --user -g --group -p --prompt -C --close-from -T --command-timeout -U --other-user -D --chdir \
            -r --role -t --type --host -a -c",
        risky: "-e --edit -i --login -s --shell -R --chroot -A",
        run: env,
        ..WRAPPER
    },
    Program {
        names: "timeout gtimeout",
        valued: "-s --signal -k --kill-after",
        run: |shell, call| wrap(shell, call.parsed.operands.get(1..).unwrap_or_default()),
        ..WRAPPER
    },
    Program { names: "nice", valued: "-n --adjustment", ..WRAPPER },
    Program {
        names: "ionice",
        valued: "-n --classdata -c --class",
        risky: "-p --pid -P --pgid -u --uid",
        ..WRAPPER
    },
    Program { names: "stdbuf", valued: "-i --input -o --output -e --error", ..WRAPPER },
    Program { names: "time", valued: "-f --format", outputs: "-o --output", ..WRAPPER },
    Program { names: "nohup builtin chronic unbuffer nocorrect", ..WRAPPER },
    Program { names: "exec", valued: "-a", ..WRAPPER },
    Program { names: "busybox", risky: "--install", ..WRAPPER },
    Program { names: "caffeinate", valued: "-t -w", ..WRAPPER },
    Program { names: "cross-env", anywhere: true, run: env, ..WRAPPER },
    // Its options are whole words, such as `-x86_64` and `-arm64e`.
    Program {
        names: "arch",
        valued: "-arch -d",
        attached: "-x -a -i -3 -6",
        risky: "-e",
        run: arch,
        ..WRAPPER
    },
    Program { names: "rtk", has_verbs: true, run: rtk, ..WRAPPER },
    Program {
        names: "mise",
        valued: "-C --cd -c --command -E --env -j --jobs",
        leading: false,
        has_verbs: true,
        run: mise,
        ..WRAPPER
    },
    Program {
        names: "asdf pyenv rbenv nodenv fnm direnv rustup",
        about: "--version -V --help",
        has_verbs: true,
        run: version_manager,
        ..WRAPPER
    },
    Program { names: "setsid", run: detach, ..WRAPPER },
    Program { names: "command", about: "", run: command, ..WRAPPER },
    Program {
        names: "xargs gxargs",
        valued: "-I -J -n -L -P -s -d -E -R -S --max-args --max-procs --delimiter --max-chars --process-slot-var",
        attached: "-i -l -e",
        inputs: "-a --arg-file",
        run: xargs,
        ..WRAPPER
    },
    Program {
        names: "bash sh zsh dash ksh",
        valued: "-o -O",
        risky: "-i --rcfile --init-file -O",
        run: shell_program,
        ..WRAPPER
    },
    Program { names: "eval", about: "", run: eval, ..WRAPPER },
    Program { names: "trap", about: "", run: trap, ..WRAPPER },
    Program { names: "source .", about: "", run: source, ..WRAPPER },
    Program {
        names: "npx bunx pnpx uvx corepack",
        valued: "-p --package --from --with",
        about: "--version -v",
        run: launch,
        ..WRAPPER
    },
];

pub fn wrap(shell: &mut Shell, command: &[Arg]) -> Ran {
    match shell.nested(|shell| shell.subshell(|shell| shell.invoke(command))) {
        Status::Succeeds => Ran::with(Status::Works),
        status => Ran::with(status),
    }
}

fn env(shell: &mut Shell, call: &Invocation) -> Ran {
    let operands = call.parsed.operands.strip_prefix(&[Arg::exact("-")]).unwrap_or(&call.parsed.operands);
    let assignment = |word: &'_ Arg| {
        word.text
            .split_once('=')
            .filter(|(name, _)| !name.contains('/'))
            .map(|(name, value)| (name.to_owned(), word.part(value)))
    };
    let assignments: Vec<(String, Arg)> = operands.iter().map_while(assignment).collect();
    if assignments.len() == operands.len() {
        return Ran::printing(Stream::ANY);
    }
    Ran::with(shell.subshell(|shell| {
        if let Some(folder) = call.parsed.value(if call.name == "env" { "-C --chdir" } else { "-D --chdir" })
        {
            shell.env.cwd = shell.path(folder).map(|folder| normalize(&folder));
        }
        if call.name == "env" {
            for name in call.parsed.values("-u --unset") {
                shell.unset(&name.text);
            }
        }
        if call.name == "env" && (call.parsed.has("-i --ignore-environment") || call.parsed.word(0) == "-") {
            for (name, _) in
                std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with(OWN_VARIABLES))
            {
                shell.unset(&name.to_string_lossy());
            }
        }
        for (name, value) in &assignments {
            if !is_name(name) || value.splits {
                shell.opaque(call.name);
            }
            shell.set(name, vec![value.clone()]);
            shell.export(name);
        }
        wrap(shell, &operands[assignments.len()..]).status
    }))
}

fn arch(shell: &mut Shell, call: &Invocation) -> Ran {
    if call.parsed.operands.is_empty() {
        Ran::printing(Stream::Unknown(Shape::Names))
    } else {
        wrap(shell, &call.parsed.operands)
    }
}

/// It runs a command and shortens its output. A few of its verbs are its own.
fn rtk(shell: &mut Shell, call: &Invocation) -> Ran {
    let Some((verb, rest)) = call.parsed.operands.split_first() else { return Ran::printing(Stream::ANY) };
    let (_, status) = shell.capture(None, |shell| match verb.text.as_str() {
        "read" | "json" | "log" | "smart" => wrap(shell, &[&[Arg::exact("cat")], rest].concat()).status,
        "grep" => wrap(shell, &[&[verb.clone(), Arg::exact("-r")], rest].concat()).status,
        "proxy" if rest.len() > 1 => wrap(shell, rest).status,
        "proxy" | "test" | "err" | "summary" | "run" => run_text(shell, "rtk", &Arg::joined(rest, " ")),
        _ => wrap(shell, &call.parsed.operands).status,
    });
    Ran { output: Some(Stream::ANY), status: if status == Status::Works { Status::Likely } else { status } }
}

/// `mise exec TOOL… -- COMMAND`, which installs a tool that is missing.
fn mise(shell: &mut Shell, call: &Invocation) -> Ran {
    let parsed = &call.parsed;
    let (own, command) = parsed.operands.split_at(parsed.before_dashes.unwrap_or(parsed.operands.len()));
    let script = parsed.value("-c --command");
    if !listed("exec x", parsed.word(0)) || command.is_empty() && script.is_none() {
        return super::unknown(shell, format!("mise {}", parsed.word(0)).trim_end());
    }
    if own.len() > 1 {
        shell.runner("mise exec");
    }
    Ran::with(shell.subshell(|shell| {
        if let Some(folder) = parsed.value("-C --cd") {
            shell.env.cwd = shell.path(folder).map(|folder| normalize(&folder));
        }
        match script {
            Some(script) => run_text(shell, "mise exec", script),
            None => wrap(shell, command).status,
        }
    }))
}

/// These run a command with a version or an environment that the project picks.
fn version_manager(shell: &mut Shell, call: &Invocation) -> Ran {
    let part = format!("{} {}", call.name, call.parsed.word(0));
    let phrase = match call.name {
        "rustup" => "run *",
        "direnv" => "exec *",
        _ => "exec",
    };
    let Some(command) = call.parsed.after(phrase) else { return super::unknown(shell, part.trim_end()) };
    let ran = wrap(shell, command);
    shell.as_command(command, |shell| shell.runner(&part));
    ran
}

fn detach(shell: &mut Shell, call: &Invocation) -> Ran {
    shell.effects.hints.background = true;
    wrap(shell, &call.parsed.operands)
}

/// Not in a subshell, since `command cd` moves this one.
fn command(shell: &mut Shell, call: &Invocation) -> Ran {
    if call.parsed.has("-v -V") {
        Ran::testing(Stream::Unknown(Shape::Names))
    } else {
        Ran::with(shell.nested(|shell| shell.invoke(&call.parsed.operands)))
    }
}

/// Fetches and runs a tool, which may be a package manager.
fn launch(shell: &mut Shell, call: &Invocation) -> Ran {
    if let Some(answer) = super::forms::answer(shell, call.name, call.words) {
        return Ran::testing(answer);
    }
    // `@biomejs/biome@2` is `biome`.
    let package = call.parsed.word(0).strip_prefix("@biomejs/").unwrap_or(call.parsed.word(0));
    let tool = package.split('@').next().unwrap_or_default();
    let arguments = call.parsed.operands.get(1..).unwrap_or_default();
    if !call.parsed.has("-c --call")
        && let Some(part) = runners::recognise(shell, tool, arguments)
    {
        return super::runner(shell, &part);
    }
    if crate::packages::of_program(tool).is_none()
        && !super::named(shell, tool).is_some_and(|program| program.anywhere)
    {
        return super::unknown(shell, format!("{} {}", call.name, call.parsed.word(0)).trim_end());
    }
    shell.unread(OpaqueKind::Code, call.name);
    wrap(shell, &[&[Arg::exact(tool)], &call.parsed.operands[1..]].concat())
}

fn xargs(shell: &mut Shell, call: &Invocation) -> Ran {
    let parsed = &call.parsed;
    let input = if parsed.has("-a --arg-file") { Stream::ANY } else { shell.take_input() };
    shell.streams.feed(Stream::EMPTY);
    let command = if parsed.operands.is_empty() { &[Arg::exact("echo")][..] } else { &parsed.operands };
    let placeholder = parsed
        .value("-I -J -i --replace")
        .map(|value| value.text.as_str())
        .or(parsed.has("-i --replace").then_some("{}"));
    let is_plain = parsed.has_only(
        "-d --delimiter -0 --null -r --no-run-if-empty -I -i --replace -n --max-args -P --max-procs -t",
    );
    let items: Option<Vec<&str>> = input.lines().and_then(|text| match text {
        _ if !is_plain => None,
        _ if parsed.has("-0 --null") => Some(text.split_terminator('\0').collect()),
        _ if parsed.has("-d --delimiter") => {
            let delimiter =
                String::from_utf8(unescape(parsed.value("-d --delimiter")?.known()?, false)).ok()?;
            (delimiter.len() == 1).then(|| text.split_terminator(&delimiter).collect())
        }
        _ if text.contains(['"', '\'', '\\']) => None,
        _ if placeholder.is_some() => {
            Some(text.lines().map(str::trim_start).filter(|line| !line.is_empty()).collect())
        }
        _ => Some(text.split_ascii_whitespace().collect()),
    });
    let batch = if placeholder.is_some() {
        Some(1)
    } else {
        parsed
            .value("-n --max-args")
            .map_or(Some(usize::MAX), |count| count.known()?.parse().ok().filter(|count| *count > 0))
    };
    let run = |shell: &mut Shell, items: &[Arg]| match placeholder {
        Some(placeholder) => wrap(shell, &substituted(command, placeholder, &items[0])).status,
        None => wrap(shell, &[command, items].concat()).status,
    };
    let unknown = [Arg { splits: placeholder.is_none(), swept: true, ..Arg::unknown(input.shape()) }];
    match items.zip(batch).filter(|(items, _)| shell.affords(items.len())) {
        Some((items, _)) if items.is_empty() => shell.never(|shell| run(shell, &unknown)),
        Some((items, batch)) => {
            let items: Vec<Arg> = items.into_iter().map(Arg::swept).collect();
            for items in items.chunks(batch) {
                run(shell, items);
            }
        }
        None => shell.perhaps(|shell| run(shell, &unknown)),
    }
    Ran::with(Status::Likely)
}

/// The words with `item` in place of each `placeholder`, as `xargs -I` and `find -exec` put it.
pub fn substituted(words: &[Arg], placeholder: &str, item: &Arg) -> Vec<Arg> {
    let substitute = |word: &Arg| match word.text.contains(placeholder) && !placeholder.is_empty() {
        true => Arg {
            text: word.text.replace(placeholder, &item.text),
            shape: word.shape.max(item.shape),
            swept: true,
            splits: word.splits,
        },
        false => word.clone(),
    };
    words.iter().map(substitute).collect()
}

fn shell_program(shell: &mut Shell, call: &Invocation) -> Ran {
    let parsed = &call.parsed;
    // `-norc` is no cluster, and `+n` takes `-n` back.
    let only_checks = parsed.has("-n")
        && parsed.has_only("-n -c -e -u -v -x --posix --norc --noprofile")
        && !parsed.word(0).starts_with('+');
    let (script, arguments) = match &parsed.operands[..] {
        _ if only_checks => return Ran::testing(Stream::ANY),
        [script, arguments @ ..] if parsed.has("-c") => (script.clone(), arguments),
        operands if operands.is_empty() || parsed.has("-s") => {
            // A script on standard input is followed, but plan does not take that on trust.
            shell.act(call.name);
            let input = shell.take_input();
            (input.lines().map_or_else(|| Arg::unknown(Shape::Any), Arg::exact), &[][..])
        }
        _ => return super::unknown(shell, &format!("{} {}", call.name, parsed.word(0))),
    };
    Ran::with(shell.subshell(|shell| {
        let env = &mut shell.env;
        let exported = env.exported.clone();
        Rc::make_mut(&mut env.variables).retain(|name, _| exported.contains(name));
        (env.functions, env.exits_on_error) = (Rc::default(), parsed.has("-e"));
        env.may_be_zsh = call.name == "zsh";
        if let Some((name, positional)) = arguments.split_first() {
            shell.set("0", vec![name.clone()]);
            shell.set("@", positional.to_vec());
        }
        // Other shells differ from bash in small ways, such as what `echo` does with a backslash.
        if call.name != "bash" && script.text.contains(['\\', '{']) {
            shell.view.doubt();
        }
        run_text(shell, call.name, &script)
    }))
}

/// Follows a script as far as it is known. A part that is not could hold any command.
fn run_text(shell: &mut Shell, program: &str, script: &Arg) -> Status {
    if script.shape > Shape::Digits {
        shell.curious = true;
        shell.opaque(&format!("{program} with a script that is not known"));
    }
    if script.shape != Shape::Exact {
        shell.view.doubt();
    }
    match script.shape {
        Shape::Exact => shell.script(&script.text),
        // The stand-in for a number would be taken for the number.
        Shape::Digits => super::unknown(shell, program).status,
        _ => shell.script(&script.text.replace(UNKNOWN, "${unknown_}")),
    }
}

fn eval(shell: &mut Shell, call: &Invocation) -> Ran {
    let script = Arg::joined(call.words, " ");
    if script.text == super::forms::ACTIVATION {
        return Ran::with(Status::Likely);
    }
    shell.act("eval");
    Ran::with(run_text(shell, "eval", &script))
}

/// The handler runs later, if at all, so it is not known where or with which variables.
fn trap(shell: &mut Shell, call: &Invocation) -> Ran {
    if let [handler, _, ..] = &call.parsed.operands[..]
        && handler.text != "-"
    {
        shell.subshell(|shell| {
            (shell.env.cwd, shell.env.variables) = (None, Rc::default());
            shell.perhaps(|shell| run_text(shell, "trap", handler));
        });
    }
    Ran::with(Status::Likely)
}

fn source(shell: &mut Shell, call: &Invocation) -> Ran {
    // `.env/bin/activate` is a virtual environment's, and only the last name is matched.
    shell.open_all(call.parsed.operands.first());
    let part = format!("source {}", call.parsed.word(0));
    let name = call.parsed.word(0).rsplit('/').next().unwrap_or_default();
    let path = call.parsed.operands.first().and_then(|file| shell.path(file));
    let in_home =
        path.as_ref().zip(shell.place.home).and_then(|(path, home)| path.strip_prefix(home).ok()?.to_str());
    if name == "activate"
        || part.ends_with("/.cargo/env") && in_home.is_none()
        || name.starts_with(".env.")
        || name.ends_with(".env")
    {
        shell.unread(OpaqueKind::Runner, &part);
    } else if !in_home.is_some_and(|file| listed(VERSION_MANAGERS, file)) {
        shell.opaque(&part);
    }
    Ran::printing(Stream::ANY)
}

//! Programs that run code. Inline Python and JavaScript are read, and the rest is opaque.

use super::wrappers::wrap;
use super::{Invocation, Operands, Program, ROW, Ran, runners};
use crate::effects::code::{self, Runtime, Script};
use crate::effects::powershell;
use crate::effects::shell::state::Shell;
use crate::effects::shell::value::{Arg, Shape, Status, Stream, UNKNOWN};
use crate::model::OpaqueKind;
use crate::platform::paths::expand_home;
use crate::text::listed;

const INTERPRETER: Program = Program {
    leading: true,
    exact: true,
    anywhere: true,
    about: "--version -v --help",
    run: interpret,
    ..ROW
};
const TOOL: Program = Program { leading: true, has_verbs: true, run: tool, ..ROW };

const JSON_TOOL: Program = Program {
    valued: "--indent",
    wary: true,
    operands: Operands::Files,
    run: super::readers::in_and_out,
    ..ROW
};

pub const TABLE: &[Program] = &[
    Program {
        names: "python py pypy",
        valued: "-c -W -X",
        attached: "-m",
        about: "--version -V -VV --help",
        run: python,
        ..INTERPRETER
    },
    Program {
        names: "node nodejs",
        valued: "-e --eval -p --print -pe -r --require --import --env-file --input-type",
        run: node,
        ..INTERPRETER
    },
    Program { names: "tsx ts-node", valued: "-e --eval -p --print -r --require", ..INTERPRETER },
    Program { names: "ruby", valued: "-e -r -I", ..INTERPRETER },
    Program { names: "php", valued: "-r -d", run: php, ..INTERPRETER },
];

pub const TOOLS: &[Program] = &[
    Program {
        names: "make gmake gcc g++ cc c++ clang clang++ docker podman tsc eslint",
        about: "--version -v --help",
        ..TOOL
    },
    Program { names: "rustc rustfmt ruff mypy psql ssh", about: "--version -V -vV --help", ..TOOL },
    Program { names: "java javac kotlin ffmpeg", about: "--version -version --help", ..TOOL },
    Program { names: "terraform helm openssl zig", ..TOOL },
    Program {
        names: "cmake ninja meson mvn prettier black isort flake8 pylint pyright shellcheck shfmt sqlite3 mysql redis-cli pandoc swift lua julia \
            R elixir dart aws gcloud az brew apt apt-get pipx vim nvim gdb valgrind protoc just fish",
        ..TOOL
    },
    Program { names: "pwsh powershell cmd", run: windows_shell, ..TOOL },
];

/// Opaque, but a call to Mixer in its command line counts.
fn windows_shell(shell: &mut Shell, call: &Invocation) -> Ran {
    let arguments: Vec<&str> = call.words.iter().filter_map(Arg::known).collect();
    let calls = powershell::mixer_calls(call.name, &arguments);
    shell.subshell(|shell| shell.script(&calls));
    tool(shell, call)
}

fn tool(shell: &mut Shell, call: &Invocation) -> Ran {
    let verb = Some(call.parsed.word(0)).filter(|verb| {
        verb.len() <= 20 && verb.chars().all(|letter| letter.is_ascii_lowercase() || letter == '-')
    });
    super::unknown(shell, format!("{} {}", call.name, verb.unwrap_or_default()).trim_end())
}

/// Notes the files that inline code opens, for the secrets guard.
pub fn scan_code(shell: &mut Shell, code: &str) {
    for path in code::literals::paths(code) {
        let path = expand_home(path.as_ref(), shell.place.home).to_string_lossy().into_owned();
        shell.open(&Arg::exact(path));
    }
}

fn interpret(shell: &mut Shell, call: &Invocation) -> Ran {
    let parsed = &call.parsed;
    let inline: Vec<&Arg> = parsed.values("-c -e --eval -p --print -r").collect();
    for code in &inline {
        scan_code(shell, &code.text);
    }
    if inline.is_empty()
        && ["", "-"].contains(&parsed.word(0))
        && let Stream::Known(code) | Stream::Roughly(code) = shell.take_input()
    {
        scan_code(shell, &String::from_utf8_lossy(&code));
    }
    let script = if inline.is_empty() { parsed.word(0) } else { "with inline code" };
    super::unknown(shell, format!("{} {script}", call.name).trim_end())
}

/// `python -m pip` is pip, though a `pip.py` in the project would be run in its place.
fn python(shell: &mut Shell, call: &Invocation) -> Ran {
    let operands = &call.parsed.operands;
    // `-mpip` is `-m pip`, and the words after it are the module's.
    if let Some(module) = call.parsed.values_exactly("-m").next()
        && let Some(at) = call.words.iter().position(|word| word.text.ends_with(&format!("m{}", module.text)))
    {
        let option = &call.words[at].text;
        let parted = [Arg::exact(&option[..option.len() - module.text.len()]), module.clone()];
        return wrap(
            shell,
            &[&[Arg::exact(call.name)], &call.words[..at], &parted, &call.words[at + 1..]].concat(),
        );
    }
    match call.parsed.word(0) {
        module @ ("pip" | "uv" | "poetry" | "pdm" | "pipenv") if call.parsed.has("-m") => {
            shell.unread(OpaqueKind::Runner, &format!("python -m {module}"));
            wrap(shell, operands)
        }
        module if call.parsed.has("-m") => {
            if let Some(part) = runners::recognise(shell, module, operands.get(1..).unwrap_or_default()) {
                return super::runner(shell, &part);
            }
            if module == "json.tool"
                && call.parsed.has_only("-m")
                && !code::is_shadowed_in(&shell.view, shell.env.cwd.as_deref(), "json")
            {
                return shell.run(&JSON_TOOL, "python -m json.tool", &operands[1..]);
            }
            if listed("json.tool base64", module) {
                shell.open_all(&operands[1..]);
            }
            super::unknown(shell, &format!("python -m {module}"))
        }
        "manage.py" | "./manage.py" => match runners::recognise(shell, "manage.py", &operands[1..]) {
            Some(part) => super::runner(shell, &part),
            None => interpret(shell, call),
        },
        _ => {
            let is_plain = call.parsed.has_only("-c -u -B -I -E -s -q -3 -X")
                && call.parsed.values("-X").all(|option| option.text.starts_with("utf8"));
            follow(shell, call, Runtime::Python, "-c", is_plain)
        }
    }
}

fn node(shell: &mut Shell, call: &Invocation) -> Ran {
    const INLINE: &str = "-e --eval -p --print -pe";
    let is_plain = call.parsed.has_only(&format!("{INLINE} --input-type --no-warnings"));
    if matches!(call.words, [check, _] if listed("--check -c", &check.text)) {
        return Ran::testing(Stream::ANY);
    }
    follow(shell, call, Runtime::JavaScript, INLINE, is_plain)
}

/// Reads the code that one of the `inline` options gives, or else standard input. Other options than the plain ones may run more.
fn follow(shell: &mut Shell, call: &Invocation, language: Runtime, inline: &str, is_plain: bool) -> Ran {
    let (parsed, part) = (&call.parsed, format!("{} with inline code", call.name));
    let given: Vec<&Arg> = parsed.values_exactly(inline).collect();
    let source = match given[..] {
        [source] => source.clone(),
        [] if ["", "-"].contains(&parsed.word(0)) => match shell.take_input() {
            Stream::Known(bytes) => String::from_utf8(bytes).map_or(Arg::unknown(Shape::Any), Arg::exact),
            Stream::Roughly(bytes) => {
                scan_code(shell, &String::from_utf8_lossy(&bytes));
                Arg::unknown(Shape::Any)
            }
            _ => Arg::unknown(Shape::Any),
        },
        _ => return interpret(shell, call),
    };
    // The stand-in for a number would be taken for the number.
    if source.shape == Shape::Digits {
        scan_code(shell, &source.text);
        return super::unknown(shell, &part);
    }
    // Python's arguments start with `-c` or `-`, and Node's with its own path.
    let starts_with_program = language == Runtime::JavaScript || !given.is_empty();
    let operands = parsed.operands.iter().map(|word| word.known().map(str::to_owned));
    let mut arguments: Vec<Option<String>> =
        starts_with_program.then_some(None).into_iter().chain(operands).collect();
    if parsed.operands.iter().any(|word| word.splits || word.text.contains(UNKNOWN) && word.swept) {
        arguments.clear();
    }
    let cwd = shell.env.cwd.clone();
    let reads_files = shell.is_thorough();
    let script = Script {
        language,
        source: &source.text,
        arguments,
        cwd: cwd.as_deref(),
        home: shell.place.home,
        reads_files,
    };
    // What ran unread before it may have changed the files that it reads.
    if !shell.is_sure() || source.known().is_none() {
        shell.view.doubt();
    }
    let Ok(mut reading) = code::read(&script, &mut shell.view) else {
        shell.limit = Some(code::TOO_DEEP);
        return Ran::testing(Stream::ANY);
    };
    let takes_option = language == Runtime::JavaScript
        && parsed.operands.first().is_some_and(|word| shell.may_be_option(word));
    if std::mem::take(&mut reading.is_opaque)
        || !is_plain
        || source.known().is_none()
        || source.splits
        || takes_option
    {
        shell.curious = true;
        shell.opaque(&part);
    }
    if reading.writes {
        shell.ran_code = true;
        shell.enter();
    }
    let status = if reading.may_fail { Status::Likely } else { Status::Works };
    reading.add_to(&mut shell.effects, &part);
    shell.skip_input();
    Ran { output: Some(Stream::ANY), status }
}

fn php(shell: &mut Shell, call: &Invocation) -> Ran {
    let is_composer = call
        .parsed
        .word(0)
        .rsplit('/')
        .next()
        .is_some_and(|script| script == "composer.phar" || script == "composer");
    if !is_composer {
        return interpret(shell, call);
    }
    shell.unread(OpaqueKind::Runner, "php composer.phar");
    wrap(shell, &call.parsed.operands)
}

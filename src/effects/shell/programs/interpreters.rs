//! Programs that run code. They are opaque, except when they only print their version.

use super::wrappers::wrap;
use super::{Invocation, Program, ROW, Ran, runners};
use crate::effects::inline_code;
use crate::effects::shell::state::Shell;
use crate::effects::shell::value::{Arg, Stream};
use crate::model::OpaqueKind;

const INTERPRETER: Program = Program {
    leading: true,
    exact: true,
    anywhere: true,
    about: "--version -v --help",
    run: interpret,
    ..ROW
};
const TOOL: Program = Program { leading: true, has_verbs: true, run: tool, ..ROW };

pub const TABLE: &[Program] = &[
    Program {
        names: "python py pypy",
        valued: "-c -W -X",
        about: "--version -V -VV --help",
        run: python,
        ..INTERPRETER
    },
    Program {
        names: "node nodejs tsx ts-node",
        valued: "-e --eval -p --print -r --require --import --env-file --input-type",
        ..INTERPRETER
    },
    Program { names: "ruby", valued: "-e -r -I", ..INTERPRETER },
    Program { names: "php", valued: "-r -d", run: php, ..INTERPRETER },
    Program { names: "deno", about: "--version -V -v --help", ..INTERPRETER },
];

pub const TOOLS: &[Program] = &[
    Program {
        names: "make gmake gcc g++ cc c++ clang clang++ docker podman tsc eslint",
        about: "--version -v --help",
        ..TOOL
    },
    Program { names: "rustc rustup rustfmt ruff mypy psql ssh", about: "--version -V -vV --help", ..TOOL },
    Program { names: "java javac kotlin ffmpeg", about: "--version -version --help", ..TOOL },
    Program { names: "terraform helm openssl zig", about: "--version version --help", ..TOOL },
    Program {
        names: "cmake ninja meson mvn prettier black isort flake8 pylint pyright shellcheck shfmt sqlite3 mysql redis-cli pandoc swift lua julia \
            R elixir dart aws gcloud az brew apt apt-get pipx vim nvim gdb valgrind protoc just fish pwsh",
        ..TOOL
    },
];

fn tool(shell: &mut Shell, call: &Invocation) -> Ran {
    let verb = Some(call.parsed.word(0)).filter(|verb| {
        verb.len() <= 20 && verb.chars().all(|letter| letter.is_ascii_lowercase() || letter == '-')
    });
    super::unknown(shell, format!("{} {}", call.name, verb.unwrap_or_default()).trim_end())
}

/// Notes the files that inline code opens, for the secrets guard.
pub fn scan_code(shell: &mut Shell, code: &str) {
    for path in inline_code::paths(code) {
        let path = path
            .strip_prefix("~/")
            .zip(shell.place.home)
            .map_or(path.clone(), |(rest, home)| home.join(rest).to_string_lossy().into_owned());
        shell.open(&Arg::exact(path));
    }
}

fn interpret(shell: &mut Shell, call: &Invocation) -> Ran {
    let parsed = &call.parsed;
    let inline: Vec<&Arg> = parsed
        .values("-c -e --eval -p --print -r")
        .chain(parsed.after("eval").into_iter().flatten())
        .collect();
    inline.iter().for_each(|code| scan_code(shell, &code.text));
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
    match call.parsed.word(0) {
        module @ ("pip" | "uv" | "poetry" | "pdm" | "pipenv") if call.parsed.has("-m") => {
            shell.unread(OpaqueKind::Runner, &format!("python -m {module}"));
            wrap(shell, operands)
        }
        module if call.parsed.has("-m") => {
            if let Some(part) = runners::recognise(shell, module, operands.get(1..).unwrap_or_default()) {
                return super::runner(shell, &part);
            }
            operands
                .iter()
                .skip(1)
                .filter(|_| ["json.tool", "base64"].contains(&module))
                .for_each(|file| shell.open(file));
            super::unknown(shell, &format!("python -m {module}"))
        }
        "manage.py" | "./manage.py" => match runners::recognise(shell, "manage.py", &operands[1..]) {
            Some(part) => super::runner(shell, &part),
            None => interpret(shell, call),
        },
        _ => interpret(shell, call),
    }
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

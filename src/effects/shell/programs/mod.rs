//! What each program does, as tables over one option parser. Adding a command is adding a row.

pub mod about;
mod agents;
mod archives;
mod awk;
pub mod builtins;
mod copying;
mod find;
mod forms;
mod gh;
mod git;
mod git_discards;
mod git_files;
mod git_history;
mod git_purges;
mod grep;
mod interpreters;
pub mod managers;
mod network;
mod perl;
pub mod queries;
mod readers;
pub mod runners;
mod sed;
mod text;
mod wrappers;
mod writers;

use super::options::Parsed;
use super::state::Shell;
use super::value::{Arg, Status, Stream};
use crate::text::listed;

/// A longer awk or Perl program, or regular expression, is not read.
const LONGEST_PROGRAM: usize = 128 << 10;

/// One row. Each list is separated by spaces.
pub struct Program {
    pub names: &'static str,
    /// Options that take a value, besides `outputs` and `inputs`.
    pub valued: &'static str,
    /// Short options whose value, if any, is attached.
    pub attached: &'static str,
    /// Options that run code or write in a way that is not followed. They make the call opaque.
    pub risky: &'static str,
    /// For a writer: all the options with which its writes are foreseen. With any other it is opaque.
    pub followed: &'static str,
    /// Options that are written out, though a risky one or an output starts like them.
    pub complete: &'static str,
    /// Options whose value is a file that is written.
    pub outputs: &'static str,
    /// Options whose value is a file that is read.
    pub inputs: &'static str,
    /// Arguments with which, given alone, it only describes itself.
    pub about: &'static str,
    pub operands: Operands,
    /// The first operand ends its options.
    pub leading: bool,
    /// It takes no abbreviated long options.
    pub exact: bool,
    /// A long option may have one dash, and there are no clusters.
    pub one_dash: bool,
    /// An argument that is not known could make it do more. Implied by `risky` and `outputs`.
    pub wary: bool,
    /// The row also describes a program of this name in any other folder, such as a virtual environment.
    pub anywhere: bool,
    /// Its operands are verbs, so plain words and then `--help` only ask about them.
    pub has_verbs: bool,
    pub run: fn(&mut Shell, &Invocation) -> Ran,
}

/// Which operands are files whose content is read.
#[derive(Clone, Copy)]
pub enum Operands {
    Files,
    /// The first is a pattern or a script, unless one of these options gives that.
    ScriptThenFiles(&'static str),
    Other,
}

pub struct Invocation<'a> {
    pub name: &'a str,
    /// The arguments as given.
    pub words: &'a [Arg],
    pub parsed: Parsed,
    /// The operands that are files.
    pub files: Vec<Arg>,
}

pub struct Ran {
    /// `None` if a command that it ran has done the printing.
    pub output: Option<Stream>,
    pub status: Status,
}

/// The start of every row: a program that changes nothing, and reads no file's content.
const ROW: Program = Program {
    names: "",
    valued: "",
    attached: "",
    risky: "",
    followed: "",
    complete: "",
    outputs: "",
    inputs: "",
    about: "--version --help",
    operands: Operands::Other,
    leading: false,
    exact: false,
    one_dash: false,
    wary: false,
    anywhere: false,
    has_verbs: false,
    run: |shell, call| {
        if call.files.is_empty() || call.files.iter().any(|file| file.text == "-") {
            shell.skip_input();
        }
        Ran::printing(Stream::ANY)
    },
};

const TABLES: [&[Program]; 13] = [
    readers::TABLE,
    grep::TABLE,
    builtins::TABLE,
    text::TABLE,
    &[git::GIT, git_purges::FILTER_REPO, sed::SED, find::FIND, awk::AWK, gh::GH, perl::PERL],
    writers::TABLE,
    copying::TABLE,
    wrappers::TABLE,
    interpreters::TABLE,
    archives::TABLE,
    network::TABLE,
    agents::TABLE,
    interpreters::TOOLS,
];

pub fn named(shell: &Shell, name: &str) -> Option<&'static Program> {
    let listed = TABLES.iter().find_map(|table| row(table, name));
    listed.or_else(|| (shell.place.is_harness)(name).then_some(&agents::HARNESS))
}

fn row(table: &'static [Program], name: &str) -> Option<&'static Program> {
    table.iter().find(|program| program.names.contains(name) && listed(program.names, name))
}

/// A program whose effects cannot be read.
pub fn unknown(shell: &mut Shell, part: &str) -> Ran {
    shell.opaque(part);
    shell.skip_input();
    Ran::printing(Stream::ANY)
}

/// A test runner, linter, type checker or build.
pub fn runner(shell: &mut Shell, part: &str) -> Ran {
    shell.runner(part);
    shell.skip_input();
    Ran::printing(Stream::ANY)
}

impl Ran {
    pub fn printing(output: Stream) -> Ran {
        Ran { output: Some(output), status: Status::Likely }
    }

    /// It prints nothing, unless asked to be verbose.
    pub fn quiet(call: &Invocation) -> Ran {
        Ran::printing(if call.parsed.has_exactly("-v --verbose") { Stream::ANY } else { Stream::EMPTY })
    }

    /// It is run for its status, which cannot be told.
    pub fn testing(output: Stream) -> Ran {
        Ran { output: Some(output), status: Status::Unknown }
    }

    pub fn with(status: Status) -> Ran {
        Ran { output: None, status }
    }
}

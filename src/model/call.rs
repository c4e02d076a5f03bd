//! A tool call, as the adapters hand it over.

use std::path::PathBuf;

use super::version::Digest;

#[derive(Debug)]
pub struct Call {
    pub id: String,
    /// The call this one is the inner half of. The two are one change, charged once.
    pub part_of: Option<String>,
    /// The harness's name for the tool: for messages and `extra_write_tools`.
    pub tool: String,
    pub action: Action,
    /// What the call does instead while the agent is in the harness's own plan mode.
    pub when_planning: Option<Action>,
}

/// A relative path in an action starts at the event's `cwd`.
#[derive(Debug)]
pub enum Action {
    /// Touches no file.
    Nothing,
    Read(Vec<PathBuf>),
    /// Searches a folder, in the files that match a glob.
    Search {
        path: PathBuf,
        glob: Option<String>,
    },
    /// The same, and it prints the lines that match a pattern.
    Grep {
        path: PathBuf,
        glob: Option<String>,
        pattern: String,
    },
    /// Fetches a page from this address, or searches the web.
    Fetch(Option<String>),
    Files(Vec<FileAction>),
    /// A patch in the `*** Begin Patch` format.
    Patch(String),
    Bash(String),
    PowerShell(String),
    /// Input for a shell that is already running, in a state that cannot be known.
    Typed(String),
    /// Python that a harness runs.
    Python(String),
    /// Any other source code that will be run.
    Code(String),
    /// Text that will come back as a prompt, now or later.
    Schedule {
        text: String,
        repeats: bool,
    },
    /// Changes something that only plan cares about, such as the repository's own folder.
    Housekeeping,
    /// May run commands that fire no hook of their own.
    Indirect,
    /// A tool that Mixer knows only by name and arguments. `verb` is an MCP tool's own name.
    Foreign {
        verb: Option<String>,
        named: Box<Arguments>,
        arguments: Digest,
    },
    /// The call could not be read, for this reason.
    Unreadable(String),
}

/// What the arguments of a foreign tool name.
#[derive(Debug, Default)]
pub struct Arguments {
    /// Paths, by the argument's name. A tool that writes may write them.
    pub paths: Vec<PathBuf>,
    /// Paths that it takes from or works in.
    pub sources: Vec<PathBuf>,
    /// Other short texts, which count as paths if such a file is there.
    pub texts: Vec<PathBuf>,
    pub command: Option<String>,
    /// One of them holds a command, code, a patch or keystrokes, in whatever form.
    pub has_code: bool,
}

#[derive(Debug)]
pub enum FileAction {
    Write {
        path: PathBuf,
        content: String,
        keep_crlf: bool,
    },
    Edit {
        path: PathBuf,
        replacement: Replacement,
        matching: Matching,
    },
    /// Replaces, inserts or deletes one cell of a notebook.
    Cell {
        path: PathBuf,
        replaces: Option<String>,
        source: String,
    },
    Remove(PathBuf),
    Move {
        from: PathBuf,
        to: PathBuf,
    },
    /// Written with text that the call does not give.
    Overwrite(PathBuf),
}

#[derive(Debug)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    pub everywhere: bool,
}

/// How an edit tool finds its anchor.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Matching {
    /// Exactly, with straight and curly quotes alike. Untouched lines keep their endings.
    Quotes,
    /// Exactly, else line by line with indentation free.
    Indentation,
}

impl Call {
    pub fn new(id: String, tool: String, action: Action) -> Self {
        Call { id, part_of: None, tool, action, when_planning: None }
    }

    /// The command or the code that it runs.
    pub fn command(&self) -> Option<&str> {
        match &self.action {
            Action::Bash(text)
            | Action::PowerShell(text)
            | Action::Typed(text)
            | Action::Python(text)
            | Action::Code(text) => Some(text.trim()),
            _ => None,
        }
    }

    /// For the person: the tool, and its command if it has one.
    pub fn shown(&self) -> String {
        match self.command() {
            Some(command) => format!("{}: {}", self.tool, crate::text::clip(command, 600)),
            None => crate::text::clip(&self.tool, 100),
        }
    }
}

impl Action {
    /// Whether the action can be seen to change nothing, without working out its effects.
    pub fn only_looks(&self) -> bool {
        matches!(
            self,
            Action::Nothing
                | Action::Read(_)
                | Action::Search { .. }
                | Action::Grep { .. }
                | Action::Fetch(_)
        )
    }
}

//! Every command, declared once. Help, completions and the reference's tables are made from these.

use super::presets::Preset;
use super::switches::{Role, SWITCHES, Switch};
use super::values::setting_names;

#[derive(Clone, Copy, PartialEq)]
pub enum Group {
    SeeAndUndo,
    Dials,
    Switches,
    /// These work only in a shell.
    SetUp,
}

pub struct Verb {
    pub name: &'static str,
    pub group: Group,
    pub usage: String,
    pub about: &'static str,
    pub example: String,
}

/// A row is a name, the words that follow it, what it does, and the words that follow it in an example.
type Row = [&'static str; 4];

const SEE_AND_UNDO: [Row; 11] = [
    ["turns", "[N|PATH]", "List the turns, the calls of one, or those that changed a path", "src/app.py"],
    [
        "diff",
        "[turn TURNS|session] [PATH…]",
        "Show what the latest turn changed, or the turns that you name",
        "4..7 --stat",
    ],
    [
        "undo",
        "[turn [TURNS]] [PATH[:LINE]…]",
        "Take back turns, files or hunks; alone, only what broke the dials",
        "turn 7 src/app.py:12",
    ],
    ["why", "PATH[:LINE[-LINE]]", "Show which prompt wrote each line", "src/app.py:12"],
    [
        "comment",
        "[PATH[:LINE[-LINE]]] TEXT… | drop [ID…]",
        "Draft a comment for the agent, or drop drafts",
        "src/app.py:12 Use a constant.",
    ],
    ["send", "", "Hand the drafts to the agent", ""],
    ["redo", "", "Take back the latest undo", ""],
    [
        "keep",
        "[PATH…]",
        "Accept as your own what broke the dials, or the changes to these files",
        "docs/api.md",
    ],
    [
        "forget",
        "PATH…|all",
        "Remove the stored texts of these files, or the whole timeline",
        "notes.txt --yes",
    ],
    ["log", "", "Show recent decisions", ""],
    ["help", "[COMMAND]", "List the commands, or explain one", "undo"],
];

const DIALS: [Row; 10] = [
    [
        "scope",
        "[add|remove] GLOB… | off | clear | show",
        "Limit where writes go; !GLOB excludes",
        "add 'docs/**'",
    ],
    ["lines", "N|off|+N", "Limit a turn's lines added plus removed, or allow N more once", "200"],
    ["preset", "NAME|show", "Set all four dials, or list the presets", "surgical"],
    ["board", "", "Show the dials, as no words at all do", ""],
    ["save", "[DIAL VALUE…]", "Make the dials in force, or one value, your defaults", "lines 200"],
    ["reset", "", "Drop the session's values and approvals, or repair a damaged session", ""],
    ["approve", "[ID…] [always]", "Let held requests through, once or for the session", "2"],
    ["refuse", "[ID…]", "Turn held requests down", "2"],
    [
        "reads",
        "add|remove WORDS…",
        "Let a command that only reads run under plan and review",
        "add trackerctl issue list",
    ],
    ["runs", "add|remove WORDS…", "Let a test, linter or build run under review", "add just test"],
];

const SET_UP: [Row; 12] = [
    [
        "install",
        "[HARNESS] [--project] [--yes] [--settings-json]",
        "Hook Mixer into a harness",
        "claude --yes",
    ],
    ["doctor", "", "Check each install and the settings, and say how to fix them", ""],
    ["ui", "[--port N] [--no-open]", "Open the timeline and the dials in a browser", "--port 0"],
    ["uninstall", "[HARNESS] [--project] [--yes]", "Take Mixer's hooks out of a harness", "--yes"],
    ["init", "[--yes]", "Make a project file that fits this repository", "--yes"],
    [
        "verify",
        "--base REF|--staged [--preset NAME] [--waive GLOB]…",
        "Judge a branch or a commit by the project's rules",
        "--base main",
    ],
    [
        "run",
        "[--preset NAME] [--set 'DIAL VALUE']… [--report FILE] -- COMMAND…",
        "Start a harness with these dials, and fail if it breaks them",
        "--preset surgical -- claude -p 'Fix the test.'",
    ],
    [
        "check",
        "[--preset NAME] (-- COMMAND | --write PATH < CONTENT)",
        "Judge a command or a write as the hook would, changing nothing",
        "--preset auditor -- 'git status'",
    ],
    ["sessions", "", "List the sessions, the latest first", ""],
    ["status", "", "Show the dials and the lines left, on one line", ""],
    ["completions", "SHELL", "Print a shell's completion script", "zsh"],
    ["hook", "HARNESS", "Answer a harness's event on stdin; harnesses run this", "claude < event.json"],
];

pub fn all() -> Vec<Verb> {
    let mut verbs: Vec<Verb> = SEE_AND_UNDO.map(|row| Verb::of_row(row, Group::SeeAndUndo)).into();
    verbs.extend(SWITCHES.iter().map(|switch| Verb::of_switch(switch)));
    verbs.extend(DIALS.map(|row| Verb::of_row(row, Group::Dials)));
    verbs.extend(SET_UP.map(|row| Verb::of_row(row, Group::SetUp)));
    verbs
}

/// Returns the verbs that also work in a prompt and in the console.
pub fn of_grammar() -> Vec<Verb> {
    all().into_iter().filter(|verb| verb.group != Group::SetUp).collect()
}

pub fn named(name: &str) -> Option<Verb> {
    all().into_iter().find(|verb| verb.name == name)
}

impl Verb {
    fn of_row([name, usage, about, example]: Row, group: Group) -> Verb {
        Verb {
            name,
            group,
            usage: usage.to_owned(),
            about,
            example: format!("{name} {example}").trim_end().to_owned(),
        }
    }

    fn of_switch(switch: &'static Switch) -> Verb {
        let values = switch.names();
        let other_than_default =
            values[if switch.default == values.len() - 1 { 0 } else { values.len() - 1 }];
        Verb {
            name: switch.name,
            group: if switch.role == Role::Dial { Group::Dials } else { Group::Switches },
            usage: values.join("|"),
            about: switch.about,
            example: format!("{} {other_than_default}", switch.name),
        }
    }

    /// Returns the fixed words that may follow it.
    pub fn next_words(&self) -> Vec<&'static str> {
        match self.name {
            "preset" => [Preset::built_in_names(), vec!["show"]].concat(),
            "save" => [setting_names(), vec!["reads", "runs", "preset"]].concat(),
            "scope" => vec!["add", "remove", "clear", "show"],
            "reads" | "runs" => vec!["add", "remove"],
            "lines" => vec!["off"],
            "approve" => vec!["always"],
            "diff" => vec!["turn", "session"],
            "undo" => vec!["turn"],
            "forget" => vec!["all"],
            "comment" => vec!["drop"],
            name => Switch::named(name).map(Switch::names).unwrap_or_default(),
        }
    }
}

/// The options that a verb takes, each with what it does.
pub fn flags_of(verb: &str) -> &'static [(&'static str, &'static str)] {
    match verb {
        "diff" => &[("stat", "Only list the files, with their counts")],
        "undo" | "redo" => &[
            ("dry-run", "Only say what would happen"),
            ("force", "Also replace later edits that do not merge"),
        ],
        "forget" => &[("yes", "Do it. This cannot be taken back")],
        _ => &[],
    }
}

/// With `UPDATE_DOCS` set, this writes the tables.
#[test]
fn the_reference_has_the_tables_of_the_grammar() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/reference.md");
    let page = std::fs::read_to_string(path).unwrap();
    let mut wanted = page.clone();
    for (group, heading) in [
        (Group::SeeAndUndo, "| See and undo |"),
        (Group::Dials, "| Dials |"),
        (Group::Switches, "| Switches |"),
        (Group::SetUp, "| In a shell only |"),
    ] {
        let mut table = format!("{heading} |\n|---|---|");
        for verb in all().iter().filter(|verb| verb.group == group) {
            let flags: String = flags_of(verb.name).iter().map(|(flag, _)| format!(" [--{flag}]")).collect();
            let words = format!("{} {}", verb.name, verb.usage).trim_end().replace('|', "\\|");
            let default = Switch::named(verb.name)
                .map(|switch| format!(" (`{}` by default)", switch.names()[switch.default]));
            table += &format!("\n| `{words}{flags}` | {}{} |", verb.about, default.unwrap_or_default());
        }
        let start = wanted.find(heading).unwrap();
        let end = start + wanted[start..].find("\n\n").unwrap();
        wanted.replace_range(start..end, &table);
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &wanted).unwrap();
    } else {
        assert!(page == wanted, "docs/reference.md is out of date: run `UPDATE_DOCS=1 cargo test reference`");
    }
}

//! The help of a prompt and of a shell. The overview fits a screen of 24 rows and 80 columns.

use super::switches::Switch;
use super::verbs::{self, Group, Verb, flags_of};

/// Each group's heading, and a short line for the commands that a newcomer needs first.
const OVERVIEW: [(Group, &str, &[[&str; 2]]); 4] = [
    (
        Group::SeeAndUndo,
        "See and undo",
        &[
            ["turns", "List what each prompt changed"],
            ["diff [7|4..7] [PATH…]", "Show the latest turn's change, or another's"],
            ["undo turn [7] [PATH…]", "Take it back, and keep all that came later"],
            ["why PATH[:LINE]", "Show which prompt wrote a line"],
            ["comment [PATH:LINE] TEXT", "Draft a comment for the agent"],
        ],
    ),
    (
        Group::Dials,
        "Limit a change",
        &[
            ["edits auto|ask|review|plan", "Go ahead, ask first, only run tests, or only look"],
            ["scope GLOB…|off", "Limit where writes go"],
            ["lines N|off|+N", "Limit a turn's lines added plus removed"],
            ["deps allow|ask|block", "Say what happens to a new dependency"],
            ["preset NAME|show", "Set all four at once"],
        ],
    ),
    (Group::Switches, "", &[]),
    (
        Group::SetUp,
        "Set up, in a shell",
        &[
            ["install [HARNESS] --yes", "Hook Mixer into a harness"],
            ["doctor", "Check the install and the settings"],
            ["ui", "Open the timeline and the dials in a browser"],
        ],
    ),
];

/// `spelling` is what the person types before the words of a command.
pub fn overview(spelling: &str) -> String {
    let mut text = format!("Agent Mixer: type {spelling} and then a command. Alone, it shows the dials.");
    for (group, heading, rows) in OVERVIEW {
        if !heading.is_empty() {
            text += &format!("\n{heading}");
        }
        for [words, about] in rows {
            text += &format!("\n  {words:<27} {about}");
        }
        let has_row = |verb: &Verb| rows.iter().any(|[words, _]| words.split(' ').next() == Some(verb.name));
        let others = verbs::all().into_iter().filter(|verb| verb.group == group && !has_row(verb));
        let names: Vec<&str> = others.map(|verb| verb.name).collect();
        text += &format!("\n  {}: {}", if rows.is_empty() { "Switches" } else { "Also" }, names.join(", "));
    }
    text + &format!("\n`{spelling} help COMMAND` explains one, with an example.")
}

pub fn of_verb(verb: &Verb, spelling: &str) -> String {
    let spelling = if verb.group == Group::SetUp { "agent-mixer" } else { spelling };
    let mut text = format!("Agent Mixer: {}", format!("{} {}", verb.name, verb.usage).trim_end());
    text += &format!("\n  {}.", verb.about);
    for (flag, about) in flags_of(verb.name) {
        text += &format!("\n  --{flag:<8} {about}");
    }
    text + "\n" + &details(verb, spelling)
}

/// Returns what its words mean, and an example.
pub fn details(verb: &Verb, spelling: &str) -> String {
    let mut text = String::new();
    if verb.usage.contains("TURNS") {
        text += "  TURNS is a turn (7), a call (7.2), a range (4..7), or 5.. for turn 5 and all after it.\n";
    }
    for position in Switch::named(verb.name).map_or(&[][..], |switch| switch.positions) {
        text += &format!("  {:<8} {}\n", position.name, position.meaning);
    }
    text + &format!("  Example: {spelling} {}", verb.example)
}

//! The one grammar of the prompt, the shell and the console.

use super::presets::Preset;
use super::scope;
use super::switches::Switch;
use super::values::{Values, parse_lines, setting_names};
use crate::text::clip;

#[derive(Debug, PartialEq)]
pub enum Command {
    Board,
    Adjust(Adjustment),
    /// Turns a saved default, whatever the target.
    SaveOne(Adjustment),
    Save,
    Reset,
    ShowScope,
    ShowPresets,
    MoreLines(u64),
    /// With no numbers, all that are held.
    Approve {
        numbers: Vec<u64>,
        always: bool,
    },
    Refuse(Vec<u64>),
    Diff(Vec<String>),
    Undo(Undo),
    Redo,
    Keep(Vec<String>),
    Log,
    Help,
}

/// What `undo` is to take back.
#[derive(Debug, PartialEq)]
pub enum Undo {
    Strays,
    Turn,
    Paths(Vec<String>),
}

/// A change to one or more dials.
#[derive(Debug, PartialEq)]
pub enum Adjustment {
    Set(Values),
    Preset(String),
    AddGlobs(Vec<String>),
    RemoveGlobs(Vec<String>),
}

/// A command's first word. Help and completions are made from these.
pub struct Verb {
    pub name: &'static str,
    pub usage: String,
    pub about: &'static str,
    /// The fixed words that may follow.
    pub next: Vec<&'static str>,
}

fn verb(name: &'static str, usage: &str, about: &'static str, next: &[&'static str]) -> Verb {
    Verb { name, usage: usage.to_owned(), about, next: next.to_vec() }
}

pub fn verbs() -> Vec<Verb> {
    let setter = |name| match Switch::named(name) {
        Some(switch) => verb(name, &switch.names().join("|"), switch.about, &switch.names()),
        None if name == "lines" => {
            verb(name, "N|off|+N", "Limit a turn's lines added plus removed, or allow N more once", &["off"])
        }
        None => verb(
            name,
            "[add|remove] GLOB… | clear | show",
            "Limit where writes go; !GLOB excludes",
            &["add", "remove", "clear", "show"],
        ),
    };
    let presets = [Preset::built_in_names(), vec!["show"]].concat();
    let savable = [setting_names(), vec!["preset"]].concat();
    let mut verbs = vec![verb("board", "", "Show the dials", &[])];
    verbs.extend(setting_names().into_iter().map(setter));
    verbs.extend([
        verb("preset", "NAME|show", "Set all four dials, or list the presets", &presets),
        verb("save", "[DIAL VALUE…]", "Make the dials in force, or one value, your defaults", &savable),
        verb("reset", "", "Drop the values set here", &[]),
        verb("approve", "[ID…] [always]", "Let held requests through, once or for the session", &["always"]),
        verb("refuse", "[ID…]", "Turn held requests down", &[]),
        verb("diff", "[PATH…]", "Show what the latest turn changed", &[]),
        verb(
            "undo",
            "[turn|PATH…]",
            "Take back the latest strays, the whole turn, or these files",
            &["turn"],
        ),
        verb("redo", "", "Take back the latest undo", &[]),
        verb("keep", "[PATH…]", "Accept the strays, or the changes to these files, as your own", &[]),
        verb("log", "", "Show recent decisions", &[]),
        verb("help", "", "List the commands", &[]),
    ]);
    verbs
}

impl Command {
    /// Parses a line as typed after `/mixer`. An error names the cause and the fix.
    pub fn from_line(line: &str) -> Result<Command, String> {
        // Backslashes and `#` belong to paths here, not to a shell. Outside quotes, keep both literal.
        let line = if line.contains(['"', '\'']) {
            line.to_owned()
        } else {
            line.replace('\\', r"\\").replace('#', r"\#")
        };
        let words =
            shell_words::split(&line).map_err(|_| "A quote is not closed. Close it, or leave it out.")?;
        Command::from_words(&words)
    }

    pub fn from_words(words: &[String]) -> Result<Command, String> {
        let lowered: Vec<String> = words.iter().map(|word| word.to_lowercase()).collect();
        let lowered: Vec<&str> = lowered.iter().map(String::as_str).collect();
        let set = |values| Command::Adjust(Adjustment::Set(values));
        let none = Values::default();
        Ok(match lowered[..] {
            [] | ["board" | "show"] => Command::Board,
            [name, word] if let Some(switch) = Switch::named(name) => {
                let position = switch.parse(word).ok_or_else(|| not_one_of(name, word, &switch.names()))?;
                set(none.with_position(switch, position))
            }
            ["lines", word] if let Some(more) = word.strip_prefix('+') => {
                let more = parse_lines(more).filter(|more| *more > 0);
                Command::MoreLines(
                    more.ok_or_else(|| not_one_of("lines", word, &["a plus and a whole number, as in +20"]))?,
                )
            }
            ["lines", word] => {
                let lines =
                    parse_lines(word).ok_or_else(|| not_one_of("lines", word, &["a whole number", "off"]))?;
                set(none.with_lines(lines))
            }
            ["scope"] | ["scope", "show"] => Command::ShowScope,
            ["scope", "clear" | "off"] => set(none.with_scope(Vec::new())),
            ["scope", "add", _, ..] => Command::Adjust(Adjustment::AddGlobs(globs(&words[2..])?)),
            ["scope", "remove", _, ..] => Command::Adjust(Adjustment::RemoveGlobs(globs(&words[2..])?)),
            ["scope", first, ..] if !["add", "remove", "clear", "show"].contains(&first) => {
                set(none.with_scope(globs(&words[1..])?))
            }
            ["preset"] | ["preset", "show" | "list"] => Command::ShowPresets,
            ["preset", name] => Command::Adjust(Adjustment::Preset(name.to_owned())),
            ["save"] => Command::Save,
            ["save", next, ..] if next != "save" => match Command::from_words(&words[1..])? {
                Command::Adjust(turn) => Command::SaveOne(turn),
                _ => return Err(misused("save")),
            },
            ["reset"] => Command::Reset,
            ["approve", ref numbers @ .., "always"] => {
                Command::Approve { numbers: requests(numbers)?, always: true }
            }
            ["approve", ref numbers @ ..] => Command::Approve { numbers: requests(numbers)?, always: false },
            ["refuse", ref numbers @ ..] => Command::Refuse(requests(numbers)?),
            ["diff", ..] => Command::Diff(paths(&words[1..])),
            ["undo"] => Command::Undo(Undo::Strays),
            ["undo", "turn"] => Command::Undo(Undo::Turn),
            ["undo", first, ..] if first != "turn" => Command::Undo(Undo::Paths(paths(&words[1..]))),
            ["redo"] => Command::Redo,
            ["keep", ..] => Command::Keep(paths(&words[1..])),
            ["log"] => Command::Log,
            ["help"] => Command::Help,
            [first, ..] => return Err(misused(first)),
        })
    }

    /// Whether a second time would do more than the first.
    pub fn must_not_repeat(&self) -> bool {
        matches!(self, Command::Approve { .. } | Command::MoreLines(_) | Command::Undo(_) | Command::Redo)
    }

    pub fn only_looks(&self) -> bool {
        matches!(
            self,
            Command::Board
                | Command::ShowScope
                | Command::ShowPresets
                | Command::Diff(_)
                | Command::Log
                | Command::Help
        )
    }
}

/// The words after `/mixer`, if the prompt is a command and does not merely mention one.
pub fn slash_command(prompt: &str) -> Option<&str> {
    after_word(prompt, "/mixer").or_else(|| after_word(prompt, "/agent-mixer:mixer"))
}

/// The words of a one-line `mixer …` prompt that parses, for harnesses that reject a slash.
pub fn bare_command(prompt: &str) -> Option<&str> {
    let words = after_word(prompt, "mixer").or_else(|| after_word(prompt, "$mixer"))?;
    // Any words parse as globs, so "mixer scope is too narrow" needs a closer look.
    let is_prose = |globs: &[String]| globs.len() > 2 && !globs.iter().any(|glob| glob.contains(['*', '/']));
    let are_words = |paths: &[String]| paths.len() > 1 && !paths.iter().any(|path| path.contains(['.', '/']));
    match Command::from_line(words) {
        Ok(Command::Diff(paths) | Command::Keep(paths) | Command::Undo(Undo::Paths(paths)))
            if are_words(&paths) =>
        {
            None
        }
        _ if prompt.trim().contains('\n') => None,
        Ok(Command::Adjust(Adjustment::Set(Values { scope: Some(globs), .. }))) if is_prose(&globs) => None,
        parsed => parsed.ok().map(|_| words),
    }
}

/// Whether any harness would take this prompt for a command.
pub fn is_command(prompt: &str) -> bool {
    slash_command(prompt).or_else(|| bare_command(prompt)).is_some()
}

fn after_word<'a>(prompt: &'a str, word: &str) -> Option<&'a str> {
    let (first, rest) = prompt.trim().split_at_checked(word.len())?;
    (first.eq_ignore_ascii_case(word) && rest.chars().next().is_none_or(char::is_whitespace))
        .then(|| rest.trim())
}

pub fn help(spelling: &str) -> String {
    let rows = verbs()
        .into_iter()
        .map(|verb| format!("\n  {:<40} {}", format!("{} {}", verb.name, verb.usage), verb.about));
    format!("Agent Mixer: type {spelling} and then{}", rows.collect::<String>())
}

fn not_one_of(dial: &str, word: &str, choices: &[&str]) -> String {
    format!("`{}` is not a value for {dial}. Use {}.", clip(word, 40), either(choices))
}

/// "a, b or c".
pub fn either(choices: &[&str]) -> String {
    match choices.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => choices.concat(),
    }
}

fn misused(first: &str) -> String {
    let verbs = verbs();
    match verbs.iter().find(|verb| verb.name == first) {
        Some(verb) if verb.usage.is_empty() => format!("`{first}` takes no further words."),
        Some(verb) => format!("`{first}` is used as `{first} {}`.", verb.usage),
        None if Preset::built_in_names().contains(&first) => {
            format!("`{first}` is a preset: use `preset {first}`.")
        }
        None => {
            format!(
                "`{}` is not a command. Use {}.",
                clip(first, 40),
                either(&verbs.iter().map(|verb| verb.name).collect::<Vec<_>>())
            )
        }
    }
}

/// Messages show paths and globs in backticks and with commas between, and people paste them back.
fn pasted(word: &str) -> &str {
    word.trim().trim_end_matches(',').trim_matches('`')
}

fn requests(words: &[&str]) -> Result<Vec<u64>, String> {
    let number = |word: &&str| {
        let mistake =
            |_| format!("`{}` is not the number of a request. The board lists them.", clip(word, 40));
        pasted(word).trim_start_matches('#').parse().map_err(mistake)
    };
    words.iter().map(number).collect()
}

fn paths(words: &[String]) -> Vec<String> {
    words.iter().map(|word| pasted(word).to_owned()).collect()
}

fn globs(words: &[String]) -> Result<Vec<String>, String> {
    let mut globs = Vec::new();
    for glob in words.iter().map(|word| pasted(word)) {
        if let Some(fault) = scope::fault(glob) {
            return Err(format!("`{}` is not a glob: {fault}. A glob looks like `src/**`.", clip(glob, 60)));
        }
        if !globs.iter().any(|known| known == glob) {
            globs.push(glob.to_owned());
        }
    }
    Ok(globs)
}

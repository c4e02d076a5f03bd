//! The one grammar of the prompt, the shell and the console.

use super::{Choice, Deps, Edits, Guard, Preset, Values, parse_lines, scope};
use crate::text::clip;

#[derive(Debug, PartialEq)]
pub enum Command {
    Board,
    Turn(Turn),
    /// Turns a saved default, whatever the target.
    SaveOne(Turn),
    Save,
    Reset,
    ShowScope,
    ShowPresets,
    Approve {
        always: bool,
    },
    Undo,
    Log,
    Help,
}

/// A turn of one or more dials.
#[derive(Debug, PartialEq)]
pub enum Turn {
    Set(Values),
    AddGlobs(Vec<String>),
    RemoveGlobs(Vec<String>),
}

/// A command's first word. Help and completions are made from these.
pub struct Verb {
    pub name: &'static str,
    pub usage: &'static str,
    pub about: &'static str,
    /// The fixed words that may follow.
    pub next: fn() -> Vec<&'static str>,
}

const fn verb(
    name: &'static str,
    usage: &'static str,
    about: &'static str,
    next: fn() -> Vec<&'static str>,
) -> Verb {
    Verb { name, usage, about, next }
}

pub const VERBS: [Verb; 14] = [
    verb("board", "", "Show the dials", Vec::new),
    verb("edits", "ask|auto|plan", "Ask before each change, do not ask, or change nothing", Edits::names),
    verb("scope", "[add|remove] GLOB… | clear | show", "Limit where writes go; !GLOB excludes", || {
        vec!["add", "remove", "clear", "show"]
    }),
    verb("lines", "N|off", "Limit the lines added plus removed in a turn", || vec!["off"]),
    verb("deps", "allow|ask|block", "Say what happens to a new dependency", Deps::names),
    verb("syntax", "off|observe|block", "Refuse broken JSON, TOML and Python", Guard::names),
    verb("secrets", "off|observe|block", "Keep the agent out of credential files", Guard::names),
    verb("preset", "NAME|show", "Set all four dials, or list the presets", || {
        [Preset::names(), vec!["show"]].concat()
    }),
    verb("save", "[DIAL VALUE…]", "Make the dials in force, or one value, your defaults", || {
        vec!["edits", "scope", "lines", "deps", "syntax", "secrets", "preset"]
    }),
    verb("reset", "", "Drop the values set here", Vec::new),
    verb("approve", "[always]", "Let the held requests through, once or for the session", || vec!["always"]),
    verb("undo", "", "Restore the files that a script changed against the dials", Vec::new),
    verb("log", "", "Show recent decisions", Vec::new),
    verb("help", "", "List the commands", Vec::new),
];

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
        let set = |values| Command::Turn(Turn::Set(values));
        let none = Values::default();
        Ok(match lowered[..] {
            [] | ["board" | "show"] => Command::Board,
            ["edits", word] => set(Values { edits: Some(choice("edits", word)?), ..none }),
            ["deps", word] => set(Values { deps: Some(choice("deps", word)?), ..none }),
            ["syntax", word] => set(Values { syntax: Some(choice("syntax", word)?), ..none }),
            ["secrets", word] => set(Values { secrets: Some(choice("secrets", word)?), ..none }),
            ["lines", word] => {
                let lines =
                    parse_lines(word).ok_or_else(|| not_one_of("lines", word, &["a whole number", "off"]))?;
                set(Values { lines: Some(lines), ..none })
            }
            ["scope"] | ["scope", "show"] => Command::ShowScope,
            ["scope", "clear"] => set(Values { scope: Some(Vec::new()), ..none }),
            ["scope", "add", _, ..] => Command::Turn(Turn::AddGlobs(globs(&words[2..])?)),
            ["scope", "remove", _, ..] => Command::Turn(Turn::RemoveGlobs(globs(&words[2..])?)),
            ["scope", first, ..] if !["add", "remove", "clear", "show"].contains(&first) => {
                set(Values { scope: Some(globs(&words[1..])?), ..none })
            }
            ["preset"] | ["preset", "show" | "list"] => Command::ShowPresets,
            ["preset", name] => {
                set(Preset::named(name).ok_or_else(|| not_one_of("preset", name, &Preset::names()))?.values())
            }
            ["save"] => Command::Save,
            ["save", next, ..] if next != "save" => match Command::from_words(&words[1..])? {
                Command::Turn(turn) => Command::SaveOne(turn),
                _ => return Err(misused("save")),
            },
            ["reset"] => Command::Reset,
            ["approve"] => Command::Approve { always: false },
            ["approve", "always"] => Command::Approve { always: true },
            ["undo"] => Command::Undo,
            ["log"] => Command::Log,
            ["help"] => Command::Help,
            [first, ..] => return Err(misused(first)),
        })
    }

    pub fn only_looks(&self) -> bool {
        matches!(
            self,
            Command::Board | Command::ShowScope | Command::ShowPresets | Command::Log | Command::Help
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
    match Command::from_line(words) {
        _ if prompt.trim().contains('\n') => None,
        Ok(Command::Turn(Turn::Set(Values { scope: Some(globs), .. }))) if is_prose(&globs) => None,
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
    let rows = VERBS
        .iter()
        .map(|verb| format!("\n  {:<40} {}", format!("{} {}", verb.name, verb.usage), verb.about));
    format!("Agent Mixer: type {spelling} and then{}", rows.collect::<String>())
}

fn choice<T: Choice>(dial: &str, word: &str) -> Result<T, String> {
    T::parse(word).ok_or_else(|| not_one_of(dial, word, &T::names()))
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
    match VERBS.iter().find(|verb| verb.name == first) {
        Some(verb) if verb.usage.is_empty() => format!("`{first}` takes no further words."),
        Some(verb) => format!("`{first}` is used as `{first} {}`.", verb.usage),
        None if Preset::named(first).is_some() => format!("`{first}` is a preset: use `preset {first}`."),
        None => {
            format!("`{}` is not a command. Use {}.", clip(first, 40), either(&VERBS.map(|verb| verb.name)))
        }
    }
}

fn globs(words: &[String]) -> Result<Vec<String>, String> {
    let mut globs = Vec::new();
    // Messages show globs in backticks and with commas between, and people paste them back.
    for glob in words.iter().map(|word| word.trim().trim_end_matches(',').trim_matches('`')) {
        if let Some(fault) = scope::fault(glob) {
            return Err(format!("`{}` is not a glob: {fault}. A glob looks like `src/**`.", clip(glob, 60)));
        }
        if !globs.iter().any(|known| known == glob) {
            globs.push(glob.to_owned());
        }
    }
    Ok(globs)
}

//! The one grammar of the prompt, the shell and the console.

use super::presets::Preset;
use super::scope;
use super::selector::{Selector, Which, pasted, paths};
use super::switches::Switch;
use super::values::{List, Values, parse_lines};
use super::verbs::{self, Group, flags_of};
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
    /// Of the workspace, or else of a number, a range or a path.
    Turns(Option<String>),
    Diff {
        selector: Selector,
        stat: bool,
    },
    /// With an empty selector, the latest strays.
    Undo(Selector, UndoOptions),
    Redo(UndoOptions),
    Keep(Vec<String>),
    Why(String),
    /// With no paths, the whole timeline.
    Forget {
        paths: Vec<String>,
        yes: bool,
    },
    /// Only the files can tell whether the `first` word names a place. If so the text is the `rest`, else the `whole`.
    Comment {
        first: String,
        rest: String,
        whole: String,
    },
    /// With no numbers, all drafts.
    DropComments(Vec<u64>),
    Send,
    Log,
    /// With a name, the help of that command.
    Help(Option<String>),
}

#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub struct UndoOptions {
    pub dry_run: bool,
    pub force: bool,
}

/// A change to one or more dials.
#[derive(Debug, PartialEq)]
pub enum Adjustment {
    Set(Values),
    Preset(String),
    AddGlobs(Vec<String>),
    RemoveGlobs(Vec<String>),
}

impl Command {
    /// Parses a line as typed after `/mixer`. An error names the cause and the fix.
    pub fn from_line(line: &str) -> Result<Command, String> {
        // A comment is prose, with its own quotes and spacing.
        if let Some(whole) = after_word(line, "comment") {
            let quoted =
                ['"', '\''].into_iter().find_map(|quote| whole.strip_prefix(quote)?.split_once(quote));
            let (first, rest) = quoted.or(whole.split_once(char::is_whitespace)).unwrap_or((whole, ""));
            return comment(first, rest.trim_start(), whole);
        }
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
        let (words, flags) = without_flags(words)?;
        let options = UndoOptions { dry_run: flags.contains(&"dry-run"), force: flags.contains(&"force") };
        let lowered: Vec<String> = words.iter().map(|word| word.to_lowercase()).collect();
        let lowered: Vec<&str> = lowered.iter().map(String::as_str).collect();
        let set = |values| Command::Adjust(Adjustment::Set(values));
        let none = Values::default();
        Ok(match lowered[..] {
            [] | ["board"] => Command::Board,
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
            [name, verb @ ("add" | "remove"), _, ..]
                if let Some(list) = List::OF_COMMANDS.into_iter().find(|list| list.name == name) =>
            {
                set(none.with_command(list, leading_words(&words[2..])?, verb == "add"))
            }
            ["preset"] | ["preset", "show"] => Command::ShowPresets,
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
            ["turns"] => Command::Turns(None),
            ["turns", _] => Command::Turns(paths(&words[1..])?.pop()),
            ["diff", "session", ..] => {
                let selector = Selector { turns: Which::Session, paths: paths(&words[2..])? };
                Command::Diff { selector, stat: flags.contains(&"stat") }
            }
            ["diff", ..] => {
                Command::Diff { selector: Selector::parse(&words[1..])?, stat: flags.contains(&"stat") }
            }
            ["undo", ..] => Command::Undo(Selector::parse(&words[1..])?, options),
            ["redo"] => Command::Redo(options),
            ["keep", ..] => Command::Keep(paths(&words[1..])?),
            ["why", _] => Command::Why(paths(&words[1..])?.concat()),
            ["forget", "all"] => Command::Forget { paths: Vec::new(), yes: flags.contains(&"yes") },
            ["forget", _, ..] => Command::Forget { paths: paths(&words[1..])?, yes: flags.contains(&"yes") },
            ["comment", _, ..] => comment(&words[1], &words[2..].join(" "), &words[1..].join(" "))?,
            ["send"] => Command::Send,
            ["log"] => Command::Log,
            ["help"] => Command::Help(None),
            ["help", name] if verbs::named(name).is_some() => Command::Help(Some(name.to_owned())),
            ["help", name] => return Err(misused(name)),
            [first, ..] => return Err(misused(first)),
        })
    }

    /// Whether a second time would do more than the first.
    pub fn must_not_repeat(&self) -> bool {
        matches!(
            self,
            Command::Approve { .. }
                | Command::MoreLines(_)
                | Command::Undo(..)
                | Command::Redo(_)
                | Command::Comment { .. }
                | Command::DropComments(_)
                | Command::Send
        )
    }

    pub fn only_looks(&self) -> bool {
        matches!(
            self,
            Command::Board
                | Command::ShowScope
                | Command::ShowPresets
                | Command::Turns(_)
                | Command::Diff { .. }
                | Command::Why(_)
                | Command::Log
                | Command::Help(_)
        )
    }
}

fn comment(first: &str, rest: &str, whole: &str) -> Result<Command, String> {
    if whole.is_empty() {
        return Err(misused("comment"));
    }
    // "drop the retry" is a comment.
    if first.eq_ignore_ascii_case("drop")
        && let Ok(numbers) = requests(&rest.split_whitespace().collect::<Vec<_>>())
    {
        return Ok(Command::DropComments(numbers));
    }
    Ok(Command::Comment { first: first.to_owned(), rest: rest.to_owned(), whole: whole.to_owned() })
}

/// Takes out the options of a verb that has any. After `--`, all is words.
fn without_flags(words: &[String]) -> Result<(Vec<String>, Vec<&'static str>), String> {
    let first = words.first().map(|word| word.to_lowercase()).unwrap_or_default();
    let known = flags_of(&first);
    let mut rest = Vec::new();
    let mut flags = Vec::new();
    let mut words = words.iter();
    while let Some(word) = words.next() {
        match word.strip_prefix("--").filter(|_| !known.is_empty()) {
            None => rest.push(word.clone()),
            Some("") => rest.extend(words.by_ref().cloned()),
            Some(name) => match known.iter().find(|(flag, _)| flag.eq_ignore_ascii_case(name)) {
                Some((flag, _)) => flags.push(*flag),
                None => {
                    let names: Vec<String> = known.iter().map(|(flag, _)| format!("--{flag}")).collect();
                    return Err(format!(
                        "`{}` is no option of `{first}`, which has {}.",
                        clip(word, 40),
                        names.join(" and ")
                    ));
                }
            },
        }
    }
    Ok((rest, flags))
}

/// The words after `/mixer`, if the prompt is a command and does not merely mention one.
pub fn slash_command(prompt: &str) -> Option<&str> {
    after_word(prompt, "/mixer")
}

/// The words of a one-line `mixer …` prompt that parses, for harnesses that reject a slash.
pub fn bare_command(prompt: &str) -> Option<&str> {
    let words = after_word(prompt, "mixer")?;
    // Any words parse as globs, so "mixer scope is too narrow" needs a closer look.
    let is_prose = |globs: &[String]| globs.len() > 2 && !globs.iter().any(|glob| glob.contains(['*', '/']));
    let are_words = |paths: &[String]| paths.len() > 1 && !paths.iter().any(|path| path.contains(['.', '/']));
    let is_word = |word: &str| word.chars().all(|letter| letter.is_lowercase() || "?!".contains(letter));
    match Command::from_line(words) {
        Ok(Command::Diff { selector, .. } | Command::Undo(selector, _)) if are_words(&selector.paths) => None,
        Ok(Command::Keep(paths)) if are_words(&paths) => None,
        // "mixer why not", "mixer turns out", "mixer forget it".
        Ok(Command::Why(word) | Command::Turns(Some(word))) if is_word(&word) => None,
        Ok(Command::Forget { paths, .. }) if paths.iter().any(|path| is_word(path)) => None,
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
    match verbs::named(first) {
        Some(verb) if verb.group == Group::SetUp => {
            format!("`{first}` works only in a shell: `agent-mixer {}`.", verb.example)
        }
        Some(verb) if verb.usage.is_empty() => format!("`{first}` takes no further words."),
        Some(verb) => format!("`{first}` is used as `{first} {}`.", verb.usage),
        None if Preset::built_in_names().contains(&first) => {
            format!("`{first}` is a preset: use `preset {first}`.")
        }
        None => {
            let names: Vec<&str> = verbs::of_grammar().iter().map(|verb| verb.name).collect();
            format!("`{}` is not a command. Use {}.", clip(first, 40), either(&names))
        }
    }
}

fn requests(words: &[&str]) -> Result<Vec<u64>, String> {
    let number = |word: &&str| {
        let mistake =
            |_| format!("`{}` is not the number of a request. The board lists them.", clip(word, 40));
        pasted(word).trim_start_matches('#').parse().map_err(mistake)
    };
    words.iter().map(number).collect()
}

fn leading_words(words: &[String]) -> Result<String, String> {
    let command = pasted(&words.join(" ")).split_whitespace().collect::<Vec<_>>().join(" ");
    if command.is_empty()
        || command.contains(['*', '|', '&', ';', '<', '>', '$'])
        || command.contains(char::is_control)
    {
        return Err(format!(
            "`{}` is not how one command starts. Give its first words as they are, such as `just test`: any may follow them.",
            clip(&command, 60)
        ));
    }
    if command.split(' ').next().is_some_and(|first| first.contains('=')) {
        return Err("A command starts with its program. Leave out the variables before it.".to_owned());
    }
    Ok(command)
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

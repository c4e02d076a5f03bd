//! PowerShell, as far as plain pipelines and assignments go. Each command is put in bash's terms and read as that.
//!
//! There is no parser here, so any other syntax is opaque.

use anyhow::Result;

use super::{Place, shell};
use crate::dials::Dials;
use crate::model::Effects;
use crate::text::listed;

/// Cmdlets and aliases that only look, besides `Get-*` and `Format-*`.
const LOOKS: &str = "select-object sort-object group-object measure-object compare-object where-object foreach-object test-path resolve-path \
    split-path join-path out-string out-null out-host write-output write-host convertto-json convertfrom-json convertto-csv convertfrom-csv \
    select sort group measure compare where ? % foreach dir gci ls gi gl pwd gcm ft fl echo write";
/// Cmdlets by the bash command that has the same effect on their paths, and how many operands are paths.
const LIKE: [(&str, &str, usize); 9] = [
    ("get-content gc cat type import-csv", "cat", 1),
    ("select-string sls", "grep", 2),
    ("set-location sl cd chdir", "cd", 1),
    ("set-content sc add-content ac out-file clear-content export-csv tee-object tee", "sponge", 1),
    ("new-item ni", "touch", 1),
    ("mkdir md", "mkdir -p", 1),
    ("remove-item ri rm del erase rd rmdir", "rm -rf", 1),
    ("copy-item cpi cp copy", "cp -r", 2),
    ("move-item mi mv move", "mv", 2),
];
const PATH_PARAMETERS: &str = "-path -literalpath -filepath -destination -pattern";
const OTHER_VALUED: &str = "-value -encoding -itemtype -type -name -filter -include -exclude -totalcount -tail -head -first -context -inputobject -erroraction -ea";
/// Methods that no file or process has in a form that changes it. `Replace` is one that a file has.
const PURE_METHODS: &str = "trim trimstart trimend split substring contains startswith endswith indexof tolower toupper tostring padleft padright";
/// In bash's terms, a word that is not known, and a command that is not.
const ANY_WORD: &str = "\"$ps_\"";
const ANY_COMMAND: &str = "PowerShell";
const DEEPEST: usize = 16;

pub fn read(command: &str, place: Place, dials: &Dials) -> Result<Effects> {
    let mut translation = Translation::default();
    translation.script(command);
    shell::read(&translation.lines.join("\n"), place, dials)
}

#[derive(Default)]
struct Translation {
    lines: Vec<String>,
    depth: usize,
}

struct Statement<'a> {
    /// With quotes and brackets still on.
    words: Vec<&'a str>,
    is_piped_to: bool,
}

impl Translation {
    fn script(&mut self, script: &str) {
        self.depth += 1;
        match statements(script).filter(|_| self.depth <= DEEPEST) {
            Some(all) => {
                for statement in all {
                    let line = self.statement(&statement.words, statement.is_piped_to);
                    self.lines.push(line.unwrap_or_else(|| ANY_COMMAND.to_owned()));
                }
            }
            None => self.lines.push(ANY_COMMAND.to_owned()),
        }
        self.depth -= 1;
    }

    fn statement(&mut self, words: &[&str], is_piped_to: bool) -> Option<String> {
        let [variable, "=" | "+=", value @ ..] = words else { return self.command(words, is_piped_to) };
        let name = bash_variable(variable)?;
        let text = match value {
            [only] if only.starts_with(['\'', '"']) && words[1] == "=" => {
                literal(only).filter(|text| !text.contains('*'))
            }
            _ => None,
        };
        let export = if name.starts_with("ps_") { "" } else { "export " };
        Some(format!(
            "{}\n{export}{name}={}",
            self.command(value, false)?,
            text.as_deref().unwrap_or(ANY_WORD)
        ))
    }

    fn command(&mut self, words: &[&str], is_piped_to: bool) -> Option<String> {
        let (mut arguments, mut redirects, mut words) = (Vec::new(), String::new(), words.iter().copied());
        let first = words.next()?;
        let name = if first == "&" { words.next()? } else { first };
        while let Some(word) = words.next() {
            match word
                .trim_start_matches(['1', '2', '*'])
                .strip_prefix('>')
                .map(|target| target.trim_start_matches('>'))
            {
                Some(target) => match if target.is_empty() { words.next()? } else { target } {
                    "$null" | "&1" => {}
                    file => redirects += &format!("; sponge {}", self.word(file)?),
                },
                None => arguments.push(word),
            }
        }
        let cmdlet = name.to_lowercase();
        let is_value = first.starts_with(|letter: char| "$(@'\"".contains(letter))
            || first.chars().all(|letter| letter.is_ascii_digit() || "-.,".contains(letter)) && first != ".";
        let looks = cmdlet.starts_with("get-")
            || cmdlet.starts_with("format-") && cmdlet != "format-volume"
            || listed(LOOKS, &cmdlet);
        let command = match LIKE.iter().find(|(names, _, _)| listed(names, &cmdlet)) {
            Some((_, like, count)) => {
                let makes_folder =
                    arguments.iter().any(|word| word.eq_ignore_ascii_case("directory")) && *like == "touch";
                let mut paths = self.paths(&arguments, *count)?;
                // A cmdlet takes its paths from the pipeline if it is given too few.
                if paths.len() < *count && !listed("cat grep", like) {
                    if is_piped_to || paths.is_empty() {
                        paths.insert(0, ANY_WORD.to_owned());
                    }
                    paths.resize(*count, ".".to_owned());
                }
                format!("{} {}", if makes_folder { "mkdir -p" } else { like }, paths.join(" "))
            }
            None if looks || is_value => {
                // `ForEach-Object Delete` calls a method by name.
                if listed("foreach-object foreach %", &cmdlet)
                    && !arguments.iter().all(|word| word.starts_with('{'))
                {
                    return None;
                }
                for word in arguments.iter().chain(is_value.then_some(&name)) {
                    self.word(word)?;
                }
                "stat".to_owned()
            }
            None => {
                let arguments: Vec<String> =
                    arguments.iter().map(|word| self.word(word)).collect::<Option<_>>()?;
                format!("{} {}", literal(name)?, arguments.join(" "))
            }
        };
        Some(command + &redirects)
    }

    /// The first `count` paths among a cmdlet's arguments, named or by position.
    fn paths(&mut self, arguments: &[&str], count: usize) -> Option<Vec<String>> {
        let (mut found, mut last, mut words) = (Vec::new(), None, arguments.iter());
        while let Some(word) = words.next() {
            match word.to_lowercase().as_str() {
                "-destination" => last = Some(self.word(words.next()?)?),
                "-pattern" => found.insert(0, self.word(words.next()?)?),
                "-name" => return None,
                parameter if listed(OTHER_VALUED, parameter) => _ = self.word(words.next()?)?,
                parameter if parameter.starts_with('-') && !listed(PATH_PARAMETERS, parameter) => {
                    _ = literal(word)?
                }
                parameter if parameter.starts_with('-') => {}
                _ if word.contains(',') && piece_length(word) != Some(word.len()) => return None,
                _ => found.push(self.word(word)?),
            }
        }
        found.truncate(count - usize::from(last.is_some()).min(count));
        Some(found.into_iter().chain(last).collect())
    }

    /// A word in bash's terms, after the commands in it. `None` if it may run or assign something else.
    fn word(&mut self, word: &str) -> Option<String> {
        if let Some(text) = literal(word)
            .filter(|_| !word.trim_start_matches(['+', '-', '*', '/', '%', '?']).starts_with('='))
        {
            return Some(text);
        }
        if let Some(name) = bash_variable(word) {
            return Some(format!("\"${name}\""));
        }
        let mut at = 0;
        while at < word.len() {
            let (before, rest) = word.split_at(at);
            let piece = &rest[..piece_length(rest)?];
            let inner = || piece.get(1..piece.len() - 1);
            match piece.chars().next()? {
                '\'' => {}
                '"' if !piece.contains("$(") => {}
                '(' | '{' | '[' => {
                    let method =
                        before.rsplit(|letter: char| !letter.is_alphanumeric()).next().unwrap_or_default();
                    let is_call =
                        !piece.starts_with('[') && !before.is_empty() && !before.ends_with(['$', '@', ',']);
                    if is_call && !listed(PURE_METHODS, &method.to_lowercase()) {
                        return None;
                    }
                    // A block runs any number of times, so what it does to variables and the folder is not known.
                    self.lines
                        .push(if piece.starts_with('{') { "while ((1)); do :" } else { "{ :" }.to_owned());
                    self.script(inner()?);
                    self.lines.push(if piece.starts_with('{') { "done" } else { "}" }.to_owned());
                }
                letter
                    if letter.is_alphanumeric()
                        || "$@_.:,-+*/\\".contains(letter) && !rest.starts_with("::") => {}
                _ => return None,
            }
            at += piece.len();
        }
        Some(ANY_WORD.to_owned())
    }
}

/// `None` if a quote or a bracket is not closed.
fn statements(mut rest: &str) -> Option<Vec<Statement<'_>>> {
    // PowerShell takes curly quotes for quotes, and ends a line at a lone carriage return.
    if rest.contains(['\u{2018}', '\u{2019}', '\u{201a}', '\u{201b}', '\u{201c}', '\u{201d}', '\u{201e}'])
        || rest.contains("<#")
    {
        return None;
    }
    let mut all = vec![Statement { words: Vec::new(), is_piped_to: false }];
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '#' => rest.find(['\n', '\r']).unwrap_or(rest.len()),
            '&' if rest.starts_with("&&") => 2,
            _ if ";|".contains(first) || first.is_whitespace() => first.len_utf8(),
            _ => word_length(rest)?,
        };
        let (word, after) = rest.split_at(length);
        match word {
            "\n" | "\r" if all.last()?.words.is_empty() => {}
            ";" | "|" | "\n" | "\r" | "&&" => {
                all.push(Statement { words: Vec::new(), is_piped_to: word == "|" })
            }
            _ if first == '#' || first.is_whitespace() => {}
            _ => match word.split_once('=').filter(|(name, _)| bash_variable(name).is_some()) {
                Some((name, value)) => all
                    .last_mut()?
                    .words
                    .extend([name, "=", value].into_iter().filter(|word| !word.is_empty())),
                None => all.last_mut()?.words.push(word),
            },
        }
        rest = after;
    }
    all.retain(|statement| !statement.words.is_empty());
    Some(all)
}

fn word_length(text: &str) -> Option<usize> {
    let mut length = 0;
    while let Some(next) = text[length..].chars().next() {
        // `%{ … }` is a command and its block.
        let starts_block = next == '{' && length > 0 && !text[..length].contains(['$', '@', ')']);
        if next.is_whitespace() || ";|".contains(next) || starts_block {
            break;
        }
        length += piece_length(&text[length..])?;
    }
    Some(length)
}

/// The length of the quote or bracket that a text starts with, or else of its first character.
fn piece_length(text: &str) -> Option<usize> {
    let (mut depth, mut quote, mut is_escaped) = (0_usize, None, false);
    for (at, letter) in text.char_indices() {
        match (letter, quote) {
            _ if is_escaped => is_escaped = false,
            ('`', None | Some('"')) => is_escaped = true,
            (_, Some(open)) if letter == open => quote = None,
            (_, Some(_)) => {}
            ('\'' | '"', None) => quote = Some(letter),
            ('(' | '[' | '{', None) => depth += 1,
            (')' | ']' | '}', None) => depth = depth.checked_sub(1)?,
            _ => {}
        }
        if depth == 0 && quote.is_none() && !is_escaped {
            return Some(at + letter.len_utf8());
        }
    }
    None
}

/// `$Name` is `ps_name`, and `$env:NAME` is `NAME`.
fn bash_variable(word: &str) -> Option<String> {
    let name = word.strip_prefix('$')?.to_lowercase();
    let bare = name.strip_prefix("env:").unwrap_or(&name);
    let is_name = bare.starts_with(|first: char| !first.is_ascii_digit())
        && bare.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    // This one gives parameters to every later cmdlet.
    (is_name && bare != "psdefaultparametervalues")
        .then(|| if bare.len() < name.len() { bare.to_uppercase() } else { format!("ps_{bare}") })
}

/// A word as bash would quote it. `None` if it may run or expand something.
fn literal(word: &str) -> Option<String> {
    // `--glob='a|b'`
    if let Some((option, value)) = word
        .split_once('=')
        .filter(|(option, value)| option.starts_with('-') && value.starts_with(['\'', '"']))
    {
        return Some(format!("{}={}", literal(option)?, literal(value)?));
    }
    let is_one_quote = piece_length(word) == Some(word.len());
    let text = match word.chars().next()? {
        '\'' if is_one_quote => &word[1..word.len() - 1],
        '"' if is_one_quote && !word.contains(['$', '`']) => &word[1..word.len() - 1],
        _ if word.contains(['$', '`', '(', ')', '{', '&', '"', '\'', '>', '<']) || word.starts_with('@') => {
            return None;
        }
        _ => word,
    };
    // Wildcards stay bare, so that they are expanded.
    let quoted = |part: &str| {
        if part.is_empty() && !text.is_empty() {
            String::new()
        } else {
            shell_words::quote(part).into_owned()
        }
    };
    Some(text.replace('\\', "/").split('*').map(quoted).collect::<Vec<_>>().join("*"))
}

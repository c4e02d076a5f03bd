//! PowerShell, as far as plain pipelines and assignments go. Each command is put in bash's terms and read as that.
//!
//! There is no parser here, so any other syntax is opaque.

mod syntax;

use std::path::{Component, Path};

use crate::text::listed;
use syntax::{bash_variable, literal, piece_length, statements};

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
/// Each level keeps its own copy of a script.
const LONGEST_NESTED: usize = 32 << 10;
const MIXER: &str = "agent-mixer";
const START_PROCESS_VALUED: &str = "-workingdirectory -windowstyle -verb -credential -environment -redirectstandardinput \
    -redirectstandardoutput -redirectstandarderror -erroraction -ea";

pub fn in_bash(command: &str, cwd: &Path) -> String {
    let drive = match cwd.components().next() {
        Some(Component::Prefix(drive)) => literal(&drive.as_os_str().to_string_lossy()),
        _ => None,
    };
    let mut translation = Translation { drive: drive.unwrap_or_default(), ..Translation::default() };
    translation.script(command);
    translation.lines.join("\n")
}

/// The calls to Mixer, in bash's terms, that PowerShell or cmd makes when bash starts it with these arguments.
pub fn mixer_calls(launcher: &str, arguments: &[&str]) -> String {
    let spelled = |argument: &&str| match *argument {
        // Git Bash would take `/c` for a drive.
        "//c" | "//C" | "//k" | "//K" => argument[1..].to_owned(),
        text if text.contains(char::is_whitespace) => format!("'{}'", text.replace('\'', "''")),
        word => word.to_owned(),
    };
    let arguments: Vec<String> = arguments.iter().map(spelled).collect();
    let mut translation = Translation::default();
    translation.follow_launch(launcher, &arguments.iter().map(String::as_str).collect::<Vec<_>>());
    translation.mixer_calls.join("\n")
}

#[derive(Default)]
struct Translation {
    lines: Vec<String>,
    /// Those of the lines that run Mixer itself.
    mixer_calls: Vec<String>,
    /// Where a path that starts with a slash starts, on Windows.
    drive: String,
    depth: usize,
}

impl Translation {
    fn script(&mut self, script: &str) {
        self.depth += 1;
        let is_within_limits = self.depth <= 2 || self.depth <= DEEPEST && script.len() <= LONGEST_NESTED;
        let parsed = if is_within_limits { statements(script) } else { None };
        match parsed {
            Some(all) => {
                let mut before: &[&str] = &[];
                for statement in &all {
                    let line = match (before, &statement.words[..]) {
                        ([text], [name]) if statement.is_piped_to && evaluates(name) => {
                            self.command(&[name, text], false)
                        }
                        (_, words) => self.statement(words, statement.is_piped_to),
                    };
                    before = &statement.words;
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
        let name = match first {
            "&" | "." => words.next()?,
            _ if first.starts_with(".'") || first.starts_with(".\"") => &first[1..],
            _ => first.strip_prefix('&').unwrap_or(first),
        };
        while let Some(word) = words.next() {
            match word
                .trim_start_matches(['1', '2', '*'])
                .strip_prefix('>')
                .map(|target| target.trim_start_matches('>'))
            {
                Some(target) => match if target.is_empty() { words.next()? } else { target } {
                    "$null" | "&1" => {}
                    file => redirects += &format!("; sponge {}", self.file(file)?),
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
            None => self.program(name, &arguments),
        };
        Some(command + &redirects)
    }

    /// Anything but a known cmdlet: a program, a function, or a keyword with its blocks.
    fn program(&mut self, name: &str, arguments: &[&str]) -> String {
        let mut words = Vec::new();
        for word in [name].iter().chain(arguments) {
            let word = self.word(word);
            self.lines.extend(word.is_none().then(|| ANY_COMMAND.to_owned()));
            words.push(word.unwrap_or_else(|| ANY_WORD.to_owned()));
        }
        self.follow_launch(name, arguments);
        if runs_mixer(name) {
            let folder = literal(name).and_then(|path| shell_words::split(&path).ok()?.pop()).map(|path| {
                shell_words::quote(&path[..path.rfind('/').map_or(0, |slash| slash + 1)]).into_owned()
            });
            words[0] = format!("{}{MIXER}", folder.as_deref().unwrap_or_default());
            self.lines.extend(folder.is_none().then(|| ANY_COMMAND.to_owned()));
            self.mixer_calls.push(words.join(" "));
        } else if words[0] == ANY_WORD {
            return ANY_COMMAND.to_owned();
        }
        // The quotes keep `if` and `while` from being bash's keywords.
        format!("''{}", words.join(" "))
    }

    /// Reads the command that a launcher is given. The launcher itself stays opaque.
    fn follow_launch(&mut self, name: &str, arguments: &[&str]) {
        let after = |switches: &str| {
            let at = arguments.iter().position(|word| listed(switches, &word.to_lowercase()));
            match &arguments[at.map_or(0, |at| at + 1)..] {
                [only] => unquoted(only),
                several => several.join(" "),
            }
        };
        match program_name(name).as_str() {
            _ if evaluates(name) => self.script(&after("-command")),
            // A block has been read as a word already.
            "powershell" | "pwsh" if !arguments.iter().any(|word| word.starts_with('{')) => {
                self.lines.push("( :".to_owned());
                self.script(&after("-command -c"));
                self.lines.push(")".to_owned());
            }
            "cmd" => {
                let line = after("/c /k");
                let commands = line
                    .split('&')
                    .map(|command| format!("& {}\n", command.trim().trim_start_matches("call ")));
                self.follow_to_mixer(&commands.collect::<String>());
            }
            "start-process" | "saps" | "start" => self.follow_to_mixer(&started(arguments)),
            _ => {}
        }
    }

    /// For text that is only nearly PowerShell, or runs in another folder: cmd's `rd /s` removes no `/s`.
    fn follow_to_mixer(&mut self, script: &str) {
        let mut inner = Translation { depth: self.depth, ..Translation::default() };
        inner.script(script);
        self.lines.extend(inner.mixer_calls.iter().cloned());
        self.mixer_calls.extend(inner.mixer_calls);
    }

    /// A word that names a file. To PowerShell, `/c` and `/tmp` are plain folders on the current drive.
    fn file(&mut self, word: &str) -> Option<String> {
        let word = self.word(word)?;
        let bare = word.trim_start_matches('\'');
        Some(if bare.starts_with('/') && !bare.starts_with("//") {
            format!("{}{word}", self.drive)
        } else {
            word
        })
    }

    /// The first `count` paths among a cmdlet's arguments, named or by position.
    fn paths(&mut self, arguments: &[&str], count: usize) -> Option<Vec<String>> {
        let (mut found, mut last, mut words) = (Vec::new(), None, arguments.iter());
        while let Some(word) = words.next() {
            match word.to_lowercase().as_str() {
                "-destination" => last = Some(self.file(words.next()?)?),
                "-pattern" => found.insert(0, self.word(words.next()?)?),
                "-name" => return None,
                parameter if listed(OTHER_VALUED, parameter) => _ = self.word(words.next()?)?,
                parameter if parameter.starts_with('-') && !listed(PATH_PARAMETERS, parameter) => {
                    _ = literal(word)?
                }
                parameter if parameter.starts_with('-') => {}
                _ if word.contains(',') && piece_length(word) != Some(word.len()) => return None,
                _ => found.push(self.file(word)?),
            }
        }
        found.truncate(count - usize::from(last.is_some()).min(count));
        Some(found.into_iter().chain(last).collect())
    }

    /// A word in bash's terms, after the commands in it. `None` if it may run or assign something else.
    fn word(&mut self, word: &str) -> Option<String> {
        let assigns = word.trim_start_matches(['+', '-', '*', '/', '%', '?']).starts_with('=');
        if !assigns && let Some(text) = literal(word) {
            return Some(text);
        }
        if let Some(name) = bash_variable(word) {
            return Some(format!("\"${name}\""));
        }
        // What is not understood may still be followed by a block: `if($a){ … }`.
        let (mut at, mut is_understood) = (0, true);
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
                    is_understood &= !is_call || listed(PURE_METHODS, &method.to_lowercase());
                    // A block runs any number of times, so what it does to variables and the folder is not known.
                    self.lines
                        .push(if piece.starts_with('{') { "while ((1)); do :" } else { "{ :" }.to_owned());
                    self.script(inner()?);
                    self.lines.push(if piece.starts_with('{') { "done" } else { "}" }.to_owned());
                }
                letter
                    if letter.is_alphanumeric()
                        || "$@_.:,-+*/\\".contains(letter) && !rest.starts_with("::") => {}
                _ => is_understood = false,
            }
            at += piece.len();
        }
        is_understood.then(|| ANY_WORD.to_owned())
    }
}

fn evaluates(name: &str) -> bool {
    listed("invoke-expression iex", &name.to_lowercase())
}

/// `"C:\Tools\Git.EXE"` is `git`.
fn program_name(word: &str) -> String {
    let file = word.rsplit(['/', '\\']).next().unwrap_or_default().trim_matches(['\'', '"']).to_lowercase();
    match file.rsplit_once('.') {
        Some((name, suffix)) if listed("exe cmd bat ps1", suffix) => name.to_owned(),
        _ => file,
    }
}

/// By its name, a path that ends in it, or `(Get-Command agent-mixer)`.
fn runs_mixer(name: &str) -> bool {
    let last_in_brackets =
        name.strip_prefix('(').and_then(|inner| inner.rsplit_once(')')?.0.split_whitespace().last());
    program_name(last_in_brackets.unwrap_or(name)) == MIXER
}

/// The text of a string. Variables in it stay as they are written.
fn unquoted(word: &str) -> String {
    let inside = |quote| word.strip_prefix(quote)?.strip_suffix(quote);
    match (inside('\''), inside('"')) {
        (Some(text), _) => text.replace("''", "'"),
        (_, Some(text)) => text.replace("`\"", "\"").replace("\"\"", "\""),
        _ => word.to_owned(),
    }
}

/// The command that `Start-Process` makes of its arguments.
fn started(arguments: &[&str]) -> String {
    let (mut program, mut given, mut words) = (None, Vec::new(), arguments.iter().copied());
    while let Some(word) = words.next() {
        match word.to_lowercase().as_str() {
            "-filepath" | "-path" => program = words.next(),
            "-argumentlist" | "-args" => given.extend(words.next()),
            parameter if listed(START_PROCESS_VALUED, parameter) => _ = words.next(),
            parameter if parameter.starts_with('-') => {}
            _ if program.is_none() && given.last().is_none_or(|last: &&str| !last.ends_with(',')) => {
                program = Some(word)
            }
            _ => given.push(word),
        }
    }
    let items =
        given.iter().flat_map(|list| list.trim_start_matches(['@', '(']).trim_end_matches(')').split(','));
    let items: Vec<String> = items.map(|item| unquoted(item.trim())).collect();
    format!("& {} {}", program.unwrap_or_default(), items.join(" "))
}

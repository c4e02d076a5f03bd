//! A simple command: from its words to the row of the table that knows it.

use std::rc::Rc;

use rable::Node;

use super::options::{self, Parsed, Syntax};
use super::programs::{self, Invocation, Operands, Program, Ran, about, queries, runners};
use super::state::Shell;
use super::value::{Arg, Shape, Status, Stream, UNKNOWN};
use super::walk::raw;
use super::{MOST_WORDS, TOO_MANY_WORDS};
use crate::model::{Content, OpaqueKind};
use crate::packages;
use crate::platform::paths::is_sink;
use crate::text::listed;

/// A program elsewhere could be anything under a familiar name.
const SYSTEM_FOLDERS: &str = "/bin /usr/bin /usr/local/bin /sbin /usr/sbin /opt/homebrew/bin";
/// Scripts that a project keeps in order to start its usual build tool.
const OWN_LAUNCHERS: &str = "gradlew mvnw manage.py";
const DECLARERS: &str = "export local declare typeset readonly";

/// Where a command's first word says that its program is.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Origin {
    Bare,
    System,
    /// Where a package manager puts the project's tools.
    Tools,
    Elsewhere,
}

impl Shell<'_> {
    pub fn simple_command(&mut self, assignments: &[Node], words: &[Node], redirects: &[Node]) -> Status {
        if words.first().is_some_and(|first| listed(DECLARERS, raw(first))) && assignments.is_empty() {
            let streams = self.streams.clone();
            self.redirect(redirects);
            self.streams = streams;
            return programs::builtins::declare(self, words);
        }
        let words = self.expand_all(words);
        let streams = self.streams.clone();
        self.redirect(redirects);
        let outer = (!assignments.is_empty() && !words.is_empty()).then(|| self.env.clone());
        let names: Vec<&str> =
            assignments.iter().filter_map(|assignment| self.assign(raw(assignment))).collect();
        if names.len() < assignments.len() {
            self.opaque("an assignment that cannot be read");
        }
        let status = match &words[..] {
            [only] if only.text == "exec" => return Status::Likely,
            // `$(<file)` is `$(cat file)`.
            [] if names.is_empty() && self.streams.is_captured() && !redirects.is_empty() => {
                self.invoke(&[Arg::exact("cat")])
            }
            [] if assignments.iter().any(|assignment| raw(assignment).contains(['(', '`'])) => {
                Status::Unknown
            }
            [] => Status::Succeeds,
            [first, arguments @ ..] => {
                for name in &names {
                    self.export(name);
                }
                let status = match self.env.functions.get(&first.text).cloned() {
                    Some(body) => self.call(&first.text, &body, arguments),
                    None => self.invoke(&words),
                };
                // An assignment before a command holds for that command alone.
                if let Some(outer) = outer {
                    let variables = Rc::make_mut(&mut self.env.variables);
                    for name in names {
                        match outer.variables.get(name) {
                            Some(value) => variables.insert(name.to_owned(), value.clone()),
                            None => variables.remove(name),
                        };
                    }
                    self.env.exported = outer.exported;
                }
                status
            }
        };
        self.streams = streams;
        status
    }

    fn call(&mut self, name: &str, body: &Node, arguments: &[Arg]) -> Status {
        if self.is_half_deep() || !self.affords(1) {
            self.opaque(name);
            return Status::Unknown;
        }
        let outer = self.env.variables.clone();
        self.set("@", arguments.to_vec());
        self.nested(|shell| shell.list(body));
        // `local` is not tracked, so a variable that the function changed could have either value.
        let variables = Rc::make_mut(&mut self.env.variables);
        variables.retain(|name, value| outer.get(name) == Some(value));
        variables.extend(outer.get("@").map(|positional| ("@".to_owned(), positional.clone())));
        Status::Likely
    }

    /// Runs a program with its arguments.
    pub fn invoke(&mut self, words: &[Arg]) -> Status {
        let Some((first, arguments)) = words.split_first() else { return Status::Succeeds };
        if self.wrapping_words > MOST_WORDS {
            self.limit = Some(TOO_MANY_WORDS);
            return Status::Unknown;
        }
        let (folder, file) = first
            .text
            .rsplit_once('/')
            .map_or((None, first.text.as_str()), |(folder, file)| (Some(folder), file));
        let name = plain_name(file);
        // Mixer's own binary may be anywhere but in the project, whose build it would be.
        let is_mixer =
            name == "agent-mixer" && self.path(first).is_some_and(|path| !path.starts_with(self.place.root));
        let is_foreign = first.known().is_none()
            || folder.is_some_and(|folder| !listed(SYSTEM_FOLDERS, folder) && !is_mixer);
        self.curious |= first.known().is_none();
        let steering = std::mem::take(&mut self.steering);
        let origin = match folder {
            _ if first.known().is_none() => Origin::Elsewhere,
            None => Origin::Bare,
            Some(_) if !is_foreign => Origin::System,
            Some(folder) if is_tool_folder(folder) || listed(OWN_LAUNCHERS, file) => Origin::Tools,
            Some(_) => Origin::Elsewhere,
        };
        self.wrapping_words += words.len();
        let ran = self.as_command(words, |shell| {
            let ran = shell.dispatch(&first.text, name, origin, arguments);
            shell.steering.extend(steering);
            shell.blame_steering(name);
            ran
        });
        self.wrapping_words -= words.len();
        if let Some(output) = ran.output {
            let is_modelled =
                matches!(output, Stream::Known(_) | Stream::Roughly(_)) && ran.status != Status::Unknown;
            self.print(1, output);
            if !is_modelled {
                self.print_errors();
            } else if ran.status == Status::Likely {
                return Status::Works;
            }
        }
        ran.status
    }

    fn dispatch(&mut self, spelled: &str, name: &str, origin: Origin, arguments: &[Arg]) -> Ran {
        let program = programs::named(self, name);
        // Most commands are plain readers and writers, which no other table knows.
        if let Some(plain) =
            program.filter(|program| origin <= Origin::System && !program.has_verbs && !program.anywhere)
        {
            return self.run(plain, name, arguments);
        }
        let manager = packages::of_program(name);
        if origin == Origin::Bare
            && program.is_none_or(|program| program.has_verbs)
            && about::describes_itself(self, name, arguments)
        {
            return Ran::printing(Stream::ANY);
        }
        if origin <= Origin::System
            && let Some(answer) = queries::answer(self, name, arguments)
        {
            self.skip_input();
            return Ran::testing(answer);
        }
        if origin != Origin::Elsewhere
            && let Some(part) = runners::recognise(self, name, arguments)
        {
            self.runs = self.runs.max(Some(runners::kind(name, &part, arguments)));
            return programs::runner(self, &part);
        }
        let ran = match (program, manager) {
            (_, Some((ecosystem, manager))) => {
                programs::managers::run(self, name, ecosystem, manager, arguments)
            }
            // `./install` and `scripts/rm` are the project's own, and no row describes them.
            (Some(program), _) if origin <= Origin::System || program.anywhere => {
                self.run(program, name, arguments)
            }
            _ => return programs::unknown(self, if origin == Origin::Tools { name } else { spelled }),
        };
        if origin > Origin::System {
            let kind = if origin == Origin::Tools { OpaqueKind::Runner } else { OpaqueKind::Code };
            self.ran_code |= manager.is_none();
            self.unread(kind, &format!("{name} from outside the system's folders"));
        }
        ran
    }

    /// Applies what a row says, and then its function.
    pub fn run(&mut self, program: &Program, name: &str, words: &[Arg]) -> Ran {
        if matches!(words, [only] if listed(program.about, &only.text)) {
            return Ran::printing(Stream::ANY);
        }
        let valued = [program.valued, program.outputs, program.inputs];
        let parsed = options::parse(
            words,
            Syntax {
                valued: &valued,
                attached: program.attached,
                leading: program.leading,
                exact: program.exact,
                one_dash: program.one_dash,
            },
        );
        if let Some(option) = risky_option(program, &parsed) {
            self.opaque(&format!("{name} {option}"));
        }
        let is_wary = program.wary || !program.risky.is_empty() || !program.outputs.is_empty();
        if is_wary && self.may_hide_option(&parsed, program.leading) {
            self.curious = true;
            self.opaque(&format!("{name} with an argument that is not known"));
        }
        let outputs: Vec<&Arg> = if program.exact {
            parsed.values_exactly(program.outputs).collect()
        } else {
            parsed.values(program.outputs).collect()
        };
        for output in outputs.into_iter().filter(|output| output.text != "-") {
            self.write_unknown(name, output);
        }
        let files = match program.operands {
            Operands::Files => &parsed.operands[..],
            Operands::ScriptThenFiles(giving) => {
                parsed.operands.get(usize::from(!parsed.has_exactly(giving))..).unwrap_or_default()
            }
            Operands::Other => &[],
        };
        self.open_all(files.iter().filter(|file| file.text != "-"));
        self.open_all(parsed.values(program.inputs));
        let files = files.to_vec();
        let invocation = Invocation { name, words, files, parsed };
        let writes = self.view.writes;
        let ran = (program.run)(self, &invocation);
        if self.view.writes > writes {
            let mut given = invocation.parsed.options.iter().map(|(option, _)| option);
            if !program.followed.is_empty()
                && let Some(option) = given.find(|option| !listed(program.followed, option))
            {
                self.opaque(&format!("{name} {option}"));
            }
        }
        ran
    }

    /// Whether a word that is not known could turn out to be an option.
    fn may_hide_option(&self, parsed: &Parsed, is_leading: bool) -> bool {
        let spills = |value: &Arg| value.splits && value.shape == Shape::Any;
        let in_options = parsed
            .options
            .iter()
            .any(|(name, value)| name.contains(UNKNOWN) || value.as_ref().is_some_and(spills));
        let open_operands =
            if is_leading { 0 } else { parsed.before_dashes.unwrap_or(parsed.operands.len()) };
        in_options || parsed.operands[..open_operands].iter().any(|operand| self.may_be_option(operand))
    }

    /// Notes that the content of each file is read.
    pub fn open_all<'w>(&mut self, files: impl IntoIterator<Item = &'w Arg>) {
        for file in files {
            self.open(file);
        }
    }

    /// `program` writes a file with text that cannot be worked out.
    pub fn write_unknown(&mut self, program: &str, file: &Arg) {
        if self.path(file).is_some_and(|path| is_sink(&path)) {
            return;
        }
        if let Some(path) = self.target(program, file) {
            self.view.create(&path, Content::Unknown);
        }
    }
}

/// Systems and versions differ on abbreviations, and on which options take a value.
fn risky_option<'a>(program: &Program, parsed: &'a Parsed) -> Option<&'a str> {
    if program.exact
        && let Some(option) = parsed.find_abbreviation(program.outputs, program.complete)
    {
        return Some(option);
    }
    parsed
        .find_besides(program.risky, program.complete)
        .or_else(|| parsed.find_among_values(program.risky))
        .or_else(|| parsed.find_among_values(program.outputs))
}

/// `.venv/bin`, `node_modules/.bin`, `vendor/bin`, `~/.cargo/bin` and the like.
fn is_tool_folder(folder: &str) -> bool {
    listed("bin .bin Scripts", folder.rsplit('/').next().unwrap_or_default())
}

/// `python3.12` and `pip3.exe` are `python` and `pip`.
pub fn plain_name(file: &str) -> &str {
    let file = file.strip_suffix(".exe").or(file.strip_suffix(".cmd")).unwrap_or(file);
    let unversioned = file.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
    if listed("python pypy pip perl ruby php", unversioned) { unversioned } else { file }
}

//! `doctor`: what is installed, whether it works, and how to fix what does not.

use std::process::ExitCode;

use anyhow::Result;
use clap::ArgMatches;
use serde::Serialize;

use super::{Failure, args, output};
use crate::dials::Layer;
use crate::git::{Repo, installed};
use crate::harness::borrowed;
use crate::settings;
use crate::setup::{self, Checkup, Problem, binary};
use crate::store::{self, Store};
use crate::text::{counted, printable};

#[derive(Serialize)]
struct Diagnosis {
    ok: bool,
    version: &'static str,
    binary: String,
    settings: String,
    state: String,
    harnesses: Vec<Checkup>,
    /// Those that concern no one harness.
    problems: Vec<Problem>,
    notes: Vec<String>,
}

pub fn run(matches: &ArgMatches) -> Result<ExitCode, Failure> {
    args::refuse(matches, &["session", "saved", "project"])?;
    let diagnosis = diagnose(&Store::locate()?)?;
    if matches.get_flag("json") {
        output::json(&diagnosis);
    } else {
        output::text(&diagnosis.text());
    }
    Ok(if diagnosis.ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn diagnose(store: &Store) -> Result<Diagnosis> {
    let folder = std::env::current_dir()?;
    let running = || std::env::current_exe().map(|path| path.display().to_string());
    let mut diagnosis = Diagnosis {
        ok: true,
        version: env!("CARGO_PKG_VERSION"),
        binary: binary::path().or_else(|_| running())?,
        settings: store.config_file().display().to_string(),
        state: store.state_folder.display().to_string(),
        harnesses: setup::ALL.iter().map(|installer| installer.checkup(&folder)).collect(),
        problems: Vec::new(),
        notes: Vec::new(),
    };
    diagnosis.notes.extend(binary::warning(&diagnosis.binary));
    diagnosis.check_layer(settings::saved(store), "agent-mixer save DIAL VALUE");
    let top = Repo::holding(&folder).map(|repo| repo.top);
    if let Some(file) = settings::project_file(&folder, top.as_deref()) {
        diagnosis.check_layer(settings::project(&file), "agent-mixer --project DIAL VALUE");
    }
    diagnosis.check_git(top.is_some());
    diagnosis.check_state(store);
    diagnosis.check_use(store);
    diagnosis.note_borrowers(store);
    diagnosis.ok = diagnosis.problem_count() == 0;
    Ok(diagnosis)
}

impl Diagnosis {
    fn problem(&mut self, what: String, fix: impl Into<String>) {
        self.problems.push(Problem { what, fix: fix.into() });
    }

    fn problem_count(&self) -> usize {
        self.problems.len() + self.harnesses.iter().map(|checkup| checkup.problems.len()).sum::<usize>()
    }

    fn check_layer(&mut self, layer: Result<Layer>, setter: &str) {
        match layer {
            Err(error) => self.problem(format!("{error:#}."), "Mend or remove that file."),
            Ok(layer) => {
                self.notes.extend(layer.idle_keys.into_iter().chain(layer.remarks));
                for what in layer.problems {
                    self.problem(what, format!("Mend it in that file, or set a dial with `{setter}`."));
                }
            }
        }
    }

    fn check_git(&mut self, is_in_repository: bool) {
        const HARM: &str = "so `verify` fails, and what git brings or discards is misjudged";
        let fix = format!("Install {}, and put it first on the PATH.", installed::wanted());
        match installed::version() {
            Some(version) if installed::is_too_old(&version) => {
                self.problem(format!("git {version} is too old, {HARM}."), fix)
            }
            Some(_) => {}
            None if is_in_repository => self.problem(format!("git does not run, {HARM}."), fix),
            None => self
                .notes
                .push(format!("git does not run. In a repository, Mixer needs {}.", installed::wanted())),
        }
    }

    fn check_state(&mut self, store: &Store) {
        let folder = shell_words::quote(&self.state).into_owned();
        if let Err(error) = store.check_writable() {
            let obstacle = store.state_folder.ancestors().find(|path| path.symlink_metadata().is_ok());
            let fix = match obstacle.filter(|path| !path.is_dir()) {
                Some(file) => format!("Move {} out of the way: it is not a folder.", file.display()),
                None => {
                    format!("Run `chmod -R u+rwX {folder}`, or set AGENT_MIXER_HOME to a folder of your own.")
                }
            };
            self.problem(format!("The state folder is not writable: {error:#}."), fix);
        }
    }

    fn check_use(&mut self, store: &Store) {
        for (session, _) in store.sessions() {
            if let Some(checkup) =
                self.harnesses.iter_mut().find(|checkup| Some(checkup.name) == session.harness())
            {
                checkup.last_turn = checkup.last_turn.max(session.turn().prompted_at);
            }
        }
        // Using Mixer in only some harnesses is a choice. Using it in none is not.
        let is_unused = !self.harnesses.iter().any(|checkup| checkup.installed);
        for checkup in &mut self.harnesses {
            let command = format!("agent-mixer install {} --yes", checkup.name);
            match (checkup.found, checkup.installed) {
                (true, false) if !checkup.problems.is_empty() => {}
                (true, false) if is_unused => {
                    checkup
                        .problems
                        .push(Problem { what: "Mixer is not installed.".to_owned(), fix: command });
                }
                (true, false) => checkup.notes.push(format!("To use Mixer here too: {command}")),
                _ => {}
            }
        }
    }

    /// Editors run the hooks of an install without being asked.
    fn note_borrowers(&mut self, store: &Store) {
        let lends = |checkup: &Checkup| checkup.installed && borrowed::LENDERS.contains(&checkup.name);
        if !self.harnesses.iter().any(lends) {
            return;
        }
        let seen: Vec<String> =
            store.sessions().filter_map(|(session, _)| session.harness().map(str::to_owned)).collect();
        let mut note =
            "Cursor and VS Code may run these hooks too. Mixer judges their calls, but is untested in both."
                .to_owned();
        for editor in
            borrowed::EDITORS.iter().filter(|editor| seen.iter().any(|name| name == editor.host.name))
        {
            note += &format!(" {} has run them.", editor.title);
        }
        self.notes.push(note);
    }

    fn text(&self) -> String {
        let mut lines = vec![
            format!("Agent Mixer {}", self.version),
            format!("  binary    {}", self.binary),
            format!("  settings  {}", self.settings),
            format!("  state     {}", self.state),
        ];
        lines.extend(findings(&self.problems, &self.notes));
        for (installer, checkup) in setup::ALL.iter().zip(&self.harnesses) {
            lines.push(format!("{}: {}", installer.harness.title, standing(checkup)));
            lines.extend(checkup.files.iter().map(|file| format!("  hooks     {file}")));
            lines.extend(findings(&checkup.problems, &checkup.notes));
        }
        lines.push(match self.problem_count() {
            0 => "No problem found.".to_owned(),
            count => format!("{} found.", counted(count as u64, "problem")),
        });
        lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n")
    }
}

fn findings(problems: &[Problem], notes: &[String]) -> Vec<String> {
    let told =
        |Problem { what, fix }: &Problem| [format!("  PROBLEM   {what}"), format!("    fix     {fix}")];
    problems.iter().flat_map(told).chain(notes.iter().map(|note| format!("  note      {note}"))).collect()
}

fn standing(checkup: &Checkup) -> String {
    if !checkup.installed {
        return if checkup.found { "found, not installed" } else { "not found" }.to_owned();
    }
    let either = |quality: Option<bool>, good, bad| if quality == Some(true) { good } else { bad };
    let words = [
        "installed",
        either(checkup.current, "current", "outdated"),
        either(checkup.enabled, "switched on", "switched off"),
        either(checkup.trusted, "trusted", "untrusted"),
        either(checkup.proven, "denied a test call", "not working"),
    ];
    let last_turn =
        checkup.last_turn.map(|at| format!("last turn {} ago", age(store::now().saturating_sub(at) / 1000)));
    format!("{}; {}", words.join(", "), last_turn.as_deref().unwrap_or("no turn seen yet"))
}

fn age(seconds: u64) -> String {
    let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
    let (length, unit) = units.into_iter().find(|(length, _)| seconds >= *length).unwrap_or((1, "second"));
    counted(seconds / length, unit)
}

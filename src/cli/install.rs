//! `install` and `uninstall`: show the change, and make it only with `--yes`.

use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::ArgMatches;
use similar::TextDiff;

use super::{Failure, args, output};
use crate::setup::{self, Installer, Proposal, Rewrite, Site, binary};
use crate::text::printable;

struct Request {
    /// With none, each harness that is found.
    harness: Option<&'static Installer>,
    project: bool,
    yes: bool,
}

pub fn install(matches: &ArgMatches) -> Result<ExitCode, Failure> {
    let request = Request::from(matches)?;
    let binary = binary::path()?;
    let installers = request.installers(Installer::is_found);
    if matches.get_flag("settings-json") {
        return print_settings(&installers, &binary);
    }
    if installers.is_empty() {
        let names = names(|_| true);
        return Err(anyhow!("no harness was found. Name one: agent-mixer install {names}").into());
    }
    let words = Verbs { done: "installed", needless: "already installed" };
    let fill =
        |installer: &Installer, site: &Site, plan: &mut Proposal| (installer.install)(site, &binary, plan);
    let code = request.carry_out(&installers, words, fill, Proposal::apply_install);
    if request.yes && code == ExitCode::SUCCESS {
        output::text("Restart the harness if it is running. `agent-mixer doctor` checks the install.");
    }
    if let Some(warning) = binary::warning(&binary) {
        output::text(&format!("Warning: {warning}"));
    }
    Ok(code)
}

pub fn uninstall(matches: &ArgMatches) -> Result<ExitCode, Failure> {
    let request = Request::from(matches)?;
    let words = Verbs { done: "uninstalled", needless: "not installed" };
    let fill = |installer: &Installer, site: &Site, plan: &mut Proposal| (installer.uninstall)(site, plan);
    Ok(request.carry_out(&request.installers(|_| true), words, fill, Proposal::apply_uninstall))
}

fn print_settings(installers: &[&Installer], binary: &str) -> Result<ExitCode, Failure> {
    let [Installer { settings_json: Some(settings_json), .. }] = installers else {
        let names = names(|installer| installer.settings_json.is_some());
        return Err(Failure::Usage(format!("--settings-json needs one of these harnesses: {names}.")));
    };
    output::json(&settings_json(binary));
    Ok(ExitCode::SUCCESS)
}

fn names(wanted: fn(&Installer) -> bool) -> String {
    let wanted = setup::ALL.iter().filter(|installer| wanted(installer));
    wanted.map(|installer| installer.name()).collect::<Vec<_>>().join("|")
}

struct Verbs {
    done: &'static str,
    needless: &'static str,
}

impl Request {
    fn from(matches: &ArgMatches) -> Result<Request, Failure> {
        args::refuse(matches, &["session", "saved", "json"])?;
        let named = |name: &String| {
            setup::ALL.iter().copied().find(|installer| installer.name().eq_ignore_ascii_case(name))
        };
        let harness = matches.get_one("harness").and_then(named);
        Ok(Request { harness, project: matches.get_flag("project"), yes: matches.get_flag("yes") })
    }

    fn installers(&self, wanted: fn(&Installer) -> bool) -> Vec<&'static Installer> {
        let fits = |installer: &&Installer| {
            wanted(installer) && (!self.project || installer.project_folder.is_some())
        };
        self.harness.map_or_else(|| setup::ALL.iter().copied().filter(fits).collect(), |named| vec![named])
    }

    /// One harness's failure does not keep the others from their change.
    fn carry_out(
        &self,
        installers: &[&Installer],
        words: Verbs,
        fill: impl Fn(&Installer, &Site, &mut Proposal) -> Result<()>,
        apply: fn(&Proposal) -> Result<()>,
    ) -> ExitCode {
        let attempt = |installer: &Installer| -> Result<Proposal> {
            let site = if self.project {
                installer.project_site(&std::env::current_dir()?)?
            } else {
                installer.user_site()?
            };
            let mut plan = Proposal::new(&site);
            fill(installer, &site, &mut plan)?;
            if self.yes {
                apply(&plan)?;
            }
            Ok(plan)
        };
        let outcomes: Vec<_> =
            installers.iter().map(|installer| (installer.harness.title, attempt(installer))).collect();
        let changes: Vec<_> =
            outcomes.iter().flat_map(|(_, plan)| plan).flat_map(|plan| &plan.changes).collect();
        // The diffs come first, so that what the person must still do does not scroll away.
        for change in &changes {
            output::text(&diff(change));
        }
        for (title, outcome) in &outcomes {
            match outcome {
                Err(error) => {
                    output::complain(&printable(&format!("{title} is not {}: {error:#}", words.done)))
                }
                Ok(plan) if plan.changes.is_empty() => output::text(&format!("{title}: {}.", words.needless)),
                Ok(_) if self.yes => output::text(&format!("{title}: {}.", words.done)),
                Ok(_) => output::text(&format!("{title}: would be {}.", words.done)),
            }
            for note in outcome.iter().flat_map(|plan| &plan.notes) {
                output::text(&format!("  {}", printable(note)));
            }
        }
        if !self.yes && !changes.is_empty() {
            output::text("Nothing was written. Run this again with --yes to make the change.");
        }
        if outcomes.iter().all(|(_, outcome)| outcome.is_ok()) {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        }
    }
}

fn diff(Rewrite { path, before, after, is_embedded }: &Rewrite) -> String {
    if *is_embedded {
        let verb = if after.is_some() { "write" } else { "remove" };
        return printable(&format!("{verb} {}", path.display()));
    }
    let name = |text: &Option<String>| text.as_ref().map_or("/dev/null".into(), |_| path.to_string_lossy());
    let lines =
        TextDiff::from_lines(before.as_deref().unwrap_or_default(), after.as_deref().unwrap_or_default());
    let unified = lines.unified_diff().header(&name(before), &name(after)).to_string();
    let shown = |line: &str| line.split('\t').map(printable).collect::<Vec<_>>().join("\t") + "\n";
    unified.lines().map(shown).collect()
}

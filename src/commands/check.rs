//! The `check` command judges a call as the hook would, and changes nothing.

use std::fmt;

use serde::Serialize;

use crate::assess::{Matter, approved, assess};
use crate::context::Caller;
use crate::dials::Values;
use crate::engine::failure;
use crate::model::{Action, Call, Certainty, Change, Content, Effects, Verdict};
use crate::text::{counted, printable, relative};

#[derive(Serialize)]
pub struct Report {
    /// This is `silent`, `ask` or `deny`.
    pub verdict: &'static str,
    stage: Option<&'static str>,
    reason: Option<String>,
    session: Option<String>,
    read_only: bool,
    /// Every file and its new text are known, so there is nothing left to audit.
    fully_known: bool,
    lines: u64,
    writes: Vec<Write>,
    packages: Vec<String>,
    opaque: Vec<String>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Write {
    path: String,
    /// This is `create`, `change`, `remove`, `move` or `touch`.
    action: &'static str,
    /// This is `None` if the lines can be counted only after the call.
    lines: Option<u64>,
    exact: bool,
}

pub fn check(caller: &Caller, preset: Values, action: Action) -> Report {
    let context = caller.context_under(preset);
    let call = Call::new(String::new(), "check".to_owned(), action);
    let denied = |error: &anyhow::Error| Verdict::Deny(failure(&format!("{error:#}")));
    let (effects, verdict, observed) = match assess(&context, Matter::Trial(&call)) {
        Ok(case) => {
            let judgement = approved::weigh(&context.session, &case, &call, None);
            let verdict = match &context.fault {
                Some(fault) if !case.effects.is_read_only() && !judgement.verdict.is_deny() => denied(fault),
                _ => judgement.verdict,
            };
            (case.effects, verdict, judgement.observed)
        }
        Err(error) => (Effects::default(), denied(&error), Vec::new()),
    };
    let root = &context.workspace.root;
    let was_read = verdict.finding().is_none_or(|finding| finding.stage != crate::model::Stage::Error);
    let mut packages: Vec<String> = effects.packages.iter().map(|added| added.package.to_string()).collect();
    packages.sort();
    packages.dedup();
    Report {
        verdict: verdict.word(),
        stage: verdict.finding().map(|finding| finding.stage.name()),
        reason: verdict.finding().map(|finding| finding.reason.clone()),
        session: caller.session_id().map(str::to_owned),
        read_only: was_read && effects.is_read_only(),
        fully_known: was_read && effects.is_fully_known(),
        lines: effects.lines().max(0).unsigned_abs(),
        writes: effects
            .changes
            .iter()
            .map(|change| Write::of(change, relative(&change.path, root)))
            .collect(),
        packages,
        opaque: effects.opaque.into_iter().map(|opaque| opaque.part).collect(),
        warnings: context
            .dials
            .warnings
            .into_iter()
            .chain(observed.into_iter().map(|finding| finding.reason))
            .collect(),
    }
}

impl Write {
    fn of(change: &Change, path: String) -> Write {
        let action = match (&change.before, &change.after) {
            (_, Content::Absent) => "remove",
            _ if change.moved_from.is_some() => "move",
            (Content::Absent, _) => "create",
            (before, after) if before == after && *after != Content::Unknown => "touch",
            _ => "change",
        };
        let counted = change.free
            || change.certainty != Certainty::Possible
                && (change.after != Content::Unknown || change.fragment.is_some());
        Write {
            path,
            action,
            lines: counted.then_some(change.lines.max(0).unsigned_abs()),
            exact: change.is_exact(),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.stage {
            Some(stage) => write!(out, "{} ({stage})", self.verdict)?,
            None => write!(out, "silent (no dial stops this)")?,
        }
        self.session.iter().try_for_each(|id| write!(out, " · session {}", printable(id)))?;
        if self.read_only {
            write!(out, "\n  read-only")?;
        }
        for file in &self.writes {
            let count = match file.lines {
                Some(lines) if file.exact => counted(lines, "line"),
                Some(lines) => format!("about {}", counted(lines, "line")),
                None => "counted after the call".to_owned(),
            };
            write!(out, "\n  {:<7} {}  {count}", file.action, printable(&file.path))?;
        }
        let others = [("adds", &self.packages), ("opaque", &self.opaque), ("warning", &self.warnings)];
        for (label, text) in
            others.iter().flat_map(|(label, texts)| texts.iter().map(move |text| (label, text)))
        {
            write!(out, "\n  {label:<7} {}", printable(text))?;
        }
        self.reason.iter().try_for_each(|reason| write!(out, "\n{reason}"))
    }
}

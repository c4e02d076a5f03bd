//! The report says what the sessions of an `agent-mixer run` did. As JSON it is a released interface.

use std::rc::Rc;

use anyhow::Result;
use serde::Serialize;

use super::alerts::{self, ShownAlert};
use super::board::StrayRow;
use super::changes::{ChangedFile, Changes};
use super::harm;
use crate::context::{Caller, Target, sessions};
use crate::journal::{TurnLog, Turns, strays};
use crate::ledger::Session;
use crate::model::{Author, Entry};
use crate::store::{Run, log};

#[derive(Default, Serialize)]
pub struct RunReport {
    pub sessions: Vec<String>,
    pub files: Vec<ChangedFile>,
    pub strays: Vec<StrayRow>,
    pub alerts: Vec<ShownAlert>,
    /// These are the log's entries for the calls that were denied or asked about.
    pub denied: Vec<log::LogEntry>,
    /// There is one receipt for each session that changed something.
    #[serde(skip)]
    pub receipts: Vec<String>,
}

impl RunReport {
    /// `began` is a time as the log has it.
    pub fn of(caller: &Caller, run: &Run, began: &str) -> Result<RunReport> {
        let mut report = RunReport::default();
        for session in sessions::all(&caller.store).iter().rev() {
            let Some(first_turn) = session.joined(&run.id) else { continue };
            let mut context =
                Caller { target: Target::Session(session.id().to_owned()), ..caller.clone() }.context();
            // A harness that was killed has not said that its turn ended.
            harm::write_down(&mut context)?;
            let texts = context.texts();
            let logs = logs_since(caller, session, first_turn)?;
            let mut entries: Vec<&Entry> = logs.iter().flat_map(|log| log.standing()).collect();
            entries.sort_by_key(|entry| entry.order());
            let mut changes = Changes::of(&context, &entries, &texts);
            changes.mark_strays(&logs, &texts);
            let strayed = strays::of_session(session, &texts)?;
            let open = strays::paths(&strayed);
            if !changes.files.is_empty() {
                let figures = changes.figures().join(" · ");
                let shows = format!("agent-mixer --session {} diff session", session.id());
                report.receipts.push(format!("Agent Mixer: {figures} · {shows}"));
            }
            for alert in
                logs.iter().rev().flat_map(|log| alerts::of_turn(&context, log, &texts, "agent-mixer"))
            {
                if report.alerts.iter().all(|known| known.text != alert.text) {
                    report.alerts.push(alert);
                }
            }
            report.files.extend(changes.files);
            report.strays.extend(
                open.into_iter()
                    .map(|(path, stage)| StrayRow { path: context.name(path), stage: stage.name() }),
            );
            let was_stopped = |entry: &log::LogEntry| {
                entry.time.as_str() >= began && ["deny", "ask"].contains(&entry.decision.as_str())
            };
            report
                .denied
                .extend(caller.store.recent(Some(session.id()), usize::MAX).into_iter().filter(was_stopped));
            report.sessions.push(session.id().to_owned());
        }
        Ok(report)
    }
}

/// Returns the session's turns from this one of its own count on, in whichever workspace.
fn logs_since(caller: &Caller, session: &Session, first: u64) -> Result<Vec<Rc<TurnLog>>> {
    let mut logs = Vec::new();
    for turns in caller.store.timelines().into_iter().map(Turns::of) {
        for turn in turns.timeline.turns()? {
            if turn.by == Author::Agent
                && turn.session.as_deref() == Some(session.id())
                && turn.session_turn >= first
            {
                logs.push(turns.log(turn.number)?);
            }
        }
    }
    Ok(logs)
}

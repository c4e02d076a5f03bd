//! What the sessions of an `agent-mixer run` did. As JSON it is a released interface.

use anyhow::Result;
use serde::Serialize;

use super::board::StrayRow;
use super::changes::{ChangedFile, Changes};
use crate::context::{Seat, Target, sessions};
use crate::journal::{TurnLog, strays};
use crate::model::Entry;
use crate::store::{Run, log};

#[derive(Default, Serialize)]
pub struct RunReport {
    pub sessions: Vec<String>,
    pub files: Vec<ChangedFile>,
    pub strays: Vec<StrayRow>,
    /// The log's entries for the calls that were denied or asked about.
    pub denied: Vec<log::LogEntry>,
    /// One for each session that changed something.
    #[serde(skip)]
    pub receipts: Vec<String>,
}

impl RunReport {
    /// `began` is a time as the log has it.
    pub fn of(seat: &Seat, run: &Run, began: &str) -> Result<RunReport> {
        let mut report = RunReport::default();
        for session in sessions::all(&seat.store).iter().rev() {
            let Some(earlier_turn) = session.joined(&run.id) else { continue };
            let context = Seat { target: Target::Session(session.id().to_owned()), ..seat.clone() }.context();
            let (texts, mut logs) = (context.texts(), Vec::new());
            for turn in seat.store.turns(session.id()).into_iter().rev().filter(|turn| *turn > earlier_turn) {
                logs.push(TurnLog::load(&seat.store, session.id(), turn)?);
            }
            let entries: Vec<&Entry> =
                logs.iter().flat_map(|log| [log.own(), log.doubtful()].concat()).collect();
            let mut changes = Changes::of(&context, session.turn().number, &entries, &texts)?;
            let strayed = strays::of_session(session, &texts)?;
            let open = strays::paths(&strayed);
            for file in &mut changes.files {
                file.stray = !file.doubtful && open.contains_key(file.net.step.path.as_path());
            }
            if !changes.files.is_empty() {
                let figures = changes.figures().join(" · ");
                report
                    .receipts
                    .push(format!("Agent Mixer: {figures} · agent-mixer --session {} diff", session.id()));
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
                .extend(seat.store.recent(Some(session.id()), usize::MAX).into_iter().filter(was_stopped));
            report.sessions.push(session.id().to_owned());
        }
        Ok(report)
    }
}

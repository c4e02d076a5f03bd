//! The ledger's other half: closing calls, and giving back or correcting what they reserved.

use std::path::PathBuf;

use super::ledger::grant;
use crate::model::{Change, Event, EventKind, Host, OpenCall, Outcome, Session};

/// After this long without a word, a call whose files are untouched is presumed to have failed.
const PRESUMED_FAILED_MS: u64 = 5000;

/// A call that an event gives reason to look at.
pub struct Due {
    pub call: OpenCall,
    pub outcome: Outcome,
    /// False if it may still be running, and will be looked at again.
    pub closes: bool,
}

fn ending(call: &OpenCall, event: &Event, host: Host) -> Option<(Outcome, bool)> {
    let still_running = Some((Outcome::StillRunning, false));
    match &event.kind {
        EventKind::After { call: id, outcome } if *id == call.id => match outcome {
            Outcome::StillRunning if call.watch.is_none() => Some((Outcome::Succeeded, true)),
            Outcome::NeverRan => Some((*outcome, true)),
            _ if *outcome == Outcome::StillRunning
                || call.watch.as_ref().is_some_and(|hints| hints.background) =>
            {
                still_running
            }
            _ => Some((*outcome, true)),
        },
        EventKind::BatchEnded(ids) if ids.contains(&call.id) && !call.lingering => {
            Some((Outcome::NeverRan, true))
        }
        // A subagent can outlive the turn, and its calls will be reported.
        EventKind::TurnEnded { refused: false }
            if call.from_subagent && !call.lingering && host.reports_refusals =>
        {
            None
        }
        EventKind::TurnEnded { refused: true } if !call.lingering && !call.from_subagent => {
            Some((Outcome::NeverRan, true))
        }
        EventKind::TurnEnded { .. } => Some((Outcome::Unclear, true)),
        EventKind::Before(next) if next.id == call.id || next.part_of.as_ref() == Some(&call.id) => None,
        EventKind::Before(_) | EventKind::After { .. } | EventKind::BatchEnded(_) => {
            still_running.filter(|_| call.watch.is_some() && (call.lingering || !host.reports_background))
        }
        _ => None,
    }
}

pub fn is_anything_due(session: &Session, event: &Event, host: Host) -> bool {
    session.open.iter().any(|call| ending(call, event, host).is_some())
}

/// Takes the calls that are due, so that a second hook for the same event finds none.
pub fn take_due(session: &mut Session, event: &Event, host: Host) -> Vec<Due> {
    let mut due: Vec<Due> = Vec::new();
    for mut call in std::mem::take(&mut session.open) {
        let reported = matches!(&event.kind, EventKind::After { call: id, .. } if *id == call.id);
        // The oldest watch that is still open sees all that later ones would, so one look is enough.
        let is_needed =
            |(_, closes): &(Outcome, bool)| *closes || reported || due.iter().all(|due| due.closes);
        let Some((outcome, closes)) = ending(&call, event, host).filter(is_needed) else {
            session.open.push(call);
            continue;
        };
        if reported && outcome != Outcome::NeverRan && !call.lingering {
            // It ran, so the person said yes to whatever was asked.
            session.turn.strayed &= !call.asked.iter().any(|key| key.is_run());
            call.asked
                .iter()
                .filter(|key| key.is_package())
                .for_each(|key| grant(&mut session.approvals.always, key));
        }
        // One lingering watch sees all that a second would.
        let closes = closes || reported && !call.lingering && session.open.iter().any(|open| open.lingering);
        due.push(Due { call: call.clone(), outcome, closes });
        if !closes {
            call.lingering |= reported;
            call.files.iter_mut().for_each(|file| (file.lines, file.recount) = (0, false));
            session.open.push(call);
        }
    }
    due
}

/// Replaces what a call had reserved with what it turned out to cost.
pub fn recharge(session: &mut Session, reserved: u64, cost: u64) {
    session.turn.used = session.turn.used.saturating_sub(reserved).saturating_add(cost);
}

/// Open calls that may have failed without a word, in a harness that lets them.
///
/// A call that runs in parallel looks the same, so it takes a sign: another call has ended, the
/// count was a guess, the next call (`coming`) tries the same file, or time has passed.
pub fn doubtful<'a>(session: &'a Session, event: &Event, coming: &[Change], now: u64) -> Vec<&'a OpenCall> {
    let has_sign = |call: &OpenCall| match &event.kind {
        EventKind::After { .. } => true,
        EventKind::Before(next)
            if next.part_of.as_ref() == Some(&call.id) || next.id == call.id && call.stamp == event.stamp =>
        {
            false
        }
        _ => {
            now.saturating_sub(call.opened_at) > PRESUMED_FAILED_MS
                || call
                    .files
                    .iter()
                    .any(|file| file.recount || coming.iter().any(|change| change.path == file.path))
        }
    };
    session.open.iter().filter(|call| call.reserved() > 0 && has_sign(call)).collect()
}

/// Gives back the lines for these untouched files. They are charged again if the call is reported after all.
pub fn release(session: &mut Session, untouched: &[(u64, PathBuf)]) {
    for call in &mut session.open {
        for file in call.files.iter_mut().filter(|file| !file.released) {
            file.released =
                untouched.iter().any(|(opened_at, path)| *opened_at == call.opened_at && *path == file.path);
            session.turn.used = session.turn.used.saturating_sub(if file.released { file.lines } else { 0 });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Hints, Key};

    fn due(call: OpenCall, kind: EventKind) -> (Vec<(Outcome, bool)>, Session) {
        let mut session = Session { open: vec![call], ..Session::new("s") };
        let due = take_due(&mut session, &Event::new("s".into(), "/p".into(), kind), Host::SHELL);
        (due.iter().map(|due| (due.outcome, due.closes)).collect(), session)
    }

    fn after(outcome: Outcome) -> EventKind {
        EventKind::After { call: String::new(), outcome }
    }

    #[test]
    fn a_call_ends_by_its_report_its_batch_or_its_turn() {
        let endings = [
            (after(Outcome::Succeeded), Outcome::Succeeded),
            (EventKind::BatchEnded(vec![String::new()]), Outcome::NeverRan),
            (EventKind::TurnEnded { refused: true }, Outcome::NeverRan),
            (EventKind::TurnEnded { refused: false }, Outcome::Unclear),
        ];
        for (kind, outcome) in endings {
            assert_eq!(due(OpenCall::default(), kind).0, [(outcome, true)]);
        }
    }

    #[test]
    fn a_background_command_stays_open() {
        let call = OpenCall { watch: Some(Hints::default()), ..OpenCall::default() };
        let (due, session) = due(call, after(Outcome::StillRunning));
        assert!(due == [(Outcome::StillRunning, false)] && session.open[0].lingering);
    }

    #[test]
    fn a_package_that_was_asked_about_and_ran_stays_approved() {
        let key = Key::package(&crate::model::Package { ecosystem: "npm".into(), name: "zod".into() });
        let call = OpenCall { asked: vec![key.clone()], ..OpenCall::default() };
        assert_eq!(due(call.clone(), after(Outcome::Succeeded)).1.approvals.always, [key]);
        assert_eq!(due(call, after(Outcome::NeverRan)).1.approvals.always, []);
    }
}

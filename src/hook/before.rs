//! Before a call runs, this module judges it. Unless it is stopped, the call is opened and its lines are
//! reserved.

use std::path::Path;

use anyhow::{Result, anyhow};

use super::{gaps, held_diff, opening};
use crate::assess::approved::{self, weigh};
use crate::assess::{Matter, assess};
use crate::context::Context;
use crate::dials::{Syntax, Taint};
use crate::engine::{self, Case, Judgement, failure};
use crate::ledger::{OpenCall, Session, Tally};
use crate::model::{Call, Event, Finding, Key, Outside, Reply, Stage, Verdict, Version};
use crate::store::{log, micros};

pub fn answer(context: &mut Context, event: &Event, call: &Call) -> Reply {
    let reply = match judge(context, event, call) {
        Ok(reply) => reply,
        Err(_) if call.action.only_looks() => Reply::default(),
        Err(error) if context.is_at_defaults() => gaps::tell_of_state(context, &error),
        Err(error) => Reply { verdict: Verdict::Deny(failure(&format!("{error:#}"))), ..Reply::default() },
    };
    if let Some(finding) = reply.verdict.finding() {
        // A held request is an ask, though its harness is told to deny.
        record(context, call, if finding.keys.is_empty() { "deny" } else { "ask" }, finding);
    }
    reply
}

fn judge(context: &mut Context, event: &Event, call: &Call) -> Result<Reply> {
    if context.session.starts_turn_by_id(event)
        && (!call.action.only_looks() || !context.dials.is(Taint::Off))
    {
        // If this fails, so does opening the call.
        let _ = context.change(|session| {
            if session.starts_turn_by_id(event) {
                session.start_turn(event, None);
            }
        });
    }
    let case = assess(context, Matter::Call(call))?;
    let is_read = case.effects.is_read_only() && case.effects.prompts.is_empty();
    let is_lost = context.session.harness().is_none() || context.session.has_ended(micros());
    if is_read && is_lost && context.fault.is_none() {
        // This lets a shell in this folder find the session. If it fails, the read still goes on.
        let _ = context.change(|session| session.wake(micros()));
    }
    let first = weigh(&context.session, &case, call, event.stamp.as_deref());
    for finding in &first.observed {
        record(context, call, "observe", finding);
    }
    if is_read {
        if let Some(source) = outside(&case)
            && !first.verdict.is_deny()
        {
            // If this cannot be written, nor can the next change be opened.
            let _ = context.change(|session| session.set_taint(Some(source)));
        }
        return Ok(Reply { verdict: first.verdict, ..Reply::default() });
    }
    open(context, event, call, &case, &first.verdict).or_else(|error| {
        let verdict = if context.is_at_defaults() { engine::protect(&case) } else { first.verdict };
        // Nothing can be held, so what would be is denied.
        match as_the_harness_gets_it(verdict, &case) {
            verdict if verdict.is_deny() => Ok(Reply { verdict, ..Reply::default() }),
            verdict if context.is_at_defaults() => {
                Ok(Reply { verdict, ..gaps::tell_of_state(context, &error) })
            }
            _ => Err(error),
        }
    })
}

/// Returns the read from outside that a call makes, if the taint guard is on.
fn outside(case: &Case) -> Option<Outside> {
    if case.dials.is(Taint::Off) {
        return None;
    }
    let name = case.effects.reads_outside.clone()?;
    Some(Outside { name, key: Key::taint(micros()) })
}

fn as_the_harness_gets_it(verdict: Verdict, case: &Case) -> Verdict {
    match verdict {
        Verdict::Ask(finding) if !case.host.can_ask => Verdict::Deny(finding),
        other => other,
    }
}

fn open(context: &mut Context, event: &Event, call: &Call, case: &Case, first: &Verdict) -> Result<Reply> {
    if let Some(fault) = &context.fault {
        return Err(anyhow!("{fault:#}"));
    }
    let coming: Vec<&Path> = case.effects.changes.iter().map(|change| change.path.as_path()).collect();
    release_presumed_failures(context, event, &coming)?;
    // The session can change while the files are looked at, and a call that was not worth a look may pass
    // after all.
    let would_be_held = matches!(first, Verdict::Ask(_)) && !case.host.can_ask;
    let mut may_pass = !first.is_deny() && !would_be_held;
    loop {
        let mut look = if may_pass { Some(opening::look(context, event, call, case)?) } else { None };
        let opened = look.as_mut().map(|look| std::mem::take(&mut look.opened));
        let diff = if may_pass || case.host.can_ask { Vec::new() } else { held_diff::diff(context, case) };
        let dial_needs_audit = context.dials.need_audit();
        let reply = context.update(|session, _| {
            let Some(verdict) = admit(session, event, call, case, opened, diff) else { return Ok(None) };
            if let Some(look) = look.filter(|_| !verdict.is_deny()) {
                look.leave_traces(session);
            }
            let for_person = gaps::tell_at_once(session, dial_needs_audit);
            Ok(Some(Reply { verdict, for_person, ..Reply::default() }))
        })?;
        match reply {
            Some(reply) => return Ok(reply),
            None => may_pass = true,
        }
    }
}

/// Judges a call under the lock, and opens or holds it. Returns `None` if it passes but its files have not
/// been captured.
fn admit(
    session: &mut Session,
    event: &Event,
    call: &Call,
    case: &Case,
    opened: Option<OpenCall>,
    diff: Vec<String>,
) -> Option<Verdict> {
    let stamp = event.stamp.as_deref();
    let Judgement { verdict, asked, keeps_strays, .. } = weigh(session, case, call, stamp);
    let is_held = matches!(verdict, Verdict::Ask(_)) && !case.host.can_ask;
    let opened = if is_held || verdict.is_deny() { None } else { Some(opened?) };
    session.wake(micros());
    session.follow_turn_id(event);
    match session.twin(call, stamp).map(|twin| twin.number) {
        Some(twin) => drop(session.withdraw(twin)),
        None => session.count_inspections(tally(case, &verdict)),
    }
    if let Some(opened) = opened {
        session.admit(OpenCall { asked, keeps_strays, ..opened }, &case.effects.prompts);
        // Observing logs the first change after each read, as asking would stop it.
        if case.dials.is(Taint::Observe) || outside(case).is_some() {
            session.set_taint(outside(case));
        }
    } else if let Verdict::Ask(finding) = &verdict {
        let results = approved::results(case, call, &finding.keys.iter().collect::<Vec<_>>());
        session.hold(finding, call.shown(), diff, results);
    }
    Some(as_the_harness_gets_it(verdict, case))
}

fn tally(case: &Case, verdict: &Verdict) -> Tally {
    // An earlier stage's denial means that the guard was never reached.
    if matches!(verdict, Verdict::Deny(finding) if finding.stage != Stage::Syntax) {
        return Tally::default();
    }
    let checked = case.inspections.len() as u64;
    let flawed = case.inspections.iter().filter(|inspection| inspection.flaw.is_some()).count() as u64;
    Tally {
        checked,
        passed: checked - flawed,
        blocked: if case.dials.is(Syntax::Block) { flawed } else { 0 },
    }
}

/// Where a failed call goes unreported, gives back the lines of those that seem to have failed.
pub fn release_presumed_failures(context: &mut Context, event: &Event, coming: &[&Path]) -> Result<()> {
    if context.host().reports_refusals {
        return Ok(());
    }
    let mut untouched = Vec::new();
    for call in context.session.presumed_failed(event, coming, micros()) {
        let files = call.files.iter().filter(|file| Version::read(&file.step.path).0 == file.step.before);
        untouched.extend(files.map(|file| (call.number, file.step.path.clone())));
    }
    if untouched.is_empty() { Ok(()) } else { context.change(|session| session.release(&untouched)) }
}

fn record(context: &Context, call: &Call, decision: &str, finding: &Finding) {
    context.store.log(log::LogEntry::of_finding(context.session.id(), decision, &call.tool, finding));
}

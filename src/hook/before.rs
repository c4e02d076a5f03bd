//! Before a call: read its effects, judge them, and reserve what it will spend.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Result, anyhow};

use super::after;
use super::gather::{self, Frame};
use super::ledger;
use crate::audit::watches::{self, Caller, Watch};
use crate::context::Context;
use crate::dials::{Edits, Secrets, Syntax};
use crate::model::{
    Action, Call, Change, Digest, Effects, Event, Finding, Key, OpenCall, Reservation, Stage, Verdict,
    Version,
};
use crate::store::{log, now};
use crate::text::clip;
use crate::{audit, effects, engine};

pub fn judge(context: &mut Context, event: &Event, call: &Call, notice: &mut Option<String>) -> Verdict {
    let verdict = match read(context, event, call, false) {
        Ok(effects) => {
            let frame = Frame::new(context, &effects, run_key(event, call, &effects));
            let verdict = admit(context, event, call, &effects, &frame, notice).unwrap_or_else(|error| {
                stateless(context, event, call, &frame.case(context, &effects))
                    .then(|| on_error(context, &error))
            });
            observed(&frame.case(context, &effects), &verdict)
                .iter()
                .for_each(|finding| record(context, call, "observe", finding));
            verdict
        }
        Err(error) if !call.action.only_looks() => on_error(context, &error),
        Err(_) => Verdict::Silent,
    };
    if let Some(finding) = verdict.finding() {
        // A held request is an ask, though its harness is told to deny.
        record(context, call, if finding.keys.is_empty() { "deny" } else { "ask" }, finding);
    }
    verdict
}

/// A call's effects, with all the facts that the dials in force go by.
pub fn read(context: &Context, event: &Event, call: &Call, always_count: bool) -> Result<Effects> {
    let action =
        call.when_planning.as_ref().filter(|_| context.session.turn.planning).unwrap_or(&call.action);
    let mut effects = effects::read(&call.tool, action, context.workspace.place(&event.cwd), &context.dials)?;
    gather::protection(context, &mut effects);
    if !context.dials.all_default() || always_count {
        gather::exempt(context, event, &mut effects);
    }
    gather::costs(context, &mut effects, always_count)?;
    gather::guards(context, &mut effects);
    Ok(effects)
}

/// The key of this exact call. A harness's remarks on it, such as a description, are no part of it.
pub fn run_key(event: &Event, call: &Call, effects: &Effects) -> Key {
    let needed = !effects.is_fully_known() || !effects.tampering.is_empty();
    let digest = match &call.action {
        _ if !needed => return Key::run(""),
        Action::Bash(text) | Action::PowerShell(text) | Action::Code(text) => {
            Digest::of(format!("{} {:?} {text}", call.tool, event.cwd))
        }
        Action::Foreign { arguments, .. } => Digest::of(format!("{} {arguments}", call.tool)),
        other => Digest::of(format!("{} {:?} {other:?}", call.tool, event.cwd)),
    };
    Key::run(&digest.to_string()[..16])
}

fn admit(
    context: &mut Context,
    event: &Event,
    call: &Call,
    effects: &Effects,
    frame: &Frame,
    notice: &mut Option<String>,
) -> Result<Verdict> {
    if effects.is_read_only() && effects.prompts.is_empty() {
        if !context.session.is_seen() && context.fault.is_none() {
            // So that a shell in this folder can find the session. Reading goes on if it fails.
            let _ = context.change(|_| ());
        }
        return Ok(engine::secrets::judge(&frame.case(context, effects)));
    }
    if let Some(fault) = &context.fault {
        return Err(anyhow!("{fault:#}"));
    }
    if ledger::starts_turn_by_id(&context.session, event) {
        let store = context.store.clone();
        context.update(|session, lock| {
            if !ledger::starts_turn_by_id(session, event) {
                return Ok(());
            }
            ledger::start_turn(session, event, None);
            watches::abandon(&store, lock, &session.id, None)
        })?;
    }
    after::presume_failures(context, event, &effects.changes)?;

    let watch = match wants_watch(context, effects) && goes_ahead(context, event, call, effects, frame) {
        true => note(context, call, effects)
            .map_err(|error| *notice = Some(after::unaudited(context, &error)))
            .ok(),
        false => None,
    };
    let watching = watch.is_some() || watches::any_open(&context.store);
    let open = OpenCall {
        id: call.id.clone(),
        stamp: event.stamp.clone(),
        tool: call.tool.clone(),
        opened_at: now(),
        files: reservations(context, effects, watching)?,
        from_subagent: event.from_subagent,
        watch: watch.is_some().then(|| effects.hints.clone()),
        ..OpenCall::default()
    };
    let case = frame.case(context, effects);
    context.store.update(&event.session, |session, lock| {
        if !session.is_seen() {
            (session.harness, session.root) = (case.host.name.to_owned(), context.workspace.project.clone());
        }
        let verdict = ledger::admit(session, event, call, &case, open.clone());
        if watching && !verdict.is_deny() {
            session.unaudited = session.unaudited.take().filter(|_| watch.is_none());
            call.part_of
                .iter()
                .try_for_each(|outer| watches::abandon(&context.store, lock, &session.id, Some(outer)))?;
            watches::begin(&context.store, lock, session, &open, watch)?;
        }
        Ok(verdict)
    })
}

fn wants_watch(context: &Context, effects: &Effects) -> bool {
    let unread = !effects.opaque.is_empty() || effects.hints.background && !effects.is_fully_known();
    unread && context.dials.need_audit() && !context.session.turn.unaudited
}

/// A call that is going to be stopped is not worth a note.
fn goes_ahead(context: &Context, event: &Event, call: &Call, effects: &Effects, frame: &Frame) -> bool {
    match ledger::preview(&context.session, event, call, &frame.case(context, effects)) {
        Verdict::Silent => true,
        Verdict::Ask(_) => context.host().can_ask,
        Verdict::Deny(_) => false,
    }
}

fn note(context: &Context, call: &Call, effects: &Effects) -> Result<Watch> {
    let skipped: Vec<PathBuf> = after::skipped(context);
    audit::note(after::site(context, &skipped), Caller::new(&context.session.id, &call.id), &effects.hints)
}

/// The files that there is something to settle about once the call is over.
fn reservations(context: &Context, effects: &Effects, watching: bool) -> Result<Vec<Reservation>> {
    let dials = &context.dials;
    let recount = |change: &Change| !change.is_exact() && dials.need_audit();
    let matters = |change: &&Change| {
        change.lines > 0
            || !change.free
                && (recount(change)
                    || watching
                    || dials.is(Edits::Ask)
                    || dials.lines.value > 0 && change.moved_from.is_some())
    };
    let reserve = |change: &Change| {
        let before = if recount(change) || watching {
            context.store.keep_current(&change.path)?
        } else {
            Version::read(&change.path).0
        };
        let moved_from = change.moved_from.as_ref().map(|from| from.to_string_lossy().into_owned());
        Ok(Reservation {
            path: change.path.clone(),
            lines: change.lines,
            before,
            recount: recount(change),
            moved_from,
            released: false,
        })
    };
    // Both ends of a move are counted again together, or the half that is would look like new text.
    let sources: HashSet<&PathBuf> = effects
        .changes
        .iter()
        .filter(|change| recount(change))
        .filter_map(|change| change.moved_from.as_ref())
        .collect();
    let mut files: Vec<Reservation> = effects
        .changes
        .iter()
        .filter(|change| !sources.contains(&change.path))
        .filter(matters)
        .map(reserve)
        .collect::<Result<_>>()?;
    for source in effects.changes.iter().filter(|change| sources.contains(&change.path)) {
        files.push(Reservation {
            before: context.store.keep_current(&source.path)?,
            recount: true,
            ..reserve(source)?
        });
    }
    Ok(files)
}

/// The verdict when the session cannot be written. Nothing can be held, so what would be is denied.
fn stateless(context: &Context, event: &Event, call: &Call, case: &engine::Case) -> Verdict {
    let verdict = if context.is_at_defaults() {
        engine::protect(case)
    } else {
        ledger::preview(&context.session, event, call, case)
    };
    match verdict {
        Verdict::Ask(finding) if !case.host.can_ask => Verdict::Deny(finding),
        other => other,
    }
}

fn on_error(context: &Context, error: &anyhow::Error) -> Verdict {
    match context.is_at_defaults() {
        true => Verdict::Silent,
        false => Verdict::Deny(failure(&format!("{error:#}"))),
    }
}

/// The denial of a call that could not be judged.
pub fn failure(cause: &str) -> Finding {
    let reason = format!(
        "{}. Changes cannot be checked, so do not make them another way. The person can run `agent-mixer doctor`.",
        clip(cause, 270)
    );
    engine::finding(Stage::Error, "", &reason, Vec::new())
}

/// What a guard set to `observe` would have blocked.
pub fn observed(case: &engine::Case, verdict: &Verdict) -> Vec<Finding> {
    let secrets = engine::secrets::objection(case).filter(|_| case.dials.is(Secrets::Observe));
    let syntax =
        engine::syntax::objection(case).filter(|_| case.dials.is(Syntax::Observe) && !verdict.is_deny());
    secrets.into_iter().chain(syntax).collect()
}

fn record(context: &Context, call: &Call, decision: &str, finding: &Finding) {
    context.store.log(log::Entry {
        session: context.session.id.clone(),
        decision: decision.to_owned(),
        tool: call.tool.clone(),
        target: finding.target.clone(),
        stage: finding.stage.name().to_owned(),
        reason: finding.reason.clone(),
        ..log::Entry::default()
    });
}

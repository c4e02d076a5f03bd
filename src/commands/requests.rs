//! The `approve` and `refuse` commands answer held requests.

use anyhow::{Result, bail};

use super::record::record;
use crate::context::Caller;
use crate::ledger::Held;
use crate::text::list;

const NOTHING_WAITS: &str = "Agent Mixer: nothing waits for approval.";

pub fn approve(caller: &Caller, numbers: &[u64], always: bool) -> Result<String> {
    let numbers = chosen(caller, "approve", numbers)?;
    let held = caller.store.update(caller.session_for("approve")?, |session, _| {
        let held = session.approve(&numbers, always);
        // A prompt carries its own note. Otherwise the model's last word on this would be the refusal.
        if caller.started.is_none() && held.iter().any(|request| request.was_refused) {
            let approved = grants(&held, 300);
            session.tell_later(format!(
                "Agent Mixer: the person has now approved this, in place of any earlier refusal: {approved}. Retry the held call."
            ));
        }
        Ok(held)
    })?;
    if held.is_empty() {
        return Ok(NOTHING_WAITS.to_owned());
    }
    let lasts = always || held.iter().flat_map(|request| &request.keys).all(|key| key.is_package());
    let text = format!(
        "Agent Mixer: approved {}: {}.",
        if lasts { "for this session" } else { "once" },
        grants(&held, 600)
    );
    record(caller, "approve", &targets(&held), &text);
    Ok(text)
}

pub fn refuse(caller: &Caller, numbers: &[u64]) -> Result<String> {
    let numbers = chosen(caller, "refuse", numbers)?;
    let held = caller.store.update(caller.session_for("refuse")?, |session, _| {
        let held = session.refuse(&numbers);
        let refused = grants(&held, 300);
        let message =
            format!("Agent Mixer: the person refused this: {refused}. Do not try it again, or another way.");
        for request in &held {
            session.tell_refusal(request, message.clone());
        }
        Ok(held)
    })?;
    if held.is_empty() {
        return Ok(NOTHING_WAITS.to_owned());
    }
    let text = format!("Agent Mixer: refused: {}.", grants(&held, 600));
    record(caller, "refuse", &targets(&held), &text);
    Ok(text)
}

/// Drops for good the requests that the dials no longer ask about.
pub fn drop_moot(caller: &Caller) -> Result<()> {
    let context = caller.context();
    let standing = context.held();
    let moot: Vec<u64> = context
        .session
        .held()
        .iter()
        .filter(|request| !standing.contains(request))
        .map(|request| request.id)
        .collect();
    if !moot.is_empty() {
        caller.store.update(context.session.id(), |session, _| Ok(session.refuse(&moot)))?;
    }
    Ok(())
}

/// Returns the numbers that were given, which all have to be held, or else all that are.
fn chosen(caller: &Caller, word: &str, numbers: &[u64]) -> Result<Vec<u64>> {
    caller.session_for(word)?;
    let held: Vec<u64> = caller.context().sound()?.held().iter().map(|request| request.id).collect();
    if let Some(unknown) = numbers.iter().find(|number| !held.contains(number)) {
        let others = list(&held.iter().map(u64::to_string).collect::<Vec<_>>(), 200);
        let others =
            if held.is_empty() { "Nothing waits".to_owned() } else { format!("These wait: {others}") };
        bail!("request {unknown} is not held, so nothing changed. {others}.");
    }
    Ok(if numbers.is_empty() { held } else { numbers.to_vec() })
}

fn grants(held: &[Held], room: usize) -> String {
    list(&held.iter().flat_map(Held::grants).collect::<Vec<_>>(), room)
}

fn targets(held: &[Held]) -> String {
    list(&held.iter().map(|request| &request.target).collect::<Vec<_>>(), 300)
}

//! Turns, reservations and approvals: each function takes a session to its next state.

use super::{Case, Standing, decide};
use crate::dials::Syntax;
use crate::model::{
    Call, Digest, Event, Finding, Held, Key, OpenCall, Prompt, Session, Stage, Turn, Verdict,
};

/// Past this many, the oldest open call stays charged for good. It keeps the session file small.
const MOST_OPEN: usize = 64;
const MOST_HELD: usize = 32;
const MOST_SCHEDULED: usize = 64;

/// Whether the person typed this, as opposed to the model having scheduled or relayed it.
pub fn is_typed(session: &Session, event: &Event, prompt: &Prompt) -> bool {
    let text = Digest::of(prompt.text.trim());
    prompt.from_person
        && !event.from_subagent
        && session.scheduled.iter().all(|scheduled| scheduled.text != text)
}

/// A prompt that goes on to the model. Only a new one from the person starts a turn.
pub fn hear_prompt(session: &mut Session, event: &Event, prompt: &Prompt, now: u64) {
    let mid_turn = event.turn.is_some() && event.turn == session.turn.id && session.hears_prompts;
    if is_typed(session, event, prompt) && !mid_turn {
        start_turn(session, event, Some(now));
    } else {
        follow_turn_id(session, event);
    }
    let text = Digest::of(prompt.text.trim());
    session.scheduled.retain(|scheduled| scheduled.repeats || scheduled.text != text);
    session.hears_prompts = true;
}

/// Where no prompt hook has ever fired, a new turn id on a call is the only sign of a new turn.
pub fn starts_turn_by_id(session: &Session, event: &Event) -> bool {
    !session.hears_prompts && !event.from_subagent && event.turn.is_some() && event.turn != session.turn.id
}

pub fn start_turn(session: &mut Session, event: &Event, prompted_at: Option<u64>) {
    session.turn =
        Turn { number: session.turn.number + 1, id: event.turn.clone(), prompted_at, ..Turn::default() };
    session.open.clear();
}

/// A message sent mid-turn carries the running id, so that has to be known even if it started no turn.
pub fn follow_turn_id(session: &mut Session, event: &Event) {
    if !event.from_subagent && event.turn.is_some() {
        session.turn.id = event.turn.clone();
    }
}

/// The open call that this one repeats: delivered by a second install, or as the inner half of a pair.
fn twin(session: &Session, event: &Event, call: &Call) -> Option<usize> {
    let same = |open: &OpenCall| !call.id.is_empty() && open.id == call.id && open.stamp == event.stamp;
    session.open.iter().position(|open| same(open) || call.part_of.as_ref() == Some(&open.id))
}

/// The verdict on a call, with nothing changed, and what the person's yes to it covers.
pub fn weigh(session: &Session, case: &Case, twin: Option<&OpenCall>) -> (Verdict, Vec<Key>) {
    let approvals = &session.approvals;
    let consumed = twin.iter().filter(|_| !case.host.can_ask).flat_map(|twin| &twin.asked);
    let granted: Vec<Key> = approvals.always.iter().chain(&approvals.once).chain(consumed).cloned().collect();
    let used = session.turn.used.saturating_sub(twin.map_or(0, OpenCall::reserved));
    let standing = Standing { used, strayed: session.turn.strayed, granted: &granted };
    let verdict = decide(case, standing);
    let packages: Vec<Key> = granted.iter().filter(|key| key.is_package()).cloned().collect();
    let ungranted =
        (packages.len() < granted.len()).then(|| decide(case, Standing { granted: &packages, ..standing }));
    let keys = ungranted.as_ref().unwrap_or(&verdict).finding().map(|finding| finding.keys.clone());
    (verdict, keys.unwrap_or_default())
}

pub fn preview(session: &Session, event: &Event, call: &Call, case: &Case) -> Verdict {
    weigh(session, case, twin(session, event, call).map(|index| &session.open[index])).0
}

/// Judges a call and, unless it is stopped, opens it and reserves its lines.
pub fn admit(session: &mut Session, event: &Event, call: &Call, case: &Case, mut open: OpenCall) -> Verdict {
    follow_turn_id(session, event);
    let twin = twin(session, event, call);
    let (verdict, asked) = weigh(session, case, twin.map(|index| &session.open[index]));
    if twin.is_none() {
        tally(session, case, &verdict);
    }
    if let Some(twin) = twin.map(|index| session.open.remove(index)) {
        session.turn.used = session.turn.used.saturating_sub(twin.reserved());
    }
    match verdict {
        Verdict::Deny(_) => return verdict,
        Verdict::Ask(finding) if !case.host.can_ask => {
            hold(session, &finding);
            return Verdict::Deny(finding);
        }
        _ => {}
    }
    session.approvals.once.retain(|key| !asked.contains(key));
    for prompt in &case.effects.prompts {
        push_bounded(&mut session.scheduled, prompt.clone(), MOST_SCHEDULED);
    }
    open.asked = asked;
    session.turn.used = session.turn.used.saturating_add(open.reserved());
    if !open.files.is_empty() || !open.asked.is_empty() || open.watch.is_some() {
        if session.open.len() >= MOST_OPEN {
            session.open.remove(session.open.iter().position(|open| open.watch.is_none()).unwrap_or(0));
        }
        session.open.push(open);
    }
    verdict
}

fn tally(session: &mut Session, case: &Case, verdict: &Verdict) {
    // An earlier stage's denial means that the guard was never reached.
    if matches!(verdict, Verdict::Deny(finding) if finding.stage != Stage::Syntax) {
        return;
    }
    for inspection in &case.effects.inspections {
        session.syntax.checked += 1;
        session.syntax.passed += u64::from(inspection.flaw.is_none());
        session.syntax.blocked += u64::from(inspection.flaw.is_some() && case.dials.is(Syntax::Block));
    }
}

/// Requests outlive their turn, so the person can ask why first. A later turn's requests replace them.
fn hold(session: &mut Session, finding: &Finding) {
    let turn = session.turn.number;
    let held = &mut session.approvals.held;
    held.retain(|earlier| earlier.turn == turn && earlier.keys != finding.keys);
    let (stage, target) = (finding.stage.name().to_owned(), finding.target.clone());
    push_bounded(held, Held { keys: finding.keys.clone(), stage, target, turn }, MOST_HELD);
}

/// Grants every held request, and returns them.
pub fn approve(session: &mut Session, always: bool) -> Vec<Held> {
    let held = std::mem::take(&mut session.approvals.held);
    for key in held.iter().flat_map(|request| &request.keys) {
        session.turn.strayed &= !key.is_run();
        let approvals = &mut session.approvals;
        grant(if always || key.is_package() { &mut approvals.always } else { &mut approvals.once }, key);
    }
    held
}

pub(super) fn grant(granted: &mut Vec<Key>, key: &Key) {
    if !granted.contains(key) {
        granted.push(key.clone());
    }
}

fn push_bounded<T: PartialEq>(list: &mut Vec<T>, item: T, most: usize) {
    list.retain(|earlier| *earlier != item);
    list.push(item);
    list.drain(..list.len().saturating_sub(most));
}

//! `agent-mixer hook`: one event in, one reply out, and an orderly exit whatever happens.

use std::io::Read;
use std::time::Instant;

use serde_json::Value;

use crate::engine::failure;
use crate::harness::{self, Fields, Harness, borrowed};
use crate::hook;
use crate::model::{Action, Event, EventKind, Prompt, Reply, Verdict};
use crate::platform::last_word::{self, Output};
use crate::store::Store;
use crate::text::decode;

pub const LARGEST_PAYLOAD: u64 = 64 << 20;
/// Shorter than the timeout of any installed hook entry, and longer than the wait for the lock.
const DEADLINE_SECONDS: u32 = 9;
const CRASH: &str = "an internal error, or a call nested too deeply or too large for the memory at hand";
const TOO_SLOW: &str = "the time limit of 9 s ran out";
const USUAL_PAYLOAD: usize = 16 << 10;
/// The parser recurses once for each command of a list. The main thread's stack holds this many.
const SHORT_LIST: usize = 2000;
const STACK_PER_COMMAND: usize = if cfg!(debug_assertions) { 2048 } else { 256 };

pub fn run(harness: &'static Harness) -> ! {
    last_word::prepare(refusal("it could not be read"), refusal("it did not arrive in time"));
    last_word::arm(DEADLINE_SECONDS);
    let started = Instant::now();
    let mut bytes = Vec::with_capacity(USUAL_PAYLOAD);
    let output = match std::io::stdin().take(LARGEST_PAYLOAD + 1).read_to_end(&mut bytes) {
        Err(error) => refusal(&error.to_string()),
        Ok(_) => with_stack_for(&bytes, || answer(harness, &bytes, started)),
    };
    last_word::finish(&output)
}

/// The stack is only reserved, not used. If a cap on memory refuses it, the work is done here.
pub fn with_stack_for<T: Send>(text: &[u8], work: impl FnOnce() -> T + Send) -> T {
    let commands = text.iter().take(5 << 20).filter(|byte| b";&|".contains(byte)).count();
    // Windows gives the main thread only 1 MiB.
    if commands <= SHORT_LIST && !cfg!(windows) {
        return work();
    }
    let mut work = Some(work);
    let mut run_once = || work.take().map(|work| work());
    let thread = std::thread::Builder::new().stack_size((8 << 20) + commands * STACK_PER_COMMAND);
    let result = std::thread::scope(|scope| thread.spawn_scoped(scope, &mut run_once).ok()?.join().ok()?);
    result.or_else(run_once).unwrap_or_else(|| std::process::abort())
}

fn answer(installed: &'static Harness, bytes: &[u8], started: Instant) -> Output {
    let oversize = bytes.len() as u64 > LARGEST_PAYLOAD;
    if oversize {
        // A harness that cannot finish writing takes the hook for broken.
        let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
    }
    let text = &*decode(bytes);
    let payload = match if oversize { Ok(Fields::salvage(text)) } else { Fields::parse(text) } {
        Ok(payload) => payload,
        Err(error) => return refusal(&format!("it is not a JSON object ({error})")),
    };
    let too_large = "the payload is over the limit of 64 MiB";
    let harness = borrowed::sender(installed, &payload);
    let name = harness::event_name(&payload);
    let render =
        |reply: &Reply| Output { stdout: printed(&(harness.write)(&name, reply)), ..Output::default() };
    let silence = render(&Reply::default());
    let mut event = match (harness.read)(&payload) {
        Ok(Some(event)) => event,
        Ok(None) if oversize && name.is_empty() => return refusal(too_large),
        Ok(None) => return silence,
        Err(lack) => return refusal(&lack),
    };
    if let Some(parent) = &event.parent
        && let Ok(store) = Store::locate()
    {
        event.session = store.main_session(&event.session, parent);
    }
    let mut may_write = false;
    if let EventKind::Before(call) = &mut event.kind {
        if oversize && !call.action.only_looks() {
            call.action = Action::Unreadable(too_large.to_owned());
        }
        may_write = !call.action.only_looks();
    }
    if event.session.is_empty() {
        return match &event.kind {
            EventKind::Prompt(Prompt { command: Some(words), from_person: true, .. }) => {
                let answer = Some(hook::answer_without_session(harness.host, &event, words));
                render(&Reply { answer, ..Reply::default() })
            }
            _ if may_write => {
                refusal(if oversize { too_large } else { "`session_id` is missing or is not a string" })
            }
            _ => silence,
        };
    }

    let [on_crash, on_deadline] = [CRASH, TOO_SLOW].map(|cause| render(&last_resort(&event, cause)));
    last_word::prepare(on_crash, on_deadline);
    let nothing_at_stake = || {
        if may_write {
            last_word::prepare(render(&hook::unrecorded(CRASH)), render(&hook::unrecorded(TOO_SLOW)));
        }
    };
    render(&hook::handle(harness, &event, started, &nothing_at_stake))
}

fn printed(reply: &Value) -> String {
    match reply {
        Value::Object(fields) if fields.is_empty() => String::new(),
        Value::Array(lines) => lines.iter().map(printed).collect(),
        line => format!("{line}\n"),
    }
}

/// The reply to an event that Mixer could not see through.
fn last_resort(event: &Event, cause: &str) -> Reply {
    match &event.kind {
        EventKind::Before(call) if !call.action.only_looks() => {
            Reply { verdict: Verdict::Deny(failure(cause)), ..Reply::default() }
        }
        EventKind::Prompt(Prompt { command: Some(_), from_person: true, .. }) => {
            let answer = format!(
                "Agent Mixer: {cause}. Nothing is lost. Send it again, or run it in a shell, which has no time limit."
            );
            Reply { answer: Some(answer), ..Reply::default() }
        }
        EventKind::After { .. } | EventKind::TurnEnded { .. } => Reply::to_person(format!(
            "Agent Mixer: {cause}, so the latest changes may be missing from the journal."
        )),
        _ => Reply::default(),
    }
}

/// Exit code 2 with words: every harness takes that for a block, and some ignore a wordless one.
fn refusal(cause: &str) -> Output {
    Output {
        stderr: format!("Agent Mixer: cannot use the hook's input: {cause}. Run `agent-mixer doctor`.\n"),
        code: 2,
        ..Output::default()
    }
}

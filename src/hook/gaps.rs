//! This module tells the person that something was not recorded, once a session for each cause.

use std::io::ErrorKind;

use crate::context::Context;
use crate::ledger::{Gap, GapCause, Session};
use crate::model::{Digest, Reply};
use crate::platform::files;
use crate::text::clip;

pub fn of_audit(error: &anyhow::Error) -> Gap {
    let text = format!("Commands were not recorded in full: {}", clip(&format!("{error:#}"), 300));
    Gap { cause: GapCause::Audit, text }
}

/// A dial that rests on the audit is weaker from here on, so then the person does not wait for the receipt.
pub fn tell_at_once(session: &mut Session, dial_needs_audit: bool) -> Option<String> {
    let gaps = if dial_needs_audit { session.take_untold_gaps() } else { Vec::new() };
    (!gaps.is_empty()).then(|| format!("Agent Mixer: {}.", gaps.join(". ")))
}

/// Returns what the person is told of a call that goes on although Mixer has failed.
pub fn unrecorded(cause: &str) -> Reply {
    Reply::to_person(format!("Agent Mixer: {}.", about_unrecorded(cause)))
}

fn about_unrecorded(cause: &str) -> String {
    format!("A call was not recorded, and cannot be undone: {}", clip(cause, 300))
}

/// Tells the person that the state cannot be written. The receipt may fail too, so this is said at once.
pub fn tell_of_state(context: &mut Context, error: &anyhow::Error) -> Reply {
    let cause = format!("{error:#}");
    let noted = context.change(|session| {
        session.note_gap(Gap { cause: GapCause::State, text: about_unrecorded(&cause) });
        tell_at_once(session, true)
    });
    match noted {
        Ok(for_person) => Reply { for_person, ..Reply::default() },
        Err(_) if was_told(context) => Reply::default(),
        Err(_) => unrecorded(&cause),
    }
}

/// Returns whether this has been said. An empty file in the temp folder remembers it; if even that fails, it
/// is said each time.
fn was_told(context: &Context) -> bool {
    let name = Digest::of(format!("{} {}", context.store.state_folder.display(), context.session.id()));
    let marker = std::env::temp_dir().join(format!("agent-mixer-told-{name}"));
    files::private()
        .create_new(true)
        .open(marker)
        .is_err_and(|error| error.kind() == ErrorKind::AlreadyExists)
}

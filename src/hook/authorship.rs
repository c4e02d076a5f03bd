//! When a file is not as a call was expected to leave it, this module decides who changed it.

use std::cell::LazyCell;
use std::path::Path;
use std::time::Duration;

use crate::context::Context;
use crate::git::work;
use crate::journal::claims::Claims;
use crate::ledger::{Due, Reservation};
use crate::model::{Event, Runs, Step};
use crate::platform::files;
use crate::store::micros;

/// A harness times a call, but not its own work between the call's end and the hook.
const UNTIMED: Duration = Duration::from_secs(3);
/// A call that started later than this after its hook may have waited for the person's yes.
const LONGEST_START: Duration = Duration::from_secs(2);

pub enum Author {
    Call,
    /// The change could as well be someone else's.
    Unclear,
    /// Another session's call accounts for it.
    Another,
}

pub struct Authorship<'a> {
    due: &'a Due,
    claims: &'a Claims,
    /// If the harness has timed the call, it cannot have begun before this time, in microseconds.
    began: Option<u64>,
    /// This is true if all that the call does was foreseen, and it may have waited while the person worked.
    only_waited: LazyCell<bool, Box<dyn FnOnce() -> bool + 'a>>,
}

impl<'a> Authorship<'a> {
    pub fn new(context: &'a Context, event: &Event, due: &'a Due, claims: &'a Claims) -> Self {
        let call = &due.call;
        let since_hook = context.started.map(|started| started.elapsed()).unwrap_or_default();
        let before_now = |time: Duration| micros().saturating_sub((time + since_hook).as_micros() as u64);
        let ran_for = event.ran_for.filter(|_| due.reported);
        let may_have_waited = before_now(ran_for.unwrap_or_default() + LONGEST_START) > call.let_through;
        let only_waited = move || {
            let only_history = call.hints().is_some_and(|hints| hints.only_history);
            let runs_hooks = || {
                call.hints().is_some_and(|hints| hints.runs_git)
                    && context.workspace.repo.as_ref().is_some_and(work::has_hooks)
            };
            may_have_waited && (!call.is_script() || only_history) && !runs_hooks()
        };
        Authorship {
            due,
            claims,
            began: ran_for.map(|time| before_now(time + UNTIMED)),
            only_waited: LazyCell::new(Box::new(only_waited)),
        }
    }

    /// Decides who made a change. `announced` is what the call was known to write there.
    pub fn author(&self, step: &Step, announced: Option<&Reservation>) -> Author {
        let due = self.due;
        let call = &self.due.call;
        if announced.is_some_and(|file| file.expects(&step.after)) {
            return Author::Call;
        }
        if announced.is_none() && self.claims.is_off_record(step) {
            return Author::Another;
        }
        let was_never_reported = !due.reported && call.audit.is_none();
        if due.late || call.lingering || was_never_reported {
            return Author::Unclear;
        }
        let changed_at =
            step.path.symlink_metadata().ok().map(|metadata| files::changed_at(&metadata) / 1000);
        // While a call waits for a yes, the person may well be at work. A move leaves the times of what a
        // folder holds.
        let has_moved = step.moved_from.is_some() || step.moved_in;
        let came_before =
            !has_moved && changed_at.zip(self.began).is_some_and(|(changed_at, began)| changed_at < began);
        let is_unforeseen = announced.is_none_or(Reservation::is_exact) && !has_moved;
        if came_before || is_unforeseen && *self.only_waited {
            return Author::Unclear;
        }
        if announced.is_some() {
            return Author::Call;
        }
        // Where one of two calls names the file and the other only runs checks, it is the first one's.
        let rivals = self.claims.rivals(&step.path, changed_at);
        if call.runs() == Runs::Checks
            && rivals.iter().any(|rival| !rival.only_checks && names(&rival.command, &step.path))
        {
            return Author::Another;
        }
        let is_named = call.runs() != Runs::Checks && names(&call.command, &step.path);
        if rivals.iter().all(|rival| rival.only_checks && is_named) { Author::Call } else { Author::Unclear }
    }
}

/// Returns whether a command has the file, or a folder that holds it, among its arguments.
fn names(command: &str, path: &Path) -> bool {
    let words = command.split([' ', '"', '\'', ';', '=']).skip(1).map(|word| word.trim_start_matches("./"));
    words.filter(|word| !word.is_empty()).any(|word| path.ancestors().any(|part| part.ends_with(word)))
}

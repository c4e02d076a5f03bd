//! A history is the timeline that a command works on, and knows which of its turns are the session's own.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::context::{Caller, Context};
use crate::dials::Journal;
use crate::journal::sweep::KEPT_DAYS;
use crate::journal::undo::UndoContext;
use crate::journal::{Texts, Turns};
use crate::model::Turn;
use crate::platform::paths;
use crate::store::{Timeline, micros};
use crate::text::{printable, start_of};

/// No chain of `/clear`s is longer, unless it is a loop.
const LONGEST_CHAIN: usize = 100;

pub struct History {
    pub context: Context,
    pub turns: Turns,
    pub texts: Texts,
    /// The person types this before the words of a command.
    pub spelling: &'static str,
    heirs: RefCell<HashMap<String, Heir>>,
}

/// This is the session that carries another on after every `/clear`. It may be that session itself.
#[derive(Clone)]
pub struct Heir {
    pub id: String,
    pub is_live: bool,
    /// The target session is this one, or lies on the way to it.
    pub is_target: bool,
}

pub fn heir_of(context: &Context, session: &str) -> Heir {
    let mut heir = Heir { id: session.to_owned(), is_live: false, is_target: false };
    for _ in 0..LONGEST_CHAIN {
        heir.is_target |= heir.id == context.session.id();
        let Ok(stored) = context.store.session(&heir.id) else { break };
        heir.is_live = stored.harness().is_some() && !stored.has_ended(micros());
        match stored.successor() {
            Some(successor) => successor.clone_into(&mut heir.id),
            None => break,
        }
    }
    heir
}

impl History {
    /// Opens the history of the workspace where the session last changed something.
    pub fn of_session(caller: &Caller) -> Result<History> {
        History::new(caller.context_of_latest_turn()?, caller.spelling)
    }

    /// Opens the history of the workspace where the person is.
    pub fn here(caller: &Caller) -> Result<History> {
        History::new(caller.context_of_folder()?, caller.spelling)
    }

    fn new(context: Context, spelling: &'static str) -> Result<History> {
        let timeline = context.store.find_timeline(context.workspace.top())?;
        let texts = context.texts();
        Ok(History { context, turns: Turns::of(timeline), texts, spelling, heirs: RefCell::default() })
    }

    pub fn timeline(&self) -> &Timeline {
        &self.turns.timeline
    }

    /// Forgets what it has read, after a change.
    pub fn read_again(&mut self) {
        self.turns = Turns::of(self.timeline().clone());
    }

    pub fn undo_context(&self) -> UndoContext<'_> {
        self.context.undo_context(self.timeline(), &self.texts)
    }

    pub fn heir_of(&self, session: &str) -> Heir {
        if let Some(heir) = self.heirs.borrow().get(session) {
            return heir.clone();
        }
        let heir = heir_of(&self.context, session);
        self.heirs.borrow_mut().insert(session.to_owned(), heir.clone());
        heir
    }

    /// Returns whether a turn is the target session's, or of one that it continues.
    pub fn is_own(&self, turn: &Turn) -> bool {
        turn.session.as_deref().is_some_and(|session| self.heir_of(session).is_target)
    }

    pub fn is_of_another_live_session(&self, turn: &Turn) -> bool {
        let heir = turn.session.as_deref().map(|session| self.heir_of(session));
        heir.is_some_and(|heir| heir.is_live && !heir.is_target)
    }

    /// Hands over the turns that are kept, the latest first, until `look` has found something.
    pub fn find<T>(&self, mut look: impl FnMut(Turn) -> Result<Option<T>>) -> Result<Option<T>> {
        let mut found = Ok(None);
        self.timeline().each_turn(|turn| {
            if self.timeline().has(turn.number) {
                found = look(turn);
            }
            matches!(found, Ok(None))
        })?;
        found
    }

    /// Returns those of the kept turns that `is_meant` picks, the oldest first.
    pub fn all(&self, is_meant: impl Fn(&Turn) -> bool) -> Result<Vec<Turn>> {
        let mut turns = self.timeline().turns()?;
        turns.retain(|turn| is_meant(turn) && self.timeline().has(turn.number));
        turns.reverse();
        Ok(turns)
    }

    pub fn turn(&self, number: u64) -> Result<Turn> {
        let mut found = None;
        self.timeline().each_turn(|turn| {
            let goes_on = turn.number > number;
            found = Some(turn).filter(|turn| turn.number == number);
            goes_on
        })?;
        match found.filter(|_| self.timeline().has(number)) {
            Some(turn) => Ok(turn),
            None => bail!("{}", self.absence_of(number)?),
        }
    }

    /// Returns why a turn is not there, as a sentence in lower case.
    pub fn absence_of(&self, number: u64) -> Result<String> {
        Ok(match self.timeline().last_number()? {
            0 => format!("there is no turn {number}: {}", self.why_empty()?),
            last if number > last => {
                format!(
                    "there is no turn {number}. The latest is {last}, and `{} turns` lists them.",
                    self.spelling
                )
            }
            _ => format!("turn {number} is gone. {}", kept_for()),
        })
    }

    /// Returns why there is nothing to show or to undo, as a sentence in lower case.
    pub fn why_empty(&self) -> Result<String> {
        let oldest = self.timeline().numbers().first().copied();
        Ok(if self.context.dials.is(Journal::Off) {
            "no change is on record, and journal is off.".to_owned()
        } else if oldest.map_or(self.timeline().last_number()? > 0, |oldest| oldest > 1) {
            format!("the earlier turns are gone. {}", kept_for())
        } else if oldest.is_some() {
            format!("every turn has been undone, kept or changed back. `{} turns` lists them.", self.spelling)
        } else {
            let unaudited = self.context.session.unaudited().unwrap_or_default();
            format!("no change is on record. {unaudited}").trim_end().to_owned()
        })
    }

    /// Returns what a path that was typed may mean, the likeliest first. It starts at the current folder, or
    /// as messages and patches spell it: at the root, or at the top of the repository.
    pub fn meanings(&self, name: &str) -> Vec<PathBuf> {
        let workspace = &self.context.workspace;
        let name = paths::expand_home(Path::new(name), workspace.home.as_deref());
        let starts = [self.context.cwd.as_path(), &workspace.root, workspace.top()];
        starts
            .map(|start| paths::resolve_with(&start.join(&name), false, |path| path.read_link().ok()))
            .into()
    }

    /// Returns whether the tree or the timeline has a path of this name.
    pub fn has_path(&self, name: &str) -> Result<bool> {
        let meanings = self.meanings(name);
        if meanings.iter().any(|meaning| meaning.symlink_metadata().is_ok()) {
            return Ok(true);
        }
        let index = self.turns.whole_index()?;
        Ok(index.paths().any(|path| meanings.iter().any(|meaning| paths::is_within(path, meaning))))
    }
}

fn kept_for() -> String {
    format!("Turns are kept for {KEPT_DAYS} days, within 1 GiB, or until `forget all`.")
}

/// Names a turn as every answer does, such as `turn 4 "Add a flag"`.
pub fn title(turn: &Turn) -> String {
    format!("turn {}{}", turn.number, quoted_prompt(turn))
}

/// Returns the prompt in quotes with a space before it, or else nothing.
pub fn quoted_prompt(turn: &Turn) -> String {
    match turn.prompt.as_str() {
        "" => String::new(),
        prompt => format!(" \"{}\"", printable(&start_of(prompt, 60))),
    }
}

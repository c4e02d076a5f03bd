//! What the reader knows at one point of a script: its variables, and how sure it is that it gets there.

use std::collections::HashSet;
use std::path::PathBuf;
use std::rc::Rc;

use super::datum::{Closure, Datum, Namespace, OpenFile, Slot};
use super::library::{Library, PYTHON_ESCAPES};
use super::tree::{Binding, Statement};
use super::{Reading, Runtime, Script};
use crate::effects::view::View;
use crate::model::Certainty;
use crate::text::listed;

/// Past this many steps the code is opaque. Past half of them, loops are no longer followed round by round.
const MOST_STEPS: usize = 400_000;
/// Working out this much text, or copying a list this long, counts as one step.
pub const BYTES_PER_STEP: usize = 256;
const ITEMS_PER_STEP: usize = 16;
/// The slot of the working folder.
pub const CWD: Slot = 0;

struct Variable {
    value: Datum,
    is_reassigned: bool,
    /// A function that can run at any time reads it.
    is_watched: bool,
    /// Something out of sight can change it, so it stays unknown.
    is_lost: bool,
}

pub struct Machine<'a> {
    pub script: &'a Script<'a>,
    pub library: &'static Library,
    pub view: &'a mut View,
    pub reading: Reading,
    pub scope: Rc<Namespace>,
    variables: Vec<Variable>,
    /// Each slot that a branch has changed, with what it held.
    overwritten: Vec<(Slot, Datum)>,
    open_branches: usize,
    /// The oldest slot that has been lost for good since a loop last asked.
    oldest_forgotten: Slot,
    /// The oldest slot that the latest branch to end has left with another value.
    oldest_changed: Slot,
    /// The files that a glob has listed.
    pub swept: HashSet<PathBuf>,
    /// The branch is not taken as things stand.
    pub is_dead: bool,
    /// Inside a function that can run at any time: the slots before this one are not its own.
    pub own_slots: Option<Slot>,
    /// Such functions. They are read again at the end, when it is known what changes around them.
    escaped: Vec<Rc<Closure>>,
    is_ending: bool,
    pub running: Vec<Rc<Closure>>,
    pub written_files: Vec<Rc<OpenFile>>,
    /// With a member taken and another stored by unknown keys, JavaScript can reach and call its own compiler.
    pub takes_by_unknown_key: bool,
    pub stores_method: bool,
    pub depth: usize,
    steps: usize,
}

impl<'a> Machine<'a> {
    pub fn new(script: &'a Script<'a>, view: &'a mut View) -> Self {
        let mut machine = Machine {
            script,
            library: Library::of(script.language),
            view,
            reading: Reading::default(),
            scope: Rc::default(),
            variables: Vec::new(),
            overwritten: Vec::new(),
            open_branches: 0,
            oldest_forgotten: Slot::MAX,
            oldest_changed: Slot::MAX,
            swept: HashSet::new(),
            is_dead: false,
            own_slots: None,
            escaped: Vec::new(),
            is_ending: false,
            running: Vec::new(),
            written_files: Vec::new(),
            takes_by_unknown_key: false,
            stores_method: false,
            depth: 0,
            steps: 0,
        };
        machine.new_slot(script.cwd.map_or(Datum::Unknown, Datum::path));
        machine
    }

    pub fn run(mut self, program: &[Statement]) -> Reading {
        self.block(program);
        self.is_ending = true;
        for closure in std::mem::take(&mut self.escaped) {
            self.call_at_any_time(&closure);
        }
        self.reading.is_opaque |= self.takes_by_unknown_key && self.stores_method;
        self.reading
    }

    pub fn is_python(&self) -> bool {
        self.script.language == Runtime::Python
    }

    /// Something happens that is not on the allow-list.
    pub fn opaque(&mut self) -> Datum {
        self.reading.is_opaque = true;
        self.unknown()
    }

    /// The result of a step that is not followed, and so may fail.
    pub fn unknown(&mut self) -> Datum {
        self.reading.may_fail |= !self.is_dead;
        Datum::Unknown
    }

    pub fn affords(&mut self, steps: usize) -> bool {
        self.steps = self.steps.saturating_add(steps);
        self.reading.is_opaque |= self.steps > MOST_STEPS;
        self.steps <= MOST_STEPS
    }

    pub fn can_take_time(&self) -> bool {
        self.steps < MOST_STEPS / 2
    }

    /// Whether a text of this length may be worked out or searched.
    pub fn affords_text(&mut self, bytes: usize) -> bool {
        let steps = bytes / BYTES_PER_STEP;
        self.steps.saturating_add(steps) < MOST_STEPS / 2 && self.affords(steps)
    }

    pub fn next_slot(&self) -> Slot {
        self.variables.len()
    }

    fn new_slot(&mut self, value: Datum) -> Slot {
        self.variables.push(Variable { value, is_reassigned: false, is_watched: false, is_lost: false });
        self.variables.len() - 1
    }

    /// A slot for a list or a table. These hold data only, so that a function in one is not lost sight of.
    pub fn new_items(&mut self, mut items: Vec<Datum>) -> Slot {
        for item in &mut items {
            if matches!(item, Datum::File(_) | Datum::Function(_) | Datum::Library(_)) {
                self.escape(&std::mem::replace(item, Datum::Unknown));
            }
        }
        self.affords(items.len() / ITEMS_PER_STEP);
        self.new_slot(Datum::Items(Rc::new(items)))
    }

    pub fn set_items(&mut self, slot: Slot, items: Vec<Datum>) {
        self.affords(items.len() / ITEMS_PER_STEP);
        self.set(slot, Datum::Items(Rc::new(items)));
    }

    pub fn list(&mut self, items: Vec<Datum>) -> Datum {
        Datum::List(self.new_items(items))
    }

    pub fn items(&mut self, slot: Slot) -> Option<Rc<Vec<Datum>>> {
        if let Datum::Items(items) = self.get(slot) { Some(items) } else { None }
    }

    pub fn get(&mut self, slot: Slot) -> Datum {
        let is_outside = self.own_slots.is_some_and(|first| slot < first);
        let variable = &mut self.variables[slot];
        variable.is_watched |= is_outside;
        if is_outside && self.is_ending && variable.is_reassigned {
            Datum::Unknown
        } else {
            variable.value.clone()
        }
    }

    pub fn set(&mut self, slot: Slot, value: Datum) {
        let variable = &mut self.variables[slot];
        if variable.is_lost || self.own_slots.is_some_and(|first| slot < first) {
            self.escape(&value);
            return self.lose(slot);
        }
        if variable.value.is_same(&value) {
            return;
        }
        let old = std::mem::replace(&mut variable.value, value.clone());
        variable.is_reassigned = true;
        if variable.is_watched {
            self.escape(&old);
            self.escape(&value);
        }
        if self.open_branches > 0 {
            self.overwritten.push((slot, old));
        }
    }

    pub fn bind(&mut self, name: &str, binding: Binding, value: Datum) {
        let is_own_name = matches!(&value, Datum::Library(known) if known.ends_with(name));
        if self.is_python() && (listed(PYTHON_ESCAPES, name) && !is_own_name || name.starts_with("__")) {
            self.opaque();
        }
        if let Datum::File(file) = &value {
            file.is_held.set(true);
        }
        let here = self.scope.clone();
        let function = here.chain().find(|scope| !scope.is_block).unwrap_or(&here);
        let in_function = || here.chain().take_while(|scope| scope.is_block).chain([function]);
        let (home, slot) = match binding {
            Binding::Block => (&*here, here.own(name)),
            Binding::Function => (function, function.own(name)),
            Binding::Hoisted => (&*here, in_function().find_map(|scope| scope.own(name))),
            Binding::Visible => (&*here, here.find(name)),
        };
        match slot {
            Some(slot) => self.set(slot, value),
            None => {
                // JavaScript's variable would outlast this block or branch, and hide another of its name.
                let hides = match binding {
                    Binding::Hoisted => here.is_block && (here.find(name).is_some() || self.is_global(name)),
                    Binding::Visible => {
                        self.open_branches > 0 || here.outer.is_some() && self.is_global(name)
                    }
                    Binding::Block | Binding::Function => false,
                };
                if hides {
                    self.opaque();
                }
                let slot = self.new_slot(value);
                home.names.borrow_mut().insert(name.to_owned(), slot);
            }
        }
    }

    /// Whether the library has this name without an import.
    pub fn is_global(&self, name: &str) -> bool {
        listed(self.library.preloaded, name)
            || self.library.knows(name) && !listed(self.library.modules, name)
    }

    /// Makes a name in this function mean the module's variable.
    pub fn share(&mut self, name: &str) {
        let here = self.scope.clone();
        let module = here.chain().last().unwrap_or(&here);
        let slot = module.own(name).unwrap_or_else(|| self.new_slot(Datum::Unknown));
        if listed(PYTHON_ESCAPES, name) || name.starts_with("__") {
            self.opaque();
        }
        for scope in [module, &here] {
            scope.names.borrow_mut().insert(name.to_owned(), slot);
        }
    }

    pub fn in_scope<T>(&mut self, scope: Namespace, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, Rc::new(scope));
        let result = work(self);
        self.scope = outer;
        result
    }

    pub fn in_block<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.in_scope(
            Namespace { outer: Some(self.scope.clone()), is_block: true, ..Namespace::default() },
            work,
        )
    }

    /// A value goes where it is not followed, so anything may be done with it.
    pub fn escape(&mut self, value: &Datum) {
        let mut pending = vec![value.clone()];
        while let Some(value) = pending.pop() {
            match value {
                Datum::List(slot) | Datum::Table(slot) if !self.is_dead => {
                    pending.push(self.take_for_good(slot))
                }
                Datum::Items(items) if self.affords(items.len() / ITEMS_PER_STEP) => {
                    pending.extend(items.iter().cloned())
                }
                Datum::File(file) if !self.is_dead => self.lose_track_of(&file),
                Datum::Function(closure) if !closure.has_escaped.replace(!self.is_dead) => {
                    if !self.is_ending && !self.is_dead {
                        self.escaped.push(closure.clone());
                    }
                    // Marked while it is read, so that it may mention itself.
                    let has_escaped = closure.has_escaped.replace(true);
                    self.call_at_any_time(&closure);
                    closure.has_escaped.set(has_escaped);
                }
                Datum::Library(name) if !self.library.is_pure(&name) => _ = self.opaque(),
                _ => {}
            }
        }
    }

    fn lose(&mut self, slot: Slot) {
        if !self.is_dead {
            let old = self.take_for_good(slot);
            self.escape(&old);
        }
    }

    fn take_for_good(&mut self, slot: Slot) -> Datum {
        let variable = &mut self.variables[slot];
        if !std::mem::replace(&mut variable.is_lost, true) {
            self.oldest_forgotten = self.oldest_forgotten.min(slot);
        }
        std::mem::replace(&mut variable.value, Datum::Unknown)
    }

    /// Walks code that may stop at any point. What it changes is unknown afterwards.
    pub fn loosely<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (result, overwritten) = self.branch(work);
        let mut seen = HashSet::new();
        for (slot, old) in &overwritten {
            let now = &mut self.variables[*slot].value;
            let vague = if now.is_plain() && old.is_plain() { Datum::Plain } else { Datum::Unknown };
            let now = std::mem::replace(now, vague);
            self.escape(&now);
            self.escape(old);
        }
        self.oldest_changed = Slot::MAX;
        for (slot, old) in overwritten {
            if seen.insert(slot) && !old.is_same(&self.variables[slot].value) {
                self.oldest_changed = self.oldest_changed.min(slot);
                if self.open_branches > 0 {
                    self.overwritten.push((slot, old));
                }
            }
        }
        result
    }

    /// Walks a branch that may or may not be taken.
    pub fn perhaps<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let certainty = std::mem::replace(&mut self.view.certainty, Certainty::Possible);
        let result = self.loosely(work);
        self.view.certainty = certainty;
        result
    }

    /// Walks a branch that is not taken as things stand. It changes nothing, but has to be on the allow-list.
    pub fn never<T>(&mut self, work: impl FnOnce(&mut Self) -> T) {
        let was_dead = std::mem::replace(&mut self.is_dead, true);
        let (_, overwritten) = self.branch(work);
        self.is_dead = was_dead;
        for (slot, old) in overwritten.into_iter().rev() {
            self.variables[slot].value = old;
        }
    }

    /// Walks a body until another round would make nothing more unknown.
    pub fn any_number_of_times(&mut self, mut body: impl FnMut(&mut Self)) {
        let mut oldest = self.oldest_forgotten;
        for round in 0.. {
            let (older, names) = (self.next_slot(), self.visible_names());
            self.oldest_forgotten = Slot::MAX;
            self.perhaps(&mut body);
            oldest = oldest.min(self.oldest_forgotten);
            let is_settled = self.oldest_forgotten.min(self.oldest_changed) >= older
                && (round > 0 || names == self.visible_names());
            if is_settled || !self.affords(1) {
                break;
            }
        }
        self.oldest_forgotten = oldest;
    }

    fn visible_names(&self) -> usize {
        self.scope.chain().map(|scope| scope.names.borrow().len()).sum()
    }

    fn branch<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Vec<(Slot, Datum)>) {
        let start = self.overwritten.len();
        self.open_branches += 1;
        let result = work(self);
        self.open_branches -= 1;
        (result, self.overwritten.split_off(start))
    }
}

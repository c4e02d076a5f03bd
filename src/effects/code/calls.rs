//! Calls: of the script's own functions, of the library, and of methods.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::datum::{Closure, Datum, Given, Namespace};
use super::library::{CALLBACKS, JAVASCRIPT_ESCAPES, is_shadowed_in};
use super::machine::{CWD, Machine};
use super::tree::{Argument, Assignee, Expression};
use super::walk::{Flow, Jump};
use crate::model::Content;
use crate::platform::paths::normalize;
use crate::text::listed;

/// A longer `range` is a loop of unknown length.
const LONGEST_RANGE: i64 = 10_000;

impl Machine<'_> {
    pub fn import(&mut self, module: &str) -> Datum {
        let module = module.strip_prefix("node:").unwrap_or(module);
        let is_allowed = if self.is_python() {
            // Listing the folder is the dearest step there is.
            let cwd = self.absolute(&Datum::text("."));
            self.affords(1000) && !is_shadowed_in(self.view, cwd.as_deref(), module)
        } else {
            // `JSON` and `process.stdout` are names, and no modules of Node's own.
            module.bytes().all(|byte| byte.is_ascii_lowercase())
        };
        if !is_allowed {
            self.opaque();
        }
        if listed(self.library.modules, module) { Datum::Library(module.into()) } else { self.opaque() }
    }

    pub fn library_value(&mut self, name: &str) -> Datum {
        match name {
            "sys.argv" | "process.argv" if !self.script.arguments.is_empty() => {
                let arguments = self
                    .script
                    .arguments
                    .iter()
                    .map(|word| word.as_deref().map_or(Datum::Plain, Datum::text));
                self.list(arguments.collect())
            }
            "__name__" => Datum::text("__main__"),
            "undefined" => Datum::Nothing,
            _ => Datum::Library(name.into()),
        }
    }

    pub fn call_expression(&mut self, callee: &Expression, arguments: &[Argument]) -> Datum {
        let Expression::Member(object, name) = callee else {
            let (callee, given) = (self.evaluate(callee), self.given(arguments));
            return self.call(&callee, given);
        };
        let (object, given) = (self.evaluate(object), self.given(arguments));
        match &object {
            Datum::Library(module) if self.library.knows(&format!("{module}.{name}")) => {
                self.call_library(&format!("{module}.{name}"), given)
            }
            _ => self.call_method(object, name, given),
        }
    }

    fn given(&mut self, arguments: &[Argument]) -> Given {
        let mut given = Given::default();
        for argument in arguments {
            match argument {
                Argument::Positional(value) => given.positional.push(self.evaluate(value)),
                Argument::Named(name, value) => given.named.push((name.clone(), self.evaluate(value))),
                Argument::Spread(value) => {
                    let value = self.evaluate(value);
                    given.is_spread = true;
                    given.positional.push(self.lose_sight_of([&value]));
                }
            }
        }
        given
    }

    fn call(&mut self, callee: &Datum, given: Given) -> Datum {
        match callee {
            Datum::Library(name) => self.call_library(name, given),
            Datum::Function(closure) if self.running.iter().any(|running| Rc::ptr_eq(running, closure)) => {
                self.lose_sight_of(given.all().chain([callee]))
            }
            Datum::Function(closure) => self.call_closure(closure, given),
            _ => {
                self.lose_sight_of(given.all());
                self.opaque()
            }
        }
    }

    fn call_closure(&mut self, closure: &Rc<Closure>, given: Given) -> Datum {
        let parameters = &closure.function.parameters;
        let is_named = |name: &str| {
            parameters.iter().any(|(target, _)| matches!(target, Assignee::Name(own, _) if own == name))
        };
        let has_rest = parameters.iter().any(|(target, _)| matches!(target, Assignee::Rest(_)));
        let fits = !given.is_spread
            && !has_rest
            && given.named.iter().all(|(name, _)| is_named(name))
            && (given.positional.len() <= parameters.len() || !self.is_python());
        if !fits {
            self.lose_sight_of(given.all().chain(closure.defaults.iter().flatten()));
        }
        self.running.push(closure.clone());
        let flow = self.in_scope(
            Namespace { outer: Some(closure.scope.clone()), ..Namespace::default() },
            |machine| {
                for (index, ((target, _), default)) in parameters.iter().zip(&closure.defaults).enumerate() {
                    let name = if let Assignee::Name(name, _) = target { name } else { "" };
                    let value = match given.get(index, name).or(default.as_ref()) {
                        Some(value) if fits => value.clone(),
                        None if fits && !machine.is_python() => Datum::Nothing,
                        _ => machine.unknown(),
                    };
                    machine.assign(target, value);
                }
                machine.block(&closure.function.body)
            },
        );
        self.running.pop();
        match flow {
            Flow::Jumps(Jump::Return, value) => value,
            Flow::Next => Datum::Nothing,
            _ => Datum::Unknown,
        }
    }

    /// Reads a function that has been handed on, and so may be called with anything, however often.
    pub fn call_at_any_time(&mut self, closure: &Rc<Closure>) {
        let first_own = self.next_slot();
        let outer = self.own_slots.replace(first_own);
        self.any_number_of_times(|machine| {
            let result = machine.call_closure(closure, Given { is_spread: true, ..Given::default() });
            machine.escape(&result);
        });
        self.own_slots = outer;
    }

    fn call_library(&mut self, name: &str, given: Given) -> Datum {
        if let Some(operation) = self.library.operation(name) {
            return self.operate(operation, &given);
        }
        if let Some(result) = given.in_order().and_then(|arguments| self.known_function(name, arguments)) {
            return result;
        }
        if !self.library.is_pure(name) && name != "assert" && name != "Array" {
            return self.opaque();
        }
        if listed(self.library.observers, name) {
            let is_modelled = name != "len" && given.by_name("file").is_none();
            if !is_modelled {
                self.lose_sight_of(given.by_name("file"));
            }
            return Datum::Plain;
        }
        if name == "Object.fromEntries" {
            self.stores_method = true;
        }
        self.check_callback(name, &given);
        self.lose_sight_of(given.all())
    }

    /// The pure functions that paths and loops are usually built with.
    fn known_function(&mut self, name: &str, arguments: &[Datum]) -> Option<Datum> {
        use Datum::{List, Number, Text};
        let joined = || arguments.iter().map(Datum::as_path).collect::<Option<Vec<&str>>>();
        let text = |path: &Path| Some(Datum::text(path.to_str()?));
        let length = arguments.iter().filter_map(Datum::as_path).map(str::len).sum();
        if !self.affords_text(length) {
            return None;
        }
        match (name, arguments) {
            ("len", [value]) => self.length(value),
            ("str" | "String", [value]) => Some(self.format(std::slice::from_ref(value))),
            ("os.path.join", [_, ..]) => text(&joined()?.iter().collect::<PathBuf>()),
            ("path.join", [Text(first), ..])
                if !first.is_empty() && !joined()?.iter().any(|part| part.contains("..")) =>
            {
                Some(Datum::text(Datum::path(Path::new(&joined()?.join("/"))).as_path()?))
            }
            ("path.resolve", _) => {
                text(&normalize(&self.absolute(&text(&joined()?.iter().collect::<PathBuf>())?)?))
            }
            ("os.path.dirname" | "path.dirname", [Text(path)]) => {
                let (folder, file) = path.rsplit_once('/')?;
                (!folder.is_empty() && !folder.ends_with('/') && !file.is_empty())
                    .then(|| Datum::text(folder))
            }
            ("os.path.expanduser", [Text(path)]) => {
                text(&self.script.home?.join(path.strip_prefix("~/")?.trim_start_matches('/')))
            }
            ("os.homedir", []) => text(self.script.home?),
            ("pathlib.Path.home", []) => Some(Datum::path(self.script.home?)),
            ("pathlib.Path.cwd", []) => Some(self.get(CWD)),
            ("os.getcwd" | "process.cwd", []) => Some(Datum::text(self.get(CWD).as_path()?)),
            ("os.path.exists" | "fs.existsSync", [path]) => self.exists(path),
            ("range", [Number(end @ 0..=LONGEST_RANGE)]) if self.can_take_time() => {
                Some(self.list((0..*end).map(Number).collect()))
            }
            ("enumerate", [source]) => {
                let items = self
                    .elements(source)
                    .filter(|items| self.can_take_time() && self.affords(items.len()))?;
                let numbered = items.iter().zip(0..).flat_map(|(item, index)| [Number(index), item.clone()]);
                Some(self.pairs(&numbered.collect::<Vec<_>>()))
            }
            ("list" | "tuple", [List(slot)]) => self.items(*slot).map(|items| self.list(items.to_vec())),
            ("sorted", [List(slot)]) => {
                let mut paths = self
                    .items(*slot)
                    .filter(|items| items.iter().all(|item| matches!(item, Datum::Path(_))))?
                    .to_vec();
                paths.sort_by_cached_key(|path| path.as_path().map(PathBuf::from));
                Some(self.list(paths))
            }
            ("Object.entries", [Datum::Table(slot)]) => self.items(*slot).map(|items| self.pairs(&items)),
            _ => None,
        }
    }

    fn exists(&mut self, path: &Datum) -> Option<Datum> {
        let path = self.absolute(path)?;
        if !self.script.reads_files || self.view.is_doubtful() {
            return None;
        }
        Some(Datum::Truth(self.view.behind(&path) != Content::Absent))
    }

    fn call_method(&mut self, object: Datum, name: &str, mut given: Given) -> Datum {
        if let ("splitlines", [(_, keeps_ends)]) = (name, &given.named[..]) {
            given = Given::of(vec![keeps_ends.clone()]);
        }
        if self.is_python()
            && let Some(result) = self.file_method(&object, name, &given)
        {
            return result;
        }
        let is_allowed = match name {
            // A path's take one argument, and write.
            "replace" if self.is_python() => given.positional.len() >= 2 && !given.is_spread,
            "copy" if self.is_python() => given.all().next().is_none(),
            _ => {
                listed(self.library.methods, name) && (self.is_python() || !listed(JAVASCRIPT_ESCAPES, name))
            }
        };
        if !is_allowed {
            self.lose_sight_of(given.all().chain([&object]));
            return self.opaque();
        }
        match (&object, name, given.in_order()) {
            (Datum::Path(_), "exists", Some([])) => return self.exists(&object).unwrap_or(Datum::Plain),
            (Datum::List(_), "forEach", Some([callback @ Datum::Function(closure)]))
                if closure.function.parameters.len() == 1 =>
            {
                self.each(&object, |machine, item| {
                    machine.call(callback, Given::of(vec![item]));
                    Flow::Next
                });
                return Datum::Nothing;
            }
            (_, _, Some(arguments)) => {
                if let Some(result) = self.known_method(&object, name, arguments) {
                    return result;
                }
            }
            _ => {}
        }
        self.check_callback(name, &given);
        self.lose_sight_of(given.all().chain([&object]))
    }

    /// A value that is not known could be any function that JavaScript has.
    fn check_callback(&mut self, name: &str, given: &Given) {
        let Some((_, place)) = CALLBACKS.iter().find(|(names, _)| !self.is_python() && listed(names, name))
        else {
            return;
        };
        if given.is_spread || matches!(given.positional.get(*place), Some(Datum::Unknown)) {
            self.opaque();
        }
    }
}

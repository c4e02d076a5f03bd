//! Following statements and expressions. A branch that can be decided is followed, and of any other both sides are.

use std::rc::Rc;

use super::datum::{Closure, Datum};
use super::library::IMPLICIT_METHODS;
use super::machine::Machine;
use super::tree::{Assignee, Expression, Statement, TALLEST};
use crate::text::listed;

/// How a statement ends.
pub enum Flow {
    Next,
    Jumps(Jump, Datum),
    MayJump(Jump),
}

/// From the nearest to the farthest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Jump {
    Continue,
    Break,
    Return,
}

impl Flow {
    fn may(jump: Option<Jump>) -> Flow {
        jump.map_or(Flow::Next, Flow::MayJump)
    }
}

impl Machine<'_> {
    pub fn block(&mut self, statements: &[Statement]) -> Flow {
        let mut rest = statements.iter();
        while let Some(statement) = rest.next() {
            match self.statement(statement) {
                Flow::Next => {}
                Flow::MayJump(first) => {
                    let later = self.perhaps(|machine| {
                        rest.map(|statement| machine.uncertain_end(|machine| machine.statement(statement)))
                            .max()
                    });
                    return Flow::may(later.flatten().max(Some(first)));
                }
                jump => {
                    self.never(|machine| {
                        for statement in rest {
                            machine.statement(statement);
                        }
                    });
                    return jump;
                }
            }
        }
        Flow::Next
    }

    /// The jump with which code may end. The value that it would return is lost sight of.
    fn uncertain_end(&mut self, work: impl FnOnce(&mut Self) -> Flow) -> Option<Jump> {
        match work(self) {
            Flow::Next => None,
            Flow::MayJump(jump) => Some(jump),
            Flow::Jumps(jump, value) => {
                self.escape(&value);
                Some(jump)
            }
        }
    }

    fn possibly(&mut self, statements: &[Statement]) -> Option<Jump> {
        self.perhaps(|machine| machine.uncertain_end(|machine| machine.block(statements)))
    }

    /// Runs `work` one level deeper, unless that is past a limit.
    fn nested<T>(&mut self, otherwise: T, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth > 2 * TALLEST || !self.affords(1) {
            self.opaque();
            return otherwise;
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn statement(&mut self, statement: &Statement) -> Flow {
        self.nested(Flow::Next, |machine| machine.follow(statement))
    }

    fn follow(&mut self, statement: &Statement) -> Flow {
        match statement {
            Statement::Evaluate(expression) => _ = self.evaluate(expression),
            Statement::If(test, then, otherwise) => {
                let test = self.evaluate(test);
                let Some(holds) = self.truth(&test) else {
                    return Flow::may(self.possibly(then).max(self.possibly(otherwise)));
                };
                self.never(|machine| machine.block(if holds { otherwise } else { then }));
                return self.block(if holds { then } else { otherwise });
            }
            Statement::Each(target, source, body) => {
                let source = self.evaluate(source);
                return self.each(&source, |machine, item| {
                    machine.in_block(|machine| {
                        machine.assign(target, item);
                        machine.block(body)
                    })
                });
            }
            Statement::Repeat(body) => return self.each(&Datum::Unknown, |machine, _| machine.block(body)),
            Statement::Block(body) => return self.in_block(|machine| machine.block(body)),
            Statement::Try(body, recovery) => {
                self.unknown();
                let jump = self.loosely(|machine| machine.uncertain_end(|machine| machine.block(body)));
                return Flow::may(jump.max(self.possibly(recovery)));
            }
            Statement::With(target, source, body) => {
                let value = self.evaluate(source);
                if let Some(target) = target {
                    self.assign(target, value.clone());
                }
                let flow = self.block(body);
                match value {
                    Datum::File(file) => file.is_closed.set(file.is_closed.get() || !self.is_dead),
                    _ => _ = self.unknown(),
                }
                return flow;
            }
            Statement::Global(name) => self.share(name),
            Statement::Return(value) => return Flow::Jumps(Jump::Return, self.evaluate(value)),
            Statement::Break => return Flow::Jumps(Jump::Break, Datum::Nothing),
            Statement::Continue => return Flow::Jumps(Jump::Continue, Datum::Nothing),
            // What follows may not run. It is still judged, and counted again afterwards.
            Statement::Fail => _ = self.unknown(),
        }
        Flow::Next
    }

    /// A loop: round by round over known items, and as any number of rounds over the rest.
    pub fn each(&mut self, source: &Datum, mut round: impl FnMut(&mut Self, Datum) -> Flow) -> Flow {
        let items = self.elements(source);
        let (mut is_done, mut farthest) = (items.is_some(), None);
        for item in items.iter().flat_map(|items| items.iter()) {
            if !self.can_take_time() {
                is_done = false;
                break;
            }
            if farthest > Some(Jump::Continue) {
                let jump =
                    self.perhaps(|machine| machine.uncertain_end(|machine| round(machine, item.clone())));
                farthest = farthest.max(jump);
                continue;
            }
            match round(self, item.clone()) {
                Flow::Jumps(Jump::Break, _) => return Flow::Next,
                Flow::Jumps(Jump::Return, value) => return Flow::Jumps(Jump::Return, value),
                Flow::MayJump(jump) => farthest = Some(jump),
                _ => {}
            }
        }
        if items.as_ref().is_some_and(|items| items.is_empty()) {
            self.never(|machine| round(machine, Datum::Unknown));
        }
        // The body may have added to the list.
        if let (Datum::List(slot), Some(items)) = (source, &items) {
            is_done &= self.items(*slot).is_some_and(|now| Rc::ptr_eq(&now, items));
        }
        if !is_done {
            self.escape(source);
            self.unknown();
            self.any_number_of_times(|machine| {
                farthest = farthest.max(machine.uncertain_end(|machine| round(machine, Datum::Unknown)));
            });
        }
        Flow::may(farthest.filter(|jump| *jump == Jump::Return))
    }

    pub fn evaluate(&mut self, expression: &Expression) -> Datum {
        self.nested(Datum::Unknown, |machine| machine.work_out(expression))
    }

    fn evaluate_all(&mut self, expressions: &[Expression]) -> Vec<Datum> {
        expressions.iter().map(|expression| self.evaluate(expression)).collect()
    }

    fn work_out(&mut self, expression: &Expression) -> Datum {
        match expression {
            Expression::Constant(literal) => Datum::of(literal),
            Expression::Name(name) => match self.scope.find(name) {
                Some(slot) => self.get(slot),
                None if self.is_global(name) => self.library_value(name),
                None => self.opaque(),
            },
            Expression::Import(module) => self.import(module),
            Expression::Member(object, name) => {
                let object = self.evaluate(object);
                self.member(&object, name)
            }
            Expression::Index(object, key) => {
                let (object, key) = (self.evaluate(object), self.evaluate(key));
                self.index(&object, &key)
            }
            Expression::Slice(parts) => {
                let [object, from, to] = parts.each_ref().map(|part| self.evaluate(part));
                self.slice(&object, &from, &to).unwrap_or_else(|| self.lose_sight_of(&[object, from, to]))
            }
            Expression::Call(callee, arguments) => self.call_expression(callee, arguments),
            Expression::Binary(operator, sides) => {
                let [left, right] = sides.each_ref().map(|side| self.evaluate(side));
                self.binary(*operator, left, right)
            }
            Expression::Not(operand) => {
                let operand = self.evaluate(operand);
                self.truth(&operand).map_or(Datum::Plain, |holds| Datum::Truth(!holds))
            }
            Expression::Logical(goes_on, sides) => {
                let first = self.evaluate(&sides[0]);
                let test = self.truth(&first).map(|holds| holds == *goes_on);
                self.choose(test, &sides[1], |_| first.clone())
            }
            Expression::Choice(parts) => {
                let test = self.evaluate(&parts[0]);
                let test = self.truth(&test);
                self.choose(test, &parts[1], |machine| machine.evaluate(&parts[2]))
            }
            Expression::Format(parts) => {
                let parts = self.evaluate_all(parts);
                self.format(&parts)
            }
            Expression::List(items) => {
                let items = self.evaluate_all(items);
                self.list(items)
            }
            Expression::Table(entries) => {
                let mut items = Vec::new();
                for (key, value) in entries {
                    let (key, value) = (self.evaluate(key), self.evaluate(value));
                    self.note_stored(&key, &value);
                    items.extend([key, value]);
                }
                self.table(items)
            }
            Expression::Function(function) => {
                let defaults =
                    function.parameters.iter().map(|(_, default)| Some(self.evaluate(default.as_ref()?)));
                let defaults = defaults.collect();
                let (function, scope) = (function.clone(), self.scope.clone());
                Datum::Function(Rc::new(Closure { function, defaults, scope, has_escaped: false.into() }))
            }
            Expression::Assign(target, value) => {
                let value = self.evaluate(value);
                self.assign(target, value.clone());
                value
            }
            Expression::Computed(statements, value) => self.in_block(|machine| {
                machine.block(statements);
                machine.evaluate(value)
            }),
            Expression::Plain(parts) => {
                self.evaluate_all(parts);
                self.unknown();
                Datum::Plain
            }
            Expression::Other(parts) => {
                let parts = self.evaluate_all(parts);
                self.lose_sight_of(&parts)
            }
            Expression::Unread => self.opaque(),
        }
    }

    /// The unknown result of doing anything harmless with these.
    pub fn lose_sight_of<'v>(&mut self, values: impl IntoIterator<Item = &'v Datum>) -> Datum {
        for value in values {
            self.escape(value);
        }
        self.unknown()
    }

    fn choose(
        &mut self,
        test: Option<bool>,
        then: &Expression,
        otherwise: impl FnOnce(&mut Self) -> Datum,
    ) -> Datum {
        let Some(holds) = test else {
            let values = [self.perhaps(|machine| machine.evaluate(then)), self.perhaps(otherwise)];
            return if values.iter().all(Datum::is_plain) {
                Datum::Plain
            } else {
                self.lose_sight_of(&values)
            };
        };
        if holds {
            self.never(otherwise);
            self.evaluate(then)
        } else {
            self.never(|machine| machine.evaluate(then));
            otherwise(self)
        }
    }

    pub fn assign(&mut self, target: &Assignee, value: Datum) {
        match target {
            Assignee::Name(name, binding) => self.bind(name, *binding, value),
            Assignee::Items(targets) => {
                let has_rest = targets.iter().any(|target| matches!(target, Assignee::Rest(_)));
                let fits = |items: &Rc<Vec<Datum>>| items.len() == targets.len() && !has_rest;
                let items = self.elements(&value).filter(fits);
                if items.is_none() {
                    self.lose_sight_of([&value]);
                }
                for (index, target) in targets.iter().enumerate() {
                    self.assign(target, items.as_ref().map_or(Datum::Unknown, |items| items[index].clone()));
                }
            }
            Assignee::Members(members) => {
                for (name, target) in members {
                    let member = self.member(&value, name);
                    self.assign(target, member);
                }
            }
            Assignee::Rest(target) => {
                let rest = self.lose_sight_of([&value]);
                self.assign(target, rest);
            }
            Assignee::OrElse(target, default) => {
                // `null` and `undefined` are one here, and only the second takes the default.
                let is_missing = if matches!(value, Datum::Unknown | Datum::Plain | Datum::Nothing) {
                    None
                } else {
                    Some(false)
                };
                let value = self.choose(is_missing, default, |_| value.clone());
                self.assign(target, value);
            }
            Assignee::Entry(container, key) => {
                let (container, key) = (self.evaluate(container), self.evaluate(key));
                self.store(container, key, value);
            }
            Assignee::Unread => _ = self.opaque(),
        }
    }

    pub fn note_stored(&mut self, key: &Datum, value: &Datum) {
        let may_be_method = match key {
            Datum::Text(name) => listed(self.library.methods, name) || listed(IMPLICIT_METHODS, name),
            Datum::Number(_) => false,
            _ => true,
        };
        self.stores_method |= may_be_method && matches!(value, Datum::Unknown);
    }
}

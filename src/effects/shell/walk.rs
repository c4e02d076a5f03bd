//! Walking the syntax tree: lists, pipes, branches and loops.

use std::rc::Rc;

use rable::{CasePattern, ListOperator, Node, NodeKind};

use super::programs::builtins::file_test;
use super::state::Shell;
use super::value::{Arg, Shape, Status, Stream, UNKNOWN};
use super::word::Quoting;

/// A word's text as it was typed.
pub fn raw(node: &Node) -> &str {
    match &node.kind {
        NodeKind::Word { value, .. } | NodeKind::WordLiteral { value } | NodeKind::CondTerm { value, .. } => {
            value
        }
        _ => "",
    }
}

/// The commands of a list, each with the operator after it. The parser nests a long list deeply.
fn flatten(list: &Node) -> Vec<(&Node, Option<ListOperator>)> {
    let (mut flat, mut pending) = (Vec::new(), vec![(list, None)]);
    while let Some((node, after)) = pending.pop() {
        match &node.kind {
            NodeKind::List { items } => {
                let operator =
                    |index: usize| items[index].operator.or(after.filter(|_| index + 1 == items.len()));
                pending.extend((0..items.len()).rev().map(|index| (&items[index].command, operator(index))));
            }
            _ => flat.push((node, after)),
        }
    }
    flat
}

impl Shell<'_> {
    pub fn script(&mut self, script: &str) -> Status {
        let set_aside = script
            .strip_prefix(UNKNOWN)
            .and_then(|index| self.set_aside.get(index.parse::<usize>().ok()?))
            .cloned();
        let script = set_aside.as_deref().unwrap_or(script);
        self.nested(|shell| shell.parse(script).map_or(Status::Unknown, |tree| shell.sequence(&tree)))
    }

    pub fn sequence(&mut self, nodes: &[Node]) -> Status {
        nodes.iter().fold(Status::Succeeds, |_, node| self.list(node))
    }

    pub fn expand_all(&mut self, words: &[Node]) -> Vec<Arg> {
        words.iter().flat_map(|word| self.expand(raw(word))).collect()
    }

    pub fn list(&mut self, list: &Node) -> Status {
        let mut status = Status::Succeeds;
        for chain in flatten(list)
            .split_inclusive(|(_, operator)| !matches!(operator, Some(ListOperator::And | ListOperator::Or)))
        {
            if self.limit.is_some() {
                break;
            }
            status = if chain.last().is_some_and(|(_, operator)| *operator == Some(ListOperator::Background))
            {
                self.effects.hints.background = true;
                self.subshell(|shell| shell.chain(chain));
                self.view.doubt();
                Status::Succeeds
            } else {
                self.chain(chain)
            };
            if self.env.exits_on_error && !matches!(status, Status::Succeeds | Status::Works) {
                self.view.doubt();
            }
        }
        status
    }

    /// Commands joined by `&&` and `||`.
    fn chain(&mut self, chain: &[(&Node, Option<ListOperator>)]) -> Status {
        let (mut status, mut fork, mut joined_by) = (Status::Succeeds, None, None);
        for (node, operator) in chain {
            let runs = match (joined_by, status) {
                (None, _)
                | (Some(ListOperator::And), Status::Succeeds | Status::Works | Status::Likely)
                | (Some(ListOperator::Or), Status::Fails) => Some(true),
                (Some(ListOperator::And), Status::Fails) | (Some(ListOperator::Or), Status::Succeeds) => {
                    Some(false)
                }
                _ => None,
            };
            if joined_by == Some(ListOperator::And) && status == Status::Likely {
                self.view.doubt();
            }
            if runs == Some(false) {
                self.never(|shell| shell.command(node));
            } else {
                fork = fork.or_else(|| runs.is_none().then(|| self.fork()));
                let own = self.command(node);
                // `a || b` ends well if either does.
                let recovers = joined_by == Some(ListOperator::Or)
                    && (matches!(status, Status::Works | Status::Likely) || own == Status::Succeeds);
                status = if recovers && runs.is_none() {
                    Status::Likely
                } else if fork.is_some() {
                    Status::Unknown
                } else {
                    own
                };
            }
            // A run of `&&` stands or falls as one, so a `cd` in it holds until its end.
            if *operator != Some(ListOperator::And) || joined_by == Some(ListOperator::Or) {
                let stays_in = self.env.stays_in.take();
                fork.take().into_iter().for_each(|fork| self.join(fork));
                stays_in.into_iter().for_each(|cwd| self.env.cwd = cwd);
            }
            joined_by = *operator;
        }
        status
    }

    fn command(&mut self, node: &Node) -> Status {
        match &node.kind {
            NodeKind::Command { assignments, words, redirects } => {
                self.simple_command(assignments, words, redirects)
            }
            NodeKind::Pipeline { commands, .. } => self.pipeline(commands),
            NodeKind::List { .. } => self.list(node),
            NodeKind::Negation { pipeline } => self.nested(|shell| shell.command(pipeline)).negated(),
            NodeKind::Time { pipeline, .. } => self.nested(|shell| shell.command(pipeline)),
            NodeKind::BraceGroup { body, redirects } => self.compound(redirects, |shell| shell.list(body)),
            NodeKind::Subshell { body, redirects } => {
                self.compound(redirects, |shell| shell.subshell(|shell| shell.list(body)))
            }
            NodeKind::If { redirects, .. } => self.compound(redirects, |shell| shell.conditional(node)),
            NodeKind::Case { word, patterns, redirects } => {
                self.compound(redirects, |shell| shell.case(word, patterns))
            }
            NodeKind::For { var, words, body, redirects } => self
                .compound(redirects, |shell| shell.for_each(var, words.as_deref().unwrap_or_default(), body)),
            NodeKind::While { condition, body, redirects }
            | NodeKind::Until { condition, body, redirects } => self.compound(redirects, |shell| {
                shell.repeat(condition, body, matches!(node.kind, NodeKind::While { .. }))
            }),
            NodeKind::ForArith { init, cond, incr, body, redirects } => self.compound(redirects, |shell| {
                [init, cond, incr].into_iter().for_each(|expression| _ = shell.arithmetic(expression));
                shell.any_number_of_times(|shell| shell.list(body))
            }),
            NodeKind::ArithmeticCommand { raw_content, redirects, .. } => self.compound(redirects, |shell| {
                shell.arithmetic(raw_content);
                Status::Unknown
            }),
            NodeKind::ConditionalExpr { body, redirects } => {
                self.compound(redirects, |shell| shell.test(body))
            }
            NodeKind::Function { name, body } => {
                Rc::make_mut(&mut self.env.functions).insert(name.clone(), Rc::new((**body).clone()));
                Status::Succeeds
            }
            NodeKind::Empty | NodeKind::Comment { .. } => Status::Succeeds,
            NodeKind::Select { body, .. } | NodeKind::Coproc { command: body, .. } => {
                self.opaque("select or coproc");
                self.nested(|shell| shell.any_number_of_times(|shell| shell.list(body)))
            }
            _ => {
                self.opaque("syntax that is not read");
                Status::Unknown
            }
        }
    }

    fn compound(&mut self, redirects: &[Node], body: impl FnOnce(&mut Self) -> Status) -> Status {
        let streams = self.streams.clone();
        self.redirect(redirects);
        let status = self.nested(body);
        if !redirects.is_empty() {
            self.streams = streams;
        }
        status
    }

    fn pipeline(&mut self, stages: &[Node]) -> Status {
        let Some((last, earlier)) = stages.split_last() else { return Status::Succeeds };
        self.subshell(|shell| {
            let start = shell.effects.opened.len();
            let piped = earlier.iter().fold(None, |input: Option<Stream>, stage| {
                Some(shell.capture(input, |shell| shell.command(stage)).0)
            });
            piped.into_iter().for_each(|input| shell.streams.feed(input));
            shell.streams.racing_from = Some(start);
            shell.command(last)
        })
    }

    /// `if`, with its `elif`s taken in a loop: a long chain of them is not nesting.
    fn conditional(&mut self, mut node: &Node) -> Status {
        let mut forks = Vec::new();
        while let NodeKind::If { condition, then_body, else_body, .. } = &node.kind {
            let exits_on_error = std::mem::take(&mut self.env.exits_on_error);
            let status = self.list(condition);
            self.env.exits_on_error = exits_on_error;
            match status {
                Status::Succeeds => {
                    self.list(then_body);
                    else_body.iter().for_each(|body| self.never(|shell| shell.list(body)));
                    break;
                }
                Status::Fails => self.never(|shell| shell.list(then_body)),
                _ => {
                    let (before, certainty) = self.fork();
                    self.list(then_body);
                    forks.push((std::mem::replace(&mut self.env, before), certainty));
                }
            }
            match else_body.as_deref() {
                Some(next) if matches!(&next.kind, NodeKind::If { redirects, .. } if redirects.is_empty()) => {
                    node = next
                }
                last => {
                    last.into_iter().for_each(|body| _ = self.list(body));
                    break;
                }
            }
        }
        forks.into_iter().rev().for_each(|fork| self.join(fork));
        Status::Likely
    }

    fn case(&mut self, word: &Node, arms: &[CasePattern]) -> Status {
        let subject = self.expand_whole(raw(word), Quoting::Word);
        let (mut taken, mut undecided) =
            (false, subject.known().is_none() || arms.iter().any(|arm| arm.terminator.contains('&')));
        for arm in arms {
            let globs: Vec<_> =
                arm.patterns.iter().map(|pattern| self.expand_pattern(raw(pattern))).collect();
            undecided |= !taken && globs.iter().any(Option::is_none);
            let matches = !taken && globs.iter().flatten().any(|glob| glob.matches(&subject.text));
            taken |= matches && !undecided;
            match &arm.body {
                Some(body) if undecided => self.perhaps(|shell| shell.list(body)),
                Some(body) if matches => _ = self.list(body),
                Some(body) => self.never(|shell| shell.list(body)),
                None => {}
            }
        }
        Status::Likely
    }

    fn for_each(&mut self, variable: &str, words: &[Node], body: &Node) -> Status {
        let values = self.expand_all(words);
        let round = |shell: &mut Self, value: &Arg| {
            shell.set(variable, vec![Arg { splits: false, ..value.clone() }]);
            shell.list(body)
        };
        if values.is_empty() {
            self.never(|shell| round(shell, &Arg::unknown(Shape::Names)));
        } else if !self.affords(values.len()) {
            let any = Arg::unknown(
                if values.iter().any(|value| value.text.starts_with('-') || value.shape == Shape::Any) {
                    Shape::Any
                } else {
                    Shape::Names
                },
            );
            return self.any_number_of_times(|shell| round(shell, &any));
        }
        for value in &values {
            if value.known().is_some() {
                round(self, value)
            } else {
                self.any_number_of_times(|shell| round(shell, value))
            };
        }
        Status::Likely
    }

    /// `while` and `until`. Only a loop that reads its way through known input is followed round by round.
    fn repeat(&mut self, condition: &Node, body: &Node, is_while: bool) -> Status {
        let mut rounds = 0;
        loop {
            let unread = self.streams.input_length();
            let status = self.list(condition);
            if is_while && status == Status::Fails {
                if rounds == 0 {
                    self.never(|shell| shell.list(body));
                }
                return Status::Likely;
            }
            if !is_while
                || status != Status::Succeeds
                || self.streams.input_length().zip(unread).is_none_or(|(now, before)| now >= before)
                || !self.affords(1)
            {
                self.skip_input();
                return self.any_number_of_times(|shell| {
                    shell.list(body);
                    shell.list(condition)
                });
            }
            self.list(body);
            rounds += 1;
        }
    }

    /// The second round sees as unknown whatever the first one changed, and so stands for all later ones.
    fn any_number_of_times(&mut self, body: impl Fn(&mut Self) -> Status) -> Status {
        self.perhaps(&body);
        if self.affords(1) {
            self.perhaps(&body)
        } else {
            self.opaque("a loop too long to follow")
        }
        Status::Likely
    }

    /// `[[ … ]]`. Its words are expanded for the commands in them, and a lone file test is settled.
    fn test(&mut self, test: &Node) -> Status {
        let mut pending = vec![test];
        while let Some(node) = pending.pop() {
            match &node.kind {
                NodeKind::UnaryTest { op, operand } => {
                    let operand = self.expand_whole(raw(operand), Quoting::Word);
                    let status = file_test(self, op, &operand);
                    if std::ptr::eq(node, test) {
                        return status;
                    }
                }
                NodeKind::BinaryTest { op, left, right }
                    if op.starts_with('-')
                        && op.len() == 3
                        && !["-nt", "-ot", "-ef"].contains(&op.as_str()) =>
                {
                    [left, right].into_iter().for_each(|side| _ = self.arithmetic(raw(side)));
                }
                NodeKind::BinaryTest { left, right, .. }
                | NodeKind::CondAnd { left, right }
                | NodeKind::CondOr { left, right } => pending.extend([&**right, &**left]),
                NodeKind::CondNot { operand } if std::ptr::eq(node, test) => {
                    return self.nested(|shell| shell.test(operand)).negated();
                }
                NodeKind::CondNot { operand: inner } | NodeKind::CondParen { inner } => pending.push(inner),
                _ => _ = self.expand_whole(raw(node), Quoting::Word),
            }
        }
        Status::Unknown
    }
}

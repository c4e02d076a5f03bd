//! Branches and loops. One that can be decided is followed, and of any other every side is taken.

use rable::{CasePattern, Node, NodeKind};

use super::programs::builtins::file_test;
use super::state::Shell;
use super::value::{Arg, Shape, Status};
use super::walk::raw;
use super::word::Quoting;

impl Shell<'_> {
    /// `if`, with its `elif`s taken in a loop: a long chain of them is not nesting.
    pub fn conditional(&mut self, mut node: &Node) -> Status {
        let mut forks = Vec::new();
        while let NodeKind::If { condition, then_body, else_body, .. } = &node.kind {
            let exits_on_error = std::mem::take(&mut self.env.exits_on_error);
            let status = self.list(condition);
            self.env.exits_on_error = exits_on_error;
            match status {
                Status::Succeeds => {
                    self.list(then_body);
                    if let Some(body) = else_body {
                        self.never(|shell| shell.list(body));
                    }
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
                Some(last) => {
                    self.list(last);
                    break;
                }
                None => break,
            }
        }
        for fork in forks.into_iter().rev() {
            self.join(fork);
        }
        Status::Likely
    }

    pub fn case(&mut self, word: &Node, arms: &[CasePattern]) -> Status {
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

    pub fn for_loop(&mut self, variable: &str, words: &[Node], body: &Node) -> Status {
        let values = self.expand_all(words);
        let round = |shell: &mut Self, value: &Arg| {
            shell.set(variable, vec![Arg { splits: false, ..value.clone() }]);
            shell.list(body)
        };
        if values.is_empty() {
            self.never(|shell| round(shell, &Arg::unknown(Shape::Names)));
        }
        for value in &values {
            if !self.affords(1) {
                let is_name = |value: &Arg| !value.text.starts_with('-') && value.shape != Shape::Any;
                let any = Arg::unknown(if values.iter().all(is_name) { Shape::Names } else { Shape::Any });
                return self.any_number_of_times(|shell| round(shell, &any));
            }
            if value.known().is_some() {
                round(self, value)
            } else {
                self.any_number_of_times(|shell| round(shell, value))
            };
        }
        Status::Likely
    }

    /// `while` and `until`. Only a loop that reads its way through known input is followed round by round.
    pub fn repeat(&mut self, condition: &Node, body: &Node, is_while: bool) -> Status {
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
    pub fn any_number_of_times(&mut self, body: impl Fn(&mut Self) -> Status) -> Status {
        self.perhaps(&body);
        if self.affords(1) {
            self.perhaps(&body)
        } else {
            self.opaque("a loop too long to follow")
        }
        Status::Likely
    }

    /// `[[ … ]]`. Its words are expanded for the commands in them, and a lone file test is settled.
    pub fn test(&mut self, test: &Node) -> Status {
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
                    self.arithmetic(raw(left));
                    self.arithmetic(raw(right));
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

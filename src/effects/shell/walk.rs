//! Walking the syntax tree: lists, pipes and groups.

use std::rc::Rc;

use rable::{ListOperator, Node, NodeKind};

use super::state::Shell;
use super::value::{Arg, Status, Stream, UNKNOWN};
use super::{TOO_MANY_WORDS, scan};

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
                // What follows the list follows its last item.
                let mut after = after;
                for item in items.iter().rev() {
                    pending.push((&item.command, item.operator.or(after.take())));
                }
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
        if scan::has_too_many_words(script) {
            self.limit = Some(TOO_MANY_WORDS);
        }
        self.nested(|shell| shell.parse(script).map_or(Status::Unknown, |tree| shell.sequence(&tree)))
    }

    pub fn sequence(&mut self, nodes: &[Node]) -> Status {
        let mut status = Status::Succeeds;
        for node in nodes {
            status = self.list(node);
        }
        status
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
                if fork.is_none() && runs.is_none() {
                    fork = Some(self.fork());
                }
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
                if let Some(fork) = fork.take() {
                    self.join(fork);
                }
                if let Some(cwd) = stays_in {
                    self.env.cwd = cwd;
                }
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
                .compound(redirects, |shell| shell.for_loop(var, words.as_deref().unwrap_or_default(), body)),
            NodeKind::While { condition, body, redirects }
            | NodeKind::Until { condition, body, redirects } => self.compound(redirects, |shell| {
                shell.repeat(condition, body, matches!(node.kind, NodeKind::While { .. }))
            }),
            NodeKind::ForArith { init, cond, incr, body, redirects } => self.compound(redirects, |shell| {
                for expression in [init, cond, incr] {
                    shell.arithmetic(expression);
                }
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
        let (status, after_last) = self.subshell(|shell| {
            let start = shell.effects.opened.len();
            let mut piped: Option<Stream> = None;
            for stage in earlier {
                piped = Some(shell.capture(piped, |shell| shell.command(stage)).0);
            }
            if let Some(input) = piped {
                shell.streams.feed(input);
            }
            shell.streams.racing_from = Some(start);
            (shell.command(last), shell.env.clone())
        });
        // zsh runs the last stage in the shell itself, so what that sets may or may not stay.
        if self.env.may_be_zsh {
            self.perhaps(|shell| shell.env = after_last);
        }
        status
    }
}

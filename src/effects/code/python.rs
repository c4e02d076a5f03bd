//! Python's syntax tree, put in the terms of `tree`.

use std::rc::Rc;

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{self as ast, BoolOp, CmpOp, Expr, Stmt, UnaryOp};
use ruff_python_parser::Mode;

use super::tree::{Argument, Assignee, Binding, Expression, Function, Literal, Operator, Statement, TALLEST};
use super::{DEEPEST, TooDeep};

/// The variable that a comprehension fills. No script can spell it.
const COLLECTED: &str = "collected items";

/// `None` if it does not parse.
pub fn lower(source: &str) -> Result<Option<Vec<Statement>>, TooDeep> {
    check_nesting(source)?;
    // Python would decode the text as such a comment says, into other code than is seen here.
    let declares_encoding = source.lines().take(2).any(|line| {
        line.trim_start().starts_with('#')
            && line.contains("coding")
            && !line.to_lowercase().contains("utf-8")
    });
    let parsed = ruff_python_parser::parse_unchecked(source, Mode::Module.into());
    let is_readable = parsed.errors().is_empty() && !declares_encoding;
    let module = if is_readable { parsed.syntax().as_module() } else { None };
    let program = module.map(|module| FromPython::default().block(&module.body));
    // Dropping a tree recurses as deep as the tree is, and a long chain of `+` is a deep tree.
    std::mem::forget(parsed);
    Ok(program)
}

fn check_nesting(source: &str) -> Result<(), TooDeep> {
    let (mut lexer, mut depth) = (ruff_python_parser::lexer::lex(source, Mode::Module), 0_usize);
    while depth <= DEEPEST {
        match lexer.next_token() {
            TokenKind::EndOfFile => return Ok(()),
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace | TokenKind::Indent => depth += 1,
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace | TokenKind::Dedent => {
                depth = depth.saturating_sub(1)
            }
            _ => {}
        }
    }
    Err(TooDeep)
}

#[derive(Default, Clone, Copy)]
struct FromPython {
    depth: usize,
    in_generator: bool,
}

impl FromPython {
    fn deeper(self, levels: usize) -> Option<FromPython> {
        (self.depth + levels <= TALLEST).then_some(FromPython { depth: self.depth + levels, ..self })
    }

    fn block(self, statements: &[Stmt]) -> Vec<Statement> {
        let lower = |statement| self.deeper(1).and_then(|inner| inner.statement(statement));
        statements
            .iter()
            .flat_map(|statement| lower(statement).unwrap_or_else(|| vec![Statement::UNREAD]))
            .collect()
    }

    /// `None` if it is not on the allow-list.
    fn statement(self, statement: &Stmt) -> Option<Vec<Statement>> {
        let evaluate = |value: &Expr| Statement::Evaluate(self.expression(value));
        let assign = |target: &Expr, value| Statement::assign(self.target(target, Binding::Function), value);
        let bind =
            |name: &str, value| Statement::assign(Assignee::Name(name.to_owned(), Binding::Function), value);
        let possibly = |body: &[Stmt]| Statement::If(Expression::UNKNOWN, self.block(body), Vec::new());
        Some(match statement {
            Stmt::Expr(it) => vec![evaluate(&it.value)],
            Stmt::Pass(_) => Vec::new(),
            Stmt::Break(_) => vec![Statement::Break],
            Stmt::Continue(_) => vec![Statement::Continue],
            Stmt::Return(it) => vec![Statement::Return(self.optional(it.value.as_deref()))],
            Stmt::Assign(it) => {
                let (inner, mut value) = (self.deeper(it.targets.len())?, self.expression(&it.value));
                for target in &it.targets {
                    value = Expression::Assign(
                        Box::new(inner.target(target, Binding::Function)),
                        Box::new(value),
                    );
                }
                vec![Statement::Evaluate(value)]
            }
            Stmt::AugAssign(it) => vec![assign(&it.target, self.binary(&it.target, it.op, &it.value))],
            Stmt::AnnAssign(it) => {
                let assigned = it.value.iter().map(|value| assign(&it.target, self.expression(value)));
                assigned.chain([evaluate(&it.annotation)]).collect()
            }
            Stmt::Delete(it) => it.targets.iter().map(|target| assign(target, Expression::UNKNOWN)).collect(),
            Stmt::If(it) => {
                let (inner, mut otherwise) = (self.deeper(it.elif_else_clauses.len())?, Vec::new());
                for clause in it.elif_else_clauses.iter().rev() {
                    let body = inner.block(&clause.body);
                    otherwise = match &clause.test {
                        Some(test) => vec![Statement::If(inner.expression(test), body, otherwise)],
                        None => body,
                    };
                }
                vec![Statement::If(self.expression(&it.test), self.block(&it.body), otherwise)]
            }
            Stmt::For(it) if !it.is_async => {
                let target = self.target(&it.target, Binding::Function);
                vec![
                    Statement::Each(target, self.expression(&it.iter), self.block(&it.body)),
                    possibly(&it.orelse),
                ]
            }
            Stmt::While(it) => {
                let round = vec![evaluate(&it.test), possibly(&it.body)];
                vec![evaluate(&it.test), Statement::Repeat(round), possibly(&it.orelse)]
            }
            Stmt::With(it) if !it.is_async => {
                let mut body = self.deeper(it.items.len())?.block(&it.body);
                for item in it.items.iter().rev() {
                    let target =
                        item.optional_vars.as_ref().map(|target| self.target(target, Binding::Function));
                    body = vec![Statement::With(target, self.expression(&item.context_expr), body)];
                }
                body
            }
            Stmt::Try(it) => {
                let mut recovery = Vec::new();
                for ast::ExceptHandler::ExceptHandler(handler) in &it.handlers {
                    recovery.extend(handler.type_.as_deref().map(evaluate));
                    recovery.extend(handler.name.as_ref().map(|name| bind(name, Expression::UNKNOWN)));
                    recovery.push(possibly(&handler.body));
                }
                let body = [self.block(&it.body), self.block(&it.orelse)].into_iter().flatten().collect();
                [Statement::Try(body, recovery)].into_iter().chain(self.block(&it.finalbody)).collect()
            }
            Stmt::Raise(it) => {
                let raised = Expression::Other(
                    it.exc.iter().chain(&it.cause).map(|value| self.expression(value)).collect(),
                );
                vec![Statement::Evaluate(raised), Statement::Fail]
            }
            Stmt::Assert(it) => {
                let failure = vec![
                    Statement::Evaluate(Expression::Other(vec![self.optional(it.msg.as_deref())])),
                    Statement::Fail,
                ];
                vec![Statement::If(self.expression(&it.test), Vec::new(), failure)]
            }
            Stmt::Import(it) => {
                let mut statements = Vec::new();
                for alias in &it.names {
                    let (module, top) = (alias.name.as_str(), alias.name.split('.').next()?);
                    statements.extend(
                        (top != module).then(|| Statement::Evaluate(Expression::Import(module.to_owned()))),
                    );
                    statements.push(match &alias.asname {
                        Some(name) => bind(name, Expression::Import(module.to_owned())),
                        None => bind(top, Expression::Import(top.to_owned())),
                    });
                }
                statements
            }
            Stmt::ImportFrom(it) if it.level == 0 => {
                let module = Expression::Import(it.module.as_ref()?.to_string());
                let one = |alias: &ast::Alias| {
                    bind(alias.asname.as_ref().unwrap_or(&alias.name), module.clone().member(&alias.name))
                };
                it.names.iter().map(one).collect()
            }
            Stmt::Global(it) => it.names.iter().map(|name| Statement::Global(name.to_string())).collect(),
            Stmt::FunctionDef(it)
                if !it.is_async && it.decorator_list.is_empty() && it.type_params.is_none() =>
            {
                let annotations = it
                    .parameters
                    .iter()
                    .filter_map(|parameter| parameter.annotation())
                    .chain(it.returns.as_deref());
                annotations
                    .map(evaluate)
                    .chain([bind(&it.name, self.function(Some(&it.parameters), self.block(&it.body)))])
                    .collect()
            }
            _ => return None,
        })
    }

    fn function(self, given: Option<&ast::Parameters>, body: Vec<Statement>) -> Expression {
        let mut parameters = Vec::new();
        for parameter in given.into_iter().flatten() {
            let target = Assignee::Name(parameter.name().to_string(), Binding::Block);
            let target = if parameter.is_variadic() { Assignee::Rest(Box::new(target)) } else { target };
            parameters.push((target, parameter.default().map(|default| self.expression(default))));
        }
        Expression::Function(Rc::new(Function { parameters, body }))
    }

    fn target(self, target: &Expr, binding: Binding) -> Assignee {
        let Some(inner) = self.deeper(1) else { return Assignee::Unread };
        match target {
            Expr::Name(it) => Assignee::Name(it.id.to_string(), binding),
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                Assignee::Items(elts.iter().map(|item| inner.target(item, binding)).collect())
            }
            Expr::Starred(it) => Assignee::Rest(Box::new(inner.target(&it.value, binding))),
            Expr::Subscript(it) => Assignee::Entry(inner.expression(&it.value), inner.expression(&it.slice)),
            // Scripts rewrap their output to choose its encoding.
            Expr::Attribute(it) if it.attr.as_str() == "stdout" || it.attr.as_str() == "stderr" => {
                Assignee::Entry(inner.expression(&it.value), Expression::text(&it.attr))
            }
            _ => Assignee::Unread,
        }
    }

    fn optional(self, expression: Option<&Expr>) -> Expression {
        expression.map_or(Expression::NOTHING, |expression| self.expression(expression))
    }

    fn all<'e>(self, expressions: impl IntoIterator<Item = &'e Expr>) -> Vec<Expression> {
        expressions.into_iter().map(|expression| self.expression(expression)).collect()
    }

    fn expression(self, expression: &Expr) -> Expression {
        self.deeper(1).and_then(|inner| inner.allowed_expression(expression)).unwrap_or(Expression::Unread)
    }

    fn allowed_expression(self, expression: &Expr) -> Option<Expression> {
        let boxed = |expression: &Expr| Box::new(self.expression(expression));
        Some(match expression {
            Expr::Name(it) => Expression::Name(it.id.to_string()),
            // Half a surrogate pair is read as this character.
            Expr::StringLiteral(it) if it.value.to_str().contains('\u{fffd}') => {
                Expression::Plain(Vec::new())
            }
            Expr::StringLiteral(it) => Expression::text(it.value.to_str()),
            Expr::NumberLiteral(it) => Expression::Constant(
                it.value.as_int().and_then(ast::Int::as_i64).map_or(Literal::Plain, Literal::Number),
            ),
            Expr::BooleanLiteral(it) => Expression::Constant(Literal::Truth(it.value)),
            Expr::NoneLiteral(_) => Expression::NOTHING,
            Expr::BytesLiteral(_) | Expr::EllipsisLiteral(_) => Expression::UNKNOWN,
            Expr::FString(it) => {
                let mut parts = Vec::new();
                for part in &it.value {
                    match part {
                        ast::FStringPart::Literal(text) => parts.push(Expression::text(text)),
                        ast::FStringPart::FString(inner) => parts.extend(self.interpolated(&inner.elements)),
                    }
                }
                Expression::Format(parts)
            }
            Expr::Attribute(it) => self.expression(&it.value).member(&it.attr),
            Expr::Subscript(it) => match &*it.slice {
                Expr::Slice(ends) if ends.step.is_none() => {
                    let [from, to] = [&ends.lower, &ends.upper].map(|end| self.optional(end.as_deref()));
                    Expression::Slice(Box::new([self.expression(&it.value), from, to]))
                }
                key => Expression::Index(boxed(&it.value), boxed(key)),
            },
            Expr::Slice(it) => Expression::Other(
                self.all([&it.lower, &it.upper, &it.step].into_iter().flatten().map(|end| &**end)),
            ),
            Expr::Call(it) => Expression::Call(boxed(&it.func), self.arguments(&it.arguments)),
            Expr::BinOp(it) => self.binary(&it.left, it.op, &it.right),
            Expr::UnaryOp(it) => match it.op {
                UnaryOp::Not => self.expression(&it.operand).not(),
                UnaryOp::USub => {
                    let zero = Expression::Constant(Literal::Number(0));
                    Expression::Binary(Operator::Subtract, Box::new([zero, self.expression(&it.operand)]))
                }
                _ => Expression::Other(self.all([&*it.operand])),
            },
            Expr::BoolOp(it) => {
                let sides = self.deeper(it.values.len())?.all(&it.values).into_iter();
                sides.reduce(|left, right| {
                    Expression::Logical(it.op == BoolOp::And, Box::new([left, right]))
                })?
            }
            Expr::Compare(it) => match (&*it.ops, &*it.comparators) {
                ([operator], [right]) => self.comparison(&it.left, *operator, right),
                _ => Expression::Plain(self.all([&*it.left].into_iter().chain(&it.comparators))),
            },
            Expr::If(it) => Expression::Choice(Box::new(
                [&it.test, &it.body, &it.orelse].map(|part| self.expression(part)),
            )),
            Expr::Named(it) if !self.in_generator => {
                Expression::Assign(Box::new(self.target(&it.target, Binding::Function)), boxed(&it.value))
            }
            Expr::Lambda(it) => {
                self.function(it.parameters.as_deref(), vec![Statement::Return(self.expression(&it.body))])
            }
            Expr::List(ast::ExprList { elts, .. }) | Expr::Tuple(ast::ExprTuple { elts, .. }) => {
                if elts.iter().any(Expr::is_starred_expr) {
                    Expression::Other(self.all(elts))
                } else {
                    Expression::List(self.all(elts))
                }
            }
            Expr::Set(it) => Expression::Other(self.all(&it.elts)),
            Expr::Starred(it) => self.expression(&it.value),
            Expr::Dict(it) => {
                let entry =
                    |item: &ast::DictItem| (self.optional(item.key.as_ref()), self.expression(&item.value));
                Expression::Table(it.items.iter().map(entry).collect())
            }
            Expr::ListComp(it) => self.comprehension(&it.generators, self.expression(&it.elt))?,
            Expr::SetComp(it) => {
                Expression::Other(vec![self.comprehension(&it.generators, self.expression(&it.elt))?])
            }
            Expr::DictComp(it) => {
                let entry =
                    Expression::Other(vec![self.optional(it.key.as_deref()), self.expression(&it.value)]);
                Expression::Other(vec![self.comprehension(&it.generators, entry)?])
            }
            // It runs when its items are asked for, as a function that has been handed on does.
            Expr::Generator(it) => {
                let inner = FromPython { in_generator: true, ..self };
                let items = inner.comprehension(&it.generators, inner.expression(&it.elt))?;
                Expression::Other(vec![self.function(None, vec![Statement::Return(items)])])
            }
            _ => return None,
        })
    }

    fn interpolated(self, elements: &ast::InterpolatedStringElements) -> Vec<Expression> {
        let part = |element: &ast::InterpolatedStringElement| match element {
            ast::InterpolatedStringElement::Literal(text) => Expression::text(&text.value),
            ast::InterpolatedStringElement::Interpolation(it) => {
                let mut parts = vec![self.expression(&it.expression)];
                parts.extend(it.format_spec.iter().flat_map(|spec| self.interpolated(&spec.elements)));
                let is_bare = it.format_spec.is_none()
                    && it.debug_text.is_none()
                    && it.conversion == ast::ConversionFlag::None;
                if is_bare { parts.remove(0) } else { Expression::Plain(parts) }
            }
        };
        elements.iter().map(part).collect()
    }

    fn arguments(self, arguments: &ast::Arguments) -> Vec<Argument> {
        let positional = arguments.args.iter().map(|value| match value {
            Expr::Starred(_) => Argument::Spread(self.expression(value)),
            _ => Argument::Positional(self.expression(value)),
        });
        let named = arguments.keywords.iter().map(|keyword| match &keyword.arg {
            Some(name) => Argument::Named(name.to_string(), self.expression(&keyword.value)),
            None => Argument::Spread(self.expression(&keyword.value)),
        });
        positional.chain(named).collect()
    }

    fn binary(self, left: &Expr, operator: ast::Operator, right: &Expr) -> Expression {
        let sides = [self.expression(left), self.expression(right)];
        match operator {
            ast::Operator::Add => Expression::Binary(Operator::Add, Box::new(sides)),
            ast::Operator::Sub => Expression::Binary(Operator::Subtract, Box::new(sides)),
            ast::Operator::Div => Expression::Binary(Operator::Divide, Box::new(sides)),
            ast::Operator::Mod if left.is_string_literal_expr() => Expression::Plain(sides.into()),
            _ => Expression::Other(sides.into()),
        }
    }

    fn comparison(self, left: &Expr, operator: CmpOp, right: &Expr) -> Expression {
        let sides = Box::new([self.expression(left), self.expression(right)]);
        let (operator, is_negated) = match operator {
            CmpOp::Is | CmpOp::IsNot if !right.is_none_literal_expr() => {
                return Expression::Plain(sides.to_vec());
            }
            CmpOp::Eq | CmpOp::Is => (Operator::Equal, false),
            CmpOp::NotEq | CmpOp::IsNot => (Operator::Equal, true),
            CmpOp::Lt => (Operator::Less, false),
            CmpOp::GtE => (Operator::Less, true),
            CmpOp::Gt => (Operator::Greater, false),
            CmpOp::LtE => (Operator::Greater, true),
            CmpOp::In => (Operator::In, false),
            CmpOp::NotIn => (Operator::In, true),
        };
        let comparison = Expression::Binary(operator, sides);
        if is_negated { comparison.not() } else { comparison }
    }

    /// The loops that append each item to a new list.
    fn comprehension(self, generators: &[ast::Comprehension], item: Expression) -> Option<Expression> {
        let inner = self.deeper(generators.iter().map(|generator| 1 + generator.ifs.len()).sum())?;
        let collected = Expression::Name(COLLECTED.to_owned());
        let append =
            Expression::Call(Box::new(collected.clone().member("append")), vec![Argument::Positional(item)]);
        let mut body = Statement::Evaluate(append);
        for generator in generators.iter().rev() {
            for test in generator.ifs.iter().rev() {
                body = Statement::If(inner.expression(test), vec![body], Vec::new());
            }
            body = Statement::Each(
                inner.target(&generator.target, Binding::Block),
                inner.expression(&generator.iter),
                vec![body],
            );
        }
        let start = Statement::assign(
            Assignee::Name(COLLECTED.to_owned(), Binding::Block),
            Expression::List(Vec::new()),
        );
        Some(Expression::Computed(vec![start, body], Box::new(collected)))
    }
}

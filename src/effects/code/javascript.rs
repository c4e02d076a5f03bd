//! JavaScript's syntax tree, put in the terms of `tree`.

use std::rc::Rc;

use oxc_allocator::Allocator;
use oxc_ast::ast::{
    self, BinaryOperator, Expression as Js, LogicalOperator, Statement as JsStatement, UnaryOperator,
};
use oxc_span::SourceType;

use super::tree::{Argument, Assignee, Binding, Expression, Function, Literal, Operator, Statement, TALLEST};
use super::{DEEPEST, TooDeep};

/// The parser recurses without a limit, at most once for each byte. The stack is only reserved.
const STACK_PER_BYTE: usize = 4 << 10;
const SPARE_STACK: usize = 1 << 20;

/// `None` if it does not parse.
pub fn lower(source: &str) -> Result<Option<Vec<Statement>>, TooDeep> {
    check_nesting(source)?;
    let stack = SPARE_STACK + source.len() * STACK_PER_BYTE;
    Ok(stacker::maybe_grow(stack, stack, || {
        let allocator = Allocator::default();
        let parsed = oxc_parser::Parser::new(&allocator, source, SourceType::unambiguous()).parse();
        (!parsed.panicked && parsed.diagnostics.is_empty())
            .then(|| FromJavaScript { depth: 0 }.block(&parsed.program.body))
    }))
}

/// Brackets outside quotes. The parser has no lexer to ask, and nested arrow functions cost it dearly.
fn check_nesting(source: &str) -> Result<(), TooDeep> {
    let (mut depth, mut quote, mut bytes) = (0_usize, None, source.bytes());
    while let Some(byte) = bytes.next() {
        match (byte, quote) {
            (b'\\', _) => _ = bytes.next(),
            (b'\n', Some(b'"' | b'\'')) => quote = None,
            (_, Some(open)) if byte == open => quote = None,
            (_, Some(_)) => {}
            (b'"' | b'\'' | b'`', None) => quote = Some(byte),
            (b'(' | b'[' | b'{', None) if depth == DEEPEST => return Err(TooDeep),
            (b'(' | b'[' | b'{', None) => depth += 1,
            (b')' | b']' | b'}', None) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct FromJavaScript {
    depth: usize,
}

impl FromJavaScript {
    fn deeper(self) -> Option<FromJavaScript> {
        (self.depth < TALLEST).then_some(FromJavaScript { depth: self.depth + 1 })
    }

    /// Functions and imports are there from the start of their block.
    fn block(self, statements: &[JsStatement]) -> Vec<Statement> {
        let (hoisted, others): (Vec<_>, Vec<_>) = statements.iter().partition(|statement| {
            matches!(statement, JsStatement::FunctionDeclaration(_) | JsStatement::ImportDeclaration(_))
        });
        hoisted.into_iter().chain(others).flat_map(|statement| self.statement(statement)).collect()
    }

    fn statement(self, statement: &JsStatement) -> Vec<Statement> {
        self.deeper()
            .and_then(|inner| inner.allowed_statement(statement))
            .unwrap_or_else(|| vec![Statement::UNREAD])
    }

    fn allowed_statement(self, statement: &JsStatement) -> Option<Vec<Statement>> {
        let evaluate = |value: &Js| Statement::Evaluate(self.expression(value));
        let scoped = |body: &[JsStatement]| Statement::Block(self.block(body));
        let possibly = |body| Statement::If(Expression::UNKNOWN, self.statement(body), Vec::new());
        Some(match statement {
            JsStatement::ExpressionStatement(it) => vec![evaluate(&it.expression)],
            JsStatement::EmptyStatement(_) => Vec::new(),
            JsStatement::BlockStatement(it) => vec![scoped(&it.body)],
            JsStatement::VariableDeclaration(it) => self.declaration(it),
            JsStatement::FunctionDeclaration(it) => {
                let name = Assignee::Name(it.id.as_ref()?.name.to_string(), Binding::Hoisted);
                vec![Statement::assign(name, self.plain_function(it)?)]
            }
            JsStatement::BreakStatement(it) if it.label.is_none() => vec![Statement::Break],
            JsStatement::ContinueStatement(it) if it.label.is_none() => vec![Statement::Continue],
            JsStatement::ReturnStatement(it) => vec![Statement::Return(self.optional(it.argument.as_ref()))],
            JsStatement::ThrowStatement(it) => {
                vec![
                    Statement::Evaluate(Expression::Other(vec![self.expression(&it.argument)])),
                    Statement::Fail,
                ]
            }
            JsStatement::IfStatement(it) => {
                let otherwise = it.alternate.as_ref().map_or(Vec::new(), |body| self.statement(body));
                let [then, otherwise] =
                    [self.statement(&it.consequent), otherwise].map(|body| vec![Statement::Block(body)]);
                vec![Statement::If(self.expression(&it.test), then, otherwise)]
            }
            JsStatement::ForOfStatement(it) if !it.r#await => {
                vec![Statement::Each(
                    self.loop_target(&it.left)?,
                    self.expression(&it.right),
                    self.statement(&it.body),
                )]
            }
            JsStatement::ForInStatement(it) => {
                let keys = Expression::Other(vec![self.expression(&it.right)]);
                vec![Statement::Each(self.loop_target(&it.left)?, keys, self.statement(&it.body))]
            }
            JsStatement::ForStatement(it) => {
                let mut all = match &it.init {
                    Some(ast::ForStatementInit::VariableDeclaration(declaration)) => {
                        self.declaration(declaration)
                    }
                    Some(start) => vec![evaluate(start.as_expression()?)],
                    None => Vec::new(),
                };
                let steps = it
                    .update
                    .iter()
                    .chain(&it.test)
                    .map(|step| Statement::If(Expression::UNKNOWN, vec![evaluate(step)], Vec::new()));
                all.push(Statement::Repeat(vec![Statement::Block(
                    steps.chain([possibly(&it.body)]).collect(),
                )]));
                vec![Statement::Block(all)]
            }
            JsStatement::WhileStatement(it) => {
                vec![Statement::Repeat(vec![Statement::Block(vec![evaluate(&it.test), possibly(&it.body)])])]
            }
            JsStatement::TryStatement(it) => {
                let mut recovery = Vec::new();
                if let Some(handler) = &it.handler {
                    let caught =
                        handler.param.as_ref().map(|caught| self.pattern(&caught.pattern, Binding::Block));
                    recovery.extend(caught.map(|target| Statement::assign(target, Expression::UNKNOWN)));
                    recovery.push(scoped(&handler.body.body));
                }
                let attempt = Statement::Try(vec![scoped(&it.block.body)], vec![Statement::Block(recovery)]);
                [attempt].into_iter().chain(it.finalizer.as_ref().map(|last| scoped(&last.body))).collect()
            }
            JsStatement::ImportDeclaration(it) => {
                let module = Expression::Import(it.source.value.to_string());
                let mut all = vec![Statement::Evaluate(module.clone())];
                for specifier in it.specifiers.iter().flatten() {
                    let value = match specifier {
                        ast::ImportDeclarationSpecifier::ImportSpecifier(one) => {
                            module.clone().member(&one.imported.name())
                        }
                        _ => module.clone(),
                    };
                    all.push(Statement::assign(
                        Assignee::Name(specifier.local().name.to_string(), Binding::Block),
                        value,
                    ));
                }
                all
            }
            _ => return None,
        })
    }

    fn declaration(self, declaration: &ast::VariableDeclaration) -> Vec<Statement> {
        let binding = if declaration.kind.is_var() { Binding::Hoisted } else { Binding::Block };
        // `var x;` leaves the variable as it is, which at the top may be one of Node's modules.
        let declared =
            declaration.declarations.iter().filter(|one| one.init.is_some() || binding == Binding::Block);
        declared
            .map(|one| Statement::assign(self.pattern(&one.id, binding), self.optional(one.init.as_ref())))
            .collect()
    }

    fn loop_target(self, left: &ast::ForStatementLeft) -> Option<Assignee> {
        match left {
            ast::ForStatementLeft::VariableDeclaration(it) => {
                let binding = if it.kind.is_var() { Binding::Hoisted } else { Binding::Block };
                Some(self.pattern(&it.declarations.first().filter(|one| one.init.is_none())?.id, binding))
            }
            other => self.place(other.as_simple_assignment_target()?),
        }
    }

    fn pattern(self, pattern: &ast::BindingPattern, binding: Binding) -> Assignee {
        let Some(inner) = self.deeper() else { return Assignee::Unread };
        let rest =
            |rest: &ast::BindingRestElement| Assignee::Rest(Box::new(inner.pattern(&rest.argument, binding)));
        match pattern {
            ast::BindingPattern::BindingIdentifier(it) => Assignee::Name(it.name.to_string(), binding),
            ast::BindingPattern::AssignmentPattern(it) => {
                Assignee::OrElse(Box::new(inner.pattern(&it.left, binding)), inner.expression(&it.right))
            }
            ast::BindingPattern::ArrayPattern(it) => {
                let item = |item: &Option<_>| {
                    item.as_ref().map_or(Assignee::Members(Vec::new()), |item| inner.pattern(item, binding))
                };
                Assignee::Items(it.elements.iter().map(item).chain(it.rest.as_deref().map(rest)).collect())
            }
            ast::BindingPattern::ObjectPattern(it) => {
                let member = |property: &ast::BindingProperty| {
                    if property.computed {
                        return None;
                    }
                    let name = property.key.static_name()?;
                    Some((name.into_owned(), inner.pattern(&property.value, binding)))
                };
                let members: Option<Vec<_>> = it.properties.iter().map(member).collect();
                match members {
                    Some(members) if it.rest.is_none() => Assignee::Members(members),
                    _ => Assignee::Unread,
                }
            }
        }
    }

    fn place(self, target: &ast::SimpleAssignmentTarget) -> Option<Assignee> {
        if let ast::SimpleAssignmentTarget::AssignmentTargetIdentifier(it) = target {
            return Some(Assignee::Name(it.name.to_string(), Binding::Visible));
        }
        match self.member(target.as_member_expression()?)? {
            Expression::Member(object, name) => Some(Assignee::Entry(*object, Expression::text(&name))),
            Expression::Index(object, key) => Some(Assignee::Entry(*object, *key)),
            _ => None,
        }
    }

    fn plain_function(self, function: &ast::Function) -> Option<Expression> {
        if function.r#async || function.generator {
            return None;
        }
        let body = function.body.as_ref()?;
        Some(self.function(&function.params, self.block(&body.statements)))
    }

    fn function(self, given: &ast::FormalParameters, body: Vec<Statement>) -> Expression {
        let mut parameters = Vec::new();
        for parameter in &given.items {
            let target = self.pattern(&parameter.pattern, Binding::Block);
            parameters.push(match &parameter.initializer {
                Some(default) => (Assignee::OrElse(Box::new(target), self.expression(default)), None),
                None => (target, None),
            });
        }
        if let Some(rest) = &given.rest {
            parameters
                .push((Assignee::Rest(Box::new(self.pattern(&rest.rest.argument, Binding::Block))), None));
        }
        Expression::Function(Rc::new(Function { parameters, body }))
    }

    fn optional(self, expression: Option<&Js>) -> Expression {
        expression.map_or(Expression::NOTHING, |expression| self.expression(expression))
    }

    fn expression(self, expression: &Js) -> Expression {
        self.deeper().and_then(|inner| inner.allowed_expression(expression)).unwrap_or(Expression::Unread)
    }

    fn allowed_expression(self, expression: &Js) -> Option<Expression> {
        Some(match expression {
            Js::Identifier(it) => Expression::Name(it.name.to_string()),
            Js::StringLiteral(it) if it.lone_surrogates => Expression::Constant(Literal::Plain),
            Js::StringLiteral(it) => Expression::text(&it.value),
            Js::NumericLiteral(it) if it.value.fract() == 0.0 && it.value < 1e15 => {
                Expression::Constant(Literal::Number(it.value as i64))
            }
            Js::NumericLiteral(_) | Js::BigIntLiteral(_) => Expression::Constant(Literal::Plain),
            Js::RegExpLiteral(_) => Expression::UNKNOWN,
            Js::BooleanLiteral(it) => Expression::Constant(Literal::Truth(it.value)),
            Js::NullLiteral(_) => Expression::NOTHING,
            Js::TemplateLiteral(it) => {
                let mut parts = Vec::new();
                for (index, text) in it.quasis.iter().enumerate() {
                    if text.lone_surrogates {
                        return None;
                    }
                    parts.push(Expression::text(text.value.cooked.as_ref()?));
                    parts.extend(it.expressions.get(index).map(|value| self.expression(value)));
                }
                Expression::Format(parts)
            }
            Js::ParenthesizedExpression(it) => self.expression(&it.expression),
            Js::SequenceExpression(it) => {
                let (last, earlier) = it.expressions.split_last()?;
                let earlier = earlier.iter().map(|step| Statement::Evaluate(self.expression(step)));
                Expression::Computed(earlier.collect(), Box::new(self.expression(last)))
            }
            Js::ArrayExpression(it) => {
                let item = |item: &ast::ArrayExpressionElement| match item {
                    ast::ArrayExpressionElement::SpreadElement(spread) => self.expression(&spread.argument),
                    other => self.optional(other.as_expression()),
                };
                let items = it.elements.iter().map(item).collect();
                if it.elements.iter().all(|item| item.is_expression()) {
                    Expression::List(items)
                } else {
                    Expression::Other(items)
                }
            }
            Js::ObjectExpression(it) => Expression::Table(
                it.properties.iter().map(|property| self.entry(property)).collect::<Option<_>>()?,
            ),
            Js::FunctionExpression(it) if it.id.is_none() => self.plain_function(it)?,
            Js::ArrowFunctionExpression(it) if !it.r#async => {
                let body = match &it.body {
                    ast::ArrowFunctionBody::FunctionBody(body) => self.block(&body.statements),
                    value => vec![Statement::Return(self.expression(value.as_expression()?))],
                };
                self.function(&it.params, body)
            }
            Js::CallExpression(it) => self.call(&it.callee, &it.arguments)?,
            Js::NewExpression(it) => self.call(&it.callee, &it.arguments)?,
            Js::ChainExpression(it) => {
                let whole = match &it.expression {
                    ast::ChainElement::CallExpression(call) => self.call(&call.callee, &call.arguments)?,
                    other => self.member(other.as_member_expression()?)?,
                };
                Expression::Choice(Box::new([Expression::UNKNOWN, whole, Expression::NOTHING]))
            }
            Js::ConditionalExpression(it) => Expression::Choice(Box::new(
                [&it.test, &it.consequent, &it.alternate].map(|part| self.expression(part)),
            )),
            Js::LogicalExpression(it) => {
                logical(it.operator, self.expression(&it.left), self.expression(&it.right))
            }
            Js::BinaryExpression(it) => {
                binary(it.operator, self.expression(&it.left), self.expression(&it.right))
            }
            Js::UnaryExpression(it) => match (it.operator, self.expression(&it.argument)) {
                (UnaryOperator::LogicalNot, operand) => operand.not(),
                (UnaryOperator::UnaryNegation, operand) => {
                    binary(BinaryOperator::Subtraction, Expression::Constant(Literal::Number(0)), operand)
                }
                (UnaryOperator::Delete, Expression::Member(object, name)) => assign(
                    Assignee::Entry(*object, Expression::text(&name)),
                    Expression::Constant(Literal::Plain),
                ),
                (UnaryOperator::Delete, Expression::Index(object, key)) => {
                    assign(Assignee::Entry(*object, *key), Expression::Constant(Literal::Plain))
                }
                (UnaryOperator::Delete, _) => return None,
                (_, operand) => Expression::Plain(vec![operand]),
            },
            Js::UpdateExpression(it) => {
                assign(self.place(&it.argument)?, Expression::Constant(Literal::Plain))
            }
            Js::AssignmentExpression(it) => {
                let place = it.left.as_simple_assignment_target()?;
                let (target, value) = (self.place(place)?, self.expression(&it.right));
                // A member's old value is not lowered a second time, since that would double with each level.
                let old = match &target {
                    Assignee::Name(name, _) => Expression::Name(name.clone()),
                    _ => Expression::Index(Box::new(Expression::UNKNOWN), Box::new(Expression::UNKNOWN)),
                };
                match (it.operator.to_binary_operator(), it.operator.to_logical_operator()) {
                    (Some(operator), _) => assign(target, binary(operator, old, value)),
                    (_, Some(operator)) => logical(operator, old, assign(target, value)),
                    _ => assign(target, value),
                }
            }
            other => self.member(other.as_member_expression()?)?,
        })
    }

    fn entry(self, property: &ast::ObjectPropertyKind) -> Option<(Expression, Expression)> {
        match property {
            // A number for a key leaves the table unknown, and is no method's name.
            ast::ObjectPropertyKind::SpreadProperty(it) => {
                Some((Expression::Constant(Literal::Number(0)), self.expression(&it.argument)))
            }
            ast::ObjectPropertyKind::ObjectProperty(it) if it.kind == ast::PropertyKind::Init => {
                let key = if it.computed {
                    self.expression(it.key.as_expression()?)
                } else {
                    Expression::text(&it.key.static_name()?)
                };
                Some((key, self.expression(&it.value)))
            }
            ast::ObjectPropertyKind::ObjectProperty(_) => None,
        }
    }

    fn member(self, member: &ast::MemberExpression) -> Option<Expression> {
        let object = self.expression(member.object());
        match member {
            ast::MemberExpression::StaticMemberExpression(it) => Some(object.member(&it.property.name)),
            ast::MemberExpression::ComputedMemberExpression(it) => {
                Some(Expression::Index(Box::new(object), Box::new(self.expression(&it.expression))))
            }
            ast::MemberExpression::PrivateFieldExpression(_) => None,
        }
    }

    fn call(self, callee: &Js, arguments: &[ast::Argument]) -> Option<Expression> {
        let argument = |argument: &ast::Argument| match argument {
            ast::Argument::SpreadElement(spread) => Some(Argument::Spread(self.expression(&spread.argument))),
            other => Some(Argument::Positional(self.expression(other.as_expression()?))),
        };
        Some(Expression::Call(
            Box::new(self.expression(callee)),
            arguments.iter().map(argument).collect::<Option<_>>()?,
        ))
    }
}

fn assign(target: Assignee, value: Expression) -> Expression {
    Expression::Assign(Box::new(target), Box::new(value))
}

fn logical(operator: LogicalOperator, left: Expression, right: Expression) -> Expression {
    match operator {
        LogicalOperator::And => Expression::Logical(true, Box::new([left, right])),
        LogicalOperator::Or => Expression::Logical(false, Box::new([left, right])),
        LogicalOperator::Coalesce => {
            Expression::Logical(false, Box::new([Expression::Other(vec![left]), right]))
        }
    }
}

fn binary(operator: BinaryOperator, left: Expression, right: Expression) -> Expression {
    let (operator, is_negated) = match operator {
        BinaryOperator::Addition => (Operator::Add, false),
        BinaryOperator::Subtraction => (Operator::Subtract, false),
        BinaryOperator::Equality | BinaryOperator::StrictEquality => (Operator::Equal, false),
        BinaryOperator::Inequality | BinaryOperator::StrictInequality => (Operator::Equal, true),
        BinaryOperator::LessThan => (Operator::Less, false),
        BinaryOperator::GreaterEqualThan => (Operator::Less, true),
        BinaryOperator::GreaterThan => (Operator::Greater, false),
        BinaryOperator::LessEqualThan => (Operator::Greater, true),
        _ => return Expression::Plain(vec![left, right]),
    };
    let result = Expression::Binary(operator, Box::new([left, right]));
    if is_negated { result.not() } else { result }
}

//! The small language that Python and JavaScript are both put in.

use std::rc::Rc;

/// A chain of operators is a deep tree without being nested. Past this depth it is not read.
pub const TALLEST: usize = 150;

#[derive(Clone)]
pub enum Statement {
    Evaluate(Expression),
    If(Expression, Vec<Statement>, Vec<Statement>),
    Each(Assignee, Expression, Vec<Statement>),
    /// A loop whose rounds cannot be counted.
    Repeat(Vec<Statement>),
    /// It has variables of its own.
    Block(Vec<Statement>),
    /// A body that may stop at any point, and what may run if it does.
    Try(Vec<Statement>, Vec<Statement>),
    /// Python's `with`, which closes its file.
    With(Option<Assignee>, Expression, Vec<Statement>),
    /// Python's `global`.
    Global(String),
    Return(Expression),
    Break,
    Continue,
    /// Raises or throws.
    Fail,
}

#[derive(Clone)]
pub enum Expression {
    Constant(Literal),
    Name(String),
    Import(String),
    Member(Box<Expression>, String),
    Index(Box<Expression>, Box<Expression>),
    /// What is sliced, from where and to where.
    Slice(Box<[Expression; 3]>),
    Call(Box<Expression>, Vec<Argument>),
    Binary(Operator, Box<[Expression; 2]>),
    Not(Box<Expression>),
    /// `and` with `true`, `or` with `false`: the second runs if the first has this truth.
    Logical(bool, Box<[Expression; 2]>),
    /// A test, and the value for each outcome.
    Choice(Box<[Expression; 3]>),
    /// Its parts as one text.
    Format(Vec<Expression>),
    List(Vec<Expression>),
    Table(Vec<(Expression, Expression)>),
    Function(Rc<Function>),
    Assign(Box<Assignee>, Box<Expression>),
    /// Statements with variables of their own, and then a value.
    Computed(Vec<Statement>, Box<Expression>),
    /// A number, a text or a truth that is not worked out, made from these.
    Plain(Vec<Expression>),
    /// Any other value that is not worked out, which may hold these.
    Other(Vec<Expression>),
    /// Syntax that is not on the allow-list.
    Unread,
}

#[derive(Clone)]
pub enum Literal {
    Unknown,
    /// A number, a text or a truth that is not known.
    Plain,
    Nothing,
    Truth(bool),
    Number(i64),
    Text(Rc<str>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Add,
    Subtract,
    Divide,
    Equal,
    Less,
    Greater,
    In,
}

#[derive(Clone)]
pub enum Argument {
    Positional(Expression),
    Named(String, Expression),
    Spread(Expression),
}

#[derive(Clone)]
pub enum Assignee {
    Name(String, Binding),
    /// Takes the items of a list in order.
    Items(Vec<Assignee>),
    /// Takes the named members of an object.
    Members(Vec<(String, Assignee)>),
    /// Takes a value that is not worked out, such as the rest of a list.
    Rest(Box<Assignee>),
    /// Takes the expression if the value is missing.
    OrElse(Box<Assignee>, Expression),
    /// A container and a key.
    Entry(Expression, Expression),
    Unread,
}

/// Which variable a name is bound to.
#[derive(Clone, Copy, PartialEq)]
pub enum Binding {
    /// One of the innermost block.
    Block,
    /// One of the innermost function.
    Function,
    /// The innermost function's if it has one, else one of the innermost block. A use beyond that block is opaque.
    Hoisted,
    /// Whichever the name means here.
    Visible,
}

#[derive(Default)]
pub struct Function {
    /// Each with Python's default, which is worked out when the function is made.
    pub parameters: Vec<(Assignee, Option<Expression>)>,
    pub body: Vec<Statement>,
}

impl Expression {
    pub const NOTHING: Expression = Expression::Constant(Literal::Nothing);
    pub const UNKNOWN: Expression = Expression::Constant(Literal::Unknown);

    pub fn text(text: &str) -> Expression {
        Expression::Constant(Literal::Text(text.into()))
    }

    pub fn not(self) -> Expression {
        Expression::Not(Box::new(self))
    }

    pub fn member(self, name: &str) -> Expression {
        Expression::Member(Box::new(self), name.to_owned())
    }
}

impl Statement {
    pub const UNREAD: Statement = Statement::Evaluate(Expression::Unread);

    pub fn assign(target: Assignee, value: Expression) -> Statement {
        Statement::Evaluate(Expression::Assign(Box::new(target), Box::new(value)))
    }
}

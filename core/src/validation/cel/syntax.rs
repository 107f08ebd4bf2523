//! The tree of a parsed expression. Chains are flat, so that only real nesting uses the stack.

use super::library::Function;

#[derive(Debug)]
pub(super) enum Expr {
    Literal(Literal),
    SelfValue,
    OldSelf,
    /// A macro's variable, counted from the outermost.
    Variable(usize),
    List(Vec<Entry<Expr>>),
    Map(Vec<Entry<(Expr, Expr)>>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    /// `||` if `decisive` is true, and otherwise `&&`.
    Logic {
        decisive: bool,
        terms: Vec<Expr>,
    },
    /// Conditions with their results, and the result when none holds.
    Conditional(Vec<(Expr, Expr)>, Box<Expr>),
    /// Operators of one precedence, from left to right.
    Operations(Box<Expr>, Vec<(Operator, Expr)>),
    Call(Function, Vec<Expr>),
    Chain(Box<Expr>, Vec<Link>),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Literal {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    Str(String),
    Bytes(Vec<u8>),
    Type(&'static str),
}

/// A part of a list or map literal. An optional one is left out when it has no value.
#[derive(Debug)]
pub(super) struct Entry<T> {
    pub(super) optional: bool,
    pub(super) content: T,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// What follows a value.
#[derive(Debug)]
pub(super) enum Link {
    Select {
        name: String,
        optional: bool,
    },
    /// The last selection inside `has()`.
    Has(String),
    Index {
        index: Expr,
        optional: bool,
    },
    Call(Function, Vec<Expr>),
    /// `or`, or with `unwraps`, `orValue`. The fallback is evaluated only when it is needed.
    Or {
        fallback: Expr,
        unwraps: bool,
    },
    Loop(Box<Loop>),
}

/// A macro that binds variables.
#[derive(Debug)]
pub(super) struct Loop {
    pub(super) kind: LoopKind,
    /// It binds the index or key, and then the value.
    pub(super) two_variables: bool,
    pub(super) filter: Option<Expr>,
    pub(super) body: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LoopKind {
    All,
    Exists,
    ExistsOne,
    Filter,
    ToList,
    ToMap,
    ToMapEntries,
    SortBy,
    OptMap,
    OptFlatMap,
}

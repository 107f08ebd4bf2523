//! The tree of a parsed expression. Chains are flat, so that only real nesting uses the stack.

mod lexer;
mod macros;
mod names;
mod parser;

use std::sync::OnceLock;

pub(crate) use lexer::unescaped;
pub(super) use parser::parse;

use super::environment::Input;
use super::library::{Instance, Style};
use super::types::Type;
use crate::text::pattern::LazyPattern;

/// The number of an [`Expr`] or a [`Link`], by which its position and its type are found.
pub(super) type Id = usize;

pub(super) struct Tree {
    pub(super) root: Expr,
    /// The byte of the source at which each node starts.
    pub(super) positions: Vec<usize>,
    pub(super) uses_old_self: bool,
}

pub(super) struct Expr {
    pub(super) id: Id,
    pub(super) kind: Box<Kind>,
}

pub(super) enum Kind {
    Literal(Literal),
    TypeName(Type<'static>),
    /// A variable of the environment.
    Input(&'static str, Input),
    /// A macro's variable, counted from the outermost.
    Local(usize),
    List(Vec<Element>),
    Map(Vec<(Expr, Element)>),
    /// Such as `Object.spec{replicas: 1}`.
    Build {
        name: String,
        fields: Vec<(String, Element)>,
    },
    Logic(Connective, Vec<Expr>),
    /// The first branch whose condition holds gives the result.
    Conditional {
        branches: Vec<Branch>,
        otherwise: Expr,
    },
    Call(Call),
    /// Each link takes the value of all that precedes it: `a.b.size() + 1` has three.
    Chain(Expr, Vec<Link>),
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
}

/// A value in a literal. An optional one, marked by `?`, is left out when it is empty.
pub(super) struct Element {
    pub(super) is_optional: bool,
    pub(super) value: Expr,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Connective {
    And,
    Or,
}

pub(super) struct Branch {
    pub(super) condition: Expr,
    pub(super) result: Expr,
}

/// A call of a function, a method or an operator. In a link, it has one more argument before these.
pub(super) struct Call {
    pub(super) name: &'static str,
    pub(super) style: Style,
    pub(super) arguments: Vec<Expr>,
    /// Those that fit the types of the arguments, which the checker finds.
    pub(super) overloads: OnceLock<Vec<Instance>>,
    /// The regular expression, if the function takes one and it is a literal.
    pub(super) pattern: Option<LazyPattern>,
}

pub(super) struct Link {
    pub(super) id: Id,
    pub(super) step: Step,
}

pub(super) enum Step {
    Select(String),
    /// `.?name`.
    SelectOptional(String),
    /// The last selection inside `has()`.
    Has(String),
    Call(Box<Call>),
    Macro(Box<Macro>),
}

/// A macro that binds variables.
pub(super) struct Macro {
    pub(super) kind: MacroKind,
    pub(super) binds: Binds,
    pub(super) filter: Option<Expr>,
    pub(super) body: Expr,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Binds {
    /// An item of a list, a key of a map, or the content of an optional value.
    One,
    /// The index or key, and then the value.
    Two,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MacroKind {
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

impl Expr {
    pub(super) fn literal(&self) -> Option<&Literal> {
        if let Kind::Literal(literal) = &*self.kind { Some(literal) } else { None }
    }

    pub(super) fn literal_text(&self) -> Option<&str> {
        if let Literal::Str(text) = self.literal()? { Some(text) } else { None }
    }
}

impl Call {
    pub(super) fn overloads(&self) -> &[Instance] {
        self.overloads.get().map_or(&[], Vec::as_slice)
    }
}

impl Literal {
    pub(super) fn ty(&self) -> Type<'static> {
        match self {
            Self::Null => Type::Null,
            Self::Bool(_) => Type::Bool,
            Self::Int(_) => Type::Int,
            Self::Uint(_) => Type::Uint,
            Self::Double(_) => Type::Double,
            Self::Str(_) => Type::String,
            Self::Bytes(_) => Type::Bytes,
        }
    }
}

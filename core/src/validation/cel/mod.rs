//! The Common Expression Language, as a CustomResourceDefinition's rules use it.
//!
//! There is no type checker: a server has checked every rule that it serves. An evaluation that
//! meets anything unexpected ends as [`Stop::Unknown`], which never refuses a write.

mod compare;
mod data;
mod eval;
mod lexer;
mod library;
mod loops;
mod operators;
mod parser;
mod syntax;
mod value;

use eval::Machine;
use value::Value;

use super::openapi::Structural;
use crate::document::{Arena, Node};
use crate::text::pattern::Problem;

/// The steps that one evaluation may take. A server's own limit is a million of its cost units.
pub(crate) const MAX_RULE_STEPS: u64 = 1_000_000;
/// The steps that all the rules and patterns of one write may take.
pub(crate) const MAX_WRITE_STEPS: u64 = 10_000_000;

/// Why an evaluation has no value.
#[derive(Clone, Debug)]
pub(crate) enum Stop {
    /// A server would have this error too.
    Failed(String),
    /// We cannot tell what a server would get.
    Unknown(&'static str),
}

/// What a rule sees.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub(crate) schema: &'a Structural,
    pub(crate) value: Node<'a>,
    pub(crate) old: Option<Node<'a>>,
    /// `oldSelf` is an optional value.
    pub(crate) optional_old: bool,
    /// A server would have filled in defaults that the schema does not tell.
    pub(crate) lacks_defaults: bool,
}

/// A parsed expression.
#[derive(Debug)]
pub(crate) struct Program {
    root: syntax::Expr,
    pub(crate) uses_old_self: bool,
}

impl Program {
    pub(crate) fn compile(source: &str) -> Result<Self, Problem> {
        parser::parse(source)
    }

    /// Evaluates a rule, and takes its steps from `budget`.
    pub(crate) fn holds(&self, scope: Scope<'_>, budget: &mut u64) -> Result<bool, Stop> {
        self.run(scope, budget, |value| value.as_bool())
    }

    /// Evaluates a `messageExpression`.
    pub(crate) fn text(&self, scope: Scope<'_>, budget: &mut u64) -> Result<String, Stop> {
        self.run(scope, budget, |value| value.as_str().map(str::to_owned))
    }

    fn run<R>(
        &self,
        scope: Scope<'_>,
        budget: &mut u64,
        read: fn(Value<'_>) -> Option<R>,
    ) -> Result<R, Stop> {
        let (arena, allowed) = (Arena::new(), MAX_RULE_STEPS.min(*budget));
        let mut machine = Machine::new(&arena, scope, allowed);
        let result = machine.eval(&self.root);
        *budget -= allowed - machine.steps;
        if scope.lacks_defaults && machine.saw_absent && !matches!(result, Ok(Value::Bool(true))) {
            return Err(Stop::Unknown(super::openapi::NO_DEFAULTS));
        }
        read(result?).ok_or(Stop::Unknown("its result has the wrong type"))
    }
}

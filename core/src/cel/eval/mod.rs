//! Runs programs. Every piece of work and memory is paid for in steps.

mod compare;
mod data;
mod loops;
mod machine;
mod result;
mod select;
mod value;

pub(crate) use compare::identity;
pub(super) use machine::Machine;
pub(super) use value::{Entry, List, Outcome, Value, failed, no_overload};

use self::machine::Binding;
use super::declaration::DYNAMIC;
use super::syntax::Expr;
use super::{Authorizer, Declaration, OldSelf, Program, Variable};
use crate::document::{Arena, Map, Node};
use crate::text::pattern::Patterns;

/// The steps that one program may take. A server's own limit is a million of its cost units.
const MAX_PROGRAM_STEPS: u64 = 1_000_000;
/// The steps that all the programs and patterns of one write, or of one policy, may take.
const MAX_TOTAL_STEPS: u64 = 10_000_000;

/// Why a program has no value.
#[derive(Clone, Debug)]
pub(crate) enum Stop {
    /// A server would have this error too.
    Failed(String),
    /// We cannot tell what a server would get.
    Unknown(&'static str),
}

/// The work that is left, and the patterns that have been paid for.
pub(crate) struct Budget {
    pub(crate) steps: u64,
    pub(crate) patterns: Patterns,
}

impl Default for Budget {
    fn default() -> Self {
        Self { steps: MAX_TOTAL_STEPS, patterns: Patterns::default() }
    }
}

/// Stands in a bound tree for what only a server knows.
#[derive(Clone, Copy)]
pub(crate) struct Unknown<'a> {
    /// It is recognised by its address.
    marker: Map<'a>,
    why: &'static str,
}

impl<'a> Unknown<'a> {
    pub(crate) fn new(arena: &'a Arena, why: &'static str) -> Self {
        Self { marker: arena.finish_map(arena.vec(0)), why }
    }

    pub(crate) fn node(self) -> Node<'a> {
        Node::Map(self.marker)
    }
}

/// The values of the variables, for any number of programs.
pub(crate) struct Evaluation<'a>(Machine<'a>);

impl<'a> Evaluation<'a> {
    pub(crate) fn new(arena: &'a Arena) -> Self {
        Self(Machine::new(arena))
    }

    /// Gives a variable a value with the types of JSON. One that is not bound is null.
    pub(crate) fn bind(&mut self, name: &'static str, value: Node<'a>) {
        let value = Some(value);
        self.0.bind(Binding { name, value, declaration: &DYNAMIC, is_optional: false });
    }

    /// Gives `self` and `oldSelf` values, with the types of their declaration.
    pub(crate) fn bind_rule(
        &mut self,
        declaration: &'a Declaration,
        new: Node<'a>,
        old: Option<Node<'a>>,
        old_self: OldSelf,
    ) {
        let is_optional = old_self == OldSelf::Optional;
        self.0.bind(Binding { name: "self", value: Some(new), declaration, is_optional: false });
        self.0.bind(Binding { name: "oldSelf", value: old, declaration, is_optional });
    }

    /// Each is evaluated when it is first read, and only once.
    pub(crate) fn variables(&mut self, variables: &'a [Variable]) {
        self.0.variables = variables;
        self.0.variable_values = vec![None; variables.len()];
    }

    /// Without one, a program that asks it stops as unknown.
    pub(crate) fn authorizer(&mut self, authorizer: &'a dyn Authorizer) {
        self.0.authorizer = Some(authorizer);
    }

    /// A program that reads it stops as unknown.
    pub(crate) fn unknown(&mut self, unknown: Unknown<'a>) {
        self.0.unknowns.push(unknown);
    }

    /// Lets several evaluations share one budget, by swapping it in and out.
    pub(crate) fn budget(&mut self) -> &mut Budget {
        &mut self.0.budget
    }

    /// Whether a program found a field absent, or compared objects. A default could have changed that.
    pub(crate) fn saw_absent_field(&self) -> bool {
        self.0.saw_absent_field
    }

    pub(crate) fn run(&mut self, program: &'a Program) -> Result<Node<'a>, Stop> {
        self.0.read_own_words = false;
        let result = self.0.limited(&|machine| {
            let value = machine.eval(&program.root)?;
            machine.document(value)
        });
        // Other words are good enough for a message, but not for a verdict.
        if self.0.read_own_words && !matches!(result, Ok(Node::Str(_))) {
            return Err(Stop::Unknown("it reads the words with which a server refuses a format"));
        }
        result
    }
}

/// Whether an expression that has no variables has a value.
pub(super) fn evaluate_constant(expr: &Expr) -> Result<(), Stop> {
    let arena = Arena::new();
    Machine::new(&arena).limited(&|machine| machine.eval(expr).map(drop))
}

//! The macros, whose arguments are not values.

use super::lexer::Token;
use super::parser::Parser;
use super::{Binds, Expr, Id, Kind, Macro, MacroKind, Step};
use crate::cel::is_reserved;
use crate::cel::library::Availability::{self, Always, Library};
use crate::cel::problem::Compiled;

#[derive(Clone, Copy)]
pub(super) struct Form {
    kind: MacroKind,
    binds: Binds,
}

const TWO_VARIABLES: Availability = Library(32);

impl Parser<'_> {
    /// The macro of this name that takes the arguments which come next.
    pub(super) fn macro_form(&self, name: &str) -> Option<Form> {
        use Binds::{One, Two};
        use MacroKind::*;
        let (kind, binds, availability) = match (name, self.argument_count()) {
            ("all", 2) => (All, One, Always),
            ("exists", 2) => (Exists, One, Always),
            ("exists_one", 2) => (ExistsOne, One, Always),
            ("filter", 2) => (Filter, One, Always),
            ("map", 2 | 3) => (ToList, One, Always),
            ("optMap", 2) => (OptMap, One, Always),
            ("optFlatMap", 2) => (OptFlatMap, One, Always),
            ("sortBy", 2) => (SortBy, One, Library(34)),
            ("all", 3) => (All, Two, TWO_VARIABLES),
            ("exists", 3) => (Exists, Two, TWO_VARIABLES),
            ("exists_one" | "existsOne", 3) => (ExistsOne, Two, TWO_VARIABLES),
            ("transformList", 3 | 4) => (ToList, Two, TWO_VARIABLES),
            ("transformMap", 3 | 4) => (ToMap, Two, TWO_VARIABLES),
            ("transformMapEntry", 3 | 4) => (ToMapEntries, Two, TWO_VARIABLES),
            _ => return None,
        };
        availability.holds(self.environment.libraries).then_some(Form { kind, binds })
    }

    /// Looks ahead, because the count decides how many arguments of a macro are variables.
    fn argument_count(&self) -> usize {
        let mut depth = 0;
        let mut count = 1;
        for token in self.rest {
            match token {
                Token::Symbol("(" | "[" | "{") => depth += 1,
                Token::Symbol(")" | "]" | "}") if depth == 0 => break,
                Token::Symbol(")" | "]" | "}") => depth -= 1,
                Token::Symbol(",") if depth == 0 => count += 1,
                _ => {}
            }
        }
        count
    }

    pub(super) fn macro_call(&mut self, id: Id, Form { kind, binds }: Form) -> Compiled<Step> {
        let outer = self.locals.len();
        self.declare_local(id, outer)?;
        if binds == Binds::Two {
            self.declare_local(id, outer)?;
        }
        let mut arguments = self.arguments()?;
        self.locals.truncate(outer);
        let body = arguments.pop().ok_or_else(|| self.invalid(id, "the macro has no body"))?;
        Ok(Step::Macro(Box::new(Macro { kind, binds, filter: arguments.pop(), body })))
    }

    /// The macro's own variables start at `outer`.
    fn declare_local(&mut self, id: Id, outer: usize) -> Compiled<()> {
        match self.rest {
            [Token::Name(name), Token::Symbol(","), ..] => {
                // `__result__` is the variable in which a server gathers the macro's result.
                if is_reserved(name) || *name == "__result__" || self.locals[outer..].contains(name)
                {
                    return Err(self.invalid(id, format_args!("the name '{name}' is taken")));
                }
                self.locals.push(name);
                self.skip(2);
                Ok(())
            }
            [Token::Symbol("(" | "."), ..] => {
                Err(self.unsupported(id, "a macro's variable is written in an unusual way"))
            }
            _ => Err(self.invalid(id, "a macro's variable must be a simple name")),
        }
    }

    /// Turns the argument of `has()` into a test of its last field.
    pub(super) fn presence_test(&self, id: Id, mut argument: Expr) -> Compiled<Expr> {
        if let Kind::Chain(_, links) = &mut *argument.kind
            && let Some(last) = links.last_mut()
            && let Step::Select(name) = &mut last.step
        {
            last.step = Step::Has(std::mem::take(name));
            return Ok(argument);
        }
        Err(self.invalid(id, "the argument of has() must end in a field, as in has(a.b)"))
    }
}

//! The type checker. It stops at the first mistake.

mod calls;
mod inference;
mod literals;
mod macros;

use std::fmt::Display;

use self::inference::{Inference, more_general};
use super::environment::Input;
use super::problem::Compiled;
use super::syntax::{Branch, Call, Element, Expr, Id, Kind, Link, Step, Tree};
use super::types::short::{AUTHORIZER, RESOURCE_CHECK};
use super::types::{JSON_PATCH, Type};
use super::{Declaration, Environment, Problem, Returns};
use crate::document::Arena;
use crate::path::Printable;
use crate::spelling;

const PATCH_FIELDS: [&str; 4] = ["op", "path", "from", "value"];

/// The type of each node. Each call learns its overloads.
pub(super) fn types<'t>(
    arena: &'t Arena,
    environment: &'t Environment,
    tree: &'t Tree,
    returns: Returns,
) -> Compiled<Vec<Type<'t>>> {
    let mut checker = Checker {
        arena,
        environment,
        positions: &tree.positions,
        inference: Inference::new(arena),
        types: vec![Type::Dyn; tree.positions.len()],
        locals: Vec::new(),
        collections: Vec::new(),
        templates: Vec::new(),
    };
    let verdict = checker.whole(&tree.root, returns);
    if checker.inference.gave_up() {
        return Err(Problem::unsupported(0, "its types are too large"));
    }
    verdict.map(|()| checker.types)
}

struct Checker<'t> {
    arena: &'t Arena,
    environment: &'t Environment,
    positions: &'t [usize],
    inference: Inference<'t>,
    types: Vec<Type<'t>>,
    locals: Vec<Type<'t>>,
    /// List and map literals. They are judged last, when nothing more can be inferred.
    collections: Vec<&'t Expr>,
    /// Literal texts with their calls of `format`, which are judged last too.
    templates: Vec<(&'t Expr, &'t Call)>,
}

impl<'t> Checker<'t> {
    fn invalid(&self, id: Id, message: impl Display) -> Problem {
        Problem::invalid(self.positions[id], message)
    }

    fn whole(&mut self, root: &'t Expr, returns: Returns) -> Compiled<()> {
        self.check(root)?;
        for ty in &mut self.types {
            *ty = self.inference.settled(*ty);
        }
        self.check_literals()?;
        let found = self.types[root.id];
        let wanted = returns.types();
        if wanted.is_empty() || wanted.contains(&found) {
            return Ok(());
        }
        let wanted: Vec<_> = wanted.iter().map(Type::to_string).collect();
        let wanted = wanted.join(" or ");
        Err(Problem::invalid(0, format_args!("it must evaluate to {wanted}, and not to {found}")))
    }

    fn check(&mut self, expr: &'t Expr) -> Compiled<Type<'t>> {
        let ty = match &*expr.kind {
            Kind::Literal(literal) => Ok(literal.ty()),
            Kind::TypeName(ty) => Ok(Type::Name(ty)),
            Kind::Input(_, input) => Ok(self.input(input)),
            Kind::Local(slot) => Ok(self.locals[*slot]),
            Kind::List(items) => self.list(expr, items),
            Kind::Map(entries) => self.map(expr, entries),
            Kind::Build { name, fields } => self.build(name, fields),
            Kind::Logic(_, terms) => self.logic(terms),
            Kind::Conditional { branches, otherwise } => self.conditional(branches, otherwise),
            Kind::Call(call) => self.function(expr, call),
            Kind::Chain(start, links) => self.chain(start, links),
        }?;
        self.types[expr.id] = ty;
        Ok(ty)
    }

    fn expect(&mut self, id: Id, found: Type<'t>, wanted: Type<'t>) -> Compiled<()> {
        if self.inference.fits(found, wanted) {
            return Ok(());
        }
        let found = self.inference.settled(found);
        let wanted = self.inference.settled(wanted);
        Err(self.mismatch(id, found, wanted))
    }

    fn mismatch(&self, id: Id, found: Type<'_>, wanted: Type<'_>) -> Problem {
        self.invalid(id, format_args!("expected type '{wanted}' but found '{found}'"))
    }

    fn condition(&mut self, expr: &'t Expr) -> Compiled<()> {
        let ty = self.check(expr)?;
        self.expect(expr.id, ty, Type::Bool)
    }

    fn input(&self, input: &'t Input) -> Type<'t> {
        match input {
            Input::Data(data) => data.ty(self.arena),
            Input::OptionalData(data) => Type::Optional(self.arena.alloc(data.ty(self.arena))),
            Input::Authorizer => AUTHORIZER,
            Input::RequestResource => RESOURCE_CHECK,
            Input::Variables => Type::Variables,
        }
    }

    fn logic(&mut self, terms: &'t [Expr]) -> Compiled<Type<'t>> {
        for term in terms {
            self.condition(term)?;
        }
        Ok(Type::Bool)
    }

    fn conditional(&mut self, branches: &'t [Branch], otherwise: &'t Expr) -> Compiled<Type<'t>> {
        for branch in branches {
            self.condition(&branch.condition)?;
            self.check(&branch.result)?;
        }
        let mut ty = self.check(otherwise)?;
        for Branch { result, .. } in branches.iter().rev() {
            ty = self.either(result.id, self.types[result.id], ty)?;
        }
        Ok(ty)
    }

    /// The type of a value that comes from one of two branches.
    fn either(&mut self, id: Id, first: Type<'t>, second: Type<'t>) -> Compiled<Type<'t>> {
        let common = self.inference.fresh();
        if self.inference.all_fit(&[first, second], &[common, common]) {
            return Ok(self.inference.current(common));
        }
        let first = self.inference.settled(first);
        let second = self.inference.settled(second);
        Err(self.invalid(id, format_args!("one branch has type '{first}', and another '{second}'")))
    }

    /// The type of what an element adds to its literal.
    fn element(&mut self, element: &'t Element) -> Compiled<Type<'t>> {
        match self.check(&element.value)? {
            ty if !element.is_optional => Ok(ty),
            Type::Optional(&content) => Ok(content),
            Type::Dyn => Ok(Type::Dyn),
            ty => Err(self.mismatch(element.value.id, ty, Type::Optional(&ty))),
        }
    }

    /// The type of a literal's elements so far, after one more.
    fn join(&mut self, earlier: Option<Type<'t>>, next: Type<'t>) -> Option<Type<'t>> {
        Some(match earlier {
            None => next,
            Some(earlier) if self.inference.fits(earlier, next) => more_general(earlier, next),
            Some(_) => Type::Dyn,
        })
    }

    fn or_open(&mut self, ty: Option<Type<'t>>) -> &'t Type<'t> {
        self.arena.alloc(ty.unwrap_or_else(|| self.inference.fresh()))
    }

    fn list(&mut self, literal: &'t Expr, items: &'t [Element]) -> Compiled<Type<'t>> {
        self.collections.push(literal);
        let mut item_type = None;
        for item in items {
            let ty = self.element(item)?;
            item_type = self.join(item_type, ty);
        }
        Ok(Type::List(self.or_open(item_type)))
    }

    fn map(&mut self, literal: &'t Expr, entries: &'t [(Expr, Element)]) -> Compiled<Type<'t>> {
        self.collections.push(literal);
        let mut key_type = None;
        let mut value_type = None;
        for (key, value) in entries {
            let ty = self.check(key)?;
            key_type = self.join(key_type, ty);
            let ty = self.element(value)?;
            value_type = self.join(value_type, ty);
        }
        Ok(Type::Map(self.or_open(key_type), self.or_open(value_type)))
    }

    fn build(&mut self, name: &'t str, fields: &'t [(String, Element)]) -> Compiled<Type<'t>> {
        for (field, element) in fields {
            let id = element.value.id;
            let found = self.element(element)?;
            // A server overlooks a misspelt field that is given a dynamic value, until it is evaluated.
            let is_misspelt = name == JSON_PATCH && !PATCH_FIELDS.contains(&field.as_str());
            if is_misspelt && !matches!(found, Type::Dyn | Type::Inferred(_) | Type::Null) {
                return Err(self.undefined(id, field, PATCH_FIELDS));
            }
            self.expect(id, found, built_field(name, field))?;
        }
        Ok(Type::Built(name))
    }

    fn chain(&mut self, start: &'t Expr, links: &'t [Link]) -> Compiled<Type<'t>> {
        let outer_collections = self.collections.len();
        let mut ty = self.check(start)?;
        for (at, link) in links.iter().enumerate() {
            ty = self.link(ty, link)?;
            self.types[link.id] = ty;
            if let Step::Call(call) = &link.step
                && call.name == "format"
            {
                // Anywhere in a call of `format`, a literal may mix types.
                self.collections.truncate(outer_collections);
                self.templates.extend((at == 0).then_some((start, &**call)));
            }
        }
        Ok(ty)
    }

    fn link(&mut self, before: Type<'t>, link: &'t Link) -> Compiled<Type<'t>> {
        match &link.step {
            Step::Call(call) => self.call(link.id, Some(before), call),
            Step::Macro(call) => self.macro_call(link.id, before, call),
            Step::Select(name) | Step::SelectOptional(name) | Step::Has(name) => {
                self.select(before, link, name)
            }
        }
    }

    fn select(&mut self, from: Type<'t>, link: &Link, name: &str) -> Compiled<Type<'t>> {
        let from = self.inference.current(from);
        let container = if let Type::Optional(&content) = from { content } else { from };
        let field = self.field(link.id, container, name)?;
        Ok(match (&link.step, from) {
            (Step::Has(_), _) => Type::Bool,
            (Step::SelectOptional(_), _) | (_, Type::Optional(_)) => {
                Type::Optional(self.arena.alloc(field))
            }
            _ => field,
        })
    }

    fn field(&mut self, id: Id, container: Type<'t>, name: &str) -> Compiled<Type<'t>> {
        match container {
            Type::Map(_, &value) => Ok(value),
            Type::Dyn | Type::Inferred(_) => {
                self.expect(id, Type::Dyn, container).map(|()| Type::Dyn)
            }
            Type::Object(object) => self.declared_field(id, object, name),
            Type::Built(built) => Ok(built_field(built, name)),
            Type::Variables => {
                let variables = &self.environment.variables;
                let variable = variables.get(name).ok_or_else(|| self.undefined(id, name, []))?;
                Ok(variable.ty(self.arena))
            }
            _ => Err(self.invalid(id, format_args!("type '{container}' has no field '{name}'"))),
        }
    }

    fn declared_field(&self, id: Id, object: &'t Declaration, name: &str) -> Compiled<Type<'t>> {
        // `request.namespace` has always worked, while rules once had to write `self.__namespace__`.
        let is_rule = self.environment.inputs.iter().any(|(name, _)| *name == "self");
        let takes_reserved_words = !is_rule || self.environment.libraries.level >= 31;
        let reserved = || object.reserved_field(name).filter(|_| takes_reserved_words);
        match object.escaped_field(name).or_else(reserved) {
            Some(field) => Ok(field.ty(self.arena)),
            None => Err(self.undefined(id, name, object.field_names())),
        }
    }

    fn undefined<'k>(
        &self,
        id: Id,
        name: &str,
        known: impl IntoIterator<Item = &'k str>,
    ) -> Problem {
        match spelling::nearest(name, known).map(super::names::escape) {
            Some(near) => {
                let near = Printable(&near);
                self.invalid(id, format_args!("undefined field '{name}'; the nearest is '{near}'"))
            }
            None => self.invalid(id, format_args!("undefined field '{name}'")),
        }
    }
}

fn built_field(type_name: &str, field: &str) -> Type<'static> {
    match (type_name, field) {
        (JSON_PATCH, "op" | "path" | "from") => Type::String,
        _ => Type::Dyn,
    }
}

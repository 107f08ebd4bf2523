//! Finds the overloads that fit a call.

use super::Checker;
use super::inference::with_parts;
use crate::cel::library::{self, Instance, Style};
use crate::cel::problem::Compiled;
use crate::cel::syntax::{Call, Expr, Id};
use crate::cel::types::Type;

/// The overloads that fit some arguments, and the type that they give.
pub(super) struct Resolution<'t> {
    overloads: Vec<Instance>,
    pub(super) result: Type<'t>,
}

impl<'t> Checker<'t> {
    pub(super) fn function(&mut self, expr: &'t Expr, call: &'t Call) -> Compiled<Type<'t>> {
        let result = self.call(expr.id, None, call)?;
        self.check_conversion(expr, call)?;
        Ok(result)
    }

    pub(super) fn call(
        &mut self,
        id: Id,
        first: Option<Type<'t>>,
        call: &'t Call,
    ) -> Compiled<Type<'t>> {
        let mut given = Vec::from_iter(first);
        for argument in &call.arguments {
            given.push(self.check(argument)?);
        }
        let Resolution { overloads, result } = self.resolve(id, call.name, call.style, &given)?;
        call.overloads.get_or_init(|| overloads);
        self.check_patterns(call)?;
        Ok(result)
    }

    pub(super) fn resolve(
        &mut self,
        id: Id,
        name: &str,
        style: Style,
        given: &[Type<'t>],
    ) -> Compiled<Resolution<'t>> {
        let libraries = self.environment.libraries;
        let candidates = library::named(name).filter(|overload| {
            overload.style == style
                && overload.parameters.len() == given.len()
                && overload.availability.holds(libraries)
        });
        let mut overloads = Vec::new();
        let mut common = None;
        for instance in candidates.flat_map(library::Overload::instances) {
            let Some(result) = self.apply(instance, given) else { continue };
            overloads.push(instance);
            common = Some(if common.is_none_or(|it| it == result) { result } else { Type::Dyn });
        }
        if let Some(result) = common {
            return Ok(Resolution { overloads, result });
        }
        let given: Vec<_> =
            given.iter().map(|&ty| self.inference.settled(ty).to_string()).collect();
        let given = match (style, given.split_first()) {
            (Style::Method, Some((target, rest))) => format!("{target}.({})", rest.join(", ")),
            _ => format!("({})", given.join(", ")),
        };
        Err(self.invalid(id, format_args!("no overload of '{name}' takes {given}")))
    }

    /// The type of the result, if the arguments fit.
    fn apply(&mut self, instance: Instance, given: &[Type<'t>]) -> Option<Type<'t>> {
        let parameters = [self.inference.fresh(), self.inference.fresh()];
        let fill = |&ty: &Type<'static>| self.instantiate(ty, instance.each, parameters);
        let wanted = self.arena.collect(instance.overload.parameters.iter().map(fill));
        let result = fill(&instance.overload.result);
        self.inference.all_fit(given, &wanted).then(|| self.inference.current(result))
    }

    /// A type of a signature, with its placeholders filled in.
    fn instantiate(&self, ty: Type<'t>, each: Type<'t>, parameters: [Type<'t>; 2]) -> Type<'t> {
        match ty {
            Type::Parameter(number) => parameters[number],
            Type::Each => each,
            _ => with_parts(self.arena, ty, &mut |part| self.instantiate(part, each, parameters)),
        }
    }
}

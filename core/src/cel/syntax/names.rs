//! Finds what a name stands for: a function, a variable or a type.

use std::sync::OnceLock;

use super::lexer::Token;
use super::parser::Parser;
use super::{Call, Expr, Id, Kind};
use crate::cel::library::{self, Availability, Style};
use crate::cel::problem::Compiled;
use crate::cel::types::{JSON_PATCH, NAMED, OBJECT, SCALARS};
use crate::cel::{Problem, is_reserved};
use crate::text::pattern::LazyPattern;

/// Packages in which a server knows more types than we do.
const PACKAGES: [&str; 2] = ["google", "kubernetes"];

impl<'t> Parser<'t> {
    /// Whatever starts with a name.
    pub(super) fn named(&mut self, id: Id) -> Compiled<Expr> {
        if self.sees_build() {
            return self.build(id);
        }
        let first = self.name()?;
        if is_reserved(first) {
            return Err(self.invalid(id, format_args!("'{first}' is a reserved word")));
        }
        if first == "has" && self.eat("(") {
            let argument = self.expression()?;
            self.expect(")")?;
            return self.presence_test(id, argument);
        }
        match self.function_name(first) {
            Some(name) => {
                let call = self.call(id, name, Style::Function)?;
                Ok(Expr { id, kind: Kind::Call(*call).into() })
            }
            None => self.variable_or_type(id, first),
        }
    }

    /// Reads past the opening parenthesis, if this is a call.
    fn function_name(&mut self, first: &'t str) -> Option<&'t str> {
        if self.eat("(") {
            return Some(first);
        }
        // A function such as `ip.isCanonical` wins over a variable called `ip`.
        let [Token::Symbol("."), Token::Name(last), Token::Symbol("("), ..] = self.rest else {
            return None;
        };
        let name = library::named(&format!("{first}.{last}")).next()?.name;
        self.skip(3);
        Some(name)
    }

    /// Reads the arguments of a function or a method.
    pub(super) fn call(&mut self, id: Id, name: &str, style: Style) -> Compiled<Box<Call>> {
        let libraries = self.environment.libraries;
        let known = library::named(name).find(|it| it.availability.holds(libraries));
        let known = known.ok_or_else(|| self.unknown_function(id, name))?;
        let arguments = self.arguments()?;
        let second = match style {
            Style::Function => arguments.get(1),
            Style::Method => arguments.first(),
        };
        let pattern = second.and_then(Expr::literal_text).filter(|_| known.takes_pattern);
        let pattern = pattern.map(LazyPattern::new);
        Ok(Box::new(Call {
            name: known.name,
            style,
            arguments,
            overloads: OnceLock::new(),
            pattern,
        }))
    }

    fn unknown_function(&self, id: Id, name: &str) -> Problem {
        let since = match library::named(name).next().map(|it| it.availability) {
            Some(Availability::Library(release)) => release + 1,
            Some(Availability::Since(release)) => release,
            _ => return self.undeclared(id, name),
        };
        let message = format_args!(
            "undeclared reference to '{name}', which a new expression may use from Kubernetes 1.{since}"
        );
        self.invalid(id, message)
    }

    fn undeclared(&self, id: Id, name: &str) -> Problem {
        self.invalid(id, format_args!("undeclared reference to '{name}'"))
    }

    fn variable_or_type(&mut self, id: Id, first: &str) -> Compiled<Expr> {
        let inputs = &self.environment.inputs;
        let kind = if let Some(slot) = self.locals.iter().rposition(|local| *local == first) {
            Kind::Local(slot)
        } else if let Some((name, input)) = inputs.iter().find(|(it, _)| self.eat_name(first, it)) {
            self.uses_old_self |= *name == "oldSelf";
            Kind::Input(name, input.clone())
        } else if let Some(ty) =
            SCALARS.into_iter().chain(NAMED).find(|ty| self.eat_name(first, ty.name()))
        {
            Kind::TypeName(ty)
        } else if PACKAGES.contains(&first) || self.is_patch_type(first) {
            return Err(self.unsupported(id, "it names a type that is not known here"));
        } else {
            return Err(self.undeclared(id, first));
        };
        Ok(Expr { id, kind: kind.into() })
    }

    /// Reads the rest of `dotted`, if `first` and the next tokens spell it.
    fn eat_name(&mut self, first: &str, dotted: &str) -> bool {
        let mut parts = dotted.split('.');
        if parts.next() != Some(first) {
            return false;
        }
        let mut rest = self.rest;
        for part in parts {
            match rest {
                [Token::Symbol("."), Token::Name(next), after @ ..] if *next == part => {
                    rest = after
                }
                _ => return false,
            }
        }
        self.rest = rest;
        true
    }

    fn is_patch_type(&self, first: &str) -> bool {
        self.environment.libraries.has_patch_types && [OBJECT, JSON_PATCH].contains(&first)
    }

    /// Whether a dotted name and a brace come next.
    fn sees_build(&self) -> bool {
        let mut rest = self.rest;
        while let [Token::Name(_), Token::Symbol("."), after @ ..] = rest {
            rest = after;
        }
        matches!(rest, [Token::Name(_), Token::Symbol("{"), ..])
    }

    fn build(&mut self, id: Id) -> Compiled<Expr> {
        let first = self.name()?;
        let mut name = first.to_owned();
        while self.eat(".") {
            name.push('.');
            name += self.name()?;
        }
        if PACKAGES.contains(&first) {
            return Err(self.unsupported(id, "it builds a message"));
        }
        if !self.is_patch_type(first) || (first == JSON_PATCH && name != first) {
            return Err(self.undeclared(id, &name));
        }
        let field = |parser: &mut Self| parser.entry(|parser| parser.name().map(str::to_owned));
        let fields = self.separated("{", "}", field)?;
        Ok(Expr { id, kind: Kind::Build { name, fields }.into() })
    }
}

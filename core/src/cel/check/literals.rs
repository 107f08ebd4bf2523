//! What a server refuses in literals, though their types fit.

use super::Checker;
use crate::cel::eval::evaluate_constant;
use crate::cel::library::{Piece, Style, pieces};
use crate::cel::problem::Compiled;
use crate::cel::syntax::{Call, Element, Expr, Kind};
use crate::cel::types::Type;
use crate::cel::{Problem, Stop};
use crate::text::pattern;

const CONVERSIONS: [&str; 10] =
    ["bool", "bytes", "double", "duration", "dyn", "int", "string", "timestamp", "type", "uint"];

/// Made only of literals and their conversions. A server evaluates these when it compiles them.
fn is_constant(expr: &Expr) -> bool {
    match &*expr.kind {
        Kind::Literal(_) => true,
        Kind::List(items) => items.iter().all(|item| !item.is_optional && is_constant(&item.value)),
        Kind::Map(entries) => entries.iter().all(|(key, element)| {
            is_constant(key) && !element.is_optional && is_constant(&element.value)
        }),
        Kind::Call(call) => {
            CONVERSIONS.contains(&call.name) && call.arguments.iter().all(is_constant)
        }
        _ => false,
    }
}

impl Checker<'_> {
    pub(super) fn check_conversion(&self, expr: &Expr, call: &Call) -> Compiled<()> {
        if is_constant(expr)
            && let Err(Stop::Failed(why)) = evaluate_constant(expr)
        {
            return Err(
                self.invalid(expr.id, format_args!("invalid {} argument: {why}", call.name))
            );
        }
        Ok(())
    }

    pub(super) fn check_patterns(&self, call: &Call) -> Compiled<()> {
        // A server takes the first argument of `matches` for the pattern, even where it is the text.
        let is_misread = call.name == "matches" && call.style == Style::Function;
        let misread = call.arguments.first().and_then(Expr::literal_text).filter(|_| is_misread);
        for source in call.pattern.iter().map(|pattern| &*pattern.source).chain(misread) {
            if let Err(pattern::Problem::Invalid(why)) = pattern::check_syntax(source) {
                let message = format_args!("invalid {} argument: {why}", call.name);
                return Err(self.invalid(call.arguments[0].id, message));
            }
        }
        Ok(())
    }

    pub(super) fn check_literals(&self) -> Compiled<()> {
        for literal in &self.collections {
            match &*literal.kind {
                Kind::List(items) => self.same_elements(items.iter())?,
                Kind::Map(entries) => {
                    self.same_types(entries.iter().map(|(key, _)| (key, self.types[key.id])))?;
                    self.same_elements(entries.iter().map(|(_, value)| value))?;
                }
                _ => {}
            }
        }
        self.templates.iter().try_for_each(|(text, call)| self.check_template(text, call))
    }

    fn same_elements<'e>(&self, elements: impl Iterator<Item = &'e Element>) -> Compiled<()> {
        let mut typed = Vec::new();
        for Element { is_optional, value } in elements {
            typed.push(match self.types[value.id] {
                ty if !is_optional => (value, ty),
                Type::Optional(&content) => (value, content),
                // A server panics here.
                _ => {
                    let position = self.positions[value.id];
                    return Err(Problem::unsupported(position, "an optional element is dynamic"));
                }
            });
        }
        self.same_types(typed.into_iter())
    }

    /// Not even `dyn` may stand beside another type.
    fn same_types<'e>(
        &self,
        mut parts: impl Iterator<Item = (&'e Expr, Type<'e>)>,
    ) -> Compiled<()> {
        let Some((_, first)) = parts.next() else { return Ok(()) };
        match parts.find(|(_, ty)| *ty != first) {
            Some((other, ty)) => Err(self.mismatch(other.id, ty, first)),
            None => Ok(()),
        }
    }

    /// `'%d'.format([1])`, where both the text and the list are literals.
    fn check_template(&self, text: &Expr, call: &Call) -> Compiled<()> {
        let (Some(template), Kind::List(values)) = (text.literal_text(), &*call.arguments[0].kind)
        else {
            return Ok(());
        };
        let mut values = values.iter().map(|element| &element.value);
        for piece in pieces(template).map_err(|why| self.invalid(text.id, why))? {
            let Piece::Clause { verb, .. } = piece else { continue };
            let value = values.next();
            let value = value.ok_or_else(|| self.invalid(text.id, "format has too few values"))?;
            self.check_clause(verb, value)?;
        }
        match values.next() {
            Some(extra) => Err(self.invalid(extra.id, "format has too many values")),
            None => Ok(()),
        }
    }

    fn check_clause(&self, verb: char, value: &Expr) -> Compiled<()> {
        use Type::*;
        let ty = self.types[value.id];
        let fits = match verb {
            _ if ty == Dyn => true,
            'd' | 'o' => matches!(ty, Int | Uint),
            'b' => matches!(ty, Int | Uint | Bool),
            'x' | 'X' => matches!(ty, Int | Uint | String | Bytes),
            'e' | 'f' => matches!(ty, Double | String),
            _ => !matches!(ty, Optional(_) | Object(_) | Built(_) | Opaque(_) | Variables),
        };
        if !fits {
            return Err(self.invalid(value.id, format_args!("%{verb} cannot format type '{ty}'")));
        }
        match &*value.kind {
            Kind::List(items) => items.iter().try_for_each(|it| self.check_clause(verb, &it.value)),
            Kind::Map(entries) => entries.iter().try_for_each(|(key, element)| {
                self.check_clause(verb, key)?;
                self.check_clause(verb, &element.value)
            }),
            _ => Ok(()),
        }
    }
}

//! What a value does wrong, and how a server reports that.
//!
//! The short forms, such as `spec.size in body should be…`, are a server's own, because tests of
//! controllers match on them.

use super::structural::Bound;
use super::{JsonType, Structural, named};
use crate::document::Node;
use crate::error::Reason;
use crate::path::Quoted;
use crate::validation::Field;

pub(super) struct Failure<'a> {
    pub(super) field: Field<'a>,
    pub(super) violation: Violation<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Violation<'a> {
    Type(&'a Structural),
    Format(&'a str),
    /// The value, or the keyword that is named here, does not fit the schema's type and format.
    Range(&'static str),
    Required,
    ForbiddenProperty,
    Enum(&'a [String]),
    Pattern(&'a str),
    TooLong(i64),
    TooShort(i64),
    TooMany(i64),
    /// With the word for what is counted.
    TooFew(i64, &'static str),
    MultipleOf(f64),
    Bound(Side, Bound),
    Branches(&'static str),
    Unchecked(&'static str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Minimum,
    Maximum,
}

impl Failure<'_> {
    /// `origin` is where the walk started: the resource, its status, or a default.
    pub(super) fn report(&self, origin: Field<'_>) {
        let whole_name = self.field.server_name();
        let name = whole_name.strip_prefix(&origin.server_name()).unwrap_or(&whole_name);
        // A server puts a dot before the name, even if that starts with an index.
        let field = match name.starts_with('[') {
            true => self.field.reported_as(origin.context().arena.concat(&[
                &origin.server_name(),
                ".",
                name,
            ])),
            false => named(self.field),
        };
        let name = name.trim_start_matches('.');
        let should = |rule: std::fmt::Arguments<'_>| {
            field.invalid(format_args!("{name} in body should {rule}"));
        };
        let wrong_type = |wanted: &str, found: Field<'_>| {
            let detail =
                format!("{name} in body must be of type {wanted}: {}", found.shown(found.value));
            found.error(Reason::TypeInvalid, detail);
        };
        // A server names no field for these.
        let unplaced = || field.reported_on(named(origin));
        match self.violation {
            Violation::Unchecked(why) => {
                field.unchecked(format_args!("a constraint was not checked: {why}"));
            }
            Violation::Type(schema) => {
                wrong_type(type_name(schema), field.holding(json_type(field.value)));
            }
            Violation::Format(format) => wrong_type(format, field),
            Violation::Range(what) => {
                unplaced()
                    .invalid(format_args!("the {what} of {name} does not fit its type and format"));
            }
            Violation::Branches(rule) => unplaced().invalid(rule),
            Violation::Required => field.missing(""),
            Violation::ForbiddenProperty => field.invalid("is a forbidden property"),
            Violation::Enum(choices) => {
                let choices: Vec<_> = choices.iter().map(|it| Quoted(it).to_string()).collect();
                field.error(
                    Reason::NotSupported,
                    format!("supported values: {}", choices.join(", ")),
                );
            }
            Violation::TooLong(most) => {
                field.error(
                    Reason::TooLong,
                    format!("may not be more than {}", count(most, "byte")),
                );
            }
            Violation::TooMany(most) => {
                field.error(Reason::TooMany, format!("must have at most {}", count(most, "item")));
            }
            Violation::Pattern(pattern) => should(format_args!("match '{pattern}'")),
            Violation::TooShort(least) => should(format_args!("be at least {least} chars long")),
            Violation::TooFew(least, what) => should(format_args!("have at least {least} {what}")),
            Violation::MultipleOf(factor)
                if factor.fract() != 0.0 && field.value.as_int().is_some() =>
            {
                field.error_with_cure(
                    Reason::Invalid,
                    format_args!("{name} in body should be a multiple of {}", factor.trunc()),
                    format_args!("for an integer, a server first cuts the fraction off {factor}"),
                );
            }
            Violation::MultipleOf(factor) => should(format_args!("be a multiple of {factor}")),
            Violation::Bound(side, Bound { limit, is_exclusive }) => {
                let side = if side == Side::Minimum { "greater" } else { "less" };
                let or_equal = if is_exclusive { "" } else { "or equal to " };
                // A large whole number is printed with all its digits, and not rounded.
                let decimals =
                    if limit.fract() == 0.0 { format!("{limit:.0}") } else { limit.to_string() };
                should(format_args!("be {side} than {or_equal}{decimals}"));
            }
        }
    }
}

fn count(count: i64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn type_name(schema: &Structural) -> &'static str {
    if schema.int_or_string { "integer,string" } else { schema.ty.map_or("string", JsonType::name) }
}

fn json_type(value: Node<'_>) -> &'static str {
    match value {
        Node::Null => "null",
        Node::Bool(_) => "boolean",
        Node::Int(_) => "integer",
        Node::Float(_) => "number",
        Node::Str(_) => "string",
        Node::List(_) => "array",
        Node::Map(_) => "object",
    }
}

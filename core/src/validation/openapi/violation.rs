//! What a value does wrong, and how a server reports that.

use std::fmt;

use super::{NO_DEFAULTS, Structural, named};
use crate::error::Reason;
use crate::validation::Field;

pub(super) struct Failure<'a> {
    pub(super) field: Field<'a>,
    pub(super) violation: Violation<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Violation<'a> {
    Type(&'a Structural),
    Format(&'a str),
    Required,
    ForbiddenProperty,
    /// With the identity of each allowed value.
    Enum(&'a [String]),
    Pattern(&'a str),
    TooLong(i64),
    TooMany(i64),
    TooFew(i64, &'static str),
    MultipleOf(f64),
    Bound {
        side: &'static str,
        bound: f64,
        exclusive: bool,
    },
    Branches(&'static str),
    Unchecked(&'static str),
}

impl Failure<'_> {
    pub(super) fn report(&self, origin: Field<'_>, lacks_defaults: bool) {
        let Self { field, violation } = *self;
        let reason = match violation {
            Violation::Unchecked(why) => {
                return field.unchecked(format_args!("a constraint was not checked: {why}"));
            }
            Violation::Required | Violation::TooFew(_, "properties") if lacks_defaults => {
                return field
                    .unchecked(format_args!("a server may miss a field here, but {NO_DEFAULTS}"));
            }
            Violation::Branches(_) => {
                let name = field.context().arena.str(&named(origin).server_name());
                return field.reported_as(name).invalid(violation);
            }
            Violation::Type(_) | Violation::Format(_) => Reason::TypeInvalid,
            Violation::Required => Reason::Required,
            Violation::Enum(_) => Reason::NotSupported,
            Violation::TooLong(_) => Reason::TooLong,
            Violation::TooMany(_) => Reason::TooMany,
            _ => Reason::Invalid,
        };
        named(field).error(reason, violation);
    }
}

impl fmt::Display for Violation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Type(schema) => match schema.ty {
                _ if schema.int_or_string => f.write_str("must be of type integer or string"),
                Some(ty) => write!(f, "must be of type {}", ty.name()),
                None => f.write_str("must be of type string"),
            },
            Self::Format(format) => write!(f, "must be of type {format}"),
            Self::Required => Ok(()),
            Self::ForbiddenProperty => f.write_str("is a forbidden property"),
            Self::Enum(allowed) => {
                let values: Vec<_> = allowed.iter().map(|it| it.trim_end_matches(',')).collect();
                write!(f, "supported values: {}", values.join(", "))
            }
            Self::Pattern(pattern) => write!(f, "should match '{pattern}'"),
            Self::TooLong(most) => write!(f, "may not be more than {most} characters"),
            Self::TooMany(most) => write!(f, "must have at most {most} items"),
            Self::TooFew(least, what) => write!(f, "should have at least {least} {what}"),
            Self::MultipleOf(factor) if factor.fract() != 0.0 => write!(
                f,
                "should be a multiple of {factor}; for an integer, a server first cuts the fraction off that"
            ),
            Self::MultipleOf(factor) => write!(f, "should be a multiple of {factor}"),
            Self::Bound { side, bound, exclusive } => {
                write!(
                    f,
                    "should be {side} than {}{bound}",
                    if exclusive { "" } else { "or equal to " }
                )
            }
            Self::Branches(text) | Self::Unchecked(text) => f.write_str(text),
        }
    }
}

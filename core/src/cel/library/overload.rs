//! One row of the table.

use std::ops::Deref;

use crate::cel::Libraries;
use crate::cel::cost::{Costed, Estimate};
use crate::cel::eval::{Machine, Outcome, Value};
use crate::cel::types::Type;
use crate::text::pattern::LazyPattern;

type Body = for<'a> fn(&mut Machine<'a>, &Arguments<'a>) -> Outcome<Value<'a>>;
type Cost = fn(&Costed<'_>) -> Estimate;
type Types = &'static [Type<'static>];

pub(crate) struct Overload {
    pub(crate) name: &'static str,
    pub(crate) style: Style,
    pub(crate) parameters: Types,
    pub(crate) result: Type<'static>,
    /// What [`Type::Each`] stands for, in turn.
    each: Types,
    pub(crate) availability: Availability,
    pub(crate) cost: Cost,
    pub(crate) body: Body,
    /// The second argument is a regular expression.
    pub(crate) takes_pattern: bool,
    /// The second argument is evaluated only if the first is an empty optional value.
    pub(crate) is_fallback: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    /// `f(a, b)`, or an operator.
    Function,
    /// `a.f(b)`.
    Method,
}

/// Which servers have an overload, by their minor version.
#[derive(Clone, Copy)]
pub(crate) enum Availability {
    Always,
    /// Its library came with this release, so a new expression may use it from the next.
    Library(u8),
    /// It came with this release's version of CEL itself, so any expression may use it at once.
    Since(u8),
    Before(u8),
    /// Only in the mutations of a policy.
    WithPatchTypes,
}

impl Availability {
    pub(crate) fn holds(self, libraries: Libraries) -> bool {
        match self {
            Self::Always => true,
            Self::Library(first) => libraries.level >= first,
            Self::Since(first) => libraries.release >= first,
            Self::Before(end) => libraries.release < end,
            Self::WithPatchTypes => libraries.has_patch_types,
        }
    }
}

/// An overload that every release has, and that costs 1.
pub(super) const fn function(
    name: &'static str,
    parameters: Types,
    result: Type<'static>,
    body: Body,
) -> Overload {
    Overload {
        name,
        style: Style::Function,
        parameters,
        result,
        each: &[Type::Dyn],
        availability: Availability::Always,
        cost: |_| Estimate::of(1),
        body,
        takes_pattern: false,
        is_fallback: false,
    }
}

pub(super) const fn method(
    name: &'static str,
    parameters: Types,
    result: Type<'static>,
    body: Body,
) -> Overload {
    Overload { style: Style::Method, ..function(name, parameters, result, body) }
}

impl Overload {
    pub(super) const fn for_each(self, each: Types) -> Self {
        Self { each, ..self }
    }

    pub(super) const fn when(self, availability: Availability) -> Self {
        Self { availability, ..self }
    }

    pub(super) const fn cost(self, cost: Cost) -> Self {
        Self { cost, ..self }
    }

    pub(super) const fn with_pattern(self) -> Self {
        Self { takes_pattern: true, ..self }
    }

    pub(super) const fn with_fallback(self) -> Self {
        Self { is_fallback: true, ..self }
    }

    pub(crate) fn instances(&'static self) -> impl Iterator<Item = Instance> {
        self.each.iter().map(move |&each| Instance { overload: self, each })
    }
}

/// An overload, with one choice for [`Type::Each`].
#[derive(Clone, Copy)]
pub(crate) struct Instance {
    pub(crate) overload: &'static Overload,
    pub(crate) each: Type<'static>,
}

/// No overload has more parameters than `replace`.
const MAX_ARGUMENTS: usize = 4;

/// What a body is called with. It dereferences to the values.
pub(crate) struct Arguments<'a> {
    values: [Value<'a>; MAX_ARGUMENTS],
    count: usize,
    /// What [`Type::Each`] stands for.
    pub(crate) each: Type<'static>,
    /// The regular expression, if it is a literal.
    pub(super) pattern: Option<&'a LazyPattern>,
}

impl<'a> Arguments<'a> {
    pub(crate) fn new(pattern: Option<&'a LazyPattern>, first: Option<Value<'a>>) -> Self {
        let values = [first.unwrap_or(Value::Null); MAX_ARGUMENTS];
        Self { values, count: first.iter().len(), each: Type::Dyn, pattern }
    }

    pub(crate) fn push(&mut self, value: Value<'a>) {
        self.values[self.count] = value;
        self.count += 1;
    }

    /// An integer that only some overloads of a function take.
    pub(super) fn optional_int(&self, at: usize) -> Outcome<Option<i64>> {
        self.get(at).map(|value| value.int()).transpose()
    }

    /// An optional argument that limits a count, unless it is negative.
    pub(super) fn limit(&self, at: usize) -> Outcome<usize> {
        Ok(self.optional_int(at)?.and_then(|count| count.try_into().ok()).unwrap_or(usize::MAX))
    }
}

impl<'a> Deref for Arguments<'a> {
    type Target = [Value<'a>];

    fn deref(&self) -> &Self::Target {
        &self.values[..self.count]
    }
}

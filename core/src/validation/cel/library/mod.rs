//! The functions that rules can call. A receiver counts as the first argument.

mod format;
mod lists;
mod network;
mod quantity;
mod semver;
mod standard;
mod strings;
mod time;

pub(super) use quantity::Quantity;
pub(super) use semver::Semver;
pub(super) use time::Timestamp;

use super::eval::Machine;
use super::syntax::{Expr, Literal};
use super::value::{Outcome, Value};
use crate::text::pattern::LazyPattern;

/// `None` when the library has no such overload.
type Answer<'a> = Outcome<Option<Value<'a>>>;

struct Library {
    /// Separated by spaces.
    names: &'static str,
    call: for<'a> fn(&mut Machine<'a>, &'a Function, &[Value<'a>]) -> Answer<'a>,
}

static LIBRARIES: [Library; 10] = [
    standard::LIBRARY,
    strings::LIBRARY,
    strings::REGEX,
    lists::LIBRARY,
    time::LIBRARY,
    network::LIBRARY,
    quantity::LIBRARY,
    semver::LIBRARY,
    format::NAMED,
    format::PRINTING,
];

/// A function at the place of its call.
#[derive(Debug, Default)]
pub(super) struct Function {
    name: &'static str,
    /// The places in `LIBRARIES` of those that have this name.
    libraries: Vec<usize>,
    /// The second argument, if it is a literal text. Only a function that needs it compiles it.
    pattern: Option<Box<LazyPattern>>,
}

impl Function {
    pub(super) fn named(name: &str, second_argument: Option<&Expr>) -> Option<Self> {
        let mut function = Self::default();
        for (at, library) in LIBRARIES.iter().enumerate() {
            if let Some(known) = library.names.split(' ').find(|known| *known == name) {
                function.name = known;
                function.libraries.push(at);
            }
        }
        if let Some(Expr::Literal(Literal::Str(source))) = second_argument {
            function.pattern = Some(LazyPattern::new(source).into());
        }
        (!function.libraries.is_empty()).then_some(function)
    }
}

impl<'a> Machine<'a> {
    pub(super) fn call(
        &mut self,
        function: &'a Function,
        receiver: Option<Value<'a>>,
        arguments: &'a [Expr],
    ) -> Outcome<Value<'a>> {
        let mut values = Vec::from_iter(receiver);
        for argument in arguments {
            values.push(self.eval(argument)?);
        }
        self.spend(1 + values.iter().map(|value| value.text_steps()).sum::<usize>())?;
        for &library in &function.libraries {
            if let Some(value) = (LIBRARIES[library].call)(self, function, &values)? {
                return Ok(value);
            }
        }
        Err(self.mismatch())
    }
}

/// The methods that quantities and versions share.
fn comparison(name: &str, order: std::cmp::Ordering) -> Option<Value<'static>> {
    match name {
        "isLessThan" => Some(Value::Bool(order.is_lt())),
        "isGreaterThan" => Some(Value::Bool(order.is_gt())),
        "compareTo" => Some(Value::Int(order as i64)),
        _ => None,
    }
}

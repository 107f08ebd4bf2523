//! Resource quantities.

use super::{Answer, Function, Library, comparison};
use crate::quantity::Amount;
use crate::validation::cel::Stop;
use crate::validation::cel::eval::Machine;
use crate::validation::cel::value::{Outcome, Value, failed};

pub(super) const LIBRARY: Library = Library {
    names: "quantity isQuantity sign isInteger asInteger asApproximateFloat add sub isLessThan \
        isGreaterThan compareTo",
    call,
};

const BILLION: i128 = 1_000_000_000;
const TOO_LARGE: Stop = Stop::Unknown("it has a quantity past 10^28");

#[derive(Clone, Copy)]
pub(crate) struct Quantity {
    pub(crate) nanos: i128,
    /// The power of ten by which Go multiplies a 64-bit number, unless it needed a big decimal.
    /// It decides `isInteger`, so that `1000m` is no integer.
    scale: Option<i32>,
    pub(crate) is_sum: bool,
}

impl Quantity {
    fn new(nanos: i128, scale: Option<i32>) -> Outcome<Self> {
        if nanos.unsigned_abs() > 10_u128.pow(37) {
            return Err(TOO_LARGE);
        }
        let fits = |&scale: &i32| i64::try_from(Self::in_units(nanos, scale)).is_ok();
        Ok(Self { nanos, scale: scale.filter(fits), is_sum: false })
    }

    fn in_units(nanos: i128, scale: i32) -> i128 {
        10_i128.checked_pow(scale.saturating_add(9).unsigned_abs()).map_or(0, |unit| nanos / unit)
    }

    fn parse(text: &str) -> Outcome<Self> {
        let amount = Amount::parse(text).ok_or_else(|| failed("the text is no quantity"))?;
        Self::new(amount.nanos(), crate::quantity::short_scale(text))
    }

    fn plus(self, other: Self) -> Outcome<Self> {
        let scale = self.scale.zip(other.scale).map(|(a, b)| match (self.nanos, other.nanos) {
            (_, 0) => a,
            (0, _) => b,
            _ => a.min(b),
        });
        Ok(Self { is_sum: true, ..Self::new(self.nanos + other.nanos, scale)? })
    }

    fn integer(self) -> Option<i64> {
        self.scale.filter(|&scale| scale >= 0).and((self.nanos / BILLION).try_into().ok())
    }

    fn approximate(self) -> f64 {
        let scale = self.scale.unwrap_or(-9);
        Self::in_units(self.nanos, scale) as f64 * 10_f64.powi(scale)
    }
}

fn call<'a>(
    machine: &mut Machine<'a>,
    function: &'a Function,
    arguments: &[Value<'a>],
) -> Answer<'a> {
    use Value::{Bool, Int, Str};
    let wrap = |quantity| Value::Quantity(machine.arena.alloc(quantity));
    Ok(Some(match (function.name, arguments) {
        ("isQuantity", &[Str(text)]) => Bool(Amount::parse(text).is_some()),
        ("quantity", &[Str(text)]) => wrap(Quantity::parse(text)?),
        ("sign", [Value::Quantity(it)]) => Int(it.nanos.signum() as i64),
        ("isInteger", [Value::Quantity(it)]) => Bool(it.integer().is_some()),
        ("asInteger", [Value::Quantity(it)]) => {
            Int(it.integer().ok_or_else(|| failed("cannot convert value to integer"))?)
        }
        ("asApproximateFloat", [Value::Quantity(it)]) => Value::Double(it.approximate()),
        ("add" | "sub", &[Value::Quantity(it), other]) => {
            let other = match other {
                Value::Quantity(other) => *other,
                Int(number) => Quantity::new(i128::from(number) * BILLION, Some(0))?,
                _ => return Ok(None),
            };
            let nanos = if function.name == "sub" { -other.nanos } else { other.nanos };
            wrap(it.plus(Quantity { nanos, ..other })?)
        }
        (name, [Value::Quantity(a), Value::Quantity(b)]) => {
            return Ok(comparison(name, a.nanos.cmp(&b.nanos)));
        }
        _ => return Ok(None),
    }))
}

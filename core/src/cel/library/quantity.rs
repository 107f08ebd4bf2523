//! Resource quantities.

use std::cmp::Ordering;

use super::prelude::*;
use crate::quantity::Amount;

const TWO: &[Type<'_>] = &[QUANTITY, QUANTITY];

pub(super) static OVERLOADS: &[Overload] = &[
    function("quantity", &[STRING], QUANTITY, |machine, args| {
        Ok(Value::Quantity(machine.arena.alloc(Quantity::parse(args[0].text()?)?)))
    })
    .cost(scans_text),
    function("isQuantity", &[STRING], BOOL, |_, args| {
        Ok(Bool(Amount::parse(args[0].text()?).is_some()))
    })
    .cost(scans_text),
    // Kubernetes documents it as a method, but declares it as a function.
    function("sign", &[QUANTITY], INT, |_, args| {
        Ok(Int(args[0].quantity()?.nanos.signum() as i64))
    }),
    method("isInteger", &[QUANTITY], BOOL, |_, args| {
        Ok(Bool(args[0].quantity()?.integer().is_some()))
    }),
    method("asInteger", &[QUANTITY], INT, |_, args| {
        let integer = args[0].quantity()?.integer();
        integer.map(Int).ok_or_else(|| failed("cannot convert value to integer"))
    }),
    method("asApproximateFloat", &[QUANTITY], DOUBLE, |_, args| {
        Ok(Double(args[0].quantity()?.approximate()))
    }),
    method("add", &[QUANTITY, EACH], QUANTITY, |machine, args| add_times(machine, args, 1))
        .for_each(&[QUANTITY, INT]),
    method("sub", &[QUANTITY, EACH], QUANTITY, |machine, args| add_times(machine, args, -1))
        .for_each(&[QUANTITY, INT]),
    method("isLessThan", TWO, BOOL, |_, args| Ok(Bool(order(args)?.is_lt()))),
    method("isGreaterThan", TWO, BOOL, |_, args| Ok(Bool(order(args)?.is_gt()))),
    method("compareTo", TWO, INT, |_, args| Ok(Int(order(args)? as i64))),
];

const BILLION: i128 = 1_000_000_000;
const TOO_LARGE: Stop = Stop::Unknown("it has a quantity past 10^28");

#[derive(Clone, Copy)]
pub(crate) struct Quantity {
    pub(crate) nanos: i128,
    /// The power of ten by which Go multiplies a 64-bit number, unless it needed a big decimal.
    /// It decides `isInteger`, so that `1000m` is no integer.
    scale: Option<i32>,
    /// It is the result of `add` or `sub`.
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

fn add_times<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>, sign: i128) -> Answer<'a> {
    let other = match args[1] {
        Int(number) => Quantity::new(i128::from(number) * BILLION, Some(0))?,
        other => *other.quantity()?,
    };
    let sum = args[0].quantity()?.plus(Quantity { nanos: sign * other.nanos, ..other })?;
    Ok(Value::Quantity(machine.arena.alloc(sum)))
}

fn order(args: &Arguments<'_>) -> Outcome<Ordering> {
    Ok(args[0].quantity()?.nanos.cmp(&args[1].quantity()?.nanos))
}

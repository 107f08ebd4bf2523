//! Arithmetic, relations, indexing and `size`.

use std::cmp::Ordering;

use super::prelude::*;
use crate::cel::cost::Contents;

const SIZED: &[Type<'_>] = &[STRING, BYTES, Type::List(&DYN), Type::Map(&DYN, &DYN)];

pub(super) static OVERLOADS: &[Overload] = &[
    function("!", &[BOOL], BOOL, |_, args| Ok(Bool(!args[0].bool()?))),
    function("==", &[A, A], BOOL, |machine, args| machine.equal(args[0], args[1]).map(Bool))
        .cost(equality_cost),
    function("!=", &[A, A], BOOL, |machine, args| Ok(Bool(!machine.equal(args[0], args[1])?)))
        .cost(scans_shorter),
    function("<", &[EACH, EACH], BOOL, less).for_each(ORDERED).cost(order_cost),
    function("<", &[NUMBER, NUMBER], BOOL, less),
    function("<=", &[EACH, EACH], BOOL, less_or_equal).for_each(ORDERED).cost(order_cost),
    function("<=", &[NUMBER, NUMBER], BOOL, less_or_equal),
    function(">", &[EACH, EACH], BOOL, greater).for_each(ORDERED).cost(order_cost),
    function(">", &[NUMBER, NUMBER], BOOL, greater),
    function(">=", &[EACH, EACH], BOOL, greater_or_equal).for_each(ORDERED).cost(order_cost),
    function(">=", &[NUMBER, NUMBER], BOOL, greater_or_equal),
    function("in", &[A, LIST_OF_A], BOOL, is_in).cost(|call| Estimate::of(call.size(1).max)),
    function("in", &[A, MAP_OF_A_B], BOOL, is_in),
    function("+", &[EACH, EACH], EACH, add).for_each(&[INT, UINT, DOUBLE, DURATION]),
    function("+", &[EACH, EACH], EACH, add).for_each(&[STRING, BYTES]).cost(|call| {
        let size = call.size(0).plus(call.size(1));
        Estimate::of(size.scan()).giving(size)
    }),
    function("+", &[LIST_OF_A, LIST_OF_A], LIST_OF_A, add).cost(|call| Estimate {
        contents: Contents::union(call.arguments[0].contents, call.arguments[1].contents),
        ..Estimate::of(1).giving(call.size(0).plus(call.size(1)))
    }),
    function("+", &[TIMESTAMP, DURATION], TIMESTAMP, add),
    function("+", &[DURATION, TIMESTAMP], TIMESTAMP, add),
    function("-", &[EACH, EACH], EACH, subtract).for_each(&[INT, UINT, DOUBLE, DURATION]),
    function("-", &[TIMESTAMP, DURATION], TIMESTAMP, subtract),
    function("-", &[TIMESTAMP, TIMESTAMP], DURATION, subtract),
    function("-", &[INT], INT, |_, args| fitted(-i128::from(args[0].int()?)).map(Int)),
    function("-", &[DOUBLE], DOUBLE, |_, args| Ok(Double(-args[0].double()?))),
    function("*", &[EACH, EACH], EACH, multiply).for_each(&[INT, UINT, DOUBLE]),
    function("/", &[EACH, EACH], EACH, divide).for_each(&[INT, UINT, DOUBLE]),
    function("%", &[EACH, EACH], EACH, remainder).for_each(&[INT, UINT]),
    function("[]", &[LIST_OF_A, INT], A, index).cost(element_cost),
    function("[]", &[MAP_OF_A_B, A], B, index).cost(element_cost),
    function("[]", &[Type::Optional(&LIST_OF_A), INT], OPTIONAL_A, index),
    function("[]", &[Type::Optional(&MAP_OF_A_B), A], Type::Optional(&B), index),
    function("[?]", &[LIST_OF_A, INT], OPTIONAL_A, optional_index),
    function("[?]", &[Type::Optional(&LIST_OF_A), INT], OPTIONAL_A, optional_index),
    function("[?]", &[MAP_OF_A_B, A], Type::Optional(&B), optional_index),
    function("[?]", &[Type::Optional(&MAP_OF_A_B), A], Type::Optional(&B), optional_index),
    function("size", &[EACH], INT, size).for_each(SIZED),
    method("size", &[EACH], INT, size).for_each(SIZED),
];

fn scans_shorter(call: &Costed<'_>) -> Estimate {
    Estimate::of(call.size(0).scan().min(call.size(1).scan()))
}

fn order_cost(call: &Costed<'_>) -> Estimate {
    if call.each.is_text() { scans_shorter(call) } else { Estimate::of(1) }
}

/// Kubernetes bounds `==` for its own types. It forgets `!=`, whose cost is then endless.
fn equality_cost(call: &Costed<'_>) -> Estimate {
    let left = call.arguments[0];
    let right = call.arguments[1];
    match left.ty {
        ty if ty != right.ty => scans_shorter(call),
        ty if ty == URL => Estimate::of(right.known_size.map_or(1, Size::scan)),
        ty if ty == FORMAT => Estimate::of(Size::exactly(64).scan()),
        Type::Opaque(_) => Estimate::of(1),
        _ => scans_shorter(call),
    }
}

fn element_cost(call: &Costed<'_>) -> Estimate {
    let size = call.arguments[0].contents.map(|contents| contents.values);
    Estimate { size, is_element: true, ..Estimate::of(1) }
}

fn is_ordered<'a>(
    machine: &mut Machine<'a>,
    args: &Arguments<'a>,
    test: fn(Ordering) -> bool,
) -> Answer<'a> {
    Ok(Bool(test(machine.compare(args[0], args[1])?)))
}

fn less<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    is_ordered(machine, args, Ordering::is_lt)
}

fn less_or_equal<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    is_ordered(machine, args, Ordering::is_le)
}

fn greater<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    is_ordered(machine, args, Ordering::is_gt)
}

fn greater_or_equal<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    is_ordered(machine, args, Ordering::is_ge)
}

fn is_in<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    Ok(Bool(match args[1] {
        Value::List(list) => machine.contains(list, args[0])?,
        map => machine.member(map, args[0])?.is_some(),
    }))
}

fn index<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    machine.select(args[0], args[1])
}

fn optional_index<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    machine.select_optional(args[0], args[1])
}

fn size<'a>(_: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    Ok(Value::count(match args[0] {
        Str(text) => text.chars().count(),
        Value::Bytes(bytes) => bytes.len(),
        other => other.len()?,
    }))
}

fn add<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    sum_of(machine, args[0], args[1])
}

pub(super) fn sum_of<'a>(machine: &mut Machine<'a>, a: Value<'a>, b: Value<'a>) -> Answer<'a> {
    use Value::{Bytes, Duration, Timestamp};
    match (a, b) {
        (Double(a), Double(b)) => Ok(Double(a + b)),
        (Duration(a), Duration(b)) => fitted(i128::from(a) + i128::from(b)).map(Duration),
        (Timestamp(time), Duration(span)) | (Duration(span), Timestamp(time)) => {
            time.moved_to(time.nanos() + i128::from(span)).map(Timestamp)
        }
        (Str(a), Str(b)) => Ok(Str(machine.arena.concat(&[a, b]))),
        (Bytes(a), Bytes(b)) => Ok(Bytes(machine.arena.collect([a, b].concat()).leak())),
        (Value::List(_), _) => machine.concatenate(a, b),
        _ => integers(a, b, |a, b| Ok(a + b)),
    }
}

fn subtract<'a>(_: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    use Value::{Duration, Timestamp};
    match (args[0], args[1]) {
        (Double(a), Double(b)) => Ok(Double(a - b)),
        (Duration(a), Duration(b)) => fitted(i128::from(a) - i128::from(b)).map(Duration),
        (Timestamp(time), Duration(span)) => {
            time.moved_to(time.nanos() - i128::from(span)).map(Timestamp)
        }
        (Timestamp(a), Timestamp(b)) => fitted(a.nanos() - b.nanos()).map(Duration),
        (a, b) => integers(a, b, |a, b| Ok(a - b)),
    }
}

fn multiply<'a>(_: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    match (args[0], args[1]) {
        (Double(a), Double(b)) => Ok(Double(a * b)),
        (a, b) => integers(a, b, |a, b| Ok(a.saturating_mul(b))),
    }
}

fn divide<'a>(_: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    match (args[0], args[1]) {
        (Double(a), Double(b)) => Ok(Double(a / b)),
        (a, b) => integers(a, b, |a, b| a.checked_div(b).ok_or_else(|| failed("division by zero"))),
    }
}

fn remainder<'a>(_: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    match (args[0], args[1]) {
        (Int(i64::MIN), Int(-1)) => Err(failed("integer overflow")),
        (a, b) => integers(a, b, |a, b| a.checked_rem(b).ok_or_else(|| failed("modulus by zero"))),
    }
}

/// Works on two ints or two uints in a wider type, where an overflow shows.
fn integers<'a>(a: Value<'a>, b: Value<'a>, exact: fn(i128, i128) -> Outcome<i128>) -> Answer<'a> {
    match (a, b) {
        (Int(a), Int(b)) => fitted(exact(a.into(), b.into())?).map(Int),
        (Uint(a), Uint(b)) => fitted(exact(a.into(), b.into())?).map(Uint),
        _ => Err(no_overload()),
    }
}

pub(super) fn fitted<T: TryFrom<i128>>(number: i128) -> Outcome<T> {
    number.try_into().map_err(|_| failed("integer overflow"))
}

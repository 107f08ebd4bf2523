//! Functions on lists: Kubernetes' own, and CEL's extensions for lists and sets.

use std::cmp::Ordering;

use super::Availability;
use super::operators::sum_of;
use super::prelude::*;
use crate::cel::cost::NEW_LIST;
use crate::cel::syntax::Connective;

/// What the macro `sortBy` ends in. No expression can spell it.
pub(crate) const SORT_BY_KEYS: &str = "sortBy(keys)";

const EXTENSION: Availability = Library(34);
const ANY_LIST: Type<'_> = Type::List(&DYN);
const TWO_LISTS: &[Type<'_>] = &[LIST_OF_A, LIST_OF_A];

pub(super) static OVERLOADS: &[Overload] = &[
    method("isSorted", &[LIST_OF_EACH], BOOL, is_sorted).for_each(ORDERED).cost(visits_items),
    method("sum", &[LIST_OF_EACH], EACH, sum)
        .for_each(&[INT, UINT, DOUBLE, DURATION])
        .cost(visits_items),
    method("min", &[LIST_OF_EACH], EACH, |machine, args| extreme(machine, args[0], Ordering::Less))
        .for_each(ORDERED)
        .cost(visits_items),
    method("max", &[LIST_OF_EACH], EACH, |machine, args| {
        extreme(machine, args[0], Ordering::Greater)
    })
    .for_each(ORDERED)
    .cost(visits_items),
    method("indexOf", &[LIST_OF_A, A], INT, index_of).cost(visits_items),
    method("lastIndexOf", &[LIST_OF_A, A], INT, last_index_of).cost(visits_items),
    method("includes", &[DYN, DYN], BOOL, includes)
        .when(Library(37))
        .cost(|call| Estimate::of(visits_items(call).cost.max(call.size(0).max))),
    function("sets.contains", TWO_LISTS, BOOL, |machine, args| {
        contains_all(machine, args[0], args[1]).map(Bool)
    })
    .cost(|call| compares_pairs(call, 1.0)),
    function("sets.equivalent", TWO_LISTS, BOOL, |machine, args| {
        Ok(Bool(
            contains_all(machine, args[0], args[1])? && contains_all(machine, args[1], args[0])?,
        ))
    })
    .cost(|call| compares_pairs(call, 2.0)),
    function("sets.intersects", TWO_LISTS, BOOL, intersects).cost(|call| compares_pairs(call, 1.0)),
    function("lists.range", &[INT], Type::List(&INT), range)
        .when(EXTENSION)
        .cost(|call| makes_list(Size::exactly(count(call, 0).unwrap_or(u64::MAX)), 1.0)),
    method("slice", &[LIST_OF_A, INT, INT], LIST_OF_A, slice).when(EXTENSION).cost(|call| {
        let end = count(call, 2).unwrap_or(call.size(0).max);
        makes_list(Size::exactly(end.wrapping_sub(count(call, 1).unwrap_or(0))), 1.0)
    }),
    method("flatten", &[Type::List(&LIST_OF_A)], LIST_OF_A, flatten)
        .when(EXTENSION)
        .cost(|call| makes_list(call.size(0), 1.0)),
    method("flatten", &[ANY_LIST, INT], ANY_LIST, flatten)
        .when(EXTENSION)
        .cost(|call| makes_list(call.size(0), count(call, 1).unwrap_or(u64::MAX) as f64)),
    method("reverse", &[LIST_OF_A], LIST_OF_A, reverse)
        .when(EXTENSION)
        .cost(|call| makes_list(call.size(0), 1.0)),
    method("distinct", &[LIST_OF_A], LIST_OF_A, distinct)
        .when(EXTENSION)
        .cost(|call| makes_list(call.size(0).times(call.size(0)), 2.0)),
    method("sort", &[LIST_OF_EACH], LIST_OF_EACH, sort)
        .for_each(ORDERED)
        .when(EXTENSION)
        .cost(sort_cost),
    method(SORT_BY_KEYS, &[LIST_OF_A, LIST_OF_EACH], LIST_OF_A, sort)
        .for_each(ORDERED)
        .when(EXTENSION)
        .cost(sort_cost),
];

fn visits_items(call: &Costed<'_>) -> Estimate {
    let list = call.arguments[0];
    let Type::List(item) = list.ty else { return scans_text(call) };
    let each = 1 + if item.is_text() { list.item_size.scan() } else { 0 };
    Estimate::of(call.size(0).max.saturating_mul(each))
}

fn compares_pairs(call: &Costed<'_>, passes: f64) -> Estimate {
    Estimate::of(call.size(0).times(call.size(1)).cost(passes).saturating_add(1))
}

/// An argument that is an integer literal, with a negative one as zero.
fn count(call: &Costed<'_>, argument: usize) -> Option<u64> {
    call.literal(argument).map(|number| number.try_into().unwrap_or(0))
}

fn makes_list(size: Size, each: f64) -> Estimate {
    Estimate::of(size.cost(each).saturating_add(1 + NEW_LIST)).giving(size)
}

/// A server counts every pair of keys, and then takes that for the size of the result too.
fn sort_cost(call: &Costed<'_>) -> Estimate {
    let keys = call.size(call.arguments.len() - 1);
    makes_list(keys.times(keys), if call.each.is_text() { 2.1 } else { 2.0 })
}

fn is_sorted<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    for pair in machine.items(args[0])?.windows(2) {
        if machine.compare(pair[0], pair[1])?.is_gt() {
            return Ok(Bool(false));
        }
    }
    Ok(Bool(true))
}

fn sum<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    let mut items = machine.items(args[0])?.into_iter();
    let first = items.next().unwrap_or(match args.each {
        Type::Uint => Uint(0),
        Type::Double => Double(0.0),
        Type::Duration => Value::Duration(0),
        _ => Int(0),
    });
    if !matches!(first, Int(_) | Uint(_) | Double(_) | Value::Duration(_)) {
        return Err(no_overload());
    }
    items.try_fold(first, |sum, item| sum_of(machine, sum, item))
}

/// The first item that no other is further than, in this direction.
fn extreme<'a>(machine: &mut Machine<'a>, list: Value<'a>, direction: Ordering) -> Answer<'a> {
    let items = machine.items(list)?;
    let mut best = *items.first().ok_or_else(|| failed("min or max called on empty list"))?;
    for item in items {
        if machine.compare(item, best)? == direction {
            best = item;
        }
    }
    Ok(best)
}

fn index_of<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    let items = machine.items(args[0])?;
    first_equal(machine, &mut items.into_iter().enumerate(), args[1])
}

fn last_index_of<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    let items = machine.items(args[0])?;
    first_equal(machine, &mut items.into_iter().enumerate().rev(), args[1])
}

fn first_equal<'a>(
    machine: &mut Machine<'a>,
    items: &mut dyn Iterator<Item = (usize, Value<'a>)>,
    wanted: Value<'a>,
) -> Answer<'a> {
    for (at, item) in items {
        if machine.equal(item, wanted)? {
            return Ok(Value::count(at));
        }
    }
    Ok(Int(-1))
}

/// A value that is no list counts as a list of itself.
fn includes<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    match args[0] {
        Value::List(list) => machine.contains(list, args[1]).map(Bool),
        single => machine.equal(single, args[1]).map(Bool),
    }
}

fn contains_all<'a>(machine: &mut Machine<'a>, all: Value<'a>, part: Value<'a>) -> Outcome<bool> {
    let all = all.list()?;
    for item in machine.items(part)? {
        if !machine.contains(all, item)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn intersects<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    let items = machine.items(args[0])?;
    let other = args[1].list()?;
    machine
        .combine(Connective::Or, items.len(), &mut |machine, at| machine.contains(other, items[at]))
}

fn range<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    let count = args[0].int()?;
    machine.spend(count.max(0))?;
    machine.list(&(0..count).map(Int).collect::<Vec<_>>())
}

fn slice<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    let items = machine.items(args[0])?;
    let start = args[1].int()?;
    let end = args[2].int()?;
    let bounds = usize::try_from(start).ok().zip(usize::try_from(end).ok());
    let part = bounds.and_then(|(start, end)| items.get(start..end));
    machine.list(part.ok_or_else(|| failed(format!("cannot slice({start}, {end})")))?)
}

fn flatten<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    let mut items = machine.items(args[0])?;
    let levels = args.optional_int(1)?.unwrap_or(1);
    if levels < 0 {
        return Err(failed("level must be non-negative"));
    }
    for _ in 0..levels {
        if !items.iter().any(|item| matches!(item, Value::List(_))) {
            break;
        }
        machine.spend(items.len())?;
        for item in std::mem::take(&mut items) {
            match item {
                Value::List(_) => items.extend(machine.items(item)?),
                _ => items.push(item),
            }
        }
    }
    machine.list(&items)
}

fn reverse<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    let mut items = machine.items(args[0])?;
    items.reverse();
    machine.list(&items)
}

fn distinct<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    let mut kept = Vec::new();
    for item in machine.items(args[0])? {
        if first_equal(machine, &mut kept.iter().copied().enumerate(), item)?.int()? < 0 {
            kept.push(item);
        }
    }
    machine.list(&kept)
}

/// Sorts the first argument by the last, which may be the same.
fn sort<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    let items = machine.items(args[0])?;
    let keys = machine.items(args[args.len() - 1])?;
    machine.keys_by_value(
        items.into_iter().zip(keys).map(|(key, value)| Entry { key, value }).collect(),
    )
}

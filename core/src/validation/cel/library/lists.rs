//! Functions on lists: Kubernetes' own, and cel-go's extensions for lists and sets.

use super::{Answer, Function, Library};
use crate::validation::cel::eval::Machine;
use crate::validation::cel::syntax::Operator;
use crate::validation::cel::value::{List, Outcome, Value, failed};
use crate::validation::openapi::JsonType;

pub(super) const LIBRARY: Library = Library {
    names: "isSorted sum min max indexOf lastIndexOf first last slice flatten distinct reverse sort \
        lists.range sets.contains sets.equivalent sets.intersects",
    call,
};

fn call<'a>(
    machine: &mut Machine<'a>,
    function: &'a Function,
    arguments: &[Value<'a>],
) -> Answer<'a> {
    use Value::{Bool, Int};
    let (list, rest) = match (function.name, arguments) {
        ("lists.range", &[Int(count)]) => {
            machine.spend(count.max(0))?;
            return machine.list(&(0..count).map(Int).collect::<Vec<_>>()).map(Some);
        }
        (_, &[Value::List(list), ref rest @ ..]) => (list, rest),
        _ => return Ok(None),
    };
    if let ("first" | "last", []) = (function.name, rest) {
        let at =
            list.len().checked_sub(1).map(|last| if function.name == "last" { last } else { 0 });
        let item = at.map(|at| machine.item(list, at)).transpose()?;
        return Ok(Some(machine.optional(item)));
    }
    let mut items = machine.items(list)?;
    Ok(Some(match (function.name, rest) {
        ("isSorted", []) => {
            let mut sorted = true;
            for pair in items.windows(2) {
                sorted &= machine.compare(pair[0], pair[1])?.is_le();
            }
            Bool(sorted)
        }
        ("sum", []) => {
            let Some((&first, rest)) = items.split_first() else {
                return Ok(Some(zero(machine, list)));
            };
            rest.iter().try_fold(first, |sum, &item| machine.operate(Operator::Add, sum, item))?
        }
        (name @ ("min" | "max"), []) => {
            let mut best =
                *items.first().ok_or_else(|| failed(format!("{name} called on empty list")))?;
            for item in items {
                let order = machine.compare(item, best)?;
                best = if order.is_ne() && order.is_lt() == (name == "min") { item } else { best };
            }
            best
        }
        ("indexOf", &[wanted]) => find(machine, &items, 0..items.len(), wanted)?,
        ("lastIndexOf", &[wanted]) => find(machine, &items, (0..items.len()).rev(), wanted)?,
        ("sets.contains", &[Value::List(other)]) => Bool(includes(machine, list, other)?),
        ("sets.equivalent", &[Value::List(other)]) => {
            Bool(includes(machine, list, other)? && includes(machine, other, list)?)
        }
        ("sets.intersects", &[Value::List(other)]) => {
            machine
                .decide(true, items.len(), &mut |machine, at| machine.contains(other, items[at]))?
        }
        ("slice", &[Int(from), Int(to)]) => {
            let range = usize::try_from(from).ok().zip(usize::try_from(to).ok());
            let part = range.and_then(|(from, to)| items.get(from..to));
            machine.list(part.ok_or_else(|| failed(format!("cannot slice({from}, {to})")))?)?
        }
        ("flatten", []) => flatten(machine, items, 1)?,
        ("flatten", &[Int(levels)]) => flatten(machine, items, levels)?,
        ("reverse", []) => {
            items.reverse();
            machine.list(&items)?
        }
        ("distinct", []) => {
            let mut kept = Vec::new();
            for item in items {
                if matches!(find(machine, &kept, 0..kept.len(), item)?, Int(-1)) {
                    kept.push(item);
                }
            }
            machine.list(&kept)?
        }
        ("sort", []) => {
            let mut pairs: Vec<_> = items.iter().map(|&item| (item, item)).collect();
            machine.sort(&mut pairs)?;
            machine.list(&pairs.iter().map(|pair| pair.0).collect::<Vec<_>>())?
        }
        _ => return Ok(None),
    }))
}

/// The sum of an empty list.
fn zero<'a>(machine: &mut Machine<'a>, list: List<'a>) -> Value<'a> {
    let List::Stored(_, schema) = list else {
        // Only a type checker knows which zero it is, if a macro built the list.
        machine.guessed_type = true;
        return Value::Int(0);
    };
    match schema.items.as_ref().and_then(|items| items.ty) {
        Some(JsonType::Number) => Value::Double(0.0),
        Some(JsonType::String) => Value::Duration(0),
        _ => Value::Int(0),
    }
}

fn find<'a>(
    machine: &mut Machine<'a>,
    items: &[Value<'a>],
    places: impl Iterator<Item = usize>,
    wanted: Value<'a>,
) -> Outcome<Value<'a>> {
    for at in places {
        if machine.equal(items[at], wanted)? {
            return Ok(Value::count(at));
        }
    }
    Ok(Value::Int(-1))
}

fn includes<'a>(machine: &mut Machine<'a>, all: List<'a>, part: List<'a>) -> Outcome<bool> {
    for item in machine.items(part)? {
        if !machine.contains(all, item)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn flatten<'a>(
    machine: &mut Machine<'a>,
    mut items: Vec<Value<'a>>,
    levels: i64,
) -> Outcome<Value<'a>> {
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
                Value::List(inner) => items.extend(machine.items(inner)?),
                _ => items.push(item),
            }
        }
    }
    machine.list(&items)
}

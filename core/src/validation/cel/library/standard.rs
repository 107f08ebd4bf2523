//! Sizes, conversions and optional values.

use super::{Answer, Function, Library};
use crate::validation::cel::Stop;
use crate::validation::cel::eval::Machine;
use crate::validation::cel::operators::fitted;
use crate::validation::cel::value::{Outcome, Value, failed};

pub(super) const LIBRARY: Library = Library {
    names: "size type dyn bool int uint double string bytes optional.of optional.none \
        optional.ofNonZeroValue optional.unwrap unwrapOpt hasValue value",
    call,
};

fn call<'a>(
    machine: &mut Machine<'a>,
    function: &'a Function,
    arguments: &[Value<'a>],
) -> Answer<'a> {
    use Value::*;
    let name = function.name;
    let &[value] = arguments else {
        return Ok((name == "optional.none" && arguments.is_empty()).then_some(Optional(None)));
    };
    let unreadable = || failed(format!("type conversion error from 'string' to '{name}'"));
    Ok(Some(match (name, value) {
        ("size", Str(text)) => Value::count(text.chars().count()),
        ("size", Bytes(bytes)) => Value::count(bytes.len()),
        ("size", _) => return Ok(value.len().map(Value::count)),
        ("type", _) => Type(value.type_name().ok_or(Stop::Unknown("a value has no type"))?),
        ("dyn", _) => {
            machine.saw_dynamic = true;
            value
        }
        _ if value.type_name() == Some(name) => value,

        ("bool", Str("1" | "t" | "T" | "true" | "True" | "TRUE")) => Bool(true),
        ("bool", Str("0" | "f" | "F" | "false" | "False" | "FALSE")) => Bool(false),
        ("bool", Str(_)) => return Err(unreadable()),
        ("int", Uint(number)) => Int(fitted(number.into())?),
        ("int", Double(number)) if number.abs() < i64::MAX as f64 => Int(number as i64),
        ("int", Str(text)) => Int(text.parse().map_err(|_| unreadable())?),
        ("uint", Int(number)) => Uint(fitted(number.into())?),
        ("uint", Double(number)) if (0.0..u64::MAX as f64).contains(&number) => Uint(number as u64),
        ("int" | "uint", Double(_)) => return Err(failed("integer overflow")),
        ("uint", Str(text)) => {
            Uint(text.parse().ok().filter(|_| !text.starts_with('+')).ok_or_else(unreadable)?)
        }
        ("double", Int(number)) => Double(number as f64),
        ("double", Uint(number)) => Double(number as f64),
        ("double", Str(text)) => Double(parse_double(text)?.ok_or_else(unreadable)?),
        ("bytes", Str(text)) => Bytes(text.as_bytes()),
        ("string", Bytes(bytes)) => {
            Str(str::from_utf8(bytes).map_err(|_| failed("invalid UTF-8 in bytes"))?)
        }
        ("string", _) => return spelled(value).map(|text| machine.text(&text)).transpose(),

        ("optional.of", _) => machine.optional(Some(value)),
        ("optional.ofNonZeroValue", _) => machine.optional((!is_zero(value)?).then_some(value)),
        ("hasValue", Optional(content)) => Bool(content.is_some()),
        ("value", Optional(content)) => {
            *content.ok_or_else(|| failed("optional.none() dereference"))?
        }
        ("optional.unwrap" | "unwrapOpt", List(list)) => {
            let mut present = Vec::new();
            for item in machine.items(list)? {
                let Optional(content) = item else { return Ok(None) };
                present.extend(content.copied());
            }
            machine.list(&present)?
        }
        _ => return Ok(None),
    }))
}

fn parse_double(text: &str) -> Outcome<Option<f64>> {
    if text.contains(['x', 'X']) && text.contains(['p', 'P']) {
        return Err(Stop::Unknown("it reads a hexadecimal fraction"));
    }
    let overflows = |number: &f64| number.is_infinite() && !text.contains(['i', 'I']);
    Ok(text.parse().ok().filter(|number| !overflows(number)))
}

fn is_zero(value: Value<'_>) -> Outcome<bool> {
    use Value::*;
    Ok(match value {
        Null | Bool(false) | Int(0) | Uint(0) | Double(0.0) | Str("") | Bytes([]) | Duration(0) => {
            true
        }
        Map(_) | List(crate::validation::cel::value::List::Built(_)) => value.len() == Some(0),
        Timestamp(_) => return Err(Stop::Unknown("it asks whether a time is zero")),
        // The resource's own lists and maps are never zero, as they are no `traits.Zeroer`.
        _ => false,
    })
}

/// What `string()` gives for a scalar.
pub(super) fn spelled(value: Value<'_>) -> Option<String> {
    Some(match value {
        Value::Bool(value) => value.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Uint(number) => number.to_string(),
        Value::Double(number) => shortest(number),
        Value::Str(text) => text.to_owned(),
        Value::Duration(nanos) => {
            format!("{}s", (nanos / 1_000_000_000) as f64 + (nanos % 1_000_000_000) as f64 / 1e9)
        }
        Value::Timestamp(time) => time.to_string(),
        Value::Ip(address) => address.to_string(),
        Value::Cidr(address, bits) => format!("{address}/{bits}"),
        _ => return None,
    })
}

/// As Go's `%g`.
fn shortest(number: f64) -> String {
    let scientific = format!("{number:e}");
    match scientific.split_once('e').map(|(digits, power)| (digits, power.parse().unwrap_or(0))) {
        Some((_, -4..6)) => number.to_string(),
        Some((digits, power)) => format!("{digits}e{power:+03}"),
        None if number.is_nan() => scientific,
        None => if number > 0.0 { "+Inf" } else { "-Inf" }.to_owned(),
    }
}

//! Kubernetes' named formats, and the `format` method of strings.

use super::standard::spelled;
use super::{Answer, Function, Library};
use crate::validation::cel::Stop;
use crate::validation::cel::eval::Machine;
use crate::validation::cel::value::Value;
use crate::validation::{formats, openapi};

pub(super) const NAMED: Library = Library {
    names: "validate format.named format.dns1123Label format.dns1123Subdomain format.dns1035Label \
        format.qualifiedName format.dns1123LabelPrefix format.dns1123SubdomainPrefix \
        format.dns1035LabelPrefix format.labelValue format.uri format.uuid format.byte format.date \
        format.datetime",
    call: named,
};

pub(super) const PRINTING: Library = Library { names: "format", call: print };

fn named<'a>(
    machine: &mut Machine<'a>,
    function: &'a Function,
    arguments: &[Value<'a>],
) -> Answer<'a> {
    Ok(Some(match (function.name, arguments) {
        ("format.named", &[Value::Str(name)]) => {
            let mut known =
                NAMED.names.split(' ').skip(2).filter_map(|it| it.strip_prefix("format."));
            machine.optional(known.find(|known| *known == name).map(Value::Format))
        }
        ("validate", &[Value::Format(name), Value::Str(text)]) => {
            let problems = check(name, text).err().map(|rule| machine.list(&[Value::Str(rule)]));
            machine.optional(problems.transpose()?)
        }
        (name, []) => return Ok(name.strip_prefix("format.").map(Value::Format)),
        _ => return Ok(None),
    }))
}

fn check(name: &str, text: &str) -> Result<(), &'static str> {
    if let Some(whole) = name.strip_suffix("Prefix") {
        // `maskTrailingDash` replaces the last two bytes.
        let masked = match text.as_bytes() {
            [start @ .., _, b'-'] => String::from_utf8_lossy(start).into_owned() + "a",
            _ => text.to_owned(),
        };
        return check(whole, &masked);
    }
    match name {
        "dns1123Label" => formats::dns_label(text),
        "dns1123Subdomain" => formats::dns_subdomain(text),
        "dns1035Label" => formats::dns_1035_label(text),
        "qualifiedName" => formats::qualified_name(text),
        "labelValue" => formats::label_value(text),
        _ if openapi::format_check(name).and_then(|check| check(text)) == Some(true) => Ok(()),
        "uuid" => Err("does not match the UUID format"),
        "byte" => Err("invalid base64"),
        "date" => Err("invalid date"),
        "datetime" => Err("invalid datetime"),
        _ => Err("invalid URI for request"),
    }
}

fn print<'a>(machine: &mut Machine<'a>, _: &'a Function, arguments: &[Value<'a>]) -> Answer<'a> {
    const UNUSUAL: Stop = Stop::Unknown("it formats a value in a way that is not known here");
    let &[Value::Str(mut rest), Value::List(values)] = arguments else { return Ok(None) };
    let (mut values, mut output) = (machine.items(values)?.into_iter(), String::new());
    while let Some((before, clause)) = rest.split_once('%') {
        output += before;
        let (precision, clause) =
            clause.split_at(clause.find(|it| !matches!(it, '.' | '0'..='9')).ok_or(UNUSUAL)?);
        let verb;
        (verb, rest) = clause.split_at_checked(1).ok_or(UNUSUAL)?;
        let text = match verb {
            "%" => Some(verb.to_owned()),
            _ => values.next().and_then(|value| printed(machine, verb, precision, value)),
        };
        let text = text.ok_or(UNUSUAL)?;
        machine.spend(1 + text.len() / 16)?;
        output += &text;
    }
    machine.text(&(output + rest)).map(Some)
}

fn printed<'a>(
    machine: &mut Machine<'a>,
    verb: &str,
    precision: &str,
    value: Value<'a>,
) -> Option<String> {
    Some(match (verb, value) {
        ("d", Value::Int(_) | Value::Uint(_)) => spelled(value)?,
        ("s", Value::List(list)) => {
            let mut parts = Vec::new();
            for item in machine.items(list).ok()? {
                machine.spend(item.text_steps()).ok()?;
                parts.push(match item {
                    Value::Str(text) if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) => {
                        format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
                    }
                    Value::Bool(_) | Value::Int(_) | Value::Uint(_) => spelled(item)?,
                    _ => return None,
                });
            }
            format!("[{}]", parts.join(", "))
        }
        ("s", _) => spelled(value)?,
        // Larger numbers get a locale's separators.
        ("f", Value::Double(number)) if number.abs() < 999.0 => {
            let digits = precision.strip_prefix('.').map_or(Some(6), |it| it.parse::<u8>().ok())?;
            format!("{number:.*}", digits.into())
        }
        ("x", Value::Int(number @ 0..)) => format!("{number:x}"),
        ("X", Value::Int(number @ 0..)) => format!("{number:X}"),
        ("o", Value::Int(number @ 0..)) => format!("{number:o}"),
        ("b", Value::Int(number @ 0..)) => format!("{number:b}"),
        _ => return None,
    })
}

//! Functions on text. Positions count code points.

use super::{Answer, Function, Library};
use crate::text::pattern::{Pattern, Problem};
use crate::validation::cel::Stop;
use crate::validation::cel::eval::Machine;
use crate::validation::cel::value::{Outcome, Value, failed};

pub(super) const LIBRARY: Library = Library {
    names: "contains startsWith endsWith charAt indexOf lastIndexOf lowerAscii upperAscii replace \
        split substring trim join strings.quote",
    call,
};

pub(super) const REGEX: Library = Library { names: "matches find findAll", call: search };

fn call<'a>(
    machine: &mut Machine<'a>,
    function: &'a Function,
    arguments: &[Value<'a>],
) -> Answer<'a> {
    use Value::*;
    let (text, rest) = match (function.name, arguments) {
        ("join", &[List(list)]) => return join(machine, list, ""),
        ("join", &[List(list), Str(separator)]) => return join(machine, list, separator),
        (_, &[Str(text), ref rest @ ..]) => (text, rest),
        _ => return Ok(None),
    };
    Ok(Some(match (function.name, rest) {
        ("contains", &[Str(part)]) => Bool(text.contains(part)),
        ("startsWith", &[Str(part)]) => Bool(text.starts_with(part)),
        ("endsWith", &[Str(part)]) => Bool(text.ends_with(part)),
        ("lowerAscii", []) => machine.text(&text.to_ascii_lowercase())?,
        ("upperAscii", []) => machine.text(&text.to_ascii_uppercase())?,
        ("trim", []) => Str(text.trim()),
        ("strings.quote", []) => machine.text(&quote(text))?,
        ("charAt", &[Int(at)]) => {
            let rest = &text[offset(text, at)?..];
            Str(&rest[..rest.chars().next().map_or(0, char::len_utf8)])
        }
        ("substring", &[Int(from)]) => Str(&text[offset(text, from)?..]),
        ("substring", &[Int(from), Int(to)]) => {
            let part = text.get(offset(text, from)?..offset(text, to)?);
            Str(part.ok_or_else(|| failed("invalid substring range"))?)
        }
        ("indexOf", &[Str(part)]) => position(text, text.find(part)),
        ("lastIndexOf", &[Str(part)]) => position(text, text.rfind(part)),
        ("indexOf" | "lastIndexOf", &[Str(""), from @ Int(_)]) => from,
        ("indexOf" | "lastIndexOf", &[Str(part), Int(from)]) => {
            let start = if from < 0 {
                offset(text, from)?
            } else {
                offset(text, from).unwrap_or(text.len())
            };
            let found = match function.name {
                _ if start == text.len() => None,
                "indexOf" => text[start..].find(part).map(|at| start + at),
                _ => {
                    let end = (0..=start + part.len()).rfind(|&end| text.is_char_boundary(end));
                    text[..end.unwrap_or(0)].rfind(part)
                }
            };
            position(text, found)
        }
        ("replace", &[Str(old), Str(new), ref count @ ..]) => {
            let Some(count) = limit(count) else { return Ok(None) };
            let matches = text.matches(old).take(count).count();
            machine.spend(matches.saturating_mul(new.len()) / 16)?;
            machine.text(&text.replacen(old, new, count))?
        }
        ("split", &[Str(separator), ref count @ ..]) => {
            let Some(count) = limit(count) else { return Ok(None) };
            let most = count.min(machine.steps as usize + 1);
            machine.list(&split(text, separator, most).into_iter().map(Str).collect::<Vec<_>>())?
        }
        _ => return Ok(None),
    }))
}

/// An optional last argument that limits a count, unless it is negative.
fn limit(argument: &[Value<'_>]) -> Option<usize> {
    match *argument {
        [] => Some(usize::MAX),
        [Value::Int(count)] => Some(count.try_into().unwrap_or(usize::MAX)),
        _ => None,
    }
}

/// The byte at which a code point starts. The end of the text counts as one.
fn offset(text: &str, index: i64) -> Outcome<usize> {
    let mut starts = text.char_indices().map(|(at, _)| at).chain([text.len()]);
    let found = usize::try_from(index).ok().and_then(|index| starts.nth(index));
    found.ok_or_else(|| failed(format!("index out of range: {index}")))
}

fn position(text: &str, offset: Option<usize>) -> Value<'static> {
    offset.map_or(Value::Int(-1), |offset| Value::count(text[..offset].chars().count()))
}

fn split<'t>(text: &'t str, separator: &str, most: usize) -> Vec<&'t str> {
    if !separator.is_empty() {
        return text.splitn(most, separator).collect();
    }
    let starts: Vec<_> =
        text.char_indices().map(|(at, _)| at).take(most).chain([text.len()]).collect();
    starts.windows(2).map(|pair| &text[pair[0]..pair[1]]).collect()
}

fn join<'a>(
    machine: &mut Machine<'a>,
    list: crate::validation::cel::value::List<'a>,
    separator: &str,
) -> Answer<'a> {
    let mut parts = Vec::new();
    for item in machine.items(list)? {
        let Value::Str(part) = item else { return Ok(None) };
        machine.spend((part.len() + separator.len()) / 16)?;
        parts.push(part);
    }
    machine.text(&parts.join(separator)).map(Some)
}

fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for next in text.chars() {
        match "\x07\x08\x0c\n\r\t\x0b\\\"".find(next) {
            Some(at) => quoted.extend(['\\', b"abfnrtv\\\""[at].into()]),
            None => quoted.push(next),
        }
    }
    quoted + "\""
}

fn search<'a>(
    machine: &mut Machine<'a>,
    function: &'a Function,
    arguments: &[Value<'a>],
) -> Answer<'a> {
    let &[Value::Str(text), Value::Str(source), ref count @ ..] = arguments else {
        return Ok(None);
    };
    let computed;
    let pattern = match &function.pattern {
        Some(literal) => literal.get(),
        None => {
            machine.spend(100 + source.len())?;
            computed = Pattern::compile(source);
            machine.spend(
                computed.as_ref().map_or(Pattern::MAX_COMPILE_STEPS, Pattern::compile_steps),
            )?;
            computed.as_ref().map_err(|problem| *problem)
        }
    };
    let pattern = pattern.map_err(|problem| match problem {
        Problem::Invalid(why) => failed(format!("error parsing regexp: {why}")),
        Problem::Unsupported(why) => Stop::Unknown(why),
    })?;
    let regex = pattern.matcher(text).map_err(Stop::Unknown)?;
    machine.spend(pattern.steps(text.len()))?;
    Ok(Some(match (function.name, count, limit(count)) {
        ("matches", [], _) => Value::Bool(regex.is_match(text)),
        ("find", [], _) => Value::Str(regex.find(text).map_or("", |found| found.as_str())),
        ("findAll", _, Some(most)) => {
            let mut all = Vec::new();
            for found in regex.find_iter(text).take(most) {
                // Each further search may read to the end.
                machine.spend(pattern.steps(text.len() - found.end()))?;
                all.push(Value::Str(found.as_str()));
            }
            machine.list(&all)?
        }
        _ => return Ok(None),
    }))
}

//! The `format` method of strings.

use super::conversions::spelled;
use super::prelude::*;

pub(super) static OVERLOADS: &[Overload] =
    &[method("format", &[STRING, Type::List(&DYN)], STRING, print).cost(scans_text)];

const UNUSUAL: Stop = Stop::Unknown("it formats a value in a way that is not known here");

pub(crate) enum Piece<'t> {
    Text(&'t str),
    /// Such as `%.2f`.
    Clause {
        verb: char,
        precision: Option<usize>,
    },
}

pub(crate) fn pieces(mut template: &str) -> Result<Vec<Piece<'_>>, &'static str> {
    const MALFORMED: &str = "a clause of format is malformed";
    let mut pieces = Vec::new();
    while let Some((before, mut clause)) = template.split_once('%') {
        pieces.push(Piece::Text(before));
        if let Some(rest) = clause.strip_prefix('%') {
            pieces.push(Piece::Text("%"));
            template = rest;
            continue;
        }
        let mut precision = None;
        if let Some(digits) = clause.strip_prefix('.') {
            clause = digits.trim_start_matches(|it: char| it.is_ascii_digit());
            precision = Some(digits[..digits.len() - clause.len()].parse().map_err(|_| MALFORMED)?);
        }
        let verb = clause.chars().next().filter(|&verb| "sdfebxXo".contains(verb));
        pieces.push(Piece::Clause { verb: verb.ok_or(MALFORMED)?, precision });
        template = &clause[1..];
    }
    pieces.push(Piece::Text(template));
    Ok(pieces)
}

fn print<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    let mut values = machine.items(args[1])?.into_iter();
    let mut output = String::new();
    for piece in pieces(args[0].text()?).map_err(failed)? {
        let text = match piece {
            Piece::Text(text) => text.to_owned(),
            Piece::Clause { verb, precision } => {
                let value = values.next().ok_or_else(|| failed("format has too few values"))?;
                match (verb, value) {
                    ('s', Value::List(_)) => printed_list(machine, value)?,
                    _ => printed(verb, precision, value).ok_or(UNUSUAL)?,
                }
            }
        };
        machine.spend(1 + text.len() / 16)?;
        output += &text;
    }
    machine.text(&output)
}

fn printed(verb: char, precision: Option<usize>, value: Value<'_>) -> Option<String> {
    Some(match (verb, value) {
        ('d', Int(_) | Uint(_)) | ('s', _) => spelled(value)?,
        // Larger numbers get a locale's separators.
        ('f', Double(number)) if number.abs() < 999.0 => {
            let digits = Some(precision.unwrap_or(6)).filter(|&digits| digits < 256)?;
            format!("{number:.digits$}")
        }
        ('x', Int(number @ 0..)) => format!("{number:x}"),
        ('X', Int(number @ 0..)) => format!("{number:X}"),
        ('o', Int(number @ 0..)) => format!("{number:o}"),
        ('b', Int(number @ 0..)) => format!("{number:b}"),
        _ => return None,
    })
}

fn printed_list<'a>(machine: &mut Machine<'a>, list: Value<'a>) -> Outcome<String> {
    let mut parts = Vec::new();
    for item in machine.items(list)? {
        machine.spend(item.text_steps())?;
        parts.push(match item {
            Str(text) if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) => {
                format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
            }
            Bool(_) | Int(_) | Uint(_) => spelled(item).ok_or(UNUSUAL)?,
            _ => return Err(UNUSUAL),
        });
    }
    Ok(format!("[{}]", parts.join(", ")))
}

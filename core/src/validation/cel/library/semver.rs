//! Semantic versions.

use std::cmp::Ordering;

use super::{Answer, Function, Library, comparison};
use crate::validation::cel::eval::Machine;
use crate::validation::cel::value::{Value, failed};

pub(super) const LIBRARY: Library =
    Library { names: "semver isSemver major minor patch isLessThan isGreaterThan compareTo", call };

pub(crate) struct Semver<'a> {
    numbers: [u64; 3],
    pub(crate) prerelease: &'a str,
}

impl<'a> Semver<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let split =
            |text: &'a str, at| text.split_once(at).map_or((text, None), |(a, b)| (a, Some(b)));
        let (text, build) = split(text, '+');
        let (core, prerelease) = split(text, '-');
        let numbers = core.split('.').map(number).collect::<Option<Vec<_>>>()?.try_into().ok()?;
        let is_word =
            |it: &str| !it.is_empty() && it.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-');
        let is_step = |it: &str| is_word(it) && (!is_numeric(it) || number(it).is_some());
        let is_valid = build.is_none_or(|it| it.split('.').all(is_word))
            && prerelease.is_none_or(|it| it.split('.').all(is_step));
        is_valid.then_some(Self { numbers, prerelease: prerelease.unwrap_or("") })
    }

    pub(crate) fn compare(&self, other: &Self) -> Ordering {
        let rank = |it: &Self| (it.numbers, it.prerelease.is_empty());
        // Numbers come before words.
        let steps = |it: &Self| it.prerelease.split('.').map(|step| number(step).ok_or(step));
        rank(self).cmp(&rank(other)).then_with(|| steps(self).cmp(steps(other)))
    }
}

fn is_numeric(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn number(text: &str) -> Option<u64> {
    text.parse().ok().filter(|_| is_numeric(text) && (text == "0" || !text.starts_with('0')))
}

/// Drops a leading `v` and leading zeros, and fills in missing numbers.
fn normalized(text: &str) -> String {
    let trimmed = |part: &str| match part.trim_start_matches('0') {
        _ if part.len() < 2 => part.to_owned(),
        rest if rest.starts_with(|it: char| it.is_ascii_digit()) => rest.to_owned(),
        rest => format!("0{rest}"),
    };
    let mut parts: Vec<_> =
        text.strip_prefix('v').unwrap_or(text).splitn(3, '.').map(trimmed).collect();
    // A short version that has a suffix stays invalid.
    if !text.contains(['+', '-']) {
        parts.resize(3, "0".to_owned());
    }
    parts.join(".")
}

fn call<'a>(
    machine: &mut Machine<'a>,
    function: &'a Function,
    arguments: &[Value<'a>],
) -> Answer<'a> {
    use Value::{Bool, Int, Str};
    Ok(Some(match (function.name, arguments) {
        (_, &[Str(text), Bool(normalize)]) => {
            let text = if normalize { machine.arena.str(&normalized(text)) } else { text };
            return call(machine, function, &[Str(text)]);
        }
        ("isSemver", &[Str(text)]) => Bool(Semver::parse(text).is_some()),
        ("semver", &[Str(text)]) => {
            let version =
                Semver::parse(text).ok_or_else(|| failed("the text is no semantic version"))?;
            Value::Semver(machine.arena.alloc(version))
        }
        ("major", [Value::Semver(it)]) => Int(it.numbers[0] as i64),
        ("minor", [Value::Semver(it)]) => Int(it.numbers[1] as i64),
        ("patch", [Value::Semver(it)]) => Int(it.numbers[2] as i64),
        (name, [Value::Semver(a), Value::Semver(b)]) => return Ok(comparison(name, a.compare(b))),
        _ => return Ok(None),
    }))
}

//! Semantic versions.

use std::cmp::Ordering;

use ::semver::Version;

use super::Availability;
use super::prelude::*;

const LIBRARY: Availability = Library(33);
const TWO: &[Type<'_>] = &[SEMVER, SEMVER];

pub(super) static OVERLOADS: &[Overload] = &[
    function("semver", &[STRING], SEMVER, to_version).when(LIBRARY).cost(scans_text),
    function("semver", &[STRING, BOOL], SEMVER, to_version).when(LIBRARY).cost(scans_text),
    function("isSemver", &[STRING], BOOL, is_version).when(LIBRARY).cost(scans_text),
    function("isSemver", &[STRING, BOOL], BOOL, is_version).when(LIBRARY).cost(scans_text),
    method("major", &[SEMVER], INT, |_, args| number(args, |it| it.major)).when(LIBRARY),
    method("minor", &[SEMVER], INT, |_, args| number(args, |it| it.minor)).when(LIBRARY),
    method("patch", &[SEMVER], INT, |_, args| number(args, |it| it.patch)).when(LIBRARY),
    method("isLessThan", TWO, BOOL, |_, args| Ok(Bool(order(args)?.is_lt()))).when(LIBRARY),
    method("isGreaterThan", TWO, BOOL, |_, args| Ok(Bool(order(args)?.is_gt()))).when(LIBRARY),
    method("compareTo", TWO, INT, |_, args| Ok(Int(order(args)? as i64))).when(LIBRARY),
];

fn parse(text: &str) -> Outcome<Version> {
    Version::parse(text).map_err(|_| failed("the text is no semantic version"))
}

pub(crate) fn compare_versions(a: &str, b: &str) -> Outcome<Ordering> {
    Ok(parse(a)?.cmp_precedence(&parse(b)?))
}

fn order(args: &Arguments<'_>) -> Outcome<Ordering> {
    compare_versions(args[0].semver()?, args[1].semver()?)
}

fn number<'a>(args: &Arguments<'a>, read: fn(Version) -> u64) -> Answer<'a> {
    Ok(Int(read(parse(args[0].semver()?)?).cast_signed()))
}

/// The first argument, normalized if the second asks for that.
fn version_text<'a>(machine: &Machine<'a>, args: &Arguments<'a>) -> Outcome<&'a str> {
    let text = args[0].text()?;
    let normalizes = args.get(1).map_or(Ok(false), |flag| flag.bool())?;
    Ok(if normalizes { machine.arena.str(&normalized(text)) } else { text })
}

fn to_version<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    let text = version_text(machine, args)?;
    parse(text).map(|_| Value::Semver(text))
}

fn is_version<'a>(machine: &mut Machine<'a>, args: &Arguments<'a>) -> Answer<'a> {
    Ok(Bool(parse(version_text(machine, args)?).is_ok()))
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

//! A selector as text: what `kubectl -l` takes, and what a server prints.

use std::fmt;
use std::str::FromStr;

use super::{LabelSelector, Requirement, Test, invalid};
use crate::error::{Error, Result};
use crate::path::Quoted;
use crate::sort::Sort;
use crate::validation::formats::label_value;

impl FromStr for LabelSelector {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        let mut in_parentheses = false;
        let parts = text.split(|character| {
            in_parentheses = character == '(' || in_parentheses && character != ')';
            character == ',' && !in_parentheses
        });
        let requirements = parts.map(str::trim).map(|part| {
            requirement(part).map_err(|problem| {
                invalid(format!("in the label selector, {}: {problem}", Quoted(part)))
            })
        });
        requirements.collect::<Result<_>>().map(Self)
    }
}

fn requirement(text: &str) -> Result<Requirement, String> {
    let ends_key = |character: char| character.is_whitespace() || "=!<>()".contains(character);
    let requirement = match text.strip_prefix('!') {
        Some(key) => Requirement { key: key.trim_start().to_owned(), test: Test::DoesNotExist },
        None => {
            let (key, rest) = text.split_at(text.find(ends_key).unwrap_or(text.len()));
            Requirement { key: key.to_owned(), test: test(rest.trim_start())? }
        }
    };
    requirement.check()?;
    Ok(requirement)
}

fn test(text: &str) -> Result<Test, String> {
    let after = |operator: &str| text.strip_prefix(operator).map(str::trim_start);
    let set = |operator| {
        let values = after(operator)?.strip_prefix('(')?.strip_suffix(')')?;
        Some(Vec::from_iter(values.split(',').map(|value| value.trim().to_owned())))
    };
    Ok(if text.is_empty() {
        Test::Exists
    } else if let Some(value) = after("==").or(after("=")) {
        Test::Equals(value.to_owned())
    } else if let Some(value) = after("!=") {
        Test::NotEquals(value.to_owned())
    } else if let Some(values) = set("in") {
        Test::In(values)
    } else if let Some(values) = set("notin") {
        Test::NotIn(values)
    } else if let Some(number) = after(">") {
        Test::GreaterThan(bound(number)?)
    } else if let Some(number) = after("<") {
        Test::LessThan(bound(number)?)
    } else {
        return Err(
            "expected `=`, `!=`, `in (a,b)`, `notin (a,b)`, `>` or `<` after the key".into()
        );
    })
}

/// A bound must also be a label's value, so it has no sign.
fn bound(text: &str) -> Result<i64, String> {
    label_value(text).map_err(|problem| format!("a value is invalid: {problem}"))?;
    text.parse().map_err(|_| "the bound must be an integer".to_owned())
}

/// Requirements are sorted by key, and values within a set.
impl fmt::Display for LabelSelector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut requirements = Vec::from_iter(&self.0);
        requirements.order_by_key(|&requirement| requirement.key.as_str());
        f.write_str(&Vec::from_iter(requirements.iter().map(ToString::to_string)).join(","))
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { key, test } = self;
        let mut values = Vec::from_iter(test.values().iter().map(String::as_str));
        values.order();
        let values = values.join(",");
        match test {
            Test::Equals(_) => write!(f, "{key}={values}"),
            Test::NotEquals(_) => write!(f, "{key}!={values}"),
            Test::In(_) => write!(f, "{key} in ({values})"),
            Test::NotIn(_) => write!(f, "{key} notin ({values})"),
            Test::Exists => write!(f, "{key}"),
            Test::DoesNotExist => write!(f, "!{key}"),
            Test::GreaterThan(bound) => write!(f, "{key}>{bound}"),
            Test::LessThan(bound) => write!(f, "{key}<{bound}"),
        }
    }
}

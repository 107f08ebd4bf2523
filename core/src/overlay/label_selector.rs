//! Label selectors as `kubectl -l` takes them (`labels.Parse`).

use std::str::FromStr;

use crate::document::{Map, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::path::Quoted;
use crate::validation::formats::{label_value, qualified_name};

/// Requirements that must all hold, such as `app=web,tier in (a,b),!canary`. With none, it selects
/// everything.
#[derive(Clone, Debug, Default)]
pub struct LabelSelector(Vec<(String, Test)>);

#[derive(Clone, Debug)]
enum Test {
    In(Vec<String>),
    NotIn(Vec<String>),
    Exists,
    DoesNotExist,
    GreaterThan(i64),
    LessThan(i64),
}

impl LabelSelector {
    /// Whether it selects an object that has these labels.
    pub fn selects(&self, labels: Map<'_>) -> bool {
        let mut labels = labels.lookup();
        self.0.iter().all(|(key, test)| {
            let label = labels.get(key).filter(|value| !value.is_null());
            let text = label.and_then(Node::as_str);
            let is_among = |values: &[String]| values.iter().any(|value| Some(&**value) == text);
            let number = text.and_then(|text| text.parse::<i64>().ok());
            match test {
                Test::In(values) => is_among(values),
                Test::NotIn(values) => !is_among(values),
                Test::Exists => label.is_some(),
                Test::DoesNotExist => label.is_none(),
                Test::GreaterThan(bound) => number.is_some_and(|number| number > *bound),
                Test::LessThan(bound) => number.is_some_and(|number| number < *bound),
            }
        })
    }
}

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
        let requirements = parts.map(|part| {
            requirement(part.trim()).map_err(|problem| {
                let message = format!("in the label selector, {}: {problem}", Quoted(part.trim()));
                Error::new(ErrorKind::InvalidValue, message)
            })
        });
        requirements.collect::<Result<_>>().map(Self)
    }
}

fn requirement(text: &str) -> Result<(String, Test), String> {
    let ends_key = |character: char| character.is_whitespace() || "=!<>()".contains(character);
    let (key, test) = match text.strip_prefix('!') {
        Some(key) => (key.trim_start(), Test::DoesNotExist),
        None => {
            let (key, rest) = text.split_at(text.find(ends_key).unwrap_or(text.len()));
            (key, test(rest.trim_start())?)
        }
    };
    qualified_name(key).map_err(|problem| format!("the key is invalid: {problem}"))?;
    Ok((key.to_owned(), test))
}

fn test(text: &str) -> Result<Test, String> {
    let after = |operator: &str| text.strip_prefix(operator).map(str::trim_start);
    let set = |operator| after(operator)?.strip_prefix('(')?.strip_suffix(')');
    let bound = |text| value(text)?.parse().map_err(|_| "the bound must be an integer".to_owned());
    Ok(if text.is_empty() {
        Test::Exists
    } else if let Some(one) = after("==").or(after("=")) {
        Test::In(vec![value(one)?])
    } else if let Some(one) = after("!=") {
        Test::NotIn(vec![value(one)?])
    } else if let Some(several) = set("in") {
        Test::In(several.split(',').map(value).collect::<Result<_, _>>()?)
    } else if let Some(several) = set("notin") {
        Test::NotIn(several.split(',').map(value).collect::<Result<_, _>>()?)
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

fn value(text: &str) -> Result<String, String> {
    label_value(text.trim()).map_err(|problem| format!("a value is invalid: {problem}"))?;
    Ok(text.trim().to_owned())
}

//! Label selectors, from the text of `kubectl -l` or from a `metav1.LabelSelector`.

mod text;

use crate::document::{Decoded, Map, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::path::Quoted;
use crate::validation::formats::{label_value, qualified_name};

/// Requirements that must all hold, such as `app=web,tier in (a,b),!canary`. With none, it selects
/// everything. It parses from that text, and prints as a server does.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LabelSelector(Vec<Requirement>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Requirement {
    key: String,
    test: Test,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Test {
    Equals(String),
    NotEquals(String),
    In(Vec<String>),
    NotIn(Vec<String>),
    Exists,
    DoesNotExist,
    GreaterThan(i64),
    LessThan(i64),
}

impl LabelSelector {
    /// From an object with `matchLabels` and `matchExpressions`, or an error if a server could not
    /// use it. An empty one selects everything; what an absent one selects depends on its field.
    pub fn from_object(selector: Map<'_>) -> Result<Self> {
        let mut requirements = Self::from_labels(selector.part(&["matchLabels"])).0;
        for requirement in &requirements {
            requirement.check().map_err(|problem| invalid(problem).within("matchLabels"))?;
        }
        for (index, expression) in selector.objects("matchExpressions").enumerate() {
            let requirement = Requirement::from_expression(expression)
                .map_err(|problem| invalid(problem).within(index).within("matchExpressions"))?;
            requirements.push(requirement);
        }
        Ok(Self(requirements))
    }

    /// Selects the objects that have all of these labels, as a Service's `selector` does.
    pub fn from_labels(labels: Map<'_>) -> Self {
        let requirements = labels.iter().map(|label| Requirement {
            key: label.key.to_owned(),
            test: Test::Equals(text_of(label.value)),
        });
        Self(requirements.collect())
    }

    /// Whether it has no requirement, and so selects everything.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether it selects an object that has these labels.
    pub fn selects(&self, labels: Map<'_>) -> bool {
        let mut labels = labels.lookup();
        self.0.iter().all(|Requirement { key, test }| {
            test.passes(labels.get(key).filter(|value| !value.is_null()))
        })
    }
}

impl Requirement {
    fn from_expression(expression: Map<'_>) -> Result<Self, String> {
        let values = Vec::from_iter(expression.items("values").iter().copied().map(text_of));
        let test = match expression.text("operator") {
            "In" | "NotIn" if values.is_empty() => return Err("the operator needs values".into()),
            "Exists" | "DoesNotExist" if !values.is_empty() => {
                return Err("the operator takes no values".into());
            }
            "In" => Test::In(values),
            "NotIn" => Test::NotIn(values),
            "Exists" => Test::Exists,
            "DoesNotExist" => Test::DoesNotExist,
            other => return Err(format!("{} is not a selector's operator", Quoted(other))),
        };
        let requirement = Self { key: expression.text("key").to_owned(), test };
        requirement.check()?;
        Ok(requirement)
    }

    /// Refuses a key or a value that no label could have.
    fn check(&self) -> Result<(), String> {
        qualified_name(&self.key).map_err(|problem| format!("the key is invalid: {problem}"))?;
        for value in self.test.values() {
            label_value(value).map_err(|problem| format!("a value is invalid: {problem}"))?;
        }
        Ok(())
    }
}

impl Test {
    fn values(&self) -> &[String] {
        match self {
            Self::Equals(value) | Self::NotEquals(value) => std::slice::from_ref(value),
            Self::In(values) | Self::NotIn(values) => values,
            Self::Exists | Self::DoesNotExist | Self::GreaterThan(_) | Self::LessThan(_) => &[],
        }
    }

    fn passes(&self, label: Option<Node<'_>>) -> bool {
        let text = label.and_then(Node::as_str);
        let is_listed = || self.values().iter().any(|value| Some(value.as_str()) == text);
        let number = || text?.parse::<i64>().ok();
        match self {
            Self::Equals(_) | Self::In(_) => is_listed(),
            Self::NotEquals(_) | Self::NotIn(_) => !is_listed(),
            Self::Exists => label.is_some(),
            Self::DoesNotExist => label.is_none(),
            Self::GreaterThan(bound) => number().is_some_and(|number| number > *bound),
            Self::LessThan(bound) => number().is_some_and(|number| number < *bound),
        }
    }
}

/// Go decodes a null into an empty string.
fn text_of(value: Node<'_>) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn invalid(problem: String) -> Error {
    Error::new(ErrorKind::InvalidValue, problem)
}

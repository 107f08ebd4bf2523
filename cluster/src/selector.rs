//! Which objects of a collection a request is about.

use kubepatch::internal::server::{self, Decoded};
use kubepatch::internal::{Arena, LabelSelector, Map, Node, json};

use crate::query::Query;
use crate::registry::{Served, Target};
use crate::status::{Result, Status};
use crate::store::Stored;

pub(crate) struct Selector {
    /// Empty for all.
    namespace: String,
    labels: Option<LabelSelector>,
    fields: Vec<Requirement>,
}

struct Requirement {
    field: Field,
    is_equal: bool,
    value: String,
}

enum Field {
    Name,
    Namespace,
    Stored(SelectableField),
}

/// A field that selectors take for one resource.
#[derive(Clone)]
pub(crate) struct SelectableField {
    label: String,
    /// Dotted paths, of which the first that is set counts.
    paths: Vec<String>,
    when_absent: &'static str,
}

impl SelectableField {
    pub(crate) fn builtin(field: &server::SelectableField) -> Self {
        let paths = if field.stored_at.is_empty() { &[field.label] } else { field.stored_at };
        let paths = paths.iter().map(|&path| path.to_owned()).collect();
        Self { label: field.label.to_owned(), paths, when_absent: field.when_absent }
    }

    /// From a definition's `jsonPath`.
    pub(crate) fn custom(json_path: &str) -> Self {
        let label = json_path.trim_start_matches('.').to_owned();
        Self { paths: vec![label.clone()], label, when_absent: "" }
    }
}

impl Selector {
    pub(crate) fn of(target: Target<'_>, query: &Query) -> Result<Self> {
        let labels = Some(query.text("labelSelector")).filter(|text| !text.trim().is_empty());
        let labels = labels.map(str::parse).transpose()?;
        let mut terms = Vec::from_iter(terms(query.text("fieldSelector")));
        // A server sorts them, which decides the fault that it names.
        terms.sort_unstable();
        let terms = terms.into_iter().filter(|term| !term.is_empty());
        let mut fields =
            terms.map(|term| Requirement::parse(target, term)).collect::<Result<Vec<_>>>()?;
        if !target.name.is_empty() {
            fields.push(Requirement {
                field: Field::Name,
                is_equal: true,
                value: target.name.into(),
            });
        }
        Ok(Self { namespace: target.namespace.to_owned(), labels, fields })
    }

    /// It leaves out nothing that is in its namespace.
    pub(crate) fn is_empty(&self) -> bool {
        self.labels.is_none() && self.fields.is_empty()
    }

    /// It can select only one object, so no page follows that.
    pub(crate) fn names_one(&self, target: Target<'_>) -> bool {
        (!target.served.resource.namespaced || !self.namespace.is_empty())
            && self.fields.iter().any(|it| matches!(it.field, Field::Name) && it.is_equal)
    }

    pub(crate) fn selects(&self, stored: &Stored) -> bool {
        let arena = &Arena::new();
        let parsed = std::cell::OnceCell::new();
        let object = || *parsed.get_or_init(|| stored.object(arena));
        let is_met = |requirement: &Requirement| {
            let actual = match &requirement.field {
                Field::Name => stored.id.name(),
                Field::Namespace => stored.id.namespace(),
                Field::Stored(field) => {
                    let mut paths = field.paths.iter();
                    paths
                        .find_map(|path| text_at(arena, object(), path))
                        .unwrap_or(field.when_absent)
                }
            };
            (actual == requirement.value) == requirement.is_equal
        };
        (self.namespace.is_empty() || self.namespace == stored.id.namespace())
            && self.fields.iter().all(is_met)
            && self
                .labels
                .as_ref()
                .is_none_or(|it| it.selects(object().part(&["metadata", "labels"])))
    }
}

impl Requirement {
    fn parse(target: Target<'_>, term: &str) -> Result<Self> {
        let refuse =
            |problem| Status::bad_request(format!("invalid selector: '{term}'; {problem}"));
        let (label, value) = term.split_once('=').ok_or_else(|| refuse("it has no operator"))?;
        let (label, is_equal, value) = match label.strip_suffix('!') {
            Some(label) => (label, false, value),
            None => (label, true, value.strip_prefix('=').unwrap_or(value)),
        };
        let value =
            unescaped(value).ok_or_else(|| refuse("escape each of \\ , = with a backslash"))?;
        Ok(Self { field: Field::labelled(target, label)?, is_equal, value })
    }
}

impl Field {
    fn labelled(target: Target<'_>, label: &str) -> Result<Self> {
        let Served { resource, selectable_fields, .. } = &**target.served;
        let selectable = selectable_fields.iter().find(|field| field.label == label);
        // Such a kind has a list of its own, and only a namespaced kind's has the namespace.
        let has_own_list = resource.custom || !selectable_fields.is_empty();
        let problem = match (label, selectable) {
            ("metadata.name", _) => return Ok(Self::Name),
            ("metadata.namespace", _) if resource.namespaced || !has_own_list => {
                return Ok(Self::Namespace);
            }
            (_, Some(field)) => return Ok(Self::Stored(field.clone())),
            _ if has_own_list => format!("field label not supported: {label}"),
            _ => format!(
                r#"{label:?} is not a known field selector: only "metadata.name", "metadata.namespace""#
            ),
        };
        Err(Status::bad_request(problem))
    }
}

/// The one name that a request's field selector asks for.
pub(crate) fn required_name(query: &Query) -> Option<String> {
    terms(query.text("fieldSelector")).find_map(|term| {
        let value = term.strip_prefix("metadata.name=")?;
        unescaped(value.strip_prefix('=').unwrap_or(value))
    })
}

/// The parts between commas that are not escaped.
fn terms(text: &str) -> impl Iterator<Item = &str> {
    let mut is_escaped = false;
    text.split(move |character| {
        let splits = character == ',' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        splits
    })
}

fn unescaped(text: &str) -> Option<String> {
    let mut characters = text.chars();
    let mut value = String::new();
    while let Some(character) = characters.next() {
        value.push(match character {
            '\\' => characters.next().filter(|&next| "\\,=".contains(next))?,
            '=' => return None,
            other => other,
        });
    }
    Some(value)
}

fn text_at<'a>(arena: &'a Arena, object: Map<'a>, path: &str) -> Option<&'a str> {
    match path.split('.').try_fold(Node::Map(object), Node::get)? {
        Node::Null | Node::Str("") => None,
        Node::Str(text) => Some(text),
        other => Some(arena.str(&json::write(other))),
    }
}

//! A CustomResourceDefinition's change, as its versions and fields. Its text runs to thousands of lines.

use indexmap::IndexMap;

use crate::check::counted;
use crate::document::{Decoded, Map, Node};
use crate::path::Printable;
use crate::preview::Change;
use crate::preview::print::Line;

const MOST_NAMED: usize = 8;
const SCHEMA: &[&str] = &["schema", "openAPIV3Schema"];
/// They hold other fields, or only prose.
const NOT_A_FIELDS_OWN: [&str; 4] = ["properties", "items", "additionalProperties", "description"];

/// `None` unless the change holds the versions.
pub(super) fn summary<'a>(change: &Change<Node<'a>>) -> Option<Vec<Line>> {
    let versions = |side: Option<Node<'a>>| match &*change.path.to_string() {
        ".spec" => Some(side.and_then(|spec| spec.get("versions"))),
        ".spec.versions" => Some(side),
        _ => None,
    };
    let before = by_name(versions(change.before)?);
    let after = by_name(versions(change.after)?);
    let mut lines = Vec::new();
    for (name, &version) in &after {
        match before.get(name) {
            Some(&earlier) => compare(name, earlier, version, &mut lines),
            None => {
                let fields = counted(fields_of(version).len(), "field");
                lines.push(("added", format!("+ version {name}, with {fields}")));
            }
        }
    }
    let gone = before.keys().filter(|name| !after.contains_key(*name));
    lines.extend(gone.map(|name| ("removed", format!("- version {name}"))));
    let printable = lines.into_iter().map(|(kind, text)| (kind, Printable(&text).to_string()));
    Some([("path", ".spec.versions".to_owned())].into_iter().chain(printable).collect())
}

fn by_name(versions: Option<Node<'_>>) -> IndexMap<&str, Map<'_>> {
    let versions = versions.and_then(Node::as_list).into_iter().flatten().filter_map(Node::as_map);
    versions.map(|version| (version.text("name"), version)).collect()
}

fn compare(name: &str, before: Map<'_>, after: Map<'_>, lines: &mut Vec<Line>) {
    let start = lines.len();
    for key in differing_keys(before, after, &["schema"]) {
        lines.push(match after.get(key) {
            Some(Node::Bool(value)) => ("plain", format!("  {name}: {key} becomes {value}")),
            _ => ("plain", format!("  {name}: {key} changes")),
        });
    }
    let old = fields_of(before);
    let new = fields_of(after);
    let is_changed = |field: &&String| {
        let differs =
            |&earlier| !differing_keys(earlier, new[*field], &NOT_A_FIELDS_OWN).is_empty();
        old.get(*field).is_some_and(differs)
    };
    let mut list = |kind, start: &str, fields: Vec<&String>| {
        if !fields.is_empty() {
            lines.push((kind, format!("{start} {}", first_few(&fields))));
        }
    };
    list("removed", &format!("- {name}:"), outermost_only_in(&old, &new));
    list("added", &format!("+ {name}:"), outermost_only_in(&new, &old));
    list("plain", &format!("  {name}: other rules for"), new.keys().filter(is_changed).collect());
    if lines.len() == start && before != after {
        lines.push(("plain", format!("  {name}: only descriptions change")));
    }
}

fn differing_keys<'a>(before: Map<'a>, after: Map<'a>, ignored: &[&str]) -> Vec<&'a str> {
    let removed = before.iter().filter(|member| after.get(member.key).is_none());
    let set = after.iter().filter(|member| {
        !ignored.contains(&member.key) && before.get(member.key) != Some(member.value)
    });
    set.chain(removed).map(|member| member.key).filter(|key| !ignored.contains(key)).collect()
}

/// Each field's schema, by a path such as `.spec.ports[].name`. The root is `.`.
fn fields_of(version: Map<'_>) -> IndexMap<String, Map<'_>> {
    fn add<'a>(path: &str, schema: Map<'a>, fields: &mut IndexMap<String, Map<'a>>) {
        fields.insert(if path.is_empty() { "." } else { path }.to_owned(), schema);
        for member in schema.part(&["properties"]) {
            let field = member.value.as_map().unwrap_or(Map::EMPTY);
            add(&format!("{path}.{}", member.key), field, fields);
        }
        if let Some(item) = schema.get_map("items").or(schema.get_map("additionalProperties")) {
            add(&format!("{path}[]"), item, fields);
        }
    }
    let mut fields = IndexMap::new();
    add("", version.part(SCHEMA), &mut fields);
    fields
}

/// A field comes right before those that it holds.
fn outermost_only_in<'f>(
    these: &'f IndexMap<String, Map<'_>>,
    others: &IndexMap<String, Map<'_>>,
) -> Vec<&'f String> {
    let mut fields = Vec::from_iter(these.keys().filter(|field| !others.contains_key(*field)));
    fields.dedup_by(|inner, outer| {
        inner.strip_prefix(outer.as_str()).is_some_and(|rest| rest.starts_with(['.', '[']))
    });
    fields
}

fn first_few(fields: &[&String]) -> String {
    let named = Vec::from_iter(fields.iter().take(MOST_NAMED).map(|it| it.as_str())).join(", ");
    match fields.len().saturating_sub(MOST_NAMED) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}

//! What makes a schema structural: every value has one type, stated outside any branch.

use super::schemas::{branches, has, inner, properties};
use crate::document::{Map, Node};
use crate::text::pattern::{self, Problem};
use crate::validation::Field;

const EMBEDDED: &str = "x-kubernetes-embedded-resource";
const INT_OR_STRING: &str = "x-kubernetes-int-or-string";
const PRESERVES: &str = "x-kubernetes-preserve-unknown-fields";

/// What may not stand inside `allOf`, `anyOf`, `oneOf` or `not`.
const NOT_IN_BRANCHES: [&str; 13] = [
    "type",
    "additionalProperties",
    "default",
    "title",
    "description",
    "nullable",
    PRESERVES,
    EMBEDDED,
    INT_OR_STRING,
    "x-kubernetes-list-map-keys",
    "x-kubernetes-list-type",
    "x-kubernetes-map-type",
    "x-kubernetes-validations",
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    Root,
    Inner,
}

pub(super) fn validate(root: Field<'_>) {
    node(root, Level::Root);
    // A server checks only the root's branches for fields that the schema lacks.
    branches(root).for_each(|branch| completeness(branch, root));
}

fn node(schema: Field<'_>, level: Level) {
    own_keywords(schema, level);
    let children =
        ["items", "additionalProperties"].into_iter().filter_map(|key| inner(schema, key));
    for child in children.chain(properties(schema).map(|(_, property)| property)) {
        node(child, Level::Inner);
    }
    // An int-or-string may spell its types out, in an `anyOf` of its own or of its first `allOf`.
    let first_of_all = schema.value.get("allOf").and_then(|all| all.as_list()?.first().copied());
    let spelled_out = [Some(schema.value), first_of_all]
        .map(|it| it?.get("anyOf").filter(|&it| is_int_or_string(it)));
    value_validations(schema, &spelled_out);
}

fn own_keywords(schema: Field<'_>, level: Level) {
    let ty = schema.value.get("type").and_then(Node::as_str).unwrap_or("");
    let embedded = has(schema, EMBEDDED);
    if ty == "array" && !has(schema, "items") {
        schema.get("items").missing("must be specified");
    }
    if ty.is_empty() && (embedded || !(has(schema, INT_OR_STRING) || has(schema, PRESERVES))) {
        schema.get("type").missing("must not be empty in a structural schema");
    }
    for key in [PRESERVES, EMBEDDED]
        .into_iter()
        .filter(|key| has(schema, INT_OR_STRING) && has(schema, key))
    {
        schema.get(key).invalid("cannot stand beside x-kubernetes-int-or-string");
    }
    if embedded && !has(schema, PRESERVES) && !has(schema, "properties") {
        schema
            .get("properties")
            .missing("an embedded resource needs properties, unless it preserves unknown fields");
    }
    if level == Level::Inner && !embedded {
        return;
    }
    if !matches!(ty, "" | "object") {
        schema.get("type").invalid("must be object at the root or in an embedded resource");
    }
    if has(schema, "additionalProperties") {
        schema
            .get("additionalProperties")
            .forbidden("must not be used at the root or in an embedded resource");
    }
    for (name, ty) in [("apiVersion", "string"), ("kind", "string"), ("metadata", "object")] {
        let property = schema.get("properties").key(name);
        if property.is_set() && property.get("type").text() != ty {
            property.get("type").invalid(format_args!("must be {ty}"));
        }
    }
    let metadata = schema.get("properties").key("metadata");
    let says_more = |key: &str| match key {
        "type" | "default" | "example" | "externalDocs" => false,
        "properties" => {
            properties(metadata).any(|(name, _)| !matches!(name, "name" | "generateName"))
        }
        _ => has(metadata, key),
    };
    if level == Level::Root && metadata.map().iter().any(|member| says_more(member.key)) {
        metadata.forbidden(
            "of a resource's metadata, a schema may constrain only name and generateName",
        );
    }
}

/// The one `anyOf` that may state types.
fn is_int_or_string(any_of: Node<'_>) -> bool {
    let is_only = |schema: &Node<'_>, ty: &str| {
        schema.get("type") == Some(ty.into())
            && schema.as_map().is_some_and(|schema| schema.len() == 1)
    };
    matches!(any_of.as_list().map(|it| it.items()), Some([a, b]) if is_only(a, "integer") && is_only(b, "string"))
}

fn value_validations(schema: Field<'_>, exempt: &[Option<Node<'_>>]) {
    for branch in checked_branches(schema, exempt) {
        in_branch(branch, exempt);
    }
}

/// Checks the schema's pattern on the way. Apart from the recursion, this keeps its frames small.
fn checked_branches<'a>(schema: Field<'a>, exempt: &[Option<Node<'_>>]) -> Vec<Field<'a>> {
    if let Some(field) = schema.optional("pattern")
        && let Err(Problem::Invalid(why)) = pattern::check_syntax(field.text())
    {
        field.invalid(format_args!("is no valid regular expression: {why}"));
    }
    let is_exempt = |branch: &Field<'_>| {
        exempt
            .iter()
            .flatten()
            .filter_map(|list| list.as_list())
            .flatten()
            .any(|it| it.same(branch.value))
    };
    branches(schema).filter(|branch| !is_exempt(branch)).collect()
}

fn in_branch(schema: Field<'_>, exempt: &[Option<Node<'_>>]) {
    let children = checked_children(schema);
    value_validations(schema, exempt);
    for child in children {
        in_branch(child, &[]);
    }
}

/// Checks the keywords of a schema inside a branch, and gives its items and properties.
fn checked_children(schema: Field<'_>) -> Vec<Field<'_>> {
    for key in NOT_IN_BRANCHES {
        // `additionalProperties: false` is dropped before this check.
        if has(schema, key)
            && (key, schema.get(key).value) != ("additionalProperties", Node::Bool(false))
        {
            schema
                .get(key)
                .forbidden("must not be set inside allOf, anyOf, oneOf or not, to be structural");
        }
    }
    let mut children = Vec::from_iter(inner(schema, "items"));
    for (name, property) in properties(schema) {
        if name == "metadata" {
            property.forbidden("cannot be constrained inside allOf, anyOf, oneOf or not");
        }
        children.push(property);
    }
    children
}

fn completeness(branch: Field<'_>, schema: Field<'_>) {
    if !schema.is_set() {
        return schema.missing(format_args!(
            "{} constrains it, so it must be declared here",
            branch.server_name()
        ));
    }
    branches(branch).for_each(|nested| completeness(nested, schema));
    inner(branch, "items").into_iter().for_each(|items| completeness(items, schema.get("items")));
    let declared = schema.get("properties");
    let mut lookup = declared.map().lookup();
    for (name, property) in properties(branch) {
        let value = lookup.get(name).unwrap_or(Node::Null);
        completeness(property, declared.holding(Map::EMPTY).key(name).holding(value));
    }
}

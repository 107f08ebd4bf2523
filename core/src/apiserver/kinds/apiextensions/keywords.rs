//! The rules for each keyword of a schema.

use super::rules::{self, Compiler, Position};
use super::schemas::{branches, has, inner, properties};
use crate::document::hash::HashSet;
use crate::document::{Map, Node};
use crate::validation::Field;
use crate::validation::openapi::{JsonType, Structural};

pub(super) const UNSUPPORTED: [&str; 6] =
    ["id", "additionalItems", "patternProperties", "definitions", "dependencies", "$ref"];
pub(super) const RESOURCE_FIELDS: [&str; 3] = ["apiVersion", "kind", "metadata"];

const LIST_TYPE: &str = "x-kubernetes-list-type";
const LIST_KEYS: &str = "x-kubernetes-list-map-keys";
const MAP_TYPE: &str = "x-kubernetes-map-type";

/// One schema, and where in the resource it applies.
#[derive(Clone, Copy)]
struct Place<'c, 'a> {
    schema: Field<'a>,
    /// `None` in a branch.
    compiled: Option<&'a Structural>,
    is_root: bool,
    in_metadata: bool,
    forbids_defaults: bool,
    /// `None` where a server compiles no rules: in a branch, and in a schema that is not sound.
    position: Option<Position<'c, 'a>>,
}

/// There is a compiler only if the schema is structural, with valid defaults.
pub(super) fn validate<'a>(
    root: Field<'a>,
    compiled: &'a Structural,
    compiler: Option<&Compiler<'a>>,
) {
    check(&Place {
        schema: root,
        compiled: Some(compiled),
        is_root: true,
        in_metadata: false,
        forbids_defaults: false,
        position: compiler.map(|compiler| Position::root(compiler, compiled)),
    });
}

/// Tells whether all is well here and below, the rules' own text apart.
fn check(place: &Place<'_, '_>) -> bool {
    let mut is_clean = place.schema.passes(|_| own_keywords(place));
    for child in &children(place) {
        is_clean &= check(child);
    }
    if is_clean && let Some(position) = &place.position {
        position.compile(place.schema);
    }
    is_clean
}

/// Apart from the recursion, which keeps its frames small.
fn children<'c, 'a>(place: &Place<'c, 'a>) -> Vec<Place<'c, 'a>> {
    let Place { schema, compiled, position, .. } = *place;
    let below = |schema| Place { schema, compiled: None, is_root: false, position: None, ..*place };
    let mut children = Vec::new();
    if let Some(values) = inner(schema, "additionalProperties") {
        children.push(Place {
            compiled: compiled.and_then(Structural::values),
            forbids_defaults: place.forbids_defaults || place.in_metadata,
            position: position.and_then(|it| it.of_values(schema)),
            ..below(values)
        });
    }
    for (name, property) in properties(schema) {
        let is_meta = RESOURCE_FIELDS.contains(&name)
            && (place.is_root || has(schema, "x-kubernetes-embedded-resource"));
        children.push(Place {
            compiled: compiled.and_then(|it| it.property(name)),
            in_metadata: place.in_metadata || is_meta,
            forbids_defaults: place.forbids_defaults || (is_meta && place.is_root),
            position: position.and_then(|it| it.of_property(schema, name)),
            ..below(property)
        });
    }
    if let Some(items) = inner(schema, "items") {
        children.push(Place {
            compiled: compiled.and_then(|it| it.items.as_deref()),
            position: position.and_then(|it| it.of_items(schema)),
            ..below(items)
        });
    }
    children.extend(branches(schema).map(below));
    children
}

fn own_keywords(place: &Place<'_, '_>) {
    let Place { schema, compiled, .. } = *place;
    for member in schema.map().iter().filter(|member| member.key != "description") {
        let key = member.key;
        let field = || schema.get(key);
        match (key, member.value) {
            ("x-kubernetes-preserve-unknown-fields", Node::Bool(false)) => {
                field().invalid("must be true or undefined")
            }
            ("type", Node::Str(ty)) if ty.is_empty() || JsonType::NAMES.contains(&ty) => {}
            _ if !has(schema, key) => {}
            ("type", ty) => {
                field().one_of(&JsonType::NAMES);
                if ty == "null".into() {
                    field()
                        .forbidden("there is no type null; a field that may be null is `nullable`");
                }
            }
            ("default", _) if place.forbids_defaults => {
                field().forbidden("must not be set in this part of a resource's metadata")
            }
            ("items", Node::List(all)) if !all.is_empty() => {
                field().forbidden("must be one schema, and not a list of them")
            }
            ("uniqueItems", _) => {
                field().forbidden("is not supported; a list of type `set` has unique items")
            }
            ("additionalProperties", Node::Bool(false) | Node::Map(_))
                if has(schema, "properties") =>
            {
                field().forbidden("cannot stand beside properties");
            }
            ("x-kubernetes-embedded-resource", _) if place.in_metadata => {
                field().forbidden("cannot be used in a resource's metadata")
            }
            (MAP_TYPE, _) => {
                field().one_of(&["atomic", "granular"]);
                must_be(schema.get("type"), "object", MAP_TYPE);
            }
            (LIST_TYPE, _) => list_type(schema),
            (LIST_KEYS, _) => must_be(schema.get(LIST_TYPE), "map", LIST_KEYS),
            (rules::KEYWORD, _) => field().items().for_each(|rule| rules::members(rule, compiled)),
            _ if UNSUPPORTED.contains(&key) => {
                field().forbidden(format_args!("{key} is not supported"))
            }
            _ => {}
        }
    }
}

fn must_be(field: Field<'_>, wanted: &str, keyword: &str) {
    if !field.is_set() {
        field.missing(format_args!("must be {wanted} where there is {keyword}"));
    } else if field.text() != wanted {
        field.invalid(format_args!("must be {wanted} where there is {keyword}"));
    }
}

fn list_type(schema: Field<'_>) {
    must_be(schema.get("type"), "array", LIST_TYPE);
    let kind = schema.get(LIST_TYPE).one_of(&["atomic", "set", "map"]).text();
    let items = schema.get("items");
    if matches!(kind, "set" | "map") && has(items, "nullable") {
        items.get("nullable").forbidden(format_args!("an item of a {kind} list cannot be null"));
    }
    match (kind, items.get("type").text()) {
        ("set", ty @ ("array" | "object")) if schema.get("type").text() == "array" => {
            let marker = items.get(if ty == "array" { LIST_TYPE } else { MAP_TYPE });
            if marker.text() != "atomic" && (marker.is_set() || ty == "object") {
                marker.invalid("the items of a set must be atomic");
            }
        }
        ("map", ty) => {
            match items.required().value {
                Node::List(_) => {
                    items.invalid("a list with keys needs one schema for all its items")
                }
                Node::Map(_) if ty != "object" => {
                    items.get("type").invalid("the items of a list with keys must be objects")
                }
                _ => {}
            }
            list_keys(schema.get(LIST_KEYS).required(), items);
        }
        _ => {}
    }
}

fn list_keys(keys: Field<'_>, items: Field<'_>) {
    let are_objects = items.get("type").text() == "object";
    let required: HashSet<_> =
        items.get("required").list().iter().filter_map(|it| it.as_str()).collect();
    let declared = items.get("properties");
    let mut lookup = declared.map().lookup();
    let mut seen = HashSet::default();
    for key in keys.items() {
        let property = lookup.get(key.text());
        if are_objects && (property.is_none() || !seen.insert(key.text())) {
            key.unnamed().invalid("each key must name a property of the items, and come once");
        }
        let Some(property) = property else { continue };
        let property = declared.holding(Map::EMPTY).key(key.text()).holding(property);
        if are_objects && matches!(property.get("type").text(), "array" | "object") {
            property.get("type").invalid("a key of a list must be a scalar");
        }
        if !required.contains(key.text()) && !has(property, "default") {
            property.get("default").missing("a key of a list must be required, or have a default");
        }
        if has(property, "nullable") {
            property.get("nullable").forbidden("a key of a list cannot be null");
        }
    }
}

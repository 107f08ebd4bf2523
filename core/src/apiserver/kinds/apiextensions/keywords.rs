//! The rules for each keyword of a schema, and for its `x-kubernetes-validations`.

use super::schemas::{branches, has, inner, properties};
use crate::document::hash::HashSet;
use crate::document::{Map, Node};
use crate::text::pattern::Problem;
use crate::validation::Field;
use crate::validation::openapi::{Expression, JsonType, Structural, field_path};

pub(super) const UNSUPPORTED: [&str; 6] =
    ["id", "additionalItems", "patternProperties", "definitions", "dependencies", "$ref"];
pub(super) const RESOURCE_FIELDS: [&str; 3] = ["apiVersion", "kind", "metadata"];

const LIST_TYPE: &str = "x-kubernetes-list-type";
const LIST_KEYS: &str = "x-kubernetes-list-map-keys";
const MAP_TYPE: &str = "x-kubernetes-map-type";
const RULES: &str = "x-kubernetes-validations";
const REASONS: [&str; 4] =
    ["FieldValueDuplicate", "FieldValueForbidden", "FieldValueInvalid", "FieldValueRequired"];

/// Where in the resource a schema applies.
#[derive(Clone, Copy, Default)]
struct Place {
    is_root: bool,
    in_metadata: bool,
    forbids_defaults: bool,
    /// Below a list without keys, whose items have no old version.
    uncorrelatable: bool,
    /// A server compiles rules only in a structural schema with valid defaults.
    compiles: bool,
}

pub(super) fn validate(root: Field<'_>, compiled: &Structural, compiles: bool) {
    node(root, Some(compiled), Place { is_root: true, compiles, ..Place::default() });
}

/// Tells whether all is well here and below, the rules' own text apart.
fn node(schema: Field<'_>, compiled: Option<&Structural>, place: Place) -> bool {
    let mut is_clean = schema.passes(|_| own_keywords(schema, compiled, place));
    let below = Place { is_root: false, ..place };
    if let Some(values) = inner(schema, "additionalProperties") {
        let place =
            Place { forbids_defaults: place.forbids_defaults || place.in_metadata, ..below };
        is_clean &= node(values, compiled.and_then(Structural::values), place);
    }
    for (name, property) in properties(schema) {
        let is_meta = RESOURCE_FIELDS.contains(&name)
            && (place.is_root || has(schema, "x-kubernetes-embedded-resource"));
        let (in_metadata, forbids_defaults) =
            (place.in_metadata || is_meta, place.forbids_defaults || (is_meta && place.is_root));
        is_clean &= node(
            property,
            compiled.and_then(|it| it.property(name)),
            Place { in_metadata, forbids_defaults, ..below },
        );
    }
    if let Some(items) = inner(schema, "items") {
        let uncorrelatable = place.uncorrelatable || schema.get(LIST_TYPE).text() != "map";
        is_clean &= node(
            items,
            compiled.and_then(|it| it.items.as_deref()),
            Place { uncorrelatable, ..below },
        );
    }
    for branch in branches(schema) {
        is_clean &= node(branch, None, below);
    }
    if let Some(compiled) = compiled.filter(|it| is_clean && place.compiles && !it.rules.is_empty())
    {
        compile_rules(schema.get(RULES), compiled, place);
    }
    is_clean
}

fn own_keywords(schema: Field<'_>, compiled: Option<&Structural>, place: Place) {
    for member in schema.map().iter().filter(|member| member.key != "description") {
        let (key, field) = (member.key, || schema.get(member.key));
        match (key, member.value) {
            ("x-kubernetes-preserve-unknown-fields", Node::Bool(false)) => {
                field().invalid("must be true or undefined")
            }
            ("type", Node::Str(ty)) if ty.is_empty() || JsonType::NAMES.contains(&ty) => {}
            _ if !has(schema, key) => {}
            ("type", ty) => {
                field().one_of(&JsonType::NAMES);
                if ty == "null".into() {
                    field().forbidden("type cannot be set to null, use nullable as an alternative");
                }
            }
            ("default", _) if place.forbids_defaults => {
                field().forbidden("must not be set in this part of a resource's metadata")
            }
            ("items", Node::List(all)) if !all.is_empty() => {
                field().forbidden("items must be a schema object and not an array")
            }
            ("uniqueItems", _) => field().forbidden(
                "uniqueItems cannot be set to true since the runtime complexity becomes quadratic",
            ),
            ("additionalProperties", Node::Bool(false) | Node::Map(_))
                if has(schema, "properties") =>
            {
                field().forbidden("additionalProperties and properties are mutual exclusive");
            }
            ("x-kubernetes-embedded-resource", _) if place.in_metadata => {
                field().forbidden("must not be used inside of resource meta")
            }
            (MAP_TYPE, _) => {
                field().one_of(&["atomic", "granular"]);
                must_be(schema.get("type"), "object", MAP_TYPE);
            }
            (LIST_TYPE, _) => list_type(schema),
            (LIST_KEYS, _) => must_be(schema.get(LIST_TYPE), "map", LIST_KEYS),
            (RULES, _) => field().items().for_each(|rule| rule_members(rule, compiled)),
            _ if UNSUPPORTED.contains(&key) => {
                field().forbidden(format_args!("{key} is not supported"))
            }
            _ => {}
        }
    }
}

fn must_be(field: Field<'_>, wanted: &str, keyword: &str) {
    if !field.is_set() {
        field.missing(format_args!("must be {wanted} if {keyword} is specified"));
    } else if field.text() != wanted {
        field.invalid(format_args!("must be {wanted} if {keyword} is specified"));
    }
}

fn list_type(schema: Field<'_>) {
    must_be(schema.get("type"), "array", LIST_TYPE);
    let (kind, items) =
        (schema.get(LIST_TYPE).one_of(&["atomic", "set", "map"]).text(), schema.get("items"));
    if matches!(kind, "set" | "map") && has(items, "nullable") {
        items
            .get("nullable")
            .forbidden(format_args!("cannot be nullable when {LIST_TYPE} is {kind}"));
    }
    match (kind, items.get("type").text()) {
        ("set", ty @ ("array" | "object")) if schema.get("type").text() == "array" => {
            let marker = items.get(if ty == "array" { LIST_TYPE } else { MAP_TYPE });
            if marker.text() != "atomic" && (marker.is_set() || ty == "object") {
                marker.invalid("must be atomic as item of a list with x-kubernetes-list-type=set");
            }
        }
        ("map", ty) => {
            match items.required().value {
                Node::List(_) => {
                    items.invalid("must only have a single schema if x-kubernetes-list-type is map")
                }
                Node::Map(_) if ty != "object" => items
                    .get("type")
                    .invalid("must be object if parent array's x-kubernetes-list-type is map"),
                _ => {}
            }
            list_keys(schema.get(LIST_KEYS).required(), items, ty == "object");
        }
        _ => {}
    }
}

fn list_keys(keys: Field<'_>, items: Field<'_>, are_objects: bool) {
    let required: HashSet<_> =
        items.get("required").list().iter().filter_map(|it| it.as_str()).collect();
    let declared = items.get("properties");
    let (mut lookup, mut seen) = (declared.map().lookup(), HashSet::default());
    for key in keys.items() {
        let property = lookup.get(key.text());
        if are_objects && (property.is_none() || !seen.insert(key.text())) {
            key.unnamed().invalid("entries must all be names of item properties, each once");
        }
        let Some(property) = property else { continue };
        let property = declared.holding(Map::EMPTY).key(key.text()).holding(property);
        if are_objects && matches!(property.get("type").text(), "array" | "object") {
            property
                .get("type")
                .invalid("must be a scalar type if parent array's x-kubernetes-list-type is map");
        }
        if !required.contains(key.text()) && !has(property, "default") {
            property.get("default").missing("this property is in x-kubernetes-list-map-keys, so it must have a default or be a required property");
        }
        if has(property, "nullable") {
            property.get("nullable").forbidden(
                "this property is in x-kubernetes-list-map-keys, so it cannot be nullable",
            );
        }
    }
}

fn rule_members(rule: Field<'_>, schema: Option<&Structural>) {
    let [test, message, expression, path] =
        ["rule", "message", "messageExpression", "fieldPath"].map(|key| rule.get(key));
    let is_blank = |field: Field<'_>| field.text().trim().is_empty();
    let has_breaks = |field: Field<'_>| field.text().trim().contains(['\n', '\r']);
    if is_blank(test) {
        test.missing("rule is not specified");
    } else if has_breaks(message) || (is_blank(message) && !message.text().is_empty()) {
        message.invalid("must be one line that is not blank");
    } else if has_breaks(test) && is_blank(message) {
        message.missing("message must be specified if rule contains line breaks");
    }
    if is_blank(expression) && !expression.text().is_empty() {
        expression.missing("messageExpression must be non-empty if specified");
    }
    rule.get("reason").one_of(&REASONS);
    if schema.is_some_and(|schema| field_path::resolve(path.text(), schema).is_none()) {
        path.invalid("must be a valid path");
    }
}

/// Types and costs are not checked, so only its syntax or an undeclared variable refuses a rule.
fn compile_rules(fields: Field<'_>, schema: &Structural, place: Place) {
    for (field, rule) in fields.items().zip(&schema.rules) {
        let Some(uses_old_self) = compile(field.get("rule"), &rule.test) else { continue };
        if let Some(expression) = &rule.message_expression {
            compile(field.get("messageExpression"), expression);
        }
        if uses_old_self && place.uncorrelatable {
            field
                .get("rule")
                .invalid("oldSelf cannot be used on the uncorrelatable portion of the schema");
        } else if let Some(optional) = field.optional("optionalOldSelf").filter(|_| !uses_old_self)
        {
            optional.invalid("may not be set if oldSelf is not used in rule");
        }
    }
}

/// Tells whether the expression uses `oldSelf`, if it parses.
fn compile(field: Field<'_>, expression: &Expression) -> Option<bool> {
    match expression.program() {
        Ok(program) => return Some(program.uses_old_self),
        Err(Problem::Invalid(why)) => field.invalid(format_args!("compilation failed: {why}")),
        Err(Problem::Unsupported(why)) => {
            field.unchecked(format_args!("the expression was not checked: {why}"))
        }
    }
    None
}

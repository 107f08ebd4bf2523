//! The schemas of a CustomResourceDefinition: which checks run on them, and in what order.

use super::rules::{Compiler, StoredRules};
use super::validation::per_version;
use super::{keywords, structural};
use crate::document::hash::HashSet;
use crate::document::{Map, Node, is_zero};
use crate::error::Reason;
use crate::validation::Field;
use crate::validation::openapi::field_path::{self, Step};
use crate::validation::openapi::{JsonType, Part, Structural, Validator};

const MAX_SELECTABLE_FIELDS: usize = 8;

/// The root of a schema cannot have these when there is a status subresource.
const NOT_WITH_STATUS: &str = "id $schema $ref default enum minProperties maxProperties allOf oneOf anyOf not \
    additionalProperties patternProperties dependencies additionalItems definitions nullable \
    x-kubernetes-embedded-resource x-kubernetes-int-or-string x-kubernetes-list-map-keys \
    x-kubernetes-list-type x-kubernetes-map-type";

pub(super) fn validate(crd: Field<'_>) {
    let context = crd.context();
    let Some(live) = context.live else { return all_versions(crd) };
    // A server waives several rules for a definition that was stored before they existed.
    let found = context.validate(crd.map(), all_versions);
    if !found.errors.is_empty() && !context.validate(live, all_versions).errors.is_empty() {
        crd.at(&["spec", "versions"]).unchecked(
            "the schemas were not checked, as the live ones break rules that a server then waives",
        );
    } else if !found.errors.is_empty() || !found.unchecked.is_empty() {
        all_versions(crd);
    }
}

fn all_versions(crd: Field<'_>) {
    let spec = crd.get("spec");
    let versions = spec.get("versions").items();
    let has_status = |version: Field<'_>| version.at(&["subresources", "status"]).is_set();
    for version in versions.clone() {
        version.at(&["schema", "openAPIV3Schema"]).required();
    }
    let schemas = per_version(spec, "schema", "spec.validation");
    let selectable = per_version(spec, "selectableFields", "spec.selectableFields");
    let mut validator = Validator::for_defaults();
    let stored = StoredRules::of(crd);
    for (at, &(version, schema)) in schemas.iter().enumerate() {
        let Some(root) = schema.optional("openAPIV3Schema") else { continue };
        let compiled = Structural::of_resource(root.map());
        let with_status =
            if schemas.len() == 1 { versions.clone().any(has_status) } else { has_status(version) };
        if with_status {
            root_with_status(root);
        }
        let compiler = Compiler::new(&stored, version);
        one_schema(root, &compiled, &compiler, &mut validator);
        if schemas.len() == selectable.len() {
            selectable_fields(selectable[at].1, &compiled);
        }
    }
    // A server looks for the schema only where the selectable fields are, shared or not.
    if schemas.len() != selectable.len() {
        for (_, fields) in selectable.iter().filter(|(_, fields)| !fields.list().is_empty()) {
            fields.invalid("must be the same in all versions exactly when their schemas are");
        }
    }
}

fn root_with_status(root: Field<'_>) {
    if let Some(key) = NOT_WITH_STATUS.split_whitespace().find(|key| has(root, key)) {
        let keyword = root.get(key).unnamed().holding(key);
        keyword.invalid("cannot stand at the root of a resource that has a status subresource");
    }
}

fn one_schema<'a>(
    root: Field<'a>,
    compiled: &'a Structural,
    compiler: &Compiler<'a>,
    validator: &mut Validator,
) {
    let is_clean = root.passes(|_| {
        if root.get("nullable").is_true() {
            root.get("nullable").forbidden("a resource cannot be null");
        }
        let is_sound = !is_unsupported(root.value)
            && root.passes(|_| structural::validate(root))
            && root.passes(|_| defaults(root, compiled, Part::Content, validator));
        keywords::validate(root, compiled, is_sound.then_some(compiler));
        compiler.check_total(root);
    });
    if is_clean && is_unsupported(root.value) {
        root.holding("").invalid("$schema is not supported");
    }
}

/// Whether a keyword is set. For most of them, Go cannot tell a zero value from none.
pub(super) fn has(schema: Field<'_>, key: &str) -> bool {
    has_keyword(schema.value, key)
}

fn has_keyword(schema: Node<'_>, key: &str) -> bool {
    let is_pointer = key.starts_with("min")
        || key.starts_with("max")
        || key.starts_with("additional")
        || key.ends_with("-type")
        || matches!(key, "$ref" | "default" | "multipleOf" | "not" | "items");
    match schema.get(key) {
        None | Some(Node::Null) => false,
        Some(_) if is_pointer => true,
        Some(value) => !is_zero(value),
    }
}

/// The schemas in `allOf`, `anyOf`, `oneOf` and `not`.
pub(super) fn branches(schema: Field<'_>) -> impl Iterator<Item = Field<'_>> {
    let lists = ["allOf", "anyOf", "oneOf"].into_iter().filter_map(move |key| schema.optional(key));
    lists.flat_map(Field::items).chain(schema.optional("not"))
}

/// `items` or `additionalProperties`, if it is one schema.
pub(super) fn inner<'a>(schema: Field<'a>, key: &'a str) -> Option<Field<'a>> {
    schema.optional(key).filter(|inner| inner.value.as_map().is_some())
}

pub(super) fn properties(schema: Field<'_>) -> impl Iterator<Item = (&str, Field<'_>)> {
    schema.optional("properties").into_iter().flat_map(Field::entries)
}

/// Whether anything in it keeps a server from reading it as a structural schema.
fn is_unsupported(schema: Node<'_>) -> bool {
    let mut members = schema.as_map().unwrap_or(Map::EMPTY).into_iter();
    members.any(|member| match (member.key, member.value) {
        ("x-kubernetes-preserve-unknown-fields", Node::Bool(false)) | ("items", Node::List(_)) => {
            true
        }
        ("items" | "additionalProperties" | "not", inner) => is_unsupported(inner),
        ("allOf" | "anyOf" | "oneOf", Node::List(all)) => all.into_iter().any(is_unsupported),
        ("properties", Node::Map(all)) => all.iter().any(|property| is_unsupported(property.value)),
        (key, _) => {
            (key == "$schema" || keywords::UNSUPPORTED.contains(&key)) && has_keyword(schema, key)
        }
    })
}

/// A server does not look at defaults below `additionalProperties`.
fn defaults<'a>(
    schema: Field<'a>,
    compiled: &'a Structural,
    part: Part,
    validator: &mut Validator,
) {
    let part = if compiled.is_resource { Part::Content } else { part };
    if let Some(default) = schema.optional("default") {
        validator.default_value(compiled, default, part);
    }
    if let Some((items, compiled)) = inner(schema, "items").zip(compiled.items.as_deref()) {
        defaults(items, compiled, part, validator);
    }
    for (name, property) in properties(schema) {
        let is_metadata = compiled.is_resource && keywords::RESOURCE_FIELDS.contains(&name);
        let part = if is_metadata { Part::Metadata } else { part };
        if let Some(compiled) = compiled.property(name) {
            defaults(property, compiled, part, validator);
        }
    }
}

fn selectable_fields(fields: Field<'_>, schema: &Structural) {
    let mut seen = HashSet::default();
    for path in
        fields.items().map(|field| field.get("jsonPath").required()).filter(|it| it.is_set())
    {
        let resolved =
            field_path::resolve(path.text(), schema).filter(|_| !path.text().contains('['));
        let Some((steps, target)) = resolved else {
            path.invalid("is an invalid path");
            continue;
        };
        if matches!(steps.first(), Some(Step::Field(first)) if first == "metadata") {
            path.invalid("must not point to fields in metadata");
        }
        if !matches!(target.ty, Some(JsonType::String | JsonType::Boolean | JsonType::Integer)) {
            path.invalid("must lead to a string, a boolean or an integer");
        }
        if !seen.insert(steps) {
            path.error(Reason::Duplicate, "");
        }
    }
    if seen.len() > MAX_SELECTABLE_FIELDS {
        fields.error(
            Reason::TooMany,
            format_args!("must have at most {MAX_SELECTABLE_FIELDS} items"),
        );
    }
}

//! Kinds from a catalogue of JSON schemas, such as linters use.
//!
//! Such a schema was made from a CustomResourceDefinition, perhaps an old one. It is turned back
//! into a definition's schema, and what it cannot tell is left open.

use super::convert::{Context, TypeReader};
use super::definitions::Definition;
use super::graph::Builder;
use super::kind::custom_definition_name;
use super::read::{expect, invalid};
use super::{Constraints, Contents, Kind, Lookup, Source};
use crate::document::hash::HashMap;
use crate::document::{Arena, Decoded, Map, Member, Node};
use crate::error::Result;
use crate::sort::Sort;

const PRESERVE: &str = "x-kubernetes-preserve-unknown-fields";

/// `schemas` has each under `GROUP/VERSION/KIND`.
pub(super) fn load(base: &Contents, schemas: Node<'_>) -> Result<Contents> {
    let mut contents = base.clone();
    for Member { key, value } in expect::<Map<'_>>(schemas)? {
        add(&mut contents, key, value).map_err(|error| error.within(key))?;
    }
    Ok(contents)
}

fn add(contents: &mut Contents, key: &str, schema: Node<'_>) -> Result<()> {
    let parts = Vec::from_iter(key.split('/'));
    let (&[group, version, name], false) = (&parts[..], parts.contains(&"")) else {
        return Err(invalid("expected a key such as example.com/v1/Widget"));
    };
    let schema = expect(schema)?;
    if !contents.may_catalogue(group, name) {
        return Ok(());
    }
    let arena = &Arena::new();
    let schema = root(arena, schema);
    check_bounds(schema)?;
    let (mut versions, mut types) = match contents.crds.get(name, group) {
        Some(earlier) => (earlier.versions.clone(), earlier.types.clone()),
        None => Default::default(),
    };

    let builder = Builder::new(&mut contents.graph);
    let mut reader = TypeReader { builder, definitions: HashMap::default() };
    // The cluster's definition may have more fields, so none is pruned.
    let keeping = reader.resource(schema, Context::new(Lookup::Custom, true))?;
    let listed = reader.resource(schema, Context::new(Lookup::Custom, false))?;
    let definition = custom_definition_name(group, version, name);
    let ty = reader.builder.add(definition.into(), keeping, Lookup::Custom);
    let listed = reader.builder.add(Default::default(), listed, Lookup::Custom);
    types.extend(reader.builder.finish());

    versions.retain(|kind| kind.version() != version);
    versions.push(Kind {
        custom: true,
        plural: plural_of(name).into(),
        // Of the two guesses each, these refuse less.
        namespaced: true,
        status: true,
        constraints: Some(Constraints::new(schema, Source::OpenApiV3).into()),
        catalogued: Some(listed),
        ..Kind::new(format!("{group}/{version}").into(), name.to_owned().into(), ty)
    });
    versions.order_by(|a, b| a.key().cmp(&b.key()));
    contents.crds.insert(Definition { versions, types });
    Ok(())
}

impl Contents {
    /// What a cluster or a definition says wins over a catalogue.
    pub(super) fn may_catalogue(&self, group: &str, name: &str) -> bool {
        let is_defined = |definition: &Definition| definition.versions[0].catalogued.is_none();
        let rules_it_out =
            |kind: &Kind| kind.group() == group && (!kind.custom || kind.name == name);
        group.contains('.')
            && !self.crds.get(name, group).is_some_and(is_defined)
            && !self.base.kinds.iter().any(rules_it_out)
    }
}

/// No server has read this schema, and validation would pass over a bound that is no number.
fn check_bounds(schema: Map<'_>) -> Result<()> {
    for Member { key, value } in schema {
        let is_bound = key.starts_with("min") || key.starts_with("max") || key == "multipleOf";
        let checked = match (key, value) {
            (_, Node::Int(_) | Node::Float(_)) => Ok(()),
            _ if is_bound => {
                Err(invalid(format!("expected a number, but found {}", value.type_name())))
            }
            ("items" | "additionalProperties", Node::Map(part)) => check_bounds(part),
            ("properties", Node::Map(fields)) => fields.iter().try_for_each(|field| {
                check_bounds(expect(field.value)?).map_err(|error| error.within(field.key))
            }),
            _ => Ok(()),
        };
        checked.map_err(|error| error.within(key))?;
    }
    Ok(())
}

/// As controller-gen makes one.
fn plural_of(kind: &str) -> String {
    let name = kind.to_lowercase();
    match name.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if name.ends_with(['s', 'x']) || name.ends_with("ch") => name + "es",
        _ => name + "s",
    }
}

/// A server has its own rules for metadata, whatever a catalogue spells out.
fn root<'a>(arena: &'a Arena, schema: Map<'a>) -> Map<'a> {
    let schema = schema.without_at(arena, &["properties", "metadata"]);
    of_field(arena, schema).without(arena, "nullable")
}

/// The schema of a value that is declared here, and not merely constrained as inside `oneOf`.
fn of_field<'a>(arena: &'a Arena, schema: Map<'a>) -> Map<'a> {
    let mut schema = with_one_type(arena, in_openapi_words(arena, schema, of_field));
    let required = schema.items("required");
    if let Some(properties) = schema.get_map("properties") {
        // A catalogue allows `null` for each optional field, because a server prunes it.
        let field = |Member { key, value }: Member<'a>| match value {
            Node::Map(field) if !required.contains(&key.into()) => {
                (key, field.without(arena, "nullable").into())
            }
            _ => (key, value),
        };
        schema = schema.with(arena, "properties", arena.map(properties.into_iter().map(field)));
    }
    let says_nothing_of_members = matches!(schema.text("type"), "" | "object")
        && schema.part(&["properties"]).is_empty()
        && schema.get("additionalProperties").is_none()
        && schema.get("x-kubernetes-int-or-string").is_none();
    if says_nothing_of_members { schema.with(arena, PRESERVE, true) } else { schema }
}

fn of_constraint<'a>(arena: &'a Arena, schema: Map<'a>) -> Map<'a> {
    let schema = in_openapi_words(arena, schema, of_constraint);
    if schema.get_list("type").is_some() { schema.without(arena, "type") } else { schema }
}

/// Respells the keywords of later drafts of JSON Schema. `of_part` is for members and items.
fn in_openapi_words<'a>(
    arena: &'a Arena,
    schema: Map<'a>,
    of_part: fn(&'a Arena, Map<'a>) -> Map<'a>,
) -> Map<'a> {
    let mut words = Map::EMPTY;
    for Member { key, value } in schema {
        let value = match (key, value) {
            ("description" | "$schema" | "$id" | "$ref" | "$defs" | "definitions", _)
            | ("additionalProperties", Node::Bool(false)) => continue,
            ("additionalProperties", Node::Bool(true)) => {
                words = words.with(arena, PRESERVE, true);
                continue;
            }
            ("const", _) => {
                words = words.with(arena, "enum", arena.list([value]));
                continue;
            }
            ("exclusiveMinimum", Node::Int(_) | Node::Float(_)) => {
                words = words.with(arena, "minimum", value);
                Node::Bool(true)
            }
            ("exclusiveMaximum", Node::Int(_) | Node::Float(_)) => {
                words = words.with(arena, "maximum", value);
                Node::Bool(true)
            }
            ("properties", Node::Map(properties)) => {
                // Beside a field that is called `properties`, converters leave a stray `false`.
                let schemas = properties.into_iter().filter_map(|Member { key, value }| {
                    Some((key, of_part(arena, value.as_map()?)))
                });
                arena.map(schemas).into()
            }
            ("items" | "additionalProperties", Node::Map(part)) => of_part(arena, part).into(),
            ("not", Node::Map(other)) => of_constraint(arena, other).into(),
            ("allOf" | "anyOf" | "oneOf", Node::List(others)) => {
                let others = others.into_iter().filter_map(Node::as_map);
                arena.list(others.map(|other| of_constraint(arena, other))).into()
            }
            _ => value,
        };
        words = words.with(arena, key, value);
    }
    words
}

/// JSON Schema allows several types, as a list or as alternatives. A definition has one at most.
fn with_one_type<'a>(arena: &'a Arena, schema: Map<'a>) -> Map<'a> {
    let is_only_types = |key: &&str| {
        let is_type = |other: Map<'_>| other.len() == 1 && other.get("type").is_some();
        !schema.items(key).is_empty() && schema.objects(key).all(is_type)
    };
    let (schema, mut types) = match ["oneOf", "anyOf"].into_iter().find(is_only_types) {
        Some(key) => {
            let types = schema.objects(key).map(|other| other.text("type"));
            (schema.without(arena, key), Vec::from_iter(types))
        }
        None if schema.get_list("type").is_some() => {
            (schema, Vec::from_iter(schema.items("type").iter().filter_map(|it| it.as_str())))
        }
        None => return schema,
    };
    let mut schema = schema.without(arena, "type");
    if types.contains(&"null") {
        schema = schema.with(arena, "nullable", true);
        types.retain(|&name| name != "null");
    }
    types.order();
    match types[..] {
        [only] => schema.with(arena, "type", only),
        ["integer", "string"] => schema.with(arena, "x-kubernetes-int-or-string", true),
        _ => schema,
    }
}

//! Loads OpenAPI v2 and v3 documents.

use std::sync::Arc;

use super::convert::{Context, TypeReader, definition_name, reference};
use super::graph::{Builder, Graph};
use super::kind::custom_definition_name;
use super::read::{each, expect, inside, invalid, optional, required};
use super::routes::Routes;
use super::{
    Constraints, Contents, Kind, Lookup, ObjectType, Scale, Schema, Shape, Source, TypeId,
};
use crate::document::hash::HashMap;
use crate::document::{Map, Member, Node};
use crate::error::{Error, Result};
use crate::release::Release;

pub(super) const GROUP_VERSION_KIND: &str = "x-kubernetes-group-version-kind";
const V2: &[&str] = &["definitions"];

/// One entry of `definitions` or `components.schemas`.
struct Definition<'a> {
    name: &'a str,
    schema: Node<'a>,
    section: &'static [&'static str],
    /// The place of its document, when a list was given.
    document: Option<usize>,
}

impl Definition<'_> {
    fn read<'a, R>(&'a self, read: impl FnOnce(Map<'a>) -> Result<R>) -> Result<R> {
        expect(self.schema).and_then(read).map_err(|error| self.locate(error))
    }

    fn locate(&self, error: Error) -> Error {
        let keys = self.section.iter().rev();
        let error = keys.fold(error.within(self.name), |error, &key| error.within(key));
        self.document.into_iter().fold(error, Error::within)
    }
}

pub(super) fn load(input: Node<'_>, release: &Release) -> Result<Contents> {
    let mut routes = Routes::default();
    let definitions = collect(input, &mut routes)?;
    let builtin = Schema::with_default_gates(release);
    let mut graph = Graph::new(builtin.0.graph.builtin);
    let builder = Builder::new(&mut graph);
    let mut converter = TypeReader { builder, definitions: HashMap::default() };

    // Every definition gets its place first, so that references need no recursion.
    let mut declared = Vec::new();
    let mut aliases = Vec::new();
    let mut kinds = Vec::new();
    for definition in &definitions {
        if let Some(target) = definition.read(reference)? {
            aliases.push((definition, target));
            continue;
        }
        let names = definition.read(kind_names)?;
        let custom = names.iter().any(|name| name.is_custom(definition.name));
        let lookup = if custom { Lookup::Custom } else { Lookup::OpenApi };
        let id = converter.builder.declare(definition.name.to_owned().into(), lookup);
        converter.definitions.insert(definition.name, id);
        declared.push((definition, id, custom));
        let source = if definition.section == V2 { Source::OpenApiV2 } else { Source::OpenApiV3 };
        let schema = definition.schema.as_map().filter(|_| custom);
        let constraints = schema.map(|schema| Arc::new(Constraints::new(schema, source)));
        kinds.extend(names.into_iter().map(|name| (name, id, constraints.clone())));
    }
    resolve_aliases(&aliases, &mut converter)?;
    for &(definition, id, custom) in &declared {
        let shape = definition.read(|schema| {
            if custom {
                // OpenAPI v2 gives no properties for a resource that keeps unknown fields.
                let never_prunes = schema.get("properties").is_none();
                return converter.resource(schema, Context::new(Lookup::Custom, never_prunes));
            }
            let shape = converter.shape(schema, Context::new(Lookup::OpenApi, false))?;
            Ok(with_go_facts(builtin, definition.name, shape))
        })?;
        converter.builder.define(id, shape);
    }
    converter.builder.finish();

    let mut described = Vec::new();
    for (name, ty, constraints) in kinds {
        let custom = constraints.is_some();
        let mut kind = Kind { constraints, ..name.into_kind(builtin, ty, custom) };
        routes.describe(&mut kind);
        if custom && !declares_replicas(&graph, ty) {
            kind.scale = None;
        }
        described.push(kind);
    }
    let definitions = declared.iter().map(|&(_, id, _)| id).collect();
    Ok(Contents::new(release.clone(), graph, described, definitions))
}

/// The definitions of all documents. Each v3 document repeats those it uses; the first one counts.
fn collect<'a>(input: Node<'a>, routes: &mut Routes<'a>) -> Result<Vec<Definition<'a>>> {
    let mut definitions = Vec::new();
    let mut seen = crate::document::hash::HashSet::default();
    let mut add = |node, document| {
        let root: Map<'a> = expect(node)?;
        let v2 = optional::<Map<'a>>(root, "definitions")?;
        let v3 = inside(root, "components", |all| optional(all, "schemas"))?.flatten();
        if v2.or(v3).is_none() && root.get("openapi").or(root.get("swagger")).is_none() {
            return Err(invalid(format!("this is not an OpenAPI document; {WHERE_FROM}")));
        }
        for (section, all) in [(V2, v2), (&["components", "schemas"], v3)] {
            let new = all.into_iter().flatten().filter(|member| seen.insert(member.key));
            let locate =
                |Member { key, value }| Definition { name: key, schema: value, section, document };
            definitions.extend(new.map(locate));
        }
        routes.add(root.get_map("paths").unwrap_or(Map::EMPTY));
        Ok(())
    };
    match input {
        Node::List(documents) => {
            for (index, node) in documents.into_iter().enumerate() {
                add(node, Some(index)).map_err(|error| error.within(index))?;
            }
        }
        node => add(node, None)?,
    }
    if definitions.is_empty() {
        return Err(invalid(format!("no type is defined here; {WHERE_FROM}")));
    }
    Ok(definitions)
}

const WHERE_FROM: &str = "pass what a server gives at /openapi/v2, or the documents \
    that its /openapi/v3 lists (a CustomResourceDefinition is added to a schema as a CRD)";

/// Gives each definition that is only a `$ref` the type at the end of its chain.
fn resolve_aliases<'a>(
    aliases: &[(&Definition<'a>, &str)],
    converter: &mut TypeReader<'a, '_>,
) -> Result<()> {
    let by_name: HashMap<_, _> = aliases.iter().map(|&alias| (alias.0.name, alias)).collect();
    for &(mut alias) in aliases {
        let mut chain = vec![alias.0.name];
        while let Some(&next) = by_name.get(&*definition_name(alias.1))
            && !converter.definitions.contains_key(next.0.name)
        {
            if chain.len() > aliases.len() {
                let error = invalid("these references form a circle and never reach a type");
                return Err(next.0.locate(error.within("$ref")));
            }
            chain.push(next.0.name);
            alias = next;
        }
        let id = converter.resolve(alias.1).map_err(|error| alias.0.locate(error))?;
        converter.definitions.extend(chain.into_iter().map(|name| (name, id)));
    }
    Ok(())
}

/// Adds what OpenAPI does not say of a built-in type, from the table's type of the same name.
fn with_go_facts(builtin: &Schema, name: &str, shape: Shape) -> Shape {
    // A document may be of a later release than the one that was chosen.
    let facts = [builtin, Schema::shared_builtin()].map(|it| Some((it, it.named(name)?)));
    let Some((builtin, id)) = facts[0].or(facts[1]) else { return shape };
    match (shape, &builtin.ty(id).shape) {
        (_, Shape::Scalar(scalar)) => Shape::Scalar(*scalar),
        (Shape::Object(mut object), Shape::Object(go)) => {
            object.prunes = go.prunes;
            for field in object.fields.iter_mut() {
                let Some(go) = go.field(&field.name) else { continue };
                (field.pointer, field.omit_empty) = (go.pointer, go.omit_empty);
                field.omit_zero = go.omit_zero;
                // OpenAPI v2 has no defaults, and list keys need them.
                field.default = field.default.take().or_else(|| go.default.clone());
            }
            Shape::Object(object)
        }
        (Shape::Object(object), &Shape::Any { atomic }) => {
            Shape::Object(ObjectType { atomic, ..object })
        }
        (shape, _) => shape,
    }
}

/// OpenAPI does not say where a custom resource keeps its replicas, so only the usual place serves.
fn declares_replicas(graph: &Graph, ty: TypeId) -> bool {
    let step = |ty: TypeId, key: &super::Name| match &graph[ty].shape {
        Shape::Object(object) => object.field(key).map(|field| field.ty),
        _ => None,
    };
    Scale::default().spec_replicas.iter().try_fold(ty, step).is_some()
}

/// One entry of `x-kubernetes-group-version-kind`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct KindName<'a> {
    pub(super) group: &'a str,
    pub(super) version: &'a str,
    pub(super) kind: &'a str,
}

impl<'a> KindName<'a> {
    pub(super) fn read(entry: Map<'a>) -> Result<Self> {
        let group = optional(entry, "group")?.unwrap_or("");
        Ok(Self { group, version: required(entry, "version")?, kind: required(entry, "kind")? })
    }

    /// A server names a custom resource after its group, and other kinds after their Go package.
    fn is_custom(&self, definition: &str) -> bool {
        definition == custom_definition_name(self.group, self.version, self.kind)
    }

    /// With the built-in kind's facts, or a guess, for documents that have no paths.
    fn into_kind(self, builtin: &Schema, ty: TypeId, custom: bool) -> Kind {
        let api_version = match self.group {
            "" => self.version.to_owned(),
            group => format!("{group}/{}", self.version),
        };
        let schemas = [builtin, Schema::shared_builtin()];
        match schemas.iter().find_map(|it| it.find_kind(&api_version, self.kind)) {
            Some(builtin) => Kind { ty, custom, ..builtin.clone() },
            None => Kind {
                custom,
                plural: (self.kind.to_lowercase() + "s").into(),
                namespaced: true,
                ..Kind::new(api_version.into(), self.kind.to_owned().into(), ty)
            },
        }
    }
}

fn kind_names(schema: Map<'_>) -> Result<Vec<KindName<'_>>> {
    let names = inside(schema, GROUP_VERSION_KIND, |entries| each(entries, KindName::read))?;
    Ok(names.unwrap_or_default())
}

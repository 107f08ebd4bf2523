//! Adds CustomResourceDefinitions to a schema.

use std::sync::Arc;

use super::convert::{Context, Converter};
use super::graph::Builder;
use super::kind::custom_definition_name;
use super::read::{each, expect, flag, inside, inside_required, invalid, optional, required};
use super::{Contents, Conversion, Kind, Lookup, Name, Scale};
use crate::document::hash::{HashMap, HashSet};
use crate::document::{Map, Node};
use crate::error::Result;
use crate::path::Quoted;

const KIND: &str = "CustomResourceDefinition";
const API_VERSION: &str = "apiextensions.k8s.io/v1";

pub(super) fn load(base: &Contents, crds: Node<'_>) -> Result<Contents> {
    let mut loader = Loader { contents: base.clone(), loaded: HashMap::default() };
    loader.add_all(crds)?;
    let Loader { mut contents, loaded } = loader;

    // A definition replaces every version of the kind that it defines.
    let is_replaced = |kind: &Kind| loaded.contains_key(&(kind.group(), &*kind.name));
    let replaced: HashSet<_> =
        base.kinds.iter().filter(|kind| is_replaced(kind)).map(|kind| kind.ty).collect();
    contents.kinds.retain(|kind| !is_replaced(kind));
    contents.definitions.retain(|id| !replaced.contains(id));
    for kind in loaded.into_values().flatten() {
        contents.definitions.push(kind.ty);
        contents.kinds.push(Arc::new(kind));
    }
    Ok(contents)
}

struct Loader<'a> {
    contents: Contents,
    /// The versions of each group and kind.
    loaded: HashMap<(&'a str, &'a str), Vec<Kind>>,
}

impl<'a> Loader<'a> {
    fn add_all(&mut self, node: Node<'a>) -> Result<()> {
        if let Node::List(items) = node {
            let mut documents = items.into_iter().enumerate().filter(|(_, item)| !item.is_null());
            return documents
                .try_for_each(|(at, item)| self.add_all(item).map_err(|e| e.within(at)));
        }
        let document: Map<'a> = expect(node)?;
        match optional(document, "kind")? {
            // The items of a list that a server sends have no kind.
            Some(KIND) | None => self.add(document),
            Some("List" | "CustomResourceDefinitionList") => {
                let items = document.get_list("items").map(Node::List);
                let items = items.ok_or_else(|| invalid("expected a list of definitions"));
                items.and_then(|items| self.add_all(items)).map_err(|error| error.within("items"))
            }
            Some(other) => {
                let message = format!("expected a {KIND}, but found a {}", Quoted(other));
                Err(invalid(message + "; leave other objects out").within("kind"))
            }
        }
    }

    fn add(&mut self, crd: Map<'a>) -> Result<()> {
        inside(crd, "apiVersion", |found| match found {
            API_VERSION => Ok(()),
            _ => Err(invalid(format!("convert this {KIND} to {API_VERSION}, as servers require"))),
        })?;
        inside_required(crd, "spec", |spec| self.add_spec(spec))
    }

    fn add_spec(&mut self, spec: Map<'a>) -> Result<()> {
        let group = inside_required(spec, "group", half_of_api_version)?;
        let (kind, plural) = inside_required(spec, "names", |names| {
            Ok((required::<&str>(names, "kind")?, optional::<&str>(names, "plural")?))
        })?;
        let resource = Resource {
            group,
            kind,
            plural: plural.map_or_else(|| kind.to_lowercase() + "s", str::to_owned),
            namespaced: optional(spec, "scope")? != Some("Cluster"),
            never_prunes: flag(spec, "preserveUnknownFields")?,
            conversion: match inside(spec, "conversion", |it| optional(it, "strategy"))?.flatten() {
                None | Some("None") => Conversion::None,
                Some(_) => Conversion::Webhook,
            },
        };

        // A watcher loads the same definition again and again, which must not grow the schema.
        let key = format!("{group}/{kind}");
        if let Some(earlier) = self.contents.crd_types.get(&key) {
            self.contents.graph.release(earlier);
        }
        let builder = Builder::new(&mut self.contents.graph);
        let mut converter = Converter { builder, definitions: HashMap::default() };
        let versions = inside_required(spec, "versions", |versions: &[Node<'_>]| match versions {
            [] => Err(invalid("expected at least one version")),
            _ => each(versions, |version| resource.version(version, &mut converter)),
        })?;
        let types = converter.builder.finish();
        self.contents.crd_types.insert(key, types.into());
        self.loaded.insert((group, kind), versions);
        Ok(())
    }
}

/// What the versions of one definition share.
struct Resource<'a> {
    group: &'a str,
    kind: &'a str,
    plural: String,
    namespaced: bool,
    never_prunes: bool,
    conversion: Conversion,
}

impl Resource<'_> {
    fn version(&self, version: Map<'_>, converter: &mut Converter<'_, '_>) -> Result<Kind> {
        let name = inside_required(version, "name", half_of_api_version)?;
        let context = Context::new(Lookup::Custom, self.never_prunes);
        let shape = if self.never_prunes && version.get_map("schema").is_none() {
            converter.resource(Map::EMPTY, context)?
        } else {
            inside_required(version, "schema", |schema| {
                inside_required(schema, "openAPIV3Schema", |root| converter.resource(root, context))
            })?
        };
        let definition = custom_definition_name(self.group, name, self.kind);
        let ty = converter.builder.add(definition.into(), shape, Lookup::Custom);
        let subresources = inside(version, "subresources", |all| {
            Ok((optional::<Map<'_>>(all, "status")?.is_some(), inside(all, "scale", scale)?))
        })?;
        let (status, scale) = subresources.unwrap_or_default();
        Ok(Kind {
            custom: true,
            plural: self.plural.clone().into(),
            namespaced: self.namespaced,
            status,
            scale,
            served: optional(version, "served")?.unwrap_or(true),
            storage: flag(version, "storage")?,
            conversion: self.conversion,
            ..Kind::new(format!("{}/{name}", self.group).into(), self.kind.to_owned().into(), ty)
        })
    }
}

fn half_of_api_version(name: &str) -> Result<&str> {
    if name.is_empty() || name.contains('/') {
        return Err(invalid("expected a name with no slash, such as example.com or v1"));
    }
    Ok(name)
}

fn scale(scale: Map<'_>) -> Result<Scale> {
    let keys = |member, top: &str| {
        inside_required(scale, member, |path: &str| {
            let keys: Box<[_]> =
                path.split('.').skip(1).map(|key| Name::from(key.to_owned())).collect();
            let fits = (2..crate::document::limits::MAX_DEPTH).contains(&keys.len());
            if path.starts_with('.') && fits && keys[0] == top {
                Ok(keys)
            } else {
                Err(invalid(format!("expected a path such as .{top}.replicas")))
            }
        })
    };
    Ok(Scale {
        spec_replicas: keys("specReplicasPath", "spec")?,
        status_replicas: keys("statusReplicasPath", "status")?,
    })
}

//! Adds CustomResourceDefinitions to a schema.

use std::sync::Arc;

use super::convert::{Context, TypeReader};
use super::definitions::Definition;
use super::graph::Builder;
use super::kind::custom_definition_name;
use super::read::{each, expect, flag, inside, inside_required, invalid, optional, required};
use super::{Constraints, Contents, Conversion, Kind, Lookup, Name, Scale, Source, deprecation};
use crate::document::hash::HashMap;
use crate::document::{Decoded, Map, Node};
use crate::error::Result;
use crate::path::Quoted;
use crate::sort::Sort;

const KIND: &str = "CustomResourceDefinition";
const API_VERSION: &str = "apiextensions.k8s.io/v1";

pub(super) fn load(base: &Contents, crds: Node<'_>) -> Result<Contents> {
    let mut loader = Loader { contents: base.clone() };
    loader.add_all(crds).map(|()| loader.contents)
}

struct Loader {
    contents: Contents,
}

impl<'a> Loader {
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
            spec,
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
        if let Some(earlier) = self.contents.crds.get(kind, group) {
            self.contents.graph.release(&earlier.types);
        }
        let builder = Builder::new(&mut self.contents.graph);
        let mut converter = TypeReader { builder, definitions: HashMap::default() };
        let mut versions =
            inside_required(spec, "versions", |versions: &[Node<'_>]| match versions {
                [] => Err(invalid("expected at least one version")),
                _ => each(versions, |version| resource.version(version, &mut converter)),
            })?;
        versions.order_by(|a, b| a.key().cmp(&b.key()));
        versions.dedup_by(|a, b| a.key() == b.key());
        let types = converter.builder.finish();
        self.contents.crds.insert(Definition { versions, types });
        Ok(())
    }
}

/// What the versions of one definition share.
struct Resource<'a> {
    spec: Map<'a>,
    group: &'a str,
    kind: &'a str,
    plural: String,
    namespaced: bool,
    never_prunes: bool,
    conversion: Conversion,
}

impl Resource<'_> {
    fn version(&self, version: Map<'_>, converter: &mut TypeReader<'_, '_>) -> Result<Kind> {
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
            constraints: Some(Arc::new(Constraints::new(
                version.part(&["schema", "openAPIV3Schema"]),
                Source::Definition,
            ))),
            served: optional(version, "served")?.unwrap_or(true),
            storage: flag(version, "storage")?,
            conversion: self.conversion,
            deprecation: deprecation::of_version(self.spec, version).map(Name::from),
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
            let keys = path_keys(path);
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
        label_selector: path_keys(scale.text("labelSelectorPath")),
    })
}

fn path_keys(path: &str) -> Box<[Name]> {
    path.split('.').skip(1).map(|key| Name::from(key.to_owned())).collect()
}

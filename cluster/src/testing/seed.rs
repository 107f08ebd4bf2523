//! Filling a cluster from manifests.

use kubepatch::internal::server::{Decoded, FieldValidation, Verb};
use kubepatch::internal::{Arena, Map, Node, Printable, yaml};

use crate::registry::{DEFINITIONS, NAMESPACES, Target};
use crate::state::State;
use crate::status::{Result, Status};
use crate::store::{Id, Stored};
use crate::verbs::WriteOptions;

const MANAGER: &str = "kubepatch-seed";
const RESOURCE_VERSION: [&str; 2] = ["metadata", "resourceVersion"];
const UID: [&str; 2] = ["metadata", "uid"];

impl State {
    pub(crate) fn seed(&mut self, manifests: &[u8]) -> Result<()> {
        let arena = &Arena::for_text(manifests.len());
        self.seed_documents(arena, read_manifests(arena, manifests)?)
    }

    pub(crate) fn seed_documents<'a>(
        &mut self,
        arena: &'a Arena,
        documents: Vec<Node<'a>>,
    ) -> Result<()> {
        let mut objects = Vec::new();
        for document in documents {
            flatten(arena, document, &mut objects)?;
        }
        self.seed_objects(&objects).map_err(|(index, status)| {
            let object = objects[index];
            let (kind, name) =
                (Printable(object.text("kind")), object.part(&["metadata"]).text("name"));
            let message = format!("cannot seed {kind} {name:?}: {status}");
            status.with("message", message)
        })
    }

    pub(crate) fn seed_objects(
        &mut self,
        objects: &[Map<'_>],
    ) -> std::result::Result<(), (usize, Status)> {
        let mut objects = Vec::from_iter(objects.iter().copied().enumerate());
        objects.sort_by_key(|(_, object)| {
            !matches!(object.text("kind"), "CustomResourceDefinition" | "Namespace")
        });
        let registry = self.registry.clone();
        for (index, object) in objects {
            if let Err(status) = self.seed_object(&Arena::new(), object) {
                self.store.roll_back();
                self.registry = registry;
                return Err((index, status));
            }
        }
        // Only now, so that an object is not collected before its owner comes.
        self.settle();
        Ok(())
    }

    fn seed_object<'a>(&mut self, arena: &'a Arena, object: Map<'a>) -> Result<()> {
        let (api_version, kind) = (object.text("apiVersion"), object.text("kind"));
        let Some(served) = &self.registry.find_kind(api_version, kind).cloned() else {
            let cure = "a custom resource needs its CustomResourceDefinition";
            return Err(Status::new(
                404,
                format!("the server has no kind {kind:?} of {api_version:?}; {cure}"),
            ));
        };
        let metadata = object.part(&["metadata"]);
        let namespace = match metadata.text("namespace") {
            _ if !served.resource.namespaced => "",
            "" => "default",
            given => given,
        };
        let target = Target { served, namespace, name: metadata.text("name"), subresource: "" };
        let options = WriteOptions {
            manager: MANAGER,
            field_validation: FieldValidation::Strict,
            uid: Some(metadata.text("uid")).filter(|uid| !uid.is_empty()),
            ..WriteOptions::default()
        };
        let new = object.without_at(arena, &RESOURCE_VERSION).without_at(arena, &UID);
        let (verb, body) = match self.store.get(&Id::of(target)) {
            Some(live) => {
                (Verb::Update, new.with_at(arena, &RESOURCE_VERSION, version_of(arena, &live)))
            }
            None if options.uid.and_then(|uid| self.store.with_uid(uid)).is_some() => {
                return Err(Status::new(409, "another object has its uid"));
            }
            None => (Verb::Create, new),
        };
        let (_, stored) = self.write(target, verb, body.into(), options, &mut Vec::new())?;
        let status = object.get_map("status").filter(|status| !status.is_empty());
        match (&*served.collection, status) {
            // The status of these two is the controllers'.
            (DEFINITIONS, _) => self.reconcile_definition(stored.id.name()),
            (NAMESPACES, _) => {}
            (_, Some(status)) if served.resource.subresources.contains(&"status") => {
                let target = Target { name: stored.id.name(), subresource: "status", ..target };
                let body =
                    target.url(arena).read(stored.object(arena))?.with(arena, "status", status);
                self.write(target, Verb::Update, body.into(), options, &mut Vec::new())?;
            }
            _ => {}
        }
        Ok(())
    }
}

pub(crate) fn read_manifests<'a>(
    arena: &'a Arena,
    text: &'a [u8],
) -> kubepatch::Result<Vec<Node<'a>>> {
    Ok(Vec::from_iter(yaml::load_yaml_nodes(arena, yaml::decode_text(arena, text)?)?))
}

fn version_of<'a>(arena: &'a Arena, stored: &Stored) -> &'a str {
    arena.str(stored.object(arena).part(&["metadata"]).text("resourceVersion"))
}

/// The objects in a document, which may be a list of them or a `List`.
fn flatten<'a>(arena: &'a Arena, document: Node<'a>, objects: &mut Vec<Map<'a>>) -> Result<()> {
    let object = match document {
        Node::List(items) => {
            return items.into_iter().try_for_each(|item| flatten(arena, item, objects));
        }
        Node::Map(object) => object,
        other => {
            return Err(Status::bad_request(format!(
                "a manifest must be an object, not {}",
                other.type_name()
            )));
        }
    };
    let Some((kind, items)) =
        object.text("kind").strip_suffix("List").zip(object.get_list("items"))
    else {
        objects.push(object);
        return Ok(());
    };
    // A server's own lists leave the type out of their items.
    let typed = |item: Map<'a>| {
        item.or_set(arena, "kind", kind).or_set(arena, "apiVersion", object.text("apiVersion"))
    };
    items.into_iter().try_for_each(|item| {
        flatten(arena, item.as_map().map_or(item, |it| typed(it).into()), objects)
    })
}

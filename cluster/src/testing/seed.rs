//! Filling a cluster from manifests.

use std::sync::Arc;

use kubepatch::internal::server::{Address, Decoded, DeleteOptions, FieldValidation, Time, Verb};
use kubepatch::internal::{Arena, Map, Node, Printable, flatten, yaml};

use crate::access;
use crate::controllers::{Client, Program, definitions};
use crate::registry::{DEFINITIONS, NAMESPACES, Target};
use crate::state::State;
use crate::status::{Result, Status};
use crate::store::{Id, Stored};
use crate::verbs::{Origin, Run, WriteOptions};

const MANAGER: &str = "kubepatch-seed";
const RESOURCE_VERSION: [&str; 2] = ["metadata", "resourceVersion"];
const UID: [&str; 2] = ["metadata", "uid"];

/// A refusal comes with the index of its object.
type Seeded<T> = std::result::Result<T, (usize, Status)>;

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
            flatten(arena, document, &mut |object, _| objects.push(object))?;
        }
        self.seed_objects(&objects).map_err(|(index, status)| {
            let object = objects[index];
            let kind = Printable(object.text("kind"));
            let name = object.part(&["metadata"]).text("name");
            let message = format!("cannot seed {kind} {name:?}: {status}");
            status.with_message(message)
        })
    }

    pub(crate) fn seed_objects(&mut self, objects: &[Map<'_>]) -> Seeded<()> {
        self.settle();
        let registry = self.registry.clone();
        let ids = self.store_all(objects).inspect_err(|_| {
            self.store.roll_back();
            self.registry = registry;
        })?;
        for stored in ids.iter().filter_map(|id| self.store.get(id)) {
            let uids = stored.owners.iter().map(|owner| &owner.uid);
            self.assumed_owners
                .extend(uids.filter(|uid| self.store.with_uid(uid).is_none()).cloned());
            self.assumed_owners.remove(&stored.uid);
        }
        // Only now, so that an object is not collected before its owner comes.
        self.settle();
        Ok(())
    }

    fn store_all(&mut self, objects: &[Map<'_>]) -> Seeded<Vec<Id>> {
        let mut objects = Vec::from_iter(objects.iter().copied().enumerate());
        objects.sort_by_key(|&(_, object)| turn(object));
        let mut ids = Vec::new();
        for &(index, object) in &objects {
            ids.push(self.seed_object(&Arena::new(), object).map_err(|status| (index, status))?);
        }
        // Last, as a namespace that is being deleted would refuse its contents.
        for (&(index, object), id) in objects.iter().zip(&ids) {
            self.keep_life_cycle(id, object.part(&["metadata"]))
                .map_err(|status| (index, status))?;
        }
        Ok(ids)
    }

    fn seed_object<'a>(&mut self, arena: &'a Arena, object: Map<'a>) -> Result<Id> {
        let api_version = object.text("apiVersion");
        let kind = object.text("kind");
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
            origin: Origin::Seed,
            ..WriteOptions::default()
        };
        let new = object.without_at(arena, &RESOURCE_VERSION).without_at(arena, &UID);
        let stored = self.update_or_replace(arena, target, new, options)?;
        let status = object.get_map("status").filter(|status| !status.is_empty());
        match (&*served.collection, status) {
            // The status of these two is the controllers'.
            (DEFINITIONS, _) => {
                let exchange = Program::ApiServer.begin(self);
                let client = &mut Client::new(self, &exchange, Program::ApiServer);
                definitions::reconcile(client, &stored.id)?;
            }
            (NAMESPACES, _) => {}
            (_, Some(status)) if served.resource.subresources.contains(&"status") => {
                let target = Target { name: stored.id.name(), subresource: "status", ..target };
                let body = target
                    .url(arena, None)
                    .read(stored.object(arena))?
                    .with(arena, "status", status);
                self.write_seed(target, Verb::Update, body, options)?;
            }
            _ => {}
        }
        Ok(stored.id.clone())
    }

    fn update_or_replace<'a>(
        &mut self,
        arena: &'a Arena,
        target: Target<'_>,
        object: Map<'a>,
        options: WriteOptions<'_>,
    ) -> Result<Arc<Stored>> {
        if let Some(live) = self.store.get(&Id::of(target)) {
            // A definition's objects must go on fitting it, so it is never replaced.
            let is_definition = &*target.served.collection == DEFINITIONS;
            if is_definition || options.uid.is_none_or(|uid| uid == live.uid) {
                let body = object.with_at(arena, &RESOURCE_VERSION, version_of(arena, &live));
                let updated = self.write_seed(target, Verb::Update, body, options);
                if updated.is_ok() || is_definition {
                    return updated;
                }
            }
            self.store.remove(&live.id);
        }
        if options.uid.and_then(|uid| self.store.with_uid(uid)).is_some() {
            return Err(Status::new(409, "another object has its uid"));
        }
        self.write_seed(target, Verb::Create, object, options)
    }

    fn write_seed(
        &mut self,
        target: Target<'_>,
        verb: Verb,
        object: Map<'_>,
        options: WriteOptions<'_>,
    ) -> Result<Arc<Stored>> {
        let exchange = &self.begin_without_webhooks(access::administrator());
        Ok(self.write(exchange, target, verb, object.into(), options, &mut Vec::new())?.stored)
    }

    /// Gives a stored object the deletion, generation and age that no client could write.
    fn keep_life_cycle(&mut self, id: &Id, given: Map<'_>) -> Result<()> {
        let time = |key| given.get_str(key).and_then(Time::parse).map(|time| time.to_string());
        let Some(stored) = self.store.get(id) else { return Ok(()) };
        if time("deletionTimestamp").is_some()
            && let Some(served) = &self.registry.serving(&stored)
        {
            let propagation = Some(stored.implied_propagation());
            let options = DeleteOptions { propagation, ..DeleteOptions::default() };
            let exchange = &self.begin_without_webhooks(access::administrator());
            self.delete(exchange, id.target(served), &options, Run::Real, &mut Vec::new())?;
        }
        let Some(stored) = self.store.get(id) else { return Ok(()) };
        let arena = &Arena::for_text(stored.text.len());
        let generation = given.get("generation").and_then(Node::as_int).map(Node::Int);
        let times = ["creationTimestamp", "deletionTimestamp"]
            .map(|key| (key, time(key).map(|text| Node::Str(arena.str(&text)))));
        let object = stored.object(arena);
        let kept = times.into_iter().chain([("generation", generation)]).fold(
            object,
            |object, (key, value)| {
                value.map_or(object, |value| object.with_at(arena, &["metadata", key], value))
            },
        );
        if kept != object {
            self.store.put(self.store.next(arena, &id.collection, kept));
        }
        Ok(())
    }
}

/// What others need goes first, and then the addresses that are named, before any is drawn.
fn turn(object: Map<'_>) -> u8 {
    let is_port = |address: &Address| matches!(address, Address::NodePort(_));
    match object.text("kind") {
        "CustomResourceDefinition" | "Namespace" => 0,
        "Service" if Address::held_by(object).iter().any(is_port) => 1,
        "Service" if !Address::held_by(object).is_empty() => 2,
        _ => 3,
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

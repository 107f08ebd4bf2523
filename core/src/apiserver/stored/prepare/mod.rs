//! Each kind's own logic, which runs after ownership is recorded: what it adds has no owner.

mod pod;
mod service;
mod volume;

use super::edit::Decoded;
use super::rules::{autoscaler, crd};
use crate::document::hash::HashSet;
use crate::document::{Arena, Map, Node, json};
use crate::schema::Kind;

pub(super) struct Request<'a> {
    pub(super) arena: &'a Arena,
    /// `None` when the write creates the object.
    pub(super) live: Option<Map<'a>>,
    /// The write goes to the status subresource.
    pub(super) to_status: bool,
    pub(super) now: &'a str,
}

/// The result goes through the round trip again, so it may lack defaults and hold zero values.
pub(super) fn run<'a>(kind: &Kind, request: &Request<'a>, new: Map<'a>) -> Map<'a> {
    let arena = request.arena;
    let new = new.edit(arena, &["metadata"], |metadata| distinct_owners(arena, metadata));
    match (kind.group(), &*kind.name) {
        ("", "Pod") => pod::prepare(request, new),
        ("", "Service") => service::prepare(request, new),
        ("", "PersistentVolume") => volume::volume(request, new),
        ("", "PersistentVolumeClaim") => volume::claim(request, new),
        ("", "Namespace") => namespace(request, new),
        ("", "Node") => node(request, new),
        ("", "ServiceAccount") => new.edit_each(arena, "secrets", |secret| {
            arena.map(secret.get("name").map(|name| ("name", name)))
        }),
        ("batch", "Job") if request.live.is_none() => job(arena, new),
        ("autoscaling", _) if kind.version() == "v1" && !request.to_status => {
            autoscaler::with_status_of(arena, request.live.unwrap_or(Map::EMPTY), new)
        }
        ("discovery.k8s.io", "EndpointSlice") => endpoint_slice(request, new),
        ("certificates.k8s.io", "CertificateSigningRequest") => signing_request(request, new),
        ("apiregistration.k8s.io", "APIService") if request.live.is_none() => {
            api_service(request, new)
        }
        ("apiextensions.k8s.io", "CustomResourceDefinition") if !request.to_status => {
            crd::with_storage_version(arena, new)
        }
        _ => new,
    }
}

fn distinct_owners<'a>(arena: &'a Arena, metadata: Map<'a>) -> Map<'a> {
    let owners = metadata.items("ownerReferences");
    if owners.len() < 2 {
        return metadata;
    }
    let mut seen = HashSet::default();
    let distinct = owners.iter().copied().filter(|&owner| seen.insert(json::write_like_go(owner)));
    metadata.set(arena, "ownerReferences", Some(arena.list(distinct).into()))
}

/// Only the `finalize` subresource changes a namespace's own finalizers.
fn namespace<'a>(request: &Request<'a>, new: Map<'a>) -> Map<'a> {
    let arena = request.arena;
    new.edit(arena, &["spec"], |spec| match request.live {
        Some(live) => spec.set(arena, "finalizers", live.get_at(&["spec", "finalizers"])),
        None => {
            let given = spec.items("finalizers");
            let own = Some(Node::Str("kubernetes")).filter(|own| !given.contains(own));
            spec.with(arena, "finalizers", arena.list(given.iter().copied().chain(own)))
        }
    })
}

/// Dynamic kubelet configuration is gone, except from nodes that still have it.
fn node<'a>(request: &Request<'a>, new: Map<'a>) -> Map<'a> {
    let unused = |keys: &&[&str; 2]| request.live.is_none_or(|live| live.get_at(*keys).is_none());
    let retired = [&["spec", "configSource"], &["status", "config"]].into_iter().filter(unused);
    retired.fold(new, |new, keys| new.without_at(request.arena, keys))
}

/// A server also adds a selector and labels that hold the new uid, which only it can choose.
fn job<'a>(arena: &'a Arena, new: Map<'a>) -> Map<'a> {
    let manual = new.get_at(&["spec", "manualSelector"]) == Some(Node::Bool(true));
    let Some(name) = new.get_at(&["metadata", "name"]).filter(|_| !manual) else { return new };
    let keys = ["spec", "template", "metadata", "labels"];
    let given = new.part(&keys);
    let names = arena.map([("batch.kubernetes.io/job-name", name), ("job-name", name)]);
    let labels = given.filled_from(arena, names);
    // Labels that defaulted to the template's are the same map in Go, and grow with it.
    let shared = new.part(&["metadata", "labels"]).same(given);
    let new = new.with_at(arena, &keys, labels);
    if shared { new.with_at(arena, &["metadata", "labels"], labels) } else { new }
}

/// `deprecatedTopology` cannot be written, and survives only while no endpoint changes.
fn endpoint_slice<'a>(request: &Request<'a>, new: Map<'a>) -> Map<'a> {
    if request.live.is_some_and(|live| live.get("endpoints") == new.get("endpoints")) {
        return new;
    }
    let arena = request.arena;
    new.edit_each(arena, "endpoints", |endpoint| endpoint.without(arena, "deprecatedTopology"))
}

/// The spec never changes, and on creation its requester is whoever the server authenticated.
fn signing_request<'a>(request: &Request<'a>, new: Map<'a>) -> Map<'a> {
    let arena = request.arena;
    let Some(live) = request.live else {
        let requester = ["username", "uid", "groups", "extra"];
        return requester.iter().fold(new, |new, key| new.without_at(arena, &["spec", key]));
    };
    let new = new.set(arena, "spec", live.get("spec"));
    if !request.to_status {
        return new;
    }
    let before = |condition: Map<'a>| {
        live.part(&["status"])
            .objects("conditions")
            .take(CONDITIONS_SEARCHED)
            .find(|old| ["type", "status"].iter().all(|key| old.text(key) == condition.text(key)))
    };
    new.edit(arena, &["status"], |status| {
        status.edit_each(arena, "conditions", |condition| {
            let since = before(condition).and_then(|old| old.get_str("lastTransitionTime"));
            let condition = condition.or_set(arena, "lastUpdateTime", request.now);
            condition.or_set(arena, "lastTransitionTime", since.unwrap_or(request.now))
        })
    })
}

/// Far more than a real request has, and few enough to keep the search linear.
const CONDITIONS_SEARCHED: usize = 64;

/// An API that the server itself serves is available from the start.
fn api_service<'a>(request: &Request<'a>, new: Map<'a>) -> Map<'a> {
    if new.get_at(&["spec", "service"]).is_some() {
        return new;
    }
    let arena = request.arena;
    let available = arena.map([
        ("type", "Available"),
        ("status", "True"),
        ("lastTransitionTime", request.now),
        ("reason", "Local"),
        ("message", "Local APIServices are always available"),
    ]);
    new.with_at(arena, &["status", "conditions"], arena.list([available]))
}

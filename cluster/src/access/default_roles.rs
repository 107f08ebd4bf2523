//! The roles and bindings that every server makes at its start.

use kubepatch::internal::server::minor_version;
use kubepatch::internal::{Arena, List, Map, Member, Node};
use kubepatch_schemas::RELEASES;

use super::rbac::{CLUSTER_ROLE_BINDINGS, CLUSTER_ROLES, GROUP, ROLE_BINDINGS, ROLES};
use crate::exchange::Exchange;
use crate::state::State;
use crate::uuid;

/// Written by `schemas/generate/roles.py`, which describes the format.
const TABLE: &str = include_str!("default_roles.txt");

/// They go straight to the store, as the engine's stages would be most of a cluster's start.
pub(crate) fn create(state: &mut State, exchange: &Exchange) {
    let column = usize::from(minor_version(&state.registry.schema) - RELEASES.start());
    let lines = TABLE.lines().filter(|line| line.as_bytes()[column] != b'.');
    let mut lines = lines.map(|line| &line[RELEASES.len() + 1..]).peekable();
    let mut random = fastrand::Rng::with_seed(exchange.seed.get());
    exchange.advance_seed();
    let now = exchange.timestamp();
    let arena = &Arena::new();
    while let Some(head) = lines.next() {
        let details = std::iter::from_fn(|| lines.next_if(|line| line.starts_with(' ')));
        let details = Vec::from_iter(details.map(|line| Vec::from_iter(line[1..].split(' '))));
        let uid = arena.str(&uuid::random(&mut random));
        let (collection, object) = object(arena, head, &details);
        let object = object.with_at(arena, &["metadata", "uid"], uid).with_at(
            arena,
            &["metadata", "creationTimestamp"],
            now.as_str(),
        );
        let stored = state.store.next(arena, &collection.into(), object);
        state.store.put(stored);
    }
}

/// Its collection, and the object.
fn object<'a>(
    arena: &'a Arena,
    head: &'a str,
    details: &[Vec<&'a str>],
) -> (&'static str, Map<'a>) {
    let (kind, full_name) = head.split_once(' ').unwrap_or_default();
    let (namespace, name) = full_name.split_once('/').unwrap_or(("", full_name));
    let mut labels = arena.map([("kubernetes.io/bootstrapping", "rbac-defaults")]);
    let mut rest = Map::EMPTY;
    let mut items = Vec::new();
    for words in details {
        match words[..] {
            ["label", key] => labels = labels.with(arena, key, "true"),
            ["aggregates", key] => {
                let selector = Map::EMPTY.with_at(arena, &["matchLabels", key], "true");
                let keys = ["aggregationRule", "clusterRoleSelectors"];
                rest = rest.with_at(arena, &keys, arena.list([selector]));
            }
            ["role", kind, name] => {
                let role = arena.map([("apiGroup", GROUP), ("kind", kind), ("name", name)]);
                rest = rest.with(arena, "roleRef", role);
            }
            ["subject", kind, name] => items.push(subject(arena, kind, name)),
            _ => items.push(rule(arena, words)),
        }
    }
    let (collection, items_key) = match kind {
        "ClusterRole" => (CLUSTER_ROLES, "rules"),
        "Role" => (ROLES, "rules"),
        "ClusterRoleBinding" => (CLUSTER_ROLE_BINDINGS, "subjects"),
        _ => (ROLE_BINDINGS, "subjects"),
    };
    if !items.is_empty() {
        rest = rest.with(arena, items_key, arena.list(items));
    } else if items_key == "rules" {
        rest = rest.with(arena, items_key, Node::Null);
    }
    let annotations = arena.map([("rbac.authorization.kubernetes.io/autoupdate", "true")]);
    let names = [("name", name), ("namespace", namespace)];
    let metadata = arena.map(names.into_iter().filter(|(_, text)| !text.is_empty()));
    let metadata = metadata.with(arena, "labels", labels).with(arena, "annotations", annotations);
    let head: [Member<'a>; 3] = [
        ("kind", kind).into(),
        ("apiVersion", "rbac.authorization.k8s.io/v1").into(),
        ("metadata", metadata).into(),
    ];
    (collection, arena.map(head.into_iter().chain(rest)))
}

fn subject<'a>(arena: &'a Arena, kind: &'a str, name: &'a str) -> Map<'a> {
    match name.split_once('/') {
        Some((namespace, name)) => {
            arena.map([("kind", kind), ("name", name), ("namespace", namespace)])
        }
        None => arena.map([("kind", kind), ("apiGroup", GROUP), ("name", name)]),
    }
}

/// Each word is like `verbs=get,list`.
fn rule<'a>(arena: &'a Arena, words: &[&'a str]) -> Map<'a> {
    let list = |word: &&'a str| -> (&'a str, List<'a>) {
        let (key, values) = word.split_once('=').unwrap_or_default();
        (key, arena.list(values.split(',')))
    };
    arena.map(words.iter().map(list))
}

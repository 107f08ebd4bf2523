//! From a resource's arguments to the body that the provider applies.

use super::PatchResource;
use crate::document::{Arena, Decoded, Map, Member, Node, is_secret_kind, is_zero, json};
use crate::patch::merge::without_nulls;

const READ_ONLY_METADATA: [&str; 7] = [
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "generation",
    "managedFields",
    "resourceVersion",
    "uid",
];

impl<'a> PatchResource<'a> {
    pub(super) fn body(self, live: Map<'a>, args: Map<'a>) -> Map<'a> {
        let arena = self.arena;
        let mut body = without_nulls(arena, args.into()).as_map().unwrap_or(args);
        // The resource's type and the provider's settings say these.
        for keys in [&["apiVersion"][..], &["kind"], &["metadata", "namespace"]] {
            if let (None, Some(value)) = (body.get_at(keys), live.get_at(keys)) {
                body = body.with_at(arena, keys, value);
            }
        }
        for key in READ_ONLY_METADATA {
            body = body.without_at(arena, &["metadata", key]);
        }
        // The provider passes the body through Kubernetes' Go types, as a server does with a new
        // object: "0.5" becomes "500m", and `stringData` becomes `data`. What it cannot convert, it
        // sends as it is.
        let Some(stored) = self.created(body) else { return body };
        if is_secret_kind(body.text("kind")) && body.text("apiVersion") == "v1" {
            body = body.without(arena, "stringData").set(arena, "data", stored.get("data"));
        }
        let converted = without_defaults(arena, Some(stored.into()), body.into());
        converted.and_then(Node::as_map).unwrap_or(body)
    }
}

/// The fields of `given`, with their values from `stored`.
fn without_defaults<'a>(
    arena: &'a Arena,
    stored: Option<Node<'a>>,
    given: Node<'a>,
) -> Option<Node<'a>> {
    // Go's types omit most empty fields, and the server may then have put a default there.
    if is_zero(given) {
        let stored = stored?;
        // The quantity 0 is stored as "0".
        let is_kept = stored == given || stored.as_str() == Some(&json::write(given));
        return if given.is_container() { Some(given) } else { is_kept.then_some(stored) };
    }
    Some(match (given, stored) {
        (Node::List(given), Some(Node::List(stored))) if given.len() == stored.len() => {
            let item =
                |(given, stored)| without_defaults(arena, Some(stored), given).unwrap_or(given);
            arena.list(given.into_iter().zip(stored).map(item)).into()
        }
        (Node::Map(given), Some(Node::Map(stored))) => {
            let mut stored = stored.lookup();
            let member = |Member { key, value }| {
                Some((key, without_defaults(arena, stored.get(key), value)?))
            };
            arena.map(given.into_iter().filter_map(member)).into()
        }
        _ if given.is_container() => given,
        _ => stored.unwrap_or(given),
    })
}

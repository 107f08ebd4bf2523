//! Live objects that come from a server before 1.34, which wrote `creationTimestamp: null` into the
//! metadata of every template.

use std::convert::Infallible;

use crate::document::{Arena, Map, Node};
use crate::release::When;
use crate::schema::Schema;

const TIMESTAMP: [&str; 2] = ["metadata", "creationTimestamp"];

/// `live` as the schema's release would read it. Otherwise losing those nulls would count as a change.
pub(super) fn without_null_timestamps<'a>(
    arena: &'a Arena,
    schema: &Schema,
    live: Map<'a>,
) -> Map<'a> {
    let spec = live.get_map("spec").unwrap_or(live);
    let has_null = |holder: Map<'_>| holder.get_at(&TIMESTAMP).is_some_and(Node::is_null);
    let is_claim = |volume: Node<'a>| {
        volume.get("ephemeral").and_then(|it| it.get("volumeClaimTemplate")?.as_map())
    };
    // Where any template has the null, the outermost one has it.
    let template = spec.get_map("template").or_else(|| spec.get_map("jobTemplate"));
    let is_older = has_null(template.unwrap_or(spec))
        || spec.get_list("volumes").into_iter().flatten().filter_map(is_claim).any(has_null);
    if !is_older
        || schema.release().meets(&[When::Before(34)])
        || !schema.kind_of(live).is_ok_and(|kind| !kind.custom)
    {
        return live;
    }
    stripped(arena, live.into()).as_map().unwrap_or(live)
}

fn stripped<'a>(arena: &'a Arena, node: Node<'a>) -> Node<'a> {
    let part = |node| Ok::<_, Infallible>(Some(stripped(arena, node)));
    let Ok(node) = match node {
        Node::List(list) => arena.edit_list(list, |_, item| part(item)).map(Node::List),
        Node::Map(map) => {
            let is_null = map.get_at(&TIMESTAMP).is_some_and(Node::is_null);
            let map = if is_null { map.without_at(arena, &TIMESTAMP) } else { map };
            arena.edit_map(map, |_, value| part(value)).map(Node::Map)
        }
        _ => Ok(node),
    };
    node
}

//! The fields that a policy or a webhook adds to a custom resource, though its schema lacks them.
//!
//! A server prunes when it reads a request and when it stores the object, but not in between. So
//! the rest of admission sees such a field, and it counts as a change.

use std::convert::Infallible;

use crate::document::{Arena, Map, Member, Node};
use crate::schema::{Kind, Lookup, ObjectType, Schema, Shape, TypeId};

/// `pruned`, with each field of `unpruned` that the schema lacks.
pub(super) fn with_undeclared<'a>(
    arena: &'a Arena,
    schema: &Schema,
    kind: &Kind,
    pruned: Map<'a>,
    unpruned: Map<'a>,
) -> Map<'a> {
    restore(arena, schema, kind.ty, pruned.into(), unpruned.into()).as_map().unwrap_or(pruned)
}

fn restore<'a>(
    arena: &'a Arena,
    schema: &Schema,
    id: TypeId,
    pruned: Node<'a>,
    unpruned: Node<'a>,
) -> Node<'a> {
    let part = |id: Option<TypeId>, pruned, unpruned: Option<Node<'a>>| {
        let restored = id.zip(unpruned).map(|(id, it)| restore(arena, schema, id, pruned, it));
        Ok::<_, Infallible>(restored.or(Some(pruned)))
    };
    let ty = schema.ty(id);
    match (&ty.shape, pruned, unpruned) {
        _ if pruned.same(unpruned) => pruned,
        (Shape::List(list), Node::List(items), Node::List(given)) => {
            let Ok(items) = arena.edit_list(items, |index, item| {
                part(Some(list.item), item, given.items().get(index).copied())
            });
            items.into()
        }
        (Shape::Object(object), Node::Map(members), Node::Map(given))
            if ty.lookup == Lookup::Custom =>
        {
            let mut in_given = given.lookup();
            let Ok(declared) = arena.edit_map(members, |key, value| {
                part(member_type(object, key), value, in_given.get(key))
            });
            let is_undeclared = |member: &Member<'_>| member_type(object, member.key).is_none();
            let undeclared = Vec::from_iter(given.into_iter().filter(is_undeclared));
            if undeclared.is_empty() {
                return declared.into();
            }
            arena.map(declared.into_iter().chain(undeclared)).into()
        }
        _ => pruned,
    }
}

fn member_type(object: &ObjectType, key: &str) -> Option<TypeId> {
    object.field(key).map(|field| field.ty).or(object.values.filter(|_| !object.prunes))
}

//! Equality as the server judges whether a built-in object has changed.

use crate::document::Node;
use crate::document::is_zero;
use crate::quantity;
use crate::schema::{Scalar, Schema, Shape, TypeId};

pub(super) fn member_type(schema: &Schema, id: TypeId, key: &str) -> Option<TypeId> {
    match &schema.ty(id).shape {
        Shape::Object(object) => object.field(key).map(|field| field.ty).or(object.values),
        _ => None,
    }
}

/// Quantities compare by amount, and an empty list or map equals a nil one. Both are decoded.
pub(super) fn same(schema: &Schema, id: Option<TypeId>, a: Node<'_>, b: Node<'_>) -> bool {
    let Some(id) = id.filter(|_| !a.same(b)) else { return a == b };
    match (&schema.ty(id).shape, a, b) {
        (Shape::Scalar(Scalar::Quantity), Node::Str(a), Node::Str(b)) => quantity::equal(a, b),
        (Shape::List(list), Node::List(a), Node::List(b)) => {
            let same_item = |(a, b)| same(schema, Some(list.item), a, b);
            a.len() == b.len() && a.into_iter().zip(b).all(same_item)
        }
        (Shape::Object(_), Node::Map(a), Node::Map(b)) => {
            let mut in_b = b.lookup();
            a.len() == b.len()
                && a.iter().all(|member| {
                    in_b.get(member.key).is_some_and(|other| {
                        member.value.same(other)
                            || same(
                                schema,
                                member_type(schema, id, member.key),
                                member.value,
                                other,
                            )
                    })
                })
        }
        (Shape::List(_), ..) => is_zero(a) && is_zero(b),
        (Shape::Object(object), ..) if object.values.is_some() => is_zero(a) && is_zero(b),
        _ => a == b,
    }
}

//! A schema type as server-side apply reads it.

use super::PathElement;
use crate::document::{Arena, List, Map, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::patch::list_keys::ListKeys;
use crate::schema::{Field, ListKind, ListType, Name, Schema, Shape, TypeId};
use crate::sort::Sort;

static ANY: Shape = Shape::Any { atomic: false };

/// The type of one value, in the schema that it comes from.
#[derive(Clone, Copy)]
pub(crate) struct TypeRef<'a> {
    schema: &'a Schema,
    pub(super) shape: &'a Shape,
}

/// What a type says of one member of a map.
#[derive(Clone, Copy)]
pub(super) enum MemberKind<'a> {
    Declared(&'a Field),
    /// A free key, such as a label's. An applier owns the key itself, while of a declared field
    /// that holds a map it owns only what is inside.
    Free,
    Unknown,
}

impl MemberKind<'_> {
    pub(super) fn is_declared(self) -> bool {
        matches!(self, Self::Declared(_))
    }
}

/// A list whose items are owned one by one: its `x-kubernetes-list-type` is `map` or `set`.
#[derive(Clone, Copy)]
pub(super) struct AssociativeList<'a> {
    pub(super) type_ref: TypeRef<'a>,
    /// Empty for a set.
    pub(super) keys: &'a [Name],
}

/// An item's path element, and its position in its list.
pub(super) type IndexedElement<'a> = (PathElement<'a>, usize);

impl<'a> TypeRef<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn root(schema: &'a Schema, id: TypeId) -> Self {
        Self { schema, shape: &schema.ty(id).shape }
    }

    #[inline]
    fn enter(self, id: TypeId) -> Self {
        Self::root(self.schema, id)
    }

    /// The type of a member. One that the schema does not know may hold anything.
    #[cfg_attr(not(any(debug_assertions, target_arch = "wasm32")), inline(always))]
    pub(super) fn member(self, name: &str) -> (Self, MemberKind<'a>) {
        let any = Self { shape: &ANY, ..self };
        let Shape::Object(object) = self.shape else { return (any, MemberKind::Free) };
        match (object.fields.get(name), object.values) {
            (Some(field), _) => (self.enter(field.ty), MemberKind::Declared(field)),
            (None, Some(values)) => (self.enter(values), MemberKind::Free),
            (None, None) if object.fields.is_empty() => (any, MemberKind::Free),
            (None, None) => (any, MemberKind::Unknown),
        }
    }

    pub(super) fn item(self, list: &ListType) -> Self {
        self.enter(list.item)
    }

    /// Whether a map of this type is owned member by member.
    #[inline]
    pub(super) fn is_granular_map(self) -> bool {
        match self.shape {
            Shape::Any { atomic } => !atomic,
            Shape::Object(object) => !object.atomic,
            _ => false,
        }
    }

    /// `value`, if it has members that are owned one by one.
    #[inline]
    pub(super) fn granular_map(self, value: Option<Node<'a>>) -> Option<Map<'a>> {
        value?.as_map().filter(|map| !map.is_empty() && self.is_granular_map())
    }

    #[inline]
    pub(super) fn associative_list(self) -> Option<AssociativeList<'a>> {
        let Shape::List(list) = self.shape else { return None };
        match &list.kind {
            ListKind::Atomic => None,
            ListKind::Set => Some(AssociativeList { type_ref: self.item(list), keys: &[] }),
            ListKind::Map(keys) => Some(AssociativeList { type_ref: self.item(list), keys }),
        }
    }

    /// The type below a path element, if the schema describes one.
    pub(super) fn below(self, element: PathElement<'_>) -> Option<Self> {
        match self.shape {
            Shape::List(list) => Some(self.item(list)),
            Shape::Scalar(_) => None,
            _ => match self.member(element.text) {
                (_, MemberKind::Unknown) => None,
                (type_ref, _) => Some(type_ref),
            },
        }
    }
}

impl<'a> AssociativeList<'a> {
    /// The path element that names `item` (`listItemToPathElement`).
    pub(super) fn identify(self, arena: &'a Arena, item: Node<'a>) -> Result<PathElement<'a>> {
        let invalid = |message: &str| Error::new(ErrorKind::InvalidValue, message);
        match item {
            Node::Null => Err(invalid("an item of this list may not be null")),
            Node::Map(_) | Node::List(_) if self.keys.is_empty() => {
                let message =
                    "a server cannot track a set of objects or lists; make the list atomic";
                Err(Error::new(ErrorKind::Rejected, message))
            }
            _ if self.keys.is_empty() => Ok(PathElement::value(arena, item)),
            Node::Map(_) => {
                let keys =
                    || ListKeys { names: self.keys, item: self.type_ref.shape }.of(arena, item);
                // Before 1.34, an item needs all the fields of its key.
                let is_partial = self.keys.len() > 1
                    && self.type_ref.schema.release().minor() < 34
                    && keys().count() < self.keys.len();
                let element = PathElement::key(arena, keys().map(|field| (field.key, field.value)));
                element.filter(|_| !is_partial).ok_or_else(|| {
                    let message = format!("the item needs its key: {}", self.keys.join(", "));
                    Error::new(ErrorKind::MissingMergeKey, message)
                })
            }
            _ => Err(invalid(&format!("expected map, got {}", item.type_name()))),
        }
    }

    /// The items sorted by their path elements, and duplicates among themselves by position.
    pub(super) fn sorted(
        self,
        arena: &'a Arena,
        list: List<'a>,
    ) -> Result<&'a [IndexedElement<'a>]> {
        let place = |(index, item)| match self.identify(arena, item) {
            Ok(element) => Ok((element, index)),
            Err(error) => Err(error.within(index)),
        };
        let mut placed = arena.try_collect(list.into_iter().enumerate().map(place))?;
        placed.order();
        Ok(placed.leak())
    }
}

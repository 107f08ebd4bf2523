//! A schema type as server-side apply reads it.

use super::Element;
use crate::document::{Arena, List, Map, Node, json};
use crate::error::{Error, ErrorKind, Result};
use crate::schema::{Field, ListKind, ListType, Name, Schema, Shape, TypeId};
use crate::sort::Sort;

static ANY: Shape = Shape::Any { atomic: false };

/// A place in the schema.
#[derive(Clone, Copy)]
pub(crate) struct Typed<'a> {
    schema: &'a Schema,
    pub(super) shape: &'a Shape,
}

/// How a type knows one of its members.
#[derive(Clone, Copy)]
pub(super) enum Role<'a> {
    Declared(&'a Field),
    /// A key of a map. Unlike a declared field, it is claimed along with what it holds.
    Free,
    Unknown,
}

impl Role<'_> {
    pub(super) fn is_declared(self) -> bool {
        matches!(self, Self::Declared(_))
    }
}

/// A list whose items are owned one by one.
#[derive(Clone, Copy)]
pub(super) struct Items<'a> {
    pub(super) typed: Typed<'a>,
    /// Empty for a set.
    pub(super) keys: &'a [Name],
}

/// An item's identity, and its position in its list.
pub(super) type Placed<'a> = (Element<'a>, usize);

impl<'a> Typed<'a> {
    pub(crate) fn root(schema: &'a Schema, id: TypeId) -> Self {
        Self { schema, shape: &schema.ty(id).shape }
    }

    #[inline]
    fn enter(self, id: TypeId) -> Self {
        Self::root(self.schema, id)
    }

    /// The type of a member. One that the schema does not know may hold anything.
    #[inline]
    pub(super) fn member(self, name: &str) -> (Self, Role<'a>) {
        let any = Self { shape: &ANY, ..self };
        let Shape::Object(object) = self.shape else { return (any, Role::Free) };
        match (object.field(name), object.values) {
            (Some(field), _) => (self.enter(field.ty), Role::Declared(field)),
            (None, Some(values)) => (self.enter(values), Role::Free),
            (None, None) if object.fields.is_empty() => (any, Role::Free),
            (None, None) => (any, Role::Unknown),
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
    pub(super) fn granular_items(self) -> Option<Items<'a>> {
        let Shape::List(list) = self.shape else { return None };
        match &list.kind {
            ListKind::Atomic => None,
            ListKind::Set => Some(Items { typed: self.item(list), keys: &[] }),
            ListKind::Map(keys) => Some(Items { typed: self.item(list), keys }),
        }
    }

    /// The type below a path element, if the schema describes one.
    pub(super) fn below(self, element: Element<'_>) -> Option<Self> {
        match self.shape {
            Shape::List(list) => Some(self.item(list)),
            Shape::Scalar(_) => None,
            _ => match self.member(element.text) {
                (_, Role::Unknown) => None,
                (typed, _) => Some(typed),
            },
        }
    }
}

impl<'a> Items<'a> {
    pub(super) fn identify(self, arena: &'a Arena, item: Node<'a>) -> Result<Element<'a>> {
        let invalid = |message: &str| Error::new(ErrorKind::InvalidValue, message);
        match item {
            Node::Null => Err(invalid("an item of this list may not be null")),
            Node::Map(_) | Node::List(_) if self.keys.is_empty() => {
                let message =
                    "a server cannot track a set of objects or lists; make the list atomic";
                Err(Error::new(ErrorKind::Rejected, message))
            }
            _ if self.keys.is_empty() => Ok(Element::value(arena, item)),
            Node::Map(item) => {
                let field = |name: &'a Name| {
                    Some((&**name, item.get(name).or_else(|| self.default(arena, name))?))
                };
                Element::key(arena, self.keys.iter().filter_map(field)).ok_or_else(|| {
                    let message = format!("the item needs its key: {}", self.keys.join(", "));
                    Error::new(ErrorKind::MissingMergeKey, message)
                })
            }
            _ => Err(invalid(&format!("expected map, got {}", item.type_name()))),
        }
    }

    /// What a key field counts as when an item leaves it out.
    pub(super) fn default(self, arena: &'a Arena, key: &str) -> Option<Node<'a>> {
        let Role::Declared(field) = self.typed.member(key).1 else { return None };
        json::parse(arena, field.default.as_ref()?).ok()
    }

    /// The items by identity, and duplicates among themselves by position.
    pub(super) fn sorted(self, arena: &'a Arena, list: List<'a>) -> Result<&'a [Placed<'a>]> {
        let place = |(index, item)| match self.identify(arena, item) {
            Ok(element) => Ok((element, index)),
            Err(error) => Err(error.within(index)),
        };
        let mut placed = arena.try_collect(list.into_iter().enumerate().map(place))?;
        placed.order();
        Ok(placed.leak())
    }
}

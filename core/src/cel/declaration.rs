//! What is known of a variable's data before any is seen.
//!
//! A declaration gives each part of the data a [`Type`], and adds what only a schema knows: how
//! large the part can be, how JSON spells it, and how the items of a list are told apart.

use std::sync::Arc;

use super::names::{escape, is_reserved, unescape};
use super::types::{SCALARS, Type};
use crate::document::Arena;
use crate::sort::Sort;

/// What a server assumes of a value that has no bound: it must fit into one request.
pub(crate) const MAX_REQUEST_BYTES: u64 = 3 << 20;
/// A request that holds nothing but one string and its quotes.
pub(crate) const MAX_STRING_BYTES: u64 = MAX_REQUEST_BYTES - 2;

pub(crate) struct Declaration {
    pub(crate) shape: Shape,
    pub(crate) nullable: bool,
    /// The most bytes, items or entries, for the cost estimate.
    pub(crate) max_size: u64,
    /// Releases before this one overlook `max_size`, and assume the longest string.
    pub(crate) bounded_since: u8,
    /// The shortest JSON text of a value, which tells how many fit into a request.
    pub(crate) min_bytes: u64,
}

pub(crate) enum Shape {
    /// A value with no declared parts: a scalar, or with `dyn` any JSON. Bytes, durations and
    /// timestamps are strings in the data.
    Leaf(Type<'static>),
    /// What a schema preserves but gives no type. No expression can name it.
    Untyped,
    /// A `dyn` that is one of the two.
    IntOrString,
    /// A timestamp that the data spells with no time of day.
    Date,
    List {
        items: Arc<Declaration>,
        list_type: ListType,
    },
    Map {
        keys: Arc<Declaration>,
        values: Arc<Declaration>,
    },
    /// Sorted by name.
    Object(Vec<(Box<str>, Arc<Declaration>)>),
}

/// `x-kubernetes-list-type`.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) enum ListType {
    #[default]
    Atomic,
    Set,
    /// With the names of the keys.
    Map(Vec<Box<str>>),
}

pub(super) static DYNAMIC: Declaration = Declaration::of(Shape::Leaf(Type::Dyn));

/// Each declaration is a type of its own.
impl PartialEq for Declaration {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Declaration {
    pub(crate) const fn of(shape: Shape) -> Self {
        Self { shape, nullable: false, max_size: 0, bounded_since: 0, min_bytes: 0 }
    }

    /// The declaration of a policy's variable, which keeps only scalars, lists and maps.
    pub(super) fn of_type(ty: Type<'_>) -> Arc<Self> {
        Arc::new(Self::of(match ty {
            Type::List(&item) => {
                Shape::List { items: Self::of_type(item), list_type: ListType::Atomic }
            }
            Type::Map(&key, &value) => {
                Shape::Map { keys: Self::of_type(key), values: Self::of_type(value) }
            }
            _ => Shape::Leaf(SCALARS.into_iter().find(|&it| it == ty).unwrap_or(Type::Dyn)),
        }))
    }

    pub(super) fn ty<'t>(&'t self, arena: &'t Arena) -> Type<'t> {
        match &self.shape {
            Shape::Leaf(ty) => *ty,
            Shape::Untyped | Shape::IntOrString => Type::Dyn,
            Shape::Date => Type::Timestamp,
            Shape::List { items, .. } => Type::List(arena.alloc(items.ty(arena))),
            Shape::Map { keys, values } => {
                Type::Map(arena.alloc(keys.ty(arena)), arena.alloc(values.ty(arena)))
            }
            Shape::Object(_) => Type::Object(self),
        }
    }

    /// Whether an expression can name it. A list or map of untyped values has no type either.
    pub(crate) fn has_type(&self) -> bool {
        match &self.shape {
            Shape::Untyped => false,
            Shape::List { items: inner, .. } | Shape::Map { values: inner, .. } => inner.has_type(),
            _ => true,
        }
    }

    /// What each item of a list, or each value of a map, is.
    pub(crate) fn element(&self) -> Option<&Arc<Self>> {
        match &self.shape {
            Shape::List { items: inner, .. } | Shape::Map { values: inner, .. } => Some(inner),
            _ => None,
        }
    }

    /// As [`element`](Self::element), where all that dynamic data holds is dynamic too.
    pub(super) fn content(&self) -> Option<&Self> {
        if self.is_dynamic() { Some(self) } else { self.element().map(Arc::as_ref) }
    }

    pub(super) fn is_dynamic(&self) -> bool {
        matches!(self.shape, Shape::Leaf(Type::Dyn))
    }

    pub(super) fn list_type(&self) -> &ListType {
        match &self.shape {
            Shape::List { list_type, .. } => list_type,
            _ => &ListType::Atomic,
        }
    }

    /// The names of the fields that have a type.
    pub(super) fn field_names(&self) -> impl Iterator<Item = &str> {
        self.fields().iter().filter(|(_, field)| field.has_type()).map(|(name, _)| &**name)
    }

    fn fields(&self) -> &[(Box<str>, Arc<Self>)] {
        match &self.shape {
            Shape::Object(fields) => fields,
            _ => &[],
        }
    }

    /// A field, by its name in the data.
    pub(crate) fn field(&self, name: &str) -> Option<&Arc<Self>> {
        let fields = self.fields();
        let at = fields.binary_search_by(|(known, _)| (**known).cmp(name)).ok()?;
        Some(&fields[at].1)
    }

    /// A field that has a type, by its escaped name.
    pub(super) fn escaped_field(&self, spelled: &str) -> Option<&Self> {
        let name = unescape(spelled);
        let field = self.field(&name)?;
        (field.has_type() && escape(&name) == spelled).then_some(field)
    }

    /// A field that has a type and a reserved word for its name, which may be left unescaped.
    pub(super) fn reserved_field(&self, name: &str) -> Option<&Self> {
        let field = self.field(name)?;
        (field.has_type() && is_reserved(name)).then_some(field)
    }
}

impl Shape {
    pub(crate) fn object<'n>(
        fields: impl IntoIterator<Item = (&'n str, Arc<Declaration>)>,
    ) -> Self {
        let mut fields: Vec<(Box<str>, _)> =
            fields.into_iter().map(|(name, field)| (name.into(), field)).collect();
        fields.order_by(|(a, _), (b, _)| a.cmp(b));
        Self::Object(fields)
    }
}

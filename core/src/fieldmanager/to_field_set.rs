//! Checks a manifest against its type, and finds the paths that its applier will own
//! (`TypedValue.Validate` and `TypedValue.ToFieldSet`).

use super::set::Branch;
use super::type_ref::{AssociativeList, MemberKind};
use super::{FieldSet, PathElement, TypeRef};
use crate::document::{Arena, ArenaVec, List, Map, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::schema::{Scalar, Shape};

pub(crate) struct AppliedFields<'a> {
    pub(crate) fields: FieldSet<'a>,
    /// The maps that the manifest gives as `{}` or `null`, and so owns with nothing inside.
    pub(super) bare_maps: FieldSet<'a>,
}

pub(crate) fn to_field_set<'a>(
    arena: &'a Arena,
    type_ref: TypeRef<'a>,
    manifest: Map<'a>,
) -> Result<AppliedFields<'a>> {
    let mut walk = Walker { arena, leniency: Leniency::None, bare_maps: None };
    let fields = walk.members::<true>(type_ref, manifest)?;
    Ok(AppliedFields { fields, bare_maps: walk.bare_maps.unwrap_or_default() })
}

/// The paths of an object that a server has stored, which may hold fields that the type lacks.
pub(crate) fn stored_fields<'a>(
    arena: &'a Arena,
    type_ref: TypeRef<'a>,
    object: Map<'a>,
) -> Result<FieldSet<'a>> {
    Walker { arena, leniency: Leniency::UnknownFields, bare_maps: None }
        .members::<true>(type_ref, object)
}

/// What a check lets through. Each level includes the one before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Leniency {
    None,
    UnknownFields,
    Duplicates,
}

/// Refuses what [`to_field_set`] refuses: unknown fields, wrong types, and items with no key or the same one.
pub(crate) fn check<'a>(
    arena: &'a Arena,
    type_ref: TypeRef<'a>,
    object: Map<'a>,
    leniency: Leniency,
) -> Result<()> {
    Walker { arena, leniency, bare_maps: None }.members::<false>(type_ref, object).map(drop)
}

const WHOLE: (bool, FieldSet<'static>) = (true, FieldSet::EMPTY);

/// Every step checks a value. With `COLLECT` it also collects paths, except inside an atomic value.
struct Walker<'a> {
    arena: &'a Arena,
    leniency: Leniency,
    /// Those below the value that was walked last. `None` unless it is one or has one.
    bare_maps: Option<FieldSet<'a>>,
}

impl<'a> Walker<'a> {
    /// Moves the bare maps of the value at `element` into `siblings`.
    #[inline(always)]
    fn note_bare_maps(
        &mut self,
        element: PathElement<'a>,
        siblings: &mut ArenaVec<'a, Branch<'a>>,
    ) {
        if let Some(below) = self.bare_maps.take() {
            siblings.push(Branch::new(element, below.is_empty(), below));
        }
    }

    /// Whether the value's own path is in the set, and the paths below it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn value<const COLLECT: bool>(
        &mut self,
        type_ref: TypeRef<'a>,
        value: Node<'a>,
    ) -> Result<(bool, FieldSet<'a>)> {
        match (type_ref.shape, value) {
            (Shape::Scalar(Scalar::String), Node::Str(_)) => Ok(WHOLE),
            _ => self.any_value::<COLLECT>(type_ref, value),
        }
    }

    fn any_value<const COLLECT: bool>(
        &mut self,
        type_ref: TypeRef<'a>,
        value: Node<'a>,
    ) -> Result<(bool, FieldSet<'a>)> {
        let is_bare = || value.is_null() || value.as_map().is_some_and(|map| map.is_empty());
        match (type_ref.shape, value) {
            (Shape::Scalar(scalar), _) => check_scalar(*scalar, value).map(|()| WHOLE),
            _ if type_ref.is_granular_map() && is_bare() => {
                self.bare_maps = COLLECT.then_some(FieldSet::EMPTY);
                Ok(WHOLE)
            }
            (_, Node::Map(map)) if COLLECT && type_ref.is_granular_map() => {
                Ok((false, self.members::<COLLECT>(type_ref, map)?))
            }
            (Shape::Any { .. }, _) | (_, Node::Null) => Ok(WHOLE),
            (Shape::Object(_), Node::Map(map)) => {
                self.members::<false>(type_ref, map).map(|_| WHOLE)
            }
            (Shape::List(list_type), Node::List(list)) => match type_ref.associative_list() {
                Some(items) => Ok((false, self.items::<COLLECT>(items, list)?)),
                None => self.atomic_items(type_ref.item(list_type), list).map(|()| WHOLE),
            },
            (Shape::Object(_), _) => Err(wrong_type("map", value)),
            (Shape::List(_), _) => Err(wrong_type("list", value)),
        }
    }

    fn members<const COLLECT: bool>(
        &mut self,
        type_ref: TypeRef<'a>,
        map: Map<'a>,
    ) -> Result<FieldSet<'a>> {
        let mut branches = self.arena.vec(if COLLECT { map.len() } else { 0 });
        let mut bare_maps = self.arena.vec(0);
        for member in map.members() {
            let (type_ref, kind) = type_ref.member(member.key);
            let claimed = match kind {
                MemberKind::Unknown if self.leniency == Leniency::None => {
                    Err(Error::new(ErrorKind::UnknownField, "field not declared in schema"))
                }
                _ => self.value::<COLLECT>(type_ref, member.value),
            };
            let (whole, inside) = claimed.map_err(|error| error.within(member.key))?;
            let branch =
                Branch::new(PathElement::field(member.key), whole || !kind.is_declared(), inside);
            if COLLECT && !branch.is_empty() {
                branches.push(branch);
                self.note_bare_maps(branch.element, &mut bare_maps);
            }
        }
        if !bare_maps.is_empty() {
            self.bare_maps = Some(FieldSet::unsorted(bare_maps));
        }
        Ok(FieldSet::unsorted(branches))
    }

    fn items<const COLLECT: bool>(
        &mut self,
        items: AssociativeList<'a>,
        list: List<'a>,
    ) -> Result<FieldSet<'a>> {
        let mut branches = self.arena.vec::<Branch<'a>>(list.len());
        let mut bare_maps = self.arena.vec(0);
        for &(element, index) in items.sorted(self.arena, list)? {
            let is_duplicate = branches.last().is_some_and(|last| last.element.is(element));
            if is_duplicate && self.leniency != Leniency::Duplicates {
                let message = format!("duplicate entries for key {}", element.segment());
                return Err(Error::new(ErrorKind::InvalidValue, message));
            }
            let claimed = self.value::<COLLECT>(items.type_ref, list[index]);
            let (_, inside) = claimed.map_err(|error| error.within(element.segment()))?;
            branches.push(Branch::new(element, true, inside));
            self.note_bare_maps(element, &mut bare_maps);
        }
        if !bare_maps.is_empty() {
            self.bare_maps = Some(FieldSet::sorted(bare_maps.leak()));
        }
        Ok(FieldSet::sorted(branches.leak()))
    }

    fn atomic_items(&mut self, type_ref: TypeRef<'a>, list: List<'a>) -> Result<()> {
        list.into_iter().enumerate().try_for_each(|(index, item)| {
            self.value::<false>(type_ref, item).map(drop).map_err(|error| error.within(index))
        })
    }
}

/// Quantities, times and other types with a format of their own are checked when they are decoded.
#[inline]
fn check_scalar(scalar: Scalar, value: Node<'_>) -> Result<()> {
    let expected = match (scalar, value) {
        (_, Node::Null)
        | (Scalar::String | Scalar::Bytes, Node::Str(_))
        | (Scalar::Boolean, Node::Bool(_))
        | (Scalar::Int32 | Scalar::Int64 | Scalar::Number, Node::Int(_) | Node::Float(_)) => {
            return Ok(());
        }
        (Scalar::String | Scalar::Bytes, _) => "string",
        (Scalar::Formatted, _) if value.is_container() => "string",
        (Scalar::Boolean, _) => "boolean",
        (Scalar::Int32 | Scalar::Int64 | Scalar::Number, _) => "numeric (int or float)",
        _ => return Ok(()),
    };
    Err(wrong_type(expected, value))
}

#[cold]
fn wrong_type(expected: &str, value: Node<'_>) -> Error {
    let message = format!("expected {expected}, got {}", value.type_name());
    let error = Error::new(ErrorKind::InvalidValue, message);
    if expected == "string" && !value.is_container() { error.with_cure("quote it") } else { error }
}

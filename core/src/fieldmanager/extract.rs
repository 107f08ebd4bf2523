//! Rebuilds a manager's manifest from the paths that it owns (`TypedValue.ExtractItems`).

use super::set::Branch;
use super::type_ref::{AssociativeList, MemberKind};
use super::{FieldSet, PathElement, TypeRef};
use crate::document::hash::KeyIndex;
use crate::document::{Arena, List, Map, Member, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::patch::list_keys::default_value;
use crate::schema::{Scalar, Shape};

/// The manifest that, when it is applied, changes nothing in `object` and leaves its manager owning
/// `owned`. `foreign` is what other managers own.
pub(crate) fn extract<'a>(
    arena: &'a Arena,
    type_ref: TypeRef<'a>,
    object: Map<'a>,
    owned: FieldSet<'a>,
    foreign: FieldSet<'a>,
) -> Result<Map<'a>> {
    Extractor { arena, owned, foreign }.members(type_ref, object)
}

/// One level of the walk.
#[derive(Clone, Copy)]
struct Extractor<'a> {
    arena: &'a Arena,
    owned: FieldSet<'a>,
    foreign: FieldSet<'a>,
}

impl<'a> Extractor<'a> {
    fn enter(self, branch: &Branch<'a>) -> Self {
        Self { owned: branch.children, foreign: self.foreign.below(branch.element), ..self }
    }

    fn members(self, type_ref: TypeRef<'a>, map: Map<'a>) -> Result<Map<'a>> {
        let mut members = self.arena.vec(self.owned.branches().len());
        for Member { key, value } in map {
            if let Some(branch) = self.owned.get(PathElement::field(key)) {
                let part = self.enter(branch).value(type_ref.member(key).0, value, branch.member);
                let part = part.map_err(|error| error.within(key))?;
                members.extend(part.map(|value| Member { key, value }));
            }
        }
        let mut in_map = map.lookup();
        for branch in self.owned.branches().iter().filter(|branch| branch.children.is_empty()) {
            let key = branch.element.text;
            // Applying a field that is not stored counts as adding it, which its other owners dispute.
            let is_disputed = || self.foreign.get(branch.element).is_some_and(|other| other.member);
            if in_map.position(key).is_none() && !is_disputed() {
                members.extend(unstored(type_ref, key).map(|value| Member { key, value }));
            }
        }
        Ok(self.arena.finish_map(members))
    }

    fn value(
        self,
        type_ref: TypeRef<'a>,
        value: Node<'a>,
        is_owned: bool,
    ) -> Result<Option<Node<'a>>> {
        Ok(match (value, type_ref.associative_list()) {
            // The map stays even when none of its owned members is stored, as leaving it out would
            // prune it.
            (Node::Map(map), _) if type_ref.is_granular_map() => {
                Some(self.members(type_ref, map)?.into())
            }
            // When the manager owns none of the items, null keeps it an owner of the list and
            // leaves the items alone. An empty list would own nothing.
            (Node::List(list), Some(items)) => {
                let part = self.items(items, list)?;
                let claims = is_owned || !list.is_empty();
                if part.is_empty() { claims.then_some(Node::Null) } else { Some(part.into()) }
            }
            _ => Some(value),
        })
    }

    fn items(self, items: AssociativeList<'a>, list: List<'a>) -> Result<List<'a>> {
        let arena = self.arena;
        let mut seen = KeyIndex::with_capacity(list.len());
        arena.edit_list(list, |index, item| {
            let element = items.identify(arena, item).map_err(|error| error.within(index))?;
            let Some(branch) = self.owned.get(element) else { return Ok(None) };
            let within = |error: Error| error.within(element.segment());
            if !seen.is_new(element) {
                let message =
                    "no manifest can hold two items with this key; remove one from the object";
                return Err(within(Error::new(ErrorKind::Unrepresentable, message)));
            }
            let Some(whole) = item.as_map().filter(|_| items.type_ref.is_granular_map()) else {
                return Ok(Some(item));
            };
            let part = self.enter(branch).members(items.type_ref, whole).map_err(within)?;
            // Unowned keys are needed too, unless their default names the same item.
            let with_key = |part: Map<'a>, key: &'a str| match whole.get(key) {
                Some(value) if default_value(arena, items.type_ref.shape, key) != Some(value) => {
                    part.with(arena, key, value)
                }
                _ => part,
            };
            Ok(Some(items.keys.iter().map(|key| &**key).fold(part, with_key).into()))
        })
    }
}

/// What to apply for a field that is owned, though its value was too empty to be stored.
fn unstored<'a>(type_ref: TypeRef<'a>, key: &str) -> Option<Node<'a>> {
    let (type_ref, MemberKind::Declared(field)) = type_ref.member(key) else { return None };
    Some(match type_ref.shape {
        // A custom resource would count the null as a new generation.
        Shape::Any { .. } => return None,
        _ if field.pointer || !field.omit_empty => Node::Null,
        Shape::Scalar(Scalar::Boolean) => Node::Bool(false),
        Shape::Scalar(Scalar::Int32 | Scalar::Int64) => Node::Int(0),
        Shape::Scalar(Scalar::String) => Node::Str(""),
        Shape::List(_) if type_ref.associative_list().is_none() => List::EMPTY.into(),
        Shape::Object(_) => Map::EMPTY.into(),
        _ => Node::Null,
    })
}

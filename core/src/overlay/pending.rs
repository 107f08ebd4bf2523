//! Values that are not known yet, such as Pulumi's Outputs.
//!
//! Most are carried into their place. Where the merge of a field depends on one, the result names
//! that value in the field's place, and the caller overlays again once it is known.

use super::edits::Edit;
use super::lists::{is_merged, replaces_list};
use super::names::QUALIFIERS;
use super::unkeyed::{UnkeyedLists, are_scalars};
use super::walk::Walk;
use crate::document::{Arena, List, Node};
use crate::schema::{Field, Shape, Type};
use crate::validation::exclusive::Exclusive;

/// The strings that stand for the caller's own values. Each starts with the prefix, and fits any
/// field. One that goes on with `?` is pending, and the others are never known any better.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placeholders<'a> {
    pub(crate) prefix: &'a str,
}

impl<'a> Placeholders<'a> {
    pub(super) fn include(self, node: Node<'_>) -> bool {
        node.as_str().is_some_and(|text| text.starts_with(self.prefix))
    }

    pub(super) fn is_pending(self, node: Node<'_>) -> bool {
        let rest = node.as_str().and_then(|text| text.strip_prefix(self.prefix));
        rest.is_some_and(|rest| rest.starts_with('?'))
    }

    /// `{prefix: awaited}`, which stands in a result for a field that must wait.
    pub(super) fn waiting_for(self, arena: &'a Arena, awaited: Node<'a>) -> Node<'a> {
        arena.map([(self.prefix, awaited)]).into()
    }

    fn first_pending(self, nodes: impl IntoIterator<Item = Node<'a>>) -> Option<Node<'a>> {
        nodes.into_iter().find(|&node| self.is_pending(node))
    }

    fn pending_within(self, node: Node<'a>) -> Option<Node<'a>> {
        match node {
            Node::List(items) => items.into_iter().find_map(|item| self.pending_within(item)),
            Node::Map(members) => members.iter().find_map(|it| self.pending_within(it.value)),
            scalar => self.first_pending([scalar]),
        }
    }
}

impl<'a> Walk<'a> {
    /// What stands for the field in hand, if `edit` cannot be made until a value is known.
    pub(super) fn deferred(
        &self,
        live: Option<Node<'a>>,
        edit: Edit<'a>,
        field: Option<&'a Field>,
    ) -> Option<Node<'a>> {
        let placeholders = self.placeholders?;
        let live = live.unwrap_or(Node::Null);
        let patch = edit.value.unwrap_or(Node::Null);
        let is_scalar = self.ty().is_some_and(|ty| matches!(ty.shape, Shape::Scalar(_)));
        let may_merge = |side: Node<'a>| side.is_container() || placeholders.is_pending(side);
        let merges = !is_scalar && may_merge(live) && may_merge(patch);
        if !merges && !edit.has_list_directive() {
            return None;
        }
        let whole = edit.pending_directive.or(placeholders.first_pending([patch, live]));
        let awaited = whole.or_else(|| match self.ty().map(Type::builtin_name) {
            // The `type` decides whether the member beside it stays.
            Some(name) if matches!(Exclusive::in_type(name), Some(Exclusive::Tagged { .. })) => {
                placeholders.first_pending([patch, live].iter().filter_map(|it| it.get("type")))
            }
            _ => self.awaited_in_list(placeholders, live, edit, field),
        });
        Some(placeholders.waiting_for(self.arena, awaited?))
    }

    fn awaited_in_list(
        &self,
        placeholders: Placeholders<'a>,
        live: Node<'a>,
        edit: Edit<'a>,
        field: Option<&'a Field>,
    ) -> Option<Node<'a>> {
        let live = live.as_list().unwrap_or(List::EMPTY);
        let patch = edit.value.and_then(Node::as_list).unwrap_or(List::EMPTY);
        let keys = self.keys(field);
        let identifier = |item: Node<'a>| match (item, keys) {
            (Node::Map(item), Some(keys)) => {
                placeholders.first_pending(keys.names.iter().filter_map(|key| item.get(key)))
            }
            (Node::Map(item), None) => {
                let names: [&[&str]; 3] = [&["name"], &["metadata"], &["metadata", "name"]];
                let places = names.into_iter().chain(QUALIFIERS);
                placeholders.first_pending(places.filter_map(|keys| item.get_at(keys)))
            }
            _ => placeholders.first_pending([item]),
        };
        if keys.is_some() || is_merged(field) || edit.removals.or(edit.order).is_some() {
            let lists = [Some(live), Some(patch), edit.additions, edit.removals, edit.order];
            return lists.into_iter().flatten().flatten().find_map(identifier);
        }
        // An appended value counts as new, so that one secret argument leaves the others known.
        let item_shape = self.item_type().map(|id| &self.schema.ty(id).shape);
        let holds_scalars = matches!(item_shape, Some(Shape::Scalar(_)))
            || are_scalars(live) && placeholders.first_pending(live).is_none();
        if holds_scalars || edit.value.is_none() || patch.into_iter().any(replaces_list) {
            return None;
        }
        let mut items = live.into_iter().chain(patch);
        items.clone().find_map(identifier).or_else(|| {
            let compares_items =
                self.unkeyed_lists != UnkeyedLists::Replace && !self.names_are_keys(live, patch);
            items.find_map(|item| placeholders.pending_within(item)).filter(|_| compares_items)
        })
    }
}

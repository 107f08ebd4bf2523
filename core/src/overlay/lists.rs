//! Laying one list over another, and the directives that edit a list.

use super::edits::Edit;
use super::items::{Items, MOST_LISTED, text};
use super::order::ordered;
use super::unkeyed::{appended, united};
use super::walk::{Step, Walk, object_type};
use crate::apiserver::stored::wrong_type;
use crate::document::hash::{HashMap, HashSet};
use crate::document::limits::MAX_REMERGED_BYTES;
use crate::document::{List, Map, Node};
use crate::error::{Error, ErrorKind, Hint, Result};
use crate::patch::list_keys::ListKeys;
use crate::patch::strategic::directive::{PATCH, invalid_patch, is_deletion, is_replacement};
use crate::path::Quoted;
use crate::schema::{Field, ListKind, ListType, Lookup, Shape, Strategy, Type, TypeId};
use crate::spelling::nearest;

/// How a patch's item finds the object's.
#[derive(Clone, Copy, PartialEq)]
enum Matching {
    /// By the keys that it gives.
    GivenKeys,
    /// By all keys, with defaults for those that it leaves out, as it is meant to be new.
    AllKeys,
}

impl<'a> Walk<'a> {
    pub(super) fn list(
        &mut self,
        live: List<'a>,
        patch: List<'a>,
        field: Option<&'a Field>,
    ) -> Result<List<'a>> {
        if patch.into_iter().any(replaces_list) {
            return self.new_items(patch);
        }
        match self.keys(field) {
            Some(keys) => self.merged(live, patch, keys, Matching::GivenKeys),
            None if is_merged(field) => Ok(united(self.arena, live, self.new_items(patch)?)),
            None if self.names_are_keys(live, patch) => self.merged_by_name(live, patch),
            None => self.new_items(patch).and_then(|given| self.unkeyed(live, given)),
        }
    }

    /// `list` after the directives of `edit`. `before` is the field as the object had it.
    pub(super) fn with_directives(
        &mut self,
        mut list: List<'a>,
        before: Option<Node<'a>>,
        edit: Edit<'a>,
        field: Option<&'a Field>,
    ) -> Result<List<'a>> {
        let (arena, keys) = (self.arena, self.keys(field));
        if let Some(removals) = edit.removals {
            let unwanted: HashSet<_> = removals.into_iter().map(|it| text(arena, it)).collect();
            list = arena.list(list.into_iter().filter(|&it| !unwanted.contains(text(arena, it))));
        }
        if let Some(additions) = edit.additions {
            let is_set = self.list_type().is_some_and(|it| matches!(it.kind, ListKind::Set));
            list = match keys {
                Some(keys) => self.merged(list, additions, keys, Matching::AllKeys)?,
                None if is_set || is_merged(field) => {
                    united(arena, list, self.new_items(additions)?)
                }
                None => appended(arena, list, self.new_items(additions)?),
            };
        }
        let before = before.and_then(Node::as_list).unwrap_or(List::EMPTY);
        Ok(edit.order.map_or(list, |order| ordered(arena, list, before, order, keys)))
    }

    fn list_type(&self) -> Option<&'a ListType> {
        if let Shape::List(list) = &self.ty()?.shape { Some(list) } else { None }
    }

    pub(super) fn item_type(&self) -> Option<TypeId> {
        self.list_type().map(|list| list.item)
    }

    /// What tells the items of the list in hand apart: a server's keys, or else a patch's.
    pub(super) fn keys(&self, field: Option<&'a Field>) -> Option<ListKeys<'a>> {
        let list = self.list_type()?;
        let names = match &list.kind {
            ListKind::Map(names) => names,
            _ => &field.filter(|_| is_merged(field))?.merge_keys,
        };
        (!names.is_empty()).then(|| ListKeys { names, item: &self.schema.ty(list.item).shape })
    }

    /// The items of `patch`, checked, with nothing to merge into.
    fn new_items(&mut self, patch: List<'a>) -> Result<List<'a>> {
        let mut items = self.arena.vec(patch.len());
        for (index, item) in patch.into_iter().enumerate().filter(|it| !replaces_list(it.1)) {
            if item.get(PATCH).is_some() {
                return Err(self.no_keys().within(index));
            }
            items.push(self.new_item(Step::Index(index), item, List::EMPTY)?);
        }
        Ok(self.arena.finish_list(items))
    }

    fn merged(
        &mut self,
        live: List<'a>,
        patch: List<'a>,
        keys: ListKeys<'a>,
        matching: Matching,
    ) -> Result<List<'a>> {
        let arena = self.arena;
        let given = self.keys_given(patch, keys)?;
        let live = self.after_deletions(live, patch, given, keys)?;
        let mut in_live = Items::new(arena, keys, live);
        // Each item, and whether the patch has named it yet.
        let mut items = arena.collect(live.into_iter().map(|item| (item, false)));
        let mut added = HashMap::default();
        let is_custom = self.ty().is_some_and(|ty| ty.lookup == Lookup::Custom);
        for (index, item) in patch.into_iter().enumerate().filter(|it| !is_deletion(it.1)) {
            let (step, identity) = (Step::Key(given[index]), in_live.identity(item));
            let wanted = if matching == Matching::AllKeys { identity } else { given[index] };
            let added_as = text(arena, identity);
            match in_live.only(wanted)?.or_else(|| added.get(added_as).copied()) {
                Some(at) => items[at] = (self.edited_item(step, items[at], item)?, true),
                None => {
                    let new = self.new_item(step, item, live)?;
                    in_live
                        .check_complete(given[index], is_custom)
                        .map_err(|it| it.within(index))?;
                    added.insert(added_as, items.len());
                    items.push((new, true));
                }
            }
        }
        Ok(arena.list(items.into_iter().map(|(item, _)| item)))
    }

    /// The keys that each item of `patch` gives.
    fn keys_given(&mut self, patch: List<'a>, keys: ListKeys<'a>) -> Result<&'a [Map<'a>]> {
        let (arena, items) = (self.arena, Items::new(self.arena, keys, patch));
        let given = patch.into_iter().enumerate().map(|(index, item)| {
            self.inside(Step::Index(index), self.item_type(), |walk| {
                let Node::Map(members) = item else { return Err(wrong_type("an object", item)) };
                // A misspelt key, or one of the wrong type, says more than that nothing matches.
                let given = items.given_by(item).or_else(|missing| {
                    walk.object(Map::EMPTY, members.without(arena, PATCH)).and(Err(missing))
                })?;
                walk.object(Map::EMPTY, given)
            })
        });
        Ok(arena.try_collect(given)?.leak())
    }

    fn after_deletions(
        &self,
        live: List<'a>,
        patch: List<'a>,
        given: &[Map<'a>],
        keys: ListKeys<'a>,
    ) -> Result<List<'a>> {
        let mut in_live = Items::new(self.arena, keys, live);
        let mut deleted = self.arena.repeat(false, live.len());
        for (_, &given) in patch.into_iter().zip(given).filter(|it| is_deletion(it.0)) {
            match in_live.matching(given) {
                [_, _, ..] if given.len() < keys.names.len() => {
                    return Err(in_live.ambiguous(given));
                }
                [first, ..] if deleted[*first] => {}
                positions => positions.iter().for_each(|&at| deleted[at] = true),
            }
        }
        self.arena.edit_list(live, |at, item| Ok((!deleted[at]).then_some(item)))
    }

    fn edited_item(
        &mut self,
        step: Step<'a>,
        (live, was_named): (Node<'a>, bool),
        patch: Node<'a>,
    ) -> Result<Node<'a>> {
        let used = self.arena.used_bytes();
        let item =
            self.inside(step, self.item_type(), |walk| walk.value(Some(live), patch, None))?;
        if was_named {
            self.remerged_bytes += self.arena.used_bytes().saturating_sub(used);
        }
        if self.remerged_bytes > MAX_REMERGED_BYTES {
            let message = "the patch names a large item too many times; name each item once";
            return Err(Error::new(ErrorKind::Limit, message).within(step.segment()));
        }
        Ok(item.unwrap_or(live))
    }

    /// An item that is none of `others`.
    pub(super) fn new_item(
        &mut self,
        step: Step<'a>,
        patch: Node<'a>,
        others: List<'a>,
    ) -> Result<Node<'a>> {
        let may_be_null = self.list_type().is_none_or(|list| list.element.nullable);
        self.inside(step, self.item_type(), |walk| {
            let is_typed = walk.ty().is_some_and(|ty| !matches!(ty.shape, Shape::Any { .. }));
            if patch.is_null() && is_typed && !may_be_null {
                return Err(wrong_type("an item", patch));
            }
            let item = walk.value(None, patch, None)?.unwrap_or(Node::Null);
            let is_container = matches!(
                walk.ty().map(Type::builtin_name),
                Some("Container" | "EphemeralContainer")
            );
            match item.as_map().map(|item| item.get("image")) {
                Some(None | Some(Node::Str(""))) if is_container => Err(no_image(item, others)),
                _ => Ok(item),
            }
        })
    }

    #[cold]
    fn no_keys(&self) -> Error {
        let error = invalid_patch(
            "this list can only be replaced whole, so `$patch` cannot name one item; \
             list the items to keep, and add the item `{\"$patch\": \"replace\"}`",
        );
        let is_described = object_type(self.item_type().map(|id| self.schema.ty(id))).is_some();
        if is_described { error } else { error.with_hint(Hint::LoadCrd) }
    }
}

pub(super) fn is_merged(field: Option<&Field>) -> bool {
    field.is_some_and(|field| field.strategy == Strategy::Merge)
}

/// `{$patch: replace}` alone. Beside keys, it replaces only the item that they name.
pub(super) fn replaces_list(item: Node<'_>) -> bool {
    is_replacement(item) && item.as_map().is_some_and(|members| members.len() == 1)
}

#[cold]
fn no_image(container: Node<'_>, others: List<'_>) -> Error {
    let name = container.get("name").and_then(Node::as_str).unwrap_or_default();
    let names = others.into_iter().filter_map(|other| other.get("name")?.as_str());
    let listed: Vec<_> = names.clone().take(MOST_LISTED).map(|it| Quoted(it).to_string()).collect();
    let cure = match nearest(name, names) {
        Some(similar) => format!("did you mean {}?", Quoted(similar)),
        None if listed.is_empty() => "give it one".to_owned(),
        None => format!("give it one, or name one that is there: {}", listed.join(", ")),
    };
    invalid_patch(format!("this would be a new container with no image; {cure}"))
}

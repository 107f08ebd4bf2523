//! Merging a list that has no keys by the names of its items.

use super::walk::{Step, Walk};
use crate::document::hash::{HashMap, HashSet};
use crate::document::{List, Map, Node};
use crate::error::Result;
use crate::patch::list_keys::default_value;
use crate::patch::strategic::directive::{PATCH, is_deletion};

/// Namesakes that differ in one of these are two things, as a User and a Group called `admin` are.
pub(super) const QUALIFIERS: [&[&str]; 4] =
    [&["kind"], &["namespace"], &["sectionName"], &["metadata", "namespace"]];

pub(super) fn name_of(item: Node<'_>) -> Option<&str> {
    let name = item.get("name").or_else(|| item.get("metadata")?.get("name"))?;
    name.as_str().filter(|name| !name.is_empty())
}

/// Each item by its name, if all have one and no two share it.
pub(super) fn by_name<'a>(
    items: impl IntoIterator<Item = Node<'a>>,
) -> Option<HashMap<&'a str, Node<'a>>> {
    let mut named = HashMap::default();
    for item in items {
        if named.insert(name_of(item)?, item).is_some() {
            return None;
        }
    }
    Some(named)
}

impl<'a> Walk<'a> {
    /// Whether a name says which item of `live` each item of `patch` means.
    pub(super) fn names_are_keys(&self, live: List<'a>, patch: List<'a>) -> bool {
        let Some(in_live) = by_name(live) else { return false };
        // A patch may delete an item, and then give it anew.
        let edits = patch.into_iter().filter(|&item| !is_deletion(item));
        let is_identified = |item| match name_of(item).map(|name| in_live.get(name)) {
            Some(Some(&namesake)) => !self.is_another_thing(namesake, item),
            Some(None) => true,
            None => false,
        };
        by_name(edits).is_some() && patch.into_iter().all(is_identified)
    }

    /// A qualifier that the patch leaves out is like any other field that it leaves alone.
    fn is_another_thing(&self, live: Node<'a>, patch: Node<'a>) -> bool {
        let shape = self.item_type().map(|id| &self.schema.ty(id).shape);
        QUALIFIERS.iter().any(|keys| {
            let value_in = |item: Node<'a>| item.as_map()?.get_at(keys).filter(|it| !it.is_null());
            let default = || default_value(self.arena, shape?, keys[0]);
            match (value_in(live).or_else(default), value_in(patch)) {
                (_, None) => false,
                (Some(held), Some(wanted)) => held != wanted,
                // In a reference, an absent one means something, such as the referrer's namespace.
                // An embedded object, such as a claim template, merely leaves its `kind` unsaid.
                (None, Some(_)) => live.get("name").is_some(),
            }
        })
    }

    /// The items must be such that [their names are keys](Self::names_are_keys).
    pub(super) fn merged_by_name(&mut self, live: List<'a>, patch: List<'a>) -> Result<List<'a>> {
        let arena = self.arena;
        let deletions = patch.into_iter().filter(|&item| is_deletion(item));
        let deleted: HashSet<_> = deletions.map(name_of).collect();
        let kept = arena.list(live.into_iter().filter(|&item| !deleted.contains(&name_of(item))));
        let positions: HashMap<_, _> = kept.into_iter().map(name_of).zip(0..).collect();
        let mut items = arena.collect(kept);
        for (index, item) in patch.into_iter().enumerate() {
            let step = match item.get("name") {
                Some(name) => Step::Key(arena.map([("name", name)])),
                None => Step::Index(index),
            };
            if is_deletion(item) {
                // A misspelt qualifier would otherwise let it delete another thing.
                let members = item.as_map().unwrap_or(Map::EMPTY).without(arena, PATCH);
                self.inside(step, self.item_type(), |walk| walk.object(Map::EMPTY, members))?;
            } else if let Some(&at) = positions.get(&name_of(item)) {
                let live = kept[at];
                let merge = |walk: &mut Self| walk.value(Some(live), item, None);
                items[at] = self.inside(step, self.item_type(), merge)?.unwrap_or(live);
            } else {
                items.push(self.new_item(step, item, kept)?);
            }
        }
        Ok(arena.finish_list(items))
    }
}

//! Pairs new values with old ones. An update is forgiven for a bad value that it leaves unchanged.

use super::{ListType, Structural, identity};
use crate::document::hash::HashMap;
use crate::document::{Equality, Map, MemberLookup, Node};

/// Finds the old version of each item. Only keyed lists have such pairs.
pub(super) struct OldItems<'a> {
    keys: &'a [Box<str>],
    by_key: HashMap<String, Node<'a>>,
}

impl<'a> OldItems<'a> {
    pub(super) fn new(schema: &'a Structural, old: Option<Node<'a>>) -> Self {
        let mut items = Self { keys: &[], by_key: HashMap::default() };
        if let (ListType::Map(keys), Some(Node::List(old))) = (&schema.list_type, old) {
            items.keys = keys;
            // The first of two with one key counts.
            items.by_key =
                old.iter().rev().filter_map(|&item| Some((items.key(item)?, item))).collect();
        }
        items
    }

    fn key(&self, item: Node<'_>) -> Option<String> {
        let part = |key: &str| item.get(key).filter(|it| !it.is_container() && !it.is_null());
        self.keys.iter().map(|key| part(key).map(identity)).collect()
    }

    pub(super) fn get(&self, item: Node<'_>) -> Option<Node<'a>> {
        self.by_key.get(&self.key(item)?).copied()
    }
}

pub(super) fn old_members(old: Option<Node<'_>>) -> MemberLookup<'_> {
    old.and_then(Node::as_map).unwrap_or(Map::EMPTY).lookup()
}

/// As `CachedDeepEqual`, for which a member that has no schema always counts as a change.
pub(super) fn is_unchanged(schema: &Structural, new: Node<'_>, old: Option<Node<'_>>) -> bool {
    match (new, old, &schema.list_type, &schema.items) {
        (Node::Map(new), Some(Node::Map(old)), ..) => {
            let mut old_members = old.lookup();
            new.len() == old.len()
                && new.iter().all(|member| {
                    let schema = schema.member(member.key);
                    schema.is_some_and(|it| {
                        is_unchanged(it, member.value, old_members.get(member.key))
                    })
                })
        }
        (Node::List(new), Some(Node::List(items)), ListType::Map(_), Some(item_schema)) => {
            new.len() == items.len() && {
                let old = OldItems::new(schema, old);
                new.into_iter().all(|item| is_unchanged(item_schema, item, old.get(item)))
            }
        }
        _ => old.is_some_and(|old| Equality::Numeric.holds(new, old)),
    }
}

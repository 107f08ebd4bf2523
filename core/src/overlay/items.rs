//! Finding the items of a list that a patch's item names.

use crate::document::hash::HashMap;
use crate::document::{Arena, List, Map, Member, Node, is_zero, json, value};
use crate::error::{Error, ErrorKind, Result};
use crate::patch::list_keys::{ListKeys, default_value};
use crate::patch::strategic::directive::invalid_patch;
use crate::path::Quoted;

/// A message lists no more items than this.
pub(super) const MOST_LISTED: usize = 8;

/// The positions of the items that have each value of some keys.
type Positions<'a> = HashMap<&'a str, Vec<usize>>;

pub(super) struct Items<'a> {
    arena: &'a Arena,
    keys: ListKeys<'a>,
    list: List<'a>,
    /// For each choice of keys that the patch has used so far.
    indexes: HashMap<Vec<&'a str>, Positions<'a>>,
}

impl<'a> Items<'a> {
    pub(super) fn new(arena: &'a Arena, keys: ListKeys<'a>, list: List<'a>) -> Self {
        Self { arena, keys, list, indexes: HashMap::default() }
    }

    /// The keys that a patch's item gives.
    pub(super) fn given_by(&self, item: Node<'a>) -> Result<Map<'a>> {
        let given = self.keys.names.iter().filter_map(|key| {
            Some(Member { key, value: item.get(key).filter(|value| !value.is_null())? })
        });
        let given = self.arena.map(given);
        if given.is_empty() {
            self.check_complete(given, false)?;
            return Ok(self.identity(item));
        }
        Ok(given)
    }

    /// Refuses an item that lacks a key. The zero that Go's types publish as a default is none.
    pub(super) fn check_complete(&self, given: Map<'a>, zero_counts: bool) -> Result<()> {
        let has_default = |key: &str| {
            default_value(self.arena, self.keys.item, key)
                .is_some_and(|it| zero_counts || !is_zero(it))
        };
        match self.keys.names.iter().find(|key| given.get(key).is_none() && !has_default(key)) {
            None => Ok(()),
            Some(key) => Err(Error::new(
                ErrorKind::MissingMergeKey,
                format!("the item lacks its key; add {} to say which item it is", Quoted(key)),
            )),
        }
    }

    /// All the keys of an item, with defaults for those that it leaves out or blank.
    pub(super) fn identity(&self, item: Node<'a>) -> Map<'a> {
        let has_null = self.keys.names.iter().any(|key| item.get(key).is_some_and(Node::is_null));
        let item = match item {
            Node::Map(map) if has_null => {
                self.arena.map(map.into_iter().filter(|member| !member.value.is_null())).into()
            }
            _ => item,
        };
        self.arena.map(self.keys.of(self.arena, item))
    }

    /// The positions of the items whose keys have these values.
    pub(super) fn matching(&mut self, given: Map<'a>) -> &[usize] {
        let names: Vec<_> = given.iter().map(|member| member.key).collect();
        if !self.indexes.contains_key(&names) {
            let mut positions = Positions::default();
            for (at, item) in self.list.into_iter().enumerate() {
                let part = self.identity(item).into_iter().filter(|it| names.contains(&it.key));
                positions.entry(text(self.arena, self.arena.map(part))).or_default().push(at);
            }
            self.indexes.insert(names.clone(), positions);
        }
        self.indexes[&names].get(text(self.arena, given)).map_or(&[], Vec::as_slice)
    }

    /// The one item whose keys have these values, if there is any.
    pub(super) fn only(&mut self, given: Map<'a>) -> Result<Option<usize>> {
        match *self.matching(given) {
            [] => Ok(None),
            [at] => Ok(Some(at)),
            _ => Err(self.ambiguous(given)),
        }
    }

    #[cold]
    pub(super) fn ambiguous(&mut self, given: Map<'a>) -> Error {
        let positions = self.matching(given).to_vec();
        let found = positions.iter().take(MOST_LISTED).map(|&at| self.identity(self.list[at]));
        let found: Vec<_> = found.map(|keys| value::key_segment(keys).to_string()).collect();
        let cure = match self.keys.names.iter().find(|key| given.get(key).is_none()) {
            Some(key) => format!("add {} to say which", Quoted(key)),
            None => "delete them with `$patch: delete`, and give the item anew".to_owned(),
        };
        let (count, found) = (positions.len(), found.join(", "));
        invalid_patch(format!("this matches {count} items ({found}); {cure}"))
            .within(value::key_segment(given))
    }
}

/// A text that equal values share.
pub(super) fn text<'a>(arena: &'a Arena, value: impl Into<Node<'a>>) -> &'a str {
    arena.str(&json::write_like_go(value.into()))
}

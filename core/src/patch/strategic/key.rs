//! What identifies an item of a merged list.

use std::hash::{Hash, Hasher};

use crate::document::{Arena, ArenaVec, List, Map, Member, Node, json, same_name, value};
use crate::error::{Error, ErrorKind, Result};
use crate::patch::scope::PatchMeta;
use crate::path::{Quoted, Segment};
use crate::schema::Name;

/// A scalar item, or the merge key of a map item. `1`, `1.0` and `"1"` are three keys.
#[derive(Clone, Copy, Eq)]
// A tag of one byte would make each copy move the rest unaligned, which stalls the processor.
#[repr(usize)]
pub(crate) enum MergeKey<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Float(u64),
    Str(&'a str),
    Tuple(&'a [MergeKey<'a>]),
}

/// Not derived, because `==` on texts calls `memcmp`.
impl PartialEq for MergeKey<'_> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Str(a), Self::Str(b)) => same_name(a, b),
            _ => same_other_key(self, other),
        }
    }
}

/// For keys that are not both texts.
#[inline(never)]
fn same_other_key(a: &MergeKey<'_>, b: &MergeKey<'_>) -> bool {
    match (a, b) {
        (MergeKey::Int(a), MergeKey::Int(b)) => a == b,
        (MergeKey::Null, MergeKey::Null) => true,
        (MergeKey::Bool(a), MergeKey::Bool(b)) => a == b,
        (MergeKey::Float(a), MergeKey::Float(b)) => a == b,
        (MergeKey::Tuple(a), MergeKey::Tuple(b)) => a == b,
        _ => false,
    }
}

/// The variant is left out, which halves the work for a name. Keys of different types may then
/// collide, but only a few with each other.
impl Hash for MergeKey<'_> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match *self {
            Self::Str(text) => state.write(text.as_bytes()),
            Self::Null => state.write_u8(2),
            Self::Bool(value) => state.write_u8(value.into()),
            Self::Int(value) => state.write_i64(value),
            Self::Float(bits) => state.write_u64(bits),
            Self::Tuple(keys) => hash_parts(keys, state),
        }
    }
}

fn hash_parts(keys: &[MergeKey<'_>], state: &mut impl Hasher) {
    for key in keys {
        std::mem::discriminant(key).hash(state);
        key.hash(state);
    }
}

impl<'a> MergeKey<'a> {
    #[inline]
    pub(crate) fn of(node: Node<'a>) -> Result<Self> {
        Ok(match node {
            Node::Str(text) => Self::Str(text),
            Node::Int(value) => Self::Int(value),
            Node::Null => Self::Null,
            Node::Bool(value) => Self::Bool(value),
            // Adding zero makes -0 and 0 one key.
            Node::Float(value) => Self::Float((value + 0.0).to_bits()),
            Node::List(_) | Node::Map(_) => return Err(expected("a string or a number", node)),
        })
    }

    /// The key as Go's `%v` prints it. `diffListsOfMaps` pairs and sorts items by this text.
    pub(crate) fn printed(self, arena: &'a Arena) -> &'a str {
        let text = match self {
            Self::Str(text) => return text,
            Self::Null => return "<nil>",
            Self::Bool(value) => value.to_string(),
            Self::Int(value) => value.to_string(),
            Self::Float(bits) => {
                let mut text = String::new();
                json::write_float(&mut text, f64::from_bits(bits));
                text
            }
            Self::Tuple(keys) => keys.iter().flat_map(|key| [key.printed(arena), "\0"]).collect(),
        };
        arena.str(&text)
    }
}

impl<'a> PatchMeta<'a> {
    #[inline(always)]
    pub(crate) fn key_of(&self, arena: &'a Arena, item: Node<'a>) -> Result<MergeKey<'a>> {
        if let [name] = self.merge_keys
            && let Some(Node::Str(text)) = item.get(name)
        {
            return Ok(MergeKey::Str(text));
        }
        self.any_key_of(arena, item)
    }

    fn any_key_of(&self, arena: &'a Arena, item: Node<'a>) -> Result<MergeKey<'a>> {
        match (self.merge_keys, item) {
            ([], Node::Map(_)) => Err(Error::new(
                ErrorKind::MissingMergeKey,
                "the schema names no merge key for this list of objects, so it can only be replaced",
            )),
            ([], _) => MergeKey::of(item),
            ([name], Node::Map(item)) => self.key_field(arena, item, name),
            (names, Node::Map(item)) => {
                let keys = names.iter().map(|name| self.key_field(arena, item, name));
                Ok(MergeKey::Tuple(arena.try_collect(keys)?.leak()))
            }
            _ => Err(expected("an object", item)),
        }
    }

    pub(crate) fn keys_of(
        &self,
        arena: &'a Arena,
        items: &[Node<'a>],
    ) -> Result<ArenaVec<'a, MergeKey<'a>>> {
        let mut keys = arena.vec(items.len());
        for (index, &item) in items.iter().enumerate() {
            keys.push(self.key_of(arena, item).map_err(|error| error.within(index))?);
        }
        Ok(keys)
    }

    #[inline]
    fn key_field(&self, arena: &'a Arena, item: Map<'a>, name: &str) -> Result<MergeKey<'a>> {
        let default = || self.inner.default_of(arena, name).filter(|_| self.inner.is_custom());
        match item.get(name).or_else(default) {
            Some(value) => MergeKey::of(value).map_err(|error| error.within(name)),
            None => Err(missing_merge_key(name)),
        }
    }

    /// The item's `x-kubernetes-list-map-keys`, which may tell apart items that share a merge key,
    /// as they do 53/TCP and 53/UDP.
    pub(crate) fn identity_of(&self, arena: &'a Arena, item: Node<'a>) -> MergeKey<'a> {
        let part = |name: &Name| {
            let given = item.get(name).filter(|value| !value.is_null());
            let value = given.or_else(|| self.inner.default_of(arena, name));
            value.and_then(|value| MergeKey::of(value).ok()).unwrap_or(MergeKey::Null)
        };
        MergeKey::Tuple(arena.collect(self.identity.iter().map(part)).leak())
    }

    /// The members of `item` that make up its merge key.
    pub(crate) fn key_members(&self, item: Node<'a>) -> impl Iterator<Item = Member<'a>> + use<'a> {
        self.merge_keys.iter().filter_map(move |key| Some(Member { key, value: item.get(key)? }))
    }

    /// The item as `$setElementOrder` names it.
    #[inline]
    pub(crate) fn reference_to(&self, arena: &'a Arena, item: Node<'a>) -> Node<'a> {
        match (self.merge_keys, item) {
            ([], _) => item,
            ([name], Node::Map(item)) => item.only(arena, name).into(),
            _ => arena.map(self.key_members(item)).into(),
        }
    }

    #[cold]
    pub(crate) fn segment_of(&self, item: Node<'a>) -> Segment {
        if self.merge_keys.is_empty() {
            return Segment::Value(value::write(item));
        }
        value::key_segment(self.key_members(item))
    }
}

/// Checks that all items of two lists have one type (`sliceElementType`), and returns the first.
pub(super) fn sample_item<'a>(a: List<'a>, b: List<'a>) -> Result<Option<Node<'a>>> {
    let Some(&sample) = a.first().or(b.first()) else { return Ok(None) };
    if matches!(sample, Node::Null | Node::List(_)) {
        return Err(expected("an object or a scalar in a list that is merged", sample).within(0));
    }
    for list in [a, b] {
        if let Some(index) = list.iter().position(|item| !item.same_type(sample)) {
            let wanted = format!("{} like the list's other items", sample.type_name());
            return Err(expected(&wanted, list[index]).within(index));
        }
    }
    Ok(Some(sample))
}

#[cold]
fn expected(wanted: &str, found: Node<'_>) -> Error {
    Error::new(ErrorKind::InvalidValue, format!("expected {wanted}, found {}", found.type_name()))
}

#[cold]
fn missing_merge_key(name: &str) -> Error {
    let message =
        format!("the item lacks its merge key; add {} to say which item it is", Quoted(name));
    Error::new(ErrorKind::MissingMergeKey, message)
}

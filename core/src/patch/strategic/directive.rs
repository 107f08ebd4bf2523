//! The `$` keys of a strategic patch.

use std::convert::Infallible;

use crate::document::hash::KeyIndex;
use crate::document::{Arena, ArenaVec, List, Map, Member, Node, same_name};
use crate::error::{Error, ErrorKind, Hint, Result};

pub(crate) const PATCH: &str = "$patch";
pub(crate) const RETAIN_KEYS: &str = "$retainKeys";
pub(crate) const SET_ORDER: &str = "$setElementOrder";
pub(crate) const DELETE_FROM: &str = "$deleteFromPrimitiveList";

pub(super) const DELETE: Member<'static> = Member { key: PATCH, value: Node::Str("delete") };
pub(super) const REPLACE: Member<'static> = Member { key: PATCH, value: Node::Str("replace") };

/// The value of `$patch`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Marker {
    Delete,
    Replace,
}

#[inline]
pub(crate) fn marker(node: Node<'_>) -> Result<Option<Marker>> {
    match node.get(PATCH) {
        None => Ok(None),
        Some(Node::Str("delete")) => Ok(Some(Marker::Delete)),
        Some(Node::Str("replace")) => Ok(Some(Marker::Replace)),
        Some(_) => Err(invalid_patch(r#"expected "delete" or "replace""#).within(PATCH)),
    }
}

pub(crate) fn is_deletion(item: Node<'_>) -> bool {
    item.get(PATCH).is_some_and(|marker| marker == DELETE.value)
}

pub(crate) fn is_replacement(item: Node<'_>) -> bool {
    item.get(PATCH) == Some(REPLACE.value)
}

/// Whether a patch would read this key as a directive, not as data.
#[inline]
pub(crate) fn is_directive(key: &str) -> bool {
    key.starts_with('$')
        && (key == PATCH
            || key == RETAIN_KEYS
            || key.starts_with(SET_ORDER)
            || key.starts_with(DELETE_FROM))
}

/// Whether `$patch` is a key anywhere in `node`.
pub(super) fn holds_marker(node: Node<'_>) -> bool {
    node.is_container() && any_marker(node, |_| true)
}

/// Whether `$patch: replace` stands anywhere in `node`.
pub(crate) fn holds_replacement(node: Node<'_>) -> bool {
    any_marker(node, |value| value == REPLACE.value)
}

fn any_marker(node: Node<'_>, is_wanted: fn(Node<'_>) -> bool) -> bool {
    for item in node.as_list().map_or(&[][..], List::items) {
        if item.is_container() && any_marker(*item, is_wanted) {
            return true;
        }
    }
    for member in node.as_map().map_or(&[][..], Map::members) {
        if (same_name(member.key, PATCH) && is_wanted(member.value))
            || (member.value.is_container() && any_marker(member.value, is_wanted))
        {
            return true;
        }
    }
    false
}

/// `map` as a patch that replaces whatever stands in its place.
pub(super) fn replacing<'a>(arena: &'a Arena, map: Map<'a>) -> Map<'a> {
    arena.map([REPLACE].into_iter().chain(map))
}

/// `list` as a patch that replaces a merged list of maps.
pub(super) fn replacing_list<'a>(arena: &'a Arena, list: List<'a>) -> List<'a> {
    arena.list(list.into_iter().chain([arena.map([REPLACE]).into()]))
}

/// What is stored for a patch's value when the object has nothing to merge it into. A map that
/// holds `$patch` is dropped whole (`removeDirectives`), and so, if asked, are nulls
/// (`discardNullValuesFromPatch`).
pub(super) fn cleaned<'a>(arena: &'a Arena, node: Node<'a>, drop_nulls: bool) -> Option<Node<'a>> {
    let clean = |node: Node<'a>| {
        Ok::<_, Infallible>(if node.is_container() {
            cleaned(arena, node, drop_nulls)
        } else {
            Some(node)
        })
    };
    let dropped = |value: Node<'_>| drop_nulls && value.is_null();
    match node {
        Node::Map(map) if map.get(PATCH).is_some_and(|value| !dropped(value)) => None,
        Node::Map(map) => {
            let edit = |_, value| if dropped(value) { Ok(None) } else { clean(value) };
            arena.edit_map(map, edit).ok().map(Node::Map)
        }
        Node::List(list) => arena.edit_list(list, |_, item| clean(item)).ok().map(Node::List),
        scalar => Some(scalar),
    }
}

/// All that a patch map says about one field.
#[derive(Clone, Copy)]
pub(super) struct Edit<'a> {
    pub(super) name: &'a str,
    pub(super) value: Option<Node<'a>>,
    /// `$setElementOrder/<name>`
    pub(super) order: Option<List<'a>>,
    /// `$deleteFromPrimitiveList/<name>`
    pub(super) removals: Option<Node<'a>>,
}

impl<'a> Edit<'a> {
    pub(super) fn new(name: &'a str, value: Option<Node<'a>>) -> Self {
        Self { name, value, order: None, removals: None }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.value.is_none() && self.order.is_none() && self.removals.is_none()
    }

    /// Groups the members of `patch` by field, leaving out `$retainKeys`.
    pub(super) fn all_in(arena: &'a Arena, patch: Map<'a>) -> Result<impl Iterator<Item = Self>> {
        let (plain, grouped) = match patch.iter().any(|member| is_directive(member.key)) {
            true => (Map::EMPTY, Self::grouped(arena, patch)?),
            false => (patch, arena.vec(0)),
        };
        Ok(plain.into_iter().map(|member| Self::new(member.key, Some(member.value))).chain(grouped))
    }

    fn grouped(arena: &'a Arena, patch: Map<'a>) -> Result<ArenaVec<'a, Self>> {
        let mut edits = arena.vec(patch.len());
        let mut names = KeyIndex::with_capacity(patch.len());
        for Member { key, value } in patch.into_iter().filter(|member| member.key != RETAIN_KEYS) {
            let prefix =
                [SET_ORDER, DELETE_FROM].into_iter().find(|prefix| key.starts_with(prefix));
            let name = match prefix {
                None => key,
                Some(prefix) => key[prefix.len()..].strip_prefix('/').ok_or_else(|| {
                    invalid_patch(format!("expected `{prefix}/` and the name of a list"))
                        .within(key)
                })?,
            };
            let position = names.insert(name);
            if position == edits.len() {
                edits.push(Self::new(name, None));
            }
            match prefix {
                None => edits[position].value = Some(value),
                Some(SET_ORDER) => edits[position].order = Some(directive_list(key, value)?),
                Some(_) => edits[position].removals = Some(value),
            }
        }
        Ok(edits)
    }

    pub(super) fn write_to(self, arena: &'a Arena, patch: &mut ArenaVec<'a, Member<'a>>) {
        if let Some(order) = self.order {
            patch.push((directive_key(arena, SET_ORDER, self.name), order).into());
        }
        if let Some(removals) = self.removals {
            patch.push((directive_key(arena, DELETE_FROM, self.name), removals).into());
        }
        if let Some(value) = self.value {
            patch.push((self.name, value).into());
        }
    }
}

pub(crate) fn directive_key<'a>(arena: &'a Arena, prefix: &str, name: &str) -> &'a str {
    arena.concat(&[prefix, "/", name])
}

pub(crate) fn directive_list<'a>(key: &str, value: Node<'a>) -> Result<List<'a>> {
    let not_a_list =
        || invalid_patch(format!("expected a list, found {}", value.type_name())).within(key);
    value.as_list().ok_or_else(not_a_list)
}

/// The keys that a `$retainKeys` directive names.
pub(crate) struct Retained<'a>(KeyIndex<&'a str>);

impl<'a> Retained<'a> {
    /// Reads the directive, and checks that `patch` sets no other field
    /// (`applyRetainKeysDirective`).
    pub(crate) fn by(patch: Map<'a>) -> Result<Option<Self>> {
        let Some(directive) = patch.get(RETAIN_KEYS) else { return Ok(None) };
        let listed = directive_list(RETAIN_KEYS, directive)?;
        let mut keys = KeyIndex::with_capacity(listed.len());
        for (index, key) in listed.into_iter().enumerate() {
            if key.is_container() {
                return Err(invalid_patch("expected the name of a field")
                    .within(index)
                    .within(RETAIN_KEYS));
            }
            key.as_str().map(|key| keys.insert(key));
        }
        let retained = Self(keys);
        let sets_field =
            |member: &&Member<'_>| !member.value.is_null() && !is_directive(member.key);
        match patch.iter().filter(sets_field).find(|member| !retained.has(member.key)) {
            Some(member) => Err(invalid_patch("the patch sets a field that it does not retain")
                .with_hint(Hint::RetainField)
                .within(member.key)),
            None => Ok(Some(retained)),
        }
    }

    pub(crate) fn has(&self, key: &'a str) -> bool {
        self.0.find(&key).is_some()
    }
}

#[cold]
pub(crate) fn invalid_patch(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidPatch, message)
}

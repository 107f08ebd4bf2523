//! A patch's members, grouped by the field that they edit.

use super::Placeholders;
use crate::document::hash::KeyIndex;
use crate::document::{Arena, List, Map, Node};
use crate::error::Result;
use crate::patch::strategic::directive::{
    self, DELETE_FROM, PATCH, RETAIN_KEYS, SET_ORDER, directive_list, invalid_patch,
};
use crate::spelling::nearest;

const APPEND: &str = "$append";

/// All that a patch says about one field.
#[derive(Clone, Copy, Default)]
pub(super) struct Edit<'a> {
    pub(super) name: &'a str,
    pub(super) value: Option<Node<'a>>,
    /// `$append/<name>`
    pub(super) additions: Option<List<'a>>,
    /// `$deleteFromPrimitiveList/<name>`
    pub(super) removals: Option<List<'a>>,
    /// `$setElementOrder/<name>`
    pub(super) order: Option<List<'a>>,
    /// The placeholder of one of those lists, if it is not known yet.
    pub(super) pending_directive: Option<Node<'a>>,
}

impl<'a> Edit<'a> {
    /// In the order in which the patch first names each field.
    pub(super) fn all_in(
        arena: &'a Arena,
        patch: Map<'a>,
        placeholders: Option<Placeholders<'a>>,
    ) -> Result<&'a [Self]> {
        let mut edits = arena.vec(patch.len());
        let mut names = KeyIndex::with_capacity(patch.len());
        for member in patch.iter().filter(|member| !matches!(member.key, PATCH | RETAIN_KEYS)) {
            let (prefix, name) = split(member.key).map_err(|error| error.within(member.key))?;
            let position = names.insert(name);
            if position == edits.len() {
                edits.push(Self { name, ..Self::default() });
            }
            let edit = &mut edits[position];
            let list = || directive_list(member.key, member.value);
            let is_pending = placeholders.is_some_and(|it| it.is_pending(member.value));
            match prefix {
                APPEND | DELETE_FROM | SET_ORDER if is_pending => {
                    edit.pending_directive = Some(member.value);
                }
                APPEND => edit.additions = Some(list()?),
                DELETE_FROM => edit.removals = Some(list()?),
                SET_ORDER => edit.order = Some(list()?),
                _ => edit.value = Some(member.value),
            }
        }
        Ok(edits.leak())
    }

    pub(super) fn has_list_directive(&self) -> bool {
        self.additions.or(self.removals).or(self.order).is_some()
            || self.pending_directive.is_some()
    }
}

/// A key's directive, or nothing, and its field. Other keys with a `$`, such as `$ref`, are data.
fn split(key: &str) -> Result<(&str, &str)> {
    if !key.starts_with('$') {
        return Ok(("", key));
    }
    let (prefix, name) = key.split_once('/').unwrap_or((key, ""));
    match nearest(prefix, [APPEND, DELETE_FROM, SET_ORDER]) {
        Some(known) if known == prefix && !name.is_empty() => Ok((known, name)),
        Some(known) if known == prefix || !name.is_empty() || directive::is_directive(key) => {
            Err(invalid_patch(format!("expected `{known}/` and the name of a list")))
        }
        _ => Ok(("", key)),
    }
}

/// `patch` with each `$append/<name>` as `<name>`, to see which fields it sets.
pub(super) fn fields_set<'a>(arena: &'a Arena, patch: Map<'a>) -> Map<'a> {
    let name = |key: &'a str| split(key).ok().filter(|it| it.0 == APPEND).map_or(key, |it| it.1);
    arena.map_last_wins(&arena.collect(patch.iter().map(|it| (name(it.key), it.value).into())))
}

//! Laying one object over another.

use super::edits::{Edit, fields_set};
use super::walk::{Step, Walk, object_type};
use crate::document::{Arena, List, Map, Member, Node};
use crate::error::Result;
use crate::patch::strategic::directive::{
    Marker, RETAIN_KEYS, Retained, invalid_patch, is_deletion, marker,
};
use crate::schema::{Field, Type, TypeId};
use crate::validation::exclusive::Exclusive;

impl<'a> Walk<'a> {
    pub(super) fn object(&mut self, live: Map<'a>, patch: Map<'a>) -> Result<Map<'a>> {
        let arena = self.arena;
        let live = match marker(patch.into())? {
            Some(Marker::Delete) => return Ok(Map::EMPTY),
            Some(Marker::Replace) => Map::EMPTY,
            None => retained(arena, live, patch)?,
        };
        let edits = Edit::all_in(arena, patch, self.placeholders)?;
        let live = match self.ty().map(Type::builtin_name).and_then(Exclusive::in_type) {
            Some(rule) => without_rivals(arena, live, edits, rule),
            None => live,
        };
        let mut members = arena.collect(live.iter().map(|member| (member.key, Some(member.value))));
        let mut in_live = live.lookup();
        for &edit in edits {
            match in_live.position(edit.name) {
                Some(at) => members[at].1 = self.member(members[at].1, edit)?,
                None => members.push((edit.name, self.member(None, edit)?)),
            }
        }
        Ok(arena.map(members.into_iter().filter_map(|(key, value)| Some((key, value?)))))
    }

    fn member(&mut self, live: Option<Node<'a>>, edit: Edit<'a>) -> Result<Option<Node<'a>>> {
        // A patch may remove what the object should not have.
        let removes = live.is_some() && edit.value.is_some_and(Node::is_null);
        let (ty, field) = match self.declaration(edit.name) {
            Some(declared) => declared,
            None if removes && !edit.has_list_directive() => return Ok(None),
            None => {
                let value = edit.value.unwrap_or(List::EMPTY.into());
                return Err(self.unknown_field(edit.name, value).within(edit.name));
            }
        };
        self.inside(Step::Field(edit.name), ty, |walk| {
            if let Some(later) = walk.deferred(live, edit, field) {
                return Ok(Some(later));
            }
            let value = edit.value.map_or(Ok(live), |patch| walk.value(live, patch, field))?;
            if !edit.has_list_directive() {
                return Ok(value);
            }
            let not_a_list =
                || invalid_patch("the directive is for a list, and this field is none");
            walk.check_type(List::EMPTY.into()).map_err(|_| not_a_list())?;
            let list = match value {
                Some(Node::List(list)) => list,
                None | Some(Node::Null) => List::EMPTY,
                Some(_) => return Err(not_a_list()),
            };
            let edited = walk.with_directives(list, live, edit, field)?;
            Ok(if edited.is_empty() && list.is_empty() { value } else { Some(edited.into()) })
        })
    }

    /// The type and the field of a member of the object in hand, or `None` if it may not have it.
    fn declaration(&self, name: &str) -> Option<(Option<TypeId>, Option<&'a Field>)> {
        if self.is_at_root() && self.ty().is_none() && name == "metadata" {
            return Some((Some(self.schema.object_meta()), None));
        }
        let Some(object) = object_type(self.ty()) else { return Some((None, None)) };
        match (object.field(name), object.values) {
            (Some(field), _) => Some((Some(field.ty), Some(field))),
            (None, Some(values)) => (!object.prunes).then_some((Some(values), None)),
            (None, None) => object.fields.is_empty().then_some((None, None)),
        }
    }
}

fn retained<'a>(arena: &'a Arena, live: Map<'a>, patch: Map<'a>) -> Result<Map<'a>> {
    if patch.get(RETAIN_KEYS).is_none() {
        return Ok(live);
    }
    let Some(retained) = Retained::by(fields_set(arena, patch))? else { return Ok(live) };
    arena.edit_map(live, |key, value| Ok(retained.has(key).then_some(value)))
}

/// `live` without the members that the patch's own choice excludes.
fn without_rivals<'a>(
    arena: &'a Arena,
    live: Map<'a>,
    edits: &[Edit<'a>],
    rule: Exclusive,
) -> Map<'a> {
    let set = edits.iter().filter_map(|edit| Some(Member { key: edit.name, value: edit.value? }));
    let chosen =
        arena.map(set.filter(|&member| rule.includes(member) && !is_deletion(member.value)));
    if chosen.is_empty() {
        return live;
    }
    let mut in_chosen = chosen.lookup();
    arena.map(live.into_iter().filter_map(|member| {
        let is_chosen = in_chosen.get(member.key).is_some();
        match rule {
            _ if is_chosen || !rule.includes(member) => Some(member),
            Exclusive::Tagged { own_type: Some(tag), .. } if member.key == "type" => {
                Some(Member { value: tag.into(), ..member })
            }
            _ => None,
        }
    }))
}

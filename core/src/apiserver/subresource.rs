//! Which subresources a kind has, and what a write to one takes from its body.
//!
//! `status` and `scale` are in the schema, as custom resources have them too. The others are in
//! their kind's strategy.

use super::kinds::strategy::{Behavior, EACH_ITEM, Keys, METADATA, Subresource};
use super::kinds::strategy_of;
use super::refusal::{Code, Refusal};
use super::{Endpoint, Verb, set};
use crate::document::{Arena, Decoded, Map, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::path::Quoted;
use crate::release::Release;
use crate::schema::Kind;

/// The part of `object` that a write to `subresource` can change, if the kind's strategy declares
/// that subresource. A list of which it changes some fields is there whole.
pub(crate) fn writable_through<'a>(
    arena: &'a Arena,
    release: &Release,
    kind: &Kind,
    subresource: &str,
    object: Map<'a>,
) -> Option<Map<'a>> {
    let Subresource { takes, preserves, .. } =
        strategy_of(kind, release).subresource(subresource)?;
    let taken = takes.iter().fold(Map::EMPTY, |part, keys| copied(arena, part, keys, object));
    Some(preserves.iter().fold(taken, |part, keys| part.without_at(arena, keys)))
}

impl<'a> Endpoint<'a> {
    /// The subresource that the request names, unless that is none, `status` or `scale`.
    pub(super) fn special_subresource(&self) -> Option<&'static Subresource> {
        self.strategy.subresource(self.request.subresource)
    }

    /// Refuses a subresource that the kind lacks, or that does not take this request.
    pub(super) fn check_subresource(&self) -> Result<()> {
        let name = self.request.subresource;
        if name.is_empty() {
            return Ok(());
        }
        let (kind, subresource) = (Quoted(&self.kind.name), Quoted(name));
        let known = || {
            let common = [("status", self.kind.status), ("scale", self.kind.scale.is_some())];
            let common = common.into_iter().filter_map(|(name, has)| has.then_some(name));
            let is_chosen = |row: &&'static Subresource| {
                self.strategy.subresource(row.name).is_some_and(|it| std::ptr::eq(it, *row))
            };
            common.chain(self.strategy.subresources.iter().filter(is_chosen).map(|it| it.name))
        };
        let predicted = || match known().collect::<Vec<_>>().join(", ") {
            names if names.is_empty() => "write to the object itself".to_owned(),
            names => format!("write to the object itself, or to one of: {names}"),
        };
        let (code, message) = if self.strategy.unmodelled_subresources.contains(&name) {
            let problem = "but it is not modelled, as it is no write to the object's fields";
            let has = format!("a server has the subresource {subresource} for kind {kind}");
            (Code::NotImplemented, format!("{has}, {problem}; {}", predicted()))
        } else if self.request.verb != Verb::Update
            && self.special_subresource().is_some_and(|special| special.only_put)
        {
            let message = format!("the subresource {subresource} takes only a PUT; send an update");
            (Code::MethodNotAllowed, message)
        } else if self.live.is_none() && self.request.verb != Verb::Update {
            // The body of a PUT is read first.
            return Err(self.not_found());
        } else if !known().any(|known| known == name) {
            (
                Code::NotFound,
                format!("no subresource {subresource} for kind {kind}; {}", predicted()),
            )
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::Rejected, message).answered(code))
    }

    /// Undoes the changes that belong to another subresource, or to the object itself.
    pub(super) fn within_subresource(&self, object: Map<'a>) -> Map<'a> {
        let (arena, live) = (self.request.arena, self.live.unwrap_or(Map::EMPTY));
        let take = |written, keys: &Keys| copied(arena, written, keys, object);
        let preserve = |written, keys: &Keys| copied(arena, written, keys, live);
        if let Some(special) = self.special_subresource() {
            return special.preserves.iter().fold(special.takes.iter().fold(live, take), preserve);
        }
        if self.request.subresource != "status" {
            let ignores_status =
                self.kind.status && !self.strategy.has(Behavior::UpdateWritesStatus);
            return if ignores_status { copied(arena, object, &["status"], live) } else { object };
        }
        let written = [&["status"], METADATA].iter().fold(live, take);
        self.strategy.behaviors().fold(written, |written, behavior| match behavior {
            Behavior::StatusUpdatePreserves(keys) => preserve(written, &keys),
            _ => written,
        })
    }
}

/// `to` with what `from` has below `keys`.
fn copied<'a>(arena: &'a Arena, to: Map<'a>, keys: Keys, from: Map<'a>) -> Map<'a> {
    let Some(at) = keys.iter().position(|&key| key == EACH_ITEM) else {
        return set(arena, to, keys, from.get_at(keys));
    };
    let (list, inside) = (&keys[..at], &keys[at + 1..]);
    let items = |object: Map<'a>| {
        let items = object.get_at(list).and_then(Node::as_list).map_or(&[][..], |it| it.items());
        items.iter().filter_map(|item| item.as_map())
    };
    let names = |object| items(object).map(|item| item.text("name"));
    // Items that do not pair up are taken whole, for validation to refuse.
    if !names(to).eq(names(from)) || names(to).next().is_none() {
        return set(arena, to, list, from.get_at(list));
    }
    let pairs = items(to).zip(items(from));
    to.with_at(arena, list, arena.list(pairs.map(|(to, from)| copied(arena, to, inside, from))))
}

//! Several patches as one.
//!
//! Kubernetes' own function for this drops delete directives, so we compose the patches' meanings.
//! With no object to look at, that assumes that what two patches both edit is already there.

use super::Strategic;
use super::apply::Merger;
use super::apply_list::{Ids, PatchItems};
use super::directive::{
    DELETE_FROM, Edit, PATCH, RETAIN_KEYS, Retained, directive_list, is_replacement, marker,
    replacing, replacing_list,
};
use super::key::sample_item;
use super::order::{Entry, Ranks, arrange};
use super::scope::{Rule, Scope};
use crate::document::hash::Numbering;
use crate::document::{Arena, ArenaVec, List, Map, Member, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::schema::Strategy;
use crate::sort::Sort;

pub(super) fn all<'a>(strategic: Strategic<'a>, patches: &[Map<'a>]) -> Result<Map<'a>> {
    let mut composer =
        Composer { arena: strategic.arena, merger: Merger::applying(strategic.arena) };
    patches
        .iter()
        .try_fold(Map::EMPTY, |first, &second| composer.map(first, second, strategic.scope, false))
}

struct Composer<'a> {
    arena: &'a Arena,
    merger: Merger<'a>,
}

impl<'a> Composer<'a> {
    /// `computed` says that `first` came from a diff, in which a merged list with no order is new.
    fn map(
        &mut self,
        first: Map<'a>,
        second: Map<'a>,
        scope: Scope<'a>,
        computed: bool,
    ) -> Result<Map<'a>> {
        let arena = self.arena;
        if marker(second.into())?.is_some() {
            return Ok(second);
        }
        if marker(first.into())?.is_some() {
            let known = self.merger.map(Map::EMPTY, first, scope)?;
            return Ok(replacing(arena, self.merger.map(known, second, scope)?));
        }
        let retained = [Retained::by(arena, first)?, Retained::by(arena, second)?];
        let drops = |side: usize, name| retained[side].as_ref().is_some_and(|keys| !keys.has(name));

        // Made first, so that the room of the others is given back.
        let patch = arena.vec(first.len().max(second.len()));
        let (positions, mut edits) = self.line_up(first, second, |name| drops(1, name))?;
        for (later, &position) in Edit::all_in(arena, second)?.zip(&positions) {
            if position == edits.len() {
                edits.push(Edit::new(later.name, None));
            }
            edits[position] = self
                .field(edits[position], later, scope, computed)
                .map_err(|e| e.within(later.name))?;
        }

        let listed = second.get_list(RETAIN_KEYS).or(first.get_list(RETAIN_KEYS));
        Ok(self.patch_of(patch, &edits, listed, |name| drops(0, name)))
    }

    /// The edits of `first` that still count, and where each edit of `second` goes among them.
    fn line_up(
        &self,
        first: Map<'a>,
        second: Map<'a>,
        is_dropped: impl Fn(&'a str) -> bool,
    ) -> Result<(ArenaVec<'a, usize>, ArenaVec<'a, Edit<'a>>)> {
        let arena = self.arena;
        let counts =
            |edit: &Edit<'a>| !is_dropped(edit.name) || edit.value.is_some_and(Node::is_null);
        let mut positions = arena.vec(second.len());
        let mut names = Numbering::new(arena, first.len() + second.len());
        names.insert_all(
            Edit::all_in(arena, first)?.filter(counts).map(|edit| edit.name),
            |_, _| (),
        );
        names.insert_all(Edit::all_in(arena, second)?.map(|edit| edit.name), |_, at| {
            positions.push(at)
        });
        let count = names.len();
        drop(names);
        let mut edits = arena.vec(count);
        edits.extend(Edit::all_in(arena, first)?.filter(counts));
        Ok((positions, edits))
    }

    /// The edits as a patch. If keys are `listed` to retain, so are those that the edits set.
    fn patch_of(
        &self,
        mut patch: ArenaVec<'a, Member<'a>>,
        edits: &[Edit<'a>],
        listed: Option<List<'a>>,
        is_gone: impl Fn(&'a str) -> bool,
    ) -> Map<'a> {
        let arena = self.arena;
        patch.reserve(edits.len());
        if let Some(listed) = listed {
            let still_there =
                listed.into_iter().filter_map(Node::as_str).filter(|name| !is_gone(name));
            let set = edits.iter().filter(|edit| edit.value.is_some_and(|value| !value.is_null()));
            let mut keys: Vec<_> = still_there.chain(set.map(|edit| edit.name)).collect();
            keys.order();
            keys.dedup();
            patch.push((RETAIN_KEYS, arena.list(keys)).into());
        }
        edits.iter().for_each(|edit| edit.write_to(arena, &mut patch));
        arena.finish_map(patch)
    }

    fn field(
        &mut self,
        first: Edit<'a>,
        second: Edit<'a>,
        scope: Scope<'a>,
        computed: bool,
    ) -> Result<Edit<'a>> {
        let name = first.name;
        let is_list = |edit: Edit<'_>| edit.value.is_none_or(|value| value.as_list().is_some());
        match (first.value, second.value) {
            _ if first.is_empty() => Ok(second),
            (Some(Node::Null), _) => self.after_deletion(second, scope),
            (Some(Node::Map(first)), Some(Node::Map(later))) => match scope.map_rule(name)? {
                rule if rule.strategy == Strategy::Replace => Ok(second),
                rule => {
                    Ok(Edit::new(name, Some(self.map(first, later, rule.inner, computed)?.into())))
                }
            },
            _ if is_list(first) && is_list(second) => self.list(first, second, scope, computed),
            (_, None) => Ok(first),
            _ => Ok(second),
        }
    }

    /// An edit of a field that was just deleted, which must not merge with the field's old value.
    fn after_deletion(&mut self, edit: Edit<'a>, scope: Scope<'a>) -> Result<Edit<'a>> {
        let arena = self.arena;
        let merged = |rule: &Rule<'_>| rule.strategy == Strategy::Merge;
        let value = match self.merger.field(None, edit, scope)?.unwrap_or(Node::Null) {
            Node::Map(map) if scope.map_rule(edit.name)?.strategy != Strategy::Replace => {
                replacing(arena, map).into()
            }
            Node::List(list) => match scope.list_rule(edit.name).ok().filter(merged) {
                Some(rule) if rule.merge_keys.is_empty() => {
                    let message = "one patch cannot both clear this list and add to it; send the patches in turn";
                    return Err(Error::new(ErrorKind::Unrepresentable, message));
                }
                Some(_) => replacing_list(arena, list).into(),
                None => list.into(),
            },
            value => value,
        };
        Ok(Edit::new(edit.name, Some(value)))
    }

    fn list(
        &mut self,
        first: Edit<'a>,
        second: Edit<'a>,
        scope: Scope<'a>,
        computed: bool,
    ) -> Result<Edit<'a>> {
        let (arena, name) = (self.arena, first.name);
        let rule = scope.list_rule(name)?;
        let merged = rule.strategy == Strategy::Merge;
        let [earlier, later] =
            [first, second].map(|edit| edit.value.and_then(Node::as_list).unwrap_or(List::EMPTY));
        let replaces = |list: List<'_>| list.into_iter().any(is_replacement);
        if replaces(later) || (!merged && second.value.is_some()) {
            return Ok(second);
        }
        let is_new = computed
            && first.order.is_none()
            && earlier.iter().all(|item| item.get(PATCH).is_none());
        if first.value.is_some() && (!merged || is_new || replaces(earlier)) {
            let known = self.merger.field(None, first, scope)?;
            let value = match self.merger.field(known, second, scope)? {
                Some(Node::List(list)) if merged && replaces(earlier) => {
                    Some(replacing_list(arena, list).into())
                }
                value => value.or(Some(Node::Null)),
            };
            return Ok(Edit::new(name, value));
        }
        sample_item(earlier, later)?;
        self.merged_list([first, second], [earlier, later], rule)
    }

    fn merged_list(
        &mut self,
        edits: [Edit<'a>; 2],
        lists: [List<'a>; 2],
        rule: Rule<'a>,
    ) -> Result<Edit<'a>> {
        let arena = self.arena;
        let pair = ListPair::read(arena, edits, lists, rule)?;
        let [first, second] = &pair.sides;
        let mut items = arena.repeat(None, pair.ids.count());
        let mut mentions = vec![0_u32; pair.ids.count()];
        let surviving = first.patch.items.iter().filter(|entry| !second.deletes(entry));
        for entry in surviving.chain(&second.patch.items) {
            let used_before = arena.used_bytes();
            let item = match (items[entry.id()], *entry.node) {
                (Some(Node::Map(earlier)), Node::Map(later)) if first.deletes(entry) => {
                    self.merger.map(earlier, later, rule.inner).map(Node::Map)
                }
                (Some(Node::Map(earlier)), Node::Map(later)) => {
                    self.map(earlier, later, rule.inner, edits[0].order.is_some()).map(Node::Map)
                }
                _ => Ok(*entry.node),
            };
            items[entry.id()] =
                Some(item.map_err(|error| error.within(rule.segment_of(*entry.node)))?);
            // Each of the two patches may name an item once for free.
            mentions[entry.id()] += 1;
            if mentions[entry.id()] > 2 {
                self.merger.count_remerge(arena.used_bytes().saturating_sub(used_before))?;
            }
        }
        Ok(pair.to_edit(arena, edits, rule, &items))
    }
}

/// What two patches say of one merged list. Its work is apart from the recursion, which keeps the
/// stack frames there small.
struct ListPair<'a> {
    ids: Ids<'a>,
    sides: [Side<'a>; 2],
}

struct Side<'a> {
    patch: PatchItems<'a>,
    /// The items of `$setElementOrder`, then those of the patch.
    sequence: ArenaVec<'a, Entry<'a>>,
    deleted: Ranks<'a>,
}

impl Side<'_> {
    fn deletes(&self, entry: &Entry<'_>) -> bool {
        self.deleted.of(entry.id()).is_some()
    }
}

impl<'a> ListPair<'a> {
    fn read(
        arena: &'a Arena,
        edits: [Edit<'a>; 2],
        lists: [List<'a>; 2],
        rule: Rule<'a>,
    ) -> Result<Box<Self>> {
        let mut ids = Ids::new(arena, rule, lists[0].len() + lists[1].len());
        let mut read = |side: usize| {
            let mut patch = ids.patch_items(lists[side])?;
            if let Some(removals) = edits[side].removals {
                patch.deletions.extend(ids.entries(directive_list(DELETE_FROM, removals)?)?);
            }
            let mut sequence = ids.entries(edits[side].order.unwrap_or(List::EMPTY))?;
            sequence.extend_from_slice(&patch.items);
            Ok::<_, Error>(Side { deleted: ids.ranks(&patch.deletions), patch, sequence })
        };
        let sides = [read(0)?, read(1)?];
        Ok(Box::new(Self { ids, sides }))
    }

    /// Writes the list down, with the combined item of each id.
    fn to_edit(
        &self,
        arena: &'a Arena,
        edits: [Edit<'a>; 2],
        rule: Rule<'a>,
        items: &[Option<Node<'a>>],
    ) -> Edit<'a> {
        let Self { ids, sides: [first, second] } = self;
        let surviving = first.sequence.iter().filter(|entry| !second.deletes(entry));
        let sequence = distinct(arena, surviving.chain(&second.sequence), ids.count());
        let sequence =
            arrange(arena, &sequence, &ids.ranks(&second.sequence), &ids.ranks(&first.sequence));
        let deletions = first.patch.deletions.iter().chain(&second.patch.deletions);
        let deletions = distinct(arena, deletions, ids.count());

        let mut edit = Edit::new(edits[0].name, None);
        if edits.iter().any(|edit| edit.order.is_some()) && !sequence.is_empty() {
            edit.order = Some(
                arena.list(sequence.iter().map(|entry| rule.reference_to(arena, *entry.node))),
            );
        }
        let mut value = arena.collect(sequence.iter().filter_map(|entry| items[entry.id()]));
        if rule.merge_keys.is_empty() {
            // Scalars are removed after they are added, so one that comes back must not be removed.
            let removed = arena.list(
                deletions
                    .iter()
                    .filter(|entry| items[entry.id()].is_none())
                    .map(|entry| *entry.node),
            );
            edit.removals = (!removed.is_empty()).then_some(removed.into());
        } else {
            value.extend(deletions.iter().map(|entry| *entry.node));
        }
        edit.value =
            edits.iter().any(|edit| edit.value.is_some()).then(|| arena.finish_list(value).into());
        edit
    }
}

fn distinct<'a: 'e, 'e>(
    arena: &'a Arena,
    entries: impl Iterator<Item = &'e Entry<'a>>,
    id_count: usize,
) -> ArenaVec<'a, Entry<'a>> {
    let mut seen = vec![false; id_count];
    arena.collect(entries.copied().filter(|entry| !std::mem::replace(&mut seen[entry.id()], true)))
}

//! What a three-way diff is meant to leave on the server.
//!
//! Where keys are unique this is what kubectl's patch gives. Where they repeat, each item is
//! followed on its own, so that no writer's item is merged into another's or deleted with it.

use super::Strategic;
use super::apply_list::ItemIds;
use super::key::{MergeKey, sample_item};
use super::order::{KeyedItem, Ranks, arrange};
use crate::document::hash::KeyIndex;
use crate::document::{Arena, ArenaVec, List, Map, Member, Node, Stacks, json};
use crate::error::Result;
use crate::patch::scope::{PatchMeta, Scope};
use crate::patch::three_way::{Conflicts, Versions};
use crate::schema::Strategy;

/// The intended object and, if asked for, the places where it overrides another writer.
pub(super) fn merge<'a>(
    strategic: Strategic<'a>,
    versions: Versions<'a>,
    find_conflicts: bool,
) -> Result<(Map<'a>, Conflicts)> {
    let mut intent =
        Intent { arena: strategic.arena, find_conflicts, conflicts: Conflicts::default() };
    let intended = intent.map(versions, strategic.scope, false)?;
    Ok((intended, intent.conflicts))
}

struct Intent<'a> {
    arena: &'a Arena,
    find_conflicts: bool,
    conflicts: Conflicts,
}

/// The same field, or the same list item, in each of the three documents.
#[derive(Clone, Copy)]
struct Counterparts<'a> {
    original: Option<Node<'a>>,
    modified: Option<Node<'a>>,
    current: Option<Node<'a>>,
}

impl<'a> Intent<'a> {
    fn map(
        &mut self,
        versions: Versions<'a>,
        scope: Scope<'a>,
        retain_keys: bool,
    ) -> Result<Map<'a>> {
        let Versions { original, modified, current } = versions;
        if modified.same(current) {
            return Ok(current);
        }
        let drops_others = retain_keys && modified.iter().any(|member| !member.value.is_null());
        let (mut in_original, mut in_modified) = (original.lookup(), modified.lookup());
        let mut members = self.arena.vec(current.len());
        let mut common = 0;
        for Member { key, value } in current {
            let values = Counterparts {
                original: in_original.get(key),
                modified: in_modified.get(key),
                current: Some(value),
            };
            common += usize::from(values.modified.is_some());
            // kubectl sends no `$retainKeys` just to drop another writer's null, so that may stay.
            let is_theirs = values.modified.or(values.original).is_none();
            if !(drops_others && is_theirs) || value.is_null() {
                members.extend(self.member(key, values, scope)?);
            }
        }
        if common < modified.len() {
            let mut in_current = current.lookup();
            for Member { key, value } in
                modified.into_iter().filter(|m| in_current.position(m.key).is_none())
            {
                let values = Counterparts {
                    original: in_original.get(key),
                    modified: Some(value),
                    current: None,
                };
                members.extend(self.member(key, values, scope)?);
            }
        }
        Ok(self.arena.finish_map(members))
    }

    fn member(
        &mut self,
        key: &'a str,
        values: Counterparts<'a>,
        scope: Scope<'a>,
    ) -> Result<Option<Member<'a>>> {
        let mark = self.conflicts.mark();
        let value = match (values.modified, values.current) {
            (Some(modified), Some(current)) if modified.same(current) => Ok(Some(current)),
            (Some(Node::Map(_)), Some(Node::Map(_))) => {
                match scope.map_meta(key).unwrap_or(scope.plain_meta()) {
                    meta if meta.strategy == Strategy::Replace => Ok(values.modified),
                    meta => self.item(values, meta),
                }
            }
            (Some(Node::List(modified)), Some(Node::List(current))) => match scope.list_meta(key) {
                Ok(meta) if meta.strategy == Strategy::Merge => {
                    let original = values.original.and_then(Node::as_list).unwrap_or(List::EMPTY);
                    match self.list([original, modified, current], meta) {
                        // Equal lists need no merging, whether or not they share their nodes.
                        Err(_) if modified == current => Ok(values.current),
                        merged => merged.map(|list| Some(list.into())),
                    }
                }
                _ => Ok(self.whole(values)),
            },
            _ => Ok(self.whole(values)),
        };
        self.conflicts.within(mark, || key.into());
        Ok(value.map_err(|error| error.within(key))?.map(|value| Member { key, value }))
    }

    /// Merges the versions field by field if they are maps, and otherwise takes one whole.
    fn item(&mut self, values: Counterparts<'a>, meta: PatchMeta<'a>) -> Result<Option<Node<'a>>> {
        let (Some(Node::Map(modified)), Some(Node::Map(current))) =
            (values.modified, values.current)
        else {
            return Ok(self.whole(values));
        };
        let original = values.original.and_then(Node::as_map).unwrap_or(Map::EMPTY);
        Ok(Some(
            self.map(Versions { original, modified, current }, meta.inner, meta.retain_keys)?
                .into(),
        ))
    }

    /// The modified value. One that this writer never had stays as it is on the server.
    fn whole(
        &mut self,
        Counterparts { original, modified, current }: Counterparts<'a>,
    ) -> Option<Node<'a>> {
        if modified.or(original).is_none() {
            return current;
        }
        let intended = modified.filter(|value| !value.is_null());
        if self.find_conflicts && current != original && current != intended {
            self.conflicts.add();
        }
        intended
    }

    fn list(&mut self, lists: [List<'a>; 3], meta: PatchMeta<'a>) -> Result<List<'a>> {
        let arena = self.arena;
        let [original, modified, current] = lists;
        let of_maps = matches!(sample_item(current, modified)?, Some(Node::Map(_)));
        let meta = if of_maps { meta } else { PatchMeta { merge_keys: &[], ..meta } };
        let original =
            if modified.is_empty() && current.is_empty() { List::EMPTY } else { original };
        let (count, [in_original, in_modified, in_current]) =
            follow(arena, [original, modified, current], meta)?;
        let mut by_id = arena.repeat([None; 3], count);
        for (version, entries) in [&in_original, &in_modified, &in_current].into_iter().enumerate()
        {
            entries.iter().for_each(|entry| by_id[entry.id()][version] = Some(entry.node));
        }
        let counterparts_of = |entry: &KeyedItem<'a>| {
            let [original, modified, current] = by_id[entry.id()].map(Option::<&Node<'a>>::copied);
            Counterparts { original, modified, current }
        };

        let added = in_modified.iter().filter(|entry| counterparts_of(entry).current.is_none());
        let mut entries = arena.vec(count);
        for entry in in_current.iter().chain(added.clone()) {
            let mark = self.conflicts.mark();
            let item = self.item(counterparts_of(entry), meta);
            self.conflicts.within(mark, || meta.segment_of(*entry.node));
            let item = item.map_err(|error| error.within(meta.segment_of(*entry.node)))?;
            let place = |item: Node<'a>| match item.same(*entry.node) {
                true => *entry,
                false => KeyedItem::new(entry.id(), arena.alloc(item)),
            };
            entries.extend(item.map(place));
        }
        // When kubectl's patch is applied to a list of maps, each deletion makes one addition count
        // as live for the order. `Merged::live_after` in apply_list.rs explains why.
        let live_count = if of_maps { current.len() } else { entries.len() - added.count() };
        let live =
            Ranks::new(arena, count, entries.iter().take(live_count).map(|entry| entry.id()));
        let named = Ranks::new(arena, count, in_modified.iter().map(|entry| entry.id()));
        Ok(arena.list(arrange(arena, &entries, &named, &live).iter().map(|entry| *entry.node)))
    }
}

type KeyedItems<'a> = ArenaVec<'a, KeyedItem<'a>>;

/// Gives each item of the three lists the number of its values, and counts the numbers.
fn follow<'a>(
    arena: &'a Arena,
    lists: [List<'a>; 3],
    meta: PatchMeta<'a>,
) -> Result<(usize, [KeyedItems<'a>; 3])> {
    let mut ids = ItemIds::new(arena, meta, lists[1].len().max(lists[2].len()));
    let mut lists = [ids.keyed(lists[0])?, ids.keyed(lists[1])?, ids.keyed(lists[2])?];
    let mut repeated = arena.repeat(false, ids.count());
    for list in &lists {
        let first = ids.ranks(list);
        list.iter()
            .zip(0..)
            .for_each(|(entry, at)| repeated[entry.id()] |= first.of(entry.id()) != Some(at));
    }
    let is_repeated = |entry: &KeyedItem<'a>| repeated[entry.id()];
    let total = lists.iter().flatten().filter(|entry| is_repeated(entry)).count();
    if total == 0 {
        return Ok((ids.count(), lists));
    }
    let mut matcher = Matcher::new(arena, meta, ids.count(), total);
    for list in &mut lists {
        matcher.assign(list.iter_mut().filter(|entry| is_repeated(entry)).collect());
    }
    Ok((matcher.count, lists))
}

/// Decides which of several items with one merge key are the same item in different lists, and
/// gives each such item an id of its own.
struct Matcher<'a> {
    arena: &'a Arena,
    meta: PatchMeta<'a>,
    count: usize,
    /// An item's merge key with its key on the server.
    keys: KeyIndex<(usize, MergeKey<'a>)>,
    /// Those keys with the item's content.
    contents: KeyIndex<(usize, &'a str)>,
    /// For every item seen so far: its numbers in `contents` and `keys`, and its new id.
    items: ArenaVec<'a, ([usize; 2], Option<usize>)>,
}

impl<'a> Matcher<'a> {
    fn new(arena: &'a Arena, meta: PatchMeta<'a>, count: usize, total: usize) -> Self {
        let (keys, contents) = (KeyIndex::with_capacity(total), KeyIndex::with_capacity(total));
        Self { arena, meta, count, keys, contents, items: arena.vec(total) }
    }

    /// An item takes the id of an equal item in an earlier list. Failing that, it takes the next
    /// free id among those with its key on the server, and failing that, a new one.
    fn assign(&mut self, entries: Vec<&mut KeyedItem<'a>>) {
        let (arena, earlier) = (self.arena, self.items.len());
        for entry in &entries {
            let key = self.keys.insert((entry.id(), self.meta.identity_of(arena, *entry.node)));
            let content = self.contents.insert((key, arena.str(&json::write_like_go(*entry.node))));
            self.items.push(([content, key], None));
        }
        let (earlier, new) = self.items.split_at_mut(earlier);
        let mut taken = arena.repeat(false, self.count);
        for (likeness, count) in [self.contents.len(), self.keys.len()].into_iter().enumerate() {
            let mut waiting = Stacks::new(arena, count, earlier.len());
            for (at, (numbers, _)) in earlier.iter().enumerate().rev() {
                waiting.push(numbers[likeness], at);
            }
            for (numbers, id) in new.iter_mut().filter(|item| item.1.is_none()) {
                let mut ids = waiting.drain(numbers[likeness]).filter_map(|at| earlier[at].1);
                *id = ids.find(|&id| !std::mem::replace(&mut taken[id], true));
            }
        }
        for (entry, (_, id)) in entries.into_iter().zip(new) {
            *entry = KeyedItem::new(id.unwrap_or(self.count), entry.node);
            self.count += usize::from(id.replace(entry.id()).is_none());
        }
    }
}

//! Several patches to one merged list as one.

use super::apply_list::{ItemIds, PatchItems};
use super::combine::{Base, Combiner, items};
use super::directive::{DELETE_FROM, Edit, directive_list};
use super::key::sample_item;
use super::order::KeyedItem;
use super::sequence::Sequence;
use crate::document::{Arena, List, Node};
use crate::error::Result;
use crate::patch::scope::{PatchMeta, Scope};

impl<'a> Combiner<'a> {
    pub(super) fn merged_list(
        &mut self,
        first: Edit<'a>,
        later: &[Edit<'a>],
        scope: Scope<'a>,
        base: Base,
    ) -> Result<Edit<'a>> {
        let meta = scope.list_meta(first.name)?;
        let Some(mut list) = ListEdits::read(self.arena, first, later, meta, base)? else {
            return later.iter().try_fold(first, |value, &edit| self.apply(value, edit, scope));
        };
        for id in 0..list.items.len() {
            list.items[id].combined = self.item(&list, id)?;
        }
        Ok(list.to_edit(self.arena))
    }

    /// All that the patches say of one item since they last deleted it.
    fn item(&mut self, list: &ListEdits<'a>, id: usize) -> Result<Option<Node<'a>>> {
        let ItemEdits { mentions, deletion, .. } = &list.items[id];
        let Some((first, later)) = mentions.split_first() else { return Ok(None) };
        let Node::Map(mut result) = first.item else { return Ok(Some(first.item)) };
        for run in later.chunk_by(|a, b| a.base == b.base && !a.is_repeat && !b.is_repeat) {
            let base = if deletion.is_some() { Base::Value } else { run[0].base };
            let patches: Vec<_> = run.iter().filter_map(|mention| mention.item.as_map()).collect();
            let used_before = self.arena.used_bytes();
            result = self
                .map(result, &patches, list.meta.inner, base)
                .map_err(|error| error.within(list.meta.segment_of(first.item)))?;
            if run[0].is_repeat {
                self.merger.count_remerge(self.arena.used_bytes().saturating_sub(used_before))?;
            }
        }
        Ok(Some(result.into()))
    }
}

/// What several patches say of one merged list. It is boxed, and read apart from the recursion, to
/// keep the stack frames there small.
struct ListEdits<'a> {
    name: &'a str,
    meta: PatchMeta<'a>,
    /// By the id of their merge key.
    items: Vec<ItemEdits<'a>>,
    sequence: Sequence,
    deletions: Vec<Option<Node<'a>>>,
    has_order: bool,
    has_value: bool,
}

#[derive(Clone, Default)]
struct ItemEdits<'a> {
    /// A list item or an entry of `$setElementOrder` with its key.
    named_as: Option<Node<'a>>,
    /// The number of the last patch that named it.
    named_by: Option<usize>,
    mentions: Vec<Mention<'a>>,
    /// Where in `deletions` its directive stands.
    deletion: Option<usize>,
    combined: Option<Node<'a>>,
}

/// An item as one patch gives it.
#[derive(Clone, Copy)]
struct Mention<'a> {
    item: Node<'a>,
    patch: usize,
    /// What the mentions before it add up to.
    base: Base,
    /// The same patch has named the item before.
    is_repeat: bool,
}

impl<'a> ListEdits<'a> {
    /// `None` for a whole list whose keys do not tell its items apart, or that holds a directive.
    fn read(
        arena: &'a Arena,
        first: Edit<'a>,
        later: &[Edit<'a>],
        meta: PatchMeta<'a>,
        base: Base,
    ) -> Result<Option<Box<Self>>> {
        let edits = || [&first].into_iter().chain(later);
        let mut ids = ItemIds::new(arena, meta, edits().map(|edit| items(edit).len()).sum());
        let sample = arena.list(edits().find_map(|edit| items(edit).first().copied()));
        let mut patches = Vec::with_capacity(1 + later.len());
        for edit in edits() {
            sample_item(sample, items(edit))?;
            let mut patch = ids.patch_items(items(edit))?;
            let distinct = ids.count().min(patch.items.len());
            if base == Base::Value && patches.is_empty() && distinct < items(edit).len() {
                return Ok(None);
            }
            if let Some(removals) = edit.removals {
                patch.deletions.extend(ids.keyed(directive_list(DELETE_FROM, removals)?)?);
            }
            patches.push((patch, ids.keyed(edit.order.unwrap_or(List::EMPTY))?));
        }

        let mut list = Box::new(Self {
            name: first.name,
            meta,
            items: vec![ItemEdits::default(); ids.count()],
            sequence: Sequence::new(ids.count()),
            deletions: Vec::new(),
            has_order: first.order.is_some(),
            has_value: edits().any(|edit| edit.value.is_some()),
        });
        for (number, (edit, (patch, order))) in edits().zip(&patches).enumerate() {
            // A diff gives an order to every list that it edits.
            let patch_base = if list.has_order { Base::Diff } else { Base::Patch };
            list.add(number, patch, order, if base == Base::Value { base } else { patch_base });
            list.has_order = (list.has_order || edit.order.is_some()) && !list.sequence.is_empty();
        }
        Ok(Some(list))
    }

    fn add(&mut self, number: usize, patch: &PatchItems<'a>, order: &[KeyedItem<'a>], base: Base) {
        for &deletion in &patch.deletions {
            let item = &mut self.items[deletion.id()];
            item.mentions.clear();
            self.sequence.remove(deletion.id());
            if item.deletion.is_none() && base != Base::Value {
                item.deletion = Some(self.deletions.len());
                self.deletions.push(Some(*deletion.node));
            }
        }
        for entry in &patch.items {
            let ItemEdits { mentions, deletion, .. } = &mut self.items[entry.id()];
            // Scalars are removed after they are added, so one that comes back must not be removed.
            if let Some(at) = deletion.take_if(|_| self.meta.merge_keys.is_empty()) {
                self.deletions[at] = None;
            }
            let is_repeat = mentions.last().is_some_and(|last| last.patch == number);
            mentions.push(Mention { item: *entry.node, patch: number, base, is_repeat });
        }
        let named = order.iter().chain(patch.items.iter()).filter(|entry| {
            let item = &mut self.items[entry.id()];
            item.named_as.get_or_insert(*entry.node);
            item.named_by.replace(number) != Some(number)
        });
        self.sequence.arrange(named.map(KeyedItem::id));
    }

    fn to_edit(&self, arena: &'a Arena) -> Edit<'a> {
        let items: Vec<_> = self.sequence.ids().map(|id| &self.items[id]).collect();
        let mut edit = Edit::new(self.name, None);
        if self.has_order {
            let named = items.iter().filter_map(|item| item.named_as);
            edit.order = Some(arena.list(named.map(|item| self.meta.reference_to(arena, item))));
        }
        let mut value = arena.collect(items.iter().filter_map(|item| item.combined));
        let deletions = self.deletions.iter().copied().flatten();
        if self.meta.merge_keys.is_empty() {
            edit.removals = Some(arena.list(deletions)).filter(|l| !l.is_empty()).map(Node::List);
        } else {
            value.extend(deletions);
        }
        edit.value = self.has_value.then(|| arena.finish_list(value).into());
        edit
    }
}

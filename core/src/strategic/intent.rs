//! What a three-way diff is meant to leave on the server.
//!
//! Where keys are unique this is what kubectl's patch gives. Where they repeat, each item is
//! followed on its own, so that no writer's item is merged into another's or deleted with it.

use super::apply_list::Ids;
use super::conflict::Conflicts;
use super::key::{Key, sample_item};
use super::order::{Entry, Ranks, arrange};
use super::scope::{Rule, Scope};
use super::{Strategic, Versions};
use crate::document::hash::HashMap;
use crate::document::{Arena, ArenaVec, List, Map, Member, Node, json};
use crate::error::{Conflict, Result};
use crate::schema::Strategy;

/// The intended object and, if asked for, the places where it overrides another writer.
pub(super) fn merge<'a>(
    strategic: Strategic<'a>,
    versions: Versions<'a>,
    find_conflicts: bool,
) -> Result<(Map<'a>, Vec<Conflict>)> {
    let mut intent =
        Intent { arena: strategic.arena, find_conflicts, conflicts: Conflicts::default() };
    let intended = intent.map(versions, strategic.scope, false)?;
    Ok((intended, intent.conflicts.into_vec()))
}

struct Intent<'a> {
    arena: &'a Arena,
    find_conflicts: bool,
    conflicts: Conflicts,
}

/// One value, or one list item, in each of the three documents.
#[derive(Clone, Copy)]
struct Thread<'a> {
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
            let thread = Thread {
                original: in_original.get(key),
                modified: in_modified.get(key),
                current: Some(value),
            };
            common += usize::from(thread.modified.is_some());
            if !(drops_others && thread.modified.or(thread.original).is_none()) {
                members.extend(self.member(key, thread, scope)?);
            }
        }
        if common < modified.len() {
            let mut in_current = current.lookup();
            for Member { key, value } in
                modified.into_iter().filter(|m| in_current.position(m.key).is_none())
            {
                let thread =
                    Thread { original: in_original.get(key), modified: Some(value), current: None };
                members.extend(self.member(key, thread, scope)?);
            }
        }
        Ok(self.arena.finish_map(members))
    }

    fn member(
        &mut self,
        key: &'a str,
        thread: Thread<'a>,
        scope: Scope<'a>,
    ) -> Result<Option<Member<'a>>> {
        let mark = self.conflicts.mark();
        let value = match (thread.modified, thread.current) {
            (Some(modified), Some(current)) if modified.same(current) => Ok(Some(current)),
            (Some(Node::Map(_)), Some(Node::Map(_))) => {
                match scope.map_rule(key).unwrap_or(scope.plain_rule()) {
                    rule if rule.strategy == Strategy::Replace => Ok(thread.modified),
                    rule => self.item(thread, rule),
                }
            }
            (Some(Node::List(modified)), Some(Node::List(current))) => match scope.list_rule(key) {
                Ok(rule) if rule.strategy == Strategy::Merge => {
                    let original = thread.original.and_then(Node::as_list).unwrap_or(List::EMPTY);
                    match self.list([original, modified, current], rule) {
                        // Equal lists need no merging, whether or not they share their nodes.
                        Err(_) if modified == current => Ok(thread.current),
                        merged => merged.map(|list| Some(list.into())),
                    }
                }
                _ => Ok(self.whole(thread)),
            },
            _ => Ok(self.whole(thread)),
        };
        self.conflicts.within(mark, || key.into());
        Ok(value.map_err(|error| error.within(key))?.map(|value| Member { key, value }))
    }

    /// Merges a thread of maps, and takes any other whole.
    fn item(&mut self, thread: Thread<'a>, rule: Rule<'a>) -> Result<Option<Node<'a>>> {
        let (Some(Node::Map(modified)), Some(Node::Map(current))) =
            (thread.modified, thread.current)
        else {
            return Ok(self.whole(thread));
        };
        let original = thread.original.and_then(Node::as_map).unwrap_or(Map::EMPTY);
        Ok(Some(
            self.map(Versions { original, modified, current }, rule.inner, rule.retain_keys)?
                .into(),
        ))
    }

    fn whole(&mut self, Thread { original, modified, current }: Thread<'a>) -> Option<Node<'a>> {
        if modified.or(original).is_none() {
            return current;
        }
        let intended = modified.filter(|value| !value.is_null());
        if self.find_conflicts && current != original && current != intended {
            self.conflicts.add();
        }
        intended
    }

    fn list(&mut self, lists: [List<'a>; 3], rule: Rule<'a>) -> Result<List<'a>> {
        let arena = self.arena;
        let [original, modified, current] = lists;
        let of_maps = matches!(sample_item(current, modified)?, Some(Node::Map(_)));
        let rule = if of_maps { rule } else { Rule { merge_keys: &[], ..rule } };
        let original =
            if modified.is_empty() && current.is_empty() { List::EMPTY } else { original };
        let (count, [in_original, in_modified, in_current]) =
            follow(arena, [original, modified, current], rule)?;
        let mut threads = arena.collect(std::iter::repeat_n([None; 3], count));
        for (version, entries) in [&in_original, &in_modified, &in_current].into_iter().enumerate()
        {
            entries.iter().for_each(|entry| threads[entry.id][version] = Some(entry.node));
        }
        let thread_of = |entry: &Entry<'a>| {
            let [original, modified, current] = threads[entry.id].map(Option::<&Node<'a>>::copied);
            Thread { original, modified, current }
        };

        let added = in_modified.iter().filter(|entry| thread_of(entry).current.is_none());
        let mut entries = arena.vec(count);
        for entry in in_current.iter().chain(added.clone()) {
            let mark = self.conflicts.mark();
            let item = self.item(thread_of(entry), rule);
            self.conflicts.within(mark, || rule.segment_of(*entry.node));
            let item = item.map_err(|error| error.within(rule.segment_of(*entry.node)))?;
            let place = |item: Node<'a>| match item.same(*entry.node) {
                true => *entry,
                false => Entry { node: arena.alloc(item), ..*entry },
            };
            entries.extend(item.map(place));
        }
        // As when a patch is applied, additions to a list of maps count as live in the room that deletions free.
        let live_count = if of_maps { current.len() } else { entries.len() - added.count() };
        let live = Ranks::new(arena, count, entries.iter().take(live_count).map(|entry| entry.id));
        let named = Ranks::new(arena, count, in_modified.iter().map(|entry| entry.id));
        Ok(arena.list(arrange(arena, &entries, &named, &live).iter().map(|entry| *entry.node)))
    }
}

type Entries<'a> = ArenaVec<'a, Entry<'a>>;

/// Gives each item of the three lists the number of its thread, and counts the numbers.
fn follow<'a>(
    arena: &'a Arena,
    lists: [List<'a>; 3],
    rule: Rule<'a>,
) -> Result<(usize, [Entries<'a>; 3])> {
    let mut ids = Ids::new(arena, rule, lists[2].len());
    let mut lists = [ids.entries(lists[0])?, ids.entries(lists[1])?, ids.entries(lists[2])?];
    let mut repeated = arena.collect(std::iter::repeat_n(false, ids.count()));
    for list in &lists {
        let first = ids.ranks(list);
        list.iter()
            .zip(0..)
            .for_each(|(entry, at)| repeated[entry.id] |= first.of(entry.id) != Some(at));
    }
    let mut matcher = Matcher { arena, rule, count: ids.count(), threads: Vec::new() };
    for list in &mut lists {
        matcher.assign(list.iter_mut().filter(|entry| repeated[entry.id]).collect());
    }
    Ok((matcher.count, lists))
}

/// Follows the items that share a merge key from list to list.
struct Matcher<'a> {
    arena: &'a Arena,
    rule: Rule<'a>,
    count: usize,
    /// Every such item so far, with its thread.
    threads: Vec<(Likeness<'a>, usize)>,
}

/// An item's merge key, its key on the server, and its content.
type Likeness<'a> = (usize, Key<'a>, &'a str);

impl<'a> Matcher<'a> {
    /// Items continue the thread of an equal item first, and then the next thread with their keys.
    fn assign(&mut self, entries: Vec<&mut Entry<'a>>) {
        if entries.is_empty() {
            return;
        }
        let likeness = |entry: &&mut Entry<'a>| {
            let content = self.arena.str(&json::write_like_go(*entry.node));
            (entry.id, self.rule.identity_of(self.arena, *entry.node), content)
        };
        let likenesses: Vec<_> = entries.iter().map(likeness).collect();
        let mut chosen = vec![None; entries.len()];
        let mut taken = vec![false; self.count];
        for by_content in [true, false] {
            let blur = |(key, identity, content): Likeness<'a>| {
                (key, identity, if by_content { content } else { "" })
            };
            let mut waiting: HashMap<_, Vec<usize>> = HashMap::default();
            for &(likeness, thread) in self.threads.iter().rev() {
                waiting.entry(blur(likeness)).or_default().push(thread);
            }
            for (choice, &likeness) in
                chosen.iter_mut().zip(&likenesses).filter(|(choice, _)| choice.is_none())
            {
                let Some(threads) = waiting.get_mut(&blur(likeness)) else { continue };
                *choice = std::iter::from_fn(|| threads.pop())
                    .find(|&thread| !std::mem::replace(&mut taken[thread], true));
            }
        }
        for ((entry, likeness), choice) in entries.into_iter().zip(likenesses).zip(chosen) {
            entry.id = choice.unwrap_or(self.count);
            self.count += usize::from(choice.is_none());
            self.threads.push((likeness, entry.id));
        }
    }
}

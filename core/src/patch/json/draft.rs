//! A document that is being edited. Only the containers on the edited paths are copied.

use super::rope::Rope;
use crate::document::hash::KeyIndex;
use crate::document::limits::{MAX_DEPTH, too_deep};
use crate::document::{Arena, Map, Member, Node};
use crate::error::Result;

#[derive(Clone, Copy)]
pub(super) enum Slot<'a> {
    Untouched(Node<'a>),
    /// An index into the draft's open containers.
    Open(usize),
}

pub(super) enum Container<'a> {
    Map(OpenMap<'a>),
    List(Rope<Slot<'a>>),
}

/// An object that is being edited. Removing a member leaves a hole, so that the others keep their
/// positions.
pub(super) struct OpenMap<'a> {
    /// Each with the number of its key.
    members: Vec<Option<(usize, Slot<'a>)>>,
    keys: KeyIndex<&'a str>,
    /// Where in `members` each key stands.
    positions: Vec<Option<u32>>,
    count: usize,
}

impl<'a> OpenMap<'a> {
    fn new(map: Map<'a>) -> Self {
        // Room for some additions.
        let capacity = map.len() + map.len() / 8 + 1;
        let (mut members, mut positions) =
            (Vec::with_capacity(capacity), Vec::with_capacity(capacity));
        let mut keys = KeyIndex::with_capacity(capacity);
        for (member, at) in map.into_iter().zip(0..) {
            members.push(Some((keys.insert(member.key), Slot::Untouched(member.value))));
            positions.push(Some(at));
        }
        Self { members, keys, positions, count: map.len() }
    }

    pub(super) fn get(&self, key: &'a str) -> Option<Slot<'a>> {
        self.members[self.positions[self.keys.find(&key)?]? as usize].map(|(_, slot)| slot)
    }

    pub(super) fn set(&mut self, key: &'a str, slot: Slot<'a>) {
        let number = self.keys.insert(key);
        self.positions.resize(self.keys.len(), None);
        let position = *self.positions[number].get_or_insert(self.members.len() as u32) as usize;
        if position == self.members.len() {
            self.members.push(None);
            self.count += 1;
        }
        self.members[position] = Some((number, slot));
    }

    pub(super) fn remove(&mut self, key: &'a str) -> Option<Slot<'a>> {
        let removed = self.members[self.positions[self.keys.find(&key)?].take()? as usize].take();
        self.count -= 1;
        // Closing the holes keeps a walk over the members in proportion to their number.
        if self.members.len() > 2 * self.count + 8 {
            self.members.retain(Option::is_some);
            for (&(number, _), position) in self.members.iter().flatten().zip(0..) {
                self.positions[number] = Some(position);
            }
        }
        removed.map(|(_, slot)| slot)
    }
}

pub(super) struct Draft<'a> {
    pub(super) arena: &'a Arena,
    pub(super) containers: Vec<Container<'a>>,
}

impl<'a> Draft<'a> {
    /// The index of the container in `slot`, or `None` if it holds a scalar.
    pub(super) fn open(&mut self, slot: Slot<'a>) -> Option<usize> {
        let container = match slot {
            Slot::Open(index) => return Some(index),
            Slot::Untouched(Node::Map(map)) => Container::Map(OpenMap::new(map)),
            Slot::Untouched(Node::List(list)) => Container::List(Rope::new(
                &list.into_iter().map(Slot::Untouched).collect::<Vec<_>>(),
            )),
            Slot::Untouched(_) => return None,
        };
        self.containers.push(container);
        Some(self.containers.len() - 1)
    }

    /// The present value of `slot`. Moves and copies can nest it past the limit.
    pub(super) fn freeze(&self, slot: Slot<'a>) -> Result<Node<'a>> {
        self.freeze_within(slot, MAX_DEPTH)
    }

    fn freeze_within(&self, slot: Slot<'a>, levels: usize) -> Result<Node<'a>> {
        let container = match slot {
            Slot::Untouched(node) if fits(node, levels) => return Ok(node),
            Slot::Open(index) if levels > 0 => &self.containers[index],
            _ => return Err(too_deep()),
        };
        let freeze = |slot| self.freeze_within(slot, levels - 1);
        Ok(match container {
            Container::Map(map) => {
                let mut members = self.arena.vec(map.count);
                for &(number, slot) in map.members.iter().flatten() {
                    members.push(Member { key: map.keys.key(number), value: freeze(slot)? });
                }
                self.arena.finish_map(members).into()
            }
            Container::List(list) => {
                self.arena.finish_list(self.arena.try_collect(list.iter().map(freeze))?).into()
            }
        })
    }
}

fn fits(node: Node<'_>, levels: usize) -> bool {
    match node {
        Node::List(list) => levels > 0 && list.iter().all(|&item| fits(item, levels - 1)),
        Node::Map(map) => levels > 0 && map.iter().all(|member| fits(member.value, levels - 1)),
        _ => true,
    }
}

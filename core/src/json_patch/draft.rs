//! A document that is being edited. Only the containers on the edited paths are copied.

use super::rope::Rope;
use crate::document::hash::HashMap;
use crate::document::limits::{MAX_DEPTH, too_deep};
use crate::document::{Arena, Member, Node};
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

/// Members in order. A removed one leaves a hole.
#[derive(Default)]
pub(super) struct OpenMap<'a> {
    members: Vec<Option<(&'a str, Slot<'a>)>>,
    positions: HashMap<&'a str, usize>,
}

impl<'a> OpenMap<'a> {
    pub(super) fn get(&self, key: &str) -> Option<Slot<'a>> {
        self.members[*self.positions.get(key)?].map(|(_, slot)| slot)
    }

    pub(super) fn set(&mut self, key: &'a str, slot: Slot<'a>) {
        let position = *self.positions.entry(key).or_insert(self.members.len());
        self.members.resize(self.members.len().max(position + 1), None);
        self.members[position] = Some((key, slot));
    }

    pub(super) fn remove(&mut self, key: &str) -> Option<Slot<'a>> {
        let removed = self.members[self.positions.remove(key)?].take();
        // Closing the holes keeps a walk over the members in proportion to their number.
        if self.members.len() > 2 * self.positions.len() + 8 {
            std::mem::take(self)
                .members
                .into_iter()
                .flatten()
                .for_each(|(key, slot)| self.set(key, slot));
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
            Slot::Untouched(Node::Map(map)) => {
                let mut open = OpenMap::default();
                map.iter().for_each(|member| open.set(member.key, Slot::Untouched(member.value)));
                Container::Map(open)
            }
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
                let members = map
                    .members
                    .iter()
                    .flatten()
                    .map(|&(key, slot)| Ok(Member { key, value: freeze(slot)? }));
                self.arena.finish_map(self.arena.try_collect(members)?).into()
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

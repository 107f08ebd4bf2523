//! The way by which an expression reached a value, from which the schema tells the value's size.

use std::cell::RefCell;
use std::rc::Rc;

use super::Size;
use crate::cel::{Declaration, MAX_STRING_BYTES, Shape};

/// No schema is this deep, so a longer trail needs no further turns.
const MAX_TURNS: usize = 256;

#[derive(Clone, Copy)]
pub(super) enum Turn<'c> {
    Field(&'c str),
    Element,
    Key,
    Index,
}

/// It behaves as the Go slice that a server keeps. Trails that branch from one share their spare
/// room, so a later one overwrites an earlier one's last turn. In `x.a.all(y, y in x.b)`, a server
/// may thus count as many turns as `x.b` has items.
#[derive(Clone, Default)]
pub(super) struct Trail<'c> {
    turns: Rc<RefCell<Vec<Turn<'c>>>>,
    length: usize,
}

impl<'c> Trail<'c> {
    pub(super) fn then(&self, turn: Turn<'c>) -> Self {
        if self.length > MAX_TURNS {
            return self.clone();
        }
        let length = self.length + 1;
        let mut turns = self.turns.borrow_mut();
        // A slice's room doubles.
        if self.length == 0 || self.length.is_power_of_two() {
            let copy = [&turns[..self.length], &[turn]].concat();
            return Self { turns: Rc::new(copy.into()), length };
        }
        match turns.get_mut(self.length) {
            Some(shared) => *shared = turn,
            None => turns.push(turn),
        }
        Self { turns: self.turns.clone(), length }
    }

    pub(super) fn size(&self, root: &Declaration, release: u8) -> Option<Size> {
        self.follow(root).map(|data| size_of(data, release))
    }

    pub(super) fn element_size(&self, root: &Declaration, release: u8) -> Option<Size> {
        self.follow(root)?.element().map(|element| size_of(element, release))
    }

    /// A server takes the first turn for `self`, whatever it is. So an item of a list that the rule
    /// built counts as large as `self`.
    fn follow<'d>(&self, root: &'d Declaration) -> Option<&'d Declaration> {
        let mut data = root;
        for turn in self.turns.borrow().get(1..self.length)? {
            data = match (turn, &data.shape) {
                (Turn::Field(name), _) => data.escaped_field(name)?,
                (Turn::Element, _) => data.element()?,
                (Turn::Key, Shape::Map { keys, .. }) => keys,
                (Turn::Key | Turn::Index, _) => return None,
            };
        }
        Some(data)
    }
}

fn size_of(data: &Declaration, release: u8) -> Size {
    Size::up_to(if release < data.bounded_since { MAX_STRING_BYTES } else { data.max_size })
}

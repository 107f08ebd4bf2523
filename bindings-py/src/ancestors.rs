//! The objects and lists that enclose the value that is being read.

use kubepatch::Result;
use kubepatch::internal::{Arena, ArenaVec};
use kubepatch::limits::{MAX_DEPTH, too_deep};

use crate::error::invalid_value;

const SLOTS: usize = 256;

pub(crate) struct Ancestors<'a> {
    addresses: ArenaVec<'a, usize>,
    /// How many of them have each slot. Mostly none has that of a new one, which spares a search.
    counts: [u8; SLOTS],
}

impl<'a> Ancestors<'a> {
    pub(crate) fn new(arena: &'a Arena) -> Self {
        Self { addresses: arena.vec(MAX_DEPTH), counts: [0; SLOTS] }
    }

    #[inline]
    pub(crate) fn have_room(&self) -> bool {
        self.addresses.len() < MAX_DEPTH
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn enter(&mut self, address: usize) -> Result<()> {
        if self.counts[slot(address)] > 0 && self.addresses.contains(&address) {
            return Err(invalid_value("the value contains itself; JSON has no cycles, so copy it"));
        }
        if !self.have_room() {
            return Err(too_deep());
        }
        self.addresses.push(address);
        self.counts[slot(address)] += 1;
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn leave(&mut self) {
        if let Some(address) = self.addresses.pop() {
            self.counts[slot(address)] -= 1;
        }
    }
}

/// An empty dict takes 64 bytes.
#[inline]
fn slot(address: usize) -> usize {
    address / 64 % SLOTS
}

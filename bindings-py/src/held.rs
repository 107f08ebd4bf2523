//! The Python strings whose text a call's trees borrow.

use kubepatch::internal::Arena;
use pyo3::prelude::*;
use pyo3::types::PyString;

/// Keeps them alive, whatever other threads do to the inputs.
#[derive(Default)]
pub(crate) struct Held<'py>(Vec<HeldString<'py>>);

struct HeldString<'py> {
    string: Bound<'py, PyAny>,
    text: *const str,
}

impl<'py> Held<'py> {
    /// Makes room for those of an everyday object.
    pub(crate) fn reserve(&mut self) {
        self.0.reserve(512_usize.saturating_sub(self.0.len()));
    }

    /// `text` is the UTF-8 of `string`.
    #[inline(always)]
    pub(crate) fn hold<'t>(&mut self, string: Borrowed<'_, 'py, PyAny>, text: &'t str) -> &'t str {
        self.0.push(HeldString { string: string.to_owned(), text });
        text
    }

    pub(crate) fn strings<'h>(&'h self, arena: &'h Arena) -> Strings<'h, 'py> {
        if self.0.is_empty() {
            return Strings::default();
        }
        let slots = arena.repeat(0, (4 * self.0.len()).next_power_of_two().min(MAX_SLOTS)).leak();
        for (held, position) in self.0.iter().zip(0..) {
            let slot = slot(held.text, slots.len());
            slots[slot] = position;
        }
        Strings { held: &self.0, slots }
    }
}

const MAX_SLOTS: usize = 1 << 20;

/// Finds most held strings by the address of their text. A result can use them again, which spares
/// decoding, allocating and hashing each.
#[derive(Default)]
pub(crate) struct Strings<'h, 'py> {
    held: &'h [HeldString<'py>],
    /// Positions in `held`. Of two strings with one slot, the later has it.
    slots: &'h [u32],
}

impl<'h, 'py> Strings<'h, 'py> {
    /// A plain `str` with this text.
    #[inline]
    pub(crate) fn get(&self, py: Python<'py>, text: &str) -> Bound<'py, PyAny> {
        self.find(text).map_or_else(|| PyString::new(py, text).into_any(), Bound::clone)
    }

    #[inline]
    pub(crate) fn find(&self, text: &str) -> Option<&'h Bound<'py, PyAny>> {
        let position = *self.slots.get(slot(text, self.slots.len()))?;
        let held = self.held.get(position as usize)?;
        let is_found =
            std::ptr::eq(held.text, text) && held.string.is_exact_instance_of::<PyString>();
        is_found.then_some(&held.string)
    }
}

/// Fibonacci hashing, for a count that is a power of two.
#[inline(always)]
fn slot(text: *const str, count: usize) -> usize {
    ((text.addr() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize
        & count.wrapping_sub(1)
}

//! The keys that JavaScript has numbered. Most objects have the same few hundred.

use std::cell::RefCell;

use wasm_bindgen::prelude::wasm_bindgen;

/// Each key has this much room, so that its address tells its number.
const SLOT_BYTES: usize = 64;

thread_local! {
    static KEYS: RefCell<Keys> = const { RefCell::new(Keys { slots: String::new(), lengths: Vec::new() }) };
}

/// Gives `key`, of at most 64 bytes, the next number.
#[wasm_bindgen]
pub fn add_key(key: &str) {
    KEYS.with_borrow_mut(|keys| {
        keys.slots.push_str(key);
        keys.slots.extend(std::iter::repeat_n(' ', SLOT_BYTES - key.len()));
        keys.lengths.push(key.len());
    });
}

pub(crate) struct Keys {
    slots: String,
    lengths: Vec<usize>,
}

impl Keys {
    pub(crate) fn with<T>(work: impl FnOnce(&Self) -> T) -> T {
        KEYS.with_borrow(work)
    }

    #[inline(always)]
    pub(super) fn get(&self, number: usize) -> &str {
        let start = number * SLOT_BYTES;
        self.slots.get(start..start + self.lengths[number]).expect("the key was added")
    }

    /// The number of a text that [`get`](Self::get) gave.
    #[inline(always)]
    pub(super) fn number_of(&self, text: &str) -> Option<usize> {
        let start = text.as_ptr().addr().wrapping_sub(self.slots.as_ptr().addr());
        let number = start / SLOT_BYTES;
        let is_whole = start.is_multiple_of(SLOT_BYTES) && *self.lengths.get(number)? == text.len();
        is_whole.then_some(number)
    }
}

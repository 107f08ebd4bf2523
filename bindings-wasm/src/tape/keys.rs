//! The keys that JavaScript has numbered. Most objects have the same few hundred.

use std::cell::RefCell;
use std::slice::ChunksExactMut;

use wasm_bindgen::prelude::wasm_bindgen;

/// As many as JavaScript numbers.
const MAX_KEYS: usize = 4096;
/// Each key has this much room, so that its address tells its number.
const SLOT_BYTES: usize = 64;

thread_local! {
    static KEYS: RefCell<Keys> = RefCell::new(Keys::new());
}

/// Gives `key`, of at most 64 bytes, the next number.
#[wasm_bindgen]
pub fn add_key(key: &str) {
    KEYS.with_borrow_mut(|keys| {
        let slot = &mut keys.free_slots.next().expect("there is room for every key")[..key.len()];
        slot.copy_from_slice(key.as_bytes());
        keys.texts.push(str::from_utf8(slot).expect("it was copied from text"));
    });
}

pub(crate) struct Keys {
    texts: Vec<&'static str>,
    first_address: usize,
    free_slots: ChunksExactMut<'static, u8>,
}

impl Keys {
    fn new() -> Self {
        let slots = vec![0; MAX_KEYS * SLOT_BYTES].leak();
        let first_address = slots.as_ptr().addr();
        Self { texts: Vec::new(), first_address, free_slots: slots.chunks_exact_mut(SLOT_BYTES) }
    }

    pub(crate) fn with<T>(work: impl FnOnce(&Self) -> T) -> T {
        KEYS.with_borrow(work)
    }

    #[inline(always)]
    pub(super) fn get(&self, number: usize) -> &'static str {
        self.texts[number]
    }

    /// The number of a text that [`get`](Self::get) gave.
    #[inline(always)]
    pub(super) fn number_of(&self, text: &str) -> Option<usize> {
        let number = text.as_ptr().addr().wrapping_sub(self.first_address) / SLOT_BYTES;
        std::ptr::eq(*self.texts.get(number)?, text).then_some(number)
    }
}

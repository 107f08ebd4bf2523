//! The memory into which JavaScript writes the tape of each request, so that a call allocates and
//! copies nothing on its way in.

use std::cell::RefCell;

use wasm_bindgen::prelude::wasm_bindgen;

thread_local! {
    static INBOX: RefCell<Inbox> = const { RefCell::new(Inbox { bytes: Vec::new(), words: Vec::new() }) };
}

pub(crate) struct Inbox {
    pub(super) bytes: Vec<u8>,
    pub(super) words: Vec<i32>,
}

impl Inbox {
    pub(crate) fn with<T>(work: impl FnOnce(&Self) -> T) -> T {
        INBOX.with_borrow(work)
    }
}

/// Makes room for so many bytes, keeping those that fit, and gives their address.
#[wasm_bindgen]
pub fn resize_inbox_bytes(count: usize) -> *mut u8 {
    INBOX.with_borrow_mut(|inbox| resize(&mut inbox.bytes, count))
}

/// The same for the words.
#[wasm_bindgen]
pub fn resize_inbox_words(count: usize) -> *mut i32 {
    INBOX.with_borrow_mut(|inbox| resize(&mut inbox.words, count))
}

fn resize<T: Copy + Default>(values: &mut Vec<T>, count: usize) -> *mut T {
    values.reserve_exact(count.saturating_sub(values.len()));
    values.resize(count, T::default());
    values.shrink_to_fit();
    values.as_mut_ptr()
}

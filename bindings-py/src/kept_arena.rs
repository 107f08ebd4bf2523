//! An arena that a thread's calls pass on to each other.
//!
//! Freeing one can make glibc shrink the heap, which the next call grows again. That doubles the
//! time of a diff of dicts, in some processes and not in others.

use std::cell::Cell;
use std::ops::Deref;

use kubepatch::internal::Arena;

/// A larger arena is freed.
const MAX_KEPT_BYTES: usize = 1 << 20;

thread_local! {
    /// It is empty during a call, so one that Python code makes meanwhile gets an arena of its own.
    static KEPT: Cell<Arena> = Cell::default();
}

pub(crate) struct KeptArena(Arena);

impl KeptArena {
    pub(crate) fn take() -> Self {
        Self(KEPT.try_with(Cell::take).unwrap_or_default())
    }
}

impl Deref for KeptArena {
    type Target = Arena;

    fn deref(&self) -> &Arena {
        &self.0
    }
}

impl Drop for KeptArena {
    fn drop(&mut self) {
        let mut arena = std::mem::take(&mut self.0);
        if arena.reset() <= MAX_KEPT_BYTES {
            // It fails only while the thread ends.
            let _ = KEPT.try_with(|kept| kept.set(arena));
        }
    }
}

//! An arena that a thread's calls pass on to each other.
//!
//! Freeing one can make glibc shrink the heap, which the next call grows again. That doubles the
//! time of a small call, in some processes and not in others.

use std::cell::Cell;
use std::ops::Deref;

use super::Arena;

/// A larger arena is freed.
const MAX_KEPT_BYTES: usize = 1 << 20;

thread_local! {
    /// It is empty during a call, so one that is made meanwhile gets an arena of its own.
    static KEPT: Cell<Option<Box<Arena>>> = const { Cell::new(None) };
}

/// Dereferences to the arena.
pub struct KeptArena(Option<Box<Arena>>);

impl KeptArena {
    /// For a call on so many bytes of JSON text.
    pub fn for_text(bytes: usize) -> Self {
        let arena = KEPT.try_with(Cell::take).ok().flatten().unwrap_or_default();
        arena.reserve_for_text(bytes);
        Self(Some(arena))
    }
}

impl Deref for KeptArena {
    type Target = Arena;

    #[inline]
    fn deref(&self) -> &Arena {
        self.0.as_ref().expect("only dropping takes the arena")
    }
}

impl Drop for KeptArena {
    fn drop(&mut self) {
        let Some(mut arena) = self.0.take() else { return };
        if arena.reset() <= MAX_KEPT_BYTES {
            // It fails only while the thread ends.
            let _ = KEPT.try_with(|kept| kept.set(Some(arena)));
        }
    }
}

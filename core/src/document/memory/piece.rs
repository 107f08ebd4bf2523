//! Memory from the global allocator.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

use super::{ALIGNMENT, HUGE_PAGE};

pub(super) struct Piece {
    pub(super) start: NonNull<u8>,
    layout: Layout,
}

impl Piece {
    pub(super) fn new(bytes: usize, is_first: bool) -> Self {
        // Huge pages must be aligned. The first piece is not, because glibc would then never reuse it.
        let is_aligned = cfg!(target_os = "linux") && bytes >= HUGE_PAGE && !is_first;
        let layout =
            Layout::from_size_align(bytes.max(1), if is_aligned { HUGE_PAGE } else { ALIGNMENT });
        let layout = layout.unwrap_or_else(|_| alloc::handle_alloc_error(Layout::new::<u8>()));
        // SAFETY: the layout is not empty.
        let start = NonNull::new(unsafe { alloc::alloc(layout) });
        let piece =
            Self { start: start.unwrap_or_else(|| alloc::handle_alloc_error(layout)), layout };
        #[cfg(target_os = "linux")]
        piece.request_huge_pages();
        piece
    }

    /// Faulting fresh memory in 4 KiB at a time takes longer than the work itself.
    #[cfg(target_os = "linux")]
    fn request_huge_pages(&self) {
        let skipped = self.start.addr().get().wrapping_neg() % HUGE_PAGE;
        let length = self.layout.size().saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if length > 0 {
            // SAFETY: the range lies in the piece, and this advice changes neither the contents nor
            // the rights of any memory. A refusal only leaves the pages small.
            unsafe {
                libc::madvise(self.start.add(skipped).as_ptr().cast(), length, libc::MADV_HUGEPAGE)
            };
        }
    }
}

impl Drop for Piece {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it with this layout.
        unsafe { alloc::dealloc(self.start.as_ptr(), self.layout) };
    }
}

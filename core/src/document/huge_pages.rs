//! Asking Linux for huge pages, which needs `unsafe`.
//!
//! An arena for megabytes of input is fresh memory on every call, and faulting it in 4 KiB at a
//! time takes as long as the work itself. docs/performance.md has the measurement.
#![allow(unsafe_code)]

use std::ops::Range;

const HUGE_PAGE: usize = 2 << 20;
/// Smaller pieces are mostly reused by the allocator, and so are in memory already.
const LEAST_BYTES: usize = 8 * HUGE_PAGE;

/// `addresses` are memory that the caller owns.
#[cold]
pub(super) fn request(addresses: Range<usize>) {
    let start = addresses.start.next_multiple_of(HUGE_PAGE);
    let length = addresses.end.saturating_sub(start) / HUGE_PAGE * HUGE_PAGE;
    if length >= LEAST_BYTES {
        // SAFETY: this advice changes neither the contents nor the rights of any memory. A refusal
        // only leaves the pages small.
        unsafe {
            libc::madvise(std::ptr::without_provenance_mut(start), length, libc::MADV_HUGEPAGE)
        };
    }
}

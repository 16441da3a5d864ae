//! Memory for a large mesh's arrays, which spares most of their page faults.
//!
//! An array is written once, and a fault for each 4 KiB of it was a third of preparing a large mesh.
//! So Linux is asked for huge pages where they fit, and for the small ones at either end in one call.

#![allow(
    unsafe_code,
    reason = "advice to Linux is a foreign call, and must come before the first write"
)]

use std::mem::MaybeUninit;

use bytemuck::Pod;

use crate::pool::Pool;

const HUGE_PAGE: usize = 2 << 20;

/// Room for so many items, most of which are about to be written.
pub(super) fn with_capacity<T>(len: usize) -> Vec<T> {
    let mut items = Vec::with_capacity(len);
    advise(items.spare_capacity_mut());
    items
}

/// So many zeros. The allocator's own might be written, on one thread, before any advice is given.
pub(super) fn zeroed<T: Pod + Send>(pool: &mut Pool, len: usize) -> Vec<T> {
    let mut items = with_capacity(len);
    let parts = items.spare_capacity_mut()[..len].chunks_mut(HUGE_PAGE / size_of::<T>());
    pool.for_each(parts, |part| part.fill(MaybeUninit::new(T::zeroed())));
    // SAFETY: so many items were just written.
    unsafe { items.set_len(len) };
    items
}

pub(super) fn copied<T: Copy>(items: &[T]) -> Vec<T> {
    let mut copy = with_capacity(items.len());
    copy.extend_from_slice(items);
    copy
}

/// Advice that is refused, as by an old kernel or one with other sizes of pages, changes nothing.
#[cfg(target_os = "linux")]
fn advise<T>(items: &mut [T]) {
    use libc::{MADV_HUGEPAGE, MADV_POPULATE_WRITE, madvise};

    const PAGE: usize = 4 << 10;
    /// By default, the C library maps nothing smaller by itself.
    const LEAST_BYTES: usize = 128 << 10;

    let (bytes, first) = (size_of_val(items), items.as_mut_ptr());
    if bytes < LEAST_BYTES {
        return;
    }
    let (start, end) = (first.addr().next_multiple_of(PAGE), (first.addr() + bytes) / PAGE * PAGE);
    let huge_start = start.next_multiple_of(HUGE_PAGE).min(end);
    let huge_end = (end / HUGE_PAGE * HUGE_PAGE).max(huge_start);
    for (pages, advice) in [
        (start..huge_start, MADV_POPULATE_WRITE),
        (huge_start..huge_end, MADV_HUGEPAGE),
        (huge_end..end, MADV_POPULATE_WRITE),
    ] {
        // SAFETY: the pages lie within `items`, and neither advice changes what they hold.
        _ = unsafe { madvise(first.with_addr(pages.start).cast(), pages.len(), advice) };
    }
}

#[cfg(not(target_os = "linux"))]
fn advise<T>(_: &mut [T]) {}

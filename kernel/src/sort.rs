//! The one sort that meshes, bins and tiles share.

/// Puts the values into `sorted` by bucket, keeping their order within one. `starts` must be
/// zeros, and ends up holding where each bucket starts.
pub(crate) fn counting_sort<T>(
    entries: impl DoubleEndedIterator<Item = (usize, T)> + Clone,
    starts: &mut [u32],
    sorted: &mut [T],
) {
    spaced_counting_sort(entries.map(|(bucket, value)| (bucket, 1, value)), starts, sorted);
}

/// The same for entries that each take so many places. A value goes in the first of its own.
#[inline(always)]
pub(crate) fn spaced_counting_sort<T>(
    entries: impl DoubleEndedIterator<Item = (usize, u32, T)> + Clone,
    starts: &mut [u32],
    sorted: &mut [T],
) {
    entries.clone().for_each(|(bucket, places, _)| starts[bucket] += places);
    let mut total = 0;
    for start in starts.iter_mut() {
        total += *start;
        *start = total;
    }
    entries.rev().for_each(|(bucket, places, value)| {
        starts[bucket] -= places;
        sorted[starts[bucket] as usize] = value;
    });
}

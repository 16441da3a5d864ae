//! The one sort that meshes, bins and tiles share.

/// Puts the values into `sorted` by bucket, keeping their order within one. `starts` must be
/// zeros, and ends up holding where each bucket starts.
pub(crate) fn counting_sort<T>(
    entries: impl DoubleEndedIterator<Item = (usize, T)> + Clone,
    starts: &mut [u32],
    sorted: &mut [T],
) {
    entries.clone().for_each(|(bucket, _)| starts[bucket] += 1);
    let mut total = 0;
    for start in starts.iter_mut() {
        total += *start;
        *start = total;
    }
    entries.rev().for_each(|(bucket, value)| {
        starts[bucket] -= 1;
        sorted[starts[bucket] as usize] = value;
    });
}

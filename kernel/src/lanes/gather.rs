//! Loads from a place of each lane's own choosing, with one check for all of them.

#![allow(unsafe_code, reason = "a check of each lane's index would cost as much as its load")]

use std::hint::black_box;

use super::{Ints, Lanes, Line, each};

/// For two vectors of `indices`, the word at each and the word after it.
///
/// # Panics
///
/// If any of them is out of range.
#[inline(always)]
pub(crate) fn gather_pairs<L: Lanes>(
    lanes: L,
    words: &[i32],
    indices: &[Line; 2],
) -> [[Ints<L>; 2]; 2] {
    let [first, second] = each!(k in [0, 1] => lanes.load_ints(&indices[k]));
    let last = i32::try_from(words.len()).unwrap_or(i32::MAX) - 2;
    let is_outside = !(first | second).is_not_negative() | first.gt(last) | second.gt(last);
    assert!(!is_outside.any(), "a lane's index is out of range");

    // The compiler would pick each index out of its vector, which is slower than to load it again.
    let [first, second] = black_box(indices);
    // SAFETY: every index was just found to have a word, and another after it.
    let pair =
        |at: i32| unsafe { words.as_ptr().add(at as u32 as usize).cast::<u64>().read_unaligned() };
    let [a, b, c, d] = lanes.rows_to_columns(
        #[inline(always)]
        |lane| bytemuck::cast([pair(first.0[lane]), pair(second.0[lane])]),
    );
    [[a.bits(), b.bits()], [c.bits(), d.bits()]]
}

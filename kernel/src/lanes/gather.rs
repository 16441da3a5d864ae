//! Loads from a place of each lane's own choosing, with one check for all of them.

#![allow(unsafe_code, reason = "a check of each lane's index would cost as much as its load")]

use super::{Ints, LANES, Lanes, each};

impl<L: Lanes> Ints<L> {
    /// The two words at each of these indices, and the two that are `stride` after them.
    ///
    /// # Panics
    ///
    /// If any of them is out of range.
    #[inline(always)]
    pub(crate) fn gather_squares(self, stride: Self, words: &[i32]) -> [[Self; 2]; 2] {
        let (lanes, below) = (self.lanes, self + stride);
        let last = i32::try_from(words.len()).unwrap_or(i32::MAX) - 2;
        let is_outside = !(self | below).is_not_negative() | self.gt(last) | below.gt(last);
        assert!(!is_outside.any(), "a lane's index is out of range");

        let [above, below]: [[u32; LANES]; 2] = each!(indices in [self, below] => indices.store());
        // SAFETY: every index was just found to have a word, and another after it.
        let pair =
            |at: u32| unsafe { words.as_ptr().add(at as usize).cast::<u64>().read_unaligned() };
        let [a, b, c, d] = lanes.rows_to_columns(
            #[inline(always)]
            |lane| bytemuck::cast([pair(above[lane]), pair(below[lane])]),
        );
        [[a.bits(), b.bits()], [c.bits(), d.bits()]]
    }
}

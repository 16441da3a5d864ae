//! Loads from a place of each lane's own choosing.

#![allow(unsafe_code, reason = "a check of each lane's index would cost as much as its load")]

use std::hint::black_box;

use super::{Floats, Ints, Lanes, Line, Vector, each, rarely};

/// For two vectors of `indices`, the word at each and the word after it.
///
/// # Panics
///
/// If any of them is not followed by three more.
#[inline(always)]
pub(crate) fn gather_pairs<L: Lanes>(
    lanes: L,
    words: &[i32],
    indices: [&Line; 2],
) -> [[Ints<L>; 2]; 2] {
    let [first, second] = each!(k in [0, 1] => lanes.load_ints(indices[k]));
    let last = i32::try_from(words.len()).unwrap_or(i32::MAX) - 4;
    let margins = (first | second | last)
        | (lanes.splat_int(last) - first)
        | (lanes.splat_int(last) - second);
    assert!(!lanes.splat_int(0).gt(margins).any(), "a lane's index is out of range");

    each!(k in [0, 1] => {
        // The compiler would pick each index out of its vector, which is slower than to load it again.
        let indices = black_box(indices[k]);
        let [a, b, ..] = lanes.rows_to_columns(
            #[inline(always)]
            // SAFETY: every index was just found to start four words.
            |lane| unsafe { *words.as_ptr().add(indices.0[lane] as u32 as usize).cast() },
        );
        [a.bits(), b.bits()]
    })
}

/// Reads the point at each lane's index.
#[inline(always)]
pub(crate) fn gather_points<L: Vector>(
    lanes: L,
    points: &[[f32; 3]],
    index: impl Fn(usize) -> usize,
) -> [Floats<L>; 3] {
    // One load of four words beats three of one, but the last point has no fourth.
    let last = points.len().saturating_sub(1);
    let [x, y, z, _] = lanes.rows_to_columns(
        #[inline(always)]
        |lane| match index(lane) {
            // SAFETY: another point follows this one.
            index if index < last => unsafe { *points.as_ptr().add(index).cast() },
            index => {
                rarely();
                let [x, y, z] = points[index];
                bytemuck::cast([x, y, z, 0.0])
            }
        },
    );
    [x, y, z]
}

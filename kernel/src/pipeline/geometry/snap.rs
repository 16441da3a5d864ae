//! Snaps screen positions to 256ths of a pixel, and takes the exact areas of snapped triangles.
//!
//! Coverage is decided on integers, so that two triangles agree exactly on an edge that they share.
//! The guard band is 2¹⁴ pixels wide, so a snapped coordinate has 22 bits and an area has 46.

use std::ops::Sub;

use crate::lanes::{Floats, Ints, Mask, Vector, each, three};
use crate::rule::{SNAP, SUBPIXELS};

/// The bits of a snapped coordinate that lie below the pixel.
pub(crate) const SUBPIXEL_BITS: i32 = SUBPIXELS.ilog2() as i32;

const _: () = assert!(f32::from_bits(SNAP.to_bits() + SUBPIXELS as u32) == SNAP + 1.0);

/// One coordinate, as [`Subpixels::snap`] gives it.
#[inline(always)]
pub(crate) fn snap(at: f32) -> i32 {
    (at + SNAP).to_bits() as i32 - SNAP.to_bits() as i32
}

/// Screen coordinates in 24.8 fixed point: in 256ths of a pixel.
#[derive(Clone, Copy)]
pub(crate) struct Subpixels<L: Vector>(pub Ints<L>);

impl<L: Vector> Subpixels<L> {
    /// The nearest to coordinates in the guard band, with ties to even.
    #[inline(always)]
    pub(crate) fn snap(at: Floats<L>) -> Self {
        Self((at + SNAP).bits() - SNAP.to_bits() as i32)
    }

    /// The centres of the pixels that lie so many `steps` after the `first`.
    #[inline(always)]
    pub(crate) fn centers(first: u32, steps: Ints<L>) -> Self {
        Self((steps << SUBPIXEL_BITS) + (first as i32 * SUBPIXELS + SUBPIXELS / 2))
    }

    /// The first pixel whose centre is not before it.
    ///
    /// By the top-left rule, a triangle's pixels run from that of its least coordinate up to, and
    /// not including, that of its greatest.
    #[inline(always)]
    pub(crate) fn first_pixel(self) -> Ints<L> {
        (self.0 + (SUBPIXELS / 2 - 1)) >> SUBPIXEL_BITS
    }
}

impl<L: Vector> Sub for Subpixels<L> {
    type Output = Ints<L>;

    /// The distance, in 256ths of a pixel.
    #[inline(always)]
    fn sub(self, other: Self) -> Ints<L> {
        self.0 - other.0
    }
}

/// Twice the signed area of snapped triangles, in square pixels: the exact value, rounded once.
#[inline(always)]
pub(crate) fn snapped_area<L: Vector>(x: [Floats<L>; 3], y: [Floats<L>; 3]) -> Floats<L> {
    /// An area's last bit, and its 25th: the first that a float cannot hold with it.
    const LOW_UNIT: f32 = 1.0 / (SUBPIXELS * SUBPIXELS) as f32;
    const HIGH_UNIT: f32 = LOW_UNIT * (1 << 24) as f32;
    let [x, y] = each!(axis in [x, y] => three!(corner => axis[corner] + SNAP));
    let products = [(x[1] - x[0]) * (y[2] - y[0]), (x[2] - x[0]) * (y[1] - y[0])];
    let estimate = products[0] - products[1];
    if !(products[0].abs() + products[1].abs()).ge(HIGH_UNIT).any() {
        return estimate;
    }
    // Of an area's 46 bits, wrapping integers get the low 24 right. The estimate is off by less
    // than half of the next one, so it gets the rest.
    let [x, y] = each!(axis in [x, y] => three!(corner => axis[corner].bits()));
    let wrapped = (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0]);
    let low = (wrapped & 0xff_ffff).to_floats() * LOW_UNIT;
    ((estimate - low) * (1.0 / HIGH_UNIT)).round().to_floats() * HIGH_UNIT + low
}

/// -1 or 1, with the sign of each value.
#[inline(always)]
pub(crate) fn sign<L: Vector>(values: Floats<L>) -> Floats<L> {
    ((values.bits() & i32::MIN) | 1_f32.to_bits() as i32).as_floats()
}

/// The triangles that have an area, and do not show the side that is culled.
#[inline(always)]
pub(crate) fn is_facing<L: Vector>(area: Floats<L>, culled_sign: Floats<L>) -> Mask<L> {
    area.abs().gt(area * culled_sign)
}

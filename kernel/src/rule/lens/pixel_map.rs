//! From a place on a plane back to the pixels of a superblock.
//!
//! Over 16 pixels a lens is nearly affine. An affine map keeps what is in a triangle among the images
//! of its corners. So a map that takes every sample close to its own pixel says which pixels a
//! triangle may cover, with no search. How close is measured, so any map is safe.

use bytemuck::Zeroable;
use glam::{Mat2, Vec2};

use super::lattice::SQUARE_SIDE;
use crate::lanes::{Floats, Ints, LANES, Lanes, Line, Vector, each, three};

/// Snapping a sample, and rounding in the map, do less than a move of this far on the plane.
const SLACK: f32 = 1.0 / 64.0;

/// A map is of use if its errors span no more pixels than this.
const WIDEST_ERROR: f32 = 3.0;

#[derive(Clone, Copy, Zeroable)]
pub(crate) struct PixelMap {
    /// For the column and for the row, the factors of x and y.
    factors: [[f32; 2]; 2],
    /// For each, the least and the most that takes the sum of those products to a sample's pixel.
    offsets: [[f32; 2]; 2],
    /// The last column and row that are in the picture.
    last_pixel: [f32; 2],
    is_close: bool,
}

impl PixelMap {
    /// Fits a map to the x and y of a `square`'s corners, and measures it on `samples`.
    #[inline(always)]
    pub(super) fn new<L: Lanes>(
        lanes: L,
        square: [Line; 2],
        samples: &[[Line; 2]; LANES],
        last_pixel: [f32; 2],
    ) -> Self {
        let [a, b, c, d] =
            each!(k in [0, 1, 2, 3] => Vec2::new(square[0].float(k), square[1].float(k)));
        let steps = Mat2::from_cols((b - a) + (d - c), (c - a) + (d - b)) / (2.0 * SQUARE_SIDE);
        let factors = steps.inverse().transpose().to_cols_array_2d();
        let offsets = each!(axis in [0, 1] => {
            let in_block = ((lanes.indices() >> (2 * axis as i32)) & 3).to_floats();
            let [mut least, mut most] = [lanes.splat(f32::INFINITY), lanes.splat(f32::NEG_INFINITY)];
            for (block, [x, y]) in samples.iter().enumerate() {
                let pixels = in_block + (4 * (block >> (2 * axis) & 3)) as f32;
                let offsets = pixels - apply(factors[axis], lanes.load(x), lanes.load(y));
                [least, most] = [offsets.min(least), offsets.max(most)];
            }
            let slack = (factors[axis][0].abs() + factors[axis][1].abs()) * SLACK + SLACK / 16.0;
            [least.least() - slack, most.greatest() + slack]
        });
        let is_close =
            offsets.iter().all(|[low, high]| (0.0..WIDEST_ERROR).contains(&(high - low)));
        Self { factors, offsets, last_pixel, is_close }
    }

    /// Whether it can be asked for [`Self::pixels_under`]. Near a fold it cannot.
    #[inline(always)]
    pub(crate) fn is_close(&self) -> bool {
        self.is_close
    }

    /// The first and the last column, and row, whose samples may be in triangles. If there is none,
    /// a first is after its last.
    #[inline(always)]
    pub(crate) fn pixels_under<L: Vector>(&self, [x, y]: [[Floats<L>; 3]; 2]) -> [[Ints<L>; 2]; 2] {
        each!(axis in [0, 1] => {
            let [a, b, c] = three!(corner => apply(self.factors[axis], x[corner], y[corner]));
            let [low, high] = self.offsets[axis];
            let first = (a.min(b).min(c) + (low + 0.5)).max(0.0);
            let last = (a.max(b).max(c) + (high - 0.5)).min(self.last_pixel[axis]);
            [first.round(), last.round()]
        })
    }
}

#[inline(always)]
fn apply<L: Vector>(factors: [f32; 2], x: Floats<L>, y: Floats<L>) -> Floats<L> {
    x * factors[0] + y * factors[1]
}

//! The depth test and the painting of one block, or one pixel.
//!
//! The earlier of two equally near triangles wins, but keeping each pixel's rank costs a third
//! more, and ties that matter are rare. So a tile is first drawn without ranks, and drawn again
//! with them if it meets one.

use std::hint::select_unpredictable;

use super::Triangles;
use crate::lanes::{Floats, Ints, LANES, Lanes};
use crate::stages::paint::{Planes, RANK};
use crate::stages::tile::{Canvas, PATCH, SPARE_PIXEL, words};

/// One triangle over one block.
pub(super) struct Stroke<L: Lanes> {
    pub triangle: usize,
    pub block: usize,
    /// The pixels' centres, from the triangle's origin.
    pub offset: [Floats<L>; 2],
    /// NaN in the pixels that are not covered, which then lose every comparison.
    pub nearness: Floats<L>,
}

/// Makes `nearness` NaN wherever one of three edge values is negative.
#[inline(always)]
pub(super) fn covered_only<L: Lanes>(nearness: Floats<L>, [a, b, c]: [Ints<L>; 3]) -> Floats<L> {
    (nearness.bits() | (a | b | c) >> 31).as_floats()
}

/// A set of planes that is known when compiling, so that its loops are unrolled.
#[derive(Clone, Copy)]
pub(super) struct Fixed<const FLAT: u8, const SMOOTH: u8>;

impl<const FLAT: u8, const SMOOTH: u8> Brush for Fixed<FLAT, SMOOTH> {
    #[inline(always)]
    fn planes(self) -> Planes {
        Planes { flat: FLAT, smooth: SMOOTH }
    }
}

impl Brush for Planes {
    #[inline(always)]
    fn planes(self) -> Planes {
        self
    }
}

pub(super) trait Brush: Copy {
    fn planes(self) -> Planes;

    /// Paints the pixels that the triangle wins, and returns the block's new nearness.
    #[inline(always)]
    fn stroke<L: Lanes>(
        self,
        triangles: &Triangles,
        stroke: Stroke<L>,
        canvas: &mut Canvas,
    ) -> Floats<L> {
        let (planes, Stroke { triangle, block, offset, nearness }) = (self.planes(), stroke);
        let lanes = nearness.lanes;
        let paint = |plane: usize| triangles.queue.paint[plane][0].int(triangle);
        let old = lanes.load(&canvas.nearness[block]);

        let (mut wins, ties) = (nearness.gt(old), nearness.eq(old));
        if planes != Planes::NONE && ties.any() {
            rarely();
            if planes.has(RANK) {
                wins = wins | (ties & lanes.load_ints(&canvas.planes[RANK][block]).gt(paint(RANK)));
            } else {
                *canvas.has_tie |= planes.is_smooth();
                for plane in planes.flat() {
                    let is_same = lanes.load_ints(&canvas.planes[plane][block]).eq(paint(plane));
                    *canvas.has_tie |= (ties & !is_same).any();
                }
            }
        }

        for plane in planes.flat() {
            lanes
                .splat_int(paint(plane))
                .as_floats()
                .store_where(wins, &mut canvas.planes[plane][block]);
        }
        for plane in planes.smooth() {
            let values = triangles.slopes.smooth((triangle, plane), offset, nearness);
            values.store_where(wins, &mut canvas.planes[plane][block]);
        }
        let nearest = nearness.max(old);
        canvas.nearness[block] = nearest.store();
        canvas.touched[block / PATCH] = true;
        nearest
    }

    /// Paints one covered pixel if the triangle wins it. No plane may be smooth.
    #[inline(always)]
    fn dot(
        self,
        triangles: &Triangles,
        triangle: usize,
        pixel: usize,
        nearness: f32,
        canvas: &mut Canvas,
    ) {
        let planes = self.planes();
        let paint = |plane: usize| triangles.queue.paint[plane][0].int(triangle);
        let old: f32 = bytemuck::cast(words(canvas.nearness)[pixel]);

        let mut wins = nearness > old;
        if planes != Planes::NONE && nearness == old {
            rarely();
            if planes.has(RANK) {
                wins = words(&mut canvas.planes[RANK])[pixel] > paint(RANK);
            } else {
                for plane in planes.flat() {
                    *canvas.has_tie |= words(&mut canvas.planes[plane])[pixel] != paint(plane);
                }
            }
        }

        // A loser paints a pixel that nobody sees, which is cheaper than a branch.
        let at = select_unpredictable(wins, pixel, SPARE_PIXEL);
        for plane in planes.flat() {
            words(&mut canvas.planes[plane])[at] = paint(plane);
        }
        words(canvas.nearness)[at] = bytemuck::cast(nearness);
        canvas.touched[pixel / (PATCH * LANES)] = true;
    }
}

/// Tells the compiler that a branch is rarely taken.
#[cold]
#[inline(always)]
fn rarely() {}

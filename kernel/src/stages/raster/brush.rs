//! The depth test and the painting of one block. The commonest sets of planes have loops of their
//! own.
//!
//! The earlier of two equally near triangles wins, but keeping each pixel's rank costs a third
//! more, and ties that matter are rare. So a tile is first drawn without ranks, and drawn again
//! with them if it meets one.

use super::Triangles;
use crate::lanes::{Floats, Ints, Lanes};
use crate::stages::paint::{LUMA, Planes, RANK};
use crate::stages::tile::{Canvas, PATCH};

/// One triangle over one block.
pub(super) struct Stroke<'a, L: Lanes> {
    pub triangles: &'a Triangles,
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

pub(super) trait Brush: Copy {
    /// Paints the pixels that the triangle wins, and returns the block's new nearness.
    #[inline(always)]
    fn stroke<L: Lanes>(self, stroke: Stroke<L>, canvas: &mut Canvas) -> Floats<L> {
        let old = stroke.nearness.lanes.load(&canvas.nearness[stroke.block]);
        self.paint(&stroke, old, canvas);
        let nearest = stroke.nearness.max(old);
        canvas.nearness[stroke.block] = nearest.store();
        canvas.touched[stroke.block / PATCH] = true;
        nearest
    }

    fn paint<L: Lanes>(self, stroke: &Stroke<L>, old: Floats<L>, canvas: &mut Canvas);
}

#[derive(Clone, Copy)]
pub(super) struct NoPaint;

impl Brush for NoPaint {
    #[inline(always)]
    fn paint<L: Lanes>(self, _: &Stroke<L>, _: Floats<L>, _: &mut Canvas) {}
}

#[derive(Clone, Copy)]
pub(super) struct FlatLuma;

impl Brush for FlatLuma {
    #[inline(always)]
    fn paint<L: Lanes>(self, stroke: &Stroke<L>, old: Floats<L>, canvas: &mut Canvas) {
        let (luma, line) = (stroke.flat(LUMA), &mut canvas.planes[LUMA][stroke.block]);
        let ties = stroke.nearness.eq(old);
        if ties.any() {
            std::hint::cold_path();
            *canvas.has_tie |= (ties & !luma.bits().eq(luma.lanes.load_ints(line))).any();
        }
        luma.store_where(stroke.nearness.gt(old), line);
    }
}

#[derive(Clone, Copy)]
pub(super) struct AnyPaint {
    pub planes: Planes,
    pub is_perspective: bool,
}

impl Brush for AnyPaint {
    #[inline(always)]
    fn paint<L: Lanes>(self, stroke: &Stroke<L>, old: Floats<L>, canvas: &mut Canvas) {
        let Stroke { triangles, triangle, block, offset, nearness } = *stroke;
        let (mut wins, ties) = (nearness.gt(old), nearness.eq(old));
        if ties.any() {
            if self.planes.has(RANK) {
                let ranks = old.lanes.load_ints(&canvas.planes[RANK][block]);
                wins = wins | (ties & ranks.gt(stroke.flat(RANK).bits()));
            } else {
                *canvas.has_tie = true;
            }
        }
        for plane in self.planes.flat() {
            stroke.flat(plane).store_where(wins, &mut canvas.planes[plane][block]);
        }
        for plane in self.planes.smooth() {
            let divisor = self.is_perspective.then_some(nearness);
            let value = triangles.slopes.smooth((triangle, plane), offset, divisor);
            value.store_where(wins, &mut canvas.planes[plane][block]);
        }
    }
}

impl<L: Lanes> Stroke<'_, L> {
    #[inline(always)]
    fn flat(&self, plane: usize) -> Floats<L> {
        let value = self.triangles.queue.paint[plane][0].int(self.triangle);
        self.nearness.lanes.splat_int(value).as_floats()
    }
}

//! The depth test and the painting of one block. The commonest sets of planes have loops of their
//! own.
//!
//! The earlier of two equally near triangles wins, but keeping each pixel's rank costs a third
//! more, and ties that matter are rare. So a tile is first drawn without ranks, and drawn again
//! with them if it meets one.

use super::{Batch, Gradient};
use crate::lanes::{Floats, Lanes, Line, Mask};
use crate::stages::paint::{LUMA, Paint, Planes, RANK};
use crate::stages::tile::Plane;

/// One triangle over one block.
pub(super) struct Stroke<'a, L: Lanes> {
    pub batch: &'a Batch,
    pub paint: &'a Paint,
    pub lane: usize,
    pub block: usize,
    /// The pixels' centres, from the triangle's origin.
    pub offset: [Floats<L>; 2],
    /// `None` if all pixels are covered.
    pub covered: Option<Mask<L>>,
}

/// What a brush writes to.
pub(super) struct Canvas<'a> {
    pub nearness: &'a mut Plane,
    pub planes: &'a mut [Plane],
    pub has_tie: &'a mut bool,
}

pub(super) trait Brush: Copy {
    /// Paints the pixels that the triangle wins, and returns the block's new nearness.
    #[inline(always)]
    fn stroke<L: Lanes>(self, stroke: Stroke<L>, canvas: &mut Canvas) -> Floats<L> {
        let new = stroke.batch.nearness(stroke.lane, stroke.offset);
        let old = new.lanes.load(&canvas.nearness[stroke.block]);
        self.paint(&stroke, new, old, canvas);
        let nearest = match stroke.covered {
            Some(covered) => new.max(old).when(covered, old),
            None => new.max(old),
        };
        canvas.nearness[stroke.block] = nearest.store();
        nearest
    }

    fn paint<L: Lanes>(
        self,
        stroke: &Stroke<L>,
        new: Floats<L>,
        old: Floats<L>,
        canvas: &mut Canvas,
    );
}

#[derive(Clone, Copy)]
pub(super) struct NoPaint;

impl Brush for NoPaint {
    #[inline(always)]
    fn paint<L: Lanes>(self, _: &Stroke<L>, _: Floats<L>, _: Floats<L>, _: &mut Canvas) {}
}

#[derive(Clone, Copy)]
pub(super) struct FlatLuma;

impl Brush for FlatLuma {
    #[inline(always)]
    fn paint<L: Lanes>(
        self,
        stroke: &Stroke<L>,
        new: Floats<L>,
        old: Floats<L>,
        canvas: &mut Canvas,
    ) {
        let (luma, line) = (stroke.flat(LUMA), &mut canvas.planes[LUMA][stroke.block]);
        let ties = stroke.among_covered(new.eq(old));
        if ties.any() {
            std::hint::cold_path();
            *canvas.has_tie |= (ties & !luma.bits().eq(luma.lanes.load_ints(line))).any();
        }
        blend(line, luma, stroke.among_covered(new.gt(old)));
    }
}

#[derive(Clone, Copy)]
pub(super) struct AnyPaint {
    pub planes: Planes,
    pub is_perspective: bool,
}

impl Brush for AnyPaint {
    #[inline(always)]
    fn paint<L: Lanes>(
        self,
        stroke: &Stroke<L>,
        new: Floats<L>,
        old: Floats<L>,
        canvas: &mut Canvas,
    ) {
        let mut wins = stroke.among_covered(new.gt(old));
        let ties = stroke.among_covered(new.eq(old));
        if ties.any() {
            if self.planes.has(RANK) {
                let ranks = new.lanes.load_ints(&canvas.planes[RANK][stroke.block]);
                wins = wins | (ties & ranks.gt(stroke.flat(RANK).bits()));
            } else {
                *canvas.has_tie = true;
            }
        }
        for plane in self.planes.flat() {
            blend(&mut canvas.planes[plane][stroke.block], stroke.flat(plane), wins);
        }
        for plane in self.planes.smooth() {
            let value = stroke.smooth(plane, self.is_perspective, new);
            blend(&mut canvas.planes[plane][stroke.block], value, wins);
        }
    }
}

impl<L: Lanes> Stroke<'_, L> {
    #[inline(always)]
    fn among_covered(&self, pixels: Mask<L>) -> Mask<L> {
        match self.covered {
            Some(covered) => covered & pixels,
            None => pixels,
        }
    }

    #[inline(always)]
    fn flat(&self, plane: usize) -> Floats<L> {
        self.offset[0].lanes.splat_int(self.paint[plane][0].0[self.lane]).as_floats()
    }

    #[inline(always)]
    fn smooth(&self, plane: usize, is_perspective: bool, nearness: Floats<L>) -> Floats<L> {
        let Gradient { slope, least, most } = &self.batch.smooth[plane];
        let (lane, [x, y]) = (self.lane, self.offset);
        let mut change = y * slope.down.float(lane) + x * slope.across.float(lane);
        if is_perspective {
            change = change / nearness;
        }
        // Adding zero turns -0 into 0.
        (change + slope.base.float(lane)).max(least.float(lane)).min(most.float(lane)) + 0.0
    }
}

#[inline(always)]
fn blend<L: Lanes>(line: &mut Line, values: Floats<L>, mask: Mask<L>) {
    *line = values.when(mask, values.lanes.load(line)).store();
}

//! One triangle, against the samples of one block.
//!
//! Edges are evaluated in floats. Snapped coordinates and their differences are exact there, and an
//! edge's value is the difference of two products. Rounding can make those equal, but cannot reverse
//! them. So a value that is not 0 has the right sign, and only one that is needs integers.

use super::{Candidates, Entry, LensSamples, MOST_CROSSED, PLACES};
use crate::DepthKind;
use crate::lanes::{Floats, LANES, Lanes, Line, Mask, each, rarely, stage, three};
use crate::pipeline::geometry::snap::Subpixels;
use crate::pipeline::geometry::transform::{depth_scale, range};
use crate::pipeline::raster::depth_test::{DepthTest, Fragments, covered_only};
use crate::pipeline::raster::queue::Queue;
use crate::pipeline::raster::setup::Triangles;
use crate::pipeline::tile::Tile;
use crate::pipeline::tile::layout::STRIDE;
use crate::rule::{SNAP, TileSamples};

/// Where each block of each superblock is in a tile's buffers.
static BLOCK_AT: [u16; PLACES] = {
    let (mut blocks, mut place) = ([0; PLACES], 0);
    while place < PLACES {
        let [column, row] = TileSamples::place_of(place / LANES, place % LANES);
        blocks[place] = (row * STRIDE + column) as u16;
        place += 1;
    }
    blocks
};

impl Entry {
    /// The x and y of the samples of its block.
    #[inline(always)]
    fn samples(self, tile: &TileSamples) -> &[Line; 2] {
        let place = usize::from(self.place) % PLACES;
        &tile.superblock(place / LANES).samples[place % LANES]
    }
}

impl Candidates {
    /// Finds the samples that each crossed block has covered, and drops the blocks that have none.
    #[inline(always)]
    pub(super) fn cover<L: Lanes>(&mut self, lanes: L, samples: &TileSamples) {
        let mut len = 0;
        for next in 0..self.crossed.len.min(MOST_CROSSED) {
            let entry = self.crossed.entries[next];
            let is_covered = self.covers(lanes, entry.triangle.into(), entry.samples(samples));
            (self.crossed.entries[len], self.coverage[len]) = (entry, is_covered.to_ints().store());
            len += usize::from(is_covered.any());
        }
        self.crossed.len = len;
    }

    /// Draws the samples that `coverage` has set, or without it all that are on the plane.
    #[inline(always)]
    pub(super) fn draw_block<L: Lanes>(
        &self,
        lanes: L,
        test: impl DepthTest,
        (triangles, LensSamples { samples, uniforms }): (&Triangles, LensSamples),
        entry: Entry,
        coverage: Option<&Line>,
        tile: &mut Tile,
    ) {
        let (triangle, place) = (entry.triangle.into(), usize::from(entry.place) % PLACES);
        // A sample that is NaN is on another plane.
        let at = each!(axis in [0, 1] => lanes.load(&entry.samples(samples)[axis]));
        let mut is_drawn = match coverage {
            Some(coverage) => lanes.splat_int(0).gt(lanes.load_ints(coverage)),
            None => at[0].is_number(),
        };

        let plane = triangles.gradients.nearness(lanes, triangle);
        let offset = each!(axis in [0, 1] => plane.offset(axis, at[axis]));
        let nearness = plane.at(offset);
        if self.has_limits
            && let Some([near, far]) = uniforms.sample_limits
        {
            rarely();
            let scale = depth_scale(uniforms, at);
            is_drawn = is_drawn & (nearness * near).le(scale) & (nearness * far).ge(scale);
        }

        let (block, nearness) = (BLOCK_AT[place].into(), covered_only(nearness, !is_drawn));
        let fragments = Fragments { triangle, block, offset, nearness };
        let nearest = test.draw_block(triangles, fragments, &mut tile.framebuffer());
        if coverage.is_none() {
            tile.lens_hi_z.update([place / LANES, place % LANES], nearest, at[0].is_number());
        }
    }

    /// Which samples a triangle covers. Those that are NaN fail every comparison.
    #[inline(always)]
    fn covers<L: Lanes>(&self, lanes: L, triangle: usize, samples: &[Line; 2]) -> Mask<L> {
        let [a, b, c] = self.edge_values(lanes, triangle, samples);
        let mut least = a.min(b).min(c);
        if least.eq(0.0).any() {
            rarely();
            least =
                lanes.load(&stage!(lanes, BreakTies: self.break_ties(lanes, triangle, samples)));
        }
        least.gt(0.0)
    }

    #[inline(always)]
    fn edge_values<L: Lanes>(&self, lanes: L, triangle: usize, at: &[Line; 2]) -> [Floats<L>; 3] {
        let [x, y] = each!(axis in [0, 1] => {
            let snapped = (lanes.load(&at[axis]) + SNAP) - SNAP;
            three!(corner => snapped - self.corners[axis][corner].float(triangle))
        });
        three!(from => x[from] * y[(from + 1) % 3] - y[from] * x[(from + 1) % 3])
    }

    /// 1 for each sample that a triangle covers, and 0 for the others. Where two products round to
    /// one float, they differ by less than 2²², so wrapping integers get their difference right.
    #[inline(always)]
    fn break_ties<L: Lanes>(&self, lanes: L, triangle: usize, samples: &[Line; 2]) -> Line {
        let values = self.edge_values(lanes, triangle, samples);
        let [x, y] = each!(axis in [0, 1] => three!(corner => {
            let corner = lanes.splat(self.corners[axis][corner].float(triangle));
            Subpixels::snap(lanes.load(&samples[axis])) - Subpixels::snap(corner)
        }));
        let [a, b, c] = three!(from => {
            let to = (from + 1) % 3;
            let (a, b) = (y[to] - y[from], x[from] - x[to]);
            let is_top_left = a.gt(0) | (a.eq(0) & b.gt(0));
            let exact = x[from] * y[to] - y[from] * x[to];
            let is_inside = exact.gt(0) | (exact.eq(0) & is_top_left);
            values[from].gt(0.0) | (values[from].eq(0.0) & is_inside)
        });
        lanes.splat(1.0).when(a & b & c, 0.0).store()
    }
}

impl LensSamples<'_> {
    /// Whether a sample of a queued triangle may be outside the limits on depth.
    #[inline(always)]
    pub(super) fn may_pass_limits<L: Lanes>(self, lanes: L, queue: &Queue) -> bool {
        /// Far more than rounding can change a depth's scale by.
        const SLACK: f32 = 1.0 / 1024.0;
        let Some([near, far]) = self.uniforms.sample_limits else { return false };
        // The scale is convex, so it is greatest at a corner of the tile's box. That of z is linear,
        // and so is also least at one, and that of range is never under 1.
        let corners = each!(axis in [0, 1] => {
            let is_first = (lanes.indices() & (1 << axis)).eq(0);
            lanes.splat(self.samples.bounds[axis]).when(is_first, self.samples.bounds[axis + 2])
        });
        let scales = depth_scale(self.uniforms, corners);
        let least = if self.uniforms.depth_kind == DepthKind::Range { 1.0 } else { scales.least() };
        let (least, most) = (least - SLACK, scales.greatest() + SLACK);
        for batch in queue.batches(lanes) {
            let [farthest, nearest] = range(queue.corners(lanes, 2, batch));
            let is_within = (nearest * near).le(least) & (farthest * far).ge(most);
            if queue.live(lanes, batch) & !is_within.bits() != 0 {
                return true;
            }
        }
        false
    }
}

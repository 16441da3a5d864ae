//! Triangles of any size, against the scattered samples of a lens.
//!
//! The samples of a block of pixels still lie close together on their plane, but no sum says which
//! blocks lie under a triangle. So the boxes around them are searched, as a tree with two levels:
//!
//! ```text
//! for each batch of 16 triangles, with a triangle in each lane:
//!     list each superblock of 16 x 16 pixels whose box meets the triangle's
//! for each listed superblock, with one of its 16 blocks in each lane:
//!     list each block whose box meets the triangle's
//!     of a large triangle, drop those outside an edge or behind Hi-Z, and note those inside all
//! for each listed block, with a pixel in each lane:
//!     evaluate the edges and the nearness at its samples, and do the depth test
//! ```
//!
//! As in `small`, each is a flat loop over a list, whose end is not any one triangle's.
//!
//! Edges are evaluated in floats. Snapped coordinates and their differences are exact there, and an
//! edge's value is the difference of two products. Rounding can make those equal, but cannot reverse
//! them. So a value that is not 0 has the right sign, and only one that is needs integers.

use bytemuck::{Pod, Zeroable};

use super::depth_test::{DepthTest, Fragments};
use super::queue::{CAPACITY, Column, Queue};
use super::setup::Triangles;
use crate::lanes::{Floats, LANES, Lanes, Mask, each, set_bits, three};
use crate::pipeline::geometry::snap::Subpixels;
use crate::pipeline::geometry::transform::{depth_scale, range};
use crate::pipeline::tile::Tile;
use crate::pipeline::tile::layout::STRIDE;
use crate::rule::{Rects, SNAP, SUPERBLOCKS, TileSamples, Uniforms};

/// Blocks are drawn once this many are listed, so that Hi-Z is not far out of date.
const WAITING_BLOCKS: usize = 128;

/// A triangle is large if its box is this many times as wide and high, together, as its tile's.
const LARGE_SHARE: f32 = 1.0 / 12.0;

/// A tile's samples on one plane of a lens.
#[derive(Clone, Copy)]
pub(crate) struct LensSamples<'a> {
    pub samples: &'a TileSamples,
    pub uniforms: &'a Uniforms,
}

/// A triangle, with a superblock or one of its blocks.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(4))]
struct Entry {
    block: u8,
    superblock: u8,
    triangle: u16,
}

/// The lists end in spare vectors, since entries are stored 16 at a time.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Candidates {
    /// The snapped x and y of each triangle's corners, clockwise, in pixels.
    corners: [[Column; 3]; 2],
    /// The left, top, right and bottom of its box.
    boxes: [Column; 4],
    superblocks: [Entry; SUPERBLOCKS * CAPACITY + LANES],
    len: usize,
    /// The blocks that an edge may cross, and those that are wholly inside.
    blocks: [[Entry; WAITING_BLOCKS + 2 * LANES]; 2],
}

impl Candidates {
    /// Snaps the corners, and lists the superblocks that each triangle may cover a sample of.
    #[inline(always)]
    pub(super) fn set_up<L: Lanes>(&mut self, lanes: L, queue: &Queue, samples: &TileSamples) {
        self.len = 0;
        for batch in queue.batches(lanes) {
            let area = queue.area.load(lanes, batch);
            let [[left, right], [top, bottom]] = each!(axis in [0, 1] => {
                let at = queue.corners(lanes, axis, batch);
                let [a, b, c] = three!(corner => (at[corner] + SNAP) - SNAP);
                let clockwise = [a, b.when(area.gt(0.0), c), c.when(area.gt(0.0), b)];
                three!(corner => self.corners[axis][corner].store(batch, clockwise[corner]));
                range(clockwise)
            });
            // A triangle that is not drawn gets a box that meets nothing.
            let is_live = area.abs().gt(0.0) & lanes.first(queue.len - batch * LANES);
            let [left, top] = each!(side in [left, top] => side.when(is_live, f32::INFINITY));
            let [right, bottom] =
                each!(side in [right, bottom] => side.when(is_live, f32::NEG_INFINITY));
            let boxes = Rects(each!(side in [left, top, right, bottom] => side.store()));
            each!(side in [0, 1, 2, 3] => self.boxes[side].store(batch, lanes.load(&boxes.0[side])));

            let triangles = (lanes.indices() + (batch * LANES) as i32) << u16::BITS as i32;
            for index in set_bits(samples.meeting(lanes, boxes.bounds(lanes))) {
                let keep = boxes.meeting(lanes, samples.boxes[index / LANES].get(index % LANES));
                let entries = triangles | (index << u8::BITS) as i32;
                entries.compress(keep, &mut self.superblocks[self.len..]);
                self.len += keep.count_ones() as usize;
            }
        }
    }

    #[inline(always)]
    pub(super) fn draw<L: Lanes>(
        &mut self,
        lanes: L,
        test: impl DepthTest,
        triangles: &Triangles,
        lens: LensSamples,
        tile: &mut Tile,
    ) {
        let mut next = 0;
        while next < self.len {
            let [crossed, covered];
            (next, [crossed, covered]) =
                self.list_blocks(lanes, triangles, lens.samples, tile, next);
            for &entry in &self.blocks[1][..covered] {
                self.draw_block(lanes, test, (triangles, lens), entry, false, tile);
            }
            for &entry in &self.blocks[0][..crossed] {
                self.draw_block(lanes, test, (triangles, lens), entry, true, tile);
            }
        }
    }

    /// Lists blocks from the `next` superblock on, until enough are waiting. Returns the superblock
    /// to go on from, and the lengths of the two lists.
    #[inline(always)]
    fn list_blocks<L: Lanes>(
        &mut self,
        lanes: L,
        triangles: &Triangles,
        samples: &TileSamples,
        tile: &Tile,
        mut next: usize,
    ) -> (usize, [usize; 2]) {
        let girth = |[left, top, right, bottom]: [f32; 4]| (right - left) + (bottom - top);
        let (large, mut crossed, mut covered) = (LARGE_SHARE * girth(samples.bounds), 0, 0);
        while next < self.len && crossed + covered < WAITING_BLOCKS {
            let entry = self.superblocks[next];
            let (triangle, superblock) =
                (usize::from(entry.triangle), usize::from(entry.superblock));
            let rect = each!(side in [0, 1, 2, 3] => self.boxes[side].float(triangle));
            let blocks = &samples.superblock(superblock).blocks;
            let entries = lanes.indices() | bytemuck::cast::<_, i32>(entry);

            let mut keep = blocks.meeting(lanes, rect);
            if girth(rect) > large {
                let [reached, whole] = self.try_edges(lanes, triangle, blocks);
                let nearest = triangles.gradients.nearness(lanes, triangle).greatest_in(blocks);
                keep &= (reached & nearest.ge(tile.lens_hi_z.load(lanes, superblock))).bits();
                let whole = keep & whole.bits();
                entries.compress(whole, &mut self.blocks[1][covered..]);
                covered += whole.count_ones() as usize;
                keep ^= whole;
            }
            entries.compress(keep, &mut self.blocks[0][crossed..]);
            crossed += keep.count_ones() as usize;
            next += 1;
        }
        (next, [crossed, covered])
    }

    /// Which of 16 boxes are not wholly outside an edge of a triangle, and which are inside all.
    #[inline(always)]
    fn try_edges<L: Lanes>(&self, lanes: L, triangle: usize, boxes: &Rects) -> [Mask<L>; 2] {
        let [x, y] = each!(axis in [0, 1] => three!(k => self.corners[axis][k].float(triangle)));
        let [left, top, right, bottom] = each!(side in [0, 1, 2, 3] => lanes.load(&boxes.0[side]));
        let [a, b, c] = three!(from => {
            let to = (from + 1) % 3;
            let across = each!(side in [left, right] => (side - x[from]) * (y[from] - y[to]));
            let down = each!(side in [top, bottom] => (side - y[from]) * (x[to] - x[from]));
            let most = across[0].max(across[1]) + down[0].max(down[1]);
            [most, across[0].min(across[1]) + down[0].min(down[1])]
        });
        [a[0].min(b[0]).min(c[0]).ge(0.0), a[1].min(b[1]).min(c[1]).gt(0.0)]
    }

    #[inline(always)]
    fn draw_block<L: Lanes>(
        &self,
        lanes: L,
        test: impl DepthTest,
        (triangles, LensSamples { samples, uniforms }): (&Triangles, LensSamples),
        entry: Entry,
        is_crossed: bool,
        tile: &mut Tile,
    ) {
        let (triangle, place) =
            (entry.triangle.into(), [entry.superblock.into(), entry.block.into()]);
        let [x, y] = &samples.superblock(place[0]).samples[place[1] % LANES];
        let at = [lanes.load(x), lanes.load(y)];
        let mut is_drawn = if is_crossed { self.covers(triangle, at) } else { at[0].is_number() };

        let plane = triangles.gradients.nearness(lanes, triangle);
        let offset = each!(axis in [0, 1] => plane.offset(axis, at[axis]));
        let nearness = plane.at(offset);
        if let Some([near, far]) = uniforms.sample_limits {
            let scale = depth_scale(uniforms, at);
            is_drawn = is_drawn & (nearness * near).le(scale) & (nearness * far).ge(scale);
        }

        let [column, row] = TileSamples::place_of(place[0], place[1]);
        let (block, nearness) = (row * STRIDE + column, nearness.when(is_drawn, f32::NAN));
        let fragments = Fragments { triangle, block, offset, nearness };
        let nearest = test.draw_block(triangles, fragments, &mut tile.framebuffer().0);
        if !is_crossed {
            tile.lens_hi_z.update(place, nearest, at[0].is_number());
        }
    }

    /// Which samples a triangle covers. Those that are NaN fail every comparison.
    #[inline(always)]
    fn covers<L: Lanes>(&self, triangle: usize, at: [Floats<L>; 2]) -> Mask<L> {
        let at = each!(axis in [0, 1] => (at[axis] + SNAP) - SNAP);
        let [x, y] = each!(axis in [0, 1] => {
            three!(corner => at[axis] - self.corners[axis][corner].float(triangle))
        });
        let values = three!(from => x[from] * y[(from + 1) % 3] - y[from] * x[(from + 1) % 3]);
        let least = values[0].min(values[1]).min(values[2]);
        if !least.eq(0.0).any() {
            return least.gt(0.0);
        }

        // Where two products round to one float, they differ by less than 2²², so wrapping integers
        // get their difference right.
        let lanes = least.lanes;
        let [x, y] = each!(axis in [0, 1] => three!(corner => {
            Subpixels::snap(at[axis]) - Subpixels::snap(lanes.splat(self.corners[axis][corner].float(triangle)))
        }));
        let [a, b, c] = three!(from => {
            let to = (from + 1) % 3;
            let (a, b) = (y[to] - y[from], x[from] - x[to]);
            let is_top_left = a.gt(0) | (a.eq(0) & b.gt(0));
            let exact = x[from] * y[to] - y[from] * x[to];
            let is_inside = exact.gt(0) | (exact.eq(0) & is_top_left);
            values[from].gt(0.0) | (values[from].eq(0.0) & is_inside)
        });
        a & b & c
    }
}

//! Triangles of any size, against the scattered samples of a lens.
//!
//! The samples of a block of pixels still lie close together on their plane, but no one sum says which
//! blocks lie under a triangle. So the boxes around them are searched, as a tree with two levels:
//!
//! ```text
//! for each batch of 16 triangles, with a triangle in each lane:
//!     for each superblock of 16 x 16 pixels whose box meets a triangle's:
//!         list the large triangles that do not have it outside an edge
//!         list the small ones that have a pixel under them, by the superblock's `PixelMap`
//! for each large one that is listed, with one of the superblock's 16 blocks in each lane:
//!     list each block that is not outside an edge or behind Hi-Z, and note those inside all
//! for each 16 small ones, with one in each lane:
//!     list the blocks of those pixels
//! for each listed block, with a pixel in each lane:
//!     evaluate the edges at its samples, and drop it if none is covered
//! for each that is left: evaluate the nearness, and do the depth test
//! ```
//!
//! As in `small`, each is a flat loop over a list, whose end is not any one triangle's.

mod block;

use bytemuck::{Pod, Zeroable};

use super::depth_test::DepthTest;
use super::queue::{CAPACITY, Column, Queue};
use super::setup::Triangles;
use crate::lanes::{Ints, LANES, Lanes, Line, each, prefetch, set_bits, stage, three};
use crate::pipeline::geometry::transform::range;
use crate::pipeline::tile::Tile;
use crate::rule::{PixelMap, Rects, SNAP, SUPERBLOCKS, TileSamples, Uniforms};

/// Blocks are drawn once this many are listed, so that Hi-Z is not far out of date.
const WAITING_BLOCKS: usize = 128;

/// A last batch of small triangles may add all its blocks, and entries are stored 16 at a time.
const MOST_CROSSED: usize = WAITING_BLOCKS + LANES * LANES + LANES;

/// A triangle is large if its box is this many times as wide and high, together, as its tile's.
const LARGE_SHARE: f32 = 1.0 / 12.0;

/// The blocks of a tile, and the bits that count them.
const PLACES: usize = SUPERBLOCKS * LANES;
const PLACE_BITS: i32 = PLACES.ilog2() as i32;

/// A tile's samples on one plane of a lens.
#[derive(Clone, Copy)]
pub(crate) struct LensSamples<'a> {
    pub samples: &'a TileSamples,
    pub uniforms: &'a Uniforms,
}

/// A triangle, with a superblock or some of its blocks.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(4))]
struct Entry {
    /// From the lowest bit up: a block, its superblock, and the last block of a small triangle.
    place: u16,
    triangle: u16,
}

/// It ends in a spare vector, since entries are stored 16 at a time.
#[derive(Clone, Copy, Zeroable)]
struct List<const ROOM: usize> {
    entries: [Entry; ROOM],
    len: usize,
}

impl<const ROOM: usize> List<ROOM> {
    #[inline(always)]
    fn push<L: Lanes>(&mut self, entries: Ints<L>, keep: u16) {
        let len = self.len;
        entries.compress(keep, &mut self.entries[len..]);
        self.len = len + keep.count_ones() as usize;
    }
}

#[derive(Clone, Copy, Zeroable)]
pub(super) struct Candidates {
    /// The snapped x and y of each triangle's corners, clockwise, in pixels.
    corners: [[Column; 3]; 2],
    /// What the value of the edge from each corner gains with x, and with y.
    steps: [[Column; 3]; 2],
    /// The left, top, right and bottom of its box.
    boxes: [Column; 4],
    /// Whether each sample must be tried against the limits on depth.
    has_limits: bool,
    /// A bit for each superblock whose samples have been prefetched.
    fetched: u32,
    large: List<{ SUPERBLOCKS * CAPACITY + LANES }>,
    small: List<{ SUPERBLOCKS * CAPACITY + LANES }>,
    /// The blocks that an edge may cross, and those that are wholly inside.
    crossed: List<MOST_CROSSED>,
    covered: List<{ WAITING_BLOCKS + 2 * LANES }>,
    /// For each crossed block, all ones for each sample that is covered.
    coverage: [Line; MOST_CROSSED],
}

impl Candidates {
    /// Snaps the corners, and lists the superblocks that each triangle may cover a sample of.
    #[inline(always)]
    pub(super) fn set_up<L: Lanes>(&mut self, lanes: L, queue: &Queue, lens: LensSamples) {
        let (samples, [left, top, right, bottom]) = (lens.samples, lens.samples.bounds);
        let least_large = LARGE_SHARE * ((right - left) + (bottom - top));
        (self.large.len, self.small.len) = (0, 0);
        self.fetched = 0;
        self.has_limits = lens.may_pass_limits(lanes, queue);
        for batch in queue.batches(lanes) {
            let boxes = self.set_up_batch(lanes, queue, batch);
            let [left, top, right, bottom] = each!(k in [0, 1, 2, 3] => lanes.load(&boxes.0[k]));
            let is_large = ((right - left) + (bottom - top)).gt(least_large).bits();
            let triangles = (lanes.indices() + (batch * LANES) as i32) << u16::BITS as i32;
            for index in set_bits(samples.meeting(lanes, boxes.bounds(lanes))) {
                let rect = samples.boxes[index / LANES].get(index % LANES);
                let (keep, map) = (boxes.meeting(lanes, rect), &samples.superblock(index).map);
                let large = if map.is_close() { keep & is_large } else { keep };
                let entries = triangles | (index * LANES) as i32;
                if large != 0 {
                    prefetch::<4, _>(&samples.superblock(index).blocks.0, 0);
                    self.large.push(entries, large & self.reaching(lanes, batch, rect));
                }
                if large != keep {
                    self.list_small(batch, map, entries, keep ^ large);
                }
            }
        }
    }

    /// Sets the columns of a batch, and returns its boxes.
    #[inline(always)]
    fn set_up_batch<L: Lanes>(&mut self, lanes: L, queue: &Queue, batch: usize) -> Rects {
        let area = queue.area.load(lanes, batch);
        let [[left, right], [top, bottom]] = each!(axis in [0, 1] => {
            let at = queue.corners(lanes, axis, batch);
            let [a, b, c] = three!(corner => (at[corner] + SNAP) - SNAP);
            let at = [a, b.when(area.gt(0.0), c), c.when(area.gt(0.0), b)];
            three!(from => {
                let (here, next) = (at[from], at[(from + 1) % 3]);
                self.corners[axis][from].store(batch, here);
                self.steps[1 - axis][from].store(batch, if axis == 0 { next - here } else { here - next });
            });
            range(at)
        });
        // A triangle that is not drawn gets a box that meets nothing.
        let is_live = area.abs().gt(0.0) & lanes.first(queue.len - batch * LANES);
        Rects(each!(side in [0, 1, 2, 3] => {
            let at = [left, top, right, bottom][side].when(is_live, Rects::NONE[side]);
            self.boxes[side].store(batch, at);
            at.store()
        }))
    }

    /// The triangles of a batch that do not have `rect` wholly outside an edge.
    #[inline(always)]
    fn reaching<L: Lanes>(&self, lanes: L, batch: usize, rect: [f32; 4]) -> u16 {
        let [a, b, c] = three!(edge => {
            let [across, down] = each!(axis in [0, 1] => {
                let step = self.steps[axis][edge].load(lanes, batch);
                let inmost = lanes.splat(rect[axis + 2]).when(step.gt(0.0), rect[axis]);
                (inmost - self.corners[axis][edge].load(lanes, batch)) * step
            });
            across + down
        });
        a.min(b).min(c).ge(0.0).bits()
    }

    /// Lists those to `keep` of a batch that have a pixel under them, with their first and last block.
    #[inline(always)]
    fn list_small<L: Lanes>(&mut self, batch: usize, map: &PixelMap, entries: Ints<L>, keep: u16) {
        let lanes = entries.lanes;
        let corners =
            each!(axis in [0, 1] => three!(k => self.corners[axis][k].load(lanes, batch)));
        let [x, y] = map.pixels_under(corners);
        let [first, last] = each!(end in [0, 1] => (x[end] >> 2) | (y[end] & 12));
        let is_empty = x[0].gt(x[1]) | y[0].gt(y[1]);
        self.small.push(entries | first | (last << PLACE_BITS), keep & !is_empty.bits());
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
        let [mut large, mut small] = [0; 2];
        while large < self.large.len || small < self.small.len {
            [large, small] =
                self.list_blocks(lanes, (triangles, lens.samples), tile, [large, small]);
            for &entry in &self.covered.entries[..self.covered.len] {
                self.draw_block(lanes, test, (triangles, lens), entry, None, tile);
            }
            for (&entry, coverage) in
                self.crossed.entries[..self.crossed.len].iter().zip(&self.coverage)
            {
                self.draw_block(lanes, test, (triangles, lens), entry, Some(coverage), tile);
            }
        }
    }

    /// Lists enough blocks to draw, from these entries of the `large` and the `small` on, and returns
    /// where it stopped. It is apart from `draw` so that it is compiled once for all depth tests.
    fn list_blocks<L: Lanes>(
        &mut self,
        lanes: L,
        (triangles, samples): (&Triangles, &TileSamples),
        tile: &Tile,
        [mut large, mut small]: [usize; 2],
    ) -> [usize; 2] {
        stage!(lanes, ListIrregular: {
            (self.crossed.len, self.covered.len) = (0, 0);
            while large < self.large.len && self.crossed.len + self.covered.len < WAITING_BLOCKS {
                self.list_blocks_of_large(lanes, triangles, samples, tile, large);
                large += 1;
            }
            while small < self.small.len && self.crossed.len < WAITING_BLOCKS {
                self.list_blocks_of_small(lanes, small);
                small += LANES;
            }
        });
        stage!(lanes, CoverIrregular: self.cover(lanes, samples));
        [large, small]
    }

    /// Lists the blocks of one entry for a large triangle.
    #[inline(always)]
    fn list_blocks_of_large<L: Lanes>(
        &mut self,
        lanes: L,
        triangles: &Triangles,
        samples: &TileSamples,
        tile: &Tile,
        index: usize,
    ) {
        let entry = self.large.entries[index];
        let (triangle, superblock) = (entry.triangle.into(), usize::from(entry.place) / LANES);
        let blocks = &samples.superblock(superblock).blocks;
        let rect = each!(side in [0, 1, 2, 3] => self.boxes[side].float(triangle));
        let nearest = triangles.gradients.nearness(lanes, triangle).greatest_in(blocks);
        let is_open = nearest.ge(tile.lens_hi_z.load(lanes, superblock));
        let keep = blocks.meeting(lanes, rect) & is_open.bits();
        if keep == 0 {
            return;
        }
        // A table is too large for the caches, so the samples are sent for while the list grows.
        if self.fetched & 1 << superblock == 0 {
            self.fetched |= 1 << superblock;
            prefetch::<LANES, _>(&samples.superblock(superblock).samples, 0);
        }

        // An edge's value is greatest at the corner of a box that its steps point to.
        let [a, b, c] = three!(edge => {
            let [across, down] = each!(axis in [0, 1] => {
                let (step, from) = (self.steps[axis][edge].float(triangle), self.corners[axis][edge].float(triangle));
                let outmost = axis + 2 * usize::from(step.is_sign_negative());
                each!(side in [outmost ^ 2, outmost] => (lanes.load(&blocks.0[side]) - from) * step)
            });
            [across[0] + down[0], across[1] + down[1]]
        });
        let [most, least] = each!(end in [0, 1] => a[end].min(b[end]).min(c[end]));
        let (reached, whole) = (keep & most.ge(0.0).bits(), keep & least.gt(0.0).bits());
        let entries = lanes.indices() | bytemuck::cast::<_, i32>(entry);
        self.covered.push(entries, whole);
        self.crossed.push(entries, reached & !whole);
    }

    /// Lists the blocks of 16 entries for small triangles, row by row.
    #[inline(always)]
    fn list_blocks_of_small<L: Lanes>(&mut self, lanes: L, first: usize) {
        let mut entries = lanes.load_first(&self.small.entries[first..]).bits();
        let mut keep = lanes.first(self.small.len - first).bits();
        let last = entries >> PLACE_BITS;
        let to_next_row = (entries & 3) - (last & 3) + 4;
        while keep != 0 {
            self.crossed.push(entries, keep);
            let differences = entries ^ last;
            keep &= (differences & 15).gt(0).bits();
            entries = entries + to_next_row.when((differences & 3).eq(0), 1);
        }
    }
}

//! Triangles whose boxes touch a few blocks of 4 x 4 pixels.
//!
//! The plain way is a loop over each triangle's own blocks. Its length changes from one triangle to
//! the next, so it ends in a mispredicted branch, which costs more than the blocks do. Instead the
//! work is done in two loops. The first runs as long as a batch's largest box, and so mispredicts once
//! for a whole batch. The second is one flat list:
//!
//! ```text
//! for each batch of triangles, with a triangle in each lane:
//!     until every lane has left its box:
//!         list the lane's block, unless it is wholly outside an edge
//!         step to the next block of the box, in reading order
//! for each listed block, with a pixel in each lane:
//!     evaluate its triangle's edges and nearness, and do the depth test
//! ```
//!
//! The first loop only spares work: a block that it lists may still have no covered pixel. Its test
//! is the trivial reject of Abrash's "Rasterization on Larrabee" (2009). `setup` explains the edges.
//! Nearness is 1/z, or -z if orthographic, so that greater is nearer.

use bytemuck::{Pod, Zeroable};

use super::depth_test::{DepthTest, Fragments, covered_only};
use super::queue::{BATCHES, CAPACITY};
use super::setup::{Edges, LAST_IN_BLOCK, SMALL_BLOCKS, Triangles};
use crate::lanes::{LANES, Lanes, Pair, Pairs, Vector, each, three};
use crate::pipeline::tile::layout::{BLOCK, BLOCK_X, BLOCK_Y, STRIDE, TILE_HEIGHT, TILE_WIDTH};
use crate::pipeline::tile::{Centers, Tile};

/// A block to draw. As a word it is a [`Pair`] of its first pixel, with its triangle in the upper
/// byte of each half.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(4))]
struct Entry {
    x: u8,
    lane: u8,
    y: u8,
    batch: u8,
}

/// Clears an [`Entry`]'s lane and batch, which leaves its pixel.
const PIXEL_OF_ENTRY: Pair = Pair::both(0xff);

const _: () = assert!(TILE_WIDTH <= 256 && TILE_HEIGHT <= 256 && BATCHES <= 256);

/// The blocks that a queue's small triangles may cover.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Blocks {
    /// It ends in a spare vector, since entries are stored a vector at a time.
    list: [Entry; SMALL_BLOCKS as usize * CAPACITY + LANES],
}

impl Blocks {
    #[inline(always)]
    pub(super) fn draw<L: Lanes>(
        &mut self,
        lanes: L,
        test: impl DepthTest,
        triangles: &Triangles,
        tile: &mut Tile,
    ) {
        let mut len = 0;
        for batch in
            triangles.queue.batches(lanes.native()).filter(|&batch| triangles.small[batch] != 0)
        {
            len = self.list_blocks(lanes.native(), triangles, batch, len);
        }

        count!(SmallBlocks, len);
        let mut framebuffer = tile.framebuffer();
        let Centers { x: center_x, y: center_y } = framebuffer.centers;
        let within_block = Pairs::new(lanes.load_ints(&BLOCK_X), lanes.load_ints(&BLOCK_Y));
        for entry in &self.list[..len] {
            let triangle = usize::from(entry.batch) * L::Native::WIDTH + usize::from(entry.lane);
            // `% TILE_HEIGHT` changes nothing, but spares a check of the index.
            let [column, row] =
                [usize::from(entry.x) / BLOCK, usize::from(entry.y) % TILE_HEIGHT / BLOCK];
            if test.is_closed([column, row]) {
                continue;
            }
            // A block starts at a multiple of 4, so or-ing in a pixel's place within it adds that.
            let pixels = within_block
                | (lanes.splat_int(bytemuck::cast(*entry)).as_pairs() & PIXEL_OF_ENTRY);
            let outside = triangles.outside(triangle, pixels);

            // Nearness is a plane about the triangle's origin. Pixels that are not covered get NaN,
            // which loses the depth test.
            let plane = triangles.gradients.nearness(lanes, triangle);
            let centers = [lanes.load_repeating(&center_x[column]), lanes.load(&center_y[row])];
            let offset = each!(axis in [0, 1] => plane.offset(axis, centers[axis]));
            let (block, nearness) =
                (row * STRIDE + column, covered_only(plane.at(offset), outside));
            test.draw_block(
                triangles,
                Fragments { triangle, block, offset, nearness },
                &mut framebuffer,
            );
        }
    }

    /// Adds the blocks that a batch may cover a pixel of to the first `len`, and returns the total.
    #[inline(always)]
    fn list_blocks<L: Vector>(
        &mut self,
        lanes: L,
        triangles: &Triangles,
        batch: usize,
        mut len: usize,
    ) -> usize {
        let edges = triangles.edges(lanes, batch);
        let Edges { first, last, steps, .. } = edges;
        // For each edge, which of x and y make its value fall as they grow.
        let falls = three!(edge => steps[edge].negative_halves());
        // The `lane` and `batch` bytes of each lane's entry.
        let triangle = Pairs::new(lanes.indices() << 8, lanes.splat_int(batch as i32) << 8);

        // Each lane's block is named by its first pixel, and starts at the top left of its box,
        // rounded down to a multiple of 4.
        let mut block = first & Pair::both(-(BLOCK as i32));
        // Added to a block whose x is cleared, this gives the first block of the box's next row.
        let next_row = Pairs::new(block.x(), lanes.splat_int(BLOCK as i32));
        let mut walking = triangles.small[batch];
        while walking != 0 {
            // The pixels that are in both the block and the box run from `low` to `high`. An edge's
            // value is linear, so it is greatest at a corner of those: at `low` along an axis where
            // it falls, and at `high` along one where it rises. If it is negative even there, then
            // no pixel of the block is inside. The xors pick `low` in the halves that `falls` sets.
            let (low, high) = (block.max(first), (block | LAST_IN_BLOCK).min(last));
            let [a, b, c] = three!(edge => edges.value(edge, high ^ ((low ^ high) & falls[edge])));
            // The sign bit of the three together is set if that of any one is.
            let keep = walking & (a | b | c).is_not_negative().bits();
            (block | triangle).bits().compress(keep, &mut self.list[len..]);
            len += keep.count_ones() as usize;

            // Each lane steps to the right, or to the start of the next row if that leaves its box.
            // It is done once it is below the box: y is the high half, so whole words compare in
            // reading order. Lanes that are done step on, masked by `walking`.
            let to_the_right = block + Pair::new(BLOCK as i32, 0);
            let below = (block & Pair::new(0, -1)) + next_row;
            block = below.when(to_the_right.x().gt(last.x()), to_the_right);
            walking &= !block.is_after(last).bits();
        }
        debug_assert!(len <= (batch + 1) * L::WIDTH * SMALL_BLOCKS as usize);
        len
    }
}

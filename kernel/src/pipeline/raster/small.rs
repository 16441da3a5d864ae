//! Triangles of a few blocks, whose edges fit 16 bits.
//!
//! A loop over each one's own blocks would end in a mispredicted branch, which costs more than the
//! blocks do. So 16 walk their boxes together, a triangle in each lane, and list the blocks that
//! no edge rules out. One flat loop then draws the list.

use bytemuck::Zeroable;

use super::depth_test::{DepthTest, Fragments, covered_only};
use super::queue::CAPACITY;
use super::setup::{SMALL_BLOCKS, Triangles};
use crate::lanes::{LANES, Lanes, each, three};
use crate::pipeline::tile::{BLOCK, BLOCK_X, BLOCK_Y, STRIDE, TILE_HEIGHT, Tile};

#[derive(Clone, Copy, Zeroable)]
pub(super) struct Blocks {
    /// The blocks to draw. Each is a pair of its first column and row, with its triangle's lane in
    /// the column's upper byte and its batch in the row's.
    list: [u32; SMALL_BLOCKS as usize * CAPACITY + LANES],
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
        for batch in triangles.queue.batches().filter(|&batch| triangles.small[batch] != 0) {
            len = self.list_blocks(lanes, triangles, batch, len);
        }

        let (mut framebuffer, [center_x, center_y]) = tile.framebuffer();
        let pattern = lanes.load_ints(&BLOCK_X).pair(lanes.load_ints(&BLOCK_Y));
        for entry in &self.list[..len] {
            let [x, lane, y, batch] = entry.to_le_bytes().map(usize::from);
            let (triangle, column, row) =
                (batch * LANES + lane, x / BLOCK, y % TILE_HEIGHT / BLOCK);
            let pixels = (lanes.splat_int(*entry as i32) | pattern) & 0xff_00ff;
            let edges = three!(edge => {
                let steps = triangles.steps[edge].int(triangle);
                pixels.pair_dot(steps) + triangles.constants[edge].int(triangle)
            });
            let plane = triangles.gradients.nearness(lanes, triangle);
            let centers = [lanes.load(&center_x[column]), lanes.load(&center_y[row])];
            let offset = each!(axis in [0, 1] => plane.offset(axis, centers[axis]));
            let (block, nearness) = (row * STRIDE + column, covered_only(plane.at(offset), edges));
            test.draw_block(
                triangles,
                Fragments { triangle, block, offset, nearness },
                &mut framebuffer,
            );
        }
    }

    /// Adds the blocks that a batch may cover a pixel of to the first `len`, and returns the total.
    #[inline(always)]
    fn list_blocks<L: Lanes>(
        &mut self,
        lanes: L,
        triangles: &Triangles,
        batch: usize,
        mut len: usize,
    ) -> usize {
        let [first, last] =
            each!(pixel in [&triangles.first, &triangles.last] => pixel.load(lanes, batch).bits());
        let steps = three!(edge => triangles.steps[edge].load(lanes, batch).bits());
        let constants = three!(edge => triangles.constants[edge].load(lanes, batch).bits());
        // Ones in each half of a pair along which the edge's value falls.
        let falls = three!(edge => ((steps[edge] << 16) >> 31).pair(steps[edge] >> 31));
        let (triangle, last_column) = (lanes.indices() << 8 | (batch as i32) << 24, last & 0xffff);
        let mut block = first & 0xfc_00fc;
        let next_row = (block & 0xffff) + ((BLOCK as i32) << 16);

        let mut live = triangles.small[batch];
        while live != 0 {
            // Each edge is tried at the pixel of both block and box that is most inside it.
            let (low, high) = (block.pair_max(first), (block | 0x3_0003).pair_min(last));
            let [a, b, c] = three!(edge => {
                (high ^ ((low ^ high) & falls[edge])).pair_dot(steps[edge]) + constants[edge]
            });
            let keep = live & (a | b | c).gt(-1).bits();
            (block | triangle).compress(keep, &mut self.list[len..]);
            len += keep.count_ones() as usize;

            let ends_row = ((block & 0xffff) + BLOCK as i32).gt(last_column);
            block = ((block & !0xffff) + next_row).when(ends_row, block + BLOCK as i32);
            live &= !block.gt(last).bits();
        }
        len
    }
}

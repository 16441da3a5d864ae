//! Triangles of a pixel or two, for which even one block is mostly waste.
//!
//! Sixteen try the few pixels of their boxes together, a triangle in each lane, and list those that
//! they cover with the nearness there. A scalar loop then draws the list.

use bytemuck::Zeroable;

use super::depth_test::DepthTest;
use super::queue::CAPACITY;
use super::setup::{TINY_SIDE, Triangles};
use crate::lanes::{Ints, LANES, Lanes, each, three};
use crate::pipeline::tile::rect::Rect;
use crate::pipeline::tile::{BLOCK, STRIDE, Tile};

const MOST_PIXELS: usize = (TINY_SIDE * TINY_SIDE) as usize * CAPACITY + LANES;

#[derive(Clone, Copy, Zeroable)]
pub(super) struct Pixels {
    /// Pairs of a pixel's place in a plane and its triangle.
    pixels: [u32; MOST_PIXELS],
    nearness: [f32; MOST_PIXELS],
}

impl Pixels {
    #[inline(always)]
    pub(super) fn draw<L: Lanes>(
        &mut self,
        lanes: L,
        test: impl DepthTest,
        triangles: &Triangles,
        tile: &mut Tile,
    ) {
        let mut len = 0;
        for batch in triangles.queue.batches().filter(|&batch| triangles.tiny[batch] != 0) {
            len = self.list(lanes, triangles, batch, tile.rect, len);
        }
        let (mut framebuffer, _) = tile.framebuffer();
        for (&pair, &nearness) in self.pixels[..len].iter().zip(&self.nearness) {
            test.draw_pixel(
                triangles,
                pair as usize >> 16,
                pair as usize & 0xffff,
                nearness,
                &mut framebuffer,
            );
        }
    }

    /// Adds the pixels that a batch covers to the first `len`, and returns the total.
    #[inline(always)]
    fn list<L: Lanes>(
        &mut self,
        lanes: L,
        triangles: &Triangles,
        batch: usize,
        tile: Rect,
        mut len: usize,
    ) -> usize {
        let [first, last] =
            each!(pixel in [&triangles.first, &triangles.last] => pixel.load(lanes, batch).bits());
        let steps = three!(edge => triangles.steps[edge].load(lanes, batch).bits());
        let (across, down) =
            (three!(edge => (steps[edge] << 16) >> 16), three!(edge => steps[edge] >> 16));
        let mut row_edges = three!(edge => {
            first.pair_dot(steps[edge]) + triangles.constants[edge].load(lanes, batch).bits()
        });
        let plane = triangles.gradients.batch(lanes, batch);
        let triangle = (lanes.indices() + (batch * LANES) as i32) << 16;
        let live = triangles.tiny[batch];

        for row in 0..TINY_SIDE {
            let y = (first >> 16) + row;
            let offset_y = plane.offset(1, y.to_floats() + (tile.top as f32 + 0.5));
            let row_start = triangle + (y >> 2).pair_dot((STRIDE * LANES) as i32) + ((y & 3) << 2);
            let mut edges = row_edges;
            for column in 0..TINY_SIDE {
                let x = (first & 0xffff) + column;
                let offset_x = plane.offset(0, x.to_floats() + (tile.left as f32 + 0.5));
                // The edges alone would let a triangle out of the tile.
                let in_box = ((last & 0xffff) - x) | ((last >> 16) - y);
                let covered = live & (edges[0] | edges[1] | edges[2] | in_box).gt(-1).bits();

                (row_start + place_in_row(x)).compress(covered, &mut self.pixels[len..]);
                plane.at([offset_x, offset_y]).bits().compress(covered, &mut self.nearness[len..]);
                len += covered.count_ones() as usize;
                edges = three!(edge => edges[edge] + across[edge]);
            }
            row_edges = three!(edge => row_edges[edge] + down[edge]);
        }
        len
    }
}

/// How far a column's pixel is from the first of its row, in a plane.
#[inline(always)]
fn place_in_row<L: Lanes>(x: Ints<L>) -> Ints<L> {
    ((x & !(BLOCK as i32 - 1)) << 2) + (x & (BLOCK as i32 - 1))
}

//! Triangles of a pixel or two, for which even one block is mostly waste.
//!
//! A block would put one triangle in 16 lanes, of which one or two are covered. Here each lane has a
//! triangle of its own, and all 16 try the 3 x 3 pixels at the corner of their boxes together. The
//! pixels that are covered go on a list, with the nearness there.
//!
//! A scalar loop then does the depth test. Lanes could not: two of them may well want one pixel, and
//! to gather and scatter is slower than this. `setup` explains the edges.

use bytemuck::{Pod, Zeroable};

use super::depth_test::DepthTest;
use super::queue::CAPACITY;
use super::setup::{Edges, TINY_SIDE, Triangles};
use crate::lanes::{LANES, Lanes, three};
use crate::pipeline::tile::Tile;
use crate::pipeline::tile::layout::{SPARE_PIXEL, place_in_row, place_of_row};
use crate::pipeline::tile::rect::Rect;

/// It ends in a spare vector, since entries are stored 16 at a time.
const MOST_PIXELS: usize = (TINY_SIDE * TINY_SIDE) as usize * CAPACITY + LANES;

/// A covered pixel.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(4))]
struct Entry {
    /// Its index among the words of a [`TileBuffer`](crate::pipeline::tile::layout::TileBuffer).
    place: u16,
    triangle: u16,
}

const _: () = assert!(SPARE_PIXEL <= u16::MAX as usize);

/// The pixels that a queue's tiny triangles cover.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Pixels {
    list: [Entry; MOST_PIXELS],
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
            len = self.list_pixels(lanes, triangles, batch, tile.rect, len);
        }
        let (mut framebuffer, _) = tile.framebuffer();
        for (&Entry { place, triangle }, &nearness) in self.list[..len].iter().zip(&self.nearness) {
            test.draw_pixel(triangles, triangle.into(), place.into(), nearness, &mut framebuffer);
        }
    }

    /// Adds the pixels that a batch covers to the first `len`, and returns the total.
    #[inline(always)]
    fn list_pixels<L: Lanes>(
        &mut self,
        lanes: L,
        triangles: &Triangles,
        batch: usize,
        tile: Rect,
        mut len: usize,
    ) -> usize {
        let edges = triangles.edges(lanes, batch);
        let Edges { first, last, steps, .. } = edges;
        let (across, down) =
            (three!(edge => steps[edge].signed_x()), three!(edge => steps[edge].y()));
        let mut row_values = three!(edge => edges.value(edge, first));
        let plane = triangles.gradients.batch(lanes, batch);
        let triangle = (lanes.indices() + (batch * LANES) as i32) << u16::BITS as i32;
        let live = triangles.tiny[batch];

        for row in 0..TINY_SIDE {
            let y = first.y() + row;
            let offset_y = plane.offset(1, y.to_floats() + (tile.top as f32 + 0.5));
            let row_start = triangle + place_of_row(y);
            let mut values = row_values;
            for column in 0..TINY_SIDE {
                let x = first.x() + column;
                let offset_x = plane.offset(0, x.to_floats() + (tile.left as f32 + 0.5));
                // The edges alone would let a triangle out of the tile, so the box is two more.
                let in_box = (last.x() - x) | (last.y() - y);
                let covered =
                    live & (values[0] | values[1] | values[2] | in_box).is_not_negative().bits();

                (row_start + place_in_row(x)).compress(covered, &mut self.list[len..]);
                plane.at([offset_x, offset_y]).bits().compress(covered, &mut self.nearness[len..]);
                len += covered.count_ones() as usize;
                values = three!(edge => values[edge] + across[edge]);
            }
            row_values = three!(edge => row_values[edge] + down[edge]);
        }
        len
    }
}

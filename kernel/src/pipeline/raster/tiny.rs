//! Triangles of a few pixels, for which even one block is mostly waste.
//!
//! A block would put one triangle in 16 lanes, of which one or two are covered. Here each lane has a
//! triangle of its own:
//!
//! ```text
//! for each batch: try the 4 x 4 pixels at the corner of each box, and keep a bit for each that is covered
//! for each batch: until no lane has a bit left, take its lowest, and list that pixel
//! ```
//!
//! `setup` explains the edges, and `pixels` draws the list.

use bytemuck::Zeroable;

use super::depth_test::DepthTest;
use super::pixels::{Owners, Pixels, WAITING_PIXELS};
use super::queue::Column;
use super::setup::{TINY_SIDE, Triangles};
use crate::lanes::{Ints, Pairs, Vector, each, three};
use crate::pipeline::shade::channels::Channels;
use crate::pipeline::tile::Tile;

/// For each triangle of a queue, bit `4·y + x` says whether it covers that pixel of its box.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Coverage(Column);

impl Coverage {
    #[inline(always)]
    pub(super) fn draw<L: Vector>(
        &mut self,
        lanes: L,
        test: impl DepthTest,
        triangles: &Triangles,
        pixels: &mut Pixels,
        tile: &mut Tile,
    ) {
        let mut batches =
            triangles.queue.batches(lanes).filter(|&batch| triangles.tiny[batch] != 0);
        for batch in batches.clone() {
            self.0.store(batch, coverage(lanes, triangles, batch).as_floats());
        }
        let center = tile.rect.first_center();
        loop {
            let mut len = 0;
            while len < WAITING_PIXELS
                && let Some(batch) = batches.next()
            {
                len = self.list_pixels(
                    lanes,
                    test.channels(),
                    triangles,
                    (batch, center),
                    pixels,
                    len,
                );
            }
            pixels.draw(len, test, triangles, tile);
            if len < WAITING_PIXELS {
                return;
            }
        }
    }

    /// Adds the pixels that a batch covers to the first `len`, and returns the total. `center` is that of
    /// the tile's first pixel.
    #[inline(always)]
    fn list_pixels<L: Vector>(
        &self,
        lanes: L,
        channels: Channels,
        triangles: &Triangles,
        (batch, center): (usize, [f32; 2]),
        pixels: &mut Pixels,
        mut len: usize,
    ) -> usize {
        let owners = Owners {
            triangles,
            channels,
            index: lanes.indices() + (batch * L::WIDTH) as i32,
            plane: triangles.gradients.batch(lanes, batch),
            center,
        };
        let (first, mut left) = (triangles.edges(lanes, batch).first, self.0.ints(lanes, batch));
        let mut keep = triangles.tiny[batch] & left.gt(0).bits();
        while keep != 0 {
            let rest = left & (left - 1);
            // As a float, the lowest bit has its own number in the exponent.
            let bit = ((left - rest).to_floats().bits() - 1_f32.to_bits() as i32) >> 23;
            len = pixels.push(
                len,
                &owners,
                #[inline(always)]
                |column| column.load(lanes, batch),
                [first.x() + (bit & 3), first.y() + (bit >> 2)],
                keep,
            );
            (left, keep) = (rest, keep & rest.gt(0).bits());
        }
        len
    }
}

/// Which of the 4 x 4 pixels from the first of its box each triangle of a batch covers.
///
/// A tiny triangle's steps are under 5·256, and no such pixel is 9 from a corner, so an edge's values
/// fit 16 bits. The low half of each lane walks the top two rows, while the high half walks the others.
#[inline(always)]
fn coverage<L: Vector>(lanes: L, triangles: &Triangles, batch: usize) -> Ints<L> {
    let edges = triangles.edges(lanes, batch);
    let across = three!(edge => Pairs::both(edges.steps[edge].bits()));
    let down = three!(edge => Pairs::both(edges.steps[edge].y()));
    let top = three!(edge => {
        let value = edges.value(edge, edges.first);
        Pairs::new(value, value + (edges.steps[edge].y() << 1))
    });
    let mut outside = lanes.splat_int(0);
    each!(row in [(0, top), (1, three!(edge => top[edge] + down[edge]))] => {
        let mut values = row.1;
        for column in 0..TINY_SIDE {
            // The sign bit of the three together is set if that of any one is.
            let (signs, bit) = ((values[0] | values[1] | values[2]).bits(), TINY_SIDE * row.0 + column);
            outside = outside | ((signs >> (15 - bit)) & (0x1_0001 << bit));
            values = three!(edge => values[edge] + across[edge]);
        }
    });
    ((outside | (outside >> 8)) & 0xffff) ^ 0xffff
}

//! Triangles of a few pixels, for which even one block is mostly waste.
//!
//! A block would put one triangle in 16 lanes, of which one or two are covered. Here each lane has a
//! triangle of its own:
//!
//! ```text
//! for each batch: try the 4 x 4 pixels at the corner of each box, and keep a bit for each that is covered
//! for each batch: until no lane has a bit left, take its lowest, and list that pixel with its nearness
//! for each listed pixel: do the depth test
//! ```
//!
//! The last loop is scalar. Lanes could not do it: two of them may well want one pixel, and to gather
//! and scatter is slower than this. `setup` explains the edges.

use bytemuck::{Pod, Zeroable};

use super::depth_test::DepthTest;
use super::queue::Column;
use super::setup::{TINY_SIDE, Triangles};
use crate::lanes::{Ints, LANES, Pairs, Vector, each, three};
use crate::pipeline::shade::channels::{CHANNELS, Channels};
use crate::pipeline::tile::Tile;
use crate::pipeline::tile::layout::{BLOCKS, place_in_row, place_of_row};

/// Pixels are drawn once this many are listed, while the list is still in the L1 cache.
const WAITING_PIXELS: usize = 256;

/// The last batch may add all its pixels, and entries are stored a vector at a time.
const MOST_PIXELS: usize = WAITING_PIXELS + (TINY_SIDE * TINY_SIDE) as usize * LANES + LANES;

/// A covered pixel.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(4))]
struct Entry {
    /// Its index among the words of a [`TileBuffer`](crate::pipeline::tile::layout::TileBuffer).
    place: u16,
    triangle: u16,
}

const _: () = assert!(BLOCKS * LANES <= 1 << u16::BITS);

/// The pixels that a queue's tiny triangles cover.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Pixels {
    /// For each triangle, bit `4·y + x` says whether it covers that pixel of its box.
    coverage: Column,
    list: [Entry; MOST_PIXELS],
    nearness: [f32; MOST_PIXELS],
    smooth: [[i32; MOST_PIXELS]; CHANNELS],
}

impl Pixels {
    #[inline(always)]
    pub(super) fn draw<L: Vector>(
        &mut self,
        lanes: L,
        test: impl DepthTest,
        triangles: &Triangles,
        tile: &mut Tile,
    ) {
        let mut batches =
            triangles.queue.batches(lanes).filter(|&batch| triangles.tiny[batch] != 0);
        for batch in batches.clone() {
            self.coverage.store(batch, coverage(lanes, triangles, batch).as_floats());
        }
        let center = [tile.rect.left as f32 + 0.5, tile.rect.top as f32 + 0.5];
        loop {
            let mut len = 0;
            while len < WAITING_PIXELS
                && let Some(batch) = batches.next()
            {
                len = self.list_pixels(lanes, test.channels(), triangles, (batch, center), len);
            }
            count!(TinyPixels, len);
            let (mut framebuffer, _) = tile.framebuffer();
            for (index, &Entry { place, triangle }) in self.list[..len].iter().enumerate() {
                let values = (self.nearness[index], |channel: usize| self.smooth[channel][index]);
                test.draw_pixel(triangles, triangle.into(), place.into(), values, &mut framebuffer);
            }
            if len < WAITING_PIXELS {
                return;
            }
        }
    }

    /// Adds the pixels that a batch covers to the first `len`, and returns the total. `center` is that of
    /// the tile's first pixel.
    #[inline(always)]
    fn list_pixels<L: Vector>(
        &mut self,
        lanes: L,
        channels: Channels,
        triangles: &Triangles,
        (batch, center): (usize, [f32; 2]),
        mut len: usize,
    ) -> usize {
        let (first, plane) =
            (triangles.edges(lanes, batch).first, triangles.gradients.batch(lanes, batch));
        let triangle = (lanes.indices() + (batch * L::WIDTH) as i32) << u16::BITS as i32;
        let mut left = self.coverage.ints(lanes, batch);
        let mut keep = triangles.tiny[batch] & left.gt(0).bits();
        while keep != 0 {
            let rest = left & (left - 1);
            // As a float, the lowest bit has its own number in the exponent.
            let bit = ((left - rest).to_floats().bits() - 1_f32.to_bits() as i32) >> 23;
            let [x, y] = [first.x() + (bit & 3), first.y() + (bit >> 2)];
            let offset = each!(axis in [0, 1] => plane.offset(axis, [x, y][axis].to_floats() + center[axis]));
            let nearness = plane.at(offset);

            // The bound changes nothing, but spares a check of each index.
            let at = len.min(MOST_PIXELS - LANES);
            (triangle + place_of_row(y) + place_in_row(x)).compress(keep, &mut self.list[at..]);
            nearness.bits().compress(keep, &mut self.nearness[at..]);
            for channel in channels.smooth() {
                let values = triangles.gradients.smooth(
                    channel,
                    #[inline(always)]
                    |column| column.load(lanes, batch),
                    offset,
                    nearness,
                );
                values.bits().compress(keep, &mut self.smooth[channel][at..]);
            }
            len += keep.count_ones() as usize;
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

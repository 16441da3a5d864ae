//! A list of single covered pixels, for triangles that would leave most of a block's lanes idle.
//!
//! Lanes work out each pixel's place and values, and a scalar loop does the depth test. Lanes could
//! not do that: two of them may well want one pixel, and to gather and scatter is slower than this.

use bytemuck::{Pod, Zeroable};

use super::depth_test::DepthTest;
use super::gradients::Nearness;
use super::queue::Column;
use super::setup::{TINY_SIDE, Triangles};
use crate::lanes::{Floats, Ints, LANES, Vector, each};
use crate::pipeline::shade::channels::{CHANNELS, Channels};
use crate::pipeline::tile::Tile;
use crate::pipeline::tile::layout::{BLOCKS, place_in_row, place_of_row};

/// Pixels are drawn once this many are listed, while the list is still in the L1 cache.
pub(super) const WAITING_PIXELS: usize = 256;

/// A last batch of tiny triangles may add all its pixels, and entries are stored a vector at a time.
const MOST_PIXELS: usize = WAITING_PIXELS + (TINY_SIDE * TINY_SIDE) as usize * LANES + LANES;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(4))]
struct Entry {
    /// Its index among the words of a [`TileBuffer`](crate::pipeline::tile::layout::TileBuffer).
    place: u16,
    triangle: u16,
}

const _: () = assert!(BLOCKS * LANES <= 1 << u16::BITS);

#[derive(Clone, Copy, Zeroable)]
pub(super) struct Pixels {
    list: [Entry; MOST_PIXELS],
    nearness: [f32; MOST_PIXELS],
    smooth: [[i32; MOST_PIXELS]; CHANNELS],
}

/// Each lane's triangle, for working out its pixels.
pub(super) struct Owners<'a, L: Vector> {
    pub triangles: &'a Triangles,
    pub channels: Channels,
    pub index: Ints<L>,
    pub plane: Nearness<L>,
    /// The centre of the tile's first pixel.
    pub center: [f32; 2],
}

impl Pixels {
    /// Adds the lanes that `keep` names to the first `len` pixels, and returns the total. `read` takes
    /// each lane's own triangle from a column.
    #[inline(always)]
    pub(super) fn push<L: Vector>(
        &mut self,
        len: usize,
        owners: &Owners<L>,
        read: impl Fn(&Column) -> Floats<L> + Copy,
        [x, y]: [Ints<L>; 2],
        keep: u16,
    ) -> usize {
        let &Owners { triangles, channels, index, plane, center } = owners;
        let offset =
            each!(axis in [0, 1] => plane.offset(axis, [x, y][axis].to_floats() + center[axis]));
        let nearness = plane.at(offset);

        // The bound changes nothing, but spares a check of each index.
        let at = len.min(MOST_PIXELS - LANES);
        let entries = (index << u16::BITS as i32) + place_of_row(y) + place_in_row(x);
        entries.compress(keep, &mut self.list[at..]);
        nearness.bits().compress(keep, &mut self.nearness[at..]);
        for channel in channels.smooth() {
            let values = triangles.gradients.smooth(channel, read, offset, nearness);
            values.bits().compress(keep, &mut self.smooth[channel][at..]);
        }
        len + keep.count_ones() as usize
    }

    /// Draws the first `len` pixels.
    #[inline(always)]
    pub(super) fn draw(
        &self,
        len: usize,
        test: impl DepthTest,
        triangles: &Triangles,
        tile: &mut Tile,
    ) {
        count!(SinglePixels, len);
        let mut framebuffer = tile.framebuffer();
        for (index, &Entry { place, triangle }) in self.list[..len].iter().enumerate() {
            let values = (self.nearness[index], |channel: usize| self.smooth[channel][index]);
            test.draw_pixel(triangles, triangle.into(), place.into(), values, &mut framebuffer);
        }
    }
}

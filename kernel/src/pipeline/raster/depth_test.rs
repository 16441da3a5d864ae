//! The depth test, for one block or one pixel: the nearer triangle's values replace the pixel's.
//!
//! The earlier of two equally near triangles wins, but triangles arrive from near to far, not in scene
//! order. Keeping each pixel's rank in that order would settle it, but costs a third more, and ties that
//! matter are rare. So a tile is first drawn without ranks. If it meets a tie between triangles whose
//! values differ, it says so, and is drawn again with them.
//!
//! The whole block is selected and stored whether or not a pixel wins, since a branch on that could not
//! be predicted.

use super::setup::Triangles;
use crate::lanes::{Floats, LANES, Lanes, Mask, Vector, rarely};
use crate::pipeline::shade::channels::{Channels, RANK};
use crate::pipeline::tile::Framebuffer;
use crate::pipeline::tile::layout::words;

/// One triangle over one block.
#[derive(Clone, Copy)]
pub(super) struct Fragments<L: Lanes> {
    pub triangle: usize,
    pub block: usize,
    /// The pixels' centres, from the triangle's origin.
    pub offset: [Floats<L>; 2],
    /// NaN in the pixels that are not covered, which then lose every comparison.
    pub nearness: Floats<L>,
}

/// Makes `nearness` NaN in the lanes that are `outside`.
#[inline(always)]
pub(super) fn covered_only<L: Vector>(nearness: Floats<L>, outside: Mask<L>) -> Floats<L> {
    (nearness.bits() | outside.to_ints()).as_floats()
}

/// A set of channels that is known when compiling, so that its loops are unrolled.
#[derive(Clone, Copy)]
pub(super) struct Fixed<const FLAT: u16, const SMOOTH: u16>;

impl<const FLAT: u16, const SMOOTH: u16> DepthTest for Fixed<FLAT, SMOOTH> {
    #[inline(always)]
    fn channels(self) -> Channels {
        Channels { flat: FLAT, smooth: SMOOTH }
    }
}

impl DepthTest for Channels {
    #[inline(always)]
    fn channels(self) -> Channels {
        self
    }
}

/// The depth test for some set of channels.
pub(super) trait DepthTest: Copy {
    /// Whether [`DepthTest::draw_block`] may leave fragments out. Then all must go through it.
    const DISCARDS: bool = false;

    fn channels(self) -> Channels;

    /// Whether nothing can be drawn in the block at this column and row.
    #[inline(always)]
    fn is_closed(self, _: [usize; 2]) -> bool {
        false
    }

    /// Writes the pixels that the triangle wins, and returns a nearness that the block is now no
    /// farther than.
    #[inline(always)]
    fn draw_block<L: Lanes>(
        self,
        triangles: &Triangles,
        fragments: Fragments<L>,
        framebuffer: &mut Framebuffer,
    ) -> Floats<L> {
        let Fragments { triangle, block, offset, nearness } = fragments;
        let (lanes, channels) = (nearness.lanes, self.channels());
        let value = |channel: usize| triangles.queue.attributes[channel][0].int(triangle);
        let old = lanes.load(&framebuffer.nearness[block]);

        let (mut wins, ties) = (nearness.gt(old), nearness.eq(old));
        if channels != Channels::NONE && ties.any() {
            rarely();
            if channels.has(RANK) {
                let is_earlier =
                    lanes.load_ints(&framebuffer.channels[RANK][block]).gt(value(RANK));
                wins = wins | (ties & is_earlier);
            } else {
                *framebuffer.has_tie |= channels.is_smooth();
                for channel in channels.flat() {
                    let is_same =
                        lanes.load_ints(&framebuffer.channels[channel][block]).eq(value(channel));
                    *framebuffer.has_tie |= (ties & !is_same).any();
                }
            }
        }

        count!(Blocks, 1);
        count!(CoveredLanes, nearness.is_number().bits().count_ones());
        count!(WinningBlocks, wins.any());
        for channel in channels.flat() {
            lanes
                .splat_int(value(channel))
                .as_floats()
                .store_where(wins, &mut framebuffer.channels[channel][block]);
        }
        for channel in channels.smooth() {
            let values = triangles.smooth(triangle, channel, offset, nearness);
            values.store_where(wins, &mut framebuffer.channels[channel][block]);
        }
        let nearest = nearness.max(old);
        framebuffer.nearness[block] = nearest.store();
        framebuffer.touched[block] = true;
        nearest
    }

    /// The same for a block in which the triangle is known to win every pixel.
    #[inline(always)]
    fn fill_block<L: Lanes>(
        self,
        triangles: &Triangles,
        Fragments { triangle, block, offset, nearness }: Fragments<L>,
        framebuffer: &mut Framebuffer,
    ) -> Floats<L> {
        for channel in self.channels().flat() {
            let value = triangles.queue.attributes[channel][0].int(triangle);
            framebuffer.channels[channel][block] = nearness.lanes.splat_int(value).store();
        }
        for channel in self.channels().smooth() {
            let values = triangles.smooth(triangle, channel, offset, nearness);
            framebuffer.channels[channel][block] = values.store();
        }
        framebuffer.nearness[block] = nearness.store();
        framebuffer.touched[block] = true;
        nearness
    }

    /// Writes one covered pixel if the triangle wins it. `smooth` gives each smooth channel's value.
    #[inline(always)]
    fn draw_pixel(
        self,
        triangles: &Triangles,
        triangle: usize,
        pixel: usize,
        (nearness, smooth): (f32, impl Fn(usize) -> i32),
        framebuffer: &mut Framebuffer,
    ) {
        let channels = self.channels();
        let value = |channel: usize| triangles.queue.attributes[channel][0].int(triangle);
        let old: f32 = bytemuck::cast(words(framebuffer.nearness)[pixel]);

        // Most single pixels win, so here a branch measured faster than a selection.
        if nearness > old {
            words(framebuffer.nearness)[pixel] = bytemuck::cast(nearness);
            framebuffer.touched[pixel / LANES] = true;
        } else if channels == Channels::NONE || nearness != old {
            return;
        } else if !channels.has(RANK) {
            rarely();
            let mut differs = |it: usize| words(&mut framebuffer.channels[it])[pixel] != value(it);
            *framebuffer.has_tie |= channels.is_smooth() || channels.flat().any(&mut differs);
            return;
        } else if words(&mut framebuffer.channels[RANK])[pixel] <= value(RANK) {
            return;
        }
        channels.flat().for_each(|it| words(&mut framebuffer.channels[it])[pixel] = value(it));
        channels.smooth().for_each(|it| words(&mut framebuffer.channels[it])[pixel] = smooth(it));
    }
}

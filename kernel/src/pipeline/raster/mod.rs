//! Draws a queue of triangles into a tile.
//!
//! `channels` sets them up in lanes. Then each takes one of three ways to its pixels, by its size:
//! `tiny`, `small` or `large`. A `test` tests and paints them.
//!
//! An edge is a test on a pixel's whole column and row in the tile: `a·i + b·j + c >= 0`.
//! The half pixel, the 256ths and the top-left rule are all folded into `c`.

mod depth_test;
mod gradients;
mod large;
pub(crate) mod queue;
mod setup;
mod small;
mod tiny;

use bytemuck::Zeroable;

use self::depth_test::{DepthTest, Fixed};
use self::queue::Queue;
use self::setup::{SizeClasses, Triangles};
use super::shade::channels::{Channels, FACE, LUMA, OBJECT};
use super::tile::Tile;
use crate::lanes::{Lanes, enabled};
use crate::rule::Screen;

#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Rasterizer {
    triangles: Triangles,
    tiny: tiny::Pixels,
    blocks: small::Blocks,
    cells: large::Cells,
}

impl Rasterizer {
    #[inline(always)]
    pub(crate) fn queue(&mut self) -> &mut Queue {
        &mut self.triangles.queue
    }

    /// Draws the queue, each of whose triangles has a pixel of the tile in its box.
    #[inline(always)]
    pub(crate) fn draw<L: Lanes>(
        &mut self,
        lanes: L,
        screen: &Screen,
        channels: Channels,
        tile: &mut Tile,
    ) {
        let classes = self.triangles.classify(lanes, tile.rect, !channels.is_smooth());
        self.triangles.gradients.set_up(lanes, screen, channels, &self.triangles.queue);
        if classes.tiny || classes.small {
            for batch in self.triangles.queue.batches() {
                self.triangles.set_up_edges(lanes, batch, tile.rect);
            }
        }

        const SHADE: u8 = 1 << LUMA;
        const SHADE_AND_IDS: u8 = SHADE | 1 << FACE | 1 << OBJECT;
        match (channels.flat, channels.smooth) {
            (0, 0) => self.draw_with(lanes, Fixed::<0, 0>, classes, tile),
            (SHADE, 0) => self.draw_with(lanes, Fixed::<SHADE, 0>, classes, tile),
            (0, SHADE) => self.draw_with(lanes, Fixed::<0, SHADE>, classes, tile),
            (SHADE_AND_IDS, 0) => self.draw_with(lanes, Fixed::<SHADE_AND_IDS, 0>, classes, tile),
            _ => self.draw_with(lanes, channels, classes, tile),
        }
    }

    #[inline(always)]
    fn draw_with<L: Lanes>(
        &mut self,
        lanes: L,
        test: impl DepthTest,
        classes: SizeClasses,
        tile: &mut Tile,
    ) {
        let Self { triangles, tiny, blocks, cells } = self;
        if classes.large {
            enabled!(lanes, cells.draw(lanes, test, triangles, tile));
        }
        if classes.small {
            enabled!(lanes, blocks.draw(lanes, test, triangles, tile));
        }
        if classes.tiny {
            enabled!(lanes, tiny.draw(lanes, test, triangles, tile));
        }
    }
}

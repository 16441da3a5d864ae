//! Draws a queue of screen triangles into a tile.
//!
//! `setup` finds each triangle's box, edges and `gradients`, 16 triangles at a time. No one loop suits
//! every size of triangle, so each then goes one of three ways, all of which end in the `depth_test`:
//!
//! | Way | For a box of up to | A lane is first | And then |
//! |---|---|---|---|
//! | `tiny` | 3 x 3 pixels | A triangle, which lists its covered pixels | (a scalar loop) |
//! | `small` | 40 blocks | A triangle, which lists the blocks that it may cover | A pixel of a block |
//! | `large` | The tile | A cell, which is tried against the edges and Hi-Z | A pixel of a block |
//!
//! Triangles are not drawn in scene order, and need not be: a pixel's nearness depends on the triangle
//! and the pixel alone, and ranks settle ties.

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
use crate::lanes::{Lanes, stage};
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
    pub(crate) fn draw<L: Lanes>(
        &mut self,
        lanes: L,
        screen: &Screen,
        channels: Channels,
        tile: &mut Tile,
    ) {
        let classes =
            stage!(lanes, SetUp: self.triangles.set_up(lanes, screen, channels, tile.rect));

        // The commonest sets of channels get loops of their own.
        const SHADE: u16 = 1 << LUMA;
        const SHADE_AND_IDS: u16 = SHADE | 1 << FACE | 1 << OBJECT;
        match (channels.flat, channels.smooth) {
            (0, 0) => self.draw_with(lanes, Fixed::<0, 0>, classes, tile),
            (SHADE, 0) => self.draw_with(lanes, Fixed::<SHADE, 0>, classes, tile),
            (0, SHADE) => self.draw_with(lanes, Fixed::<0, SHADE>, classes, tile),
            (SHADE_AND_IDS, 0) => self.draw_with(lanes, Fixed::<SHADE_AND_IDS, 0>, classes, tile),
            _ => self.draw_with(lanes, channels, classes, tile),
        }
    }

    fn draw_with<L: Lanes>(
        &mut self,
        lanes: L,
        test: impl DepthTest,
        classes: SizeClasses,
        tile: &mut Tile,
    ) {
        let Self { triangles, tiny, blocks, cells } = self;
        if classes.large {
            stage!(lanes, DrawLarge: cells.draw(lanes, test, triangles, tile));
        }
        if classes.small {
            stage!(lanes, DrawSmall: blocks.draw(lanes, test, triangles, tile));
        }
        if classes.tiny {
            stage!(lanes, DrawTiny: tiny.draw(lanes, test, triangles, tile));
        }
    }
}

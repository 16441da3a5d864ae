//! Draws a queue of screen triangles into a tile.
//!
//! `setup` finds each triangle's box, edges and `gradients`, a vector of triangles at a time. No one loop suits
//! every size of triangle, so each then goes one of four ways, all of which end in the `depth_test`:
//!
//! | Way | For a box of up to | A lane is first | And then |
//! |---|---|---|---|
//! | `tiny` | 4 x 4 pixels | A triangle, which lists its covered pixels | (a scalar loop) |
//! | `small` | 40 blocks | A triangle, which lists the blocks that it may cover | A pixel of a block |
//! | `thin` | The tile, if it is a pixel or two across | A scan line, which lists its covered pixels | (a scalar loop) |
//! | `large` | The tile | A cell, which is tried against the edges and Hi-Z | A pixel of a block |
//!
//! Those rely on samples that lie in rows. A lens's do not, so every triangle then goes a fifth way:
//! `irregular`.
//!
//! Triangles are not drawn in scene order, and need not be: a pixel's nearness depends on the triangle
//! and the pixel alone, and ranks settle ties.

pub(crate) mod alpha;
mod depth_test;
mod edge;
mod gradients;
pub(crate) mod irregular;
mod large;
mod pixels;
pub(crate) mod queue;
mod setup;
mod small;
mod thin;
mod tiny;

use bytemuck::Zeroable;

use self::alpha::AlphaTest;
use self::depth_test::{DepthTest, Fixed};
use self::irregular::LensSamples;
use self::queue::Queue;
use self::setup::{SizeClasses, Triangles};
use super::shade::channels::{Channels, FACE, LUMA, OBJECT, RANK};
use super::tile::Tile;
use crate::lanes::{Lanes, stage};
use crate::rule::Screen;

#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Rasterizer {
    triangles: Triangles,
    tiny: tiny::Coverage,
    pixels: pixels::Pixels,
    blocks: small::Blocks,
    cells: large::Cells,
    irregular: irregular::Candidates,
}

#[derive(Clone, Copy)]
enum Way<'a> {
    BySize(SizeClasses),
    Irregular(LensSamples<'a>),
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
        lens: Option<LensSamples>,
        alpha: Option<&AlphaTest>,
        tile: &mut Tile,
    ) {
        let Self { triangles, irregular, .. } = self;
        let way = match lens {
            Some(lens) => {
                stage!(lanes, SetUpIrregular: {
                    triangles.gradients.set_up(lanes.native(), screen, channels, &triangles.queue);
                    irregular.set_up(lanes, &triangles.queue, lens);
                });
                Way::Irregular(lens)
            }
            None => Way::BySize(
                stage!(lanes, SetUp: triangles.set_up(lanes.native(), screen, channels, tile.rect, alpha.is_some())),
            ),
        };

        if let Some(alpha) = alpha {
            self.draw_with(lanes, alpha, way, tile);
            return alpha.finish(lanes, &self.triangles, &mut tile.framebuffer());
        }

        // The commonest sets of channels get loops of their own.
        const SHADE: u16 = 1 << LUMA;
        const RANKS: u16 = 1 << RANK;
        const SHADE_AND_RANKS: u16 = SHADE | RANKS;
        const SHADE_AND_IDS: u16 = SHADE | 1 << FACE | 1 << OBJECT;
        match (channels.flat, channels.smooth) {
            (0, 0) => self.draw_with(lanes, Fixed::<0, 0>, way, tile),
            (SHADE, 0) => self.draw_with(lanes, Fixed::<SHADE, 0>, way, tile),
            (RANKS, 0) => self.draw_with(lanes, Fixed::<RANKS, 0>, way, tile),
            (0, SHADE) => self.draw_with(lanes, Fixed::<0, SHADE>, way, tile),
            (RANKS, SHADE) => self.draw_with(lanes, Fixed::<RANKS, SHADE>, way, tile),
            (SHADE_AND_RANKS, 0) => self.draw_with(lanes, Fixed::<SHADE_AND_RANKS, 0>, way, tile),
            (SHADE_AND_IDS, 0) => self.draw_with(lanes, Fixed::<SHADE_AND_IDS, 0>, way, tile),
            _ => self.draw_with(lanes, channels, way, tile),
        }
    }

    fn draw_with<L: Lanes, T: DepthTest>(&mut self, lanes: L, test: T, way: Way, tile: &mut Tile) {
        let Self { triangles, tiny, pixels, blocks, cells, irregular } = self;
        let classes = match way {
            Way::BySize(classes) => classes,
            Way::Irregular(lens) => {
                return stage!(lanes, DrawIrregular: irregular.draw(lanes, test, triangles, lens, tile));
            }
        };
        if classes.large {
            stage!(lanes, DrawLarge: cells.draw(lanes, test, triangles, tile));
        }
        if classes.thin && !T::DISCARDS {
            stage!(lanes, DrawThin: thin::draw(lanes.native(), test, triangles, pixels, tile));
        }
        if classes.small {
            stage!(lanes, DrawSmall: blocks.draw(lanes, test, triangles, tile));
        }
        if classes.tiny && !T::DISCARDS {
            stage!(lanes, DrawTiny: tiny.draw(lanes.native(), test, triangles, pixels, tile));
        }
    }
}

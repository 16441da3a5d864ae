//! Draws a queue of triangles into a tile.
//!
//! `planes` sets them up in lanes. Then each takes one of two ways to its blocks, `small` or
//! `large`, and a `brush` tests and paints the pixels of each block.
//!
//! An edge is a test on a pixel's whole column and row in the tile: `a·i + b·j + c >= 0`.
//! The half pixel, the 256ths and the top-left rule are all folded into `c`.

mod brush;
mod large;
mod planes;
mod small;

use bytemuck::Zeroable;

use self::brush::{AnyPaint, Brush, FlatLuma, NoPaint};
use self::planes::Slopes;
use super::bin::Rect;
use super::paint::Planes;
use super::queue::{BATCHES, Column, Queue};
use super::tile::Tile;
use super::transform::{pixel_in, range, snap};
use crate::lanes::{Lanes, each, enabled, three};
use crate::setup::Screen;

/// A triangle whose box touches more blocks than this goes the way of the large.
const SMALL_BLOCKS: i32 = 40;

/// The small way needs the sides of a triangle's box, in 256ths, to fit an `i16`.
const SMALL_SIDE: f32 = 127.0;

#[derive(Clone, Copy, Zeroable)]
pub(super) struct Rasterizer {
    triangles: Triangles,
    blocks: small::Blocks,
    cells: large::Cells,
}

/// A queue, and how it is set up for one tile.
#[derive(Clone, Copy, Zeroable)]
struct Triangles {
    queue: Queue,
    /// The snapped x and y of the corners, clockwise.
    snapped: [[Column; 3]; 2],
    /// The first and last pixel of the box in the tile, as pairs of column and row.
    first: Column,
    last: Column,
    /// For each batch, a bit for each triangle that goes that way.
    small: [u16; BATCHES],
    large: [u16; BATCHES],
    slopes: Slopes,
}

impl Rasterizer {
    #[inline(always)]
    pub(super) fn queue(&mut self) -> &mut Queue {
        &mut self.triangles.queue
    }

    /// Draws the queue, each of whose triangles has a pixel of the tile in its box.
    #[inline(always)]
    pub(super) fn draw<L: Lanes>(
        &mut self,
        lanes: L,
        screen: &Screen,
        planes: Planes,
        tile: &mut Tile,
    ) {
        let (any_small, any_large) = self.triangles.classify(lanes, tile.rect);
        self.triangles.slopes.set_up(lanes, screen, planes, &self.triangles.queue);
        match planes {
            Planes::NONE => self.draw_with(lanes, NoPaint, any_small, any_large, tile),
            Planes::FLAT_LUMA => self.draw_with(lanes, FlatLuma, any_small, any_large, tile),
            _ => {
                let brush = AnyPaint { planes, is_perspective: screen.is_perspective() };
                self.draw_with(lanes, brush, any_small, any_large, tile);
            }
        }
    }

    #[inline(always)]
    fn draw_with<L: Lanes>(
        &mut self,
        lanes: L,
        brush: impl Brush,
        any_small: bool,
        any_large: bool,
        tile: &mut Tile,
    ) {
        let Self { triangles, blocks, cells } = self;
        if any_large {
            enabled!(lanes, cells.draw(lanes, brush, triangles, tile));
        }
        if any_small {
            enabled!(lanes, blocks.draw(lanes, brush, triangles, tile));
        }
    }
}

impl Triangles {
    /// Finds each triangle's box and way. Returns whether any is small, and whether any is large.
    #[inline(always)]
    fn classify<L: Lanes>(&mut self, lanes: L, tile: Rect) -> (bool, bool) {
        let corner = (tile.top << 16 | tile.left) as i32;
        let (mut any_small, mut any_large) = (0, 0);
        for batch in self.queue.batches() {
            let at = each!(axis in [0, 1] => self.queue.corners(lanes, axis, batch));
            let is_clockwise = self.queue.area.load(lanes, batch).gt(0.0);
            each!(axis in [0, 1] => {
                let [a, b, c] = three!(corner => snap(at[axis][corner]));
                let clockwise = [a, b.when(is_clockwise, c), c.when(is_clockwise, b)];
                three!(corner => self.snapped[axis][corner].0[batch] = clockwise[corner].store())
            });

            let ([left, right], [top, bottom]) = (range(at[0]), range(at[1]));
            let first = pixel_in(tile, left, top) - corner;
            let last = pixel_in(tile, right, bottom) - (corner + 0x1_0001);
            (self.first.0[batch], self.last.0[batch]) = (first.store(), last.store());

            let blocks = (((last | 0x3_0003) - first) >> 2 & 0xff_00ff) + 0x1_0001;
            let has_few_blocks = !blocks.pair_dot(blocks >> 16).gt(SMALL_BLOCKS);
            let small = ((right - left).max(bottom - top).lt(SMALL_SIDE) & has_few_blocks).bits();
            let live = self.queue.live(lanes, batch);
            (self.small[batch], self.large[batch]) = (live & small, live & !small);
            (any_small, any_large) = (any_small | live & small, any_large | live & !small);
        }
        (any_small != 0, any_large != 0)
    }
}

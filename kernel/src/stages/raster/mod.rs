//! Draws a queue of triangles into a tile.
//!
//! `planes` sets them up in lanes. Then each takes one of three ways to its pixels, by its size:
//! `specks`, `small` or `large`. A `brush` tests and paints them.
//!
//! An edge is a test on a pixel's whole column and row in the tile: `a·i + b·j + c >= 0`.
//! The half pixel, the 256ths and the top-left rule are all folded into `c`.

mod brush;
mod large;
mod planes;
mod small;
mod specks;

use bytemuck::Zeroable;

use self::brush::{Brush, Fixed};
use self::planes::Slopes;
use super::paint::{FACE, LUMA, OBJECT, Planes};
use super::queue::{BATCHES, Column, Queue};
use super::rect::{Rect, pixel_in};
use super::tile::Tile;
use super::transform::{range, snap};
use crate::lanes::{Lanes, each, enabled, three};
use crate::setup::{SUBPIXELS, Screen};

/// A batch is specks if none of its boxes is wider or taller than this many pixels.
const SPECK_SIDE: i32 = 3;

/// A triangle whose box touches more blocks than this goes the way of the large.
const SMALL_BLOCKS: i32 = 40;

/// The small way needs the sides of a triangle's box, in 256ths, to fit an `i16`.
const SMALL_SIDE: f32 = 127.0;

#[derive(Clone, Copy, Zeroable)]
pub(super) struct Rasterizer {
    triangles: Triangles,
    specks: specks::Specks,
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
    /// For each edge that fits 16 bits, `a` and `b` as a pair.
    steps: [Column; 3],
    /// For each edge, `c`.
    constants: [Column; 3],
    /// For each batch, a bit for each triangle that goes that way.
    specks: [u16; BATCHES],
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
        let ways = self.triangles.classify(lanes, tile.rect, !planes.is_smooth());
        self.triangles.slopes.set_up(lanes, screen, planes, &self.triangles.queue);
        if ways.specks || ways.small {
            for batch in self.triangles.queue.batches() {
                self.triangles.set_up_edges(lanes, batch, tile.rect);
            }
        }

        const SHADE: u8 = 1 << LUMA;
        const SHADE_AND_IDS: u8 = SHADE | 1 << FACE | 1 << OBJECT;
        match (planes.flat, planes.smooth) {
            (0, 0) => self.draw_with(lanes, Fixed::<0, 0>, ways, tile),
            (SHADE, 0) => self.draw_with(lanes, Fixed::<SHADE, 0>, ways, tile),
            (0, SHADE) => self.draw_with(lanes, Fixed::<0, SHADE>, ways, tile),
            (SHADE_AND_IDS, 0) => self.draw_with(lanes, Fixed::<SHADE_AND_IDS, 0>, ways, tile),
            _ => self.draw_with(lanes, planes, ways, tile),
        }
    }

    #[inline(always)]
    fn draw_with<L: Lanes>(&mut self, lanes: L, brush: impl Brush, ways: Ways, tile: &mut Tile) {
        let Self { triangles, specks, blocks, cells } = self;
        if ways.large {
            enabled!(lanes, cells.draw(lanes, brush, triangles, tile));
        }
        if ways.small {
            enabled!(lanes, blocks.draw(lanes, brush, triangles, tile));
        }
        if ways.specks {
            enabled!(lanes, specks.draw(lanes, brush, triangles, tile));
        }
    }
}

/// Whether any of a queue's triangles goes each way.
#[derive(Clone, Copy, Default)]
struct Ways {
    specks: bool,
    small: bool,
    large: bool,
}

impl Triangles {
    /// Finds each triangle's box and way.
    #[inline(always)]
    fn classify<L: Lanes>(&mut self, lanes: L, tile: Rect, allows_specks: bool) -> Ways {
        let corner = (tile.top << 16 | tile.left) as i32;
        let mut ways = Ways::default();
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

            let span = last - first;
            let is_speck = span.pair_min((SPECK_SIDE - 1) * 0x1_0001).eq(span).bits() & small;
            let specks = if allows_specks && live & !is_speck == 0 { live } else { 0 };
            let (small, large) = (live & small & !specks, live & !small);
            (self.specks[batch], self.small[batch], self.large[batch]) = (specks, small, large);
            ways.specks |= specks != 0;
            ways.small |= small != 0;
            ways.large |= large != 0;
        }
        ways
    }

    #[inline(always)]
    fn set_up_edges<L: Lanes>(&mut self, lanes: L, batch: usize, tile: Rect) {
        let [x, y] = each!(axis in [0, 1] => {
            three!(corner => self.snapped[axis][corner].load(lanes, batch).bits())
        });
        // The box's first pixel is near enough to the corners for 16 bits.
        let first = self.first.load(lanes, batch).bits();
        let axes = [(first & 0xffff, tile.left), (first >> 16, tile.top)];
        let [center_x, center_y] = each!(axis in [axes[0], axes[1]] => {
            (axis.0 << 8) + (axis.1 as i32 * SUBPIXELS + SUBPIXELS / 2)
        });
        three!(from => {
            let to = (from + 1) % 3;
            let (a, b) = (y[from] - y[to], x[to] - x[from]);
            let steps = a.pair(b);
            // 0 on a top or left edge, which keeps the pixels that lie on it, and -1 on another.
            let bias = ((a << 16) + b - 1) >> 31;
            let at_first = (center_x - x[from]).pair(center_y - y[from]).pair_dot(steps) + bias;
            self.steps[from].0[batch] = steps.store();
            self.constants[from].0[batch] = ((at_first >> 8) - first.pair_dot(steps)).store();
        });
    }
}

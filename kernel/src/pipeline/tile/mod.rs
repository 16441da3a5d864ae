//! The screen, one tile at a time.
//!
//! The `grid` cuts a target into tiles, and `regions` lends each its part of the caller's buffers. A
//! `worker` takes a tile, puts its clusters in `order` from near to far, skips those that `hi_z` shows
//! to be hidden, and draws the rest into a [`Tile`], whose pixels lie as `layout` says. This is
//! sort-middle rendering (Molnar, Cox, Ellsworth and Fuchs, 1994): threads share nothing that they
//! write, and the caller's buffers are written once and never read.

pub(crate) mod grid;
pub(crate) mod hi_z;
pub(crate) mod k_buffer;
pub(crate) mod layout;
mod order;
pub(crate) mod picture;
pub(crate) mod rect;
pub(crate) mod regions;
pub(crate) mod worker;

use std::ops::Range;

use bytemuck::Zeroable;

use self::hi_z::{HiZ, LensHiZ};
use self::layout::{
    BLOCK, BLOCK_X, BLOCK_Y, BLOCKS, CELL, CELL_ROWS, PATCH, STRIDE, TILE_HEIGHT, TILE_WIDTH,
    TileBuffer,
};
use self::rect::Rect;
use super::shade::channels::Channels;
use crate::EMPTY_DEPTH;
use crate::lanes::{LANES, Lanes, Line, set_bits};
use crate::rule::Screen;

pub(crate) struct Tile {
    /// Where it is on the screen.
    pub rect: Rect,
    /// The nearness of a pixel that nothing covers. Between tiles, every pixel has it.
    pub empty: f32,
    pub nearness: TileBuffer,
    /// A buffer for each channel. They hold anything where nearness is empty.
    pub channels: Vec<TileBuffer>,
    /// The screen's x of the pixel centres in each column of blocks, and y in each row.
    pub center_x: [Line; TILE_WIDTH / BLOCK],
    pub center_y: [Line; TILE_HEIGHT / BLOCK],
    pub hi_z: HiZ,
    pub lens_hi_z: LensHiZ,
    /// Whether each block was drawn in.
    pub touched: [bool; BLOCKS],
    /// Whether two triangles were equally near in a pixel, with no ranks to choose between them.
    pub has_tie: bool,
}

/// [`Tile::center_x`] and [`Tile::center_y`].
#[derive(Clone, Copy)]
pub(crate) struct Centers<'a> {
    pub x: &'a [Line; TILE_WIDTH / BLOCK],
    pub y: &'a [Line; TILE_HEIGHT / BLOCK],
}

/// The parts of a tile that drawing changes, and where its pixels are.
pub(crate) struct Framebuffer<'a> {
    pub centers: Centers<'a>,
    pub nearness: &'a mut TileBuffer,
    pub channels: &'a mut [TileBuffer],
    pub touched: &'a mut [bool; BLOCKS],
    pub has_tie: &'a mut bool,
}

impl Tile {
    pub(crate) fn new() -> Box<Self> {
        let blank = Line::default();
        Box::new(Self {
            rect: Rect::default(),
            empty: 0.0,
            nearness: [blank; _],
            channels: Vec::new(),
            center_x: [blank; _],
            center_y: [blank; _],
            hi_z: HiZ::zeroed(),
            lens_hi_z: LensHiZ::zeroed(),
            touched: [false; _],
            has_tie: false,
        })
    }

    /// Gets ready for a frame.
    pub(crate) fn prepare(&mut self, screen: &Screen, channels: Channels) {
        let empty = screen.invert(EMPTY_DEPTH);
        if self.empty != empty {
            self.empty = empty;
            self.nearness.fill(bytemuck::cast([empty; LANES]));
            (0..CELL_ROWS).for_each(|row| self.hi_z.clear_row(row, empty));
        }
        if self.channels.len() < channels.end() {
            self.channels.resize(channels.end(), [Line::default(); _]);
        }
    }

    /// Moves the tile, which is clear, to `rect`.
    #[inline(always)]
    pub(crate) fn move_to<L: Lanes>(&mut self, lanes: L, rect: Rect) {
        debug_assert!(!self.touched.contains(&true), "the last tile was not resolved");
        debug_assert!(rect.width() as usize <= TILE_WIDTH && rect.height() as usize <= TILE_HEIGHT);
        self.rect = rect;
        let across = (&mut self.center_x[..], BLOCK_X, rect.left..rect.right);
        let down = (&mut self.center_y[..], BLOCK_Y, rect.top..rect.bottom);
        for (centers, pattern, pixels) in [across, down] {
            let mut center = (lanes.load_ints(&pattern) + pixels.start as i32).to_floats() + 0.5;
            for line in &mut centers[..pixels.len().next_multiple_of(PATCH * BLOCK) / BLOCK] {
                *line = center.store();
                center = center + BLOCK as f32;
            }
        }
    }

    #[inline(always)]
    pub(crate) fn centers(&self) -> Centers<'_> {
        Centers { x: &self.center_x, y: &self.center_y }
    }

    #[inline(always)]
    pub(crate) fn framebuffer(&mut self) -> Framebuffer<'_> {
        let Self { nearness, channels, touched, has_tie, center_x: x, center_y: y, .. } = self;
        Framebuffer { centers: Centers { x, y }, nearness, channels, touched, has_tie }
    }

    /// The rows of blocks that the tile has where it now is.
    #[inline(always)]
    pub(crate) fn rows(&self) -> Range<usize> {
        0..(self.rect.height() as usize).next_multiple_of(CELL) / BLOCK
    }

    /// A bit for each patch in a row of blocks that was drawn in.
    #[inline(always)]
    pub(crate) fn touched_in<L: Lanes>(&self, lanes: L, row: usize) -> u16 {
        let blocks = &self.touched[row * STRIDE..][..LANES * PATCH];
        let patches: Line = bytemuck::pod_read_unaligned(bytemuck::cast_slice(blocks));
        lanes.load_ints(&patches).gt(0).bits()
    }

    /// Empties a row of blocks, given its `touched` patches.
    #[inline(always)]
    pub(crate) fn clear_row<L: Lanes>(&mut self, lanes: L, row: usize, touched: u16) {
        let empty = lanes.splat(self.empty).store();
        for patch in set_bits(touched) {
            self.nearness[row * STRIDE + patch * PATCH..][..PATCH].fill(empty);
        }
        self.touched[row * STRIDE..][..LANES * PATCH].fill(false);
        self.hi_z.clear_row(row * BLOCK / CELL, self.empty);
    }
}

//! Lays blended surfaces over what is behind them, by depth peeling (Everitt, 2001).
//!
//! A tile is first drawn like any other, with its blended surfaces solid. That gives depth, ids and
//! the first layer of colour. While light still comes through some pixels, the tile is drawn again for
//! those alone, without whatever is not behind their last layer. Each layer goes under those before.
//!
//! So the order is exact in every pixel, memory does not grow with the number of layers, and a tile
//! that has no blended triangle never comes here. Finished pixels are made infinitely near, so that
//! Hi-Z skips everything that lies only under them.

use bytemuck::Zeroable;

use super::channels::RANK;
use super::color::ColorRow;
use super::deferred::BlockRow;
use super::layers::{Channel, Covered, Strip};
use super::material::{byte, pack};
use super::rows::write;
use crate::lanes::{Floats, Lanes, Line, Mask, each, first_lanes, set_bits, three};
use crate::pipeline::tile::Tile;
use crate::pipeline::tile::layout::{BLOCK, PATCH, STRIDE, TILE_HEIGHT, TILE_WIDTH};
use crate::pipeline::tile::regions::Region;
use crate::rule::color::LEAST_SHARE;

const ROWS: usize = TILE_HEIGHT / BLOCK;

#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Blender {
    blocks: [[Stack; TILE_WIDTH / BLOCK]; ROWS],
    /// For each row of blocks, the patches that the first layer touched. Only their stacks are set.
    touched: [u16; ROWS],
    /// And those in which light still comes through a pixel.
    open: [u16; ROWS],
}

/// The layers so far of a block's pixels.
#[derive(Clone, Copy, Zeroable)]
struct Stack {
    /// Those of the last layer. The nearness is NaN in a pixel that is finished.
    nearness: Line,
    rank: Line,
    /// The share of what is behind that still shows.
    through: Line,
    /// The albedo and the picture, with each layer weighted by its share.
    sums: [[Line; 3]; 2],
}

fn columns(patches: u16) -> impl Iterator<Item = usize> {
    set_bits(patches).flat_map(|patch| patch * PATCH..(patch + 1) * PATCH)
}

impl Blender {
    /// Starts a row of blocks with no layers, in the patches that the first one `touched`.
    #[inline(always)]
    pub(super) fn start_row<L: Lanes>(&mut self, lanes: L, row: usize, touched: u16) {
        (self.touched[row], self.open[row]) = (touched, touched);
        for column in columns(touched) {
            self.blocks[row][column] =
                Stack { through: lanes.splat(1.0).store(), ..Stack::zeroed() };
        }
    }

    /// Lays the `colors` that a row of `tile` shows under the layers so far.
    #[inline(always)]
    pub(super) fn add_row<L: Lanes>(
        &mut self,
        lanes: L,
        tile: &Tile,
        row: usize,
        colors: &ColorRow,
    ) {
        for column in columns(std::mem::take(&mut self.open[row])) {
            let (stack, block) = (&mut self.blocks[row][column], row * STRIDE + column);
            let (nearness, through) =
                (lanes.load(&tile.nearness[block]), lanes.load(&stack.through));
            let seen = nearness.gt(tile.empty);
            let parts = each!(layer in [0, 1] => each!(k in [0, 1, 2, 3] => {
                ((lanes.load_ints(&colors[layer][column]) >> (8 * k)) & 0xff).to_floats()
            }));
            let share = (through * (parts[0][3] / 255.0)).when(seen, 0.0);
            each!(layer in [0, 1] => three!(k => {
                stack.sums[layer][k] = (lanes.load(&stack.sums[layer][k]) + share * parts[layer][k]).store()
            }));
            let is_open = seen & (through - share).gt(LEAST_SHARE);
            stack.through = (through - share).store();
            (stack.nearness, stack.rank) =
                (nearness.when(is_open, f32::NAN).store(), tile.channels[RANK][block]);
            self.open[row] |= u16::from(is_open.any()) << (column / PATCH);
        }
    }

    /// Whether light still comes through any pixel of `tile`.
    pub(crate) fn is_open(&self, tile: &Tile) -> bool {
        self.open[tile.rows()].iter().any(|&patches| patches != 0)
    }

    /// Makes the finished pixels of a clear tile infinitely near.
    #[inline(always)]
    pub(crate) fn close_pixels<L: Lanes>(&self, lanes: L, tile: &mut Tile) {
        let patches = (tile.rect.width() as usize).div_ceil(PATCH * BLOCK);
        for row in tile.rows() {
            for column in columns(first_lanes(patches) & !self.open[row]) {
                tile.nearness[row * STRIDE + column] = lanes.splat(f32::INFINITY).store();
            }
            for column in columns(self.open[row]) {
                let is_open = lanes.load(&self.blocks[row][column].nearness).is_number();
                let nearness = lanes.splat(tile.empty).when(is_open, f32::INFINITY);
                tile.nearness[row * STRIDE + column] = nearness.store();
            }
            tile.touched[row * STRIDE..][..patches * PATCH].fill(true);
        }
    }

    /// Empties the finished pixels among a row's open patches again, and returns those patches.
    #[inline(always)]
    pub(super) fn empty_closed<L: Lanes>(&self, lanes: L, tile: &mut Tile, row: usize) -> u16 {
        for column in columns(self.open[row]) {
            let line = &mut tile.nearness[row * STRIDE + column];
            *line = lanes.load(line).when(lanes.load(line).lt(f32::INFINITY), tile.empty).store();
        }
        self.open[row]
    }

    /// Which of a triangle's fragments in a block are behind the last layer of a pixel that is open.
    #[inline(always)]
    pub(crate) fn is_behind<L: Lanes>(
        &self,
        [column, row]: [usize; 2],
        nearness: Floats<L>,
        rank: i32,
    ) -> Mask<L> {
        let (lanes, stack) = (nearness.lanes, &self.blocks[row][column]);
        let last = lanes.load(&stack.nearness);
        nearness.lt(last)
            | (nearness.eq(last) & lanes.splat_int(rank).gt(lanes.load_ints(&stack.rank)))
    }

    /// Writes the albedo (0) or the picture (1) of the whole tile.
    #[inline(always)]
    pub(crate) fn write<L: Lanes>(
        &self,
        lanes: L,
        tile: &Tile,
        layer: usize,
        region: &mut Region<[u8; 4]>,
    ) {
        let [mut alphas, mut colors] = [BlockRow::zeroed(); 2];
        for row in tile.rows() {
            for column in columns(self.touched[row]) {
                let Stack { through, sums, .. } = &self.blocks[row][column];
                let alpha = lanes.splat(1.0) - lanes.load(through);
                let color =
                    three!(k => byte((lanes.load(&sums[layer][k]) / alpha).max(0.0).min(255.0)));
                (alphas[column], colors[column]) =
                    (alpha.store(), pack(color, byte(alpha * 255.0) << 24).store());
            }
            let covered = Covered { nearness: Strip::new(lanes, &alphas), empty: 0.0 };
            write(Channel::new(covered, &colors, 0), self.touched[row], region, None);
            columns(self.touched[row]).for_each(|column| alphas[column] = Line::default());
        }
    }
}

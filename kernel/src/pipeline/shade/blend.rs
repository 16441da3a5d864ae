//! Lays blended surfaces over what is behind them, from near to far in each pixel.
//!
//! ```text
//! draw the tile: blended surfaces into a `k_buffer`, and the rest into the tile's own buffers
//! for each row of blocks, while some pixel lets light through and has another fragment:
//!     show each such pixel's next one, find the colours, and lay them under what is there
//! if light still comes through: draw what is behind those pixels' last fragments, and go on
//! ```
//!
//! This is depth peeling (Everitt, 2001), by several layers at a time. The order is exact in every pixel,
//! memory does not grow with the number of layers, and a tile that has no blended triangle never comes
//! here. The first drawing tests no alpha, since a fragment that is clear shows that when it is shaded.
//! Later ones do, so that clear fragments cannot make them many.

use bytemuck::{Zeroable, zeroed_box};

use super::channels::Channels;
use super::color::ColorRow;
use super::deferred::BlockRow;
use super::layers::{Channel, Covered, Strip};
use super::material::{byte, pack};
use super::rows::write;
use crate::MAX_BLENDED_LAYERS;
use crate::lanes::{Floats, Ints, Lanes, Line, Mask, each, first_lanes, set_bits, three};
use crate::pipeline::tile::Tile;
use crate::pipeline::tile::k_buffer::{KBuffer, SortKey};
use crate::pipeline::tile::layout::{BLOCK, PATCH, STRIDE, TILE_HEIGHT, TILE_WIDTH};
use crate::pipeline::tile::regions::Region;
use crate::rule::Screen;
use crate::rule::color::LEAST_SHARE;

const ROWS: usize = TILE_HEIGHT / BLOCK;

/// A pixel that has so many layers waits for a drawing that leaves it only solid surfaces. Its count is
/// then one more.
const FULL: i32 = MAX_BLENDED_LAYERS as i32;

pub(crate) struct Blender {
    /// Whether the tile has a blended triangle.
    pub is_needed: bool,
    pub fragments: KBuffer,
    /// The layer that is being shaded.
    pub(super) shown: Box<Tile>,
    /// Each pixel's first layer that is not clear, which has its depth and its ids.
    front: Box<Tile>,
    blocks: Box<[[Stack; TILE_WIDTH / BLOCK]; ROWS]>,
    /// For each row of blocks, the patches that were drawn in. Only their stacks are set.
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
    /// How many were not clear.
    count: Line,
    /// The share of what is behind that still shows.
    through: Line,
    /// The albedo and the picture, with each layer weighted by its share.
    sums: [[Line; 3]; 2],
}

impl Stack {
    #[inline(always)]
    fn last<L: Lanes>(&self, lanes: L) -> SortKey<L> {
        SortKey { nearness: lanes.load(&self.nearness), rank: lanes.load_ints(&self.rank) }
    }
}

fn columns(patches: u16) -> impl Iterator<Item = usize> {
    set_bits(patches).flat_map(|patch| patch * PATCH..(patch + 1) * PATCH)
}

/// One byte of packed colours.
#[inline(always)]
fn unpack<L: Lanes>(colors: Ints<L>, channel: usize) -> Floats<L> {
    ((colors >> (8 * channel as i32)) & 0xff).to_floats()
}

impl Blender {
    pub(crate) fn new() -> Box<Self> {
        let (shown, front, blocks) = (Tile::new(), Tile::new(), zeroed_box());
        Box::new(Self {
            is_needed: false,
            fragments: KBuffer::new(),
            shown,
            front,
            blocks,
            touched: [0; _],
            open: [0; _],
        })
    }

    pub(crate) fn prepare(&mut self, screen: &Screen, channels: Channels) {
        self.fragments.prepare(screen, channels);
        self.shown.prepare(screen, channels);
        self.front.prepare(screen, channels);
    }

    /// Starts a row of blocks with no layers, where `tile` was drawn in.
    #[inline(always)]
    pub(super) fn start_row<L: Lanes>(&mut self, lanes: L, tile: &Tile, row: usize) {
        if row == 0 {
            self.shown.move_to(lanes, tile.rect);
            self.front.move_to(lanes, tile.rect);
        }
        self.touched[row] = tile.touched_in(lanes, row);
        self.open[row] = self.touched[row];
        let [nearness, through] =
            each!(value in [f32::INFINITY, 1.0] => lanes.splat(value).store());
        for column in columns(self.touched[row]) {
            self.blocks[row][column] = Stack { nearness, through, ..Stack::zeroed() };
            self.front.touched[row * STRIDE + column] = true;
        }
    }

    /// The patches of a row of blocks in which light still comes through a pixel.
    #[inline(always)]
    pub(super) fn open_in(&self, row: usize) -> u16 {
        self.open[row]
    }

    /// Whether any patch of `tile` is such.
    pub(crate) fn is_open(&self, tile: &Tile) -> bool {
        self.open[tile.rows()].iter().any(|&patches| patches != 0)
    }

    /// Shows in each open pixel of some `patches` of a row its fragment in this `layer`, or else that in
    /// `tile`, unless it has shown that. Returns the patches that show any.
    #[inline(always)]
    pub(super) fn show_row<L: Lanes>(
        &mut self,
        lanes: L,
        (tile, channels): (&Tile, Channels),
        (row, patches): (usize, u16),
        layer: usize,
    ) -> u16 {
        let mut showing = 0;
        for column in columns(patches) {
            let (stack, block) = (&mut self.blocks[row][column], row * STRIDE + column);
            let blended = self.fragments.layer(layer, block).unwrap_or(tile);
            let [over, under] = each!(it in [blended, tile] => SortKey::of(lanes, it, block));
            let (is_over, count) = (over.is_before(under), lanes.load_ints(&stack.count));
            let nearness = over.nearness.when(is_over, under.nearness);
            let is_next = stack.last(lanes).is_before(under) & !count.eq(FULL);
            let is_shown = is_next & nearness.gt(tile.empty);
            lanes.splat(f32::NAN).store_where(is_next & !is_shown, &mut stack.nearness);
            showing |= u16::from(is_shown.any()) << (column / PATCH);

            // The front is whatever came last while all before it was clear.
            let is_front = is_next & count.eq(0);
            self.shown.nearness[block] = nearness.when(is_shown, tile.empty).store();
            nearness.store_where(is_front, &mut self.front.nearness[block]);
            for channel in channels.all() {
                let [over, under] =
                    each!(it in [blended, tile] => lanes.load(&it.channels[channel][block]));
                let value = over.when(is_over, under);
                self.shown.channels[channel][block] = value.store();
                value.store_where(is_front, &mut self.front.channels[channel][block]);
            }
        }
        showing
    }

    /// Lays the `colors` that some `patches` show under the layers so far, as far as they are `wanted`.
    /// Returns those in which light comes through what was shown.
    #[inline(always)]
    pub(super) fn add_row<L: Lanes>(
        &mut self,
        lanes: L,
        (row, patches): (usize, u16),
        colors: &ColorRow,
        wanted: [bool; 2],
    ) -> u16 {
        let mut open = 0;
        for column in columns(patches) {
            let stack = &mut self.blocks[row][column];
            let SortKey { nearness, rank } = SortKey::of(lanes, &self.shown, row * STRIDE + column);
            let (seen, through) = (nearness.gt(self.shown.empty), lanes.load(&stack.through));
            let colors = each!(layer in [0, 1] => lanes.load_ints(&colors[layer][column]));
            let share = (through * (unpack(colors[0], 3) / 255.0)).when(seen, 0.0);
            each!(layer in [0, 1] => if wanted[layer] {
                let sums = &mut stack.sums[layer];
                three!(k => sums[k] = (lanes.load(&sums[k]) + share * unpack(colors[layer], k)).store());
            });
            let is_open = seen & (through - share).gt(LEAST_SHARE);
            stack.through = (through - share).store();
            stack.count = (lanes.load_ints(&stack.count) - share.gt(0.0).to_ints()).store();
            nearness.when(is_open, f32::NAN).store_where(seen, &mut stack.nearness);
            rank.as_floats().store_where(seen, &mut stack.rank);
            open |= u16::from(is_open.any()) << (column / PATCH);
        }
        open
    }

    /// Finds the patches of a row that are still open, and empties that row of `tile`.
    #[inline(always)]
    pub(super) fn finish_row<L: Lanes>(&mut self, lanes: L, tile: &mut Tile, row: usize) {
        for column in columns(std::mem::take(&mut self.open[row])) {
            let is_open = lanes.load(&self.blocks[row][column].nearness).is_number();
            self.open[row] |= u16::from(is_open.any()) << (column / PATCH);
        }
        tile.clear_row(lanes, row, tile.touched_in(lanes, row));
    }

    /// Makes the finished pixels of a clear tile infinitely near, so that Hi-Z skips what lies only
    /// under them.
    #[inline(always)]
    pub(crate) fn close_pixels<L: Lanes>(&mut self, lanes: L, tile: &mut Tile) {
        let patches = (tile.rect.width() as usize).div_ceil(PATCH * BLOCK);
        for row in tile.rows() {
            for column in columns(first_lanes(patches) & !self.open[row]) {
                tile.nearness[row * STRIDE + column] = lanes.splat(f32::INFINITY).store();
            }
            for column in columns(self.open[row]) {
                let stack = &mut self.blocks[row][column];
                let (is_open, count) =
                    (lanes.load(&stack.nearness).is_number(), lanes.load_ints(&stack.count));
                tile.nearness[row * STRIDE + column] =
                    lanes.splat(tile.empty).when(is_open, f32::INFINITY).store();
                stack.count = (count + 1).when(count.eq(FULL), count).store();
            }
            tile.touched[row * STRIDE..][..patches * PATCH].fill(true);
        }
    }

    /// Whether light may still come through a pixel of a block.
    #[inline(always)]
    pub(crate) fn is_open_at(&self, [column, row]: [usize; 2]) -> bool {
        self.open[row] >> (column / PATCH) & 1 == 1
    }

    /// Which of some fragments in such a block are behind the last layer of an open pixel, and have
    /// room there if they are blended.
    #[inline(always)]
    pub(crate) fn takes<L: Lanes>(
        &self,
        [column, row]: [usize; 2],
        fragments: SortKey<L>,
        are_blended: bool,
    ) -> Mask<L> {
        let (lanes, stack) = (fragments.rank.lanes, &self.blocks[row][column]);
        let most = if are_blended { FULL - 1 } else { i32::MAX };
        stack.last(lanes).is_before(fragments) & !lanes.load_ints(&stack.count).gt(most)
    }

    /// Replaces a finished `tile`, which is clear, by the front layer.
    pub(crate) fn finish(&mut self, tile: &mut Box<Tile>) {
        self.is_needed = false;
        std::mem::swap(tile, &mut self.front);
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
            write::<L, _>(Channel::new(covered, &colors, 0), self.touched[row], region, None);
            columns(self.touched[row]).for_each(|column| alphas[column] = Line::default());
        }
    }
}

//! The nearest few fragments of blended surfaces in each pixel, in order (Bavoil and others, 2007).
//!
//! A layer is a whole [`Tile`], but a block uses only as many as its fullest pixel needs. Fragments of
//! neighbouring triangles so end up in one layer, and are shaded together. Behind the last layer
//! comes the tile that solid surfaces are drawn in, so Hi-Z skips whatever is deeper still.

use super::layout::{BLOCKS, TileBuffer};
use super::{Framebuffer, Tile};
use crate::lanes::{Floats, Ints, Lanes, Line, Mask};
use crate::pipeline::shade::channels::{CHANNELS, Channels, RANK};
use crate::rule::Screen;

/// The fragments that a pixel keeps. Eight measured at most a tenth faster, and three a little slower.
const LAYERS: usize = 5;

pub(crate) struct KBuffer {
    layers: [Box<Tile>; LAYERS],
    /// How many of them each block uses. The others hold anything.
    used: [u8; BLOCKS],
    carried: [Line; CHANNELS],
}

/// What puts fragments in order.
#[derive(Clone, Copy)]
pub(crate) struct SortKey<L: Lanes> {
    pub nearness: Floats<L>,
    pub rank: Ints<L>,
}

impl<L: Lanes> SortKey<L> {
    #[inline(always)]
    pub(crate) fn of(lanes: L, tile: &Tile, block: usize) -> Self {
        let rank = lanes.load_ints(&tile.channels[RANK][block]);
        Self { nearness: lanes.load(&tile.nearness[block]), rank }
    }

    /// The nearer comes first, and of equally near ones the earlier. NaN is before none and after none.
    #[inline(always)]
    pub(crate) fn is_before(self, other: Self) -> Mask<L> {
        self.nearness.gt(other.nearness)
            | (self.nearness.eq(other.nearness) & other.rank.gt(self.rank))
    }
}

impl KBuffer {
    pub(crate) fn new() -> Self {
        Self {
            layers: std::array::from_fn(|_| Tile::new()),
            used: [0; _],
            carried: Default::default(),
        }
    }

    pub(crate) fn prepare(&mut self, screen: &Screen, channels: Channels) {
        self.layers.iter_mut().for_each(|layer| layer.prepare(screen, channels));
    }

    pub(crate) fn clear(&mut self) {
        self.used.fill(0);
    }

    /// One of the layers, if a block uses it.
    #[inline(always)]
    pub(crate) fn layer(&self, layer: usize, block: usize) -> Option<&Tile> {
        (layer < self.used[block].into()).then(|| &*self.layers[layer])
    }

    /// Where to put the channels of the fragments that are inserted next.
    #[inline(always)]
    pub(crate) fn carried(&mut self) -> &mut [Line; CHANNELS] {
        &mut self.carried
    }

    /// Adds fragments to the pixels of a block where their `nearness` is not NaN. They go down through
    /// the layers and then the `framebuffer`, and change places with any that they are before.
    #[inline(always)]
    pub(crate) fn insert<L: Lanes>(
        &mut self,
        block: usize,
        nearness: Floats<L>,
        channels: Channels,
        framebuffer: &mut Framebuffer,
    ) {
        let (empty, used) = (self.layers[0].empty, usize::from(self.used[block]));
        let mut carried = Carried {
            block,
            empty,
            channels,
            nearness: nearness.max(empty),
            values: &mut self.carried,
        };
        framebuffer.touched[block] = true;
        for layer in &mut self.layers[..used] {
            if !carried.exchange(&mut layer.nearness, &mut layer.channels) {
                return;
            }
        }
        if let Some(layer) = self.layers.get_mut(used) {
            layer.nearness[block] = carried.nearness.store();
            channels
                .all()
                .for_each(|channel| layer.channels[channel][block] = carried.values[channel]);
            self.used[block] += 1;
        } else {
            carried.exchange(framebuffer.nearness, framebuffer.channels);
        }
    }
}

/// The fragments of a block that have no place yet. The other pixels have an `empty` nearness.
struct Carried<'a, L: Lanes> {
    block: usize,
    empty: f32,
    channels: Channels,
    nearness: Floats<L>,
    values: &'a mut [Line; CHANNELS],
}

impl<L: Lanes> Carried<'_, L> {
    /// Changes places with those of a layer that they are before, and says whether any are left.
    #[inline(always)]
    fn exchange(&mut self, nearness: &mut TileBuffer, channels: &mut [TileBuffer]) -> bool {
        let (lanes, block) = (self.nearness.lanes, self.block);
        let own = SortKey { nearness: self.nearness, rank: lanes.load_ints(&self.values[RANK]) };
        let held = SortKey {
            nearness: lanes.load(&nearness[block]),
            rank: lanes.load_ints(&channels[RANK][block]),
        };
        let swaps = own.is_before(held) & own.nearness.gt(self.empty);
        if !swaps.any() {
            return true;
        }
        own.nearness.store_where(swaps, &mut nearness[block]);
        for channel in self.channels.all() {
            let (line, value) = (&mut channels[channel][block], lanes.load(&self.values[channel]));
            lanes.load(line).store_where(swaps, &mut self.values[channel]);
            value.store_where(swaps, line);
        }
        self.nearness = held.nearness.when(swaps, own.nearness);
        self.nearness.gt(self.empty).any()
    }
}

//! The nearest few fragments of blended surfaces in each pixel, in order (Bavoil and others, 2007).
//!
//! A layer is a whole [`Tile`], but a block uses only as many as its fullest pixel needs. Fragments of
//! neighbouring triangles so end up in one layer, and are shaded together.

use super::Tile;
use super::layout::BLOCKS;
use crate::lanes::{Floats, Ints, Lanes, Line, Mask};
use crate::pipeline::shade::channels::{CHANNELS, Channels, RANK};
use crate::rule::Screen;

/// The fragments that a pixel keeps.
pub(crate) const LAYERS: usize = 8;

pub(crate) struct KBuffer {
    layers: [Box<Tile>; LAYERS],
    /// How many of them each block uses. The others hold anything.
    used: [u8; BLOCKS],
    carried: [Line; CHANNELS],
}

/// What puts fragments in order.
#[derive(Clone, Copy)]
pub(crate) struct Order<L: Lanes> {
    pub nearness: Floats<L>,
    pub rank: Ints<L>,
}

impl<L: Lanes> Order<L> {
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

    pub(crate) fn is_empty(&self) -> bool {
        self.used.iter().fold(0, |all, used| all | used) == 0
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
    /// the layers, and change places with any that they are before. What falls out of the last is lost.
    #[inline(always)]
    pub(crate) fn insert<L: Lanes>(
        &mut self,
        block: usize,
        nearness: Floats<L>,
        channels: Channels,
    ) {
        let (lanes, empty, used) =
            (nearness.lanes, self.layers[0].empty, usize::from(self.used[block]));
        let (mut nearness, values) = (nearness.max(empty), &mut self.carried);
        for layer in &mut self.layers[..used] {
            let held = Order::of(lanes, layer, block);
            let rank = lanes.load_ints(&values[RANK]);
            let swaps = Order { nearness, rank }.is_before(held) & nearness.gt(empty);
            if !swaps.any() {
                continue;
            }
            nearness.store_where(swaps, &mut layer.nearness[block]);
            for channel in channels.all() {
                let (line, value) =
                    (&mut layer.channels[channel][block], lanes.load(&values[channel]));
                lanes.load(line).store_where(swaps, &mut values[channel]);
                value.store_where(swaps, line);
            }
            nearness = held.nearness.when(swaps, nearness);
            if !nearness.gt(empty).any() {
                return;
            }
        }
        if let Some(layer) = self.layers.get_mut(used) {
            layer.nearness[block] = nearness.store();
            channels.all().for_each(|channel| layer.channels[channel][block] = values[channel]);
            self.used[block] += 1;
        }
    }
}

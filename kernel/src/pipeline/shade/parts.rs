//! Finds the triangles that a row of blocks shows, and each pixel's place among their set-ups.
//!
//! A loop over each block's own triangles would end in a mispredicted branch, and each of its rounds
//! would wait for the one before. So, as in the rasterizer, the work is a few flat loops:
//!
//! ```text
//! for each block: list the pixels whose triangle is not that of the pixel to the left, or of one above
//! for each listed pixel: give its triangle a place in the `ring`
//! (set up those that are new)
//! for each listed pixel: hand its place to all the pixels of its block that show its triangle
//! ```
//!
//! Every triangle of a block is listed at least once. It does no harm if one is listed twice.

use std::hint::select_unpredictable;

use bytemuck::Zeroable;

use super::channels::{RANK, place_of_rank};
use super::ring::{MOST_WAITING, Ring, Seen};
use crate::lanes::{LANES, Lanes, Line, Mask, set_bits, three};
use crate::pipeline::tile::Tile;
use crate::pipeline::tile::layout::{BLOCK, PATCH, STRIDE, TILE_WIDTH};
use crate::pipeline::tile::picture::TilePlane;

const COLUMNS: usize = TILE_WIDTH / BLOCK;

/// The most parts that are worked on together. Their scratch space then still fits the L1 cache.
pub(super) const MOST_PARTS: usize = 16;

/// Stands for no triangle, and no place.
const NONE: i32 = -1;

/// The pixels of a row of blocks that stand for its triangles.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Listed {
    /// For each block, a line of [`NONE`] and then each pixel's triangle.
    blocks: [[Line; 2]; COLUMNS],
    /// For each listed pixel: its block's column, its triangle, and then the place of that.
    columns: [u32; (COLUMNS + 1) * LANES],
    triangles: [u32; (COLUMNS + 1) * LANES],
    places: [u32; (COLUMNS + 1) * LANES],
    /// How many are listed, how many have places, and how many have handed those on.
    len: usize,
    placed: usize,
    done: usize,
}

/// Some pixels of each of a few blocks.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Parts {
    len: usize,
    columns: [u32; MOST_PARTS],
    /// The place of a part's triangle if it has just one, or else [`NONE`].
    only: [i32; MOST_PARTS],
    /// The place of each pixel's triangle, or [`NONE`] if the pixel is not of the part.
    places: [Line; MOST_PARTS],
}

impl Listed {
    /// Lists the pixels on `plane` of the `touched` patches in a row of blocks.
    #[inline(always)]
    pub(super) fn list<L: Lanes>(
        &mut self,
        lanes: L,
        plane: TilePlane,
        tile: &Tile,
        (row, touched): (usize, u16),
    ) {
        let columns = || set_bits(touched).flat_map(|patch| patch * PATCH..(patch + 1) * PATCH);
        for column in columns() {
            let block = row * STRIDE + column;
            let seen = plane.samples(lanes, tile, column, row).1
                & lanes.load(&tile.nearness[block]).gt(tile.empty);
            let triangles =
                place_of_rank(lanes.load_ints(&tile.channels[RANK][block])).when(seen, NONE);
            self.blocks[column] = [lanes.splat_int(NONE).store(), triangles.store()];
        }
        let mut len = 0;
        for column in columns() {
            let words: &[i32] = bytemuck::cast_slice(&self.blocks[column]);
            let triangles = lanes.load_first(&words[LANES..]).bits();
            // Those to the left, above and to the right, and above are so many lanes back.
            let [a, b, c] =
                three!(k => triangles.eq(lanes.load_first(&words[LANES - [1, 3, 4][k]..]).bits()));
            let keep = (triangles.is_not_negative() & !(a | b | c)).bits();
            triangles.compress(keep, &mut self.triangles[len..]);
            lanes.splat_int(column as i32).as_floats().store_first(&mut self.columns[len..]);
            len += keep.count_ones() as usize;
        }
        (self.len, self.placed, self.done) = (len, 0, 0);
    }

    /// Gives places to as many of the pixels that are left as may wait, unless none is left.
    #[inline(always)]
    pub(super) fn give_places<T>(&mut self, ring: &mut Ring<T>) -> bool {
        let pixels = self.placed..self.len.min(self.placed + MOST_WAITING);
        self.placed = pixels.end;
        self.places[pixels.clone()].copy_from_slice(&self.triangles[pixels.clone()]);
        ring.give_places(&mut self.places[pixels.clone()]);
        !pixels.is_empty()
    }

    /// The place of the next pixel that has one to hand on.
    #[inline(always)]
    pub(super) fn next_place(&self) -> Option<u32> {
        self.places[..self.placed].get(self.done).copied()
    }

    /// Makes `parts` of the next pixels, for as long as their places are `alike`.
    #[inline(always)]
    pub(super) fn hand_on<L: Lanes>(
        &mut self,
        lanes: L,
        parts: &mut Parts,
        alike: impl Fn(u32) -> bool,
    ) {
        let (mut len, mut last, mut places) = (0, u32::MAX, lanes.splat_int(NONE));
        let mut done = self.done;
        while done < self.placed.min(COLUMNS * LANES) {
            let (column, place) = (self.columns[done], self.places[done]);
            let is_new = column != last;
            if (len + usize::from(is_new) > MOST_PARTS) | !alike(place) {
                break;
            }
            (len, last) = (len + usize::from(is_new), column);
            let shows_it = lanes
                .load_ints(&self.blocks[column as usize % COLUMNS][1])
                .eq(self.triangles[done] as i32);
            places = lanes.splat_int(place as i32).when(shows_it, places | -i32::from(is_new));

            let part = (len - 1) % MOST_PARTS;
            parts.columns[part] = column;
            parts.only[part] = select_unpredictable(is_new, place as i32, NONE);
            parts.places[part] = places.store();
            done += 1;
        }
        (parts.len, self.done) = (len, done);
    }
}

impl Parts {
    /// Each part's number and column.
    #[inline(always)]
    pub(super) fn iter(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.len.min(MOST_PARTS)).map(|part| (part, self.columns[part] as usize % COLUMNS))
    }

    /// The pixels of a part.
    #[inline(always)]
    pub(super) fn pixels<L: Lanes>(&self, lanes: L, part: usize) -> Mask<L> {
        lanes.load_ints(&self.places[part]).is_not_negative()
    }

    /// The set-ups of a part's triangles.
    #[inline(always)]
    pub(super) fn seen<'a, T>(&'a self, ring: &'a Ring<T>, part: usize) -> Seen<'a, T> {
        match self.only[part] {
            NONE => ring.at_each(&self.places[part]),
            place => Seen::One(ring.at(place as u32)),
        }
    }
}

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
use crate::lanes::{LANES, Lanes, Line, Mask, first_lanes, set_bits, three};
use crate::pipeline::tile::Tile;
use crate::pipeline::tile::layout::{BLOCK, PATCH, STRIDE, TILE_HEIGHT, TILE_WIDTH};
use crate::pipeline::tile::picture::TilePlane;

const COLUMNS: usize = TILE_WIDTH / BLOCK;

/// The most parts that are worked on together. Twice as many measured no faster.
pub(crate) const MOST_PARTS: usize = LANES;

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
    row: usize,
    /// How many are listed, how many have places, and how many have handed those on.
    len: usize,
    placed: usize,
    done: usize,
}

/// Some pixels of each of a few blocks.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Parts {
    len: usize,
    /// The column and the row of each one's block.
    blocks: [[u8; 2]; MOST_PARTS],
    /// The place of a part's triangle if it has just one, or else [`NONE`].
    only: [i32; MOST_PARTS],
    /// [`NONE`] for each pixel that is not of the part. If it has several, the others have their places.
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
        let samples = plane.samples(tile.centers());
        for patch in set_bits(touched) {
            for column in patch * PATCH..(patch + 1) * PATCH {
                let block = row * STRIDE + column;
                let seen = samples.load(lanes, [column, row]).1
                    & lanes.load(&tile.nearness[block]).gt(tile.empty);
                let triangles =
                    place_of_rank(lanes.load_ints(&tile.channels[RANK][block])).when(seen, NONE);
                self.blocks[column] = [lanes.splat_int(NONE).store(), triangles.store()];
            }
        }
        let mut len = 0;
        for patch in set_bits(touched) {
            for column in patch * PATCH..(patch + 1) * PATCH {
                let words: &[i32] = bytemuck::cast_slice(&self.blocks[column]);
                let triangles = lanes.load_first(&words[LANES..]).bits();
                // Those to the left, above and to the right, and above are so many lanes back.
                let [a, b, c] = three!(k => triangles.eq(lanes.load_first(&words[LANES - [1, 3, 4][k]..]).bits()));
                let keep = (triangles.is_not_negative() & !(a | b | c)).bits();
                triangles.compress(keep, &mut self.triangles[len..]);
                lanes.splat_int(column as i32).as_floats().store_first(&mut self.columns[len..]);
                len += keep.count_ones() as usize;
            }
        }
        (self.row, self.len, self.placed, self.done) = (row, len, 0, 0);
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
            parts.blocks[part] = [column as u8, self.row as u8];
            parts.only[part] = select_unpredictable(is_new, place as i32, NONE);
            parts.places[part] = places.store();
            done += 1;
        }
        (parts.len, self.done) = (len, done);
    }
}

impl Parts {
    #[inline(always)]
    pub(crate) fn clear(&mut self) {
        self.len = 0;
    }

    /// Adds some `pixels` of a block, which show the triangle at one `place`.
    #[inline(always)]
    pub(crate) fn push<L: Lanes>(&mut self, block: [u8; 2], place: u32, pixels: Mask<L>) {
        let part = self.len;
        (self.blocks[part], self.only[part]) = (block, place as i32);
        (self.places[part], self.len) = ((!pixels).to_ints().store(), part + 1);
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len.min(MOST_PARTS)
    }

    /// The column and the row of a part's block.
    #[inline(always)]
    pub(super) fn block(&self, part: usize) -> [usize; 2] {
        let [column, row] = self.blocks[part];
        [usize::from(column) % COLUMNS, usize::from(row) % (TILE_HEIGHT / BLOCK)]
    }

    /// The pixels of a part.
    #[inline(always)]
    pub(super) fn pixels<L: Lanes>(&self, lanes: L, part: usize) -> Mask<L> {
        lanes.load_ints(&self.places[part]).is_not_negative()
    }

    /// The parts that have one triangle, and those that have more.
    #[inline(always)]
    pub(super) fn by_kind<L: Lanes>(&self, lanes: L) -> [u16; 2] {
        let (all, has_one) =
            (first_lanes(self.len), lanes.load_ints(&self.only).is_not_negative().bits());
        [all & has_one, all & !has_one]
    }

    /// The set-up of a part that has one triangle.
    #[inline(always)]
    pub(super) fn one<'a, T>(&self, ring: &'a Ring<T>, part: usize) -> Seen<'a, T> {
        Seen::One(ring.at(self.only[part] as u32))
    }

    /// Those of a part that has more.
    #[inline(always)]
    pub(super) fn many<'a, T>(&'a self, ring: &'a Ring<T>, part: usize) -> Seen<'a, T> {
        ring.at_each(&self.places[part])
    }
}

/// `for_each_part!(lanes, parts, ring, |part, seen| body)` runs `body` with the number and the set-ups of
/// each part. Each kind of [`Seen`] has its own loop, since a branch between them could not be predicted.
macro_rules! for_each_part {
    ($lanes:expr, $parts:expr, $ring:expr, |$part:ident, $seen:ident| $body:expr) => {{
        let [ones, others] = $parts.by_kind($lanes);
        for $part in $crate::lanes::set_bits(ones) {
            let $seen = $parts.one($ring, $part);
            $body;
        }
        for $part in $crate::lanes::set_bits(others) {
            let $seen = $parts.many($ring, $part);
            $body;
        }
    }};
}

pub(super) use for_each_part;

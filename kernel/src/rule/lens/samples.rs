//! The samples of one tile, with the boxes around them.

use bytemuck::Zeroable;

use super::lattice::{Lattice, Rays};
use super::pixel_map::PixelMap;
use super::planes::{Frustum, MAX_PLANES};
use super::{COLUMNS, ROWS, SUPERBLOCKS};
use crate::lanes::{Floats, LANES, Lanes, Line, each, three};
use crate::rule::{SNAP, SUBPIXELS};

/// The left, top, right and bottom of 16 rectangles of a plane. They include their edges.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Rects(pub [Line; 4]);

impl Rects {
    /// The rectangle around nothing.
    pub(crate) const NONE: [f32; 4] =
        [f32::INFINITY, f32::INFINITY, f32::NEG_INFINITY, f32::NEG_INFINITY];

    pub(super) fn new(rects: &[[f32; 4]]) -> Self {
        let side =
            |side: usize| std::array::from_fn(|at| rects.get(at).unwrap_or(&Self::NONE)[side]);
        Self([0, 1, 2, 3].map(|index| bytemuck::cast::<[f32; LANES], _>(side(index))))
    }

    pub(super) fn union(rects: &[[f32; 4]]) -> [f32; 4] {
        rects.iter().fold(Self::NONE, |[left, top, right, bottom], rect| {
            [left.min(rect[0]), top.min(rect[1]), right.max(rect[2]), bottom.max(rect[3])]
        })
    }

    #[inline(always)]
    pub(crate) fn get(&self, lane: usize) -> [f32; 4] {
        each!(side in [0, 1, 2, 3] => self.0[side].float(lane))
    }

    /// The box around them all.
    #[inline(always)]
    pub(crate) fn bounds<L: Lanes>(&self, lanes: L) -> [f32; 4] {
        let sides = each!(side in [0, 1, 2, 3] => lanes.load(&self.0[side]));
        [sides[0].least(), sides[1].least(), sides[2].greatest(), sides[3].greatest()]
    }

    /// A bit for each that meets `rect`.
    #[inline(always)]
    pub(crate) fn meeting<L: Lanes>(&self, lanes: L, [left, top, right, bottom]: [f32; 4]) -> u16 {
        let sides = each!(side in [0, 1, 2, 3] => lanes.load(&self.0[side]));
        ((sides[0].le(right) & sides[1].le(bottom)) & (sides[2].ge(left) & sides[3].ge(top))).bits()
    }
}

/// The samples of 16 x 16 pixels on one plane.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Superblock {
    /// The x and the y of each block's. They are NaN for a pixel that has none on this plane.
    pub samples: [[Line; 2]; LANES],
    /// The box around each block's.
    pub blocks: Rects,
    pub map: PixelMap,
}

/// The samples that one tile has on one plane.
pub(crate) struct TileSamples {
    /// The box around them all.
    pub bounds: [f32; 4],
    /// The box around each superblock's.
    pub boxes: [Rects; SUPERBLOCKS / LANES],
    /// Where each superblock is in `superblocks`. One that has no sample is past the end.
    places: [u8; SUPERBLOCKS],
    superblocks: Vec<Superblock>,
}

impl TileSamples {
    /// A superblock whose box is not empty.
    #[inline(always)]
    pub(crate) fn superblock(&self, index: usize) -> &Superblock {
        &self.superblocks[usize::from(self.places[index % SUPERBLOCKS])]
    }

    /// A bit for each superblock whose box meets `rect`.
    #[inline(always)]
    pub(crate) fn meeting<L: Lanes>(&self, lanes: L, rect: [f32; 4]) -> u32 {
        let [first, second] = &self.boxes;
        u32::from(first.meeting(lanes, rect)) | u32::from(second.meeting(lanes, rect)) << LANES
    }

    /// The samples of the block in a column and row of the tile, if its superblock has any.
    #[inline(always)]
    pub(crate) fn of_block(&self, column: usize, row: usize) -> Option<&[Line; 2]> {
        let place = self.places[row / 4 * COLUMNS + column / 4];
        Some(&self.superblocks.get(usize::from(place))?.samples[row % 4 * 4 + column % 4])
    }

    /// The column and row in the tile of a superblock's block.
    #[inline(always)]
    pub(crate) const fn place_of(superblock: usize, block: usize) -> [usize; 2] {
        [superblock % COLUMNS * 4 + block % 4, superblock / COLUMNS % ROWS * 4 + block / 4 % 4]
    }
}

/// What was found of one tile.
#[derive(Default)]
pub(super) struct Found {
    pub by_plane: [Option<Box<TileSamples>>; MAX_PLANES],
    pub has_rays_behind: bool,
    pub is_out_of_memory: bool,
}

impl Found {
    /// Finds the samples of the tile whose `first` superblock is in that column and row.
    #[inline(always)]
    pub(super) fn fill<L: Lanes>(
        &mut self,
        lanes: L,
        lattice: &Lattice,
        first: [usize; 2],
        frusta: &[Frustum; MAX_PLANES],
    ) {
        let (mut rays, mut superblock) = (Rays::zeroed(), Superblock::zeroed());
        let mut boxes = [[Rects::NONE; SUPERBLOCKS]; MAX_PLANES];
        for index in 0..SUPERBLOCKS {
            let place = [first[0] + index % COLUMNS, first[1] + index / COLUMNS];
            if !lattice.find_rays(lanes, place, &mut rays) {
                continue;
            }
            self.has_rays_behind |= leans_back(lanes, &rays);
            for (plane, (frustum, boxes)) in frusta.iter().zip(&mut boxes).enumerate() {
                let Superblock { samples, blocks, map } = &mut superblock;
                let [took_any, left_any] = take_rays(lanes, frustum, &mut rays, samples);
                if took_any {
                    let (square, _) = frustum.turn(three!(axis => lanes.load(&rays.square[axis])));
                    let ([x, y], _) = frustum.meet(square);
                    *map = PixelMap::new(lanes, [x.store(), y.store()], samples, rays.last_pixel);
                    *blocks = boxes_around(lanes, samples);
                    boxes[index] = blocks.bounds(lanes);
                    self.add(plane, index, &superblock);
                }
                if !left_any {
                    break;
                }
            }
        }
        for (tile, boxes) in self.by_plane.iter_mut().zip(&boxes) {
            let Some(tile) = tile else { continue };
            tile.superblocks.shrink_to_fit();
            tile.bounds = Rects::union(boxes);
            tile.boxes = std::array::from_fn(|half| Rects::new(&boxes[half * LANES..]));
        }
    }

    fn add(&mut self, plane: usize, index: usize, superblock: &Superblock) {
        let tile = self.by_plane[plane].get_or_insert_with(|| {
            let (bounds, boxes, places) = (Rects::NONE, Zeroable::zeroed(), [u8::MAX; SUPERBLOCKS]);
            Box::new(TileSamples { bounds, boxes, places, superblocks: Vec::new() })
        });
        if tile.superblocks.try_reserve_exact(SUPERBLOCKS - index).is_err() {
            self.is_out_of_memory = true;
            return;
        }
        tile.places[index] = tile.superblocks.len() as u8;
        tile.superblocks.push(*superblock);
    }
}

#[inline(always)]
fn leans_back<L: Lanes>(lanes: L, rays: &Rays) -> bool {
    let mut least = lanes.splat(1.0);
    for [_, _, z] in &rays.blocks {
        least = lanes.load(z).min(least);
    }
    least.le(0.0).any()
}

/// Takes out of `rays` those that a plane takes, and puts them in `samples`. Returns whether it
/// took any, and whether any is left.
#[inline(always)]
fn take_rays<L: Lanes>(
    lanes: L,
    frustum: &Frustum,
    rays: &mut Rays,
    samples: &mut [[Line; 2]; LANES],
) -> [bool; 2] {
    let (mut taken, mut left) = (0, 0);
    for (lines, samples) in rays.blocks.iter_mut().zip(samples) {
        let mut ray = three!(axis => lanes.load(&lines[axis]));
        let (turned, is_ahead) = frustum.turn(ray);
        let mut at = [lanes.splat(f32::NAN); 2];
        if is_ahead.any() {
            let (met, has_room) = frustum.meet(turned);
            let (met, is_taken) = (frustum.onto_close_centers(met), is_ahead & has_room);
            at = each!(axis in [0, 1] => met[axis].when(is_taken, f32::NAN));
            ray[2] = lanes.splat(f32::NAN).when(is_taken, ray[2]);
            lines[2] = ray[2].store();
            taken |= is_taken.bits();
        }
        *samples = [at[0].store(), at[1].store()];
        left |= ray[2].is_number().bits();
    }
    [taken != 0, left != 0]
}

/// The box around each block's samples. It holds them both as they are and snapped, and its sides
/// are snapped too.
#[inline(always)]
fn boxes_around<L: Lanes>(lanes: L, samples: &[[Line; 2]; LANES]) -> Rects {
    Rects(each!(side in [0, 1, 2, 3] => {
        // The greatest is the least of the opposites.
        let sign = if side < 2 { 0 } else { i32::MIN };
        let mut quads = [L::Raw::zeroed(); 4];
        for (column, quads) in quads.iter_mut().enumerate() {
            let blocks = each!(row in [0, 1, 2, 3] => {
                let at = lanes.load_ints(&samples[4 * row + column][side % 2]) ^ sign;
                at.as_floats().min(f32::INFINITY).store()
            });
            *quads = least_of(lanes, lanes.transpose_across_quads(blocks)).store();
        }
        let least = least_of(lanes, lanes.transpose_within_quads(quads));
        (((least + SNAP) - SNAP - 1.0 / SUBPIXELS as f32).bits() ^ sign).store()
    }))
}

#[inline(always)]
fn least_of<L: Lanes>(lanes: L, [a, b, c, d]: [L::Raw; 4]) -> Floats<L> {
    lanes.load(&a).min(lanes.load(&b)).min(lanes.load(&c).min(lanes.load(&d)))
}

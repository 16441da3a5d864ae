//! The samples of one tile, with the boxes around them.

use bytemuck::Zeroable;

use super::lattice::{Lattice, Rays};
use super::planes::{Frustum, MAX_PLANES};
use super::{COLUMNS, ROWS, SUPERBLOCKS};
use crate::lanes::{LANES, Lanes, Line, each, three};
use crate::rule::{SNAP, SUBPIXELS};

/// The left, top, right and bottom of 16 rectangles of a plane. They include their edges.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Rects(pub [Line; 4]);

impl Rects {
    /// The rectangle around nothing.
    pub(super) const NONE: [f32; 4] =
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
    pub(crate) fn place_of(superblock: usize, block: usize) -> [usize; 2] {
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
    /// Finds the samples of the tile that `lattice` is of.
    #[inline(always)]
    pub(super) fn fill<L: Lanes>(
        &mut self,
        lanes: L,
        lattice: &Lattice,
        frusta: &[Frustum; MAX_PLANES],
    ) {
        let (mut rays, mut superblock) = (Rays::zeroed(), Superblock::zeroed());
        let mut boxes = [[Rects::NONE; MAX_PLANES]; SUPERBLOCKS];
        for (index, boxes) in boxes.iter_mut().enumerate() {
            if !lattice.find_rays(lanes, [index % COLUMNS, index / COLUMNS], &mut rays) {
                continue;
            }
            self.has_rays_behind |= leans_back(lanes, &rays);
            for (plane, frustum) in frusta.iter().enumerate() {
                let is_done = take_rays(lanes, frustum, &mut rays, &mut superblock);
                let bounds = superblock.blocks.bounds(lanes);
                if bounds != Rects::NONE {
                    boxes[plane] = bounds;
                    self.add(plane, index, &superblock);
                }
                if is_done {
                    break;
                }
            }
        }
        for (plane, tile) in self.by_plane.iter_mut().enumerate() {
            let Some(tile) = tile else { continue };
            let boxes = boxes.map(|by_plane| by_plane[plane]);
            tile.superblocks.shrink_to_fit();
            tile.bounds = Rects::union(&boxes);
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
    for [_, _, z] in rays {
        least = lanes.load(z).min(least);
    }
    least.le(0.0).any()
}

/// Takes out of `rays` those that a plane takes, and puts their samples in `superblock`. Returns
/// whether no ray is left.
#[inline(always)]
fn take_rays<L: Lanes>(
    lanes: L,
    frustum: &Frustum,
    rays: &mut Rays,
    superblock: &mut Superblock,
) -> bool {
    let mut is_done = true;
    for (block, lines) in rays.iter_mut().enumerate() {
        let ray = three!(axis => lanes.load(&lines[axis]));
        let (at, is_taken) = frustum.meet(ray);
        let at = frustum.onto_close_centers(at);
        let at = each!(axis in [0, 1] => at[axis].when(is_taken, f32::NAN));
        superblock.samples[block] = [at[0].store(), at[1].store()];
        // The box holds each sample both as it is and snapped, and its sides are snapped too.
        let ([x, y], step) =
            (each!(axis in [0, 1] => (at[axis] + SNAP) - SNAP), 1.0 / SUBPIXELS as f32);
        let [left, top] = each!(at in [x, y] => at.min(f32::INFINITY).least() - step);
        let [right, bottom] = each!(at in [x, y] => at.max(f32::NEG_INFINITY).greatest() + step);
        for (side, value) in superblock.blocks.0.iter_mut().zip([left, top, right, bottom]) {
            side.0[block] = bytemuck::cast(value);
        }

        let left_over = lanes.splat(f32::NAN).when(is_taken, ray[2]);
        lines[2] = left_over.store();
        is_done &= !left_over.is_number().any();
    }
    is_done
}

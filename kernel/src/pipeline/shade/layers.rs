//! Each kind of layer, as [`Pixels`] that are read from one row of a tile's blocks.

use bytemuck::Pod;

use super::channels::place_of_rank;
use super::light::scaled_to;
use super::rows::{PATCHES, Pixels};
use crate::NO_ID;
use crate::lanes::{Floats, Ints, LANES, Lanes, Line, each, three};
use crate::pipeline::geometry::transform::{Vectors, invert};
use crate::pipeline::tile::layout::BLOCK;
use crate::rule::Screen;

/// One row of blocks of one channel.
#[derive(Clone, Copy)]
pub(super) struct Strip<'a, L> {
    lanes: L,
    patches: &'a [[Line; 4]; PATCHES],
}

impl<'a, L: Lanes> Strip<'a, L> {
    #[inline(always)]
    pub(super) fn new(lanes: L, blocks: &'a [Line]) -> Self {
        Self { lanes, patches: &bytemuck::cast_slice(&blocks[..4 * PATCHES])[0] }
    }

    #[inline(always)]
    fn blocks(self, patch: usize) -> [Floats<L>; 4] {
        each!(k in [0, 1, 2, 3] => self.lanes.load(&self.patches[patch % PATCHES][k]))
    }
}

/// Which pixels were drawn: the mask, and coverage.
#[derive(Clone, Copy)]
pub(super) struct Covered<'a, L> {
    pub nearness: Strip<'a, L>,
    /// The nearness of the others.
    pub empty: f32,
}

impl<L: Lanes> Covered<'_, L> {
    #[inline(always)]
    fn nearness_by_row(self, patch: usize) -> [Floats<L>; BLOCK] {
        self.nearness.lanes.blocks_to_rows(self.nearness.blocks(patch))
    }

    /// The rows of a patch's `blocks`, with `blank` where nothing was drawn.
    #[inline(always)]
    fn rows_of<Word: Pod>(
        self,
        patch: usize,
        blocks: [Ints<L>; 4],
        blank: i32,
    ) -> [[Word; LANES]; BLOCK] {
        let nearness = self.nearness.blocks(patch);
        let blocks = each!(k in [0, 1, 2, 3] => blocks[k].when(nearness[k].gt(self.empty), blank).as_floats());
        let rows = self.nearness.lanes.blocks_to_rows(blocks);
        each!(k in [0, 1, 2, 3] => rows[k].store())
    }
}

impl<L: Lanes> Pixels<u8> for Covered<'_, L> {
    #[inline(always)]
    fn blank(self) -> [u8; LANES] {
        [0; LANES]
    }

    #[inline(always)]
    fn rows(self, patch: usize) -> [[u8; LANES]; BLOCK] {
        let (rows, one) = (self.nearness_by_row(patch), self.nearness.lanes.splat_int(1));
        each!(k in [0, 1, 2, 3] => one.when(rows[k].gt(self.empty), 0).narrow())
    }
}

impl<L: Lanes> Pixels<f32> for Covered<'_, L> {
    #[inline(always)]
    fn blank(self) -> [f32; LANES] {
        [0.0; LANES]
    }

    #[inline(always)]
    fn rows(self, patch: usize) -> [[f32; LANES]; BLOCK] {
        let (rows, one) = (self.nearness_by_row(patch), self.nearness.lanes.splat(1.0));
        each!(k in [0, 1, 2, 3] => one.when(rows[k].gt(self.empty), 0.0).store())
    }
}

#[derive(Clone, Copy)]
pub(super) struct Depth<'a, L> {
    pub screen: Screen,
    pub covered: Covered<'a, L>,
    pub empty_depth: f32,
}

impl<L: Lanes> Pixels<f32> for Depth<'_, L> {
    #[inline(always)]
    fn blank(self) -> [f32; LANES] {
        self.covered.nearness.lanes.splat(self.empty_depth).store()
    }

    #[inline(always)]
    fn rows(self, patch: usize) -> [[f32; LANES]; BLOCK] {
        let rows = self.covered.nearness_by_row(patch);
        each!(k in [0, 1, 2, 3] => {
            let depth = invert(&self.screen, rows[k]);
            depth.when(rows[k].gt(self.covered.empty), self.empty_depth).store()
        })
    }
}

/// A channel, which means nothing where no triangle was drawn.
#[derive(Clone, Copy)]
pub(super) struct Channel<'a, L> {
    values: Strip<'a, L>,
    pub covered: Covered<'a, L>,
    blank: i32,
}

impl<'a, L: Lanes> Channel<'a, L> {
    #[inline(always)]
    pub(super) fn new(covered: Covered<'a, L>, blocks: &'a [Line], blank: i32) -> Self {
        Self { values: Strip::new(covered.nearness.lanes, blocks), covered, blank }
    }
}

impl<L: Lanes, Word: Pod> Pixels<Word> for Channel<'_, L> {
    #[inline(always)]
    fn blank(self) -> [Word; LANES] {
        self.values.lanes.splat_int(self.blank).store()
    }

    #[inline(always)]
    fn rows(self, patch: usize) -> [[Word; LANES]; BLOCK] {
        let values = self.values.blocks(patch);
        self.covered.rows_of(patch, each!(k in [0, 1, 2, 3] => values[k].bits()), self.blank)
    }
}

#[derive(Clone, Copy)]
pub(super) struct UnitNormals<'a, L> {
    pub axes: [Channel<'a, L>; 3],
    pub y_down: bool,
}

impl<L: Lanes> Pixels<[f32; 3]> for UnitNormals<'_, L> {
    #[inline(always)]
    fn blank(self) -> [[f32; 3]; LANES] {
        [[0.0; 3]; LANES]
    }

    #[inline(always)]
    fn rows(self, patch: usize) -> [[[f32; 3]; LANES]; BLOCK] {
        let lanes = self.axes[0].values.lanes;
        let axes: [[[f32; LANES]; BLOCK]; 3] = three!(axis => self.axes[axis].rows(patch));
        let signs = [1.0, if self.y_down { -1.0 } else { 1.0 }, 1.0];
        each!(k in [0, 1, 2, 3] => {
            let unit = scaled_to(lanes.splat(1.0), three!(axis => lanes.load(&axes[axis][k])));
            // Adding zero turns -0 into 0.
            interleave(three!(axis => unit[axis] * signs[axis] + 0.0))
        })
    }
}

/// Three channels as they are.
#[derive(Clone, Copy)]
pub(super) struct Triples<'a, L>(pub [Channel<'a, L>; 3]);

impl<L: Lanes> Pixels<[f32; 3]> for Triples<'_, L> {
    #[inline(always)]
    fn blank(self) -> [[f32; 3]; LANES] {
        [[0.0; 3]; LANES]
    }

    #[inline(always)]
    fn rows(self, patch: usize) -> [[[f32; 3]; LANES]; BLOCK] {
        let lanes = self.0[0].values.lanes;
        let axes: [[[f32; LANES]; BLOCK]; 3] = three!(axis => self.0[axis].rows(patch));
        each!(k in [0, 1, 2, 3] => interleave(three!(axis => lanes.load(&axes[axis][k]))))
    }
}

/// The triangles that a row's ranks name.
#[derive(Clone, Copy)]
pub(super) struct TriangleIds<'a, L> {
    pub ranks: Strip<'a, L>,
    pub covered: Covered<'a, L>,
}

impl<L: Lanes> Pixels<u32> for TriangleIds<'_, L> {
    #[inline(always)]
    fn blank(self) -> [u32; LANES] {
        [NO_ID; LANES]
    }

    #[inline(always)]
    fn rows(self, patch: usize) -> [[u32; LANES]; BLOCK] {
        let ranks = self.ranks.blocks(patch);
        self.covered.rows_of(
            patch,
            each!(k in [0, 1, 2, 3] => place_of_rank(ranks[k].bits())),
            NO_ID as i32,
        )
    }
}

/// Sixteen vectors, from their x, their y and their z.
#[inline(always)]
fn interleave<L: Lanes>(axes: Vectors<L>) -> [[f32; 3]; LANES] {
    let (axes, mut row): ([Line; 3], _) = (three!(axis => axes[axis].store()), [[0.0; 3]; LANES]);
    for (lane, vector) in row.iter_mut().enumerate() {
        *vector = three!(axis => axes[axis].float(lane));
    }
    row
}

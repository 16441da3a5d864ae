//! Writes a finished tile to the caller's buffers, once, and leaves it clear.
//!
//! What is needed only for the pixels that are seen is done here: the division that gives depth,
//! per-pixel shadows, and the scaling of normals.

use bytemuck::Pod;

use super::channels::{FACE, LUMA, NORMAL, OBJECT, blank};
use super::light::scaled_to;
use super::rows::{PATCHES, Pixels, write};
use super::shadow::{PixelShadows, Probes};
use crate::lanes::{Floats, LANES, Lanes, Line, Stream, each, stage, streaming, three};
use crate::layers::Conventions;
use crate::pipeline::geometry::transform::{Vectors, invert};
use crate::pipeline::tile::Tile;
use crate::pipeline::tile::layout::{BLOCK, STRIDE, TileBuffer};
use crate::pipeline::tile::regions::Regions;
use crate::rule::Screen;

#[inline(always)]
pub(crate) fn resolve<L: Lanes>(
    lanes: L,
    screen: &Screen,
    shadows: Option<(&PixelShadows, &mut Probes)>,
    tile: &mut Tile,
    regions: Regions,
) {
    if regions.outgrows_cache {
        streaming(
            |stream| stage!(lanes, ResolvePastCache: write_tile(lanes, screen, shadows, tile, regions, Some(stream))),
        );
    } else {
        stage!(lanes, Resolve: write_tile(lanes, screen, shadows, tile, regions, None));
    }
}

#[inline(always)]
fn write_tile<'a, L: Lanes>(
    lanes: L,
    screen: &Screen,
    mut shadows: Option<(&PixelShadows, &mut Probes)>,
    tile: &mut Tile,
    mut regions: Regions<'a>,
    stream: Option<&Stream<'a>>,
) {
    let Conventions { empty_depth, y_down } = regions.conventions;
    for row in tile.rows() {
        let touched = tile.touched_in(lanes, row);
        if let Some((shadows, probes)) = &mut shadows {
            stage!(lanes, ShadowPixels: shadows.shade_row(lanes, tile, (row, touched), probes));
        }
        let nearness = Strip::new(lanes, &tile.nearness, row);
        let covered = Covered { nearness, empty: tile.empty };
        if let Some(region) = &mut regions.depth {
            write(Depth { screen: *screen, covered, empty_depth }, touched, region, stream);
        }
        if let Some(region) = &mut regions.luma {
            write(Channel::new(covered, tile, LUMA, row), touched, region, stream);
        }
        each!(ids in [(FACE, &mut regions.face_ids), (OBJECT, &mut regions.object_ids)] => {
            if let (channel, Some(region)) = ids {
                write(Channel::new(covered, tile, channel, row), touched, region, stream);
            }
        });
        if let Some(region) = &mut regions.normals {
            let axes = three!(axis => Channel::new(covered, tile, NORMAL + axis, row));
            stage!(lanes, ResolveNormals: write(Normals { axes, y_down }, touched, region, stream));
        }
        if let Some(region) = &mut regions.mask {
            stage!(lanes, ResolveMask: write(covered, touched, region, stream));
        }
        if let Some(region) = &mut regions.coverage {
            stage!(lanes, ResolveCoverage: write(covered, touched, region, stream));
        }
        tile.clear_row(lanes, row, touched);
    }
}

/// One row of blocks of one channel.
#[derive(Clone, Copy)]
struct Strip<'a, L> {
    lanes: L,
    patches: &'a [[Line; 4]; PATCHES],
}

impl<'a, L: Lanes> Strip<'a, L> {
    #[inline(always)]
    fn new(lanes: L, channel: &'a TileBuffer, row: usize) -> Self {
        Self { lanes, patches: &bytemuck::cast_slice(&channel[row * STRIDE..][..4 * PATCHES])[0] }
    }

    #[inline(always)]
    fn blocks(self, patch: usize) -> [Floats<L>; 4] {
        each!(k in [0, 1, 2, 3] => self.lanes.load(&self.patches[patch % PATCHES][k]))
    }
}

/// Which pixels were drawn: the mask, and coverage.
#[derive(Clone, Copy)]
struct Covered<'a, L> {
    nearness: Strip<'a, L>,
    /// The nearness of the others.
    empty: f32,
}

impl<L: Lanes> Covered<'_, L> {
    #[inline(always)]
    fn nearness_by_row(self, patch: usize) -> [Floats<L>; BLOCK] {
        self.nearness.lanes.blocks_to_rows(self.nearness.blocks(patch))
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
struct Depth<'a, L> {
    screen: Screen,
    covered: Covered<'a, L>,
    empty_depth: f32,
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
struct Channel<'a, L> {
    values: Strip<'a, L>,
    covered: Covered<'a, L>,
    blank: i32,
}

impl<'a, L: Lanes> Channel<'a, L> {
    #[inline(always)]
    fn new(covered: Covered<'a, L>, tile: &'a Tile, channel: usize, row: usize) -> Self {
        let values = Strip::new(covered.nearness.lanes, &tile.channels[channel], row);
        Self { values, covered, blank: blank(channel) }
    }
}

impl<L: Lanes, Word: Pod> Pixels<Word> for Channel<'_, L> {
    #[inline(always)]
    fn blank(self) -> [Word; LANES] {
        self.values.lanes.splat_int(self.blank).store()
    }

    #[inline(always)]
    fn rows(self, patch: usize) -> [[Word; LANES]; BLOCK] {
        let (values, nearness) = (self.values.blocks(patch), self.covered.nearness.blocks(patch));
        let blocks = each!(k in [0, 1, 2, 3] => {
            values[k].bits().when(nearness[k].gt(self.covered.empty), self.blank).as_floats()
        });
        let rows = self.values.lanes.blocks_to_rows(blocks);
        each!(k in [0, 1, 2, 3] => rows[k].store())
    }
}

#[derive(Clone, Copy)]
struct Normals<'a, L> {
    axes: [Channel<'a, L>; 3],
    y_down: bool,
}

impl<L: Lanes> Pixels<[f32; 3]> for Normals<'_, L> {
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

/// Sixteen vectors, from their x, their y and their z.
#[inline(always)]
fn interleave<L: Lanes>(axes: Vectors<L>) -> [[f32; 3]; LANES] {
    let (axes, mut row): ([Line; 3], _) = (three!(axis => axes[axis].store()), [[0.0; 3]; LANES]);
    for (lane, vector) in row.iter_mut().enumerate() {
        *vector = three!(axis => axes[axis].float(lane));
    }
    row
}

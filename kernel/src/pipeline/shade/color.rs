//! The deferred pass of colour: the albedo and the picture of each pixel that is seen.
//!
//! ```text
//! for each run of 16 blocks in a row:
//!     find each pixel's triangle among the `surfaces`, by its rank
//!     set up those that are new
//!     for each block, and each `material` in it: work out the colours
//! ```

use super::channels::{LUMA, RANK, place_of_rank};
use super::deferred::BlockRow;
use super::material::{BlockSamples, Points, white};
use super::surfaces::{MOST_WAITING, Surfaces};
use crate::lanes::{LANES, Lanes, Line, Mask, each, set_bits, stage};
use crate::pipeline::frame::Frame;
use crate::pipeline::tile::Tile;
use crate::pipeline::tile::layout::{PATCH, STRIDE};
use crate::pipeline::tile::picture::TilePlane;

/// The packed albedo and picture of a row of blocks. They mean nothing where no triangle was drawn.
pub(crate) type ColorRow = [BlockRow; 2];

/// So many blocks cannot show more triangles than may wait to be set up.
const RUN: usize = MOST_WAITING / LANES;

/// The pass over one plane's pixels in one tile.
#[derive(Clone, Copy)]
pub(super) struct ColorPass<'a> {
    frame: &'a Frame<'a>,
    plane: TilePlane<'a>,
    /// Whether the picture is wanted, and not just the albedo.
    is_lit: bool,
}

impl<'a> ColorPass<'a> {
    pub(super) fn new(plane: TilePlane<'a>, is_lit: bool) -> Option<Self> {
        Some(Self { frame: plane.frame()?, plane, is_lit })
    }

    /// Fills in `found` for the `touched` patches in a row of blocks.
    pub(super) fn shade_row<L: Lanes>(
        &self,
        lanes: L,
        tile: &Tile,
        (row, touched): (usize, u16),
        surfaces: &mut Surfaces,
        found: &mut ColorRow,
    ) {
        if !self.frame.needs.color {
            return stage!(lanes, ShadeWhite: self.shade_white(lanes, tile, (row, touched), found));
        }
        surfaces.turn_to(self.frame);
        let (mut patches, mut places) = (set_bits(touched), [Line::default(); RUN]);
        for _ in (0..touched.count_ones()).step_by(RUN / PATCH) {
            let (mut columns, mut len) = ([0; RUN], 0);
            stage!(lanes, FindSurfaces: for patch in patches.by_ref().take(RUN / PATCH) {
                for column in patch * PATCH..(patch + 1) * PATCH {
                    let seen = self.seen(lanes, tile, column, row).1.bits();
                    if seen != 0 {
                        let ranks = lanes.load_ints(&tile.channels[RANK][row * STRIDE + column]);
                        places[len] = surfaces.find(place_of_rank(ranks), seen).store();
                        columns[len] = column;
                        len += 1;
                    }
                }
            });
            stage!(lanes, SetUpSurfaces: surfaces.set_up(self.frame));
            stage!(lanes, ShadeColor: for (&column, places) in columns[..len].iter().zip(&places) {
                self.shade_block(lanes, tile, [column, row], (surfaces, places), found);
            });
        }
    }

    #[inline(always)]
    fn shade_block<L: Lanes>(
        &self,
        lanes: L,
        tile: &Tile,
        [column, row]: [usize; 2],
        (surfaces, places): (&Surfaces, &Line),
        found: &mut ColorRow,
    ) {
        let ((samples, mut left), seen) =
            (self.seen(lanes, tile, column, row), surfaces.at(lanes, places));
        let points = Points::new(lanes, seen, samples);
        let luma =
            if self.is_lit { Some(&tile.channels[LUMA][row * STRIDE + column]) } else { None };
        while left.any() {
            let surface = seen.in_lane(left.bits().trailing_zeros() as usize);
            let (mesh, alike) =
                (&self.frame.objects[surface.object()].mesh, left & points.like(surface));
            let colors = points.colors(mesh, surface.material(), alike, luma);
            each!(k in [0, 1] => colors[k].as_floats().store_where(alike, &mut found[k][column]));
            left = left & !alike;
        }
    }

    /// A scene that is all white needs no triangles.
    #[inline(always)]
    fn shade_white<L: Lanes>(
        &self,
        lanes: L,
        tile: &Tile,
        (row, touched): (usize, u16),
        found: &mut ColorRow,
    ) {
        for column in set_bits(touched).flat_map(|patch| patch * PATCH..(patch + 1) * PATCH) {
            let block = row * STRIDE + column;
            let luma = if self.is_lit {
                lanes.load(&tile.channels[LUMA][block])
            } else {
                lanes.splat(0.0)
            };
            let colors = white(luma);
            each!(k in [0, 1] => found[k][column] = colors[k].store());
        }
    }

    /// The samples of a block, and those of them that are on this plane and show a triangle.
    #[inline(always)]
    fn seen<L: Lanes>(
        &self,
        lanes: L,
        tile: &Tile,
        column: usize,
        row: usize,
    ) -> (BlockSamples<L>, Mask<L>) {
        let (at, own) = self.plane.samples(lanes, tile, column, row);
        let (center, is_irregular) = (self.frame.uniforms.center, self.plane.lens.is_some());
        let seen = own & lanes.load(&tile.nearness[row * STRIDE + column]).gt(tile.empty);
        (BlockSamples { at, center, is_irregular }, seen)
    }
}

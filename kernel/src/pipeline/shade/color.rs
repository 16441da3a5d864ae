//! The deferred pass of colour: the albedo and the picture of each pixel that is seen.
//!
//! ```text
//! for each run of 16 blocks in a row:
//!     find each pixel's triangle among the `surfaces`, by its rank
//!     set up those that are new
//!     for a few parts at a time, each of which is one material in one block:
//!         interpolate their vertex colours and texture coordinates
//!         locate their texels, and start to bring those into the cache
//!         filter the texels
//!         multiply the terms, and light them
//! ```
//!
//! From end to end, a block is one chain of a thousand instructions, with divisions and cache misses
//! on it. A core cannot see past that to the next block. So each step is a short loop of its own over
//! several parts, whose rounds overlap.

use arrayvec::ArrayVec;
use bytemuck::Zeroable;

use super::channels::{LUMA, RANK, place_of_rank};
use super::deferred::BlockRow;
use super::material::{BlockSamples, Points, Terms, white};
use super::surfaces::{MOST_WAITING, Surfaces};
use super::texture::{Coordinates, Footprints};
use crate::lanes::{LANES, Lanes, Line, Mask, each, set_bits, stage};
use crate::pipeline::frame::Frame;
use crate::pipeline::tile::Tile;
use crate::pipeline::tile::layout::{PATCH, STRIDE};
use crate::pipeline::tile::picture::TilePlane;
use crate::{Material, TextureMap};

/// The packed albedo and picture of a row of blocks. They mean nothing where no triangle was drawn.
pub(crate) type ColorRow = [BlockRow; 2];

/// So many blocks cannot show more triangles than may wait to be set up.
const RUN: usize = MOST_WAITING / LANES;

/// Parts are finished once this many are waiting. Their scratch space then still fits the L1 cache.
const WAITING_PARTS: usize = 8;

/// The last block may add a part for each of its pixels.
const MOST_PARTS: usize = WAITING_PARTS + LANES;

/// The pixels of one block that have one material.
struct Part<'a, L: Lanes> {
    column: usize,
    pixels: Mask<L>,
    material: &'a Material,
    blends: bool,
    /// The base texture and the emissive one, if they are needed.
    maps: [Option<&'a TextureMap>; 2],
    /// Whether the emissive texture can use the base one's footprints.
    shares_footprints: bool,
}

type Parts<'a, L> = ArrayVec<Part<'a, L>, MOST_PARTS>;

/// What each waiting part takes from one step to the next.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct ColorScratch([PartScratch; MOST_PARTS]);

#[derive(Clone, Copy, Zeroable)]
struct PartScratch {
    coordinates: [Coordinates; 2],
    footprints: [Footprints; 2],
    terms: Terms,
}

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
        (surfaces, scratch): (&mut Surfaces, &mut ColorScratch),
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
            let mut blocks = columns[..len].iter().copied().zip(&places);
            while blocks.len() > 0 {
                let mut parts = Parts::new();
                stage!(lanes, Interpolate: self.interpolate(lanes, (tile, row), surfaces, &mut blocks, &mut parts, scratch));
                if parts.iter().any(|part| part.maps.iter().any(Option::is_some)) {
                    stage!(lanes, LocateTexels: scratch.locate(lanes, &parts));
                    stage!(lanes, FilterTexels: scratch.filter(lanes, &parts));
                }
                stage!(lanes, LightColors: self.light(lanes, (tile, row), &parts, scratch, found));
            }
        }
    }

    /// Cuts `blocks`, each a column and its pixels' places, into `parts` until enough are waiting.
    #[inline(always)]
    fn interpolate<'b, L: Lanes>(
        &self,
        lanes: L,
        (tile, row): (&Tile, usize),
        surfaces: &Surfaces,
        blocks: &mut impl Iterator<Item = (usize, &'b Line)>,
        parts: &mut Parts<'a, L>,
        scratch: &mut ColorScratch,
    ) {
        let mut room = surfaces.room();
        while parts.len() < WAITING_PARTS
            && let Some((column, places)) = blocks.next()
        {
            let (samples, mut left) = self.seen(lanes, tile, column, row);
            let seen = surfaces.at(lanes, places, &mut room);
            let points = Points::new(lanes, seen, samples);
            while left.any() {
                let surface = seen.in_lane(left.bits().trailing_zeros() as usize);
                let mesh = &self.frame.objects[surface.object()].mesh;
                let (material, opacity) = mesh.material(surface.material());
                let emissive = material.emissive_texture.as_ref();
                let maps = [
                    material.base_texture.as_ref(),
                    emissive.filter(|_| self.is_lit && material.emits()),
                ];
                let shares_footprints = maps[0].zip(maps[1]).is_some_and(|(a, b)| a.lies_like(b));

                let (own, tint) =
                    (&mut scratch.0[parts.len()], points.tint(mesh, material.base_factor));
                own.terms.tint = each!(k in [0, 1, 2, 3] => tint[k].store());
                for (index, map) in maps.iter().enumerate() {
                    if map.is_some() && !(shares_footprints && index == 1) {
                        own.coordinates[index] = points.coordinates(index);
                    }
                }
                let (pixels, blends) = (left & points.like(surface), opacity.blends);
                parts.push(Part { column, pixels, material, blends, maps, shares_footprints });
                left = left & !pixels;
            }
        }
    }

    #[inline(always)]
    fn light<L: Lanes>(
        &self,
        lanes: L,
        (tile, row): (&Tile, usize),
        parts: &Parts<L>,
        scratch: &ColorScratch,
        found: &mut ColorRow,
    ) {
        for (&Part { column, pixels, material, blends, .. }, own) in parts.iter().zip(&scratch.0) {
            let luma = self.is_lit.then(|| &tile.channels[LUMA][row * STRIDE + column]);
            let colors = own.terms.colors(lanes, material, blends, luma);
            each!(k in [0, 1] => colors[k].as_floats().store_where(pixels, &mut found[k][column]));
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

impl ColorScratch {
    #[inline(always)]
    fn locate<L: Lanes>(&mut self, lanes: L, parts: &Parts<L>) {
        for (part, own) in parts.iter().zip(&mut self.0) {
            for (index, map) in part.maps.into_iter().enumerate() {
                let Some(map) = map else { continue };
                let slot = if part.shares_footprints { 0 } else { index };
                if slot == index {
                    own.footprints[slot].locate(lanes, map, &own.coordinates[slot], part.pixels);
                }
                own.footprints[slot].prefetch(&map.texture);
            }
        }
    }

    #[inline(always)]
    fn filter<L: Lanes>(&mut self, lanes: L, parts: &Parts<L>) {
        for (part, own) in parts.iter().zip(&mut self.0) {
            for (index, map) in part.maps.into_iter().enumerate() {
                let Some(map) = map else { continue };
                let footprints = &own.footprints[if part.shares_footprints { 0 } else { index }];
                let values = match part.blends {
                    true => footprints.filter::<L, true, true>(lanes, &map.texture),
                    false => footprints.filter::<L, true, false>(lanes, &map.texture),
                };
                own.terms.textures[index] = each!(k in [0, 1, 2, 3] => values[k].store());
            }
        }
    }
}

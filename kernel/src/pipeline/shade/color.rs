//! The deferred pass of colour: the albedo and the picture of each pixel that is seen.
//!
//! ```text
//! for each row of blocks:
//!     find each pixel's triangle by its rank, and set up those that are new to the `ring`
//!     for a few `parts` at a time, all of one material:
//!         interpolate their vertex colours and texture coordinates
//!         locate their texels, and start to bring those into the cache
//!         filter the texels
//!         multiply the terms, and light them
//! ```
//!
//! From end to end, a block is one chain of a thousand instructions, with divisions and cache misses
//! on it. A core cannot see past that to the next block. So each step is a short loop of its own over
//! several parts, whose rounds overlap.

use bytemuck::Zeroable;

use super::channels::LUMA;
use super::deferred::BlockRow;
use super::material::{BlockSamples, Points, Steps, Terms, white};
use super::parts::{Listed, MOST_PARTS, Parts};
use super::ring::{Ring, with_seen};
use super::texture::Sampling;
use crate::lanes::{Lanes, each, set_bits, stage};
use crate::pipeline::frame::Frame;
use crate::pipeline::tile::Tile;
use crate::pipeline::tile::layout::{PATCH, STRIDE};
use crate::pipeline::tile::picture::TilePlane;
use crate::pipeline::tile::regions::Regions;
use crate::rule::Surface;
use crate::{Material, TextureMap};

/// The packed albedo and picture of a row of blocks. They mean nothing where no triangle was drawn.
pub(crate) type ColorRow = [BlockRow; 2];

/// What the parts take from one step to the next.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct ColorScratch {
    parts: Parts,
    /// Of the base texture, and of the emissive one unless that lies as the first does.
    samplings: [Sampling<MOST_PARTS>; 2],
    terms: Terms,
}

/// The pass over one plane's pixels in one tile.
#[derive(Clone, Copy)]
pub(super) struct ColorPass<'a> {
    frame: &'a Frame<'a>,
    plane: TilePlane<'a>,
    /// Whether the picture is wanted, and whether the albedo is.
    is_lit: bool,
    keeps_albedo: bool,
}

impl<'a> ColorPass<'a> {
    pub(super) fn new(plane: TilePlane<'a>, regions: &Regions) -> Option<Self> {
        let (frame, is_lit) = (plane.frame()?, regions.rgba.is_some());
        // Blending takes each layer's alpha from its albedo.
        let keeps_albedo = regions.albedo.is_some() || (is_lit && frame.needs.blending);
        (is_lit || keeps_albedo).then_some(Self { frame, plane, is_lit, keeps_albedo })
    }

    /// Fills in `found` for the `touched` patches in a row of blocks.
    pub(super) fn shade_row<L: Lanes>(
        &self,
        lanes: L,
        tile: &Tile,
        (row, touched): (usize, u16),
        (listed, surfaces, scratch): (&mut Listed, &mut Ring<Surface>, &mut ColorScratch),
        found: &mut ColorRow,
    ) {
        if !self.frame.needs.color {
            return stage!(lanes, ShadeWhite: self.shade_white(lanes, tile, (row, touched), found));
        }
        surfaces.turn_to(self.frame);
        stage!(lanes, ListPixels: listed.list(lanes, self.plane, tile, (row, touched)));
        while stage!(lanes, GivePlaces: listed.give_places(surfaces)) {
            stage!(lanes, SetUpSurfaces: surfaces.set_up(self.frame));
            while let Some(place) = listed.next_place() {
                let owner = surfaces.at(place).owner;
                let is_alike = |place| surfaces.at(place).owner == owner;
                stage!(lanes, HandOnPlaces: listed.hand_on(lanes, &mut scratch.parts, is_alike));
                self.shade_parts(lanes, (tile, row), (surfaces, owner), scratch, found);
            }
        }
    }

    /// Shades the parts in `scratch`, which have this object and material.
    fn shade_parts<L: Lanes>(
        &self,
        lanes: L,
        (tile, row): (&Tile, usize),
        (surfaces, [object, material]): (&Ring<Surface>, [u32; 2]),
        scratch: &mut ColorScratch,
        found: &mut ColorRow,
    ) {
        let mesh = &self.frame.objects[object as usize].mesh;
        let (material, opacity) = mesh.material(material);
        let has_vertex_colors = mesh.appearance().colors.is_some();
        let is_lit = self.is_lit && !material.unlit;
        let steps = Steps {
            has_vertex_colors,
            has_texture: material.base_texture.is_some(),
            blends: opacity.blends,
            is_lit,
            emits: is_lit && material.emits(),
            keeps_albedo: self.keeps_albedo,
        };
        let emissive = material.emissive_texture.as_ref().filter(|_| steps.emits);
        let maps = [material.base_texture.as_ref(), emissive];
        let is_shared = maps[0].zip(emissive).is_some_and(|(a, b)| a.lies_like(b));
        let sampled = [maps[0], emissive.filter(|_| !is_shared)];

        // A lone base texture, and vertex colours alone, get loops of their own.
        match (has_vertex_colors, sampled) {
            (false, [None, None]) => {}
            (false, [Some(map), None]) if self.plane.lens.is_none() => {
                stage!(lanes, InterpolateCoordinates: self.interpolate(lanes, (tile, row), surfaces, (false, [Some(map), None], false), scratch))
            }
            (true, [None, None]) => {
                stage!(lanes, InterpolateColors: self.interpolate(lanes, (tile, row), surfaces, (true, [None; 2], false), scratch))
            }
            _ => {
                let terms = (has_vertex_colors, sampled, self.plane.lens.is_some());
                stage!(lanes, Interpolate: self.interpolate(lanes, (tile, row), surfaces, terms, scratch))
            }
        }

        let ColorScratch { parts, samplings, terms } = scratch;
        for (index, map) in maps.into_iter().enumerate() {
            let (Some(map), sampling) = (map, &mut samplings[index * usize::from(!is_shared)])
            else {
                continue;
            };
            if sampled[index].is_some() {
                stage!(lanes, LocateTexels: sampling.locate(lanes, map));
            }
            sampling.prefetch(&map.texture);
        }
        for (index, (map, sums)) in maps.into_iter().zip(&mut terms.textures).enumerate() {
            let (Some(map), sampling) = (map, &samplings[index * usize::from(!is_shared)]) else {
                continue;
            };
            match steps.blends {
                true => {
                    stage!(lanes, FilterWithAlpha: sampling.filter::<_, true, true>(lanes, &map.texture, sums))
                }
                false => {
                    stage!(lanes, FilterTexels: sampling.filter::<_, true, false>(lanes, &map.texture, sums))
                }
            }
        }

        // So does the picture of a solid surface that has either of those, or neither.
        let plain = |has_vertex_colors, has_texture| {
            let (blends, emits, keeps_albedo) = (false, false, false);
            Steps { has_vertex_colors, has_texture, blends, is_lit: true, emits, keeps_albedo }
        };
        let mut light = Lighting { material, tile, row, parts, terms, found };
        match steps {
            _ if steps == plain(false, false) => {
                stage!(lanes, LightFactor: light.run(lanes, plain(false, false)))
            }
            _ if steps == plain(true, false) => {
                stage!(lanes, LightColors: light.run(lanes, plain(true, false)))
            }
            _ if steps == plain(false, true) => {
                stage!(lanes, LightTexels: light.run(lanes, plain(false, true)))
            }
            _ => stage!(lanes, Light: light.run(lanes, steps)),
        }
    }

    /// Finds the parts' vertex colours if they have any, and aims at each of `maps`, which may be
    /// seen through a lens.
    #[inline(always)]
    fn interpolate<L: Lanes>(
        &self,
        lanes: L,
        (tile, row): (&Tile, usize),
        surfaces: &Ring<Surface>,
        (has_vertex_colors, maps, is_irregular): (bool, [Option<&TextureMap>; 2], bool),
        ColorScratch { parts, samplings, terms }: &mut ColorScratch,
    ) {
        samplings.iter_mut().for_each(Sampling::clear);
        let center = self.frame.uniforms.center;
        for (part, column) in parts.iter() {
            let samples = BlockSamples {
                at: self.plane.samples(lanes, tile, column, row).0,
                center,
                is_irregular,
            };
            with_seen!(parts.seen(surfaces, part), seen => {
                let points = Points::new(lanes, seen, samples);
                if has_vertex_colors {
                    let colors = points.colors();
                    terms.vertex_colors[part] = each!(k in [0, 1, 2, 3] => colors[k].store());
                }
                each!(index in [0, 1] => if let Some(map) = maps[index] {
                    samplings[index].aim(map, part, points.coordinates(index), parts.pixels(lanes, part));
                });
            });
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
}

/// The last step for some parts of a row of blocks.
struct Lighting<'a> {
    material: &'a Material,
    tile: &'a Tile,
    row: usize,
    parts: &'a Parts,
    terms: &'a Terms,
    found: &'a mut ColorRow,
}

impl Lighting<'_> {
    #[inline(always)]
    fn run<L: Lanes>(&mut self, lanes: L, steps: Steps) {
        let Self { material, tile, row, parts, terms, .. } = *self;
        for (part, column) in parts.iter() {
            let luma = || &tile.channels[LUMA][row * STRIDE + column];
            let [albedo, picture] = terms.colors(lanes, (material, steps), part, luma);
            let pixels = parts.pixels(lanes, part);
            if steps.keeps_albedo {
                albedo.as_floats().store_where(pixels, &mut self.found[0][column]);
            }
            picture.as_floats().store_where(pixels, &mut self.found[1][column]);
        }
    }
}

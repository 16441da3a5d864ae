//! The deferred pass of colour: the albedo and the picture of each pixel that is seen.
//!
//! ```text
//! for each row of blocks:
//!     find each pixel's triangle by its rank, and set up those that are new to the `ring`
//!     for a few `parts` at a time, all of one material:
//!         find their `terms`
//!         multiply those, and light them
//! ```

use bytemuck::Zeroable;

use super::channels::LUMA;
use super::deferred::BlockRow;
use super::material::{Coloring, Steps, white};
use super::parts::{Listed, MOST_PARTS, Parts};
use super::ring::Ring;
use super::terms::{Shown, Terms, Wanted};
use crate::Material;
use crate::lanes::{Lanes, each, set_bits, stage};
use crate::pipeline::frame::Frame;
use crate::pipeline::tile::Tile;
use crate::pipeline::tile::layout::{PATCH, STRIDE};
use crate::pipeline::tile::picture::TilePlane;
use crate::pipeline::tile::regions::Regions;
use crate::rule::Surface;

/// The packed albedo and picture of a row of blocks. They mean nothing where no triangle was drawn.
pub(crate) type ColorRow = [BlockRow; 2];

/// What colours are worked out in. The alpha test uses it too.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct ColorScratch {
    pub surfaces: Ring<Surface>,
    pub parts: Parts,
    pub terms: Terms,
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
        (listed, scratch): (&mut Listed, &mut ColorScratch),
        found: &mut ColorRow,
    ) {
        if !self.frame.needs.color {
            return stage!(lanes, ShadeWhite: self.shade_white(lanes, tile, (row, touched), found));
        }
        let ColorScratch { surfaces, parts, terms } = scratch;
        let (samples, center) = (self.plane.samples(tile.centers()), self.frame.uniforms.center);
        surfaces.turn_to(self.frame);
        stage!(lanes, ListPixels: listed.list(lanes, self.plane, tile, (row, touched)));
        while stage!(lanes, GivePlaces: listed.give_places(surfaces)) {
            stage!(lanes, SetUpSurfaces: surfaces.set_up(self.frame));
            while let Some(place) = listed.next_place() {
                let owner = surfaces.at(place).owner;
                let is_alike = |place| surfaces.at(place).owner == owner;
                stage!(lanes, HandOnPlaces: listed.hand_on(lanes, parts, is_alike));
                self.shade_parts(
                    lanes,
                    tile,
                    (Shown { parts, surfaces, samples, center }, owner),
                    terms,
                    found,
                );
            }
        }
    }

    /// Shades some parts, which have this object and material.
    fn shade_parts<L: Lanes>(
        &self,
        lanes: L,
        tile: &Tile,
        (shown, [object, material]): (Shown, [u32; 2]),
        terms: &mut Terms,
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
        terms.find(
            lanes,
            shown,
            Wanted { vertex_colors: has_vertex_colors, maps, color: true, alpha: steps.blends },
        );

        // A solid surface that has vertex colours, a texture or neither gets a loop of its own.
        let plain = |has_vertex_colors, has_texture| {
            let (blends, emits, keeps_albedo) = (false, false, false);
            Steps { has_vertex_colors, has_texture, blends, is_lit: true, emits, keeps_albedo }
        };
        let mut light = Lighting { material, tile, parts: shown.parts, terms, found };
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
    parts: &'a Parts,
    terms: &'a Terms,
    found: &'a mut ColorRow,
}

impl Lighting<'_> {
    #[inline(always)]
    fn run<L: Lanes>(&mut self, lanes: L, steps: Steps) {
        let Self { material, tile, parts, terms, .. } = *self;
        let coloring = Coloring { material, steps, terms };
        // Square roots are slow, so each part's are taken in the round before its own.
        let mut next = coloring.base_color(lanes, 0);
        for part in 0..parts.len() {
            let base_color =
                std::mem::replace(&mut next, coloring.base_color(lanes, (part + 1) % MOST_PARTS));
            let [column, row] = parts.block(part);
            let luma = || &tile.channels[LUMA][row * STRIDE + column];
            let [albedo, picture] = coloring.colors(part, base_color, luma);
            let pixels = parts.pixels(lanes, part);
            if steps.keeps_albedo {
                albedo.as_floats().store_where(pixels, &mut self.found[0][column]);
            }
            picture.as_floats().store_where(pixels, &mut self.found[1][column]);
        }
    }
}

//! Writes a finished tile to the caller's buffers, once, and leaves it clear.
//!
//! What is needed only for the pixels that are seen is done here: the division that gives depth,
//! per-pixel shadows, the deferred pass, colour, and the scaling of normals.

use arrayvec::ArrayVec;
use bytemuck::Zeroable;

use super::blend::Blender;
use super::channels::{FACE, LUMA, NORMAL, OBJECT, RANK, blank};
use super::color::{ColorPass, ColorRow, ColorScratch};
use super::deferred::{DeferredPass, DeferredRow, WeighingScratch};
use super::layers::{Channel, Covered, Depth, Strip, TriangleIds, Triples, UnitNormals};
use super::parts::Listed;
use super::rows::write;
use super::shadow::{PixelShadows, Probes};
use crate::lanes::{Lanes, Stream, stage, streaming, three};
use crate::layers::{Conventions, Layer};
use crate::pipeline::tile::Tile;
use crate::pipeline::tile::layout::STRIDE;
use crate::pipeline::tile::picture::{Picture, TilePlane};
use crate::pipeline::tile::regions::Regions;
use crate::rule::{MAX_PLANES, Screen};

/// Scratch space for one row of blocks.
#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Resolver {
    probes: Probes,
    deferred: DeferredRow,
    colors: ColorRow,
    listed: Listed,
    weighing: WeighingScratch,
    pub coloring: ColorScratch,
}

/// What is done to a tile's pixels before they are written, plane by plane.
#[derive(Default)]
struct Passes<'a> {
    shadows: ArrayVec<(TilePlane<'a>, PixelShadows<'a>), MAX_PLANES>,
    deferred: ArrayVec<DeferredPass<'a>, MAX_PLANES>,
    colors: ArrayVec<ColorPass<'a>, MAX_PLANES>,
    /// Whether depth comes from the deferred pass, and is not just the inverse of nearness.
    defers_depth: bool,
}

impl<'a> Passes<'a> {
    fn add_all(&mut self, picture: &Picture<'a>, regions: &Regions) {
        let frames = || picture.planes_of(regions.tile).filter_map(TilePlane::frame);
        self.defers_depth =
            regions.depth.is_some() && frames().any(|it| !it.uniforms.has_plain_depth());
        let wanted = [
            (self.defers_depth, Layer::Depth),
            (regions.points.is_some(), Layer::Points),
            (regions.barycentrics.is_some(), Layer::Barycentrics),
        ];
        let outputs =
            wanted.into_iter().filter_map(|(is_wanted, it)| is_wanted.then_some(it)).collect();
        let planes = picture.planes_of(regions.tile);
        self.deferred.extend(planes.filter_map(|plane| DeferredPass::new(plane, outputs)));
        self.add_shading(picture, regions);
    }

    /// Adds the passes that luma and colours need.
    fn add_shading(&mut self, picture: &Picture<'a>, regions: &Regions) {
        for plane in picture.planes_of(regions.tile) {
            let lit = plane.frame().filter(|_| regions.luma.is_some() || regions.rgba.is_some());
            self.shadows.extend(lit.and_then(PixelShadows::of).map(|it| (plane, it)));
            self.colors.extend(ColorPass::new(plane, regions));
        }
    }
}

impl Resolver {
    /// Forgets the triangles of the last tile.
    pub(crate) fn clear(&mut self) {
        self.coloring.surfaces.clear();
        self.weighing.bases.clear();
    }

    pub(crate) fn resolve<L: Lanes>(
        &mut self,
        lanes: L,
        picture: &Picture,
        tile: &mut Tile,
        regions: &mut Regions,
    ) {
        let (screen, mut passes) = (picture.screen, Passes::default());
        passes.add_all(picture, regions);
        if regions.bypasses_cache {
            streaming(
                lanes,
                |stream| stage!(lanes, ResolvePastCache: self.write_tile(lanes, screen, &passes, tile, regions, Some(stream))),
            );
        } else {
            stage!(lanes, Resolve: self.write_tile(lanes, screen, &passes, tile, regions, None));
        }
    }

    /// Blends the fragments that `blender` holds over those of `tile`, and empties both. Unless they
    /// are the first, they go under those that were blended before.
    pub(crate) fn blend<L: Lanes>(
        &mut self,
        lanes: L,
        picture: &Picture,
        (tile, regions): (&mut Tile, &Regions),
        blender: &mut Blender,
        is_first: bool,
    ) {
        let mut passes = Passes::default();
        passes.add_shading(picture, regions);
        let wanted = [regions.albedo.is_some(), regions.rgba.is_some()];
        stage!(lanes, Blend: for row in tile.rows() {
            if is_first {
                blender.start_row(lanes, tile, row);
            }
            let (mut patches, mut layer) = (blender.open_in(row), 0);
            while patches != 0 {
                patches = blender.show_row(lanes, (tile, picture.channels), (row, patches), layer);
                self.shade_row(lanes, &passes, &mut blender.shown, (row, patches));
                (patches, layer) = (blender.add_row(lanes, (row, patches), &self.colors, wanted), layer + 1);
            }
            blender.finish_row(lanes, tile, row);
        });
        blender.fragments.clear();
    }

    /// Runs the passes over some patches of a row of blocks.
    #[inline(always)]
    fn shade_row<L: Lanes>(
        &mut self,
        lanes: L,
        passes: &Passes,
        tile: &mut Tile,
        patches: (usize, u16),
    ) {
        let Self { probes, deferred, colors, listed, weighing, coloring } = self;
        for (plane, pass) in &passes.shadows {
            stage!(lanes, ShadowPixels: pass.shade_row(lanes, *plane, tile, patches, probes));
        }
        for pass in &passes.deferred {
            pass.shade_row(lanes, tile, patches, (listed, weighing), deferred);
        }
        for pass in &passes.colors {
            pass.shade_row(lanes, tile, patches, (listed, coloring), colors);
        }
    }

    #[inline(always)]
    fn write_tile<'a, L: Lanes>(
        &mut self,
        lanes: L,
        screen: Screen,
        passes: &Passes,
        tile: &mut Tile,
        regions: &mut Regions<'a>,
        stream: Option<&Stream<'a, L>>,
    ) {
        let Conventions { empty_depth, y_down } = regions.conventions;
        for row in tile.rows() {
            let touched = tile.touched_in(lanes, row);
            self.shade_row(lanes, passes, tile, (row, touched));
            let Self { deferred, colors, .. } = &*self;

            let nearness = Strip::new(lanes, &tile.nearness[row * STRIDE..]);
            let covered = Covered { nearness, empty: tile.empty };
            let blocks = |channel: usize| &tile.channels[channel][row * STRIDE..];
            let channel = |channel: usize| Channel::new(covered, blocks(channel), blank(channel));
            match &mut regions.depth {
                Some(region) if passes.defers_depth => {
                    let depth = Channel::new(covered, &deferred.depth, bytemuck::cast(empty_depth));
                    stage!(lanes, ResolveDepth: write(depth, touched, region, stream));
                }
                Some(region) => {
                    write(Depth { screen, covered, empty_depth }, touched, region, stream)
                }
                None => {}
            }
            if let Some(region) = &mut regions.luma {
                write(channel(LUMA), touched, region, stream);
            }
            for (ids, region) in [(FACE, &mut regions.face_ids), (OBJECT, &mut regions.object_ids)]
            {
                if let Some(region) = region {
                    write(channel(ids), touched, region, stream);
                }
            }
            if let Some(region) = &mut regions.normals {
                let normals = UnitNormals { axes: three!(axis => channel(NORMAL + axis)), y_down };
                stage!(lanes, ResolveNormals: write(normals, touched, region, stream));
            }
            if let Some(region) = &mut regions.mask {
                stage!(lanes, ResolveMask: write(covered, touched, region, stream));
            }
            if let Some(region) = &mut regions.coverage {
                stage!(lanes, ResolveCoverage: write(covered, touched, region, stream));
            }
            if let Some(region) = &mut regions.triangle_ids {
                let ids = TriangleIds { ranks: Strip::new(lanes, blocks(RANK)), covered };
                stage!(lanes, ResolveTriangleIds: write(ids, touched, region, stream));
            }
            let Regions { barycentrics, points, albedo, rgba, .. } = regions;
            for (rows, region) in
                [(&deferred.barycentrics, barycentrics), (&deferred.points, points)]
            {
                if let Some(region) = region {
                    let triples = Triples(three!(k => Channel::new(covered, &rows[k], 0)));
                    stage!(lanes, ResolveTriples: write(triples, touched, region, stream));
                }
            }
            for (colors, region) in colors.iter().zip([albedo, rgba]) {
                if let Some(region) = region {
                    let colors = Channel::new(covered, colors, 0);
                    stage!(lanes, ResolveColors: write(colors, touched, region, stream));
                }
            }
            tile.clear_row(lanes, row, touched);
        }
    }
}

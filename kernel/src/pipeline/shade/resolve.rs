//! Writes a finished tile to the caller's buffers, once, and leaves it clear.
//!
//! What is needed only for the pixels that are seen is done here: the division that gives depth,
//! per-pixel shadows, the deferred pass, and the scaling of normals.

use arrayvec::ArrayVec;
use bytemuck::Zeroable;

use super::channels::{FACE, LUMA, NORMAL, OBJECT, RANK, blank};
use super::deferred::{DeferredPass, DeferredRow};
use super::layers::{Channel, Covered, Depth, Strip, TriangleIds, Triples, UnitNormals};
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
}

/// What is done to a tile's pixels before they are written, plane by plane.
#[derive(Default)]
struct Passes<'a> {
    shadows: ArrayVec<(TilePlane<'a>, PixelShadows<'a>), MAX_PLANES>,
    deferred: ArrayVec<DeferredPass<'a>, MAX_PLANES>,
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
        for plane in picture.planes_of(regions.tile) {
            self.shadows.extend(plane.frame().and_then(PixelShadows::of).map(|it| (plane, it)));
            self.deferred.extend(DeferredPass::new(plane, outputs));
        }
    }
}

impl Resolver {
    pub(crate) fn resolve<L: Lanes>(
        &mut self,
        lanes: L,
        picture: &Picture,
        tile: &mut Tile,
        regions: Regions,
    ) {
        let (screen, mut passes) = (picture.screen, Passes::default());
        passes.add_all(picture, &regions);
        if regions.outgrows_cache {
            streaming(|stream| {
                let stream = Some(stream);
                stage!(lanes, ResolvePastCache: self.write_tile(lanes, screen, &passes, tile, regions, stream))
            });
        } else {
            stage!(lanes, Resolve: self.write_tile(lanes, screen, &passes, tile, regions, None));
        }
    }

    #[inline(always)]
    fn write_tile<'a, L: Lanes>(
        &mut self,
        lanes: L,
        screen: Screen,
        passes: &Passes,
        tile: &mut Tile,
        mut regions: Regions<'a>,
        stream: Option<&Stream<'a>>,
    ) {
        let Conventions { empty_depth, y_down } = regions.conventions;
        let Self { probes, deferred } = self;
        for row in tile.rows() {
            let touched = tile.touched_in(lanes, row);
            for (plane, pass) in &passes.shadows {
                stage!(lanes, ShadowPixels: pass.shade_row(lanes, *plane, tile, (row, touched), probes));
            }
            for pass in &passes.deferred {
                stage!(lanes, ShadeDeferred: pass.shade_row(lanes, tile, (row, touched), deferred));
            }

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
            let Regions { barycentrics, points, .. } = &mut regions;
            for (rows, region) in
                [(&deferred.barycentrics, barycentrics), (&deferred.points, points)]
            {
                if let Some(region) = region {
                    let triples = Triples(three!(k => Channel::new(covered, &rows[k], 0)));
                    stage!(lanes, ResolveTriples: write(triples, touched, region, stream));
                }
            }
            tile.clear_row(lanes, row, touched);
        }
    }
}

//! The deferred pass: what is worked out once for each pixel that is seen, when its tile is resolved.
//!
//! The tile keeps each pixel's nearness, which gives its point, and its rank, which names its
//! triangle. So nothing here costs anything for what is hidden. For barycentrics, the triangles that
//! are seen are set up in lanes, and kept in a `ring` for the pixels near each other.

use bytemuck::Zeroable;

use super::barycentrics::{Basis, BasisRows};
use super::parts::{Listed, Parts, for_each_part};
use super::ring::Ring;
use crate::Outputs;
use crate::lanes::{LANES, Lanes, Line, Vector, first_lanes, set_bits, stage, three};
use crate::pipeline::frame::{Frame, Instance};
use crate::pipeline::geometry::transform::{Vectors, depth_scale, transform, unproject};
use crate::pipeline::tile::Tile;
use crate::pipeline::tile::layout::{BLOCK, PATCH, STRIDE, TILE_WIDTH};
use crate::pipeline::tile::picture::TilePlane;
use crate::scene::mesh::gather::gather_corners;

/// A value for each pixel of one row of a tile's blocks.
pub(crate) type BlockRow = [Line; TILE_WIDTH / BLOCK];

/// What the pass found for a row of blocks. It means nothing where no triangle was drawn.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct DeferredRow {
    pub depth: BlockRow,
    pub points: [BlockRow; 3],
    pub barycentrics: [BlockRow; 3],
}

/// What barycentrics are worked out in.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct WeighingScratch {
    pub bases: Ring<BasisRows>,
    parts: Parts,
    /// For a vector of triangles of which only some are wanted.
    spare: [BasisRows; LANES],
}

/// The pass over one plane's pixels in one tile.
pub(super) struct DeferredPass<'a> {
    frame: &'a Frame<'a>,
    plane: TilePlane<'a>,
    /// Some of depth, points and barycentrics.
    outputs: Outputs,
    to_world: [[f32; 4]; 3],
    units: [f32; 3],
}

impl<'a> DeferredPass<'a> {
    /// `None` if there is nothing to do for these `outputs`.
    pub(super) fn new(plane: TilePlane<'a>, outputs: Outputs) -> Option<Self> {
        let frame = plane.frame().filter(|_| outputs != Outputs::NONE)?;
        let has_points = outputs.contains(Outputs::POINTS);
        let to_world = if has_points { frame.uniforms.rows_to_world() } else { Default::default() };
        Some(Self { frame, plane, outputs, to_world, units: frame.uniforms.units() })
    }

    /// Fills in `found` for the `touched` patches in a row of blocks.
    pub(super) fn shade_row<L: Lanes>(
        &self,
        lanes: L,
        tile: &Tile,
        (row, touched): (usize, u16),
        (listed, WeighingScratch { bases, parts, spare }): (&mut Listed, &mut WeighingScratch),
        found: &mut DeferredRow,
    ) {
        if self.outputs.intersects(Outputs::DEPTH | Outputs::POINTS) {
            stage!(lanes, FindPoints: self.find_points(lanes, tile, (row, touched), found));
        }
        if !self.outputs.contains(Outputs::BARYCENTRICS) {
            return;
        }
        bases.turn_to(self.frame);
        stage!(lanes, ListPixels: listed.list(lanes, self.plane, tile, (row, touched)));
        while stage!(lanes, GivePlaces: listed.give_places(bases)) {
            stage!(lanes, SetUpBases: while let Some((triangles, rows)) = bases.take_waiting(L::Native::WIDTH) {
                let is_whole = rows.len() == L::Native::WIDTH;
                Basis::new(self.corners(lanes.native(), triangles)).store(if is_whole { rows } else { &mut *spare });
                if !is_whole {
                    rows.copy_from_slice(&spare[..rows.len()]);
                }
            });
            while listed.next_place().is_some() {
                stage!(lanes, HandOnPlaces: listed.hand_on(lanes, parts, |_| true));
                stage!(lanes, Weigh: self.weigh(lanes, tile, bases, parts, found));
            }
        }
    }

    /// Fills in depth and points, as far as they are wanted.
    #[inline(always)]
    fn find_points<L: Lanes>(
        &self,
        lanes: L,
        tile: &Tile,
        (row, touched): (usize, u16),
        found: &mut DeferredRow,
    ) {
        let uniforms = self.frame.uniforms;
        for column in set_bits(touched).flat_map(|patch| patch * PATCH..(patch + 1) * PATCH) {
            let nearness = lanes.load(&tile.nearness[row * STRIDE + column]);
            let (samples, own) = self.plane.samples(tile.centers()).load(lanes, [column, row]);
            let seen = own & nearness.gt(tile.empty);
            if !seen.any() {
                continue;
            }
            let point = unproject(uniforms, samples, nearness);
            if self.outputs.contains(Outputs::DEPTH) {
                (point[2] * depth_scale(uniforms, samples))
                    .store_where(seen, &mut found.depth[column]);
            }
            if self.outputs.contains(Outputs::POINTS) {
                let moved = transform(&self.to_world, point);
                // Past the range of `f32`, CPUs would differ in which NaN they gave.
                let finite = three!(axis => moved[axis].max(f32::MIN).min(f32::MAX));
                three!(axis => finite[axis].store_where(seen, &mut found.points[axis][column]));
            }
        }
    }

    /// Fills in the barycentrics of some parts.
    #[inline(always)]
    fn weigh<L: Lanes>(
        &self,
        lanes: L,
        tile: &Tile,
        bases: &Ring<BasisRows>,
        parts: &Parts,
        found: &mut DeferredRow,
    ) {
        let samples = self.plane.samples(tile.centers());
        for_each_part!(lanes, parts, bases, |part, seen| {
            let [column, row] = parts.block(part);
            let nearness = lanes.load(&tile.nearness[row * STRIDE + column]);
            let point =
                unproject(self.frame.uniforms, samples.load(lanes, [column, row]).0, nearness);
            let (point, pixels) =
                (three!(axis => point[axis] * self.units[axis]), parts.pixels(lanes, part));
            let weights = Basis::load(lanes, seen).weights(point, pixels);
            three!(k => weights[k].store_where(pixels, &mut found.barycentrics[k][column]));
        });
    }

    /// The corners of up to a vector of `triangles`, in the plane's axes.
    #[inline(always)]
    fn corners<L: Vector>(&self, lanes: L, triangles: &[u32]) -> [Vectors<L>; 3] {
        let mut words = [triangles[0]; LANES];
        let ids = if triangles.len() == L::WIDTH {
            lanes.load_first(triangles).bits()
        } else {
            words[..triangles.len()].copy_from_slice(triangles);
            lanes.load_first(&words).bits()
        };
        let (mut corners, mut left) = ([[lanes.splat(0.0); 3]; 3], first_lanes(triangles.len()));
        while left != 0 {
            // Each round takes all the triangles of one object.
            let id = triangles[left.trailing_zeros() as usize] as usize;
            let Instance { mesh, placement, first_triangle, .. } =
                self.frame.instance(self.frame.placed.triangles.owner(id));
            let indices = ids - first_triangle as i32;
            let is_its = indices.is_not_negative() & !indices.gt(mesh.triangles().len() as i32 - 1);
            indices.when(is_its, (id - first_triangle) as i32).as_floats().store_first(&mut words);
            let positions = gather_corners(lanes, mesh.data(), &words);
            corners = three!(corner => {
                let moved = transform(&placement.position, positions[corner]);
                three!(axis => (moved[axis] * self.units[axis]).when(is_its, corners[corner][axis]))
            });
            left &= !is_its.bits();
        }
        corners
    }
}

//! The deferred pass: what is worked out once for each pixel that is seen, when its tile is resolved.
//!
//! The tile keeps each pixel's nearness, which gives its point, and its rank, which names its
//! triangle. So nothing here costs anything for what is hidden. Most blocks show one triangle, which
//! is then set up once and kept for the next block. In the others, each lane fetches its own.

use bytemuck::Zeroable;

use super::barycentrics::Basis;
use super::channels::{RANK, place_of_rank};
use crate::Outputs;
use crate::lanes::{Ints, LANES, Lanes, Line, Mask, set_bits, three};
use crate::pipeline::frame::{Frame, Instance};
use crate::pipeline::geometry::transform::{
    Vectors, depth_scale, gather_corners, transform, unproject,
};
use crate::pipeline::tile::Tile;
use crate::pipeline::tile::layout::{BLOCK, PATCH, STRIDE, TILE_WIDTH};
use crate::pipeline::tile::picture::TilePlane;

/// A value for each pixel of one row of a tile's blocks.
pub(crate) type BlockRow = [Line; TILE_WIDTH / BLOCK];

/// What the pass found for a row of blocks. It means nothing where no triangle was drawn.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct DeferredRow {
    pub depth: BlockRow,
    pub points: [BlockRow; 3],
    pub barycentrics: [BlockRow; 3],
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
    #[inline(always)]
    pub(super) fn shade_row<L: Lanes>(
        &self,
        lanes: L,
        tile: &Tile,
        (row, touched): (usize, u16),
        found: &mut DeferredRow,
    ) {
        let (uniforms, mut last) = (self.frame.uniforms, None);
        for column in set_bits(touched).flat_map(|patch| patch * PATCH..(patch + 1) * PATCH) {
            let nearness = lanes.load(&tile.nearness[row * STRIDE + column]);
            let (samples, own) = self.plane.samples(lanes, tile, column, row);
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
            if self.outputs.contains(Outputs::BARYCENTRICS) {
                let ids =
                    place_of_rank(lanes.load_ints(&tile.channels[RANK][row * STRIDE + column]));
                let point = three!(axis => point[axis] * self.units[axis]);
                let weights = self.set_up(ids, seen, &mut last).weights(point, seen);
                three!(k => weights[k].store_where(seen, &mut found.barycentrics[k][column]));
            }
        }
    }

    /// The triangles that the `seen` pixels of a block show. `last` keeps them, with their id if they
    /// are all one.
    #[inline(always)]
    fn set_up<'b, L: Lanes>(
        &self,
        ids: Ints<L>,
        seen: Mask<L>,
        last: &'b mut Option<(Option<i32>, Basis<L>)>,
    ) -> &'b Basis<L> {
        let first = ids.lane(seen.bits().trailing_zeros() as usize);
        let only = (!(seen & !ids.eq(first)).any()).then_some(first);
        if only.is_none() || last.as_ref().is_none_or(|last| last.0 != only) {
            *last = Some((only, Basis::new(self.corners(ids, seen, only.is_some()))));
        }
        &last.as_ref().expect("it was just set").1
    }

    /// The corners of the `seen` pixels' triangles, in the plane's axes. With `is_one_triangle`, every
    /// lane gets them.
    #[inline(always)]
    fn corners<L: Lanes>(
        &self,
        ids: Ints<L>,
        seen: Mask<L>,
        is_one_triangle: bool,
    ) -> [Vectors<L>; 3] {
        let lanes = ids.lanes;
        let (mut corners, mut left) = ([[lanes.splat(0.0); 3]; 3], seen.bits());
        while left != 0 {
            // Each round takes all the pixels of one object.
            let id = ids.lane(left.trailing_zeros() as usize) as usize;
            let Instance { mesh, placement, first_triangle, .. } =
                self.frame.instance(self.frame.placed.triangles.owner(id));
            let indices = ids - first_triangle as i32;
            let mut is_its =
                seen & indices.is_not_negative() & !indices.gt(mesh.triangles().len() as i32 - 1);
            let positions = if is_one_triangle {
                is_its = lanes.first(LANES);
                let positions = mesh.corners(id - first_triangle);
                three!(corner => three!(axis => lanes.splat(positions[corner][axis])))
            } else {
                gather_corners(
                    lanes,
                    mesh,
                    &indices.when(is_its, (id - first_triangle) as i32).store(),
                )
            };
            corners = three!(corner => {
                let moved = transform(&placement.position, positions[corner]);
                three!(axis => (moved[axis] * self.units[axis]).when(is_its, corners[corner][axis]))
            });
            left &= !is_its.bits();
        }
        corners
    }
}

//! Turns a cluster, or loose triangles, into batches for one tile's rasterizer.
//!
//! A cluster is read in two passes. The first is a cheap sieve over all its triangles, which drops
//! those that face away or have no pixel centre in their box. Only the rest, packed together,
//! pay for exact set-up and shading.

use super::bin::Rect;
use super::frame::{Frame, Instance};
use super::loose::column;

use super::raster::Rasterizer;
use super::shade::{Surface, rank};
use super::transform::{
    Projected, SNAP, first_pixel, invert, is_facing, sign, snap, snapped_area, transform,
};
use crate::DrawList;
use crate::lanes::{Floats, Ints, LANES, Lanes, Table, each, first_lanes, three};
use crate::mesh::{CLUSTER_TRIANGLES, Cluster};

pub(super) struct Assembler {
    /// Each vertex's x, y, nearness and first pixel.
    screen: Table,
    /// Each vertex's position in the mesh.
    positions: Table,
    /// The triangles that passed the sieve, and their indices in the mesh.
    triangles: [u32; CLUSTER_TRIANGLES + LANES],
    sources: [u32; CLUSTER_TRIANGLES + LANES],
}

impl Assembler {
    pub(super) fn new() -> Self {
        let (screen, positions) = Default::default();
        Self { screen, positions, triangles: [0; _], sources: [0; _] }
    }

    /// Draws the triangles of `cluster` that need no clipping. `is_cut` if there are others.
    #[inline(always)]
    pub(super) fn draw_cluster<L: Lanes>(
        &mut self,
        lanes: L,
        (frame, instance): (&Frame, Instance),
        (cluster, is_cut): (Cluster, bool),
        raster: &mut Rasterizer,
    ) {
        self.project(lanes, frame, instance, (cluster, is_cut), raster.tile.rect);
        let planes = raster.planes;
        let needs_sources = frame.face_shadows.is_some() || !planes.is_plain();
        let kept = self.sieve(lanes, instance, cluster, needs_sources);

        for first in (0..kept).step_by(LANES) {
            let triangles = lanes.load_first(&self.triangles[first..]).store();
            let corners = three!(corner => lanes.look_up(&self.screen, &triangles, corner));
            let [x, y, nearness] = three!(axis => three!(corner => corners[corner][axis]));
            let area = snapped_area(x, y);

            let mut sources = lanes.splat_int(0);
            if needs_sources {
                // A spare lane must not send the shader to another mesh's triangle.
                let exists = lanes.splat_int((kept - first) as i32).gt(lanes.indices());
                sources = lanes.load_first(&self.sources[first..]).bits().when(exists, 0);
            }
            let surface = Surface { instance, triangles: &sources.store(), sign: sign(area) };
            if planes.needs_face_normal() {
                let positions = three!(corner => {
                    let [x, y, z, _] = lanes.look_up(&self.positions, &triangles, corner);
                    [x, y, z]
                });
                surface.paint_flat(frame, positions, &mut raster.paint);
            }
            if !planes.is_plain() {
                surface.paint_rest(frame, planes, &mut raster.paint);
            }
            let live =
                is_facing(area, instance.placement.culled_sign).bits() & first_lanes(kept - first);
            raster.draw(lanes, [x, y, nearness], area, live);
        }
    }

    #[inline(always)]
    fn project<L: Lanes>(
        &mut self,
        lanes: L,
        frame: &Frame,
        instance: Instance,
        (cluster, is_cut): (Cluster, bool),
        tile: Rect,
    ) {
        let positions = instance.mesh.clusters().positions(cluster);
        for batch in 0..usize::from(cluster.vertices).div_ceil(LANES).min(Table::VERTICES / LANES) {
            let points = three!(axis => lanes.load_first(&positions[axis][batch * LANES..]));
            let vertices =
                Projected::new(frame.view, transform(&instance.placement.position, points));
            let Projected { mut x, y, nearness, .. } = vertices;
            let pixel = pixel_in(tile, x, y);
            if is_cut {
                // The sieve's test of facing fails on NaN.
                x = x.when(vertices.is_inside(frame.view), f32::NAN);
            }
            lanes.fill_table(&mut self.screen, batch, [x, y, nearness, pixel.as_floats()]);
            lanes.fill_table(
                &mut self.positions,
                batch,
                [points[0], points[1], points[2], points[2]],
            );
        }
    }

    /// Keeps the triangles that may cover a pixel of the tile, and returns how many there are.
    #[inline(always)]
    fn sieve<L: Lanes>(
        &mut self,
        lanes: L,
        instance: Instance,
        cluster: Cluster,
        needs_sources: bool,
    ) -> usize {
        let (triangles, sources) = instance.mesh.clusters().triangles(cluster);
        let (count, culled_sign) = (usize::from(cluster.triangles), instance.placement.culled_sign);
        let mut kept = 0;
        for first in (0..count).step_by(LANES) {
            let packed = lanes.load_first(&triangles[first..]).bits();
            let Some(words) = triangles[first..].first_chunk() else { break };
            let corners = three!(corner => lanes.look_up(&self.screen, words, corner));

            // Corners that share their first pixel along an axis have no centre between them.
            let [a, b, c] = three!(corner => corners[corner][3].bits());
            let differences = (a ^ b) | (a ^ c);
            let has_pixels = (differences & 0xffff).gt(0) & differences.gt(0xffff);

            // Rounding can make the two products equal, but cannot reverse them.
            let [x, y] = each!(axis in [0, 1] => three!(corner => corners[corner][axis] + SNAP));
            let area = (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0]);
            let may_face = (area * culled_sign).le(0.0);

            let keep = (has_pixels & may_face).bits() & first_lanes(count - first);
            packed.compress(keep, &mut self.triangles[kept..]);
            if needs_sources {
                lanes
                    .load_first(&sources[first..])
                    .bits()
                    .compress(keep, &mut self.sources[kept..]);
            }
            kept += keep.count_ones() as usize;
        }
        kept
    }
}

/// The first pixel at or after each position, as a pair of x and y that is clamped to `tile`.
#[inline(always)]
pub(super) fn pixel_in<L: Lanes>(tile: Rect, x: Floats<L>, y: Floats<L>) -> Ints<L> {
    let pixel = first_pixel(snap(x)).pair(first_pixel(snap(y)));
    pixel
        .pair_max((tile.top << 16 | tile.left) as i32)
        .pair_min((tile.bottom << 16 | tile.right) as i32)
}

/// Draws the rows of `columns` that `rows` names.
#[inline(always)]
pub(super) fn draw_loose<L: Lanes>(
    lanes: L,
    columns: &[Vec<u32>],
    rows: &[u32],
    raster: &mut Rasterizer,
) {
    let planes = raster.planes;
    for chunk in rows.chunks(LANES) {
        let mut rows = [chunk[0]; LANES];
        rows[..chunk.len()].copy_from_slice(chunk);
        let [x, y, depth] = each!(first in [DrawList::X, DrawList::Y, DrawList::DEPTH] => {
            three!(corner => lanes.gather(&columns[first + corner], &rows))
        });
        for (plane, corner) in planes.slots() {
            raster.paint[plane][corner] = match columns.get(column(plane, corner)) {
                Some(column) => lanes.gather(column, &rows).store(),
                // A list has no column of ranks, being in order.
                None => rank(lanes.load_ints(&rows)).store(),
            };
        }
        let nearness = three!(corner => invert(&raster.screen, depth[corner]));
        let area = snapped_area(x, y);
        raster.touch_around(x, y);
        raster.draw(
            lanes,
            [x, y, nearness],
            area,
            is_facing(area, 0.0).bits() & first_lanes(chunk.len()),
        );
    }
}

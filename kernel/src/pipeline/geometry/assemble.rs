//! Turns a few clusters into a tile's queue of screen triangles.
//!
//! ```text
//! project    each cluster's 64 vertices, into a table
//! cull       its 80 triangles: look up their corners, and keep those that may cover a pixel
//! fetch      the corners of those that were kept, packed together, and settle their facing exactly
//! shade      them
//! ```
//!
//! Most triangles of a dense mesh face away, or have no pixel centre in their box. So the cull is kept
//! cheap and errs towards keeping, and only what is left pays for exact arithmetic and for shading. A
//! cluster that touches several tiles is projected by each: that costs less than storing the result.

use std::ops::Range;

use bytemuck::Zeroable;

use super::snap::{is_facing, sign, snapped_area};
use super::transform::{Projected, range, transform};
use crate::lanes::{LANES, Lanes, Pair, Table, Vector, each, first_lanes, prefetch, stage, three};
use crate::pipeline::frame::{Frame, Instance};
use crate::pipeline::raster::queue::{CAPACITY, Column, Queue};
use crate::pipeline::shade::Shader;
use crate::pipeline::shade::channels::Channels;
use crate::pipeline::shade::light::{face_normal, to_camera};
use crate::pipeline::tile::rect::{Rect, pixel_from};
use crate::rule::{SNAP, TileSamples};
use crate::scene::mesh::{CLUSTER_TRIANGLES, Cluster};

/// The most clusters that are assembled together.
pub(crate) const MAX_CLUSTERS: usize = CAPACITY / CLUSTER_TRIANGLES;

/// A cluster to draw.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pending {
    pub object: usize,
    pub cluster: Cluster,
    /// Whether it has triangles that need clipping, which are left out.
    pub is_cut: bool,
}

#[derive(Clone, Copy, Zeroable)]
pub(crate) struct Assembler {
    slots: [Slot; MAX_CLUSTERS],
    /// For each queued triangle: its index in its mesh, and its normal in camera space.
    sources: Column,
    normals: [Column; 3],
}

/// The scratch space of one cluster.
#[derive(Clone, Copy, Zeroable)]
struct Slot {
    /// Each vertex's x, y, nearness and first pixel.
    screen: Table,
    /// Each vertex's position in the mesh.
    positions: Table,
    /// The triangles that passed the cull.
    triangles: [u32; CLUSTER_TRIANGLES + LANES],
    kept: usize,
}

/// The frame and the tile that clusters are assembled for.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub frame: &'a Frame<'a>,
    pub tile: Rect,
    /// The tile's samples, if they are a lens's.
    pub lens: Option<&'a TileSamples>,
    pub channels: Channels,
}

impl Assembler {
    /// Replaces `queue` with what may be seen of `clusters`.
    pub(crate) fn assemble<L: Lanes>(
        &mut self,
        lanes: L,
        context: Context,
        clusters: &[Pending],
        queue: &mut Queue,
    ) {
        let Context { frame, channels, .. } = context;
        debug_assert!(clusters.len() <= MAX_CLUSTERS);
        let native = lanes.native();
        stage!(lanes, ProjectVertices: for (slot, &pending) in self.slots.iter_mut().zip(clusters) {
            slot.project(native, context, pending);
        });
        let needs_sources = frame.has_face_shadows() || !channels.is_plain();
        // Two copies, so that the usual loop has no test for a lens in it.
        if context.lens.is_some() {
            stage!(lanes, CullForLens: self.cull(native, context, clusters, needs_sources));
        } else {
            stage!(lanes, CullTriangles: self.cull(native, Context { lens: None, ..context }, clusters, needs_sources));
        }
        stage!(lanes, FetchCorners: self.fetch(native, context, clusters, queue));
        if channels == Channels::NONE {
            return;
        }

        // Plain luma needs nothing more of an object, so all of them are shaded as one.
        let (mut first, mut slots) = (0, self.slots.iter());
        for run in clusters.chunk_by(|a, b| !needs_sources || a.object == b.object) {
            let len: usize = slots.by_ref().take(run.len()).map(|slot| slot.kept).sum();
            let instance = frame.instance(run[0].object);
            stage!(lanes, Shade: self.shade(lanes, context, instance, first..first + len, queue));
            first += len;
        }
    }

    #[inline(always)]
    fn cull<L: Vector>(
        &mut self,
        lanes: L,
        context: Context,
        clusters: &[Pending],
        needs_sources: bool,
    ) {
        let mut len = 0;
        for (slot, pending) in self.slots.iter_mut().zip(clusters) {
            let (instance, sources) =
                (context.frame.instance(pending.object), &mut self.sources.words()[len..]);
            slot.cull(
                lanes,
                context,
                instance,
                pending.cluster,
                needs_sources.then_some(&mut *sources),
            );
            if context.channels.is_smooth() {
                let normals = instance.mesh.corner_normals();
                for &triangle in &sources[..slot.kept] {
                    prefetch::<1, _>(normals, triangle as usize);
                }
            }
            len += slot.kept;
        }
    }

    /// Queues the corners of what the cull kept, and settles its facing exactly.
    #[inline(always)]
    fn fetch<L: Vector>(
        &mut self,
        lanes: L,
        context: Context,
        clusters: &[Pending],
        queue: &mut Queue,
    ) {
        let Context { frame, channels, .. } = context;
        let needs_normals = frame.has_face_shadows() || channels.needs_face_normal();
        queue.len = 0;
        for (slot, pending) in self.slots.iter().zip(clusters) {
            let normals = needs_normals.then_some(&mut self.normals);
            slot.fetch(lanes, frame.instance(pending.object), queue, normals);
        }
        for batch in queue.batches(lanes) {
            let area = snapped_area(queue.corners(lanes, 0, batch), queue.corners(lanes, 1, batch));
            let culled_sign = queue.area.load(lanes, batch);
            queue.area.store(batch, area.when(is_facing(area, culled_sign), 0.0));
        }
    }

    /// Shades a run of queued triangles, and anything on the 15 after it.
    #[inline(always)]
    fn shade<L: Lanes>(
        &self,
        lanes: L,
        context: Context,
        instance: Instance,
        run: Range<usize>,
        queue: &mut Queue,
    ) {
        for first in run.clone().step_by(LANES) {
            // A spare lane must not send the shader to another mesh's triangle.
            let exists = lanes.first(run.end - first);
            let triangles = self.sources.read(lanes, first).bits().when(exists, 0).store();
            let sign = sign(queue.area.read(lanes, first));
            let shader = Shader { frame: context.frame, instance, triangles: &triangles, sign };
            let normal = three!(axis => self.normals[axis].read(lanes, first));
            shader.shade(
                context.channels,
                normal,
                #[inline(always)]
                |channel, corner, values| {
                    queue.attributes[channel][corner].write(first, values);
                },
            );
        }
    }
}

impl Slot {
    #[inline(always)]
    fn project<L: Vector>(
        &mut self,
        lanes: L,
        context: Context,
        Pending { object, cluster, is_cut }: Pending,
    ) {
        let (uniforms, Instance { mesh, placement, .. }) =
            (context.frame.uniforms, context.frame.instance(object));
        for (batch, [x, y, z]) in mesh.clusters().positions(lanes, cluster).enumerate() {
            let points = each!(axis in [x, y, z] => lanes.load_first(axis));
            let vertices = Projected::new(uniforms, transform(&placement.position, points));
            let Projected { mut x, y, nearness, .. } = vertices;
            let pixel = pixel_from(context.tile, x, y).max(Pair::both(0)).min(context.tile.size());
            if is_cut {
                // The cull's test of facing fails on NaN.
                x = x.when(vertices.is_inside(uniforms), f32::NAN);
            }
            lanes.fill_table(&mut self.screen, batch, [x, y, nearness, pixel.bits().as_floats()]);
            let [x, y, z] = points;
            lanes.fill_table(&mut self.positions, batch, [x, y, z, z]);
        }
    }

    /// Keeps the triangles that may cover a pixel of the tile, and their indices in `sources`.
    #[inline(always)]
    fn cull<L: Vector>(
        &mut self,
        lanes: L,
        context: Context,
        instance: Instance,
        cluster: Cluster,
        mut sources: Option<&mut [i32]>,
    ) {
        let (mut kept, mut left) = (0, usize::from(cluster.triangles));
        for (triangles, indices) in instance.mesh.clusters().triangles(lanes, cluster) {
            let corners = three!(corner => lanes.look_up(&self.screen, triangles, corner));

            let [x, y] = each!(axis in [0, 1] => three!(corner => corners[corner][axis] + SNAP));
            let has_pixels = if let Some(samples) = context.lens {
                let ([left, right], [top, bottom]) = (range(x), range(y));
                let bounds = each!(side in [0, 1, 2, 3] => samples.bounds[side] + SNAP);
                (right.ge(bounds[0]) & bottom.ge(bounds[1]))
                    & (left.le(bounds[2]) & top.le(bounds[3]))
            } else {
                // Corners that share their first pixel along an axis have no centre between them.
                let [a, b, c] = three!(corner => corners[corner][3].bits().as_pairs());
                let differences = (a ^ b) | (a ^ c);
                differences.x().gt(0) & differences.is_after(Pair::new(-1, 0))
            };

            // Rounding can make the two products equal, but cannot reverse them.
            let area = (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0]);
            let may_face = (area * instance.placement.culled_sign).le(0.0);

            let keep = (has_pixels & may_face).bits() & first_lanes(left);
            lanes.load_first(triangles).bits().compress(keep, &mut self.triangles[kept..]);
            if let Some(sources) = &mut sources {
                lanes.load_first(indices).bits().compress(keep, &mut sources[kept..]);
            }
            kept += keep.count_ones() as usize;
            left = left.wrapping_sub(L::WIDTH);
        }
        debug_assert!(kept <= CLUSTER_TRIANGLES);
        count!(Clusters, 1);
        count!(IdleClusters, kept == 0);
        count!(Projected, cluster.triangles);
        self.kept = kept;
    }

    /// Adds the corners of the kept triangles to `queue`, and their normals to `normals`.
    #[inline(always)]
    fn fetch<L: Vector>(
        &self,
        lanes: L,
        instance: Instance,
        queue: &mut Queue,
        mut normals: Option<&mut [Column; 3]>,
    ) {
        let batches = self.triangles[..self.kept.next_multiple_of(L::WIDTH)].chunks_exact(L::WIDTH);
        for (batch, triangles) in batches.enumerate() {
            // The bound changes nothing, but spares a check of each index.
            let first = (queue.len + batch * L::WIDTH).min(CAPACITY);
            three!(corner => {
                let values = lanes.look_up(&self.screen, triangles, corner);
                three!(axis => queue.corners[axis][corner].write(first, values[axis]))
            });
            // The sign that is culled waits where the area will be.
            queue.area.write(first, lanes.splat(instance.placement.culled_sign));
            if let Some(normals) = &mut normals {
                let corners = three!(corner => {
                    let [x, y, z, _] = lanes.look_up(&self.positions, triangles, corner);
                    [x, y, z]
                });
                let normal = to_camera(instance.placement, face_normal(corners));
                three!(axis => normals[axis].write(first, normal[axis]));
            }
        }
        queue.len += self.kept;
    }
}
